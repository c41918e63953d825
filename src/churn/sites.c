/*
 * Narrows two statements down to the smallest inner nodes that hold their difference, and copies
 * these for the kernel. In a large statement each difference is a site of its own, so that an edit
 * neither fades nor costs more to weigh as the statement grows.
 */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

enum { SITE_NODE_LIMIT = 40, SITE_CHILD_LIMIT = 6, SITE_LIMIT = 32 };

/* What the differences beyond the last site count as. */
static const double UNSEEN_SITES_SIZE = 0.7;

struct children {
	uint32_t *items;
	uint64_t *hashes;
	uint32_t count;
};

struct node_pair {
	uint32_t old, new;
};

struct descent {
	const struct syntax_node *old, *new;
	VEC(struct node_pair) pending;
	struct site sites[SITE_LIMIT];
	size_t site_count;
	bool overflowed;
	struct arena *kept, *scratch;
};

static struct tree_node tree_node_for(const struct syntax_node *node)
{
	return (struct tree_node){ .label = node->label, .weight = (uint8_t)syntax_weight(node) };
}

/*
 * Copies a node with its children from first up to end, level by level. What finds no room is
 * folded into a leaf that is labelled by its hash, so unequal trees stay unequal.
 */
static struct tree copy_tree(const struct syntax_node *nodes, uint32_t root, uint32_t first,
			     uint32_t end, size_t limit, struct arena *arena)
{
	size_t room = MIN(limit, (size_t)(end - first) + 1), count = 1;
	struct tree_node *copy = arena_array(arena, room, sizeof *copy);
	uint32_t sources[TREE_NODE_LIMIT];

	copy[0] = tree_node_for(&nodes[root]);
	for (size_t at = 0; at < count; at++) {
		if (at) {
			first = sources[at] + 1;
			end = sources[at] + nodes[sources[at]].size;
		}
		copy[at].first_child = (uint16_t)count;
		for (uint32_t child = first; child < end; child += nodes[child].size) {
			if (count == room) {
				struct tree_node *last =
					&copy[copy[at].child_count ? count - 1 : at];

				last->label = hash_combine(last->label, nodes[child].hash);
				last->weight = WEIGHT_COUNT;
				continue;
			}
			sources[count] = child;
			copy[count++] = tree_node_for(&nodes[child]);
			copy[at].child_count++;
		}
	}
	return tree_seal(copy, count);
}

static struct tree copy_subtree(const struct syntax_node *nodes, uint32_t root, size_t limit,
				struct arena *arena)
{
	return copy_tree(nodes, root, root + 1, root + nodes[root].size, limit, arena);
}

struct site whole_site(const struct syntax_node *old, const struct syntax_node *new,
		       struct arena *arena)
{
	return (struct site){ copy_subtree(old, 0, TREE_NODE_LIMIT, arena),
			      copy_subtree(new, 0, TREE_NODE_LIMIT, arena) };
}

static struct children children_of(const struct syntax_node *nodes, uint32_t index,
				   struct arena *arena)
{
	struct children children = { 0 };
	size_t count = 0;

	EACH_CHILD(child, nodes, index)
	count++;
	children.items = arena_array(arena, count + 1, sizeof *children.items);
	children.hashes = arena_array(arena, count, sizeof *children.hashes);
	EACH_CHILD(child, nodes, index)
	{
		children.hashes[children.count] = nodes[child].hash;
		children.items[children.count++] = child;
	}
	children.items[count] = index + nodes[index].size;
	return children;
}

static struct site *next_site(struct descent *descent)
{
	descent->overflowed |= descent->site_count == SITE_LIMIT;
	return descent->overflowed ? NULL : &descent->sites[descent->site_count++];
}

static void add_subtrees(struct descent *descent, struct node_pair at)
{
	struct site *site = next_site(descent);

	if (site)
		*site = (struct site){
			copy_subtree(descent->old, at.old, SITE_NODE_LIMIT, descent->kept),
			copy_subtree(descent->new, at.new, SITE_NODE_LIMIT, descent->kept)
		};
}

/* Adds two nodes with only the children in a gap, and one equal child on either side of it. */
static void add_window(struct descent *descent, struct node_pair at, const struct children *old,
		       const struct children *new, struct gap gap)
{
	struct site *site = next_site(descent);
	bool before = gap.old_begin && gap.new_begin &&
		      old->hashes[gap.old_begin - 1] == new->hashes[gap.new_begin - 1];
	bool after = gap.old_end < old->count && gap.new_end < new->count &&
		     old->hashes[gap.old_end] == new->hashes[gap.new_end];

	if (!site)
		return;
	site->old = copy_tree(descent->old, at.old, old->items[gap.old_begin - before],
			      old->items[gap.old_end + after], SITE_NODE_LIMIT, descent->kept);
	site->new = copy_tree(descent->new, at.new, new->items[gap.new_begin - before],
			      new->items[gap.new_end + after], SITE_NODE_LIMIT, descent->kept);
}

static bool both_inner(const struct descent *descent, struct node_pair at)
{
	return !((descent->old[at.old].roles | descent->new[at.new].roles) & ROLE(TOKEN));
}

static void split_gap(struct descent *descent, struct node_pair at, const struct children *old,
		      const struct children *new, struct gap gap)
{
	if (gap.old_end - gap.old_begin != gap.new_end - gap.new_begin) {
		add_window(descent, at, old, new, gap);
		return;
	}
	for (uint32_t i = gap.old_begin, j = gap.new_begin; i < gap.old_end; i++, j++) {
		struct node_pair below = { old->items[i], new->items[j] };

		if (both_inner(descent, below))
			VEC_PUSH(descent->pending, below);
		else
			add_window(descent, at, old, new, (struct gap){ i, i + 1, j, j + 1 });
	}
}

static void descend(struct descent *descent, struct node_pair at)
{
	const struct syntax_node *x = &descent->old[at.old], *y = &descent->new[at.new];

	if (x->label != y->label) {
		add_subtrees(descent, at);
		return;
	}

	struct children old = children_of(descent->old, at.old, descent->scratch);
	struct children new = children_of(descent->new, at.new, descent->scratch);
	struct pairing pairing = pairing_new(old.count, new.count, descent->scratch);
	struct gap gap = { 0 };

	pairing_by_key(&pairing, pairing_whole(&pairing), old.hashes, new.hashes);
	if (!pairing_next_gap(&pairing, &gap))
		return;

	struct gap second = gap;
	bool in_one_child = gap.old_end - gap.old_begin == 1 && gap.new_end - gap.new_begin == 1 &&
			    !pairing_next_gap(&pairing, &second) &&
			    both_inner(descent, (struct node_pair){ old.items[gap.old_begin],
								    new.items[gap.new_begin] });

	if (!in_one_child && MAX(x->size, y->size) <= SITE_NODE_LIMIT &&
	    MAX(old.count, new.count) <= SITE_CHILD_LIMIT) {
		add_subtrees(descent, at);
		return;
	}
	do
		split_gap(descent, at, &old, &new, gap);
	while (pairing_next_gap(&pairing, &gap));
}

void find_sites(struct edit_cost *cost, const struct syntax_node *old,
		const struct syntax_node *new, struct arena *kept, struct arena *scratch)
{
	struct descent descent = { .old = old, .new = new, .kept = kept, .scratch = scratch };

	VEC_PUSH(descent.pending, (struct node_pair){ 0, 0 });
	while (descent.pending.count && !descent.overflowed)
		descend(&descent, descent.pending.items[--descent.pending.count]);
	free(descent.pending.items);
	cost->base = descent.overflowed ? UNSEEN_SITES_SIZE : 0;
	cost->sites = arena_copy(kept, descent.sites, descent.site_count, sizeof *cost->sites);
	cost->site_count = descent.site_count;
}
