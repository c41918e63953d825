/* The Churn view: its layout and its actions. */
#include "config.h"

#include "view.h"

#include "tui/app/kernel_pane.h"

#include <stdlib.h>

enum { PANE_CHANGES, PANE_SOURCE, PANE_TESTS, PANE_HOT_SPOTS, PANE_WEIGHTS };
enum { WIDE_COLS = 150, TALL_ROWS = 32, LEAST_SOURCE_ROWS = 8, WEIGHTS_COLS = 22 };

struct churn_state *churn_state(struct app *app)
{
	return app_state(app, &view_churn);
}

static bool has_focus(const struct app *app, size_t pane)
{
	return app_focused(app) == &view_churn.panes[pane];
}

void churn_follow(struct app *app)
{
	unit_tests_build(app);
	if (has_focus(app, PANE_TESTS))
		unit_tests_moved(app);
	reading_refresh(app);
}

void churn_footer(const struct panel *panel, const struct list *list, unsigned style,
		  const char *text)
{
	struct pen pen = panel_footer(panel);
	int position_cols = 2 * digits_of(list->count) + 8;

	pen_put(&pen, STYLE_PLAIN, " ");
	pen_prose(&pen, style, text, MIN((int)text_width(text), pen_room(&pen) - position_cols));
	pen_put(&pen, STYLE_PLAIN, " ");
}

/* Focuses the pane that the mode is about. Its source may now have another form and width. */
static void settle(struct app *app)
{
	struct churn_state *state = churn_state(app);

	app_focus(app, state->shows_hot_spots ? "hot-spots"
		       : state->is_reading    ? "source"
					      : "changes");
	if (state->reading)
		state->reading->seeks_mark = true;
}

static void show_hot_spots(struct app *app, bool shows)
{
	churn_state(app)->shows_hot_spots = shows;
	churn_state(app)->came_from_hot_spots = false;
	if (shows)
		hot_refresh(app);
	else
		hot_stop(app);
	settle(app);
}

static void toggle_hot_spots(struct app *app)
{
	churn_state(app)->is_reading = false;
	show_hot_spots(app, !churn_state(app)->shows_hot_spots);
}

static void open_hot_spot(struct app *app)
{
	const struct hot_spot *spot = hot_selected(app);

	if (!spot)
		return;

	struct range range = hot_spot_latest(&churn_state(app)->hot.spots, spot);

	app_set_range(app, &range);
	changes_filter(app, NULL);
	changes_want(app, spot->path, spot->name);
	changes_build(app);
	show_hot_spots(app, false);
	churn_state(app)->came_from_hot_spots = true;
}

/* For the actions that need a unit. False, and says why, if none is selected. */
static bool has_unit(struct app *app)
{
	const struct change_row *row = changes_selected(app);

	if (churn_state(app)->shows_hot_spots)
		app_say(app, "Open a hot spot first, with %s.", app_key(app, "open").text);
	else if (row && row->kind == ROW_REMARK)
		app_say(app, "%s: %s.", row->path, row->remark);
	else if (!row)
		app_say(app, "No unit is selected.");
	else
		return true;
	return false;
}

static void read_unit(struct app *app)
{
	if (!has_unit(app))
		return;
	churn_state(app)->is_reading = true;
	settle(app);
}

static void toggle_trees(struct app *app)
{
	struct churn_state *state = churn_state(app);

	if (!has_unit(app))
		return;
	state->shows_trees = !state->shows_trees;
	read_unit(app);
}

static void toggle_stacking(struct app *app)
{
	struct churn_state *state = churn_state(app);

	if (!has_unit(app))
		return;
	state->stacks = state->shows_trees || !state->stacks;
	state->shows_trees = false;
	read_unit(app);
}

static void next_edit(struct app *app)
{
	if (has_unit(app))
		reading_step_edit(app, 1);
}

static void previous_edit(struct app *app)
{
	if (has_unit(app))
		reading_step_edit(app, -1);
}

static void step_unit(struct app *app, int step)
{
	if (churn_state(app)->shows_hot_spots || !changes_selected(app))
		return;
	list_move(&churn_state(app)->changes.list, step);
	changes_moved(app);
}

static void get_unit(struct buffer *out, struct app *app)
{
	if (app->view == &view_churn && changes_unit(app) != NO_INDEX)
		buffer_puts(out, app->comparison->pair->churn->units[changes_unit(app)].name);
}

static void next_unit(struct app *app)
{
	step_unit(app, 1);
}

static void previous_unit(struct app *app)
{
	step_unit(app, -1);
}

static void next_missed(struct app *app)
{
	show_hot_spots(app, false);
	changes_next_missed(app);
}

static void toggle_tests(struct app *app)
{
	if (has_focus(app, PANE_TESTS)) {
		settle(app);
	} else if (has_unit(app)) {
		app_focus(app, "tests");
		unit_tests_moved(app);
	}
}

static void show_in_compare(struct app *app)
{
	if (has_unit(app))
		app_jump(app, view_table[VIEW_COMPARE], app->test, changes_unit(app));
}

static void list_all(struct app *app)
{
	changes_filter(app, NULL);
	changes_build(app);
}

static void toggle_grouping(struct app *app)
{
	churn_state(app)->changes.is_flat = !churn_state(app)->changes.is_flat;
	changes_build(app);
}

static void open_editor(struct app *app)
{
	const struct test_row *test = has_focus(app, PANE_TESTS) ? unit_tests_selected(app) : NULL;
	const struct churn_state *state = churn_state(app);
	const struct change_row *row = changes_selected(app);

	if (test && test->mention != NO_INDEX) {
		const struct mention *mention = &app->comparison->pair->mentions[test->mention];

		app_edit(app, mention->path, mention->line);
	} else if (row && row->kind == ROW_REMARK && !state->shows_hot_spots) {
		app_edit(app, row->path, 1);
	} else if (has_unit(app)) {
		reading_edit(app);
	}
}

static void toggle_weights(struct app *app)
{
	struct churn_state *state = churn_state(app);

	state->shows_weights = !has_focus(app, PANE_WEIGHTS);
	settle(app);
	if (state->shows_weights)
		app_focus(app, "weights");
}

static bool go_back(struct app *app)
{
	struct churn_state *state = churn_state(app);

	if (has_focus(app, PANE_WEIGHTS)) {
		toggle_weights(app);
	} else if (state->shows_hot_spots) {
		show_hot_spots(app, false);
	} else if (has_focus(app, PANE_TESTS) ||
		   (has_focus(app, PANE_SOURCE) && !state->is_reading)) {
		settle(app);
	} else if (state->is_reading) {
		state->is_reading = state->shows_trees = false;
		settle(app);
	} else if (state->changes.test) {
		list_all(app);
		return !app->came_from;
	} else if (state->came_from_hot_spots) {
		show_hot_spots(app, true);
	} else {
		return false;
	}
	return true;
}

static void take_jump(struct app *app)
{
	struct churn_state *state = churn_state(app);
	const struct churn *churn = app->comparison ? app->comparison->pair->churn : NULL;
	const struct churn_unit *unit =
		churn && app->unit < churn->unit_count ? &churn->units[app->unit] : NULL;

	changes_filter(app, unit ? NULL : app->test);
	changes_want(app, unit ? churn_unit_path(churn, unit) : NULL, unit ? unit->name : NULL);
	state->is_reading = state->shows_trees = false;
	show_hot_spots(app, false);
}

static void update(struct app *app, unsigned changes)
{
	struct churn_state *state = churn_state(app);

	if (changes & CHANGED_JUMP)
		take_jump(app);
	if (changes & CHANGED_DATA)
		state->hot.key = 0;
	if (state->shows_hot_spots)
		hot_refresh(app);
	changes_build(app);
	if (app->comparison ? !state->changes.rows.count : app->problem != NULL)
		state->is_reading = state->shows_trees = false;
}

static void release(struct app *app)
{
	struct churn_state *state = churn_state(app);

	changes_release(&state->changes);
	free(state->tests.rows.items);
	reading_free(state->reading);
	arena_release(&state->hot.arena);
}

/* The rows of a frame that holds so many, under their titles. */
static int frame_rows(size_t count, int most)
{
	return (int)MIN(MAX(count, 3) + 3, (size_t)most);
}

/*
 * On a small screen, the source gets the rows below the list. The tests replace it while they have
 * the focus.
 */
static void lay_out_small(struct app *app, struct rect area, struct rect *frames)
{
	int list_rows = frame_rows(churn_state(app)->changes.rows.count, area.height);

	if (area.height - list_rows < LEAST_SOURCE_ROWS)
		list_rows = has_focus(app, PANE_TESTS) ? area.height / 2 : area.height;
	frames[PANE_CHANGES] = rect_take_top(&area, list_rows);
	frames[has_focus(app, PANE_TESTS) ? PANE_TESTS : PANE_SOURCE] = area;
}

static void layout(struct app *app, struct rect area, struct rect *frames)
{
	const struct churn_state *state = churn_state(app);
	bool is_wide = area.width >= WIDE_COLS, is_tall = area.height >= TALL_ROWS;

	if (state->shows_weights)
		frames[PANE_WEIGHTS] = rect_take_right(&area, WEIGHTS_COLS);
	if (state->shows_hot_spots) {
		frames[PANE_HOT_SPOTS] = area;
	} else if (state->is_reading) {
		if (is_tall || has_focus(app, PANE_TESTS))
			frames[PANE_TESTS] =
				rect_take_bottom(&area, area.height / (is_tall ? 4 : 2));
		frames[PANE_SOURCE] = area;
	} else if (!state->changes.rows.count) {
		frames[PANE_CHANGES] = area;
	} else if (is_wide) {
		struct rect left = rect_take_left(&area, MAX(area.width * 2 / 5, 70));

		frames[PANE_CHANGES] = rect_take_top(
			&left, frame_rows(state->changes.rows.count, left.height * 2 / 3));
		frames[PANE_TESTS] = left;
		frames[PANE_SOURCE] = area;
	} else if (is_tall) {
		frames[PANE_TESTS] = rect_take_bottom(&area, area.height / 4);
		frames[PANE_CHANGES] = rect_take_top(
			&area, frame_rows(state->changes.rows.count, area.height / 2));
		frames[PANE_SOURCE] = area;
	} else {
		lay_out_small(app, area, frames);
	}
}

static struct list *change_list(struct app *app)
{
	return &churn_state(app)->changes.list;
}

static struct list *test_list(struct app *app)
{
	return &churn_state(app)->tests.list;
}

static struct list *hot_list(struct app *app)
{
	return &churn_state(app)->hot.list;
}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct pane panes[] = {
	[PANE_CHANGES] = {
		.name = "changes", .draw = changes_draw, .frames_itself = true,
		.hints = "open unit-tests hot-spots trees edit untested-next pair-previous,pair-next "
			 "churn-weights changes-group",
		.terms = "change list, diversity, reach, unit, churn, survivor",
		.list = change_list, .row_text = changes_text, .moved = changes_moved,
		.open = read_unit, .adjust = reading_shift },
	[PANE_SOURCE] = {
		.name = "source", .draw = reading_draw,
		.hints = "change-previous,change-next trees source-stack unit-next,unit-previous "
			 "unit-tests edit back",
		.terms = "edit, syntax tree, diversity, reach, survivor",
		.list = reading_list, .row_text = reading_text, .moved = reading_moved,
		.open = read_unit, .adjust = reading_shift },
	[PANE_TESTS] = {
		.name = "tests", .draw = unit_tests_draw,
		.hints = "open test-changes unit-compare unit-next,unit-previous back",
		.terms = "reach, edit, mention, time",
		.list = test_list, .row_text = unit_tests_text, .moved = unit_tests_moved,
		.open = unit_tests_open },
	[PANE_HOT_SPOTS] = {
		.name = "hot-spots", .draw = hot_draw, .hints = "open find back",
		.terms = "hot spot, diversity, version list",
		.list = hot_list, .row_text = hot_text, .open = open_hot_spot },
	[PANE_WEIGHTS] = {
		.name = "weights", .draw = kernel_draw, .hints = "left,right save back",
		.terms = "kernel, diversity, scope, weights, lambda, mu",
		.list = kernel_list, .row_text = kernel_text, .moved = kernel_describe,
		.adjust = kernel_move },
};

static const struct action actions[] = {
	{ .name = "change-next", .keys = ". >", .run = next_edit,
	  .help = "Go to the unit's next edit" },
	{ .name = "change-previous", .keys = ", <", .run = previous_edit, .hint = "edits",
	  .help = "Go to the unit's previous edit" },
	{ .name = "unit-next", .keys = "J", .run = next_unit, .hint = "unit",
	  .help = "Select the next unit, from any pane", .get = get_unit },
	{ .name = "unit-previous", .keys = "K", .run = previous_unit,
	  .help = "Select the previous unit, from any pane" },
	{ .name = "untested-next", .keys = "!", .run = next_missed, .hint = "untested",
	  .help = "Select the next unit with an edit that no test reaches" },
	{ .name = "trees", .keys = "y", .run = toggle_trees, .hint = "trees",
	  .help = "Show the two syntax trees, or the source again" },
	{ .name = "source-stack", .keys = "d", .run = toggle_stacking, .hint = "diff",
	  .help = "Show the source as a diff in one column, or side by side" },
	{ .name = "unit-tests", .keys = "T", .run = toggle_tests, .hint = "tests",
	  .help = "Go to the unit's tests, or back" },
	{ .name = "unit-compare", .keys = "m", .run = show_in_compare, .hint = "compare",
	  .help = "Mark the unit's tests in Compare" },
	{ .name = "changes-all", .keys = "a", .run = list_all,
	  .help = "List all changes, not only those of one test" },
	{ .name = "changes-group", .keys = "v", .run = toggle_grouping, .hint = "group",
	  .help = "List the units by diversity alone, or by file" },
	{ .name = "hot-spots", .keys = "H", .run = toggle_hot_spots, .hint = "hot spots",
	  .help = "List the units that changed most often, or go back" },
	{ .name = "churn-weights", .keys = "W", .run = toggle_weights, .hint = "weights",
	  .help = "Go to the kernel's weights, or put them away" },
	{ .name = "edit", .keys = "e", .run = open_editor, .hint = "editor",
	  .help = "Open the editor at the line" },
};
/* clang-format on */

const struct view view_churn = {
	.name = "churn",
	.title = "Churn",
	.panes = panes,
	.pane_count = COUNT_OF(panes),
	.actions = actions,
	.action_count = COUNT_OF(actions),
	.state_size = sizeof(struct churn_state),
	.layout = layout,
	.update = update,
	.back = go_back,
	.release = release,
};
