/* Scores strategies on past cycles, and sums up what those cycles say of each test. */
#ifndef SOONER_REPLAY_H
#define SOONER_REPLAY_H

#include "sooner/measure.h"
#include "sooner/strategy.h"

/*
 * Each failing test is one fault. The first four measures are of the whole order, as if what was
 * left out had run last; the others count only the tests that ran.
 */
enum replay_measure {
	REPLAY_APFD,
	REPLAY_APFDC,
	REPLAY_FIRST_SECONDS, /* until the first failure, with any wait behind other cycles */
	REPLAY_FIRST_SHARE,   /* the same without the wait, as a share of the cycle's time */
	REPLAY_NAPFD,
	REPLAY_RECALL,	  /* the share of the failures found */
	REPLAY_CAUGHT,	  /* 1 if any was found */
	REPLAY_TIME_USED, /* as a share of the cycle's time */
	REPLAY_MEASURE_COUNT
};

/* What a rank_input has of the change that a cycle tested. All NULL if that is not known. */
struct replay_change {
	const struct unit_counts *counts;
	const struct weighted_change *change;
	void *handle;
};

/* Both are called on the thread of replay_history, load at most once for a cycle, oldest first. */
struct change_source {
	/* The change's arrays by test must be beside tests, which are the history's. */
	int (*load)(struct replay_change *out, void *data, size_t cycle, const uint32_t *tests,
		    size_t count, struct error *err);
	void (*release)(void *handle);
	void *data;
};

struct replay_options {
	const struct settings *settings;
	const struct strategy *const *strategies;
	size_t strategy_count;
	struct budget budget; /* for each cycle; BUDGET_CHANGES is refused */
	size_t seed_count;    /* replays with so many seeds, from the setting seed up; 0 for one */
	bool keeps_orders;
	const struct change_source *changes; /* may be NULL */
};

/* How one cycle ran. */
struct replay_order {
	const uint32_t *runs; /* indices into the cycle's runs; those that ran come first */
	size_t count, ran_count;
};

/* Scores are means over the seeds, and NAN for a cycle, or a history, without a failure. */
struct replay_score {
	const struct strategy *strategy;
	const double *by_cycle[REPLAY_MEASURE_COUNT];
	double mean[REPLAY_MEASURE_COUNT];
	double spread[REPLAY_MEASURE_COUNT]; /* standard deviation over the seeds; NAN with one */
	/* Against given: the median share of time saved, and the share of failures found later. */
	double first_gain, last_gain, delayed;
	double false_positive_rate; /* of the Bloom filter at the end; NAN if it plays no part */
	bool is_approximate;	    /* the order of some cycle was */
	const struct replay_order *orders; /* by cycle, for the first seed; NULL unless kept */
};

struct replay {
	size_t cycle_count, failing_count, seed_count;
	/* Cycles whose change was asked for, those that had one, and those with unit counts too. */
	size_t asked_changes, found_changes, counted_changes;
	size_t estimated_changes;	   /* those whose counts are estimates, at least in part */
	size_t untimed_runs;		   /* runs whose duration had to be guessed */
	size_t undated_cycles;		   /* these cannot overlap, and windows count them */
	const struct replay_score *scores; /* beside the options' strategies */
	size_t score_count;
};

/* Uses all processors. The result lives in the arena. */
int replay_history(struct replay *out, const struct history *history,
		   const struct replay_options *options, struct arena *arena,
		   struct progress *progress, struct error *err);
/* Writes the strategies that need no coverage to room for strategy_count. Returns how many. */
size_t replay_default_strategies(const struct strategy **out, const struct settings *settings);

/*
 * Writes the settings that can change a strategy's replay to room for setting_count: its own, those
 * that all share, and those of a strategy that it starts from or selects by. Returns how many.
 */
size_t replay_settings(const struct setting **out, const struct strategy *strategy,
		       const struct settings *settings);

/* Fills order with indices into the scores, best first. */
void replay_league(uint32_t *order, const struct replay *replay, enum replay_measure measure);

/* By how much one strategy is better than another, with a 95% paired bootstrap interval. */
struct replay_lead {
	double mean, low, high; /* the bounds are NAN with too few failing cycles */
	bool is_clear;		/* the interval does not hold 0 */
};

struct replay_lead replay_lead(const struct replay *replay, size_t leader, size_t other,
			       enum replay_measure measure);

/* What a history says of one test. Skipped verdicts are no runs. */
struct test_record {
	size_t runs, failures;
	size_t flips;	   /* runs whose verdict differs from the one before */
	size_t one_offs;   /* single failures between two passes */
	size_t flaky_runs; /* passed on a retry, or flipped though the commit was the same */
	uint32_t last_run, last_failure; /* cycles, or NO_INDEX */
	/* NAN without the runs to tell. Flakiness is the share of flaky runs. */
	double mean_seconds, flip_rate, flakiness;
};

/* By test. */
const struct test_record *records_of(const struct history *history, struct arena *arena);

/* How a test did in one cycle. */
struct test_history_entry {
	uint32_t cycle;
	uint8_t verdict; /* enum verdict */
	bool flaky;	 /* as in struct test_record */
	double seconds;
};

/* Oldest first. */
struct test_history {
	struct test_history_entry *entries;
	size_t count;
};

/* As records_of, and sets *out to the history of each test. */
const struct test_record *records_with_test_histories(const struct test_history **out,
						      const struct history *history,
						      struct arena *arena);
/* The index of the first entry of that cycle or a later one; count if there is none. */
size_t test_history_seek(const struct test_history *test_history, size_t cycle);

/* A test that failed in the same cycles as another. */
struct cofailing_test {
	uint32_t test;
	size_t together; /* cycles in which both failed */
	double likeness; /* those, as a share of the cycles in which either failed */
};

/* Lists the tests that failed together with test, the most alike first. Returns how many. */
size_t records_cofailing_tests(const struct cofailing_test **out, const struct history *history,
			       const struct test_record *records, uint32_t test,
			       struct arena *arena);

#endif
