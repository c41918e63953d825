/* Ranks again for past failing cycles, knowing only what was known before each. */
#include "config.h"

#include "sooner/confidence.h"

#include <stdlib.h>
#include <string.h>

/* A backtest case in the making: one failing cycle, to be ranked as it would have been then. */
struct case_draft {
	uint32_t cycle;
	bool has_change, is_partial;
	struct backtest_case backtest_case; /* has no candidates if no test was known yet */
	struct arena arena;
};

struct backtest_load {
	const struct backtest_plan *plan;
	struct workspace *workspace;
	struct progress *progress;
	struct progress quiet; /* for one case's steps, which would make the bar jump */
	struct history history;
	struct case_draft *drafts;
	size_t count;
	atomic_size_t done;
	struct arena scratch;
};

static int step(struct backtest_load *load, size_t finished, struct error *err)
{
	return progress_step(load->progress, "replaying failing runs",
			     atomic_fetch_add(&load->done, finished), load->count, err);
}

static void pass_on_cancel(void *data, const char *what, size_t done, size_t total)
{
	struct backtest_load *load = data;

	(void)what, (void)done, (void)total;
	load->quiet.cancelled = progress_cancelled(load->progress);
}

static struct candidates copy_candidates(struct candidates from, struct arena *arena)
{
	struct sparse_matrix *edits = &from.test_edits;
	const char *whole = from.rule_outcomes.whole_suite_for;

	from.order = arena_copy(arena, from.order, from.count, sizeof *from.order);
	from.wanted = arena_copy(arena, from.wanted, from.count, sizeof *from.wanted);
	from.costs.seconds = arena_copy(arena, from.costs.seconds, from.count, sizeof(double));
	from.costs.wake_seconds =
		arena_copy(arena, from.costs.wake_seconds, from.costs.group_count, sizeof(double));
	if (from.costs.group)
		from.costs.group =
			arena_copy(arena, from.costs.group, from.count, sizeof(uint32_t));
	from.rule_outcomes = (struct rule_outcomes){
		.by_test =
			arena_copy(arena, from.rule_outcomes.by_test, from.count, sizeof(uint8_t)),
		.whole_suite_for = whole ? arena_strdup(arena, whole) : NULL,
	};
	from.quickest.tests =
		arena_copy(arena, from.quickest.tests, from.quickest.count, sizeof(uint32_t));
	from.fewest.tests =
		arena_copy(arena, from.fewest.tests, from.fewest.count, sizeof(uint32_t));
	from.precaution =
		(struct precaution){ .tests = from.precaution.tests
						      ? arena_copy(arena, from.precaution.tests,
								   from.count, sizeof(bool))
						      : NULL };
	if (edits->row_count) {
		edits->items = arena_copy(arena, edits->items, edits->start[edits->row_count],
					  sizeof *edits->items);
		edits->start =
			arena_copy(arena, edits->start, edits->row_count + 1, sizeof *edits->start);
	}
	return from;
}

/*
 * Fills in the draft's case. Failing tests are matched to the suite by name, not by index, since
 * another process may have written between two reads of the database.
 */
static void fill_case(struct case_draft *draft, const struct history *history,
		      const struct suite *suite, struct candidates candidates)
{
	const struct cycle *cycle = &history->cycles[draft->cycle];
	struct names failed = { 0 };

	for (size_t i = 0; i < cycle->run_count; i++)
		if (cycle->runs[i].verdict == VERDICT_FAIL)
			names_add(&failed, history->test_names[cycle->runs[i].test]);

	uint32_t *failing = arena_array(&draft->arena, failed.count, sizeof *failing);

	draft->backtest_case = (struct backtest_case){ copy_candidates(candidates, &draft->arena),
						       failing, 0, failed.count };
	for (uint32_t test = 0; test < suite->count; test++)
		if (draft->backtest_case.failing_count < failed.count &&
		    names_find(&failed, suite->names[test]) != NO_INDEX)
			failing[draft->backtest_case.failing_count++] = test;
	draft->is_partial = cycle->run_count * 2 < suite->count;
	names_release(&failed);
}

/* From the cycle's base, or else the default range as it was before the commit had any record. */
static int range_of(struct range *out, struct workspace *workspace, const struct cycle *cycle,
		    struct error *err)
{
	struct repo *repo;

	*out = (struct range){ 0 };
	if (workspace_repo(&repo, workspace, err) < 0 ||
	    repo_resolve(&out->to, repo, cycle->commit, err) < 0)
		return -1;

	int has_base = cycle->base ? repo_find(&out->from, repo, cycle->base, err) : 0;

	return has_base ? MIN(has_base, 0)
			: workspace_default_base(out, workspace, out->to.id, true, err);
}

/*
 * Ranks by the change that the cycle tested. Does nothing if the clone lacks its commit or parent.
 */
static int rank_with_change(struct case_draft *draft, struct backtest_load *load, struct error *err)
{
	const struct backtest_plan *plan = load->plan;
	const struct cycle *cycle = &load->history.cycles[draft->cycle];
	struct arena *scratch = &load->scratch;
	struct ranking ranking;
	struct range range;
	struct pair *pair;

	if (!cycle->commit)
		return 0;
	if (range_of(&range, load->workspace, cycle, err) < 0)
		return err->kind == ERR_MISSING ? 0 : -1;
	draft->has_change = true;
	if (step(load, 1, err) < 0 ||
	    pair_load_before(&pair, load->workspace, &range,
			     pair_depth_for(plan->strategy, plan->settings), plan->settings,
			     draft->cycle, &load->quiet, err) < 0)
		return -1;

	int rc = ranking_of(&ranking, weighted_pair_of(pair, plan->settings, scratch),
			    plan->strategy, plan->budget, scratch, &load->quiet, err);

	if (rc == 0)
		fill_case(draft, &load->history, &pair->suite, candidates_of(&ranking, scratch));
	pair_free(pair);
	return rc;
}

/* The newest limit cycles before one; all of them if limit is 0. */
static struct history cycles_before(const struct history *history, size_t cycle, int limit)
{
	size_t count = limit ? MIN(cycle, (size_t)limit) : cycle;

	return (struct history){ history->test_names, history->test_count,
				 history->cycles + cycle - count, count };
}

/* As for a pair without coverage: the tests of recent cycles. */
static struct suite suite_of_recent(const struct history *recent, const struct history *past,
				    struct arena *arena)
{
	uint32_t *tests = arena_array(arena, past->test_count, sizeof *tests);
	const char **names = arena_array(arena, past->test_count, sizeof *names);
	uint8_t *flags = arena_array(arena, past->test_count, sizeof *flags);
	bool *is_member = arena_array(arena, past->test_count, sizeof *is_member);
	struct suite suite = { .names = names, .history_test = tests, .flags = flags };

	for (size_t c = 0; c < recent->cycle_count; c++) {
		for (size_t r = 0; r < recent->cycles[c].run_count; r++) {
			uint32_t test = recent->cycles[c].runs[r].test;

			if (is_member[test])
				continue;
			is_member[test] = true;
			tests[suite.count] = test;
			names[suite.count++] = past->test_names[test];
		}
	}
	suite_estimate_seconds(&suite, flags, past, arena);
	return suite;
}

static int rank_by_history(struct case_draft *draft, const struct backtest_load *load,
			   struct arena *scratch, struct error *err)
{
	const struct history *history = &load->history;
	const struct backtest_plan *plan = load->plan;
	const struct settings *settings = plan->settings;
	struct history past = cycles_before(history, draft->cycle, settings->history.cycles);
	struct history recent = cycles_before(history, draft->cycle, settings->history.recent);
	struct churn no_change = { 0 };
	struct pair pair = { .churn = &no_change,
			     .suite = suite_of_recent(&recent, &past, scratch) };
	struct rank_input input = suite_rank_input(&pair.suite, settings, plan->budget);
	struct rank_output ranked;

	input.now = history->cycles[draft->cycle].started;
	if (strategy_rank(&ranked, plan->strategy, &input, &past, scratch, NULL, err) < 0)
		return -1;
	fill_case(
		draft, history, &pair.suite,
		(struct candidates){ .count = pair.suite.count,
				     .order = ranked.order,
				     .wanted = ranked.wanted,
				     .costs = pair.suite.costs,
				     .rule_outcomes = rule_outcomes_of(&pair, settings, scratch) });
	return 0;
}

static int rank_if_left(void *data, size_t index, size_t worker, struct error *err)
{
	struct backtest_load *load = data;
	struct case_draft *draft = &load->drafts[index];
	struct arena scratch = { 0 };

	(void)worker;
	if (draft->has_change)
		return 0;

	int rc = step(load, 1, err) < 0 ? -1 : rank_by_history(draft, load, &scratch, err);

	arena_release(&scratch);
	return rc;
}

static void find_failing(struct backtest_load *load, struct arena *arena)
{
	const struct history *history = &load->history;
	size_t limit = MIN(load->plan->limit, history->cycle_count);

	load->drafts = arena_array(arena, limit, sizeof *load->drafts);
	for (size_t i = history->cycle_count; i-- && load->count < limit;) {
		const struct cycle *cycle = &history->cycles[i];
		bool fails = false;

		for (size_t r = 0; r < cycle->run_count && !fails; r++)
			fails = cycle->runs[r].verdict == VERDICT_FAIL;
		if (fails)
			load->drafts[load->count++].cycle = (uint32_t)i;
	}
}

static struct backtest gather(struct backtest_load *load, struct arena *arena)
{
	struct backtest_case *items = arena_array(arena, load->count, sizeof *items);
	struct backtest backtest = { .items = items };

	for (size_t i = 0; i < load->count; i++) {
		struct case_draft *draft = &load->drafts[i];

		arena_absorb(arena, &draft->arena);
		if (!draft->backtest_case.candidates.count)
			continue;
		items[backtest.count++] = draft->backtest_case;
		backtest.without_change += !draft->has_change;
		backtest.partial += draft->is_partial;
	}
	for (size_t i = 0; backtest.count && i < BUDGET_STEPS; i++) {
		struct budget budget = { BUDGET_TIME_SHARE, budget_steps[i] };

		backtest.caught[i] =
			(double)backtest_caught(&backtest, budget).runs / (double)backtest.count;
	}
	return backtest;
}

int backtest_load(struct backtest *out, struct workspace *workspace,
		  const struct backtest_plan *plan, struct arena *arena, struct progress *progress,
		  struct error *err)
{
	struct backtest_load load = { .plan = plan, .workspace = workspace, .progress = progress };
	struct arena history_arena = { 0 };
	int rc = plan->limit ? workspace_history(&load.history, workspace, &history_arena, err) : 0;

	load.quiet.report = pass_on_cancel;
	load.quiet.data = &load;
	if (rc == 0)
		find_failing(&load, &history_arena);
	for (size_t i = 0; rc == 0 && i < load.count; i++) {
		rc = rank_with_change(&load.drafts[i], &load, err);
		arena_release(&load.scratch);
	}
	if (rc == 0)
		rc = parallel_each(load.count, rank_if_left, &load, err);
	*out = gather(&load, arena);
	arena_release(&history_arena);
	return rc;
}
