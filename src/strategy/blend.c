/* The default strategy: each test's chance to fail, against what it costs. */
#include "config.h"

#include "failure_model.h"
#include "cofailure.h"
#include "change_score.h"

struct blend {
	struct forecast *forecast;
	struct kinship *kinship;
};

static void *start_blend(struct ranker *ranker)
{
	struct blend *blend = arena_array(&ranker->arena, 1, sizeof *blend);

	blend->forecast = forecast_new(&ranker->tracker, &ranker->arena);
	blend->kinship = kinship_new(ranker->tracker.test_count, &ranker->arena);
	return blend;
}

static void learn_blend(struct ranker *ranker, const struct lesson *lesson)
{
	struct blend *blend = ranker->model;

	forecast_learn(blend->forecast, lesson);
	kinship_learn(blend->kinship, lesson);
}

/* Fills in score, by test, and returns the outlooks that went into it. */
static const struct outlook *score_tests(double *score, const struct ranker *ranker,
					 const struct rank_input *in, struct arena *arena)
{
	const struct blend *blend = ranker->model;
	struct outlook *outlooks = forecast_outlooks(blend->forecast, in, arena);

	suspicion_score(score, outlooks, in, arena);
	return outlooks;
}

static void rank_blend(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	out->details_author = &strategy_blend;
	out->details = score_tests(out->score, ranker, in, arena);
	order_by_score(out->order, out->score, NULL, in->test_count);
}

const struct outlook *blend_outlooks(const struct rank_output *ranked)
{
	return ranked->details_author == &strategy_blend ? ranked->details : NULL;
}

static void begin_blend(struct batch *batch, const struct ranker *ranker)
{
	double *score = arena_array(&batch->arena, batch->in->test_count, sizeof *score);
	const struct blend *blend = ranker->model;

	score_tests(score, ranker, batch->in, &batch->arena);
	kinship_begin(batch, blend->kinship, ranker->names, score);
}

const struct strategy strategy_blend = {
	.name = "blend",
	.summary = "likeliest to fail first, by all that is known",
	.formula = "(edits reached + words shared + past failures) / duration ^ blend.cost",
	.reorders = true,
	.uses_kernel = true,
	.settings = SETTING_KEYS("blend.cost", "blend.words", "blend.history", "rule.always",
				 "rule.never", "rule.raise"),
	.ops = &(const struct strategy_ops){ .start = start_blend,
					     .learn = learn_blend,
					     .rank = rank_blend,
					     .begin = begin_blend,
					     .react = kinship_react },
};
