/* The table of runners, and the choice of one for a project. */
#include "config.h"

#include "project.h"

#include <string.h>

/* Projects of other languages often hold some Python, or JavaScript, so those come last. */
const struct runner *const runner_table[] = {
	&runner_maven,	  &runner_gradle,   &runner_go,	     &runner_ctest,
	&runner_automake, &runner_unittest, &runner_pytest,  &runner_meson,
	&runner_gtest,	  &runner_catch2,   &runner_doctest, &runner_cargo,
	&runner_vitest,	  &runner_jest,	    &runner_junit,   &runner_generic,
};

const size_t runner_count = COUNT_OF(runner_table);

/* The searches give an index into the table, or runner_count for none. */
static size_t find_by_name(const char *name)
{
	size_t i = 0;

	while (i < runner_count && strcmp(runner_table[i]->name, name) != 0)
		i++;
	return i;
}

const struct runner *runner_find(const char *name)
{
	size_t found = find_by_name(name);

	return found < runner_count ? runner_table[found] : NULL;
}

static bool is_started_by(const struct runner *runner, const struct runner_options *options,
			  const struct words *command)
{
	if (runner->is_its_program)
		return command->count && runner->is_its_program(runner, options, command->items[0]);
	for (const char *const *name = runner->programs; name && *name; name++)
		for (size_t i = 0; i < command->count; i++)
			/* A module, unlike a folder of that name, follows -m. */
			if (strcmp(path_basename(command->items[i]), *name) == 0 &&
			    (runner != &runner_unittest ||
			     (i && strcmp(command->items[i - 1], "-m") == 0)))
				return true;
	return false;
}

static size_t find_by_command(const struct runner_options *options)
{
	struct arena arena = { 0 };
	struct words command = { 0 };
	size_t i = 0;

	if (options->command.count)
		words_add(&command, &arena, options->command.items, options->command.count);
	else
		words_split(&command, &arena, options->settings->command);
	while (i < runner_count && !is_started_by(runner_table[i], options, &command))
		i++;
	arena_release(&arena);
	return i;
}

/* The runner that the user asks for, in one way or another. */
static size_t find_requested(const struct runner_options *options)
{
	const struct runner_settings *settings = options->settings;

	if (*settings->name)
		return find_by_name(settings->name);
	if (*settings->list || *settings->run)
		return find_by_name(runner_generic.name);

	size_t commanded = find_by_command(options);

	if (commanded < runner_count)
		return commanded;
	return *settings->classpath ? find_by_name(runner_junit.name) : runner_count;
}

static int fail_to_choose(const struct runner_settings *settings, struct error *err)
{
	struct buffer names = { 0 };

	for (size_t i = 0; i < runner_count; i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", runner_table[i]->name);
	if (*settings->name)
		error_set(err, ERR_USAGE, "runner.name: '%s' is not one of %s", settings->name,
			  names.data);
	else
		error_set(err, ERR_MISSING,
			  "cannot tell how this project runs its tests; give the command after --, "
			  "or set runner.name to one of %s (see sooner-runners(7))",
			  names.data);
	buffer_release(&names);
	return -1;
}

int runner_choose(const struct runner **out, struct runner_options *options, struct arena *arena,
		  struct error *err)
{
	size_t requested = find_requested(options);
	struct project project = { requested < runner_count ? runner_table[requested] : NULL, "" };

	if (!project.runner && *options->settings->name)
		return fail_to_choose(options->settings, err);
	if (project_find(&project, options, arena, err) < 0)
		return -1;
	if (!project.runner)
		return fail_to_choose(options->settings, err);
	*out = project.runner;
	options->folder_prefix = project.prefix;
	options->folder = *project.prefix
				  ? arena_format(arena, "%s/%.*s", options->top,
						 (int)strlen(project.prefix) - 1, project.prefix)
				  : options->top;
	return 0;
}

const char *runner_shell_command(const struct runner *runner,
				 const struct runner_settings *settings)
{
	if (runner == &runner_generic && *settings->run)
		return settings->run;
	return *settings->command ? settings->command : runner->command;
}

void runner_describe(struct buffer *out, const struct runner *runner,
		     const struct runner_options *options)
{
	const struct runner_settings *settings = options->settings;

	if (*options->folder_prefix)
		buffer_printf(out, "in %s: ", options->folder_prefix);
	if (*settings->build || runner->build)
		buffer_printf(out, "%s; then ", *settings->build ? settings->build : runner->build);
	if (runner == &runner_generic)
		buffer_printf(out, "%s; then for each test ", settings->list);
	if (options->command.count)
		words_quote(out, options->command.items, options->command.count);
	else
		buffer_puts(out, runner_shell_command(runner, settings));
}
