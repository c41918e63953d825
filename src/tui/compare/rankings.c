/* Compare's rankings, side by side. */
#include "config.h"

#include "view.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_RANKING_COLS = 56, ROOMY_NAME_COLS = 34 };

static const double MOVED_SECONDS = 1.5;

enum {
	COLUMN_RANK,
	COLUMN_MARK,
	COLUMN_NAME,
	COLUMN_CHANGED,
	COLUMN_DELETED,
	COLUMN_UNCHANGED,
	COLUMN_DIVERSITY,
	COLUMN_TIME,
	COLUMN_ELSEWHERE,
};

struct ranking_table {
	const struct comparison *comparison;
	const struct strategy_result *result;
	const struct strategy_result *other; /* that it is compared with, or NULL */
	uint32_t selected, unit;
	size_t shared_bytes; /* at the start of every name */
	bool shows_moves, is_of_matrices;
};

static bool reaches_unit(const struct pair *pair, uint32_t test, uint32_t unit)
{
	const struct sparse_matrix *units =
		pair->estimate.is_estimated[test] ? &pair->estimate.test_units : &pair->test_units;

	for (size_t i = 0; unit != NO_INDEX && i < sparse_row_size(units, test); i++)
		if (sparse_row(units, test)[i] == unit)
			return true;
	return false;
}

/* How many places the test has just risen. */
static long rise_of(const struct ranking_table *table, uint32_t test)
{
	const struct strategy_result *result = table->result;

	return table->shows_moves && result->earlier_position
		       ? (long)result->earlier_position[test] - (long)result->ranking.position[test]
		       : 0;
}

static void fill_mark(struct grid_cell *cell, const struct ranking_table *table, uint32_t test)
{
	const struct pair *pair = table->comparison->pair;
	long rise = rise_of(table, test);

	if (rise) {
		cell->style = (rise > 0 ? STYLE_GOOD : STYLE_WARN) | STYLE_BOLD;
		buffer_puts(&cell->text, rise > 0 ? glyph("↑", "^") : glyph("↓", "v"));
	} else if (reaches_unit(pair, test, table->unit)) {
		cell->style = STYLE_ACCENT | STYLE_BOLD;
		buffer_puts(&cell->text, pair->estimate.is_estimated[test] ? "~" : glyph("•", "*"));
	} else if (pair->suite.flags[test] & TEST_FAILS) {
		cell->style = STYLE_BAD | STYLE_BOLD;
		buffer_puts(&cell->text, glyph("✗", "x"));
	} else if (pair->suite.flags[test] & TEST_NEW) {
		cell->style = STYLE_GOOD;
		buffer_puts(&cell->text, "+");
	}
}

static void fill_name(struct grid_cell *cell, const struct ranking_table *table, uint32_t test)
{
	const struct suite *suite = &table->comparison->pair->suite;
	long rise = rise_of(table, test);

	cell_put_test(cell, suite->names[test] + table->shared_bytes);
	if (rise)
		cell->style = rise > 0 ? STYLE_GOOD : STYLE_WARN;
	else if (suite->flags[test] & TEST_FAILS)
		cell->style = STYLE_BAD;
	if (test == table->selected)
		cell->style |= STYLE_BOLD | STYLE_UNDERLINE;
}

static void fill_count(struct grid_cell *cell, const struct ranking_table *table, uint32_t test,
		       size_t column)
{
	const struct unit_counts *all = &table->comparison->weighted->counts;
	const uint32_t *counts = column == COLUMN_DELETED     ? all->deleted
				 : column == COLUMN_UNCHANGED ? all->unchanged
							      : all->changed;
	const struct pair *pair = table->comparison->pair;
	bool is_estimate = pair->estimate.is_estimated[test];

	/* One mark says that nothing is known of the test. */
	if (!is_estimate && !(pair->suite.flags[test] & TEST_MEASURED)) {
		buffer_puts(&cell->text, column == COLUMN_CHANGED ? "?" : "");
		return;
	}
	buffer_puts(&cell->text, is_estimate ? "~" : "");
	cell->style = counts[test] ? STYLE_PLAIN : STYLE_DIM;
	if (column == COLUMN_DIVERSITY && counts[test])
		buffer_printf(&cell->text, "%.*f",
			      all->diversity[test] < 9.995 ? 2 : all->diversity[test] < 99.95,
			      all->diversity[test]);
	else
		buffer_printf(&cell->text, "%u", counts[test]);
}

/* The test's move from the other ranking: up means that this one runs it sooner. */
static void fill_elsewhere(struct grid_cell *cell, const struct ranking_table *table, uint32_t test)
{
	long gain = (long)table->other->ranking.position[test] -
		    (long)table->result->ranking.position[test];

	cell->style = gain > 0 ? STYLE_GOOD : gain < 0 ? STYLE_WARN : STYLE_DIM;
	if (gain)
		buffer_printf(&cell->text, "%s%ld", gain > 0 ? glyph("▲", "+") : glyph("▼", "-"),
			      labs(gain));
	else
		buffer_puts(&cell->text, "=");
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct ranking_table *table = data;
	const struct suite *suite = &table->comparison->pair->suite;
	uint32_t test = table->result->ranking.order[row];

	if (column == COLUMN_RANK)
		buffer_printf(&cell->text, "%zu", row + 1);
	else if (column == COLUMN_MARK)
		fill_mark(cell, table, test);
	else if (column == COLUMN_NAME)
		fill_name(cell, table, test);
	else if (column == COLUMN_ELSEWHERE)
		fill_elsewhere(cell, table, test);
	else if (column != COLUMN_TIME)
		fill_count(cell, table, test, column);
	else
		buffer_puts(&cell->text, suite->flags[test] & TEST_TIMED
						 ? duration_text(suite->seconds[test]).text
						 : "?");
}

/* 0 while the counts are not loaded, which leaves their column out. */
static int count_cols(const struct pair *pair, const uint32_t *counts)
{
	int cols = 0;

	for (size_t test = 0; counts && test < pair->suite.count; test++)
		cols = MAX(cols, digits_of(counts[test]) + pair->estimate.is_estimated[test]);
	return cols;
}

static struct grid_column number_column(const char *title, int width, int minor)
{
	return (struct grid_column){ title, width, .align = ALIGN_RIGHT, .minor = minor };
}

static void draw_table(const struct ranking_table *table, struct list *rows,
		       const struct panel *panel)
{
	const struct pair *pair = table->comparison->pair;
	const struct unit_counts *counts = &table->comparison->weighted->counts;
	size_t tests = pair->suite.count, last = rows->top + (size_t)panel->inside.height;
	int cols = panel->inside.width;
	/* The marks of estimates take room, which minor columns give up, not the names. */
	int least_name_cols = pair->estimate.test_count ? 18 : 12;
	char versus[] = "vs ?";
	struct grid_column columns[COLUMN_ELSEWHERE + 1] = {
		[COLUMN_RANK] = number_column("#", digits_of(MIN(tests, last)), 0),
		[COLUMN_MARK] = { "", 1 },
		[COLUMN_NAME] = { "test", CLAMP(cols - 28, least_name_cols, ROOMY_NAME_COLS),
				  .grows = true },
	};

	if (table->is_of_matrices && pair->coverage.present) {
		columns[COLUMN_UNCHANGED] =
			number_column("items", MAX(count_cols(pair, counts->unchanged), 5), 1);
	} else if (pair_has_reach(pair)) {
		const struct strategy *strategy = table->result->strategy;

		columns[COLUMN_CHANGED] = number_column("c", count_cols(pair, counts->changed), 1);
		columns[COLUMN_DELETED] = number_column("d", count_cols(pair, counts->deleted), 4);
		columns[COLUMN_UNCHANGED] =
			number_column("u", count_cols(pair, counts->unchanged), 3);
		/* Only beside the strategies that put this sum in the place of c. */
		if (strategy->uses_kernel && strategy->needs & NEEDS_CHANGE && counts->changed)
			columns[COLUMN_DIVERSITY] =
				number_column("div.", 4 + (pair->estimate.test_count > 0), 1);
	}
	if (pair->suite.timed_count && (cols >= LEAST_RANKING_COLS - 2 || !pair_has_reach(pair)))
		columns[COLUMN_TIME] = number_column("time", 7, 5);
	if (table->other) {
		*strchr(versus, '?') =
			comparison_series(table->comparison, table->other, false).letter;
		columns[COLUMN_ELSEWHERE] = number_column(versus, MAX(digits_of(tests) + 1, 4), 2);
	}
	grid_draw(&(struct grid){ columns, COUNT_OF(columns), true, fill_cell, table }, rows,
		  panel->inside, panel->is_focused);
}

/* The length of the folder or package prefix that all test names share, which is not shown. */
static size_t shared_start(const struct suite *suite)
{
	const char *first = suite->names[0];
	size_t length = strlen(first);

	for (size_t test = 1; test < suite->count && length; test++) {
		size_t same = 0;

		while (same < length && suite->names[test][same] == first[same])
			same++;
		length = same;
	}
	while (length && !(strchr("/.:#", first[length - 1]) && first[length]))
		length--;
	return suite->count > 1 ? length : 0;
}

/* The leading ranking is compared with its neighbour on the screen. */
static const struct strategy_result *other_result(struct app *app,
						  const struct strategy_result *result)
{
	const struct comparison *comparison = app->comparison;

	for (size_t i = 0; i < comparison->result_count; i++) {
		const struct strategy_result *other =
			&comparison->results[(compare_state(app)->first_shown + i) %
					     comparison->result_count];

		if (other != result && !other->lacks)
			return other;
	}
	return NULL;
}

static void draw_result(struct app *app, struct ranking_table *table, struct panel *panel)
{
	struct compare_state *state = compare_state(app);
	const struct strategy_result *result = table->result;
	struct series series = comparison_series(table->comparison, result, false);
	bool leads = result == app_lead(app);
	struct list rows = state->rows;

	panel->is_focused = panel->is_focused && leads;
	panel_open(panel);
	panel_title(panel, series.style | (leads ? STYLE_BOLD : 0), "%c %s", series.letter,
		    series.label);
	if (result->lacks) {
		char *why = xformat("%s %s.", result->label, result->lacks);

		draw_notice(panel->inside, why);
		free(why);
		return;
	}
	table->other = leads ? other_result(app, result) : NULL;
	rows.cursor = leads ? rows.cursor : SIZE_MAX;
	draw_table(table, &rows, panel);
	struct pen footer = panel_footer(panel);

	footer.end -= leads ? 2 * digits_of(rows.count) + (int)strlen("  of  ") : 0;
	if (leads)
		app_draw_hints(app, &footer, "open find strategy-next test-changes");
	else if (table->selected != NO_INDEX)
		pen_printf(&footer, STYLE_PLAIN, " the selected test is #%u here ",
			   result->ranking.position[table->selected] + 1);
	panel_position(panel, &rows);
}

static void scroll_results(struct app *app, int cols)
{
	struct compare_state *state = compare_state(app);
	size_t count = app->comparison->result_count;
	size_t lead = (size_t)(app_lead(app) - app->comparison->results);
	size_t shown = MIN(count, (size_t)MAX(cols / LEAST_RANKING_COLS, cols >= 64 ? 2 : 1));

	state->first_shown = MIN(MIN(state->first_shown, lead), count - shown);
	if (lead >= state->first_shown + shown)
		state->first_shown = lead + 1 - shown;
	state->shown_count = shown;
}

/* Names, in the top border, the rankings that there is no room for. */
static void draw_hidden(struct app *app, struct rect frame)
{
	const struct comparison *comparison = app->comparison;
	size_t first = compare_state(app)->first_shown, shown = compare_state(app)->shown_count;
	size_t hidden = comparison->result_count - shown;
	struct pen pen = pen_at(rect_inset(frame, 0, 1), 0);

	if (!hidden)
		return;
	pen.x = pen.end - (int)(strlen(" also ") + 2 * hidden);
	pen_put(&pen, STYLE_PLAIN, " also ");
	for (size_t i = 0; i < comparison->result_count; i++) {
		struct series series =
			comparison_series(comparison, &comparison->results[i], false);

		if (i < first || i >= first + shown)
			pen_printf(&pen, series.style | STYLE_BOLD, "%c ", series.letter);
	}
}

void compare_draw_rankings(struct app *app, const struct panel *whole)
{
	struct compare_state *state = compare_state(app);
	const struct comparison *comparison = app->comparison;
	struct rect area = whole->frame, body = rect_inset(area, 1, 1);
	struct panel panel = *whole;

	if (!comparison || !comparison->pair->suite.count) {
		panel_open(&panel);
		panel_title(&panel, STYLE_PLAIN, "Rankings");
		app_draw_missing(app, panel.inside);
		return;
	}
	rect_take_top(&body, 1);
	list_place(&state->rows, body);

	const struct strategy_result *lead = app_lead(app);
	struct ranking_table table = {
		.comparison = comparison,
		.selected = lead->lacks ? NO_INDEX : lead->ranking.order[state->rows.cursor],
		.unit = state->unit,
		.is_of_matrices = app_has_matrices(app),
		.shared_bytes = shared_start(&comparison->pair->suite),
		.shows_moves = clock_seconds() < comparison->arrived + MOVED_SECONDS,
	};

	scroll_results(app, area.width);
	for (size_t i = 0, shown = state->shown_count; i < shown; i++) {
		table.result = &comparison->results[state->first_shown + i];
		if (table.shows_moves && table.result->earlier_position)
			app_wake_at(app, comparison->arrived + MOVED_SECONDS);
		panel = *whole;
		panel.frame = rect_take_left(&area, area.width / (int)(shown - i));
		draw_result(app, &table, &panel);
	}
	draw_hidden(app, whole->frame);
}
