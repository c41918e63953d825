#include "config.h"

#include "retecs.h"

#include <math.h>

struct value_range {
	double least, most;
};

static void extend(struct value_range *range, double value)
{
	range->least = MIN(range->least, value);
	range->most = MAX(range->most, value);
}

static double scale_within(struct value_range range, double value)
{
	return range.most > range.least ? (value - range.least) / (range.most - range.least) : 0;
}

static unsigned last_verdicts(const struct test_track *track)
{
	unsigned verdicts = 0;

	for (unsigned back = 0; back < RETECS_VERDICTS; back++)
		verdicts = verdicts << 1 | (back >= track->runs || (track->verdicts >> back & 1));
	return verdicts;
}

struct retecs_state *retecs_observe(const struct ranker *ranker, const struct rank_input *in,
				    struct arena *arena)
{
	struct retecs_state *states = arena_array(arena, in->test_count, sizeof *states);
	struct value_range shortness = { INFINITY, -INFINITY }, age = shortness;
	double total_seconds = 0;

	for (size_t test = 0; test < in->test_count; test++) {
		const struct test_track *track = track_of(ranker, in, test);

		states[test] = (struct retecs_state){
			.shortness = -in->seconds[test],
			.age = (double)tracker_cycles_since(&ranker->tracker, track->last_run),
			.verdicts = last_verdicts(track),
		};
		extend(&shortness, states[test].shortness);
		extend(&age, states[test].age);
		total_seconds += in->seconds[test];
	}

	double budget =
		isinf(in->budget_seconds) ? total_seconds : MAX(in->budget_seconds, LEAST_SECONDS);

	for (size_t test = 0; test < in->test_count; test++) {
		states[test].budget_share = in->seconds[test] / budget;
		states[test].shortness = scale_within(shortness, states[test].shortness);
		states[test].age = scale_within(age, states[test].age);
	}
	return states;
}

unsigned retecs_group(double value)
{
	return (value > 0.33) + (value > 0.66);
}

double *retecs_rewards(const struct cycle_results *results, enum reward chosen, enum reward usual)
{
	enum reward kind = chosen == REWARD_DEFAULT ? usual : chosen;
	double *rewards = xcalloc(results->count, sizeof *rewards);
	double found = 0, found_before = 0;

	for (size_t i = 0; i < results->ran_count; i++)
		found += results->runs[i].verdict == VERDICT_FAIL;
	for (size_t i = 0; i < (kind == REWARD_COUNT ? results->count : results->ran_count); i++) {
		bool is_failure = results->runs[i].verdict == VERDICT_FAIL;

		if (kind == REWARD_TEST)
			rewards[i] = is_failure;
		else
			rewards[i] = kind == REWARD_COUNT || is_failure ? found : found_before;
		found_before += is_failure;
	}
	return rewards;
}

static void rank_sorting(struct rank_output *out, struct ranker *ranker,
			 const struct rank_input *in, struct arena *arena)
{
	const struct retecs_state *states = retecs_observe(ranker, in, arena);

	/* Halved, the age can only part tests with the same verdicts. */
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] = states[test].verdicts + states[test].age / 2;
	order_by_score(out->order, out->score, NULL, in->test_count);
}

static void rank_weighting(struct rank_output *out, struct ranker *ranker,
			   const struct rank_input *in, struct arena *arena)
{
	const struct retecs_state *states = retecs_observe(ranker, in, arena);

	for (size_t test = 0; test < in->test_count; test++) {
		unsigned sum = retecs_group(states[test].shortness) +
			       retecs_group(states[test].age) +
			       (unsigned)__builtin_popcount(states[test].verdicts);

		out->score[test] = sum / (2.0 + RETECS_VERDICTS);
	}
	order_by_score(out->order, out->score, NULL, in->test_count);
}

const struct strategy strategy_sorting = {
	.name = "sorting",
	.summary = "by the last four verdicts, then longest unrun first",
	.formula = "the last four verdicts, newest first, then age",
	.needs = NEEDS_HISTORY,
	.ops = &(const struct strategy_ops){ .rank = rank_sorting },
};

const struct strategy strategy_weighting = {
	.name = "weighting",
	.summary = "failures, shortness and age, weighted alike",
	.formula = "mean of the shortness group, the age group and the last four verdicts",
	.needs = NEEDS_HISTORY,
	.ops = &(const struct strategy_ops){ .rank = rank_weighting },
};
