/* History's pane for one test: its record, its durations, and the tests that fail with it. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <string.h>

enum { LABEL_COLS = 8, SIDE_BY_SIDE_COLS = 76, FACT_ROWS = 5 };

/* The cycles that a column of a strip stands for. */
struct cycle_span {
	size_t first, end;
};

static struct cycle_span span_at(int column, int cols, size_t cycle_count)
{
	return (struct cycle_span){ (size_t)column * cycle_count / (size_t)cols,
				    (size_t)(column + 1) * cycle_count / (size_t)cols };
}

static struct pen labelled(struct rect area, int row, const char *label)
{
	struct pen pen = pen_at(area, row);

	pen_field(&pen, STYLE_DIM, label, LABEL_COLS, ALIGN_LEFT);
	return pen;
}

static int strip_cols(const struct history_view *state, const struct pen *pen)
{
	return (int)MIN((size_t)MAX(pen_room(pen), 0), state->cycles.count);
}

static void draw_verdicts(const struct history_view *state, const struct test_history *test_history,
			  struct pen pen)
{
	for (int i = 0, cols = strip_cols(state, &pen); i < cols; i++) {
		struct cycle_span part = span_at(i, cols, state->cycles.count);
		struct outcome_mark mark = history_mark(test_history, part.first, part.end);
		bool is_here =
			state->cycles.cursor >= part.first && state->cycles.cursor < part.end;

		pen.style = is_here ? STYLE_REVERSE : STYLE_PLAIN;
		pen_put(&pen, mark.style, mark.text);
	}
}

/* NAN if no run there was timed. */
static double longest_seconds(const struct test_history *test_history, struct cycle_span part)
{
	double most = NAN;

	for (size_t i = test_history_seek(test_history, part.first);
	     i < test_history->count && test_history->entries[i].cycle < part.end; i++)
		if (test_history->entries[i].verdict != VERDICT_SKIP)
			most = fmax(most, test_history->entries[i].seconds);
	return most;
}

static void draw_durations(const struct history_view *state,
			   const struct test_history *test_history, double most_seconds,
			   struct pen pen)
{
	static const char *const levels[][2] = { { "▁", "_" }, { "▂", "." }, { "▃", "," },
						 { "▄", "-" }, { "▅", "=" }, { "▆", "*" },
						 { "▇", "#" } };
	const int highest = COUNT_OF(levels) - 1;

	for (int i = 0, cols = strip_cols(state, &pen); i < cols; i++) {
		double seconds =
			longest_seconds(test_history, span_at(i, cols, state->cycles.count));
		double share = seconds > 0 ? seconds / most_seconds : 0;
		const char *const *level = levels[lround(share * highest)];

		pen_put(&pen, STYLE_ACCENT, isnan(seconds) ? " " : glyph(level[0], level[1]));
	}
}

static void draw_facts(const struct history_view *state, struct rect area)
{
	const struct test_record *record = &state->past->records[history_test(state)];
	const struct test_history *test_history = &state->past->test_histories[history_test(state)];
	double most_seconds =
		longest_seconds(test_history, (struct cycle_span){ 0, state->cycles.count });
	struct pen pen = labelled(area, 0, "failed");

	pen_printf(&pen, STYLE_PLAIN, "%zu of %zu run%s", record->failures, record->runs,
		   plural(record->runs));
	if (record->failures)
		pen_printf(&pen, STYLE_PLAIN, ", last in cycle %u", record->last_failure + 1);
	pen = labelled(area, 1, "flips");
	pen_printf(&pen, STYLE_PLAIN, "%s; %zu one-off%s, ",
		   history_share_text(record->flip_rate).text, record->one_offs,
		   plural(record->one_offs));
	pen_printf(&pen, record->flaky_runs ? STYLE_WARN | STYLE_BOLD : STYLE_PLAIN,
		   "%zu flaky run%s", record->flaky_runs, plural(record->flaky_runs));
	pen = labelled(area, 2, "takes");
	if (isnan(most_seconds))
		pen_put(&pen, STYLE_PLAIN, "never timed");
	else
		pen_printf(&pen, STYLE_PLAIN, "%s, at most %s",
			   duration_text(record->mean_seconds).text,
			   duration_text(most_seconds).text);
	draw_durations(state, test_history, most_seconds, labelled(area, 3, ""));
	draw_verdicts(state, test_history, labelled(area, 4, "record"));
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct history_view *state = data;
	const struct cofailing_test *cofailing = &state->cofailing_tests[row];

	if (column == 0)
		cell_put_test(cell, state->past->history.test_names[cofailing->test]);
	else if (column == 1)
		buffer_printf(&cell->text, "%zu", cofailing->together);
	else
		buffer_puts(&cell->text, history_share_text(cofailing->likeness).text);
}

void history_draw_record(struct app *app, const struct panel *panel)
{
	static const struct grid_column columns[] = {
		{ .title = "fails with", .width = 10, .grows = true },
		{ .title = "times", .width = 5, .align = ALIGN_RIGHT },
		{ .title = "alike", .width = 5, .align = ALIGN_RIGHT },
	};
	struct history_view *state = history_state(app);
	struct rect area = panel->inside;
	struct rect facts = area.width >= SIDE_BY_SIDE_COLS && area.height <= 2 * FACT_ROWS
				    ? rect_take_left(&area, area.width * 3 / 5 - 1)
				    : rect_take_top(&area, FACT_ROWS + 1);

	panel_title(panel, STYLE_PLAIN, "Test %s",
		    state->past->history.test_names[history_test(state)]);
	draw_facts(state, rect_inset(facts, 0, 1));
	if (!state->cofailure_list.count)
		draw_notice(area, "No other test fails with it.");
	else if (!rect_is_empty(area))
		grid_draw(&(struct grid){ columns, COUNT_OF(columns), true, fill_cell, state },
			  &state->cofailure_list, area, panel->is_focused);
}
