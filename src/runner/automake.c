/* automake's TESTS, each made by itself in its own folder. */
#include "config.h"

#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COVERAGE_FLAGS "CFLAGS='-O0 -g --coverage' CXXFLAGS='-O0 -g --coverage'"
#define PLAIN_BUILD "autoreconf --install && ./configure CFLAGS=-O0 CXXFLAGS=-O0"
#define COVERAGE_BUILD "autoreconf --install && ./configure " COVERAGE_FLAGS

struct automake_test {
	const char *folder, *target;
	const char *log; /* NULL with the option serial-tests */
};

struct automake {
	const char *folder;
	struct automake_test *tests;
	size_t capacity;
};

/* The user's make command, run in that folder even if the command names another. */
static struct process_spec make_in(struct harness *harness, const char *folder, struct arena *arena)
{
	struct process_spec spec = harness_command(harness, arena);

	WORDS_ADD(&spec.words, arena, "-C", folder, "--no-print-directory");
	return spec;
}

static void add_test(struct harness *harness, const char *name, struct automake_test test)
{
	struct automake *automake = harness->own;
	size_t index = names_add(&harness->tests, name);

	if (index == automake->capacity) {
		struct automake_test *old = automake->tests;

		automake->capacity = 2 * index + 16;
		automake->tests = arena_array(&harness->arena, automake->capacity, sizeof test);
		for (size_t i = 0; i < index; i++)
			automake->tests[i] = old[i];
	}
	automake->tests[index] = test;
}

static struct words words_after(const struct names *lines, const char *label, struct arena *arena)
{
	struct words words = { 0 };

	for (size_t i = 0; i < lines->count; i++)
		if (text_starts_with(lines->items[i], label))
			words_split(&words, arena, lines->items[i] + strlen(label));
	return words;
}

/* Builds a folder's tests and lists them. within is "" or ends with a slash. */
static int list_folder(struct harness *harness, const char *within, struct error *err)
{
	const struct automake *automake = harness->own;
	struct arena *arena = &harness->arena;
	const char *folder = arena_format(arena, "%s/%s", automake->folder, within);
	struct process_spec spec = make_in(harness, folder, arena);
	struct names lines = { 0 };

	WORDS_ADD(&spec.words, arena, "-f", "Makefile", "-f", harness_share(harness, "automake.mk"),
		  arena_format(arena, "-j%zu", processor_count()), "sooner-list");
	spec.output_path = arena_format(arena, "%s/listing", harness->scratch);
	if (step_run(&spec, "build the tests", err) < 0 ||
	    lines_read(&lines, spec.output_path, err) < 0)
		return -1;

	struct words tests = words_after(&lines, "sooner-tests:", arena);
	struct words logs = words_after(&lines, "sooner-logs:", arena);
	struct words folders = words_after(&lines, "sooner-folders:", arena);

	names_release(&lines);
	for (size_t i = 0; i < tests.count; i++) {
		const char *name = arena_format(arena, "%s%s", within, tests.items[i]);
		const char *log = logs.count == tests.count ? logs.items[i] : NULL;

		add_test(harness, name, (struct automake_test){ folder, tests.items[i], log });
		if (!log)
			names_add(&harness->serial_tests, name);
	}
	for (size_t i = 0; i < folders.count; i++)
		if (strcmp(folders.items[i], ".") != 0 &&
		    list_folder(harness, arena_format(arena, "%s%s/", within, folders.items[i]),
				err) < 0)
			return -1;
	return 0;
}

/* "make check" is the natural thing to type, but each call gets a target of ours. */
static void drop_check_target(struct words *command)
{
	size_t kept = 0;

	for (size_t i = 0; i < command->count; i++)
		if (strcmp(command->items[i], "check") != 0)
			command->items[kept++] = command->items[i];
	command->count = kept;
}

static int automake_open(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;
	struct automake *automake = harness->own = arena_array(arena, 1, sizeof *automake);
	const char *named = harness_named_folder(harness, "-C");
	bool is_built = *options->settings->build;

	drop_check_target(&harness->command);
	if (options->is_checkout && !is_built) {
		if (options->command.count && *named)
			return fail(err, ERR_USAGE, "set runner.build to what makes %s", named);
		named = "";

		bool is_configured = options->reuse_folder &&
				     file_exists(harness_path(harness, "config.status", arena));
		const char *build =
			harness_builds_for_coverage(harness) ? COVERAGE_BUILD : PLAIN_BUILD;

		if (!is_configured && harness_build(harness, build, err) < 0)
			return -1;
	}
	if (harness_build_folder(&automake->folder, harness, named, "config.status", COVERAGE_BUILD,
				 err) < 0)
		return -1;

	struct process_spec spec = make_in(harness, automake->folder, arena);

	WORDS_ADD(&spec.words, arena, arena_format(arena, "-j%zu", processor_count()), "all");
	if (step_run(&spec, "build the tests", err) < 0 || list_folder(harness, "", err) < 0)
		return -1;
	return native_require(harness, automake->folder,
			      "run 'make clean' there, and configure with " COVERAGE_FLAGS, err);
}

/* Making a log succeeds whatever the verdict, which the .trs file beside it holds. */
static int read_log(struct outcome *outcome, struct slot *slot, uint32_t test, const char *log,
		    const char *results, struct error *err)
{
	struct buffer text = { 0 };
	struct error unreadable;

	if (outcome->verdict != VERDICT_PASS)
		return fail_quoting(err, "start a test", &slot->process);
	if (file_read(&text, log, PROCESS_OUTPUT_BYTES, &unreadable) < 0)
		buffer_printf(&text, "\n%s\n", unreadable.text);
	outcome->output = buffer_finish(&text, &slot->arena);
	return slot_read_result(outcome, slot, test, results, err);
}

static int run_logged(struct outcome *out, struct slot *slot, uint32_t test,
		      struct process_spec *spec, struct error *err)
{
	const struct automake_test *made = &((struct automake *)slot->harness->own)->tests[test];
	const char *log = arena_format(&slot->arena, "%s%s", made->folder, made->log);
	const char *results =
		arena_format(&slot->arena, "%.*s.trs", (int)(strlen(log) - strlen(".log")), log);

	WORDS_ADD(&spec->words, &slot->arena, "--", made->log);
	unlink(log);
	unlink(results);

	int rc = slot_run(out, slot, spec, err);

	if (rc == 0 && !out->has_crashed)
		rc = read_log(out, slot, test, log, results, err);
	unlink(log);
	unlink(results);
	return rc;
}

static int automake_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
			struct error *err)
{
	const struct automake_test *made = &((struct automake *)slot->harness->own)->tests[test];
	struct arena *arena = &slot->arena;
	struct process_spec spec = make_in(slot->harness, made->folder, arena);

	(void)upcoming;
	native_redirect(&spec.environment, slot, test);
	if (!made->log)
		WORDS_ADD(&spec.words, arena, "check-TESTS",
			  arena_format(arena, "TESTS=%s", made->target));
	if ((made->log ? run_logged(out, slot, test, &spec, err)
		       : slot_run(out, slot, &spec, err)) < 0)
		return -1;
	return native_gather(out, slot, test, err);
}

static void write_words(struct buffer *out, const char *const *tests, size_t count)
{
	words_quote(out, tests, count);
	buffer_putc(out, '\n');
}

const struct runner runner_automake = {
	.name = "automake",
	.summary = "automake",
	.command = "make",
	.build = "make all",
	.markers = TEXTS("Makefile.am"),
	.filter_variables = TEXTS("TESTS", "SUBDIRS"),
	.write_selection = write_words,
	.ops = &(const struct runner_ops){ .open = automake_open, .run = automake_run },
};
