/* Runs a selection in the work tree, and stores its results as they come. */
#include "config.h"

#include "earlier_tests.h"
#include "selection_run.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* How the names of the cycles start that so many shards store at a commit. */
static const char *shard_cycle_prefix(const char *commit, size_t shard_count, struct arena *arena)
{
	return arena_format(arena, "run-%.10s-of-%zu.", commit, shard_count);
}

int execution_load_shard_pair(struct pair **out, struct workspace *workspace,
			      const struct range *range, enum pair_depth depth, size_t shard_count,
			      struct progress *progress, struct error *err)
{
	struct arena arena = { 0 };
	struct catalog catalog;
	struct range work;
	int rc = -1;

	if (workspace_range(&work, workspace, "HEAD", err) == 0 &&
	    workspace_catalog(&catalog, workspace, &arena, err) == 0) {
		const char *prefix = shard_cycle_prefix(work.from.id, shard_count, &arena);
		/* The first shard's own cycle will stand before any that is dated after its start.
		 */
		double start = cycle_next_start(catalog.cycles, catalog.cycle_count, work.from.id,
						(double)time(NULL));
		uint32_t known = 0;

		for (const struct cycle *cycle = catalog.cycles; known < catalog.cycle_count;
		     known++, cycle++)
			if (cycle->started > start ||
			    (cycle->name && text_starts_with(cycle->name, prefix)))
				break;
		rc = pair_load_with_cycles(out, workspace, range, depth,
					   workspace_settings(workspace), known, progress, err);
	}
	arena_release(&arena);
	return rc;
}

static int choose_runner(const struct runner **out, struct runner_options *options,
			 const struct workspace *workspace, const struct execution *execution,
			 struct arena *arena, struct error *err)
{
	const char *top = workspace_top(workspace);

	if (!top)
		return fail(err, ERR_MISSING, "tests run in a work tree, and there is none here");
	*options = (struct runner_options){
		.top = top,
		.work_tree = top,
		.user_folder = user_folder(workspace, arena),
		.builds_folder = builds_folder(workspace, arena),
		.settings = &execution->ranking->weighted->settings.runner,
		.command = execution->command,
	};
	return runner_choose(out, options, arena, err);
}

int execution_describe(struct buffer *out, const struct workspace *workspace,
		       const struct execution *execution, struct error *err)
{
	struct runner_options options;
	const struct runner *runner;
	struct arena arena = { 0 };
	int rc = choose_runner(&runner, &options, workspace, execution, &arena, err);

	if (rc == 0)
		runner_describe(out, runner, &options);
	arena_release(&arena);
	return rc;
}

static void report_progress(struct selection_run *run)
{
	struct error noticed_later;

	progress_step(run->progress, "running tests", run->finished, run->queue_count,
		      &noticed_later);
}

static void test_started(void *data, uint32_t listed)
{
	struct selection_run *run = data;
	const struct execution *execution = run->execution;

	run->has_begun = true;
	report_progress(run);
	if (execution->started)
		execution->started(execution->data, run->test_of_listed[listed],
				   run->results.names[listed]);
}

static bool note_outcome(struct selection_run *run, uint32_t listed, const struct outcome *outcome)
{
	const struct execution *execution = run->execution;
	uint32_t test = run->test_of_listed[listed];

	run->summary->flaky_count += outcome->is_flaky;
	results_note(&run->results, listed, outcome);
	run->is_settled[listed] = true;
	if (outcome->verdict != VERDICT_SKIP)
		queue_set_checked(run, listed, true);
	if (execution->finished)
		execution->finished(execution->data, test, run->results.names[listed], outcome);
	return !execution->fails_fast || outcome->verdict != VERDICT_FAIL;
}

static bool test_finished(void *data, uint32_t listed, const struct outcome *outcome)
{
	struct selection_run *run = data;

	run->finished++;
	run->pending_seconds -= run->charged_seconds[listed];
	if (run->test_of_listed[listed] != NO_INDEX)
		queue_report(run, run->test_of_listed[listed], outcome->verdict);
	return note_outcome(run, listed, outcome);
}

static bool test_unasked(void *data, const char *name, const struct outcome *outcome)
{
	struct selection_run *run = data;
	const struct execution *execution = run->execution;
	uint32_t listed = names_find(run->listed, name);

	if (listed != NO_INDEX)
		return note_outcome(run, listed, outcome);
	if (listed_is_ruled_out(run->settings, name))
		return true;
	run->summary->flaky_count += outcome->is_flaky;
	results_note_unlisted(&run->results, name, outcome);
	if (execution->finished)
		execution->finished(execution->data, NO_INDEX, name, outcome);
	return !execution->fails_fast || outcome->verdict != VERDICT_FAIL;
}

static void test_passed_over(void *data, uint32_t listed, enum passed_over reason)
{
	struct selection_run *run = data;

	run->finished++;
	run->pending_seconds -= run->charged_seconds[listed];
	run->is_settled[listed] = true;
	run->results.is_gone[listed] = reason != PASSED_OVER_REPORTED;
	/* The source can give a name that the runner never had, such as a title with placeholders.
	 */
	run->summary->stale_count +=
		reason == PASSED_OVER_GONE &&
		names_find(&run->written, run->results.names[listed]) == NO_INDEX;
	if (reason != PASSED_OVER_GONE)
		queue_set_checked(run, listed, true);
}

/* Adds the tests that have finished since the last call to the run's cycle. */
static int store_results(struct selection_run *run, struct error *err)
{
	struct arena arena = { 0 };
	struct unstored unstored = results_take_unstored(&run->results, &arena);
	struct test_alias *aliases = arena_array(&arena, unstored.count, sizeof *aliases);
	struct test_run *runs = arena_copy(&arena, unstored.runs, unstored.count, sizeof *runs);
	struct new_cycle new = run->cycle;
	struct store_batch batch = {
		.aliases = aliases, .alias_count = unstored.count, .cycles = &new, .cycle_count = 1
	};
	struct store_changes changes;

	for (uint32_t i = 0; i < unstored.count; i++) {
		aliases[i] = unstored.aliases[i];
		runs[i].test = i;
	}
	new.cycle.runs = runs;
	new.cycle.run_count = unstored.count;

	int rc = unstored.count ? workspace_write(&changes, run->workspace, &batch, 1, NULL, err)
				: 0;

	if (rc < 0)
		results_put_back(&run->results, unstored);
	arena_release(&arena);
	return rc;
}

/* A database that is busy for a while must not end the run. The last store reports its error. */
static void tick(void *data)
{
	struct selection_run *run = data;
	struct error tried_again_later;

	report_progress(run);
	if (results_store_is_due(&run->results))
		store_results(run, &tried_again_later);
}

static int run_tests(struct selection_run *run, struct harness *harness, struct error *err)
{
	struct dispatch dispatch = { .next = queue_next,
				     .started = test_started,
				     .finished = test_finished,
				     .unasked = test_unasked,
				     .passed_over = test_passed_over,
				     .data = run,
				     .tick = tick,
				     .tick_seconds = results_tick_seconds() };
	struct execution_summary *summary = run->summary;
	size_t jobs = MAX(run->execution->jobs, harness_runs_own_jobs(harness) ? 0U : 1U);

	/* The costs have the runner's own jobs in them already. */
	run->jobs = jobs ? harness_jobs(harness, jobs) : 1;
	run->built_at = harness_built_at(harness);
	run->is_awake = arena_array(&run->arena, run->pair->suite.costs.group_count, sizeof(bool));
	run->charged_seconds = arena_array(&run->arena, run->results.count, sizeof(double));
	run->listed = harness_tests(harness);
	listed_join_suite(run);
	queue_prepare(run);

	int rc = harness_run(harness, &dispatch, jobs, err);

	queue_uncheck_unfinished(run);
	summary->seconds = run->has_begun ? clock_seconds() - run->built_at : 0;
	if (harness_suite_failure(harness))
		snprintf(summary->suite_failure, sizeof summary->suite_failure, "%s",
			 harness_suite_failure(harness));
	summary->unrun_count += run->queue_count - run->finished;
	for (size_t i = 0; i < run->new_count; i++)
		summary->unrun_new_count += run->results.runs[run->queue[i]].test == NO_INDEX &&
					    !run->results.is_gone[run->queue[i]];
	results_count_verdicts(summary->verdicts, &run->results);
	schedule_free(run->schedule);
	if (store_results(run, err) < 0 ||
	    (rc == 0 && run->finished &&
	     results_store_session(&run->results, harness, &run->cycle.cycle, 1, run->workspace,
				   err) < 0))
		return -1;
	return rc;
}

/* The cycle has a name, so that each store can add to it. */
static int begin_cycle(struct selection_run *run, struct error *err)
{
	size_t shard_count = run->execution->shard.count;
	struct cycle *cycle = &run->cycle.cycle;
	struct catalog catalog;
	struct range work;
	bool differs;

	if (workspace_range(&work, run->workspace, "HEAD", err) < 0 ||
	    workspace_differs(&differs, run->workspace, &work, err) < 0 ||
	    require_writable(run->workspace, err) < 0 ||
	    workspace_catalog(&catalog, run->workspace, &run->arena, err) < 0)
		return -1;
	run->summary->has_commit = !differs;
	run->cycle.merges = true;
	cycle->name = cycle_unique_name(
		shard_count > 1 ? shard_cycle_prefix(work.from.id, shard_count, &run->arena)
				: "run.",
		&run->arena);
	cycle->commit = differs ? NULL : arena_strdup(&run->arena, work.from.id);
	cycle->started = cycle_next_start(catalog.cycles, catalog.cycle_count, work.from.id,
					  (double)time(NULL));
	return 0;
}

static int store_listing(struct selection_run *run, const struct runner_options *options,
			 const struct test_alias *aliases, size_t count, struct error *err)
{
	const struct execution *execution = run->execution;
	bool selects = execution->budget.kind != BUDGET_NONE || run->settings->select != SELECT_ALL;

	/* A listing changes the suite, and so what the next shard would select from it. */
	if (!run->cycle.cycle.commit || (execution->shard.count > 1 && selects))
		return 0;
	return workspace_write_listing(
		run->workspace, run->cycle.cycle.commit, run->summary->runner->name,
		runner_filter(run->summary->runner, options, execution->overrides, &run->arena),
		aliases, count, err);
}

/* Shards must all deal from one list. */
static int correct_listing(struct selection_run *run, const struct runner_options *options,
			   struct error *err)
{
	const struct test_alias *aliases;
	size_t count;
	const struct execution_summary *summary = run->summary;
	bool is_due = results_relist(&aliases, &count, &run->results, &run->arena);

	/* With a list from earlier runs, only a whole run that passes tells which tests there are.
	 */
	if (options->earlier)
		is_due = options->earlier->wants_all && !summary->unrun_count &&
			 !summary->unselected_count && !summary->verdicts[VERDICT_FAIL] &&
			 !*summary->suite_failure;
	if (run->execution->shard.count > 1 || !is_due)
		return 0;
	return store_listing(run, options, aliases, count, err);
}

static int recall_tests(struct known_tests *out, void *data, struct error *err)
{
	struct selection_run *run = data;
	const struct execution *execution = run->execution;
	const struct suite *suite = &run->pair->suite;

	(void)err;
	*out = (struct known_tests){ arena_array(&run->arena, suite->count, sizeof *out->items),
				     suite->count };
	for (size_t test = 0; test < suite->count; test++)
		out->items[test] =
			(struct known_test){ suite->names[test], suite->seconds[test],
					     listed_is_ruled_out(run->settings, suite->names[test])
						     ? WISH_NEVER
						     : WISH_SPARE };
	for (size_t i = 0; execution->shard.count <= 1 && i < execution->count; i++)
		out->items[execution->tests[i]].wish = WISH_RUN;
	return 0;
}

int execution_run(struct execution_summary *out, struct workspace *workspace,
		  const struct execution *execution, struct progress *progress, struct error *err)
{
	const struct weighted_pair *weighted = execution->ranking->weighted;
	struct selection_run run = { .execution = execution,
				     .pair = weighted->pair,
				     .settings = &weighted->settings,
				     .summary = out,
				     .workspace = workspace,
				     .progress = progress };
	struct runner_options options;
	struct harness *harness = NULL;
	int rc = -1;

	*out = (struct execution_summary){ 0 };
	if (choose_runner(&out->runner, &options, workspace, execution, &run.arena, err) < 0) {
		arena_release(&run.arena);
		return -1;
	}
	options.progress = progress;
	options.recall = recall_tests;
	options.recall_data = &run;
	if (begin_cycle(&run, err) == 0 &&
	    earlier_tests_find(
		    &options.earlier, workspace, execution, out->runner,
		    runner_filter(out->runner, &options, execution->overrides, &run.arena),
		    &run.arena, err) == 0 &&
	    harness_open(&harness, out->runner, &options, err) == 0) {
		results_init(&run.results, harness, &run.arena);
		if ((options.earlier || store_listing(&run, &options, run.results.aliases,
						      run.results.count, err) == 0) &&
		    run_tests(&run, harness, err) == 0)
			rc = correct_listing(&run, &options, err);
	}
	harness_close(harness);
	results_release(&run.results);
	names_release(&run.written);
	arena_release(&run.arena);
	return rc;
}
