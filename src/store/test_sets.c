/* Named sets of tests: the groups of a cycle's session, and the data files of a snapshot. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

/* The rows hold a name, a time and the tests. rc is what sql returned. */
static int read_sets(const struct test_set **out, size_t *count, sqlite3_stmt *rows, int rc,
		     struct store *store, struct arena *arena, struct error *err)
{
	VEC(struct test_set) sets = { 0 };
	struct arena scratch = { 0 };

	for (; rc > 0; rc = sql_next(rows, store, err)) {
		const char *name = column_text(rows, 0, arena);
		struct measured_list list;

		if (!name || !decode_measured(&list, column_blob(rows, 2), store, &scratch)) {
			rc = fail_damaged(err, store, "a set of tests cannot be read");
			break;
		}

		uint32_t *ids = arena_array(arena, list.count, sizeof *ids);

		for (size_t i = 0; i < list.count; i++)
			ids[i] = list.items[i].id;
		VEC_PUSH(sets, (struct test_set){ name, ids, list.count, column_number(rows, 1) });
	}
	*out = arena_copy(arena, sets.items, sets.count, sizeof *sets.items);
	*count = sets.count;
	free(sets.items);
	arena_release(&scratch);
	return rc;
}

void sets_resolve(const struct test_set *sets, size_t count, const struct store *store)
{
	for (const struct test_set *set = sets; count--; set++)
		for (size_t i = 0; i < set->count; i++)
			((uint32_t *)set->tests)[i] = store->test_of[set->tests[i]];
}

/*
 * Encodes a stored set without the tests for which dropped is set, and then a batch's set. Either
 * may be NULL. Returns how many tests that makes.
 */
static size_t encode_set(struct buffer *out, const struct store *store,
			 const struct test_set *stored, const bool *dropped,
			 const struct test_set *added, const uint32_t *ids)
{
	VEC(struct measured_test) tests = { 0 };

	for (size_t i = 0; stored && i < stored->count; i++)
		if (!dropped[store->test_of[stored->tests[i]]])
			VEC_PUSH(tests, (struct measured_test){ .id = stored->tests[i] });
	for (size_t i = 0; added && i < added->count; i++)
		VEC_PUSH(tests, (struct measured_test){ .id = ids[added->tests[i]] });
	buffer_truncate(out, 0);
	encode_measured(out, (struct measured_list){ tests.items, tests.count });
	free(tests.items);
	return tests.count;
}

int session_read(struct cycle *out, struct store *store, int64_t id, struct arena *arena,
		 struct error *err)
{
	sqlite3_stmt *rows;
	int rc = store->format < 2 ? 0
				   : sql(&rows, store, err,
					 "SELECT startup, per_test, parallelism, failure "
					 "FROM session WHERE cycle = ?",
					 "i", id);

	out->session = NULL;
	if (rc <= 0)
		return rc;

	struct session *session = arena_array(arena, 1, sizeof *session);

	*session = (struct session){ .startup_seconds = column_number(rows, 0),
				     .per_test_seconds = column_number(rows, 1),
				     .parallelism = column_number(rows, 2),
				     .failure = column_text(rows, 3, arena) };
	out->session = session;
	rc = sql(&rows, store, err,
		 "SELECT name, seconds, tests FROM woken WHERE cycle = ? ORDER BY name", "i", id);
	return read_sets(&session->groups, &session->group_count, rows, rc, store, arena, err);
}

/* Shards add up to one cycle, and the failure of any of them stands. */
static int write_session(struct store *store, const struct cycle *cycle, const uint32_t *ids,
			 struct error *err)
{
	const struct session *session = cycle->session;
	struct buffer blob = { 0 };
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err,
		     "SELECT id FROM cycle WHERE name = ? AND merges AND commit_id IS ?", "tt",
		     cycle->name, cycle->commit);

	if (rc <= 0)
		return rc;

	int64_t id = sqlite3_column_int64(rows, 0);

	rc = sql(NULL, store, err,
		 "INSERT INTO session VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET "
		 "startup = ?2, per_test = ?3, parallelism = ?4, failure = coalesce(failure, ?5)",
		 "irrrt", id, session->startup_seconds, session->per_test_seconds,
		 session->parallelism, session->failure);
	for (size_t i = 0; rc == 0 && i < session->group_count; i++) {
		const struct test_set *group = &session->groups[i];

		encode_set(&blob, store, NULL, NULL, group, ids);
		rc = sql(NULL, store, err, "INSERT OR REPLACE INTO woken VALUES (?, ?, ?, ?)",
			 "itrb", id, group->name, group->seconds, &blob);
	}
	buffer_release(&blob);
	return rc;
}

int sessions_write(struct store *store, const struct store_batch *batch, const uint32_t *ids,
		   struct error *err)
{
	for (size_t i = 0; i < batch->session_count; i++)
		if (batch->sessions[i].session &&
		    write_session(store, &batch->sessions[i], ids, err) < 0)
			return -1;
	return 0;
}

int session_drop_tests(struct store *store, int64_t id, const bool *dropped, struct error *err)
{
	struct arena arena = { 0 };
	struct buffer blob = { 0 };
	struct cycle cycle;
	int rc = session_read(&cycle, store, id, &arena, err);

	for (size_t i = 0; rc == 0 && cycle.session && i < cycle.session->group_count; i++) {
		const struct test_set *group = &cycle.session->groups[i];

		if (encode_set(&blob, store, group, dropped, NULL, NULL) < group->count)
			rc = sql(NULL, store, err,
				 "UPDATE woken SET tests = ? WHERE cycle = ? AND name = ?", "bit",
				 &blob, id, group->name);
	}
	buffer_release(&blob);
	arena_release(&arena);
	return rc;
}

int opened_read(const struct test_set **out, size_t *count, struct store *store, const char *commit,
		struct arena *arena, struct error *err)
{
	sqlite3_stmt *rows = NULL;
	int rc = store->format < 2
			 ? 0
			 : sql(&rows, store, err,
			       "SELECT path, NULL, tests FROM opened WHERE recording = "
			       "(SELECT id FROM recording WHERE commit_id = ?) ORDER BY path",
			       "t", commit);

	return read_sets(out, count, rows, rc, store, arena, err);
}

int store_read_opened(const struct test_set **out, size_t *count, struct store *store,
		      const char *commit, struct arena *arena, struct error *err)
{
	if (opened_read(out, count, store, commit, arena, err) < 0)
		return -1;
	sets_resolve(*out, *count, store);
	return 0;
}

static int write_opened_file(struct store *store, const char *commit, const char *path,
			     const struct buffer *tests, size_t count, struct error *err)
{
	if (!count)
		return sql(NULL, store, err,
			   "DELETE FROM opened WHERE path = ? AND recording = "
			   "(SELECT id FROM recording WHERE commit_id = ?)",
			   "tt", path, commit);
	return sql(
		NULL, store, err,
		"INSERT OR REPLACE INTO opened SELECT id, ?, ? FROM recording WHERE commit_id = ?",
		"tbt", path, tests, commit);
}

int opened_write(struct store *store, const struct new_snapshot *snapshot, const uint32_t *ids,
		 const bool *replaced, struct error *err)
{
	struct arena arena = { 0 };
	struct names paths = { 0 };
	struct buffer blob = { 0 };
	const struct test_set *stored;
	size_t stored_count;
	int rc = opened_read(&stored, &stored_count, store, snapshot->commit, &arena, err);
	const struct test_set **added =
		arena_array(&arena, stored_count + snapshot->opened_count, sizeof *added);

	for (size_t i = 0; i < stored_count; i++)
		names_add(&paths, stored[i].name);
	for (size_t i = 0; i < snapshot->opened_count; i++)
		added[names_add(&paths, snapshot->opened[i].name)] = &snapshot->opened[i];
	for (size_t i = 0; rc == 0 && i < paths.count; i++) {
		const struct test_set *old = i < stored_count ? &stored[i] : NULL;
		size_t count = encode_set(&blob, store, old, replaced, added[i], ids);

		if (added[i] || (old && count < old->count))
			rc = write_opened_file(store, snapshot->commit, paths.items[i], &blob,
					       count, err);
	}
	buffer_release(&blob);
	names_release(&paths);
	arena_release(&arena);
	return rc;
}
