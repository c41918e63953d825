/* The strategies of coverage, and what every strategy in the table promises. */
#include "made_history.h"

static const struct history no_past;

/* Changed and deleted units come first among all units. */
static struct unit_counts random_counts(struct rng *rng, size_t test_count, size_t unit_count)
{
	uint32_t *changed = arena_array(&arena, test_count, sizeof *changed);
	uint32_t *unchanged = arena_array(&arena, test_count, sizeof *unchanged);
	double *diversity = arena_array(&arena, test_count, sizeof *diversity);
	struct sparse_builder all = { 0 }, churned = { 0 };

	for (uint32_t test = 0; test < test_count; test++) {
		for (uint32_t unit = 0; unit < unit_count; unit++) {
			if (rng_below(rng, 3))
				continue;
			sparse_add(&all, test, unit);
			if (unit < unit_count / 3)
				sparse_add(&churned, test, unit);
			(unit < unit_count / 3 ? changed : unchanged)[test]++;
		}
		diversity[test] = changed[test] * rng_unit(rng);
	}
	return (struct unit_counts){
		.changed = changed,
		.deleted = arena_array(&arena, test_count, sizeof(uint32_t)),
		.unchanged = unchanged,
		.diversity = diversity,
		.churned_units = sparse_finish(&churned, test_count, unit_count, &arena),
		.all_units = sparse_finish(&all, test_count, unit_count, &arena),
	};
}

TEST(counts_give_the_orders_worked_on_paper)
{
	struct rank_input in = input_of(&no_past, 5, NULL);
	struct unit_counts counts = {
		.changed = (const uint32_t[]){ 0, 2, 1, 0, 1 },
		.deleted = (const uint32_t[]){ 0, 0, 1, 0, 0 },
		.unchanged = (const uint32_t[]){ 0, 6, 2, 3, 0 },
		.diversity = (const double[]){ 0, 0.2, 0.5, 0, 0.9 },
	};

	in.counts = &counts;
	assert_string_equal(order_by("total", &in, &no_past), "12340");
	assert_string_equal(order_by("churn", &in, &no_past), "42103");
	assert_string_equal(order_by("unchanged", &in, &no_past), "31204");
	assert_string_equal(order_by("combined", &in, &no_past), "12430");
	assert_string_equal(order_by("combined-tk", &in, &no_past), "24130");
	assert_close(ranked_by("churn", &in, &no_past).score[1], 2.0 / 8);
	assert_close(ranked_by("churn", &in, &no_past).score[0], 0);
	assert_close(ranked_by("churn-tk", &in, &no_past).score[2], 1.5 / 3.5);
	assert_close(ranked_by("unchanged-tk", &in, &no_past).score[1], 6 / 6.2);
}

/* One round by the definition, among the tests that may run. Returns how many it placed. */
static size_t slow_round(uint32_t *order, const bool *may_run, const struct sparse_matrix *units)
{
	bool *covered = arena_array(&arena, units->column_count, sizeof *covered);

	for (size_t count = 0;; count++) {
		size_t best = 0, best_gain = 0;

		for (size_t test = 0; test < units->row_count; test++) {
			size_t gain = 0;

			for (size_t i = 0; may_run[test] && i < sparse_row_size(units, test); i++)
				gain += !covered[sparse_row(units, test)[i]];
			if (gain > best_gain) {
				best = test;
				best_gain = gain;
			}
		}
		if (!best_gain)
			return count;
		order[count] = (uint32_t)best;
		for (size_t i = 0; i < sparse_row_size(units, best); i++)
			covered[sparse_row(units, best)[i]] = true;
	}
}

/*
 * As the manual has it, for tests that all differ once there are over 5,000. Returns how many tests
 * cover anything.
 */
static size_t slow_additional(uint32_t *order, const struct sparse_matrix *units)
{
	size_t total = units->row_count, count = 0, length = 0;
	bool *placed = arena_array(&arena, total, sizeof *placed);
	bool *may_run = arena_array(&arena, total, sizeof *may_run);
	double *size = arena_array(&arena, total, sizeof *size);
	uint32_t *by_size = arena_array(&arena, total, sizeof *by_size);

	for (size_t test = 0; test < total; test++)
		size[test] = (double)sparse_row_size(units, test);
	order_by_score(by_size, size, NULL, total);
	do {
		size_t room = total > 5000 && count >= 500 ? MAX(8 * length, 256) : total;

		for (size_t i = 0; i < total; i++)
			room -= may_run[by_size[i]] = room && !placed[by_size[i]];
		for (size_t left = length = slow_round(order + count, may_run, units); left; left--)
			placed[order[count++]] = true;
	} while (length);
	return count;
}

TEST(additional_matches_the_slow_definition)
{
	enum { TESTS = 140 }; /* more than two words of a bit set */

	for (uint64_t seed = 0; seed < 200; seed++) {
		struct rng rng = { seed };
		struct unit_counts counts =
			random_counts(&rng, TESTS, seed % 2 ? 1 + seed % 24 : 1 + seed);
		struct rank_input in = input_of(&no_past, TESTS, NULL);
		uint32_t wanted[TESTS];
		size_t count = slow_additional(wanted, &counts.all_units);

		in.counts = &counts;
		assert_memory_equal(ranked_by("additional", &in, &no_past).order, wanted,
				    count * sizeof *wanted);

		count = slow_additional(wanted, &counts.churned_units);
		memcpy(wanted + count, ranked_by("combined", &in, &no_past).order + count,
		       (TESTS - count) * sizeof *wanted);
		assert_memory_equal(ranked_by("additional-churn", &in, &no_past).order, wanted,
				    sizeof wanted);
	}
}

/* Each test covers the units of the bits of a number of its own, so no two are alike. */
static struct unit_counts distinct_counts(uint32_t test_count)
{
	struct sparse_builder all = { 0 };

	for (uint32_t test = 0; test < test_count; test++)
		for (uint32_t bit = 0; bit < 16; bit++)
			if ((test + 1) * 40503 >> bit & 1)
				sparse_add(&all, test, bit * 20);
	return (struct unit_counts){ .all_units = sparse_finish(&all, test_count, 320, &arena) };
}

TEST(additional_approximates_only_past_5000_tests_and_500_places)
{
	for (uint32_t count = 5000; count <= 5001; count++) {
		struct unit_counts counts = distinct_counts(count);
		struct rank_input in = input_of(&no_past, count, NULL);
		uint32_t *wanted = arena_array(&arena, count, sizeof *wanted);

		in.counts = &counts;

		struct rank_output out = ranked_by("additional", &in, &no_past);

		assert_int_equal(slow_additional(wanted, &counts.all_units), count);
		assert_memory_equal(out.order, wanted, count * sizeof *wanted);
		if (count == 5000)
			assert_int_equal(out.approximate_after, 0);
		else
			assert_in_range(out.approximate_after, 500, 515);
	}
}

TEST(additional_stays_exact_on_many_tests_of_few_kinds)
{
	struct rng rng = { 1 };
	struct unit_counts counts = random_counts(&rng, 6000, 7);
	struct rank_input in = input_of(&no_past, 6000, NULL);

	in.counts = &counts;
	assert_int_equal(ranked_by("additional", &in, &no_past).approximate_after, 0);
}

TEST(a_cancelled_ranking_fails)
{
	struct unit_counts counts = distinct_counts(10);
	struct rank_input in = input_of(&no_past, 10, NULL);
	struct progress progress = { .cancelled = true };
	struct rank_output out;
	struct error err;

	in.counts = &counts;
	assert_int_equal(strategy_rank(&out, strategy_named("additional"), &in, &no_past, &arena,
				       &progress, &err),
			 -1);
	assert_int_equal(err.kind, ERR_CANCELLED);
}

TEST(baselines_order_by_suite_duration_and_seed)
{
	struct rank_input in = input_of(&no_past, 8, (const double[]){ 3, 1, 2, 1, 9, 8, 7, 6 });
	const char *shuffled = order_by("random", &in, &no_past);

	assert_string_equal(order_by("given", &in, &no_past), "01234567");
	assert_string_equal(order_by("fastest", &in, &no_past), "13207654");
	set("seed", "2");
	assert_string_not_equal(order_by("random", &in, &no_past), shuffled);
}

TEST(a_strategy_without_its_input_sees_ties)
{
	struct rank_input in = input_of(&no_past, 6, NULL);

	for (size_t i = 0; i < strategy_count; i++) {
		if (!strategy_table[i]->is_random)
			assert_string_equal(order_by(strategy_table[i]->name, &in, &no_past),
					    "012345");
	}
}

static void assert_permutation(const uint32_t *order, size_t count)
{
	bool *seen = arena_array(&arena, count, sizeof *seen);

	for (size_t i = 0; i < count; i++) {
		assert_true(order[i] < count && !seen[order[i]]);
		seen[order[i]] = true;
	}
}

static char any_mark(size_t cycle, size_t test)
{
	return "FF...rs--"[hash_combine(cycle, test) % 9];
}

static void check_promises(const struct strategy *strategy, const struct rank_input *in,
			   const struct history *past)
{
	size_t count = in->test_count;
	struct rank_output out = ranked_by(strategy->name, in, past);
	struct schedule *schedule = schedule_new(strategy, in, past, out.order, count);
	uint32_t *run = arena_array(&arena, count, sizeof *run);

	assert_permutation(out.order, count);
	assert_memory_equal(ranked_by(strategy->name, in, past).order, out.order,
			    count * sizeof *run);
	for (size_t i = 0; i < count; i++) {
		run[i] = schedule_next(schedule);
		schedule_report(schedule, run[i], (enum verdict)(hash_combine(i, count) % 3));
	}
	assert_int_equal(schedule_next(schedule), NO_INDEX);
	schedule_free(schedule);
	assert_permutation(run, count);
	assert_memory_equal(run, out.order,
			    (strategy->reorders ? MIN(count, 1) : count) * sizeof *run);
}

TEST(every_order_holds_each_test_once_and_repeats)
{
	for (size_t count = 0; count < 40; count += 1 + count / 2) {
		struct rng rng = { count };
		struct history past = history_by(any_mark, 1 + count % 7, 1 + rng_below(&rng, 30));
		struct unit_counts counts = random_counts(&rng, count, 12);
		struct rank_input in = input_of(&past, count, NULL);

		in.counts = &counts;
		in.budget_seconds = count % 2 ? 0 : INFINITY;
		set("select", count % 3 ? "all" : "bloom");
		set("codynaq.base", count % 2 ? "retecs" : "");
		set("codynaq.size", "4");
		for (size_t i = 0; i < strategy_count; i++)
			check_promises(strategy_table[i], &in, &past);
	}
}

TEST(the_table_names_real_settings_and_suggests_names)
{
	const struct strategy *found;
	struct error err;

	for (size_t i = 0; i < strategy_count; i++) {
		const struct strategy *strategy = strategy_table[i];

		assert_ptr_equal(strategy_named(strategy->name), strategy);
		assert_true(*strategy->summary && *strategy->formula);
		for (const char *const *key = strategy->settings; key && *key; key++)
			assert_non_null(setting_find(*key));
	}
	assert_int_equal(strategy_find(&found, "rockit", &err), -1);
	assert_int_equal(err.kind, ERR_USAGE);
	assert_contains(err.text, "'rocket'");
	assert_int_equal(strategy_find(&found, "zzzzzzzzzzzz", &err), -1);
	assert_contains(err.text, "codynaq-flexi");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(counts_give_the_orders_worked_on_paper),
		CASE(additional_matches_the_slow_definition),
		CASE(additional_approximates_only_past_5000_tests_and_500_places),
		CASE(additional_stays_exact_on_many_tests_of_few_kinds),
		CASE(a_cancelled_ranking_fails),
		CASE(baselines_order_by_suite_duration_and_seed),
		CASE(a_strategy_without_its_input_sees_ties),
		CASE(every_order_holds_each_test_once_and_repeats),
		CASE(the_table_names_real_settings_and_suggests_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
