#include "check.h"

#include "sooner/measure.h"

static const double seconds[] = { 1, 1, 2, 4 };

/* Faults found at positions 1 and 3 of 4: 1 - 4 / (4 * 2) + 1 / 8. Time left: 7.5 and 5 of 8. */
TEST(apfd_and_apfdc_on_paper)
{
	struct sparse_builder builder = { 0 };
	struct arena arena = { 0 };

	sparse_add(&builder, 0, 3);
	sparse_add(&builder, 0, 0);
	sparse_add(&builder, 2, 2);

	struct sparse_matrix faults = sparse_finish(&builder, 3, 4, &arena);
	struct curve curve =
		curve_of_targets((uint32_t[]){ 0, 1, 2, 3 }, 4, seconds, &faults, &arena);

	assert_close(curve.area, 0.625);
	assert_close(curve.time_area, (7.5 + 5) / 2 / 8);
	curve = curve_of_targets((uint32_t[]){ 1, 2, 3, 0 }, 4, seconds, &faults, &arena);
	assert_int_equal(curve_first_gain(&curve), 1);
	arena_release(&arena);
}

enum { TESTS = 70, LINES = 150 };

static struct file_coverage random_file(bool covers[TESTS][LINES], struct rng *rng,
					struct arena *arena)
{
	struct line_hits hits = { 0 };

	for (uint32_t test = 0; test < TESTS; test++)
		for (uint32_t line = 1; line < LINES; line++)
			if ((covers[test][line] =
				     line % 3 ? covers[test][line - 1] : rng_unit(rng) < 0.04))
				line_hits_add(&hits, test, &line, 1);
	line_hits_add(&hits, NO_INDEX, (uint32_t[]){ 1, LINES + 5 }, 2);

	struct file_coverage file = coverage_pack(&hits, "a.c", arena);

	line_hits_release(&hits);
	return file;
}

TEST(a_test_keeps_one_row_in_whatever_order_tests_come)
{
	const uint32_t tests[] = { 2, 2, 5, NO_INDEX, 2, 3, 5, NO_INDEX, 3, 9 };
	const uint64_t expected[][2] = {
		{ 2, 0x13 }, { 5, 0x44 }, { NO_INDEX, 0x88 }, { 3, 0x120 }, { 9, 0x200 },
	};
	struct line_hits hits = { 0 };

	for (uint32_t line = 0; line < 10; line++)
		line_hits_add(&hits, tests[line], &line, 1);
	assert_int_equal(hits.rows.count, 5);
	for (size_t r = 0; r < hits.rows.count; r++) {
		assert_int_equal(hits.rows.items[r].test, expected[r][0]);
		assert_int_equal(hits.rows.items[r].lines[0], expected[r][1]);
	}
	line_hits_release(&hits);
}

TEST(covprofit_equals_a_plain_count_of_lines)
{
	for (uint64_t seed = 0; seed < 30; seed++) {
		struct rng rng = { seed };
		struct arena arena = { 0 };
		bool covers[TESTS][LINES] = { 0 }, seen[LINES] = { 0 };
		struct file_coverage file = random_file(covers, &rng, &arena);
		double value[LINES + 6] = { 0 }, times[TESTS], reached = 0, rank_sum = 0;
		uint32_t order[TESTS];

		for (size_t line = 0; line < file.line_count; line++)
			if (file.group_of_line[line] != NO_INDEX)
				value[file.group_of_line[line]]++;
		for (uint32_t test = 0; test < TESTS; test++)
			order[test] = test, times[test] = 2;
		rng_shuffle(&rng, order, TESTS);

		struct line_values values = { &file, 1, (const double *[]){ value } };
		struct curve curve = curve_of_lines(order, TESTS, times, &values, &arena);

		for (size_t i = 0; i < TESTS; i++) {
			for (size_t line = 0; line < LINES; line++)
				if (covers[order[i]][line] && !seen[line])
					seen[line] = true, reached++, rank_sum += (double)i + 1;
			assert_close(curve.share[i] * curve.total, reached);
		}
		assert_close(curve.area, 1 - rank_sum / (TESTS * reached) + 0.5 / TESTS);
		assert_close(curve.time_area, curve.area);
		assert_true(file.group_count < LINES / 2);
		arena_release(&arena);
	}
}

TEST(budgets_read_back_what_they_print)
{
	const char *good[] = { "90s", "20m", "250ms", "25%", "50tests", "95%cov" };
	const char *bad[] = { "", "90", "120%", "1.5tests", "-1s", "1e3%", "fast" };
	struct budget budget;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(good); i++) {
		assert_int_equal(budget_parse(&budget, good[i], &err), 0);
		assert_string_equal(budget_text(budget).text, good[i]);
	}
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_int_equal(budget_parse(&budget, bad[i], &err), -1);
	assert_close(budget_seconds((struct budget){ BUDGET_TIME_SHARE, 0.25 }, 80), 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(apfd_and_apfdc_on_paper),
		cmocka_unit_test(a_test_keeps_one_row_in_whatever_order_tests_come),
		cmocka_unit_test(covprofit_equals_a_plain_count_of_lines),
		cmocka_unit_test(budgets_read_back_what_they_print),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
