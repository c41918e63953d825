/* Panels, lists, grids and sliders. */
#include "config.h"

#include "widgets.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

void list_set_count(struct list *list, size_t count)
{
	list->count = count;
	list->cursor = MIN(list->cursor, count ? count - 1 : 0);
}

static size_t last_top(const struct list *list)
{
	size_t rows = (size_t)MAX(list->area.height, 1);

	return list->count > rows ? list->count - rows : 0;
}

void list_move(struct list *list, long rows)
{
	long last = list->scrolls_only ? (long)last_top(list) : (long)list->count - 1;
	long wanted = MIN((long)list->cursor, last) + rows;

	list->cursor = (size_t)CLAMP(wanted, 0, last);
}

int list_place(struct list *list, struct rect area)
{
	size_t rows = (size_t)MAX(area.height, 1), margin = rows > 4;

	list->area = area;
	if (list->scrolls_only) {
		list->top = list->cursor;
	} else if (list->cursor < list->count) {
		if (list->cursor < list->top + margin)
			list->top = list->cursor - MIN(list->cursor, margin);
		if (list->cursor + margin >= list->top + rows)
			list->top = list->cursor + margin + 1 - rows;
	}
	list->top = MIN(list->top, last_top(list));
	return (int)MIN((size_t)area.height, list->count - list->top);
}

void panel_open(struct panel *panel)
{
	unsigned style = panel->is_focused ? STYLE_ACCENT : STYLE_DIM;

	panel->inside = rect_inset(panel->frame, 1, 1);
	draw_border(panel->frame, panel->is_pointed_at ? STYLE_WARN | STYLE_BOLD : style,
		    panel->is_focused);
}

void panel_title(const struct panel *panel, unsigned style, const char *fmt, ...)
{
	struct pen pen = pen_at(rect_inset(panel->frame, 0, 1), 0);
	struct buffer title = { 0 };
	va_list args;

	buffer_puts(&title, panel->is_pointed_at ? glyph(" ▶ ", " >> ") : " ");
	va_start(args, fmt);
	buffer_vprintf(&title, fmt, args);
	va_end(args);
	buffer_putc(&title, ' ');
	style |= panel->is_focused ? STYLE_BOLD : 0;
	style |= panel->is_pointed_at ? STYLE_REVERSE : 0;
	pen_field(&pen, style, title.data, (int)text_width(title.data), ALIGN_LEFT);
	buffer_release(&title);
}

struct pen panel_footer(const struct panel *panel)
{
	return pen_at(rect_inset(panel->frame, 0, 1), panel->frame.height - 1);
}

void panel_position(const struct panel *panel, const struct list *list)
{
	struct pen pen = panel_footer(panel);
	size_t end = MIN(list->top + (size_t)list->area.height, list->count);
	char text[80];

	if (list->cursor >= list->count || (list->scrolls_only && last_top(list) == 0))
		return;
	if (list->scrolls_only)
		snprintf(text, sizeof text, " %zu-%zu of %zu ", list->top + 1, end, list->count);
	else
		snprintf(text, sizeof text, " %zu of %zu ", list->cursor + 1, list->count);
	if ((int)strlen(text) <= pen_room(&pen)) {
		pen.x = pen.end - (int)strlen(text);
		pen_put(&pen, STYLE_PLAIN, text);
	}
}

void cell_put_test(struct grid_cell *cell, const char *name)
{
	const char *own = name, *scope = name;

	/* Brackets hold parameters, and those may hold anything. */
	for (const char *at = name; *at && !strchr("[( ", *at); at++) {
		if (*at == '/' && own == name)
			scope = at + 1;
		else if ((*at == '#' || (*at == ':' && at > name && at[-1] == ':')) && at[1])
			own = at + 1;
	}
	buffer_puts(&cell->text, own);
	if (own != name)
		buffer_add(&cell->note, scope, (size_t)(own - scope) - (own[-1] == ':' ? 2 : 1));
}

void cell_release(struct grid_cell *cell)
{
	buffer_release(&cell->text);
	buffer_release(&cell->note);
}

/* Each column that shows is followed by a space, and the first of the row is the cursor's. */
static void fit_columns(int *widths, const struct grid *grid, int cols)
{
	const struct grid_column *columns = grid->columns;
	int spare = cols, growing = 0;

	for (size_t i = 0; i < grid->column_count; i++) {
		widths[i] = columns[i].width;
		spare -= widths[i] ? widths[i] + 1 : 0;
	}
	while (spare < 0) {
		size_t dropped = SIZE_MAX;

		for (size_t i = 0; i < grid->column_count; i++)
			if (widths[i] && columns[i].minor &&
			    (dropped == SIZE_MAX || columns[i].minor >= columns[dropped].minor))
				dropped = i;
		if (dropped == SIZE_MAX)
			break;
		spare += widths[dropped] + 1;
		widths[dropped] = 0;
	}
	for (size_t i = 0; i < grid->column_count; i++)
		growing += widths[i] && columns[i].grows;
	for (size_t i = 0; i < grid->column_count && growing; i++) {
		if (widths[i] && columns[i].grows) {
			int share = spare / growing--;

			widths[i] = MAX(widths[i] + share, 1);
			spare -= share;
		}
	}
}

static void draw_cell(struct pen *pen, const struct grid_cell *cell,
		      const struct grid_column *column, int cols)
{
	const char *text = buffer_text(&cell->text), *note = buffer_text(&cell->note);
	int note_cols = (int)text_width(note);

	if (!*note || (int)text_width(text) + 2 + note_cols > cols)
		note_cols = 0;
	if (cell->is_bar)
		pen_bar(pen, cell->style, cell->share, cols - note_cols);
	else if (column->cuts_end)
		pen_prose(pen, cell->style, text, cols - note_cols);
	else
		pen_field(pen, cell->style, text, cols - note_cols, column->align);
	if (note_cols)
		pen_put(pen, STYLE_DIM, note);
}

static void draw_row(const struct grid *grid, const int *widths, struct pen *pen, size_t row)
{
	for (size_t i = 0; i < grid->column_count; i++) {
		struct grid_cell cell = { 0 };

		if (!widths[i])
			continue;
		grid->fill(&cell, grid->data, row, i);
		draw_cell(pen, &cell, &grid->columns[i],
			  cell.takes_row ? pen_room(pen) : widths[i]);
		pen_put(pen, STYLE_PLAIN, " ");
		cell_release(&cell);
	}
	pen_repeat(pen, STYLE_PLAIN, " ", pen_room(pen));
}

static void draw_titles(const struct grid *grid, const int *widths, struct pen pen)
{
	pen_put(&pen, STYLE_PLAIN, " ");
	for (size_t i = 0; i < grid->column_count; i++) {
		const struct grid_column *column = &grid->columns[i];

		if (!widths[i])
			continue;
		pen_field(&pen, STYLE_UNDERLINE, column->title ? column->title : "", widths[i],
			  column->align);
		pen_put(&pen, STYLE_PLAIN, " ");
	}
}

void grid_draw(const struct grid *grid, struct list *list, struct rect area, bool is_focused)
{
	int widths[GRID_MOST_COLUMNS] = { 0 };

	assert(grid->column_count <= GRID_MOST_COLUMNS);
	fit_columns(widths, grid, area.width - (area.width > 60));
	if (grid->has_titles)
		draw_titles(grid, widths, pen_at(rect_take_top(&area, 1), 0));
	for (int i = 0, shown = list_place(list, area); i < shown; i++) {
		size_t row = list->top + (size_t)i;
		bool is_cursor = row == list->cursor && !list->scrolls_only;
		struct pen pen = pen_at(area, i);

		if (is_cursor)
			pen.style = is_focused ? STYLE_REVERSE : STYLE_BOLD;
		pen_put(&pen, STYLE_PLAIN, is_cursor ? glyph("›", ">") : " ");
		draw_row(grid, widths, &pen, row);
	}
}

const struct setting *sliders_setting(const struct sliders *sliders)
{
	return sliders->list.count ? setting_find(sliders->keys[sliders->list.cursor]) : NULL;
}

/* A key without its section; but kernel.type is the kernel itself, and weight.type is beside it. */
static const char *slider_label(const char *key)
{
	const char *dot = strchr(key, '.');

	if (strcmp(key, "kernel.type") == 0)
		return "kernel";
	return dot ? dot + 1 : key;
}

static void draw_slider(struct pen *pen, const struct setting *setting,
			const struct settings *settings)
{
	struct buffer value = { 0 };

	setting_print(&value, setting, settings);

	unsigned style = strcmp(buffer_text(&value), setting->initial) ? STYLE_BOLD : STYLE_PLAIN;

	if (setting->type == SETTING_NUMBER) {
		double number = *(const double *)setting_value(setting, settings);

		pen_bar(pen, STYLE_ACCENT, number / setting->most, pen_room(pen) - 5);
		pen_printf(pen, style, " %4.2f", number);
	} else {
		pen_field(pen, style, buffer_text(&value), pen_room(pen), ALIGN_RIGHT);
	}
	buffer_release(&value);
}

void sliders_draw(struct sliders *sliders, const struct settings *settings,
		  const struct panel *panel)
{
	struct list *list = &sliders->list;
	size_t label_cols = 0;

	for (size_t i = 0; i < list->count; i++)
		label_cols = MAX(label_cols, strlen(slider_label(sliders->keys[i])));
	for (int i = 0, shown = list_place(list, panel->inside); i < shown; i++) {
		size_t row = list->top + (size_t)i;
		bool is_cursor = row == list->cursor && panel->is_focused;
		struct pen pen = pen_at(panel->inside, i);

		pen.style = is_cursor ? STYLE_REVERSE : STYLE_PLAIN;
		pen_printf(&pen, STYLE_PLAIN, "%s%-*s ", is_cursor ? glyph("›", ">") : " ",
			   (int)label_cols, slider_label(sliders->keys[row]));
		draw_slider(&pen, setting_find(sliders->keys[row]), settings);
	}
}
