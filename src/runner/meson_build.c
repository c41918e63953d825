/* Builds a meson project, if need be in a folder of ours with the options of the user's. */
#include "config.h"

#include "meson.h"

#include <stdlib.h>
#include <string.h>

#define COVERAGE_BUILD "meson setup -Db_coverage=true build"

/* What the user gave to "meson setup" and "meson configure", as lines "NAME = VALUE". */
static void read_given_options(struct names *out, const char *folder)
{
	char *path = xformat("%s/meson-private/cmd_line.txt", folder);
	struct error missing;

	lines_read(out, path, &missing);
	free(path);
}

static bool is_for_coverage(const char *folder)
{
	struct names lines = { 0 };

	read_given_options(&lines, folder);

	bool has_option = names_find(&lines, "b_coverage = true") != NO_INDEX;

	names_release(&lines);
	return has_option || native_is_instrumented(folder);
}

static bool declares_option(const char *source, const char *name, struct arena *arena)
{
	struct names lines = { 0 };
	struct error missing;
	const char *quoted = arena_format(arena, "'%s'", name);
	bool is_declared = false;

	lines_read(&lines, arena_format(arena, "%s/meson.options", source), &missing);
	lines_read(&lines, arena_format(arena, "%s/meson_options.txt", source), &missing);
	for (size_t i = 0; i < lines.count; i++)
		is_declared |= strstr(lines.items[i], quoted) != NULL;
	names_release(&lines);
	return is_declared;
}

/* The value is a list as Python prints it: ['a.ini', 'b.ini']. */
static void add_machine_files(struct words *command, const char *option, const char *value,
			      struct arena *arena)
{
	for (const char *end; (value = strchr(value, '\'')) && (end = strchr(value + 1, '\''));
	     value = end + 1)
		WORDS_ADD(command, arena, option,
			  arena_strndup(arena, value + 1, (size_t)(end - value) - 1));
}

static void add_option(struct words *command, struct harness *harness, const char *line)
{
	struct arena *arena = &harness->arena;
	const char *value = strstr(line, " = ");

	if (!value)
		return;

	const char *name = arena_strndup(arena, line, (size_t)(value - line));
	/* meson refuses an option that an older commit does not have yet. */
	bool is_too_new = harness->options.is_checkout &&
			  declares_option(harness_work_tree_folder(harness), name, arena) &&
			  !declares_option(harness->options.folder, name, arena);

	value += strlen(" = ");
	if (strcmp(name, "native_file") == 0)
		add_machine_files(command, "--native-file", value, arena);
	else if (strcmp(name, "cross_file") == 0)
		add_machine_files(command, "--cross-file", value, arena);
	else if (!is_too_new && strcmp(name, "b_coverage") != 0 &&
		 strcmp(name, "optimization") != 0)
		WORDS_ADD(command, arena, arena_format(arena, "-D%s=%s", name, value));
}

static int configure(struct harness *harness, const char *folder, const char *model,
		     struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);
	struct names lines = { 0 };

	WORDS_ADD(&spec.words, arena, "meson", "setup");
	if (file_exists(arena_format(arena, "%s/meson-private/coredata.dat", folder)))
		WORDS_ADD(&spec.words, arena, "--reconfigure");
	if (model)
		read_given_options(&lines, model);
	for (size_t i = 0; i < lines.count; i++)
		add_option(&spec.words, harness, lines.items[i]);
	names_release(&lines);
	if (harness_builds_for_coverage(harness))
		WORDS_ADD(&spec.words, arena, "-Db_coverage=true");
	WORDS_ADD(&spec.words, arena, "-Doptimization=0", folder, harness->options.folder);
	return step_run(&spec, "configure the build", err);
}

static const struct build_system meson = { .marker = "meson-private/coredata.dat",
					   .remedy = COVERAGE_BUILD,
					   .is_for_coverage = is_for_coverage,
					   .configure = configure };

int meson_build(const char **folder, struct harness *harness, const char *named, struct error *err)
{
	struct process_spec spec = harness_spec(harness, &harness->arena);
	const char *ninja = getenv("NINJA");

	if (build_folder_choose(folder, harness, &meson, named, err) < 0)
		return -1;
	WORDS_ADD(&spec.words, &harness->arena, ninja && *ninja ? ninja : "ninja", "-C", *folder,
		  "all", "meson-test-prereq");
	if (!*harness->options.settings->build && step_run(&spec, "build the tests", err) < 0)
		return -1;
	return native_require(harness, *folder, "configure it with: " COVERAGE_BUILD, err);
}
