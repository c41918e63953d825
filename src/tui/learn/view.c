/* The Learn view: its table of contents, and the panes of the exercise and the step-through. */
#include "config.h"

#include "view.h"

#include "tui/compare/view.h"

#include <stdlib.h>

enum {
	PANE_CONTENTS,
	PANE_ABOUT,
	PANE_TASK,
	PANE_TESTS,
	PANE_RACE,
	PANE_FORMULA,
	PANE_PICKED,
	PANE_WAITING,
};

enum { TASK_ROWS = 4, ABOUT_ROWS = 7 };

/* The rows of the contents that follow the lessons. */
static const struct learn_tool {
	enum learn_mode mode;
	const char *title, *about;
} tools[] = {
	{ MODE_EXERCISE, "Exercise: order the tests yourself",
	  "Pick the tests that you would run first, and see your curve against those of the "
	  "strategies that are on. It works on this project, and on any of its pairs." },
	{ MODE_STEPS, "Step through a strategy",
	  "Watch a strategy pick one test at a time, with its formula filled in for each test "
	  "that it could take. It works on this project, and on any of its pairs." },
};

struct learn_state *learn_state(struct app *app)
{
	return app_state(app, &view_learn);
}

void learn_show(struct app *app, enum learn_mode mode)
{
	static const char *const first_panes[] = {
		[MODE_CONTENTS] = "contents", [MODE_EXERCISE] = "tests", [MODE_STEPS] = "picked"
	};

	learn_state(app)->mode = mode;
	app_show(app, &view_learn);
	app_focus(app, first_panes[mode]);
}

/* NULL for the row of a lesson. */
static const struct learn_tool *tool_at(const struct learn_state *learn, size_t row)
{
	return row < learn->lessons.count ? NULL : &tools[row - learn->lessons.count];
}

static const char *title_at(const struct learn_state *learn, size_t row)
{
	return tool_at(learn, row) ? tool_at(learn, row)->title : learn->lessons.items[row].title;
}

enum { COLUMN_NUMBER, COLUMN_MARK, COLUMN_TITLE };

static void fill_contents(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct learn_state *learn = data;

	if (column == COLUMN_TITLE) {
		buffer_puts(&cell->text, title_at(learn, row));
	} else if (tool_at(learn, row)) {
		return;
	} else if (column == COLUMN_NUMBER) {
		buffer_printf(&cell->text, "%zu", row + 1);
	} else if (learn->is_finished[row]) {
		cell->style = STYLE_GOOD;
		buffer_puts(&cell->text, glyph("✓", "*"));
	}
}

static void draw_contents(struct app *app, const struct panel *panel)
{
	struct learn_state *learn = learn_state(app);
	struct grid_column columns[] = {
		[COLUMN_NUMBER] = { .width = digits_of(learn->lessons.count),
				    .align = ALIGN_RIGHT },
		[COLUMN_MARK] = { .width = 1 },
		[COLUMN_TITLE] = { .width = 10, .grows = true, .cuts_end = true },
	};

	panel_title(panel, STYLE_PLAIN, "Lessons");
	grid_draw(&(struct grid){ columns, COUNT_OF(columns), false, fill_contents, learn },
		  &learn->contents, panel->inside, panel->is_focused);
}

static void draw_about(struct app *app, const struct panel *panel)
{
	const struct learn_state *learn = learn_state(app);
	size_t row = learn->contents.cursor;
	const struct learn_tool *tool = tool_at(learn, row);
	struct rect area = rect_inset(panel->inside, 0, 1);

	panel_title(panel, STYLE_PLAIN, "%s", title_at(learn, row));
	if (learn->problem)
		rect_take_top(&area, draw_paragraph(area, STYLE_BAD, learn->problem));
	if (tool) {
		draw_paragraph(area, STYLE_PLAIN, tool->about);
		return;
	}

	const struct lesson_plan *plan = &learn->lessons.items[row];
	char *text = xformat("%s%s%zu page%s, on the demo project. Afterwards you are back here.",
			     plan->about, *plan->about ? "\n\n" : "", plan->page_count,
			     plural(plan->page_count));

	draw_paragraph(area, STYLE_PLAIN, text);
	free(text);
}

static struct list *contents_list(struct app *app)
{
	return &learn_state(app)->contents;
}

static void contents_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, title_at(learn_state(app), row));
}

static void open_contents(struct app *app)
{
	struct learn_state *learn = learn_state(app);
	const struct learn_tool *tool = tool_at(learn, learn->contents.cursor);

	if (tool)
		learn_show(app, tool->mode);
	else
		lesson_start(app, learn->contents.cursor);
}

static struct list *test_list(struct app *app)
{
	return &learn_state(app)->exercise.list;
}

static void test_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, app->comparison->pair->suite.names[row]);
}

static void select_test(struct app *app)
{
	app_select_test(app, app->comparison->pair->suite.names[test_list(app)->cursor]);
}

static struct list *step_list(struct app *app)
{
	return &learn_state(app)->stepper.list;
}

static void step_text(struct buffer *out, struct app *app, size_t row)
{
	test_text(out, app, compare_lead(app)->ranking.order[row]);
}

static void take_steps(struct app *app, int steps)
{
	list_move(step_list(app), steps);
	steps_refresh(app);
}

static void open_pick(struct app *app)
{
	if (step_list(app)->count)
		test_details_open(app, compare_lead(app)->ranking.order[step_list(app)->cursor]);
}

static void next_goal(struct app *app)
{
	if (learn_state(app)->mode == MODE_EXERCISE)
		compare_next_curve(app);
}

static void clear_picks(struct app *app)
{
	exercise_follow(app, 0);
}

static void read_lessons(struct app *app)
{
	struct learn_state *learn = learn_state(app);
	const struct lesson_request *lesson_request = app->lesson_request;
	struct error err;

	if (lesson_request)
		learn->lessons = lesson_request->lessons;
	else if (lessons_read(&learn->lessons, NULL, &app->arena, &err) < 0)
		learn->problem = arena_strdup(&app->arena, err.text);
	learn->is_finished = arena_array(&app->arena, learn->lessons.count, sizeof(bool));
	learn->contents.count = learn->lessons.count + COUNT_OF(tools);
	if (lesson_request && lesson_request->first)
		lesson_start(app, (size_t)(lesson_request->first - lesson_request->lessons.items));
}

static void update(struct app *app, unsigned changes)
{
	struct learn_state *learn = learn_state(app);

	if (!learn->is_finished)
		read_lessons(app);
	if (learn->mode == MODE_EXERCISE)
		exercise_update(app, changes);
	else if (learn->mode == MODE_STEPS)
		steps_update(app);
}

static bool go_back(struct app *app)
{
	if (learn_state(app)->mode == MODE_CONTENTS)
		return false;
	clear_picks(app);
	learn_show(app, MODE_CONTENTS);
	return true;
}

static void layout(struct app *app, struct rect area, struct rect *frames)
{
	const struct learn_state *learn = learn_state(app);

	if (learn->mode == MODE_CONTENTS) {
		int rows = MIN((int)learn->contents.count + 2, area.height - ABOUT_ROWS);

		frames[PANE_CONTENTS] = rect_take_top(&area, MAX(rows, 5));
		frames[PANE_ABOUT] = area;
	} else if (learn->mode == MODE_EXERCISE) {
		frames[PANE_TASK] = rect_take_top(&area, TASK_ROWS);
		frames[PANE_TESTS] = rect_take_left(&area, MIN(area.width * 9 / 20, 70));
		frames[PANE_RACE] = area;
	} else {
		frames[PANE_FORMULA] = rect_take_top(&area, CLAMP(area.height * 3 / 7, 6, 9));
		frames[PANE_PICKED] = rect_take_left(&area, MIN(area.width * 3 / 10, 60));
		frames[PANE_WAITING] = area;
	}
}

static void release(struct app *app)
{
	struct learn_state *learn = learn_state(app);

	arena_release(&learn->run.arena);
	exercise_release(&learn->exercise);
	steps_release(&learn->stepper);
}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct pane panes[] = {
	[PANE_CONTENTS] = {
		.name = "contents", .draw = draw_contents, .hints = "open down,up",
		.list = contents_list, .row_text = contents_text, .open = open_contents },
	[PANE_ABOUT] = { .name = "about", .draw = draw_about, .is_passive = true },
	[PANE_TASK] = { .name = "task", .draw = exercise_draw_task, .is_passive = true },
	[PANE_TESTS] = {
		.name = "tests", .draw = exercise_draw_tests,
		.hints = "exercise-goal exercise-clear strategies pair-previous,pair-next back",
		.terms = "CovProfit, legend, c, d, time, fault",
		.list = test_list, .row_text = test_text, .moved = select_test,
		.open = exercise_toggle },
	[PANE_RACE] = { .name = "race", .draw = exercise_draw_chart, .is_passive = true },
	[PANE_FORMULA] = { .name = "formula", .draw = steps_draw_formula, .is_passive = true },
	[PANE_PICKED] = {
		.name = "picked", .draw = steps_draw_picked, .frames_itself = true,
		.hints = "down,up strategy-next strategies open pair-previous,pair-next back",
		.terms = "strategy, c, d, u, unit, diversity, marks",
		.list = step_list, .row_text = step_text, .moved = steps_refresh,
		.open = open_pick, .adjust = take_steps },
	[PANE_WAITING] = { .name = "waiting", .draw = steps_draw_waiting, .is_passive = true },
};

static const struct action actions[] = {
	{ .name = "lesson-next", .keys = "Space", .run = lesson_next,
	  .help = "In a lesson, in any view: go on, or be shown; else pick" },
	{ .name = "lesson-previous", .keys = "Backspace", .run = lesson_previous,
	  .help = "In a lesson, in any view: go back" },
	{ .name = "exercise-goal", .keys = "c", .run = next_goal, .hint = "goal",
	  .help = "In the exercise: aim at all lines, changed code or faults" },
	{ .name = "exercise-clear", .keys = "0", .run = clear_picks, .hint = "clear",
	  .help = "In the exercise: put all picks back" },
};
/* clang-format on */

const struct view view_learn = {
	.name = "learn",
	.title = "Learn",
	.panes = panes,
	.pane_count = COUNT_OF(panes),
	.actions = actions,
	.action_count = COUNT_OF(actions),
	.works_without_repo = true,
	.state_size = sizeof(struct learn_state),
	.layout = layout,
	.update = update,
	.back = go_back,
	.release = release,
};
