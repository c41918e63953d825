/* Triage's two lists: the blind spots and the tests. */
#include "config.h"

#include "view.h"

#include <string.h>

enum { SPOT_MARGIN_COLS = 4 };

/* The kinds that are a gap in the testing, not only in what is known of it, stand out more. */
static void put_heading(struct pen *pen, const struct blind_spots *blind, enum blind_kind kind)
{
	bool is_grave = kind == BLIND_STALE || kind == BLIND_UNCOVERED || kind == BLIND_SURVIVED;

	pen_put(pen, (is_grave ? STYLE_BAD : STYLE_WARN) | STYLE_BOLD, is_grave ? "! " : "? ");
	pen_prose(pen, is_grave ? STYLE_BAD | STYLE_BOLD : STYLE_BOLD, blind->groups[kind].summary,
		  pen_room(pen));
}

/* Whether there is room for a spot's place and its note on one row. */
static bool fits_one_row(const struct blind_spot *spot, int cols)
{
	struct buffer label = { 0 };

	blind_spot_label(&label, spot);

	size_t needed = SPOT_MARGIN_COLS + text_width(buffer_text(&label)) + text_width(spot->what);

	buffer_release(&label);
	return (int)needed <= cols;
}

/* Where both do not fit, the note is left out, or else the place gives up its folder and unit. */
static void put_spot(struct pen *pen, const struct blind_spot *spot, bool needs_note)
{
	struct blind_spot place = *spot;
	struct buffer label = { 0 };
	int note_cols = (int)text_width(spot->what) + 2;
	bool fits = fits_one_row(spot, pen_room(pen));

	if (!fits && needs_note && spot->path)
		place = (struct blind_spot){ .path = path_basename(spot->path),
					     .line = spot->line };
	blind_spot_label(&label, &place);
	pen_put(pen, STYLE_PLAIN, "  ");
	if (!fits) {
		int label_cols = MIN((int)text_width(buffer_text(&label)), pen_room(pen) / 2);

		note_cols = needs_note ? MIN(note_cols, pen_room(pen) - label_cols) : 0;
	}
	pen_field(pen, STYLE_PLAIN, buffer_text(&label), pen_room(pen) - note_cols, ALIGN_LEFT);
	if (note_cols) {
		pen_put(pen, STYLE_PLAIN, " ");
		pen_prose(pen, STYLE_DIM, spot->what, pen_room(pen) - 1);
		pen_put(pen, STYLE_PLAIN, " ");
	}
	buffer_release(&label);
}

static void draw_all_spots(struct triage_state *state, const struct panel *panel)
{
	struct list *list = &state->blind;

	for (int i = 0, shown = list_place(list, panel->inside); i < shown; i++) {
		size_t row = list->top + (size_t)i;
		bool is_cursor = row == list->cursor;
		struct pen pen = pen_at(panel->inside, i);

		pen.style = is_cursor ? STYLE_REVERSE : STYLE_PLAIN;
		pen_put(&pen, STYLE_PLAIN, is_cursor ? glyph("›", ">") : " ");
		if (state->blind_rows[row].spot)
			put_spot(&pen, state->blind_rows[row].spot,
				 state->blind_rows[row].kind == BLIND_SURVIVED);
		else
			put_heading(&pen, &state->triage.blind, state->blind_rows[row].kind);
	}
}

static size_t rows_with(const struct blind_spots *blind, size_t spots_each)
{
	size_t rows = 0;

	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (blind->groups[kind].summary)
			rows += 1 + MIN(blind->groups[kind].count, spots_each);
	return rows;
}

/*
 * A survivor's note is its edit, without which those of one line look alike. So it goes on a second
 * row if need be, while there are rows to spare.
 */
static void draw_group(const struct blind_spots *blind, enum blind_kind kind, size_t most_spots,
		       struct rect *area, int *spare_rows)
{
	const struct blind_group *group = &blind->groups[kind];
	struct pen pen = pen_at(rect_take_top(area, 1), 0);

	pen_put(&pen, STYLE_PLAIN, " ");
	put_heading(&pen, blind, kind);
	for (size_t i = 0; i < MIN(group->count, most_spots); i++) {
		const struct blind_spot *spot = &group->spots[i];
		bool needs_note = kind == BLIND_SURVIVED;
		bool wraps = needs_note && *spare_rows > 0 && !fits_one_row(spot, area->width - 1);

		pen = pen_at(rect_take_top(area, 1), 0);
		pen_put(&pen, STYLE_PLAIN, " ");
		put_spot(&pen, spot, needs_note && !wraps);
		if (wraps) {
			pen = pen_at(rect_take_top(area, 1), 0);
			pen_put(&pen, STYLE_PLAIN, "     ");
			pen_prose(&pen, STYLE_DIM, spot->what, pen_room(&pen));
			--*spare_rows;
		}
	}
}

/* Every heading, each with as many spots as fit, so that no kind hides another. */
static void draw_overview(const struct blind_spots *blind, struct rect area)
{
	size_t spots_each = (size_t)area.height;

	while (spots_each && rows_with(blind, spots_each) > (size_t)area.height)
		spots_each--;

	int spare_rows = area.height - (int)rows_with(blind, spots_each);

	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (blind->groups[kind].summary)
			draw_group(blind, kind, spots_each, &area, &spare_rows);
}

void triage_draw_blind(struct app *app, const struct panel *unopened)
{
	struct triage_state *state = triage_state(app);
	struct panel panel = *unopened;

	panel_open(&panel);
	panel_title(&panel, STYLE_PLAIN, "Blind spots");
	if (!state->plan.comparison)
		return;

	struct pen footer = panel_footer(&panel);

	if (!state->blind.count) {
		draw_notice(panel.inside, state->plan.comparison->pair->churn->unit_count
						  ? "None known: some test runs every change."
						  : "None known: no code changed.");
	} else if (panel.is_focused) {
		draw_all_spots(state, &panel);
		panel_position(&panel, &state->blind);
	} else {
		draw_overview(&state->triage.blind, panel.inside);
		app_draw_hints(app, &footer, "blind-spots");
	}
}

enum { COLUMN_MARK, COLUMN_RANK, COLUMN_TEST, COLUMN_CHANGES, COLUMN_TIME, COLUMN_ELAPSED };

static void fill_mark(struct grid_cell *cell, const struct test_selection *selection, uint32_t test)
{
	enum rule_outcome rule_outcome = selection->rule_outcomes.by_test[test];

	if (rule_outcome == RULE_OUTCOME_ALWAYS) {
		cell->style = STYLE_ACCENT | STYLE_BOLD;
		buffer_puts(&cell->text, "pin");
	} else if (rule_outcome == RULE_OUTCOME_NEVER) {
		cell->style = STYLE_BAD | STYLE_BOLD;
		buffer_puts(&cell->text, "out");
	} else if (selection->selected[test]) {
		cell->style = STYLE_GOOD;
		buffer_puts(&cell->text, "run");
	}
}

static void fill_line(struct grid_cell *cell, const struct triage *triage, size_t column)
{
	struct left_out rest = triage_left_out(triage);

	cell->style = STYLE_WARN | STYLE_BOLD;
	if (column == COLUMN_MARK)
		buffer_puts(&cell->text, glyph("───", "---"));
	else if (column == COLUMN_TEST && rest.count)
		buffer_printf(&cell->text, "%zu test%s left out %s", rest.count, plural(rest.count),
			      glyph("↓", "v"));
	else if (column == COLUMN_TEST)
		buffer_puts(&cell->text, "nothing is left out");
}

static void fill_test(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct triage_state *state = data;
	const struct test_selection *selection = &state->triage.selection;
	const struct pair *pair = state->plan.comparison->pair;
	uint32_t test = state->rows[row].test;

	if (test == NO_INDEX) {
		fill_line(cell, &state->triage, column);
		return;
	}

	uint8_t flags = pair->suite.flags[test];
	size_t edits = sparse_row_size(&pair->test_changes, test);

	if (column == COLUMN_MARK) {
		fill_mark(cell, selection, test);
	} else if (column == COLUMN_RANK) {
		buffer_printf(&cell->text, "%u", state->plan.ranking.position[test] + 1);
	} else if (column == COLUMN_TEST) {
		cell_put_test(cell, pair->suite.names[test]);
	} else if (column == COLUMN_CHANGES && pair->estimate.is_estimated[test]) {
		buffer_printf(&cell->text, "~%zu", pair_estimated_edits(pair, test));
	} else if (column == COLUMN_CHANGES && !(flags & TEST_MEASURED)) {
		buffer_puts(&cell->text, "?");
	} else if (column == COLUMN_CHANGES) {
		cell->style = !edits			  ? STYLE_DIM
			      : selection->selected[test] ? STYLE_BOLD
							  : STYLE_WARN | STYLE_BOLD;
		buffer_printf(&cell->text, "%zu", edits);
	} else if (column == COLUMN_TIME) {
		buffer_printf(&cell->text, "%s%s", flags & TEST_TIMED ? "" : "~",
			      duration_text(pair->suite.seconds[test]).text);
	} else {
		buffer_puts(&cell->text, duration_text(state->rows[row].elapsed).text);
	}
}

void triage_draw_tests(struct app *app, const struct panel *panel)
{
	struct triage_state *state = triage_state(app);

	if (!state->plan.comparison) {
		panel_title(panel, STYLE_PLAIN, "Tests");
		app_draw_missing(app, panel->inside);
		return;
	}

	const struct strategy *strategy = state->plan.ranking.strategy;
	const char *lacks = pair_lacks(state->plan.comparison->pair, strategy);
	const struct grid_column columns[] = {
		[COLUMN_MARK] = { .width = 3 },
		[COLUMN_RANK] = { "#", digits_of(state->tests.count), .align = ALIGN_RIGHT },
		[COLUMN_TEST] = { "test", 24, .grows = true },
		[COLUMN_CHANGES] = { "changes", 7, .align = ALIGN_RIGHT, .minor = 1 },
		[COLUMN_TIME] = { "time", 8, .align = ALIGN_RIGHT },
		[COLUMN_ELAPSED] = { "done at", 8, .align = ALIGN_RIGHT, .minor = 2 },
	};
	struct grid grid = { columns, COUNT_OF(columns), panel->inside.height > 3, fill_test,
			     state };
	struct pen footer = panel_footer(panel);

	panel_title(panel, lacks ? STYLE_WARN : STYLE_PLAIN, "Tests, by %s%s%s", strategy->name,
		    lacks ? ", which " : "", lacks ? lacks : "");
	grid_draw(&grid, &state->tests, panel->inside, panel->is_focused);
	footer.end -= 2 * digits_of(state->tests.count) + (int)strlen("  of  ");
	app_draw_hints(app, &footer, "run export pin exclude dividing-line strategy-next");
}
