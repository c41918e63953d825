/* Reads and writes the test aliases (the table "spelling"), and which test each belongs to. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static void use_join(struct store *store, const struct joined_aliases *joined)
{
	store->test_of = joined->test_of;
	store->id_count = joined->alias_count;
	store->test_count = joined->test_count;
	store->place_of_test = arena_array(&store->arena, joined->test_count, sizeof(uint32_t));
	memset(store->place_of_test, 0xff, joined->test_count * sizeof(uint32_t));
}

int joined_read(struct joined_aliases *out, struct store *store, struct arena *arena,
		struct error *err)
{
	struct joined_aliases joined = { 0 };
	sqlite3_stmt *rows;
	int rc = store->has_tables ? sql(&rows, store, err, "SELECT tests FROM joined", "") : 0;

	if (rc < 0)
		return -1;
	if (rc && !decode_joined(&joined, column_blob(rows, 0), &store->arena, arena))
		return fail_damaged(err, store, "its list of tests cannot be read");
	use_join(store, &joined);
	if (out)
		*out = joined;
	return 0;
}

int joined_write(struct store *store, struct alias_list aliases, struct error *err)
{
	struct joined_aliases joined = aliases_join(aliases.items, aliases.count, &store->arena);
	struct buffer blob = { 0 };

	use_join(store, &joined);
	encode_joined(&blob, &joined);

	int rc = sql(NULL, store, err, "INSERT OR REPLACE INTO joined VALUES (1, ?)", "b", &blob);

	buffer_release(&blob);
	return rc;
}

int aliases_read(struct alias_list *out, struct store *store, struct arena *arena,
		 struct error *err)
{
	sqlite3_stmt *rows;
	int rc = sql(&rows, store, err, "SELECT id, kind, scope, name FROM spelling", "");

	out->count = store->id_count;
	out->items = arena_array(arena, out->count, sizeof *out->items);
	for (; rc > 0; rc = sql_next(rows, store, err)) {
		uint64_t id = (uint64_t)sqlite3_column_int64(rows, 0);
		uint64_t kind = (uint64_t)sqlite3_column_int64(rows, 1);
		struct test_alias alias = { (enum alias_kind)kind, column_text(rows, 2, arena),
					    column_text(rows, 3, arena) };

		if (id >= out->count || kind > ALIAS_RESULT || !alias.scope)
			return fail_damaged(err, store, "a test's name cannot be read");
		out->items[id] = alias;
	}
	for (size_t id = 0; rc == 0 && id < out->count; id++)
		if (!out->items[id].name != (store->test_of[id] == NO_INDEX))
			return fail_damaged(err, store, "a test's name is missing");
	return rc;
}

uint64_t alias_hash(const struct test_alias *alias)
{
	uint64_t scope = hash_bytes(alias->scope, strlen(alias->scope), alias->kind);

	return hash_bytes(alias->name, strlen(alias->name), scope);
}

struct alias_register {
	VEC(struct test_alias) all;
	struct index_map ids;
};

static int enter(uint32_t *out, struct alias_register *known, struct store *store,
		 const struct test_alias *alias, struct error *err)
{
	uint32_t *id = index_map_slot(&known->ids, alias_hash(alias));

	if (*id != NO_INDEX) {
		*out = *id;
		return 0;
	}
	if (known->all.count >= ALIAS_LIMIT)
		return fail(err, ERR_FORMAT, "a database holds at most %d names of tests",
			    ALIAS_LIMIT);
	*out = *id = (uint32_t)known->all.count;
	VEC_PUSH(known->all, *alias);
	return sql(NULL, store, err, "INSERT INTO spelling VALUES (?, ?, ?, ?)", "iitt",
		   (int64_t)*id, (int64_t)alias->kind, alias->scope, alias->name);
}

int aliases_write(uint32_t **ids, size_t *new_count, struct store *store,
		  const struct store_batch *batches, size_t count, struct error *err)
{
	struct alias_register known = { 0 };
	struct alias_list old;
	int rc = 0;

	if (joined_read(NULL, store, NULL, err) < 0 ||
	    aliases_read(&old, store, &store->arena, err) < 0)
		return -1;
	for (uint32_t id = 0; id < old.count; id++) {
		VEC_PUSH(known.all, old.items[id]);
		if (old.items[id].name)
			*index_map_slot(&known.ids, alias_hash(&old.items[id])) = id;
	}
	for (size_t b = 0; b < count; b++) {
		ids[b] = arena_array(&store->arena, batches[b].alias_count, sizeof **ids);
		for (size_t i = 0; rc == 0 && i < batches[b].alias_count; i++)
			if (batches[b].aliases[i].name)
				rc = enter(&ids[b][i], &known, store, &batches[b].aliases[i], err);
	}
	*new_count = known.all.count - old.count;
	if (rc == 0 && *new_count)
		rc = joined_write(store, (struct alias_list){ known.all.items, known.all.count },
				  err);
	free(known.all.items);
	index_map_release(&known.ids);
	return rc;
}
