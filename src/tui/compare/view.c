/* The Compare view: its layout and its actions. */
#include "config.h"

#include "view.h"

#include "tui/app/framework.h"
#include "tui/app/kernel_pane.h"

#include <stdlib.h>
#include <string.h>

enum { PANE_VERSIONS, PANE_CHART, PANE_KERNEL, PANE_RANKINGS, PANE_STUDY, PANE_STUDY_PAIRS };
enum { THREE_PANES_COLS = 78, ROOMY_COLS = 100, LEAST_ZOOMED_TESTS = 8 };

struct compare_state *compare_state(struct app *app)
{
	return app_state(app, &view_compare);
}

/* NO_INDEX if the leading strategy has no such row. */
static uint32_t test_at(const struct app *app, size_t row)
{
	const struct strategy_result *lead = app_lead(app);

	return lead && !lead->lacks && row < app->comparison->pair->suite.count
		       ? lead->ranking.order[row]
		       : NO_INDEX;
}

static struct list *test_list(struct app *app)
{
	return &compare_state(app)->rows;
}

static void test_text(struct buffer *out, struct app *app, size_t row)
{
	uint32_t test = test_at(app, row);

	if (test != NO_INDEX)
		buffer_puts(out, app->comparison->pair->suite.names[test]);
}

static void select_at_cursor(struct app *app)
{
	uint32_t test = test_at(app, test_list(app)->cursor);

	if (test != NO_INDEX)
		app_select_test(app, app->comparison->pair->suite.names[test]);
}

static void move_to_selected(struct app *app)
{
	const struct strategy_result *lead = app_lead(app);
	uint32_t test = app_test(app);

	if (test != NO_INDEX && !lead->lacks)
		test_list(app)->cursor = lead->ranking.position[test];
}

static void open_test(struct app *app)
{
	uint32_t test = test_at(app, test_list(app)->cursor);

	if (test != NO_INDEX)
		test_details_open(app, test);
}

static void next_failing(struct app *app)
{
	struct list *rows = test_list(app);

	for (size_t i = 1; i <= rows->count; i++) {
		size_t row = (rows->cursor + i) % rows->count;
		uint32_t test = test_at(app, row);

		if (test != NO_INDEX && app->comparison->pair->suite.flags[test] & TEST_FAILS) {
			rows->cursor = row;
			select_at_cursor(app);
			return;
		}
	}
	if (!app_refuses_verdicts(app, "That"))
		app_say(app, "No test is known to fail on the newer version.");
}

static void step_ranking(struct app *app, int steps)
{
	long lead = (long)app->lead + steps;

	app->lead = (size_t)CLAMP(lead, 0, (long)app->strategy_count - 1);
	select_at_cursor(app);
}

static bool point_at_ranking(struct app *app, struct rect frame, int x)
{
	const struct compare_state *state = compare_state(app);
	size_t result = state->first_shown +
			(size_t)(x - frame.x) * state->shown_count / (size_t)frame.width;
	size_t before = app->lead;

	step_ranking(app, (int)result - (int)before);
	return app->lead != before;
}

static void step_cursor(struct app *app, int steps)
{
	app_move(app, steps);
}

static struct list *version_list(struct app *app)
{
	return &app->versions.list;
}

static void version_text(struct buffer *out, struct app *app, size_t row)
{
	const struct version *version = &app->versions.timeline.versions[row];

	buffer_printf(out, "%s %s", version->name, version->subject);
}

static void focus_rankings(struct app *app)
{
	app_focus(app, "rankings");
}

static bool kernel_has_focus(const struct app *app)
{
	return app_focused(app) == &view_compare.panes[PANE_KERNEL];
}

static void move_slider(struct app *app, int steps)
{
	kernel_move(app, steps);
	if (!kernel_is_used(app))
		app_say(app, "No strategy that is on uses the kernel; try combined-tk (key %s).",
			app_key(app, "strategies").text);
}

static void focus_kernel(struct app *app)
{
	app_focus(app, kernel_has_focus(app) ? "rankings" : "kernel");
}

/* The view opens on the last of these that the pair has, so all lines are always one key away. */
static void compare_next_curve(struct app *app)
{
	static const enum curve_kind next[] = {
		[CURVE_ALL_LINES] = CURVE_CHANGED, [CURVE_CHANGED] = CURVE_PLANTED,
		[CURVE_EDITS] = CURVE_PLANTED,	   [CURVE_PLANTED] = CURVE_FAULTS,
		[CURVE_FAULTS] = CURVE_ALL_LINES,  [CURVE_UNITS] = CURVE_ALL_LINES,
	};
	const struct pair *pair = app->comparison ? app->comparison->pair : NULL;
	enum curve_kind curve = pair ? pair_curve_for(pair, app->curve) : app->curve;

	do
		curve = next[curve];
	while (pair && !pair_has_curve(pair, curve));
	app->curve = curve;
}

static void toggle_time(struct app *app)
{
	app->by_time = !app->by_time;
}

static void get_axis(struct buffer *out, struct app *app)
{
	buffer_puts(out, app->by_time ? "time" : "tests");
}

static void set_axis(struct app *app, const char *value)
{
	app->by_time = strcmp(value, "time") == 0;
}

static void set_zoom(struct app *app, const char *value)
{
	compare_state(app)->zoom = (int)strtol(value, NULL, 10);
}

static void set_difference(struct app *app, const char *value)
{
	compare_state(app)->shows_difference = strcmp(value, "on") == 0;
}

static void zoom_in(struct app *app)
{
	struct compare_state *state = compare_state(app);

	state->zoom += state->rows.count >> state->zoom >= LEAST_ZOOMED_TESTS;
}

static void zoom_out(struct app *app)
{
	compare_state(app)->zoom -= compare_state(app)->zoom > 0;
}

static void toggle_difference(struct app *app)
{
	compare_state(app)->shows_difference = !compare_state(app)->shows_difference;
}

static void next_baseline(struct app *app)
{
	struct compare_state *state = compare_state(app);

	state->baseline += state->shows_difference;
	state->shows_difference = true;
}

static void toggle_versions(struct app *app)
{
	bool has_tags = app->settings.ui.versions == VERSIONS_AUTO
				? app->versions.timeline.kind == VERSIONS_TAGS
				: app->settings.ui.versions == VERSIONS_TAGS;

	app_set(app, "ui.versions", has_tags ? "commits" : "tags");
}

static void toggle_mark(struct app *app)
{
	struct version_picker *versions = &app->versions;

	if (!versions->list.count)
		return;
	versions->has_mark = !versions->has_mark;
	versions->mark = versions->timeline.versions[versions->list.cursor];
	if (versions->has_mark)
		app_say(app, "Marked %s. Move to the version to compare it with.",
			versions->mark.name);
	else
		versions_choose(app);
}

static bool go_back(struct app *app)
{
	if (compare_state(app)->study.is_shown) {
		study_close(app);
		return true;
	}
	if (kernel_has_focus(app)) {
		focus_rankings(app);
		return true;
	}
	if (!app->versions.has_mark)
		return false;
	toggle_mark(app);
	return true;
}

/* The first row of a ranking with one of a unit's tests; SIZE_MAX if it has none. */
static size_t first_row(const struct ranking *ranking, const struct sparse_matrix *unit_tests,
			uint32_t unit)
{
	size_t first = SIZE_MAX;

	for (size_t i = 0; i < sparse_row_size(unit_tests, unit); i++)
		first = MIN(first, ranking->position[sparse_row(unit_tests, unit)[i]]);
	return first;
}

/* Puts the cursor on the first test that reaches the unit. */
static void show_unit(struct app *app, uint32_t unit)
{
	const struct pair *pair = app->comparison->pair;
	const struct strategy_result *lead = app_lead(app);
	const char *name = pair->churn->units[unit].name;
	size_t measured = sparse_row_size(&pair->unit_tests, unit);
	size_t estimated = sparse_row_size(&pair->estimate.unit_tests, unit);

	compare_state(app)->unit = unit;
	if (measured + estimated && !lead->lacks)
		test_list(app)->cursor =
			first_row(&lead->ranking,
				  measured ? &pair->unit_tests : &pair->estimate.unit_tests, unit);
	if (estimated && !measured)
		app_say(app, "~ marks the tests that are estimated to reach %s: %zu.", name,
			estimated);
	else
		app_say(app, "%s marks the tests that reach %s: %zu.", glyph("•", "*"), name,
			measured);
}

static void update(struct app *app, unsigned changes)
{
	struct compare_state *state = compare_state(app);
	const struct pair *pair = app->comparison ? app->comparison->pair : NULL;

	list_set_count(&state->rows, pair ? pair->suite.count : 0);
	if (changes & (CHANGED_PAIR | CHANGED_SHOWN))
		state->unit = NO_INDEX;
	if (pair && !same_range(&state->range, &pair->range)) {
		state->range = pair->range;
		state->rows.cursor = 0;
	}
	if (changes & (CHANGED_JUMP | CHANGED_LEAD) ||
	    (changes & CHANGED_SHOWN && !(changes & CHANGED_PAIR)))
		move_to_selected(app);
	if (changes & CHANGED_JUMP) {
		focus_rankings(app);
		if (pair && app->unit != NO_INDEX)
			show_unit(app, app->unit);
	}
	select_at_cursor(app);
	study_update(app, changes);
}

/* In a small window the chart needs the room more, so there the kernel waits to be called. */
static bool shows_kernel(const struct app *app)
{
	return kernel_has_focus(app) || app->pointed_pane == view_compare.panes[PANE_KERNEL].name ||
	       (app->body.width >= ROOMY_COLS && kernel_is_used(app));
}

static void layout(struct app *app, struct rect area, struct rect *frames)
{
	if (compare_state(app)->study.is_shown) {
		study_layout(app, area, &frames[PANE_STUDY], &frames[PANE_STUDY_PAIRS]);
		return;
	}

	struct rect top = rect_take_top(&area, MIN((area.height * 4 + 3) / 7, area.height / 2 + 2));
	bool has_all = top.width >= THREE_PANES_COLS;
	bool has_kernel = shows_kernel(app);

	if (has_kernel)
		frames[PANE_KERNEL] = rect_take_right(&top, CLAMP(area.width / 6, 22, 32));
	if (!app_has_matrices(app) && (has_all || !has_kernel))
		frames[PANE_VERSIONS] = rect_take_left(
			&top, area.width >= 160 ? area.width / 4 : CLAMP(area.width / 5, 17, 24));
	frames[PANE_CHART] = top;
	frames[PANE_RANKINGS] = area;
}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct pane panes[] = {
	[PANE_VERSIONS] = {
		.name = "versions", .draw = compare_draw_versions, .frames_itself = true,
		.hints = "version-mark version-kind study range granularity reload",
		.terms = "pair, version list, churn, unit, coverage age",
		.list = version_list, .row_text = version_text, .moved = versions_choose,
		.open = focus_rankings },
	[PANE_CHART] = {
		.name = "chart", .draw = compare_draw_chart, .frames_itself = true,
		.hints = "strategy-next strategies chart-baseline chart-export",
		.terms = "legend, CovProfit, APSC, APFD, APFDc, fault, planted fault, difference",
		.list = test_list, .row_text = test_text, .moved = select_at_cursor,
		.open = open_test, .adjust = step_cursor },
	[PANE_KERNEL] = {
		.name = "kernel", .draw = kernel_draw,
		.hints = "left,right kernel-reset save strategies",
		.terms = "kernel, diversity, scope, weights, lambda, mu",
		.list = kernel_list, .row_text = kernel_text, .moved = kernel_describe,
		.adjust = move_slider },
	[PANE_RANKINGS] = {
		.name = "rankings", .draw = compare_draw_rankings, .frames_itself = true,
		.hints = "strategies failing-next study range granularity",
		.terms = "c, d, u, div., vs, marks, time, unit, diversity, strategy, suite",
		.list = test_list, .row_text = test_text, .moved = select_at_cursor,
		.open = open_test, .adjust = step_ranking, .point = point_at_ranking },
	[PANE_STUDY] = {
		.name = "study", .draw = study_draw_strategies, .hints = "back strategies",
		.terms = "all pairs, interval and p, A12, APSC, APFD, APFDc",
		.list = study_strategy_list, .open = study_choose_baseline,
		.adjust = study_step_measure },
	[PANE_STUDY_PAIRS] = {
		.name = "study-pairs", .draw = study_draw_pairs,
		.hints = "back strategies version-kind", .terms = "all pairs, pair, unit, fault",
		.list = study_pair_list, .row_text = study_pair_text, .open = study_open_pair,
		.adjust = study_step_measure },
};

static const struct action actions[] = {
	{ .name = "chart-curve", .keys = "c", .run = compare_next_curve, .hint = "curve",
	  .help = "Chart all lines, changed code, planted faults or faults" },
	{ .name = "chart-time", .keys = "t", .run = toggle_time, .hint = "time",
	  .help = "Chart against tests or against time", .get = get_axis, .set = set_axis },
	{ .name = "chart-zoom-in", .keys = "+ =", .run = zoom_in, .hint = "zoom",
	  .help = "Zoom the chart in, on the selected test", .set = set_zoom },
	{ .name = "chart-zoom-out", .keys = "-", .run = zoom_out,
	  .help = "Zoom the chart out" },
	{ .name = "chart-difference", .keys = "d", .run = toggle_difference, .hint = "diff",
	  .help = "Chart the difference from a baseline, or undo that", .set = set_difference },
	{ .name = "chart-baseline", .keys = "D", .run = next_baseline, .hint = "baseline",
	  .help = "Take the next strategy as the baseline" },
	{ .name = "chart-export", .keys = "w", .run = compare_export_chart, .hint = "export",
	  .help = "Write the chart to an SVG or CSV file" },
	{ .name = "failing-next", .keys = "F", .run = next_failing, .hint = "failing",
	  .help = "Go to the next test that fails on the newer version" },
	{ .name = "study", .keys = "a", .run = study_toggle, .hint = "all pairs",
	  .help = "Compare the strategies over all pairs, or go back", .tells_verdicts = true },
	{ .name = "version-kind", .keys = "v", .run = toggle_versions, .hint = "tags/commits",
	  .help = "List tags or commits" },
	{ .name = "version-mark", .keys = "m", .run = toggle_mark, .hint = "mark",
	  .help = "Keep this version as one side of the pair, or undo that" },
	{ .name = "kernel", .keys = "W", .run = focus_kernel, .hint = "weights",
	  .help = "Go to the kernel's weights, or back to the rankings" },
	{ .name = "kernel-reset", .keys = "0", .run = kernel_reset, .hint = "reset",
	  .help = "Give the kernel its default settings" },
};
/* clang-format on */

const struct view view_compare = {
	.name = "compare",
	.title = "Compare",
	.panes = panes,
	.pane_count = COUNT_OF(panes),
	.first_focus = PANE_RANKINGS,
	.actions = actions,
	.action_count = COUNT_OF(actions),
	.state_size = sizeof(struct compare_state),
	.layout = layout,
	.update = update,
	.leave = study_close,
	.back = go_back,
	.release = study_state_release,
};
