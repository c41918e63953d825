/* One line of source on the screen: tabs, wide characters, stray bytes and marks. */
#include "config.h"

#include "view.h"

#include <string.h>
#include <wchar.h>

enum { TAB_COLS = 4 };

/* A place in a line. */
struct line_cursor {
	struct source_line line;
	uint32_t byte;
	int col;
};

struct source_line source_line_of(const struct view_side *side, uint32_t number)
{
	struct source_line line = { side->text, side->line_starts[number],
				    side->line_starts[number + 1], side->marks };
	size_t first = 0, end = side->marks.count;

	line.end -= line.end > line.start && line.text[line.end - 1] == '\n';
	line.end -= line.end > line.start && line.text[line.end - 1] == '\r';
	while (first < end) {
		size_t middle = first + (end - first) / 2;

		if (side->marks.items[middle].end <= line.start)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < side->marks.count && side->marks.items[end].start < line.end)
		end++;
	line.marks =
		(struct byte_spans){ end > first ? &side->marks.items[first] : NULL, end - first };
	return line;
}

bool source_lines_equal(struct source_line a, struct source_line b)
{
	return a.end - a.start == b.end - b.start &&
	       memcmp(a.text + a.start, b.text + b.start, a.end - a.start) == 0;
}

/* Passes one character, and gives what the pen is to write for it. */
static struct short_text advance(struct line_cursor *cursor)
{
	const char *at = cursor->line.text + cursor->byte;
	size_t length = 1;
	struct short_text shown = { "?" };

	if (*at == '\t') {
		memset(shown.text, ' ', (size_t)(TAB_COLS - cursor->col % TAB_COLS));
	} else if (*at & 0x80) {
		mbstate_t state = { 0 };
		size_t found = mbrlen(at, MIN(cursor->line.end - cursor->byte, 4), &state);

		if (found >= 1 && found <= 4)
			memcpy(shown.text, at, length = found);
	} else if (*at) {
		shown.text[0] = *at;
	}
	cursor->byte += (uint32_t)length;
	cursor->col += (int)text_width(shown.text);
	return shown;
}

int source_line_column(struct source_line line, uint32_t byte)
{
	struct line_cursor cursor = { line, line.start, 0 };

	while (cursor.byte < MIN(byte, line.end))
		advance(&cursor);
	return cursor.col;
}

int source_line_indent(struct source_line line)
{
	uint32_t byte = line.start;

	while (byte < line.end && (line.text[byte] == ' ' || line.text[byte] == '\t'))
		byte++;
	return byte == line.end ? -1 : source_line_column(line, byte);
}

/*
 * Whether the next character is highlighted. A single space between two marks is, too. Drops the
 * marks that the cursor has passed.
 */
static bool is_marked(struct line_cursor *cursor)
{
	struct byte_spans *marks = &cursor->line.marks;
	bool follows_mark = false;

	for (; marks->count && marks->items->end <= cursor->byte; marks->items++, marks->count--)
		follows_mark = marks->items->end == cursor->byte;
	return marks->count &&
	       marks->items->start <=
		       cursor->byte + (follows_mark && cursor->line.text[cursor->byte] == ' ');
}

/*
 * Draws up to end_col. Runs of one style are written at once, so that a combining accent stays with
 * its letter.
 */
static void draw_until(struct pen *pen, struct line_cursor *cursor, int end_col,
		       unsigned mark_style)
{
	struct buffer run = { 0 };
	bool run_is_marked = false;

	while (cursor->byte < cursor->line.end) {
		struct line_cursor next = *cursor;
		bool marked = is_marked(&next);
		struct short_text shown = advance(&next);

		if (next.col > end_col)
			break;
		if (marked != run_is_marked) {
			pen_put(pen, run_is_marked ? mark_style : STYLE_PLAIN, buffer_text(&run));
			buffer_truncate(&run, 0);
			run_is_marked = marked;
		}
		buffer_puts(&run, shown.text);
		*cursor = next;
	}
	pen_put(pen, run_is_marked ? mark_style : STYLE_PLAIN, buffer_text(&run));
	buffer_release(&run);
}

void source_line_draw(struct pen *pen, struct source_line line, int from_col, unsigned mark_style)
{
	struct line_cursor cursor = { line, line.start, 0 };
	int indent = source_line_indent(line), end_col = from_col + pen_room(pen);
	bool is_cut = indent >= 0 && indent < from_col;

	while (cursor.byte < line.end && cursor.col < from_col + is_cut)
		advance(&cursor);
	if (is_cut)
		pen_put(pen,
			line.marks.count && line.marks.items->start < cursor.byte ? mark_style
										  : STYLE_DIM,
			glyph("…", "<"));
	pen_repeat(pen, STYLE_PLAIN, " ", cursor.col - from_col - is_cut);
	draw_until(pen, &cursor, end_col - 1, mark_style);

	struct line_cursor last = cursor;

	if (last.byte < line.end)
		advance(&last);
	if (last.byte == line.end && last.col <= end_col) {
		draw_until(pen, &cursor, end_col, mark_style);
	} else if (pen_room(pen)) {
		bool hides_mark = line.marks.count &&
				  line.marks.items[line.marks.count - 1].end > cursor.byte;

		pen->x = pen->end - 1;
		pen_put(pen, hides_mark ? mark_style : STYLE_DIM, glyph("…", ">"));
	}
}
