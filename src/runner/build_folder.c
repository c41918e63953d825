/* Chooses between the user's build folder and one of our own, for CMake and meson. */
#include "config.h"

#include "build_folder.h"

#include <string.h>

const char *harness_work_tree_folder(struct harness *harness)
{
	const struct runner_options *options = &harness->options;
	const char *project = options->folder;

	if (!options->is_checkout || !options->work_tree)
		return project;
	return arena_format(&harness->arena, "%s%s", options->work_tree,
			    project + strlen(options->top));
}

const char *path_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

static void add_marked_folders(struct names *out, const char *source, const char *level,
			       const char *marker, struct arena *arena)
{
	struct names marked = { 0 };

	paths_matching(&marked, source, arena_format(arena, "%s%s", level, marker));
	for (size_t i = 0; i < marked.count; i++)
		names_add_bytes(out, marked.items[i], strlen(marked.items[i]) - strlen(marker) - 1);
	names_release(&marked);
}

/* The first that is for coverage, else the first; NULL if there is none. */
static const char *search(struct harness *harness, const struct build_system *system,
			  const char *source)
{
	struct arena *arena = &harness->arena;
	const char *prefix = harness->options.folder_prefix;
	struct names folders = { 0 };
	size_t best = 0;

	/* The nearest level that has any decides, since a build folder can hold others. */
	for (const char *const *level = TEXTS("", "*/", "*/*/", ".[!.]*/", "*/*/*/");
	     *level && !folders.count; level++)
		add_marked_folders(&folders, source, *level, system->marker, arena);
	/* As after "cmake -S backend -B build". */
	if (!folders.count && *prefix)
		add_marked_folders(&folders,
				   arena_strndup(arena, source, strlen(source) - strlen(prefix)),
				   "*/", system->marker, arena);
	if (system->add_folders)
		system->add_folders(&folders, source);
	while (folders.count > 1 && best < folders.count &&
	       !system->is_for_coverage(folders.items[best]))
		best++;

	const char *found =
		folders.count ? arena_strdup(arena, folders.items[best % folders.count]) : NULL;

	names_release(&folders);
	return found;
}

/* In a checkout it lies as in the work tree, for tests that find their data from there. */
static const char *own_folder(struct harness *harness, const char *model, const char *source)
{
	struct arena *arena = &harness->arena;
	const char *place = model ? path_below(model, source) : NULL;

	if (harness->options.is_checkout)
		return arena_format(arena, "%s%s", harness->options.folder,
				    place ? place : "/build");
	return arena_format(
		arena, "%s/%s-%016llx",
		harness->options.builds_folder ? harness->options.builds_folder : harness->scratch,
		harness->runner->name,
		(unsigned long long)hash_combine(hash_text(source), hash_text(model ? model : "")));
}

static bool is_marked(const char *folder, const struct build_system *system, struct arena *arena)
{
	return file_exists(arena_format(arena, "%s/%s", folder, system->marker));
}

int build_folder_choose(const char **out, struct harness *harness,
			const struct build_system *system, const char *named, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;
	bool is_built = *options->settings->build;
	const char *source = is_built ? harness->options.folder : harness_work_tree_folder(harness);

	if (is_built && options->is_checkout && *named == '/')
		return fail(err, ERR_USAGE,
			    "the build folder %s lies outside the temporary checkout; "
			    "give it relative to the top",
			    named);

	const char *model = !*named	    ? search(harness, system, source)
			    : *named == '/' ? named
					    : arena_format(arena, "%s/%s", source, named);

	if (model && !is_marked(model, system, arena))
		model = NULL;
	if (!model && (is_built || (*named && !options->is_checkout)))
		return fail(err, ERR_MISSING,
			    "found no %s in %s; set runner.dir to the build folder, or make one "
			    "with: %s",
			    system->marker, *named ? named : "the project", system->remedy);
	if (is_built || (model && !options->is_checkout &&
			 (!options->coverage || system->is_for_coverage(model)))) {
		*out = model;
		return 0;
	}
	*out = own_folder(harness, model, source);
	if (options->reuse_folder && is_marked(*out, system, arena))
		return 0;
	return system->configure(harness, *out, model, err);
}
