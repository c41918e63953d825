/* Hash tables: from a key to an index, and from a name to its number. */
#include "config.h"

#include "sooner/base.h"

#include <stdlib.h>
#include <string.h>

struct index_slot {
	uint64_t key;
	uint32_t value;
	bool taken;
};

/* The key's slot, or the free one where it belongs. The table is never more than half full. */
static struct index_slot *probe(const struct index_map *map, uint64_t key)
{
	size_t at = (size_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);

	for (;; at++) {
		struct index_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->taken || slot->key == key)
			return slot;
	}
}

static void enlarge(struct index_map *map)
{
	struct index_map old = *map;

	map->capacity = MAX(old.capacity * 2, 16);
	/* Not calloc: a fresh page that is read before it is written faults twice. */
	map->slots = memset(xreallocarray(NULL, map->capacity, sizeof *map->slots), 0,
			    map->capacity * sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].taken)
			*probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

uint32_t index_map_get(const struct index_map *map, uint64_t key)
{
	const struct index_slot *slot = map->count ? probe(map, key) : NULL;

	return slot && slot->taken ? slot->value : NO_INDEX;
}

uint32_t *index_map_slot(struct index_map *map, uint64_t key)
{
	if (map->count * 2 >= map->capacity)
		enlarge(map);

	struct index_slot *slot = probe(map, key);

	if (!slot->taken) {
		*slot = (struct index_slot){ .key = key, .value = NO_INDEX, .taken = true };
		map->count++;
	}
	return &slot->value;
}

void index_map_release(struct index_map *map)
{
	free(map->slots);
	*map = (struct index_map){ 0 };
}

/* Finds a name, and leaves in *key where it is or belongs: the next key after a collision. */
static uint32_t locate(uint64_t *key, const struct names *names, const char *name, size_t length)
{
	for (*key = hash_bytes(name, length, 0);; ++*key) {
		uint32_t index = index_map_get(&names->by_hash, *key);

		if (index == NO_INDEX || (strncmp(names->items[index], name, length) == 0 &&
					  names->items[index][length] == '\0'))
			return index;
	}
}

uint32_t names_add(struct names *names, const char *name)
{
	return names_add_bytes(names, name, strlen(name));
}

uint32_t names_add_bytes(struct names *names, const char *name, size_t length)
{
	uint64_t key;

	length = strnlen(name, length);

	uint32_t index = locate(&key, names, name, length);

	if (index == NO_INDEX) {
		index = (uint32_t)names->count;
		*index_map_slot(&names->by_hash, key) = index;
		VEC_PUSH(*names, arena_strndup(&names->arena, name, length));
	}
	return index;
}

uint32_t names_find(const struct names *names, const char *name)
{
	uint64_t key;

	return locate(&key, names, name, strlen(name));
}

void names_release(struct names *names)
{
	free(names->items);
	index_map_release(&names->by_hash);
	arena_release(&names->arena);
	*names = (struct names){ 0 };
}
