#include "config.h"

#include "chart_export.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 2 };

/* What the open prompt is about. There is only ever one prompt. */
static struct {
	struct pending_file {
		const char *suffix, *text, *path;
	} files[MOST_FILES];
	size_t count;
	struct prompt_ops question;
	struct arena arena;
} pending;

static void forget(struct app *app)
{
	(void)app;
	arena_release(&pending.arena);
	pending.count = 0;
}

static void add_file(const char *suffix, const char *text)
{
	pending.files[pending.count++] =
		(struct pending_file){ suffix, arena_strdup(&pending.arena, text), NULL };
}

static void write_files(struct app *app)
{
	struct buffer paths = { 0 };
	struct error err;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < pending.count; i++) {
		const struct pending_file *file = &pending.files[i];
		struct stat status;

		/* A link may have come with the clone, so it is replaced and not followed. */
		if (*file->path != '/' && lstat(file->path, &status) == 0 &&
		    S_ISLNK(status.st_mode) && unlink(file->path) < 0)
			rc = fail(&err, ERR_IO, "cannot replace the link %s", file->path);
		else
			rc = file_write(file->path, file->text, strlen(file->text), &err);
		buffer_printf(&paths, "%s%s", i ? " and " : "", file->path);
	}
	if (rc < 0)
		app_complain(app, &err);
	else
		app_say(app, "Wrote %s.", buffer_text(&paths));
	buffer_release(&paths);
	forget(app);
}

static void give_up(struct app *app)
{
	app_say(app, "Nothing was written.");
	forget(app);
}

bool answer_is_yes(const char *text)
{
	return strcasecmp(text, "y") == 0 || strcasecmp(text, "yes") == 0;
}

static void take_answer(struct app *app, const char *text)
{
	if (answer_is_yes(text))
		write_files(app);
	else
		give_up(app);
}

/* One file gets the very name that was typed. Several share it, each with its own suffix. */
static void name_files(const char *name)
{
	const char *home = text_starts_with(name, "~/") ? getenv("HOME") : NULL;
	int length = (int)strlen(name += home != NULL);

	for (size_t i = 0; pending.count > 1 && i < pending.count; i++)
		if (text_ends_with(name, pending.files[i].suffix))
			length -= (int)strlen(pending.files[i].suffix);
	for (size_t i = 0; i < pending.count; i++)
		pending.files[i].path =
			arena_format(&pending.arena, "%s%.*s%s", home ? home : "", length, name,
				     pending.count > 1 ? pending.files[i].suffix : "");
}

static void take_name(struct app *app, const char *name)
{
	struct buffer taken = { 0 };
	struct stat status;

	if (!*name) {
		give_up(app);
		return;
	}
	name_files(name);
	for (size_t i = 0; i < pending.count; i++)
		if (lstat(pending.files[i].path, &status) == 0)
			buffer_printf(&taken, "%s%s", taken.length ? " and " : "",
				      path_basename(pending.files[i].path));
	if (!taken.length) {
		write_files(app);
		return;
	}
	pending.question = (struct prompt_ops){
		.label = arena_format(&pending.arena,
				      "Replace %s? (y/n): ", buffer_finish(&taken, &pending.arena)),
		.accept = take_answer,
		.cancel = give_up,
	};
	prompt_open(app, &pending.question, "");
}

void text_export(struct app *app, const char *stem, const char *suffix, const char *text)
{
	static const struct prompt_ops ops = {
		.label = "Write to: ", .accept = take_name, .cancel = give_up
	};

	forget(app);
	add_file(suffix, text);
	prompt_open(app, &ops, arena_format(&pending.arena, "%s%s", stem, suffix));
}

static void add_point(struct buffer *out, const struct series *series, double x, double y)
{
	csv_add_text(out, series->label);
	buffer_printf(out, ",%.12g,", x);
	buffer_printf(out, isnan(y) ? "\n" : "%.12g\n", y);
}

static void chart_csv(struct buffer *out, const struct chart *chart)
{
	static const char *const units[] = { [AXIS_COUNT] = "count",
					     [AXIS_SECONDS] = "seconds",
					     [AXIS_SHARE] = "share",
					     [AXIS_NUMBER] = "value" };
	bool is_named = chart->x.name && chart->x.unit != AXIS_SECONDS;

	buffer_puts(out, "series,");
	csv_add_text(out, is_named ? chart->x.name : units[chart->x.unit]);
	buffer_printf(out, ",%s\n", units[chart->y.unit]);
	for (size_t i = 0; i < chart->series_count; i++) {
		const struct series *series = &chart->series[i];

		for (size_t p = 0; p < series->count; p++)
			add_point(out, series, series->x ? series->x[p] : (double)p + 1,
				  series->y[p]);
	}
}

void chart_export(struct app *app, const struct chart *chart, const char *title)
{
	static const struct prompt_ops ops = {
		.label = "Write .svg and .csv named: ", .accept = take_name, .cancel = give_up
	};
	struct buffer svg = { 0 }, csv = { 0 };

	if (!chart->series_count) {
		app_say(app, "There is no chart to write.");
		return;
	}
	forget(app);
	chart_svg(&svg, chart, title);
	chart_csv(&csv, chart);
	add_file(".svg", svg.data);
	add_file(".csv", csv.data);
	buffer_release(&svg);
	buffer_release(&csv);
	prompt_open(app, &ops, arena_format(&pending.arena, "sooner-%s", app->view->name));
}
