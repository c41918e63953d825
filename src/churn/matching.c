/* Finds for each old unit the new one that it became, surest evidence first. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* The least likeness of two units that have the same name, or the same file, or neither. */
static const double LEAST_FOR_SAME_NAME = 0.2, LEAST_IN_FILE = 0.6, LEAST_ANYWHERE = 0.75;

/* A smaller tree is too common to be recognised in another file by its likeness alone. */
enum { SMALLEST_MOVED_TREE = 20 };

enum match_criteria {
	SAME_NAME = 1,
	SAME_TREE = 2,
	SAME_PARAMETERS = 4,
	SAME_FILE = 8,
	SAME_BUT_FOR_NAME = 16,
};

struct unit_version_list {
	struct unit_version **items;
	size_t count, capacity;
};

uint64_t renamed_key(uint64_t old_label, uint64_t new_label)
{
	return hash_combine(old_label, new_label);
}

static uint64_t nameless_hash(const struct syntax_unit *unit)
{
	uint64_t hash = 0;

	for (const struct syntax_node *node = unit->nodes; node < unit->nodes + unit->nodes->size;
	     node++)
		hash = hash_combine(hash,
				    node->label == unit->name_label ? 0 : node->label + node->size);
	return hash;
}

static uint64_t key_of(const struct unit_version *version, unsigned criteria)
{
	const struct syntax_unit *unit = version->unit;
	uint64_t key = (uint64_t)unit->is_function << 1 | unit->is_import;

	if (criteria & SAME_NAME)
		key = hash_combine(key, hash_text(unit->name));
	if (criteria & SAME_TREE)
		key = hash_combine(key, unit->hash);
	if (criteria & SAME_BUT_FOR_NAME)
		key = hash_combine(key, nameless_hash(unit));
	if (criteria & SAME_PARAMETERS)
		key = hash_combine(key, unit->parameters_hash);
	if (criteria & SAME_FILE)
		key = hash_combine(key, version->side->file);
	return key;
}

/* Imports and unnamed code belong to their file, however alike they are elsewhere. */
static bool may_match(const struct unit_version *version, unsigned criteria)
{
	if (criteria & SAME_BUT_FOR_NAME && !version->unit->is_function)
		return false;
	return !version->partner && (criteria & SAME_FILE || version->unit->is_named);
}

static void link_versions(struct unit_version *old, struct unit_version *new)
{
	old->partner = new;
	new->partner = old;
}

static void add_unmatched(struct unit_version_list *list, const struct file_side *side)
{
	for (size_t i = 0; i < side->units.count; i++)
		if (!side->versions[i].partner)
			VEC_PUSH(*list, &side->versions[i]);
}

/* Pairs units with equal keys. Where several share a key, first goes with first, and so on. */
static void match_by_key(struct unit_version_list old, struct unit_version_list new,
			 unsigned criteria, bool named_only)
{
	uint32_t *later = xcalloc(new.count, sizeof *later);
	struct index_map first = { 0 };

	for (size_t j = new.count; j-- > 0;) {
		if (!may_match(new.items[j], criteria) ||
		    (named_only && !new.items[j]->unit->is_named))
			continue;

		uint32_t *slot = index_map_slot(&first, key_of(new.items[j], criteria));

		later[j] = *slot;
		*slot = (uint32_t)j;
	}
	for (size_t i = 0; first.count && i < old.count; i++) {
		if (!may_match(old.items[i], criteria))
			continue;

		uint32_t *slot = index_map_slot(&first, key_of(old.items[i], criteria));

		if (*slot != NO_INDEX) {
			link_versions(old.items[i], new.items[*slot]);
			*slot = later[*slot];
		}
	}
	index_map_release(&first);
	free(later);
}

/*
 * A unit's features: each token, and each pair of neighbouring tokens. All are hashed with the
 * unit's key, so units that differ in the criteria share no feature.
 */
static struct feature_bag token_bag(const struct unit_version *version, unsigned criteria,
				    struct arena *arena)
{
	const struct syntax_node *nodes = version->unit->nodes;

	if (!criteria && nodes->size < SMALLEST_MOVED_TREE)
		return (struct feature_bag){ 0 };

	struct feature_bag bag = { arena_array(arena, nodes->size, 2 * sizeof *bag.features), 0 };
	uint64_t key = key_of(version, criteria), previous = key;

	for (uint32_t i = 1; i < nodes->size; i++) {
		if (!(nodes[i].roles & ROLE(TOKEN)))
			continue;

		uint64_t token = hash_combine(key, nodes[i].label);

		bag.features[bag.count++] = token;
		bag.features[bag.count++] = hash_combine(previous, token);
		previous = token;
	}
	return bag;
}

static struct unit_version_list eligible(struct unit_version_list all, unsigned criteria,
					 struct arena *arena)
{
	struct unit_version_list some = { .items = arena_array(arena, all.count,
							       sizeof *some.items) };

	for (size_t i = 0; i < all.count; i++)
		if (may_match(all.items[i], criteria))
			some.items[some.count++] = all.items[i];
	return some;
}

static void match_by_likeness(struct unit_version_list old, struct unit_version_list new,
			      unsigned criteria, double least)
{
	struct arena scratch = { 0 };

	old = eligible(old, criteria, &scratch);
	new = eligible(new, criteria, &scratch);
	if (old.count && new.count) {
		struct pairing pairing = pairing_new(old.count, new.count, &scratch);
		struct feature_bag *bags =
			arena_array(&scratch, old.count + new.count, sizeof *bags);

		for (size_t i = 0; i < old.count; i++)
			bags[i] = token_bag(old.items[i], criteria, &scratch);
		for (size_t j = 0; j < new.count; j++)
			bags[old.count + j] = token_bag(new.items[j], criteria, &scratch);
		pairing_by_likeness(&pairing, pairing_whole(&pairing), bags, bags + old.count,
				    least);
		for (size_t i = 0; i < old.count; i++)
			if (pairing.new_of[i] != NO_INDEX)
				link_versions(old.items[i], new.items[pairing.new_of[i]]);
	}
	arena_release(&scratch);
}

/*
 * Marks the units that changed places where order matters, such as the fields of a struct or the
 * top-level statements of a script.
 */
static void find_reordered(struct file_side *old, const struct file_side *new)
{
	size_t count = old->units.count;
	uint32_t *places = xcalloc(count, sizeof *places);
	bool *in_order = xcalloc(count, sizeof *in_order);
	uint32_t *later = xcalloc(count, sizeof *later), *first = xcalloc(count + 1, sizeof *first);

	/* A list of siblings for each parent, in which indexes count from 1. */
	for (uint32_t i = (uint32_t)count; i-- > 0;) {
		const struct unit_version *version = &old->versions[i];
		uint32_t parent = version->parent ? version->unit->parent + 1 : 0;

		if (version->unit->is_ordered && version->partner) {
			later[i] = first[parent];
			first[parent] = i + 1;
		}
	}
	for (size_t parent = 0; parent <= count; parent++) {
		size_t length = 0;

		for (uint32_t at = first[parent]; at; at = later[at - 1]) {
			in_order[length] = false;
			places[length++] =
				(uint32_t)(old->versions[at - 1].partner - new->versions);
		}
		if (length)
			mark_rising(in_order, places, length);
		for (size_t i = 0; i < length; i++)
			new->versions[places[i]].partner->relocated = !in_order[i];
	}
	free(first);
	free(later);
	free(in_order);
	free(places);
}

/* Whether parent is NULL, or a condition such as an #ifdef that is in both versions. */
static bool is_lasting_condition(const struct unit_version *parent)
{
	return !parent ||
	       (parent->partner && !parent->unit->is_named && !parent->unit->is_function);
}

/*
 * Marks the units that moved into or out of an #ifdef that both versions have. An #ifdef that was
 * added or deleted needs no mark, as it is reported as a unit itself.
 */
static void find_changed_conditions(struct file_side *old)
{
	for (size_t i = 0; i < old->units.count; i++) {
		struct unit_version *version = &old->versions[i];

		if (!version->partner)
			continue;

		const struct unit_version *before = version->parent,
					  *after = version->partner->parent;

		if (is_lasting_condition(before) && is_lasting_condition(after))
			version->relocated |= (before ? before->partner->unit->hash : 0) !=
					      (after ? after->unit->hash : 0);
	}
}

void match_within_file(struct file_work *file)
{
	struct unit_version_list old = { 0 }, new = { 0 };

	add_unmatched(&old, &file->old);
	add_unmatched(&new, &file->new);
	match_by_key(old, new, SAME_FILE | SAME_NAME | SAME_TREE, false);
	match_by_likeness(old, new, SAME_FILE | SAME_NAME | SAME_PARAMETERS, LEAST_FOR_SAME_NAME);
	match_by_key(old, new, SAME_FILE | SAME_NAME | SAME_PARAMETERS, true);
	match_by_likeness(old, new, SAME_FILE | SAME_NAME, LEAST_FOR_SAME_NAME);
	match_by_key(old, new, SAME_FILE | SAME_NAME, true);
	match_by_key(old, new, SAME_FILE | SAME_TREE, false);
	find_reordered(&file->old, &file->new);
	find_changed_conditions(&file->old);
	free((void *)old.items);
	free((void *)new.items);
}

void match_across_files(struct churn_work *work)
{
	struct unit_version_list old = { 0 }, new = { 0 };

	for (size_t i = 0; i < work->file_count; i++) {
		add_unmatched(&old, &work->files[i].old);
		add_unmatched(&new, &work->files[i].new);
		for (size_t k = 0; k < work->files[i].renamed_fields.count; k++)
			*index_map_slot(&work->renamed, work->files[i].renamed_fields.items[k]) = 0;
	}
	match_by_key(old, new, SAME_NAME | SAME_TREE, true);
	match_by_likeness(old, new, SAME_NAME, LEAST_IN_FILE);
	match_by_key(old, new, SAME_FILE | SAME_BUT_FOR_NAME, true);
	match_by_likeness(old, new, SAME_FILE, LEAST_IN_FILE);
	match_by_likeness(old, new, 0, LEAST_ANYWHERE);
	for (size_t i = 0; i < old.count; i++) {
		const struct unit_version *version = old.items[i];

		if (version->partner && version->unit->is_function &&
		    version->unit->name_label != version->partner->unit->name_label)
			*index_map_slot(&work->renamed,
					renamed_key(version->unit->name_label,
						    version->partner->unit->name_label)) = 0;
	}
	free((void *)old.items);
	free((void *)new.items);
}
