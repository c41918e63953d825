/* Finds for each old unit the new one that it became, surest evidence first. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* The least likeness of two units that have the same name, or the same file, or neither. */
static const double LEAST_FOR_NAMESAKES = 0.2, LEAST_IN_FILE = 0.6, LEAST_ANYWHERE = 0.75;

/* A smaller tree is too common to be recognised in another file by its likeness alone. */
enum { SMALLEST_WANDERING_TREE = 20 };

enum hints {
	SAME_NAME = 1,
	SAME_TREE = 2,
	SAME_PARAMETERS = 4,
	SAME_FILE = 8,
	SAME_BUT_FOR_NAME = 16,
};

struct pieces {
	struct piece **items;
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

static uint64_t key_of(const struct piece *piece, unsigned hints)
{
	const struct syntax_unit *unit = piece->unit;
	uint64_t key = (uint64_t)unit->is_function << 1 | unit->is_import;

	if (hints & SAME_NAME)
		key = hash_combine(key, hash_text(unit->name));
	if (hints & SAME_TREE)
		key = hash_combine(key, unit->hash);
	if (hints & SAME_BUT_FOR_NAME)
		key = hash_combine(key, nameless_hash(unit));
	if (hints & SAME_PARAMETERS)
		key = hash_combine(key, unit->parameters_hash);
	if (hints & SAME_FILE)
		key = hash_combine(key, piece->side->file);
	return key;
}

/* Imports and unnamed code belong to their file, however alike they are elsewhere. */
static bool may_match(const struct piece *piece, unsigned hints)
{
	if (hints & SAME_BUT_FOR_NAME && !piece->unit->is_function)
		return false;
	return !piece->partner && (hints & SAME_FILE || piece->unit->is_named);
}

static void link_pieces(struct piece *old, struct piece *new)
{
	old->partner = new;
	new->partner = old;
}

static void add_unmatched(struct pieces *list, const struct side *side)
{
	for (size_t i = 0; i < side->units.count; i++)
		if (!side->pieces[i].partner)
			VEC_PUSH(*list, &side->pieces[i]);
}

/* Pieces with equal keys are paired in their order. */
static void match_by_key(struct pieces old, struct pieces new, unsigned hints, bool named_only)
{
	uint32_t *later = xcalloc(new.count, sizeof *later);
	struct index_map first = { 0 };

	for (size_t j = new.count; j-- > 0;) {
		if (!may_match(new.items[j], hints) ||
		    (named_only && !new.items[j]->unit->is_named))
			continue;

		uint32_t *slot = index_map_slot(&first, key_of(new.items[j], hints));

		later[j] = *slot;
		*slot = (uint32_t)j;
	}
	for (size_t i = 0; first.count && i < old.count; i++) {
		if (!may_match(old.items[i], hints))
			continue;

		uint32_t *slot = index_map_slot(&first, key_of(old.items[i], hints));

		if (*slot != NO_INDEX) {
			link_pieces(old.items[i], new.items[*slot]);
			*slot = later[*slot];
		}
	}
	index_map_release(&first);
	free(later);
}

/* Each token, alone and with the one before it. The key keeps unlike kinds of unit apart. */
static struct bag token_bag(const struct piece *piece, unsigned hints, struct arena *arena)
{
	const struct syntax_node *nodes = piece->unit->nodes;

	if (!hints && nodes->size < SMALLEST_WANDERING_TREE)
		return (struct bag){ 0 };

	struct bag bag = { arena_array(arena, nodes->size, 2 * sizeof *bag.features), 0 };
	uint64_t key = key_of(piece, hints), previous = key;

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

static struct pieces eligible(struct pieces all, unsigned hints, struct arena *arena)
{
	struct pieces some = { .items = arena_array(arena, all.count, sizeof *some.items) };

	for (size_t i = 0; i < all.count; i++)
		if (may_match(all.items[i], hints))
			some.items[some.count++] = all.items[i];
	return some;
}

static void match_by_likeness(struct pieces old, struct pieces new, unsigned hints, double least)
{
	struct arena scratch = { 0 };

	old = eligible(old, hints, &scratch);
	new = eligible(new, hints, &scratch);
	if (old.count && new.count) {
		struct pairing pairing = pairing_new(old.count, new.count, &scratch);
		struct bag *bags = arena_array(&scratch, old.count + new.count, sizeof *bags);

		for (size_t i = 0; i < old.count; i++)
			bags[i] = token_bag(old.items[i], hints, &scratch);
		for (size_t j = 0; j < new.count; j++)
			bags[old.count + j] = token_bag(new.items[j], hints, &scratch);
		pairing_by_likeness(&pairing, pairing_whole(&pairing), bags, bags + old.count,
				    least);
		for (size_t i = 0; i < old.count; i++)
			if (pairing.new_of[i] != NO_INDEX)
				link_pieces(old.items[i], new.items[pairing.new_of[i]]);
	}
	arena_release(&scratch);
}

/* Fields are laid out, and a script's statements run, in the order written. */
static void find_reordered(struct side *old, const struct side *new)
{
	size_t count = old->units.count;
	uint32_t *places = xcalloc(count, sizeof *places);
	bool *in_order = xcalloc(count, sizeof *in_order);
	uint32_t *later = xcalloc(count, sizeof *later), *first = xcalloc(count + 1, sizeof *first);

	/* A list of siblings for each parent, in which indexes count from 1. */
	for (uint32_t i = (uint32_t)count; i-- > 0;) {
		const struct piece *piece = &old->pieces[i];
		uint32_t parent = piece->parent ? piece->unit->parent + 1 : 0;

		if (piece->unit->is_ordered && piece->partner) {
			later[i] = first[parent];
			first[parent] = i + 1;
		}
	}
	for (size_t parent = 0; parent <= count; parent++) {
		size_t length = 0;

		for (uint32_t at = first[parent]; at; at = later[at - 1]) {
			in_order[length] = false;
			places[length++] = (uint32_t)(old->pieces[at - 1].partner - new->pieces);
		}
		if (length)
			mark_rising(in_order, places, length);
		for (size_t i = 0; i < length; i++)
			new->pieces[places[i]].partner->relocated = !in_order[i];
	}
	free(first);
	free(later);
	free(in_order);
	free(places);
}

/* No parent, or one such as an #ifdef that is in both versions. */
static bool is_lasting_condition(const struct piece *parent)
{
	return !parent ||
	       (parent->partner && !parent->unit->is_named && !parent->unit->is_function);
}

/* A condition that came or went is a unit of its own, but a step across a lasting one is not. */
static void find_reconditioned(struct side *old)
{
	for (size_t i = 0; i < old->units.count; i++) {
		struct piece *piece = &old->pieces[i];

		if (!piece->partner)
			continue;

		const struct piece *before = piece->parent, *after = piece->partner->parent;

		if (is_lasting_condition(before) && is_lasting_condition(after))
			piece->relocated |= (before ? before->partner->unit->hash : 0) !=
					    (after ? after->unit->hash : 0);
	}
}

void match_within_file(struct file_work *file)
{
	struct pieces old = { 0 }, new = { 0 };

	add_unmatched(&old, &file->old);
	add_unmatched(&new, &file->new);
	match_by_key(old, new, SAME_FILE | SAME_NAME | SAME_TREE, false);
	match_by_likeness(old, new, SAME_FILE | SAME_NAME | SAME_PARAMETERS, LEAST_FOR_NAMESAKES);
	match_by_key(old, new, SAME_FILE | SAME_NAME | SAME_PARAMETERS, true);
	match_by_likeness(old, new, SAME_FILE | SAME_NAME, LEAST_FOR_NAMESAKES);
	match_by_key(old, new, SAME_FILE | SAME_NAME, true);
	match_by_key(old, new, SAME_FILE | SAME_TREE, false);
	find_reordered(&file->old, &file->new);
	find_reconditioned(&file->old);
	free((void *)old.items);
	free((void *)new.items);
}

void match_across_files(struct churn_work *work)
{
	struct pieces old = { 0 }, new = { 0 };

	for (size_t i = 0; i < work->file_count; i++) {
		add_unmatched(&old, &work->files[i].old);
		add_unmatched(&new, &work->files[i].new);
	}
	match_by_key(old, new, SAME_NAME | SAME_TREE, true);
	match_by_likeness(old, new, SAME_NAME, LEAST_IN_FILE);
	match_by_key(old, new, SAME_FILE | SAME_BUT_FOR_NAME, true);
	match_by_likeness(old, new, SAME_FILE, LEAST_IN_FILE);
	match_by_likeness(old, new, 0, LEAST_ANYWHERE);
	for (size_t i = 0; i < old.count; i++) {
		const struct piece *piece = old.items[i];

		if (piece->partner && piece->unit->is_function &&
		    piece->unit->name_label != piece->partner->unit->name_label)
			*index_map_slot(&work->renamed,
					renamed_key(piece->unit->name_label,
						    piece->partner->unit->name_label)) = 0;
	}
	free((void *)old.items);
	free((void *)new.items);
}
