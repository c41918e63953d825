/* What the files of the store share. The tables are described in sooner-database(5). */
#ifndef SOONER_STORE_INTERNAL_H
#define SOONER_STORE_INTERNAL_H

#include "sooner/store.h"

#include <sqlite3.h>

/* "SOON", in the header of every database of facts. */
enum { APPLICATION_ID = 0x534f4f4e };
enum { ALIAS_LIMIT = 50000000 };

struct prepared_statement {
	const char *sql;
	sqlite3_stmt *statement;
};

struct store {
	char *path;
	enum store_mode mode;
	double wait_seconds;
	sqlite3 *db; /* NULL while there is no file */
	VEC(struct prepared_statement) prepared;

	/* The rest holds during a transaction. */
	size_t depth; /* reads can nest */
	bool has_tables;
	int format; /* of the file. Only a write upgrades it, so newer tables may be absent */
	struct arena arena;
	const uint32_t *test_of; /* by alias id; NO_INDEX for an id that is not in use */
	size_t id_count, test_count;
	uint32_t *place_of_test; /* scratch for finding repeats; all NO_INDEX between calls */
};

/* database.c */

int folder_make_parent(const char *path, struct error *err);
int sqlite_open_file(sqlite3 **out, const char *path, bool create);
/* Makes the store read a database from memory instead of its file. bytes must outlive the store. */
int store_load_image(struct store *store, void *bytes, size_t length, struct error *err);
int begin_reading(struct store *store, struct error *err);
int begin_writing(struct store *store, struct error *err);
/* Commits if rc is 0, else rolls back. Returns the outcome. */
int end_writing(struct store *store, int rc, struct error *err);
void error_damaged(struct error *err, const struct store *store, const char *what);
#define fail_damaged(...) (error_damaged(__VA_ARGS__), failed())

/*
 * Runs a statement, which must be a literal, up to its first row. Returns 1 for a row, 0 for none.
 * Each letter of types binds an argument: i an int64_t, r a double, t a text or NULL, b a pointer
 * to a struct buffer. out may be NULL; it is valid until the same statement is run again.
 */
int sql(sqlite3_stmt **out, struct store *store, struct error *err, const char *text,
	const char *types, ...);
int sql_next(sqlite3_stmt *rows, struct store *store, struct error *err);
int sql_script(struct store *store, const char *text, struct error *err);
/* Returns NULL for SQL's NULL. */
const char *column_text(sqlite3_stmt *rows, int column, struct arena *arena);
/* Returns NAN for SQL's NULL. */
double column_number(sqlite3_stmt *rows, int column);

/* schema.c */

/* Refuses what is not ours or is too new. An empty file has version 0. */
int schema_check(int *version, struct store *store, struct error *err);
int schema_upgrade(struct store *store, int version, struct error *err);

/* blobs.c. In a blob, a test is an alias id. Decoding fails for a damaged blob. */

struct blob {
	const uint8_t *bytes;
	size_t length;
};

struct measured_test {
	uint32_t id, lines;
};

struct measured_list {
	struct measured_test *items;
	size_t count;
};

struct joined_aliases {
	const uint32_t *test_of; /* by alias */
	size_t alias_count;
	const char *const *names; /* by test */
	size_t test_count;
};

struct blob column_blob(sqlite3_stmt *rows, int column);
uint64_t number_bits(double number);
/* blob_seal appends a checksum; its counterpart verifies the checksum and removes it. */
void blob_seal(struct buffer *out);
bool blob_unseal(struct blob *blob);
void encode_joined(struct buffer *out, const struct joined_aliases *joined);
/* With no names_arena, leaves the names out. */
bool decode_joined(struct joined_aliases *out, struct blob blob, struct arena *arena,
		   struct arena *names_arena);
void encode_measured(struct buffer *out, struct measured_list list);
bool decode_measured(struct measured_list *out, struct blob blob, const struct store *store,
		     struct arena *arena);
void encode_coverage(struct buffer *out, const struct file_coverage *file);
bool decode_coverage(struct file_coverage *out, struct blob blob, const struct store *store,
		     struct arena *arena);
void encode_runs(struct buffer *out, const struct test_run *runs, size_t count);
bool decode_runs(struct cycle *out, struct blob blob, const struct store *store,
		 struct arena *arena);

/* join.c. An alias whose name is NULL is a gap, and belongs to no test. */

struct joined_aliases aliases_join(const struct test_alias *aliases, size_t count,
				   struct arena *arena);

/* aliases.c */

struct alias_list {
	struct test_alias *items; /* by id, with gaps */
	size_t count;
};

/* The same on every system, since fingerprints are made of it. */
uint64_t alias_hash(const struct test_alias *alias);
/* Needs joined_read first. */
int aliases_read(struct alias_list *out, struct store *store, struct arena *arena,
		 struct error *err);
/*
 * Loads which test each alias belongs to, for the rest of the transaction. out, and the arena for
 * the tests' names, may be NULL.
 */
int joined_read(struct joined_aliases *out, struct store *store, struct arena *arena,
		struct error *err);
/* Joins all aliases anew, and stores the result. */
int joined_write(struct store *store, struct alias_list aliases, struct error *err);
/* Stores the aliases that are new, and sets ids[b][i] to the id of batch b's alias i. */
int aliases_write(uint32_t **ids, size_t *new_count, struct store *store,
		  const struct store_batch *batches, size_t count, struct error *err);

/* read.c */

int catalog_read(struct catalog *out, struct store *store, struct arena *arena, struct error *err);

/* These give alias ids. Coverage that is not stored reads as empty. */

int measured_read(struct measured_list *out, struct store *store, const char *commit,
		  struct arena *arena, struct error *err);
int paths_read(struct coverage_snapshot *out, struct store *store, const char *commit,
	       struct arena *arena, struct error *err);
int file_coverage_read(struct file_coverage *out, struct store *store, const char *commit,
		       const char *path, struct arena *arena, struct error *err);
int runs_read(struct cycle *out, struct store *store, int64_t id, struct arena *arena,
	      struct error *err);
/* Adds the number of lines in each row to totals[test]. */
void coverage_add_totals(uint32_t *totals, const struct file_coverage *file);

/* snapshots.c and cycles.c. ids turns the batch's tests into alias ids. */

int snapshot_write(struct store_changes *changes, struct store *store,
		   const struct new_snapshot *snapshot, const uint32_t *ids,
		   struct progress *progress, struct error *err);
/* Takes out the tests for which dropped is set. */
int snapshot_drop_tests(struct store *store, const char *commit, const bool *dropped,
			struct error *err);
int cycles_write(struct store_changes *changes, struct store *store,
		 const struct store_batch *batch, const uint32_t *ids, struct progress *progress,
		 struct error *err);
int cycle_drop_tests(struct store *store, int64_t id, const bool *dropped, struct error *err);

/* test_sets.c: the sessions of cycles, and the data files of snapshots. Reading gives alias ids. */

int session_read(struct cycle *out, struct store *store, int64_t id, struct arena *arena,
		 struct error *err);
/* To be called after the batch's cycles are written. */
int sessions_write(struct store *store, const struct store_batch *batch, const uint32_t *ids,
		   struct error *err);
int session_drop_tests(struct store *store, int64_t id, const bool *dropped, struct error *err);
int opened_read(const struct test_set **out, size_t *count, struct store *store, const char *commit,
		struct arena *arena, struct error *err);
/* Takes out the tests for which replaced is set, and adds the snapshot's. ids may be NULL if none.
 */
int opened_write(struct store *store, const struct new_snapshot *snapshot, const uint32_t *ids,
		 const bool *replaced, struct error *err);
/* Turns the alias ids of sets that were just read into tests. */
void sets_resolve(const struct test_set *sets, size_t count, const struct store *store);

/* mutants.c. Reading gives alias ids. */

int mutant_sets_read(const struct mutant_set **out, size_t *count, struct store *store,
		     struct arena *arena, struct error *err);
int mutants_write(struct store_changes *changes, struct store *store,
		  const struct store_batch *batch, const uint32_t *ids, struct error *err);
int mutants_drop_tests(struct store *store, const bool *dropped, struct error *err);

/* listings.c and commits.c */

int listings_read(struct catalog *out, struct store *store, struct arena *arena, struct error *err);
/* Gives alias ids. */
int listed_read(struct measured_list *out, struct store *store, int64_t id, struct arena *arena,
		struct error *err);
/* To be called after the batch's coverage and cycles are written. */
int listings_write(struct store_changes *changes, struct store *store,
		   const struct store_batch *batch, const uint32_t *ids, struct error *err);
int listing_drop_tests(struct store *store, int64_t id, const bool *dropped, struct error *err);
int commits_read(struct catalog *out, struct store *store, struct arena *arena, struct error *err);
/* Stores the batch's commits, and the blob ids of its covered files. */
int commits_write(struct store *store, const struct store_batch *batch, struct error *err);

#endif
