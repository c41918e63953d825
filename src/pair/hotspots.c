#include "config.h"

#include "sooner/hotspots.h"

#include <stdlib.h>
#include <string.h>

struct hot_spot_tally {
	struct hot_spot spot;
	uint32_t latest;
};

struct hot_spot_survey {
	VEC(struct hot_spot_tally) tallies;
	struct index_map by_name;
	struct sparse_builder changes;
	struct arena *arena;

	/* A pair's own steps are reported as one step of the whole. */
	struct progress *whole, part;
	size_t done, total;
};

static int step(struct hot_spot_survey *survey, struct error *err)
{
	return progress_step(survey->whole, "finding hot spots", survey->done, survey->total, err);
}

static void report_part(void *data, const char *what, size_t done, size_t total)
{
	struct hot_spot_survey *survey = data;
	struct error err;

	(void)what, (void)done, (void)total;
	if (step(survey, &err) < 0)
		survey->part.cancelled = true;
}

static void count_unit(struct hot_spot_survey *survey, const struct churned_unit *unit,
		       uint32_t version)
{
	uint32_t *index = index_map_slot(
		&survey->by_name, hash_combine(hash_text(unit->path), hash_text(unit->name)));

	if (*index == NO_INDEX && unit->status != UNIT_CHANGED)
		return;
	if (*index == NO_INDEX) {
		struct hot_spot spot = { .path = arena_strdup(survey->arena, unit->path),
					 .name = arena_strdup(survey->arena, unit->name) };

		*index = (uint32_t)survey->tallies.count;
		VEC_PUSH(survey->tallies, (struct hot_spot_tally){ .spot = spot });
	}

	struct hot_spot_tally *tally = &survey->tallies.items[*index];

	/* Several units of one pair can share a name. */
	if (tally->latest != version)
		tally->spot.is_deleted = unit->status == UNIT_DELETED;
	if (unit->status != UNIT_CHANGED)
		return;
	if (tally->latest != version)
		sparse_add(&survey->changes, *index, version);
	tally->latest = version;
	tally->spot.is_deleted = false;
	tally->spot.diversity += unit->diversity;
}

static int survey_pair(struct hot_spot_survey *survey, struct workspace *workspace,
		       const struct version *versions, const struct settings *settings,
		       struct error *err)
{
	struct range range = { .from = versions[survey->done], .to = versions[survey->done + 1] };
	struct churn_summary summary;
	struct arena scratch = { 0 };

	if (step(survey, err) < 0)
		return -1;

	int rc = workspace_churn_summary(&summary, workspace, &range, settings, &scratch,
					 &survey->part, err);

	for (size_t i = 0; rc == 0 && i < summary.count; i++)
		count_unit(survey, &summary.units[i], (uint32_t)survey->done + 1);
	arena_release(&scratch);
	return rc;
}

static int hottest_first(const void *left, const void *right)
{
	const struct hot_spot *a = left, *b = right;
	int by_path = strcmp(a->path, b->path);

	if (a->change_count != b->change_count)
		return a->change_count > b->change_count ? -1 : 1;
	if (a->diversity != b->diversity)
		return a->diversity > b->diversity ? -1 : 1;
	return by_path ? by_path : strcmp(a->name, b->name);
}

static void finish(struct hot_spots *out, struct hot_spot_survey *survey)
{
	size_t count = survey->tallies.count;
	struct hot_spot *spots = arena_array(survey->arena, count, sizeof *spots);
	struct sparse_matrix changes =
		sparse_finish(&survey->changes, count, survey->total + 1, survey->arena);

	for (size_t i = 0; i < count; i++) {
		spots[i] = survey->tallies.items[i].spot;
		spots[i].changes = sparse_row(&changes, i);
		spots[i].change_count = sparse_row_size(&changes, i);
	}
	qsort(spots, count, sizeof *spots, hottest_first);
	out->items = spots;
	out->count = count;
	free(survey->tallies.items);
	index_map_release(&survey->by_name);
}

/* Counts the pairs to look at. A clean working tree has no changes, so it is not counted. */
static int count_pairs(size_t *out, struct workspace *workspace, const struct timeline *timeline,
		       struct error *err)
{
	const struct version *newest = &timeline->versions[timeline->count - 1];
	bool differs = true;

	if (newest->is_work_tree &&
	    workspace_differs(&differs, workspace,
			      &(struct range){ .from = newest[-1], .to = *newest }, err) < 0)
		return -1;
	*out = timeline->count - 1 - !differs;
	return 0;
}

int hot_spots_find(struct hot_spots *out, struct workspace *workspace,
		   const struct timeline *timeline, size_t most_pairs,
		   const struct settings *settings, struct arena *arena, struct progress *progress,
		   struct error *err)
{
	size_t all_pairs;

	if (count_pairs(&all_pairs, workspace, timeline, err) < 0)
		return -1;

	struct hot_spot_survey survey = { .arena = arena,
					  .whole = progress,
					  .part = { .report = report_part, .data = &survey },
					  .total = MIN(all_pairs, most_pairs) };
	int rc = 0;

	out->versions = timeline->versions + (all_pairs - survey.total);
	out->pair_count = survey.total;
	for (; rc == 0 && survey.done < survey.total; survey.done++)
		rc = survey_pair(&survey, workspace, out->versions, settings, err);
	finish(out, &survey);
	return rc;
}
