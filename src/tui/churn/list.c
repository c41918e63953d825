/* Draws the list of changes. */
#include "config.h"

#include "view.h"

#include "sooner/planted.h"

#include <stdlib.h>

enum { COLUMN_NAME, COLUMN_DIVERSITY, COLUMN_BAR, COLUMN_TESTS, COLUMN_REACH, COLUMN_EDITS };

struct change_table {
	const struct pair *pair;
	const struct change_list_pane *pane;
};

void reach_describe(struct buffer *out, enum reach reach, size_t tests)
{
	static const char *const reasons[] = {
		[REACH_NONE] = "no test reaches it",
		[REACH_OUTSIDE] = "coverage cannot see it",
		[REACH_NEW] = "too new for any coverage",
		[REACH_UNMEASURED] = "no coverage was recorded for it",
	};

	if (reach == REACH_TESTED)
		buffer_printf(out, "%zu test%s it", tests, tests == 1 ? " reaches" : "s reach");
	else
		buffer_puts(out, reasons[reach]);
}

static void fill_name(struct grid_cell *cell, const struct change_table *shown,
		      const struct change_row *row)
{
	static const char signs[] = {
		[UNIT_CHANGED] = '~', [UNIT_DELETED] = '-', [UNIT_ADDED] = '+'
	};

	if (row->kind != ROW_UNIT) {
		cell->style = row->kind == ROW_HEADING ? STYLE_ACCENT | STYLE_BOLD : STYLE_PLAIN;
		buffer_puts(&cell->text, row->path);
		return;
	}

	const struct churn_unit *unit = &shown->pair->churn->units[row->unit];

	buffer_printf(&cell->text, "%s%c %s", shown->pane->is_flat ? "" : " ", signs[unit->status],
		      unit->name);
	if (shown->pane->is_flat)
		buffer_puts(&cell->note, path_basename(row->path));
	if (unit->status != UNIT_CHANGED)
		cell->style = unit->status == UNIT_ADDED ? STYLE_GOOD : STYLE_BAD;
}

static void fill_reach(struct grid_cell *cell, const struct pair *pair,
		       const struct change_row *row)
{
	if (row->is_missed) {
		cell->style = STYLE_BAD | STYLE_BOLD;
		buffer_puts(&cell->text, row->tests ? "! in part" : "! no test");
	} else if (unit_survivor_count(pair, row->unit)) {
		cell->style = STYLE_BAD | STYLE_BOLD;
		buffer_puts(&cell->text, "* survivor");
	} else if (!row->is_known) {
		buffer_puts(&cell->text, reach_name(pair->unit_reach[row->unit]));
	}
}

static void put_edits(struct buffer *out, const struct pair *pair, const struct change_row *row)
{
	const struct churn_unit *unit =
		row->kind == ROW_UNIT ? &pair->churn->units[row->unit] : NULL;

	if (!unit)
		buffer_puts(out, row->remark ? row->remark : "");
	else if (unit->status == UNIT_CHANGED)
		describe_edits(out, pair->churn, unit);
	else
		buffer_puts(out, unit_status_name(unit->status));
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t index, size_t column)
{
	const struct change_table *shown = data;
	const struct change_row *row = &shown->pane->rows.items[index];

	cell->style = row->kind == ROW_HEADING ? STYLE_ACCENT : STYLE_PLAIN;
	if (column == COLUMN_NAME) {
		fill_name(cell, shown, row);
	} else if (column == COLUMN_EDITS) {
		cell->style = row->remark ? STYLE_WARN : STYLE_PLAIN;
		put_edits(&cell->text, shown->pair, row);
	} else if (row->kind == ROW_REMARK) {
		return;
	} else if (column == COLUMN_DIVERSITY && row->diversity >= 0) {
		buffer_printf(&cell->text, "%.2f", row->diversity);
	} else if (column == COLUMN_BAR && row->kind == ROW_UNIT && row->diversity >= 0) {
		*cell = (struct grid_cell){ .style = STYLE_WARN,
					    .is_bar = true,
					    .share = row->diversity };
	} else if (column == COLUMN_TESTS && row->is_known) {
		buffer_printf(&cell->text, "%zu", row->tests);
	} else if (column == COLUMN_TESTS && row->estimated_tests) {
		buffer_printf(&cell->text, "~%zu", row->estimated_tests);
	} else if (column == COLUMN_TESTS) {
		buffer_putc(&cell->text, '?');
	} else if (column == COLUMN_REACH && row->kind == ROW_UNIT) {
		fill_reach(cell, shown->pair, row);
	}
}

void changes_text(struct buffer *out, struct app *app, size_t index)
{
	const struct change_row *row = &churn_state(app)->changes.rows.items[index];
	const struct pair *pair = app->comparison->pair;

	if (row->kind == ROW_HEADING)
		return;
	put_edits(out, pair, row);
	buffer_printf(out, " %s %s", row->path,
		      row->kind == ROW_UNIT ? pair->churn->units[row->unit].name : "");
}

static void draw_title(const struct change_list_pane *pane, const struct panel *panel)
{
	struct buffer title = { 0 };
	size_t missed = 0, unknown = 0, estimated = 0;

	for (size_t i = 0; i < pane->rows.count; i++) {
		missed += pane->rows.items[i].is_missed;
		if (pane->rows.items[i].kind == ROW_UNIT && !pane->rows.items[i].is_known)
			*(pane->rows.items[i].estimated_tests ? &estimated : &unknown) += 1;
	}
	if (missed)
		buffer_printf(&title, ": %zu with edits that no test reaches", missed);
	if (unknown)
		buffer_printf(&title, "%s %zu of unknown reach", missed ? "," : ":", unknown);
	if (estimated)
		buffer_printf(&title, "%s %zu estimated (~)", title.length ? "," : ":", estimated);
	if (pane->test)
		panel_title(panel, STYLE_PLAIN, "Changes %s by %s",
			    pane->is_test_estimated ? "estimated to be reached" : "covered",
			    pane->test);
	else
		panel_title(panel, STYLE_PLAIN, "Changes%s", buffer_text(&title));
	buffer_release(&title);
}

/* Headings are not counted. */
static void draw_position(const struct change_list_pane *pane, const struct panel *panel)
{
	struct list counted = { 0 };

	for (size_t i = 0; i < pane->rows.count; i++) {
		counted.count += pane->rows.items[i].kind != ROW_HEADING;
		counted.cursor += pane->rows.items[i].kind != ROW_HEADING && i < pane->list.cursor;
	}
	panel_position(panel, &counted);
}

static void draw_footer(struct app *app, const struct panel *panel)
{
	const struct change_row *row = changes_selected(app);
	const struct pair *pair = app->comparison->pair;
	struct buffer text = { 0 };

	if (row->kind == ROW_REMARK) {
		buffer_puts(&text, row->remark);
	} else {
		const struct churn_unit *unit = &pair->churn->units[row->unit];
		size_t missed = 0, mentions = 0, survivors = unit_survivor_count(pair, row->unit);

		for (size_t i = 0; i < pair->mention_count; i++)
			mentions += pair->mentions[i].unit == row->unit;
		for (size_t i = 0; i < unit->edit_count; i++)
			missed += pair->edit_reach[unit->first_edit + i] == REACH_NONE;
		buffer_printf(
			&text, "%s:%u: ", path_basename(row->path),
			(unit->status == UNIT_ADDED ? unit->new_lines : unit->old_lines).first);
		reach_describe(&text, pair->unit_reach[row->unit], row->tests);
		if (row->tests && missed)
			buffer_printf(&text, "; none reaches %zu of its %zu edit%s", missed,
				      unit->edit_count, plural(unit->edit_count));
		if (survivors)
			buffer_printf(&text, "; %zu planted fault%s", survivors,
				      survivors == 1 ? " survives" : "s survive");
		if (mentions)
			buffer_printf(&text, "; mentioned in %zu function%s", mentions,
				      plural(mentions));
	}
	churn_footer(panel, &churn_state(app)->changes.list, STYLE_PLAIN, text.data);
	buffer_release(&text);
}

static void draw_empty(struct app *app, struct rect area)
{
	const struct change_list_pane *pane = &churn_state(app)->changes;

	if (!app->comparison) {
		app_draw_missing(app, area);
	} else if (!pane->test) {
		draw_notice(area, app_has_matrices(app)
					  ? "Matrices have no changes."
					  : "Nothing differs between these versions.");
	} else {
		char *text = xformat("This test is not known to cover any of the changes, though "
				     "they may still affect it. Key %s lists them all.",
				     app_key(app, "changes-all").text);

		draw_notice(area, text);
		free(text);
	}
}

static int name_cols(const struct change_table *shown)
{
	size_t cols = 0;

	for (size_t i = 0; i < shown->pane->rows.count; i++) {
		const struct change_row *row = &shown->pane->rows.items[i];
		size_t note_cols =
			shown->pane->is_flat ? text_width(path_basename(row->path)) + 1 : 0;

		cols = MAX(cols, row->kind != ROW_UNIT
					 ? text_width(row->path)
					 : text_width(shown->pair->churn->units[row->unit].name) +
						   3 + note_cols);
	}
	return (int)MIN(cols, 100);
}

void changes_draw(struct app *app, const struct panel *unopened)
{
	struct change_list_pane *pane = &churn_state(app)->changes;
	struct panel panel = *unopened;

	panel_open(&panel);
	draw_title(pane, &panel);
	if (!pane->rows.count) {
		draw_empty(app, panel.inside);
		return;
	}

	struct change_table shown = { app->comparison->pair, pane };
	int cols = CLAMP(name_cols(&shown), 14, panel.inside.width * 2 / 5);
	const struct grid_column columns[] = {
		[COLUMN_NAME] = { "unit", cols },
		[COLUMN_DIVERSITY] = { "div.", 4 },
		[COLUMN_BAR] = { "", 4, .minor = 2 },
		[COLUMN_TESTS] = { "tests", 5, .align = ALIGN_RIGHT },
		[COLUMN_REACH] = { "reach", 10 },
		[COLUMN_EDITS] = { "edits", 16, .grows = true, .cuts_end = true },
	};
	struct grid grid = { columns, COUNT_OF(columns), true, fill_cell, &shown };

	grid_draw(&grid, &pane->list, panel.inside, panel.is_focused);
	draw_footer(app, &panel);
	draw_position(pane, &panel);
}
