/* What lets facts outlive their commit: its tree and date, and the ids of the covered files. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

int commits_read(struct catalog *out, struct store *store, struct arena *arena, struct error *err)
{
	VEC(struct commit_record) commits = { 0 };
	sqlite3_stmt *rows;
	int rc = store->format < 2
			 ? 0
			 : sql(&rows, store, err,
			       "SELECT commit_id, tree, time FROM revision ORDER BY 1", "");

	for (; rc > 0; rc = sql_next(rows, store, err))
		VEC_PUSH(commits, (struct commit_record){ column_text(rows, 0, arena),
							  column_text(rows, 1, arena),
							  sqlite3_column_int64(rows, 2) });
	out->commits = arena_copy(arena, commits.items, commits.count, sizeof *commits.items);
	out->commit_count = commits.count;
	free(commits.items);
	return rc;
}

static int compare_ids(const void *a, const void *b)
{
	return strcmp(((const struct commit_record *)a)->id, ((const struct commit_record *)b)->id);
}

struct commit_record catalog_commit(const struct catalog *catalog, const char *id)
{
	struct commit_record bare = { .id = id };
	const struct commit_record *found =
		catalog->commit_count ? bsearch(&bare, catalog->commits, catalog->commit_count,
						sizeof bare, compare_ids)
				      : NULL;

	return found ? *found : bare;
}

int store_read_blobs(const char *const **out, struct store *store, const char *commit,
		     const struct coverage_snapshot *snapshot, struct arena *arena,
		     struct error *err)
{
	const char **blobs = arena_array(arena, snapshot->path_count, sizeof *blobs);
	size_t place = 0;
	sqlite3_stmt *rows;
	int rc = store->format < 2
			 ? 0
			 : sql(&rows, store, err,
			       "SELECT path, blob_id FROM content WHERE recording = "
			       "(SELECT id FROM recording WHERE commit_id = ?) ORDER BY path",
			       "t", commit);

	for (; rc > 0; rc = sql_next(rows, store, err)) {
		const char *path = (const char *)sqlite3_column_text(rows, 0);

		while (place < snapshot->path_count && strcmp(snapshot->paths[place], path) < 0)
			place++;
		if (place < snapshot->path_count && strcmp(snapshot->paths[place], path) == 0)
			blobs[place] = column_text(rows, 1, arena);
	}
	*out = blobs;
	return rc;
}

int commits_write(struct store *store, const struct store_batch *batch, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < batch->commit_count; i++)
		rc = sql(NULL, store, err, "INSERT OR IGNORE INTO revision VALUES (?, ?, ?)", "tti",
			 batch->commits[i].id, batch->commits[i].tree, batch->commits[i].time);
	for (size_t s = 0; s < batch->snapshot_count; s++) {
		const struct new_snapshot *snapshot = &batch->snapshots[s];

		for (size_t f = 0; rc == 0 && snapshot->blobs && f < snapshot->file_count; f++)
			if (snapshot->blobs[f])
				rc = sql(NULL, store, err,
					 "INSERT OR IGNORE INTO content "
					 "SELECT id, ?, ? FROM recording WHERE commit_id = ?",
					 "ttt", snapshot->files[f].path, snapshot->blobs[f],
					 snapshot->commit);
	}
	return rc;
}
