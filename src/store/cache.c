/* The cache is a database of its own, so that nothing that happens to it can harm the facts. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Waiting longer than this for another process would cost more than the cache saves. */
enum { WAIT_MS = 200 };
/* A cache that has grown past this starts again. */
enum { CACHE_LIMIT_BYTES = 256 << 20 };

struct cache {
	char *path;
	uint64_t stamp; /* ends each value: another build may compute or pack things differently */
	sqlite3 *db;
	sqlite3_stmt *lookup;
	bool looked;	   /* opening to read was tried */
	bool is_damaged;   /* the next flush starts a new file */
	struct names keys; /* of what is not yet written */
	VEC(struct buffer) values;
};

struct cache *cache_open(const char *path)
{
	struct cache *cache = xcalloc(1, sizeof *cache);

	cache->path = path ? xstrdup(path) : NULL;
	cache->stamp = program_stamp();
	return cache;
}

static bool succeeded(struct cache *cache, int code)
{
	cache->is_damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
	return code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE;
}

static void disconnect(struct cache *cache)
{
	sqlite3_finalize(cache->lookup);
	sqlite3_close(cache->db);
	cache->lookup = NULL;
	cache->db = NULL;
	cache->looked = false;
}

static bool connect_file(struct cache *cache, bool create)
{
	return succeeded(cache, sqlite_open_file(&cache->db, cache->path, create)) &&
	       succeeded(cache, sqlite3_busy_timeout(cache->db, WAIT_MS));
}

static bool take_value(struct buffer *out, const struct cache *cache, struct blob blob)
{
	if (!blob_unseal(&blob) || blob.length < sizeof cache->stamp)
		return false;
	blob.length -= sizeof cache->stamp;
	if (memcmp(blob.bytes + blob.length, &cache->stamp, sizeof cache->stamp) != 0)
		return false;
	buffer_truncate(out, 0);
	buffer_add(out, blob.bytes, blob.length);
	return true;
}

bool cache_get(struct buffer *out, struct cache *cache, const char *key)
{
	uint32_t pending = names_find(&cache->keys, key);

	if (pending != NO_INDEX) {
		const struct buffer *value = &cache->values.items[pending];

		return take_value(out, cache,
				  (struct blob){ (uint8_t *)value->data, value->length });
	}
	if (cache->path && !cache->looked && connect_file(cache, false))
		succeeded(cache,
			  sqlite3_prepare_v2(cache->db, "SELECT value FROM entry WHERE key = ?", -1,
					     &cache->lookup, NULL));
	cache->looked = true;
	if (!cache->lookup)
		return false;
	sqlite3_bind_text(cache->lookup, 1, key, -1, SQLITE_STATIC);

	int code = sqlite3_step(cache->lookup);
	bool found = succeeded(cache, code) && code == SQLITE_ROW &&
		     take_value(out, cache, column_blob(cache->lookup, 0));

	sqlite3_reset(cache->lookup);
	return found;
}

void cache_put(struct cache *cache, const char *key, const void *bytes, size_t length)
{
	if (!cache->path)
		return;

	uint32_t index = names_add(&cache->keys, key);

	if (index == cache->values.count)
		VEC_PUSH(cache->values, (struct buffer){ 0 });

	struct buffer *value = &cache->values.items[index];

	buffer_truncate(value, 0);
	buffer_add(value, bytes, length);
	buffer_add(value, &cache->stamp, sizeof cache->stamp);
	blob_seal(value);
}

static bool run(struct cache *cache, const char *script)
{
	return succeeded(cache, sqlite3_exec(cache->db, script, NULL, NULL, NULL));
}

static void write_pending(struct cache *cache)
{
	sqlite3_stmt *insert = NULL;
	bool good =
		connect_file(cache, true) &&
		run(cache, "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; BEGIN IMMEDIATE;"
			   "CREATE TABLE IF NOT EXISTS entry (key TEXT PRIMARY KEY, value BLOB)") &&
		succeeded(cache, sqlite3_prepare_v2(cache->db, "REPLACE INTO entry VALUES (?, ?)",
						    -1, &insert, NULL));

	for (size_t i = 0; good && i < cache->values.count; i++) {
		const struct buffer *value = &cache->values.items[i];

		sqlite3_bind_text(insert, 1, cache->keys.items[i], -1, SQLITE_STATIC);
		sqlite3_bind_blob64(insert, 2, value->data, value->length, SQLITE_STATIC);
		good = succeeded(cache, sqlite3_step(insert));
		sqlite3_reset(insert);
	}
	sqlite3_finalize(insert);
	if (good)
		run(cache, "COMMIT");
	disconnect(cache);
}

void cache_flush(struct cache *cache)
{
	struct error ignored;
	struct stat info;

	if (cache->values.count == 0)
		return;
	disconnect(cache);
	if (stat(cache->path, &info) == 0 && info.st_size > CACHE_LIMIT_BYTES)
		unlink(cache->path);
	if (!cache->is_damaged && folder_make_parent(cache->path, &ignored) == 0)
		write_pending(cache);
	if (cache->is_damaged && unlink(cache->path) == 0) {
		cache->is_damaged = false;
		write_pending(cache);
	}
	while (cache->values.count)
		buffer_release(&cache->values.items[--cache->values.count]);
	names_release(&cache->keys);
}

void cache_close(struct cache *cache)
{
	if (!cache)
		return;
	cache_flush(cache);
	disconnect(cache);
	free(cache->values.items);
	free(cache->path);
	free(cache);
}
