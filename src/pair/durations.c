/* How long each test is expected to take: for budgets, shards, blend and the screen alike. */
#include "config.h"

#include "load.h"

#include <math.h>
#include <stdlib.h>

struct timing {
	struct durations plain, collected;
	bool is_last_collected;
	double total_seconds;
	bool has_run, has_skipped;
};

/* By test of the history. The caller frees them. */
static struct timing *timings_of(const struct history *history)
{
	struct timing *timings = xcalloc(history->test_count, sizeof *timings);

	for (size_t i = 0; i < history->cycle_count; i++) {
		bool is_collected = cycle_is_collected(&history->cycles[i]);

		for (size_t r = 0; r < history->cycles[i].run_count; r++) {
			const struct test_run *run = &history->cycles[i].runs[r];
			struct timing *timing = &timings[run->test];

			if (run->verdict == VERDICT_SKIP) {
				timing->has_skipped = true;
				continue;
			}
			timing->has_run = true;
			if (!isnan(run->seconds)) {
				durations_add(is_collected ? &timing->collected : &timing->plain,
					      run->seconds);
				timing->is_last_collected = is_collected;
				timing->total_seconds += run->seconds;
			}
		}
	}
	return timings;
}

/*
 * What a duration under coverage shrinks to in a plain run, by the tests that were timed both ways.
 * Unscaled, the tests that a budget left out would swell the total, and so each later share of it.
 */
static double plain_share(const struct timing *timings, size_t count)
{
	static const double least = 0.05;
	double plain = 0, collected = 0;

	for (size_t test = 0; test < count; test++) {
		if (timings[test].plain.count && timings[test].collected.count) {
			plain += durations_expected(timings[test].plain);
			collected += durations_expected(timings[test].collected);
		}
	}
	return plain < collected ? MAX(plain / collected, least) : 1;
}

static double expected_seconds(const struct timing *timing, double share)
{
	return timing->is_last_collected
		       ? MAX(durations_expected(timing->collected) * share, LEAST_ESTIMATE)
		       : durations_expected(timing->plain);
}

double *durations_estimate(const struct history *history, struct arena *arena)
{
	struct timing *timings = timings_of(history);
	double *seconds = arena_array(arena, history->test_count, sizeof *seconds);
	double share = plain_share(timings, history->test_count);

	for (size_t test = 0; test < history->test_count; test++)
		seconds[test] = expected_seconds(&timings[test], share);
	free(timings);
	return seconds;
}

void suite_estimate_seconds(struct suite *suite, uint8_t *flags, const struct history *past,
			    struct arena *arena)
{
	struct timing *timings = timings_of(past);
	double *seconds = arena_array(arena, suite->count, sizeof *seconds);
	double *means = arena_array(arena, suite->count, sizeof *means);
	double share = plain_share(timings, past->test_count);

	for (size_t test = 0; test < suite->count; test++) {
		const struct timing *timing = &timings[suite->history_test[test]];
		uint32_t count = timing->plain.count + timing->collected.count;

		seconds[test] = expected_seconds(timing, share);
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
	suite->costs = costs_estimate(past, suite->history_test, seconds, suite->count, arena);
	free(timings);
}

/*
 * Each test's first run on the newer side. Later runs do not count, so that one shard's results
 * cannot change what the next shard is dealt.
 */
static struct cycle borrowed_runs(struct load *load)
{
	const struct pair *pair = load->pair;
	struct test_run *runs = arena_array(&load->scratch, pair->suite.count, sizeof *runs);
	bool *has_run = arena_array(&load->scratch, pair->suite.count, sizeof *has_run);
	struct cycle borrowed = { .runs = runs };

	for (size_t i = 0; i < load->catalog.cycle_count; i++) {
		const struct cycle *cycle = &load->catalog.cycles[i];

		for (size_t r = 0; load->cycle_roles[i] & CYCLE_OUTCOME && r < cycle->run_count;
		     r++) {
			uint32_t test = load->suite_test[cycle->runs[r].test];

			if (test == NO_INDEX || has_run[test] ||
			    (pair->suite.source[test] == NO_INDEX &&
			     cycle->runs[r].verdict != VERDICT_SKIP))
				continue;
			has_run[test] = true;
			runs[borrowed.run_count++] = cycle->runs[r];
		}
	}
	return borrowed;
}

void load_durations(struct load *load, uint8_t *flags)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct history known = load->pair->past;
	struct cycle *cycles = arena_array(&load->scratch, known.cycle_count + 1, sizeof *cycles);

	for (size_t i = 0; i < known.cycle_count; i++)
		cycles[i] = known.cycles[i];
	/* A pair that borrows its coverage from a later recording borrows the durations too. */
	if (coverage->present && coverage->sources->snapshot.origin == SNAPSHOT_BORROWED)
		cycles[known.cycle_count++] = borrowed_runs(load);
	known.cycles = cycles;
	suite_estimate_seconds(&load->pair->suite, flags, &known, load->arena);
}
