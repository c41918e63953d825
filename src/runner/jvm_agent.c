/*
 * Builds share/runners/junit against the user's own libraries. As an agent, its jar joins the class
 * path of whatever JVM a build tool starts for the tests.
 */
#include "config.h"

#include "jvm.h"

#include <stdlib.h>
#include <string.h>

struct java_library {
	const char *group, *name;
	const char *in_system; /* the jar's name there, if it is another */
};

/* Each list ends with an empty row. */
static const struct java_library platform[] = {
	{ .group = "org.junit.platform", .name = "junit-platform-launcher" },
	{ .group = "org.junit.platform", .name = "junit-platform-engine" },
	{ .group = "org.junit.platform", .name = "junit-platform-commons" },
	{ .group = "org.opentest4j", .name = "opentest4j" },
	{ 0 },
};

static const struct java_library junit4[] = {
	{ .group = "junit", .name = "junit", .in_system = "junit4" },
	{ 0 },
};

static const struct java_library jacoco[] = {
	{ .group = "org.jacoco", .name = "org.jacoco.core" },
	{ .group = "org.ow2.asm", .name = "asm" },
	{ .group = "org.ow2.asm", .name = "asm-commons" },
	{ .group = "org.ow2.asm", .name = "asm-tree" },
	{ .group = "org.ow2.asm", .name = "asm-analysis" },
	{ 0 },
};

static void find_fetched_jars(struct names *out, const struct java_library *library,
			      struct arena *arena)
{
	const char *home = getenv("HOME"), *gradle_home = getenv("GRADLE_USER_HOME");
	const char *jar = arena_format(arena, "%s-*[0-9].jar", library->name);
	char *folder = arena_strdup(arena, library->group);

	for (char *dot = folder; (dot = strchr(dot, '.'));)
		*dot = '/';
	if (home)
		paths_matching(out, home,
			       arena_format(arena, ".m2/repository/%s/%s/*/%s", folder,
					    library->name, jar));
	if (gradle_home || home)
		paths_matching(out,
			       gradle_home ? gradle_home : arena_format(arena, "%s/.gradle", home),
			       arena_format(arena, "caches/modules-2/files-2.1/%s/%s/*/*/%s",
					    library->group, library->name, jar));
}

/* The newest version that Maven or Gradle has fetched, or the system's; NULL if there is none. */
static const char *find_jar(const struct java_library *library, struct arena *arena)
{
	const char *name = library->in_system ? library->in_system : library->name;
	const char *system = arena_format(arena, "/usr/share/java/%s.jar", name), *best = NULL;
	struct names jars = { 0 };

	find_fetched_jars(&jars, library, arena);
	for (size_t i = 0; i < jars.count; i++)
		if (!best ||
		    text_compare_versions(path_basename(jars.items[i]), path_basename(best)) > 0)
			best = arena_strdup(arena, jars.items[i]);
	names_release(&jars);
	/* Maven's own plug-ins fetch JUnit 3, which has the same name as JUnit 4. */
	if (best && text_starts_with(path_basename(best), "junit-3."))
		best = NULL;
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
		buffer_printf(out, "%s%s", i ? ":" : "", entries.items[i]);
	names_release(&entries);
}

const char *jvm_own_class_path(struct harness *harness)
{
	struct buffer path = { 0 };

	add_own_entries(&path, harness);
	return buffer_finish(&path, &harness->arena);
}

static const char *class_path(struct harness *harness, const struct java_library *libraries)
{
	struct buffer path = { 0 };

	add_own_entries(&path, harness);
	for (; libraries->name; libraries++) {
		const char *jar = find_jar(libraries, &harness->arena);

		if (jar)
			buffer_printf(&path, "%s%s", path.length ? ":" : "", jar);
	}
	return buffer_finish(&path, &harness->arena);
}

static int compile(struct harness *harness, const char *const *classes, const char *libraries,
		   const char *folder, const char *what, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);

	WORDS_ADD(&spec.words, arena, "javac", "-J-XX:TieredStopAtLevel=1", "-source", "8",
		  "-target", "8", "-proc:none", "-nowarn", "-Xmaxerrs", "1", "-cp", libraries, "-d",
		  folder);
	for (; *classes; classes++)
		WORDS_ADD(&spec.words, arena,
			  harness_share(harness, arena_format(arena, "junit/%s.java", *classes)));
	return folder_make(folder, err) < 0 ? -1 : step_run(&spec, what, err);
}

static int make_agent(struct harness *harness, const char *jar, struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *folder = arena_format(arena, "%s/agent", harness->scratch);
	bool has_junit4 = find_jar(junit4, arena);
	/* Else it can only be in runner.classpath, or the compiler tells what is missing. */
	bool has_platform =
		find_jar(platform, arena) || *harness->options.settings->classpath || !has_junit4;
	const char *libraries = arena_format(arena, "%s:%s", class_path(harness, platform),
					     class_path(harness, junit4));
	struct process_spec spec = harness_spec(harness, arena);
	struct words classes = { 0 };

	WORDS_ADD(&classes, arena, "Agent", "Output", "Recorder", "Redirect", "Selection");
	WORDS_ADD(&spec.words, arena, "jar", "cfm", jar, harness_share(harness, "junit/manifest"),
		  "-C", folder, ".");
	if (has_junit4)
		WORDS_ADD(&classes, arena, "Junit4");
	if (has_platform) {
		WORDS_ADD(&classes, arena, "Platform");
		WORDS_ADD(&spec.words, arena, "-C", harness_share(harness, "junit"), "META-INF");
	}
	if (compile(harness, classes.items, libraries, folder,
		    "compile against JUnit (add its launcher to runner.classpath, or let the build "
		    "tool fetch it by running the tests once)",
		    err) < 0)
		return -1;
	return step_run(&spec, "pack the agent", err);
}

static int make_meter(struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *folder = arena_format(arena, "%s/meter/", harness->scratch);
	const char *libraries = class_path(harness, jacoco);

	WORDS_ADD(&harness->environment, arena,
		  arena_format(arena, "SOONER_METER=%s:%s", folder, libraries));
	return compile(
		harness, TEXTS("Meter"), libraries, folder,
		"compile against JaCoCo (install libjacoco-java, add org.jacoco.core and ASM "
		"to runner.classpath, or run: mvn dependency:get "
		"-Dartifact=org.jacoco:org.jacoco.core:RELEASE)",
		err);
}

int jvm_agent_build(const char **jar, struct harness *harness, struct error *err)
{
	*jar = arena_format(&harness->arena, "%s/agent.jar", harness->scratch);
	if (make_agent(harness, *jar, err) < 0)
		return -1;
	return harness->options.coverage ? make_meter(harness, err) : 0;
}

int jvm_agent_attach(struct harness *harness, struct error *err)
{
	const char *jar, *before = getenv("JAVA_TOOL_OPTIONS");

	if (jvm_agent_build(&jar, harness, err) < 0)
		return -1;
	WORDS_ADD(&harness->environment, &harness->arena,
		  arena_format(&harness->arena, "JAVA_TOOL_OPTIONS=\"-javaagent:%s\" %s", jar,
			       before ? before : ""));
	return 0;
}
