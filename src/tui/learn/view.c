/* The Learn view: its table of contents, and the panes of the exercise and the step-through. */
#include "config.h"

#include "view.h"

#include "tui/app/framework.h"

#include "sooner/demo.h"

#include <stdlib.h>
#include <string.h>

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
	  "Pick the tests that you would run first, with the verdicts hidden. Then have your order "
	  "scored against the strategies that are on. It works on any pair of this project." },
	{ MODE_STEPS, "Step through a strategy",
	  "Watch a strategy pick one test at a time, with its formula filled in for each test "
	  "that it could take. It works on this project, and on any of its pairs." },
};

struct learn_state *learn_state(struct app *app)
{
	return app_state(app, &view_learn);
}

void learn_set_mode(struct app *app, enum learn_mode mode)
{
	static const size_t first_panes[] = { [MODE_CONTENTS] = PANE_CONTENTS,
					      [MODE_EXERCISE] = PANE_TESTS,
					      [MODE_STEPS] = PANE_PICKED };
	struct view_slot *slot = app_slot(app, &view_learn);
	enum learn_mode before = learn_state(app)->mode;

	slot->is_zoomed &= slot->focus == first_panes[mode];
	slot->focus = first_panes[mode];
	learn_state(app)->mode = mode;
	if (before == MODE_EXERCISE && mode != before)
		exercise_close(app);
	else if (mode == MODE_EXERCISE && mode != before)
		exercise_open(app);
}

void learn_show(struct app *app, enum learn_mode mode)
{
	learn_set_mode(app, mode);
	app_show(app, &view_learn);
}

static bool is_in_demo(const struct app *app)
{
	return !app->options.database && demo_is_at(app->top);
}

/* A lesson that does not say what it needs was written for the demo. */
static bool moves_to_demo(const struct app *app, const struct lesson_plan *plan)
{
	return !plan->suits_any_project && !is_in_demo(app) &&
	       !(app->lesson_request && app->lesson_request->stays_here);
}

/* 0 if the lesson was never begun here or on the demo, 2 if it was finished, and else 1. */
static int progress_of(struct app *app, const struct lesson_plan *plan)
{
	const struct answer_sheet *sheet = &learn_state(app)->record.sheet;
	int progress = 0;

	for (size_t i = 0; i < sheet->attempts.count; i++) {
		const struct attempt *attempt = &sheet->attempts.items[i];
		const struct attempt_key *key = &attempt->key;

		if (!key->is_order && strcmp(key->lesson, plan->name) == 0 &&
		    (!strcmp(key->project, app->name) || !strcmp(key->place, DEMO_PLACE)))
			progress = MAX(progress, 1 + attempt->is_finished);
	}
	return progress;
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
	struct app *app = *(struct app *const *)data;
	const struct learn_state *learn = learn_state(app);
	int progress = tool_at(learn, row) ? 0 : progress_of(app, &learn->lessons.items[row]);

	if (column == COLUMN_TITLE) {
		buffer_puts(&cell->text, title_at(learn, row));
	} else if (tool_at(learn, row)) {
		return;
	} else if (column == COLUMN_NUMBER) {
		buffer_printf(&cell->text, "%zu", row + 1);
	} else if (progress) {
		cell->style = progress > 1 ? STYLE_GOOD : STYLE_PLAIN;
		buffer_puts(&cell->text, progress > 1 ? glyph("✓", "*") : glyph("…", "-"));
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
	grid_draw(&(struct grid){ columns, COUNT_OF(columns), false, fill_contents, &app },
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
	if (learn->record.problem)
		rect_take_top(&area, draw_paragraph(area, STYLE_BAD, learn->record.problem));
	if (tool) {
		draw_paragraph(area, STYLE_PLAIN, tool->about);
		return;
	}

	const struct lesson_plan *plan = &learn->lessons.items[row];
	struct buffer text = { 0 };

	buffer_printf(&text, "%s%s", plan->about, *plan->about ? "\n\n" : "");
	if (moves_to_demo(app, plan))
		buffer_puts(&text, "It runs on the demo, and afterwards you are back here. ");
	else if (!is_in_demo(app))
		buffer_printf(
			&text,
			"%s runs it on %s, and %s on the demo, which has data for every page. ",
			app_key(app, "open").text, app->name, app_key(app, "lesson-demo").text);
	if (!learn->record.problem)
		buffer_printf(&text, "Your answers are kept; %s writes a copy to hand in.",
			      app_key(app, "learn-export").text);
	draw_paragraph(area, STYLE_PLAIN, buffer_text(&text));
	buffer_release(&text);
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
	size_t row = learn->contents.cursor;

	if (!tool)
		lesson_start(app, row, moves_to_demo(app, &learn->lessons.items[row]));
	else if (app->lesson_hooks)
		app_say(app, "Leave the lesson first, with %s.", app_key(app, "back").text);
	else if (tool->mode != MODE_EXERCISE || !app_remind_executing(app))
		learn_show(app, tool->mode);
}

static void open_on_demo(struct app *app)
{
	const struct learn_state *learn = learn_state(app);

	if (learn->mode == MODE_CONTENTS && !tool_at(learn, learn->contents.cursor))
		lesson_start(app, learn->contents.cursor, !is_in_demo(app));
}

static void export_work(struct app *app)
{
	(learn_state(app)->mode == MODE_EXERCISE ? exercise_export : record_export)(app);
}

static struct list *test_list(struct app *app)
{
	return &learn_state(app)->exercise.list;
}

/* NULL while the pair is being replaced. */
static const char *test_at(struct app *app, size_t row)
{
	const struct pair *pair = exercise_pair(app);

	return pair && row < pair->suite.count ? pair->suite.names[row] : NULL;
}

static void test_text(struct buffer *out, struct app *app, size_t row)
{
	if (test_at(app, row))
		buffer_puts(out, test_at(app, row));
}

static void select_test(struct app *app)
{
	app_select_test(app, test_at(app, test_list(app)->cursor));
}

static struct list *step_list(struct app *app)
{
	return &learn_state(app)->stepper.list;
}

static void step_text(struct buffer *out, struct app *app, size_t row)
{
	test_text(out, app, app_lead(app)->ranking.order[row]);
}

static void take_steps(struct app *app, int steps)
{
	list_move(step_list(app), steps);
	steps_refresh(app);
}

static void open_pick(struct app *app)
{
	if (step_list(app)->count)
		test_details_open(app, app_lead(app)->ranking.order[step_list(app)->cursor]);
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
	learn->has_started = true;
	record_open(app);
	learn->contents.count = learn->lessons.count + COUNT_OF(tools);
	if (lesson_request && lesson_request->first)
		lesson_start(app, (size_t)(lesson_request->first - lesson_request->lessons.items),
			     false);
	else if (lesson_request && lesson_request->opens_exercise)
		learn_show(app, MODE_EXERCISE);
}

static void update(struct app *app, unsigned changes)
{
	struct learn_state *learn = learn_state(app);

	if (!learn->has_started)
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
	arena_release(&learn->run.scored_arena);
	sheet_release(&learn->record.sheet);
	exercise_release(&learn->exercise);
	steps_release(&learn->stepper);
}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct pane panes[] = {
	[PANE_CONTENTS] = {
		.name = "contents", .draw = draw_contents, .hints = "open learn-export down,up",
		.list = contents_list, .row_text = contents_text, .open = open_contents },
	[PANE_ABOUT] = { .name = "about", .draw = draw_about, .is_passive = true },
	[PANE_TASK] = { .name = "task", .draw = exercise_draw_task, .is_passive = true },
	[PANE_TESTS] = {
		.name = "tests", .draw = exercise_draw_tests,
		.hints = "back exercise-clear pair-previous,pair-next",
		.terms = "legend, unit, change, time, fault, planted fault, APFD",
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
	{ .name = "lesson-demo", .keys = "Y", .run = open_on_demo,
	  .help = "Take the selected lesson on the demo" },
	{ .name = "exercise-goal", .keys = "c", .run = exercise_next_goal, .hint = "goal",
	  .help = "In the exercise: aim at faults, changes or units" },
	{ .name = "exercise-score", .keys = "v", .run = exercise_ask_score, .hint = "score",
	  .help = "In the exercise: score the order, and show the verdicts" },
	{ .name = "exercise-clear", .keys = "0", .run = exercise_clear, .hint = "clear",
	  .help = "In the exercise: put all picks back" },
	{ .name = "learn-export", .keys = "w", .run = export_work, .hint = "write",
	  .help = "Write your answers to hand in, or the exercise's order" },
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
