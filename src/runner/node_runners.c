/* The rows of jest and vitest: how a project that uses one is told, and how each takes a selection.
 */
#include "config.h"

#include "node.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Linux takes no longer argument than 128 KiB, and xargs no longer command. */
enum { PATTERN_LIMIT_BYTES = 100000 };

size_t node_path_length(const char *name)
{
	/* A path may hold a '#' too, but hardly right after an extension. */
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		const char *end = dot + 1 + strspn(dot + 1, "abcdefghijklmnopqrstuvwxyz");

		if (*end == '#')
			return (size_t)(end - name);
	}
	return strlen(name);
}

static bool has_files(const char *folder, const char *pattern)
{
	struct names matches = { 0 };

	paths_matching(&matches, folder, pattern);

	bool found = matches.count > 0;

	names_release(&matches);
	return found;
}

/* A project that moves from one to the other has both, and its test script tells which counts. */
static bool uses_runner(const char *folder, const char *name, const char *other,
			const char *config_pattern)
{
	char *path = xformat("%s/package.json", folder);
	struct buffer text = { 0 };
	struct error unreadable;
	json_t *package = NULL;

	/* npm allows a byte-order mark. */
	if (file_read(&text, path, 1 << 24, &unreadable) == 0)
		package =
			json_loads(buffer_text(&text) + strcspn(buffer_text(&text), "{"), 0, NULL);

	const char *script =
		json_string_value(json_object_get(json_object_get(package, "scripts"), "test"));
	bool is_used = has_files(folder, config_pattern) || json_object_get(package, name) ||
		       json_object_get(json_object_get(package, "devDependencies"), name) ||
		       json_object_get(json_object_get(package, "dependencies"), name);

	if (script && (strstr(script, name) || strstr(script, other)))
		is_used = strstr(script, name);
	json_decref(package);
	buffer_release(&text);
	free(path);
	return is_used;
}

static bool uses_jest(const char *folder)
{
	return uses_runner(folder, "jest", "vitest", "jest.config.*");
}

static bool uses_vitest(const char *folder)
{
	return uses_runner(folder, "vitest", "jest", "vitest.*");
}

static void add_literal(struct buffer *pattern, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (strchr("\\^$.|?*+()[]{}", text[i]))
			buffer_putc(pattern, '\\');
		buffer_putc(pattern, text[i]);
	}
}

/* The runners join titles with a blank or with " > ", and know nothing of the 2 in "title (2)". */
static void add_title_pattern(struct buffer *pattern, const char *title)
{
	const char *last = strrchr(title, ' ');
	bool may_be_repeat = last && last[1] == '(' &&
			     strcmp(last + 2 + strspn(last + 2, "0123456789"), ")") == 0;

	for (const char *at = title; *at; at++) {
		if (may_be_repeat && at == last)
			buffer_puts(pattern, "(");
		if (text_starts_with(at, "> "))
			buffer_puts(pattern, "(>\\s)?"), at++;
		else if (*at == ' ')
			buffer_puts(pattern, "\\s");
		else
			add_literal(pattern, at, 1);
	}
	buffer_puts(pattern, may_be_repeat ? ")?" : "");
}

/* One quoted argument to a line: the files, then a pattern for the titles. */
static void write_arguments(struct buffer *out, const char *const *tests, size_t count,
			    bool takes_path_patterns)
{
	struct buffer titles = { 0 }, path = { 0 };
	struct names arguments = { 0 };
	bool has_whole_file = false;

	buffer_puts(&titles, "--testNamePattern=^\\s?(");
	for (size_t i = 0; i < count; i++) {
		size_t length = node_path_length(tests[i]);

		buffer_truncate(&path, 0);
		if (takes_path_patterns) {
			buffer_putc(&path, '/');
			add_literal(&path, tests[i], length);
			buffer_putc(&path, '$');
		} else {
			buffer_add(&path, tests[i], length);
		}
		names_add(&arguments, buffer_text(&path));
		has_whole_file |= !tests[i][length];
		buffer_puts(&titles, i ? "|" : "");
		add_title_pattern(&titles, tests[i] + length + (tests[i][length] != '\0'));
	}
	buffer_puts(&titles, ")$");
	if (!has_whole_file && titles.length < PATTERN_LIMIT_BYTES)
		names_add(&arguments, titles.data);
	for (size_t i = 0; i < arguments.count; i++) {
		words_quote(out, (const char *const *)&arguments.items[i], 1);
		buffer_putc(out, '\n');
	}
	names_release(&arguments);
	buffer_release(&titles);
	buffer_release(&path);
}

static void write_for_jest(struct buffer *out, const char *const *tests, size_t count)
{
	write_arguments(out, tests, count, true);
}

static void write_for_vitest(struct buffer *out, const char *const *tests, size_t count)
{
	write_arguments(out, tests, count, false);
}

static const struct runner_ops node_ops = { .open = node_open, .run_batch = node_run_batch };

const struct runner runner_jest = {
	.name = "jest",
	.summary = "jest",
	.command = "jest",
	.programs = TEXTS("jest", "jest.js"),
	.markers = TEXTS("package.json", "jest.config.*"),
	.confirms = uses_jest,
	.write_selection = write_for_jest,
	.name_form = NAMES_FILE_TITLE,
	.finds_tests_late = true,
	.shares_process = true,
	.ops = &node_ops,
};

const struct runner runner_vitest = {
	.name = "vitest",
	.summary = "vitest",
	.command = "vitest run",
	.programs = TEXTS("vitest", "vitest.mjs"),
	.markers = TEXTS("package.json", "vitest.config.*"),
	.confirms = uses_vitest,
	.write_selection = write_for_vitest,
	.name_form = NAMES_FILE_TITLE,
	.finds_tests_late = true,
	.shares_process = true,
	.ops = &node_ops,
};
