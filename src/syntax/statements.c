/* Cuts a unit's tree into statements, each without what is nested in it. */
#include "config.h"

#include "sooner/syntax.h"

#include <stdlib.h>

struct node_placement {
	uint32_t statement;
	uint32_t index; /* among that statement's nodes; NO_INDEX for a block, which is left out */
	uint32_t slot;	/* of a block */
};

/* What is known of a statement while its nodes are being counted. */
struct statement_counts {
	uint32_t parent, slot, node_count;
	uint32_t block_field, block_count, last_child;
};

struct statement_splitter {
	const struct syntax_node *nodes;
	struct node_placement *placements;
	VEC(struct statement_counts) counts;
};

/*
 * Whether a block is only the body of a statement or function. A block directly within another is a
 * statement itself.
 */
static bool is_mere_block(const struct syntax_node *nodes, uint32_t index)
{
	return nodes[index].roles & ROLE(BLOCK) &&
	       nodes[index].symbol != nodes[nodes[index].parent].symbol;
}

static bool is_statement(const struct syntax_node *nodes, uint32_t index)
{
	const struct syntax_node *node = &nodes[index];

	return nodes[node->parent].roles & ROLE(BLOCK) ||
	       (node->parent &&
		(node->roles & (ROLE(STATEMENT) | ROLE(HEADER))) == ROLE(STATEMENT));
}

/* Blocks are told apart by their field, such as a branch's alternative, and then by number. */
static uint32_t next_block_slot(struct statement_counts *owner, uint32_t field)
{
	owner->block_count = owner->block_field == field ? owner->block_count + 1 : 0;
	owner->block_field = field;
	return field | owner->block_count << 16;
}

static void place_node(struct statement_splitter *splitter, uint32_t index)
{
	const struct syntax_node *node = &splitter->nodes[index];
	const struct node_placement *around = &splitter->placements[node->parent];
	struct node_placement *placement = &splitter->placements[index];
	struct statement_counts *owner = &splitter->counts.items[around->statement];
	bool in_block = around->index == NO_INDEX;

	if (is_mere_block(splitter->nodes, index)) {
		uint32_t slot = in_block ? around->slot : next_block_slot(owner, node->field);

		*placement = (struct node_placement){ around->statement, NO_INDEX, slot };
	} else if (is_statement(splitter->nodes, index)) {
		*placement =
			(struct node_placement){ .statement = (uint32_t)splitter->counts.count };
		VEC_PUSH(splitter->counts,
			 (struct statement_counts){ .parent = around->statement,
						    .slot = in_block ? around->slot : node->field,
						    .node_count = 1,
						    .block_field = NO_INDEX });
	} else {
		*placement = (struct node_placement){ .statement = around->statement,
						      .index = owner->node_count++ };
	}
}

static void link_statement(struct statement *items, struct statement_counts *counts, uint32_t index)
{
	struct statement *statement = &items[index];

	statement->parent = counts[index].parent;
	statement->slot = counts[index].slot;
	statement->previous = statement->next = NO_INDEX;
	if (!index)
		return;

	uint32_t *last = &counts[statement->parent].last_child;

	if (*last && items[*last].slot == statement->slot) {
		statement->previous = *last;
		items[*last].next = index;
	}
	*last = index;
}

static void take_node(struct statement *statement, struct syntax_node node, uint32_t index)
{
	statement->nodes[index] = node;
	statement->roles |= node.roles;
	statement->faint = statement->faint * (node.faint ? 31 : 1) + node.faint;
	if (!index)
		statement->first_line = statement->last_line = node.first_line;
	if (node.roles & ROLE(TOKEN))
		statement->last_line = MAX(statement->last_line, node.last_line);
}

struct statements statements_of(const struct syntax_unit *unit, struct arena *arena)
{
	const struct syntax_node *nodes = unit->nodes;
	struct node_placement *placements = xcalloc(nodes->size, sizeof *placements);
	struct statement_splitter splitter = { .nodes = nodes, .placements = placements };

	VEC_PUSH(splitter.counts, (struct statement_counts){ .parent = NO_INDEX,
							     .node_count = 1,
							     .block_field = NO_INDEX });
	for (uint32_t i = 1; i < nodes->size; i++)
		place_node(&splitter, i);

	struct statement_counts *counts = splitter.counts.items;
	size_t count = splitter.counts.count;
	struct statement *items = arena_array(arena, count, sizeof *items);

	for (uint32_t i = 0; i < count; i++) {
		items[i].nodes = arena_array(arena, counts[i].node_count, sizeof *nodes);
		link_statement(items, counts, i);
	}
	for (uint32_t i = 0; i < nodes->size; i++) {
		struct syntax_node node = nodes[i];

		if (placements[i].index == NO_INDEX)
			continue;
		node.parent = placements[i].index ? placements[node.parent].index : NO_INDEX;
		take_node(&items[placements[i].statement], node, placements[i].index);
	}
	for (size_t i = 0; i < count; i++)
		syntax_seal(items[i].nodes, counts[i].node_count);
	free(counts);
	free(placements);
	return (struct statements){ items, count };
}
