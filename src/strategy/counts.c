/* Altiero, Corazza, Di Martino, Peron and Starace, "Inspecting Code Churns to Prioritize Test
 * Cases", 2020: orders by the changed (c), deleted (d) and unchanged (u) units a test covers. */
#include "config.h"

#include "ops.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* c + d, or the diversities + d for a strategy that uses the kernel. */
static double churned(const struct ranker *ranker, const struct unit_counts *counts, size_t test)
{
	if (!counts)
		return 0;
	if (ranker->strategy->uses_kernel && counts->diversity)
		return counts->diversity[test] + counts->deleted[test];
	return (double)counts->changed[test] + counts->deleted[test];
}

static double unchanged(const struct unit_counts *counts, size_t test)
{
	return counts && counts->unchanged ? counts->unchanged[test] : 0;
}

static double share(double part, double rest)
{
	return part > 0 ? part / (part + rest) : 0;
}

static void rank_total(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] = churned(ranker, in->counts, test) + unchanged(in->counts, test);
	order_by_score(out->order, out->score, NULL, in->test_count);
}

static void rank_churn(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] =
			share(churned(ranker, in->counts, test), unchanged(in->counts, test));
	order_by_score(out->order, out->score, NULL, in->test_count);
}

static void rank_unchanged(struct rank_output *out, struct ranker *ranker,
			   const struct rank_input *in, struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] =
			share(unchanged(in->counts, test), churned(ranker, in->counts, test));
	order_by_score(out->order, out->score, NULL, in->test_count);
}

void rank_combined(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		   struct arena *arena)
{
	double *second = arena_array(arena, in->test_count, sizeof *second);

	for (size_t test = 0; test < in->test_count; test++) {
		out->score[test] = churned(ranker, in->counts, test);
		second[test] = unchanged(in->counts, test);
	}
	order_by_score(out->order, out->score, second, in->test_count);
}

static const char *const count_names[] = { "c", "diversity", "d", "u" };

/* NAN if the word is none of count_names. */
static double count_named(const struct step_state *step, uint32_t test, const char *word,
			  size_t length)
{
	const struct unit_counts *counts = step->query->input->counts;
	double values[] = { counts->changed[test], counts->diversity[test], counts->deleted[test],
			    counts->unchanged[test] };

	for (size_t i = 0; i < COUNT_OF(count_names); i++)
		if (strlen(count_names[i]) == length && strncmp(count_names[i], word, length) == 0)
			return values[i];
	return NAN;
}

/* The score stands after the formula's first part: "c + d, then u" gives "1 + 0 = 1, then 5". */
static void write_working(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const char *formula = step->strategy->formula;
	const char *end = formula + strcspn(formula, ",");

	for (const char *at = formula;;) {
		size_t length = 0;

		if (at == end) {
			buffer_puts(out, " = ");
			step_put_number(out, step->score[test]);
		}
		if (!*at)
			return;
		while (isalpha((unsigned char)at[length]))
			length++;

		double count = count_named(step, test, at, length);

		length = MAX(length, 1);
		if (isnan(count))
			buffer_add(out, at, length);
		else
			step_put_number(out, count);
		at += length;
	}
}

static void write_facts(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const struct unit_counts *counts = step->query->input->counts;
	bool is_estimated = step->query->is_estimated && step->query->is_estimated[test];

	if (!step->query->is_measured[test] && !is_estimated) {
		buffer_puts(out, "Its coverage is unknown, so each count is taken as 0.");
		return;
	}
	buffer_printf(out, "It %s c = %u changed",
		      is_estimated ? "is estimated to reach" : "covers", counts->changed[test]);
	if (step->strategy->uses_kernel)
		buffer_printf(out, " (diversity %.4g)", counts->diversity[test]);
	buffer_printf(out, ", d = %u deleted and u = %u unchanged units.", counts->deleted[test],
		      counts->unchanged[test]);
}

static const struct step_ops counts_step = { .working = write_working,
					     .facts = write_facts,
					     .working_has_result = true },
			     combined_step = { .working = write_working,
					       .facts = write_facts,
					       .working_has_result = true,
					       .tie_break =
						       "the higher u, then the suite's order" };

static const struct strategy_ops total_ops = { .rank = rank_total },
				 churn_ops = { .rank = rank_churn },
				 unchanged_ops = { .rank = rank_unchanged },
				 combined_ops = { .rank = rank_combined };

static const char new_tests_departure[] =
	"new tests are ranked too, while the paper has only those of the older version";
static const char kernel_departure[] =
	"diversity is taken by statement, with constants for inserted and removed ones, while the "
	"paper takes 1 - similarity of whole functions (kernel.scope=whole); new tests are ranked "
	"too";

const struct strategy strategy_total = {
	.name = "total",
	.summary = "most units covered first",
	.formula = "c + d + u",
	.departure = new_tests_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &total_ops,
	.step = &counts_step,
};

const struct strategy strategy_churn = {
	.name = "churn",
	.summary = "highest share of changed units first",
	.formula = "(c + d) / (c + d + u)",
	.departure = new_tests_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &churn_ops,
	.step = &counts_step,
};

const struct strategy strategy_unchanged = {
	.name = "unchanged",
	.summary = "highest share of unchanged units first",
	.formula = "u / (c + d + u)",
	.departure = new_tests_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &unchanged_ops,
	.step = &counts_step,
};

const struct strategy strategy_combined = {
	.name = "combined",
	.summary = "most changed units first",
	.formula = "c + d, then u",
	.departure = new_tests_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &combined_ops,
	.step = &combined_step,
};

const struct strategy strategy_churn_tk = {
	.name = "churn-tk",
	.summary = "churn, with each change counted by its diversity",
	.formula = "(diversity + d) / (diversity + d + u)",
	.departure = kernel_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.uses_kernel = true,
	.ops = &churn_ops,
	.step = &counts_step,
};

const struct strategy strategy_unchanged_tk = {
	.name = "unchanged-tk",
	.summary = "unchanged, with each change counted by its diversity",
	.formula = "u / (diversity + d + u)",
	.departure = kernel_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.uses_kernel = true,
	.ops = &unchanged_ops,
	.step = &counts_step,
};

const struct strategy strategy_combined_tk = {
	.name = "combined-tk",
	.summary = "combined, with each change counted by its diversity",
	.formula = "diversity + d, then u",
	.departure = kernel_departure,
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.uses_kernel = true,
	.ops = &combined_ops,
	.step = &combined_step,
};
