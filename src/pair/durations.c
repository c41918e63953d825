/* How long each test is expected to take: for budgets, shards, blend and the screen alike. */
#include "config.h"

#include "sooner/pair.h"

#include <math.h>
#include <stdlib.h>

struct timing {
	struct durations durations;
	double total_seconds;
	bool has_run, has_skipped;
};

/* By test of the history. The caller frees them. */
static struct timing *timings_of(const struct history *history)
{
	struct timing *timings = xcalloc(history->test_count, sizeof *timings);

	for (size_t i = 0; i < history->cycle_count; i++) {
		for (size_t r = 0; r < history->cycles[i].run_count; r++) {
			const struct test_run *run = &history->cycles[i].runs[r];
			struct timing *timing = &timings[run->test];

			if (run->verdict == VERDICT_SKIP) {
				timing->has_skipped = true;
				continue;
			}
			timing->has_run = true;
			if (!isnan(run->seconds)) {
				durations_add(&timing->durations, run->seconds);
				timing->total_seconds += run->seconds;
			}
		}
	}
	return timings;
}

double *durations_estimate(const struct history *history, struct arena *arena)
{
	struct timing *timings = timings_of(history);
	double *seconds = arena_array(arena, history->test_count, sizeof *seconds);

	for (size_t test = 0; test < history->test_count; test++)
		seconds[test] = durations_expected(timings[test].durations);
	free(timings);
	return seconds;
}

void suite_estimate_seconds(struct suite *suite, uint8_t *flags, const struct history *past,
			    struct arena *arena)
{
	struct timing *timings = timings_of(past);
	double *seconds = arena_array(arena, suite->count, sizeof *seconds);
	double *means = arena_array(arena, suite->count, sizeof *means);

	for (size_t test = 0; test < suite->count; test++) {
		const struct timing *timing = &timings[suite->history_test[test]];
		uint32_t count = timing->durations.count;

		seconds[test] = durations_expected(timing->durations);
		means[test] = count ? MAX(timing->total_seconds / count, LEAST_ESTIMATE) : NAN;
		if (count) {
			flags[test] |= TEST_TIMED;
			suite->timed_count++;
		} else if (timing->has_skipped && !timing->has_run) {
			flags[test] |= TEST_SKIPS;
		} else {
			suite->guessed_count++;
		}
	}
	seconds_guess_unknown(seconds, suite->count);
	seconds_guess_unknown(means, suite->count);
	for (size_t test = 0; test < suite->count; test++)
		suite->total_seconds += seconds[test];
	suite->seconds = seconds;
	suite->mean_seconds = means;
	free(timings);
}
