/* The main loop. */
#include "config.h"

#include "tui/app/framework.h"

#include "sooner/tui.h"

#include <math.h>
#include <stdlib.h>

/* A frame waits this long for work that has just begun, so that no half-way state flickers by. */
static const double FRAME_DELAY_SECONDS = 0.04;
static const double PROGRESS_SECONDS = 0.1;

static void start_needed_work(struct app *app)
{
	if (!app->is_open)
		return;
	app_update_view(app);
	if (app->lesson_hooks && app->lesson_hooks->watch)
		app->lesson_hooks->watch(app);
	/* Load the version list first: it is quick, and a pair may be slow. */
	versions_refresh(app);
	if (app->has_range)
		comparison_refresh(app, pairs_current(app));
	app_update_view(app);
}

static void paint(struct app *app)
{
	app->wake_at = INFINITY;
	draw_use_ascii(app->settings.ui.ascii);
	terminal_use_mouse(app->settings.ui.mouse);
	frame_paint(app);
	if (app->has_range) {
		pairs_prepare_neighbours(app);
		versions_prepare_churn(app);
	}

	struct worker_status work = worker_status(app->worker);

	if (work.what)
		app_wake_at(app, clock_seconds() + PROGRESS_SECONDS);
	if (!work.has_jobs)
		terminal_mark_idle();
}

static int run(struct app *app, struct error *err)
{
	double unpainted_since = INFINITY;

	paint(app);
	while (!app->is_quitting) {
		struct input input;

		/* Keys wait until their bindings are known. */
		if (!terminal_wait(app->wake_at - clock_seconds(), app->is_open))
			return fail(err, ERR_IO, "the terminal has gone away");
		worker_deliver(app->worker, app);
		while (app->is_open && !app->is_quitting && terminal_read(&input))
			keys_dispatch(app, &input);
		if (app->is_quitting)
			break;
		start_needed_work(app);

		struct worker_status work = worker_status(app->worker);
		double now = clock_seconds();

		unpainted_since = MIN(unpainted_since, now);
		app->wake_at = MIN(work.newest, unpainted_since) + FRAME_DELAY_SECONDS;
		/* The first list of versions is worth showing, even with nothing beside it. */
		if (!work.what || now >= app->wake_at ||
		    (!app->comparison && app->versions.timeline.count)) {
			paint(app);
			unpainted_since = INFINITY;
		}
	}
	*err = app->failure;
	return app->has_failed ? -1 : 0;
}

static void app_init(struct app *app)
{
	settings_init(&app->settings);
	app->name = "";
	app->last_action = "";
	app->unit = NO_INDEX;
	app->curve = CURVE_FAULTS;
	app->view = view_table[0];
	app->pairs = pairs_new();
	app->comparisons = comparisons_new();
	for (size_t i = 0; i < VIEW_COUNT; i++) {
		app->slots[i].state = arena_array(&app->arena, 1, view_table[i]->state_size);
		app->slots[i].focus = view_table[i]->first_focus;
	}
}

static void app_release(struct app *app)
{
	worker_free(app->worker);
	app->worker = NULL;
	workspace_close(app->planting_workspace);
	popup_close(app);
	prompt_close(app);
	for (size_t i = 0; i < VIEW_COUNT; i++)
		if (view_table[i]->release)
			view_table[i]->release(app);
	comparison_free(app->comparison);
	comparisons_free(app->comparisons);
	pairs_free(app->pairs);
	versions_release(&app->versions);
	free(app->test);
	free(app->search);
	free(app->message);
	arena_release(&app->arena);
}

static int explore(const struct workspace_options *options, const char *range,
		   const struct lesson_request *lesson_request, struct error *err)
{
	struct app app = { .lesson_request = lesson_request };

	if (terminal_start(err) < 0)
		return -1;
	app_init(&app);

	int status = worker_new(&app.worker, err);

	if (status == 0) {
		app_open(&app, options, range);
		status = run(&app, err);
	}
	/* First, since a job may take a moment to notice that it is cancelled. */
	terminal_leave();
	app_release(&app);
	terminal_stop();
	return status;
}

int tui_explore(const struct workspace_options *options, const char *range, struct error *err)
{
	return explore(options, range, NULL, err);
}

int tui_learn(const struct workspace_options *options, const char *range,
	      const struct lesson_request *lesson_request, struct error *err)
{
	return explore(options, range, lesson_request, err);
}
