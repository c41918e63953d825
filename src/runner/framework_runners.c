/* The runners for a test program that is itself the command: "sooner run -- build/tests". */
#include "config.h"

#include "framework.h"

#include <string.h>

/* A typed command starts where it was typed, and one from the settings at the top. */
static const char *start_folder(const struct runner_options *options, const char *top,
				struct arena *arena)
{
	if (options->command.count && options->user_folder)
		return arena_format(arena, "%s/%s", top, options->user_folder);
	return top;
}

static const char *path_from(const char *folder, const char *path, struct arena *arena)
{
	return *path == '/' ? path : arena_format(arena, "%s/%s", folder, path);
}

/* A temporary checkout has no program before it is built, so the work tree's speaks for it. */
static bool is_its_program(const struct runner *runner, const struct runner_options *options,
			   const char *program)
{
	const char *top = options->work_tree ? options->work_tree : options->top;
	struct arena arena = { 0 };
	const char *path = path_from(start_folder(options, top, &arena), program, &arena);
	const struct framework *found = strchr(program, '/') ? framework_of(path) : NULL;

	arena_release(&arena);
	return found && strcmp(found->name, runner->name) == 0;
}

static int find_program(struct program *program, struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;

	if (!harness_plain_command(&program->command, harness) || !program->command.count)
		return fail(
			err, ERR_USAGE,
			"the %s runner needs the test program as its command, with no more than "
			"its arguments",
			harness->runner->name);

	const char *given = program->command.items[0];

	if (harness->options.is_checkout && *given == '/')
		return fail(err, ERR_USAGE,
			    "%s lies outside the temporary checkout; give it relative to the top",
			    given);
	program->folder = start_folder(&harness->options, harness->options.top, arena);
	program->command.items[0] = path_from(program->folder, given, arena);
	if (!file_exists(program->command.items[0]))
		return fail(err, ERR_MISSING,
			    "there is no %s; set runner.build to a command that builds it", given);
	program->framework = framework_of(program->command.items[0]);
	if (!program->framework)
		return fail(err, ERR_USAGE, "%s is no test program made with %s", given,
			    harness->runner->summary);
	return 0;
}

static int open_program(struct harness *harness, struct error *err)
{
	struct program *program = harness->own = arena_array(&harness->arena, 1, sizeof *program);
	struct words names = { 0 };

	if (find_program(program, harness, err) < 0)
		return -1;

	const char *path = program->command.items[0], *obstacle = program_obstacle(program);
	const char *objects = harness->options.top;

	if (obstacle)
		return fail(err, ERR_USAGE, "cannot run %s case by case with %s",
			    path_basename(path), obstacle);
	if (!text_starts_with(path, objects))
		objects =
			arena_strndup(&harness->arena, path, (size_t)(path_basename(path) - path));
	if (native_require(harness, objects, "compile and link it with --coverage", err) < 0 ||
	    program_list(&names, harness, program, err) < 0)
		return -1;
	harness->batching = BATCH_GROWING;
	program_add_tests(program, harness, &names, "", path_basename(path));
	return 0;
}

static int run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	return program_run(slot->harness->own, slot, tests, count, err);
}

static void write_selection(struct buffer *out, const struct framework *framework,
			    const char *option, const char *const *tests, size_t count)
{
	struct buffer selection = { 0 };

	for (size_t i = 0; i < count; i++)
		framework->select(&selection, tests[i]);
	buffer_printf(out, "%s%s\n", option, buffer_text(&selection));
	buffer_release(&selection);
}

static void write_for_gtest(struct buffer *out, const char *const *tests, size_t count)
{
	write_selection(out, &framework_gtest, "--gtest_filter=", tests, count);
}

static void write_for_catch2(struct buffer *out, const char *const *tests, size_t count)
{
	write_selection(out, &framework_catch2_v3, "", tests, count);
}

static void write_for_doctest(struct buffer *out, const char *const *tests, size_t count)
{
	write_selection(out, &framework_doctest, "--test-case=", tests, count);
}

static const struct runner_ops program_ops = { .open = open_program, .run_batch = run_batch };

const struct runner runner_gtest = {
	.name = "gtest",
	.summary = "GoogleTest",
	.command = "",
	.is_its_program = is_its_program,
	.filter_variables = TEXTS("GTEST_FILTER"),
	.write_selection = write_for_gtest,
	.name_form = NAMES_GTEST,
	.ops = &program_ops,
};

const struct runner runner_catch2 = {
	.name = "catch2",
	.summary = "Catch2",
	.command = "",
	.is_its_program = is_its_program,
	.write_selection = write_for_catch2,
	.name_form = NAMES_CASE_TITLE,
	.ops = &program_ops,
};

const struct runner runner_doctest = {
	.name = "doctest",
	.summary = "doctest",
	.command = "",
	.is_its_program = is_its_program,
	.write_selection = write_for_doctest,
	.name_form = NAMES_CASE_TITLE,
	.ops = &program_ops,
};
