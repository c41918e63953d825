/* Orders the stored coverage snapshots by how well each can speak for a version. */
#include "config.h"

#include "sooner/workspace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct snapshot_placer {
	struct store *store;
	struct repo *repo;
	const char *start;
	int64_t horizon;
	struct arena *arena;
	struct progress *progress;
};

/* With no way through the history to a commit, only its date tells its age. */
static int place_absent(struct placed_snapshot *out, const struct snapshot_placer *placer,
			int64_t time, struct error *err)
{
	struct version then;
	uint32_t steps;

	if (repo_commit_at(&then, &steps, placer->repo, placer->start, time, err) < 0)
		return -1;
	snprintf(out->version.id, sizeof out->version.id, "%s", out->commit);
	snprintf(out->version.name, sizeof out->version.name, "%.7s", out->commit);
	out->version.time = time;
	out->age_commits = MAX(steps, 1);
	out->origin = time > placer->horizon ? SNAPSHOT_BORROWED : SNAPSHOT_REWRITTEN;
	return 0;
}

/* age is the number of commits in start's history that the snapshot's commit lacks. */
static int place_off_history(struct placed_snapshot *out, const struct snapshot_placer *placer,
			     uint32_t age, struct error *err)
{
	bool was_rewritten = false;
	uint32_t ahead = 0;

	if (age &&
	    repo_was_rewritten(&was_rewritten, placer->repo, out->commit, placer->start, err) < 0)
		return -1;
	was_rewritten &= out->version.time <= placer->horizon;
	if (!was_rewritten && repo_ages(&ahead, placer->repo, out->commit, &placer->start, 1,
					placer->progress, err) < 0)
		return -1;
	out->origin = was_rewritten ? SNAPSHOT_REWRITTEN : SNAPSHOT_BORROWED;
	out->age_commits = (size_t)age + ahead;
	return 0;
}

static int place_present(struct placed_snapshots *placed, const struct snapshot_placer *placer,
			 struct error *err)
{
	const char **commits = arena_array(placer->arena, placed->count, sizeof *commits);
	uint32_t *ages = arena_array(placer->arena, placed->count, sizeof *ages);
	size_t count = 0;

	for (size_t i = 0; i < placed->count; i++)
		if (placed->items[i].is_present)
			commits[count++] = placed->items[i].version.id;

	int rc =
		repo_ages(ages, placer->repo, placer->start, commits, count, placer->progress, err);

	for (size_t i = 0; rc == 0 && i < placed->count; i++) {
		struct placed_snapshot *snapshot = &placed->items[i];

		if (snapshot->is_present && snapshot->origin == SNAPSHOT_EARLIER)
			snapshot->age_commits = *ages++;
		else if (snapshot->is_present)
			rc = place_off_history(snapshot, placer, *ages++, err);
	}
	return rc;
}

static int compare_nearest_first(const void *left, const void *right)
{
	const struct placed_snapshot *a = left, *b = right;
	int borrowed = (a->origin == SNAPSHOT_BORROWED) - (b->origin == SNAPSHOT_BORROWED);

	if (borrowed)
		return borrowed;
	if (a->age_commits != b->age_commits)
		return a->age_commits < b->age_commits ? -1 : 1;
	if (a->origin != b->origin)
		return a->origin < b->origin ? -1 : 1;
	if (a->version.time != b->version.time)
		return a->version.time > b->version.time ? -1 : 1;

	/* A commit's own snapshot beats that of the commit which it was reworded from. */
	int own = (strcmp(b->commit, b->version.id) == 0) - (strcmp(a->commit, a->version.id) == 0);

	return own ? own : strcmp(a->commit, b->commit);
}

/* Whether the clone has the content of every file that a snapshot covers. */
static int has_all_files(bool *out, const struct snapshot_placer *placer, const char *commit,
			 struct error *err)
{
	struct arena scratch = { 0 };
	struct coverage_snapshot snapshot;
	const char *const *blobs = NULL;
	int rc =
		store_read_snapshot(&snapshot, placer->store, commit, &scratch, err) < 0
			? -1
			: store_read_blobs(&blobs, placer->store, commit, &snapshot, &scratch, err);

	*out = rc == 0;
	for (size_t i = 0; *out && i < snapshot.path_count; i++)
		*out = blobs[i] && repo_has_blob(placer->repo, blobs[i]);
	arena_release(&scratch);
	return rc;
}

/* A snapshot that would lose some files' coverage yields to an older one that loses none. */
static int defer_incomplete(struct placed_snapshots *placed, const struct snapshot_placer *placer,
			    struct error *err)
{
	struct placed_snapshot *items = placed->items;
	size_t end = 0;

	for (size_t i = 0; i < placed->count; i++)
		if (items[i].is_present && items[i].origin != SNAPSHOT_BORROWED)
			end = i;
	for (size_t i = end; i-- > 0;) {
		struct placed_snapshot snapshot = items[i];
		bool is_whole = true;

		if (!snapshot.is_present &&
		    has_all_files(&is_whole, placer, snapshot.commit, err) < 0)
			return -1;
		if (!is_whole) {
			memmove(items + i, items + i + 1, (end - i) * sizeof *items);
			items[end--] = snapshot;
		}
	}
	return 0;
}

int snapshots_place(struct placed_snapshots *out, struct repo *repo, struct store *store,
		    const struct catalog *catalog, const char *start, int64_t horizon,
		    struct arena *arena, struct progress *progress, struct error *err)
{
	struct snapshot_placer placer = { store, repo, start, horizon, arena, progress };
	size_t count = catalog->covered_count;
	struct commit_record *commits = arena_array(arena, count, sizeof *commits);
	struct commit_place *places = arena_array(arena, count, sizeof *places);

	*out = (struct placed_snapshots){ arena_array(arena, count, sizeof *out->items), 0 };
	if (!count)
		return 0;
	for (size_t i = 0; i < count; i++)
		commits[i] = catalog_commit(catalog, catalog->covered_commits[i]);
	if (repo_place_commits(places, placer.repo, start, commits, count, arena, progress, err) <
	    0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		const char *stand_in = places[i].stand_in;

		/* Format 1 kept nothing by which to recognise the files of an absent commit. */
		if (!places[i].is_present && !commits[i].tree)
			continue;

		struct placed_snapshot *snapshot = &out->items[out->count++];

		*snapshot = (struct placed_snapshot){
			.commit = commits[i].id,
			.is_present = places[i].is_present || stand_in,
			.origin = stand_in ? SNAPSHOT_EARLIER : SNAPSHOT_BORROWED,
		};
		if ((snapshot->is_present
			     ? repo_resolve(&snapshot->version, placer.repo,
					    stand_in ? stand_in : snapshot->commit, err)
			     : place_absent(snapshot, &placer, places[i].time, err)) < 0)
			return -1;
	}
	if (place_present(out, &placer, err) < 0)
		return -1;
	qsort(out->items, out->count, sizeof *out->items, compare_nearest_first);
	return defer_incomplete(out, &placer, err);
}
