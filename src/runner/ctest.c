/*
 * CTest, started from a folder of ours that includes the build folder. A label picks the tests, so
 * their names are never patterns, and CTest's own files stay out of the project.
 */
#include "config.h"

#include "ctest.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_LIMIT_BYTES = 256 << 20 };

void cmake_put_literal(struct buffer *out, const char *text)
{
	struct buffer end = { 0 };

	do
		buffer_puts(&end, end.length ? "=" : "]=");
	while (strstr(text, end.data));
	buffer_printf(out, "[%s[%s%s]", end.data + 1, text, end.data);
	buffer_release(&end);
}

uint32_t ctest_find(const struct ctest *ctest, const char *name)
{
	return index_map_get(&ctest->entries_by_name, hash_text(name));
}

/* NULL if the build folder has none. */
static const char *custom_file(const struct ctest *ctest, struct arena *arena)
{
	for (const char *const *end = TEXTS("cmake", "ctest"); *end; end++) {
		const char *path = arena_format(arena, "%s/CTestCustom.%s", ctest->folder, *end);

		if (file_exists(path))
			return path;
	}
	return NULL;
}

static int write_in_slot(struct slot *slot, const char *name, struct buffer *text,
			 struct error *err)
{
	int rc = file_write(arena_format(&slot->arena, "%s/%s", slot->out, name), text->data,
			    text->length, err);

	buffer_release(text);
	return rc;
}

/* The commands that come before and after the tests expect to start in the build folder. */
static int include_custom_file(struct slot *slot, const char *path, struct error *err)
{
	const struct ctest *ctest = slot->harness->own;
	struct buffer text = { 0 };

	buffer_puts(&text, "include(");
	cmake_put_literal(&text, path);
	buffer_puts(&text, ")\n");
	for (const char *const *when = TEXTS("PRE", "POST"); *when; when++) {
		buffer_printf(&text, "list(TRANSFORM CTEST_CUSTOM_%s_TEST PREPEND ", *when);
		cmake_put_literal(
			&text, arena_format(&slot->arena, "cmake -E chdir \"%s\" ", ctest->folder));
		buffer_puts(&text, " REGEX .)\n");
	}
	return write_in_slot(slot, "CTestCustom.cmake", &text, err);
}

int ctest_enter(struct process_spec *out, struct slot *slot, const char *properties,
		struct error *err)
{
	const struct ctest *ctest = slot->harness->own;
	struct arena *arena = &slot->arena;
	const char *custom = custom_file(ctest, arena);
	struct buffer text = { 0 };

	*out = harness_spec(slot->harness, arena);
	words_add(&out->environment, arena, ctest->environment.items, ctest->environment.count);
	words_add(&out->words, arena, ctest->command.items, ctest->command.count);
	WORDS_ADD(&out->words, arena, "--test-dir", slot->out);
	buffer_puts(&text, "subdirs(");
	cmake_put_literal(&text, ctest->folder);
	buffer_printf(&text, ")\n%s", properties);
	if (write_in_slot(slot, "CTestTestfile.cmake", &text, err) < 0)
		return -1;
	return custom ? include_custom_file(slot, custom, err) : 0;
}

/* The command. */

/* The last value of an option, in any of the forms "-C X", "-CX" and "--name=X"; else NULL. */
static const char *option_value(const struct words *words, const char *option)
{
	const char *value = NULL;

	for (size_t i = 1; i < words->count; i++) {
		if (!text_starts_with(words->items[i], option))
			continue;

		const char *rest = words->items[i] + strlen(option);

		if (!*rest)
			value = i + 1 < words->count ? words->items[i + 1] : "";
		else if (*rest == '=' || strcmp(option, "-C") == 0)
			value = rest + (*rest == '=');
	}
	return value;
}

static const char *first_option(const struct words *words, const char *const *options)
{
	while (*options && !option_value(words, *options))
		options++;
	return *options;
}

static int replace_preset(const char **folder, struct harness *harness, const char *preset,
			  struct error *err)
{
	struct ctest *ctest = harness->own;
	struct words typed = ctest->words;
	size_t at = 0;

	/* Options that are typed come last, and so win over the preset's. */
	ctest->command = (struct words){ 0 };
	while (at < typed.count && strcmp(path_basename(typed.items[at]), "ctest") != 0)
		at++;
	at = at < typed.count ? at + 1 : 1;
	words_add(&ctest->command, &harness->arena, typed.items, at);
	if (cmake_apply_test_preset(folder, harness, preset, err) < 0)
		return -1;
	for (; at < typed.count; at++)
		if (strcmp(typed.items[at], "--preset") == 0)
			at++;
		else if (!text_starts_with(typed.items[at], "--preset="))
			WORDS_ADD(&ctest->command, &harness->arena, typed.items[at]);
	ctest->words = ctest->command;
	return 0;
}

static int read_command(const char **folder, struct harness *harness, struct error *err)
{
	struct ctest *ctest = harness->own;
	const struct words *words = &ctest->words;
	bool is_plain = harness_plain_command(&ctest->words, harness) && words->count;
	const char *usual_configuration = getenv("CMAKE_CONFIG_TYPE");
	const char *preset = option_value(words, "--preset");
	const char *refused = first_option(
		words,
		TEXTS("-I", "--tests-information", "-U", "--union", "--rerun-failed", "-N",
		      "--show-only", "-Q", "--quiet", "-S", "-SP", "--script", "-D", "--dashboard",
		      "-T", "--test-action", "-M", "--test-model", "--build-and-test", "--"));

	if (refused && (is_plain || strlen(refused) > 2 || strchr("IUNQ", refused[1])))
		return fail(err, ERR_USAGE, "cannot run chosen tests with ctest %s; leave it out",
			    refused);
	if (preset && !is_plain)
		return fail(err, ERR_USAGE,
			    "ctest --preset cannot be part of a longer shell command");
	words_add(&ctest->command, &harness->arena, harness->command.items, harness->command.count);
	*folder = option_value(words, "--test-dir");
	if (!*folder)
		*folder = harness->options.settings->dir;
	if (preset && replace_preset(folder, harness, preset, err) < 0)
		return -1;
	ctest->configuration = option_value(words, "-C");
	if (!ctest->configuration)
		ctest->configuration = option_value(words, "--build-config");
	if (!ctest->configuration && usual_configuration && *usual_configuration)
		ctest->configuration = usual_configuration;
	ctest->time_limit = option_value(words, "--timeout");
	/* Cases are started without CTest, and so without whatever wraps or repeats it. */
	ctest->keeps_entries_whole =
		!is_plain || strcmp(path_basename(words->items[0]), "ctest") != 0 ||
		first_option(words, TEXTS("--repeat", "--repeat-until-fail", "--stop-time"));
	return 0;
}

/* CTest reads these files only in the folder that it starts from. */
static int read_folder_settings(struct harness *harness, struct error *err)
{
	struct ctest *ctest = harness->own;
	struct arena *arena = &harness->arena;
	const char *custom = custom_file(ctest, arena), *key = "TimeOut: ";
	const char *dart = arena_format(arena, "%s/DartConfiguration.tcl", ctest->folder);
	struct names lines = { 0 };
	int rc = custom ? lines_read(&lines, custom, err) : 0;

	if (rc == 0 && file_exists(dart))
		rc = lines_read(&lines, dart, err);
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];

		if (*line != '#' && (strstr(line, "_PRE_TEST") || strstr(line, "_POST_TEST"))) {
			ctest->keeps_entries_whole = true;
			harness->batching = BATCH_WHOLE;
			harness->most_jobs = 1;
		}
		if (!ctest->time_limit && text_starts_with(line, key) && line[strlen(key)]) {
			ctest->time_limit = arena_strdup(arena, line + strlen(key));
			WORDS_ADD(&ctest->command, arena, "--timeout", ctest->time_limit);
		}
	}
	names_release(&lines);
	return rc;
}

/* The list. */

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static void add_texts(struct words *out, const json_t *array, struct arena *arena)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			WORDS_ADD(out, arena,
				  arena_strdup(arena, json_string_value(json_array_get(array, i))));
}

/* Takes NAME=set:VALUE, and the operations on paths. Returns false for any other. */
static bool modify_environment(struct program *program, const char *change, struct arena *arena)
{
	const char *operation = strchr(change, '=');
	const char *value = operation ? strchr(operation, ':') : NULL;

	if (!value)
		return false;
	value++;

	const char *name = arena_strndup(arena, change, (size_t)(operation - change));
	const char *old = program_variable(program, name), *joint = *old ? ":" : "";

	if (text_starts_with(operation, "=path_list_prepend:"))
		value = arena_format(arena, "%s%s%s", value, joint, old);
	else if (text_starts_with(operation, "=path_list_append:"))
		value = arena_format(arena, "%s%s%s", old, joint, value);
	else if (!text_starts_with(operation, "=set:"))
		return false;
	WORDS_ADD(&program->environment, arena, arena_format(arena, "%s=%s", name, value));
	return true;
}

struct entry_traits {
	bool is_whole, is_serial, is_disabled;
	struct words environment_changes;
};

static void read_property(struct ctest_entry *entry, struct entry_traits *traits,
			  const json_t *property, struct arena *arena)
{
	const char *name = text_of(property, "name");
	const json_t *value = json_object_get(property, "value");
	/* Any property but these judges the entry as a whole, or ties it to others. */
	static const char *const for_each_case[] = {
		"WORKING_DIRECTORY", "ENVIRONMENT", "ENVIRONMENT_MODIFICATION",
		"TIMEOUT",	     "LABELS",	    "COST",
		"PROCESSORS",	     "RUN_SERIAL",  "RESOURCE_LOCK"
	};

	traits->is_whole |= text_find(name, for_each_case, COUNT_OF(for_each_case)) == NO_INDEX;
	/* CTest can keep tests apart only within one of its runs. */
	traits->is_serial |= !strcmp(name, "RUN_SERIAL") || !strcmp(name, "DEPENDS") ||
			     text_starts_with(name, "RESOURCE_") ||
			     text_starts_with(name, "FIXTURES_");
	if (!strcmp(name, "DISABLED"))
		traits->is_disabled = json_is_true(value);
	else if (!strcmp(name, "WORKING_DIRECTORY"))
		entry->program.folder = arena_strdup(arena, text_of(property, "value"));
	else if (!strcmp(name, "TIMEOUT"))
		entry->program.limit_seconds = json_number_value(value);
	else if (!strcmp(name, "ENVIRONMENT"))
		add_texts(&entry->program.environment, value, arena);
	else if (!strcmp(name, "ENVIRONMENT_MODIFICATION"))
		add_texts(&traits->environment_changes, value, arena);
	else if (!strcmp(name, "DEPENDS"))
		add_texts(&entry->depends, value, arena);
	else if (!strcmp(name, "FIXTURES_REQUIRED"))
		add_texts(&entry->fixtures_required, value, arena);
	else if (text_starts_with(name, "FIXTURES_"))
		add_texts(&entry->fixtures_served, value, arena);
}

static void read_entry(struct harness *harness, const json_t *item, struct entry_traits *all_traits)
{
	struct ctest *ctest = harness->own;
	struct arena *arena = &harness->arena;
	const json_t *properties = json_object_get(item, "properties");
	const char *name = text_of(item, "name");
	uint32_t *index = index_map_slot(&ctest->entries_by_name, hash_text(name));
	bool is_new = *index == NO_INDEX;

	if (is_new)
		*index = (uint32_t)ctest->entry_count++;

	struct ctest_entry *entry = &ctest->entries[*index];
	struct entry_traits *traits = &all_traits[*index];
	struct program *program = &entry->program;

	entry->name = arena_strdup(arena, name);
	traits->is_whole |= !is_new || ctest->keeps_entries_whole;
	traits->is_disabled = false;
	*program = (struct program){ .folder = ctest->folder };
	if (ctest->time_limit)
		number_parse(&program->limit_seconds, ctest->time_limit);
	add_texts(&program->command, json_object_get(item, "command"), arena);
	words_add(&program->environment, arena, ctest->environment.items, ctest->environment.count);
	for (size_t i = 0; i < json_array_size(properties); i++)
		read_property(entry, traits, json_array_get(properties, i), arena);
	for (size_t i = 0; i < traits->environment_changes.count; i++)
		traits->is_whole |=
			!modify_environment(program, traits->environment_changes.items[i], arena);
	entry->copies += !traits->is_disabled;
}

static int add_tests(struct harness *harness, struct entry_traits *traits, struct error *err)
{
	struct ctest *ctest = harness->own;

	/* CTest can order only what it runs itself. */
	for (size_t e = 0; e < ctest->entry_count; e++)
		for (size_t i = 0; i < ctest->entries[e].depends.count; i++) {
			uint32_t needed = ctest_find(ctest, ctest->entries[e].depends.items[i]);

			if (needed != NO_INDEX)
				traits[needed].is_whole = traits[needed].is_serial = true;
		}
	for (size_t e = 0; e < ctest->entry_count; e++) {
		struct ctest_entry *entry = &ctest->entries[e];
		size_t first = harness->tests.count;

		if (!traits[e].is_whole &&
		    program_split(&entry->program, harness, entry->name, err) < 0)
			return -1;
		entry->test = entry->program.case_count
				      ? NO_INDEX
				      : harness_add_test(harness, entry->name, NULL);
		if (entry->test < first)
			return fail(err, ERR_USAGE, "an entry and a case are both named %s",
				    entry->name);
		for (size_t test = first; traits[e].is_serial && test < harness->tests.count;
		     test++)
			names_add(&harness->serial_tests, harness->tests.items[test]);
	}
	ctest->entry_of_test = arena_array(&harness->arena, harness->tests.count, sizeof(uint32_t));
	for (uint32_t e = 0, test = 0; e < ctest->entry_count; e++)
		for (size_t n = MAX(ctest->entries[e].program.case_count, 1); n; n--)
			ctest->entry_of_test[test++] = e;
	return 0;
}

static int read_list(struct harness *harness, const char *path, struct error *err)
{
	struct ctest *ctest = harness->own;
	struct buffer text = { 0 };
	json_error_t problem;

	if (file_read(&text, path, LIST_LIMIT_BYTES, err) < 0)
		return -1;

	/* The commands of CTestCustom.cmake may print before and after the list. */
	const char *start = strstr(buffer_text(&text), "{\n  \"backtraceGraph\"");
	json_t *root =
		json_loads(start ? start : buffer_text(&text), JSON_DISABLE_EOF_CHECK, &problem);
	const json_t *items = json_object_get(root, "tests");
	size_t count = json_array_size(items);
	struct entry_traits *traits = arena_array(&harness->arena, count, sizeof *traits);

	buffer_release(&text);
	if (!root)
		return fail(err, ERR_FORMAT, "cannot read CTest's list of tests: %s", problem.text);
	ctest->entries = arena_array(&harness->arena, count, sizeof *ctest->entries);
	for (size_t i = 0; i < count; i++)
		read_entry(harness, json_array_get(items, i), traits);
	json_decref(root);
	return add_tests(harness, traits, err);
}

static int ctest_open(struct harness *harness, struct error *err)
{
	struct process_spec spec;
	struct slot *slot;
	const char *named;

	harness->own = arena_array(&harness->arena, 1, sizeof(struct ctest));
	harness->batching = BATCH_GROWING;
	if (read_command(&named, harness, err) < 0 || cmake_build(harness, named, err) < 0 ||
	    read_folder_settings(harness, err) < 0 || slot_prepare(&slot, harness, 0, err) < 0 ||
	    ctest_enter(&spec, slot, "", err) < 0)
		return -1;
	WORDS_ADD(&spec.words, &slot->arena, "--show-only=json-v1");
	spec.output_path = arena_format(&slot->arena, "%s/tests.json", slot->out);
	if (step_run(&spec, "list the tests", err) < 0)
		return -1;
	return read_list(harness, spec.output_path, err);
}

static void ctest_close(struct harness *harness)
{
	struct ctest *ctest = harness->own;

	if (!ctest)
		return;
	for (size_t i = 0; i < ctest->entry_count; i++)
		free((char *)ctest->entries[i].early_outcome.output);
	index_map_release(&ctest->entries_by_name);
}

/*
 * CTest starts the test of the highest cost first. It runs only whole entries, and ignores unknown
 * names, so each part of a name that ends before a slash is given too.
 */
static void write_properties(struct buffer *out, const char *const *tests, size_t count)
{
	struct names written = { 0 };

	for (size_t i = 0; i < count; i++)
		for (size_t end = 1; tests[i][end - 1]; end++) {
			size_t known = written.count;

			if ((tests[i][end] && tests[i][end] != '/') ||
			    names_add_bytes(&written, tests[i], end) < known)
				continue;
			buffer_puts(out, "set_tests_properties(");
			cmake_put_literal(out, written.items[known]);
			buffer_printf(out, " PROPERTIES LABELS sooner COST %zu)\n", count - i);
		}
	names_release(&written);
}

/* Some projects can be built either way, and then the build folder tells. */
static bool is_not_built_with_meson(const char *folder)
{
	struct names cmake = { 0 }, meson = { 0 };

	paths_matching(&cmake, folder, "*/CTestTestfile.cmake");
	paths_matching(&meson, folder, "*/meson-private/coredata.dat");

	bool is_cmake = cmake.count || !meson.count;

	names_release(&cmake);
	names_release(&meson);
	return is_cmake;
}

const struct runner runner_ctest = {
	.name = "ctest",
	.summary = "CTest",
	.command = "ctest",
	.build = "cmake --build",
	.programs = TEXTS("ctest"),
	.markers = TEXTS("CMakeLists.txt"),
	.confirms = is_not_built_with_meson,
	.filter_variables = TEXTS("GTEST_FILTER"),
	.write_selection = write_properties,
	.name_form = NAMES_ENTRY,
	.ops = &(const struct runner_ops){ .open = ctest_open,
					   .run_batch = ctest_run_batch,
					   .close = ctest_close },
};
