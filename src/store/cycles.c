/* Writing cycles: telling those that are new from those stored, and putting them in order. */
#include "config.h"

#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Passes the value as the hash's seed, not as bytes, so that byte order makes no difference. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
	return hash_bytes("+", 1, hash_bytes("*", 1, hash) ^ value);
}

static uint64_t mix_number(uint64_t hash, double number)
{
	return mix(hash, isnan(number) ? 1 : number_bits(number));
}

static uint64_t fingerprint_of(const struct cycle *cycle, const uint64_t *alias_hashes)
{
	uint64_t hash = mix(cycle->name ? hash_text(cycle->name) : 0,
			    cycle->commit ? hash_text(cycle->commit) : 0);
	uint64_t runs = 0;

	/* A sum, since the same files given in another order are the same results. */
	for (size_t i = 0; i < cycle->run_count; i++) {
		const struct test_run *run = &cycle->runs[i];

		runs += mix_number(alias_hashes[run->test] + run->verdict * 2 + run->flaky,
				   run->seconds);
	}
	return mix(mix_number(hash, cycle->started), runs);
}

static int write_runs(struct store *store, int64_t id, const struct test_run *runs, size_t count,
		      struct error *err)
{
	struct buffer blob = { 0 };

	encode_runs(&blob, runs, count);

	int rc = sql(NULL, store, err,
		     "INSERT INTO results VALUES (?1, ?2) "
		     "ON CONFLICT DO UPDATE SET runs = ?2 WHERE runs != ?2",
		     "ib", id, &blob);

	buffer_release(&blob);
	if (rc < 0 || sqlite3_changes(store->db) == 0)
		return rc;
	rc = sql(NULL, store, err, "UPDATE cycle SET run_count = ? WHERE id = ?", "ii",
		 (int64_t)count, id);
	return rc < 0 ? -1 : 1;
}

/* A new run takes the place of the stored run of the same alias. Returns 1 for a change. */
static int add_runs(struct store *store, int64_t id, struct cycle old,
		    const struct new_cycle *added, const uint32_t *ids, struct error *err)
{
	const struct cycle *new = &added->cycle;
	struct test_run *runs = xcalloc(old.run_count + new->run_count, sizeof *runs);
	struct index_map places = { 0 };
	uint32_t count = 0;

	for (; count < old.run_count; count++) {
		runs[count] = old.runs[count];
		*index_map_slot(&places, runs[count].test) = count;
	}
	for (size_t i = 0; i < new->run_count; i++) {
		struct test_run run = new->runs[i];

		run.test = ids[run.test];

		uint32_t place = index_map_get(&places, run.test);

		if (place == NO_INDEX)
			runs[count++] = run;
		else if (!added->keeps_failures || runs[place].verdict != VERDICT_FAIL)
			runs[place] = run;
	}

	int rc = write_runs(store, id, runs, count, err);

	index_map_release(&places);
	free(runs);
	return rc;
}

struct cycle_writer {
	struct store *store;
	struct store_changes *changes;
	const uint32_t *ids;
	double latest;	 /* the last position that was stored before the batch */
	double position; /* that of the batch's previous cycle */
};

static int extend_cycle(struct cycle_writer *writing, int64_t id, const struct new_cycle *new,
			struct error *err)
{
	const struct cycle *cycle = &new->cycle;
	struct store *store = writing->store;
	struct arena arena = { 0 };
	struct cycle old;
	int rc = runs_read(&old, store, id, &arena, err);

	if (rc == 0)
		rc = add_runs(store, id, old, new, writing->ids, err);
	arena_release(&arena);
	if (rc < 0)
		return -1;
	/*
	 * Adding a shard to a cycle that this same write created does not count as extending one.
	 */
	if (!writing->changes->new_cycles || id < writing->changes->first_new_id) {
		writing->changes->extended_cycles += rc == 1;
		writing->changes->known_cycles += rc == 0;
	}
	return sql(NULL, store, err,
		   "UPDATE cycle SET commit_id = coalesce(commit_id, ?2), "
		   "started = coalesce(min(started, ?3), started, ?3) WHERE id = ?1",
		   "itr", id, cycle->commit, cycle->started);
}

static int insert_cycle(int64_t *id, struct cycle_writer *writing, const struct new_cycle *new,
			struct error *err)
{
	const struct cycle *cycle = &new->cycle;

	writing->position =
		fmax(writing->position, isnan(cycle->started) ? writing->latest : cycle->started);
	if (sql(NULL, writing->store, err,
		"INSERT INTO cycle (name, merges, commit_id, started, position, run_count) "
		"VALUES (?, ?, ?, ?, ?, 0)",
		"titrr", cycle->name, (int64_t) new->merges, cycle->commit, cycle->started,
		writing->position) < 0)
		return -1;
	*id = sqlite3_last_insert_rowid(writing->store->db);
	if (writing->changes->new_cycles++ == 0)
		writing->changes->first_new_id = *id;
	return add_runs(writing->store, *id, (struct cycle){ 0 }, new, writing->ids, err);
}

/* Takes the id and position of the stored cycle that a query found, if it returned 1. */
static int take_found(int64_t *id, struct cycle_writer *writing, sqlite3_stmt *rows, int rc)
{
	if (rc > 0) {
		*id = sqlite3_column_int64(rows, 0);
		writing->position = fmax(writing->position, sqlite3_column_double(rows, 1));
		sqlite3_reset(rows);
	}
	return rc;
}

static int find_imported(int64_t *id, struct cycle_writer *writing, uint64_t fingerprint,
			 struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, writing->store, err,
		     "SELECT id, position FROM imported JOIN cycle ON id = imported.cycle "
		     "WHERE fingerprint = ?",
		     "i", (int64_t)fingerprint);

	return take_found(id, writing, rows, rc);
}

static int find_namesake(int64_t *id, struct cycle_writer *writing, const struct cycle *cycle,
			 struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, writing->store, err,
		     "SELECT id, position FROM cycle WHERE name = ?1 AND merges "
		     "AND coalesce(commit_id = ?2, 1) ORDER BY commit_id IS ?2 DESC, id DESC",
		     "tt", cycle->name, cycle->commit);

	return take_found(id, writing, rows, rc);
}

/* The base is no part of a fingerprint, so importing a table again can add it to known cycles. */
static int write_base(struct store *store, int64_t id, const char *base, struct error *err)
{
	return base ? sql(NULL, store, err, "INSERT OR IGNORE INTO base VALUES (?, ?)", "it", id,
			  base)
		    : 0;
}

static int write_cycle(struct cycle_writer *writing, const struct new_cycle *new,
		       uint64_t fingerprint, struct error *err)
{
	int64_t id = 0;
	int found = find_imported(&id, writing, fingerprint, err);

	if (found) {
		writing->changes->known_cycles++;
		return found < 0 ? -1 : write_base(writing->store, id, new->cycle.base, err);
	}
	found = new->merges ? find_namesake(&id, writing, &new->cycle, err) : 0;
	if (found < 0 ||
	    (found ? extend_cycle(writing, id, new, err) : insert_cycle(&id, writing, new, err)) <
		    0 ||
	    write_base(writing->store, id, new->cycle.base, err) < 0)
		return -1;
	return sql(NULL, writing->store, err, "INSERT INTO imported VALUES (?, ?)", "ii",
		   (int64_t)fingerprint, id);
}

int cycles_write(struct store_changes *changes, struct store *store,
		 const struct store_batch *batch, const uint32_t *ids, struct progress *progress,
		 struct error *err)
{
	sqlite3_stmt *rows;

	if (sql(&rows, store, err, "SELECT max(position) FROM cycle", "") < 0)
		return -1;

	struct cycle_writer writing = { store, changes, ids, sqlite3_column_double(rows, 0),
					-INFINITY };
	uint64_t *hashes = xcalloc(batch->alias_count, sizeof *hashes);
	int rc = 0;

	for (size_t i = 0; i < batch->alias_count; i++)
		if (batch->aliases[i].name)
			hashes[i] = alias_hash(&batch->aliases[i]);
	for (size_t c = 0; rc == 0 && c < batch->cycle_count; c++) {
		const struct new_cycle *new = &batch->cycles[c];
		uint64_t print = new->fingerprint;

		rc = progress_step(progress, "storing results", c, batch->cycle_count, err);
		if (rc == 0)
			rc = write_cycle(&writing, new,
					 print ? print : fingerprint_of(&new->cycle, hashes), err);
	}
	free(hashes);
	return rc;
}

int cycle_drop_tests(struct store *store, int64_t id, const bool *dropped, struct error *err)
{
	struct arena arena = { 0 };
	struct cycle cycle;
	size_t count = 0;
	int rc = runs_read(&cycle, store, id, &arena, err);

	if (rc == 0) {
		struct test_run *runs = (struct test_run *)cycle.runs;

		for (size_t i = 0; i < cycle.run_count; i++)
			if (!dropped[store->test_of[runs[i].test]])
				runs[count++] = runs[i];
		rc = count ? write_runs(store, id, runs, count, err)
			   : sql(NULL, store, err, "DELETE FROM cycle WHERE id = ?", "i", id);
	}
	arena_release(&arena);
	return MIN(rc, 0);
}
