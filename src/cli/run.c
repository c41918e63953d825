/* "sooner run": runs the tests in ranked order. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/execute.h"
#include "sooner/process.h"

#include <stdio.h>
#include <string.h>

static const struct column columns[] = {
	{ "id", "test", COLUMN_TEXT },
	{ "verdict", "verdict", COLUMN_TEXT },
	{ "seconds", "time", COLUMN_SECONDS },
	{ "new", "new", COLUMN_FLAG },
};

struct run_reporter {
	struct call *call;
	struct table table;
	size_t selected_count; /* by all shards */
};

static void print_output(const char *output, void (*print)(const char *fmt, ...))
{
	while (*output) {
		size_t length = strcspn(output, "\n");
		struct buffer line = { 0 };

		for (size_t i = 0; i < length; i++)
			if (output[i] == '\t')
				buffer_printf(&line, "%*s", 8 - (int)(line.length % 8), "");
			else if (output[i] != '\r')
				buffer_putc(&line, output[i]);
		print("    %s", buffer_text(&line));
		buffer_release(&line);
		output += length + (output[length] == '\n');
	}
}

static void show_outcome(void *data, uint32_t test, const char *name, const struct outcome *outcome)
{
	static const char *const verdicts[] = { "pass", "fail", "skip" };
	static const char *const marks[] = { "pass", "FAIL", "skip" };
	struct run_reporter *reporter = data;
	bool is_text = reporter->call->format == FORMAT_TEXT;
	bool has_failed = outcome->verdict == VERDICT_FAIL;

	if (is_text) {
		print_line("%s %8s  %s%s", marks[outcome->verdict],
			   duration_text(outcome->seconds).text, name,
			   test == NO_INDEX ? "  (new)" : "");
	} else {
		table_text(&reporter->table, name);
		table_text(&reporter->table, verdicts[outcome->verdict]);
		table_number(&reporter->table, outcome->seconds);
		table_number(&reporter->table, test == NO_INDEX);
		if (has_failed)
			print_note("%s failed", name);
	}
	if (has_failed)
		print_output(outcome->output, is_text ? print_line : print_note);
	fflush(stdout);
}

static void print_json(struct run_reporter *reporter, const struct execution *execution,
		       const struct execution_summary *summary)
{
	const struct ranking *ranking = execution->ranking;
	json_t *report = json_pair_report(ranking->weighted->pair, reporter->call->settings);

	json_object_update_new(report,
			       json_pack("{s:s, s:s?, s:I, s:I, s:I, s:I, s:I, s:o, s:o}",
					 "strategy", ranking->strategy->name, "runner",
					 summary->runner ? summary->runner->name : NULL, "passed",
					 (json_int_t)summary->verdicts[VERDICT_PASS], "failed",
					 (json_int_t)summary->verdicts[VERDICT_FAIL], "skipped",
					 (json_int_t)summary->verdicts[VERDICT_SKIP], "stale",
					 (json_int_t)summary->stale_count, "not_run",
					 (json_int_t)summary->unrun_count, "seconds",
					 json_number(summary->seconds), "tests",
					 table_json(&reporter->table)));
	json_object_set_new(report, "clean", json_boolean(summary->has_commit));
	json_print(report);
}

static void print_summary(struct run_reporter *reporter, const struct execution *execution,
			  const struct execution_summary *summary)
{
	const size_t *verdicts = summary->verdicts;
	size_t left_out =
		execution->ranking->weighted->pair->suite.count - reporter->selected_count;
	struct buffer rest = { 0 };

	if (!summary->runner)
		print_note("no test is selected, so no runner was started");
	if (summary->stale_count)
		print_note("passed over %zu selected test%s that the runner no longer has",
			   summary->stale_count, plural(summary->stale_count));
	if (summary->unrun_count)
		buffer_printf(&rest, "; %zu not reached", summary->unrun_count);
	if (reporter->selected_count > execution->count)
		buffer_printf(&rest, "; %zu in other shards",
			      reporter->selected_count - execution->count);
	if (left_out)
		buffer_printf(&rest, "; %zu not selected", left_out);
	if (reporter->call->format == FORMAT_JSON)
		print_json(reporter, execution, summary);
	else if (reporter->call->format == FORMAT_CSV)
		table_print(&reporter->table, FORMAT_CSV);
	else if (summary->runner)
		print_line("%zu passed, %zu failed, %zu skipped in %s%s", verdicts[VERDICT_PASS],
			   verdicts[VERDICT_FAIL], verdicts[VERDICT_SKIP],
			   duration_text(summary->seconds).text, buffer_text(&rest));
	buffer_release(&rest);
}

static int execute(struct call *call, struct execution execution, size_t selected_count,
		   struct error *err)
{
	struct run_reporter reporter = { call,
					 { columns, COUNT_OF(columns), &call->arena, { 0 } },
					 selected_count };
	struct execution_summary summary;

	execution.finished = show_outcome;
	execution.data = &reporter;
	process_cancel_on_signals(&call->progress);

	int rc = execution_run(&summary, call->workspace, &execution, &call->progress, err);

	if (rc == 0 || summary.seconds > 0)
		print_summary(&reporter, &execution, &summary);
	if (rc < 0)
		return -1;
	return summary.verdicts[VERDICT_FAIL] ? STATUS_FAILED : STATUS_OK;
}

static int run_pair(struct call *call, const struct pair *pair, const struct strategy *strategy,
		    struct execution execution, struct error *err)
{
	struct shard *shard = &execution.share_of_new;
	struct ranking ranking;

	if (ranking_of(&ranking, weighted_pair_of(pair, call->settings, &call->arena), strategy,
		       execution.budget, &call->arena, &call->progress, err) < 0)
		return -1;

	struct test_selection whole = selection_of(&ranking, execution.budget, &call->arena);
	struct test_selection mine = selection_shard(&whole, &ranking, *shard, &call->arena);

	/*
	 * A shard with no selected test starts no runner, so tests that sooner does not know yet
	 * are split among the other shards.
	 */
	if (whole.count)
		shard->count = MIN(shard->count, whole.count);
	if (!pair->suite.count)
		print_note("no test is known yet, so they run in the runner's own order; "
			   "'sooner collect' records what a ranking needs");
	else if (pair_lacks(pair, strategy))
		print_note("%s %s, so it cannot tell these tests apart", strategy->name,
			   pair_lacks(pair, strategy));
	execution.ranking = &ranking;
	execution.tests = mine.tests;
	execution.count = mine.count;
	return execute(call, execution, whole.count, err);
}

static int run_run(struct call *call, struct error *err)
{
	const char *shard = call_option(call, "shard");
	struct execution execution = { .share_of_new = { 1, 1 },
				       .fails_fast = call_flag(call, "fail-fast"),
				       .command = call->trailing_command };
	const struct strategy *strategy;
	struct pair *pair;
	int jobs = 1;

	if (call_strategy(&strategy, call, err) < 0 ||
	    call_budget(&execution.budget, call, err) < 0 ||
	    call_integer(&jobs, call, "jobs", 1, MOST_JOBS, err) < 0 ||
	    (shard && shard_parse(&execution.share_of_new, shard, err) < 0) ||
	    call_pair(&pair, call, pair_depth_for(strategy, call->settings), err) < 0)
		return -1;
	execution.jobs = (size_t)jobs;

	int status = run_pair(call, pair, strategy, execution, err);

	pair_free(pair);
	return status;
}

const struct command command_run = {
	.name = "run",
	.summary = "run the tests in ranked order",
	.operands = "[RANGE]",
	.description = "Builds the tests in the work tree, runs the selection in ranked order with "
		       "new tests first, and stores the results. Exits with 1 if a test failed. "
		       "The setting runner.timeout limits each test. See 'man sooner-runners'.",
	.most_operands = 1,
	.takes_command = true,
	.reports = true,
	.options =
		(const struct option_spec[]){
			{ "strategy", 's', "NAME", "the strategy", false },
			{ "budget", 0, "B", "how much to run, as for rank", false },
			{ "shard", 0, "I/N", "run part I of N parts of equal time", false },
			{ "fail-fast", 0, NULL, "stop at the first failure", false },
			{ "jobs", 'j', "N", "run N tests at once", false },
			{ NULL },
		},
	.run = run_run,
};
