#include "config.h"

#include "sooner/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_EXACT_DIFFERENCES = 50 };

/* Scores that are equal on paper, such as 0.3 - 0.1 and 0.2, may differ by so much. */
static const double rounding_error = 1e-12;

double mean_of_known(const double *values, size_t count)
{
	double total = 0;
	size_t known = 0;

	for (size_t i = 0; i < count; i++) {
		if (!isnan(values[i])) {
			total += values[i];
			known++;
		}
	}
	return known ? total / (double)known : NAN;
}

double standard_deviation(const double *values, size_t count)
{
	double mean = mean_of_known(values, count), squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

static int compare_numbers(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double quantile_of(double *values, size_t count, double share)
{
	if (!count)
		return NAN;

	double at = share * (double)(count - 1), below = floor(at);

	qsort(values, count, sizeof *values, compare_numbers);
	return values[(size_t)below] +
	       (at - below) * (values[(size_t)ceil(at)] - values[(size_t)below]);
}

/*
 * The chance that Student's |t| is below sqrt(freedom) * tan(angle). For whole degrees of freedom
 * it is a finite sum (Abramowitz and Stegun, 26.7.3 and 26.7.4).
 */
static double student_within(double angle, size_t freedom)
{
	double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;

	for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double mean_margin(const double *values, size_t count)
{
	double low = 0, high = M_PI_2;

	if (count < 2)
		return NAN;
	while (high - low > rounding_error) {
		double middle = (low + high) / 2;

		if (student_within(middle, count - 1) < 0.95)
			low = middle;
		else
			high = middle;
	}
	return tan(low) * sqrt((double)(count - 1) / (double)count) *
	       standard_deviation(values, count);
}

static int compare_sizes(const void *left, const void *right)
{
	double a = fabs(*(const double *)left), b = fabs(*(const double *)right);

	return (a > b) - (a < b);
}

/* The chance that the ranks which a coin picks add up to no more than the limit. */
static double exact_tail(const size_t *ranks, size_t count, size_t limit)
{
	double *ways = xcalloc(limit + 1, sizeof *ways), total = 0;

	ways[0] = 1;
	for (size_t i = 0; i < count; i++)
		for (size_t sum = limit; sum >= ranks[i]; sum--)
			ways[sum] += ways[sum - ranks[i]];
	for (size_t sum = 0; sum <= limit; sum++)
		total += ways[sum];
	free(ways);
	return ldexp(total, -(int)count);
}

static double normal_tail(const size_t *ranks, size_t count, size_t limit)
{
	double mean = 0, variance = 0;

	for (size_t i = 0; i < count; i++) {
		mean += (double)ranks[i] / 2;
		variance += (double)ranks[i] * (double)ranks[i] / 4;
	}
	return erfc((mean - (double)limit) / sqrt(2 * variance)) / 2;
}

double wilcoxon_p(const double *differences, size_t count)
{
	double *sorted = xcalloc(count, sizeof *sorted);
	size_t *ranks = xcalloc(count, sizeof *ranks); /* doubled, so that mean ranks are whole */
	size_t kept = 0, positive = 0;

	for (size_t i = 0; i < count; i++)
		if (fabs(differences[i]) > rounding_error)
			sorted[kept++] = differences[i];
	qsort(sorted, kept, sizeof *sorted, compare_sizes);
	for (size_t first = 0, end = 0; first < kept; first = end) {
		while (end < kept && fabs(sorted[end]) - fabs(sorted[first]) <= rounding_error)
			end++;
		for (size_t i = first; i < end; i++) {
			ranks[i] = first + 1 + end;
			positive += sorted[i] > 0 ? ranks[i] : 0;
		}
	}

	size_t smaller = MIN(positive, kept * (kept + 1) - positive);
	double tail = kept <= MOST_EXACT_DIFFERENCES ? exact_tail(ranks, kept, smaller)
						     : normal_tail(ranks, kept, smaller);

	free(sorted);
	free(ranks);
	return fmin(2 * tail, 1);
}

void holm_adjust(double *p_values, size_t count)
{
	double *sorted = xcalloc(count, sizeof *sorted);
	size_t tests = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(p_values[i]))
			sorted[tests++] = p_values[i];
	qsort(sorted, tests, sizeof *sorted, compare_numbers);
	for (size_t i = 0; i < count; i++) {
		double own = p_values[i];

		for (size_t place = 0; place < tests && sorted[place] <= own; place++)
			p_values[i] =
				fmax(p_values[i], fmin((double)(tests - place) * sorted[place], 1));
	}
	free(sorted);
}

double vargha_delaney_a12(const double *first, const double *second, size_t count)
{
	double wins = 0;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			wins += fabs(first[i] - second[j]) <= rounding_error ? 0.5
									     : first[i] > second[j];
	return count ? wins / (double)(count * count) : NAN;
}
