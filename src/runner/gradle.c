/* JUnit under Gradle. An init script, share/runners/gradle, puts the agent into each test task. */
#include "config.h"

#include "jvm.h"

#include <string.h>

/* A wrapper cannot run if it lacks its jar, or cannot fetch its Gradle. */
static int prefer_wrapper(struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);

	if (!file_exists(harness_path(harness, "gradlew", arena)))
		return 0;
	WORDS_ADD(&spec.words, arena, "./gradlew", "--version");
	if (step_run(&spec, "start Gradle's wrapper", err) < 0)
		return err->kind == ERR_CANCELLED ? -1 : 0;
	harness->command = (struct words){ 0 };
	WORDS_ADD(&harness->command, arena, "./gradlew", "test");
	return 0;
}

static int gradle_open(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;
	const char *jar;

	/* Two builds at once would write to the same folder. */
	harness->most_jobs = 1;
	if (!options->command.count && !*options->settings->command &&
	    prefer_wrapper(harness, err) < 0)
		return -1;
	if (jvm_agent_build(&jar, harness, err) < 0)
		return -1;
	WORDS_ADD(&harness->environment, arena, arena_format(arena, "SOONER_AGENT=%s", jar));
	/* As properties, the options of newer versions do not disturb older ones. */
	WORDS_ADD(&harness->command, arena, "--no-daemon", "--init-script",
		  harness_share(harness, "gradle/sooner.gradle"),
		  "-Dorg.gradle.configuration-cache=false",
		  "-Dorg.gradle.unsafe.configuration-cache=false",
		  "-Pkotlin.compiler.execution.strategy=in-process");
	return jvm_list(harness, err);
}

/* The arguments of a test task, one to a line. Only with "[*" do they match JUnit 4's "adds[2]". */
static void write_filters(struct buffer *out, const char *const *tests, size_t count)
{
	struct names methods = { 0 };

	for (size_t i = 0; i < count; i++)
		names_add_bytes(&methods, tests[i], strcspn(tests[i], "(["));
	for (size_t i = 0; i < methods.count; i++) {
		const char *name = methods.items[i], *hash = strchr(name, '#');
		int class_length = (int)strcspn(name, "#");

		if (hash)
			buffer_printf(out, "--tests=%.*s.%s\n--tests=%.*s.%s[*\n", class_length,
				      name, hash + 1, class_length, name, hash + 1);
		else
			buffer_printf(out, "--tests=%s\n", name);
	}
	names_release(&methods);
}

const struct runner runner_gradle = {
	.name = "gradle",
	.summary = "JUnit under Gradle",
	.command = "gradle test",
	.build = "a check whether ./gradlew can take the place of gradle",
	.programs = TEXTS("gradle", "gradlew"),
	.markers =
		TEXTS("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
	.filter_variables = TEXTS("GRADLE_OPTS"),
	.write_selection = write_filters,
	.name_form = NAMES_JAVA,
	.shares_process = true,
	.ops = &(const struct runner_ops){ .open = gradle_open, .run_batch = jvm_run_batch },
};
