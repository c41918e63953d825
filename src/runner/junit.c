/* The JUnit Platform's console launcher. */
#include "config.h"

#include "jvm.h"

#include <string.h>

#define LAUNCHER "org.junit.platform.console.ConsoleLauncher"

static int console_open(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	bool has_own_command = options->command.count || *options->settings->command;
	struct arena *arena = &harness->arena;
	struct error with_subcommand;

	if (*options->settings->classpath)
		WORDS_ADD(&harness->environment, arena,
			  arena_format(arena, "CLASSPATH=%s", jvm_own_class_path(harness)));
	else if (!has_own_command)
		return fail(err, ERR_USAGE,
			    "the junit runner needs runner.classpath: the folders of the compiled "
			    "code and tests, and the console launcher (see sooner-runners(7))");
	if (jvm_agent_attach(harness, err) < 0)
		return -1;
	if (jvm_list(harness, err) == 0)
		return 0;
	if (has_own_command || harness->tests.count || err->kind == ERR_CANCELLED)
		return -1;
	/* JUnit 6 needs a subcommand, which JUnit 5.9 and earlier refuse. */
	harness->command = (struct words){ 0 };
	WORDS_ADD(&harness->command, arena, "java", LAUNCHER, "execute", "--scan-classpath");
	if (jvm_list(harness, &with_subcommand) == 0)
		return 0;
	/* Of the two errors, the one that matters is not the launcher's page of options. */
	if (with_subcommand.kind == ERR_CANCELLED ||
	    !strstr(buffer_text(&harness->slots[0].process.output), "--scan-classpath"))
		*err = with_subcommand;
	return -1;
}

/*
 * An argument file. A method can be selected only with its parameter types, which a test's name
 * lacks, so this selects classes.
 */
static void write_selectors(struct buffer *out, const char *const *tests, size_t count)
{
	struct names classes = { 0 };

	for (size_t i = 0; i < count; i++)
		names_add_bytes(&classes, tests[i], strcspn(tests[i], "#"));
	for (size_t i = 0; i < classes.count; i++)
		buffer_printf(out, "--select-class=%s\n", classes.items[i]);
	names_release(&classes);
}

const struct runner runner_junit = {
	.name = "junit",
	.summary = "the JUnit Platform's console launcher",
	.command = "java " LAUNCHER " --scan-classpath",
	.programs = TEXTS("java"),
	.write_selection = write_selectors,
	.name_form = NAMES_JAVA,
	.shares_process = true,
	.ops = &(const struct runner_ops){ .open = console_open, .run_batch = jvm_run_batch },
};
