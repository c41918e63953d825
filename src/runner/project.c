/* Finds the folder of the project, which need not be the top of the repository. */
#include "config.h"

#include "project.h"

#include <string.h>

struct project_search {
	const char *top;
	const struct runner *wanted; /* NULL for any */
	struct arena *arena;
};

static void add_matches(struct names *out, const char *folder, const char *const *patterns)
{
	for (; patterns && *patterns; patterns++)
		paths_matching(out, folder, *patterns);
}

static bool is_wanted(const struct project_search *search, const struct runner *runner)
{
	return !search->wanted || search->wanted == runner;
}

/* The first runner that has a marker, or if so asked a loose one, in a folder; else NULL. */
static const struct runner *runner_of(const struct project_search *search, const char *prefix,
				      bool is_loose)
{
	const char *folder =
		arena_format(search->arena, "%s%s%.*s", search->top, *prefix ? "/" : "",
			     (int)strlen(prefix) - (*prefix != '\0'), prefix);

	for (size_t i = 0; i < runner_count; i++) {
		const struct runner *runner = runner_table[i];
		struct names matches = { 0 };

		if (is_wanted(search, runner))
			add_matches(&matches, folder,
				    is_loose ? runner->loose_markers : runner->markers);

		bool is_marked = matches.count > 0;

		names_release(&matches);
		if (is_marked && (search->wanted || !runner->confirms || runner->confirms(folder)))
			return runner;
	}
	return NULL;
}

/* The outermost, since the parts of a project often have a build file of their own. */
static bool find_enclosing(struct project *out, const struct project_search *search,
			   const char *start)
{
	for (size_t length = 0;; length += strcspn(start + length, "/") + 1) {
		const char *prefix = arena_strndup(search->arena, start, length);
		const struct runner *runner = runner_of(search, prefix, false);

		if (runner)
			*out = (struct project){ runner, prefix };
		if (runner || !start[length])
			return runner != NULL;
	}
}

static bool holds_other_projects(const char *prefix)
{
	static const char *const folders[] = { "node_modules/", "vendor/", "third_party/",
					       "venv/" };

	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (text_ends_with(prefix, folders[i]))
			return true;
	return false;
}

/* Adds the prefixes of the projects that lie up to so many levels below a folder. */
static void find_below(struct words *out, const struct project_search *search, const char *start,
		       int levels)
{
	const char *folder = arena_format(search->arena, "%s/%s.", search->top, start);
	struct names children = { 0 };

	paths_matching(&children, folder, "*/");
	for (size_t i = 0; i < children.count; i++) {
		const char *prefix = arena_format(search->arena, "%s%s", start,
						  children.items[i] + strlen(folder) + 1);

		if (!text_ends_with(prefix, "/") || holds_other_projects(prefix))
			continue;
		if (runner_of(search, prefix, false))
			WORDS_ADD(out, search->arena, prefix);
		else if (levels > 1)
			find_below(out, search, prefix, levels - 1);
	}
	names_release(&children);
}

/* Whether the runner has tests that a run in that folder alone would leave out. */
static bool has_markers_outside(const struct project_search *search, const struct runner *runner,
				const char *prefix)
{
	struct names matches = { 0 };
	bool found = false;

	add_matches(&matches, search->top, runner->loose_markers);
	for (size_t i = 0; i < matches.count; i++)
		found |= !text_starts_with(matches.items[i] + strlen(search->top) + 1, prefix);
	names_release(&matches);
	return found;
}

static int fail_among(const struct words *prefixes, struct error *err)
{
	enum { MOST_NAMED = 8 };
	struct buffer names = { 0 };

	for (size_t i = 0; i < MIN(prefixes->count, MOST_NAMED); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", prefixes->items[i]);
	error_set(err, ERR_MISSING,
		  "there are %zu projects here (%s%s); start sooner in the folder of one, "
		  "or name that with -C",
		  prefixes->count, names.data, prefixes->count > MOST_NAMED ? ", ..." : "");
	buffer_release(&names);
	return -1;
}

int project_find(struct project *project, const struct runner_options *options, struct arena *arena,
		 struct error *err)
{
	enum { LEVELS = 2 };
	const struct runner_settings *settings = options->settings;
	struct project_search search = { options->top, project->runner, arena };
	/* Commands and paths in the settings are written for the top, and a typed one for here. */
	bool stays_at_top = *settings->command || *settings->build || *settings->dir;
	const char *start = options->user_folder && !stays_at_top
				    ? arena_format(arena, "%s/", options->user_folder)
				    : "";
	struct words below = { 0 };

	if (find_enclosing(project, &search, start))
		return 0;
	if (!stays_at_top && !options->command.count) {
		find_below(&below, &search, start, LEVELS);
		if (!below.count && *start)
			find_below(&below, &search, "", LEVELS);
	}

	const struct runner *loose = runner_of(&search, "", true);

	if (loose && (below.count != 1 || has_markers_outside(&search, loose, below.items[0])))
		project->runner = loose;
	else if (below.count == 1)
		*project = (struct project){ runner_of(&search, below.items[0], false),
					     below.items[0] };
	else if (below.count)
		return fail_among(&below, err);
	return 0;
}
