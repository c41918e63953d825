/*
 * Putting text on the screen. Everything is made printable and clipped here, so any text may be
 * passed, and any rectangle, however small. For the drawing thread only.
 */
#ifndef SOONER_TUI_WIDGETS_DRAW_H
#define SOONER_TUI_WIDGETS_DRAW_H

#include "sooner/base.h"

struct rect {
	int y, x, height, width;
};

/* Each cuts a strip off one side of from, as far as there is room, and returns the strip. */
struct rect rect_take_top(struct rect *from, int rows);
struct rect rect_take_bottom(struct rect *from, int rows);
struct rect rect_take_left(struct rect *from, int cols);
struct rect rect_take_right(struct rect *from, int cols);
struct rect rect_inset(struct rect area, int rows, int cols);
bool rect_is_empty(struct rect area);
bool rect_holds(struct rect area, int y, int x);

/* A style is at most one colour, and any of the attributes. Colour must never be the only sign. */
enum {
	STYLE_PLAIN,
	STYLE_GOOD,
	STYLE_BAD,
	STYLE_WARN,
	STYLE_ACCENT,
	STYLE_SERIES, /* the first of SERIES_COLOURS; see style_of_series */
	STYLE_COLOURS = 0xff,
	STYLE_BOLD = 0x100,
	STYLE_DIM = 0x200,
	STYLE_REVERSE = 0x400,
	STYLE_UNDERLINE = 0x800,
};

enum { SERIES_COLOURS = 8 };

unsigned style_of_series(size_t index);

/* Called once curses runs. */
void draw_init(void);
/* Without a UTF-8 locale, drawing is in ASCII whatever is asked for. */
void draw_use_ascii(bool ascii);
bool draw_is_ascii(void);
/* Whichever of the two the screen can show. */
const char *glyph(const char *unicode, const char *ascii);

/* Blanks the next frame and returns the whole screen; draw_end shows the frame. */
struct rect draw_begin(void);
void draw_end(void);
/* Shows the terminal's cursor in this frame. */
void draw_caret(int y, int x);

/* Writes along one row, and stops at its end. */
struct pen {
	int y, x, end;
	unsigned style; /* added to all that it writes; STYLE_REVERSE also drops colours */
};

enum align { ALIGN_LEFT, ALIGN_RIGHT };

struct pen pen_at(struct rect area, int row);
int pen_room(const struct pen *pen);
void pen_put(struct pen *pen, unsigned style, const char *text);
void pen_printf(struct pen *pen, unsigned style, const char *fmt, ...) PRINTF_LIKE(3, 4);
void pen_repeat(struct pen *pen, unsigned style, const char *text, int count);
/* Takes exactly so many columns: pads the text, or shortens it in the middle. */
void pen_field(struct pen *pen, unsigned style, const char *text, int cols, enum align align);
/* The same, but cuts the end off. */
void pen_prose(struct pen *pen, unsigned style, const char *text, int cols);
/* The columns that a count takes in decimal. */
int digits_of(size_t count);
/* A number and what it counts. If they do not fit whole, the rest of the line is left empty. */
void pen_count(struct pen *pen, unsigned style, size_t count, const char *what);
/* A bar that fills a share, from 0 to 1, of so many columns. */
void pen_bar(struct pen *pen, unsigned style, double share, int cols);

void draw_blank(struct rect area);
void draw_border(struct rect area, unsigned style, bool heavy);

/* The bytes of text that fit on a line, broken at a space or line end. *rest is what follows. */
size_t wrap_line(const char *text, int cols, const char **rest);
int wrap_rows(const char *text, int cols);
/* Wrapped text from the top of the area. Returns the rows that it took. */
int draw_paragraph(struct rect area, unsigned style, const char *text);
/* Wrapped text in the middle of the area, for a pane with nothing else to show. */
void draw_notice(struct rect area, const char *text);

#endif
