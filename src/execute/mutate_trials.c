/* Runs the tests without a mutant and with one, and judges the mutant by the difference. */
#include "config.h"

#include "mutate.h"

#include "sooner/process.h"

#include <math.h>
#include <stdlib.h>

/* A mutant's limits: so many times what the plain run took, and a margin. */
enum { TIME_FACTOR = 5, TIME_MARGIN_SECONDS = 3, MEMORY_FACTOR = 2, MEMORY_MARGIN_MB = 512 };
enum { MOST_LOAD = 10 };

enum trial_state { TRIAL_SETTLED, TRIAL_WANTED, TRIAL_STARTED };

/* One build and its run. Below, a test is an index into the harness's tests. */
struct trial {
	struct trials *trials;
	struct harness *harness;
	const struct names *listed;
	bool is_plain;
	uint8_t *states; /* enum trial_state */
	uint32_t next;
	size_t settled_count;
	double last_event;
	VEC(uint32_t) killers; /* among trials->tests */
};

bool trials_build(const struct trials *trials)
{
	/* A Java build tool compiles as part of its test command. */
	return trials->runner->build || *trials->options.settings->build ||
	       trials->runner->name_form == NAMES_JAVA;
}

/* A failing test does work that a passing one never does, and that is slow on a busy machine. */
static double margin_seconds(void)
{
	double load = 0;

	getloadavg(&load, 1);
	return TIME_MARGIN_SECONDS * CLAMP(load / (double)processor_count(), 1, MOST_LOAD);
}

static double limit_after(const struct trials *trials, double plain_seconds)
{
	return clock_seconds() + TIME_FACTOR * plain_seconds + trials->margin_seconds;
}

/* The time limit starts again with each verdict, so that many slow tests are no endless loop. */
static void note_event(struct trial *trial, double test_seconds)
{
	struct trials *trials = trial->trials;
	double now = clock_seconds();

	if (trial->is_plain)
		trials->longest_wait_seconds = fmax(trials->longest_wait_seconds,
						    fmax(now - trial->last_event, test_seconds));
	else
		trials->watchdog.deadline = limit_after(trials, trials->longest_wait_seconds);
	trial->last_event = now;
}

static void note_plain(struct trials *trials, const char *name, enum plain_result result)
{
	uint32_t known = names_add(&trials->tests, name);

	if (known == trials->plain.count)
		VEC_PUSH(trials->plain, PLAIN_UNRUN);
	trials->plain.items[known] = (uint8_t)result;
}

/* A test that only a mutant brings about, as with other parameters, counts too. */
static bool counts(const struct trials *trials, uint32_t known)
{
	return known >= trials->plain.count || trials->plain.items[known] == PLAIN_PASSES;
}

static void note_failure(struct trial *trial, const char *name)
{
	uint32_t known = names_add(&trial->trials->tests, name);

	if (counts(trial->trials, known))
		VEC_PUSH(trial->killers, known);
}

static bool take_outcome(void *data, const char *name, const struct outcome *outcome)
{
	static const enum plain_result results[] = { [VERDICT_PASS] = PLAIN_PASSES,
						     [VERDICT_FAIL] = PLAIN_FAILS,
						     [VERDICT_SKIP] = PLAIN_SKIPS };
	struct trial *trial = data;

	note_event(trial, outcome->seconds);
	if (trial->is_plain)
		note_plain(trial->trials, name,
			   outcome->is_flaky ? PLAIN_FAILS : results[outcome->verdict]);
	else if (outcome->verdict == VERDICT_FAIL)
		note_failure(trial, name);
	return true;
}

static uint32_t next_test(void *data)
{
	struct trial *trial = data;

	while (trial->next < trial->listed->count)
		if (trial->states[trial->next++] != TRIAL_SETTLED)
			return trial->next - 1;
	return NO_INDEX;
}

static void test_started(void *data, uint32_t test)
{
	((struct trial *)data)->states[test] = TRIAL_STARTED;
}

static void settle(struct trial *trial, uint32_t test)
{
	trial->states[test] = TRIAL_SETTLED;
	trial->settled_count++;
}

static bool test_finished(void *data, uint32_t test, const struct outcome *outcome)
{
	struct trial *trial = data;
	struct error noticed_by_watchdog;

	settle(trial, test);
	if (trial->is_plain)
		progress_step(trial->trials->watchdog.outer, "running tests without a fault",
			      trial->settled_count, 0, &noticed_by_watchdog);
	return take_outcome(trial, trial->listed->items[test], outcome);
}

/* An entry whose cases were reported in its place must be asked for again. */
static void test_passed_over(void *data, uint32_t test, enum passed_over reason)
{
	struct trial *trial = data;

	settle(trial, test);
	if (trial->is_plain && reason == PASSED_OVER_REPLACED)
		note_plain(trial->trials, trial->listed->items[test], PLAIN_PASSES);
}

/* A runner's own option, such as pytest's -x, may end a run early. The rest then runs anew. */
static int run_wanted(struct trial *trial, size_t jobs, struct error *err)
{
	struct dispatch dispatch = { .next = next_test,
				     .started = test_started,
				     .finished = test_finished,
				     .unasked = take_outcome,
				     .passed_over = test_passed_over,
				     .data = trial };

	for (size_t before = SIZE_MAX; before != trial->settled_count;) {
		before = trial->settled_count;
		trial->next = 0;
		if (next_test(trial) == NO_INDEX)
			break;
		trial->next = 0;
		note_event(trial, 0);
		if (harness_run(trial->harness, &dispatch, jobs, err) < 0)
			return -1;
		note_event(trial, 0);
	}
	return 0;
}

static int trial_open(struct trial *trial, const struct runner_options *options, struct error *err)
{
	if (harness_open(&trial->harness, trial->trials->runner, options, err) < 0)
		return -1;
	trial->listed = harness_tests(trial->harness);
	trial->states = xcalloc(trial->listed->count, sizeof *trial->states);
	trial->last_event = clock_seconds();
	return 0;
}

static void trial_close(struct trial *trial)
{
	harness_close(trial->harness);
	free(trial->states);
	free(trial->killers.items);
}

static bool is_spared(const struct trials *trials, size_t index, uint32_t known)
{
	const bool *spared = trials->spared->by_mutant[index];

	return spared && known < trials->listed_count && trials->stored_test[known] != NO_INDEX &&
	       spared[trials->stored_test[known]];
}

bool trials_reach(const struct trials *trials, size_t index)
{
	for (uint32_t known = 0; known < trials->listed_count; known++)
		if (counts(trials, known) && !is_spared(trials, index, known))
			return true;
	return false;
}

static void take_listing(struct trials *trials, const struct names *listed)
{
	struct test_alias *aliases = arena_array(trials->arena, listed->count, sizeof *aliases);
	uint32_t *stored = arena_array(trials->arena, listed->count, sizeof *stored);

	for (size_t test = 0; test < listed->count; test++) {
		note_plain(trials, listed->items[test], PLAIN_UNRUN);
		aliases[test] = (struct test_alias){ ALIAS_RUNNER, "", listed->items[test] };
	}
	aliases_match(stored, aliases, listed->count, trials->spared->names, trials->spared->count);
	trials->stored_test = stored;
	trials->listed_count = listed->count;
}

/* If a test fails only beside others, all run one at a time: else it would seem to find faults. */
static int retry_alone(struct trial *trial, struct error *err)
{
	struct trials *trials = trial->trials;
	size_t failed_count = 0, still_count = 0;

	if (harness_jobs(trial->harness, trials->jobs) < 2)
		return 0;
	for (size_t test = 0; test < trials->listed_count; test++) {
		bool has_failed = trials->plain.items[test] == PLAIN_FAILS;

		trial->states[test] = has_failed ? TRIAL_WANTED : TRIAL_SETTLED;
		failed_count += has_failed;
	}
	if (run_wanted(trial, 1, err) < 0)
		return -1;
	for (size_t test = 0; test < trials->listed_count; test++)
		still_count += trials->plain.items[test] == PLAIN_FAILS;
	if (still_count < failed_count)
		trials->jobs = 1;
	return 0;
}

static int run_plain(struct trial *trial, size_t count, struct error *err)
{
	struct trials *trials = trial->trials;
	double began = clock_seconds();

	if (trial_open(trial, &trials->options, err) < 0)
		return -1;
	trials->open_seconds = clock_seconds() - began;
	/* After a crash, the runner starts again. */
	trials->longest_wait_seconds = clock_seconds() - harness_built_at(trial->harness);
	take_listing(trials, trial->listed);
	for (uint32_t test = 0; test < trials->listed_count; test++)
		for (size_t index = 0; index < count && !trial->states[test]; index++)
			if (!is_spared(trials, index, test))
				trial->states[test] = TRIAL_WANTED;
	if (run_wanted(trial, trials->jobs, err) < 0 || retry_alone(trial, err) < 0)
		return -1;
	trials->suite_fails = harness_suite_failure(trial->harness) != NULL;
	return 0;
}

int trials_run_plain(struct trials *trials, size_t count, struct error *err)
{
	struct trial trial = { .trials = trials, .is_plain = true };
	struct watchdog *watchdog = &trials->watchdog;

	watchdog->deadline = INFINITY;
	watchdog->limit_bytes = SIZE_MAX;
	if (watchdog_start(watchdog, err) < 0)
		return -1;

	int rc = run_plain(&trial, count, err);

	trial_close(&trial);
	watchdog_stop(watchdog);
	/* The watchdog's looks miss a short peak. */
	watchdog->limit_bytes = MEMORY_FACTOR * MAX(watchdog->peak_bytes, process_peak_bytes()) +
				((size_t)MEMORY_MARGIN_MB << 20);
	return rc;
}

/* A runner that breaks down or fails as a whole has noticed the mutant, though no test is named. */
static enum mutant_status run_mutant(struct trial *trial, size_t index)
{
	struct trials *trials = trial->trials;
	struct runner_options options = trials->options;
	struct earlier_tests earlier = { .names = { trials->tests.items, trials->listed_count } };
	struct error breakdown;

	/* The table may grow while the harness lives. */
	earlier.names.items = arena_copy(trials->arena, earlier.names.items,
					 trials->runner->finds_tests_late ? earlier.names.count : 0,
					 sizeof *earlier.names.items);
	if (trials->runner->finds_tests_late)
		options.earlier = arena_copy(trials->arena, &earlier, 1, sizeof earlier);
	if (trial_open(trial, &options, &breakdown) < 0)
		return trials_build(trials) ? MUTANT_INVALID : MUTANT_KILLED;
	for (size_t test = 0; test < trial->listed->count; test++) {
		uint32_t known = names_find(&trials->tests, trial->listed->items[test]);

		if (counts(trials, known) && !is_spared(trials, index, known))
			trial->states[test] = TRIAL_WANTED;
	}
	if (run_wanted(trial, trials->jobs, &breakdown) < 0 || trial->killers.count ||
	    (harness_suite_failure(trial->harness) && !trials->suite_fails))
		return MUTANT_KILLED;
	return MUTANT_SURVIVED;
}

int trials_run_mutant(struct mutant *out, struct trials *trials, size_t index, struct error *err)
{
	struct trial trial = { .trials = trials };
	struct watchdog *watchdog = &trials->watchdog;

	trials->margin_seconds = margin_seconds();
	watchdog->deadline = limit_after(trials, trials->open_seconds);
	if (watchdog_start(watchdog, err) < 0)
		return -1;
	out->status = run_mutant(&trial, index);
	watchdog_stop(watchdog);
	if (watchdog->reason == WATCHDOG_LIMIT) {
		out->status = MUTANT_TIMEOUT;
		for (size_t test = 0; trial.listed && test < trial.listed->count; test++)
			if (trial.states[test] == TRIAL_STARTED)
				note_failure(&trial, trial.listed->items[test]);
	}
	out->killers = arena_copy(trials->arena, trial.killers.items, trial.killers.count,
				  sizeof *out->killers);
	out->killer_count = trial.killers.count;
	trial_close(&trial);
	if (watchdog->reason == WATCHDOG_BUDGET || progress_cancelled(watchdog->outer))
		return fail(err, ERR_CANCELLED, "cancelled");
	return 0;
}
