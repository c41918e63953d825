/* Selects the tests of a ranking that fit a budget. */
#include "config.h"

#include "sooner/triage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sums in another order differ in their last digits, and 100% must hold everything. */
static const double slack = 1 + 1e-9;

/* Without the covers and the precaution, which only some budgets need. */
static struct candidates bare_candidates(const struct ranking *ranking, struct arena *arena)
{
	const struct pair *pair = ranking->weighted->pair;
	struct candidates candidates = {
		.count = pair->suite.count,
		.order = ranking->order,
		.wanted = ranking->wanted,
		.test_edits = pair->test_changes,
		.costs = pair->suite.costs,
		.reachable_edits = pair->changed_data.count,
		.rule_outcomes = rule_outcomes_of(pair, &ranking->weighted->settings, arena),
	};

	if (!pair->coverage.present)
		candidates.test_edits.row_count = 0;
	for (size_t edit = 0; edit < pair->churn->edit_count; edit++)
		candidates.reachable_edits += pair->edit_reach[edit] == REACH_TESTED;
	return candidates;
}

static bool is_allowed(const struct candidates *candidates, uint32_t test)
{
	return candidates->wanted[test] &&
	       candidates->rule_outcomes.by_test[test] != RULE_OUTCOME_NEVER;
}

/* By edit, the tests that may be selected for it; none if a pinned test reaches it. */
static struct sparse_matrix open_edits(const struct candidates *candidates,
				       const struct sparse_matrix *edit_tests, struct arena *arena)
{
	struct sparse_builder open = { 0 };

	for (uint32_t edit = 0; edit < edit_tests->row_count; edit++) {
		const uint32_t *tests = sparse_row(edit_tests, edit);
		size_t count = sparse_row_size(edit_tests, edit);
		bool is_pinned = false;

		for (size_t i = 0; i < count && !is_pinned; i++)
			is_pinned =
				candidates->rule_outcomes.by_test[tests[i]] == RULE_OUTCOME_ALWAYS;
		for (size_t i = 0; i < count && !is_pinned; i++)
			if (is_allowed(candidates, tests[i]))
				sparse_add(&open, edit, tests[i]);
	}
	return sparse_finish(&open, edit_tests->row_count, edit_tests->column_count, arena);
}

/* The search takes each test as if it alone woke its group. The cover's time is the true one. */
static struct cover cover_by_costs(const struct sparse_matrix *changes,
				   const struct test_costs *costs, struct arena *arena)
{
	double *alone = xcalloc(changes->column_count, sizeof *alone);
	bool *is_awake = xcalloc(costs->group_count, sizeof *is_awake);

	for (uint32_t test = 0; test < changes->column_count; test++)
		alone[test] = costs_added(costs, test, is_awake);

	struct cover cover = cover_of(changes, alone, arena);
	double searched_seconds = cover.seconds;

	cover.seconds = 0;
	for (size_t i = 0; i < cover.count; i++)
		cover.seconds += costs_take(costs, cover.tests[i], is_awake);
	cover.is_exact &= searched_seconds <= cover.seconds * slack;
	cover.seconds += cover.count ? costs->startup_seconds : 0;
	free(is_awake);
	free(alone);
	return cover;
}

struct cover pair_quickest_cover(const struct pair *pair, struct arena *arena)
{
	return cover_by_costs(&pair->change_tests, &pair->suite.costs, arena);
}

double candidates_allowance(const struct candidates *candidates, struct budget budget)
{
	const struct test_costs *costs = &candidates->costs;
	uint32_t first_group =
		costs->group && candidates->count ? costs->group[*candidates->order] : NO_INDEX;
	double fixed = costs->startup_seconds +
		       (first_group == NO_INDEX ? 0 : costs->wake_seconds[first_group]);

	return (budget.kind == BUDGET_TIME_SHARE ? fixed : 0) +
	       budget_seconds(budget, costs->total_seconds - fixed);
}

/* Adds what one kind of budget needs. */
static void prepare_for(struct candidates *candidates, const struct weighted_pair *weighted,
			enum budget_kind kind, struct arena *arena)
{
	if (kind == BUDGET_CHANGES)
		candidates->precaution = precaution_of(weighted->pair, &weighted->settings,
						       &candidates->rule_outcomes, arena);
	if (kind == BUDGET_CHANGES || kind == BUDGET_NONE || !candidates->reachable_edits)
		return;

	struct arena scratch = { 0 };
	struct sparse_matrix edits =
		open_edits(candidates, &weighted->pair->change_tests, &scratch);

	if (kind == BUDGET_TESTS) {
		double *ones = arena_array(&scratch, candidates->count, sizeof *ones);

		for (size_t test = 0; test < candidates->count; test++)
			ones[test] = 1;
		candidates->fewest = cover_of(&edits, ones, arena);
	} else {
		candidates->quickest = cover_by_costs(&edits, &candidates->costs, arena);
	}
	arena_release(&scratch);
}

struct candidates candidates_of(const struct ranking *ranking, struct arena *arena)
{
	struct candidates candidates = bare_candidates(ranking, arena);

	prepare_for(&candidates, ranking->weighted, BUDGET_SECONDS, arena);
	prepare_for(&candidates, ranking->weighted, BUDGET_TESTS, arena);
	prepare_for(&candidates, ranking->weighted, BUDGET_CHANGES, arena);
	return candidates;
}

struct selection_builder {
	const struct candidates *candidates;
	bool *selected, *reached, *is_awake;
	struct test_selection selection;
};

static void take(struct selection_builder *walk, uint32_t test)
{
	const struct sparse_matrix *test_edits = &walk->candidates->test_edits;

	walk->selected[test] = true;
	walk->selection.count++;
	walk->selection.seconds += costs_take(&walk->candidates->costs, test, walk->is_awake);
	for (size_t i = 0; test_edits->row_count && i < sparse_row_size(test_edits, test); i++) {
		uint32_t edit = sparse_row(test_edits, test)[i];

		walk->selection.reached_edits += !walk->reached[edit];
		walk->reached[edit] = true;
	}
}

/* What a test takes of a budget of time, or of tests. */
static double cost_of(const struct selection_builder *walk, struct budget budget, uint32_t test)
{
	return budget.kind == BUDGET_TESTS
		       ? 1
		       : costs_added(&walk->candidates->costs, test, walk->is_awake);
}

static bool has_room(const struct selection_builder *walk, struct budget budget, double cost)
{
	if (budget.kind == BUDGET_TESTS)
		return (double)walk->selection.count + cost <= budget.amount;
	return walk->selection.seconds + cost <=
	       candidates_allowance(walk->candidates, budget) * slack;
}

/* A runner's other jobs cannot shorten a single test. */
static bool is_too_long(const struct candidates *candidates, struct budget budget, uint32_t test)
{
	const struct test_costs *costs = &candidates->costs;

	return costs->startup_seconds + costs->seconds[test] * costs->parallelism >
	       candidates_allowance(candidates, budget) * slack;
}

static bool fits(const struct selection_builder *walk, struct budget budget, uint32_t test)
{
	const struct test_selection *selection = &walk->selection;

	if (budget.kind != BUDGET_CHANGES)
		return has_room(walk, budget, cost_of(walk, budget, test)) &&
		       !is_too_long(walk->candidates, budget, test);
	/* Without coverage nothing is known to be enough. */
	return !walk->candidates->test_edits.row_count ||
	       (double)selection->reached_edits * slack <
		       budget.amount * (double)selection->reachable_edits;
}

static struct selection_builder start_walk(const struct candidates *candidates, struct arena *arena)
{
	bool *selected = arena_array(arena, candidates->count, sizeof *selected);
	bool *reached = arena_array(arena, candidates->test_edits.column_count, sizeof *reached);

	return (struct selection_builder){ candidates,
					   selected,
					   reached,
					   arena_array(arena, candidates->costs.group_count,
						       sizeof(bool)),
					   { .selected = selected,
					     .seconds = candidates->costs.startup_seconds,
					     .edit_reached = reached,
					     .reachable_edits = candidates->reachable_edits,
					     .rule_outcomes = candidates->rule_outcomes } };
}

static struct test_selection end_walk(struct selection_builder *walk, struct arena *arena)
{
	const uint32_t *order = walk->candidates->order;
	const struct test_costs *costs = &walk->candidates->costs;
	uint32_t *tests = arena_array(arena, walk->selection.count, sizeof *tests);

	/* The time is added up anew, since a group may have been kept awake for a test not taken.
	 */
	memset(walk->is_awake, 0, costs->group_count * sizeof *walk->is_awake);
	walk->selection.seconds = walk->selection.count ? costs->startup_seconds : 0;
	for (size_t i = 0, count = 0; count < walk->selection.count; i++) {
		if (walk->selected[order[i]]) {
			tests[count++] = order[i];
			walk->selection.seconds += costs_take(costs, order[i], walk->is_awake);
		}
	}
	walk->selection.tests = tests;
	return walk->selection;
}

static struct selection_builder start_with_pinned(const struct candidates *candidates,
						  struct arena *arena)
{
	struct selection_builder walk = start_walk(candidates, arena);

	for (uint32_t test = 0; test < candidates->count; test++)
		if (candidates->rule_outcomes.by_test[test] == RULE_OUTCOME_ALWAYS)
			take(&walk, test);
	return walk;
}

static void take_what_fits(struct selection_builder *walk, struct budget budget)
{
	const struct candidates *candidates = walk->candidates;
	const struct rule_outcomes *rule_outcomes = &candidates->rule_outcomes;

	for (size_t i = 0; i < candidates->count; i++) {
		uint32_t test = candidates->order[i];

		if (!walk->selected[test] && rule_outcomes->by_test[test] != RULE_OUTCOME_NEVER &&
		    (rule_outcomes->whole_suite_for ||
		     (candidates->wanted[test] && fits(walk, budget, test))))
			take(walk, test);
	}
}

static void take_precaution(struct selection_builder *walk)
{
	const struct candidates *candidates = walk->candidates;
	const struct precaution *precaution = &candidates->precaution;

	walk->selection.unmeasurable_path = precaution->unmeasurable_path;
	for (uint32_t test = 0; precaution->tests && test < candidates->count; test++)
		if (precaution->tests[test] && !walk->selected[test] &&
		    is_allowed(candidates, test))
			take(walk, test);
}

/* The part of a budget that is kept for the tests of a cover, until others do their work. */
struct reserve {
	uint32_t *keeper;  /* by edit: the test that room is kept for, or NO_INDEX */
	uint32_t *pending; /* by test: how many edits it is the keeper of */
	double cost;
};

/* Wakes the groups of the keepers at once, so that their own costs stay fixed. */
static struct reserve reserve_for(struct selection_builder *walk, const struct cover *cover,
				  struct budget budget, struct arena *arena)
{
	const struct sparse_matrix *test_edits = &walk->candidates->test_edits;
	const struct test_costs *costs = &walk->candidates->costs;
	struct reserve reserve = {
		.keeper = arena_array(arena, test_edits->column_count, sizeof(uint32_t)),
		.pending = arena_array(arena, test_edits->row_count, sizeof(uint32_t)),
	};

	memset(reserve.keeper, 0xff, test_edits->column_count * sizeof *reserve.keeper);
	for (const uint32_t *test = cover->tests; test < cover->tests + cover->count; test++) {
		for (size_t i = 0; i < sparse_row_size(test_edits, *test); i++) {
			uint32_t edit = sparse_row(test_edits, *test)[i];

			if (!walk->reached[edit] && reserve.keeper[edit] == NO_INDEX) {
				reserve.keeper[edit] = *test;
				reserve.pending[*test]++;
			}
		}
		if (!reserve.pending[*test])
			continue;
		walk->selection.seconds +=
			costs_take(costs, *test, walk->is_awake) - costs->seconds[*test];
		reserve.cost += cost_of(walk, budget, *test);
	}
	return reserve;
}

/*
 * Relieves the keepers of the edits that the test would be first to reach, and returns the cost of
 * those that it makes needless. With by -1, it undoes that.
 */
static double relieve(struct reserve *reserve, const struct selection_builder *walk,
		      struct budget budget, uint32_t test, int by)
{
	const struct sparse_matrix *test_edits = &walk->candidates->test_edits;
	double freed = 0;

	for (size_t i = 0; i < sparse_row_size(test_edits, test); i++) {
		uint32_t edit = sparse_row(test_edits, test)[i], keeper = reserve->keeper[edit];

		if (keeper == NO_INDEX || walk->reached[edit])
			continue;
		reserve->pending[keeper] -= (uint32_t)by;
		if (!reserve->pending[keeper])
			freed += cost_of(walk, budget, keeper);
	}
	return freed;
}

/* Walks the order until every change is reached, taking each test that leaves room for that. */
static void take_around(struct selection_builder *walk, struct reserve *reserve,
			struct budget budget)
{
	const struct candidates *candidates = walk->candidates;

	for (size_t i = 0; i < candidates->count; i++) {
		uint32_t test = candidates->order[i];
		bool is_keeper = reserve->pending[test] > 0;
		double cost = cost_of(walk, budget, test);

		if (walk->selected[test] || !is_allowed(candidates, test) ||
		    (!is_keeper && !fits(walk, budget, test)))
			continue;

		double freed = relieve(reserve, walk, budget, test, 1);

		if (!is_keeper && !has_room(walk, budget, cost + reserve->cost - freed)) {
			relieve(reserve, walk, budget, test, -1);
			continue;
		}
		reserve->cost -= freed;
		take(walk, test);
		if (freed > 0 && reserve->cost < LEAST_ESTIMATE / 2)
			return;
	}
}

static bool reaches_all(const struct selection_builder *walk, const struct reserve *reserve)
{
	for (size_t edit = 0; edit < walk->candidates->test_edits.column_count; edit++)
		if (reserve->keeper[edit] != NO_INDEX && !walk->reached[edit])
			return false;
	return true;
}

/*
 * A share of a quick suite can be too small for any test that reaches a change. The run would then
 * pay for its start-up and check nothing, so the share is overdrawn for the quickest such test.
 */
static void take_quickest_reaching(struct selection_builder *walk, struct budget budget)
{
	static const double moment_seconds = 1;
	const struct candidates *candidates = walk->candidates;
	double least = moment_seconds + candidates->costs.startup_seconds;
	uint32_t quickest = NO_INDEX;

	for (size_t i = 0; i < candidates->count; i++) {
		uint32_t test = candidates->order[i];

		if (is_allowed(candidates, test) &&
		    sparse_row_size(&candidates->test_edits, test) &&
		    cost_of(walk, budget, test) < least) {
			least = cost_of(walk, budget, test);
			quickest = test;
		}
	}
	if (quickest != NO_INDEX)
		take(walk, quickest);
}

struct test_selection candidates_select(const struct candidates *candidates, struct budget budget,
					struct arena *arena)
{
	const struct cover *cover =
		budget.kind == BUDGET_TESTS ? &candidates->fewest : &candidates->quickest;
	struct selection_builder plain = start_with_pinned(candidates, arena);

	if (budget.kind == BUDGET_CHANGES && budget.amount > 0)
		take_precaution(&plain);
	take_what_fits(&plain, budget);
	if (budget.kind == BUDGET_CHANGES || !cover->count)
		return end_walk(&plain, arena);

	struct selection_builder walk = start_with_pinned(candidates, arena);
	struct reserve reserve = reserve_for(&walk, cover, budget, arena);

	if (!reaches_all(&plain, &reserve) && has_room(&walk, budget, reserve.cost)) {
		take_around(&walk, &reserve, budget);
		take_what_fits(&walk, budget);
		return end_walk(&walk, arena);
	}
	if (budget.kind == BUDGET_TIME_SHARE && budget.amount > 0 && !plain.selection.reached_edits)
		take_quickest_reaching(&plain, budget);
	return end_walk(&plain, arena);
}

struct test_selection selection_of(const struct ranking *ranking, struct budget budget,
				   struct arena *arena)
{
	struct candidates candidates = bare_candidates(ranking, arena);

	prepare_for(&candidates, ranking->weighted, budget.kind, arena);
	return candidates_select(&candidates, budget, arena);
}

struct test_selection selection_shard(const struct test_selection *whole,
				      const struct ranking *ranking, struct shard shard,
				      struct arena *arena)
{
	struct candidates candidates = bare_candidates(ranking, arena);
	bool *mine = arena_array(arena, whole->count, sizeof *mine);
	struct selection_builder walk = start_walk(&candidates, arena);

	shard_deal(mine, whole->tests, whole->count, ranking->weighted->pair->suite.names,
		   &candidates.costs, shard);
	for (size_t i = 0; i < whole->count; i++)
		if (mine[i])
			take(&walk, whole->tests[i]);
	return end_walk(&walk, arena);
}

struct estimated_edits estimated_edits_of(const struct pair *pair, const bool *selected)
{
	const struct sparse_matrix *tests = &pair->estimate.unit_tests;
	struct estimated_edits edits = { 0 };

	for (size_t index = 0; index < pair->churn->unit_count; index++) {
		const struct churn_unit *unit = &pair->churn->units[index];
		size_t count = pair->is_test_code[index] ? 0 : sparse_row_size(tests, index);
		size_t untested = 0;
		bool is_reached = false;

		for (size_t i = 0; count && i < unit->edit_count; i++)
			untested += pair->edit_reach[unit->first_edit + i] != REACH_TESTED;
		for (size_t i = 0; i < count && !is_reached; i++)
			is_reached = selected[sparse_row(tests, index)[i]];
		edits.reachable += untested;
		edits.reached += is_reached ? untested : 0;
	}
	return edits;
}
