/* Runs Rust's tests: one to a process, or several of one program together, as cargo does. */
#include "config.h"

#include "cargo.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Few enough for any system's command line. */
enum { NAME_BYTES_PER_START = 100000 };

struct process_spec cargo_spec(struct harness *harness, const struct cargo_program *program,
			       struct arena *arena)
{
	struct process_spec spec = harness_spec(harness, arena);

	spec.folder = program->folder;
	words_add(&spec.words, arena, program->words.items, program->words.count);
	words_add(&spec.environment, arena, program->environment.items, program->environment.count);
	return spec;
}

static const struct cargo_program *program_of(const struct harness *harness, uint32_t test)
{
	return (const struct cargo_program *)harness->own + harness_group(harness, test);
}

static const char *case_of(const struct harness *harness, uint32_t test)
{
	return harness->tests.items[test] + strlen(program_of(harness, test)->id) + 1;
}

/* rustdoc prints several totals. */
static bool has_passed_any(const char *output)
{
	static const char total[] = "test result: ok. ";

	for (const char *at = output; (at = strstr(at, total)); at++)
		if (at[strlen(total)] != '0')
			return true;
	return false;
}

int cargo_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
	      struct error *err)
{
	const struct cargo_program *program = program_of(slot->harness, test);
	struct process_spec spec = cargo_spec(slot->harness, program, &slot->arena);

	(void)upcoming;
	if (program->kind == CARGO_LIBTEST)
		WORDS_ADD(&spec.words, &slot->arena, "--exact", case_of(slot->harness, test));
	if (program->kind != CARGO_DOC)
		native_redirect(&spec.environment, slot, test);
	if (slot_run(out, slot, &spec, err) < 0)
		return -1;
	if (out->verdict == VERDICT_PASS && program->kind != CARGO_CUSTOM &&
	    !has_passed_any(out->output)) {
		/* A test that calls exit(0) has no verdict. */
		if (program->kind == CARGO_DOC || strstr(out->output, "0 failed; 1 ignored"))
			out->verdict = VERDICT_SKIP;
		else
			*out = slot_crash(slot, out->seconds);
	}
	return native_gather(out, slot, test, err);
}

static int run_alone(enum verdict *out, struct slot *slot, uint32_t test, struct error *err)
{
	struct outcome outcome;

	slot_announce(slot, test);
	if (cargo_run(&outcome, slot, test, NO_INDEX, err) < 0)
		return -1;
	slot_report(slot, test, &outcome);
	*out = outcome.verdict;
	return 0;
}

/* One start of a program. Its tests are not announced, since a crash is not the fault of all. */
struct libtest_run {
	const struct cargo_program *program;
	VEC(uint32_t) started;
	bool has_failure;
};

static const char *text_of(const json_t *event, const char *key)
{
	const char *text = json_string_value(json_object_get(event, key));

	return text ? text : "";
}

static void take_event(struct slot *slot, struct libtest_run *run, const json_t *event)
{
	const char *name =
		arena_format(&slot->arena, "%s#%s", run->program->id, text_of(event, "name"));
	const char *what = text_of(event, "event");
	uint32_t test = names_find(&slot->harness->tests, name);
	struct outcome outcome = { .seconds =
					   json_number_value(json_object_get(event, "exec_time")),
				   .output = "" };

	if (!slot_awaits(slot, test))
		return;
	if (strcmp(what, "ok") == 0 || strcmp(what, "ignored") == 0) {
		outcome.verdict = strcmp(what, "ok") == 0 ? VERDICT_PASS : VERDICT_SKIP;
		slot_report(slot, test, &outcome);
	} else if (strcmp(what, "failed") == 0) {
		const char *output =
			arena_format(&slot->arena, "%s%s%s", text_of(event, "stdout"),
				     text_of(event, "message"), text_of(event, "reason"));

		run->has_failure = true;
		outcome.verdict = VERDICT_FAIL;
		outcome.output = *output ? output : buffer_text(&slot->process.output);
		slot_report(slot, test, &outcome);
	} else if (strcmp(what, "started") == 0) {
		VEC_PUSH(run->started, test);
	}
}

/* What a test's child prints goes to the same stream, so an event need not start its line. */
static int take_line(struct slot *slot, char *line, void *data, struct error *err)
{
	const char *start = strstr(line, "{ \"type\": \"test\"");
	json_t *event =
		start ? json_loads(start, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, NULL) : NULL;

	(void)err;
	if (event)
		take_event(slot, data, event);
	json_decref(event);
	return 0;
}

/*
 * Only libtest's JSON has each test's time. It is unstable, and so wants RUSTC_BOOTSTRAP to be set.
 * A crate's name there, unlike 1, unlocks nothing in a compiler that a test starts.
 */
static struct process_spec batch_spec(struct slot *slot, const uint32_t *tests, size_t count)
{
	struct harness *harness = slot->harness;
	const struct cargo_program *program = program_of(harness, *tests);
	struct process_spec spec = cargo_spec(harness, program, &slot->arena);
	size_t threads = program->threads ? program->threads : harness->own_jobs;

	if (!getenv("RUSTC_BOOTSTRAP"))
		WORDS_ADD(&spec.environment, &slot->arena, "RUSTC_BOOTSTRAP=sooner_libtest_events");
	WORDS_ADD(&spec.words, &slot->arena, "-Zunstable-options", "--format=json", "--report-time",
		  "--exact");
	if (threads)
		WORDS_ADD(&spec.words, &slot->arena,
			  arena_format(&slot->arena, "--test-threads=%zu", threads));
	for (size_t i = 0, bytes = 0; i < count && bytes < NAME_BYTES_PER_START; i++) {
		WORDS_ADD(&spec.words, &slot->arena, case_of(harness, tests[i]));
		bytes += strlen(case_of(harness, tests[i])) + sizeof(char *);
	}
	return spec;
}

/* Finds who is to blame if the program ended early or badly: each suspect runs again alone. */
static int settle(struct slot *slot, struct libtest_run *run, struct error *err)
{
	size_t suspects = 0;

	for (size_t i = 0; i < run->started.count; i++)
		if (slot_awaits(slot, run->started.items[i]))
			run->started.items[suspects++] = run->started.items[i];
	if (!suspects && process_succeeded(&slot->process))
		return 0;

	struct outcome crash = slot_crash(slot, clock_seconds() - slot->last_event);
	const char *output = arena_strdup(&slot->arena, crash.output);

	if (suspects == 1) {
		slot_report(slot, run->started.items[0], &crash);
		return 0;
	}
	for (size_t i = 0; i < suspects; i++) {
		enum verdict verdict;

		if (run_alone(&verdict, slot, run->started.items[i], err) < 0)
			return -1;
		run->has_failure |= verdict == VERDICT_FAIL;
	}
	if (!run->has_failure)
		harness_fail_suite(slot->harness, "%s failed, though none of its tests did:\n%s",
				   run->program->id, output);
	return 0;
}

int cargo_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	struct libtest_run run = { .program = program_of(slot->harness, *tests) };
	struct event_stream stream = { .is_standard_output = true,
				       .take_line = take_line,
				       .data = &run };
	enum verdict verdict;
	int rc = 0;

	if (run.program->kind == CARGO_LIBTEST) {
		struct process_spec spec = batch_spec(slot, tests, count);

		rc = slot_stream(slot, &spec, &stream, err);
	}
	if (rc == 0 && run.started.count)
		rc = settle(slot, &run, err);
	/* Also for a libtest that refuses to write JSON. */
	for (size_t i = 0; rc == 0 && !run.started.count && i < count; i++)
		rc = run_alone(&verdict, slot, tests[i], err);
	free(run.started.items);
	return rc;
}
