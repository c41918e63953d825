/* History's grid of tests by cycles. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_COLS = 12, MOST_NAME_COLS = 44, TICK_CYCLES = 10 };

/* When one column covers several runs, it shows the outcome that comes last in this list. */
enum grid_outcome { ABSENT, SKIPPED, PASSED, FLAKY_PASS, FLAKY_FAILURE, FAILED };

static const struct {
	const char *unicode, *ascii, *name;
	unsigned style;
} outcomes[] = {
	[ABSENT] = { " ", " ", NULL, STYLE_PLAIN },
	[SKIPPED] = { "-", "-", "skip", STYLE_DIM },
	[PASSED] = { "·", ".", "pass", STYLE_GOOD },
	[FLAKY_PASS] = { "~", "~", "flaky pass", STYLE_WARN | STYLE_BOLD },
	[FLAKY_FAILURE] = { "!", "!", "flaky fail", STYLE_WARN | STYLE_BOLD },
	[FAILED] = { "✗", "x", "fail", STYLE_BAD | STYLE_BOLD },
};

static const char *const sort_names[] = {
	[SORT_FAILURES] = "failures",
	[SORT_FLIPS] = "flip rate",
	[SORT_LAST_FAILURE] = "last failure",
	[SORT_TIME] = "duration",
	[SORT_NAME] = "name",
};

static enum grid_outcome outcome_of(const struct test_history_entry *entry)
{
	if (entry->verdict == VERDICT_FAIL)
		return entry->flaky ? FLAKY_FAILURE : FAILED;
	return entry->verdict == VERDICT_SKIP ? SKIPPED : entry->flaky ? FLAKY_PASS : PASSED;
}

static struct outcome_mark mark_of(enum grid_outcome outcome)
{
	return (struct outcome_mark){ glyph(outcomes[outcome].unicode, outcomes[outcome].ascii),
				      outcomes[outcome].style };
}

struct outcome_mark history_mark(const struct test_history *test_history, size_t first, size_t end)
{
	enum grid_outcome most = ABSENT;

	for (size_t i = test_history_seek(test_history, first);
	     i < test_history->count && test_history->entries[i].cycle < end; i++)
		most = MAX(most, outcome_of(&test_history->entries[i]));
	return mark_of(most);
}

struct sorted_test {
	double weight;
	const char *name;
	uint32_t test;
};

static double weight_of(const struct test_record *record, enum test_sort sort)
{
	const double weights[SORT_COUNT] = {
		[SORT_FAILURES] = (double)record->failures,
		[SORT_FLIPS] = record->flip_rate,
		[SORT_LAST_FAILURE] = record->failures ? (double)record->last_failure : NAN,
		[SORT_TIME] = record->mean_seconds,
	};

	return fmax(weights[sort], -1);
}

static int compare_tests(const void *left, const void *right)
{
	const struct sorted_test *a = left, *b = right;

	return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : strcmp(a->name, b->name);
}

/* Tests that only coverage knows are left out. */
void history_sort_tests(struct history_view *state)
{
	const struct stored_cycles *past = state->past;
	struct sorted_test *all = xcalloc(past->history.test_count, sizeof *all);
	size_t count = 0;

	for (uint32_t test = 0; test < past->history.test_count; test++)
		if (past->test_histories[test].count)
			all[count++] =
				(struct sorted_test){ weight_of(&past->records[test], state->sort),
						      past->history.test_names[test], test };
	qsort(all, count, sizeof *all, compare_tests);
	for (size_t i = 0; i < count; i++)
		state->sorted_tests[i] = all[i].test;
	state->tests.cursor = 0;
	list_set_count(&state->tests, count);
	free(all);
}

void history_next_sort(struct app *app)
{
	struct history_view *state = history_state(app);

	if (!state->past)
		return;
	state->sort = (state->sort + 1) % SORT_COUNT;
	history_sort_tests(state);
	history_take_test(app);
	app_focus(app, "grid");
}

uint32_t history_test(const struct history_view *state)
{
	return state->sorted_tests[state->tests.cursor];
}

void history_find_cofailing_tests(struct history_view *state)
{
	const struct stored_cycles *past = state->past;

	arena_release(&state->cofailure_arena);
	state->cofailure_list =
		(struct list){ .count = records_cofailing_tests(
				       &state->cofailing_tests, &past->history, past->records,
				       history_test(state), &state->cofailure_arena) };
}

void history_take_test(struct app *app)
{
	struct history_view *state = history_state(app);

	history_find_cofailing_tests(state);
	app_select_test(app, state->past->history.test_names[history_test(state)]);
}

bool history_show_test(struct app *app, const char *name)
{
	struct history_view *state = history_state(app);

	for (size_t row = 0; name && row < state->tests.count; row++) {
		if (strcmp(state->past->history.test_names[state->sorted_tests[row]], name) == 0) {
			state->tests.cursor = row;
			history_take_test(app);
			return true;
		}
	}
	return false;
}

void history_next_failure_of_test(struct app *app)
{
	const struct history_view *state = history_state(app);
	const struct test_history *test_history = &state->past->test_histories[history_test(state)];
	size_t start = test_history_seek(test_history, state->cycles.cursor + 1);

	for (size_t i = 0; i < test_history->count; i++) {
		const struct test_history_entry *entry =
			&test_history->entries[(start + i) % test_history->count];

		if (entry->verdict == VERDICT_FAIL) {
			history_select_cycle(app, entry->cycle);
			return;
		}
	}
	app_say(app, "This test has never failed.");
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct history_view *state = data;
	uint32_t test = state->sorted_tests[row];
	const struct test_record *record = &state->past->records[test];

	if (column == 0)
		cell_put_test(cell, state->past->history.test_names[test]);
	else if (column == 1)
		buffer_printf(&cell->text, "%zu", record->failures);
	else if (state->sort == SORT_TIME)
		buffer_puts(&cell->text, duration_text(record->mean_seconds).text);
	else
		buffer_puts(&cell->text, history_share_text(record->flip_rate).text);
}

static void draw_names(struct history_view *state, struct rect area, bool is_focused)
{
	bool is_timed = state->sort == SORT_TIME;
	const struct grid_column columns[] = {
		{ .title = "test", .width = 4, .grows = true },
		{ .title = "fails", .width = 5, .align = ALIGN_RIGHT },
		{ .title = is_timed ? "time" : "flips",
		  .width = is_timed ? 7 : 5,
		  .align = ALIGN_RIGHT },
	};

	grid_draw(&(struct grid){ columns, COUNT_OF(columns), true, fill_cell, state },
		  &state->tests, area, is_focused);
}

/* Numbers every tenth cycle, and points at the selected one. */
static void draw_ruler(const struct history_view *state, struct pen line, size_t first, size_t end)
{
	struct pen pen = line;

	for (size_t cycle = first; cycle < end; cycle++) {
		size_t number = cycle + 1, after = cycle + (size_t)digits_of(number) + 1;
		bool is_covered = state->cycles.cursor > cycle && state->cycles.cursor < after;

		pen.x = line.x + (int)(cycle - first);
		if (number % TICK_CYCLES == 0 && !is_covered && digits_of(number) < pen_room(&pen))
			pen_printf(&pen, STYLE_DIM, "%s%zu", glyph("╷", "|"), number);
	}
	pen.x = line.x + (int)(state->cycles.cursor - first);
	pen_put(&pen, STYLE_ACCENT | STYLE_BOLD, glyph("▼", "v"));
}

static void draw_marks(struct history_view *state, struct rect area)
{
	struct list across = { .count = state->cycles.count,
			       .cursor = state->cycles.cursor,
			       .top = state->first_column };
	size_t shown = (size_t)list_place(&across, (struct rect){ .height = area.width });
	size_t first = state->first_column = across.top;

	state->columns = area;
	draw_ruler(state, pen_at(rect_take_top(&area, 1), 0), first, first + shown);
	for (int y = 0; y < area.height && state->tests.top + (size_t)y < state->tests.count; y++) {
		size_t row = state->tests.top + (size_t)y;
		const struct test_history *test_history =
			&state->past->test_histories[state->sorted_tests[row]];
		struct pen pen = pen_at(area, y);

		for (size_t cycle = first; cycle < first + shown; cycle++) {
			struct outcome_mark mark = history_mark(test_history, cycle, cycle + 1);

			pen.style = cycle == across.cursor	 ? STYLE_REVERSE
				    : row == state->tests.cursor ? STYLE_UNDERLINE
								 : STYLE_PLAIN;
			pen_put(&pen, mark.style, mark.text);
		}
	}
}

static void draw_key(struct pen pen)
{
	static const enum grid_outcome order[] = { PASSED, FAILED, FLAKY_PASS, FLAKY_FAILURE,
						   SKIPPED };

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		struct outcome_mark mark = mark_of(order[i]);

		if (pen_room(&pen) < (int)strlen(outcomes[order[i]].name) + 20)
			return;
		pen_printf(&pen, mark.style, " %s", mark.text);
		pen_printf(&pen, STYLE_PLAIN, " %s ", outcomes[order[i]].name);
	}
}

void history_draw_grid(struct app *app, const struct panel *panel)
{
	struct history_view *state = history_state(app);
	struct rect area = panel->inside;
	int name_cols = MIN(area.width * 2 / 7, MOST_NAME_COLS);

	panel_title(panel, STYLE_PLAIN, "Tests by %s", sort_names[state->sort]);
	draw_names(state, rect_take_left(&area, name_cols + NUMBER_COLS + 1), panel->is_focused);
	rect_take_left(&area, 1);
	state->tests.area.width = panel->inside.width; /* a click on a mark selects its row too */
	if (!rect_is_empty(area))
		draw_marks(state, area);
	draw_key(panel_footer(panel));
}
