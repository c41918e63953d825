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

struct child_list {
	uint32_t *items;
	uint64_t *hashes;
	uint32_t count;
};

struct node_pair {
	uint32_t old, new;
};

struct site_search {
	const struct syntax_node *old, *new;
	VEC(struct node_pair) pending;
	struct diff_site sites[SITE_LIMIT];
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

struct diff_site whole_site(const struct syntax_node *old, const struct syntax_node *new,
			    struct arena *arena)
{
	return (struct diff_site){ copy_subtree(old, 0, TREE_NODE_LIMIT, arena),
				   copy_subtree(new, 0, TREE_NODE_LIMIT, arena) };
}

static struct child_list children_of(const struct syntax_node *nodes, uint32_t index,
				     struct arena *arena)
{
	struct child_list children = { 0 };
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

static struct diff_site *next_site(struct site_search *search)
{
	search->overflowed |= search->site_count == SITE_LIMIT;
	return search->overflowed ? NULL : &search->sites[search->site_count++];
}

static void add_subtrees(struct site_search *search, struct node_pair at)
{
	struct diff_site *site = next_site(search);

	if (site)
		*site = (struct diff_site){
			copy_subtree(search->old, at.old, SITE_NODE_LIMIT, search->kept),
			copy_subtree(search->new, at.new, SITE_NODE_LIMIT, search->kept)
		};
}

/* Adds two nodes with only the children in a gap, and one equal child on either side of it. */
static void add_window(struct site_search *search, struct node_pair at,
		       const struct child_list *old, const struct child_list *new,
		       struct pairing_gap gap)
{
	struct diff_site *site = next_site(search);
	bool before = gap.old_begin && gap.new_begin &&
		      old->hashes[gap.old_begin - 1] == new->hashes[gap.new_begin - 1];
	bool after = gap.old_end < old->count && gap.new_end < new->count &&
		     old->hashes[gap.old_end] == new->hashes[gap.new_end];

	if (!site)
		return;
	site->old = copy_tree(search->old, at.old, old->items[gap.old_begin - before],
			      old->items[gap.old_end + after], SITE_NODE_LIMIT, search->kept);
	site->new = copy_tree(search->new, at.new, new->items[gap.new_begin - before],
			      new->items[gap.new_end + after], SITE_NODE_LIMIT, search->kept);
}

static bool both_inner(const struct site_search *search, struct node_pair at)
{
	return !((search->old[at.old].roles | search->new[at.new].roles) & ROLE(TOKEN));
}

static void split_gap(struct site_search *search, struct node_pair at, const struct child_list *old,
		      const struct child_list *new, struct pairing_gap gap)
{
	if (gap.old_end - gap.old_begin != gap.new_end - gap.new_begin) {
		add_window(search, at, old, new, gap);
		return;
	}
	for (uint32_t i = gap.old_begin, j = gap.new_begin; i < gap.old_end; i++, j++) {
		struct node_pair below = { old->items[i], new->items[j] };

		if (both_inner(search, below))
			VEC_PUSH(search->pending, below);
		else
			add_window(search, at, old, new,
				   (struct pairing_gap){ i, i + 1, j, j + 1 });
	}
}

static void descend(struct site_search *search, struct node_pair at)
{
	const struct syntax_node *x = &search->old[at.old], *y = &search->new[at.new];

	if (x->label != y->label) {
		add_subtrees(search, at);
		return;
	}

	struct child_list old = children_of(search->old, at.old, search->scratch);
	struct child_list new = children_of(search->new, at.new, search->scratch);
	struct pairing pairing = pairing_new(old.count, new.count, search->scratch);
	struct pairing_gap gap = { 0 };

	pairing_by_key(&pairing, pairing_whole(&pairing), old.hashes, new.hashes);
	if (!pairing_next_gap(&pairing, &gap))
		return;

	struct pairing_gap second = gap;
	bool in_one_child = gap.old_end - gap.old_begin == 1 && gap.new_end - gap.new_begin == 1 &&
			    !pairing_next_gap(&pairing, &second) &&
			    both_inner(search, (struct node_pair){ old.items[gap.old_begin],
								   new.items[gap.new_begin] });

	if (!in_one_child && MAX(x->size, y->size) <= SITE_NODE_LIMIT &&
	    MAX(old.count, new.count) <= SITE_CHILD_LIMIT) {
		add_subtrees(search, at);
		return;
	}
	do
		split_gap(search, at, &old, &new, gap);
	while (pairing_next_gap(&pairing, &gap));
}

void find_sites(struct edit_cost *cost, const struct syntax_node *old,
		const struct syntax_node *new, struct arena *kept, struct arena *scratch)
{
	struct site_search search = { .old = old, .new = new, .kept = kept, .scratch = scratch };

	VEC_PUSH(search.pending, (struct node_pair){ 0, 0 });
	while (search.pending.count && !search.overflowed)
		descend(&search, search.pending.items[--search.pending.count]);
	free(search.pending.items);
	cost->base = search.overflowed ? UNSEEN_SITES_SIZE : 0;
	cost->sites = arena_copy(kept, search.sites, search.site_count, sizeof *cost->sites);
	cost->site_count = search.site_count;
}
