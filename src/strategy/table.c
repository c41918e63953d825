/* The table of strategies, and finding one by name. */
#include "config.h"

#include "ops.h"

#include "sooner/order_file.h"

#include <string.h>

const struct strategy *const strategy_table[] = {
	&strategy_blend,
	/* From coverage and churn. */
	&strategy_total,
	&strategy_churn,
	&strategy_unchanged,
	&strategy_combined,
	&strategy_churn_tk,
	&strategy_unchanged_tk,
	&strategy_combined_tk,
	&strategy_additional,
	&strategy_additional_churn,
	/* Baselines. */
	&strategy_given,
	&strategy_random,
	&strategy_fastest,
	/* From past results. */
	&strategy_recent,
	&strategy_rocket,
	&strategy_rocket_ema,
	&strategy_windows,
	&strategy_bloom,
	&strategy_retecs,
	&strategy_retecs_tableau,
	&strategy_sorting,
	&strategy_weighting,
	&strategy_codynaq,
	&strategy_codynaq_double,
	&strategy_codynaq_flexi,
};

const size_t strategy_count = COUNT_OF(strategy_table);

int strategy_find(const struct strategy **out, const char *name, struct error *err)
{
	const char *names[COUNT_OF(strategy_table)];

	if (*name == '@')
		return order_file_find(out, name, err);
	for (size_t i = 0; i < strategy_count; i++) {
		names[i] = strategy_table[i]->name;
		if (strcmp(names[i], name) == 0) {
			*out = strategy_table[i];
			return 0;
		}
	}

	const char *nearest = text_nearest(name, names, strategy_count);

	if (nearest)
		return fail(err, ERR_USAGE, "unknown strategy '%s'; did you mean '%s'?", name,
			    nearest);

	struct buffer list = { 0 };

	for (size_t i = 0; i < strategy_count; i++)
		buffer_printf(&list, "%s%s", i ? ", " : "", names[i]);
	error_set(err, ERR_USAGE, "unknown strategy '%s'; there are %s", name, buffer_text(&list));
	buffer_release(&list);
	return -1;
}

/* The strategy that it starts from, or else itself. */
static const struct strategy *base_of(const struct strategy *strategy,
				      const struct settings *settings)
{
	const struct strategy *base;
	struct error left_to_ranking;

	if (strategy->ops->base && *strategy->ops->base(settings) &&
	    strategy_find(&base, strategy->ops->base(settings), &left_to_ranking) == 0)
		return base;
	return strategy;
}

unsigned strategy_needs(const struct strategy *strategy, const struct settings *settings)
{
	return strategy->needs | base_of(strategy, settings)->needs;
}

bool strategy_uses_change(const struct strategy *strategy, const struct settings *settings)
{
	return strategy_needs(strategy, settings) & (NEEDS_CHANGE | NEEDS_ALL_UNITS) ||
	       base_of(strategy, settings) == &strategy_blend;
}
