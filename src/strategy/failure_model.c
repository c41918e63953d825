/*
 * A softmax regression. Six features of a test are weighted and summed, and its chance is exp(sum)
 * as a share of the cycle's total. After each failing cycle the weights take one step of RMSProp
 * towards the tests that failed. Every cycle counts alike, however many tests it broke, as in APFD.
 */
#include "config.h"

#include "failure_model.h"

#include <math.h>

enum failure_feature {
	FEATURE_NEW,
	FEATURE_JUST_FAILED,
	FEATURE_RECENT_FAILURES,
	FEATURE_PASSES_SINCE,
	FEATURE_RUNS,
	FEATURE_FAILURE_SHARE,
	FEATURE_COUNT
};

/* Fitted to five public CI histories; sooner-strategies(7) says how. */
static const double first_weights[FEATURE_COUNT] = {
	[FEATURE_NEW] = 1.65,
	[FEATURE_JUST_FAILED] = 0.9,
	[FEATURE_RECENT_FAILURES] = 0.26,
	[FEATURE_PASSES_SINCE] = -0.5,
	[FEATURE_RUNS] = -0.18,
	[FEATURE_FAILURE_SHARE] = 0.47,
};

static const double step_size = 0.1, step_memory = 0.99;
/* How much of the newest run goes into each running mean. */
static const double failure_rate_gain = 0.5, share_gain = 0.03;
/* After so many missed cycles a score has doubled. It grows without limit, so no test starves. */
static const double ageing_cycles = 30;

/* Of a larger cycle, the weights learn from about so many of the tests that never failed. */
enum { SAMPLED_TESTS = 256 };
enum { TABLED_LOGS = 512 };

struct test_trend {
	double failure_rate;
	struct durations durations;
	/*
	 * Decaying sums, over failing cycles, of the test's share of the failures and of the share
	 * that it would have if all tests failed equally often.
	 */
	double failure_share, expected_share;
	size_t waits_since; /* the cycle of its last turn, or else the first that held it */
	uint32_t skips;	    /* turns since its last run on which it skipped itself */
};

struct failure_model {
	const struct tracker *tracker;
	struct test_trend *trends; /* by test, like the tracker's tracks */
	double weights[FEATURE_COUNT], gradient_squares[FEATURE_COUNT];
	double count_logs[TABLED_LOGS];
	struct rng rng;
};

struct failure_model *failure_model_new(const struct tracker *tracker, struct arena *arena)
{
	struct failure_model *model = arena_array(arena, 1, sizeof *model);

	model->tracker = tracker;
	model->trends = arena_array(arena, tracker->test_count + 1, sizeof *model->trends);
	for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
		model->weights[feature] = first_weights[feature];
	for (size_t count = 0; count < TABLED_LOGS; count++)
		model->count_logs[count] = log(1.0 + (double)count);
	return model;
}

static double log_of_count(const struct failure_model *model, size_t count)
{
	return count < TABLED_LOGS ? model->count_logs[count] : log(1.0 + (double)count);
}

static const struct test_trend *trend_of(const struct failure_model *model, uint32_t test)
{
	return &model->trends[MIN(test, model->tracker->test_count)];
}

/* Fills in the features, and returns the test's odds: its chance, before they are scaled to 1. */
static double failure_odds(double *features, const struct failure_model *model, uint32_t test)
{
	const struct test_track *track = tracker_get(model->tracker, test);
	const struct test_trend *trend = trend_of(model, test);
	double sum = 0;

	/* A run in which the test skipped itself counts like a pass here. */
	features[FEATURE_NEW] = !track->runs && !trend->skips;
	features[FEATURE_JUST_FAILED] = track->verdicts & 1;
	features[FEATURE_RECENT_FAILURES] =
		track->failures ? log(1 + 100 * trend->failure_rate) : 0;
	features[FEATURE_PASSES_SINCE] =
		log_of_count(model, (size_t)track->passes_since_failure + trend->skips);
	features[FEATURE_RUNS] = log_of_count(model, (size_t)track->runs + trend->skips);
	features[FEATURE_FAILURE_SHARE] =
		log((trend->failure_share + 0.05) / (trend->expected_share + 1));
	for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
		sum += model->weights[feature] * features[feature];
	return exp(sum);
}

/* The gradient is the mean features of the tests that failed, less those that were expected. */
static void adjust_weights(struct failure_model *model, const struct cycle_results *results,
			   size_t failures)
{
	double observed[FEATURE_COUNT] = { 0 }, expected[FEATURE_COUNT] = { 0 }, total_odds = 0;
	size_t stride = results->count / SAMPLED_TESTS + 1;
	size_t countdown = rng_below(&model->rng, stride);

	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];
		const struct test_track *track = tracker_get(model->tracker, run->test);
		bool fails = run->verdict == VERDICT_FAIL;
		bool never_failed = !fails && track->runs && !track->failures;
		double features[FEATURE_COUNT];

		if (run->verdict == VERDICT_SKIP || (never_failed && countdown++ % stride))
			continue;

		double odds = failure_odds(features, model, run->test) *
			      (never_failed ? (double)stride : 1);

		total_odds += odds;
		for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
			observed[feature] += fails * features[feature];
			expected[feature] += odds * features[feature];
		}
	}
	for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
		double gradient =
			observed[feature] / (double)failures - expected[feature] / total_odds;
		double *squares = &model->gradient_squares[feature];

		*squares = step_memory * *squares + gradient * gradient;
		model->weights[feature] += step_size * gradient / sqrt(*squares + 1);
	}
}

static void follow_run(struct test_trend *trend, const struct test_run *run)
{
	trend->failure_rate +=
		failure_rate_gain * ((run->verdict == VERDICT_FAIL) - trend->failure_rate);
	trend->skips = 0;
	if (!isnan(run->seconds))
		durations_add(&trend->durations, run->seconds);
}

void failure_model_learn(struct failure_model *model, const struct cycle_results *results)
{
	size_t cycle = model->tracker->newest.cycle + 1, runs = 0, failures = 0;

	for (size_t i = 0; i < results->count; i++) {
		runs += results->runs[i].verdict != VERDICT_SKIP;
		failures += results->runs[i].verdict == VERDICT_FAIL;
	}
	if (failures)
		adjust_weights(model, results, failures);
	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];
		struct test_trend *trend = &model->trends[run->test];
		bool had_turn = i < results->ran_count;

		if (had_turn || run->verdict != VERDICT_SKIP || !trend->waits_since)
			trend->waits_since = cycle;
		if (run->verdict == VERDICT_SKIP) {
			trend->skips += had_turn;
			continue;
		}
		follow_run(trend, run);
		if (failures) {
			trend->failure_share += (run->verdict == VERDICT_FAIL) / (double)failures -
						share_gain * trend->failure_share;
			trend->expected_share +=
				1 / (double)runs - share_gain * trend->expected_share;
		}
	}
}

/* In a replay there is no pair to take them from, only the runs that were revealed. */
static const double *expected_seconds(const struct failure_model *model,
				      const struct rank_input *in, struct arena *arena)
{
	if (in->expected_seconds)
		return in->expected_seconds;

	double *seconds = arena_array(arena, in->test_count, sizeof *seconds);

	for (size_t test = 0; test < in->test_count; test++) {
		struct durations durations = trend_of(model, in->history_test[test])->durations;

		seconds[test] = durations.count ? durations_expected(durations) : in->seconds[test];
	}
	return seconds;
}

struct prediction *failure_model_predictions(const struct failure_model *model,
					     const struct rank_input *in, struct arena *arena)
{
	struct prediction *predictions = arena_array(arena, in->test_count, sizeof *predictions);
	const double *seconds = expected_seconds(model, in, arena);
	size_t cycle = model->tracker->newest.cycle;
	double total_odds = 0;

	for (size_t test = 0; test < in->test_count; test++) {
		const struct test_track *track =
			tracker_get(model->tracker, in->history_test[test]);
		const struct test_trend *trend = trend_of(model, in->history_test[test]);
		uint32_t missed = trend->waits_since ? (uint32_t)(cycle - trend->waits_since) : 0;
		double features[FEATURE_COUNT], wait = missed / ageing_cycles;

		predictions[test] = (struct prediction){
			.chance = failure_odds(features, model, in->history_test[test]),
			.ageing = 1 + wait * wait,
			.seconds = seconds[test],
			.runs = track->runs,
			.failures = track->failures,
			.passes_since_failure = track->passes_since_failure,
			.cycles_missed = missed,
		};
		total_odds += predictions[test].chance;
	}
	for (size_t test = 0; test < in->test_count; test++)
		predictions[test].chance /= total_odds;
	return predictions;
}
