/* The strategies: plain arrays in, an order out. */
#ifndef SOONER_STRATEGY_H
#define SOONER_STRATEGY_H

#include "sooner/facts.h"
#include "sooner/settings.h"

/* The inputs that a strategy needs, as bits of its member needs. */
enum {
	NEEDS_CHANGE = 1,    /* the tests of each changed unit, and so coverage */
	NEEDS_ALL_UNITS = 2, /* also the unchanged units, which take far longer to load */
	NEEDS_HISTORY = 4,
	NEEDS_BUDGET = 8, /* optional, but a time budget changes its order */
};

/* What coverage or estimated reach says of each test, for one pair of versions. */
struct unit_counts {
	const uint32_t *changed, *deleted;  /* changed (c) and deleted (d) units covered */
	const double *diversity;	    /* c, with each unit counted by its diversity */
	struct sparse_matrix churned_units; /* test to changed and deleted units */
	const uint32_t *unchanged;	    /* u; NULL unless all units are loaded */
	struct sparse_matrix all_units;	    /* test to units; empty unless all units are loaded */
	bool has_estimates;
};

struct weighted_change; /* sooner/change_features.h */

/* Stands in for a window of time where the cycles have no dates. */
enum { UNDATED_WINDOW_CYCLES = 10 };

/* No run counts as shorter than this. */
#define LEAST_SECONDS 0.001

/* Reports round to milliseconds, so a duration of 0 is one of less than this. */
#define LEAST_ESTIMATE 0.0005

/* A running mean of a test's durations, in which recent ones count most. Start it as {0}. */
struct durations {
	double seconds;
	uint32_t count;
};

void durations_add(struct durations *durations, double seconds);
/* At least LEAST_ESTIMATE; NAN if none was added. */
double durations_expected(struct durations durations);

/* Replaces each NAN by the mean of the other durations, or by 1 if there is none. */
void seconds_guess_unknown(double *seconds, size_t count);

/* Fills order with 0..count-1: highest score first, then highest second, which may be NULL. */
void order_by_score(uint32_t *order, const double *score, const double *second, size_t count);

/* The tests to order are 0..test_count-1, and ties keep that order. */
struct rank_input {
	const struct settings *settings;
	size_t test_count;
	const uint32_t *history_test;	      /* each test's index in the history */
	const double *seconds;		      /* the mean of past durations, above 0 */
	const double *expected_seconds;	      /* for blend; NULL to leave them to its history */
	double budget_seconds;		      /* INFINITY without a time budget */
	double now;			      /* seconds since 1970, or NAN */
	const struct unit_counts *counts;     /* NULL if no reach is known */
	const struct weighted_change *change; /* NULL without a pair of versions */
	const uint32_t *given;		      /* the suite's own order; NULL if that is 0, 1, ... */
};

/* Arrays of test_count. */
struct rank_output {
	uint32_t *order;
	double *score;		  /* by test: what the strategy sorted by, or NAN */
	bool *wanted;		  /* by test: false if the setting select leaves it out */
	size_t approximate_after; /* so many places are as the strategy defines them; 0 if all are
				   */
	/*
	 * The parts of the scores, such as blend's predictions. Only the strategy details_author
	 * knows their type. Both may be NULL.
	 */
	const struct strategy *details_author;
	const void *details;
	const void *choices; /* an agent's note of what it did, to learn from later */
};

struct strategy {
	const char *name, *summary;
	const char *formula; /* one line, for help and lessons */
	/* How it differs from the paper that it comes from, as a clause; NULL if it does not. */
	const char *departure;
	unsigned needs;
	bool is_random; /* depends on the setting seed */
	bool reorders;	/* changes the order while tests run */
	bool uses_kernel;
	const char *const *settings; /* keys that change its order; ends with NULL; may be NULL */
	const struct strategy_ops *ops;
	const struct step_ops *step; /* NULL if a step shows the bare score */
};

extern const struct strategy *const strategy_table[];
extern const size_t strategy_count;

/* Fails with ERR_USAGE, and suggests a name. */
int strategy_find(const struct strategy **out, const char *name, struct error *err);

/* Its own needs, and those of the strategy that it starts from. */
unsigned strategy_needs(const struct strategy *strategy, const struct settings *settings);

/* Whether it, or the strategy that it starts from, looks at a rank_input's counts or change. */
bool strategy_uses_change(const struct strategy *strategy, const struct settings *settings);

/*
 * Whether reordering would take more than some seconds in a replay of the history. It can grow with
 * the square of a cycle's size. The answer comes from counts, and is the same on every machine.
 */
bool strategy_replays_slowly(const struct strategy *strategy, const struct settings *settings,
			     const struct history *history);

/* Learns from past, which may have no cycles, and orders the tests. out lives in the arena. */
int strategy_rank(struct rank_output *out, const struct strategy *strategy,
		  const struct rank_input *in, const struct history *past, struct arena *arena,
		  struct progress *progress, struct error *err);

/* One pick of a finished order, as its strategy describes it. */
struct step_query {
	const struct rank_input *input;
	const struct history *past;
	const uint32_t *order;
	const double *score;	  /* by test */
	const bool *is_measured;  /* by test: whether its coverage is known */
	const bool *is_estimated; /* by test: whether its counts are estimates; may be NULL */
	size_t position, row_count;
};

struct step_row {
	uint32_t test;
	const char *working; /* such as "(1 + 0) / (1 + 0 + 3) = 0.25" */
};

struct step {
	size_t position; /* from 0 */
	/* The test that is picked, then the best of those that wait, as they stand at this step. */
	struct step_row *rows;
	size_t row_count;
	const char *facts;  /* what goes into the formula for the picked test; may be "" */
	const char *reason; /* why it is picked, in a sentence or two */
};

/* The query asks for at least one row, and no more than are left. The result lives in the arena. */
struct step strategy_step(const struct strategy *strategy, const struct step_query *query,
			  struct arena *arena);

/* A strategy with what it has learnt so far. It takes a history one cycle at a time. */
struct ranker;

/* Looks only at the history's test names. The history must outlive the ranker. */
int ranker_new(struct ranker **out, const struct strategy *strategy,
	       const struct settings *settings, const struct history *history, struct error *err);
void ranker_free(struct ranker *ranker);
/* Once progress is cancelled, a long ranking ends early, with an order that is of no use. */
void ranker_watch(struct ranker *ranker, struct progress *progress);

/*
 * A stored cycle made ready for ranking: its tests without the skipped ones, in a seeded order, and
 * apart from them the results, which the strategy must not see.
 */
struct posed_cycle {
	struct rank_input input;     /* without a budget */
	const struct test_run *runs; /* by test: the stored results */
};

/* number is the cycle's place in its history. */
struct posed_cycle ranker_pose(const struct ranker *ranker, const struct cycle *cycle,
			       size_t number, struct arena *arena);
/* The same, in the order of another seed than the ranker's. */
struct posed_cycle ranker_pose_by_seed(const struct ranker *ranker, const struct cycle *cycle,
				       size_t number, int seed, struct arena *arena);
void ranker_rank(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		 struct arena *arena);

/* What one cycle revealed. A test that revealed nothing has VERDICT_SKIP. */
struct cycle_results {
	const struct test_run *runs; /* those that ran come first, in the order run */
	size_t count, ran_count;
	double started;
	const uint32_t *order; /* for each run, its test in the rank_input */
	const void *choices;   /* from the rank_output */
};

void ranker_learn(struct ranker *ranker, const struct cycle_results *results);
/* The chance that the Bloom filter takes a test's first failure for a second; NAN if unused. */
double ranker_false_positive_rate(const struct ranker *ranker);

/* Hands out tests one at a time, and takes their verdicts, in a replay or a real run. */
struct schedule;

/*
 * order holds the tests to run, first to last. A strategy that reorders may move any of them, so
 * tests that must run first belong outside it. in and past must outlive the schedule.
 */
struct schedule *schedule_new(const struct strategy *strategy, const struct rank_input *in,
			      const struct history *past, const uint32_t *order, size_t count);
/* An empty schedule that several cycles can share. The ranker must outlive it. */
struct schedule *schedule_shared(const struct ranker *ranker);
/* Queues one more cycle. in must last until the cycle's last test has been reported. */
void schedule_add(struct schedule *schedule, const struct rank_input *in, const uint32_t *order,
		  size_t count);
/* The cycle of the test last handed out, and so of the next report: 0 for the first added. */
size_t schedule_cycle(const struct schedule *schedule);
/* NO_INDEX when none is left. */
uint32_t schedule_next(struct schedule *schedule);
void schedule_report(struct schedule *schedule, uint32_t test, enum verdict verdict);
void schedule_free(struct schedule *schedule);

#endif
