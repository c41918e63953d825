/* What opens over a view: scrolling text, or a menu. Each is a pane, so keys need no new code. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT_COLS = 92, MOST_TERM_COLS = 22 };

/* An item, or one row of it once it is wrapped. term is NULL for text that takes the full width. */
struct popup_item {
	const char *term, *text;
	unsigned style;
};

struct popup {
	struct menu menu; /* for text, only its title */
	struct list list;
	size_t last_cursor;
	VEC(struct popup_item) items, rows;
	int wrapped_cols, term_cols;
	struct arena arena, row_arena;
};

void popup_close(struct app *app)
{
	struct popup *popup = app->popup;

	if (!popup)
		return;
	free(popup->items.items);
	free(popup->rows.items);
	arena_release(&popup->arena);
	arena_release(&popup->row_arena);
	free(popup);
	app->popup = NULL;
}

void menu_open(struct app *app, const struct menu *menu)
{
	struct popup *popup = xcalloc(1, sizeof *popup);

	popup->menu = *menu;
	popup->menu.title = arena_strdup(&popup->arena, menu->title);
	popup->list = (struct list){ .cursor = menu->cursor, .scrolls_only = !menu->choose };
	list_set_count(&popup->list, menu->count);
	popup->last_cursor = popup->list.cursor;
	popup_close(app);
	app->popup = popup;
}

void popup_open(struct app *app, const char *title)
{
	menu_open(app, &(struct menu){ .title = title, .width = TEXT_COLS });
}

static void add_item(struct popup *popup, const char *term, const char *text, unsigned style)
{
	VEC_PUSH(popup->items, (struct popup_item){ term ? arena_strdup(&popup->arena, term) : NULL,
						    arena_strdup(&popup->arena, text), style });
	if (term)
		popup->term_cols =
			MAX(popup->term_cols, MIN((int)text_width(term), MOST_TERM_COLS));
	popup->wrapped_cols = 0;
}

static void add_formatted(struct popup *popup, const char *term, const char *fmt, va_list args)
{
	struct buffer text = { 0 };

	buffer_vprintf(&text, fmt, args);
	add_item(popup, term, buffer_text(&text), STYLE_PLAIN);
	buffer_release(&text);
}

void popup_heading(struct app *app, const char *text)
{
	if (app->popup->items.count)
		add_item(app->popup, NULL, "", STYLE_PLAIN);
	add_item(app->popup, NULL, text, STYLE_BOLD | STYLE_UNDERLINE);
}

void popup_text(struct app *app, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_formatted(app->popup, NULL, fmt, args);
	va_end(args);
}

void popup_item(struct app *app, const char *term, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_formatted(app->popup, term, fmt, args);
	va_end(args);
}

static void wrap_items(struct popup *popup, int cols)
{
	if (cols == popup->wrapped_cols)
		return;
	popup->wrapped_cols = cols;
	popup->rows.count = 0;
	arena_release(&popup->row_arena);
	for (size_t i = 0; i < popup->items.count; i++) {
		struct popup_item row = popup->items.items[i];
		const char *rest = row.text;

		do {
			const char *line = rest;
			size_t length = wrap_line(
				line, row.term ? cols - popup->term_cols - 2 : cols, &rest);

			row.text = arena_strndup(&popup->row_arena, line, length);
			VEC_PUSH(popup->rows, row);
			row.term = row.term ? "" : NULL;
		} while (*rest);
	}
	list_set_count(&popup->list, popup->rows.count);
}

/* The pop-up's width: the whole screen, if only slivers of the panes would show beside it. */
static int frame_cols(const struct app *app)
{
	int wanted = app->popup->menu.width;

	return wanted + 12 > app->body.width ? app->body.width : wanted;
}

/* Wraps the text here, since a key may scroll the pop-up before it is first drawn. */
static struct list *popup_list(struct app *app)
{
	struct popup *popup = app->popup;

	if (!popup->menu.choose)
		wrap_items(popup, frame_cols(app) - 4);
	return &popup->list;
}

static void text_row(struct buffer *out, struct app *app, size_t row)
{
	const struct popup_item *item = &app->popup->rows.items[row];

	buffer_printf(out, "%s %s", item->term ? item->term : "", item->text);
}

static void text_draw(struct app *app, const struct panel *panel)
{
	struct popup *popup = app->popup;
	struct rect area = rect_inset(panel->inside, 0, 1);

	for (int i = 0, shown = list_place(&popup->list, area); i < shown; i++) {
		const struct popup_item *row = &popup->rows.items[popup->list.top + (size_t)i];
		bool is_match =
			app->search && (search_matches(app->search, row->text) ||
					(row->term && search_matches(app->search, row->term)));
		struct pen pen = pen_at(area, i);

		pen.style = is_match && (app->prompt || text_starts_with(app->last_action, "find"))
				    ? STYLE_REVERSE
				    : STYLE_PLAIN;
		if (row->term) {
			pen_field(&pen, STYLE_ACCENT | STYLE_BOLD, row->term, popup->term_cols,
				  ALIGN_LEFT);
			pen_put(&pen, STYLE_PLAIN, "  ");
		}
		pen_put(&pen, row->style, row->text);
	}
}

static void menu_row(struct buffer *out, struct app *app, size_t row)
{
	const struct grid *grid = &app->popup->menu.grid;

	for (size_t i = 0; i < grid->column_count; i++) {
		struct grid_cell cell = { 0 };

		grid->fill(&cell, grid->data, row, i);
		buffer_printf(out, "%s ", buffer_text(&cell.text));
		cell_release(&cell);
	}
}

static void menu_draw(struct app *app, const struct panel *panel)
{
	grid_draw(&app->popup->menu.grid, &app->popup->list, panel->inside, true);
}

static bool is_heading(const struct menu *menu, size_t row)
{
	return menu->is_heading && menu->is_heading(menu->grid.data, row);
}

static void pass_heading(struct app *app)
{
	struct popup *popup = app->popup;
	struct list *list = &popup->list;

	if (is_heading(&popup->menu, list->cursor))
		list_move(list, list->cursor && list->cursor + 1 == popup->last_cursor ? -1 : 1);
	popup->last_cursor = list->cursor;
}

/* The list as it would be without its headings. */
static struct list choices_of(const struct popup *popup)
{
	struct list list = popup->list;

	for (size_t row = 0; row < popup->list.count; row++) {
		list.count -= is_heading(&popup->menu, row);
		list.cursor -= row < popup->list.cursor && is_heading(&popup->menu, row);
	}
	return list;
}

static void menu_choose(struct app *app)
{
	struct menu menu = app->popup->menu;
	size_t row = app->popup->list.cursor;

	if (!menu.stays_open)
		popup_close(app);
	if (row < menu.count)
		menu.choose(app, row);
}

const struct pane *popup_pane(const struct app *app)
{
	static const struct pane text = { .name = "popup",
					  .hints = "back down,up find",
					  .draw = text_draw,
					  .list = popup_list,
					  .row_text = text_row,
					  .open = popup_close };
	static const struct pane menu = { .name = "menu",
					  .hints = "back down,up find",
					  .draw = menu_draw,
					  .list = popup_list,
					  .row_text = menu_row,
					  .moved = pass_heading,
					  .open = menu_choose };

	return app->popup->menu.choose ? &menu : &text;
}

bool popup_key(struct app *app, const char *key)
{
	if (!app->popup || strcmp(key, "Space") != 0)
		return false;
	return app_run(app, app->popup->menu.choose ? "open" : "page-down");
}

void popup_draw(struct app *app, struct rect area)
{
	if (!app->popup)
		return;

	const struct menu *menu = &app->popup->menu;
	const struct list *list = popup_list(app);
	int width = frame_cols(app);
	int height = (int)MIN(list->count + 2 + menu->grid.has_titles, (size_t)area.height);
	int rows_above = (area.height - height) / (menu->is_above_prompt ? 1 : 2);
	struct panel panel = { .frame = { area.y + rows_above, area.x + (area.width - width) / 2,
					  height, width },
			       .is_focused = true };

	draw_blank(rect_inset(panel.frame, 0, -1));
	panel_open(&panel);
	panel_title(&panel, STYLE_PLAIN, "%s", menu->title);
	popup_pane(app)->draw(app, &panel);

	struct list choices = choices_of(app->popup);

	panel_position(&panel, &choices);
	if (menu->choose && !app->prompt) {
		struct pen pen = panel_footer(&panel);

		pen_put(&pen, STYLE_ACCENT | STYLE_BOLD, " Space");
		pen_put(&pen, STYLE_PLAIN, menu->stays_open ? " switch " : " choose ");
	}
}
