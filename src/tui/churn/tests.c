/* The tests that reach the selected unit, and for a declaration the functions that mention it. */
#include "config.h"

#include "view.h"

#include <stdlib.h>

enum { COLUMN_PLACE, COLUMN_MARK, COLUMN_NAME, COLUMN_EDITS, COLUMN_TIME };

enum { MOST_CHAIN_ROWS = 3 };

struct reaching_test_table {
	const struct pair *pair;
	const struct churn_unit *unit;
	const struct test_row *rows;
};

static const struct strategy_result *lead_of(const struct app *app)
{
	return &app->comparison->results[MIN(app->lead, app->comparison->result_count - 1)];
}

static int by_place(const void *left, const void *right)
{
	const struct test_row *a = left, *b = right;

	return a->place < b->place ? -1 : a->place > b->place;
}

static void add_tests(struct app *app, const struct sparse_matrix *tests, size_t row,
		      uint32_t mention, const uint32_t *edits)
{
	struct test_list_pane *pane = &churn_state(app)->tests;
	const struct strategy_result *lead = lead_of(app);
	size_t first = pane->rows.count, count = sparse_row_size(tests, row);

	for (size_t i = 0; i < count; i++) {
		uint32_t test = sparse_row(tests, row)[i];

		VEC_PUSH(pane->rows,
			 (struct test_row){ test, mention,
					    lead->lacks ? test : lead->ranking.position[test],
					    edits[test], SIZE_MAX });
	}
	if (count)
		qsort(pane->rows.items + first, count, sizeof *pane->rows.items, by_place);
}

static void add_estimated_tests(struct app *app, uint32_t unit)
{
	const struct pair *pair = app->comparison->pair;
	const struct sparse_matrix *tests = &pair->references.unit_tests;
	struct test_list_pane *pane = &churn_state(app)->tests;
	const struct strategy_result *lead = lead_of(app);
	size_t first = pane->rows.count;

	for (size_t cell = tests->start[unit]; cell < tests->start[unit + 1]; cell++) {
		uint32_t test = tests->items[cell];

		if (pair_estimates_reach(pair, cell))
			VEC_PUSH(pane->rows,
				 (struct test_row){
					 .test = test,
					 .mention = NO_INDEX,
					 .place = lead->lacks ? test : lead->ranking.position[test],
					 .chain = cell });
	}
	if (pane->rows.count > first)
		qsort(pane->rows.items + first, pane->rows.count - first, sizeof *pane->rows.items,
		      by_place);
}

static void add_rows(struct app *app, uint32_t index)
{
	const struct pair *pair = app->comparison->pair;
	const struct churn_unit *unit = &pair->churn->units[index];
	uint32_t *edits = xcalloc(pair->suite.count, sizeof *edits);

	for (size_t edit = unit->first_edit; edit < unit->first_edit + unit->edit_count; edit++)
		for (size_t i = 0; i < sparse_row_size(&pair->edit_tests, edit); i++)
			edits[sparse_row(&pair->edit_tests, edit)[i]]++;
	add_tests(app, &pair->unit_tests, index, NO_INDEX, edits);
	add_estimated_tests(app, index);
	for (uint32_t mention = 0; mention < pair->mention_count; mention++) {
		if (pair->mentions[mention].unit != index)
			continue;
		VEC_PUSH(churn_state(app)->tests.rows, (struct test_row){ .test = NO_INDEX,
									  .mention = mention,
									  .chain = SIZE_MAX });
		add_tests(app, &pair->mention_tests, mention, mention, edits);
	}
	free(edits);
}

void unit_tests_build(struct app *app)
{
	struct test_list_pane *pane = &churn_state(app)->tests;

	pane->rows.count = 0;
	if (changes_unit(app) != NO_INDEX)
		add_rows(app, changes_unit(app));
	list_set_count(&pane->list, pane->rows.count);
}

const struct test_row *unit_tests_selected(struct app *app)
{
	const struct test_list_pane *pane = &churn_state(app)->tests;

	return pane->rows.count ? &pane->rows.items[pane->list.cursor] : NULL;
}

void unit_tests_text(struct buffer *out, struct app *app, size_t index)
{
	const struct test_row *row = &churn_state(app)->tests.rows.items[index];
	const struct pair *pair = app->comparison->pair;

	buffer_puts(out, row->test == NO_INDEX ? pair->mentions[row->mention].function
					       : pair->suite.names[row->test]);
}

void unit_tests_moved(struct app *app)
{
	const struct test_row *row = unit_tests_selected(app);

	if (row && row->test != NO_INDEX)
		app_select_test(app, app->comparison->pair->suite.names[row->test]);
}

void unit_tests_open(struct app *app)
{
	const struct test_row *row = unit_tests_selected(app);

	if (row && row->test != NO_INDEX)
		app_jump(app, view_table[VIEW_COMPARE],
			 app->comparison->pair->suite.names[row->test], NO_INDEX);
	else if (row)
		app_say(app, "This function mentions the unit. Key %s opens it in the editor.",
			app_key(app, "edit").text);
}

static void fill_mention(struct grid_cell *cell, const struct pair *pair, uint32_t index)
{
	const struct mention *mention = &pair->mentions[index];

	cell->style = STYLE_ACCENT | STYLE_BOLD;
	buffer_printf(&cell->text, "mentioned in %s%s", mention->function,
		      sparse_row_size(&pair->mention_tests, index) ? "" : " (no known test)");
	buffer_printf(&cell->note, "%s:%u", path_basename(mention->path), mention->line);
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t index, size_t column)
{
	const struct reaching_test_table *shown = data;
	const struct test_row *row = &shown->rows[index];
	const struct suite *suite = &shown->pair->suite;

	if (row->test == NO_INDEX) {
		if (column == COLUMN_NAME)
			fill_mention(cell, shown->pair, row->mention);
	} else if (column == COLUMN_PLACE) {
		buffer_printf(&cell->text, "%u", row->place + 1);
	} else if (column == COLUMN_MARK && suite->flags[row->test] & TEST_FAILS) {
		cell->style = STYLE_BAD | STYLE_BOLD;
		buffer_puts(&cell->text, glyph("✗", "x"));
	} else if (column == COLUMN_NAME) {
		buffer_puts(&cell->text, row->mention == NO_INDEX ? "" : " ");
		cell_put_test(cell, suite->names[row->test]);
	} else if (column == COLUMN_EDITS && row->chain != SIZE_MAX) {
		buffer_puts(&cell->text, "~");
	} else if (column == COLUMN_EDITS && row->mention == NO_INDEX) {
		buffer_printf(&cell->text, "%u/%zu", row->edits, shown->unit->edit_count);
	} else if (column == COLUMN_TIME) {
		buffer_puts(&cell->text, suite->flags[row->test] & TEST_TIMED
						 ? duration_text(suite->seconds[row->test]).text
						 : "?");
	}
}

static const char *why_none(enum reach reach)
{
	static const char *const reasons[] = {
		[REACH_NONE] = "No test reaches this unit: its file was measured, and none ran it.",
		[REACH_OUTSIDE] = "Unknown: this is a declaration, or runs outside any test, so "
				  "coverage cannot tell which tests depend on it.",
		[REACH_NEW] = "Unknown: this unit is new, so no coverage has seen it.",
		[REACH_UNMEASURED] = "Unknown: its file has no coverage, or it came after the "
				     "coverage was recorded.",
	};

	return reasons[reach];
}

/* Takes the bottom of the area, for the chain by which a row's test is estimated to reach the unit.
 */
static void draw_chain(struct rect *area, const struct pair *pair, const struct test_row *row)
{
	struct rect rows = rect_take_bottom(area, MIN(area->height / 3, MOST_CHAIN_ROWS));
	struct buffer text = { 0 };

	if (row->chain == SIZE_MAX)
		return;
	buffer_puts(&text, "~ ");
	chain_describe(&text, &pair->references, row->chain, glyph(" → ", " -> "));
	draw_paragraph(rows, STYLE_ACCENT, text.data);
	buffer_release(&text);
}

void unit_tests_draw(struct app *app, const struct panel *panel)
{
	struct test_list_pane *pane = &churn_state(app)->tests;
	uint32_t index = changes_unit(app);

	if (index == NO_INDEX) {
		panel_title(panel, STYLE_PLAIN, "Tests");
		return;
	}

	const struct pair *pair = app->comparison->pair;
	const struct strategy_result *lead = lead_of(app);
	struct reaching_test_table shown = { pair, &pair->churn->units[index], pane->rows.items };
	int edits_cols = MAX(2 * digits_of(shown.unit->edit_count) + 1, 5);
	const struct grid_column columns[] = {
		[COLUMN_PLACE] = { "#", lead->lacks ? 0 : digits_of(pair->suite.count),
				   .align = ALIGN_RIGHT },
		[COLUMN_MARK] = { "", pair->faults.row_count > 0 },
		[COLUMN_NAME] = { "test", 24, .grows = true },
		[COLUMN_EDITS] = { "edits",
				   pair->unit_reach[index] == REACH_TESTED ? edits_cols : 0,
				   .align = ALIGN_RIGHT },
		[COLUMN_TIME] = { "time", 7, .align = ALIGN_RIGHT, .minor = 1 },
	};
	struct grid grid = { columns, COUNT_OF(columns), true, fill_cell, &shown };
	bool has_estimates = sparse_row_size(&pair->estimate.unit_tests, index);
	struct rect area = panel->inside;

	panel_title(panel, STYLE_PLAIN, "%s of %s",
		    has_estimates && pair->unit_reach[index] != REACH_TESTED ? "Estimated tests"
									     : "Tests",
		    shown.unit->name);
	if (!pane->rows.count) {
		draw_notice(panel->inside,
			    !pair->coverage.present && pair->estimate.test_count
				    ? "Unknown: there is no coverage, and the source shows no "
				      "likely way from a test to this unit."
				    : why_none(pair->unit_reach[index]));
		return;
	}
	if (has_estimates)
		draw_chain(&area, pair, unit_tests_selected(app));
	grid_draw(&grid, &pane->list, area, panel->is_focused);
	if (!lead->lacks) {
		char *text = xformat("# is the place in %s", lead->label);

		churn_footer(panel, &pane->list, STYLE_PLAIN, text);
		free(text);
	}
}
