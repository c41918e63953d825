/* Runs chosen cases of a test program: many to a start or, for coverage, one. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Linux takes at most 128 KiB in one argument. */
enum { SELECTION_LIMIT_BYTES = 100000 };

/* The place of the first case with that name, if there is one. */
static size_t find_case(const struct program *program, const char *name)
{
	size_t low = 0, high = program->case_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(program->cases[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void case_started(struct case_run *run, const char *name)
{
	const struct program *program = run->program;
	size_t at = find_case(program, name);

	if (at < program->case_count && strcmp(program->cases[at].name, name) == 0)
		at += run->starts[at]++;

	bool is_listed = at < program->case_count && strcmp(program->cases[at].name, name) == 0;

	run->test = is_listed ? program->cases[at].test : NO_INDEX;
	run->is_in_case = true;
	run->began = run->slot->last_event = clock_seconds();
	if (run->measured_test == NO_INDEX)
		slot_announce(run->slot, run->test);
}

void case_printed(struct case_run *run, const char *text, size_t length)
{
	struct buffer *output = &run->slot->process.output;

	if (output->length < PROCESS_OUTPUT_BYTES)
		buffer_add(output, text, length);
}

/* Events can overtake what the case wrote to standard error. */
static void read_pending_output(struct case_run *run)
{
	const struct process *process = &run->slot->process;
	char chunk[65536];
	ssize_t count =
		process->state == PROCESS_RUNNING ? read(process->pipe, chunk, sizeof chunk) : 0;

	if (count > 0)
		case_printed(run, chunk, (size_t)count);
}

void case_ended(struct case_run *run, enum verdict verdict, double seconds)
{
	struct slot *slot = run->slot;
	struct outcome outcome = { .verdict = verdict,
				   .seconds =
					   seconds > 0 ? seconds : clock_seconds() - run->began };
	bool is_awaited = slot_awaits(slot, run->test);

	if (!run->is_in_case)
		return;
	run->is_in_case = false;
	/* A case that is not listed, or is repeated, has no test to blame: it fails the suite. */
	run->has_failed_case |= verdict == VERDICT_FAIL && run->test != NO_INDEX;
	if (!is_awaited)
		return;
	if (run->measured_test != NO_INDEX) {
		if (run->test == run->measured_test) {
			run->held = outcome;
			run->verdict_count++;
		}
		return;
	}
	if (verdict == VERDICT_FAIL)
		read_pending_output(run);
	outcome.output = buffer_text(&slot->process.output);
	slot_report(slot, run->test, &outcome);
	run->verdict_count++;
	if (slot->process.state == PROCESS_RUNNING || verdict == VERDICT_FAIL)
		buffer_truncate(&slot->process.output, 0);
}

int case_run_stream(struct case_run *run, struct process_spec *spec,
		    const struct event_stream *stream, struct error *err)
{
	struct event_stream limited = *stream;

	limited.limit_seconds = run->program->limit_seconds;
	return slot_stream(run->slot, spec, &limited, err);
}

static const char *program_name(const struct program *program)
{
	return path_basename(program->command.items[0]);
}

/* The program's own time limit is for all its cases, which share it over several starts. */
static void spend_time(struct program *program, struct slot *slot)
{
	struct harness *harness = slot->harness;
	double limit = program->limit_seconds;

	if (limit <= 0 || harness->options.coverage || slot->process.state == PROCESS_TIMED_OUT)
		return;
	pthread_mutex_lock(&harness->coverage_lock);

	bool was_within = program->spent_seconds <= limit;
	bool is_within = (program->spent_seconds += slot->process.seconds) <= limit;

	pthread_mutex_unlock(&harness->coverage_lock);
	if (was_within && !is_within)
		harness_fail_suite(harness,
				   "The cases of %s together ran past its time limit of %s.",
				   program_name(program), duration_text(limit).text);
}

static int start_program(struct case_run *run, const char *selection, struct error *err)
{
	const struct program *program = run->program;
	struct slot *slot = run->slot;
	struct arena *arena = &slot->arena;
	struct process_spec spec = harness_spec(slot->harness, arena);
	const char **words = program->command.items;

	spec.folder = program->folder;
	words_add(&spec.environment, arena, program->environment.items, program->environment.count);
	if (run->measured_test != NO_INDEX)
		native_redirect(&spec.environment, slot, run->measured_test);
	for (size_t i = 0; i < program->command.count; i++)
		if (!i || program->framework->use_of(words[i], words[i - 1]) == ARGUMENT_KEPT)
			WORDS_ADD(&spec.words, arena, words[i]);
	run->events_path = slot_events_path(slot);
	run->starts = arena_array(arena, program->case_count, sizeof *run->starts);
	return program->framework->run(run, &spec, selection, err);
}

static int report_measured(struct case_run *run, struct error *err)
{
	struct slot *slot = run->slot;

	run->held.output = buffer_text(&slot->process.output);
	run->held.has_crashed = slot->process.state != PROCESS_EXITED;
	if (native_gather(&run->held, slot, run->measured_test, err) < 0)
		return -1;
	slot_report(slot, run->measured_test, &run->held);
	return 0;
}

/*
 * Starts the program once. *is_settled is false if it failed before any of several cases began, as
 * when a suite's set-up crashes.
 */
static int run_once(bool *is_settled, struct program *program, struct slot *slot,
		    const uint32_t *tests, size_t count, struct error *err)
{
	struct case_run run = { .program = program, .slot = slot, .test = NO_INDEX };
	struct buffer selection = { 0 };

	run.measured_test = slot->harness->options.coverage ? tests[0] : NO_INDEX;
	for (size_t i = 0; i < count && selection.length < SELECTION_LIMIT_BYTES; i++)
		program->framework->select(&selection,
					   program->name_of_test[tests[i] - program->first_test]);
	if (slot_renew(slot, err) < 0 ||
	    start_program(&run, buffer_finish(&selection, &slot->arena), err) < 0) {
		buffer_release(&selection);
		return -1;
	}
	spend_time(program, slot);

	bool has_failed = !process_succeeded(&slot->process);
	bool has_progressed = false;

	if (run.measured_test != NO_INDEX && run.verdict_count && report_measured(&run, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		has_progressed |= !slot_awaits(slot, tests[i]);
	*is_settled = has_progressed || count == 1;
	if (has_progressed && has_failed && !run.has_failed_case && !run.is_in_case)
		slot_fail_suite(slot, arena_format(&slot->arena, "%s failed outside its cases",
						   program_name(program)));
	if (has_progressed || count > 1)
		return 0;
	if (!has_failed && !run.is_in_case)
		return fail_quoting(err,
				    arena_format(&slot->arena, "get a verdict for %.200s",
						 slot->harness->tests.items[tests[0]]),
				    &slot->process);

	struct outcome crash = slot_crash(slot, slot->process.seconds);

	slot_report(slot, tests[0], &crash);
	return 0;
}

int program_run(struct program *program, struct slot *slot, const uint32_t *tests, size_t count,
		struct error *err)
{
	uint32_t *left = xcalloc(count, sizeof *left);
	size_t most = slot->harness->options.coverage ? 1 : count;
	int rc = 0;

	for (bool is_settled = true; rc == 0 && !slot->harness->is_halted;) {
		size_t taken = 0;

		for (size_t i = 0; i < count && taken < most; i++)
			if (tests[i] - program->first_test < program->case_count &&
			    slot_awaits(slot, tests[i]))
				left[taken++] = tests[i];
		if (!taken)
			break;
		rc = run_once(&is_settled, program, slot, left, taken, err);
		/* Fewer and fewer cases, until the one to blame stands alone; then more again. */
		if (!slot->harness->options.coverage)
			most = is_settled ? MIN(most * 2, count) : taken / 2;
	}
	free(left);
	return rc;
}
