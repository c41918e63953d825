/* "sooner status": reports what is known of the project. */
#include "config.h"

#include "sooner/cli.h"

#include "sooner/matrix.h"
#include "sooner/status.h"

#include <math.h>
#include <time.h>

/* Text output lists at most this many commits and tests; JSON lists them all. */
enum { SHOWN_COMMITS = 10, SHOWN_TESTS = 3 };

static const struct column columns[] = {
	{ "commit", NULL, COLUMN_TEXT },    { "name", "coverage at", COLUMN_TEXT },
	{ "date", "date", COLUMN_TEXT },    { "behind_head", "behind HEAD", COLUMN_COUNT },
	{ "tests", "tests", COLUMN_COUNT }, { "files", "files", COLUMN_COUNT },
};

/* NULL if unknown. */
static const char *date_text(double seconds, struct arena *arena)
{
	time_t time = fabs(seconds) < 1e11 ? (time_t)seconds : 0;
	char text[32];
	struct tm parts;

	if (!time || !gmtime_r(&time, &parts) || !strftime(text, sizeof text, "%FT%TZ", &parts))
		return NULL;
	return arena_strdup(arena, text);
}

static struct table coverage_table(const struct database_status *status, size_t first,
				   struct arena *arena)
{
	struct table table = { .columns = columns,
			       .column_count = COUNT_OF(columns),
			       .arena = arena };

	for (size_t i = first; i < status->covered_count; i++) {
		const struct covered_commit *covered = &status->covered[i];

		table_text(&table, covered->version.id);
		table_text(&table, covered->version.name);
		table_text(&table, date_text((double)covered->version.time, arena));
		table_number(&table,
			     covered->behind_head == NO_INDEX ? NAN : (double)covered->behind_head);
		table_number(&table, (double)covered->test_count);
		table_number(&table, (double)covered->file_count);
	}
	return table;
}

static json_t *cycle_json(const struct cycle *cycle, struct arena *arena)
{
	if (!cycle->name)
		return json_null();
	return json_pack("{so so so sI}", "name", json_text(cycle->name), "commit",
			 json_text(cycle->commit), "date",
			 json_text(date_text(cycle->started, arena)), "tests",
			 (json_int_t)cycle->run_count);
}

static void print_json(const struct database_status *status, struct call *call)
{
	struct table table = coverage_table(status, 0, &call->arena);
	json_t *report = json_report(call->settings);

	json_object_set_new(report, "database",
			    json_pack("{so sb sI sI}", "path", json_text(status->path), "exists",
				      status->exists, "bytes", (json_int_t)status->bytes,
				      "cache_bytes", (json_int_t)status->cache_bytes));
	json_object_set_new(report, "tests", json_integer((json_int_t)status->test_count));
	json_object_set_new(report, "coverage", table_json(&table));
	json_object_set_new(report, "nearest_coverage",
			    json_text(status->nearest ? status->nearest->version.id : NULL));
	json_object_set_new(report, "cycles", json_integer((json_int_t)status->cycle_count));
	json_object_set_new(report, "first_cycle", cycle_json(&status->first_cycle, &call->arena));
	json_object_set_new(report, "last_cycle", cycle_json(&status->last_cycle, &call->arena));
	json_object_set_new(report, "only_in_coverage", json_texts(status->only_in_coverage));
	json_object_set_new(report, "only_in_results", json_texts(status->only_in_results));
	json_object_set_new(report, "advice", json_texts(status->advice));
	json_print(report);
}

static bool holds_matrices(const struct database_status *status)
{
	return status->covered_count && matrix_is_id(status->covered[0].version.id);
}

/* They are stored as the coverage of commits, but are none. */
static void print_matrices(const struct database_status *status)
{
	for (size_t i = 0; i < status->covered_count; i++) {
		const struct covered_commit *matrix = &status->covered[i];

		print_line("%-9s a matrix of %zu test%s",
			   strcmp(matrix->version.id, FAULT_MATRIX_ID) ? "Coverage" : "Faults",
			   matrix->test_count, plural(matrix->test_count));
	}
}

static void print_summary(const struct database_status *status, struct arena *arena)
{
	const struct cycle *last = &status->last_cycle;
	const char *date = date_text(last->started, arena);

	if (!status->exists) {
		print_line("Database  none yet; it will be %s", status->path);
		return;
	}
	print_line("Database  %s (%.1f MB)", status->path, (double)status->bytes / 1e6);
	print_line("Tests     %zu", status->test_count);
	if (holds_matrices(status)) {
		print_matrices(status);
		return;
	}
	if (status->nearest)
		print_line("Coverage  at %zu commit%s; the nearest is %s, %u commit%s behind HEAD",
			   status->covered_count, plural(status->covered_count),
			   status->nearest->version.name, status->nearest->behind_head,
			   plural(status->nearest->behind_head));
	else
		print_line("Coverage  at %zu commit%s", status->covered_count,
			   plural(status->covered_count));
	if (status->cycle_count)
		print_line("Results   %zu cycle%s; the latest is %s, with %zu test%s%s%.10s",
			   status->cycle_count, plural(status->cycle_count), last->name,
			   last->run_count, plural(last->run_count), date ? ", on " : "",
			   date ? date : "");
	else
		print_line("Results   none");
}

static void print_unjoined(struct text_list tests, const char *what)
{
	if (tests.count == 0)
		return;
	print_line("%s", "");
	print_line("%zu test%s with %s:", tests.count, plural(tests.count), what);
	for (size_t i = 0; i < MIN(tests.count, SHOWN_TESTS); i++)
		print_line("  %s", tests.items[i]);
	if (tests.count > SHOWN_TESTS)
		print_line("  and %zu more, which --format json lists", tests.count - SHOWN_TESTS);
}

static void print_text(const struct database_status *status, struct arena *arena)
{
	size_t hidden = status->covered_count - MIN(status->covered_count, SHOWN_COMMITS);

	print_summary(status, arena);
	if (status->covered_count && !holds_matrices(status)) {
		struct table table = coverage_table(status, hidden, arena);

		print_line("%s", "");
		table_print(&table, FORMAT_TEXT);
	}
	if (hidden)
		print_line("and %zu older, which --format csv lists", hidden);
	print_unjoined(status->only_in_coverage, "coverage but no result");
	print_unjoined(status->only_in_results, "a result but no coverage");
	print_line("%s", "");
	for (size_t i = 0; i < status->advice.count; i++)
		print_line("%s", status->advice.items[i]);
}

static int run_status(struct call *call, struct error *err)
{
	struct database_status status;

	if (workspace_status(&status, call->workspace, &call->arena, &call->progress, err) < 0)
		return -1;
	if (call->format == FORMAT_JSON) {
		print_json(&status, call);
	} else if (call->format == FORMAT_CSV) {
		struct table table = coverage_table(&status, 0, &call->arena);

		table_print(&table, FORMAT_CSV);
	} else {
		print_text(&status, &call->arena);
	}
	return STATUS_OK;
}

const struct command command_status = {
	.name = "status",
	.summary = "show what is known, and what to do next",
	.operands = "",
	.description = "Shows what the database holds, how old its coverage is, which tests have "
		       "only coverage or only results, and what to do next. CSV lists the covered "
		       "commits.",
	.reports = true,
	.run = run_status,
};
