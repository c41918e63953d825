/* Decides which of the runner's tests run, and in what order: new ones first, then by schedule. */
#include "config.h"

#include "selection_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

		if (!is_selected[test] && test_is_only_written(run, test) &&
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
		else if (!listed_is_ruled_out(run->settings, run->results.names[listed]))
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

void queue_set_checked(const struct selection_run *run, uint32_t listed, bool is_checked)
{
	if (run->execution->is_checked && run->test_of_listed[listed] != NO_INDEX)
		run->execution->is_checked[run->test_of_listed[listed]] = is_checked;
}

static void keep_own_shard(struct selection_run *run)
{
	size_t count = run->queue_count;

	run->is_settled = arena_array(&run->arena, run->results.count, sizeof *run->is_settled);
	for (size_t i = 0; i < count; i++) {
		queue_set_checked(run, run->queue[i], true);
		run->is_settled[run->queue[i]] = true;
	}
	run->queue_count = results_deal(run->queue, count, &run->results, &run->pair->past,
					run->execution->shard, &run->arena);
	run->summary->elsewhere_count = count - run->queue_count;
	for (size_t i = 0; i < run->queue_count; i++) {
		queue_set_checked(run, run->queue[i], false);
		run->is_settled[run->queue[i]] = false;
	}
}

void queue_uncheck_unfinished(const struct selection_run *run)
{
	for (uint32_t listed = 0; listed < run->results.count; listed++)
		if (!run->is_settled[listed])
			queue_set_checked(run, listed, false);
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

void queue_prepare(struct selection_run *run)
{
	fill_queue(run);
	apply_budget(run);
	keep_own_shard(run);
	make_schedule(run);
}

static double estimate(const struct selection_run *run, uint32_t listed)
{
	uint32_t test = run->test_of_listed[listed];

	/* A new test counts as 0 seconds, so that a guess cannot keep it from running. */
	return test == NO_INDEX || test_is_only_written(run, test)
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

uint32_t queue_next(void *data)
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

void queue_report(struct selection_run *run, uint32_t test, enum verdict verdict)
{
	struct entry_progress *entry = &run->entries[test];

	if (!entry->finished++ || verdict == VERDICT_FAIL || entry->verdict == VERDICT_SKIP)
		entry->verdict = verdict;
	if (entry->finished == sparse_row_size(&run->queued_of_test, test))
		schedule_report(run->schedule, test, entry->verdict);
}
