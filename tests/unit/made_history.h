/* Histories drawn as text, for the tests of strategies and of the replay. */
#ifndef TESTS_MADE_HISTORY_H
#define TESTS_MADE_HISTORY_H

#include "check.h"

#include "sooner/strategy.h"

/* Fresh for each CASE. */
static struct arena arena;
static struct settings settings;

static inline int set_up(void **state)
{
	(void)state;
	settings_init(&settings);
	return 0;
}

static inline int tear_down(void **state)
{
	(void)state;
	arena_release(&arena);
	return 0;
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline void set(const char *key, const char *value)
{
	struct error err;

	assert_int_equal(settings_set(&settings, &arena, key, value, &err), 0);
}

static inline const struct strategy *strategy_named(const char *name)
{
	const struct strategy *strategy = NULL;
	struct error err;

	assert_int_equal(strategy_find(&strategy, name, &err), 0);
	return strategy;
}

static inline void add_run(struct cycle *cycle, uint32_t test, char mark, const double *seconds)
{
	struct test_run *run = (struct test_run *)cycle->runs + cycle->run_count++;

	*run = (struct test_run){ .test = test,
				  .flaky = mark == 'r',
				  .seconds = seconds ? seconds[test] : 1 };
	run->verdict = mark == 'F' ? VERDICT_FAIL : mark == 's' ? VERDICT_SKIP : VERDICT_PASS;
}

/*
 * A word for each cycle, and in it a mark for each test: F failed, . passed, r passed on a retry,
 * s skipped, - absent. seconds is by test, or NULL for 1 each. The tests are t000, t001 and so on.
 */
static inline struct history history_of(const char *words, const double *seconds)
{
	size_t test_count = strcspn(words, " ");
	size_t cycle_count = (strlen(words) + 1) / (test_count + 1);
	const char **names = arena_array(&arena, test_count, sizeof *names);
	struct cycle *cycles = arena_array(&arena, cycle_count, sizeof *cycles);

	for (size_t test = 0; test < test_count; test++)
		names[test] = arena_format(&arena, "t%03zu", test);
	for (size_t i = 0; i < cycle_count; i++, words += test_count + 1) {
		cycles[i].name = arena_format(&arena, "%zu", i);
		cycles[i].started = NAN;
		cycles[i].runs = arena_array(&arena, test_count, sizeof *cycles->runs);
		for (uint32_t test = 0; test < test_count; test++) {
			if (words[test] != '-')
				add_run(&cycles[i], test, words[test], seconds);
		}
	}
	return (struct history){ names, test_count, cycles, cycle_count };
}

/* The same, with the marks given by a function. */
static inline struct history history_by(char (*mark)(size_t cycle, size_t test), size_t cycle_count,
					size_t test_count)
{
	struct buffer words = { 0 };

	for (size_t cycle = 0; cycle < cycle_count; cycle++) {
		for (size_t test = 0; test < test_count; test++)
			buffer_putc(&words, mark(cycle, test));
		buffer_putc(&words, ' ');
	}
	return history_of(buffer_finish(&words, &arena), NULL);
}

/* One run in five fails, and no run says anything of another. */
static inline char noise(size_t cycle, size_t test)
{
	return "F...."[hash_combine(cycle, test) % 5];
}

static inline void date_cycles(struct history *history, double seconds_apart)
{
	for (size_t i = 0; i < history->cycle_count; i++)
		((struct cycle *)history->cycles)[i].started = 1e9 + (double)i * seconds_apart;
}

/* The tests 0..count-1. Those beyond the history are unknown to it. */
static inline struct rank_input input_of(const struct history *past, size_t count,
					 const double *seconds)
{
	uint32_t *tests = arena_array(&arena, count, sizeof *tests);
	double *own_seconds = arena_array(&arena, count, sizeof *own_seconds);

	for (uint32_t test = 0; test < count; test++) {
		tests[test] = test < past->test_count ? test : NO_INDEX;
		own_seconds[test] = seconds ? seconds[test] : 1;
	}
	return (struct rank_input){ .settings = &settings,
				    .test_count = count,
				    .history_test = tests,
				    .seconds = own_seconds,
				    .budget_seconds = INFINITY,
				    .now = NAN };
}

static inline struct rank_output ranked_by(const char *name, const struct rank_input *in,
					   const struct history *past)
{
	struct rank_output out;
	struct error err;

	assert_int_equal(strategy_rank(&out, strategy_named(name), in, past, &arena, NULL, &err),
			 0);
	return out;
}

/* An order of at most ten tests, such as "201". */
static inline const char *digits(const uint32_t *order, size_t count)
{
	char *text = arena_array(&arena, count + 1, 1);

	for (size_t i = 0; i < count; i++)
		text[i] = (char)('0' + order[i]);
	return text;
}

static inline const char *order_by(const char *name, const struct rank_input *in,
				   const struct history *past)
{
	return digits(ranked_by(name, in, past).order, in->test_count);
}

#endif
