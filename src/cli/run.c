/* "sooner run": runs the tests in ranked order. */
#include "config.h"

#include "triage_report.h"

#include "sooner/execute.h"
#include "sooner/process.h"

#include <stdio.h>
#include <string.h>

static const struct column columns[] = {
	{ "id", "test", COLUMN_TEXT },	       { "verdict", "verdict", COLUMN_TEXT },
	{ "seconds", "time", COLUMN_SECONDS }, { "new", "new", COLUMN_FLAG },
	{ "flaky", "flaky", COLUMN_FLAG },
};

struct run_reporter {
	struct call *call;
	struct table table;
	struct blind_spots blind;
};

static void show_outcome(void *data, uint32_t test, const char *name, const struct outcome *outcome)
{
	static const char *const verdicts[] = { "pass", "fail", "skip" };
	static const char *const marks[] = { "pass", "FAIL", "skip" };
	struct run_reporter *reporter = data;
	bool is_text = reporter->call->format == FORMAT_TEXT;
	bool has_failed = outcome->verdict == VERDICT_FAIL;

	if (is_text) {
		print_line("%s %8s  %s%s%s", marks[outcome->verdict],
			   duration_text(outcome->seconds).text, name,
			   test == NO_INDEX ? "  (new)" : "",
			   outcome->is_flaky ? "  (flaky: passed only on a retry)" : "");
	} else {
		table_text(&reporter->table, name);
		table_text(&reporter->table, verdicts[outcome->verdict]);
		table_number(&reporter->table, outcome->seconds);
		table_number(&reporter->table, test == NO_INDEX);
		table_number(&reporter->table, outcome->is_flaky);
		if (has_failed)
			print_note("%s failed", name);
		else if (outcome->is_flaky)
			print_note("%s is flaky: it passed only on a retry", name);
	}
	if (has_failed)
		print_indented(outcome->output, is_text ? print_line : print_note);
	fflush(stdout);
}

static void print_json(struct run_reporter *reporter, const struct execution *execution,
		       const struct execution_summary *summary)
{
	const struct ranking *ranking = execution->ranking;
	json_t *report = json_ranking_report(ranking, reporter->call->settings);

	json_object_update_new(report,
			       json_pack("{s:s, s:I, s:I, s:I, s:I, s:I, s:o, s:o}", "runner",
					 summary->runner->name, "passed",
					 (json_int_t)summary->verdicts[VERDICT_PASS], "failed",
					 (json_int_t)summary->verdicts[VERDICT_FAIL], "skipped",
					 (json_int_t)summary->verdicts[VERDICT_SKIP], "stale",
					 (json_int_t)summary->stale_count, "not_run",
					 (json_int_t)summary->unrun_count, "seconds",
					 json_number(summary->seconds), "tests",
					 table_json(&reporter->table)));
	json_object_set_new(report, "clean", json_boolean(summary->has_commit));
	json_object_set_new(report, "flaky", json_integer((json_int_t)summary->flaky_count));
	json_object_set_new(report, "new_not_run",
			    json_integer((json_int_t)summary->unrun_new_count));
	json_object_set_new(report, "suite_failure",
			    *summary->suite_failure ? json_text(summary->suite_failure)
						    : json_null());
	unchecked_add_json(report, &reporter->blind);
	json_print(report);
}

static void print_counts(const struct execution_summary *summary)
{
	const size_t *verdicts = summary->verdicts;
	struct buffer rest = { 0 };

	if (*summary->suite_failure)
		buffer_puts(&rest, "; the suite failed");
	if (summary->flaky_count)
		buffer_printf(&rest, "; %zu flaky", summary->flaky_count);
	if (summary->unrun_count)
		buffer_printf(&rest, "; %zu not reached", summary->unrun_count);
	if (summary->elsewhere_count)
		buffer_printf(&rest, "; %zu in other shards", summary->elsewhere_count);
	if (summary->unselected_count)
		buffer_printf(&rest, "; %zu not selected", summary->unselected_count);
	print_line("%zu passed, %zu failed, %zu skipped in %s%s", verdicts[VERDICT_PASS],
		   verdicts[VERDICT_FAIL], verdicts[VERDICT_SKIP],
		   duration_text(summary->seconds).text, buffer_text(&rest));
	buffer_release(&rest);
}

static void print_summary(struct run_reporter *reporter, const struct execution *execution,
			  const struct execution_summary *summary)
{
	if (summary->stale_count)
		print_note("passed over %zu selected test%s that the runner no longer has",
			   summary->stale_count, plural(summary->stale_count));
	if (summary->unrun_new_count)
		print_note("%zu new test%s did not run", summary->unrun_new_count,
			   plural(summary->unrun_new_count));
	if (*summary->suite_failure)
		print_suite_failure(summary->suite_failure, reporter->call->format == FORMAT_TEXT
								    ? print_line
								    : print_note);
	if (reporter->call->format == FORMAT_JSON) {
		print_json(reporter, execution, summary);
	} else if (reporter->call->format == FORMAT_CSV) {
		table_print(&reporter->table, FORMAT_CSV);
		unchecked_print(&reporter->blind, print_note);
	} else {
		print_counts(summary);
		unchecked_print(&reporter->blind, print_line);
	}
}

static int execute(struct call *call, struct execution execution, unsigned gates, struct error *err)
{
	const struct pair *pair = execution.ranking->weighted->pair;
	struct run_reporter reporter = {
		.call = call,
		.table = { columns, COUNT_OF(columns), &call->arena, { 0 } },
		.blind = blind_spots_of(pair, call->settings, &call->arena),
	};
	struct execution_summary summary;

	execution.finished = show_outcome;
	execution.data = &reporter;
	execution.is_checked = arena_array(&call->arena, pair->suite.count, sizeof(bool));
	progress_log_attach(&call->progress, execution_interval_seconds());
	process_cancel_on_signals(&call->progress);

	int rc = execution_run(&summary, call->workspace, &execution, &call->progress, err);

	blind_spots_set_unreached(&reporter.blind, pair, execution.is_checked, &call->arena);
	if (rc == 0 || summary.seconds > 0)
		print_summary(&reporter, &execution, &summary);
	if (rc < 0)
		return -1;
	return gates_hold(gates, &reporter.blind, pair) || summary.verdicts[VERDICT_FAIL] ||
			       *summary.suite_failure
		       ? STATUS_FAILED
		       : STATUS_OK;
}

static int run_pair(struct call *call, const struct pair *pair, const struct strategy *strategy,
		    struct execution execution, unsigned gates, struct error *err)
{
	struct ranking ranking;

	if (ranking_of(&ranking, weighted_pair_of(pair, call->settings, &call->arena), strategy,
		       execution.budget, &call->arena, &call->progress, err) < 0)
		return -1;

	struct test_selection selection = selection_of(&ranking, execution.budget, &call->arena);

	call_note_unknown_tests(call, (struct text_list){ pair->suite.names, pair->suite.count });
	call_note_approximation(call, &ranking);
	if (!pair->suite.count)
		print_note("no test is known yet, so they run unranked; "
			   "'sooner collect' records what a ranking needs");
	else if (pair_lacks(pair, strategy))
		print_note("%s %s, so it cannot tell these tests apart", strategy->name,
			   pair_lacks(pair, strategy));
	if (execution.budget.kind == BUDGET_SECONDS &&
	    execution.budget.amount < pair->suite.costs.startup_seconds)
		print_note("the runner alone takes %s to start, which is more than the budget",
			   duration_text(pair->suite.costs.startup_seconds).text);
	execution.ranking = &ranking;
	execution.tests = selection.tests;
	execution.count = selection.count;
	return execute(call, execution, gates, err);
}

static int load_pair(struct pair **out, struct call *call, enum pair_depth depth,
		     struct shard shard, struct error *err)
{
	struct range range;

	if (shard.count <= 1)
		return call_pair(out, call, depth, err);
	if (workspace_range(&range, call->workspace,
			    call->operands.count ? call->operands.items[0] : NULL, err) < 0)
		return -1;
	return execution_load_shard_pair(out, call->workspace, &range, depth, shard.count,
					 &call->progress, err);
}

static int run_run(struct call *call, struct error *err)
{
	const char *shard = call_option(call, "shard");
	struct execution execution = { .fails_fast = call_flag(call, "fail-fast"),
				       .command = call->trailing_command,
				       .overrides = call->workspace_options.settings };
	const struct strategy *strategy;
	struct pair *pair;
	unsigned gates;
	int jobs = 0;

	if (call_strategy(&strategy, call, err) < 0 ||
	    call_budget(&execution.budget, call, err) < 0 || call_gates(&gates, call, err) < 0 ||
	    call_integer(&jobs, call, "jobs", 1, MOST_JOBS, err) < 0 ||
	    (shard && shard_parse(&execution.shard, shard, err) < 0) ||
	    load_pair(&pair, call, pair_depth_for(strategy, call->settings), execution.shard, err) <
		    0)
		return -1;
	execution.jobs = (size_t)jobs;

	int status = run_pair(call, pair, strategy, execution, gates, err);

	pair_free(pair);
	return status;
}

const struct command command_run = {
	.name = "run",
	.summary = "run the tests in ranked order",
	.operands = "[RANGE]",
	.description = "Builds the tests in the work tree, runs the selection in ranked order with "
		       "new tests first, stores the results, and says which changes it left "
		       "unchecked. Exits with 1 if a test or the suite failed. "
		       "The setting runner.timeout limits each test. See 'man sooner-runners'.",
	.most_operands = 1,
	.takes_command = true,
	.reports = true,
	.options =
		(const struct option_spec[]){
			{ "strategy", 's', "NAME", "the strategy, or @FILE", false },
			{ "budget", 0, "B", "how much to run, as for rank", false },
			{ "shard", 0, "I/N", "run part I of N parts of equal time", false },
			FAIL_ON_OPTION,
			{ "fail-fast", 0, NULL, "stop at the first failure", false },
			{ "jobs", 'j', "N", "run N tests at once", false },
			{ NULL },
		},
	.run = run_run,
};
