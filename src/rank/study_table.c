/* Sums up a study: each row's means, and how it stands against its baseline. */
#include "config.h"

#include "sooner/study.h"

#include "sooner/statistics.h"

#include <math.h>

static const double significance = 0.05;

double study_score(const struct study_pair *pair, size_t row, enum score score)
{
	if (pair->unscored)
		return NAN;

	const struct study_result *result = &pair->results[row];
	double total = 0;

	for (size_t seed = 0; seed < result->seed_count; seed++)
		total += result->by_seed[seed * SCORE_COUNT + score];
	return total / (double)result->seed_count;
}

/* The mean over the pairs is taken for each seed, so this is how much a whole study can vary. */
static void set_spread(struct study_row *out, const struct study *study, size_t first_pair,
		       size_t pair_count, size_t row, enum score measure, struct arena *arena)
{
	double *means = arena_array(arena, study->seed_count, sizeof *means);
	double *scores = arena_array(arena, pair_count, sizeof *scores);

	for (size_t seed = 0; seed < study->seed_count; seed++) {
		for (size_t i = 0; i < pair_count; i++) {
			const struct study_pair *pair = &study->pairs.items[first_pair + i];

			scores[i] = NAN;
			if (!pair->unscored && seed < pair->results[row].seed_count)
				scores[i] =
					pair->results[row].by_seed[seed * SCORE_COUNT + measure];
		}
		means[seed] = mean_of_known(scores, pair_count);
	}
	out->spread = standard_deviation(means, study->seed_count);
	out->least = isnan(out->spread) ? NAN : quantile_of(means, study->seed_count, 0);
	out->most = isnan(out->spread) ? NAN : quantile_of(means, study->seed_count, 1);
	/* An order that ignores the seed was scored only once. */
	if (study->seed_count > 1 && isnan(out->spread) && !isnan(out->mean[measure])) {
		out->spread = 0;
		out->least = out->most = out->mean[measure];
	}
}

struct study_table study_means(const struct study *study, size_t first_pair, size_t pair_count,
			       enum score measure, struct arena *arena)
{
	struct study_table table = { .measure = measure, .row_count = study_row_count(study) };
	double *scores = arena_array(arena, pair_count, sizeof *scores);

	table.rows = arena_array(arena, table.row_count, sizeof *table.rows);
	for (size_t index = 0; index < table.row_count; index++) {
		struct study_row *row = &table.rows[index];

		row->strategy = study->strategies[index / study->variant_count];
		row->value = study->variants[index % study->variant_count].value;
		row->label =
			row->value ? arena_format(arena, "%s (%s)", row->strategy->name, row->value)
				   : row->strategy->name;
		row->baseline = index;
		row->difference = row->median_difference = NAN;
		row->low = row->high = row->p = row->p_holm = row->a12 = NAN;
		for (enum score score = 0; score < SCORE_COUNT; score++) {
			for (size_t i = 0; i < pair_count; i++)
				scores[i] = study_score(&study->pairs.items[first_pair + i], index,
							score);
			row->mean[score] = mean_of_known(scores, pair_count);
		}
		set_spread(row, study, first_pair, pair_count, index, measure, arena);
	}
	return table;
}

static size_t baseline_row(const struct study *study, const struct study_table *table, size_t row,
			   const struct strategy *baseline)
{
	size_t variant = row % study->variant_count, best = 0;

	for (size_t i = 0; i < study->strategy_count; i++)
		if (study->strategies[i] == baseline)
			return i * study->variant_count + variant;
	if (study->variant_count > 1)
		return row - variant;
	for (size_t i = 1; i < table->row_count; i++)
		if (table->rows[i].mean[table->measure] > table->rows[best].mean[table->measure])
			best = i;
	return best;
}

static void compare_row(struct study_row *row, const struct study *study, size_t index,
			enum score measure)
{
	struct arena scratch = { 0 };
	double *own = arena_array(&scratch, study->pairs.count, sizeof *own);
	double *base = arena_array(&scratch, study->pairs.count, sizeof *base);
	double *differences = arena_array(&scratch, study->pairs.count, sizeof *differences);
	size_t count = 0;

	for (size_t i = 0; i < study->pairs.count; i++) {
		const struct study_pair *pair = &study->pairs.items[i];

		own[count] = study_score(pair, index, measure);
		base[count] = study_score(pair, row->baseline, measure);
		differences[count] = own[count] - base[count];
		if (isnan(differences[count]))
			continue;
		count++;
		row->reordered_count +=
			pair->results[index].order_hash != pair->results[row->baseline].order_hash;
	}
	row->pair_count = count;
	if (index != row->baseline) {
		row->difference = mean_of_known(differences, count);
		row->median_difference = quantile_of(differences, count, 0.5);
		row->a12 = vargha_delaney_a12(own, base, count);
	}
	if (index != row->baseline && count >= LEAST_TESTED_PAIRS) {
		double margin = mean_margin(differences, count);

		row->low = row->difference - margin;
		row->high = row->difference + margin;
		row->p = wilcoxon_p(differences, count);
	}
	arena_release(&scratch);
}

static const char *caution_of(const struct study_table *table, struct arena *arena)
{
	size_t comparisons = 0, pairs = 0;

	for (size_t i = 0; i < table->row_count; i++) {
		comparisons += table->rows[i].baseline != i;
		pairs = MAX(pairs, table->rows[i].pair_count);
	}

	/* That of a row which leads, or trails, on every pair. */
	double least_p = (double)comparisons * ldexp(2, -(int)pairs);

	if (comparisons && pairs < LEAST_TESTED_PAIRS)
		return arena_format(
			arena, "Too few pairs for an interval or a test: %zu, and it takes %d.",
			pairs, LEAST_TESTED_PAIRS);
	if (least_p >= significance)
		return arena_format(
			arena,
			"Too few pairs for %zu comparisons: with %zu, no corrected p can "
			"be below %g.",
			comparisons, pairs, significance);
	return NULL;
}

struct study_table study_compare(const struct study *study, enum score measure,
				 const struct strategy *baseline, struct arena *arena)
{
	struct study_table table = study_means(study, 0, study->pairs.count, measure, arena);
	double *p_values = arena_array(arena, table.row_count, sizeof *p_values);

	for (size_t i = 0; i < table.row_count; i++) {
		table.rows[i].baseline = baseline_row(study, &table, i, baseline);
		compare_row(&table.rows[i], study, i, measure);
		p_values[i] = table.rows[i].p;
	}
	holm_adjust(p_values, table.row_count);
	for (size_t i = 0; i < table.row_count; i++)
		table.rows[i].p_holm = p_values[i];
	table.caution = caution_of(&table, arena);
	return table;
}

const char *study_finding(const struct study_table *table, size_t row)
{
	const struct study_row *own = &table->rows[row];

	if (own->baseline == row)
		return "baseline";
	if (!own->pair_count)
		return "unknown";
	if (!own->reordered_count && own->difference == 0)
		return "same order";
	if (table->caution || isnan(own->p_holm))
		return "too few pairs";
	if (own->p_holm >= significance)
		return "may be noise";
	if (own->difference * own->median_difference < 0)
		return "mixed";
	return own->difference > 0 ? "better" : "worse";
}

const char *study_measure_name(const struct study *study, enum score measure)
{
	if (measure == SCORE_APSC)
		return study->has_estimates ? "~APSC" : "APSC";
	if (study->by_planted_faults)
		return measure == SCORE_APFD ? "APFD of planted faults" : "APFDc of planted faults";
	return measure == SCORE_APFD ? "APFD" : "APFDc";
}
