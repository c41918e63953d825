/* The transactions that add and drop facts. */
#include "config.h"

#include "internal.h"

#include <assert.h>

static int write_batches(struct store_changes *changes, struct store *store,
			 const struct store_batch *batches, size_t count, struct progress *progress,
			 struct error *err)
{
	uint32_t **ids = arena_array(&store->arena, count, sizeof *ids);

	if (aliases_write(ids, &changes->new_aliases, store, batches, count, err) < 0)
		return -1;
	for (size_t b = 0; b < count; b++) {
		for (size_t r = 0; r < batches[b].snapshot_count; r++)
			if (snapshot_write(changes, store, &batches[b].snapshots[r], ids[b],
					   progress, err) < 0)
				return -1;
		if (cycles_write(changes, store, &batches[b], ids[b], progress, err) < 0 ||
		    sessions_write(store, &batches[b], ids[b], err) < 0 ||
		    listings_write(changes, store, &batches[b], ids[b], err) < 0 ||
		    mutants_write(changes, store, &batches[b], ids[b], err) < 0 ||
		    commits_write(store, &batches[b], err) < 0)
			return -1;
	}
	return 0;
}

int store_write(struct store_changes *out, struct store *store, const struct store_batch *batches,
		size_t count, struct progress *progress, struct error *err)
{
	assert(store->mode == STORE_WRITE);

	int rc = begin_writing(store, err);

	*out = (struct store_changes){ 0 };
	if (rc == 0)
		rc = write_batches(out, store, batches, count, progress, err);
	return end_writing(store, rc, err);
}

int store_check_writable(struct store *store, struct error *err)
{
	/* Only a real change makes SQLite create its journal, which needs the folder. */
	int rc = begin_writing(store, err) < 0 ? -1
					       : sql_script(store, "CREATE TABLE probe (x)", err);

	end_writing(store, -1, err);
	return rc;
}

static bool *mark_tests(const struct catalog *catalog, const struct drops *drops,
			struct arena *arena)
{
	bool *dropped = arena_array(arena, catalog->test_count, sizeof *dropped);
	struct names names = { 0 };

	for (size_t i = 0; i < drops->test_count; i++)
		names_add(&names, drops->tests[i]);
	for (size_t t = 0; t < catalog->test_count; t++)
		dropped[t] = names_find(&names, catalog->test_names[t]) != NO_INDEX;
	names_release(&names);
	return dropped;
}

static int drop_tests(struct store *store, const struct drops *drops, struct error *err)
{
	struct alias_list aliases;
	struct catalog catalog;
	int rc = 0;

	if (catalog_read(&catalog, store, &store->arena, err) < 0 ||
	    aliases_read(&aliases, store, &store->arena, err) < 0)
		return -1;

	const bool *dropped = mark_tests(&catalog, drops, &store->arena);

	for (size_t i = 0; rc == 0 && i < catalog.covered_count; i++)
		rc = snapshot_drop_tests(store, catalog.covered_commits[i], dropped, err);
	for (size_t i = 0; rc == 0 && i < catalog.cycle_count; i++)
		if (session_drop_tests(store, catalog.cycle_ids[i], dropped, err) < 0 ||
		    cycle_drop_tests(store, catalog.cycle_ids[i], dropped, err) < 0)
			rc = -1;
	for (size_t i = 0; rc == 0 && i < catalog.listing_count; i++)
		rc = listing_drop_tests(store, catalog.listings[i].id, dropped, err);
	if (rc == 0)
		rc = mutants_drop_tests(store, dropped, err);
	for (size_t id = 0; rc == 0 && id < aliases.count; id++) {
		if (aliases.items[id].name && dropped[store->test_of[id]]) {
			aliases.items[id].name = NULL;
			rc = sql(NULL, store, err, "DELETE FROM spelling WHERE id = ?", "i",
				 (int64_t)id);
		}
	}
	return rc < 0 ? -1 : joined_write(store, aliases, err);
}

int store_drop(struct store *store, const struct drops *drops, struct error *err)
{
	assert(store->mode == STORE_WRITE);

	int rc = begin_writing(store, err);

	for (size_t i = 0; rc == 0 && i < drops->commit_count; i++)
		rc = sql(NULL, store, err, "DELETE FROM recording WHERE commit_id = ?", "t",
			 drops->commits[i]);
	for (size_t i = 0; rc == 0 && i < drops->commit_count; i++)
		rc = sql(NULL, store, err,
			 "DELETE FROM mutant WHERE older = ?1 OR (older = '' AND newer = ?1)", "t",
			 drops->commits[i]);
	for (size_t i = 0; rc == 0 && i < drops->cycle_count; i++)
		rc = sql(NULL, store, err, "DELETE FROM cycle WHERE id = ?", "i",
			 drops->cycle_ids[i]);
	if (rc == 0 && drops->test_count)
		rc = drop_tests(store, drops, err);
	/* Of commits with no facts left, only the newest listing of each kind is still evidence. */
	if (rc == 0)
		rc = sql_script(
			store,
			"CREATE TEMP VIEW IF NOT EXISTS used AS SELECT commit_id FROM recording "
			"UNION SELECT commit_id FROM cycle WHERE commit_id NOT NULL;"
			"DELETE FROM listing WHERE commit_id NOT IN used AND id NOT IN "
			"(SELECT max(id) FROM listing GROUP BY runner, filter);"
			"DELETE FROM revision WHERE commit_id NOT IN used "
			"AND commit_id NOT IN (SELECT commit_id FROM listing)",
			err);
	return end_writing(store, rc, err);
}
