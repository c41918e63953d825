/*
 * The JUnit Platform, as a worker. share/runners/junit holds a listener that takes over once the
 * console launcher or Maven has found the tests, and an agent that measures them with JaCoCo. Both
 * are compiled here, against the user's own libraries.
 */
#include "config.h"

#include "junit.h"

#include <stdlib.h>
#include <string.h>

struct java_library {
	const char *jar, *in_maven;
};

static const struct java_library platform[] = {
	{ "junit-platform-launcher", "org/junit/platform/junit-platform-launcher" },
	{ "junit-platform-engine", "org/junit/platform/junit-platform-engine" },
	{ "junit-platform-commons", "org/junit/platform/junit-platform-commons" },
	{ "opentest4j", "org/opentest4j/opentest4j" },
};

static const struct java_library jacoco[] = {
	{ "org.jacoco.core", "org/jacoco/org.jacoco.core" }, { "asm", "org/ow2/asm/asm" },
	{ "asm-commons", "org/ow2/asm/asm-commons" },	     { "asm-tree", "org/ow2/asm/asm-tree" },
	{ "asm-analysis", "org/ow2/asm/asm-analysis" },
};

/* The newest version in Maven's local repository, else the system's; NULL if there is neither. */
static const char *find_jar(const struct java_library *library, struct arena *arena)
{
	const char *home = getenv("HOME"), *best = NULL;
	const char *system = arena_format(arena, "/usr/share/java/%s.jar", library->jar);
	struct names jars = { 0 };

	if (home)
		paths_matching(&jars, home,
			       arena_format(arena, ".m2/repository/%s/*/%s-*[0-9].jar",
					    library->in_maven, library->jar));
	for (size_t i = 0; i < jars.count; i++)
		if (!best || strverscmp(jars.items[i], best) > 0)
			best = arena_strdup(arena, jars.items[i]);
	names_release(&jars);
	return best ? best : file_exists(system) ? system : NULL;
}

/* Adds the class path of the settings, with its wildcards expanded, which an agent cannot do. */
static void add_own_entries(struct buffer *out, struct harness *harness)
{
	struct arena *arena = &harness->arena;
	char *own = arena_strdup(arena, harness->options.settings->classpath), *rest;
	struct names entries = { 0 };

	for (char *entry = strtok_r(own, ":", &rest); entry; entry = strtok_r(NULL, ":", &rest)) {
		const char *path = harness_path(harness, entry, arena);

		if (text_ends_with(path, "/*"))
			paths_matching(&entries, arena_strndup(arena, path, strlen(path) - 2),
				       "*.jar");
		else
			names_add(&entries, path);
	}
	for (size_t i = 0; i < entries.count; i++)
		buffer_printf(out, "%s:", entries.items[i]);
	names_release(&entries);
}

static const char *class_path(struct harness *harness, const struct java_library *libraries,
			      size_t count)
{
	struct buffer path = { 0 };

	add_own_entries(&path, harness);
	for (size_t i = 0; i < count; i++) {
		const char *jar = find_jar(&libraries[i], &harness->arena);

		if (jar)
			buffer_printf(&path, "%s:", jar);
	}
	buffer_truncate(&path, path.length ? path.length - 1 : 0);
	return buffer_finish(&path, &harness->arena);
}

static int compile(struct harness *harness, const char *source, const char *libraries,
		   const char *folder, const char *what, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);

	WORDS_ADD(&spec.words, arena, "javac", "-J-XX:TieredStopAtLevel=1", "-source", "8",
		  "-target", "8", "-proc:none", "-nowarn", "-Xmaxerrs", "1", "-cp", libraries, "-d",
		  folder, harness_share(harness, source));
	return folder_make(folder, err) < 0 ? -1 : step_run(&spec, what, err);
}

/* As an agent, the jar joins the class path of whatever JVM a build tool starts for the tests. */
static int make_agent(struct harness *harness, const char *jar, struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *classes = arena_format(arena, "%s/agent", harness->scratch);
	struct process_spec spec = harness_spec(harness, arena);

	if (compile(harness, "junit/Worker.java", class_path(harness, platform, COUNT_OF(platform)),
		    classes,
		    "compile against the JUnit Platform's launcher (add it to runner.classpath, or "
		    "let Maven fetch it by running the tests once)",
		    err) < 0)
		return -1;
	WORDS_ADD(&spec.words, arena, "jar", "cfm", jar, harness_share(harness, "junit/manifest"),
		  "-C", classes, ".", "-C", harness_share(harness, "junit"), "META-INF");
	return step_run(&spec, "pack the listener", err);
}

static int make_meter(struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *classes = arena_format(arena, "%s/meter/", harness->scratch);
	const char *libraries = class_path(harness, jacoco, COUNT_OF(jacoco));

	WORDS_ADD(&harness->environment, arena,
		  arena_format(arena, "SOONER_METER=%s:%s", classes, libraries));
	return compile(
		harness, "junit/Meter.java", libraries, classes,
		"compile against JaCoCo (install libjacoco-java, add org.jacoco.core and ASM "
		"to runner.classpath, or run: mvn dependency:get "
		"-Dartifact=org.jacoco:org.jacoco.core:RELEASE)",
		err);
}

int junit_prepare(struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *jar = arena_format(arena, "%s/agent.jar", harness->scratch);
	const char *before = getenv("JAVA_TOOL_OPTIONS");

	harness->usual_jobs = 1;
	if (make_agent(harness, jar, err) < 0 ||
	    (harness->options.coverage && make_meter(harness, err) < 0))
		return -1;
	WORDS_ADD(&harness->environment, arena,
		  arena_format(arena, "JAVA_TOOL_OPTIONS=\"-javaagent:%s\" %s", jar,
			       before ? before : ""));
	return 0;
}

int junit_list(struct harness *harness, struct error *err)
{
	struct process_spec spec = harness_command(harness, &harness->arena);
	struct slot *slot;

	if (slot_prepare(&slot, harness, 0, err) < 0)
		return -1;
	return worker_start(slot, &spec, &harness->tests, err);
}

int junit_run(struct outcome *out, struct slot *slot, struct process_spec spec, uint32_t test,
	      struct error *err)
{
	if ((!slot->worker && worker_start(slot, &spec, NULL, err) < 0) ||
	    worker_run(out, slot, test, NO_INDEX, err) < 0)
		return -1;
	return slot_read_coverage(out, slot, test,
				  arena_format(&slot->arena, "%s/jacoco.xml", slot->out), err);
}

static int console_open(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;

	if (*options->settings->classpath)
		WORDS_ADD(&harness->environment, &harness->arena,
			  arena_format(&harness->arena, "CLASSPATH=%s",
				       class_path(harness, NULL, 0)));
	else if (!options->command.count && !*options->settings->command)
		return fail(err, ERR_USAGE,
			    "the junit runner needs runner.classpath: the folders of the compiled "
			    "code and tests, and the console launcher (see sooner-runners(7))");
	return junit_prepare(harness, err) < 0 ? -1 : junit_list(harness, err);
}

static int console_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		       struct error *err)
{
	(void)upcoming;
	return junit_run(out, slot, harness_command(slot->harness, &slot->arena), test, err);
}

/* Left to itself, the launcher would now run all the tests. */
static int console_rest(struct slot *slot, struct error *err)
{
	(void)err;
	worker_end(slot, 0);
	return 0;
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
	.command = "java org.junit.platform.console.ConsoleLauncher --scan-classpath",
	.programs = TEXTS("java"),
	.write_selection = write_selectors,
	.ops = &(const struct runner_ops){ .open = console_open,
					   .run = console_run,
					   .rest = console_rest },
};
