/* "sooner collect": records per-test coverage. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/execute.h"
#include "sooner/process.h"

#include <stdio.h>
#include <string.h>

enum { MOST_TAGS = 10000, NAMED_TESTS = 5 };

static const struct column columns[] = {
	{ "commit", NULL, COLUMN_TEXT },
	{ "name", NULL, COLUMN_TEXT },
	{ "runner", NULL, COLUMN_TEXT },
	{ "tests", NULL, COLUMN_COUNT },
	{ "passed", NULL, COLUMN_COUNT },
	{ "failed", NULL, COLUMN_COUNT },
	{ "skipped", NULL, COLUMN_COUNT },
	{ "measured", NULL, COLUMN_COUNT },
	{ "carried", NULL, COLUMN_COUNT },
	{ "unknown", NULL, COLUMN_COUNT },
	{ "seconds", NULL, COLUMN_SECONDS },
	{ "flaky", NULL, COLUMN_COUNT },
	{ "failed_in_other_shards", NULL, COLUMN_COUNT },
	{ "suite_failure", NULL, COLUMN_TEXT },
};

static void note_tests(struct text_list tests, const char *what)
{
	struct buffer names = { 0 };

	list_first_names(&names, tests, NAMED_TESTS);
	if (tests.count)
		print_note("%s: %s", what, names.data);
	buffer_release(&names);
}

static void print_collected(const char *name, const struct collection_summary *summary)
{
	const size_t *verdicts = summary->verdicts;
	size_t run = verdicts[VERDICT_PASS] + verdicts[VERDICT_FAIL] + verdicts[VERDICT_SKIP];

	if (run)
		print_line("%s: measured %zu of %zu tests with %s in %s; %zu passed, %zu failed, "
			   "%zu skipped",
			   name, summary->measured_count, summary->test_count,
			   summary->runner->name, duration_text(summary->seconds).text,
			   verdicts[VERDICT_PASS], verdicts[VERDICT_FAIL], verdicts[VERDICT_SKIP]);
	if (summary->carried_count)
		print_line("%s: kept the coverage of %zu test%s that no change touches", name,
			   summary->carried_count, plural(summary->carried_count));
	else if (!run)
		print_line("%s: nothing is left to measure; --again measures anew", name);
}

static void show(struct table *table, const struct call *call, const struct version *version,
		 const struct collection_summary *summary)
{
	const char *name = version->is_work_tree ? "HEAD" : version->name;
	const size_t counts[] = { summary->test_count,
				  summary->verdicts[VERDICT_PASS],
				  summary->verdicts[VERDICT_FAIL],
				  summary->verdicts[VERDICT_SKIP],
				  summary->measured_count,
				  summary->carried_count,
				  summary->unmeasured.count };

	if (call->format == FORMAT_TEXT) {
		print_collected(name, summary);
	} else {
		table_text(table, version->id);
		table_text(table, name);
		table_text(table, summary->runner ? summary->runner->name : NULL);
		for (size_t i = 0; i < COUNT_OF(counts); i++)
			table_number(table, (double)counts[i]);
		table_number(table, summary->seconds);
		table_number(table, (double)summary->flaky.count);
		table_number(table, (double)summary->failed_elsewhere.count);
		table_text(table, summary->suite_failure);
	}
	if (summary->suite_failure)
		print_suite_failure(summary->suite_failure, print_note);
	for (size_t i = 0; i < summary->notes.count; i++)
		print_note("%s", summary->notes.items[i]);
	note_tests(summary->failed, "failed");
	note_tests(summary->failed_elsewhere, "failed at this commit, and in another shard");
	note_tests(summary->flaky, "flaky, passed only on a retry");
	note_tests(
		summary->unmeasured,
		"coverage is unknown for what crashed, left no report, or cannot be measured (as "
		"doc tests cannot)");
	fflush(stdout);
}

/* One commit that no longer builds must not cost the others. */
static int collect_each(struct table *table, struct call *call, struct collection collection,
			struct version_list versions, struct error *err)
{
	size_t failures = 0, failed_tests = 0;

	collection.all_versions = versions;
	for (size_t i = 0; i < versions.count; i++) {
		struct collection_summary summary;

		collection.version = versions.items[i];

		int rc = collection_run(&summary, call->workspace, &collection, &call->arena,
					&call->progress, err);

		for (size_t note = 0; note < summary.checkout_notes.count; note++)
			print_note("%s", summary.checkout_notes.items[note]);
		if (rc == 0) {
			show(table, call, &collection.version, &summary);
			failed_tests += summary.failed.count + summary.failed_elsewhere.count +
					(summary.suite_failure != NULL);
			continue;
		}
		if (err->kind == ERR_CANCELLED)
			return fail(err, ERR_CANCELLED,
				    "interrupted, with the coverage of %zu more test%s stored; "
				    "collect again to go on",
				    summary.measured_count, plural(summary.measured_count));
		if (versions.count == 1 || err->kind == ERR_USAGE)
			return -1;
		print_note("%s: %s", collection.version.name, err->text);
		failures++;
	}
	if (failures)
		return fail(err, ERR_IO, "%zu of %zu commits could not be collected", failures,
			    versions.count);
	return failed_tests && collection.is_gate ? STATUS_FAILED : STATUS_OK;
}

static int parse_collection(struct collection *out, const struct call *call, struct error *err)
{
	const char *shard = call_option(call, "shard"), *fail_on = call_option(call, "fail-on");
	int jobs = 0;

	*out = (struct collection){ .is_gate = fail_on != NULL,
				    .shard = { 1, 1 },
				    .command = call->trailing_command,
				    .overrides = call->workspace_options.settings };
	if (call_flag(call, "again") && call_flag(call, "refresh"))
		return fail(err, ERR_USAGE, "give --again or --refresh, not both");
	if (fail_on && strcmp(fail_on, "failed") != 0)
		return fail(err, ERR_USAGE, "--fail-on takes 'failed', not '%s'", fail_on);
	if (call_integer(&jobs, call, "jobs", 1, MOST_JOBS, err) < 0 ||
	    (shard && shard_parse(&out->shard, shard, err) < 0))
		return -1;
	out->jobs = (size_t)jobs;
	if (call_flag(call, "again"))
		out->mode = COLLECT_AGAIN;
	else if (call_flag(call, "refresh"))
		out->mode = COLLECT_REFRESH;
	return 0;
}

static int run_collect(struct call *call, struct error *err)
{
	struct table table = { columns, COUNT_OF(columns), &call->arena, { 0 } };
	struct collection collection;
	struct version_list versions;
	const char *uncommitted;
	int tags = 0;

	if (parse_collection(&collection, call, err) < 0 ||
	    call_integer(&tags, call, "tags", 1, MOST_TAGS, err) < 0 ||
	    collection_versions(&versions, &uncommitted, call->workspace, call_options(call, "at"),
				(size_t)tags, &call->arena, err) < 0)
		return -1;
	if (uncommitted)
		print_note("%s is not as in HEAD, so HEAD is measured in a temporary checkout; "
			   "commit or stash it to measure in place",
			   uncommitted);
	progress_log_attach(&call->progress, execution_interval_seconds());
	process_cancel_on_signals(&call->progress);

	int rc = collect_each(&table, call, collection, versions, err);

	if (rc < 0 && !table.cells.count)
		return -1;
	if (call->format == FORMAT_JSON) {
		json_t *report = json_report(call->settings);

		json_object_set_new(report, "commits", table_json(&table));
		json_print(report);
	} else if (call->format == FORMAT_CSV) {
		table_print(&table, FORMAT_CSV);
	}
	return rc;
}

const struct command command_collect = {
	.name = "collect",
	.summary = "run the tests, and record the coverage and result of each",
	.description = "Builds and runs the tests that have no coverage at HEAD yet or that last "
		       "failed, so it goes on "
		       "after an interruption. Other commits are built in a temporary checkout, "
		       "and so is HEAD if there are uncommitted changes. "
		       "See 'man sooner-runners'.",
	.takes_command = true,
	.reports = true,
	.options =
		(const struct option_spec[]){
			{ "at", 0, "REV", "collect this commit in place of the work tree", true },
			{ "tags", 0, "N", "the same for each of the last N tags", false },
			{ "refresh", 0, NULL,
			  "run only new tests, and those touched since the last coverage", false },
			{ "again", 0, NULL, "run also the tests that have coverage already",
			  false },
			{ "shard", 0, "I/N", "run part I of N parts of equal time", false },
			{ "fail-on", 0, "failed", "exit with 1 if a test or the suite failed",
			  false },
			{ "jobs", 'j', "N", "run N tests at once", false },
			{ NULL },
		},
	.run = run_collect,
};
