/* Opening a project, choosing the range, and changing and saving settings. */
#include "config.h"

#include "framework.h"

#include "sooner/order_file.h"

#include <stdlib.h>
#include <string.h>

bool setting_differs(const struct setting *setting, const struct settings *a,
		     const struct settings *b)
{
	struct buffer first = { 0 }, second = { 0 };

	setting_print(&first, setting, a);
	setting_print(&second, setting, b);

	bool differs = strcmp(buffer_text(&first), buffer_text(&second)) != 0;

	buffer_release(&first);
	buffer_release(&second);
	return differs;
}

struct text_list texts_copy(struct text_list list, struct arena *arena)
{
	const char **items = arena_array(arena, list.count, sizeof *items);

	for (size_t i = 0; i < list.count; i++)
		items[i] = arena_strdup(arena, list.items[i]);
	return (struct text_list){ items, list.count };
}

static const char *copy_text(const char *text, struct arena *arena)
{
	return text ? arena_strdup(arena, text) : NULL;
}

/* The explorer's settings outlive the workspace that they came from. */
static struct settings copy_settings(const struct settings *from, struct arena *arena)
{
	struct settings copy = *from;

	for (size_t i = 0; i < setting_count; i++) {
		void *value = (char *)&copy + setting_table[i].offset;

		if (setting_table[i].type == SETTING_TEXT)
			*(const char **)value = arena_strdup(arena, *(const char **)value);
		else if (setting_table[i].type == SETTING_LIST)
			*(struct text_list *)value = texts_copy(*(struct text_list *)value, arena);
	}
	return copy;
}

int strategies_parse(const struct strategy **out, size_t *count, const char *names,
		     struct error *err)
{
	*count = 0;
	while (*(names += strspn(names, ", "))) {
		char *name = xstrndup(names, strategy_name_length(names));
		const struct strategy *strategy;
		int status = strategy_find(&strategy, name, err);
		size_t place = 0;

		names += strlen(name);
		free(name);
		if (status < 0)
			return fail_within(err, "ui.strategies");
		while (place < *count && out[place] != strategy)
			place++;
		if (place == MOST_STRATEGIES)
			return fail(err, ERR_USAGE, "at most %d strategies can be on",
				    MOST_STRATEGIES);
		out[place] = strategy;
		*count = MAX(*count, place + 1);
	}
	return *count ? 0 : fail(err, ERR_USAGE, "at least one strategy must be on");
}

static int take_settings(struct app *app, const struct settings *settings, struct error *err)
{
	const struct strategy *on[MOST_STRATEGIES], *lead = app->strategies[app->lead];
	size_t count;

	if (strategies_parse(on, &count, settings->ui.strategies, err) < 0 ||
	    keys_check(settings, err) < 0)
		return -1;
	app->settings = *settings;
	app->strategy_count = count;
	app->lead = 0;
	for (size_t i = 0; i < count; i++) {
		app->strategies[i] = on[i];
		if (on[i] == lead)
			app->lead = i;
	}
	app_changed(app, CHANGED_SETTINGS);
	return 0;
}

bool app_set(struct app *app, const char *key, const char *value)
{
	struct settings settings = app->settings;
	struct error err;

	if (settings_set(&settings, &app->arena, key, value, &err) == 0 &&
	    take_settings(app, &settings, &err) == 0)
		return true;
	app_complain(app, &err);
	return false;
}

void app_nudge(struct app *app, const struct setting *setting, int steps)
{
	if (!setting)
		return;
	setting_nudge(setting, &app->settings, steps);
	app_changed(app, CHANGED_SETTINGS);
}

/* A mistake on the command line ends the explorer; a later one is only reported. */
static void report(struct app *app, const struct error *err, bool is_fatal)
{
	app_complain(app, err);
	if (is_fatal) {
		app->failure = *err;
		app->has_failed = app->is_quitting = true;
	}
}

void app_set_range(struct app *app, const struct range *range)
{
	if (!same_range(range, &app->range) && app_refuses_pair(app))
		return;
	job_cancel(app->worker, &app->range_job);
	app->range = *range;
	app->has_range = true;
	versions_locate(app);
}

struct range_job {
	struct job job;
	const char *text;
	int kind; /* enum version_kind */
	bool is_first;
	struct range range;
};

static int range_run(struct job *job, struct error *err)
{
	struct range_job *asked = (struct range_job *)job;

	if (asked->text)
		return workspace_range(&asked->range, job->workspace, asked->text, err);
	return workspace_opening_range(&asked->range, job->workspace, asked->kind, &job->progress,
				       err);
}

static void range_done(struct app *app, struct job *job, const struct error *err)
{
	struct range_job *asked = (struct range_job *)job;

	if (!err) {
		app->versions.has_mark = false;
		app_set_range(app, &asked->range);
	} else if (app->has_range || asked->text) {
		report(app, err, asked->is_first);
	}
	if (err && !app->has_range)
		app->problem = arena_strdup(&app->arena, err->text);
}

static void ask_range(struct app *app, const char *text, bool is_first)
{
	static const struct job_ops ops = { .what = "finding the versions",
					    .run = range_run,
					    .done = range_done };
	struct range_job *asked = job_new(&ops, sizeof *asked);

	asked->text = copy_text(text, &asked->job.arena);
	asked->kind = app->settings.ui.versions;
	asked->is_first = is_first;
	job_start(app->worker, &app->range_job, &asked->job);
}

void app_ask_range(struct app *app, const char *text)
{
	ask_range(app, text && *text ? text : NULL, false);
}

struct open_job {
	struct job job;
	struct workspace_options options;
	const char *range, *name, *top;
	struct settings settings;
	struct version work;
	bool is_reload, allows_no_repo, has_repo;
};

static int open_run(struct job *job, struct error *err)
{
	struct open_job *open = (struct open_job *)job;
	struct workspace *workspace;
	struct range range;

	if (workspace_open(&workspace, &open->options, err) < 0)
		return -1;
	open->has_repo = workspace_has_repo(workspace) || workspace_has_matrices(workspace);
	/* Without a repository, workspace_range fails with the message that we want. */
	if (!open->has_repo && !open->allows_no_repo &&
	    workspace_range(&range, workspace, open->range, err) < 0) {
		workspace_close(workspace);
		return -1;
	}
	/* HEAD may have moved since the working tree was last looked at. */
	if (open->is_reload && workspace_range(&range, workspace, "HEAD", err) == 0)
		open->work = range.to;
	workspace_close(job->workspace);
	job->workspace = workspace;
	open->name = copy_text(workspace_name(workspace), &job->arena);
	open->top = copy_text(workspace_top(workspace), &job->arena);
	open->settings = copy_settings(workspace_settings(workspace), &job->arena);
	return 0;
}

static void enter_project(struct app *app, const struct open_job *open)
{
	struct error err;
	bool is_first = !app->is_open;

	app->options = open->options;
	app->name = open->name;
	app->top = open->top;
	app->has_repo = open->has_repo;
	app->has_range = false;
	app->problem = open->has_repo ? NULL : "There is no git repository here.";
	comparison_drop(app);
	versions_release(&app->versions);
	if (take_settings(app, &open->settings, &err) < 0) {
		report(app, &err, is_first);
		return;
	}
	app->is_open = true;
	if (!open->has_repo)
		app_show(app,
			 app->lesson_request ? view_table[VIEW_LEARN] : view_table[VIEW_HISTORY]);
	else if (is_first)
		app_show(app,
			 app->lesson_request ? view_table[VIEW_LEARN] : view_table[VIEW_COMPARE]);
	if (open->has_repo)
		ask_range(app, open->range, is_first);
}

static void open_done(struct app *app, struct job *job, const struct error *err)
{
	struct open_job *open = (struct open_job *)job;

	if (err) {
		report(app, err, !app->is_open);
		return;
	}
	pairs_forget(app);
	versions_reset(app);
	app_changed(app, CHANGED_DATA);
	if (open->is_reload && !app->message)
		app_say(app, "Reloaded.");
	if (!open->is_reload) {
		arena_absorb(&app->arena, &job->arena);
		enter_project(app, open);
	} else if (app->has_range && open->work.is_work_tree) {
		if (app->range.from.is_work_tree)
			app->range.from = open->work;
		if (app->range.to.is_work_tree)
			app->range.to = open->work;
	} else if (app->has_repo && !app->range_job && !app->has_range) {
		app_ask_range(app, NULL);
	}
}

static void start_opening(struct app *app, const struct workspace_options *options,
			  const char *range, bool is_reload)
{
	static const struct job_ops ops = { .what = "opening the project",
					    .run = open_run,
					    .done = open_done };
	struct open_job *open = job_new(&ops, sizeof *open);
	struct arena *arena = &open->job.arena;

	open->options = (struct workspace_options){ copy_text(options->folder, arena),
						    copy_text(options->database, arena),
						    texts_copy(options->settings, arena) };
	open->range = copy_text(range, arena);
	open->is_reload = is_reload;
	open->allows_no_repo = options->database && !range;
	job_start(app->worker, &app->open_job, &open->job);
}

void app_open(struct app *app, const struct workspace_options *options, const char *range)
{
	job_cancel(app->worker, &app->range_job);
	start_opening(app, options, range, false);
}

void app_reload(struct app *app)
{
	if (!app->open_job)
		start_opening(app, &app->options, NULL, true);
}

bool app_remind_executing(struct app *app)
{
	if (!worker_status(app->worker).is_executing)
		return false;
	if (app->is_planting)
		app_say(app, "Faults are being planted. %s stops that; %s stops it and quits.",
			app_key(app, "cancel").text, app_key(app, "quit").text);
	else
		app_say(app, "Tests are running. %s%s stops them; %s stops them and quits.",
			app_key(app, "run-stop").text,
			app->view == view_table[VIEW_TRIAGE] ? "" : " in Triage",
			app_key(app, "quit").text);
	return true;
}

struct save_job {
	struct job job;
	struct settings settings;
};

static int save_run(struct job *job, struct error *err)
{
	struct settings *settings = &((struct save_job *)job)->settings;
	const struct settings *in_force = workspace_settings(job->workspace);

	/* These settings are personal and .sooner is shared, so changes to them are not saved. */
	settings->ui.ascii = in_force->ui.ascii;
	settings->ui.mouse = in_force->ui.mouse;
	settings->ui.bind = in_force->ui.bind;
	return workspace_save_settings(job->workspace, settings, err);
}

static void save_done(struct app *app, struct job *job, const struct error *err)
{
	(void)job;
	if (err)
		app_complain(app, err);
	else
		app_say(app, "Saved the changed settings to .sooner.");
}

void app_save_settings(struct app *app)
{
	static const struct job_ops ops = { .what = "saving", .run = save_run, .done = save_done };
	struct save_job *save = job_new(&ops, sizeof *save);

	save->settings = app->settings;
	job_start(app->worker, &app->save_job, &save->job);
}

void app_edit(struct app *app, const char *path, uint32_t line)
{
	char *full = xformat("%s/%s", app->top ? app->top : "", path);
	struct error err;

	if (!app->top || !file_exists(full))
		app_say(app, "%s is not in the working tree.", path);
	else if (terminal_edit(full, line, &err) < 0)
		app_complain(app, &err);
	else if (app->range.from.is_work_tree || app->range.to.is_work_tree)
		app_reload(app);
	free(full);
}
