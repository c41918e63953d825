#include "config.h"

#include "sooner/ranking.h"

enum pair_depth pair_depth_for(const struct strategy *strategy, const struct settings *settings)
{
	return strategy_needs(strategy, settings) & NEEDS_ALL_UNITS ? PAIR_WHOLE : PAIR_CHANGES;
}

const char *pair_lacks(const struct pair *pair, const struct strategy *strategy)
{
	if (strategy->needs & (NEEDS_CHANGE | NEEDS_ALL_UNITS) && !pair_has_reach(pair))
		return "needs coverage";
	if (strategy->needs & NEEDS_HISTORY && pair->past.cycle_count == 0)
		return "needs past results";
	return NULL;
}

struct rank_input suite_rank_input(const struct suite *suite, const struct settings *settings,
				   struct budget budget)
{
	double total_seconds = 0;

	/* The strategies that look at the budget compare it with mean durations. */
	for (size_t test = 0; test < suite->count; test++)
		total_seconds += suite->mean_seconds[test];
	return (struct rank_input){ .settings = settings,
				    .test_count = suite->count,
				    .history_test = suite->history_test,
				    .seconds = suite->mean_seconds,
				    .expected_seconds = suite->seconds,
				    .budget_seconds = budget_seconds(budget, total_seconds) };
}

struct rank_input pair_rank_input(const struct weighted_pair *weighted, struct budget budget)
{
	const struct pair *pair = weighted->pair;
	struct rank_input input = suite_rank_input(&pair->suite, &weighted->settings, budget);

	input.now = (double)pair->range.to.time;
	input.counts = pair_has_reach(pair) ? &weighted->counts : NULL;
	input.change = weighted->change;
	return input;
}

int ranking_of(struct ranking *out, const struct weighted_pair *weighted,
	       const struct strategy *strategy, struct budget budget, struct arena *arena,
	       struct progress *progress, struct error *err)
{
	const struct pair *pair = weighted->pair;
	const struct suite *suite = &pair->suite;
	uint32_t *position = arena_array(arena, suite->count, sizeof *position);
	struct rank_output ranked;

	*out = (struct ranking){ .weighted = weighted, .strategy = strategy, .position = position };
	out->input = pair_rank_input(weighted, budget);
	if (strategy_rank(&ranked, strategy, &out->input, &pair->past, arena, progress, err) < 0)
		return -1;
	for (size_t i = 0; i < suite->count; i++)
		position[ranked.order[i]] = (uint32_t)i;
	out->order = ranked.order;
	out->approximate_after = ranked.approximate_after;
	out->score = ranked.score;
	out->wanted = ranked.wanted;
	out->predictions = blend_predictions(&ranked);
	return 0;
}

const char *ranking_approximation(const struct ranking *ranking, struct arena *arena)
{
	if (!ranking->approximate_after)
		return NULL;
	return arena_format(arena, "%s is approximate after its first %zu places",
			    ranking->strategy->name, ranking->approximate_after);
}

size_t ranking_of_picks(struct ranking *out, const struct weighted_pair *weighted,
			struct text_list picks, struct arena *arena)
{
	const struct suite *suite = &weighted->pair->suite;
	uint32_t *order = arena_array(arena, suite->count, sizeof *order);
	uint32_t *position = arena_array(arena, suite->count, sizeof *position);
	uint32_t *picked = arena_array(arena, picks.count, sizeof *picked), placed = 0;
	struct names names = { 0 };

	for (size_t i = 0; i < picks.count; i++)
		picked[names_add(&names, picks.items[i])] = NO_INDEX;
	for (uint32_t test = 0; test < suite->count; test++) {
		uint32_t pick = names_find(&names, suite->names[test]);

		position[test] = NO_INDEX;
		if (pick != NO_INDEX)
			picked[pick] = test;
	}
	for (size_t pick = 0; pick < names.count; pick++) {
		if (picked[pick] != NO_INDEX) {
			position[picked[pick]] = placed;
			order[placed++] = picked[pick];
		}
	}

	size_t known = placed;

	for (uint32_t test = 0; test < suite->count; test++) {
		if (position[test] == NO_INDEX) {
			position[test] = placed;
			order[placed++] = test;
		}
	}
	names_release(&names);
	*out = (struct ranking){ .weighted = weighted,
				 .input = pair_rank_input(weighted, (struct budget){ 0 }),
				 .order = order,
				 .position = position };
	return known;
}
