/* What panes are drawn with: frames, lists, grids of columns, sliders and charts. */
#ifndef SOONER_TUI_WIDGETS_WIDGETS_H
#define SOONER_TUI_WIDGETS_WIDGETS_H

#include "draw.h"

#include "sooner/chart.h"
#include "sooner/settings.h"

/* A cursor in a list of rows. Its owner sets count; drawing scrolls it and records its area. */
struct list {
	size_t count, cursor, top;
	bool scrolls_only; /* for text: no row is selected, and moving scrolls */
	struct rect area;
};

/* Keeps the cursor within the rows. */
void list_set_count(struct list *list, size_t count);
void list_move(struct list *list, long rows);
/* Scrolls so that the cursor shows in the area. Returns how many rows show, from list->top on. */
int list_place(struct list *list, struct rect area);

/* A frame on the screen, and the room inside it. */
struct panel {
	struct rect frame, inside;
	bool is_focused;
	bool is_pointed_at; /* by a lesson */
};

/* Sets inside, and draws the border. */
void panel_open(struct panel *panel);
/* In the top border. */
void panel_title(const struct panel *panel, unsigned style, const char *fmt, ...) PRINTF_LIKE(3, 4);
/* At the right of the bottom border, as "3 of 50". */
void panel_position(const struct panel *panel, const struct list *list);
/* A pen for the left of the bottom border. */
struct pen panel_footer(const struct panel *panel);

enum { GRID_MOST_COLUMNS = 16 };

struct grid_column {
	const char *title;
	int width; /* the least; 0 leaves the column out */
	bool grows;
	bool cuts_end; /* for prose; names are shortened in the middle */
	enum align align;
	int minor; /* when room is short, the highest is dropped first; 0 never is */
};

struct grid_cell {
	struct buffer text;
	struct buffer note; /* shown faintly at the right, if there is room for both */
	unsigned style;
	bool takes_row; /* for a heading: the later cells are left out */

	bool is_bar; /* in place of the text, a bar of this share */
	double share;
};

struct grid {
	const struct grid_column *columns;
	size_t column_count;
	bool has_titles;
	/* Asked only for cells that show. They start empty and plain. */
	void (*fill)(struct grid_cell *cell, const void *data, size_t row, size_t column);
	const void *data;
};

/* The cursor's row is reversed if focused, and else bold. With a cursor of SIZE_MAX, none is. */
void grid_draw(const struct grid *grid, struct list *list, struct rect area, bool is_focused);
void cell_release(struct grid_cell *cell);
/* Fills a cell with a test's own name, and its note with the file or class. */
void cell_put_test(struct grid_cell *cell, const char *name);

/* A row for each of some settings. Values that differ from their defaults are bold. */
struct sliders {
	const char *const *keys;
	struct list list; /* its count is that of the keys */
};

void sliders_draw(struct sliders *sliders, const struct settings *settings,
		  const struct panel *panel);
/* The one under the cursor, for app_nudge; NULL if there are none. */
const struct setting *sliders_setting(const struct sliders *sliders);

/* Returns where the curves are. */
struct rect chart_draw(const struct chart *chart, struct rect area);
double series_value_at(const struct series *series, double x);

#endif
