/*
 * The tables and their migrations. Two tables have other names than the code uses: "spelling" holds
 * the test aliases (aliases.c), and "recording" the coverage snapshots (snapshots.c).
 */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

/*
 * Step n turns version n into version n + 1. A new database takes every step, so there is one way
 * to each schema. Never edit a step that has been released: add one.
 */
static const char *const migrations[] = {
	"CREATE TABLE spelling (\n"
	"  id INTEGER PRIMARY KEY,\n"
	"  kind INTEGER NOT NULL,\n"
	"  scope TEXT NOT NULL,\n"
	"  name TEXT NOT NULL\n"
	") STRICT;\n"
	"CREATE TABLE joined (\n"
	"  id INTEGER PRIMARY KEY CHECK (id = 1),\n"
	"  tests BLOB NOT NULL\n"
	") STRICT;\n"
	"CREATE TABLE recording (\n"
	"  id INTEGER PRIMARY KEY,\n"
	"  commit_id TEXT NOT NULL UNIQUE,\n"
	"  tests BLOB NOT NULL\n"
	") STRICT;\n"
	"CREATE TABLE coverage (\n"
	"  recording INTEGER NOT NULL REFERENCES recording ON DELETE CASCADE,\n"
	"  path TEXT NOT NULL,\n"
	"  lines BLOB NOT NULL,\n"
	"  UNIQUE (recording, path)\n"
	") STRICT;\n"
	"CREATE TABLE cycle (\n"
	"  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
	"  name TEXT,\n"
	"  merges INTEGER NOT NULL,\n"
	"  commit_id TEXT,\n"
	"  started REAL,\n"
	"  position REAL NOT NULL,\n"
	"  run_count INTEGER NOT NULL\n"
	") STRICT;\n"
	"CREATE INDEX cycle_by_name ON cycle (name);\n"
	"CREATE TABLE results (\n"
	"  cycle INTEGER PRIMARY KEY REFERENCES cycle ON DELETE CASCADE,\n"
	"  runs BLOB NOT NULL\n"
	") STRICT;\n"
	"CREATE TABLE imported (\n"
	"  fingerprint INTEGER PRIMARY KEY,\n"
	"  cycle INTEGER NOT NULL REFERENCES cycle ON DELETE CASCADE\n"
	") STRICT;\n"
	"CREATE INDEX imported_by_cycle ON imported (cycle);\n",

	/* Only new tables, so that a database of format 1 can be read as it is. */
	"CREATE TABLE revision (\n"
	"  commit_id TEXT PRIMARY KEY,\n"
	"  tree TEXT NOT NULL,\n"
	"  time INTEGER NOT NULL\n"
	") STRICT, WITHOUT ROWID;\n"
	"CREATE TABLE content (\n"
	"  recording INTEGER NOT NULL REFERENCES recording ON DELETE CASCADE,\n"
	"  path TEXT NOT NULL,\n"
	"  blob_id TEXT NOT NULL,\n"
	"  PRIMARY KEY (recording, path)\n"
	") STRICT, WITHOUT ROWID;\n"
	"CREATE TABLE base (\n"
	"  cycle INTEGER PRIMARY KEY REFERENCES cycle ON DELETE CASCADE,\n"
	"  commit_id TEXT NOT NULL\n"
	") STRICT;\n"
	"CREATE TABLE listing (\n"
	"  id INTEGER PRIMARY KEY,\n"
	"  commit_id TEXT NOT NULL,\n"
	"  runner TEXT NOT NULL,\n"
	"  filter TEXT NOT NULL,\n"
	"  until REAL NOT NULL,\n"
	"  last_cycle INTEGER NOT NULL,\n"
	"  tests BLOB NOT NULL,\n"
	"  UNIQUE (commit_id, runner, filter)\n"
	") STRICT;\n"
	"CREATE TABLE opened (\n"
	"  recording INTEGER NOT NULL REFERENCES recording ON DELETE CASCADE,\n"
	"  path TEXT NOT NULL,\n"
	"  tests BLOB NOT NULL,\n"
	"  UNIQUE (recording, path)\n"
	") STRICT;\n"
	"CREATE TABLE session (\n"
	"  cycle INTEGER PRIMARY KEY REFERENCES cycle ON DELETE CASCADE,\n"
	"  startup REAL,\n"
	"  per_test REAL,\n"
	"  parallelism REAL,\n"
	"  failure TEXT\n"
	") STRICT;\n"
	"CREATE TABLE woken (\n"
	"  cycle INTEGER NOT NULL REFERENCES cycle ON DELETE CASCADE,\n"
	"  name TEXT NOT NULL,\n"
	"  seconds REAL,\n"
	"  tests BLOB NOT NULL,\n"
	"  UNIQUE (cycle, name)\n"
	") STRICT;\n"
	"CREATE TABLE mutant (\n"
	"  older TEXT NOT NULL,\n"
	"  newer TEXT NOT NULL,\n"
	"  path TEXT NOT NULL,\n"
	"  line INTEGER NOT NULL,\n"
	"  place INTEGER NOT NULL,\n"
	"  before TEXT NOT NULL,\n"
	"  after TEXT NOT NULL,\n"
	"  status INTEGER NOT NULL,\n"
	"  unreached INTEGER NOT NULL,\n"
	"  tests BLOB NOT NULL,\n"
	"  UNIQUE (newer, older, path, line, place, before, after)\n"
	") STRICT;\n",
};

enum { CURRENT_VERSION = COUNT_OF(migrations) };

int schema_check(int *version, struct store *store, struct error *err)
{
	sqlite3_stmt *owner, *number;
	int has_tables = sql(NULL, store, err, "SELECT 1 FROM sqlite_schema", "");

	if (has_tables < 0 || sql(&owner, store, err, "PRAGMA application_id", "") < 0 ||
	    sql(&number, store, err, "PRAGMA user_version", "") < 0)
		return -1;

	int application = sqlite3_column_int(owner, 0);

	*version = sqlite3_column_int(number, 0);
	if (!has_tables && application == 0 && *version == 0)
		return 0;
	if (application != APPLICATION_ID)
		return fail(err, ERR_FORMAT,
			    "%s is another program's database; name another file with --db",
			    store->path);
	if (*version > CURRENT_VERSION)
		return fail(err, ERR_FORMAT,
			    "the database %s was written by a newer sooner (format %d, and this "
			    "one reads up to %d); upgrade sooner",
			    store->path, *version, CURRENT_VERSION);
	return *version > 0 ? 0 : fail_damaged(err, store, "it has no format number");
}

int schema_upgrade(struct store *store, int version, struct error *err)
{
	int rc = 0;

	store->format = CURRENT_VERSION;
	for (; rc == 0 && version < CURRENT_VERSION; version++) {
		char *script = xformat("%s PRAGMA application_id = %d; PRAGMA user_version = %d;",
				       migrations[version], APPLICATION_ID, version + 1);

		rc = sql_script(store, script, err);
		free(script);
	}
	return rc;
}
