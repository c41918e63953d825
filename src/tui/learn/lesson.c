/* A lesson from start to end: getting it ready, turning pages, and coming back. */
#include "config.h"

#include "tui/app/framework.h"
#include "view.h"

#include "sooner/demo.h"

#include <string.h>

struct demo_job {
	struct job job;
	struct demo demo;
};

struct fill_job {
	struct job job;
	const struct lesson_plan *blank;
	struct lesson_stage stage;
	struct settings settings;
	struct lesson_plan plan;
};

static struct lesson_run *run_of(struct app *app)
{
	return &learn_state(app)->run;
}

/* Switching to the demo, and back to the user's project. */

static void note_home(struct app *app)
{
	const char **values = arena_array(&app->arena, control_count, sizeof *values);

	for (size_t i = CONTROL_PAIR + 1; i < control_count; i++) {
		struct buffer value = { 0 };

		if (control_table[i].initial) {
			control_get(&value, app, &control_table[i]);
			values[i] = buffer_finish(&value, &app->arena);
		}
	}
	run_of(app)->home = (struct lesson_home){ .options = app->options,
						  .settings = app->settings,
						  .range = app->range,
						  .has_range = app->has_range,
						  .values = values };
	if (app->test)
		run_of(app)->home.test = arena_strdup(&app->arena, app->test);
	for (size_t i = 0; i < VIEW_COUNT; i++)
		run_of(app)->home.focus[i] = app->slots[i].focus;
}

static void arrive_home(struct app *app)
{
	struct lesson_run *run = run_of(app);

	lesson_apply_settings(app, &run->home.settings);
	if (run->home.has_range)
		app_set_range(app, &run->home.range);
	else if (app->has_repo && !run->home.was_left)
		app_ask_range(app, NULL);
	app_select_test(app, run->home.test);
	for (size_t i = 0; i < control_count; i++)
		if (run->home.values[i])
			control_set(app, &control_table[i], run->home.values[i]);
	for (size_t i = 0; i < VIEW_COUNT; i++) {
		if (view_table[i] != &view_learn)
			app->slots[i].focus = run->home.focus[i];
		app->slots[i].is_zoomed = false;
	}
	/* Opening a project without a repository shows History. */
	if (!app->has_repo)
		learn_show(app, MODE_CONTENTS);
	run->phase = PHASE_NONE;
	app->lesson_hooks = NULL;
}

static void leave(struct app *app)
{
	struct lesson_run *run = run_of(app);

	job_cancel(app->worker, &run->job);
	page_close_all(app);
	learn_show(app, MODE_CONTENTS);
	exercise_recall(app, NULL);
	/* How the screen is drawn may have been changed on the way, and stays so. */
	if (run->phase != PHASE_OPENING) {
		run->home.settings.ui.ascii = app->settings.ui.ascii;
		run->home.settings.ui.mouse = app->settings.ui.mouse;
	}
	run->phase = PHASE_RETURNING;
	if (run->home.was_left)
		app_open(app, &run->home.options, NULL);
}

static void give_up(struct app *app, const struct error *err)
{
	leave(app);
	app_complain(app, err);
}

/* Turning pages. */

static void turn_to(struct app *app, size_t page)
{
	struct lesson_run *run = run_of(app);

	job_cancel(app->worker, &run->job);
	run->scored.page_count = 0;
	run->scored_edition = 0;
	run->phase = PHASE_PLAYING;
	run->page = page;
	run->outcome = OUTCOME_OPEN;
	run->is_set_up = run->is_concluded = false;
	record_page(app);
	page_begin_setup(app, &run->plan, &run->plan.pages[page]);
}

static void finish(struct app *app)
{
	struct learn_state *learn = learn_state(app);

	record_finish(app);
	learn->contents.cursor = learn->run.number + 1;
	leave(app);
}

void lesson_next(struct app *app)
{
	struct lesson_run *run = run_of(app);

	if (run->phase == PHASE_NONE)
		app_run(app, learn_state(app)->mode == MODE_STEPS ? "down" : "open");
	if (run->phase != PHASE_PLAYING)
		return;

	const struct lesson_page *page = &run->plan.pages[run->page];

	if (run->outcome == OUTCOME_OPEN && page_find(page, LESSON_ASK))
		record_answer(app, page, CHOICE_SHOWN);
	if (run->outcome == OUTCOME_OPEN && page_task(page)) {
		run->outcome = OUTCOME_SKIPPED;
		return;
	}
	/* The pages that follow may show the verdicts. */
	if (page->asks_order && curve_counts_faults(page->curve))
		exercise_score(app);
	if (run->page + 1 < run->plan.page_count)
		turn_to(app, run->page + 1);
	else
		finish(app);
}

void lesson_previous(struct app *app)
{
	struct lesson_run *run = run_of(app);

	/* From an answer, back to its question. */
	if (run->phase == PHASE_PLAYING)
		turn_to(app, run->page - (run->page && run->outcome == OUTCOME_OPEN));
}

static bool take_answer(struct app *app, const char *key)
{
	struct lesson_run *run = run_of(app);

	if (run->phase != PHASE_PLAYING || run->outcome != OUTCOME_OPEN || key[0] < 'a' || key[1])
		return false;

	const struct lesson_line *choice =
		page_choice(&run->plan.pages[run->page], (size_t)(key[0] - 'a'));

	if (!choice)
		return false;
	run->outcome = choice->word == LESSON_RIGHT ? OUTCOME_RIGHT : OUTCOME_WRONG;
	record_answer(app, &run->plan.pages[run->page], key[0] - 'a');
	return true;
}

/* Getting ready. */

static int fill_run(struct job *job, struct error *err)
{
	struct fill_job *fill = (struct fill_job *)job;

	fill->stage.workspace = job->workspace;
	fill->stage.progress = &job->progress;
	return lesson_fill_checked(&fill->plan, fill->blank, fill->stage, &fill->settings,
				   &job->arena, err);
}

/* range may be NULL. */
static struct fill_job *fill_job_new(struct app *app, const struct job_ops *ops,
				     const struct range *range)
{
	struct learn_state *learn = learn_state(app);
	struct fill_job *fill = job_new(ops, sizeof *fill);

	fill->blank = &learn->lessons.items[learn->run.number];
	fill->settings = app->settings;
	fill->stage.range = range ? arena_copy(&fill->job.arena, range, 1, sizeof *range) : NULL;
	return fill;
}

static void fill_done(struct app *app, struct job *job, const struct error *err)
{
	struct lesson_run *run = run_of(app);

	if (err) {
		give_up(app, err);
		return;
	}
	arena_release(&run->arena);
	arena_absorb(&run->arena, &job->arena);
	run->plan = ((struct fill_job *)job)->plan;
	exercise_recall(app, NULL);
	turn_to(app, record_page_to_resume(app));
}

static void start_filling(struct app *app)
{
	static const struct job_ops ops = { .what = "working out the lesson's numbers",
					    .run = fill_run,
					    .done = fill_done };
	struct fill_job *fill = fill_job_new(app, &ops, app->has_range ? &app->range : NULL);

	run_of(app)->phase = PHASE_FILLING;
	job_start(app->worker, &run_of(app)->job, &fill->job);
}

/* Working the learner's order into a page. */

static void scoring_done(struct app *app, struct job *job, const struct error *err)
{
	struct lesson_run *run = run_of(app);

	if (err) {
		give_up(app, err);
		return;
	}
	arena_release(&run->scored_arena);
	arena_absorb(&run->scored_arena, &job->arena);
	run->scored = ((struct fill_job *)job)->plan;
}

static void start_scoring(struct app *app)
{
	static const struct job_ops ops = { .what = "scoring your order",
					    .run = fill_run,
					    .done = scoring_done };
	struct lesson_run *run = run_of(app);
	const struct exercise *exercise = &learn_state(app)->exercise;
	struct fill_job *fill = fill_job_new(app, &ops, run->plan.range);

	fill->stage.only_page = run->plan.pages[run->page].number;
	fill->stage.picks = texts_copy(exercise_picks(exercise), &fill->job.arena);
	fill->stage.hides_verdicts = app->hides_verdicts;
	run->scored_edition = exercise->edition;
	job_start(app->worker, &run->job, &fill->job);
}

const struct lesson_page *lesson_shown_page(struct app *app)
{
	const struct lesson_run *run = run_of(app);
	const struct lesson_page *page = &run->plan.pages[run->page];

	if (!page->scores_picks || (page_task(page) && run->outcome == OUTCOME_OPEN))
		return page;
	return run->job || !run->scored.page_count ? NULL : run->scored.pages;
}

/* Moving to the demo. */

static bool is_in_demo(struct app *app)
{
	return app->top && !app->options.database &&
	       strcmp(app->top, run_of(app)->demo_folder) == 0;
}

static void arrive(struct app *app)
{
	struct settings settings = app->settings;

	/* If opening failed, the status line says why. */
	if (run_of(app)->demo_folder && !is_in_demo(app)) {
		leave(app);
		return;
	}
	/* A lesson that the command line named starts before the pair is known. */
	if (!run_of(app)->home.was_left) {
		run_of(app)->home.range = app->range;
		run_of(app)->home.has_range = app->has_range;
	}
	settings.ui = run_of(app)->home.settings.ui;
	lesson_apply_settings(app, &settings);
	start_filling(app);
}

static int demo_run(struct job *job, struct error *err)
{
	return demo_make(&((struct demo_job *)job)->demo, NULL, &job->arena, &job->progress, err);
}

static void demo_done(struct app *app, struct job *job, const struct error *err)
{
	struct lesson_run *run = run_of(app);

	if (err) {
		give_up(app, err);
		return;
	}
	run->demo_folder = arena_strdup(&app->arena, ((struct demo_job *)job)->demo.folder);
	run->phase = PHASE_OPENING;
	if (is_in_demo(app))
		return;
	run->home.was_left = true;
	app_open(app, &(struct workspace_options){ .folder = run->demo_folder }, NULL);
}

/* The lesson's hooks into the explorer. */

bool lesson_takes_keys(const struct app *app)
{
	return !app->popup || popup_pane(app)->open == popup_close;
}

static bool changes_pair(const struct app *app, const char *key)
{
	return app_is_key(app, "pair-previous", key) || app_is_key(app, "pair-next", key) ||
	       app_is_key(app, "range", key);
}

static bool take_key(struct app *app, const char *key)
{
	const struct lesson_run *run = run_of(app);
	bool is_playing = run->phase == PHASE_PLAYING;

	if (!lesson_takes_keys(app))
		return false;
	if (app_is_key(app, "lesson-next", key))
		lesson_next(app);
	else if (app_is_key(app, "lesson-previous", key))
		lesson_previous(app);
	else if (app_is_key(app, "save", key))
		app_say(app, "A lesson's settings are not saved.");
	else if (is_playing && run->plan.pages[run->page].asks_order && changes_pair(app, key))
		app_say(app, "The lesson asks for an order of this pair.");
	else if (is_playing && run->plan.pages[run->page].lacks &&
		 app_is_key(app, "lesson-demo", key))
		lesson_start(app, run->number, true);
	else
		return take_answer(app, key);
	return true;
}

/* What the learner has opened closes first, but what the page has opened is part of it. */
static bool go_back(struct app *app)
{
	struct lesson_run *run = run_of(app);

	if (run->phase == PHASE_PLAYING) {
		const struct lesson_page *page = &run->plan.pages[run->page];
		const struct view *view = app->view;

		if (app->popup || (app_slot(app, view)->is_zoomed && !page_find(page, LESSON_SHOW)))
			return false;
		if (view != &view_learn && view->back && !page_find(page, LESSON_DO) &&
		    app_focused(app)->name != app->pointed_pane && view->back(app))
			return true;
		if (app->came_from)
			return false;
		/* Esc is pressed too freely to end a lesson. */
		if (strcmp(app->last_action, "cancel") == 0)
			return true;
	}
	if (run->phase != PHASE_RETURNING)
		leave(app);
	return true;
}

static void watch_page(struct app *app, struct lesson_run *run)
{
	const struct lesson_page *page = &run->plan.pages[run->page];

	if (!run->is_set_up)
		run->is_set_up = page_finish_setup(app, page);
	else if (run->outcome == OUTCOME_OPEN && page_find(page, LESSON_TRY) &&
		 page_task_is_done(app, page))
		run->outcome = OUTCOME_DONE;
	if (run->is_set_up && run->outcome != OUTCOME_OPEN && !run->is_concluded) {
		run->is_concluded = true;
		page_conclude(app, page, run->outcome == OUTCOME_SKIPPED);
	}
	if (page->scores_picks && run->is_set_up && (run->is_concluded || !page_task(page)) &&
	    run->scored_edition != learn_state(app)->exercise.edition)
		start_scoring(app);
	/* A pane comes in early if the learner asks for it. */
	if (*app->last_action)
		app_slot(app, app->view)->hidden_panes &= ~(1U << app_slot(app, app->view)->focus);
}

static void watch(struct app *app)
{
	struct lesson_run *run = run_of(app);

	if (run->phase == PHASE_OPENING && !app->open_job && !app->range_job)
		arrive(app);
	if (run->phase == PHASE_RETURNING && !app->open_job)
		arrive_home(app);
	if (run->phase == PHASE_PLAYING)
		watch_page(app, run);
}

void lesson_start(struct app *app, size_t number, bool on_demo)
{
	static const struct lesson_hooks lesson_hooks = { .rows = lesson_rows,
							  .draw = lesson_draw,
							  .key = take_key,
							  .back = go_back,
							  .watch = watch };
	static const struct job_ops ops = { .what = "making the demo",
					    .queue = QUEUE_COMPUTE,
					    .run = demo_run,
					    .done = demo_done };
	struct lesson_run *run = run_of(app);

	if (app_remind_executing(app))
		return;
	if (run->phase == PHASE_NONE)
		note_home(app);
	job_cancel(app->worker, &run->job);
	run->phase = on_demo ? PHASE_MAKING : PHASE_OPENING;
	run->demo_folder = NULL;
	learn_state(app)->contents.cursor = run->number = number;
	app->lesson_hooks = &lesson_hooks;
	if (on_demo)
		job_start(app->worker, &run->job, job_new(&ops, sizeof(struct demo_job)));
}
