/* The strategies that learn from past cycles. */
#include "made_history.h"

#include "sooner/blend.h"
#include "strategy/network.h"
#include "strategy/retecs.h"

static struct rank_output ranked_after(const char *name, const char *words, const double *seconds)
{
	struct history past = history_of(words, seconds);
	struct rank_input in = input_of(&past, past.test_count, seconds);

	return ranked_by(name, &in, &past);
}

static const char *order_after(const char *name, const char *words)
{
	return digits(ranked_after(name, words, NULL).order, strcspn(words, " "));
}

static const char *wanted_after(const char *words)
{
	struct rank_output out = ranked_after("given", words, NULL);
	char *marks = arena_strndup(&arena, words, strcspn(words, " "));

	for (size_t test = 0; marks[test]; test++)
		marks[test] = out.wanted[test] ? 'y' : 'n';
	return marks;
}

/* The order in which the tests run, when they end as the marks say. */
static const char *run_after(const char *name, const char *words, const char *marks)
{
	struct history past = history_of(words, NULL);
	struct rank_input in = input_of(&past, past.test_count, NULL);
	uint32_t *order = ranked_by(name, &in, &past).order;
	struct schedule *schedule =
		schedule_new(strategy_named(name), &in, &past, order, in.test_count);

	for (size_t i = 0; i < in.test_count; i++) {
		order[i] = schedule_next(schedule);
		schedule_report(schedule, order[i],
				marks[order[i]] == 'F' ? VERDICT_FAIL : VERDICT_PASS);
	}
	schedule_free(schedule);
	return digits(order, in.test_count);
}

TEST(recent_puts_the_latest_failure_first)
{
	assert_string_equal(order_after("recent", ".FF. ..-F .F-s"), "1320");
}

TEST(rocket_weighs_the_last_runs)
{
	static const char words[] = "F.F- F..- F..- F..- F.F- ..s- .F.-";
	struct rank_output out = ranked_after("rocket", words, NULL);

	assert_close(out.score[0], -0.7 - 0.2 + 0.3);
	assert_close(out.score[1], 0.7 - 0.2 - 0.3);
	assert_close(out.score[2], -0.7 + 0.2 - 0.3);
	assert_string_equal(digits(out.order, 4), "1302");
	set("rocket.window", "0");
	assert_close(ranked_after("rocket", words, NULL).score[0], -0.7 - 0.2 + 0.5);
	set("rocket.window", "1");
	assert_close(ranked_after("rocket", words, NULL).score[0], -0.7);
	assert_close(ranked_after("rocket-ema", "F .", NULL).score[0], -0.7 + 0.3 * 0.7);
}

TEST(rocket_prefers_short_tests_and_puts_overlong_ones_last)
{
	struct history past = history_of("F..", NULL);
	struct rank_input in = input_of(&past, 3, (const double[]){ 9, 2, 1 });

	assert_string_equal(order_by("rocket", &in, &past), "021");
	in.budget_seconds = 8;
	assert_string_equal(order_by("rocket", &in, &past), "210");
	assert_string_equal(order_by("rocket-ema", &in, &past), "210");
}

TEST(windows_pick_new_failed_and_unrun_tests)
{
	static const char words[] = "F...- .F.-- ..--- ..s--";

	set("windows.failure", "3");
	set("windows.execution", "3");
	assert_string_equal(order_after("windows", words), "13402");
	assert_string_equal(wanted_after(words), "yyyyy");
	set("select", "windows");
	assert_string_equal(wanted_after(words), "nynyy");
}

TEST(windows_count_time_where_cycles_have_dates)
{
	struct history past = history_of(".F. ..F ...", NULL);
	struct rank_input in = input_of(&past, 3, NULL);

	set("windows.failure", "90m");
	assert_string_equal(order_by("windows", &in, &past), "120");
	date_cycles(&past, 3600);
	assert_string_equal(order_by("windows", &in, &past), "201");
	in.now = past.cycles[2].started + 3600;
	assert_string_equal(order_by("windows", &in, &past), "012");
}

TEST(bloom_caches_a_second_failure)
{
	static const char words[] = ".FF- ..F-";

	assert_string_equal(order_after("bloom", words), "2130");
	set("select", "bloom");
	assert_string_equal(wanted_after(words), "nnyy");
}

TEST(a_small_bloom_filter_errs_as_often_as_it_says)
{
	enum { TESTS = 2000 };
	struct bloom bloom;
	double expected = 0, mistaken = 0;

	set("bloom.bits", "4096");
	bloom_init(&bloom, &settings, TESTS, &arena);
	for (uint32_t test = 0; test < TESTS; test++) {
		expected += bloom_false_positive_rate(&bloom);
		bloom_note_failure(&bloom, test, test);
		mistaken += bloom_is_cached(&bloom, test);
	}
	assert_true(expected > 200);
	assert_within(mistaken, expected, 3 * sqrt(expected));
}

TEST(sorting_and_weighting_count_a_missing_verdict_as_a_failure)
{
	static const char words[] = "...- .F.- .F.- .F.- F.-.";
	struct rank_output out = ranked_after("weighting", words, (const double[]){ 1, 5, 10, 9 });

	assert_string_equal(order_after("sorting", words), "0132");
	assert_close(out.score[0], (2 + 0 + 1) / 6.0);
	assert_close(out.score[1], (1 + 0 + 3) / 6.0);
	assert_close(out.score[2], (0 + 2 + 0) / 6.0);
	assert_close(out.score[3], (0 + 0 + 3) / 6.0);
}

static void assert_rewards(enum reward kind, const double *wanted)
{
	struct cycle_results results = { history_of(".F.F.F", NULL).cycles->runs, .count = 6,
					 .ran_count = 5 };
	double *rewards = retecs_rewards(&results, kind, REWARD_TEST);

	assert_memory_equal(rewards, wanted, results.count * sizeof *wanted);
	free(rewards);
}

TEST(rewards_follow_the_paper)
{
	assert_rewards(REWARD_COUNT, (const double[]){ 2, 2, 2, 2, 2, 2 });
	assert_rewards(REWARD_DEFAULT, (const double[]){ 0, 1, 0, 1, 0, 0 });
	assert_rewards(REWARD_RANK, (const double[]){ 0, 2, 1, 2, 2, 0 });
}

TEST(the_gradient_matches_finite_differences)
{
	const double input[NETWORK_INPUTS] = { 0.3, 0.9, 1, 0, 1, 1 }, target = 0.25, nudge = 1e-6;
	double gradient[NETWORK_SIZE] = { 0 }, length = 0;
	struct network network;

	network_init(&network, &(struct rng){ 7 });
	network_add_gradient(gradient, &network, input, target);
	for (size_t i = 0; i < NETWORK_SIZE; i++) {
		double loss[2];

		for (int side = 0; side < 2; side++) {
			struct network moved = network;

			moved.weight[i] += side ? nudge : -nudge;

			double output = network_output(&moved, input);

			loss[side] = -target * log(output) - (1 - target) * log(1 - output);
		}
		assert_within(gradient[i], (loss[1] - loss[0]) / (2 * nudge), 1e-7);
		length += fabs(gradient[i]);
	}
	assert_true(length > 0.1);
}

/* A test fails every other cycle, so the one that has just passed is the one to run. */
static char alternating(size_t cycle, size_t test)
{
	return "F."[(cycle + test) % 2];
}

TEST(learners_find_a_pattern_that_fixed_rules_get_backwards)
{
	static const char *const learners[] = { "retecs", "retecs-tableau", "blend" };
	enum { CYCLES = 200, TESTS = 40 };
	struct history past = history_by(alternating, CYCLES, TESTS);
	struct rank_input in = input_of(&past, TESTS, NULL);

	assert_int_equal(alternating(CYCLES, ranked_by("rocket", &in, &past).order[0]), '.');
	for (size_t i = 0; i < COUNT_OF(learners); i++) {
		size_t early_failures = 0;

		for (settings.seed = 1; settings.seed <= 5; settings.seed++) {
			const uint32_t *order = ranked_by(learners[i], &in, &past).order;

			for (size_t place = 0; place < TESTS / 2; place++)
				early_failures += alternating(CYCLES, order[place]) == 'F';
		}
		/* Of 100, chance gives 50. The tableau keeps exploring with one test in ten. */
		assert_in_range(early_failures, 80, 100);
	}
}

/* Test 0 fails together with 4, and test 2 alone. */
static const char pairs[] = "F...F ..F.. F...F .....";

TEST(codynaq_follows_the_verdicts)
{
	assert_string_equal(run_after("codynaq", pairs, "F...F"), "04123");
	assert_string_equal(run_after("codynaq", pairs, "..F.."), "02143");
	set("history.cycles", "1");
	assert_string_equal(run_after("codynaq", pairs, "F...F"), "01234");
}

TEST(codynaq_reorders_only_its_dispatch_queue)
{
	set("codynaq.size", "3");
	set("codynaq.threshold", "3");
	assert_string_equal(run_after("codynaq-double", pairs, "F...F"), "01234");
	assert_string_equal(run_after("codynaq-flexi", pairs, "F...F"), "03421");
}

TEST(codynaq_starts_from_any_other_strategy)
{
	struct history past = history_of(pairs, NULL);
	struct ranker *ranker;
	struct error err;

	set("codynaq.base", "recent");
	assert_string_equal(order_after("codynaq", pairs), "04213");
	set("codynaq.base", "churn");
	assert_true(strategy_needs(strategy_named("codynaq"), &settings) & NEEDS_ALL_UNITS);
	set("codynaq.base", "codynaq-flexi");
	assert_int_equal(ranker_new(&ranker, strategy_named("codynaq"), &settings, &past, &err),
			 -1);
	assert_int_equal(err.kind, ERR_USAGE);
}

TEST(blend_runs_new_and_just_failed_tests_first)
{
	struct rank_output out = ranked_after("blend", "s.F.- s...- s..F-", NULL);
	double total = 0;

	assert_string_equal(digits(out.order, 5), "34201");
	for (size_t test = 0; test < 5; test++)
		total += blend_predictions(&out)[test].chance;
	assert_close(total, 1);
	assert_int_equal(blend_predictions(&out)[2].runs, 3);
	assert_int_equal(blend_predictions(&out)[2].failures, 1);
	assert_int_equal(blend_predictions(&out)[2].passes_since_failure, 2);
}

TEST(blend_divides_by_a_power_of_the_duration)
{
	const double seconds[] = { 400, 1 };

	set("blend.cost", "0");
	assert_int_equal(ranked_after("blend", "F.", seconds).order[0], 0);
	assert_close(ranked_after("blend", "..", seconds).score[0], 0.5);
	set("blend.cost", "1");
	assert_int_equal(ranked_after("blend", "F.", seconds).order[0], 1);
	assert_close(ranked_after("blend", "..", seconds).score[0], 0.5 / 400);
}

TEST(blend_moves_tests_with_similar_names)
{
	assert_string_equal(run_after("blend", "......", "FFFFFF"), "012345");
	assert_memory_equal(run_after("blend", "......", "......"), "05", 2);
}

/* Two groups take turns to fail. Their tests lie too far apart to be similar by name. */
static char two_groups(size_t cycle, size_t test)
{
	return test % 20 == 0 && test / 20 % 2 == hash_combine(cycle, 0) % 2 ? 'F' : '.';
}

TEST(blend_moves_tests_that_failed_together)
{
	struct history past = history_by(two_groups, 60, 80);
	struct rank_input in = input_of(&past, 80, NULL);
	const uint32_t *order = ranked_by("blend", &in, &past).order;

	for (enum verdict verdict = VERDICT_PASS; verdict <= VERDICT_FAIL; verdict++) {
		struct schedule *schedule =
			schedule_new(strategy_named("blend"), &in, &past, order, in.test_count);
		uint32_t first = schedule_next(schedule);

		schedule_report(schedule, first, verdict);
		assert_int_equal(schedule_next(schedule) == first + 40, verdict == VERDICT_FAIL);
		schedule_free(schedule);
	}
}

static char one_failure(size_t cycle, size_t test)
{
	return cycle == test ? 'F' : '.';
}

static char broken_build(size_t cycle, size_t test)
{
	return cycle == 0 || cycle == test ? 'F' : '.';
}

static bool is_slow(const char *name, const struct history *history)
{
	return strategy_replays_slowly(strategy_named(name), &settings, history);
}

TEST(quadratic_reordering_is_foreseen)
{
	struct history small = history_by(broken_build, 100, 100);
	struct history large = history_by(one_failure, 5, 20000);
	struct history broken = history_by(broken_build, 5, 20000);

	for (size_t i = 0; i < strategy_count; i++) {
		const char *name = strategy_table[i]->name;
		bool is_codynaq = strcmp(name, "codynaq") == 0;

		assert_false(is_slow(name, &small));
		assert_int_equal(is_slow(name, &large), is_codynaq);
		assert_int_equal(is_slow(name, &broken), is_codynaq || strcmp(name, "blend") == 0);
	}
	set("codynaq.size", "10000");
	assert_true(is_slow("codynaq-double", &large));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(recent_puts_the_latest_failure_first),
		CASE(rocket_weighs_the_last_runs),
		CASE(rocket_prefers_short_tests_and_puts_overlong_ones_last),
		CASE(windows_pick_new_failed_and_unrun_tests),
		CASE(windows_count_time_where_cycles_have_dates),
		CASE(bloom_caches_a_second_failure),
		CASE(a_small_bloom_filter_errs_as_often_as_it_says),
		CASE(sorting_and_weighting_count_a_missing_verdict_as_a_failure),
		CASE(rewards_follow_the_paper),
		CASE(the_gradient_matches_finite_differences),
		CASE(learners_find_a_pattern_that_fixed_rules_get_backwards),
		CASE(codynaq_follows_the_verdicts),
		CASE(codynaq_reorders_only_its_dispatch_queue),
		CASE(codynaq_starts_from_any_other_strategy),
		CASE(blend_runs_new_and_just_failed_tests_first),
		CASE(blend_divides_by_a_power_of_the_duration),
		CASE(blend_moves_tests_with_similar_names),
		CASE(blend_moves_tests_that_failed_together),
		CASE(quadratic_reordering_is_foreseen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
