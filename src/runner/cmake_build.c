/* Builds a CMake project, if need be in a folder of ours with the options of the user's. */
#include "config.h"

#include "ctest.h"

#include <ctype.h>
#include <string.h>

#define COVERAGE_BUILD                                                                             \
	"cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=--coverage "                 \
	"-DCMAKE_CXX_FLAGS=--coverage"

/* The lines "NAME:TYPE=VALUE" of CMakeCache.txt; none if there is no such file. */
static void read_cache(struct names *out, const char *folder)
{
	struct buffer path = { 0 };
	struct error missing;

	buffer_printf(&path, "%s/CMakeCache.txt", folder);
	lines_read(out, path.data, &missing);
	buffer_release(&path);
}

static const char *cached(const struct names *cache, const char *name)
{
	for (size_t i = 0; i < cache->count; i++) {
		const char *line = cache->items[i];

		if (text_starts_with(line, name) && line[strlen(name)] == ':' && strchr(line, '='))
			return strchr(line, '=') + 1;
	}
	return "";
}

static bool is_for_coverage(const char *folder)
{
	struct names cache = { 0 };
	bool has_flag = false;

	read_cache(&cache, folder);
	for (const char *const *name = TEXTS("CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"); *name; name++)
		has_flag |= strstr(cached(&cache, *name), "-coverage") != NULL;

	/* Without a cache there are no options to make another build with. */
	bool is_unknown = !cache.count;

	names_release(&cache);
	return has_flag || is_unknown || native_is_instrumented(folder);
}

/* A path into the work tree means the checkout's file, if that is tracked. */
static const char *in_project(struct harness *harness, const char *value)
{
	struct arena *arena = &harness->arena;
	const char *place = path_below(value, harness_work_tree_folder(harness));
	const char *moved =
		place ? arena_format(arena, "%s%s", harness->options.folder, place) : value;

	return file_exists(moved) || folder_exists(moved) ? moved : value;
}

static void add_option(struct words *command, struct harness *harness, const char *line,
		       const char *model)
{
	struct arena *arena = &harness->arena;
	const char *type = strchr(line, ':'), *value = type ? strchr(type, '=') : NULL;

	if (!value || strchr("#/\"", *line) || text_starts_with(type, ":INTERNAL=") ||
	    text_starts_with(type, ":STATIC="))
		return;
	value++;

	/* Package managers leave these in the build folder. Other paths there are for output. */
	bool is_input = text_starts_with(line, "CMAKE_TOOLCHAIN_FILE:") ||
			text_starts_with(line, "CMAKE_PREFIX_PATH:") ||
			text_starts_with(line, "CMAKE_MODULE_PATH:");
	bool is_flags = text_starts_with(line, "CMAKE_C_FLAGS_") ||
			text_starts_with(line, "CMAKE_CXX_FLAGS_");

	if (is_input || !path_below(value, model))
		WORDS_ADD(command, arena,
			  arena_format(arena, "-D%.*s%s%s", (int)(value - line), line,
				       in_project(harness, value), is_flags ? " -O0" : ""));
}

/* What FetchContent has downloaded for the model is not downloaded again. */
static void add_fetched_sources(struct words *command, const char *model, struct arena *arena)
{
	struct names sources = { 0 };

	paths_matching(&sources, model, "_deps/*-src");
	for (size_t i = 0; i < sources.count; i++) {
		const char *base = path_basename(sources.items[i]);
		char *name = arena_strndup(arena, base, strlen(base) - strlen("-src"));

		for (char *at = name; *at; at++)
			*at = (char)toupper((unsigned char)*at);
		WORDS_ADD(command, arena,
			  arena_format(arena, "-DFETCHCONTENT_SOURCE_DIR_%s=%s", name,
				       sources.items[i]));
	}
	names_release(&sources);
}

static int configure(struct harness *harness, const char *folder, const char *model,
		     struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);
	struct names cache = { 0 }, own = { 0 };

	if (model)
		read_cache(&cache, model);
	read_cache(&own, folder);

	const char *source = cached(&cache, "CMAKE_HOME_DIRECTORY");
	const char *generator = cached(&cache, "CMAKE_GENERATOR");
	bool is_stale = false;

	/* CMake cannot change these in a folder. */
	for (const char *const *name =
		     TEXTS("CMAKE_GENERATOR", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER");
	     *name && cache.count && own.count; name++)
		is_stale |= strcmp(cached(&cache, *name), cached(&own, *name)) != 0;
	if (is_stale && !harness->options.is_checkout)
		folder_remove(folder);
	WORDS_ADD(&spec.words, arena, "cmake", "--no-warn-unused-cli", "-B", folder, "-S",
		  path_below(source, harness_work_tree_folder(harness))
			  ? in_project(harness, source)
			  : harness->options.folder);
	if (*generator)
		WORDS_ADD(&spec.words, arena, "-G", generator);
	else
		WORDS_ADD(&spec.words, arena, "-DCMAKE_BUILD_TYPE=Debug");
	for (size_t i = 0; i < cache.count; i++)
		add_option(&spec.words, harness, cache.items[i], model);
	if (model)
		add_fetched_sources(&spec.words, model, arena);
	for (const char *const *name = TEXTS("CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"); *name; name++) {
		const char *flags = cached(&cache, *name);
		bool lacks_flag =
			harness_builds_for_coverage(harness) && !strstr(flags, "-coverage");

		WORDS_ADD(&spec.words, arena,
			  arena_format(arena, "-D%s:STRING=%s%s", *name, flags,
				       lacks_flag ? " --coverage" : ""));
	}

	int rc = step_run(&spec, "configure the build", err);

	names_release(&own);
	names_release(&cache);
	return rc;
}

static const struct build_system cmake = { .marker = "CTestTestfile.cmake",
					   .remedy = COVERAGE_BUILD,
					   .add_folders = cmake_preset_folders,
					   .is_for_coverage = is_for_coverage,
					   .configure = configure };

/* A folder with several configurations has no tests until one is named. */
static void choose_configuration(struct harness *harness)
{
	struct ctest *ctest = harness->own;
	struct names cache = { 0 };

	read_cache(&cache, ctest->folder);

	const char *generator = cached(&cache, "CMAKE_GENERATOR");
	const char *usual = cached(&cache, "CMAKE_DEFAULT_BUILD_TYPE");
	const char *all = *usual ? usual : cached(&cache, "CMAKE_CONFIGURATION_TYPES");

	if (*all && (strstr(generator, "Multi-Config") || strstr(generator, "Xcode"))) {
		ctest->configuration = arena_strndup(&harness->arena, all, strcspn(all, ";"));
		WORDS_ADD(&ctest->command, &harness->arena, "-C", ctest->configuration);
	}
	names_release(&cache);
}

int cmake_build(struct harness *harness, const char *named, struct error *err)
{
	struct ctest *ctest = harness->own;
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);

	if (build_folder_choose(&ctest->folder, harness, &cmake, named, err) < 0)
		return -1;
	if (!ctest->configuration)
		choose_configuration(harness);
	WORDS_ADD(&spec.words, arena, "cmake", "--build", ctest->folder, "--parallel",
		  arena_format(arena, "%zu", processor_count()));
	if (ctest->configuration)
		WORDS_ADD(&spec.words, arena, "--config", ctest->configuration);
	if (!*harness->options.settings->build && step_run(&spec, "build the tests", err) < 0)
		return -1;
	return native_require(harness, ctest->folder, "configure it with: " COVERAGE_BUILD, err);
}
