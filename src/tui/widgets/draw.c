#include "config.h"

#include "draw.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* There is one screen, and curses' own state is global too. */
static struct {
	bool has_utf8, ascii, coloured, has_caret;
	int caret_y, caret_x;
} screen;

struct rect rect_take_top(struct rect *from, int rows)
{
	struct rect strip = *from;

	strip.height = CLAMP(rows, 0, from->height);
	from->y += strip.height;
	from->height -= strip.height;
	return strip;
}

struct rect rect_take_bottom(struct rect *from, int rows)
{
	struct rect strip = *from;

	*from = rect_take_top(&strip, strip.height - rows);
	return strip;
}

struct rect rect_take_left(struct rect *from, int cols)
{
	struct rect strip = *from;

	strip.width = CLAMP(cols, 0, from->width);
	from->x += strip.width;
	from->width -= strip.width;
	return strip;
}

struct rect rect_take_right(struct rect *from, int cols)
{
	struct rect strip = *from;

	*from = rect_take_left(&strip, strip.width - cols);
	return strip;
}

struct rect rect_inset(struct rect area, int rows, int cols)
{
	return (struct rect){ area.y + rows, area.x + cols, MAX(area.height - 2 * rows, 0),
			      MAX(area.width - 2 * cols, 0) };
}

bool rect_is_empty(struct rect area)
{
	return area.height <= 0 || area.width <= 0;
}

bool rect_holds(struct rect area, int y, int x)
{
	return y >= area.y && y < area.y + area.height && x >= area.x && x < area.x + area.width;
}

unsigned style_of_series(size_t index)
{
	return STYLE_SERIES + (unsigned)(index % SERIES_COLOURS);
}

void draw_init(void)
{
	/* Of eight colours, and of 256: middle tones, which show on light and dark alike. */
	static const short colours[STYLE_SERIES + SERIES_COLOURS][2] = {
		[STYLE_GOOD] = { COLOR_GREEN, 34 },
		[STYLE_BAD] = { COLOR_RED, 196 },
		[STYLE_WARN] = { COLOR_MAGENTA, 166 },
		[STYLE_ACCENT] = { COLOR_CYAN, 32 },
		[STYLE_SERIES] = { COLOR_CYAN, 33 },
		{ COLOR_MAGENTA, 166 },
		{ COLOR_GREEN, 35 },
		{ COLOR_BLUE, 170 },
		{ COLOR_RED, 37 },
		{ -1, 136 },
		{ -1, 99 },
		{ -1, 244 },
	};
	const char *no_colour = getenv("NO_COLOR");

	screen.has_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	screen.coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
			  use_default_colors() == OK;
	for (size_t i = 1; screen.coloured && i < COUNT_OF(colours); i++)
		init_pair((short)i, colours[i][COLORS >= 256 && COLORS < 0x1000000], -1);
}

void draw_use_ascii(bool ascii)
{
	screen.ascii = ascii;
}

bool draw_is_ascii(void)
{
	return screen.ascii || !screen.has_utf8;
}

const char *glyph(const char *unicode, const char *ascii)
{
	return draw_is_ascii() ? ascii : unicode;
}

struct rect draw_begin(void)
{
	erase();
	screen.has_caret = false;
	return (struct rect){ 0, 0, LINES, COLS };
}

void draw_end(void)
{
	move(screen.has_caret ? screen.caret_y : LINES - 1, screen.has_caret ? screen.caret_x : 0);
	refresh();
	curs_set(screen.has_caret);
}

void draw_caret(int y, int x)
{
	screen.has_caret = true;
	screen.caret_y = y;
	screen.caret_x = x;
}

static void use_style(const struct pen *pen, unsigned style)
{
	if (pen->style & STYLE_REVERSE)
		style &= ~(unsigned)(STYLE_COLOURS | STYLE_DIM);
	style |= pen->style;
	attr_set((style & STYLE_BOLD ? A_BOLD : 0) | (style & STYLE_DIM ? A_DIM : 0) |
			 (style & STYLE_REVERSE ? A_REVERSE : 0) |
			 (style & STYLE_UNDERLINE ? A_UNDERLINE : 0),
		 (short)(screen.coloured ? style & STYLE_COLOURS : 0), NULL);
}

struct pen pen_at(struct rect area, int row)
{
	bool inside = row >= 0 && row < area.height;

	/* Curses would drop what starts off the screen, and wrap what ends off it. */
	return (struct pen){ area.y + row, MAX(area.x, 0),
			     inside ? MIN(area.x + area.width, COLS) : 0, 0 };
}

int pen_room(const struct pen *pen)
{
	return MAX(pen->end - pen->x, 0);
}

/* The bytes of the longest start of one line that fits in so many columns. */
static size_t fitting_bytes(const char *text, int cols)
{
	size_t length = 0;

	while (text[length] && text[length] != '\n') {
		char character[5] = { text[length] };
		size_t size = 1;

		while (size < 4 && (text[length + size] & 0xc0) == 0x80) {
			character[size] = text[length + size];
			size++;
		}
		cols -= (int)text_width(character);
		if (cols < 0)
			break;
		length += size;
	}
	return length;
}

void pen_put(struct pen *pen, unsigned style, const char *text)
{
	struct buffer safe = { 0 };

	if (!pen_room(pen) || !*text)
		return;
	text_printable(&safe, text);

	int cols = (int)text_width(safe.data);

	if (cols > pen_room(pen)) {
		cols = pen_room(pen);
		buffer_truncate(&safe, fitting_bytes(safe.data, cols));
	}
	use_style(pen, style);
	mvaddstr(pen->y, pen->x, safe.data);
	pen->x += cols;
	buffer_release(&safe);
}

void pen_printf(struct pen *pen, unsigned style, const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	pen_put(pen, style, buffer_text(&text));
	buffer_release(&text);
}

void pen_repeat(struct pen *pen, unsigned style, const char *text, int count)
{
	struct buffer all = { 0 };

	for (int i = 0; i < count; i++)
		buffer_puts(&all, text);
	pen_put(pen, style, buffer_text(&all));
	buffer_release(&all);
}

void pen_field(struct pen *pen, unsigned style, const char *text, int cols, enum align align)
{
	struct buffer fitted = { 0 };

	cols = CLAMP(cols, 0, pen_room(pen));
	text_shorten(&fitted, text, (size_t)cols, glyph("…", ".."));

	int spare = cols - (int)text_width(buffer_text(&fitted));
	int before = align == ALIGN_RIGHT ? spare : 0;

	pen_repeat(pen, STYLE_PLAIN, " ", before);
	pen_put(pen, style, buffer_text(&fitted));
	pen_repeat(pen, STYLE_PLAIN, " ", spare - before);
	buffer_release(&fitted);
}

void pen_prose(struct pen *pen, unsigned style, const char *text, int cols)
{
	const char *ellipsis = (int)text_width(text) > cols ? glyph("…", "..") : "";
	int end = pen->end, field_end = MIN(pen->x + cols, end);

	pen->end = field_end - (int)text_width(ellipsis);
	pen_put(pen, style, text);
	pen->end = field_end;
	pen_put(pen, style, ellipsis);
	pen_repeat(pen, STYLE_PLAIN, " ", pen_room(pen));
	pen->end = end;
}

int digits_of(size_t count)
{
	int digits = 1;

	for (; count >= 10; count /= 10)
		digits++;
	return digits;
}

void pen_count(struct pen *pen, unsigned style, size_t count, const char *what)
{
	if (digits_of(count) + (int)strlen(what) + 3 > pen_room(pen)) {
		pen->end = pen->x;
		return;
	}
	pen_printf(pen, count ? style | STYLE_BOLD : STYLE_PLAIN, "  %zu", count);
	pen_printf(pen, STYLE_PLAIN, " %s", what);
}

void pen_bar(struct pen *pen, unsigned style, double share, int cols)
{
	static const char *const parts[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	int eighths = share > 0 && cols > 0 ? (int)fmax(1, round(fmin(share, 1) * cols * 8)) : 0;
	struct pen bar = *pen;

	/* In reverse video, the bar's empty part would look like the filled one. */
	bar.style &= ~(unsigned)STYLE_REVERSE;
	pen_repeat(&bar, style, glyph("█", "#"), eighths / 8);
	if (eighths % 8)
		pen_put(&bar, style, glyph(parts[eighths % 8], eighths % 8 < 4 ? "." : ":"));
	pen_repeat(&bar, STYLE_PLAIN, " ", cols - (bar.x - pen->x));
	pen->x = bar.x;
}

void draw_blank(struct rect area)
{
	for (int row = 0; row < area.height; row++) {
		struct pen pen = pen_at(area, row);

		pen_repeat(&pen, STYLE_PLAIN, " ", area.width);
	}
}

void draw_border(struct rect area, unsigned style, bool heavy)
{
	/* Left, middle and right; of the top row, those between, and the bottom row. */
	static const char *const sets[][3][3] = {
		{ { "┌", "─", "┐" }, { "│", "", "│" }, { "└", "─", "┘" } },
		{ { "┏", "━", "┓" }, { "┃", "", "┃" }, { "┗", "━", "┛" } },
		{ { "+", "-", "+" }, { "|", "", "|" }, { "+", "-", "+" } },
		{ { "+", "=", "+" }, { "|", "", "|" }, { "+", "=", "+" } },
	};

	for (int row = 0; row < area.height && area.width >= 2; row++) {
		const char *const *parts =
			sets[2 * draw_is_ascii() + heavy][(row > 0) + (row == area.height - 1)];
		struct pen pen = pen_at(area, row);

		pen_put(&pen, style, parts[0]);
		pen_repeat(&pen, style, parts[1], area.width - 2);
		pen.x = pen.end - 1;
		pen_put(&pen, style, parts[2]);
	}
}

size_t wrap_line(const char *text, int cols, const char **rest)
{
	/* Four columns hold any character, so every line takes some text. */
	size_t length = fitting_bytes(text, MAX(cols, 4)), at_space = length;

	if (!text[length] || text[length] == '\n') {
		*rest = text + length + (text[length] == '\n');
		return length;
	}
	while (at_space > 0 && text[at_space] != ' ')
		at_space--;
	if (at_space > 0)
		length = at_space;
	*rest = text + length + strspn(text + length, " ");
	return length;
}

int wrap_rows(const char *text, int cols)
{
	int rows = 0;

	for (; *text; rows++)
		wrap_line(text, cols, &text);
	return rows;
}

int draw_paragraph(struct rect area, unsigned style, const char *text)
{
	int row = 0;

	for (; *text && row < area.height; row++) {
		struct pen pen = pen_at(area, row);
		const char *line = text;
		size_t length = wrap_line(line, area.width, &text);

		pen_printf(&pen, style, "%.*s", (int)length, line);
	}
	return row;
}

void draw_notice(struct rect area, const char *text)
{
	size_t widest = 0;

	area = rect_inset(area, 0, 1);
	for (const char *rest = text; *rest;) {
		size_t length = wrap_line(rest, MIN(area.width, 76), &rest);

		widest = MAX(widest, length);
	}
	rect_take_left(&area, (area.width - (int)widest) / 2);
	area.width = MIN(area.width, (int)widest);
	rect_take_top(&area, (area.height - wrap_rows(text, area.width)) / 2);
	draw_paragraph(area, STYLE_PLAIN, text);
}
