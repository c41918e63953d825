/*
 * Writes coverage snapshots (the tables "recording" and "coverage"). The rows of newly measured
 * tests replace their stored rows, and those of all other tests stay.
 */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

struct snapshot_rewrite {
	struct store *store;
	const char *commit;
	int64_t id;
	const bool *replaced; /* by test */
	bool changed;
};

static bool is_replaced(const struct snapshot_rewrite *rewrite, uint32_t id)
{
	return id != NO_INDEX && rewrite->replaced[rewrite->store->test_of[id]];
}

static size_t count_kept_rows(const struct snapshot_rewrite *rewrite,
			      const struct file_coverage *file)
{
	size_t count = 0;

	for (size_t r = 0; r < file->row_count; r++)
		count += !is_replaced(rewrite, file->row_test[r]);
	return count;
}

/* With a rewrite, leaves out the rows that it replaces. */
static void unpack(struct line_hits *hits, const struct file_coverage *file,
		   const struct snapshot_rewrite *rewrite)
{
	uint32_t *lines = xcalloc(file->line_count, sizeof *lines);

	for (size_t r = 0; r < file->row_count; r++)
		if (!rewrite || !is_replaced(rewrite, file->row_test[r]))
			line_hits_add(hits, file->row_test[r], lines,
				      coverage_row_lines(lines, file, r));
	for (uint32_t line = 0; file->instructions && line < file->line_count; line++)
		line_hits_weigh(hits, line, file->instructions[line]);
	free(lines);
}

static struct file_coverage combine(const struct snapshot_rewrite *rewrite,
				    const struct file_coverage *old,
				    const struct file_coverage *new, struct arena *arena)
{
	struct line_hits hits = { 0 };

	unpack(&hits, old, rewrite);
	unpack(&hits, new, NULL);

	struct file_coverage both = coverage_pack(&hits, old->path, arena);

	line_hits_release(&hits);
	return both;
}

/* Notes whether the statement just run, which returned rc, changed a row. */
static int note_change(struct snapshot_rewrite *rewrite, int rc)
{
	rewrite->changed |= rc == 0 && sqlite3_changes(rewrite->store->db) > 0;
	return rc;
}

static int write_file(struct snapshot_rewrite *rewrite, const struct file_coverage *file,
		      struct error *err)
{
	struct buffer blob = { 0 };

	encode_coverage(&blob, file);

	int rc = sql(NULL, rewrite->store, err,
		     "INSERT INTO coverage VALUES (?1, ?2, ?3) "
		     "ON CONFLICT DO UPDATE SET lines = ?3 WHERE lines != ?3",
		     "itb", rewrite->id, file->path, &blob);

	buffer_release(&blob);
	return note_change(rewrite, rc);
}

/* new is NULL for a file that only the stored snapshot has. */
static int rewrite_file(struct snapshot_rewrite *rewrite, const char *path,
			const struct file_coverage *new, struct error *err)
{
	struct arena arena = { 0 };
	struct file_coverage old, none = { .path = path };
	int rc = file_coverage_read(&old, rewrite->store, rewrite->commit, path, &arena, err);
	size_t kept = rc == 0 ? count_kept_rows(rewrite, &old) : 0;

	if (rc == 0 && (new || kept < old.row_count)) {
		struct file_coverage file = new ? *new : none;

		if (kept)
			file = combine(rewrite, &old, &file, &arena);
		rc = write_file(rewrite, &file, err);
	}
	arena_release(&arena);
	return rc;
}

static int rewrite_other_files(struct snapshot_rewrite *rewrite, const struct names *written,
			       struct arena *arena, struct error *err)
{
	struct coverage_snapshot stored;
	int rc = paths_read(&stored, rewrite->store, rewrite->commit, arena, err);

	for (size_t p = 0; rc == 0 && p < stored.path_count; p++)
		if (names_find(written, stored.paths[p]) == NO_INDEX)
			rc = rewrite_file(rewrite, stored.paths[p], NULL, err);
	return rc;
}

/*
 * Updates the snapshot's list of measured tests, in which stored tests keep their places. fresh
 * lists the alias ids just measured; totals gives the lines covered, by alias id.
 */
static int write_tests(struct snapshot_rewrite *rewrite, const uint32_t *fresh, size_t fresh_count,
		       const uint32_t *totals, struct arena *arena, struct error *err)
{
	struct store *store = rewrite->store;
	bool *waiting = arena_array(arena, store->id_count, sizeof *waiting);
	struct measured_list old, list = { 0 };
	struct buffer blob = { 0 };
	sqlite3_stmt *rows;

	if (measured_read(&old, store, rewrite->commit, arena, err) < 0)
		return -1;
	list.items = arena_array(arena, old.count + fresh_count, sizeof *list.items);
	for (size_t i = 0; i < fresh_count; i++)
		waiting[fresh[i]] = true;
	for (size_t i = 0; i < old.count + fresh_count; i++) {
		uint32_t id = i < old.count ? old.items[i].id : fresh[i - old.count];

		if (totals && waiting[id])
			list.items[list.count++] = (struct measured_test){ id, totals[id] };
		else if (i < old.count && !is_replaced(rewrite, id))
			list.items[list.count++] = old.items[i];
		waiting[id] = false;
	}
	encode_measured(&blob, list);

	int rc =
		note_change(rewrite, sql(NULL, store, err,
					 "INSERT INTO recording (commit_id, tests) VALUES (?1, ?2) "
					 "ON CONFLICT DO UPDATE SET tests = ?2 WHERE tests != ?2",
					 "tb", rewrite->commit, &blob));

	buffer_release(&blob);
	if (rc < 0 || sql(&rows, store, err, "SELECT id FROM recording WHERE commit_id = ?", "t",
			  rewrite->commit) < 0)
		return -1;
	rewrite->id = sqlite3_column_int64(rows, 0);
	return 0;
}

static uint32_t *to_ids(const uint32_t *tests, size_t count, const uint32_t *ids,
			struct arena *arena)
{
	uint32_t *mapped = arena_array(arena, count, sizeof *mapped);

	for (size_t i = 0; i < count; i++)
		mapped[i] = tests[i] == NO_INDEX ? NO_INDEX : ids[tests[i]];
	return mapped;
}

int snapshot_write(struct store_changes *changes, struct store *store,
		   const struct new_snapshot *snapshot, const uint32_t *ids,
		   struct progress *progress, struct error *err)
{
	struct arena arena = { 0 };
	struct names written = { 0 };
	size_t count = snapshot->file_count;
	bool *replaced = arena_array(&arena, store->test_count, sizeof *replaced);
	uint32_t *totals = arena_array(&arena, store->id_count, sizeof *totals);
	uint32_t *fresh = to_ids(snapshot->tests, snapshot->test_count, ids, &arena);
	struct file_coverage *files = arena_copy(&arena, snapshot->files, count, sizeof *files);
	struct snapshot_rewrite rewrite = { .store = store,
					    .commit = snapshot->commit,
					    .replaced = replaced };

	for (size_t i = 0; i < snapshot->test_count; i++)
		replaced[store->test_of[fresh[i]]] = true;
	for (size_t f = 0; f < count; f++) {
		files[f].row_test = to_ids(files[f].row_test, files[f].row_count, ids, &arena);
		coverage_add_totals(totals, &files[f]);
		names_add(&written, files[f].path);
	}

	int rc = write_tests(&rewrite, fresh, snapshot->test_count, totals, &arena, err);

	if (rc == 0)
		rc = opened_write(store, snapshot, ids, replaced, err);
	if (rc == 0)
		rc = rewrite_other_files(&rewrite, &written, &arena, err);
	for (size_t f = 0; rc == 0 && f < count; f++)
		if (progress_step(progress, "storing coverage", f, count, err) < 0 ||
		    rewrite_file(&rewrite, files[f].path, &files[f], err) < 0)
			rc = -1;
	changes->changed_snapshots += rewrite.changed;
	names_release(&written);
	arena_release(&arena);
	return rc;
}

int snapshot_drop_tests(struct store *store, const char *commit, const bool *dropped,
			struct error *err)
{
	struct snapshot_rewrite rewrite = { .store = store, .commit = commit, .replaced = dropped };
	struct arena arena = { 0 };
	struct measured_list left;
	int rc = write_tests(&rewrite, NULL, 0, NULL, &arena, err);

	if (rc == 0)
		rc = opened_write(store, &(struct new_snapshot){ .commit = commit }, NULL, dropped,
				  err);
	if (rc == 0 && rewrite.changed)
		rc = rewrite_other_files(&rewrite, &(struct names){ 0 }, &arena, err);
	if (rc == 0)
		rc = measured_read(&left, store, commit, &arena, err);
	if (rc == 0 && left.count == 0)
		rc = sql(NULL, store, err, "DELETE FROM recording WHERE id = ?", "i", rewrite.id);
	arena_release(&arena);
	return rc;
}
