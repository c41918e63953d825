/* The forms of a matrix: a table with headers, lines of numbers, and SIR's fault-matrix. */
#include "config.h"

#include "matrix_file.h"
#include "table.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NUMBER_GAPS " \t,;"
#define TEST_WORDS "test tests testcase testcases testid testname"

enum { CELL_LIMIT = 50000000 };

static int add_cell(struct matrix_file *file, size_t row, size_t column, struct error *err)
{
	if (column >= LINE_LIMIT || row >= LINE_LIMIT)
		return fail(err, ERR_FORMAT,
			    "rows and columns are limited to %d; number them from 1", LINE_LIMIT);
	if (file->cells.cells.count == CELL_LIMIT)
		return fail(err, ERR_FORMAT, "the matrix has more than the limit of %d ones",
			    CELL_LIMIT);
	sparse_add(&file->cells, (uint32_t)row, (uint32_t)column);
	file->column_count = MAX(file->column_count, column + 1);
	return 0;
}

/* Tables with headers. */

/* 1 or 0, or -1 for any other text. */
static int mark_of(const char *cell)
{
	static const char *const ones[] = { "1",      "1.0",	"1,0",	  "*",
					    "\u00d7", "\u2022", "\u2713", "\u2714" };
	static const char *const zeros[] = { "0", "0.0", "0,0", "", "-", "." };

	if (text_find(cell, zeros, COUNT_OF(zeros)) != NO_INDEX)
		return 0;
	if (text_find(cell, ones, COUNT_OF(ones)) != NO_INDEX || word_among(cell, "x yes true"))
		return 1;
	return word_among(cell, "no false") ? 0 : -1;
}

/* The widest row that is not all marks is the header, which passes over a title. */
static int score_header(const void *data, struct table_row row)
{
	bool is_header = !*row.cells[0] || word_among(row.cells[0], TEST_WORDS);

	(void)data;
	for (size_t i = 1; i < row.count; i++)
		is_header |= mark_of(row.cells[i]) < 0;
	return is_header && row.count > 1 ? (int)row.count : 0;
}

static int add_name(struct names *names, const char *name, const char *what, struct error *err)
{
	size_t count = names->count;

	if (!*name)
		return fail(err, ERR_FORMAT, "%s %zu has no name; give it one, or remove it", what,
			    count + 1);
	if (names_add(names, name) < count)
		return fail(err, ERR_FORMAT, "two %ss are named '%.200s'; rename or remove one",
			    what, name);
	return 0;
}

static int take_header(void *data, struct table_row row, char separator, struct error *err)
{
	struct matrix_file *file = data;

	if (separator != ' ' && row.count >= TABLE_COLUMN_LIMIT)
		return fail(err, ERR_FORMAT,
			    "the table has reached the limit of %d columns; write a line of "
			    "numbers for each test",
			    TABLE_COLUMN_LIMIT);
	file->corner_says_test = word_among(row.cells[0], TEST_WORDS);
	for (size_t i = 1; i < row.count; i++)
		if (add_name(&file->column_names, row.cells[i], "column", err) < 0)
			return -1;
	file->column_count = file->column_names.count;
	return 0;
}

static int take_row(void *data, struct table_row row, struct error *err)
{
	struct matrix_file *file = data;

	/* The end of a block that was pasted from Markdown. */
	if (row.count == 1 && strcmp(row.cells[0], "```") == 0)
		return 0;
	if (add_name(&file->row_names, row.cells[0], "row", err) < 0)
		return -1;
	for (size_t i = 1; i < row.count; i++) {
		int mark = mark_of(row.cells[i]);

		if (mark < 0)
			return fail(err, ERR_FORMAT,
				    "'%.40s' under '%.200s' is neither 0 nor 1; correct it, or "
				    "remove any totals",
				    row.cells[i], file->column_names.items[i - 1]);
		if (mark && add_cell(file, file->row_count, i - 1, err) < 0)
			return -1;
	}
	file->row_count++;
	return 0;
}

/* Cuts off the next line. NULL at the end of the text. */
static char *next_line(char **rest, struct source *in)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	if (!*line)
		return NULL;
	*rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
	*end = '\0';
	in->line++;
	return line;
}

/* The words of a line, after an empty cell that can serve as a header's corner. */
static struct table_row split_words(char *line, struct arena *arena)
{
	const char **cells = arena_array(arena, strlen(line) / 2 + 2, sizeof *cells);
	size_t count = 1;

	cells[0] = "";
	for (const char *word; (word = strtok_r(line, " \t", &line));)
		cells[count++] = word;
	return (struct table_row){ .cells = cells, .count = count };
}

static struct table_row without_first(struct table_row row)
{
	return (struct table_row){ row.cells + 1, row.count - 1, row.line, row.spans_lines };
}

/* A table that is lined up with spaces. Its first row shows whether the header has a corner. */
static int read_spaced(struct matrix_file *file, char *text, struct source *in, struct error *err)
{
	struct arena kept = { 0 }, scratch = { 0 };
	struct table_row header = { 0 };
	int rc = 0;

	for (char *line; rc == 0 && (line = next_line(&text, in)); arena_release(&scratch)) {
		if (!*scan_space(line))
			continue;
		if (!header.count) {
			header = split_words(line, &kept);
			continue;
		}

		struct table_row row = without_first(split_words(line, &scratch));

		if (!file->row_count && row.count != header.count)
			header = without_first(header);
		if (row.count != header.count || !score_header(NULL, header))
			rc = fail(err, ERR_FORMAT,
				  "this is no matrix: a table needs names in its first row and "
				  "column, "
				  "and a 0 or 1 for every other cell; see sooner-formats(5)");
		if (rc == 0 && !file->row_count)
			rc = take_header(file, header, ' ', err);
		if (rc == 0)
			rc = take_row(file, row, err);
	}
	arena_release(&kept);
	return rc;
}

/* Numbers alone. */

static size_t count_digits(const char *line, size_t length)
{
	size_t count = 0;

	for (size_t i = 0; i < length; i++)
		count += is_digit(line[i]);
	return count;
}

/*
 * Whether the text is rows of 0 and 1, apart or run together as in "0110". Lists can have only
 * these digits too, as "1" and "1 10" do, but a list has no 0 or 1 twice.
 */
static bool is_bit_table(const char *text)
{
	if (strpbrk(text, "23456789"))
		return false;
	for (const char *at = text; *at; at += strspn(at, "\r\n")) {
		size_t length = strcspn(at, "\r\n"), ones = 0;

		for (const char *end = at + length; at < end; at += MAX(strspn(at, DIGITS), 1)) {
			ones += *at == '1' && !is_digit(at[1]);
			if (*at == '0' || ones > 1 || strspn(at, DIGITS) > 2)
				return true;
		}
	}
	return false;
}

static int read_bits(struct matrix_file *file, char *text, struct source *in, struct error *err)
{
	for (const char *line; (line = next_line(&text, in));) {
		size_t width = count_digits(line, strlen(line)), column = 0;

		if (!width)
			continue;
		if (file->row_count && width != file->column_count)
			return fail(err, ERR_FORMAT,
				    "the row has %zu cells, and those above have %zu; fill in the "
				    "missing ones",
				    width, file->column_count);
		file->column_count = width;
		for (; *line; column += is_digit(*line++))
			if (*line == '1' && add_cell(file, file->row_count, column, err) < 0)
				return -1;
		file->row_count++;
	}
	return 0;
}

static int read_list(struct matrix_file *file, const char *line, struct error *err)
{
	struct index_map seen = { 0 };
	int rc = 0;

	for (uint32_t item;
	     rc == 0 && (line += strspn(line, NUMBER_GAPS), scan_number(&item, &line));) {
		uint32_t *row = index_map_slot(&seen, item);

		if (*row == NO_INDEX)
			rc = add_cell(file, file->row_count, item, err);
		else if (item <= 1)
			rc = fail(
				err, ERR_FORMAT,
				"%u repeats, so the line is no list of items; if this is a table, "
				"name its rows and columns with words, such as t1",
				item);
		*row = 0;
	}
	index_map_release(&seen);
	return rc;
}

static int read_lists(struct matrix_file *file, char *text, struct source *in, struct error *err)
{
	file->has_row_per_test = true;
	for (const char *line; (line = next_line(&text, in));) {
		if (!strpbrk(line, DIGITS)) {
			file->blank_rows++;
			continue;
		}
		file->row_count += file->blank_rows;
		file->blank_rows = 0;
		if (read_list(file, line, err) < 0)
			return -1;
		file->row_count++;
	}
	return 0;
}

/* Whether the line is a count, as in "5 listtests". */
static bool scan_count(uint32_t *out, const char *line, const char *word)
{
	uint32_t count;

	if (!scan_number(&count, &line) || !text_starts_with(scan_space(line), word))
		return false;
	*out = count;
	return true;
}

/* Two counts and the tests' command lines; then "unitestN:" for each test, with "vN:" and 0 or 1.
 */
static int read_sir(struct matrix_file *file, char *text, struct source *in, struct error *err)
{
	uint32_t version_count = 0, test_count = 0, column = 0;
	uint64_t value_count = 0;

	file->has_row_per_test = true;
	for (char *line; (line = next_line(&text, in));) {
		const char *word = scan_space(text_trim_end(line, strlen(line)));

		if (text_starts_with(word, "unitest") && text_ends_with(word, ":")) {
			file->row_count++;
			column = 0;
		} else if (!file->row_count) {
			if (!scan_count(&version_count, word, "listversions"))
				scan_count(&test_count, word, "listtests");
		} else if (*word && *word != 'v') {
			if (mark_of(word) < 0)
				return fail(err, ERR_FORMAT,
					    "'%.40s' is neither 0 nor 1; correct it", word);
			if (mark_of(word) && add_cell(file, file->row_count - 1, column, err) < 0)
				return -1;
			column++;
			value_count++;
			file->column_count = MAX(file->column_count, column);
		}
	}
	if (file->row_count != test_count || value_count != (uint64_t)test_count * version_count)
		return fail(err, ERR_FORMAT,
			    "it lacks values for its %u tests and %u versions, as if " CUT_OFF,
			    test_count, version_count);
	return 0;
}

int matrix_file_read(struct matrix_file *out, struct source *in, struct error *err)
{
	static const struct table_handlers handlers = { score_header, take_header, take_row };
	const char *head = in->data + in->start;
	bool has_numbers_only = !head[strspn(head, DIGITS NUMBER_GAPS "\r\n")];
	uint32_t count;
	size_t length;
	char *text;

	if (memchr(head, '\0', in->end - in->start))
		return fail(err, ERR_FORMAT,
			    "this is UTF-16, a workbook or a pickle; save it as CSV in UTF-8");

	bool is_sir = scan_count(&count, scan_space(head), "listversions");

	/* Numbers can be names too, where the corner is left empty. */
	if (!is_sir && (!has_numbers_only || *head == ',' || *head == ';' || *head == '\t') &&
	    table_score(head, &handlers, NULL))
		return table_read(in, &handlers, out, err);
	if (source_rest(in, &text, &length, err) < 0)
		return -1;
	in->line = 0;
	if (is_sir)
		return read_sir(out, text, in, err);
	if (strspn(text, DIGITS NUMBER_GAPS "\r\n") < length)
		return read_spaced(out, text, in, err);
	return is_bit_table(text) ? read_bits(out, text, in, err) : read_lists(out, text, in, err);
}

void matrix_file_release(struct matrix_file *file)
{
	free(file->cells.cells.items);
	names_release(&file->row_names);
	names_release(&file->column_names);
}
