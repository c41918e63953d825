/* A table of CI history, with a row for each run of a test. */
#include "config.h"

#include "cells.h"
#include "columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A file is a history table if it has this many of the columns cycle, test, verdict, duration. */
enum { LEAST_HEADER_SCORE = 2 };

struct parsed_verdict {
	enum verdict verdict;
	bool flaky;
};

/*
 * Rows and cycles are kept until the whole table is read: only then are the order of cycles, the
 * decimal mark and the order of day and month known.
 */
struct history_row {
	uint32_t cycle, test;
	struct parsed_verdict result;
	struct cell_readings duration;
};

struct table_cycle {
	const char *commit, *base;    /* the base is "" if its rows disagree */
	struct cell_readings started; /* the earliest date */
	size_t row_count;
};

/* What yes and no mean in the verdict column. */
enum verdict_polarity { POLARITY_DIGITS, POLARITY_DOUBTFUL, POLARITY_FAILED, POLARITY_PASSED };

struct history_table {
	struct report *report;
	const struct source *in;
	struct history_columns columns;
	enum verdict_polarity polarity;
	char separator;
	struct names verdict_cells;	     /* a table has few, so each is parsed once */
	VEC(struct parsed_verdict) verdicts; /* beside them */
	struct names cycle_names;
	VEC(struct table_cycle) cycles; /* beside them */
	VEC(struct history_row) entries;
	struct column_convention decimal_mark, date_order;
};

static int score_header(const void *data, struct table_row row)
{
	const struct history_table *table = data;

	return columns_score(&table->columns, row);
}

static int take_header(void *data, struct table_row row, char separator, struct error *err)
{
	struct history_table *table = data;

	if (columns_find(&table->columns, row, err) < 0)
		return -1;

	const char *header = row.cells[table->columns.index[COLUMN_VERDICT]];

	if (word_among(header, "failed fail failure"))
		table->polarity = POLARITY_FAILED;
	else if (word_among(header, "passed pass success ok"))
		table->polarity = POLARITY_PASSED;
	else if (!word_equals(header, "verdict"))
		table->polarity = POLARITY_DOUBTFUL;
	table->separator = separator;
	return 0;
}

static int parse_verdict(struct parsed_verdict *out, struct history_table *table, const char *text,
			 struct error *err)
{
	static const char *const words[] = {
		[VERDICT_PASS] = "pass passed passing ok success successful succeeded flaky",
		[VERDICT_FAIL] = "fail failed failing failure error errored broken notok nok "
				 "timeout timedout crash crashed xpass",
		[VERDICT_SKIP] = "skip skipped ignored disabled notrun notexecuted pending todo "
				 "blocked xfail xfailed",
	};
	double number;
	bool digit = number_parse(&number, text) && (number == 0 || number == 1);
	bool yes = digit ? number == 1 : word_among(text, "true yes y");

	if (digit && table->polarity == POLARITY_DOUBTFUL) {
		report_warn(table->report, table->in,
			    "1 was read as a failure and 0 as a pass; if it is the other way "
			    "round, call the column 'passed'");
		table->polarity = POLARITY_DIGITS;
	}
	if (digit || yes || word_among(text, "false no n")) {
		if (!digit && table->polarity < POLARITY_FAILED)
			return fail(err, ERR_FORMAT,
				    "the verdict '%.40s' could mean passed or failed; call the "
				    "column 'passed' or 'failed'",
				    text);
		out->verdict =
			yes == (table->polarity == POLARITY_PASSED) ? VERDICT_PASS : VERDICT_FAIL;
		return 0;
	}
	for (out->verdict = 0; out->verdict < COUNT_OF(words); out->verdict++) {
		if (word_among(text, words[out->verdict])) {
			out->flaky = word_equals(text, "flaky");
			return 0;
		}
	}
	return fail(err, ERR_FORMAT,
		    "'%.40s' is not a verdict; write pass, fail or skip, or 1 for a failure and 0 "
		    "for a pass",
		    text);
}

static int read_verdict(struct history_row *entry, struct history_table *table, const char *text,
			struct error *err)
{
	uint32_t index = names_add(&table->verdict_cells, text);

	if (index < table->verdicts.count)
		entry->result = table->verdicts.items[index];
	else if (parse_verdict(&entry->result, table, text, err) < 0)
		return -1;
	else
		VEC_PUSH(table->verdicts, entry->result);
	return 0;
}

static int read_times(struct history_row *entry, struct history_table *table,
		      const char *const *cells, size_t line, struct error *err)
{
	const char *duration = cells[COLUMN_DURATION], *date = cells[COLUMN_DATE];

	entry->duration = cell_duration(duration, table->columns.unit_seconds);
	if (!convention_observe(&table->decimal_mark, entry->duration, duration, line) &&
	    !cell_is_unknown(duration))
		return fail(
			err, ERR_FORMAT,
			"'%.40s' is not a duration; write seconds, as in 1.5, or leave the column "
			"out with --set import.column=duration=",
			duration);
	if (!*date)
		return 0;

	struct cell_readings time = cell_date(date),
			     *started = &table->cycles.items[entry->cycle].started;

	*started = cell_least(*started, time);
	if (!convention_observe(&table->date_order, time, date, line) && !cell_is_unknown(date))
		return fail(
			err, ERR_FORMAT,
			"'%.40s' is not a date; write it as 2024-01-31 14:30, or leave the column "
			"out with --set import.column=date=",
			date);
	return 0;
}

/* A column of that name may mean something else, so it is no reason to refuse a table. */
static void read_base(struct history_table *table, uint32_t cycle, const char *base)
{
	const char **known = &table->cycles.items[cycle].base;

	if (cell_is_unknown(base))
		return;
	if (!*known) {
		*known = arena_strdup(&table->report->arena, base);
	} else if (**known && strcmp(*known, base) != 0) {
		*known = "";
		report_warn(table->report, table->in,
			    "a cycle whose rows name different bases is stored without one");
	}
}

static int read_commits(struct history_table *table, uint32_t cycle, const char *const *cells,
			struct error *err)
{
	const char *commit = cells[COLUMN_COMMIT], **known = &table->cycles.items[cycle].commit;

	read_base(table, cycle, cells[COLUMN_BASE]);
	if (cell_is_unknown(commit))
		return 0;
	if (!*known)
		*known = arena_strdup(&table->report->arena, commit);
	if (strcmp(*known, commit) == 0)
		return 0;
	return fail(err, ERR_FORMAT,
		    "cycle '%.60s' has two commits, %.64s and %.64s; give each run of the suite a "
		    "name of its own",
		    cells[COLUMN_CYCLE], *known, commit);
}

static bool is_same_alias(const struct test_alias *a, const struct test_alias *b)
{
	return a->kind == b->kind && strcmp(a->name, b->name) == 0 &&
	       strcmp(a->scope, b->scope) == 0;
}

/* A row mostly has the cycle of the row before, and the test that was first seen after its test. */
static void find_cycle_and_test(struct history_row *entry, struct history_table *table,
				const char *const *cells)
{
	struct test_alias alias = { *cells[COLUMN_CLASS] ? ALIAS_RESULT : ALIAS_RUNNER,
				    cells[COLUMN_CLASS], cells[COLUMN_TEST] };
	struct report *report = table->report;

	if (table->entries.count)
		*entry = table->entries.items[table->entries.count - 1];
	if (!table->cycles.count ||
	    strcmp(table->cycle_names.items[entry->cycle], cells[COLUMN_CYCLE]) != 0)
		entry->cycle = names_add(&table->cycle_names, cells[COLUMN_CYCLE]);
	if (entry->cycle == table->cycles.count)
		VEC_PUSH(table->cycles, (struct table_cycle){ .started = { { NAN, NAN } } });
	table->cycles.items[entry->cycle].row_count++;
	if (++entry->test >= report->tests.count ||
	    !is_same_alias(&report->tests.items[entry->test], &alias))
		entry->test = report_test(report, alias);
}

static int take_row(void *data, struct table_row row, struct error *err)
{
	struct history_table *table = data;
	const char *cells[COLUMN_ROLE_COUNT];
	struct history_row entry = { 0 };

	for (int role = 0; role < COLUMN_ROLE_COUNT; role++) {
		cells[role] = table_cell(row, table->columns.index[role]);
		if (role <= COLUMN_VERDICT && !*cells[role])
			return fail(
				err, ERR_FORMAT,
				"the row has no %s; fill it in, or remove the row if it is a total "
				"or a note, or copy the file again if it is cut off",
				column_role_name(role));
		if (row.spans_lines && strpbrk(cells[role], "\r\n"))
			return fail(err, ERR_FORMAT,
				    "the %s runs over several lines; look for a quote that is not "
				    "closed",
				    column_role_name(role));
	}
	find_cycle_and_test(&entry, table, cells);
	if (read_verdict(&entry, table, cells[COLUMN_VERDICT], err) < 0 ||
	    read_times(&entry, table, cells, row.line, err) < 0 ||
	    read_commits(table, entry.cycle, cells, err) < 0)
		return -1;
	VEC_PUSH(table->entries, entry);
	table->report->held_bytes += sizeof entry;
	return report_check_size(table->report, err);
}

static const struct table_handlers handlers = { score_header, take_header, take_row };

static int check_conventions(struct history_table *table, struct source *in, struct error *err)
{
	struct column_convention *mark = &table->decimal_mark;

	/* Spreadsheets that group thousands with a point separate their cells with semicolons. */
	if (!mark->shown[1] && table->separator != ';' && strchr(mark->doubtful_text, '.'))
		mark->shown[0] = true;
	if (!convention_is_clear(mark)) {
		in->line = mark->doubtful_line;
		return fail(
			err, ERR_FORMAT,
			"the duration '%s' is ambiguous, since its mark could set off decimals or "
			"thousands; save the durations without thousands marks, and with two or "
			"four decimals",
			mark->doubtful_text);
	}
	if (!convention_is_clear(&table->date_order)) {
		in->line = table->date_order.doubtful_line;
		return fail(
			err, ERR_FORMAT,
			"the date '%s' is ambiguous, since the day or the month could come first; "
			"write dates as 2024-01-31, or leave them out with --set "
			"import.column=date=",
			table->date_order.doubtful_text);
	}
	return 0;
}

struct numbered_cycle {
	long long number;
	size_t index;
};

static int compare_numbered(const void *left, const void *right)
{
	const struct numbered_cycle *a = left, *b = right;

	if (a->number != b->number)
		return a->number < b->number ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

/* Adds the cycles to the report in their order, and returns the index there of each. */
static uint32_t *add_cycles(const struct history_table *table)
{
	size_t count = table->cycles.count;
	struct numbered_cycle *order = xcalloc(count, sizeof *order);
	uint32_t *places = xcalloc(count, sizeof *places);
	bool all_integers = true;

	for (size_t i = 0; i < count; i++) {
		char *end;

		order[i] = (struct numbered_cycle){ strtoll(table->cycle_names.items[i], &end, 10),
						    i };
		/* A data frame with a gap in it writes its integers as 12.0. */
		all_integers &=
			!*end || ((*end == '.' || *end == ',') && !end[1 + strspn(end + 1, "0")]);
	}
	if (all_integers)
		qsort(order, count, sizeof *order, compare_numbered);
	for (size_t i = 0; i < count; i++) {
		size_t index = order[i].index;
		const struct table_cycle *cycle = &table->cycles.items[index];

		places[index] = report_cycle(table->report, table->cycle_names.items[index]);

		struct report_cycle *added = &table->report->cycles.items[places[index]];

		VEC_RESERVE(added->runs, added->runs.count + cycle->row_count);
		if (cycle->commit)
			added->commit = cycle->commit;
		if (cycle->base && *cycle->base)
			added->base = cycle->base;
		report_date_cycle(table->report, places[index],
				  convention_apply(&table->date_order, cycle->started));
	}
	free(order);
	return places;
}

static void add_entries(const struct history_table *table)
{
	uint32_t *places = add_cycles(table);

	for (size_t i = 0; i < table->entries.count; i++) {
		const struct history_row *entry = &table->entries.items[i];
		struct test_run run = {
			.test = entry->test,
			.verdict = (uint8_t)entry->result.verdict,
			.flaky = entry->result.flaky,
			.seconds = convention_apply(&table->decimal_mark, entry->duration),
		};

		report_add_run(table->report, places[entry->cycle], run);
	}
	free(places);
}

static int history_read(struct report *report, struct source *in,
			const struct read_options *options, struct error *err)
{
	struct history_table table = { .report = report, .in = in };
	int rc = -1;

	if (columns_init(&table.columns, options->settings, err) < 0 ||
	    table_read(in, &handlers, &table, err) < 0 || check_conventions(&table, in, err) < 0)
		goto done;
	if (table.entries.count == 0)
		report_warn(report, in, "the table has no rows below its header");
	add_entries(&table);
	report->held_bytes -= table.entries.count * sizeof *table.entries.items;
	rc = 0;
done:
	names_release(&table.verdict_cells);
	free(table.verdicts.items);
	names_release(&table.cycle_names);
	free(table.cycles.items);
	free(table.entries.items);
	return rc;
}

bool history_recognizes_with(const char *head, const struct settings *settings)
{
	struct history_table table = { 0 };
	struct error ignored;

	/* A bad setting is for the reader to explain. */
	return columns_init(&table.columns, settings, &ignored) < 0 ||
	       table_score(head, &handlers, &table) >= LEAST_HEADER_SCORE;
}

static bool history_recognizes(const char *head, size_t length)
{
	(void)length;
	return history_recognizes_with(head, NULL);
}

const struct reader history_reader = {
	.name = "history",
	.summary = "CI history as CSV",
	.has_results = true,
	.recognizes = history_recognizes,
	.read = history_read,
};
