/* The hot spots of the versions that the explorer lists. */
#include "config.h"

#include "view.h"

#include "tui/app/framework.h"

#include <stdlib.h>

enum {
	COLUMN_CHANGES,
	COLUMN_DIVERSITY,
	COLUMN_NAME,
	COLUMN_PATH,
	COLUMN_WHEN,
	COLUMN_LATEST,
	COLUMN_SUBJECT
};

static const double PROGRESS_SECONDS = 0.1;

struct hot_job {
	struct job job;
	struct timeline timeline;
	struct settings settings;
	struct hot_spots spots;
};

struct hot_spot_table {
	const struct hot_spots *spots;
	int when_cols;
};

static int hot_run(struct job *job, struct error *err)
{
	struct hot_job *load = (struct hot_job *)job;

	return hot_spots_find(&load->spots, job->workspace, &load->timeline, SIZE_MAX,
			      &load->settings, &job->arena, &job->progress, err);
}

static void hot_done(struct app *app, struct job *job, const struct error *err)
{
	struct hot_pane *pane = &churn_state(app)->hot;

	arena_release(&pane->arena);
	arena_absorb(&pane->arena, &job->arena);
	pane->spots = err ? (struct hot_spots){ 0 } : ((struct hot_job *)job)->spots;
	pane->problem = err ? arena_strdup(&pane->arena, err->text) : NULL;
	list_set_count(&pane->list, pane->spots.count);
}

static uint64_t key_of(const struct timeline *timeline, const struct settings *settings)
{
	struct range all = { .from = timeline->versions[0],
			     .to = timeline->versions[timeline->count - 1] };

	return hash_combine(hash_bytes(&settings->kernel, sizeof settings->kernel, timeline->count),
			    pair_key(&all, settings));
}

void hot_refresh(struct app *app)
{
	/* As spare work, this delays no other view. If interrupted, it resumes from the cache. */
	static const struct job_ops ops = {
		.what = "finding hot spots", .queue = QUEUE_SPARE, .run = hot_run, .done = hot_done
	};
	const struct timeline *timeline = &app->versions.timeline;
	struct hot_pane *pane = &churn_state(app)->hot;

	if (!timeline->count || pane->key == key_of(timeline, &app->settings))
		return;

	struct hot_job *load = job_new(&ops, sizeof *load);

	pane->key = key_of(timeline, &app->settings);
	load->settings = app->settings;
	load->timeline = (struct timeline){
		.versions = arena_copy(&load->job.arena, timeline->versions, timeline->count,
				       sizeof *timeline->versions),
		.count = timeline->count,
	};
	job_start(app->worker, &pane->job, &load->job);
}

void hot_stop(struct app *app)
{
	struct hot_pane *pane = &churn_state(app)->hot;

	if (pane->job)
		pane->key = 0;
	job_cancel(app->worker, &pane->job);
}

const struct hot_spot *hot_selected(struct app *app)
{
	const struct hot_pane *pane = &churn_state(app)->hot;

	return pane->spots.count ? &pane->spots.items[pane->list.cursor] : NULL;
}

void hot_text(struct buffer *out, struct app *app, size_t row)
{
	const struct hot_spot *spot = &churn_state(app)->hot.spots.items[row];

	buffer_printf(out, "%s %s", spot->path, spot->name);
}

/* A strip of the history, oldest first, in which a column may stand for several pairs. */
static void put_when(struct buffer *out, const struct hot_spot_table *shown,
		     const struct hot_spot *spot)
{
	size_t next = 0, cols = (size_t)shown->when_cols;

	for (size_t col = 0; col < cols; col++) {
		size_t first = next;

		while (next < spot->change_count &&
		       (spot->changes[next] - 1) * cols / shown->spots->pair_count == col)
			next++;
		buffer_puts(out, next == first	     ? glyph("·", ".")
				 : next == first + 1 ? glyph("▄", "o")
						     : glyph("█", "#"));
	}
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct hot_spot_table *shown = data;
	const struct hot_spot *spot = &shown->spots->items[row];

	if (column == COLUMN_CHANGES) {
		buffer_printf(&cell->text, "%zu", spot->change_count);
	} else if (column == COLUMN_DIVERSITY) {
		buffer_printf(&cell->text, "%.2f", spot->diversity);
	} else if (column == COLUMN_NAME) {
		buffer_printf(&cell->text, "%s%s", spot->name,
			      spot->is_deleted ? " (deleted)" : "");
	} else if (column == COLUMN_PATH) {
		buffer_puts(&cell->text, spot->path);
	} else if (column == COLUMN_WHEN) {
		cell->style = STYLE_WARN;
		put_when(&cell->text, shown, spot);
	} else {
		struct version latest = hot_spot_latest(shown->spots, spot).to;

		buffer_puts(&cell->text, column == COLUMN_LATEST ? latest.name : latest.subject);
	}
}

static void draw_spots(struct hot_pane *pane, const struct panel *panel)
{
	const struct hot_spots *spots = &pane->spots;
	int cols = panel->inside.width;
	struct hot_spot_table shown = { spots, (int)MIN(spots->pair_count,
							(size_t)cols / (cols < 120 ? 7 : 3)) };
	size_t name_cols = 12, path_cols = 4, latest_cols = 6;

	for (const struct hot_spot *spot = spots->items; spot < spots->items + spots->count;
	     spot++) {
		name_cols = MAX(name_cols, text_width(spot->name) + (spot->is_deleted ? 10 : 0));
		path_cols = MAX(path_cols, text_width(spot->path));
	}
	for (size_t i = 1; i <= spots->pair_count; i++)
		latest_cols = MAX(latest_cols, text_width(spots->versions[i].name));

	const struct grid_column columns[] = {
		[COLUMN_CHANGES] = { "pairs", 5, .align = ALIGN_RIGHT },
		[COLUMN_DIVERSITY] = { "div.", 5, .align = ALIGN_RIGHT },
		[COLUMN_NAME] = { "unit", MIN((int)name_cols, cols / 5), .grows = cols < 120 },
		[COLUMN_PATH] = { "file", MIN((int)path_cols, cols / (cols < 120 ? 4 : 6)) },
		[COLUMN_WHEN] = { "when", MAX(shown.when_cols, 4), .minor = 1 },
		[COLUMN_LATEST] = { "latest", MIN((int)latest_cols, cols / 8) },
		[COLUMN_SUBJECT] = { "", cols < 120 ? 0 : 10, .grows = true, .cuts_end = true,
				     .minor = 2 },
	};
	struct grid grid = { columns, COUNT_OF(columns), true, fill_cell, &shown };

	grid_draw(&grid, &pane->list, panel->inside, panel->is_focused);
}

static void draw_progress(struct app *app, const struct job *job, const struct panel *panel)
{
	size_t done = job->steps_done, total = job->step_count;
	struct pen pen = panel_footer(panel);

	pen_put(&pen, STYLE_PLAIN, " comparing ");
	pen_bar(&pen, STYLE_ACCENT, (double)done / (double)MAX(total, 1), 12);
	pen_printf(&pen, STYLE_PLAIN, " %zu of %zu pairs ", done, total);
	app_wake_at(app, clock_seconds() + PROGRESS_SECONDS);
}

void hot_draw(struct app *app, const struct panel *panel)
{
	struct hot_pane *pane = &churn_state(app)->hot;
	const struct hot_spots *spots = &pane->spots;

	if (spots->versions)
		panel_title(panel, STYLE_PLAIN, "Hot spots of %zu pair%s, %s to %s",
			    spots->pair_count, plural(spots->pair_count), spots->versions->name,
			    spots->versions[spots->pair_count].name);
	else
		panel_title(panel, STYLE_PLAIN, "Hot spots");
	if (spots->count)
		draw_spots(pane, panel);
	else if (pane->job || app->versions.job)
		draw_notice(panel->inside, "Comparing each listed version with the one before.");
	else
		draw_notice(panel->inside,
			    pane->problem ? pane->problem
					  : "No unit changed between the listed versions.");
	if (pane->job)
		draw_progress(app, pane->job, panel);
}
