/* The History view: its layout, its actions, and the selected cycle. */
#include "config.h"

#include "view.h"

#include "tui/app/framework.h"

#include <string.h>

enum { PANE_CHART, PANE_LEAGUE, PANE_SLIDERS, PANE_GRID, PANE_RECORD, PANE_ORDERS };
enum { ROOMY_COLS = 140, ROOMY_ROWS = 40, RECORD_ROWS = 7 };

struct history_view *history_state(struct app *app)
{
	return app_state(app, &view_history);
}

static size_t focused_pane(const struct app *app)
{
	return (size_t)(app_focused(app) - view_history.panes);
}

void history_select_cycle(struct app *app, long cycle)
{
	struct history_view *state = history_state(app);

	if (!state->past)
		return;
	state->cycles.cursor = (size_t)CLAMP(cycle, 0, (long)state->cycles.count - 1);
	list_set_count(&state->order_rows, state->past->totals[state->cycles.cursor].runs);
}

static void step_cycle(struct app *app, int steps)
{
	history_select_cycle(app, (long)history_state(app)->cycles.cursor + steps);
}

static void take_cycle(struct app *app)
{
	step_cycle(app, 0);
}

bool history_seek_failing(struct app *app, long from, int step)
{
	const struct stored_cycles *past = history_state(app)->past;

	for (long i = from; past && i >= 0 && i < (long)past->history.cycle_count; i += step) {
		if (past->totals[i].failures) {
			history_select_cycle(app, i);
			return true;
		}
	}
	return false;
}

static void step_failing(struct app *app, int step)
{
	if (!history_seek_failing(app, (long)history_state(app)->cycles.cursor + step, step))
		app_say(app, "No %s cycle has a failure.", step > 0 ? "later" : "earlier");
}

static void older_failing(struct app *app)
{
	step_failing(app, -1);
}

static void newer_failing(struct app *app)
{
	step_failing(app, 1);
}

/* The grid's width where it is in use, and else a tenth of the chart's. */
static int page_cycles(struct app *app)
{
	const struct history_view *state = history_state(app);
	bool in_grid = focused_pane(app) == PANE_GRID;

	return MAX(in_grid ? state->columns.width : (int)(state->cycles.count / 10), 1);
}

static void older_page(struct app *app)
{
	step_cycle(app, -page_cycles(app));
}

static void newer_page(struct app *app)
{
	step_cycle(app, page_cycles(app));
}

static void next_failure(struct app *app)
{
	if (!history_state(app)->past)
		return;
	if (focused_pane(app) == PANE_ORDERS)
		history_next_failure_in_order(app);
	else if (focused_pane(app) >= PANE_GRID)
		history_next_failure_of_test(app);
	else
		newer_failing(app);
}

static struct list *cycle_list(struct app *app)
{
	static struct list none;

	return history_state(app)->past ? &history_state(app)->cycles : &none;
}

static void cycle_text(struct buffer *out, struct app *app, size_t row)
{
	const struct cycle *cycle = &history_state(app)->past->history.cycles[row];

	buffer_printf(out, "%s %s", cycle->name, cycle->commit ? cycle->commit : "");
}

static struct list *league_list(struct app *app)
{
	return &history_state(app)->league;
}

static void league_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, history_state(app)->standings[row]->strategy->name);
}

static void choose_at_cursor(struct app *app)
{
	history_choose(app, history_state(app)->standings[league_list(app)->cursor]);
}

static void follow_next_strategy(struct app *app)
{
	history_step_strategy(app, 1);
}

static struct list *slider_list(struct app *app)
{
	return &history_state(app)->sliders;
}

static const char *test_name(struct app *app, uint32_t test)
{
	return history_state(app)->past->history.test_names[test];
}

static struct list *test_list(struct app *app)
{
	return &history_state(app)->tests;
}

static void test_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, test_name(app, history_state(app)->sorted_tests[row]));
}

static bool point_at_curve(struct app *app, struct rect frame, int x)
{
	const struct history_view *state = history_state(app);
	struct rect plot = state->plot;

	(void)frame;
	if (rect_holds(plot, plot.y, x))
		history_select_cycle(
			app, (long)((x - plot.x + 0.5) / plot.width * (double)state->cycles.count));
	return true;
}

static bool point_at_cycle(struct app *app, struct rect frame, int x)
{
	const struct history_view *state = history_state(app);
	size_t before = state->cycles.cursor;

	(void)frame;
	if (rect_holds(state->columns, state->columns.y, x))
		history_select_cycle(app, (long)state->first_column + x - state->columns.x);
	return state->cycles.cursor != before;
}

static struct list *cofailure_list(struct app *app)
{
	return &history_state(app)->cofailure_list;
}

static void cofailure_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, test_name(app, history_state(app)->cofailing_tests[row].test));
}

static void open_cofailing_test(struct app *app)
{
	const struct history_view *state = history_state(app);

	if (state->cofailure_list.count)
		history_show_test(
			app,
			test_name(app, state->cofailing_tests[state->cofailure_list.cursor].test));
}

static struct list *order_list(struct app *app)
{
	return &history_state(app)->order_rows;
}

static void order_text(struct buffer *out, struct app *app, size_t row)
{
	const struct test_run *run = history_run_at(history_state(app), row);

	if (run)
		buffer_puts(out, test_name(app, run->test));
}

static void open_ordered_test(struct app *app)
{
	const struct test_run *run = history_run_at(history_state(app), order_list(app)->cursor);

	if (run && history_show_test(app, test_name(app, run->test)))
		app_focus(app, "grid");
}

static bool point_at_order(struct app *app, struct rect frame, int x)
{
	struct history_view *state = history_state(app);
	const struct replayed_strategy *before = state->chosen;

	(void)frame;
	for (size_t i = 0; i < MOST_STRATEGIES; i++)
		if (state->strategies[i].strategy &&
		    rect_holds(state->order_areas[i], state->order_areas[i].y, x))
			history_choose(app, &state->strategies[i]);
	return state->chosen != before;
}

static bool go_back(struct app *app)
{
	struct history_view *state = history_state(app);
	size_t pane = focused_pane(app);

	/* After a jump from another view, going back leads there. */
	if (!state->past || pane <= PANE_LEAGUE || (app->came_from && pane == PANE_GRID))
		return false;
	return app_focus(app, pane == PANE_ORDERS && state->orders_came_from
				      ? state->orders_came_from
				      : "league");
}

/* Goes to a pane, or back if it has the focus. */
static void visit(struct app *app, size_t pane)
{
	if (focused_pane(app) == pane)
		go_back(app);
	else if (history_state(app)->past)
		app_focus(app, view_history.panes[pane].name);
}

static void visit_sliders(struct app *app)
{
	visit(app, PANE_SLIDERS);
}

static void open_strategy(struct app *app)
{
	if (!history_go_on(app))
		visit_sliders(app);
}

static void visit_grid(struct app *app)
{
	visit(app, PANE_GRID);
	if (focused_pane(app) == PANE_GRID)
		history_take_test(app);
}

static void visit_orders(struct app *app)
{
	if (focused_pane(app) != PANE_ORDERS)
		history_state(app)->orders_came_from = app_focused(app)->name;
	visit(app, PANE_ORDERS);
}

static void toggle_smoothing(struct app *app)
{
	history_state(app)->is_smoothed = !history_state(app)->is_smoothed;
}

static void toggle_difference(struct app *app)
{
	history_state(app)->shows_difference = !history_state(app)->shows_difference;
}

static void lower_budget(struct app *app)
{
	history_move_budget(app, -1);
}

static void raise_budget(struct app *app)
{
	history_move_budget(app, 1);
}

static void start(struct app *app, struct history_view *state)
{
	struct settings defaults;

	settings_init(&defaults);
	state->settings = arena_array(&app->arena, setting_count, sizeof *state->settings);
	state->offered = arena_array(&app->arena, strategy_count, sizeof *state->offered);
	state->offered_count = replay_default_strategies(state->offered, &defaults);
	history_default_strategies(state);
}

void history_show_jump_target(struct app *app)
{
	history_state(app)->has_jumped = false;
	app_focus(app, "grid");
	if (app->test && !history_show_test(app, app->test))
		app_say(app, "No result of %s is stored.", app->test);
}

/* The values of actions. They may be asked for before the view's first update. */

static void get_strategies(struct buffer *out, struct app *app)
{
	struct history_view *state = history_state(app);

	if (!state->chosen)
		start(app, state);
	for (size_t i = 0; i < MOST_STRATEGIES; i++)
		if (state->strategies[i].strategy)
			buffer_printf(out, "%s%s", out->length ? "," : "",
				      state->strategies[i].strategy->name);
}

static void set_strategies(struct app *app, const char *value)
{
	struct history_view *state = history_state(app);
	const struct strategy *strategies[MOST_STRATEGIES] = { 0 };
	struct error never;
	size_t count;

	if (!state->chosen)
		start(app, state);
	if (strategies_parse(strategies, &count, value, &never) < 0)
		return;
	for (size_t i = 0; i < MOST_STRATEGIES; i++) {
		if (state->strategies[i].strategy != strategies[i]) {
			state->strategies[i].strategy = strategies[i];
			replayed_strategy_clear(&state->strategies[i]);
		}
	}
	state->chosen = state->strategies;
	state->sliders.cursor = 0;
	history_refresh(app);
}

static void get_budget(struct buffer *out, struct app *app)
{
	buffer_puts(out, budget_text(history_state(app)->budget).text);
}

static void set_measure(struct app *app, const char *value)
{
	history_state(app)->has_own_measure = strcmp(value, "auto") != 0;
}

static void update(struct app *app, unsigned changes)
{
	struct history_view *state = history_state(app);

	if (!state->chosen)
		start(app, state);
	if (changes & CHANGED_DATA)
		history_load(app);
	if (changes & CHANGED_JUMP && app->test) {
		state->has_jumped = true;
		if (state->past && !state->load_job)
			history_show_jump_target(app);
	}
	if (changes & (CHANGED_SHOWN | CHANGED_SETTINGS) && !state->load_job)
		history_refresh(app);
}

/* A replay shares its thread with the other views' work. It starts again on coming back. */
static void leave(struct app *app)
{
	job_cancel(app->worker, &history_state(app)->replay_job);
}

static void lay_out_roomy(struct rect area, struct rect *frames)
{
	struct rect top = rect_take_top(&area, area.height * 2 / 5);
	struct rect side = rect_take_right(&top, MAX(top.width * 2 / 5, 64));

	frames[PANE_CHART] = top;
	frames[PANE_SLIDERS] = rect_take_bottom(&side, side.height * 2 / 5);
	frames[PANE_LEAGUE] = side;
	frames[PANE_ORDERS] = rect_take_bottom(&area, area.height / 2);
	frames[PANE_RECORD] = rect_take_right(&area, MAX(area.width / 4, 48));
	frames[PANE_GRID] = area;
}

/* A small screen shows the scores, the tests or the orders: those among which the focus is. */
static void layout(struct app *app, struct rect area, struct rect *frames)
{
	const struct history_view *state = history_state(app);
	size_t pane = focused_pane(app);

	if (!state->past) {
		frames[PANE_CHART] = area;
	} else if (area.width >= ROOMY_COLS && area.height >= ROOMY_ROWS) {
		lay_out_roomy(area, frames);
	} else if (pane == PANE_ORDERS) {
		frames[PANE_ORDERS] = area;
	} else if (pane >= PANE_GRID) {
		frames[PANE_RECORD] = rect_take_bottom(
			&area, area.height >= 2 * RECORD_ROWS || pane == PANE_RECORD
				       ? MAX(RECORD_ROWS, area.height / 3)
				       : 0);
		frames[PANE_GRID] = area;
	} else {
		int rows = MIN(MAX((int)state->league.count + 5, area.height / 3),
			       area.height * 5 / 9);
		struct rect bottom = rect_take_bottom(&area, rows);

		if (bottom.width >= 76 || pane == PANE_SLIDERS)
			frames[PANE_SLIDERS] =
				rect_take_right(&bottom, CLAMP(bottom.width / 4, 27, 36));
		frames[PANE_LEAGUE] = bottom;
		frames[PANE_CHART] = area;
	}
}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct pane panes[] = {
	[PANE_CHART] = {
		.name = "scores", .draw = history_draw_chart, .frames_itself = true,
		.hints = "history-tests history-orders history-older,history-newer history-follow",
		.terms = "cycle, replay, mean score, APFD, APFDc, NAPFD, recall, difference",
		.list = cycle_list, .row_text = cycle_text, .moved = take_cycle,
		.open = visit_orders, .adjust = step_cycle, .point = point_at_curve },
	[PANE_LEAGUE] = {
		.name = "league", .draw = history_draw_league,
		.hints = "history-tests history-orders history-strategies history-sliders",
		.terms = "replay, behind, gain, APFD, APFDc, NAPFD, recall, mean score",
		.list = league_list, .row_text = league_text, .moved = choose_at_cursor,
		.open = open_strategy, .adjust = step_cycle },
	[PANE_SLIDERS] = {
		.name = "sliders", .draw = history_draw_sliders, .frames_itself = true,
		.hints = "left,right history-reset history-follow history-budget save",
		.terms = "budget, selection, false positives, replay",
		.list = slider_list, .row_text = history_slider_text,
		.moved = history_describe_slider, .open = history_ask_slider,
		.adjust = history_move_slider },
	[PANE_GRID] = {
		.name = "grid", .draw = history_draw_grid,
		.hints = "history-sort history-orders back history-failure find "
			 "history-older,history-newer history-page-older,history-page-newer",
		.terms = "grid, cycle, flip rate, flaky",
		.list = test_list, .row_text = test_text, .moved = history_take_test,
		.open = visit_orders, .adjust = step_cycle, .point = point_at_cycle },
	[PANE_RECORD] = {
		.name = "record", .draw = history_draw_record,
		.hints = "open history-failure back",
		.terms = "record, flip rate, one-off, flaky, alike",
		.list = cofailure_list, .row_text = cofailure_text, .open = open_cofailing_test,
		.adjust = step_cycle },
	[PANE_ORDERS] = {
		.name = "orders", .draw = history_draw_orders,
		.hints = "history-older,history-newer history-failure back "
			 "history-budget-down,history-budget-up history-tests",
		.terms = "orders, budget, selection, cycle",
		.list = order_list, .row_text = order_text, .open = open_ordered_test,
		.adjust = history_step_strategy, .point = point_at_order },
};

static const struct action actions[] = {
	{ .name = "history-tests", .keys = "T", .run = visit_grid, .hint = "tests",
	  .help = "Go to the grid of tests by cycles, or back" },
	{ .name = "history-orders", .keys = "O", .run = visit_orders, .hint = "orders",
	  .help = "Go to the selected cycle's orders, or back" },
	{ .name = "history-sliders", .keys = "W", .run = visit_sliders, .hint = "settings",
	  .help = "Go to the chosen strategy's settings, or back" },
	{ .name = "history-reset", .keys = "0", .run = history_reset_sliders, .hint = "reset",
	  .help = "Give the chosen strategy its default settings" },
	{ .name = "history-strategies", .keys = "s", .run = history_open_strategies,
	  .hint = "strategies", .help = "Switch the replayed strategies on and off",
	  .get = get_strategies, .set = set_strategies },
	{ .name = "history-follow", .keys = "f", .run = follow_next_strategy, .hint = "follow",
	  .help = "Choose the next strategy" },
	{ .name = "history-measure", .keys = "c", .run = history_next_measure, .hint = "measure",
	  .help = "Score by APFD, APFDc, NAPFD or recall", .set = set_measure },
	{ .name = "history-mean", .keys = "a", .run = toggle_smoothing, .hint = "average",
	  .help = "Chart the mean of recent cycles, or of all so far" },
	{ .name = "history-difference", .keys = "d", .run = toggle_difference, .hint = "diff",
	  .help = "Chart the difference from the chosen strategy, or undo that" },
	{ .name = "history-export", .keys = "w", .run = history_export_chart, .hint = "write",
	  .help = "Write the chart to an SVG or CSV file" },
	{ .name = "history-budget-down", .keys = "-", .run = lower_budget, .hint = "budget",
	  .help = "Give each cycle less time" },
	{ .name = "history-budget-up", .keys = "+ =", .run = raise_budget,
	  .help = "Give each cycle more time" },
	{ .name = "history-budget", .keys = "b", .run = history_ask_budget, .hint = "budget",
	  .help = "Type a budget for each cycle", .get = get_budget, .set = history_take_budget },
	{ .name = "history-older", .keys = "[", .run = older_failing, .hint = "cycle",
	  .help = "Go to the failing cycle before" },
	{ .name = "history-newer", .keys = "]", .run = newer_failing,
	  .help = "Go to the failing cycle after" },
	{ .name = "history-page-older", .keys = "<", .run = older_page, .hint = "scroll",
	  .help = "Go many cycles back" },
	{ .name = "history-page-newer", .keys = ">", .run = newer_page,
	  .help = "Go many cycles on" },
	{ .name = "history-failure", .keys = "F", .run = next_failure, .hint = "failure",
	  .help = "Go to the next failure of the test, or in the order" },
	{ .name = "history-sort", .keys = "v", .run = history_next_sort, .hint = "sort",
	  .help = "Sort tests by failures, flips, last failure, time or name" },
};
/* clang-format on */

const struct view view_history = {
	.name = "history",
	.title = "History",
	.panes = panes,
	.pane_count = COUNT_OF(panes),
	.first_focus = PANE_CHART,
	.actions = actions,
	.action_count = COUNT_OF(actions),
	.works_without_repo = true,
	.tells_verdicts = true,
	.state_size = sizeof(struct history_view),
	.layout = layout,
	.update = update,
	.leave = leave,
	.back = go_back,
	.stop = history_stop,
	.header = history_draw_header,
	.status = history_draw_status,
	.release = history_release,
};
