/* Listings: whole lists of tests, which are the evidence that the others are gone. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

int listings_read(struct catalog *out, struct store *store, struct arena *arena, struct error *err)
{
	VEC(struct listing) listings = { 0 };
	sqlite3_stmt *rows;
	int rc = store->format < 2 ? 0
				   : sql(&rows, store, err,
					 "SELECT commit_id, runner, filter, until, last_cycle, id "
					 "FROM listing ORDER BY id",
					 "");

	for (; rc > 0; rc = sql_next(rows, store, err))
		VEC_PUSH(listings, (struct listing){ .commit = column_text(rows, 0, arena),
						     .runner = column_text(rows, 1, arena),
						     .filter = column_text(rows, 2, arena),
						     .until = column_number(rows, 3),
						     .last_cycle_id = sqlite3_column_int64(rows, 4),
						     .id = sqlite3_column_int64(rows, 5) });
	out->listings = arena_copy(arena, listings.items, listings.count, sizeof *listings.items);
	out->listing_count = listings.count;
	free(listings.items);
	return rc;
}

int listed_read(struct measured_list *out, struct store *store, int64_t id, struct arena *arena,
		struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err, "SELECT tests FROM listing WHERE id = ?", "i", id);

	*out = (struct measured_list){ 0 };
	if (rc > 0 && !decode_measured(out, column_blob(rows, 0), store, arena))
		return fail_damaged(err, store, "a listing of tests cannot be read");
	return MIN(rc, 0);
}

int store_read_listing(const uint32_t **tests, size_t *count, struct store *store,
		       const struct listing *listing, struct arena *arena, struct error *err)
{
	struct measured_list listed;

	if (listed_read(&listed, store, listing->id, arena, err) < 0)
		return -1;

	uint32_t *mapped = arena_array(arena, listed.count, sizeof *mapped);

	for (size_t i = 0; i < listed.count; i++)
		mapped[i] = store->test_of[listed.items[i].id];
	*tests = mapped;
	*count = listed.count;
	return 0;
}

/* Returns 1 for a change. */
static int replace_tests(struct store *store, int64_t id, struct measured_list list,
			 struct error *err)
{
	struct buffer blob = { 0 };

	encode_measured(&blob, list);

	int rc =
		sql(NULL, store, err, "UPDATE listing SET tests = ?1 WHERE id = ?2 AND tests != ?1",
		    "bi", &blob, id);

	buffer_release(&blob);
	return rc < 0 ? -1 : sqlite3_changes(store->db) > 0;
}

/* Appends to a listing the aliases whose tests it lacks, and for which is_listed is not set. */
static int add_tests(struct store *store, int64_t id, struct measured_list list,
		     const uint32_t *tests, size_t count, const uint32_t *ids, bool *is_listed,
		     struct error *err)
{
	struct measured_list all = {
		arena_array(&store->arena, list.count + count, sizeof *all.items), 0
	};

	for (; all.count < list.count; all.count++) {
		all.items[all.count] = list.items[all.count];
		is_listed[store->test_of[list.items[all.count].id]] = true;
	}
	for (size_t i = 0; i < count; i++) {
		if (!is_listed[store->test_of[ids[tests[i]]]])
			all.items[all.count++].id = ids[tests[i]];
		is_listed[store->test_of[ids[tests[i]]]] = true;
	}
	return replace_tests(store, id, all, err);
}

static int write_listing(struct store_changes *changes, struct store *store,
			 const struct new_listing *new, const uint32_t *ids, struct error *err)
{
	const struct listing *listing = &new->listing;
	struct measured_list kept = { 0 };
	struct buffer empty = { 0 };
	sqlite3_stmt *rows;

	encode_measured(&empty, kept);

	int rc = sql(&rows, store, err,
		     "INSERT INTO listing VALUES (NULL, ?1, ?2, ?3, ?4, "
		     "(SELECT coalesce(max(id), 0) FROM cycle), ?5) ON CONFLICT DO UPDATE "
		     "SET until = max(until, ?4), last_cycle = excluded.last_cycle RETURNING id",
		     "tttrb", listing->commit, listing->runner, listing->filter, listing->until,
		     &empty);
	int64_t id = rc > 0 ? sqlite3_column_int64(rows, 0) : 0;

	if (rc > 0)
		rc = sql_next(rows, store, err);
	buffer_release(&empty);
	if (rc < 0 || (new->merges &&listed_read(&kept, store, id, &store->arena, err) < 0))
		return -1;
	rc = add_tests(store, id, kept, new->tests, new->test_count, ids,
		       arena_array(&store->arena, store->test_count, sizeof(bool)), err);
	changes->changed_listings += rc > 0;
	return MIN(rc, 0);
}

/* Tests recorded at a commit exist there, even if its listing, which came first, lacks them. */
static int extend_listing(struct store *store, const char *commit, const uint32_t *tests,
			  size_t count, const uint32_t *ids, struct error *err)
{
	struct measured_list listed = { 0 };
	bool *is_listed = NULL;
	int64_t id = 0;
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err,
		     "SELECT id FROM listing WHERE commit_id = ? AND filter = '' ORDER BY id", "t",
		     commit);

	for (; rc > 0; rc = sql_next(rows, store, err)) {
		id = sqlite3_column_int64(rows, 0);
		if (listed_read(&listed, store, id, &store->arena, err) < 0)
			return -1;
		if (!is_listed)
			is_listed =
				arena_array(&store->arena, store->test_count, sizeof *is_listed);
		for (size_t i = 0; i < listed.count; i++)
			is_listed[store->test_of[listed.items[i].id]] = true;
	}
	if (rc == 0 && is_listed)
		rc = add_tests(store, id, listed, tests, count, ids, is_listed, err);
	return MIN(rc, 0);
}

static int extend_by_cycle(struct store *store, const struct cycle *cycle, const uint32_t *ids,
			   struct error *err)
{
	uint32_t *tests = xcalloc(cycle->run_count, sizeof *tests);

	for (size_t i = 0; i < cycle->run_count; i++)
		tests[i] = cycle->runs[i].test;

	int rc = extend_listing(store, cycle->commit, tests, cycle->run_count, ids, err);

	free(tests);
	return rc;
}

int listings_write(struct store_changes *changes, struct store *store,
		   const struct store_batch *batch, const uint32_t *ids, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < batch->listing_count; i++)
		rc = write_listing(changes, store, &batch->listings[i], ids, err);
	/* A batch that brings listings, such as another database, has settled this already. */
	if (batch->listing_count)
		return rc;
	for (size_t i = 0; rc == 0 && i < batch->snapshot_count; i++)
		rc = extend_listing(store, batch->snapshots[i].commit, batch->snapshots[i].tests,
				    batch->snapshots[i].test_count, ids, err);
	for (size_t i = 0; rc == 0 && i < batch->cycle_count; i++)
		if (batch->cycles[i].cycle.commit)
			rc = extend_by_cycle(store, &batch->cycles[i].cycle, ids, err);
	return rc;
}

int listing_drop_tests(struct store *store, int64_t id, const bool *dropped, struct error *err)
{
	struct measured_list listed;
	size_t kept = 0;

	if (listed_read(&listed, store, id, &store->arena, err) < 0)
		return -1;
	for (size_t i = 0; i < listed.count; i++)
		if (!dropped[store->test_of[listed.items[i].id]])
			listed.items[kept++] = listed.items[i];
	listed.count = kept;
	return replace_tests(store, id, listed, err) < 0 ? -1 : 0;
}
