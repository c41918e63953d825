/* The sentence above Compare's chart. */
#include "config.h"

#include "view.h"

#include "sooner/mutants.h"

/* How many tests it takes for the curve to reach its top. */
static size_t tests_to_top(const struct curve *curve)
{
	size_t count = curve->count;

	/* Shares are sums of fractions, so the last steps may differ by rounding alone. */
	while (count > 1 && curve->share[count - 2] >= curve->share[curve->count - 1] - 1e-12)
		count--;
	return count;
}

static bool has_curve(const struct strategy_result *result)
{
	return !result->lacks && result->curve.total > 0;
}

static void put_faults(struct buffer *out, size_t found, size_t missed, const char *one)
{
	if (missed)
		buffer_printf(out, "finds %zu of %zu %ss, all it can,", found, found + missed, one);
	else if (found == 1)
		buffer_printf(out, "finds the %s", one);
	else if (found == 2)
		buffer_printf(out, "finds both %ss", one);
	else
		buffer_printf(out, "finds all %zu %ss", found, one);
}

static size_t survivor_count(const struct pair *pair)
{
	size_t count = 0;

	for (size_t i = 0; i < pair->mutant_count; i++)
		count += pair->mutants[i].status == MUTANT_SURVIVED;
	return count;
}

/* A curve's top is what the whole suite achieves, which need not be everything. */
static void put_goal(struct buffer *out, const struct app *app)
{
	const struct comparison *comparison = app->comparison;
	const struct pair *pair = comparison->pair;

	if (comparison->curve == CURVE_FAULTS)
		put_faults(out, pair->faults.row_count, 0, "fault");
	else if (comparison->curve == CURVE_PLANTED)
		put_faults(out, pair->planted_faults.row_count, survivor_count(pair),
			   "planted fault");
	else if (comparison->curve == CURVE_ALL_LINES)
		buffer_printf(out, "covers all the %s it can",
			      app_has_matrices(app) ? "items" : "lines");
	else if (comparison->curve == CURVE_UNITS)
		buffer_puts(out, "covers all the units it can");
	else if (comparison->curve == CURVE_EDITS)
		buffer_puts(out, "reaches all the changes it can");
	else
		buffer_puts(out, "covers all the changed code it can");
}

static void put_cost(struct buffer *out, const struct app *app,
		     const struct strategy_result *result)
{
	const struct comparison *comparison = app->comparison;
	size_t count = tests_to_top(&result->curve);

	if (comparison->pair->estimate.test_count && !curve_counts_faults(comparison->curve))
		buffer_putc(out, '~');
	if (app->by_time)
		buffer_puts(out, duration_text(result->elapsed[count - 1]).text);
	else
		buffer_printf(out, "%zu", count);
}

/* Tells of the first result, and of at most so many others. */
static void put_sentence(struct buffer *out, const struct app *app,
			 const struct strategy_result *first, size_t most_others)
{
	const struct comparison *comparison = app->comparison;
	const struct suite *suite = &comparison->pair->suite;
	size_t others = 0;

	if (comparison->curve == CURVE_ALL_LINES && !app_has_matrices(app) &&
	    !pair_has_curve(comparison->pair, CURVE_CHANGED))
		buffer_puts(out, comparison->pair->unit_count[UNIT_ADDED]
					 ? "Code was only added. "
					 : "No production code changed. ");
	buffer_printf(out, "%s ", first->label);
	put_goal(out, app);
	buffer_puts(out, " after ");
	put_cost(out, app, first);
	if (app->by_time)
		buffer_printf(out, " of %s", duration_text(suite->total_seconds).text);
	else
		buffer_printf(out, " of %zu test%s", suite->count, plural(suite->count));
	for (size_t i = 0; i < comparison->result_count && others < most_others; i++) {
		const struct strategy_result *other = &comparison->results[i];

		if (other == first || !has_curve(other))
			continue;
		buffer_printf(out, others++ ? ", %s " : "; %s needs ", other->label);
		put_cost(out, app, other);
	}
	buffer_putc(out, '.');
}

void compare_describe_chart(struct buffer *out, struct app *app, int cols, int rows)
{
	const struct comparison *comparison = app->comparison;
	const struct strategy_result *first = app_lead(app);

	for (size_t i = 0; i < comparison->result_count && !has_curve(first); i++)
		first = &comparison->results[i];
	for (size_t others = comparison->result_count; has_curve(first) && others-- > 0;) {
		put_sentence(out, app, first, others);
		if (wrap_rows(out->data, cols) <= rows)
			return;
		buffer_truncate(out, 0);
	}
}
