/*
 * Finds renamed fields. A field is renamed if the file has stopped using its name for any member,
 * and a field with a fresh name is declared in the same way and scope.
 */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

struct field {
	struct unit_version *version;
	uint64_t label, key;
};

struct field_list {
	struct field *items;
	size_t count, capacity;
};

/* What a class body assigns to, as in Python, is a field too. */
static void mark_class_variables(struct unit_version *version)
{
	const struct syntax_unit *unit = version->unit;

	if (unit->is_function || !unit->is_named || !version->parent)
		return;
	for (struct syntax_node *node = unit->nodes; node < unit->nodes + unit->nodes->size; node++)
		if (node->roles & ROLE(LOCAL) && node->label == unit->name_label)
			node->roles |= ROLE(FIELD);
}

static void collect_members(struct index_map *members, struct file_side *side)
{
	for (size_t i = 0; i < side->units.count; i++) {
		const struct syntax_node *nodes = side->units.items[i].nodes;

		mark_class_variables(&side->versions[i]);
		for (const struct syntax_node *node = nodes; node < nodes + nodes->size; node++)
			if (syntax_weight(node) == WEIGHT_NAME &&
			    (node->roles & (ROLE(VARIABLE) | ROLE(MEMBER) | ROLE(FIELD))) !=
				    ROLE(VARIABLE))
				*index_map_slot(members, node->label) = 0;
	}
}

static bool names_its_unit(const struct unit_version *version, uint64_t label)
{
	return !version->unit->is_function && version->unit->name_label == label;
}

/* A hash of a field's scope, and of the first nodes of its declaration without its name. */
static uint64_t declaration_key(const struct unit_version *version, uint32_t name)
{
	const uint32_t node_limit = 200;
	const struct syntax_node *nodes = version->unit->nodes;
	const struct unit_version *scope =
		names_its_unit(version, nodes[name].label) ? version->parent : version;
	uint64_t key = scope ? hash_text(scope->unit->name) : 0;
	uint32_t top = name;

	while (top && !(nodes[nodes[top].parent].roles & ROLE(BLOCK)))
		top = nodes[top].parent;
	for (uint32_t at = top; at < top + MIN(nodes[top].size, node_limit); at++)
		key = hash_combine(key, nodes[at].label == nodes[name].label
						? 0
						: nodes[at].label + nodes[at].size);
	return key;
}

/* The fields whose names the other side lacks, each once. Adds them to other_members. */
static struct field_list lone_fields(struct file_side *side, struct index_map *other_members)
{
	struct field_list list = { 0 };

	for (size_t i = 0; i < side->units.count; i++) {
		const struct syntax_node *nodes = side->units.items[i].nodes;

		for (uint32_t at = 0; at < nodes->size; at++) {
			if (!(nodes[at].roles & ROLE(FIELD)) ||
			    syntax_weight(&nodes[at]) != WEIGHT_NAME ||
			    index_map_get(other_members, nodes[at].label) != NO_INDEX)
				continue;
			*index_map_slot(other_members, nodes[at].label) = 0;
			VEC_PUSH(list, (struct field){ &side->versions[i], nodes[at].label,
						       declaration_key(&side->versions[i], at) });
		}
	}
	return list;
}

static uint64_t *keys_of(struct field_list fields, struct arena *arena)
{
	uint64_t *keys = arena_array(arena, fields.count, sizeof *keys);

	for (size_t i = 0; i < fields.count; i++)
		keys[i] = fields.items[i].key;
	return keys;
}

void find_renamed_fields(struct file_work *file)
{
	struct index_map old_members = { 0 }, new_members = { 0 };

	collect_members(&old_members, &file->old);
	collect_members(&new_members, &file->new);

	struct field_list old = lone_fields(&file->old, &new_members);
	struct field_list new = lone_fields(&file->new, &old_members);
	struct pairing pairing = pairing_new(old.count, new.count, &file->scratch);

	pairing_by_key(&pairing, pairing_whole(&pairing), keys_of(old, &file->scratch),
		       keys_of(new, &file->scratch));
	for (size_t i = 0; i < old.count; i++) {
		if (pairing.new_of[i] == NO_INDEX)
			continue;

		const struct field *from = &old.items[i], *to = &new.items[pairing.new_of[i]];

		VEC_PUSH(file->renamed_fields, renamed_key(from->label, to->label));
		if (names_its_unit(from->version, from->label) &&
		    names_its_unit(to->version, to->label)) {
			from->version->partner = to->version;
			to->version->partner = from->version;
		}
	}
	free(old.items);
	free(new.items);
	index_map_release(&old_members);
	index_map_release(&new_members);
}
