/* The Triage view: its layout and its actions. */
#include "config.h"

#include "view.h"

#include <string.h>

enum { PANE_BLIND, PANE_CHART, PANE_BUDGET, PANE_TESTS, PANE_RUN };
enum { TWO_COLUMNS_COLS = 130, LEAST_BLIND_COLS = 46, LEAST_CHART_COLS = 32, BUDGET_ROWS = 6 };

static struct list *test_list(struct app *app)
{
	return &triage_state(app)->tests;
}

/* NULL on the dividing line, and without tests. */
static const char *test_name_at(struct app *app, size_t row)
{
	const struct triage_state *state = triage_state(app);

	return row < state->tests.count && state->rows[row].test != NO_INDEX
		       ? state->plan.comparison->pair->suite.names[state->rows[row].test]
		       : NULL;
}

static void test_text(struct buffer *out, struct app *app, size_t row)
{
	if (test_name_at(app, row))
		buffer_puts(out, test_name_at(app, row));
}

static void open_test(struct app *app)
{
	const struct triage_state *state = triage_state(app);

	if (!test_name_at(app, state->tests.cursor))
		triage_open_figures(app);
	else if (triage_is_settled(app))
		test_details_open(app, state->rows[state->tests.cursor].test);
}

static struct list *blind_list(struct app *app)
{
	return &triage_state(app)->blind;
}

static void blind_text(struct buffer *out, struct app *app, size_t row)
{
	const struct triage_state *state = triage_state(app);
	const struct blind_row *blind = &state->blind_rows[row];

	if (blind->spot)
		blind_spot_label(out, blind->spot);
	else
		buffer_puts(out, state->triage.blind.groups[blind->kind].summary);
}

/* A heading stands for its first spot. */
static void open_blind(struct app *app)
{
	const struct triage_state *state = triage_state(app);

	if (!state->blind.count || !triage_is_settled(app))
		return;

	const struct blind_row *row = &state->blind_rows[state->blind.cursor];
	const struct blind_group *group = &state->triage.blind.groups[row->kind];
	const struct blind_spot *spot = row->spot ? row->spot : group->count ? group->spots : NULL;

	if (!spot)
		app_say(app, "%s", group->summary);
	else if (spot->test != NO_INDEX)
		test_details_open(app, spot->test);
	else if (spot->unit != NO_INDEX)
		app_jump(app, view_table[VIEW_CHURN], NULL, spot->unit);
	else if (row->kind == BLIND_SURVIVED)
		app_say(app, "This pair did not change %s:%u.", spot->path, spot->line);
	else
		app_say(app,
			"%s is %s. The settings rule.raise, rule.suite and rule.ignore say "
			"what its changes call for.",
			spot->path, spot->what);
}

static void focus_tests(struct app *app)
{
	triage_state(app)->shows_run = false;
	app_focus(app, "tests");
}

static bool blind_has_focus(const struct app *app)
{
	return app_focused(app)->draw == triage_draw_blind;
}

static void toggle_blind(struct app *app)
{
	if (blind_has_focus(app))
		focus_tests(app);
	else
		app_focus(app, "blind-spots");
}

static void go_to_line(struct app *app)
{
	focus_tests(app);
	test_list(app)->cursor = triage_state(app)->triage.selection.count;
}

static void step_budget(struct app *app, int steps)
{
	const struct triage *triage = &triage_state(app)->triage;

	if (!triage->ranking)
		return;

	double share = triage_budget_share(triage);
	size_t step = steps > 0 ? 0 : BUDGET_STEPS - 1;

	while (steps > 0 && step < BUDGET_STEPS - 1 && budget_steps[step] <= share + 1e-9)
		step++;
	while (steps < 0 && step > 0 && budget_steps[step] >= share - 1e-9)
		step--;
	triage_set_budget(app, (struct budget){ BUDGET_TIME_SHARE, budget_steps[step] });
}

static void raise_budget(struct app *app)
{
	step_budget(app, 1);
}

static void lower_budget(struct app *app)
{
	step_budget(app, -1);
}

static void take_budget(struct app *app, const char *text)
{
	struct budget budget;
	struct error err;

	if (budget_parse(&budget, text + strspn(text, " "), &err) == 0)
		triage_set_budget(app, budget);
	else if (*text)
		app_complain(app, &err);
}

static void get_budget(struct buffer *out, struct app *app)
{
	buffer_puts(out, budget_text(triage_state(app)->triage.budget).text);
}

/* It is "none" until the view has first been shown. */
static void set_budget(struct app *app, const char *text)
{
	if (strcmp(text, "none") == 0)
		triage_state(app)->triage.budget = (struct budget){ BUDGET_NONE, 0 };
	else
		take_budget(app, text);
}

static void ask_budget(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Budget (20m, 25%, 50tests, 95%cov): ",
					       .accept = take_budget };

	prompt_open(app, &ops, "");
}

static void take_confidence(struct app *app, const char *text)
{
	double confidence;
	struct error err;

	if (confidence_parse(&confidence, *text ? text : "95%", &err) < 0)
		app_complain(app, &err);
	else
		triage_ask_confidence(app, confidence);
}

static void ask_confidence(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Confidence (95%): ",
					       .accept = take_confidence };

	prompt_open(app, &ops, "");
}

static void toggle_rule(struct app *app, bool pins)
{
	const char *name = test_name_at(app, test_list(app)->cursor);

	if (name && !triage_state(app)->shows_run)
		triage_toggle_rule(app, name, pins);
	else
		app_say(app, "Move to a test of the ranking first.");
}

static void toggle_pin(struct app *app)
{
	toggle_rule(app, true);
}

static void toggle_exclusion(struct app *app)
{
	toggle_rule(app, false);
}

static void toggle_verdicts(struct app *app)
{
	struct triage_state *state = triage_state(app);

	if (state->shows_run) {
		focus_tests(app);
	} else if (state->run) {
		state->shows_run = true;
		app_focus(app, "run");
	} else {
		app_say(app, "Nothing has run yet; %s runs the selection.",
			app_key(app, "run").text);
	}
}

/* One q too many must not end a long run. */
static bool go_back(struct app *app)
{
	if (blind_has_focus(app) || (triage_state(app)->shows_run && !triage_is_running(app)))
		focus_tests(app);
	else if (triage_is_running(app))
		app_remind_executing(app);
	else
		return false;
	return true;
}

/* Planted faults take one more row. */
static int budget_rows(struct app *app)
{
	const struct comparison *comparison = triage_state(app)->plan.comparison;

	return BUDGET_ROWS + (comparison && comparison->pair->mutant_count);
}

static void lay_out_stacked(struct app *app, struct rect *area, struct rect *frames)
{
	const struct triage_state *state = triage_state(app);
	int headings = 0, room = area->height - budget_rows(app);

	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		headings += state->triage.blind.groups[kind].summary != NULL;

	int rows = blind_has_focus(app) ? room - 3 : MAX(headings + 2, room / 2);
	struct rect top = rect_take_top(area, CLAMP(rows, 3, room - 3));

	if (top.width >= LEAST_CHART_COLS + LEAST_BLIND_COLS && !blind_has_focus(app))
		frames[PANE_CHART] =
			rect_take_right(&top, MAX(top.width * 2 / 5, LEAST_CHART_COLS));
	frames[PANE_BLIND] = top;
}

static void layout(struct app *app, struct rect area, struct rect *frames)
{
	if (area.width >= TWO_COLUMNS_COLS) {
		struct rect left = rect_take_left(&area, area.width * 2 / 5);

		frames[PANE_CHART] = rect_take_bottom(&left, MIN(left.height / 2, 20));
		frames[PANE_BLIND] = left;
	} else {
		lay_out_stacked(app, &area, frames);
	}
	/* A window too low for all keeps the slider and the selection's own figures. */
	frames[PANE_BUDGET] = rect_take_top(&area, MIN(budget_rows(app), area.height - 3));
	frames[triage_state(app)->shows_run ? PANE_RUN : PANE_TESTS] = area;
}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct pane panes[] = {
	[PANE_BLIND] = {
		.name = "blind-spots", .draw = triage_draw_blind, .frames_itself = true,
		.hints = "open back find", .terms = "blind spot, change, coverage age, survivor",
		.list = blind_list, .row_text = blind_text, .open = open_blind,
		.adjust = step_budget },
	[PANE_CHART] = {
		.name = "gain", .draw = triage_draw_chart,
		.hints = "left,right gain-export", .terms = "gain by budget, change, caught",
		.open = triage_open_figures, .adjust = step_budget },
	[PANE_BUDGET] = {
		.name = "budget", .draw = triage_draw_budget,
		.hints = "left,right budget confidence open",
		.terms = "budget, change, least time, caught, confidence, planted fault",
		.open = triage_open_figures, .adjust = step_budget },
	[PANE_TESTS] = {
		.name = "tests", .draw = triage_draw_tests,
		.hints = "left,right open strategies pair-previous,pair-next save",
		.terms = "budget, selection marks, change, blind spot, least time, caught, confidence",
		.list = test_list, .row_text = test_text, .moved = triage_select_at_cursor,
		.open = open_test, .adjust = step_budget },
	[PANE_RUN] = {
		.name = "run", .draw = triage_run_draw,
		.hints = "open verdicts find", .terms = "run",
		.list = triage_run_list, .row_text = triage_run_row_text, .open = triage_run_open },
};

static const struct action actions[] = {
	{ .name = "budget-less", .keys = "-", .run = lower_budget, .hint = "slide",
	  .help = "Lower the budget by a step" },
	{ .name = "budget-more", .keys = "+ =", .run = raise_budget,
	  .help = "Raise the budget by a step" },
	{ .name = "budget", .keys = "b", .run = ask_budget, .hint = "budget",
	  .help = "Type a budget: 20m, 25%, 50tests or 95%cov",
	  .get = get_budget, .set = set_budget },
	{ .name = "confidence", .keys = "%", .run = ask_confidence, .hint = "confidence",
	  .help = "Pick the budget that caught so many of the past failing runs" },
	{ .name = "figures", .keys = "i", .run = triage_open_figures, .hint = "figures",
	  .help = "Show all the figures of the selection" },
	{ .name = "blind-spots", .keys = "B", .run = toggle_blind, .hint = "all",
	  .help = "Go to the blind spots, or back to the tests" },
	{ .name = "dividing-line", .keys = "L", .run = go_to_line, .hint = "left out",
	  .help = "Move to where the selection ends and the rest begins" },
	{ .name = "pin", .keys = "p", .run = toggle_pin, .hint = "pin",
	  .help = "Run this test whatever the budget, or undo that" },
	{ .name = "exclude", .keys = "X", .run = toggle_exclusion, .hint = "exclude",
	  .help = "Never select this test, or undo that" },
	{ .name = "export", .keys = "E", .run = triage_open_exports, .hint = "export",
	  .help = "Write the selection, the remainder, a summary or the chart" },
	{ .name = "gain-export", .keys = "w", .run = triage_export_chart, .hint = "write",
	  .help = "Write the chart as SVG and CSV" },
	{ .name = "run", .keys = "r", .run = triage_run_ask, .hint = "run",
	  .help = "Run the selection, after showing the command" },
	{ .name = "run-stop", .keys = "Ctrl-K", .run = triage_run_stop, .hint = "stop",
	  .help = "Stop the run; finished tests keep their results" },
	{ .name = "verdicts", .keys = "v", .run = toggle_verdicts, .hint = "ranking",
	  .help = "Show the latest run's verdicts, or the ranking again" },
};
/* clang-format on */

const struct view view_triage = {
	.name = "triage",
	.title = "Triage",
	.panes = panes,
	.pane_count = COUNT_OF(panes),
	.first_focus = PANE_TESTS,
	.tells_verdicts = true,
	.actions = actions,
	.action_count = COUNT_OF(actions),
	.state_size = sizeof(struct triage_state),
	.layout = layout,
	.update = triage_update,
	.back = go_back,
	.release = triage_release,
};
