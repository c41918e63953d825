/* Reading facts, and turning their aliases into tests. */
#include "config.h"

#include "internal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads the first column of every row. rc is what sql returned. */
static int collect_texts(const char *const **out, size_t *count, sqlite3_stmt *rows, int rc,
			 struct store *store, struct arena *arena, struct error *err)
{
	VEC(const char *) texts = { 0 };

	for (; rc > 0; rc = sql_next(rows, store, err)) {
		const char *text = column_text(rows, 0, arena);

		VEC_PUSH(texts, text ? text : "");
	}
	*out = arena_copy(arena, texts.items, texts.count, sizeof *texts.items);
	*count = texts.count;
	free(texts.items);
	return rc;
}

static int read_covered_commits(struct catalog *out, struct store *store, struct arena *arena,
				struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err, "SELECT commit_id FROM recording ORDER BY id", "");

	return collect_texts(&out->covered_commits, &out->covered_count, rows, rc, store, arena,
			     err);
}

static int read_cycles(struct catalog *out, struct store *store, struct arena *arena,
		       struct error *err)
{
	VEC(struct cycle) cycles = { 0 };
	VEC(int64_t) ids = { 0 };
	sqlite3_stmt *rows;
	int rc = sql(
		&rows, store, err,
		store->format < 2
			? "SELECT id, name, commit_id, started, run_count, NULL FROM cycle "
			  "ORDER BY position, id"
			: "SELECT id, name, cycle.commit_id, started, run_count, base.commit_id "
			  "FROM cycle LEFT JOIN base ON base.cycle = id ORDER BY position, id",
		"");

	for (; rc > 0; rc = sql_next(rows, store, err)) {
		int64_t id = sqlite3_column_int64(rows, 0);
		const char *name = column_text(rows, 1, arena);
		struct cycle cycle = {
			.name = name ? name : arena_format(arena, "run-%" PRId64, id),
			.commit = column_text(rows, 2, arena),
			.base = column_text(rows, 5, arena),
			.started = column_number(rows, 3),
			.run_count = MIN((size_t)sqlite3_column_int64(rows, 4), store->test_count),
		};

		VEC_PUSH(cycles, cycle);
		VEC_PUSH(ids, id);
	}
	out->cycles = arena_copy(arena, cycles.items, cycles.count, sizeof *cycles.items);
	out->cycle_ids = arena_copy(arena, ids.items, ids.count, sizeof *ids.items);
	out->cycle_count = cycles.count;
	free(cycles.items);
	free(ids.items);
	return rc;
}

int catalog_read(struct catalog *out, struct store *store, struct arena *arena, struct error *err)
{
	struct joined_aliases joined;

	*out = (struct catalog){ 0 };
	if (joined_read(&joined, store, arena, err) < 0)
		return -1;
	out->test_names = joined.names;
	out->test_count = joined.test_count;
	if (store->has_tables &&
	    (read_covered_commits(out, store, arena, err) < 0 ||
	     read_cycles(out, store, arena, err) < 0 || listings_read(out, store, arena, err) < 0 ||
	     commits_read(out, store, arena, err) < 0))
		return -1;
	return 0;
}

int store_read_begin(struct catalog *out, struct store *store, struct arena *arena,
		     struct error *err)
{
	if (begin_reading(store, err) < 0)
		return -1;
	if (catalog_read(out, store, arena, err) == 0)
		return 0;
	store_read_end(store);
	return -1;
}

int measured_read(struct measured_list *out, struct store *store, const char *commit,
		  struct arena *arena, struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err, "SELECT tests FROM recording WHERE commit_id = ?", "t",
		     commit);

	*out = (struct measured_list){ 0 };
	if (rc > 0 && !decode_measured(out, column_blob(rows, 0), store, arena))
		return fail_damaged(err, store, "a list of measured tests cannot be read");
	return MIN(rc, 0);
}

int paths_read(struct coverage_snapshot *out, struct store *store, const char *commit,
	       struct arena *arena, struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err,
		     "SELECT path FROM coverage WHERE recording = "
		     "(SELECT id FROM recording WHERE commit_id = ?) ORDER BY path",
		     "t", commit);

	return collect_texts(&out->paths, &out->path_count, rows, rc, store, arena, err);
}

int file_coverage_read(struct file_coverage *out, struct store *store, const char *commit,
		       const char *path, struct arena *arena, struct error *err)
{
	sqlite3_stmt *rows;
	int rc = !store->has_tables
			 ? 0
			 : sql(&rows, store, err,
			       "SELECT lines FROM coverage WHERE recording = "
			       "(SELECT id FROM recording WHERE commit_id = ?) AND path = ?",
			       "tt", commit, path);

	*out = (struct file_coverage){ 0 };
	if (rc > 0 && !decode_coverage(out, column_blob(rows, 0), store, arena))
		return fail_damaged(err, store, "a file's coverage cannot be read");
	out->path = arena_strdup(arena, path);
	return MIN(rc, 0);
}

int runs_read(struct cycle *out, struct store *store, int64_t id, struct arena *arena,
	      struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err, "SELECT runs FROM results WHERE cycle = ?", "i", id);

	if (rc == 0 || (rc > 0 && !decode_runs(out, column_blob(rows, 0), store, arena)))
		return fail_damaged(err, store, "a cycle's results cannot be read");
	return MIN(rc, 0);
}

void coverage_add_totals(uint32_t *totals, const struct file_coverage *file)
{
	uint32_t *sizes = xcalloc(file->group_count, sizeof *sizes);

	for (size_t line = 0; line < file->line_count; line++)
		if (file->group_of_line[line] != NO_INDEX)
			sizes[file->group_of_line[line]]++;
	for (size_t r = 0; r < file->row_count; r++) {
		const uint64_t *row = coverage_row(file, r);
		uint32_t lines = 0;

		for (size_t w = 0; w < file->row_words; w++)
			for (uint64_t rest = row[w]; rest; rest &= rest - 1)
				lines += sizes[w * 64 + (size_t)__builtin_ctzll(rest)];
		if (file->row_test[r] != NO_INDEX)
			totals[file->row_test[r]] += lines;
	}
	free(sizes);
}

/*
 * The index of a test's entry in a list of *count entries. A test that has none yet gets the next
 * index, and *count grows.
 */
static size_t place_for(struct store *store, uint32_t test, size_t *count)
{
	if (test == NO_INDEX)
		return (*count)++;
	if (store->place_of_test[test] == NO_INDEX)
		store->place_of_test[test] = (uint32_t)(*count)++;
	return store->place_of_test[test];
}

static void forget_places(struct store *store, const uint32_t *tests, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (tests[i] != NO_INDEX)
			store->place_of_test[tests[i]] = NO_INDEX;
}

int store_read_coverage(struct file_coverage *out, struct store *store, const char *commit,
			const char *path, struct arena *arena, struct error *err)
{
	if (file_coverage_read(out, store, commit, path, arena, err) < 0)
		return -1;

	uint32_t *tests = (uint32_t *)out->row_test;
	uint64_t *rows = (uint64_t *)out->rows;
	size_t count = 0, words = out->row_words;

	for (size_t r = 0; r < out->row_count; r++) {
		uint32_t test = tests[r] == NO_INDEX ? NO_INDEX : store->test_of[tests[r]];
		size_t before = count, place = place_for(store, test, &count);

		tests[place] = test;
		for (size_t w = 0; place != r && w < words; w++)
			rows[place * words + w] = rows[r * words + w] |
						  (place < before ? rows[place * words + w] : 0);
	}
	out->row_count = count;
	forget_places(store, tests, count);
	return 0;
}

/*
 * Counts each test's lines from the coverage itself. The stored totals are by alias, and two
 * aliases of one test can cover the same lines, so adding them would count those twice.
 */
static int recount_lines(uint32_t *lines, const struct coverage_snapshot *snapshot,
			 struct store *store, const char *commit, struct error *err)
{
	uint32_t *totals = xcalloc(store->test_count, sizeof *totals);
	int rc = 0;

	for (size_t p = 0; rc == 0 && p < snapshot->path_count; p++) {
		struct arena scratch = { 0 };
		struct file_coverage file;

		rc = store_read_coverage(&file, store, commit, snapshot->paths[p], &scratch, err);
		if (rc == 0)
			coverage_add_totals(totals, &file);
		arena_release(&scratch);
	}
	for (size_t i = 0; i < snapshot->test_count; i++)
		lines[i] = totals[snapshot->tests[i]];
	free(totals);
	return rc;
}

int store_read_measured(struct coverage_snapshot *out, struct store *store, const char *commit,
			struct arena *arena, struct error *err)
{
	struct measured_list measured;

	*out = (struct coverage_snapshot){ 0 };
	if (!store->has_tables)
		return 0;
	if (measured_read(&measured, store, commit, arena, err) < 0)
		return -1;

	uint32_t *tests = arena_array(arena, measured.count, sizeof *tests);
	uint32_t *lines = arena_array(arena, measured.count, sizeof *lines);

	for (size_t i = 0; i < measured.count; i++) {
		uint32_t test = store->test_of[measured.items[i].id];
		size_t place = place_for(store, test, &out->test_count);

		tests[place] = test;
		lines[place] = measured.items[i].lines;
	}
	forget_places(store, tests, out->test_count);
	out->tests = tests;
	out->test_lines = lines;
	if (out->test_count == measured.count)
		return 0;
	return paths_read(out, store, commit, arena, err) < 0
		       ? -1
		       : recount_lines(lines, out, store, commit, err);
}

int store_read_paths(struct coverage_snapshot *snapshot, struct store *store, const char *commit,
		     struct arena *arena, struct error *err)
{
	return store->has_tables && !snapshot->paths
		       ? paths_read(snapshot, store, commit, arena, err)
		       : 0;
}

int store_read_snapshot(struct coverage_snapshot *out, struct store *store, const char *commit,
			struct arena *arena, struct error *err)
{
	if (store_read_measured(out, store, commit, arena, err) < 0)
		return -1;
	return store_read_paths(out, store, commit, arena, err);
}

/* Of two reports on one run of a test, the graver verdict counts, and a known duration. */
static void merge_runs(struct test_run *into, const struct test_run *other)
{
	if (into->verdict == VERDICT_SKIP || other->verdict == VERDICT_FAIL)
		into->verdict = other->verdict;
	into->flaky = (into->flaky || other->flaky) && into->verdict == VERDICT_PASS;
	into->seconds = fmax(into->seconds, other->seconds);
}

int store_read_runs(struct catalog *catalog, struct store *store, size_t index, struct arena *arena,
		    struct error *err)
{
	struct cycle stored;
	size_t count = 0;

	if (runs_read(&stored, store, catalog->cycle_ids[index], arena, err) < 0 ||
	    session_read(&stored, store, catalog->cycle_ids[index], arena, err) < 0)
		return -1;
	if (stored.session)
		sets_resolve(stored.session->groups, stored.session->group_count, store);

	struct test_run *runs = (struct test_run *)stored.runs;

	for (size_t i = 0; i < stored.run_count; i++) {
		struct test_run run = runs[i];

		run.test = store->test_of[run.test];

		size_t before = count, place = place_for(store, run.test, &count);

		if (place < before)
			merge_runs(&runs[place], &run);
		else
			runs[place] = run;
	}
	for (size_t i = 0; i < count; i++)
		store->place_of_test[runs[i].test] = NO_INDEX;
	catalog->cycles[index].session = stored.session;
	catalog->cycles[index].runs = runs;
	catalog->cycles[index].run_count = count;
	return 0;
}
