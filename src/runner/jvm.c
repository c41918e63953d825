/*
 * Runs JUnit's tests through the project's own command, so that its forks, filters, properties and
 * reruns all apply. An agent in each JVM leaves out the tests that are not wanted, and sends
 * events: lines of fields between tabs.
 *
 *   plan, fixed-plan     a run of JUnit is listed; the agent can order its tests, or cannot
 *   test NAME            one of that plan's tests
 *   prepare NAME         the shared set-up of a class begins, and this test is the class's first
 *   start NAME           an invocation of a test begins
 *   stop NAME            an invocation is over
 *   pass, skip, fail or retry NAME SECONDS STEM
 *                        the test's verdict in one plan; retry is a failure that a rerun may undo.
 *                        Its output is in STEM.txt, and its coverage in STEM.xml
 *   idle                 a plan is over
 *   error TEXT           the agent cannot work
 */
#include "config.h"

#include "jvm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { URGENT_TESTS = 10, LEAST_RATIO_TO_URGENT = 4, OUTPUT_LIMIT_BYTES = 16 << 20 };
enum { FIELD_WORD, FIELD_NAME, FIELD_SECONDS, FIELD_STEM, FIELD_COUNT };

struct jvm {
	/* By test: in how many plans it runs, as in two modules or two executions of Surefire. */
	const uint32_t *plan_counts;
	bool is_ordered; /* the agent can put all tests in any order */
	atomic_bool has_run_urgent;
};

struct jvm_listing {
	VEC(uint32_t) plan_counts;
	size_t plan_count;
	bool has_fixed_plan;
};

struct test_state {
	struct outcome outcome;
	struct words reports;
	uint32_t plans_done;
	bool is_running;
};

/* One start of the command. */
struct batch {
	struct test_state *states; /* by test */
	uint32_t preparing;
	size_t running_count;
	bool has_failed_test;
};

/* Fields that the line lacks are empty. Fails for the event "error". */
static int split_event(const char **fields, char *line, struct error *err)
{
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		fields[i] = line;
		line += strcspn(line, "\t");
		if (*line)
			*line++ = '\0';
	}
	if (strcmp(fields[FIELD_WORD], "error") == 0)
		return fail(err, ERR_IO, "cannot follow the tests: %s", fields[FIELD_NAME]);
	return 0;
}

static int take_listed(struct slot *slot, char *line, void *data, struct error *err)
{
	struct jvm_listing *listing = data;
	const char *fields[FIELD_COUNT];

	if (split_event(fields, line, err) < 0)
		return -1;
	listing->plan_count += text_ends_with(fields[FIELD_WORD], "plan");
	listing->has_fixed_plan |= strcmp(fields[FIELD_WORD], "fixed-plan") == 0;
	if (strcmp(fields[FIELD_WORD], "test") != 0)
		return 0;

	const char *name = fields[FIELD_NAME];
	uint32_t test = harness_add_test(slot->harness, name,
					 arena_strndup(&slot->arena, name, strcspn(name, "#")));

	if (test == listing->plan_counts.count)
		VEC_PUSH(listing->plan_counts, 0);
	listing->plan_counts.items[test]++;
	return 0;
}

int jvm_list(struct harness *harness, struct error *err)
{
	struct jvm *jvm = harness->own = arena_array(&harness->arena, 1, sizeof *jvm);
	struct process_spec spec = harness_command(harness, &harness->arena);
	struct jvm_listing listing = { 0 };
	struct event_stream stream = { .take_line = take_listed,
				       .data = &listing,
				       .starts_slowly = true };
	struct slot *slot;

	harness->batching = BATCH_WHOLE;
	harness->usual_jobs = 1;
	if (slot_prepare(&slot, harness, 0, err) < 0)
		return -1;

	int rc = slot_stream(slot, &spec, &stream, err);

	/* One command builds and lists, so the listing cannot be timed apart. */
	harness_note_built(harness);
	jvm->is_ordered = listing.plan_count == 1 && !listing.has_fixed_plan;
	jvm->plan_counts = arena_copy(&harness->arena, listing.plan_counts.items,
				      listing.plan_counts.count, sizeof(uint32_t));
	free(listing.plan_counts.items);
	if (rc == 0 && !process_succeeded(&slot->process))
		return fail_quoting(err, "build the tests and list them", &slot->process);
	if (rc == 0 && !harness->tests.count)
		return fail_quoting(err,
				    "find a test of JUnit 4 or later in a JVM of its own (TestNG, "
				    "forkCount=0 and useSystemClassLoader=false are not supported)",
				    &slot->process);
	return rc;
}

static int report(struct slot *slot, struct batch *batch, uint32_t test, struct error *err)
{
	struct test_state *state = &batch->states[test];

	for (size_t i = 0; i < state->reports.count; i++)
		if (slot_read_coverage(&state->outcome, slot, test, state->reports.items[i], err) <
		    0)
			return -1;
	batch->has_failed_test |= state->outcome.verdict == VERDICT_FAIL;
	slot_report(slot, test, &state->outcome);
	return 0;
}

static int read_output(struct outcome *outcome, struct slot *slot, const char *stem,
		       struct error *err)
{
	struct buffer text = { 0 };
	int rc = file_read(&text, arena_format(&slot->arena, "%s.txt", stem), OUTPUT_LIMIT_BYTES,
			   err);

	outcome->output = buffer_finish(&text, &slot->arena);
	return rc;
}

static int take_verdict(struct slot *slot, struct batch *batch, uint32_t test,
			const char *const *fields, struct error *err)
{
	const struct jvm *jvm = slot->harness->own;
	struct test_state *state = &batch->states[test];
	struct outcome *outcome = &state->outcome;
	const char *word = fields[FIELD_WORD];
	double seconds;

	if (number_parse(&seconds, fields[FIELD_SECONDS]))
		outcome->seconds += seconds;
	WORDS_ADD(&state->reports, &slot->arena,
		  arena_format(&slot->arena, "%s.xml", fields[FIELD_STEM]));
	if (strcmp(word, "pass") == 0) {
		outcome->is_flaky |= outcome->verdict == VERDICT_FAIL;
		outcome->verdict = VERDICT_PASS;
	} else if (strcmp(word, "skip") != 0) {
		outcome->is_flaky = false;
		outcome->verdict = VERDICT_FAIL;
		if (read_output(outcome, slot, fields[FIELD_STEM], err) < 0)
			return -1;
		return strcmp(word, "retry") == 0 ? 0 : report(slot, batch, test, err);
	}
	return ++state->plans_done < jvm->plan_counts[test] ? 0 : report(slot, batch, test, err);
}

static void set_running(struct batch *batch, uint32_t test, bool is_running)
{
	batch->running_count -= batch->states[test].is_running;
	batch->running_count += batch->states[test].is_running = is_running;
}

/* Tests are not announced to the slot, since one that awaits a rerun has not crashed. */
static int take_event(struct slot *slot, char *line, void *data, struct error *err)
{
	struct batch *batch = data;
	const char *fields[FIELD_COUNT];

	if (split_event(fields, line, err) < 0)
		return -1;

	const char *word = fields[FIELD_WORD];
	uint32_t test = names_find(&slot->harness->tests, fields[FIELD_NAME]);

	/* The time limit is the tests', and not that of the build between them. */
	if (strcmp(word, "idle") == 0 && !batch->running_count)
		slot->last_event = INFINITY;
	if (test == NO_INDEX || slot->harness->is_halted)
		return 0;
	slot->last_event = clock_seconds();
	batch->preparing = strcmp(word, "prepare") == 0 ? test : NO_INDEX;
	if (strcmp(word, "start") == 0 || strcmp(word, "stop") == 0)
		set_running(batch, test, strcmp(word, "start") == 0);
	if (!*fields[FIELD_STEM])
		return 0;
	set_running(batch, test, false);
	return slot_awaits(slot, test) ? take_verdict(slot, batch, test, fields, err) : 0;
}

/* Gives their verdicts to the tests that crashed, or were waiting for a plan that never came. */
static int settle(struct slot *slot, struct batch *batch, struct error *err)
{
	bool has_succeeded = process_succeeded(&slot->process);
	struct outcome crash = { 0 };
	struct error failure;

	for (uint32_t test = 0; test < slot->harness->tests.count; test++) {
		struct test_state *state = &batch->states[test];

		if (!slot_awaits(slot, test))
			continue;
		if (state->is_running || test == batch->preparing) {
			if (!crash.has_crashed)
				crash = slot_crash(slot,
						   fmax(clock_seconds() - slot->last_event, 0));
			*state = (struct test_state){ .outcome = crash };
		}
		if ((state->outcome.verdict == VERDICT_FAIL ||
		     (has_succeeded && state->plans_done)) &&
		    report(slot, batch, test, err) < 0)
			return -1;
	}
	if (!has_succeeded && !batch->has_failed_test) {
		fail_quoting(&failure, "finish the build", &slot->process);
		harness_fail_suite(slot->harness, "%s", failure.text);
	}
	return 0;
}

/*
 * Where the build tool decides the order, the classes of the first tests get a start of their own,
 * if that leaves most tests for later. Returns those classes by group, or NULL for all.
 */
static const bool *urgent_classes(struct slot *slot, const uint32_t *tests, size_t count)
{
	const struct harness *harness = slot->harness;
	struct jvm *jvm = harness->own;
	bool *is_urgent = arena_array(&slot->arena, harness->groups.count, sizeof *is_urgent);
	size_t urgent_count = 0;

	if (jvm->is_ordered || harness->options.coverage ||
	    atomic_exchange(&jvm->has_run_urgent, true))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		uint32_t group = harness_group(harness, tests[i]);

		is_urgent[group] |= i < URGENT_TESTS;
		urgent_count += is_urgent[group];
	}
	return urgent_count * LEAST_RATIO_TO_URGENT <= count ? is_urgent : NULL;
}

/* Every test with "-", and then those to run with "+", in order. The last line for a test holds. */
static int write_selection(const char *path, struct slot *slot, const uint32_t *tests, size_t count,
			   struct error *err)
{
	const struct harness *harness = slot->harness;
	const bool *is_urgent = urgent_classes(slot, tests, count);
	struct buffer text = { 0 };

	for (size_t test = 0; test < harness->tests.count; test++)
		buffer_printf(&text, "-%s\n", harness->tests.items[test]);
	for (size_t i = 0; i < count; i++)
		if (!is_urgent || is_urgent[harness_group(harness, tests[i])])
			buffer_printf(&text, "+%s\n", harness->tests.items[tests[i]]);

	int rc = file_write(path, text.data, text.length, err);

	buffer_release(&text);
	return rc;
}

int jvm_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	struct harness *harness = slot->harness;
	struct arena *arena = &slot->arena;
	const char *path = arena_format(arena, "%s/selection", slot->out);
	struct process_spec spec = harness_command(harness, arena);
	struct batch batch = { .preparing = NO_INDEX };
	struct event_stream stream = { .take_line = take_event,
				       .data = &batch,
				       .starts_slowly = true };

	batch.states = arena_array(arena, harness->tests.count, sizeof *batch.states);
	for (size_t test = 0; test < harness->tests.count; test++)
		batch.states[test].outcome =
			(struct outcome){ .verdict = VERDICT_SKIP, .output = "" };
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "SOONER_SELECTION=%s", path));
	if (write_selection(path, slot, tests, count, err) < 0 ||
	    slot_stream(slot, &spec, &stream, err) < 0)
		return -1;
	return settle(slot, &batch, err);
}
