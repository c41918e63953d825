/* Reads another database as a batch, for merging. Unused alias ids become aliases with no name. */
#include "config.h"

#include "internal.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { APPLICATION_ID_OFFSET = 68, UNPACKED_LIMIT_MB = 1024 };

bool store_recognizes(const char *path)
{
	static const char magic[] = "SQLite format 3";
	uint8_t head[APPLICATION_ID_OFFSET + 4];
	uint32_t application = 0;
	struct stat info;
	/* Only regular files are looked at: reading from a pipe would consume its first bytes. */
	gzFile file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? gzopen(path, "rbe") : NULL;

	if (!file)
		return false;
	if (gzread(file, head, sizeof head) == sizeof head &&
	    memcmp(head, magic, sizeof magic) == 0)
		for (size_t i = APPLICATION_ID_OFFSET; i < sizeof head; i++)
			application = application << 8 | head[i];
	gzclose(file);
	return application == APPLICATION_ID;
}

/* Decompresses the file into out, which stays empty if the file is not gzipped. */
static int unpack(struct buffer *out, const char *path, struct error *err)
{
	gzFile file = gzopen(path, "rbe");
	size_t limit = (size_t)UNPACKED_LIMIT_MB << 20;
	char chunk[16384];
	int length = 0;

	if (!file)
		return fail(err, ERR_IO, "cannot read %s", path);
	while (!gzdirect(file) && out->length <= limit &&
	       (length = gzread(file, chunk, sizeof chunk)) > 0)
		buffer_add(out, chunk, (size_t)length);
	if (gzclose(file) != Z_OK || length < 0)
		return fail(err, ERR_FORMAT, "%s is cut off or damaged; pack it again", path);
	if (out->length > limit)
		return fail(err, ERR_FORMAT, "%s unpacks to more than %d MB; gunzip it first", path,
			    UNPACKED_LIMIT_MB);
	return 0;
}

static int export_snapshot(struct new_snapshot *out, struct store *store, const char *commit,
			   struct arena *arena, struct error *err)
{
	struct measured_list measured;
	struct coverage_snapshot stored;

	if (measured_read(&measured, store, commit, arena, err) < 0 ||
	    paths_read(&stored, store, commit, arena, err) < 0)
		return -1;

	uint32_t *tests = arena_array(arena, measured.count, sizeof *tests);
	struct file_coverage *files = arena_array(arena, stored.path_count, sizeof *files);

	for (size_t i = 0; i < measured.count; i++)
		tests[i] = measured.items[i].id;
	for (size_t p = 0; p < stored.path_count; p++)
		if (file_coverage_read(&files[p], store, commit, stored.paths[p], arena, err) < 0)
			return -1;
	*out = (struct new_snapshot){ .commit = commit,
				      .tests = tests,
				      .test_count = measured.count,
				      .files = files,
				      .file_count = stored.path_count };
	if (opened_read(&out->opened, &out->opened_count, store, commit, arena, err) < 0)
		return -1;
	return store_read_blobs(&out->blobs, store, commit, &stored, arena, err);
}

static int export_listings(struct store_batch *out, struct store *store,
			   const struct catalog *catalog, struct arena *arena, struct error *err)
{
	struct new_listing *listings = arena_array(arena, catalog->listing_count, sizeof *listings);

	for (size_t i = 0; i < catalog->listing_count; i++) {
		struct measured_list listed;

		if (listed_read(&listed, store, catalog->listings[i].id, arena, err) < 0)
			return -1;

		uint32_t *tests = arena_array(arena, listed.count, sizeof *tests);

		for (size_t t = 0; t < listed.count; t++)
			tests[t] = listed.items[t].id;
		listings[i] =
			(struct new_listing){ catalog->listings[i], tests, listed.count, true };
	}
	out->listings = listings;
	out->listing_count = catalog->listing_count;
	return 0;
}

static int export_cycle(struct new_cycle *out, struct store *store, int64_t id, struct arena *arena,
			struct error *err)
{
	sqlite3_stmt *rows;

	if (sql(&rows, store, err,
		"SELECT name, merges, (SELECT fingerprint FROM imported WHERE cycle = ?1) "
		"FROM cycle WHERE id = ?1",
		"i", id) < 0)
		return -1;
	out->cycle.name = column_text(rows, 0, arena);
	out->merges = sqlite3_column_int(rows, 1);
	/* Databases come in any order, so nothing tells which of two verdicts is the later. */
	out->keeps_failures = true;
	/* A cycle that lost tests to pruning is still the same cycle. */
	out->fingerprint = out->merges ? 0 : (uint64_t)sqlite3_column_int64(rows, 2);
	if (session_read(&out->cycle, store, id, arena, err) < 0)
		return -1;
	return runs_read(&out->cycle, store, id, arena, err);
}

static int export_all(struct store_batch *out, struct store *store, struct arena *arena,
		      struct error *err)
{
	struct alias_list aliases = { 0 };
	struct catalog catalog;

	if (store_read_begin(&catalog, store, arena, err) < 0 || store_read_check(store, err) < 0 ||
	    (store->has_tables && aliases_read(&aliases, store, arena, err) < 0))
		return -1;

	struct new_snapshot *snapshots =
		arena_array(arena, catalog.covered_count, sizeof *snapshots);
	struct new_cycle *cycles = arena_array(arena, catalog.cycle_count, sizeof *cycles);

	for (size_t i = 0; i < catalog.covered_count; i++)
		if (export_snapshot(&snapshots[i], store, catalog.covered_commits[i], arena, err) <
		    0)
			return -1;
	for (size_t i = 0; i < catalog.cycle_count; i++) {
		cycles[i].cycle = catalog.cycles[i];
		if (export_cycle(&cycles[i], store, catalog.cycle_ids[i], arena, err) < 0)
			return -1;
		catalog.cycles[i].session = cycles[i].cycle.session;
	}
	*out = (struct store_batch){ .aliases = aliases.items,
				     .alias_count = aliases.count,
				     .snapshots = snapshots,
				     .snapshot_count = catalog.covered_count,
				     .cycles = cycles,
				     .cycle_count = catalog.cycle_count,
				     .sessions = catalog.cycles,
				     .session_count = catalog.cycle_count,
				     .commits = catalog.commits,
				     .commit_count = catalog.commit_count };
	if (mutant_sets_read(&out->mutant_sets, &out->mutant_set_count, store, arena, err) < 0)
		return -1;
	return export_listings(out, store, &catalog, arena, err);
}

static void count_snapshot(struct report_counts *counts, uint32_t *totals,
			   const struct new_snapshot *snapshot)
{
	for (size_t f = 0; f < snapshot->file_count; f++) {
		const struct file_coverage *file = &snapshot->files[f];

		counts->files_hit += file->row_count > 0;
		for (size_t line = 0; line < file->line_count; line++)
			counts->covered_lines += file->group_of_line[line] != NO_INDEX;
		coverage_add_totals(totals, file);
	}
	for (size_t i = 0; i < snapshot->test_count; i++) {
		counts->test_line_pairs += totals[snapshot->tests[i]];
		totals[snapshot->tests[i]] = 0;
	}
}

static struct report_counts count_batch(const struct store_batch *batch, struct store *store)
{
	struct report_counts counts = { .tests = store->test_count, .cycles = batch->cycle_count };
	uint32_t *totals = arena_array(&store->arena, store->id_count, sizeof *totals);

	for (size_t r = 0; r < batch->snapshot_count; r++)
		count_snapshot(&counts, totals, &batch->snapshots[r]);
	for (size_t c = 0; c < batch->cycle_count; c++) {
		const struct cycle *cycle = &batch->cycles[c].cycle;

		for (size_t i = 0; i < cycle->run_count; i++) {
			counts.passed += cycle->runs[i].verdict == VERDICT_PASS;
			counts.failed += cycle->runs[i].verdict == VERDICT_FAIL;
			counts.skipped += cycle->runs[i].verdict == VERDICT_SKIP;
			counts.flaky += cycle->runs[i].flaky;
		}
	}
	return counts;
}

int store_export(struct store_batch *out, struct report_counts *counts, const char *path,
		 double wait_seconds, struct arena *arena, struct error *err)
{
	struct buffer image = { 0 };
	struct store *store = NULL;
	int rc = unpack(&image, path, err);

	if (rc == 0)
		rc = store_open(&store, path, STORE_READ, wait_seconds, err);
	if (rc == 0 && image.length)
		rc = store_load_image(store, image.data, image.length, err);
	if (rc == 0)
		rc = export_all(out, store, arena, err);
	if (rc == 0)
		*counts = count_batch(out, store);
	store_close(store);
	buffer_release(&image);
	return rc;
}
