/* Unless a test says otherwise, the expected values are those of SciPy 1.10.1's scipy.stats. */
#include "check.h"

#include "sooner/statistics.h"

/* Darwin's differences in height between crossed and self-fertilised maize. */
static const double maize[] = { 6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75 };

/* wilcoxon(values, method="exact") */
TEST(wilcoxon_is_exact_up_to_fifty_differences)
{
	double fifty[50];

	for (int i = 0; i < 50; i++)
		fifty[i] = i % 3 ? i + 1 : -(i + 1);
	assert_close(wilcoxon_p(maize, COUNT_OF(maize)), 0.041259765625);
	assert_close(wilcoxon_p(fifty, COUNT_OF(fifty)), 0.03996834652842374);
}

/* permutation_test of the positive ranks' sum, over all signs, without the zeros. */
TEST(wilcoxon_drops_zeros_and_shares_ranks_despite_rounding)
{
	const double tied[] = { 0.1,  0.2 - 0.3, 0.2, 0.3 - 0.1,       0,  0.3,
				-0.2, 0.4,	 0.4, 0.1 + 0.2 - 0.3, 0.5 };
	const double zeros[] = { 0, 0, 0 };

	assert_close(wilcoxon_p(tied, COUNT_OF(tied)), 0.05078125);
	assert_close(wilcoxon_p(zeros, COUNT_OF(zeros)), 1);
}

/* wilcoxon(values, method="approx"), and t.ppf(0.975, 79) * sem(values) */
TEST(a_large_sample_with_ties)
{
	double values[80];

	for (int i = 0; i < 80; i++)
		values[i] = i * 7 % 11 - 4;
	assert_close(wilcoxon_p(values, COUNT_OF(values)), 0.01219151004275353);
	assert_within(mean_margin(values, COUNT_OF(values)), 0.7093589118078258, 1e-7);
}

/* t.ppf(0.975, n - 1) * sem(maize[:n]) */
TEST(the_interval_for_odd_and_even_counts)
{
	assert_true(isnan(mean_margin(maize, 1)));
	assert_within(mean_margin(maize, 2), 12.706204736432095, 1e-7);
	assert_within(mean_margin(maize, 3), 10.342290025473474, 1e-7);
	assert_within(mean_margin(maize, 6), 7.808722656845755, 1e-7);
	assert_within(mean_margin(maize, 7), 7.719369322601789, 1e-7);
	assert_within(mean_margin(maize, 15), 20.90214001493181, 1e-7);
}

/* On paper: sorted, they are multiplied by 6, 5, 4, 3, 2 and 1, never fall, and stop at 1. */
TEST(holm_keeps_the_order_and_passes_over_unknowns)
{
	double p[] = { 0.04, NAN, 0.01, 0.6, 0.01, 0.035, 0.7 };
	const double adjusted[] = { 0.14, NAN, 0.06, 1, 0.06, 0.14, 1 };

	holm_adjust(p, COUNT_OF(p));
	for (size_t i = 0; i < COUNT_OF(p); i++)
		assert_true(isnan(adjusted[i]) ? isnan(p[i]) : fabs(p[i] - adjusted[i]) < 1e-12);
}

/* mannwhitneyu(first, second).statistic / 36 */
TEST(a12_counts_ties_half)
{
	const double first[] = { 3, 5, 5, 8, 9, 2 }, second[] = { 1, 5, 4, 8, 2, 2 };

	assert_close(vargha_delaney_a12(first, second, 6), 25.5 / 36);
	assert_close(vargha_delaney_a12(first, first, 6), 0.5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wilcoxon_is_exact_up_to_fifty_differences),
		cmocka_unit_test(wilcoxon_drops_zeros_and_shares_ranks_despite_rounding),
		cmocka_unit_test(a_large_sample_with_ties),
		cmocka_unit_test(the_interval_for_odd_and_even_counts),
		cmocka_unit_test(holm_keeps_the_order_and_passes_over_unknowns),
		cmocka_unit_test(a12_counts_ties_half),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
