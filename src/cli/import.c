/* "sooner import": reads coverage and test results into the database. */
#include "config.h"

#include "sooner/cli.h"

#include "sooner/formats.h"
#include "sooner/import.h"

#include <math.h>
#include <string.h>

static const struct column columns[] = {
	{ "path", "file", COLUMN_TEXT },	   { "format", "format", COLUMN_TEXT },
	{ "tests", "tests", COLUMN_COUNT },	   { "passed", "passed", COLUMN_COUNT },
	{ "failed", "failed", COLUMN_COUNT },	   { "skipped", "skipped", COLUMN_COUNT },
	{ "flaky", "flaky", COLUMN_COUNT },	   { "cycles", NULL, COLUMN_COUNT },
	{ "files_hit", "files", COLUMN_COUNT },	   { "covered_lines", "lines", COLUMN_COUNT },
	{ "test_line_pairs", NULL, COLUMN_COUNT },
};

static struct table file_table(const struct import_outcome *outcome, struct arena *arena)
{
	struct table table = { .columns = columns,
			       .column_count = COUNT_OF(columns),
			       .arena = arena };

	for (size_t f = 0; f < outcome->file_count; f++) {
		const struct report_counts *c = &outcome->files[f].counts;
		const size_t numbers[] = { c->tests,	 c->passed,	   c->failed,
					   c->skipped,	 c->flaky,	   c->cycles,
					   c->files_hit, c->covered_lines, c->test_line_pairs };

		table_text(&table, outcome->files[f].path);
		table_text(&table, outcome->files[f].format);
		for (size_t i = 0; i < COUNT_OF(numbers); i++)
			table_number(&table, (double)numbers[i]);
	}
	return table;
}

static bool changed_anything(const struct store_changes *changes)
{
	return changes->new_aliases || changes->new_cycles || changes->extended_cycles ||
	       changes->changed_snapshots || changes->changed_listings || changes->changed_mutants;
}

static void print_changes(const struct import_outcome *outcome)
{
	const struct store_changes *changes = &outcome->changes;
	const char *name = outcome->version.name, *at = *name ? " at " : "";

	if (!changed_anything(changes)) {
		print_line("Nothing new: the database is unchanged.");
		return;
	}
	if (changes->changed_snapshots == 1 && outcome->measured_tests)
		print_line("Stored the coverage of %zu test%s in %zu file%s at %s.",
			   outcome->measured_tests, plural(outcome->measured_tests),
			   outcome->matched_files, plural(outcome->matched_files), name);
	else if (changes->changed_snapshots)
		print_line("Stored coverage at %zu commit%s.", changes->changed_snapshots,
			   plural(changes->changed_snapshots));
	if (changes->new_cycles)
		print_line("Stored %zu new cycle%s%s%s.", changes->new_cycles,
			   plural(changes->new_cycles), at, name);
	if (changes->extended_cycles)
		print_line("Added results to %zu stored cycle%s.", changes->extended_cycles,
			   plural(changes->extended_cycles));
	if (changes->changed_mutants && outcome->mutant_count)
		print_line("Stored %zu planted fault%s for the pairs that end at %s.",
			   outcome->mutant_count, plural(outcome->mutant_count), name);
	else if (changes->changed_mutants)
		print_line("Stored %zu planted fault%s.", changes->changed_mutants,
			   plural(changes->changed_mutants));
	if (changes->changed_listings)
		print_line("Stored the list of all tests%s%s.", at, name);
}

static void print_json(const struct import_outcome *outcome, struct table *table,
		       const struct settings *settings)
{
	const struct store_changes *changes = &outcome->changes;
	json_t *report = json_report(settings);

	json_object_update_new(
		report,
		json_pack("{so so sb sI sI so so}", "files", table_json(table), "commit",
			  json_text(*outcome->version.id ? outcome->version.id : NULL), "changed",
			  changed_anything(changes), "new_cycles", (json_int_t)changes->new_cycles,
			  "extended_cycles", (json_int_t)changes->extended_cycles,
			  "unmatched_paths", json_texts(outcome->unmatched), "ambiguous_paths",
			  json_texts(outcome->ambiguous)));
	json_object_set_new(report, "planted_faults",
			    json_integer((json_int_t)outcome->mutant_count));
	json_print(report);
}

/* The option's values go after the setting's own, so that they win. */
static int append(struct text_list *list, struct call *call, const char *option, struct error *err)
{
	struct text_list given = call_options(call, option);
	size_t count = given.count + list->count;
	const char **items = arena_array(&call->arena, count, sizeof *items);

	for (size_t i = 0; i < count; i++) {
		items[i] = i < list->count ? list->items[i] : given.items[i - list->count];
		if (i >= list->count && !strchr(items[i], '='))
			return fail(err, ERR_USAGE, "--%s takes two words joined by '=', not '%s'",
				    option, items[i]);
	}
	*list = (struct text_list){ items, count };
	return 0;
}

static int read_options(struct import_options *options, const struct call *call, struct error *err)
{
	const char *date = call_option(call, "date"), *split = call_option(call, "cycle-per");

	options->at = call_option(call, "at");
	options->test = call_option(call, "test");
	options->cycle = call_option(call, "cycle");
	options->is_complete = call_flag(call, "complete");
	options->dry_run = call_flag(call, "dry-run");
	if ((options->test && !*options->test) || (options->cycle && !*options->cycle))
		return fail(err, ERR_USAGE, "--test and --cycle take a name that is not empty");
	options->started = date ? time_parse(date) : 0;
	if (date && !(options->started > 0))
		return fail(err, ERR_USAGE,
			    "--date takes a date such as 2026-03-14 or 2026-03-14T09:30Z, not '%s'",
			    date);
	if (!split)
		return 0;
	if (strcmp(split, "file") != 0 && strcmp(split, "folder") != 0)
		return fail(err, ERR_USAGE, "--cycle-per takes file or folder, not '%s'", split);
	if (options->cycle || date)
		return fail(err, ERR_USAGE,
			    "--cycle and --date describe one cycle, so they exclude --cycle-per");
	options->split = strcmp(split, "file") == 0 ? CYCLE_PER_FILE : CYCLE_PER_FOLDER;
	return 0;
}

static int read_matrix_options(struct matrix_files *files, const struct call *call,
			       struct error *err)
{
	static const char *const report_options[] = { "at",	"test",	 "complete", "map",
						      "column", "cycle", "date",     "cycle-per" };
	const char *axis = call_option(call, "tests-in");

	if (call->operands.count)
		return fail(err, ERR_USAGE, "import '%s' and the matrices one after the other",
			    call->operands.items[0]);
	for (size_t i = 0; i < COUNT_OF(report_options); i++)
		if (call_flag(call, report_options[i]))
			return fail(err, ERR_USAGE, "--%s does not apply to a matrix",
				    report_options[i]);
	if (!files->dry_run && !call_flag(call, "db"))
		return fail(err, ERR_USAGE,
			    "matrices need a database of their own; name one with --db");
	if (axis && strcmp(axis, "rows") != 0 && strcmp(axis, "columns") != 0)
		return fail(err, ERR_USAGE, "--tests-in takes rows or columns, not '%s'", axis);
	if (axis)
		files->axis = strcmp(axis, "rows") == 0 ? TESTS_IN_ROWS : TESTS_IN_COLUMNS;
	return 0;
}

static int run_matrix_import(struct call *call, struct error *err)
{
	struct matrix_files files = { .coverage = call_option(call, "coverage-matrix"),
				      .faults = call_option(call, "fault-matrix"),
				      .dry_run = call_flag(call, "dry-run") };
	struct import_outcome outcome;

	if (read_matrix_options(&files, call, err) < 0 ||
	    import_matrices(&outcome, call->workspace, &files, &call->arena, err) < 0)
		return -1;

	if (call->format != FORMAT_TEXT) {
		struct table table = file_table(&outcome, &call->arena);

		if (call->format == FORMAT_JSON)
			print_json(&outcome, &table, call->settings);
		else
			table_print(&table, call->format);
		return STATUS_OK;
	}
	for (size_t f = 0; f < outcome.file_count; f++) {
		const struct imported_file *file = &outcome.files[f];
		size_t count = file->counts.covered_lines;
		bool has_faults = files.faults && f + 1 == outcome.file_count;

		print_line("%s: %zu test%s, %zu %s%s %s.", file->path, file->counts.tests,
			   plural(file->counts.tests), count, has_faults ? "fault" : "item",
			   plural(count), has_faults ? "found" : "covered");
	}
	if (!files.dry_run)
		print_line(
			"%s",
			changed_anything(&outcome.changes)
				? "Stored. With the same --db, try 'rank', 'eval' or the explorer."
				: "Nothing new: the database is unchanged.");
	return STATUS_OK;
}

static int run_import(struct call *call, struct error *err)
{
	struct settings settings = *call->settings;
	struct import_options options = { .settings = &settings, .progress = &call->progress };
	struct import_outcome outcome;

	if (call_flag(call, "coverage-matrix") || call_flag(call, "fault-matrix"))
		return run_matrix_import(call, err);
	if (call_flag(call, "tests-in"))
		return fail(err, ERR_USAGE, "--tests-in needs --coverage-matrix or --fault-matrix");
	if (!call->operands.count)
		return fail(err, ERR_USAGE, "import needs FILE...; see 'sooner import --help'");
	if (read_options(&options, call, err) < 0 ||
	    append(&settings.import.map, call, "map", err) < 0 ||
	    append(&settings.import.column, call, "column", err) < 0 ||
	    import_files(&outcome, call->workspace, call->operands, &options, &call->arena, err) <
		    0)
		return -1;
	for (size_t i = 0; i < outcome.notes.count; i++)
		print_note("%s", outcome.notes.items[i]);

	struct table table = file_table(&outcome, &call->arena);

	if (call->format == FORMAT_JSON)
		print_json(&outcome, &table, &settings);
	else
		table_print(&table, call->format);
	if (call->format == FORMAT_TEXT && !options.dry_run)
		print_changes(&outcome);
	return STATUS_OK;
}

static const struct option_spec option_specs[] = {
	{ .name = "at", .value = "REV", .help = "the commit that was tested (default: HEAD)" },
	{ .name = "test", .value = "ID", .help = "the one test that all the coverage belongs to" },
	{ .name = "complete", .help = "the files hold the whole suite: other tests are gone" },
	{ .name = "dry-run", .help = "count what the files hold, and store nothing" },
	{ .name = "map",
	  .value = "FROM=TO",
	  .help = "replace the start of a report's paths",
	  .repeats = true },
	{ .name = "column",
	  .value = "ROLE=HEADER",
	  .help = "name a column of a history table",
	  .repeats = true },
	{ .name = "cycle", .value = "NAME", .help = "name the cycle; its shards become one" },
	{ .name = "date", .value = "DATE", .help = "when the cycle started, in ISO 8601" },
	{ .name = "cycle-per",
	  .value = "file|folder",
	  .help = "make a cycle of each file or subfolder" },
	{ .name = "coverage-matrix",
	  .value = "FILE",
	  .help = "a plain table of what each test covers; needs --db" },
	{ .name = "fault-matrix",
	  .value = "FILE",
	  .help = "the same for the faults that each test finds" },
	{ .name = "tests-in", .value = "rows|columns", .help = "which way round those tables are" },
	{ 0 },
};

const struct command command_import = {
	.name = "import",
	.summary = "read coverage, results, CI history or another database",
	.operands = "FILE...",
	.description =
		"Reads files and folders into the database, all or nothing. Formats are told "
		"by content, and any may be gzipped. All results of one call are one cycle, "
		"unless a table names its own. In a folder, a coverage file that names no "
		"test is named after it. Importing a file twice changes nothing. A report of "
		"Stryker or PIT gives planted faults.",
	.most_operands = SIZE_MAX,
	.reports = true,
	.options = option_specs,
	.run = run_import,
};
