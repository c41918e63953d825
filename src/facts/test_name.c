/* Takes a test's name apart. The runners' ways of writing one are in sooner-runners(7). */
#include "config.h"

#include "sooner/facts.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

size_t test_name_base_length(const char *name)
{
	/* A path may hold brackets of its own, as in pages/[id].test.ts. */
	const char *member = strchr(name, '#'), *bracket = *name ? strchr(name + 1, '[') : NULL;

	if (bracket && bracket[-1] == '/' && member > bracket)
		bracket = strchr(member, '[');
	return bracket ? (size_t)(bracket - name) : strlen(name);
}

/* "tests/a.py" is a path; "org.x.FooTest" and "example.com/m/pkg" are not. */
static bool is_path(const char *text)
{
	static const char *const suffixes[] = { "py",  "js",  "jsx", "mjs",  "cjs", "ts",  "tsx",
						"mts", "cts", "c",   "cc",   "cpp", "cxx", "rb",
						"rs",  "php", "sh",  "bats", "rst", "txt", "md" };
	const char *dot = strrchr(path_basename(text), '.');

	return dot && text_find(dot + 1, suffixes, COUNT_OF(suffixes)) != NO_INDEX;
}

size_t test_name_node_path_length(const char *name)
{
	const char *end = strstr(name, ".py::");

	return end && end < name + strcspn(name, "[") ? (size_t)(end - name) + strlen(".py") : 0;
}

/* Where the slashes start that part cases, and not folders or packages; SIZE_MAX if none does. */
static size_t first_case_place(const char *name)
{
	size_t head = strcspn(name, "# ");
	char start[PATH_MAX];

	snprintf(start, sizeof start, "%.*s", (int)MIN(head, sizeof start - 1), name);
	if (test_name_node_path_length(name) || is_path(start))
		return SIZE_MAX;
	return name[head] == '#' ? head + 1 : 0;
}

size_t test_name_entry_length(const char *name, size_t length)
{
	if (!memchr(name, '/', length))
		return 0;
	for (size_t first = first_case_place(name); length-- > first;)
		if (name[length] == '/')
			return length;
	return 0;
}

const char *test_name_node_id(const char *scope, const char *function, const struct names *modules,
			      const char *const *paths, struct arena *arena)
{
	char *module = arena_strdup(arena, scope);
	struct buffer node_id = { 0 };
	uint32_t found;

	while ((found = names_find(modules, module)) == NO_INDEX && strchr(module, '.'))
		*strrchr(module, '.') = '\0';
	if (found == NO_INDEX || !paths[found])
		return NULL;
	buffer_puts(&node_id, paths[found]);
	for (const char *at = scope + strlen(module); *at; at++)
		buffer_add(&node_id, *at == '.' ? "::" : at, *at == '.' ? 2 : 1);
	buffer_printf(&node_id, "::%s", function);
	return buffer_finish(&node_id, arena);
}

static bool is_identifier_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

/* Cuts text before a Java method's "(int)", and before the "/case" of Go and GoogleTest. */
static void cut_arguments(char *text, const char *openers)
{
	char *end = text;

	while (is_identifier_byte(*end))
		end++;
	if (end > text && *end && strchr(openers, *end))
		*end = '\0';
}

static const char *dotted(const char *scope, struct arena *arena)
{
	struct buffer text = { 0 };

	for (const char *at = scope; *at; at++) {
		at += text_starts_with(at, "::");
		buffer_add(&text, strchr(":/$", *at) ? "." : at, 1);
	}
	return buffer_finish(&text, arena);
}

/* Ends text at the last separator, and returns what followed it; NULL if there is none. */
static char *split_last(char *text, const char *separator)
{
	char *last = NULL;

	for (char *at = text; (at = strstr(at, separator)); at += strlen(separator))
		last = at;
	if (last)
		*last = '\0';
	return last ? last + strlen(separator) : NULL;
}

/* Takes a leading path off text, and returns the rest. */
static char *take_path(struct test_name *name, char *text, struct arena *arena)
{
	static const char *const separators[] = { "::", "#", " > " };

	for (size_t i = 0; i < COUNT_OF(separators); i++) {
		char *end = strstr(text, separators[i]);
		const char *path = end ? arena_strndup(arena, text, (size_t)(end - text)) : "";

		if (is_path(path) && !strchr(path, '#')) {
			name->path = path;
			return end + strlen(separators[i]);
		}
	}
	if (strchr(text, ' ') || strchr(text, '#') || !strchr(text, '/') || !is_path(text))
		return text;
	name->path = text;
	return text + strlen(text);
}

struct test_name test_name_parse(const char *name, struct arena *arena)
{
	struct test_name parsed = { .scope = "" };
	char *text =
		take_path(&parsed, arena_strndup(arena, name, test_name_base_length(name)), arena);
	char *member = parsed.path ? NULL : strchr(text, '#'), *function = NULL;

	if (member) {
		*member++ = '\0';
		function = split_last(member, " > ");
		function = function ? function : member;
		cut_arguments(function, "(/");
	} else if (!(function = split_last(text, " > ")) && !(function = split_last(text, "::")) &&
		   !strchr(text, ' ') && (function = split_last(text, "."))) {
		cut_arguments(function, "(/");
	}
	if (function)
		parsed.scope = dotted(text, arena);
	parsed.function = function ? function : text;
	return parsed;
}

const char *test_name_class(const struct test_name *name)
{
	const char *dot = strrchr(name->scope, '.');

	return dot ? dot + 1 : name->scope;
}

const char *test_name_flat(const char *name, struct arena *arena)
{
	struct buffer flat = { 0 };

	for (const char *joint; (joint = strstr(name, " > ")); name = joint + strlen(" >"))
		buffer_add(&flat, name, (size_t)(joint - name));
	buffer_puts(&flat, name);
	return buffer_finish(&flat, arena);
}
