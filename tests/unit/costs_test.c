/* What selections and shards take on the clock. */
#include "check.h"

#include "sooner/triage.h"

enum { TEST_COUNT = 4 };

static struct arena arena;
static const char *const names[] = { "a1", "b1", "a2", "b2" };
static const uint32_t all[] = { 0, 1, 2, 3 };

/* Two files, each of which takes 10 seconds to wake, and has two tests of 2 seconds. */
static struct test_costs two_files(double parallelism)
{
	static const uint32_t in_a[] = { 0, 2 }, in_b[] = { 1, 3 };
	static const struct test_set groups[] = { { "a", in_a, 2, 10 }, { "b", in_b, 2, 10 } };
	static const double seconds[] = { 2, 2, 2, 2 };
	struct session session = { 5, 0, parallelism, groups, COUNT_OF(groups), NULL };
	struct cycle cycle = { .name = "run", .session = &session };

	return costs_estimate(&(struct history){ names, TEST_COUNT, &cycle, 1 }, all, seconds,
			      TEST_COUNT, &arena);
}

static void total_has_start_up_wakes_and_jobs(void **state)
{
	(void)state;
	assert_true(two_files(NAN).total_seconds == 5 + 20 + 8);
	assert_true(two_files(2).total_seconds == 5 + 20 + 4);
}

static void selection_pays_once_for_each_group(void **state)
{
	static const bool wanted[] = { true, true, true, true };
	static const uint8_t no_rules[TEST_COUNT];
	struct candidates candidates = { .count = TEST_COUNT,
					 .order = all,
					 .wanted = wanted,
					 .costs = two_files(1),
					 .rule_outcomes = { .by_test = no_rules } };
	static const struct budget budgets[] = { { BUDGET_SECONDS, 25 },
						 { BUDGET_TIME_SHARE, 0.25 } };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(budgets); i++) {
		struct test_selection selection =
			candidates_select(&candidates, budgets[i], &arena);

		assert_int_equal(selection.count, 2);
		assert_true(selection.selected[0] && selection.selected[2]);
		assert_true(selection.seconds == 5 + 10 + 4);
	}
}

static void shards_keep_a_group_together(void **state)
{
	struct test_costs costs = two_files(1);
	bool mine[TEST_COUNT];

	(void)state;
	shard_deal(mine, all, TEST_COUNT, names, &costs, (struct shard){ 1, 2 });
	assert_true(mine[0] == mine[2] && mine[1] == mine[3] && mine[0] != mine[1]);
}

static void collected_durations_shrink_like_those_timed_both_ways(void **state)
{
	static const struct test_run slow[] = { { .test = 0, .seconds = 4 },
						{ .test = 1, .seconds = 8 } };
	static const struct test_run plain[] = { { .test = 0, .seconds = 1 } };
	static const struct cycle cycles[] = {
		{ .name = COLLECTED_CYCLE_PREFIX "1", .runs = slow, .run_count = 2 },
		{ .name = "run", .runs = plain, .run_count = 1 }
	};
	const double *seconds =
		durations_estimate(&(struct history){ names, 2, cycles, 2 }, &arena);

	(void)state;
	assert_true(seconds[0] == 1 && seconds[1] == 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(total_has_start_up_wakes_and_jobs),
		cmocka_unit_test(selection_pays_once_for_each_group),
		cmocka_unit_test(shards_keep_a_group_together),
		cmocka_unit_test(collected_durations_shrink_like_those_timed_both_ways),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	arena_release(&arena);
	return failures;
}
