/* What the cycles so far have revealed of each test. Every strategy can read it. */
#ifndef STRATEGY_TRACKER_H
#define STRATEGY_TRACKER_H

#include "sooner/strategy.h"

struct cycle_time {
	size_t cycle; /* counted from 1; 0 for never */
	double time;  /* seconds since 1970, or NAN */
};

/* A summary of one test's runs so far. */
struct test_track {
	uint32_t runs, failures, timed_runs, passes_since_failure;
	uint32_t verdicts; /* a set bit for each failure, the newest run in bit 0 */
	double total_seconds;
	struct cycle_time last_run, last_failure;
};

struct tracker {
	struct test_track *tracks;
	size_t test_count;
	struct cycle_time newest; /* the last cycle learnt */
};

void tracker_init(struct tracker *tracker, size_t test_count, struct arena *arena);
void tracker_learn(struct tracker *tracker, const struct cycle_results *results);
/* The mean of each test's durations; for a test with none, the mean of the others' estimates. */
void tracker_estimate(double *seconds, const struct tracker *tracker, const uint32_t *tests,
		      size_t count);

/* A test that the history does not hold has a blank track. */
static inline const struct test_track *tracker_get(const struct tracker *tracker, uint32_t test)
{
	return &tracker->tracks[MIN(test, tracker->test_count)];
}

/*
 * How many cycles ago a moment was: 1 for the last cycle learnt. "Never" is just before the first.
 */
static inline size_t tracker_cycles_since(const struct tracker *tracker, struct cycle_time moment)
{
	return tracker->newest.cycle + 1 - moment.cycle;
}

#endif
