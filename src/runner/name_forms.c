/* Turns the names in reports and in the source into those that a runner takes. */
#include "config.h"

#include "sooner/runner.h"

#include "sooner/process.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The dotted names that pytest's results can give the Python files. */
struct python_modules {
	struct names dotted;
	VEC(const char *) paths; /* NULL where two files have the same dotted name */
};

static void add_module(struct python_modules *modules, const char *path, const char *from,
		       size_t settled_count, struct arena *arena)
{
	char *dotted = arena_strndup(arena, from, strlen(from) - strlen(".py"));

	for (char *slash = dotted; (slash = strchr(slash, '/'));)
		*slash = '.';

	uint32_t module = names_add(&modules->dotted, dotted);

	if (module == modules->paths.count)
		VEC_PUSH(modules->paths, path);
	else if (module >= settled_count)
		modules->paths.items[module] = NULL;
}

/* A name starts at pytest's root folder, which is the top or lies below it. The top wins. */
static void find_modules(struct python_modules *modules, struct text_list files,
			 struct arena *arena)
{
	for (size_t i = 0; i < files.count; i++)
		if (text_ends_with(files.items[i], ".py"))
			add_module(modules, files.items[i], files.items[i], 0, arena);

	size_t settled_count = modules->paths.count;

	for (size_t i = 0; i < files.count; i++)
		for (const char *at = files.items[i];
		     text_ends_with(at, ".py") && (at = strchr(at, '/'));)
			add_module(modules, files.items[i], ++at, settled_count, arena);
}

static const char *as_node_id(const char *name, const struct python_modules *modules,
			      struct arena *arena)
{
	struct test_name parts = test_name_parse(name, arena);

	/* A file that does not load is a test, and "test_a.py" is no function py of test_a. */
	if (parts.path || strstr(name, "::") || text_ends_with(name, ".py"))
		return name;

	uint32_t module = *parts.scope ? names_find(&modules->dotted, name) : NO_INDEX;

	/* A file that could not be collected is reported under its own name. */
	if (module < modules->paths.count)
		return modules->paths.items[module];
	return test_name_node_id(
		*parts.scope ? parts.scope : parts.function,
		arena_format(arena, "%s%s", parts.function, name + test_name_base_length(name)),
		&modules->dotted, modules->paths.items, arena);
}

static size_t java_name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] & 0x80 ||
	       (text[length] && strchr("_$.", text[length])))
		length++;
	return length;
}

/* A report may give a method a title, which cannot be selected. Its class then stands in. */
static const char *as_java_member(const char *name, struct arena *arena)
{
	size_t length = java_name_length(name);
	char *class = arena_strndup(arena, name, length), *dot = strrchr(class, '.');

	if (!length || !strchr("#([", name[length]))
		return NULL;
	if (name[length] != '#') {
		if (dot && islower((unsigned char)dot[1]))
			*dot = '#';
		return class;
	}

	const char *method = name + length + 1;

	length = java_name_length(method);
	return length && strchr("([", method[length]) ? name : class;
}

static bool is_go_test(const char *name)
{
	static const char *const starts[] = { "Test", "Example", "Fuzz", "Benchmark" };
	const char *mark = strchr(name, '#');

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (text_starts_with(mark ? mark + 1 : name, starts[i]))
			return true;
	return false;
}

/* A title in the source may be computed, as in it.each. Its file then stands in. */
static const char *as_file_title(const char *name, enum name_origin origin, struct arena *arena)
{
	size_t path_length = strcspn(name, "#");

	if (!test_name_parse(arena_format(arena, "./%s", name), arena).path)
		return NULL;
	return origin != ORIGIN_RECORD && strpbrk(name + path_length, "%$")
		       ? arena_strndup(arena, name, path_length)
		       : name;
}

static const char *as_gtest_name(const char *name, struct arena *arena)
{
	char *copy = arena_strdup(arena, name), *mark = strchr(copy, '#');

	if (mark)
		*mark = '.';
	return copy;
}

/* The source does not tell the instances, such as Small/Suite.Case/0 and Suite/0.Case. */
static void add_gtest_instances(struct words *out, const char *name, struct arena *arena)
{
	int suite_length = (int)strcspn(name, ".");

	WORDS_ADD(out, arena, arena_format(arena, "*%s/*", name),
		  arena_format(arena, "*%.*s/*%s", suite_length, name, name + suite_length));
}

/*
 * A report has "program.global#case/section" or "file.cpp#case/subcase", and the source has %s for
 * a type. Both lack the blanks that doctest puts before "Scenario:". The wildcards also keep a name
 * that only looks like one of these.
 */
static const char *as_case_title(const char *name, enum name_origin origin, struct arena *arena)
{
	size_t scope_length = strcspn(name, "# ");
	bool is_reported = name[scope_length] == '#' && memchr(name, '.', scope_length);
	const char *title = is_reported ? name + scope_length + 1 : name;
	const char *end = is_reported		    ? strchr(title, '/')
			  : origin != ORIGIN_RECORD ? strstr(title, "%s")
						    : NULL;
	bool is_scenario = origin != ORIGIN_RECORD && text_starts_with(title, "Scenario:");

	return arena_format(arena, "%s%.*s%s", is_reported || is_scenario ? "*" : "",
			    (int)(end ? (size_t)(end - title) : strlen(title)), title,
			    end ? "*" : "");
}

/* NULL if the name cannot be given that form. */
static const char *convert(const char *name, enum name_origin origin, enum name_form form,
			   const struct python_modules *modules, struct arena *arena)
{
	switch (form) {
	case NAMES_NODE_ID:
		return as_node_id(name, modules, arena);
	case NAMES_JAVA:
		return as_java_member(name, arena);
	case NAMES_GO:
		return is_go_test(name) ? name : NULL;
	case NAMES_FILE_TITLE:
		return as_file_title(name, origin, arena);
	case NAMES_GTEST:
		return as_gtest_name(name, arena);
	case NAMES_CASE_TITLE:
		return as_case_title(name, origin, arena);
	case NAMES_ENTRY:
		return origin == ORIGIN_SOURCE ? NULL : name;
	default:
		return name;
	}
}

int runner_convert_names(struct text_list *names, const enum name_origin *origins,
			 const struct runner *runner, struct text_list files, struct arena *arena,
			 struct error *err)
{
	struct words converted = { 0 };
	struct python_modules modules = { 0 };
	int rc = 0;

	if (runner->name_form == NAMES_NODE_ID)
		find_modules(&modules, files, arena);
	for (size_t i = 0; rc == 0 && i < names->count; i++) {
		const char *name =
			convert(names->items[i], origins[i], runner->name_form, &modules, arena);

		if (name)
			WORDS_ADD(&converted, arena, name);
		else
			rc = fail(err, ERR_MISSING,
				  "%s would not take '%s', and its own name for that test is "
				  "unknown; 'sooner run' or 'sooner collect' records its names, "
				  "and --format ids prints them as they are",
				  runner->name, names->items[i]);
		if (runner->name_form == NAMES_GTEST && origins[i] != ORIGIN_RECORD)
			add_gtest_instances(&converted, names->items[i], arena);
	}
	if (rc == 0)
		*names = (struct text_list){ converted.items, converted.count };
	names_release(&modules.dotted);
	free(modules.paths.items);
	return rc;
}
