#include "check.h"

#include "sooner/triage.h"

struct problem {
	struct sparse_matrix targets;
	double *seconds;
};

static struct problem made_problem(uint64_t seed, size_t targets, size_t tests, double density,
				   struct arena *arena)
{
	double *seconds = arena_array(arena, tests, sizeof *seconds);
	struct sparse_builder builder = { 0 };
	struct rng rng = { seed };

	for (uint32_t test = 0; test < tests; test++) {
		seconds[test] = 1 + (double)rng_below(&rng, 4);
		for (uint32_t target = 0; target < targets; target++)
			if (rng_unit(&rng) < density)
				sparse_add(&builder, target, test);
	}
	return (struct problem){ sparse_finish(&builder, targets, tests, arena), seconds };
}

/* INFINITY if the tests miss a target that could be reached. */
static double seconds_of(const struct problem *problem, const uint64_t *tests)
{
	double seconds = 0;

	for (size_t target = 0; target < problem->targets.row_count; target++) {
		size_t count = sparse_row_size(&problem->targets, target), hits = 0;

		for (size_t i = 0; i < count; i++)
			hits += bits_has(tests, sparse_row(&problem->targets, target)[i]);
		if (count && !hits)
			return INFINITY;
	}
	BITS_EACH (test, tests, bits_words(problem->targets.column_count))
		seconds += problem->seconds[test];
	return seconds;
}

static struct cover checked_cover(const struct problem *problem, struct arena *arena)
{
	struct cover cover = cover_of(&problem->targets, problem->seconds, arena);
	uint64_t *tests =
		arena_array(arena, bits_words(problem->targets.column_count), sizeof *tests);

	for (size_t i = 0; i < cover.count; i++)
		bits_set(tests, cover.tests[i]);
	assert_close(seconds_of(problem, tests), cover.seconds);
	return cover;
}

TEST(a_small_cover_is_the_best_of_all_subsets)
{
	enum { TESTS = 10 };

	for (uint64_t seed = 0; seed < 200; seed++) {
		struct arena arena = { 0 };
		struct problem problem = made_problem(seed, seed % 25, TESTS, 0.3, &arena);
		struct cover cover = checked_cover(&problem, &arena);
		double best = INFINITY;

		for (uint64_t subset = 0; subset < 1 << TESTS; subset++)
			best = fmin(best, seconds_of(&problem, &subset));
		assert_true(cover.is_exact);
		assert_close(cover.seconds, best);
		arena_release(&arena);
	}
}

TEST(a_hard_cover_is_whole_and_does_not_claim_to_be_exact)
{
	struct arena arena = { 0 };
	struct problem problem = made_problem(1, 600, 1000, 0.03, &arena);

	assert_false(checked_cover(&problem, &arena).is_exact);
	arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_small_cover_is_the_best_of_all_subsets),
		cmocka_unit_test(a_hard_cover_is_whole_and_does_not_claim_to_be_exact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
