/* The default strategy: each test's chance to fail, against what it costs. */
#include "config.h"

#include "ops.h"

#include <math.h>

static void rank_blend(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++) {
		const struct track *track = track_of(ranker, in, test);
		double chance = (track->verdicts & 1) + (track->failures + 0.5) / (track->runs + 1);

		out->score[test] = chance / pow(in->seconds[test], ranker->settings.blend.cost);
	}
	order_by_score(out->order, out->score, NULL, in->test_count);
}

const struct strategy strategy_blend = {
	.name = "blend",
	.summary = "likeliest to fail first, by all that is known",
	.formula = "chance to fail / duration ^ blend.cost",
	.settings = SETTING_KEYS("blend.cost"),
	.ops = &(const struct strategy_ops){ .rank = rank_blend },
};
