/* The orders that any other strategy should beat. */
#include "config.h"

#include "ops.h"

#include <math.h>

void rank_as_ties(struct rank_output *out, size_t count)
{
	for (uint32_t test = 0; test < count; test++) {
		out->order[test] = test;
		out->score[test] = NAN;
	}
}

static void rank_given(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	(void)ranker;
	(void)arena;
	rank_as_ties(out, in->test_count);
	for (size_t i = 0; in->given && i < in->test_count; i++)
		out->order[i] = in->given[i];
}

static void *start_random(struct ranker *ranker)
{
	struct rng rng = { (uint64_t)ranker->settings.seed };

	return arena_copy(&ranker->arena, &rng, 1, sizeof rng);
}

static void rank_random(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
			struct arena *arena)
{
	(void)arena;
	rank_as_ties(out, in->test_count);
	rng_shuffle(ranker->model, out->order, in->test_count);
}

static void rank_fastest(struct rank_output *out, struct ranker *ranker,
			 const struct rank_input *in, struct arena *arena)
{
	(void)ranker;
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] = 1 / in->seconds[test];
	order_by_score(out->order, out->score, NULL, in->test_count);
}

static void rank_recent(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
			struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++) {
		struct cycle_time failure = track_of(ranker, in, test)->last_failure;

		if (failure.cycle)
			out->score[test] =
				1 / (double)tracker_cycles_since(&ranker->tracker, failure);
	}
	order_by_score(out->order, out->score, NULL, in->test_count);
}

static void write_fastest(struct buffer *out, const struct step_state *step, uint32_t test)
{
	buffer_printf(out, "1 / %.4g s", step->query->input->seconds[test]);
}

static void write_recent(struct buffer *out, const struct step_state *step, uint32_t test)
{
	if (step->score[test] > 0)
		buffer_printf(out, "1 / %.0f", 1 / step->score[test]);
	else
		buffer_puts(out, "never failed");
}

const struct strategy strategy_given = {
	.name = "given",
	.summary = "the suite's own order",
	.formula = "no reordering",
	.ops = &(const struct strategy_ops){ .rank = rank_given },
};

const struct strategy strategy_random = {
	.name = "random",
	.summary = "a seeded shuffle",
	.formula = "every order is equally likely",
	.is_random = true,
	.settings = SETTING_KEYS("seed"),
	.ops = &(const struct strategy_ops){ .start = start_random, .rank = rank_random },
};

const struct strategy strategy_fastest = {
	.name = "fastest",
	.summary = "shortest first",
	.formula = "1 / estimated duration",
	.ops = &(const struct strategy_ops){ .rank = rank_fastest },
	.step = &(const struct step_ops){ .working = write_fastest },
};

const struct strategy strategy_recent = {
	.name = "recent",
	.summary = "latest failure first",
	.formula = "1 / cycles since the last failure",
	.needs = NEEDS_HISTORY,
	.ops = &(const struct strategy_ops){ .rank = rank_recent },
	.step = &(const struct step_ops){ .working = write_recent, .facts = step_write_runs },
};
