/* Tells imports that were only sorted, split or merged from those that bring in something else. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

struct import_keys {
	uint64_t *items;
	size_t count, capacity;
};

/*
 * Lists a key for each thing that an import brings in, made of its own tokens and those that it
 * shares with others. So "use a::{b, c}" has the keys of "use a::b" and "use a::c".
 */
static void list_keys(struct import_keys *out, const struct syntax_node *nodes, uint64_t scope)
{
	struct import_part {
		uint32_t owner; /* the nearest imported node at or above this one, or the root */
		uint64_t key;
		bool has_parts;
	} *parts = xcalloc(nodes->size, sizeof *parts);

	out->count = 0;
	for (uint32_t i = 1; i < nodes->size; i++)
		parts[i].owner = nodes[i].roles & ROLE(IMPORTED) ? i : parts[nodes[i].parent].owner;
	for (uint32_t i = 0; i < nodes->size; i++) {
		if (parts[i].owner != i)
			continue;

		struct import_part *around = i ? &parts[parts[nodes[i].parent].owner] : NULL;

		parts[i].key = around ? around->key : scope;
		if (around)
			around->has_parts = true;
		for (uint32_t at = i; at < i + nodes[i].size;
		     at += parts[at].owner == i ? 1 : nodes[at].size)
			if (parts[at].owner == i && nodes[at].roles & ROLE(TOKEN))
				parts[i].key = hash_combine(parts[i].key, nodes[at].label);
	}
	for (uint32_t i = 0; i < nodes->size; i++)
		if (parts[i].owner == i && !parts[i].has_parts)
			VEC_PUSH(*out, parts[i].key);
	free(parts);
}

/* An import, and a key for the place within which it may move. */
struct placed_import {
	const struct syntax_node *nodes;
	uint64_t scope;
	bool *is_kept;
};

struct import_list {
	struct placed_import *items;
	size_t count, capacity;
};

static void mark_kept(struct import_list imports, struct import_list others)
{
	struct index_map known = { 0 };
	struct import_keys keys = { 0 };

	for (size_t i = 0; i < others.count; i++) {
		list_keys(&keys, others.items[i].nodes, others.items[i].scope);
		for (size_t k = 0; k < keys.count; k++)
			*index_map_slot(&known, keys.items[k]) = 0;
	}
	for (size_t i = 0; i < imports.count; i++) {
		bool is_kept = true;

		list_keys(&keys, imports.items[i].nodes, imports.items[i].scope);
		for (size_t k = 0; k < keys.count; k++)
			is_kept &= index_map_get(&known, keys.items[k]) != NO_INDEX;
		*imports.items[i].is_kept = is_kept;
	}
	index_map_release(&known);
	free(keys.items);
}

static void mark_both(struct import_list old, struct import_list new)
{
	mark_kept(old, new);
	mark_kept(new, old);
	free(old.items);
	free(new.items);
}

static struct import_list import_units(struct file_side *side)
{
	struct import_list list = { 0 };

	for (size_t i = 0; i < side->units.count; i++) {
		struct unit_version *version = &side->versions[i];

		if (version->unit->is_import && !version->unit->is_ordered)
			VEC_PUSH(list,
				 (struct placed_import){
					 version->unit->nodes,
					 version->parent ? hash_text(version->parent->unit->title)
							 : 0,
					 &version->is_kept_import });
	}
	return list;
}

void find_kept_import_units(struct file_work *file)
{
	mark_both(import_units(&file->old), import_units(&file->new));
}

/* Among statements, an import may move only within its run of imports. */
static struct import_list import_statements(bool *is_kept, struct statements statements,
					    struct arena *arena)
{
	uint64_t *scopes = arena_array(arena, statements.count, sizeof *scopes);
	struct import_list list = { 0 };

	for (size_t i = 1; i < statements.count; i++) {
		const struct statement *statement = &statements.items[i];
		uint64_t scope = statement->previous != NO_INDEX
					 ? scopes[statement->previous]
					 : hash_combine(scopes[statement->parent], statement->slot);

		if (statement->nodes->roles & ROLE(IMPORT) && !(statement->roles & ROLE(ORDERED))) {
			scopes[i] = scope;
			VEC_PUSH(list,
				 (struct placed_import){ statement->nodes, scope, &is_kept[i] });
		} else {
			scopes[i] = hash_combine(scope, statement->nodes->hash);
		}
	}
	return list;
}

void find_kept_import_statements(struct unit_comparison *pair)
{
	pair->old_kept = arena_array(&pair->scratch, pair->old.count, sizeof *pair->old_kept);
	pair->new_kept = arena_array(&pair->scratch, pair->new.count, sizeof *pair->new_kept);
	mark_both(import_statements(pair->old_kept, pair->old, &pair->scratch),
		  import_statements(pair->new_kept, pair->new, &pair->scratch));
}
