/* The list of versions: loading it, choosing pairs from it, and each pair's churn. */
#include "config.h"

#include "framework.h"

enum { FIRST_VERSIONS = 200, NEAR_END_ROWS = 60 };

struct timeline_job {
	struct job job;
	int kind; /* enum version_kind */
	size_t limit;
	struct timeline timeline;
};

struct churn_job {
	struct job job;
	struct range range;
	struct settings settings;
	struct churn_summary summary;
};

void versions_release(struct version_picker *versions)
{
	arena_release(&versions->arena);
	index_map_release(&versions->churn);
	versions->timeline = (struct timeline){ 0 };
	versions->list = (struct list){ 0 };
	versions->has_mark = false;
}

void versions_reset(struct app *app)
{
	job_cancel(app->worker, &app->versions.job);
	job_cancel(app->worker, &app->versions.churn_job);
	index_map_release(&app->versions.churn);
	app->versions.limit = 0;
}

/* The row of a version, else of the first that is younger, else the last. */
static size_t row_near(const struct version_picker *versions, const struct version *version)
{
	const struct timeline *timeline = &versions->timeline;
	size_t row = 0;

	/* Several tags can name one commit. */
	if (versions->list.cursor < timeline->count &&
	    same_version(&timeline->versions[versions->list.cursor], version))
		return versions->list.cursor;
	for (size_t i = 0; i < timeline->count; i++)
		if (same_version(&timeline->versions[i], version))
			return i;
	while (row + 1 < timeline->count &&
	       (version->is_work_tree || timeline->versions[row].time < version->time))
		row++;
	return row;
}

void versions_locate(struct app *app)
{
	struct version_picker *versions = &app->versions;
	bool to_is_marked = versions->has_mark && same_version(&versions->mark, &app->range.to);

	if (app->has_range)
		versions->list.cursor =
			row_near(versions, to_is_marked ? &app->range.from : &app->range.to);
}

bool versions_range_at(struct range *out, const struct version_picker *versions, size_t row)
{
	const struct version *all = versions->timeline.versions;

	if (row >= versions->timeline.count)
		return false;
	if (versions->has_mark && !same_version(&versions->mark, &all[row])) {
		bool mark_is_older = row_near(versions, &versions->mark) <= row;

		*out = mark_is_older ? (struct range){ .from = versions->mark, .to = all[row] }
				     : (struct range){ .from = all[row], .to = versions->mark };
		return true;
	}
	if (row > 0)
		*out = (struct range){ .from = all[row - 1], .to = all[row] };
	return row > 0;
}

void versions_choose(struct app *app)
{
	struct version_picker *versions = &app->versions;
	size_t row = versions->list.cursor;
	struct range range;

	if (app_refuses_pair(app))
		return;
	/* No pair ends at the oldest version, so that row gives the pair that starts there. */
	if (versions_range_at(&range, versions, row) ||
	    versions_range_at(&range, versions, ++row)) {
		app_set_range(app, &range);
		versions->list.cursor = row;
	}
}

void versions_step(struct app *app, int step)
{
	struct version_picker *versions = &app->versions;
	struct range before = app->range, range;

	if (app_refuses_pair(app))
		return;
	/* If the range was typed and is not the cursor's pair, a step back goes to that pair. */
	if (step > 0 || !versions_range_at(&range, versions, versions->list.cursor) ||
	    same_range(&range, &app->range))
		list_move(&versions->list, step);
	versions_choose(app);
	if (same_range(&before, &app->range) && !versions->job)
		app_say(app, "There is no %s pair.", step > 0 ? "newer" : "older");
}

static int timeline_run(struct job *job, struct error *err)
{
	struct timeline_job *load = (struct timeline_job *)job;

	return workspace_timeline(&load->timeline, job->workspace, load->kind, load->limit,
				  &job->arena, err);
}

static void timeline_done(struct app *app, struct job *job, const struct error *err)
{
	struct version_picker *versions = &app->versions;
	size_t rows_above = versions->list.cursor - MIN(versions->list.top, versions->list.cursor);

	if (err) {
		versions->timeline.has_older = false;
		app_complain(app, err);
		return;
	}
	arena_release(&versions->arena);
	arena_absorb(&versions->arena, &job->arena);
	versions->timeline = ((struct timeline_job *)job)->timeline;
	list_set_count(&versions->list, versions->timeline.count);
	versions_locate(app);
	versions->list.top = versions->list.cursor - MIN(rows_above, versions->list.cursor);
	app_changed(app, CHANGED_VERSIONS);
}

void versions_refresh(struct app *app)
{
	static const struct job_ops ops = { .what = "listing the versions",
					    .run = timeline_run,
					    .done = timeline_done };
	struct version_picker *versions = &app->versions;

	/* Wait for the first range, so that the list can open with its cursor there. */
	if (!app->has_repo || app->open_job || (app->range_job && !app->has_range))
		return;
	if (!versions->limit || versions->kind_asked != app->settings.ui.versions)
		versions->limit = FIRST_VERSIONS;
	else if (!versions->job && versions->timeline.has_older &&
		 versions->list.cursor < NEAR_END_ROWS)
		versions->limit *= 4;
	else
		return;

	struct timeline_job *load = job_new(&ops, sizeof *load);

	load->kind = versions->kind_asked = app->settings.ui.versions;
	load->limit = versions->limit;
	job_start(app->worker, &versions->job, &load->job);
}

static struct range range_ending_at(const struct app *app, size_t row)
{
	const struct version *all = app->versions.timeline.versions;

	return (struct range){ .from = all[row - 1], .to = all[row] };
}

uint32_t versions_churn(const struct app *app, size_t row)
{
	if (row == 0)
		return CHURN_UNKNOWN;

	struct range range = range_ending_at(app, row);

	return index_map_get(&app->versions.churn, pair_key(&range, &app->settings));
}

static int churn_run(struct job *job, struct error *err)
{
	struct churn_job *load = (struct churn_job *)job;

	return workspace_churn_summary(&load->summary, job->workspace, &load->range,
				       &load->settings, &job->arena, &job->progress, err);
}

static void churn_done(struct app *app, struct job *job, const struct error *err)
{
	struct churn_job *load = (struct churn_job *)job;

	*index_map_slot(&app->versions.churn, pair_key(&load->range, &load->settings)) =
		err ? CHURN_UNKNOWN : (uint32_t)load->summary.production_count;
}

void versions_prepare_churn(struct app *app)
{
	static const struct job_ops ops = { .what = "measuring churn",
					    .queue = QUEUE_SPARE,
					    .run = churn_run,
					    .done = churn_done };
	struct version_picker *versions = &app->versions;
	const struct list *list = &versions->list;
	size_t row = MIN(list->top + (size_t)list->area.height, list->count);

	while (!versions->churn_job && row-- > list->top) {
		if (versions_churn(app, row) == NO_INDEX) {
			struct churn_job *load = job_new(&ops, sizeof *load);

			load->range = range_ending_at(app, row);
			load->settings = app->settings;
			job_start(app->worker, &versions->churn_job, &load->job);
		}
	}
}
