/* Tells a list of the whole suite from one that may be filtered. In doubt, it is filtered. */
#include "config.h"

#include "harness.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool matches_any(const char *text, const char *const *patterns)
{
	for (; patterns && *patterns; patterns++)
		if (fnmatch(*patterns, text, 0) == 0)
			return true;
	return false;
}

/* Whether it is the usual command, perhaps behind a launcher, as in "uv run pytest". */
static bool is_usual(const struct words *command, const struct runner *runner, struct arena *arena)
{
	const char *const *launchers = TEXTS("python", "python[0-9]*", "-m", "-B", "uv", "poetry",
					     "pdm", "pipenv", "run", "npx", "pnpm", "yarn", "exec");
	struct words usual = { 0 };
	size_t at = 0;

	words_split(&usual, arena, runner->command);
	while (at < command->count && matches_any(path_basename(command->items[at]), launchers))
		at++;
	while (usual.count && matches_any(usual.items[0], launchers)) {
		usual.items++;
		usual.count--;
	}
	if (!usual.count || command->count - at != usual.count ||
	    !matches_any(path_basename(command->items[at]), runner->programs))
		return false;
	for (size_t i = 1; i < usual.count; i++)
		if (strcmp(command->items[at + i], usual.items[i]) != 0)
			return false;
	return true;
}

const char *runner_filter(const struct runner *runner, const struct runner_options *options,
			  struct text_list overrides, struct arena *arena)
{
	const char *const *filter_settings = TEXTS("runner.name=*", "runner.list=*", "runner.dir=*",
						   "runner.build=*", "runner.classpath=*");
	struct words command = { 0 }, filters = { 0 };
	struct buffer text = { 0 };

	if (options->command.count)
		words_add(&command, arena, options->command.items, options->command.count);
	else
		words_split(&command, arena, options->settings->command);
	/* The repository may hold other projects, whose tests this one does not list. */
	if (options->folder_prefix && *options->folder_prefix)
		WORDS_ADD(&filters, arena, options->folder_prefix);
	for (size_t i = 0; i < overrides.count; i++)
		if (matches_any(overrides.items[i], filter_settings))
			WORDS_ADD(&filters, arena, overrides.items[i]);
	for (const char *const *name = runner->filter_variables; name && *name; name++) {
		const char *value = getenv(*name);

		if (value && *value)
			WORDS_ADD(&filters, arena, arena_format(arena, "%s=%s", *name, value));
	}
	/* The generic runner's command only runs a test, and has no part in the list. */
	if (command.count && runner != &runner_generic && !is_usual(&command, runner, arena))
		words_add(&filters, arena, command.items, command.count);
	if (!filters.count)
		return "";
	/* A hash, since a command can hold a password, and databases get passed around. */
	words_quote(&text, filters.items, filters.count);
	return arena_format(arena, "%s %016llx", runner->name,
			    (unsigned long long)hash_text(buffer_finish(&text, arena)));
}
