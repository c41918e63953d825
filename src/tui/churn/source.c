/* Draws the old and new source of a unit, or its two syntax trees. */
#include "config.h"

#include "view.h"

#include "sooner/planted.h"

#include <stdlib.h>

enum { DIVERSITY_COLS = 4, LEVEL_COLS = 2, SPARE_COLS = 4, ROOMY_COLS = 50 };

struct source_page {
	struct reading *reading;
	struct diff_layout *layout;
	enum diff_form form;
	bool is_split; /* each side has a column of its own */
	int tests_cols, number_cols, column_cols;
};

static const unsigned side_colours[] = { [SIDE_OLD] = STYLE_BAD, [SIDE_NEW] = STYLE_GOOD };

static int margin_cols(const struct source_page *page)
{
	return 1 + DIVERSITY_COLS + 1 + page->tests_cols;
}

/* What a column has left after its rule, line number and sign. */
static int code_cols(const struct source_page *page)
{
	return MAX(page->column_cols - page->number_cols - 3, 1);
}

/*
 * How many columns of a line's indentation are hidden: those that all lines share, and in a narrow
 * pane also half of the rest.
 */
static int hidden_indent(const struct source_page *page, struct source_line line)
{
	int shared = page->reading->indent_cols;

	return shared +
	       (code_cols(page) < ROOMY_COLS ? MAX(source_line_indent(line) - shared, 0) / 2 : 0);
}

/* The side that a row shows where there is one column. */
static size_t lone_side(const struct diff_row *row)
{
	return row->at[SIDE_NEW] ? SIDE_NEW : SIDE_OLD;
}

/* The edit to show for a line with several: one that no test reaches, else the largest. */
static uint32_t leading_edit(const struct reading *reading, uint32_t place)
{
	const uint32_t *edits = sparse_row(&reading->edits, place);
	const enum reach *reach = reading->comparison->pair->edit_reach;
	const double *size = reading->comparison->weighted->weights.edit_size;
	uint32_t best = edits[0];

	for (size_t i = 1; i < sparse_row_size(&reading->edits, place); i++) {
		bool is_missed = reach[edits[i]] == REACH_NONE;

		if (is_missed == (reach[best] == REACH_NONE) ? size[edits[i]] > size[best]
							     : is_missed)
			best = edits[i];
	}
	return best;
}

static void draw_margin(struct pen *pen, const struct source_page *page, const struct diff_row *row)
{
	const struct comparison *comparison = page->reading->comparison;

	if (!row->has_edits) {
		pen_repeat(pen, STYLE_PLAIN, " ", margin_cols(page) - 1);
		return;
	}

	uint32_t edit = leading_edit(page->reading, row->place);
	enum reach reach = comparison->pair->edit_reach[edit];

	pen_printf(pen, STYLE_WARN | STYLE_BOLD, "%4.2f ",
		   comparison->weighted->weights.edit_size[edit]);
	if (reach == REACH_TESTED)
		pen_printf(pen, STYLE_PLAIN, "%*zu", page->tests_cols,
			   sparse_row_size(&comparison->pair->edit_tests, edit));
	else if (reach == REACH_NONE)
		pen_printf(pen, STYLE_BAD | STYLE_BOLD, "%*s", page->tests_cols, "!0");
	else
		pen_printf(pen, STYLE_PLAIN, "%*s", page->tests_cols, "?");
}

/* Whether that mutant survived on a line of the newer side. */
static bool survives_at(const struct reading *reading, size_t mutant, uint32_t line)
{
	const struct pair *pair = reading->comparison->pair;

	return survivor_is_at(&pair->mutants[mutant], pair->churn, reading->unit,
			      (struct line_span){ line, line });
}

static void draw_gutter(struct pen *pen, const struct source_page *page, size_t side, uint32_t line,
			int sign, unsigned style)
{
	size_t mutant_count = side == SIDE_NEW ? page->reading->comparison->pair->mutant_count : 0;
	bool has_survivor = false;

	for (size_t i = 0; line && i < mutant_count; i++)
		has_survivor |= survives_at(page->reading, i, line);
	if (line)
		pen_printf(pen, STYLE_DIM, "%*u", page->number_cols, line);
	else
		pen_repeat(pen, STYLE_PLAIN, " ", page->number_cols);
	pen_printf(pen, style, "%c", sign);
	if (has_survivor)
		pen_put(pen, STYLE_BAD | STYLE_BOLD | STYLE_REVERSE, "*");
	else
		pen_put(pen, style, " ");
}

static void draw_line(struct pen *pen, const struct source_page *page, const struct diff_row *row,
		      size_t side)
{
	const struct reading *reading = page->reading;
	struct source_line line = source_line_of(reading_side(reading, side), row->at[side]);
	struct line_pair facing = reading->view.rows[row->place];
	unsigned colour = side_colours[side];

	/* Comments and layout differ without marks, and count for nothing. */
	draw_gutter(pen, page, side, row->at[side], row->differs ? "-+"[side] : ' ',
		    line.marks.count ? colour | STYLE_BOLD : STYLE_DIM);
	/* A wholly added or removed line is all marks, and would glare if reversed. */
	source_line_draw(pen, line, hidden_indent(page, line) + reading->shift,
			 colour | (facing.old && facing.new ? STYLE_REVERSE : STYLE_BOLD));
}

static void draw_node(struct pen *pen, const struct source_page *page, const struct diff_row *row,
		      size_t side)
{
	const struct tree_row *node = &reading_side(page->reading, side)->tree[row->at[side] - 1];
	bool starts_line = row->at[side] == 1 || node[-1].line != node->line;
	long levels = (long)node->depth - page->reading->shift / LEVEL_COLS;
	unsigned style = node->differs ? side_colours[side] | STYLE_BOLD : STYLE_PLAIN;

	draw_gutter(pen, page, side, starts_line ? node->line : 0,
		    !node->differs   ? ' '
		    : node->is_token ? "-+"[side]
				     : '~',
		    style);
	if (levels < 0)
		pen_put(pen, STYLE_DIM, glyph("…", "<"));
	pen_repeat(pen, STYLE_DIM, glyph("╎ ", ": "), (int)MIN(levels, pen_room(pen)));
	if (node->is_token)
		style = node->differs ? side_colours[side] | STYLE_REVERSE : STYLE_ACCENT;
	pen_prose(pen, style, node->label, MIN((int)text_width(node->label), pen_room(pen)));
}

/* A pen for the next column of a row, past its rule. */
static struct pen take_column(struct pen *row, const struct source_page *page)
{
	struct pen pen = { row->y, row->x, MIN(row->x + page->column_cols, row->end), 0 };

	row->x = pen.end;
	pen_put(&pen, STYLE_DIM, glyph("│", "|"));
	return pen;
}

static void draw_row(struct pen pen, const struct source_page *page, size_t index, bool is_focused)
{
	const struct diff_row *row = &page->layout->rows.items[index];
	bool is_cursor = index == page->layout->list.cursor;

	pen.style = is_cursor && is_focused ? STYLE_REVERSE : STYLE_PLAIN;
	pen_put(&pen, STYLE_PLAIN, is_cursor ? glyph("›", ">") : " ");
	draw_margin(&pen, page, row);
	for (size_t column = 0; column <= page->is_split; column++) {
		size_t side = page->is_split ? column : lone_side(row);
		struct pen cell = take_column(&pen, page);

		if (row->at[side])
			(page->form == FORM_TREES ? draw_node : draw_line)(&cell, page, row, side);
	}
}

static void draw_heads(struct pen pen, const struct source_page *page)
{
	const struct pair *pair = page->reading->comparison->pair;
	const struct churn_unit *unit = &pair->churn->units[page->reading->unit];
	char *heads[SIDE_COUNT] = { 0 };

	if (unit->status != UNIT_ADDED)
		heads[SIDE_OLD] = xformat("%s %s", pair->range.from.name,
					  pair->churn->files[unit->old_file].old.path);
	if (unit->status != UNIT_DELETED)
		heads[SIDE_NEW] = xformat("%s %s", pair->range.to.name,
					  pair->churn->files[unit->new_file].new.path);
	pen_put(&pen, STYLE_PLAIN, " ");
	pen_put(&pen, STYLE_UNDERLINE, "div.");
	pen_put(&pen, STYLE_PLAIN, " ");
	pen_field(&pen, STYLE_UNDERLINE, page->tests_cols < 5 ? "t" : "tests", page->tests_cols,
		  ALIGN_RIGHT);

	struct pen cell = take_column(&pen, page);

	for (size_t side = 0; side < SIDE_COUNT; side++) {
		int most_cols = side == SIDE_OLD && heads[SIDE_NEW] && !page->is_split
					? pen_room(&cell) / 2
					: pen_room(&cell);

		if (heads[side]) {
			pen_printf(&cell, side_colours[side] | STYLE_BOLD, " %c ", "-+"[side]);
			pen_field(&cell, STYLE_BOLD, heads[side],
				  MIN((int)text_width(heads[side]), most_cols - 3), ALIGN_LEFT);
		}
		if (page->is_split && side == SIDE_OLD)
			cell = take_column(&pen, page);
		free(heads[side]);
	}
}

struct row_extent {
	int mark_start, mark_end, end;
};

/* In columns. The mark is the first, or for a node its label; mark_end is 0 if there is none. */
static struct row_extent extent_of(const struct source_page *page, const struct diff_row *row,
				   size_t side)
{
	const struct view_side *view = reading_side(page->reading, side);

	if (!row->at[side])
		return (struct row_extent){ 0 };
	if (page->form == FORM_TREES) {
		const struct tree_row *node = &view->tree[row->at[side] - 1];
		int start = (int)node->depth * LEVEL_COLS,
		    end = start + (int)text_width(node->label);

		return (struct row_extent){ start, end, end };
	}

	struct source_line line = source_line_of(view, row->at[side]);
	int indent = hidden_indent(page, line);
	struct row_extent extent = { .end = source_line_column(line, line.end) - indent };

	if (line.marks.count) {
		extent.mark_start = source_line_column(line, line.marks.items->start) - indent;
		extent.mark_end = source_line_column(line, line.marks.items->end) - indent;
	}
	return extent;
}

/* Scrolls so that the cursor has context around it, and its first mark shows. */
static void seek_mark(const struct source_page *page, int rows)
{
	struct list *list = &page->layout->list;
	const struct diff_row *row = &page->layout->rows.items[list->cursor];
	struct row_extent extent = extent_of(page, row, lone_side(row));
	size_t context = (size_t)rows / 3;

	if (!extent.mark_end)
		extent = extent_of(page, row, SIDE_OLD);
	if (list->cursor < list->top + context ||
	    list->cursor + context >= list->top + (size_t)rows)
		list->top = list->cursor - MIN(list->cursor, context);

	int wanted_end = MIN(extent.mark_end + SPARE_COLS, extent.end);
	int shift = MIN(wanted_end - code_cols(page), extent.mark_start - code_cols(page) / 2);

	page->reading->shift = MAX(shift + shift % LEVEL_COLS, 0);
	page->reading->seeks_mark = false;
}

/* Sideways scrolling stops where the longest line that shows has ended. */
static void limit_shift(const struct source_page *page, int shown)
{
	int most = 0;

	for (int i = 0; page->reading->shift > most && i < shown; i++) {
		const struct diff_row *row =
			&page->layout->rows.items[page->layout->list.top + (size_t)i];

		for (size_t side = 0; side < SIDE_COUNT; side++)
			most = MAX(most,
				   extent_of(page, row, side).end - code_cols(page) + LEVEL_COLS);
	}
	page->reading->shift = MIN(page->reading->shift, most);
}

/* Names the survivors on the cursor's line. False if it has none. */
static bool draw_survivors(const struct source_page *page, const struct panel *panel)
{
	const struct reading *reading = page->reading;
	const struct pair *pair = reading->comparison->pair;
	const struct diff_row *row = &page->layout->rows.items[page->layout->list.cursor];
	uint32_t line = reading->view.rows[row->place].new;
	struct buffer text = { 0 };

	for (size_t i = 0; line && row->at[SIDE_NEW] && i < pair->mutant_count; i++) {
		if (!survives_at(reading, i, line))
			continue;
		buffer_puts(&text, text.length ? ", " : "* planted, and no test finds it: ");
		mutant_describe(&text, &pair->mutants[i]);
	}
	if (!text.length)
		return false;
	churn_footer(panel, &page->layout->list, STYLE_BAD, text.data);
	buffer_release(&text);
	return true;
}

static void draw_footer(const struct source_page *page, const struct panel *panel)
{
	const struct reading *reading = page->reading;
	const struct pair *pair = reading->comparison->pair;
	uint32_t place = page->layout->rows.items[page->layout->list.cursor].place;
	size_t count = sparse_row_size(&reading->edits, place), first = reading->edits.start[place];
	struct buffer text = { 0 };

	if (!count)
		return;

	uint32_t index = leading_edit(reading, place);
	const struct churn_edit *edit = &pair->churn->edits[index];
	enum reach reach = pair->edit_reach[index];

	if (count > 1)
		buffer_printf(&text, "edits %zu-%zu", first + 1, first + count);
	else
		buffer_printf(&text, "edit %zu", first + 1);
	buffer_printf(&text, " of %zu: %s (%s); ", pair->churn->units[reading->unit].edit_count,
		      edit->what, edit->kind);
	reach_describe(&text, reach,
		       reach == REACH_TESTED ? sparse_row_size(&pair->edit_tests, index) : 0);
	churn_footer(panel, &page->layout->list, reach == REACH_NONE ? STYLE_BAD : STYLE_PLAIN,
		     text.data);
	buffer_release(&text);
}

static struct source_page page_of(struct reading *reading, enum diff_form form, int cols)
{
	const struct pair *pair = reading->comparison->pair;
	const struct churn_unit *unit = &pair->churn->units[reading->unit];
	struct source_page page = {
		.reading = reading,
		.layout = &reading->layouts[form],
		.form = form,
		.is_split = form != FORM_STACKED && unit->status == UNIT_CHANGED,
		.number_cols = digits_of(MAX(unit->old_lines.last, unit->new_lines.last)),
	};

	page.tests_cols = MAX(digits_of(pair->suite.count), page.is_split && cols < 100 ? 2 : 5);
	page.column_cols = MAX(cols - margin_cols(&page), 0) / (1 + page.is_split);
	return page;
}

static void draw_title(const struct reading *reading, enum diff_form form,
		       const struct panel *panel)
{
	const struct churn_unit *unit = &reading->comparison->pair->churn->units[reading->unit];
	const char *what = form == FORM_TREES ? "Trees" : "Source";

	if (unit->status == UNIT_CHANGED)
		panel_title(panel, STYLE_PLAIN, "%s of %s%s%s, diversity %.2f", what, unit->name,
			    unit->new_name ? ", now " : "", unit->new_name ? unit->new_name : "",
			    reading->comparison->weighted->weights.unit_diversity[reading->unit]);
	else
		panel_title(panel, STYLE_PLAIN, "%s of %s, %s", what, unit->name,
			    unit_status_name(unit->status));
}

static void draw_fallback(const struct reading *reading, struct rect *area)
{
	const struct churn *churn = reading->comparison->pair->churn;
	const struct churn_unit *unit = &churn->units[reading->unit];
	const char *fallback =
		churn->files[unit->status == UNIT_ADDED ? unit->new_file : unit->old_file].fallback;

	if (fallback)
		rect_take_top(area, draw_paragraph(rect_inset(*area, 0, 1), STYLE_WARN, fallback));
	if (reading->comparison->weighted->weights.is_coarse[reading->unit])
		rect_take_top(area, draw_paragraph(rect_inset(*area, 0, 1), STYLE_WARN,
						   "It is " COARSE_REMARK "."));
}

static void draw_absent(struct app *app, const struct panel *panel)
{
	const struct change_row *row = changes_selected(app);

	panel_title(panel, STYLE_PLAIN, "Source");
	if (row && row->kind == ROW_REMARK) {
		char *text = xformat("%s differs: %s.", row->path, row->remark);

		draw_notice(panel->inside, text);
		free(text);
	}
}

void reading_draw(struct app *app, const struct panel *panel)
{
	struct reading *reading = churn_state(app)->reading;
	struct rect area = panel->inside;

	if (!reading) {
		draw_absent(app, panel);
		return;
	}

	struct source_page page = page_of(reading, reading_form(app), area.width);
	struct list *list = &page.layout->list;

	draw_title(reading, page.form, panel);
	draw_fallback(reading, &area);
	if (!list->count) {
		draw_notice(area, page.form == FORM_TREES ? "This unit has no syntax tree."
							  : "This unit has no lines.");
		return;
	}
	draw_heads(pen_at(rect_take_top(&area, 1), 0), &page);
	if (reading->seeks_mark)
		seek_mark(&page, area.height);

	int shown = list_place(list, area);

	limit_shift(&page, shown);
	for (int i = 0; i < shown; i++)
		draw_row(pen_at(area, i), &page, list->top + (size_t)i, panel->is_focused);
	if (!draw_survivors(&page, panel))
		draw_footer(&page, panel);
}
