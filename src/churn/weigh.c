/* Gives edits their sizes under one setting of the kernel. */
#include "config.h"

#include "internal.h"

#include <math.h>
#include <stdlib.h>

/* The least size of a changed string, before the weights of its class and its statement. */
static const double STRING_SIZE = 0.4;

static double edit_size(const struct edit_cost *cost, const struct kernel_settings *kernel,
			struct kernel_scratch *scratch)
{
	double similarity = 1 - cost->base;

	for (const struct diff_site *site = cost->sites;
	     site && site < cost->sites + cost->site_count; site++)
		similarity *= 1 - kernel_diversity(site->old, site->new, kernel, scratch);
	if (cost->has_string)
		similarity =
			MIN(similarity, 1 - STRING_SIZE * kernel->weights[cost->string_weight]);
	return (cost->weight == WEIGHT_COUNT ? 1 : kernel->weights[cost->weight]) *
	       (1 - similarity);
}

/* A whole unit has one diversity. Each edit gets the size that makes them add up to it. */
static double even_share(const struct whole_unit *whole, const struct kernel_settings *kernel,
			 struct kernel_scratch *scratch)
{
	double diversity = kernel_diversity(whole->site.old, whole->site.new, kernel, scratch);

	return 1 - pow(1 - diversity, 1 / (double)whole->edit_count);
}

struct churn_weights churn_weigh(const struct churn *churn, const struct kernel_settings *kernel,
				 struct arena *arena)
{
	const struct edit_cost *costs = churn->internals->costs;
	double *sizes = arena_array(arena, churn->edit_count, sizeof *sizes);
	double *diversities = arena_array(arena, churn->unit_count, sizeof *diversities);
	bool *is_coarse = arena_array(arena, churn->unit_count, sizeof *is_coarse);
	struct kernel_scratch scratch = { 0 };

	for (size_t i = 0; i < churn->edit_count; i++) {
		if (kernel->scope == SCOPE_STATEMENT || !costs[i].whole)
			sizes[i] = edit_size(&costs[i], kernel, &scratch);
		else if (i && costs[i].whole == costs[i - 1].whole)
			sizes[i] = sizes[i - 1];
		else
			sizes[i] = even_share(costs[i].whole, kernel, &scratch);
		if (kernel->scope == SCOPE_WHOLE && costs[i].whole)
			is_coarse[churn->edits[i].unit] =
				MAX(costs[i].whole->site.old.count,
				    costs[i].whole->site.new.count) == TREE_NODE_LIMIT;
	}
	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];
		double similarity = unit->status == UNIT_CHANGED;

		for (size_t k = 0; k < unit->edit_count; k++)
			similarity *= 1 - sizes[unit->first_edit + k];
		diversities[i] = 1 - similarity;
	}
	free(scratch.cells.items);
	return (struct churn_weights){ diversities, sizes, is_coarse };
}
