#include "config.h"

#include "table.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

/* The header is sought in this much of the file. */
enum { HEAD_LINES = 100, HEAD_BYTES = 64 * 1024 };

struct table_parse {
	const struct table_handlers *handlers;
	const void *score_data;
	void *data;
	struct error *err;
	int (*take)(struct table_parse *walk, struct table_row row);
	char separator;
	size_t line, row_line; /* the one being fed, and the one on which the row began */
	bool failed;

	struct buffer text; /* the row's cells, each ended by a NUL */
	VEC(size_t) starts; /* of the cells in text */
	VEC(const char *) cells;

	int header_score;
	size_t header_line;
	struct arena arena;
	struct table_row header;
};

static char fold(char byte)
{
	if (byte >= 'A' && byte <= 'Z')
		return (char)(byte - 'A' + 'a');
	return byte;
}

static bool is_mark(char byte)
{
	return byte > 0 && !is_digit(byte) && (fold(byte) < 'a' || fold(byte) > 'z');
}

/* The word ends at a NUL or at stop. */
static bool matches_word(const char *text, const char *word, char stop)
{
	for (;; text++, word++) {
		while (is_mark(*text))
			text++;
		while (*word != stop && is_mark(*word))
			word++;
		if (!*word || *word == stop)
			return !*text;
		if (fold(*text) != fold(*word))
			return false;
	}
}

bool word_equals(const char *a, const char *b)
{
	return matches_word(a, b, '\0');
}

bool word_among(const char *text, const char *words)
{
	for (; *words; words = scan_space(words + strcspn(words, " ")))
		if (matches_word(text, words, ' '))
			return true;
	return false;
}

/* Spreadsheets also pad cells with no-break spaces. */
static bool is_no_break_space(const char *text)
{
	return text[0] == '\xc2' && text[1] == '\xa0';
}

static void on_cell(void *text, size_t length, void *data)
{
	struct table_parse *walk = data;
	const char *cell = length ? text : "", *end = cell + length;

	if (walk->starts.count == TABLE_COLUMN_LIMIT)
		return;
	while (is_space(*cell) || is_no_break_space(cell))
		cell += is_space(*cell) ? 1 : 2;
	while (end > cell && (is_space(end[-1]) || (end - cell > 1 && is_no_break_space(end - 2))))
		end -= is_space(end[-1]) ? 1 : 2;
	VEC_PUSH(walk->starts, walk->text.length);
	buffer_add(&walk->text, cell, (size_t)(end - cell) + 1);
	walk->text.data[walk->text.length - 1] = '\0';
}

static void on_row(int terminator, void *data)
{
	struct table_parse *walk = data;
	struct table_row row = { .line = walk->row_line,
				 .spans_lines = walk->line > walk->row_line };

	(void)terminator;
	walk->cells.count = 0;
	for (size_t i = 0; i < walk->starts.count; i++) {
		VEC_PUSH(walk->cells, walk->text.data + walk->starts.items[i]);
		if (*walk->cells.items[i])
			row.count = i + 1;
	}
	row.cells = walk->cells.items;
	if (row.count && !walk->failed)
		walk->failed = walk->take(walk, row) < 0;
	if (!walk->failed)
		walk->row_line = walk->line + 1;
	walk->starts.count = 0;
	buffer_truncate(&walk->text, 0);
}

static int is_blank(unsigned char byte)
{
	return byte == ' ';
}

/* Feeds the parser a line at a time, so that an error has a place. */
static int feed(struct table_parse *walk, struct csv_parser *parser, const char *text,
		size_t length, size_t line_limit, struct progress *progress)
{
	walk->row_line = 1;
	for (size_t at = 0, row_start = 0;
	     at < length && walk->line < line_limit && !walk->failed;) {
		size_t size = MIN(strcspn(text + at, "\r\n") + 1, length - at);

		size += text[at + size - 1] == '\r' && text[at + size] == '\n';
		if (++walk->line == walk->row_line)
			row_start = at;
		if (at + size - row_start > MEGABYTES(TEXT_LIMIT_MB))
			return fail(walk->err, ERR_FORMAT,
				    "the row is longer than the limit of %d MB; look for a quote "
				    "that is not closed",
				    TEXT_LIMIT_MB);
		if (csv_parse(parser, text + at, size, on_cell, on_row, walk) != size)
			memory_exhausted();
		at += size;
		if (walk->line % 4096 == 0 &&
		    progress_step(progress, "Reading", at, length, walk->err) < 0)
			return -1;
	}
	return 0;
}

static int walk_rows(struct table_parse *walk, const char *text, size_t length, size_t line_limit,
		     struct progress *progress)
{
	struct csv_parser parser;

	csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
	csv_set_delim(&parser, (unsigned char)walk->separator);
	csv_set_space_func(&parser, is_blank);
	csv_set_blk_size(&parser, HEAD_BYTES);

	int rc = feed(walk, &parser, text, length, line_limit, progress);

	/* Stray quotes pass, but not one that is still open at the end. */
	csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
	if (rc == 0 && !walk->failed && csv_fini(&parser, on_cell, on_row, walk) != 0)
		rc = fail(walk->err, ERR_FORMAT,
			  "a quote is never closed; close it, or copy the file again if it is cut "
			  "off");
	csv_free(&parser);
	buffer_release(&walk->text);
	free(walk->starts.items);
	free(walk->cells.items);
	arena_release(&walk->arena);
	return walk->failed ? -1 : rc;
}

static int score_row(struct table_parse *walk, struct table_row row)
{
	int score = walk->handlers->score(walk->score_data, row);

	if (score > walk->header_score) {
		walk->header_score = score;
		walk->header_line = walk->row_line;
	}
	return 0;
}

/* Returns a fresh walk that knows the separator, and the header's line and score. */
static struct table_parse find_header(const char *text, const struct table_handlers *handlers,
				      const void *data)
{
	struct table_parse best = { .handlers = handlers, .separator = ',' };
	struct error ignored;

	for (const char *separator = ",;\t|"; *separator; separator++) {
		struct table_parse attempt = { .handlers = handlers,
					       .score_data = data,
					       .err = &ignored,
					       .take = score_row,
					       .separator = *separator };

		walk_rows(&attempt, text, strnlen(text, HEAD_BYTES), HEAD_LINES, NULL);
		if (attempt.header_score > best.header_score) {
			best.header_score = attempt.header_score;
			best.header_line = attempt.header_line;
			best.separator = *separator;
		}
	}
	return best;
}

int table_score(const char *head, const struct table_handlers *handlers, const void *data)
{
	return find_header(head, handlers, data).header_score;
}

static int take_header(struct table_parse *walk, struct table_row row)
{
	const char **cells = arena_array(&walk->arena, row.count, sizeof *cells);

	for (size_t i = 0; i < row.count; i++)
		cells[i] = arena_strdup(&walk->arena, row.cells[i]);
	walk->header = row;
	walk->header.cells = cells;
	return walk->handlers->header(walk->data, walk->header, walk->separator, walk->err);
}

/* Files joined end to end bring their headers along. */
static bool repeats_header(const struct table_parse *walk, struct table_row row)
{
	bool same = row.count == walk->header.count;

	for (size_t i = 0; same && i < row.count; i++)
		same = strcmp(row.cells[i], walk->header.cells[i]) == 0;
	return same;
}

static int take_row(struct table_parse *walk, struct table_row row)
{
	if (walk->row_line < walk->header_line || repeats_header(walk, row))
		return 0;
	if (!walk->header.count)
		return take_header(walk, row);
	if (row.count > walk->header.count)
		return fail(walk->err, ERR_FORMAT,
			    "the row has %zu cells and the header %zu; put quotes around a name or "
			    "number that holds the separator '%c'",
			    row.count, walk->header.count, walk->separator);
	return walk->handlers->row(walk->data, row, walk->err);
}

int table_read(struct source *in, const struct table_handlers *handlers, void *data,
	       struct error *err)
{
	char *text;
	size_t length;

	if (source_rest(in, &text, &length, err) < 0)
		return -1;
	if (strlen(text) != length) {
		in->line = text_line_at(text, strlen(text));
		return fail(err, ERR_FORMAT, "a table holds no NUL bytes; save it again as CSV");
	}

	struct table_parse walk = find_header(text, handlers, data);

	walk.data = data;
	walk.err = err;
	walk.take = take_row;
	if (walk_rows(&walk, text, length, SIZE_MAX, in->progress) == 0)
		return 0;
	in->line = walk.row_line;
	return -1;
}
