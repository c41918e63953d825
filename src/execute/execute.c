/* Runs a selection in the work tree: new tests first, then as the strategy's schedule has it. */
#include "config.h"

#include "results.h"

#include "sooner/rules.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Below, "listed" numbers the runner's tests, and "test" those of the pair's suite. */
struct selection_run {
	const struct execution *execution;
	const struct pair *pair;
	const struct settings *settings;
	struct execution_summary *summary;
	struct progress *progress;
	struct arena arena;
	struct results results;
	struct rule_outcomes rule_outcomes;
	uint32_t *test_of_listed, *listed_of_test;

	uint32_t *new_tests; /* listed */
	size_t new_count, new_taken, ranked_count;
	struct schedule *schedule;

	size_t jobs, handed, finished, most_tests;
	double began, most_seconds;
	double pending_seconds; /* estimated, of the tests that are handed out and not finished */
};

static int choose_runner(const struct runner **out, struct runner_options *options,
			 const struct workspace *workspace, const struct execution *execution,
			 struct error *err)
{
	const char *top = workspace_top(workspace);

	if (!top)
		return fail(err, ERR_MISSING, "tests run in a work tree, and there is none here");
	*options = (struct runner_options){
		.top = top,
		.work_tree = top,
		.settings = &execution->ranking->weighted->settings.runner,
		.command = execution->command,
	};
	return runner_choose(out, options, err);
}

int execution_describe(struct buffer *out, const struct workspace *workspace,
		       const struct execution *execution, struct error *err)
{
	struct runner_options options;
	const struct runner *runner;

	if (choose_runner(&runner, &options, workspace, execution, err) < 0)
		return -1;
	runner_describe(out, runner, &options);
	return 0;
}

static bool is_ruled_out(const struct settings *settings, const char *name)
{
	for (size_t i = 0; i < settings->rule.never.count; i++)
		if (pattern_matches_test(settings->rule.never.items[i], name))
			return true;
	return false;
}

static void find_new_tests(struct selection_run *run)
{
	struct shard share = run->execution->share_of_new;
	size_t seen = 0;

	run->new_tests = arena_array(&run->arena, run->results.count, sizeof *run->new_tests);
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		if (run->test_of_listed[listed] != NO_INDEX ||
		    is_ruled_out(run->settings, run->results.aliases[listed].name))
			continue;
		if (!share.count || seen++ % share.count + 1 == share.number)
			run->new_tests[run->new_count++] = listed;
	}
}

static void join_names(struct selection_run *run)
{
	const struct suite *suite = &run->pair->suite;

	run->test_of_listed = results_match(&run->results, suite->names, suite->count, &run->arena);
	run->listed_of_test = arena_array(&run->arena, suite->count, sizeof *run->listed_of_test);
	memset(run->listed_of_test, 0xff, suite->count * sizeof *run->listed_of_test);
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		uint32_t test = run->test_of_listed[listed];

		if (test != NO_INDEX && run->listed_of_test[test] == NO_INDEX)
			run->listed_of_test[test] = listed;
		else
			run->test_of_listed[listed] = NO_INDEX;
	}
}

static void make_schedule(struct selection_run *run)
{
	const struct execution *execution = run->execution;
	const struct ranking *ranking = execution->ranking;
	uint32_t *order = arena_array(&run->arena, execution->count, sizeof *order);

	for (size_t i = 0; i < execution->count; i++)
		if (run->listed_of_test[execution->tests[i]] != NO_INDEX)
			order[run->ranked_count++] = execution->tests[i];
	run->summary->stale_count = execution->count - run->ranked_count;
	run->schedule = schedule_new(ranking->strategy, &ranking->input, &run->pair->past, order,
				     run->ranked_count);
}

/* The selection fits by estimate, but new tests and true durations were not part of that. */
static void set_limits(struct selection_run *run)
{
	const struct execution *execution = run->execution;
	struct budget budget = execution->budget;
	double parts = (double)MAX(execution->share_of_new.count, 1);

	run->rule_outcomes = rule_outcomes_of(run->pair, run->settings, &run->arena);
	if (run->rule_outcomes.whole_suite_for)
		budget.kind = BUDGET_NONE;
	run->most_seconds = budget.kind == BUDGET_SECONDS ? budget.amount : INFINITY;
	run->most_tests = budget.kind == BUDGET_TESTS
				  ? MAX((size_t)ceil(budget.amount / parts), execution->count)
				  : SIZE_MAX;
}

static double estimate(const struct selection_run *run, uint32_t listed)
{
	uint32_t test = run->test_of_listed[listed];

	/* A new test counts as 0 seconds, so that a guess cannot keep it from running. */
	return test == NO_INDEX ? 0 : run->pair->suite.seconds[test];
}

static bool fits(const struct selection_run *run, uint32_t listed)
{
	uint32_t test = run->test_of_listed[listed];
	double spent = run->began ? clock_seconds() - run->began : 0;

	if (test != NO_INDEX && run->rule_outcomes.by_test[test] == RULE_OUTCOME_ALWAYS)
		return true;
	return run->handed < run->most_tests &&
	       spent + run->pending_seconds / (double)run->jobs + estimate(run, listed) <=
		       run->most_seconds;
}

static uint32_t next_in_line(struct selection_run *run)
{
	if (run->new_taken < run->new_count)
		return run->new_tests[run->new_taken++];

	uint32_t test = schedule_next(run->schedule);

	return test == NO_INDEX ? NO_INDEX : run->listed_of_test[test];
}

static uint32_t next_test(void *data)
{
	struct selection_run *run = data;
	uint32_t listed;

	while ((listed = next_in_line(run)) != NO_INDEX && !fits(run, listed))
		;
	if (listed != NO_INDEX) {
		run->handed++;
		run->pending_seconds += estimate(run, listed);
	}
	return listed;
}

static void test_started(void *data, uint32_t listed)
{
	struct selection_run *run = data;
	const struct execution *execution = run->execution;
	struct error noticed_later;

	if (!run->began)
		run->began = clock_seconds();
	progress_step(run->progress, "running tests", run->finished,
		      run->new_count + run->ranked_count, &noticed_later);
	if (execution->started)
		execution->started(execution->data, run->test_of_listed[listed],
				   run->results.aliases[listed].name);
}

static bool test_finished(void *data, uint32_t listed, const struct outcome *outcome)
{
	struct selection_run *run = data;
	const struct execution *execution = run->execution;
	uint32_t test = run->test_of_listed[listed];

	run->finished++;
	run->pending_seconds -= estimate(run, listed);
	results_note(&run->results, listed, outcome);
	if (test == NO_INDEX)
		run->summary->new_count++;
	else
		schedule_report(run->schedule, test, outcome->verdict);
	if (execution->finished)
		execution->finished(execution->data, test, run->results.aliases[listed].name,
				    outcome);
	return !execution->fails_fast || outcome->verdict != VERDICT_FAIL;
}

static int run_tests(struct selection_run *run, struct harness *harness, struct error *err)
{
	struct dispatch dispatch = { next_test, test_started, test_finished, run };

	run->results = results_for(harness, &run->arena);
	run->jobs = harness_jobs(harness, MAX(run->execution->jobs, 1));
	join_names(run);
	find_new_tests(run);
	make_schedule(run);
	set_limits(run);

	int rc = harness_run(harness, &dispatch, run->jobs, err);

	run->summary->seconds = run->began ? clock_seconds() - run->began : 0;
	run->summary->unrun_count = run->new_count + run->ranked_count - run->finished;
	schedule_free(run->schedule);
	return rc;
}

static int store_results(struct selection_run *run, struct store *store, const char *commit,
			 double started, struct error *err)
{
	struct new_cycle new = {
		.cycle = results_cycle(&run->results, run->summary->verdicts, &run->arena),
	};
	struct test_alias *aliases = arena_array(&run->arena, new.cycle.run_count, sizeof *aliases);
	struct test_run *runs =
		arena_copy(&run->arena, new.cycle.runs, new.cycle.run_count, sizeof *runs);
	struct store_batch batch = { .aliases = aliases,
				     .alias_count = new.cycle.run_count,
				     .cycles = &new,
				     .cycle_count = 1 };
	struct store_changes changes;

	/* Only the tests that ran become known. */
	for (uint32_t i = 0; i < new.cycle.run_count; i++) {
		aliases[i] = run->results.aliases[runs[i].test];
		runs[i].test = i;
	}
	new.cycle.runs = runs;
	new.cycle.commit = commit;
	new.cycle.started = started;
	return new.cycle.run_count ? store_write(&changes, store, &batch, 1, NULL, err) : 0;
}

int execution_run(struct execution_summary *out, struct workspace *workspace,
		  const struct execution *execution, struct progress *progress, struct error *err)
{
	const struct weighted_pair *weighted = execution->ranking->weighted;
	struct selection_run run = { .execution = execution,
				     .pair = weighted->pair,
				     .settings = &weighted->settings,
				     .summary = out,
				     .progress = progress };
	double started = (double)time(NULL);
	struct runner_options options;
	struct harness *harness;
	struct store *store;
	struct range work;
	bool differs;

	*out = (struct execution_summary){ 0 };
	/* While no test is known, all are new, and there is nothing to select from. */
	if (!execution->count && run.pair->suite.count)
		return 0;
	if (choose_runner(&out->runner, &options, workspace, execution, err) < 0 ||
	    workspace_range(&work, workspace, "HEAD", err) < 0 ||
	    workspace_differs(&differs, workspace, &work, err) < 0 ||
	    workspace_store(&store, workspace, STORE_WRITE, err) < 0)
		return -1;
	out->has_commit = !differs;
	options.progress = progress;
	if (harness_open(&harness, out->runner, &options, err) < 0)
		return -1;

	int rc = run_tests(&run, harness, err);

	harness_close(harness);
	if (store_results(&run, store, differs ? NULL : work.from.id, started, err) < 0)
		rc = -1;
	arena_release(&run.arena);
	return rc;
}
