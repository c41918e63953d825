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
	struct progress *progress;
	atomic_size_t cycles_done;
	size_t cycles_in_all;
};

struct replay_run {
	const struct strategy *strategy;
	struct settings settings;
	bool keeps_orders;
	/* The results. */
	double *by_cycle[REPLAY_MEASURE_COUNT];
	double *found_seconds; /* by failure: from its cycle's start to the end of its test */
	double false_positive_rate;
	struct replay_order *orders;
	struct arena arena;
};

int replay_run_perform(struct replay_run *replay_run, struct replay_context *context,
		       struct error *err);

#endif
