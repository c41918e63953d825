/* The database of facts, and the cache beside it. One thread at a time may use a handle. */
#ifndef SOONER_STORE_H
#define SOONER_STORE_H

#include "sooner/formats.h"
#include "sooner/mutants.h"

struct store;

/* Opening to read makes no file: a database that does not exist reads as an empty one. */
enum store_mode { STORE_READ, STORE_WRITE };

int store_open(struct store **out, const char *path, enum store_mode mode, double wait_seconds,
	       struct error *err);
void store_close(struct store *store);

/* A list of tests that claims to be whole: a runner's own, or that of "import --complete". */
struct listing {
	const char *commit;
	const char *runner; /* "" for an import */
	const char *filter; /* "" for the whole suite, else a command that may select from it */
	/* It speaks against results of no commit if they are not dated or stored after these. */
	double until;
	int64_t last_cycle_id;
	int64_t id;
};

/* What a database holds at one moment. Everywhere below, a test is an index into test_names. */
struct catalog {
	const char *const *test_names; /* one for each test, its aliases joined */
	size_t test_count;
	const char *const *covered_commits;
	size_t covered_count;
	/* Oldest first, with run_count set but runs NULL until store_read_runs. */
	struct cycle *cycles;
	const int64_t *cycle_ids; /* beside cycles; never used again for another cycle */
	size_t cycle_count;
	const struct listing *listings; /* in the order in which they were stored */
	size_t listing_count;
	const struct commit_record *commits; /* sorted by id */
	size_t commit_count;
};

/* Has only the id for a commit that was stored without a record. */
struct commit_record catalog_commit(const struct catalog *catalog, const char *id);

/* Starts a read transaction; the store_read_ calls see this one moment until store_read_end. */
int store_read_begin(struct catalog *out, struct store *store, struct arena *arena,
		     struct error *err);
void store_read_end(struct store *store);
/* Differs once the file has been written to. 0 if that cannot be told, as just after a write. */
uint64_t store_stamp(const struct store *store);

/* What coverage was recorded at a commit, without the bulk of it. */
struct coverage_snapshot {
	const uint32_t *tests;	    /* those measured, in order of first import */
	const uint32_t *test_lines; /* beside tests: how many lines each covers */
	size_t test_count;
	const char *const *paths; /* sorted by strcmp; also files measured but never entered */
	size_t path_count;
};

int store_read_snapshot(struct coverage_snapshot *out, struct store *store, const char *commit,
			struct arena *arena, struct error *err);
/* The same without the paths, which is much quicker. */
int store_read_measured(struct coverage_snapshot *out, struct store *store, const char *commit,
			struct arena *arena, struct error *err);
/* Adds the paths to what store_read_measured gave. */
int store_read_paths(struct coverage_snapshot *snapshot, struct store *store, const char *commit,
		     struct arena *arena, struct error *err);
/* Beside the snapshot's paths: the id of each file's content, or NULL where none was stored. */
int store_read_blobs(const char *const **out, struct store *store, const char *commit,
		     const struct coverage_snapshot *snapshot, struct arena *arena,
		     struct error *err);
/* The data files that the tests measured at a commit opened, sorted by path. A test may repeat. */
int store_read_opened(const struct test_set **out, size_t *count, struct store *store,
		      const char *commit, struct arena *arena, struct error *err);
/* A test may repeat. */
int store_read_listing(const uint32_t **tests, size_t *count, struct store *store,
		       const struct listing *listing, struct arena *arena, struct error *err);
/* No two rows of the result belong to one test. Its arrays are the caller's to change. */
int store_read_coverage(struct file_coverage *out, struct store *store, const char *commit,
			const char *path, struct arena *arena, struct error *err);
/* Fills in the runs of catalog->cycles[index]. Its run_count falls if two runs are one test's. */
int store_read_runs(struct catalog *catalog, struct store *store, size_t index, struct arena *arena,
		    struct error *err);

/* Fills in the mutants of set->from and set->to, by path and line. A killer may repeat. */
int store_read_mutants(struct mutant_set *set, struct store *store, struct arena *arena,
		       struct error *err);
/* 1 if any pair with that newer side has mutants, else 0. Needs no read transaction. */
int store_has_mutants(struct store *store, const char *to, struct error *err);

/* The tests of a matrix, in its order; none if it is not stored. id is from sooner/matrix.h. */
int store_read_matrix_tests(const uint32_t **tests, size_t *count, struct store *store,
			    const struct catalog *catalog, const char *id, struct arena *arena,
			    struct error *err);
/* False too if the file cannot be read at once. */
bool store_holds_matrices(const char *path);

/* Looks for damage in all of the file, not only in what is read. */
int store_read_check(struct store *store, struct error *err);

/* Writing. Each call is one transaction. In a batch, a test is an index into its aliases. */

struct new_snapshot {
	const char *commit;
	const uint32_t *tests; /* those measured: what was stored for them is replaced */
	size_t test_count;
	const struct file_coverage *files; /* no path twice */
	size_t file_count;
	const char *const *blobs;      /* beside files; it, or any of them, may be NULL */
	const struct test_set *opened; /* the data files of the measured tests; no path twice */
	size_t opened_count;
};

struct new_listing {
	struct listing listing; /* the store sets id and last_cycle_id */
	const uint32_t *tests;
	size_t test_count;
	bool merges; /* adds to the listing of that commit, runner and filter, not replacing it */
};

struct new_cycle {
	struct cycle cycle; /* its name may be NULL */
	/* Adds to the stored cycle of the same name and commit, if there is one. */
	bool merges;
	bool keeps_failures;  /* in merging, a stored failure stands whatever the new run says */
	uint64_t fingerprint; /* 0 to take it from the content */
};

struct store_batch {
	const struct test_alias *aliases;
	size_t alias_count;
	const struct new_snapshot *snapshots;
	size_t snapshot_count;
	const struct new_cycle *cycles; /* they stay in this order, whatever their dates */
	size_t cycle_count;
	/* Each gives its session, if it has one, to the merging cycle of its name and commit. */
	const struct cycle *sessions;
	size_t session_count;
	const struct new_listing *listings;
	size_t listing_count;
	const struct commit_record *commits;
	size_t commit_count;
	/* Each adds to what is stored for its pair, and replaces the same mutants there. */
	const struct mutant_set *mutant_sets;
	size_t mutant_set_count;
};

struct store_changes {
	int64_t first_new_id; /* of the new cycles, if there are any */
	size_t new_aliases, new_cycles, extended_cycles, known_cycles;
	size_t changed_snapshots, changed_listings, changed_mutants;
};

int store_write(struct store_changes *out, struct store *store, const struct store_batch *batches,
		size_t count, struct progress *progress, struct error *err);

/* Tries a write and takes it back, so that long work need not end in a refusal. */
int store_check_writable(struct store *store, struct error *err);

/* Whether a file, gzipped or not, is a sooner database. */
bool store_recognizes(const char *path);
/* All that such a file holds, ready to be written to another. Counts sum over its commits. */
int store_export(struct store_batch *out, struct report_counts *counts, const char *path,
		 double wait_seconds, struct arena *arena, struct error *err);

/* What to drop, as a catalog names it. What is gone already is passed over. */
struct drops {
	const char *const *commits; /* their coverage, and the mutants of pairs that start there */
	size_t commit_count;
	const int64_t *cycle_ids;
	size_t cycle_count;
	const char *const *tests; /* with all their aliases, coverage and results */
	size_t test_count;
};

int store_drop(struct store *store, const struct drops *drops, struct error *err);
/* Gives the room of what was dropped back to the file system. */
int store_shrink(struct store *store, struct error *err);

/*
 * Joins aliases as the database does. known are the names of tests, as a catalog gives them.
 * Sets out[i] to the known test that aliases[i] stands for, or to NO_INDEX.
 */
void aliases_match(uint32_t *out, const struct test_alias *aliases, size_t count,
		   const char *const *known, size_t known_count);

/* Bytes by key, which can be dropped at any time. A cache that cannot be used is just empty. */
struct cache;

/* path may be NULL for a cache that keeps nothing. Opens the file only when first needed. */
struct cache *cache_open(const char *path);
bool cache_get(struct buffer *out, struct cache *cache, const char *key);
void cache_put(struct cache *cache, const char *key, const void *bytes, size_t length);
/* Writes what was put since the last flush. */
void cache_flush(struct cache *cache);
/* Flushes too. */
void cache_close(struct cache *cache);

#endif
