#include "check.h"

#include "sooner/kernel.h"

enum { SMALL = 7, ROUNDS = 200 };

struct sample {
	struct tree_node nodes[TREE_NODE_LIMIT];
	struct tree tree;
};

/* A fragment: a root, and the set of nodes that it holds. */
struct fragment {
	struct tree tree;
	unsigned root, members;
};

static struct kernel_settings kernel_of(int type)
{
	struct settings settings;

	settings_init(&settings);
	settings.kernel.type = type;
	settings.kernel.mu = 0.7;
	return settings.kernel;
}

/* Labels 0 and 1 are in no class; 2 and 3 are names. */
static void grow(struct sample *sample, struct rng *rng, size_t most)
{
	size_t wanted = 1 + rng_below(rng, most), count = 1;

	for (size_t i = 0; i < count; i++) {
		size_t label = rng_below(rng, 4), children = rng_below(rng, 3) + (i + 1 == count);

		children = MIN(children, wanted - count);
		sample->nodes[i] =
			(struct tree_node){ .label = label,
					    .first_child = (uint16_t)count,
					    .child_count = (uint16_t)children,
					    .weight = label < 2 ? WEIGHT_COUNT : WEIGHT_NAME };
		count += children;
	}
	sample->tree = tree_seal(sample->nodes, count);
}

static size_t kept_children(unsigned *out, struct fragment fragment, unsigned node)
{
	const struct tree_node *parent = &fragment.tree.nodes[node];
	size_t count = 0;

	for (unsigned i = 0; i < parent->child_count; i++)
		if (fragment.members >> (parent->first_child + i) & 1)
			out[count++] = parent->first_child + i;
	return count;
}

static unsigned reachable(struct fragment fragment, unsigned node)
{
	unsigned children[SMALL], set = 1U << node;

	for (size_t i = kept_children(children, fragment, node); i-- > 0;)
		set |= reachable(fragment, children[i]);
	return set;
}

/* What two fragments add to the kernel: 0 unless they are of its type and have one shape. */
static double worth(struct fragment a, unsigned x, struct fragment b, unsigned y,
		    const struct kernel_settings *kernel)
{
	const struct tree_node *p = &a.tree.nodes[x], *q = &b.tree.nodes[y];
	unsigned left[SMALL], right[SMALL];
	size_t count = kept_children(left, a, x);
	bool full = count == p->child_count && count == q->child_count;
	double value = p->label == q->label, lambda = kernel->lambda;

	if (count != kept_children(right, b, y))
		return 0;
	if (kernel->type == KERNEL_SUBTREE) {
		value *= full * (x == a.root ? lambda : 1);
	} else if (kernel->type == KERNEL_SUBSET) {
		/* Below the root, a leaf of both trees counts once as cut and once as continued. */
		value *= full * lambda + (!count && x != a.root);
	} else {
		if (p->label != q->label && p->weight == WEIGHT_NAME && q->weight == WEIGHT_NAME)
			value = 1 - kernel->weights[WEIGHT_NAME];
		value *= kernel->mu *
			 pow(lambda,
			     count ? left[count - 1] - left[0] + right[count - 1] - right[0] : 2);
	}
	for (size_t i = 0; i < count; i++)
		value *= worth(a, left[i], b, right[i], kernel);
	return value;
}

static size_t list_fragments(struct fragment *out, struct tree tree)
{
	size_t count = 0;

	for (unsigned members = 1; members < 1U << tree.count; members++) {
		struct fragment fragment = { tree, (unsigned)__builtin_ctz(members), members };

		if (reachable(fragment, fragment.root) == members)
			out[count++] = fragment;
	}
	return count;
}

static double count_by_force(struct tree a, struct tree b, const struct kernel_settings *kernel)
{
	struct fragment left[1 << SMALL], right[1 << SMALL];
	size_t left_count = list_fragments(left, a), right_count = list_fragments(right, b);
	double sum = 0;

	for (size_t i = 0; i < left_count; i++)
		for (size_t j = 0; j < right_count; j++)
			sum += worth(left[i], left[i].root, right[j], right[j].root, kernel);
	return sum;
}

TEST(each_kernel_equals_a_count_of_fragments)
{
	struct kernel_scratch scratch = { 0 };
	struct rng rng = { 1 };
	struct sample a, b;

	for (int round = 0; round < 3 * ROUNDS; round++) {
		struct kernel_settings kernel = kernel_of(round % 3);

		grow(&a, &rng, SMALL);
		grow(&b, &rng, SMALL);
		assert_close(kernel_value(a.tree, b.tree, &kernel, &scratch),
			     count_by_force(a.tree, b.tree, &kernel));
		assert_close(kernel_value(a.tree, a.tree, &kernel, &scratch),
			     count_by_force(a.tree, a.tree, &kernel));
	}
	free(scratch.cells.items);
}

TEST(diversity_is_symmetric_and_zero_only_for_equal_trees)
{
	struct kernel_scratch scratch = { 0 };
	struct rng rng = { 2 };
	struct sample a, b;

	for (int round = 0; round < 3 * ROUNDS; round++) {
		struct kernel_settings kernel = kernel_of(round % 3);

		grow(&a, &rng, 30);
		grow(&b, &rng, 30);

		double diversity = kernel_diversity(a.tree, b.tree, &kernel, &scratch);

		assert_close(diversity, kernel_diversity(b.tree, a.tree, &kernel, &scratch));
		assert_true(diversity >= 0 && diversity <= 1);
		assert_int_equal(diversity == 0, a.nodes->hash == b.nodes->hash);
		assert_close(kernel_diversity(a.tree, a.tree, &kernel, &scratch), 0);
	}
	free(scratch.cells.items);
}

TEST(the_largest_count_fits_a_double)
{
	struct kernel_settings kernel = { .type = KERNEL_PARTIAL, .lambda = 1, .mu = 1 };
	struct tree_node nodes[TREE_NODE_LIMIT] = { { .first_child = 1,
						      .child_count = TREE_NODE_LIMIT - 1 } };
	struct tree star = tree_seal(nodes, TREE_NODE_LIMIT);
	struct kernel_scratch scratch = { 0 };
	double value = kernel_value(star, star, &kernel, &scratch);

	assert_true(isfinite(value) && value > 1e290);
	free(scratch.cells.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kernel_equals_a_count_of_fragments),
		cmocka_unit_test(diversity_is_symmetric_and_zero_only_for_equal_trees),
		cmocka_unit_test(the_largest_count_fits_a_double),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
