/* Curves of what an order covers or finds, and the areas under them. */
#include "config.h"

#include "sooner/measure.h"

#include <math.h>
#include <stdlib.h>

/* Sums what each position gains, in place. A gain counts from the middle of its test. */
static struct curve accumulate(double *gain, const uint32_t *order, size_t count,
			       const double *seconds)
{
	double total = 0, total_seconds = 0, area = 0, time_area = 0;

	for (size_t i = 0; i < count; i++) {
		double middle = total + gain[i] / 2;

		area += middle;
		time_area += middle * seconds[order[i]];
		total_seconds += seconds[order[i]];
		total += gain[i];
		gain[i] = total;
	}
	for (size_t i = 0; i < count && total > 0; i++)
		gain[i] /= total;
	return (struct curve){
		.share = gain,
		.count = count,
		.total = total,
		.area = total > 0 ? area / (total * (double)count) : NAN,
		.time_area = total > 0 ? time_area / (total * total_seconds) : NAN,
	};
}

static uint32_t *positions_of(const uint32_t *order, size_t count)
{
	uint32_t *position = xcalloc(count, sizeof *position);

	for (size_t i = 0; i < count; i++)
		position[order[i]] = (uint32_t)i;
	return position;
}

/* Scratch for one file at a time. */
struct curve_scratch {
	const uint32_t *position;
	size_t position_words;
	uint64_t *entered; /* the positions whose tests have a row */
	uint32_t *row_at;  /* by position */
};

/* Visits the file's rows in the order run, and credits each group to the first that holds it. */
static void gain_file(double *gain, struct curve_scratch *scratch, const struct file_coverage *file,
		      const double *group_value)
{
	uint64_t *left = xcalloc(file->row_words, sizeof *left);
	size_t left_count = 0;

	for (size_t group = 0; group < file->group_count; group++) {
		if (group_value[group] > 0) {
			bits_set(left, group);
			left_count++;
		}
	}
	for (size_t row = 0; left_count && row < file->row_count; row++) {
		if (file->row_test[row] != NO_INDEX) {
			uint32_t position = scratch->position[file->row_test[row]];

			bits_set(scratch->entered, position);
			scratch->row_at[position] = (uint32_t)row;
		}
	}
	BITS_EACH (position, scratch->entered, scratch->position_words) {
		const uint64_t *groups = coverage_row(file, scratch->row_at[position]);

		for (size_t w = 0; left_count && w < file->row_words; w++) {
			for (uint64_t new = groups[w] & left[w]; new; new &= new - 1, left_count--)
				gain[position] +=
					group_value[w * 64 + (size_t)__builtin_ctzll(new)];
			left[w] &= ~groups[w];
		}
		scratch->entered[position / 64] &= ~(UINT64_C(1) << position % 64);
	}
	free(left);
}

struct curve curve_of_lines(const uint32_t *order, size_t count, const double *seconds,
			    const struct line_values *values, struct arena *arena)
{
	double *gain = arena_array(arena, count, sizeof *gain);
	uint32_t *position = positions_of(order, count);
	struct curve_scratch scratch = {
		.position = position,
		.position_words = bits_words(count),
		.entered = xcalloc(bits_words(count), sizeof *scratch.entered),
		.row_at = xcalloc(count, sizeof *scratch.row_at),
	};

	for (size_t f = 0; f < values->file_count; f++)
		if (values->group_value[f])
			gain_file(gain, &scratch, &values->files[f], values->group_value[f]);
	free(scratch.entered);
	free(scratch.row_at);
	free(position);
	return accumulate(gain, order, count, seconds);
}

struct curve curve_of_targets(const uint32_t *order, size_t count, const double *seconds,
			      const struct sparse_matrix *targets, struct arena *arena)
{
	double *gain = arena_array(arena, count, sizeof *gain);
	uint32_t *position = positions_of(order, count);

	for (size_t target = 0; target < targets->row_count; target++) {
		const uint32_t *tests = sparse_row(targets, target);
		uint32_t first = NO_INDEX;

		for (size_t i = 0; i < sparse_row_size(targets, target); i++)
			first = MIN(first, position[tests[i]]);
		if (first != NO_INDEX)
			gain[first]++;
	}
	free(position);
	return accumulate(gain, order, count, seconds);
}

size_t curve_first_gain(const struct curve *curve)
{
	size_t position = 0;

	while (position < curve->count && curve->share[position] <= 0)
		position++;
	return position;
}
