/* Tree kernels: how alike two trees are, by the fragments that they share. */
#ifndef SOONER_KERNEL_H
#define SOONER_KERNEL_H

#include "sooner/settings.h"

/* Two trees of n nodes have under 4^n pairs of fragments, so no sum overflows a double. */
enum { TREE_NODE_LIMIT = 500 };

struct tree_node {
	uint64_t label;
	uint64_t hash;			   /* of the subtree; set by tree_seal */
	uint16_t first_child, child_count; /* children lie side by side, after their parent */
	uint8_t weight; /* enum weight: its class of labels, or WEIGHT_COUNT for none */
};

/* From 1 to TREE_NODE_LIMIT nodes, the root first. */
struct tree {
	const struct tree_node *nodes;
	size_t count;
};

struct tree tree_seal(struct tree_node *nodes, size_t count);

/* Room that calls reuse. Start it as {0}, and free(scratch.cells.items) when done. */
struct kernel_scratch {
	VEC(double) cells;
};

/* K(a, b): the decayed count of shared fragments. */
double kernel_value(struct tree a, struct tree b, const struct kernel_settings *settings,
		    struct kernel_scratch *scratch);
/* 1 - K(a, b) / sqrt(K(a, a) K(b, b)), from 0 to 1. */
double kernel_diversity(struct tree a, struct tree b, const struct kernel_settings *settings,
			struct kernel_scratch *scratch);

#endif
