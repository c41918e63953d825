/* History's pane for one cycle: the strategies' orders side by side. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <string.h>

enum { LEAST_ORDER_COLS = 25, GAP_COLS = 1 };
enum { COLUMN_PLACE, COLUMN_MARK, COLUMN_TEST, COLUMN_TIME };

struct shown_order {
	const struct history *history;
	const struct cycle *cycle;
	const struct replay_order *order;
};

static struct shown_order order_of(const struct history_view *state,
				   const struct replayed_strategy *entry)
{
	const struct history *history = &state->past->history;
	size_t cycle = state->cycles.cursor;

	return (struct shown_order){ history, &history->cycles[cycle],
				     &entry->score->orders[cycle] };
}

static const struct test_run *run_at(const struct shown_order *shown, size_t row)
{
	return &shown->cycle->runs[shown->order->runs[row]];
}

const struct test_run *history_run_at(const struct history_view *state, size_t row)
{
	if (!state->chosen->score || row >= state->order_rows.count)
		return NULL;

	struct shown_order shown = order_of(state, state->chosen);

	return run_at(&shown, row);
}

void history_next_failure_in_order(struct app *app)
{
	struct history_view *state = history_state(app);
	struct list *rows = &state->order_rows;

	for (size_t i = 1; i <= rows->count; i++) {
		size_t row = (rows->cursor + i) % rows->count;
		const struct test_run *run = history_run_at(state, row);

		if (run && run->verdict == VERDICT_FAIL) {
			rows->cursor = row;
			return;
		}
	}
	app_say(app, "No test fails in this cycle.");
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct shown_order *shown = data;
	const struct test_run *run = run_at(shown, row);
	bool fails = run->verdict == VERDICT_FAIL, ran = row < shown->order->ran_count;

	cell->style = fails ? STYLE_BAD | STYLE_BOLD : ran ? STYLE_PLAIN : STYLE_DIM;
	if (column == COLUMN_PLACE && ran)
		buffer_printf(&cell->text, "%zu", row + 1);
	else if (column == COLUMN_PLACE)
		buffer_puts(&cell->text, "out");
	else if (column == COLUMN_MARK)
		buffer_puts(&cell->text, fails ? glyph("✗", "x") : "");
	else if (column == COLUMN_TEST)
		cell_put_test(cell, shown->history->test_names[run->test]);
	else
		buffer_puts(&cell->text, duration_text(run->seconds).text);
}

static size_t failures_between(const struct shown_order *shown, size_t first, size_t end)
{
	size_t count = 0;

	for (size_t row = first; row < end; row++)
		count += run_at(shown, row)->verdict == VERDICT_FAIL;
	return count;
}

/* The whole order on one line, so that failures far down the list show too. */
static void draw_overview(const struct shown_order *shown, struct pen pen)
{
	size_t count = shown->order->count, cols = MIN((size_t)MAX(pen_room(&pen), 0), count);

	for (size_t i = 0; i < cols; i++) {
		size_t first = i * count / cols, end = (i + 1) * count / cols;

		if (failures_between(shown, first, end))
			pen_put(&pen, STYLE_BAD | STYLE_BOLD, glyph("✗", "x"));
		else if (first < shown->order->ran_count)
			pen_put(&pen, STYLE_PLAIN, glyph("━", "="));
		else
			pen_put(&pen, STYLE_DIM, glyph("·", "."));
	}
}

static void draw_findings(const struct shown_order *shown, size_t failures, struct pen pen)
{
	const struct replay_order *order = shown->order;
	size_t found = failures_between(shown, 0, order->ran_count), first = 0;

	while (found && run_at(shown, first)->verdict != VERDICT_FAIL)
		first++;
	if (order->ran_count < order->count && failures)
		pen_printf(&pen, found < failures ? STYLE_WARN : STYLE_PLAIN,
			   "ran %zu, found %zu of %zu", order->ran_count, found, failures);
	else if (order->ran_count < order->count)
		pen_printf(&pen, STYLE_PLAIN, "ran %zu", order->ran_count);
	else if (found)
		pen_printf(&pen, STYLE_PLAIN, "first failure at %zu", first + 1);
}

static void draw_absence(struct app *app, const struct replayed_strategy *entry, struct rect area)
{
	struct buffer text = { 0 };

	if (!history_explain_wait(&text, app, entry))
		buffer_puts(&text,
			    entry->problem ? entry->problem : glyph("Replaying…", "Replaying..."));
	draw_notice(area, text.data);
	buffer_release(&text);
}

static void draw_order(struct app *app, const struct replayed_strategy *entry, struct rect area,
		       bool is_focused)
{
	struct history_view *state = history_state(app);
	enum replay_measure measure = history_measure(state)->measure;
	size_t cycle = state->cycles.cursor;
	bool is_chosen = entry == state->chosen;
	struct rect head = rect_inset(rect_take_top(&area, 3), 0, 1);
	struct pen pen = pen_at(head, 0);

	pen_printf(&pen,
		   history_style(state, entry) | (is_chosen ? STYLE_BOLD | STYLE_UNDERLINE : 0),
		   "%c %s", history_letter(state, entry), entry->strategy->name);
	if (!entry->score) {
		draw_absence(app, entry, area);
		return;
	}

	struct shown_order shown = order_of(state, entry);
	struct list unselected = { .count = state->order_rows.count, .cursor = SIZE_MAX };
	const struct grid_column columns[] = {
		[COLUMN_PLACE] = { .width = MAX(digits_of(shown.order->count), 3),
				   .align = ALIGN_RIGHT },
		[COLUMN_MARK] = { .width = 1 },
		[COLUMN_TEST] = { .width = 20, .grows = true },
		[COLUMN_TIME] = { .width = 7, .align = ALIGN_RIGHT, .minor = 1 },
	};

	pen_field(&pen, replayed_strategy_is_stale(entry) ? STYLE_DIM : STYLE_BOLD,
		  history_score_text(measure, entry->score->by_cycle[measure][cycle]).text,
		  pen_room(&pen), ALIGN_RIGHT);
	draw_findings(&shown, state->past->totals[cycle].failures, pen_at(head, 1));
	draw_overview(&shown, pen_at(head, 2));
	list_place(&state->order_rows, area);
	unselected.top = state->order_rows.top;
	grid_draw(&(struct grid){ columns, COUNT_OF(columns), false, fill_cell, &shown },
		  is_chosen ? &state->order_rows : &unselected, area, is_focused);
}

void history_draw_orders(struct app *app, const struct panel *panel)
{
	struct history_view *state = history_state(app);
	struct rect area = panel->inside;
	size_t places[MOST_STRATEGIES], count = 0, chosen = 0;
	size_t fitting = (size_t)MAX(area.width / LEAST_ORDER_COLS, 1);

	for (size_t i = 0; i < MOST_STRATEGIES; i++) {
		state->order_areas[i] = (struct rect){ 0 };
		chosen = &state->strategies[i] == state->chosen ? count : chosen;
		if (state->strategies[i].strategy)
			places[count++] = i;
	}

	size_t shown = MIN(fitting, count), first = chosen < shown ? 0 : chosen + 1 - shown;

	for (size_t i = 0; i < shown; i++) {
		size_t place = places[first + i];

		state->order_areas[place] = rect_take_left(&area, area.width / (int)(shown - i));

		struct rect column = state->order_areas[place];

		rect_take_right(&column, i + 1 < shown ? GAP_COLS : 0);
		draw_order(app, &state->strategies[place], column, panel->is_focused);
	}
	state->order_rows.area.x = panel->inside.x;
	state->order_rows.area.width = panel->inside.width;
	panel_title(panel, STYLE_PLAIN, "Cycle %zu: orders and their %s", state->cycles.cursor + 1,
		    history_measure(state)->title);
	if (shown < count) {
		struct pen footer = panel_footer(panel);

		pen_printf(&footer, STYLE_PLAIN, " %s %s for %zu more ", app_key(app, "left").text,
			   app_key(app, "right").text, count - shown);
	}
}
