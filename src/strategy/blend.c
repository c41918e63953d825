/* The default strategy: each test's chance to fail, against what it costs. */
#include "config.h"

#include "change_score.h"
#include "cofailure.h"
#include "failure_model.h"

struct blend_model {
	struct failure_model *failure_model;
	struct cofailure_model *cofailure;
};

static void *start_blend(struct ranker *ranker)
{
	struct blend_model *blend = arena_array(&ranker->arena, 1, sizeof *blend);

	blend->failure_model = failure_model_new(&ranker->tracker, &ranker->arena);
	blend->cofailure = cofailure_new(ranker->tracker.test_count, &ranker->arena);
	return blend;
}

static void learn_blend(struct ranker *ranker, const struct cycle_results *results)
{
	struct blend_model *blend = ranker->model;

	failure_model_learn(blend->failure_model, results);
	cofailure_learn(blend->cofailure, results);
}

/* Fills in score, by test, and returns the predictions that went into it. */
static const struct prediction *score_tests(double *score, const struct ranker *ranker,
					    const struct rank_input *in, struct arena *arena)
{
	const struct blend_model *blend = ranker->model;
	struct prediction *predictions = failure_model_predictions(blend->failure_model, in, arena);

	change_score_apply(score, predictions, in, arena);
	return predictions;
}

static void rank_blend(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	out->details_author = &strategy_blend;
	out->details = score_tests(out->score, ranker, in, arena);
	order_by_score(out->order, out->score, NULL, in->test_count);
}

const struct prediction *blend_predictions(const struct rank_output *ranked)
{
	return ranked->details_author == &strategy_blend ? ranked->details : NULL;
}

static void begin_blend(struct scheduled_cycle *scheduled, const struct ranker *ranker)
{
	double *score = arena_array(&scheduled->arena, scheduled->in->test_count, sizeof *score);
	const struct blend_model *blend = ranker->model;
	const struct prediction *predictions =
		score_tests(score, ranker, scheduled->in, &scheduled->arena);

	cofailure_begin(scheduled, blend->cofailure, ranker->names, score, predictions);
}

const struct strategy strategy_blend = {
	.name = "blend",
	.summary = "likeliest to fail first, by all that is known",
	.formula = "(edits run + references + words + past failures) / duration ^ blend.cost",
	.reorders = true,
	.uses_kernel = true,
	.settings = SETTING_KEYS("blend.cost", "blend.words", "blend.history", "rule.always",
				 "rule.never", "rule.raise"),
	.ops = &(const struct strategy_ops){ .start = start_blend,
					     .learn = learn_blend,
					     .rank = rank_blend,
					     .begin = begin_blend,
					     .react = cofailure_react,
					     .count_moves = cofailure_count_moves },
};
