#include "config.h"

#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* Projects of other languages often hold some Python, so pytest is detected last. */
const struct runner *const runner_table[] = {
	&runner_maven,	&runner_go,    &runner_ctest,	&runner_automake,
	&runner_pytest, &runner_junit, &runner_generic,
};

const size_t runner_count = COUNT_OF(runner_table);

const struct runner *runner_find(const char *name)
{
	for (size_t i = 0; i < runner_count; i++)
		if (strcmp(runner_table[i]->name, name) == 0)
			return runner_table[i];
	return NULL;
}

static const struct runner *find_by_program(const char *word)
{
	for (size_t i = 0; i < runner_count; i++)
		for (const char *const *name = runner_table[i]->programs; name && *name; name++)
			if (strcmp(path_basename(word), *name) == 0)
				return runner_table[i];
	return NULL;
}

static const struct runner *find_by_command(const struct runner_options *options)
{
	char *setting = xstrdup(options->command.count ? "" : options->settings->command), *rest;
	const struct runner *found = NULL;

	for (size_t i = 0; i < options->command.count && !found; i++)
		found = find_by_program(options->command.items[i]);
	for (char *word = strtok_r(setting, " \t", &rest); word && !found;
	     word = strtok_r(NULL, " \t", &rest))
		found = find_by_program(word);
	free(setting);
	return found;
}

static const struct runner *find_by_files(const char *top)
{
	struct names matches = { 0 };
	const struct runner *found = NULL;

	for (size_t i = 0; i < runner_count && !found; i++) {
		for (const char *const *name = runner_table[i]->markers; name && *name; name++)
			paths_matching(&matches, top, *name);
		found = matches.count ? runner_table[i] : NULL;
	}
	names_release(&matches);
	return found;
}

static const struct runner *detect(const struct runner_options *options)
{
	const struct runner_settings *settings = options->settings;

	if (*settings->name)
		return runner_find(settings->name);
	if (*settings->list || *settings->run)
		return &runner_generic;

	const struct runner *commanded = find_by_command(options);

	if (commanded)
		return commanded;
	return *settings->classpath ? &runner_junit : find_by_files(options->top);
}

int runner_choose(const struct runner **out, const struct runner_options *options,
		  struct error *err)
{
	struct buffer names = { 0 };

	*out = detect(options);
	if (*out)
		return 0;
	for (size_t i = 0; i < runner_count; i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", runner_table[i]->name);
	if (*options->settings->name)
		error_set(err, ERR_USAGE, "runner.name: '%s' is not one of %s",
			  options->settings->name, names.data);
	else
		error_set(err, ERR_MISSING,
			  "cannot tell how this project runs its tests; give the command after --, "
			  "or set runner.name to one of %s (see sooner-runners(7))",
			  names.data);
	buffer_release(&names);
	return -1;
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

	if (*settings->build || runner->build)
		buffer_printf(out, "%s; then ", *settings->build ? settings->build : runner->build);
	if (runner == &runner_generic)
		buffer_printf(out, "%s; then for each test ", settings->list);
	if (options->command.count)
		words_quote(out, options->command.items, options->command.count);
	else
		buffer_puts(out, runner_shell_command(runner, settings));
}
