/* Pairs the statements of two versions of a unit. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

static const double LEAST_STATEMENT_LIKENESS = 0.5;

const struct syntax_node *without_messages(const struct syntax_node *nodes, struct arena *arena)
{
	uint32_t count = 1;

	for (uint32_t i = 1; i < nodes->size; i++)
		count += !(nodes[i].roles & ROLE(MESSAGE));
	if (count == nodes->size)
		return nodes;

	struct syntax_node *copy = arena_array(arena, count, sizeof *copy);
	/* By node: its copy, or for a message the copy of the nearest node above it. */
	uint32_t *copied_to = arena_array(arena, nodes->size, sizeof *copied_to);

	copy[0] = nodes[0];
	for (uint32_t i = 1, next = 1; i < nodes->size; i++) {
		copied_to[i] = copied_to[nodes[i].parent];
		if (!(nodes[i].roles & ROLE(MESSAGE))) {
			copy[next] = nodes[i];
			copy[next].parent = copied_to[i];
			copied_to[i] = next++;
		}
	}
	syntax_seal(copy, count);
	return copy;
}

enum statement_key { KEY_IN_CONTEXT, KEY_ALONE, KEY_WITHOUT_MESSAGES };

/*
 * A hash for each statement. With KEY_IN_CONTEXT it includes the enclosing statement, so that one
 * of many equal statements, such as "return 0", is paired with the one in the same block.
 */
static uint64_t *statement_keys(struct statements statements, enum statement_key key,
				struct arena *arena)
{
	uint64_t *keys = arena_array(arena, statements.count, sizeof *keys);

	for (size_t i = 1; i < statements.count; i++) {
		const struct statement *statement = &statements.items[i];

		keys[i] = key == KEY_WITHOUT_MESSAGES
				  ? without_messages(statement->nodes, arena)->hash
				  : statement->nodes->hash;
		if (key == KEY_IN_CONTEXT && statement->parent)
			keys[i] = hash_combine(keys[i],
					       statements.items[statement->parent].nodes->hash +
						       statement->slot);
	}
	return keys;
}

static void pair_in_gaps(struct unit_comparison *pair, enum statement_key key)
{
	const uint64_t *old = statement_keys(pair->old, key, &pair->scratch);
	const uint64_t *new = statement_keys(pair->new, key, &pair->scratch);

	for (struct pairing_gap gap = { 0 }; pairing_next_gap(&pair->pairing, &gap);)
		pairing_by_key(&pair->pairing, gap, old, new);
}

/* A statement that left one place and appeared in one other has moved. */
static void pair_moved(struct unit_comparison *pair)
{
	const uint32_t several = NO_INDEX - 1;
	struct pairing *pairing = &pair->pairing;
	struct index_map arrivals = { 0 };

	for (uint32_t j = 1; j < pair->new.count; j++) {
		if (pairing->old_of[j] == NO_INDEX) {
			uint32_t *slot = index_map_slot(&arrivals, pair->new.items[j].nodes->hash);

			*slot = *slot == NO_INDEX ? j : several;
		}
	}
	for (uint32_t i = 1; i < pair->old.count; i++) {
		uint32_t j = index_map_get(&arrivals, pair->old.items[i].nodes->hash);

		if (pairing->new_of[i] == NO_INDEX && j < several && pairing->old_of[j] == NO_INDEX)
			pairing_link(pairing, i, j);
	}
	index_map_release(&arrivals);
}

static struct feature_bag *label_bags(struct statements statements, const uint32_t *partners,
				      struct arena *arena)
{
	struct feature_bag *bags = arena_array(arena, statements.count, sizeof *bags);

	for (size_t i = 0; i < statements.count; i++) {
		const struct syntax_node *nodes = statements.items[i].nodes;

		if (partners[i] != NO_INDEX)
			continue;
		bags[i] = (struct feature_bag){ arena_array(arena, nodes->size, sizeof(uint64_t)),
						nodes->size };
		for (size_t k = 0; k < nodes->size; k++)
			bags[i].features[k] = nodes[k].label;
	}
	return bags;
}

/* If a gap has one old and one new statement of the same kind, pairs them however unalike. */
static void pair_replacement(struct unit_comparison *pair, struct pairing_gap gap)
{
	uint32_t old = gap.old_begin, new = gap.new_begin;

	if (gap.old_end - old == 1 && gap.new_end - new == 1 &&
	    pair->pairing.new_of[old] == NO_INDEX && pair->pairing.old_of[new] == NO_INDEX &&
	    pair->old.items[old].nodes->label == pair->new.items[new].nodes->label)
		pairing_link(&pair->pairing, old, new);
}

void align_statements(struct unit_comparison *pair)
{
	struct pairing *pairing = &pair->pairing;
	VEC(struct pairing_gap) gaps = { 0 };

	*pairing = pairing_new(pair->old.count, pair->new.count, &pair->scratch);
	pairing_link(pairing, 0, 0);
	pair_in_gaps(pair, KEY_IN_CONTEXT);
	pair_in_gaps(pair, KEY_ALONE);
	pair_in_gaps(pair, KEY_WITHOUT_MESSAGES);
	for (struct pairing_gap gap = { 0 }; pairing_next_gap(pairing, &gap);)
		VEC_PUSH(gaps, gap);
	pair_moved(pair);

	struct feature_bag *old_bags = label_bags(pair->old, pairing->new_of, &pair->scratch);
	struct feature_bag *new_bags = label_bags(pair->new, pairing->old_of, &pair->scratch);

	for (size_t i = 0; i < gaps.count; i++) {
		pair_replacement(pair, gaps.items[i]);
		pairing_by_likeness(pairing, gaps.items[i], old_bags, new_bags,
				    LEAST_STATEMENT_LIKENESS);
	}
	free(gaps.items);
	pair->in_order = arena_array(&pair->scratch, pair->old.count, sizeof *pair->in_order);
	mark_rising(pair->in_order, pairing->new_of, pair->old.count);
}
