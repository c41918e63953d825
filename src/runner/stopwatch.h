/*
 * Measures the time that passes outside tests. The gap before a test is the time since the slot's
 * last outcome, less the test's own duration; it is below 0 where a runner runs tests side by side.
 * The first gap in a group wakes that group, or starts the runner. The others count per test.
 */
#ifndef RUNNER_STOPWATCH_H
#define RUNNER_STOPWATCH_H

#include "sooner/runner.h"

struct group_gaps {
	uint32_t group;
	double first_seconds, total_seconds;
};

/* One start of the runner in a slot: a batch, or all the tests that it is given one by one. */
struct lap {
	double last_outcome, next_announced; /* by clock_seconds; the latter may be 0 */
	VEC(struct group_gaps) gaps;
	struct index_map gaps_of_group;
};

struct wake_tally {
	double seconds;
	size_t count;
	bool is_woken;
};

/* The sums over a harness's first run. */
struct stopwatch {
	double built_at; /* by clock_seconds */
	double startup_seconds, test_seconds, gap_seconds;
	size_t test_count;
	/* Tests first seen while running, and their groups, are numbered after the listed ones. */
	struct names unlisted_tests, unlisted_groups;
	VEC(uint32_t) group_of_unlisted;
	VEC(struct wake_tally) wakes; /* by group */
	bool is_stopped, has_usual_jobs;
};

/* Call this once the harness has listed its tests. */
void stopwatch_start(struct harness *harness);
void stopwatch_release(struct stopwatch *watch);

/* All of these are called with the pool's lock. */

/* The time until now does not count. */
void lap_resume(struct lap *lap);
void lap_note_announcement(struct lap *lap);
void lap_note_outcome(struct lap *lap, struct harness *harness, uint32_t test, double seconds);
void lap_note_unlisted(struct lap *lap, struct harness *harness, const char *test,
		       const char *group_name, double seconds);
/* Adds the lap to the harness's sums and empties it. Returns the time spent starting and ending. */
double lap_finish(struct lap *lap, struct harness *harness, size_t slot_count);

#endif
