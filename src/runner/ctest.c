/*
 * CTest, started for each test from a folder of ours that includes the build folder. A label picks
 * the test, so its name is never a pattern, and CTest's own files stay out of the project.
 */
#include "config.h"

#include "harness.h"

#include <jansson.h>
#include <string.h>

#define COVERAGE_BUILD                                                                             \
	"cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=--coverage "                 \
	"-DCMAKE_CXX_FLAGS=--coverage"

struct ctest {
	const char *folder;
	struct sparse_matrix needs; /* the tests that each must come after */
};

/* A bracket argument, in which nothing is special. */
static void put_literal(struct buffer *out, const char *text)
{
	struct buffer end = { 0 };

	do
		buffer_puts(&end, end.length ? "=" : "]=");
	while (strstr(text, end.data));
	buffer_printf(out, "[%s[%s%s]", end.data + 1, text, end.data);
	buffer_release(&end);
}

static void put_property(struct buffer *out, const char *test, const char *name, const char *value)
{
	buffer_puts(out, "set_tests_properties(");
	put_literal(out, test);
	buffer_printf(out, " PROPERTIES %s ", name);
	put_literal(out, value);
	buffer_puts(out, ")\n");
}

/* Makes the slot's folder a test folder, and returns the command that looks at it. */
static int enter_build(struct process_spec *out, struct slot *slot, const char *properties,
		       struct error *err)
{
	const struct ctest *ctest = slot->harness->own;
	struct buffer text = { 0 };

	buffer_puts(&text, "subdirs(");
	put_literal(&text, ctest->folder);
	buffer_printf(&text, ")\n%s", properties);

	int rc = file_write(arena_format(&slot->arena, "%s/CTestTestfile.cmake", slot->out),
			    text.data, text.length, err);

	buffer_release(&text);
	*out = harness_command(slot->harness, &slot->arena);
	WORDS_ADD(&out->words, &slot->arena, "--test-dir", slot->out);
	return rc;
}

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static void note_property(struct harness *harness, struct sparse_builder *needs, const char *test,
			  const json_t *property)
{
	const char *name = text_of(property, "name");
	const json_t *value = json_object_get(property, "value");

	/* CTest can keep tests apart only within one of its runs. */
	if (strcmp(name, "RUN_SERIAL") == 0 || strcmp(name, "DEPENDS") == 0 ||
	    text_starts_with(name, "RESOURCE_") || text_starts_with(name, "FIXTURES_"))
		names_add(&harness->serial_tests, test);
	for (size_t i = 0; strcmp(name, "DEPENDS") == 0 && i < json_array_size(value); i++) {
		const char *text = json_string_value(json_array_get(value, i));
		uint32_t needed = text ? names_find(&harness->tests, text) : NO_INDEX;

		if (needed != NO_INDEX)
			sparse_add(needs, names_find(&harness->tests, test), needed);
	}
}

static int read_list(struct harness *harness, const char *path, struct error *err)
{
	struct ctest *ctest = harness->own;
	struct sparse_builder needs = { 0 };
	json_error_t problem;
	json_t *root = json_load_file(path, 0, &problem);
	const json_t *tests = json_object_get(root, "tests");

	if (!root)
		return fail(err, ERR_FORMAT, "cannot read CTest's list of tests: %s", problem.text);
	for (size_t i = 0; i < json_array_size(tests); i++)
		names_add(&harness->tests, text_of(json_array_get(tests, i), "name"));
	for (size_t i = 0; i < json_array_size(tests); i++) {
		const json_t *test = json_array_get(tests, i);
		const json_t *properties = json_object_get(test, "properties");

		for (size_t p = 0; p < json_array_size(properties); p++)
			note_property(harness, &needs, text_of(test, "name"),
				      json_array_get(properties, p));
	}
	ctest->needs =
		sparse_finish(&needs, harness->tests.count, harness->tests.count, &harness->arena);
	json_decref(root);
	return 0;
}

static int build(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct ctest *ctest = harness->own;
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);
	const char *named = harness_named_folder(harness, "--test-dir");
	bool is_built = *options->settings->build;

	if (options->is_checkout && !is_built) {
		named = "build";
		if (harness_build(harness, COVERAGE_BUILD, err) < 0)
			return -1;
	}
	if (harness_build_folder(&ctest->folder, harness, named, "CTestTestfile.cmake",
				 COVERAGE_BUILD, err) < 0)
		return -1;
	WORDS_ADD(&spec.words, arena, "cmake", "--build", ctest->folder, "--parallel",
		  arena_format(arena, "%zu", processor_count()));
	if (!is_built && step_run(&spec, "build the tests", err) < 0)
		return -1;
	return native_require(harness, ctest->folder, "configure it with: " COVERAGE_BUILD, err);
}

static int ctest_open(struct harness *harness, struct error *err)
{
	struct process_spec spec;
	struct slot *slot;

	harness->own = arena_array(&harness->arena, 1, sizeof(struct ctest));
	if (build(harness, err) < 0 || slot_prepare(&slot, harness, 0, err) < 0 ||
	    enter_build(&spec, slot, "", err) < 0)
		return -1;
	WORDS_ADD(&spec.words, &slot->arena, "--show-only=json-v1");
	spec.output_path = arena_format(&slot->arena, "%s/tests.json", slot->out);
	if (step_run(&spec, "list the tests", err) < 0)
		return -1;
	return read_list(harness, spec.output_path, err);
}

/* Labels the test and all that it must come after, and sends the test's counters to the slot. */
static const char *pick(struct slot *slot, uint32_t test)
{
	const struct names *tests = &slot->harness->tests;
	const struct ctest *ctest = slot->harness->own;
	uint32_t *picked = arena_array(&slot->arena, tests->count, sizeof *picked);
	bool *is_picked = arena_array(&slot->arena, tests->count, sizeof *is_picked);
	struct buffer text = { 0 };
	size_t count = 0;

	is_picked[picked[count++] = test] = true;
	for (size_t i = 0; i < count; i++) {
		const uint32_t *needed = sparse_row(&ctest->needs, picked[i]);

		put_property(&text, tests->items[picked[i]], "LABELS", "sooner");
		for (size_t n = 0; n < sparse_row_size(&ctest->needs, picked[i]); n++)
			if (!is_picked[needed[n]])
				is_picked[picked[count++] = needed[n]] = true;
	}

	struct words variables = { 0 };

	native_redirect(&variables, slot, test);
	for (size_t i = 0; i < variables.count; i++) {
		const char *name = variables.items[i], *value = strchr(name, '=') + 1;

		put_property(
			&text, tests->items[test], "ENVIRONMENT_MODIFICATION",
			arena_format(&slot->arena, "%.*sset:%s", (int)(value - name), name, value));
	}
	return buffer_finish(&text, &slot->arena);
}

/* With --repeat until-pass, only the log tells of a failed try: "Test #1: NAME ...***Failed". */
static bool had_failed_try(const char *output, const char *test, struct arena *arena)
{
	const char *label = arena_format(arena, ": %s ", test);

	for (const char *at = output; (at = strstr(at, label));) {
		at += strlen(label);
		if (text_starts_with(at + strspn(at, "."), "***") && *at == '.')
			return true;
	}
	return false;
}

static int ctest_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		     struct error *err)
{
	const char *results = arena_format(&slot->arena, "%s/results.xml", slot->out);
	struct process_spec spec;

	(void)upcoming;
	if (enter_build(&spec, slot, pick(slot, test), err) < 0)
		return -1;
	WORDS_ADD(&spec.words, &slot->arena, "-L", "^sooner$", "--output-on-failure",
		  "--output-junit", results);
	if (slot_run(out, slot, &spec, err) < 0)
		return -1;
	if (out->has_crashed)
		return 0;
	if (!file_exists(results))
		return fail_quoting(err, "run a test with CTest, which must be 3.22 or later",
				    &slot->process);
	if (slot_read_result(out, slot, test, results, err) < 0)
		return -1;
	out->is_flaky = out->verdict == VERDICT_PASS &&
			had_failed_try(out->output, slot->harness->tests.items[test], &slot->arena);
	return native_gather(out, slot, test, err);
}

/* CTest starts the test of the highest cost first. */
static void write_properties(struct buffer *out, const char *const *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		buffer_puts(out, "set_tests_properties(");
		put_literal(out, tests[i]);
		buffer_printf(out, " PROPERTIES LABELS sooner COST %zu)\n", count - i);
	}
}

const struct runner runner_ctest = {
	.name = "ctest",
	.summary = "CTest",
	.command = "ctest",
	.build = "cmake --build",
	.programs = TEXTS("ctest"),
	.markers = TEXTS("CMakeLists.txt"),
	.write_selection = write_properties,
	.ops = &(const struct runner_ops){ .open = ctest_open, .run = ctest_run },
};
