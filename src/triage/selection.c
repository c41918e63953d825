/* Selects the tests of a ranking that fit a budget. */
#include "config.h"

#include "sooner/triage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct candidates candidates_of(const struct ranking *ranking, struct arena *arena)
{
	const struct pair *pair = ranking->weighted->pair;
	struct candidates candidates = {
		.count = pair->suite.count,
		.order = ranking->order,
		.wanted = ranking->wanted,
		.seconds = pair->suite.seconds,
		.test_edits = pair->test_edits,
		.total_seconds = pair->suite.total_seconds,
		.rule_outcomes = rule_outcomes_of(pair, &ranking->weighted->settings, arena),
	};

	if (!pair->coverage.present)
		candidates.test_edits.row_count = 0;
	for (size_t edit = 0; edit < pair->churn->edit_count; edit++)
		candidates.reachable_edits += pair->edit_reach[edit] == REACH_TESTED;
	return candidates;
}

struct selection_builder {
	const struct candidates *candidates;
	bool *selected, *reached;
	struct test_selection selection;
};

static void take(struct selection_builder *walk, uint32_t test)
{
	const struct sparse_matrix *test_edits = &walk->candidates->test_edits;

	walk->selected[test] = true;
	walk->selection.count++;
	walk->selection.seconds += walk->candidates->seconds[test];
	for (size_t i = 0; test_edits->row_count && i < sparse_row_size(test_edits, test); i++) {
		uint32_t edit = sparse_row(test_edits, test)[i];

		walk->selection.reached_edits += !walk->reached[edit];
		walk->reached[edit] = true;
	}
}

static bool fits(const struct selection_builder *walk, struct budget budget, uint32_t test)
{
	/* Sums in another order differ in their last digits, and 100% must hold everything. */
	static const double slack = 1 + 1e-9;
	const struct test_selection *selection = &walk->selection;
	const struct candidates *candidates = walk->candidates;

	if (budget.kind == BUDGET_TESTS)
		return (double)selection->count < budget.amount;
	/* Without coverage nothing is known to be enough. */
	if (budget.kind == BUDGET_CHANGES)
		return !candidates->test_edits.row_count ||
		       (double)selection->reached_edits * slack <
			       budget.amount * (double)selection->reachable_edits;
	return selection->seconds + candidates->seconds[test] <=
	       budget_seconds(budget, candidates->total_seconds) * slack;
}

static struct selection_builder start_walk(const struct candidates *candidates, struct arena *arena)
{
	bool *selected = arena_array(arena, candidates->count, sizeof *selected);
	bool *reached = arena_array(arena, candidates->test_edits.column_count, sizeof *reached);

	return (struct selection_builder){ candidates,
					   selected,
					   reached,
					   { .selected = selected,
					     .edit_reached = reached,
					     .reachable_edits = candidates->reachable_edits,
					     .rule_outcomes = candidates->rule_outcomes } };
}

static struct test_selection end_walk(struct selection_builder *walk, struct arena *arena)
{
	const uint32_t *order = walk->candidates->order;
	uint32_t *tests = arena_array(arena, walk->selection.count, sizeof *tests);

	for (size_t i = 0, count = 0; count < walk->selection.count; i++)
		if (walk->selected[order[i]])
			tests[count++] = order[i];
	walk->selection.tests = tests;
	return walk->selection;
}

struct test_selection candidates_select(const struct candidates *candidates, struct budget budget,
					struct arena *arena)
{
	const struct rule_outcomes *rule_outcomes = &candidates->rule_outcomes;
	struct selection_builder walk = start_walk(candidates, arena);

	for (uint32_t test = 0; test < candidates->count; test++)
		if (rule_outcomes->by_test[test] == RULE_OUTCOME_ALWAYS)
			take(&walk, test);
	for (size_t i = 0; i < candidates->count; i++) {
		uint32_t test = candidates->order[i];

		if (!walk.selected[test] && rule_outcomes->by_test[test] != RULE_OUTCOME_NEVER &&
		    (rule_outcomes->whole_suite_for ||
		     (candidates->wanted[test] && fits(&walk, budget, test))))
			take(&walk, test);
	}
	return end_walk(&walk, arena);
}

struct test_selection selection_of(const struct ranking *ranking, struct budget budget,
				   struct arena *arena)
{
	struct candidates candidates = candidates_of(ranking, arena);

	return candidates_select(&candidates, budget, arena);
}

struct test_selection selection_shard(const struct test_selection *whole,
				      const struct ranking *ranking, struct shard shard,
				      struct arena *arena)
{
	struct candidates candidates = candidates_of(ranking, arena);
	bool *mine = arena_array(arena, whole->count, sizeof *mine);
	struct selection_builder walk = start_walk(&candidates, arena);

	shard_deal(mine, whole->tests, whole->count, candidates.seconds, shard);
	for (size_t i = 0; i < whole->count; i++)
		if (mine[i])
			take(&walk, whole->tests[i]);
	return end_walk(&walk, arena);
}
