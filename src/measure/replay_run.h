/* One strategy's pass through a history, with one seed. */
#ifndef MEASURE_REPLAY_RUN_H
#define MEASURE_REPLAY_RUN_H

#include "sooner/replay.h"

/* What all replay runs of a replay share. */
struct replay_context {
	const struct history *history;
	const struct replay_options *options;
	const struct test_record *records;
	/*
	 * Failures are numbered through the whole history. This has the number of each cycle's
	 * first failure, and then their total.
	 */
	const size_t *first_failure;
	struct replay_change *changes; /* by cycle; only those of open cycles are loaded */
	struct progress *progress;
	atomic_size_t cycles_done;
	size_t cycles_in_all;
};

struct replay_run {
	const struct strategy *strategy;
	struct settings settings;
	bool keeps_orders, sees_changes;
	struct simulated_machine *machine; /* between start and stop */
	/* The results. */
	double *by_cycle[REPLAY_MEASURE_COUNT];
	double *found_seconds; /* by failure: from its cycle's start to the end of its test */
	double false_positive_rate;
	bool is_approximate;
	struct replay_order *orders;
	struct arena arena;
};

int replay_run_start(struct replay_run *replay_run, struct replay_context *context,
		     struct error *err);
/* Plays on until the cycle of that number is due, or with the number of cycles to the end. */
int replay_run_play(struct replay_run *replay_run, size_t until, struct error *err);
/* Accepts a run that was never started. */
void replay_run_stop(struct replay_run *replay_run);
/* Whether a cycle has been opened and has tests left to run. */
bool replay_run_is_at(const struct replay_run *replay_run, size_t cycle);
/* A cycle's tests as every run that sees its change has them, whatever its seed. */
struct rank_input replay_run_shared_input(const struct replay_run *replay_run, size_t cycle,
					  struct arena *arena);

/* Plays whole those of the runs that see changes, side by side, and counts the changes in out. */
int replay_runs_with_changes(struct replay *out, struct replay_run *runs, size_t count,
			     struct replay_context *context, struct error *err);

#endif
