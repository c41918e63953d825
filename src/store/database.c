/* The connection, its transactions, and what its errors mean to a user. */
#include "config.h"

#include "internal.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void error_damaged(struct error *err, const struct store *store, const char *what)
{
	error_set(err, ERR_FORMAT,
		  "the database %s is damaged (%s); restore it, or remove it and import again",
		  store->path, what);
}

static int fail_on_code(struct store *store, int code, struct error *err)
{
	const char *path = store->path, *detail = sqlite3_errmsg(store->db);
	int system_code = sqlite3_system_errno(store->db);

	switch (code & 0xff) {
	case SQLITE_NOMEM:
		memory_exhausted();
	case SQLITE_BUSY:
		return fail(err, ERR_IO,
			    "the database %s is still in use by another process after %s; "
			    "try again, or raise the setting database.wait",
			    path, duration_text(store->wait_seconds).text);
	case SQLITE_NOTADB:
		return fail(err, ERR_FORMAT,
			    "%s is not a sooner database; name another file with --db", path);
	case SQLITE_CORRUPT:
	case SQLITE_CONSTRAINT:
	case SQLITE_ERROR:
		return fail_damaged(err, store, detail);
	case SQLITE_READONLY:
		return fail(err, ERR_IO,
			    "cannot write to the database %s: it or its folder is read-only; "
			    "copy it elsewhere and name the copy with --db",
			    path);
	case SQLITE_FULL:
	case SQLITE_IOERR:
		return fail(err, ERR_IO,
			    "cannot use the database %s: %s; nothing in it has changed; "
			    "check that the disk has room",
			    path, detail);
	default:
		return fail(err, ERR_IO, "cannot use the database %s: %s", path,
			    system_code ? strerror(system_code) : detail);
	}
}

int sqlite_open_file(sqlite3 **out, const char *path, bool create)
{
	/* The prefix keeps names such as ":memory:" and "file:x" from meaning anything. */
	char *plain = xformat("%s%s", *path == '/' ? "" : "./", path);
	/* Readers ask to write too, so that they can undo what a killed writer left half done. */
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
	int code = sqlite3_open_v2(plain, out, flags, NULL);

	free(plain);
	return code;
}

static void configure(struct store *store)
{
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
	sqlite3_busy_timeout(store->db, (int)MIN(store->wait_seconds * 1000, INT_MAX));
}

static void disconnect(struct store *store)
{
	while (store->prepared.count)
		sqlite3_finalize(store->prepared.items[--store->prepared.count].statement);
	sqlite3_close(store->db);
	store->db = NULL;
}

static int connect_file(struct store *store, bool create, struct error *err)
{
	if (store->db || (!create && access(store->path, F_OK) < 0 && errno == ENOENT))
		return 0;
	if (folder_exists(store->path))
		return fail(err, ERR_IO, "%s is a folder; --db takes the name of a file",
			    store->path);
	if (create && folder_make_parent(store->path, err) < 0)
		return -1;

	int code = sqlite_open_file(&store->db, store->path, create);

	if (code != SQLITE_OK) {
		fail_on_code(store, code, err);
		disconnect(store);
		return -1;
	}
	configure(store);
	return 0;
}

int folder_make_parent(const char *path, struct error *err)
{
	char *folder = xstrndup(path, (size_t)(path_basename(path) - path));
	int rc = *folder ? folder_make(folder, err) : 0;

	free(folder);
	return rc;
}

int store_load_image(struct store *store, void *bytes, size_t length, struct error *err)
{
	int code = sqlite3_open(":memory:", &store->db);

	if (code == SQLITE_OK)
		code = sqlite3_deserialize(store->db, "main", bytes, (int64_t)length,
					   (int64_t)length, SQLITE_DESERIALIZE_READONLY);
	if (code != SQLITE_OK)
		return fail_on_code(store, code, err);
	configure(store);
	return 0;
}

int store_open(struct store **out, const char *path, enum store_mode mode, double wait_seconds,
	       struct error *err)
{
	struct store *store = xcalloc(1, sizeof *store);

	store->path = xstrdup(path);
	store->mode = mode;
	store->wait_seconds = wait_seconds;
	*out = NULL;
	/*
	 * A writer may have hours of work ahead, so an unusable file is reported before it starts.
	 */
	if (mode == STORE_WRITE) {
		if (begin_reading(store, err) < 0) {
			store_close(store);
			return -1;
		}
		store_read_end(store);
	}
	*out = store;
	return 0;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	disconnect(store);
	arena_release(&store->arena);
	free(store->prepared.items);
	free(store->path);
	free(store);
}

static int prepare(sqlite3_stmt **out, struct store *store, const char *text)
{
	for (size_t i = 0; i < store->prepared.count; i++) {
		if (store->prepared.items[i].sql == text) {
			*out = store->prepared.items[i].statement;
			sqlite3_reset(*out);
			return SQLITE_OK;
		}
	}

	int code = sqlite3_prepare_v2(store->db, text, -1, out, NULL);

	if (code == SQLITE_OK)
		VEC_PUSH(store->prepared, (struct prepared_statement){ text, *out });
	return code;
}

static int bind_next(sqlite3_stmt *statement, int place, char type, va_list *args)
{
	if (type == 'i')
		return sqlite3_bind_int64(statement, place, va_arg(*args, int64_t));
	if (type == 'r')
		return sqlite3_bind_double(statement, place, va_arg(*args, double));
	if (type == 't')
		return sqlite3_bind_text(statement, place, va_arg(*args, const char *), -1,
					 SQLITE_STATIC);

	const struct buffer *bytes = va_arg(*args, const struct buffer *);

	return sqlite3_bind_blob64(statement, place, buffer_text(bytes), bytes->length,
				   SQLITE_STATIC);
}

int sql(sqlite3_stmt **out, struct store *store, struct error *err, const char *text,
	const char *types, ...)
{
	sqlite3_stmt *statement;
	int code = prepare(&statement, store, text);
	va_list args;

	va_start(args, types);
	for (int i = 0; code == SQLITE_OK && types[i]; i++)
		code = bind_next(statement, i + 1, types[i], &args);
	va_end(args);
	if (out)
		*out = statement;
	return code == SQLITE_OK ? sql_next(statement, store, err) : fail_on_code(store, code, err);
}

int sql_next(sqlite3_stmt *rows, struct store *store, struct error *err)
{
	int code = sqlite3_step(rows);

	if (code == SQLITE_ROW || code == SQLITE_DONE)
		return code == SQLITE_ROW;
	return fail_on_code(store, code, err);
}

int sql_script(struct store *store, const char *text, struct error *err)
{
	int code = sqlite3_exec(store->db, text, NULL, NULL, NULL);

	return code == SQLITE_OK ? 0 : fail_on_code(store, code, err);
}

const char *column_text(sqlite3_stmt *rows, int column, struct arena *arena)
{
	const char *text = (const char *)sqlite3_column_text(rows, column);

	return text ? arena_strdup(arena, text) : NULL;
}

double column_number(sqlite3_stmt *rows, int column)
{
	return sqlite3_column_type(rows, column) == SQLITE_NULL
		       ? NAN
		       : sqlite3_column_double(rows, column);
}

static void reset_statements(struct store *store)
{
	for (size_t i = 0; i < store->prepared.count; i++)
		sqlite3_reset(store->prepared.items[i].statement);
}

/* Undoes whatever was not committed, and lets go of the file's locks. */
static void end_transaction(struct store *store)
{
	reset_statements(store);
	if (store->db && !sqlite3_get_autocommit(store->db))
		sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
	arena_release(&store->arena);
	store->depth = store->id_count = store->test_count = 0;
	store->has_tables = false;
}

int begin_reading(struct store *store, struct error *err)
{
	int version = 0;

	if (store->depth++)
		return 0;
	if (connect_file(store, false, err) < 0 ||
	    (store->db &&
	     (sql_script(store, "BEGIN", err) < 0 || schema_check(&version, store, err) < 0))) {
		end_transaction(store);
		return -1;
	}
	store->format = version;
	store->has_tables = version > 0;
	return 0;
}

void store_read_end(struct store *store)
{
	if (store->depth && --store->depth == 0)
		end_transaction(store);
}

uint64_t store_stamp(const struct store *store)
{
	/* A second write may get the same time: for some milliseconds, or where it has no fraction.
	 */
	static const double fine_tick_seconds = 0.05, coarse_tick_seconds = 3;
	struct timespec now;
	struct stat file;

	if (stat(store->path, &file) < 0 || clock_gettime(CLOCK_REALTIME, &now) < 0)
		return 0;

	double age_seconds = (double)(now.tv_sec - file.st_mtime) +
			     (double)(now.tv_nsec - file.st_mtim.tv_nsec) / 1e9;

	if (age_seconds < (file.st_mtim.tv_nsec ? fine_tick_seconds : coarse_tick_seconds))
		return 0;

	const uint64_t facts[] = { file.st_dev,
				   file.st_ino,
				   (uint64_t)file.st_size,
				   (uint64_t)file.st_mtime,
				   (uint64_t)file.st_mtim.tv_nsec,
				   (uint64_t)file.st_ctime };

	return hash_bytes(facts, sizeof facts, 0);
}

int store_read_check(struct store *store, struct error *err)
{
	sqlite3_stmt *rows;
	int rc = store->has_tables ? sql(&rows, store, err, "PRAGMA quick_check(1)", "") : 0;

	if (rc > 0 && strcmp(column_text(rows, 0, &store->arena), "ok") != 0)
		return fail_damaged(err, store, "its pages do not fit together");
	return MIN(rc, 0);
}

int begin_writing(struct store *store, struct error *err)
{
	int version;

	assert(store->depth == 0);
	/* Changes wait in memory, so that readers are kept out only during the commit. */
	if (connect_file(store, true, err) < 0 ||
	    sql_script(store, "PRAGMA cache_spill = OFF; BEGIN IMMEDIATE", err) < 0 ||
	    schema_check(&version, store, err) < 0)
		return -1;
	store->depth = 1;
	store->has_tables = version > 0;
	if (store_read_check(store, err) < 0)
		return -1;
	reset_statements(store);
	store->has_tables = true;
	return schema_upgrade(store, version, err);
}

int end_writing(struct store *store, int rc, struct error *err)
{
	reset_statements(store);
	if (rc == 0)
		rc = sql_script(store, "COMMIT", err);
	end_transaction(store);
	return rc;
}

int store_shrink(struct store *store, struct error *err)
{
	return store->db ? sql_script(store, "VACUUM", err) : 0;
}
