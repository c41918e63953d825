/* Runs a selection in the work tree: new tests first, then as the strategy's schedule has it. */
#include "config.h"

#include "earlier_tests.h"

#include "sooner/references.h"
#include "sooner/rules.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The schedule hears of a test once, when the last of its cases has finished. */
struct entry_progress {
	size_t finished;
	enum verdict verdict;
};

/* Below, "listed" numbers the runner's tests, and "test" those of the pair's suite. */
struct selection_run {
	const struct execution *execution;
	const struct pair *pair;
	const struct settings *settings;
	struct execution_summary *summary;
	struct workspace *workspace;
	struct progress *progress;
	struct arena arena;
	struct results results;
	struct rule_outcomes rule_outcomes;
	uint32_t *test_of_listed;			     /* NO_INDEX for a new test */
	struct sparse_matrix listed_of_test, queued_of_test; /* several for an entry's cases */
	struct new_cycle cycle;				     /* without its runs */

	const struct names *listed;
	uint32_t *queue; /* listed: the new tests, then the ranked ones */
	size_t queue_count, new_count, new_taken;
	bool budget_limits_new;
	struct schedule *schedule;
	const uint32_t *cases_left; /* of the test that the schedule gave last */
	size_t cases_left_count;
	struct entry_progress *entries; /* by test */
	bool *is_settled;		/* by listed: it has ended, or another shard has it */

	size_t jobs;
	atomic_size_t finished;
	bool has_begun;
	double built_at, most_seconds;
	bool *is_awake;		 /* by group of the suite's costs */
	double pending_seconds;	 /* estimated, of the tests that are handed out and not finished */
	double *charged_seconds; /* by listed: its part of that */
};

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

static bool is_ruled_out(const struct settings *settings, const char *name)
{
	for (size_t i = 0; i < settings->rule.never.count; i++)
		if (pattern_matches_test(settings->rule.never.items[i], name))
			return true;
	return false;
}

/* The suite also holds tests that were only listed. Those are as new as any that it lacks. */
static bool *find_tests_that_ran(const struct pair *pair, struct arena *arena)
{
	const struct history *past = &pair->past;
	bool *in_past = arena_array(arena, past->test_count, sizeof *in_past);
	bool *has_run = arena_array(arena, pair->suite.count, sizeof *has_run);

	for (size_t i = 0; i < past->cycle_count; i++)
		for (size_t r = 0; r < past->cycles[i].run_count; r++)
			in_past[past->cycles[i].runs[r].test] = true;
	for (size_t test = 0; test < pair->suite.count; test++) {
		uint32_t known = pair->suite.history_test[test];

		has_run[test] = !(pair->suite.flags[test] & TEST_WRITTEN) &&
				(pair->has_verdicts || pair->suite.flags[test] & TEST_MEASURED ||
				 (known < past->test_count && in_past[known]));
	}
	return has_run;
}

/* Whether the ranking has the test from the source alone. One that is also new runs first. */
static bool is_only_written(const struct selection_run *run, uint32_t test)
{
	return test != NO_INDEX &&
	       (run->pair->suite.flags[test] & (TEST_WRITTEN | TEST_NEW)) == TEST_WRITTEN;
}

/* A written test stands for all the listed ones that it gives rise to. */
static void join_written_names(struct selection_run *run)
{
	const struct suite *suite = &run->pair->suite;
	uint32_t *joined = arena_array(&run->arena, run->results.count, sizeof *joined);
	uint32_t first = 0;

	/* They are the last of the suite. */
	while (first < suite->count && !(suite->flags[first] & TEST_WRITTEN))
		first++;
	written_names_match(joined, run->results.names, run->results.count, suite->names + first,
			    suite->count - first);
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		uint32_t test = joined[listed] == NO_INDEX ? NO_INDEX : first + joined[listed];

		if (run->test_of_listed[listed] != NO_INDEX || !is_only_written(run, test) ||
		    is_ruled_out(run->settings, run->results.names[listed]))
			continue;
		run->test_of_listed[listed] = test;
	}
}

/* Where the suite knows only an entry, and the runner lists its cases, they run in its place. */
static void join_cases(struct selection_run *run, const size_t *matches, const bool *has_run)
{
	const struct suite *suite = &run->pair->suite;
	struct index_map entries = { 0 };

	for (uint32_t test = 0; test < suite->count; test++)
		if (!matches[test] && has_run[test])
			*index_map_slot(&entries, hash_bytes(suite->names[test],
							     strlen(suite->names[test]), 0)) = test;
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		const char *name = run->results.names[listed];
		uint32_t *test = &run->test_of_listed[listed];

		if (is_ruled_out(run->settings, name))
			continue;
		for (size_t length = strlen(name);
		     *test == NO_INDEX && (length = test_name_entry_length(name, length));)
			*test = index_map_get(&entries, hash_bytes(name, length, 0));
	}
	index_map_release(&entries);
}

/* By test: those of the listed ones that stand for it, in their order. */
static struct sparse_matrix listed_by_test(struct selection_run *run, const uint32_t *listed,
					   size_t count)
{
	struct sparse_builder cells = { 0 };

	for (uint32_t i = 0; i < count; i++)
		if (run->test_of_listed[listed ? listed[i] : i] != NO_INDEX)
			sparse_add(&cells, run->test_of_listed[listed ? listed[i] : i],
				   listed ? listed[i] : i);
	return sparse_finish(&cells, run->pair->suite.count, run->results.count, &run->arena);
}

static void join_names(struct selection_run *run)
{
	const struct suite *suite = &run->pair->suite;
	const bool *has_run = find_tests_that_ran(run->pair, &run->arena);
	size_t *matches = arena_array(&run->arena, suite->count, sizeof *matches);

	run->test_of_listed = results_match(&run->results, suite->names, suite->count, &run->arena);
	for (uint32_t listed = 0; listed < run->results.count; listed++)
		if (run->test_of_listed[listed] != NO_INDEX)
			matches[run->test_of_listed[listed]]++;
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		uint32_t test = run->test_of_listed[listed];

		/* Where several match one test, picking one would depend on the list's order. */
		if (test != NO_INDEX && (!has_run[test] || matches[test] > 1))
			run->test_of_listed[listed] = NO_INDEX;
	}
	join_cases(run, matches, has_run);
	join_written_names(run);
	run->listed_of_test = listed_by_test(run, NULL, run->results.count);
	for (size_t i = 0; i < run->execution->count; i++) {
		uint32_t test = run->execution->tests[i];

		run->summary->stale_count += !matches[test] &&
					     !(suite->flags[test] & TEST_WRITTEN) &&
					     !sparse_row_size(&run->listed_of_test, test);
	}
}

static bool is_required(const struct selection_run *run, uint32_t listed)
{
	uint32_t test = run->test_of_listed[listed];

	return test == NO_INDEX ? !run->budget_limits_new
				: run->rule_outcomes.by_test[test] == RULE_OUTCOME_ALWAYS;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(**(const char *const *const *)left, **(const char *const *const *)right);
}

static void sort_by_name(uint32_t *listed, size_t count, const char *const *names,
			 struct arena *arena)
{
	const char *const **places = arena_array(arena, count, sizeof *places);

	for (size_t i = 0; i < count; i++)
		places[i] = &names[listed[i]];
	qsort(places, count, sizeof *places, compare_names);
	for (size_t i = 0; i < count; i++)
		listed[i] = (uint32_t)(places[i] - names);
}

static void queue_cases(struct selection_run *run, uint32_t test)
{
	for (size_t i = 0; i < sparse_row_size(&run->listed_of_test, test); i++)
		run->queue[run->queue_count++] = sparse_row(&run->listed_of_test, test)[i];
}

/*
 * A test that never ran is not left out for its guessed duration, or for lack of evidence. A share
 * does leave such tests out, but not all of them if nothing else would run.
 */
static void queue_unselected_written(struct selection_run *run)
{
	const struct execution *execution = run->execution;
	struct budget budget = execution->budget;
	bool takes_all = budget.kind == BUDGET_NONE || budget.kind == BUDGET_SECONDS;
	bool takes_one = budget.kind == BUDGET_TIME_SHARE && budget.amount > 0;
	bool *is_selected = arena_array(&run->arena, run->pair->suite.count, sizeof *is_selected);

	for (size_t i = 0; i < execution->count; i++)
		is_selected[execution->tests[i]] = true;
	for (size_t i = 0; i < run->pair->suite.count; i++) {
		uint32_t test = execution->ranking->order[i];

		if (!is_selected[test] && is_only_written(run, test) &&
		    (takes_all || (takes_one && !run->queue_count)))
			queue_cases(run, test);
	}
}

/* The queue for all shards together. */
static void fill_queue(struct selection_run *run)
{
	const struct execution *execution = run->execution;
	size_t known_count = 0;

	run->queue = arena_array(&run->arena, run->results.count, sizeof *run->queue);
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		if (run->test_of_listed[listed] != NO_INDEX)
			known_count++;
		else if (!is_ruled_out(run->settings, run->results.names[listed]))
			run->queue[run->queue_count++] = listed;
	}
	/* While most of the suite is new, running all of that would make a budget mean nothing. */
	run->budget_limits_new = run->queue_count > known_count;
	if (execution->shard.count > 1)
		sort_by_name(run->queue, run->queue_count, run->results.names, &run->arena);
	for (size_t i = 0; i < execution->count; i++)
		queue_cases(run, execution->tests[i]);
	queue_unselected_written(run);
	run->summary->unselected_count = run->results.count - run->queue_count;
}

/* The selection fits by estimate, but new tests and true durations were not part of that. */
static void apply_budget(struct selection_run *run)
{
	struct budget budget = run->execution->budget;
	size_t kept = 0;

	run->rule_outcomes = rule_outcomes_of(run->pair, run->settings, &run->arena);
	if (run->rule_outcomes.whole_suite_for)
		budget.kind = BUDGET_NONE;
	run->most_seconds = budget.kind == BUDGET_SECONDS ? budget.amount : INFINITY;
	if (budget.kind != BUDGET_TESTS)
		return;
	for (size_t i = 0; i < run->queue_count; i++) {
		uint32_t listed = run->queue[i];

		if ((double)kept < MAX(budget.amount, (double)run->execution->count) ||
		    is_required(run, listed))
			run->queue[kept++] = listed;
		else
			run->summary->unrun_new_count += run->test_of_listed[listed] == NO_INDEX;
	}
	run->summary->unrun_count = run->queue_count - kept;
	run->queue_count = kept;
}

static void set_checked(const struct selection_run *run, uint32_t listed, bool is_checked)
{
	if (run->execution->is_checked && run->test_of_listed[listed] != NO_INDEX)
		run->execution->is_checked[run->test_of_listed[listed]] = is_checked;
}

static void keep_own_shard(struct selection_run *run)
{
	size_t count = run->queue_count;

	run->is_settled = arena_array(&run->arena, run->results.count, sizeof *run->is_settled);
	for (size_t i = 0; i < count; i++) {
		set_checked(run, run->queue[i], true);
		run->is_settled[run->queue[i]] = true;
	}
	run->queue_count = results_deal(run->queue, count, &run->results, &run->pair->past,
					run->execution->shard, &run->arena);
	run->summary->elsewhere_count = count - run->queue_count;
	for (size_t i = 0; i < run->queue_count; i++) {
		set_checked(run, run->queue[i], false);
		run->is_settled[run->queue[i]] = false;
	}
}

/* An entry's coverage does not tell which of its cases reaches a change, so all must have run. */
static void uncheck_unfinished_entries(const struct selection_run *run)
{
	for (uint32_t listed = 0; listed < run->results.count; listed++)
		if (!run->is_settled[listed])
			set_checked(run, listed, false);
}

static void make_schedule(struct selection_run *run)
{
	const struct ranking *ranking = run->execution->ranking;
	uint32_t *order = arena_array(&run->arena, run->queue_count, sizeof *order);
	size_t ranked_count = 0;

	run->queued_of_test = listed_by_test(run, run->queue, run->queue_count);
	run->entries = arena_array(&run->arena, run->pair->suite.count, sizeof *run->entries);
	for (size_t i = 0; i < run->queue_count; i++) {
		uint32_t test = run->test_of_listed[run->queue[i]];

		if (test == NO_INDEX)
			run->new_count++;
		else if (*sparse_row(&run->queued_of_test, test) == run->queue[i])
			order[ranked_count++] = test;
	}
	run->schedule = schedule_new(ranking->strategy, &ranking->input, &run->pair->past, order,
				     ranked_count);
}

static double estimate(const struct selection_run *run, uint32_t listed)
{
	uint32_t test = run->test_of_listed[listed];

	/* A new test counts as 0 seconds, so that a guess cannot keep it from running. */
	return test == NO_INDEX || is_only_written(run, test)
		       ? 0
		       : run->pair->suite.costs.seconds[test] /
				 (double)sparse_row_size(&run->listed_of_test, test);
}

static double wake_seconds(const struct selection_run *run, uint32_t listed)
{
	const struct test_costs *costs = &run->pair->suite.costs;
	uint32_t test = run->test_of_listed[listed];

	return test == NO_INDEX ? 0
				: costs_added(costs, test, run->is_awake) - costs->seconds[test];
}

static bool fits(const struct selection_run *run, uint32_t listed)
{
	double spent = clock_seconds() - run->built_at;

	return is_required(run, listed) || spent + run->pending_seconds / (double)run->jobs +
							   estimate(run, listed) +
							   wake_seconds(run, listed) <=
						   run->most_seconds;
}

static uint32_t next_in_line(struct selection_run *run)
{
	if (run->new_taken < run->new_count)
		return run->queue[run->new_taken++];
	if (!run->cases_left_count) {
		uint32_t test = schedule_next(run->schedule);

		if (test == NO_INDEX)
			return NO_INDEX;
		run->cases_left = sparse_row(&run->queued_of_test, test);
		run->cases_left_count = sparse_row_size(&run->queued_of_test, test);
	}
	run->cases_left_count--;
	return *run->cases_left++;
}

static uint32_t next_test(void *data)
{
	struct selection_run *run = data;
	uint32_t listed;

	while ((listed = next_in_line(run)) != NO_INDEX && !fits(run, listed))
		;
	if (listed == NO_INDEX)
		return NO_INDEX;
	run->charged_seconds[listed] = estimate(run, listed) + wake_seconds(run, listed);
	run->pending_seconds += run->charged_seconds[listed];
	if (run->test_of_listed[listed] != NO_INDEX)
		costs_take(&run->pair->suite.costs, run->test_of_listed[listed], run->is_awake);
	return listed;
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

static void tell_schedule(struct selection_run *run, uint32_t test, enum verdict verdict)
{
	struct entry_progress *entry = &run->entries[test];

	if (!entry->finished++ || verdict == VERDICT_FAIL || entry->verdict == VERDICT_SKIP)
		entry->verdict = verdict;
	if (entry->finished == sparse_row_size(&run->queued_of_test, test))
		schedule_report(run->schedule, test, entry->verdict);
}

static bool note_outcome(struct selection_run *run, uint32_t listed, const struct outcome *outcome)
{
	const struct execution *execution = run->execution;
	uint32_t test = run->test_of_listed[listed];

	run->summary->flaky_count += outcome->is_flaky;
	results_note(&run->results, listed, outcome);
	run->is_settled[listed] = true;
	if (outcome->verdict != VERDICT_SKIP)
		set_checked(run, listed, true);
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
		tell_schedule(run, run->test_of_listed[listed], outcome->verdict);
	return note_outcome(run, listed, outcome);
}

static bool test_unasked(void *data, const char *name, const struct outcome *outcome)
{
	struct selection_run *run = data;
	const struct execution *execution = run->execution;
	uint32_t listed = names_find(run->listed, name);

	if (listed != NO_INDEX)
		return note_outcome(run, listed, outcome);
	if (is_ruled_out(run->settings, name))
		return true;
	run->summary->flaky_count += outcome->is_flaky;
	results_note_unlisted(&run->results, name, outcome);
	if (execution->finished)
		execution->finished(execution->data, NO_INDEX, name, outcome);
	return !execution->fails_fast || outcome->verdict != VERDICT_FAIL;
}

/* The source can give a name that the runner never had, such as a title with placeholders. */
static bool is_written(const struct selection_run *run, uint32_t listed)
{
	const struct suite *suite = &run->pair->suite;

	for (size_t test = suite->count; test-- && suite->flags[test] & TEST_WRITTEN;)
		if (strcmp(suite->names[test], run->results.names[listed]) == 0)
			return true;
	return false;
}

static void test_passed_over(void *data, uint32_t listed, enum passed_over reason)
{
	struct selection_run *run = data;

	run->finished++;
	run->pending_seconds -= run->charged_seconds[listed];
	run->is_settled[listed] = true;
	run->results.is_gone[listed] = reason != PASSED_OVER_REPORTED;
	run->summary->stale_count += reason == PASSED_OVER_GONE && !is_written(run, listed);
	if (reason != PASSED_OVER_GONE)
		set_checked(run, listed, true);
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
	struct dispatch dispatch = { .next = next_test,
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
	join_names(run);
	fill_queue(run);
	apply_budget(run);
	keep_own_shard(run);
	make_schedule(run);

	int rc = harness_run(harness, &dispatch, jobs, err);

	uncheck_unfinished_entries(run);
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
		out->items[test] = (struct known_test){
			suite->names[test], suite->seconds[test],
			is_ruled_out(run->settings, suite->names[test]) ? WISH_NEVER : WISH_SPARE
		};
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
	arena_release(&run.arena);
	return rc;
}
