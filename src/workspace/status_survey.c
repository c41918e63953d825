#include "config.h"

#include "status_survey.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static int describe(struct covered_commit *out, struct database_survey *survey, struct repo *repo,
		    const char *id, struct error *err)
{
	struct arena scratch = { 0 };
	struct coverage_snapshot snapshot;
	int rc = store_read_snapshot(&snapshot, survey->store, id, &scratch, err);

	out->test_count = snapshot.test_count;
	out->file_count = snapshot.path_count;
	out->behind_head = NO_INDEX;
	if (rc == 0 && repo)
		rc = repo_find(&out->version, repo, id, err);
	out->in_clone = rc > 0;
	if (!out->in_clone)
		out->version = (struct version){ 0 };
	snprintf(out->version.id, sizeof out->version.id, "%s", id);
	if (!out->in_clone || !repo_name_by_tag(&out->version, repo))
		snprintf(out->version.name, sizeof out->version.name, "%.7s", id);
	arena_release(&scratch);
	return MIN(rc, 0);
}

static int measure_ages(struct database_survey *survey, struct repo *repo,
			struct progress *progress, struct error *err)
{
	struct placed_snapshots placed;
	struct version head;
	int has_head = repo ? repo_find(&head, repo, "HEAD", err) : 0;

	if (has_head <= 0)
		return has_head;
	if (snapshots_place(&placed, repo, survey->store, &survey->catalog, head.id, INT64_MAX,
			    survey->arena, progress, err) < 0)
		return -1;
	for (size_t p = 0; p < placed.count && placed.items[p].origin != SNAPSHOT_BORROWED; p++)
		survey->covered[text_find(placed.items[p].commit, survey->catalog.covered_commits,
					  survey->catalog.covered_count)]
			.behind_head = (uint32_t)placed.items[p].age_commits;
	return 0;
}

/* Commits that this clone lacks have no time, so they come first, in the order of their import. */
static bool is_newer(const struct covered_commit *a, const struct covered_commit *b)
{
	if (a->version.time != b->version.time)
		return a->version.time > b->version.time;
	return a->behind_head < b->behind_head;
}

static void sort_covered(struct database_survey *survey)
{
	struct covered_commit *covered = survey->covered;
	size_t count = survey->catalog.covered_count;

	for (size_t i = 1; i < count; i++) {
		struct covered_commit moved = covered[i];
		size_t at = i;

		for (; at && is_newer(&covered[at - 1], &moved); at--)
			covered[at] = covered[at - 1];
		covered[at] = moved;
	}
	for (size_t i = 0; i < count; i++)
		if (covered[i].behind_head <
		    (survey->nearest ? survey->nearest->behind_head : NO_INDEX))
			survey->nearest = &covered[i];
	survey->current = survey->nearest || count == 0 ? survey->nearest : &covered[count - 1];
}

int survey_begin(struct database_survey *out, struct workspace *workspace, struct arena *arena,
		 struct progress *progress, struct error *err)
{
	struct repo *repo;
	int rc = 0;

	*out = (struct database_survey){ .arena = arena };
	if (workspace_repo(&repo, workspace, err) < 0 && err->kind != ERR_MISSING)
		return -1;
	if (workspace_store(&out->store, workspace, STORE_READ, err) < 0 ||
	    store_read_begin(&out->catalog, out->store, arena, err) < 0)
		return -1;
	out->covered = arena_array(arena, out->catalog.covered_count, sizeof *out->covered);
	for (size_t i = 0; rc == 0 && i < out->catalog.covered_count; i++)
		rc = describe(&out->covered[i], out, repo, out->catalog.covered_commits[i], err);
	if (rc < 0 || measure_ages(out, repo, progress, err) < 0) {
		store_read_end(out->store);
		return -1;
	}
	sort_covered(out);
	return 0;
}

int survey_mark_measured(uint8_t *seen, struct database_survey *survey,
			 const struct covered_commit *commit, struct error *err)
{
	struct coverage_snapshot snapshot;

	if (store_read_snapshot(&snapshot, survey->store, commit->version.id, survey->arena, err) <
	    0)
		return -1;
	for (size_t i = 0; i < snapshot.test_count; i++)
		seen[snapshot.tests[i]] |= SEEN_MEASURED;
	return 0;
}

int survey_mark_listed(uint8_t *seen, struct database_survey *survey, struct error *err)
{
	const struct catalog *catalog = &survey->catalog;
	const uint32_t *tests = NULL;
	size_t count = 0;

	if (catalog->listing_count &&
	    store_read_listing(&tests, &count, survey->store,
			       &catalog->listings[catalog->listing_count - 1], survey->arena,
			       err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		seen[tests[i]] |= SEEN_LISTED;
	return 0;
}

bool survey_is_current(const struct database_survey *survey, const struct cycle *cycle)
{
	return survey->current && cycle->commit &&
	       strcmp(cycle->commit, survey->current->version.id) == 0;
}

int survey_mark_results(uint8_t *seen, struct database_survey *survey, size_t recent_count,
			struct error *err)
{
	struct catalog *catalog = &survey->catalog;

	for (size_t c = 0; c < catalog->cycle_count; c++) {
		struct cycle *cycle = &catalog->cycles[c];
		struct arena scratch = { 0 };

		if (catalog->cycle_count - c > recent_count && !survey_is_current(survey, cycle))
			continue;

		int rc = store_read_runs(catalog, survey->store, c, &scratch, err);

		for (size_t i = 0; rc == 0 && i < cycle->run_count; i++)
			seen[cycle->runs[i].test] |=
				SEEN_LISTED |
				(cycle->runs[i].verdict == VERDICT_SKIP ? 0 : SEEN_RUN);
		cycle->runs = NULL;
		arena_release(&scratch);
		if (rc < 0)
			return -1;
	}
	return 0;
}

struct text_list survey_tests(const struct database_survey *survey, const uint8_t *seen,
			      unsigned mask, unsigned wanted)
{
	const char **names = arena_array(survey->arena, survey->catalog.test_count, sizeof *names);
	size_t count = 0;

	for (size_t t = 0; t < survey->catalog.test_count; t++)
		if ((seen[t] & mask) == wanted)
			names[count++] = survey->catalog.test_names[t];
	return (struct text_list){ names, count };
}

size_t survey_file_bytes(const char *path)
{
	struct stat info;

	return path && stat(path, &info) == 0 ? (size_t)info.st_size : 0;
}
