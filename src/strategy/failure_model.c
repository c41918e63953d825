/*
 * A softmax regression. Six signs of a test are weighted and summed, and its chance is exp(sum) as
 * a share of the cycle's total. After each failing cycle the weights take one step of RMSProp
 * towards the tests that failed. Every cycle counts alike, however many tests it broke, as in APFD.
 */
#include "config.h"

#include "failure_model.h"

#include <math.h>

enum sign {
	SIGN_NEW,
	SIGN_JUST_FAILED,
	SIGN_RECENT_FAILURES,
	SIGN_PASSES_SINCE,
	SIGN_RUNS,
	SIGN_BLAME,
	SIGN_COUNT
};

/* Fitted to five public CI histories; sooner-strategies(7) says how. */
static const double first_weights[SIGN_COUNT] = {
	[SIGN_NEW] = 1.65,	    [SIGN_JUST_FAILED] = 0.9, [SIGN_RECENT_FAILURES] = 0.26,
	[SIGN_PASSES_SINCE] = -0.5, [SIGN_RUNS] = -0.18,      [SIGN_BLAME] = 0.47,
};

static const double step_size = 0.1, step_memory = 0.99;
/* How much of the newest run goes into each running mean. */
static const double failure_rate_gain = 0.5, blame_gain = 0.03, duration_gain = 0.3;
/* After so many missed cycles a score has doubled. It grows without limit, so no test starves. */
static const double patience_cycles = 30;

/* Of a larger cycle, the weights learn from about so many of the tests that never failed. */
enum { SAMPLED_TESTS = 256 };

struct trend {
	double failure_rate, seconds;
	/* Fading sums over failing cycles: its share of the failures, and of the tests. */
	double blame, fair_blame;
	size_t waits_since; /* the cycle of its last turn, or else the first that held it */
	uint32_t skips;	    /* turns since its last run on which it skipped itself */
};

struct forecast {
	const struct tracker *tracker;
	struct trend *trends; /* beside the tracker's tracks */
	double weights[SIGN_COUNT], gradient_squares[SIGN_COUNT];
	struct rng rng;
};

struct forecast *forecast_new(const struct tracker *tracker, struct arena *arena)
{
	struct forecast *forecast = arena_array(arena, 1, sizeof *forecast);

	forecast->tracker = tracker;
	forecast->trends = arena_array(arena, tracker->test_count + 1, sizeof *forecast->trends);
	for (size_t sign = 0; sign < SIGN_COUNT; sign++)
		forecast->weights[sign] = first_weights[sign];
	return forecast;
}

static const struct trend *trend_of(const struct forecast *forecast, uint32_t test)
{
	return &forecast->trends[MIN(test, forecast->tracker->test_count)];
}

/* Fills in the signs, and returns the test's odds: its chance, before they are scaled to 1. */
static double weigh(double *signs, const struct forecast *forecast, uint32_t test)
{
	const struct track *track = tracker_get(forecast->tracker, test);
	const struct trend *trend = trend_of(forecast, test);
	double sum = 0;

	/* A test that keeps skipping itself is as quiet as one that keeps passing. */
	signs[SIGN_NEW] = !track->runs && !trend->skips;
	signs[SIGN_JUST_FAILED] = track->verdicts & 1;
	signs[SIGN_RECENT_FAILURES] = log(1 + 100 * trend->failure_rate);
	signs[SIGN_PASSES_SINCE] = log(1.0 + track->passes_since_failure + trend->skips);
	signs[SIGN_RUNS] = log(1.0 + track->runs + trend->skips);
	signs[SIGN_BLAME] = log((trend->blame + 0.05) / (trend->fair_blame + 1));
	for (size_t sign = 0; sign < SIGN_COUNT; sign++)
		sum += forecast->weights[sign] * signs[sign];
	return exp(sum);
}

/* The gradient is the mean signs of the tests that failed, less those that were expected. */
static void adjust_weights(struct forecast *forecast, const struct lesson *lesson, size_t failures)
{
	double observed[SIGN_COUNT] = { 0 }, expected[SIGN_COUNT] = { 0 }, total_odds = 0;
	size_t stride = lesson->count / SAMPLED_TESTS + 1;
	size_t countdown = rng_below(&forecast->rng, stride);

	for (size_t i = 0; i < lesson->count; i++) {
		const struct test_run *run = &lesson->runs[i];
		const struct track *track = tracker_get(forecast->tracker, run->test);
		bool fails = run->verdict == VERDICT_FAIL;
		bool is_plain = !fails && track->runs && !track->failures;
		double signs[SIGN_COUNT];

		if (run->verdict == VERDICT_SKIP || (is_plain && countdown++ % stride))
			continue;

		double odds = weigh(signs, forecast, run->test) * (is_plain ? (double)stride : 1);

		total_odds += odds;
		for (size_t sign = 0; sign < SIGN_COUNT; sign++) {
			observed[sign] += fails * signs[sign];
			expected[sign] += odds * signs[sign];
		}
	}
	for (size_t sign = 0; sign < SIGN_COUNT; sign++) {
		double gradient = observed[sign] / (double)failures - expected[sign] / total_odds;
		double *squares = &forecast->gradient_squares[sign];

		*squares = step_memory * *squares + gradient * gradient;
		forecast->weights[sign] += step_size * gradient / sqrt(*squares + 1);
	}
}

static void follow_run(struct trend *trend, const struct track *track, const struct test_run *run)
{
	trend->failure_rate +=
		failure_rate_gain * ((run->verdict == VERDICT_FAIL) - trend->failure_rate);
	trend->skips = 0;
	if (!isnan(run->seconds))
		trend->seconds += MAX(duration_gain, 1.0 / (track->timed_runs + 1)) *
				  (MAX(run->seconds, LEAST_SECONDS) - trend->seconds);
}

void forecast_learn(struct forecast *forecast, const struct lesson *lesson)
{
	size_t cycle = forecast->tracker->newest.cycle + 1, runs = 0, failures = 0;

	for (size_t i = 0; i < lesson->count; i++) {
		runs += lesson->runs[i].verdict != VERDICT_SKIP;
		failures += lesson->runs[i].verdict == VERDICT_FAIL;
	}
	if (failures)
		adjust_weights(forecast, lesson, failures);
	for (size_t i = 0; i < lesson->count; i++) {
		const struct test_run *run = &lesson->runs[i];
		struct trend *trend = &forecast->trends[run->test];
		bool had_turn = i < lesson->ran_count;

		if (had_turn || run->verdict != VERDICT_SKIP || !trend->waits_since)
			trend->waits_since = cycle;
		if (run->verdict == VERDICT_SKIP) {
			trend->skips += had_turn;
			continue;
		}
		follow_run(trend, tracker_get(forecast->tracker, run->test), run);
		if (failures) {
			trend->blame += (run->verdict == VERDICT_FAIL) / (double)failures -
					blame_gain * trend->blame;
			trend->fair_blame += 1 / (double)runs - blame_gain * trend->fair_blame;
		}
	}
}

struct outlook *forecast_outlooks(const struct forecast *forecast, const struct rank_input *in,
				  struct arena *arena)
{
	struct outlook *outlooks = arena_array(arena, in->test_count, sizeof *outlooks);
	size_t cycle = forecast->tracker->newest.cycle;
	double total_odds = 0;

	for (size_t test = 0; test < in->test_count; test++) {
		const struct track *track = tracker_get(forecast->tracker, in->history_test[test]);
		const struct trend *trend = trend_of(forecast, in->history_test[test]);
		uint32_t missed = trend->waits_since ? (uint32_t)(cycle - trend->waits_since) : 0;
		double signs[SIGN_COUNT], wait = missed / patience_cycles;

		outlooks[test] = (struct outlook){
			.chance = weigh(signs, forecast, in->history_test[test]),
			.patience = 1 + wait * wait,
			.seconds = track->timed_runs ? trend->seconds : in->seconds[test],
			.runs = track->runs,
			.failures = track->failures,
			.passes_since_failure = track->passes_since_failure,
			.cycles_missed = missed,
		};
		total_odds += outlooks[test].chance;
	}
	for (size_t test = 0; test < in->test_count; test++)
		outlooks[test].chance /= total_odds;
	return outlooks;
}
