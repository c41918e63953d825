/*
 * CMake's presets. "ctest --preset" ignores --test-dir, which the runner relies on, so a test
 * preset is turned into the options that it stands for.
 */
#include "config.h"

#include "ctest.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PRESET_FILES = 100, MOST_ANCESTORS = 1000, ENVIRONMENT_LIMIT_BYTES = 16 << 20 };

/* Replaces the macros that commonly lead to a build folder. Any other becomes "*". */
static const char *expand(const char *text, const char *source, const char *preset,
			  struct arena *arena)
{
	struct buffer out = { 0 };

	while (*text) {
		const char *open = *text == '$' ? strchr(text, '{') : NULL;
		const char *close = open ? strchr(open, '}') : NULL;

		if (!close) {
			buffer_putc(&out, *text++);
			continue;
		}

		const char *name = arena_strndup(arena, open + 1, (size_t)(close - open) - 1);
		const char *value = open > text + 1		       ? getenv(name)
				    : !strcmp(name, "sourceDir")       ? "."
				    : !strcmp(name, "sourceParentDir") ? ".."
				    : !strcmp(name, "sourceDirName")   ? path_basename(source)
				    : !strcmp(name, "presetName")      ? preset
								       : NULL;

		buffer_puts(&out, value ? value : "*");
		text = close + 1;
	}
	return buffer_finish(&out, arena);
}

/* The presets of one kind from all files, by name. CMake itself tells of a file that is wrong. */
static json_t *load_presets(const char *source, const char *kind, struct arena *arena)
{
	json_t *presets = json_object();
	struct words paths = { 0 };

	WORDS_ADD(&paths, arena, arena_format(arena, "%s/CMakeUserPresets.json", source),
		  arena_format(arena, "%s/CMakePresets.json", source));
	for (size_t p = 0; p < paths.count && p < MOST_PRESET_FILES; p++) {
		const char *path = paths.items[p];
		json_t *root = json_load_file(path, 0, NULL), *item;
		size_t i;

		json_array_foreach (json_object_get(root, kind), i, item)
			json_object_set(presets, json_string_value(json_object_get(item, "name")),
					item);
		json_array_foreach (json_object_get(root, "include"), i, item) {
			const char *name = json_is_string(item) ? json_string_value(item) : "";
			int stem = *name == '/' ? 0 : (int)(path_basename(path) - path);

			WORDS_ADD(&paths, arena,
				  arena_format(arena, "%.*s%s", stem, path,
					       expand(name, source, "", arena)));
		}
		json_decref(root);
	}
	return presets;
}

/* A member of a preset or of the first of its ancestors to have it, by a path of keys. */
static const json_t *inherited(const json_t *presets, const char *name, const char *const *keys)
{
	const char *stack[MOST_ANCESTORS] = { name };

	for (size_t depth = 1, steps = 0; depth && steps < MOST_ANCESTORS; steps++) {
		const json_t *value = json_object_get(presets, stack[--depth]);
		const json_t *parents = json_object_get(value, "inherits");

		for (const char *const *key = keys; *key; key++)
			value = json_object_get(value, *key);
		if (value)
			return value;
		if (json_is_string(parents))
			stack[depth++] = json_string_value(parents);
		for (size_t i = json_array_size(parents); i-- > 0 && depth < MOST_ANCESTORS;)
			stack[depth++] = json_string_value(json_array_get(parents, i));
	}
	return NULL;
}

static void add_build_folders(struct names *out, const json_t *presets, const char *name,
			      const char *source, struct arena *arena)
{
	const char *text = json_string_value(inherited(presets, name, TEXTS("binaryDir")));
	const char *pattern = text ? expand(text, source, name, arena) : NULL;
	struct names caches = { 0 };

	if (pattern)
		paths_matching(&caches, *pattern == '/' ? "" : source,
			       arena_format(arena, "%s/CMakeCache.txt", pattern));
	for (size_t i = 0; i < caches.count; i++) {
		char *path = realpath(caches.items[i], NULL);

		if (path)
			names_add_bytes(out, path, (size_t)(path_basename(path) - path) - 1);
		free(path);
	}
	names_release(&caches);
}

void cmake_preset_folders(struct names *out, const char *source)
{
	struct arena arena = { 0 };
	json_t *presets = load_presets(source, "configurePresets", &arena), *preset;
	const char *name;

	json_object_foreach (presets, name, preset)
		add_build_folders(out, presets, name, source, &arena);
	json_decref(presets);
	arena_release(&arena);
}

static const struct translation {
	const char *keys[5];
	const char *option; /* NULL for what is refused */
} translations[] = {
	{ { "configuration" }, "-C" },
	{ { "filter", "include", "name" }, "-R" },
	{ { "filter", "include", "label" }, "-L" },
	{ { "filter", "include", "index" }, NULL },
	{ { "filter", "include", "useUnion" }, NULL },
	{ { "filter", "exclude", "name" }, "-E" },
	{ { "filter", "exclude", "label" }, "-LE" },
	{ { "filter", "exclude", "fixtures", "any" }, "-FA" },
	{ { "filter", "exclude", "fixtures", "setup" }, "-FS" },
	{ { "filter", "exclude", "fixtures", "cleanup" }, "-FC" },
	{ { "execution", "timeout" }, "--timeout" },
	{ { "execution", "repeat" }, "--repeat" },
	{ { "execution", "resourceSpecFile" }, NULL },
	{ { "execution", "showOnly" }, NULL },
	{ { "execution", "testPassthroughArguments" }, NULL },
};

static const char *option_value(const json_t *value, struct arena *arena)
{
	const char *mode = json_string_value(json_object_get(value, "mode"));

	if (mode)
		return arena_format(arena, "%s:%.0f", mode,
				    json_number_value(json_object_get(value, "count")));
	if (json_is_number(value))
		return arena_format(arena, "%.0f", json_number_value(value));
	return arena_strdup(arena, json_is_string(value) ? json_string_value(value) : "");
}

static int add_options(struct harness *harness, const json_t *presets, const char *name,
		       struct error *err)
{
	struct ctest *ctest = harness->own;

	for (const struct translation *row = translations;
	     row < translations + COUNT_OF(translations); row++) {
		const json_t *value = inherited(presets, name, row->keys);
		const char *text = option_value(value, &harness->arena);
		const char *const *last = row->keys;

		if (!value || json_is_false(value))
			continue;
		while (last[1])
			last++;
		if (!row->option || strstr(text, "${") || strstr(text, "env{"))
			return fail(err, ERR_USAGE,
				    "cannot follow \"%s\" in the test preset %s; give ctest its "
				    "options in place of --preset",
				    *last, name);
		if (*text)
			WORDS_ADD(&ctest->command, &harness->arena, row->option, text);
	}
	return 0;
}

/* CTest works the environment out, and a script of ours writes it down. */
static int add_environment(struct harness *harness, const char *name, const char *source,
			   struct error *err)
{
	struct ctest *ctest = harness->own;
	struct arena *arena = &harness->arena;
	const char *script = arena_format(arena, "%s/environment.cmake", harness->scratch);
	const char *text = "set(CTEST_RUN_CURRENT_SCRIPT 0)\nexecute_process(COMMAND env -0 "
			   "OUTPUT_FILE \"${CMAKE_CURRENT_LIST_DIR}/environment\")\n";
	struct process_spec spec = harness_spec(harness, arena);
	struct buffer pairs = { 0 };

	spec.folder = source;
	words_add(&spec.words, arena, ctest->command.items, ctest->command.count);
	WORDS_ADD(&spec.words, arena, "--preset", name, "-S", script);
	if (file_write(script, text, strlen(text), err) < 0 ||
	    step_run(&spec, "read the test preset", err) < 0 ||
	    file_read(&pairs, arena_format(arena, "%s/environment", harness->scratch),
		      ENVIRONMENT_LIMIT_BYTES, err) < 0)
		return -1;
	for (size_t at = 0; at < pairs.length; at += strlen(pairs.data + at) + 1)
		if (!text_starts_with(pairs.data + at, "PWD="))
			WORDS_ADD(&ctest->environment, arena, arena_strdup(arena, pairs.data + at));
	buffer_release(&pairs);
	return 0;
}

int cmake_apply_test_preset(const char **folder, struct harness *harness, const char *name,
			    struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *source = harness_work_tree_folder(harness);

	if (add_environment(harness, name, source, err) < 0)
		return -1;

	json_t *tests = load_presets(source, "testPresets", arena);
	json_t *builds = load_presets(source, "configurePresets", arena);
	const char *build = option_value(inherited(tests, name, TEXTS("configurePreset")), arena);
	struct names folders = { 0 };
	int rc = add_options(harness, tests, name, err);

	add_build_folders(&folders, builds, build, source, arena);
	if (rc == 0 && folders.count != 1)
		rc = fail(err, ERR_MISSING,
			  "cannot find the build folder of the test preset %s; make it with: "
			  "cmake --preset %s",
			  name, build);
	if (rc == 0)
		*folder = arena_strdup(arena, folders.items[0]);
	names_release(&folders);
	json_decref(builds);
	json_decref(tests);
	return rc;
}
