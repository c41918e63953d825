/* Ranks again for past failing cycles, knowing only what was known before each. */
#include "config.h"

#include "sooner/confidence.h"
#include "sooner/replay.h"

#include <stdlib.h>
#include <string.h>

struct attempt {
	uint32_t cycle;
	bool has_change, is_partial;
	struct past_trial trial; /* has no candidates if no test was known yet */
	struct arena arena;
};

struct rehearsal {
	const struct trial_plan *plan;
	struct workspace *workspace;
	struct progress *progress;
	struct progress quiet; /* for the steps of one attempt, which would make the bar jump */
	struct history history;
	struct attempt *attempts;
	size_t count;
	atomic_size_t done;
	struct arena scratch;
};

static int step(struct rehearsal *rehearsal, size_t finished, struct error *err)
{
	return progress_step(rehearsal->progress, "replaying failing runs",
			     atomic_fetch_add(&rehearsal->done, finished), rehearsal->count, err);
}

static void pass_on_cancel(void *data, const char *what, size_t done, size_t total)
{
	struct rehearsal *rehearsal = data;

	(void)what, (void)done, (void)total;
	rehearsal->quiet.cancelled = progress_cancelled(rehearsal->progress);
}

static struct candidates copy_candidates(struct candidates from, struct arena *arena)
{
	struct incidence *edits = &from.test_edits;
	const char *whole = from.rulings.whole_suite_for;

	from.order = arena_copy(arena, from.order, from.count, sizeof *from.order);
	from.wanted = arena_copy(arena, from.wanted, from.count, sizeof *from.wanted);
	from.seconds = arena_copy(arena, from.seconds, from.count, sizeof *from.seconds);
	from.rulings = (struct rulings){
		.by_test = arena_copy(arena, from.rulings.by_test, from.count, sizeof(uint8_t)),
		.whole_suite_for = whole ? arena_strdup(arena, whole) : NULL,
	};
	if (edits->row_count) {
		edits->items = arena_copy(arena, edits->items, edits->start[edits->row_count],
					  sizeof *edits->items);
		edits->start =
			arena_copy(arena, edits->start, edits->row_count + 1, sizeof *edits->start);
	}
	return from;
}

/* Goes by name, since another process may have written between two reads of the database. */
static void keep(struct attempt *attempt, const struct history *history, const struct suite *suite,
		 struct candidates candidates)
{
	const struct cycle *cycle = &history->cycles[attempt->cycle];
	struct names failed = { 0 };

	for (size_t i = 0; i < cycle->run_count; i++)
		if (cycle->runs[i].verdict == VERDICT_FAIL)
			names_add(&failed, history->test_names[cycle->runs[i].test]);

	uint32_t *failing = arena_array(&attempt->arena, failed.count, sizeof *failing);

	attempt->trial = (struct past_trial){ copy_candidates(candidates, &attempt->arena), failing,
					      0, failed.count };
	for (uint32_t test = 0; test < suite->count; test++)
		if (attempt->trial.failing_count < failed.count &&
		    names_find(&failed, suite->names[test]) != NO_INDEX)
			failing[attempt->trial.failing_count++] = test;
	attempt->is_partial = cycle->run_count * 2 < suite->count;
	names_release(&failed);
}

/* The default range, as it was before anything was recorded at the commit. */
static int range_up_to(struct range *out, struct workspace *workspace, const char *commit,
		       struct error *err)
{
	struct repo *repo;

	if (workspace_repo(&repo, workspace, err) < 0 ||
	    repo_resolve(&out->to, repo, commit, err) < 0)
		return -1;
	return workspace_default_base(&out->from, workspace, out->to.id, true, err);
}

/* Leaves the attempt alone if the clone lacks the commit or its parent. */
static int rank_with_change(struct attempt *attempt, struct rehearsal *rehearsal, struct error *err)
{
	const struct trial_plan *plan = rehearsal->plan;
	const char *commit = rehearsal->history.cycles[attempt->cycle].commit;
	struct arena *scratch = &rehearsal->scratch;
	struct ranking ranking;
	struct range range;
	struct pair *pair;

	if (!commit || range_up_to(&range, rehearsal->workspace, commit, err) < 0)
		return 0;
	attempt->has_change = true;
	if (step(rehearsal, 1, err) < 0 ||
	    pair_load_before(&pair, rehearsal->workspace, &range,
			     pair_depth_for(plan->strategy, plan->settings), plan->settings,
			     attempt->cycle, &rehearsal->quiet, err) < 0)
		return -1;

	int rc = ranking_of(&ranking, weighing_of(pair, plan->settings, scratch), plan->strategy,
			    plan->budget, scratch, &rehearsal->quiet, err);

	if (rc == 0)
		keep(attempt, &rehearsal->history, &pair->suite, candidates_of(&ranking, scratch));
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

/* As for a pair without coverage: the tests of recent cycles, with their mean durations. */
static struct suite suite_of_recent(const struct history *recent, const struct history *past,
				    struct arena *arena)
{
	const struct test_record *records = records_of(past, arena);
	uint32_t *tests = arena_array(arena, past->test_count, sizeof *tests);
	const char **names = arena_array(arena, past->test_count, sizeof *names);
	double *seconds = arena_array(arena, past->test_count, sizeof *seconds);
	bool *is_member = arena_array(arena, past->test_count, sizeof *is_member);
	struct suite suite = { .names = names, .history_test = tests, .seconds = seconds };

	for (size_t c = 0; c < recent->cycle_count; c++) {
		for (size_t r = 0; r < recent->cycles[c].run_count; r++) {
			uint32_t test = recent->cycles[c].runs[r].test;
			double mean = records[test].mean_seconds;

			if (is_member[test])
				continue;
			is_member[test] = true;
			tests[suite.count] = test;
			names[suite.count] = past->test_names[test];
			seconds[suite.count++] =
				mean < LEAST_SECONDS / 2 ? LEAST_SECONDS / 2 : mean;
		}
	}
	seconds_guess_unknown(seconds, suite.count);
	for (size_t test = 0; test < suite.count; test++)
		suite.total_seconds += seconds[test];
	return suite;
}

static int rank_by_history(struct attempt *attempt, const struct rehearsal *rehearsal,
			   struct arena *scratch, struct error *err)
{
	const struct history *history = &rehearsal->history;
	const struct trial_plan *plan = rehearsal->plan;
	const struct settings *settings = plan->settings;
	struct history past = cycles_before(history, attempt->cycle, settings->history.cycles);
	struct history recent = cycles_before(history, attempt->cycle, settings->history.recent);
	struct churn no_change = { 0 };
	struct pair pair = { .churn = &no_change,
			     .suite = suite_of_recent(&recent, &past, scratch) };
	struct rank_input input = {
		.settings = settings,
		.test_count = pair.suite.count,
		.history_test = pair.suite.history_test,
		.seconds = pair.suite.seconds,
		.budget_seconds = budget_seconds(plan->budget, pair.suite.total_seconds),
		.now = history->cycles[attempt->cycle].started,
	};
	struct rank_output ranked;

	if (strategy_rank(&ranked, plan->strategy, &input, &past, scratch, NULL, err) < 0)
		return -1;
	keep(attempt, history, &pair.suite,
	     (struct candidates){ .count = pair.suite.count,
				  .order = ranked.order,
				  .wanted = ranked.wanted,
				  .seconds = pair.suite.seconds,
				  .total_seconds = pair.suite.total_seconds,
				  .rulings = rulings_of(&pair, settings, scratch) });
	return 0;
}

static int rank_if_left(void *data, size_t index, size_t worker, struct error *err)
{
	struct rehearsal *rehearsal = data;
	struct attempt *attempt = &rehearsal->attempts[index];
	struct arena scratch = { 0 };

	(void)worker;
	if (attempt->has_change)
		return 0;

	int rc = step(rehearsal, 1, err) < 0 ? -1
					     : rank_by_history(attempt, rehearsal, &scratch, err);

	arena_release(&scratch);
	return rc;
}

static void find_failing(struct rehearsal *rehearsal, struct arena *arena)
{
	const struct history *history = &rehearsal->history;
	size_t limit = MIN(rehearsal->plan->limit, history->cycle_count);

	rehearsal->attempts = arena_array(arena, limit, sizeof *rehearsal->attempts);
	for (size_t i = history->cycle_count; i-- && rehearsal->count < limit;) {
		const struct cycle *cycle = &history->cycles[i];
		bool fails = false;

		for (size_t r = 0; r < cycle->run_count && !fails; r++)
			fails = cycle->runs[r].verdict == VERDICT_FAIL;
		if (fails)
			rehearsal->attempts[rehearsal->count++].cycle = (uint32_t)i;
	}
}

static struct trials gather(struct rehearsal *rehearsal, struct arena *arena)
{
	struct past_trial *items = arena_array(arena, rehearsal->count, sizeof *items);
	struct trials trials = { .items = items };

	for (size_t i = 0; i < rehearsal->count; i++) {
		struct attempt *attempt = &rehearsal->attempts[i];

		arena_absorb(arena, &attempt->arena);
		if (!attempt->trial.candidates.count)
			continue;
		items[trials.count++] = attempt->trial;
		trials.without_change += !attempt->has_change;
		trials.partial += attempt->is_partial;
	}
	for (size_t i = 0; trials.count && i < BUDGET_STEPS; i++) {
		struct budget budget = { BUDGET_TIME_SHARE, budget_steps[i] };

		trials.caught[i] = (double)trials_haul(&trials, budget).runs / (double)trials.count;
	}
	return trials;
}

int trials_load(struct trials *out, struct workspace *workspace, const struct trial_plan *plan,
		struct arena *arena, struct progress *progress, struct error *err)
{
	struct rehearsal rehearsal = { .plan = plan, .workspace = workspace, .progress = progress };
	struct arena history_arena = { 0 };
	int rc = plan->limit ? workspace_history(&rehearsal.history, workspace, &history_arena, err)
			     : 0;

	rehearsal.quiet.report = pass_on_cancel;
	rehearsal.quiet.data = &rehearsal;
	if (rc == 0)
		find_failing(&rehearsal, &history_arena);
	for (size_t i = 0; rc == 0 && i < rehearsal.count; i++) {
		rc = rank_with_change(&rehearsal.attempts[i], &rehearsal, err);
		arena_release(&rehearsal.scratch);
	}
	if (rc == 0)
		rc = parallel_each(rehearsal.count, rank_if_left, &rehearsal, err);
	*out = gather(&rehearsal, arena);
	arena_release(&history_arena);
	return rc;
}
