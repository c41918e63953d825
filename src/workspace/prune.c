/* Works out which coverage and tests the database can drop. */
#include "config.h"

#include "sooner/status.h"

#include "status_survey.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void plan_coverage(struct prune_plan *plan, const struct database_survey *survey,
			  const struct prune_rules *rules)
{
	size_t count = survey->catalog.covered_count, dropped = 0;
	struct covered_commit *covered = arena_array(survey->arena, count, sizeof *covered);
	const char **commits = arena_array(survey->arena, count, sizeof *commits);
	const struct covered_commit *spared = rules->keep_coverage ? survey->nearest : NULL;
	size_t others = count - (spared != NULL), kept = rules->keep_coverage - (spared != NULL);

	for (const struct covered_commit *at = survey->covered; at < survey->covered + count;
	     at++) {
		if (at == spared)
			continue;
		if (others-- > kept || (at->in_clone && (double)at->version.time < rules->before)) {
			commits[dropped] = at->version.id;
			covered[dropped++] = *at;
		}
	}
	plan->covered = covered;
	plan->drops.commits = commits;
	plan->drops.commit_count = dropped;
}

static void plan_cycles(struct prune_plan *plan, const struct database_survey *survey,
			const struct prune_rules *rules)
{
	const struct catalog *catalog = &survey->catalog;
	struct cycle *cycles = arena_array(survey->arena, catalog->cycle_count, sizeof *cycles);
	int64_t *ids = arena_array(survey->arena, catalog->cycle_count, sizeof *ids);
	size_t dropped = 0;

	for (size_t c = 0; c < catalog->cycle_count; c++) {
		if (catalog->cycle_count - c > rules->keep_cycles ||
		    catalog->cycles[c].started < rules->before) {
			ids[dropped] = catalog->cycle_ids[c];
			cycles[dropped++] = catalog->cycles[c];
		}
	}
	plan->cycles = cycles;
	plan->drops.cycle_ids = ids;
	plan->drops.cycle_count = dropped;
}

/* A test still exists if a recent cycle has it, or the current coverage, or any that is newer. */
static int plan_tests(struct prune_plan *plan, struct database_survey *survey, size_t recent_count,
		      struct error *err)
{
	uint8_t *seen = arena_array(survey->arena, survey->catalog.test_count, sizeof *seen);
	const struct covered_commit *end = survey->covered + survey->catalog.covered_count;

	for (const struct covered_commit *at = survey->current; at && at < end; at++)
		if (survey_mark_measured(seen, survey, at, err) < 0)
			return -1;
	if (survey_mark_results(seen, survey, recent_count, err) < 0 ||
	    survey_mark_listed(seen, survey, err) < 0)
		return -1;

	struct text_list removed = survey_tests(survey, seen, SEEN_MEASURED | SEEN_LISTED, 0);

	plan->drops.tests = removed.items;
	plan->drops.test_count = removed.count;
	return 0;
}

int prune_plan(struct prune_plan *out, struct workspace *workspace, const struct prune_rules *rules,
	       struct arena *arena, struct progress *progress, struct error *err)
{
	size_t recent_count = (size_t)workspace_settings(workspace)->history.recent;
	struct database_survey survey;

	*out = (struct prune_plan){ 0 };
	if (survey_begin(&survey, workspace, arena, progress, err) < 0)
		return -1;
	plan_coverage(out, &survey, rules);
	plan_cycles(out, &survey, rules);
	if (rules->cache)
		out->cache_bytes = survey_file_bytes(workspace_cache_path(workspace));

	int rc = rules->removed_tests ? plan_tests(out, &survey, recent_count, err) : 0;

	store_read_end(survey.store);
	return rc;
}

int prune_apply(struct workspace *workspace, const struct prune_plan *plan, struct error *err)
{
	const struct drops *drops = &plan->drops;
	const char *cache = workspace_cache_path(workspace);
	struct store *store;

	if (plan->cache_bytes && unlink(cache) < 0 && errno != ENOENT)
		return fail(err, ERR_IO, "cannot remove %s: %s", cache, strerror(errno));
	if (!drops->commit_count && !drops->cycle_count && !drops->test_count)
		return 0;
	if (workspace_store(&store, workspace, STORE_WRITE, err) < 0 ||
	    store_drop(store, drops, err) < 0)
		return -1;
	if (store_shrink(store, err) < 0)
		return fail_within(err,
				   "the data is dropped, but the file could not be made smaller");
	return 0;
}
