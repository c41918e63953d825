#include "made_history.h"

#include "sooner/replay.h"

static struct replay replay_of(const struct history *history, const char *first, const char *second,
			       const char *budget, size_t seed_count)
{
	const struct strategy *strategies[] = { strategy_named(first),
						second ? strategy_named(second) : NULL };
	struct replay_options options = { .settings = &settings,
					  .strategies = strategies,
					  .strategy_count = second ? 2 : 1,
					  .seed_count = seed_count,
					  .keeps_orders = true };
	struct replay replay;
	struct error err;

	if (budget)
		assert_int_equal(budget_parse(&options.budget, budget, &err), 0);
	assert_int_equal(replay_history(&replay, history, &options, &arena, NULL, &err), 0);
	return replay;
}

static const struct replay_score *score_of(const struct history *history, const char *name,
					   const char *budget)
{
	return replay_of(history, name, NULL, budget, 1).scores;
}

static const char *ran_in(const struct replay_score *score, size_t cycle)
{
	return digits(score->orders[cycle].runs, score->orders[cycle].ran_count);
}

TEST(measures_match_an_example_worked_on_paper)
{
	struct history history = history_of("....s .F.Fs", (const double[]){ 1, 2, 3, 4, 50 });
	struct replay replay = replay_of(&history, "given", NULL, NULL, 1);
	const double *mean = replay.scores->mean;

	assert_int_equal(replay.cycle_count, 2);
	assert_int_equal(replay.failing_count, 1);
	assert_true(isnan(replay.scores->by_cycle[REPLAY_APFD][0]));
	assert_close(mean[REPLAY_APFD], 1 - (2 + 4) / 8.0 + 1 / 8.0);
	assert_close(mean[REPLAY_APFDC], (0.8 + 0.2) / 2);
	assert_close(mean[REPLAY_NAPFD], mean[REPLAY_APFD]);
	assert_close(mean[REPLAY_FIRST_SECONDS], 3);
	assert_close(mean[REPLAY_FIRST_SHARE], 0.3);

	mean = score_of(&history, "given", "60%")->mean;
	assert_close(mean[REPLAY_NAPFD], 0.5 - 2 / 8.0 + 0.5 / 8);
	assert_close(mean[REPLAY_RECALL], 0.5);
	assert_close(mean[REPLAY_CAUGHT], 1);
	assert_close(mean[REPLAY_TIME_USED], 0.6);
}

TEST(a_budget_skips_what_does_not_fit_and_goes_on)
{
	struct history history = history_of("F...", (const double[]){ 0.1, 9, 0.2, 0.7 });

	assert_string_equal(ran_in(score_of(&history, "given", "1s"), 0), "023");
	assert_string_equal(ran_in(score_of(&history, "given", "2tests"), 0), "01");
	assert_string_equal(ran_in(score_of(&history, "given", "100%"), 0), "0123");
}

TEST(a_skipped_test_reveals_nothing_unless_asked)
{
	struct history history = history_of("F- FF", (const double[]){ 9, 1 });

	/* The selection keeps a test that it takes for new. */
	((struct test_run *)history.cycles[1].runs)[0].seconds = 1;
	set("select", "bloom");
	assert_int_equal(score_of(&history, "given", "3s")->orders[1].ran_count, 2);
	set("replay.reveal", "all");
	assert_string_equal(ran_in(score_of(&history, "given", "3s"), 1), "1");
}

TEST(no_strategy_beats_chance_on_noise)
{
	struct history history = history_by(noise, 150, 30);

	for (size_t i = 0; i < strategy_count; i++)
		assert_within(score_of(&history, strategy_table[i]->name, NULL)->mean[REPLAY_APFD],
			      0.5, 0.04);
}

/* Each cycle holds new tests, and lists the failing one first. */
static char failure_listed_first(size_t cycle, size_t test)
{
	return (char)(test / 8 != cycle ? '-' : test % 8 ? '.' : 'F');
}

TEST(ties_do_not_follow_the_stored_order)
{
	struct history history = history_by(failure_listed_first, 100, 800);

	assert_close(score_of(&history, "given", NULL)->mean[REPLAY_APFD], 1 - 0.5 / 8);
	assert_within(score_of(&history, "recent", NULL)->mean[REPLAY_APFD], 0.5, 0.1);
}

static char last_always_fails(size_t cycle, size_t test)
{
	(void)cycle;
	return test == 9 ? 'F' : '.';
}

TEST(gains_and_leads_are_against_the_same_cycles)
{
	struct history history = history_by(last_always_fails, 30, 10);
	struct replay replay = replay_of(&history, "given", "recent", NULL, 1);
	struct replay_lead lead = replay_lead(&replay, 1, 0, REPLAY_APFD);
	uint32_t league[2];

	assert_close(replay.scores[1].first_gain, 0.9);
	assert_close(replay.scores[1].last_gain, 0.9);
	assert_close(replay.scores[1].delayed, 0);
	assert_true(lead.is_clear && 0.8 < lead.low && lead.low <= lead.mean && lead.high < 0.91);
	assert_true(replay_lead(&replay, 1, 0, REPLAY_FIRST_SECONDS).low > 0);
	replay_league(league, &replay, REPLAY_FIRST_SECONDS);
	assert_string_equal(digits(league, 2), "10");

	history.cycle_count = 3;
	replay = replay_of(&history, "given", "recent", NULL, 1);
	assert_false(replay_lead(&replay, 1, 0, REPLAY_APFD).is_clear);

	history = history_by(noise, 100, 20);
	replay = replay_of(&history, "given", "recent", NULL, 1);
	assert_false(replay_lead(&replay, 1, 0, REPLAY_APFD).is_clear);
	assert_within(replay.scores[1].delayed, 0.475, 0.1);
}

TEST(several_seeds_give_their_mean_and_spread)
{
	struct history history = history_by(noise, 20, 10);
	const struct replay_score *both = replay_of(&history, "random", NULL, NULL, 2).scores;
	double first = score_of(&history, "random", NULL)->mean[REPLAY_APFD];

	set("seed", "2");

	double second = score_of(&history, "random", NULL)->mean[REPLAY_APFD];

	assert_true(first != second);
	assert_close(both->mean[REPLAY_APFD], (first + second) / 2);
	assert_close(both->spread[REPLAY_APFD], fabs(first - second) / sqrt(2));
}

TEST(overlapping_cycles_wait_for_each_other)
{
	struct history history = history_of("F... F... F...", NULL);

	date_cycles(&history, 1);
	assert_close(score_of(&history, "given", NULL)->by_cycle[REPLAY_FIRST_SECONDS][2], 1);
	set("replay.overlap", "true");
	assert_close(score_of(&history, "given", NULL)->by_cycle[REPLAY_FIRST_SECONDS][2],
		     8 - 2 + 1);
	date_cycles(&history, 100);
	assert_close(score_of(&history, "given", NULL)->by_cycle[REPLAY_FIRST_SECONDS][2], 1);
}

static char one_surprise(size_t cycle, size_t test)
{
	return cycle == 5 && test == 9 ? 'F' : '.';
}

TEST(one_shared_queue_can_starve_a_test_and_two_cannot)
{
	struct history history = history_by(one_surprise, 100, 10);
	const struct replay_score *scores;

	date_cycles(&history, 2);
	set("replay.overlap", "true");
	set("codynaq.size", "10");
	scores = replay_of(&history, "codynaq", "codynaq-double", NULL, 1).scores;
	assert_true(scores[0].last_gain < -1);
	assert_within(scores[1].last_gain, 0, 0.2);
}

TEST(blend_starves_no_test_under_a_budget)
{
	struct history history = history_by(last_always_fails, 900, 10);
	const struct replay_score *score = score_of(&history, "blend", "2tests");
	size_t late_runs[10] = { 0 };

	for (size_t cycle = 600; cycle < history.cycle_count; cycle++) {
		for (size_t i = 0; i < score->orders[cycle].ran_count; i++)
			late_runs[score->orders[cycle].runs[i]]++;
	}
	assert_int_equal(late_runs[9], 300);
	for (size_t test = 0; test < 9; test++)
		assert_true(late_runs[test] >= 10);
}

TEST(unknown_durations_are_guessed_and_counted)
{
	struct history history = history_of("..F", (const double[]){ 2, NAN, 4 });
	struct replay replay = replay_of(&history, "given", NULL, NULL, 1);

	assert_int_equal(replay.untimed_runs, 1);
	assert_close(replay.scores->mean[REPLAY_FIRST_SECONDS], 2 + 3 + 4);
}

TEST(a_replay_can_be_cancelled)
{
	struct history history = history_by(noise, 5, 5);
	struct replay_options options = { &settings, strategy_table, .strategy_count = 2 };
	struct progress progress = { .cancelled = true };
	struct replay replay;
	struct error err;

	assert_int_equal(replay_history(&replay, &history, &options, &arena, &progress, &err), -1);
	assert_int_equal(err.kind, ERR_CANCELLED);
}

TEST(records_sum_up_each_test)
{
	struct history history =
		history_of("...- FFF- .sr- FF.- FF.-", (const double[]){ 2, 1, 1, 1 });
	const struct test_record *records;
	const struct cofailing_test *cofailing_tests;

	((struct cycle *)history.cycles)[0].commit = ((struct cycle *)history.cycles)[1].commit =
		"a";
	records = records_of(&history, &arena);
	assert_int_equal(records[0].runs, 5);
	assert_int_equal(records[0].failures, 3);
	assert_int_equal(records[0].one_offs, 1);
	assert_int_equal(records[0].last_failure, 4);
	assert_close(records[0].mean_seconds, 2);
	assert_close(records[0].flip_rate, 3 / 4.0);
	assert_close(records[1].flip_rate, 1 / 3.0);
	assert_close(records[2].flakiness, 2 / 5.0);
	assert_true(records[3].last_run == NO_INDEX && isnan(records[3].flip_rate));

	assert_int_equal(records_cofailing_tests(&cofailing_tests, &history, records, 0, &arena),
			 2);
	assert_true(cofailing_tests[0].test == 1 && cofailing_tests[0].together == 3);
	assert_close(cofailing_tests[1].likeness, 1 / 3.0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(measures_match_an_example_worked_on_paper),
		CASE(a_budget_skips_what_does_not_fit_and_goes_on),
		CASE(a_skipped_test_reveals_nothing_unless_asked),
		CASE(no_strategy_beats_chance_on_noise),
		CASE(ties_do_not_follow_the_stored_order),
		CASE(gains_and_leads_are_against_the_same_cycles),
		CASE(several_seeds_give_their_mean_and_spread),
		CASE(overlapping_cycles_wait_for_each_other),
		CASE(one_shared_queue_can_starve_a_test_and_two_cannot),
		CASE(blend_starves_no_test_under_a_budget),
		CASE(unknown_durations_are_guessed_and_counted),
		CASE(a_replay_can_be_cancelled),
		CASE(records_sum_up_each_test),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
