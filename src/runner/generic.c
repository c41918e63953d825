/* Any runner at all: settings say how to list the tests and to run one, and what it leaves. */
#include "config.h"

#include "harness.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* As automake and meson have it; and what a shell adds to the number of a signal. */
enum { EXIT_SKIPPED = 77, EXIT_SIGNALLED = 128 };

static const char own_folder[] = "$SOONER_OUT/";

static bool uses_gcov(const struct runner_settings *settings)
{
	return strcmp(settings->report, "gcov") == 0;
}

static bool shares_report(const struct runner_settings *settings)
{
	return *settings->report && !uses_gcov(settings) &&
	       !text_starts_with(settings->report, own_folder);
}

static int check_settings(const struct runner_options *options, struct error *err)
{
	const struct runner_settings *settings = options->settings;
	const char *missing = NULL;

	if (!*settings->list)
		missing = "runner.list, a command that prints one test to a line";
	else if (!*runner_shell_command(&runner_generic, settings) && !options->command.count)
		missing = "runner.run, a command that runs the test given as its argument";
	else if (options->coverage && !*settings->report)
		missing = "runner.report, which is gcov or the coverage report that a test leaves";
	if (missing)
		return fail(err, ERR_USAGE, "the generic runner needs %s (see sooner-runners(7))",
			    missing);
	return 0;
}

/* A command that places the name itself gets it whole, even where git's syntax ate the quotes. */
static void let_command_place_name(struct harness *harness)
{
	const char *shell = runner_shell_command(&runner_generic, harness->options.settings);

	if (harness->options.command.count || (!strstr(shell, "$1") && !strstr(shell, "${1")))
		return;
	harness->command = (struct words){ 0 };
	WORDS_ADD(&harness->command, &harness->arena, "sh", "-f", "-c",
		  arena_format(&harness->arena, "IFS=; %s", shell), "sh");
}

/* A mistyped command must not go on record as the failure of every test. */
static int check_program(struct harness *harness, struct error *err)
{
	const char *shell = runner_shell_command(&runner_generic, harness->options.settings);
	struct arena *arena = &harness->arena;
	const char *program = arena_strndup(arena, shell, strcspn(shell, " \t\n"));
	struct process_spec spec = harness_spec(harness, arena);

	if (harness->options.command.count || !*program || strpbrk(program, "=$`'\"\\(;&|<>~*?["))
		return 0;
	WORDS_ADD(&spec.words, arena, "sh", "-c", "type \"$0\"", program);
	return step_run(&spec, "find the program of runner.run", err);
}

static int generic_open(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	const struct runner_settings *settings = options->settings;
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);
	const char *folder = harness_path(harness, settings->dir, arena);

	if (check_settings(options, err) < 0 || check_program(harness, err) < 0 ||
	    (uses_gcov(settings) &&
	     native_require(harness, folder, "compile and link with -O0 --coverage", err) < 0))
		return -1;
	if (shares_report(settings))
		harness->most_jobs = 1;
	let_command_place_name(harness);
	spec.output_path = arena_format(arena, "%s/tests", harness->scratch);
	WORDS_ADD(&spec.words, arena, "sh", "-c", settings->list);
	if (step_run(&spec, "list the tests with runner.list", err) < 0)
		return -1;
	return lines_read(&harness->tests, spec.output_path, err);
}

/* NULL if the tests leave none. */
static const char *report_path_of(struct slot *slot)
{
	const struct runner_options *options = &slot->harness->options;
	const char *report = options->settings->report;

	if (text_starts_with(report, own_folder))
		return arena_format(&slot->arena, "%s/%s", slot->out, report + strlen(own_folder));
	if (!shares_report(options->settings))
		return NULL;
	return harness_path(slot->harness, report, &slot->arena);
}

static void judge(struct outcome *outcome, struct slot *slot)
{
	int status = outcome->has_crashed ? 0 : slot->process.code;

	if (status == EXIT_SKIPPED)
		outcome->verdict = VERDICT_SKIP;
	else if (status > EXIT_SIGNALLED && status < EXIT_SIGNALLED + NSIG)
		*outcome = slot_crash(slot, outcome->seconds);
}

static int generic_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		       struct error *err)
{
	struct harness *harness = slot->harness;
	struct arena *arena = &slot->arena;
	struct process_spec spec = harness_command(harness, arena);
	const char *report = report_path_of(slot);

	(void)upcoming;
	WORDS_ADD(&spec.words, arena, harness->tests.items[test]);
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "SOONER_OUT=%s", slot->out));
	native_redirect(&spec.environment, slot, test);
	if (report)
		unlink(report);

	int rc = slot_run(out, slot, &spec, err);

	if (rc == 0) {
		judge(out, slot);
		rc = report ? slot_read_coverage(out, slot, test, report, err)
			    : native_gather(out, slot, test, err);
	}
	if (report)
		unlink(report);
	return rc;
}

const struct runner runner_generic = {
	.name = "generic",
	.summary = "commands from the settings",
	.command = "",
	.ops = &(const struct runner_ops){ .open = generic_open, .run = generic_run },
};
