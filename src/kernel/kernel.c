/* The subtree, subset tree and partial tree kernels, by dynamic programming over pairs of nodes. */
#include "config.h"

#include "sooner/kernel.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Two trees, and D(x, y) for the pairs of nodes done so far, in a row for each node of a. */
struct kernel_table {
	struct tree a, b;
	const struct kernel_settings *settings;
	double *delta, *spare_row;
};

struct tree tree_seal(struct tree_node *nodes, size_t count)
{
	assert(count > 0 && count <= TREE_NODE_LIMIT);
	for (size_t i = count; i-- > 0;) {
		struct tree_node *node = &nodes[i];

		node->hash = node->label;
		for (size_t child = 0; child < node->child_count; child++)
			node->hash =
				hash_combine(node->hash, nodes[node->first_child + child].hash);
	}
	return (struct tree){ nodes, count };
}

static double subtree_delta(const struct kernel_table *pair, const struct tree_node *x,
			    const struct tree_node *y)
{
	return x->hash == y->hash ? pair->settings->lambda : 0;
}

/* Collins and Duffy, "Convolution Kernels for Natural Language", 2001. */
static double subset_delta(const struct kernel_table *pair, const struct tree_node *x,
			   const struct tree_node *y)
{
	double product = pair->settings->lambda;

	if (x->label != y->label || x->child_count != y->child_count)
		return 0;
	for (size_t child = 0; child < x->child_count; child++) {
		size_t i = x->first_child + child, j = y->first_child + child;

		if (pair->a.nodes[i].label != pair->b.nodes[j].label)
			return 0;
		product *= 1 + pair->delta[i * pair->b.count + j];
	}
	return product;
}

/*
 * Sums over all pairs of equally long child subsequences. above[j] holds those that end at or
 * before the previous child of x and child j of y, decayed by their distance from there. Keeping
 * the current row's part apart avoids a subtraction, which would cost precision.
 */
static double subsequence_sum(const struct kernel_table *pair, const struct tree_node *x,
			      const struct tree_node *y)
{
	const double lambda = pair->settings->lambda;
	double *above = memset(pair->spare_row, 0, y->child_count * sizeof *above), sum = 0;

	for (size_t i = 0; i < x->child_count; i++) {
		const double *delta =
			pair->delta + (x->first_child + i) * pair->b.count + y->first_child;
		double diagonal = 0, in_row = 0;

		for (size_t j = 0; j < y->child_count; j++) {
			double ending_here = delta[j] * (1 + lambda * lambda * diagonal);

			sum += ending_here;
			in_row = ending_here + lambda * in_row;
			diagonal = above[j];
			above[j] = in_row + lambda * above[j];
		}
	}
	return sum;
}

/* Moschitti, "Efficient Convolution Kernels for Dependency and Constituent Syntactic Trees", 2006.
 */
static double partial_delta(const struct kernel_table *pair, const struct tree_node *x,
			    const struct tree_node *y)
{
	const struct kernel_settings *settings = pair->settings;
	double likeness = x->label == y->label ? 1 : 1 - settings->weights[x->weight];
	double sum = settings->lambda * settings->lambda;

	if (x->child_count && y->child_count)
		sum += subsequence_sum(pair, x, y);
	return settings->mu * likeness * sum;
}

/* Each is called only for nodes with the same label or class. */
static double (*const deltas[])(const struct kernel_table *, const struct tree_node *,
				const struct tree_node *) = {
	[KERNEL_SUBTREE] = subtree_delta,
	[KERNEL_SUBSET] = subset_delta,
	[KERNEL_PARTIAL] = partial_delta,
};

double kernel_value(struct tree a, struct tree b, const struct kernel_settings *settings,
		    struct kernel_scratch *scratch)
{
	double *cells = VEC_RESERVE(scratch->cells, (a.count + 1) * b.count), sum = 0;
	const struct kernel_table pair = { a, b, settings, cells, cells + a.count * b.count };

	for (size_t i = a.count; i-- > 0;) {
		const struct tree_node *x = &a.nodes[i];
		double *row = cells + i * b.count;

		for (size_t j = 0; j < b.count; j++) {
			const struct tree_node *y = &b.nodes[j];
			bool related = x->label == y->label ||
				       (x->weight == y->weight && x->weight != WEIGHT_COUNT);

			row[j] = related ? deltas[settings->type](&pair, x, y) : 0;
			sum += row[j];
		}
	}
	return sum;
}

double kernel_diversity(struct tree a, struct tree b, const struct kernel_settings *settings,
			struct kernel_scratch *scratch)
{
	if (a.nodes->hash == b.nodes->hash)
		return 0;

	double shared = kernel_value(a, b, settings, scratch);
	double own_a = kernel_value(a, a, settings, scratch);
	double own_b = kernel_value(b, b, settings, scratch);
	/* The product of the two could overflow. */
	double diversity = 1 - sqrt(shared / own_a) * sqrt(shared / own_b);

	return CLAMP(diversity, 0, 1);
}
