/* Tells test code and prose from production code, by names and marks alone. */
#include "config.h"

#include "grammar.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A quick check before the search through a path's folders: the pattern's first plain text. */
static bool has_plain_part(const char *path, const char *pattern)
{
	pattern += strspn(pattern, "*/");

	size_t length = strcspn(pattern, "*?[\\");

	for (; (path = length ? strchr(path, *pattern) : path); path++)
		if (strncmp(path, pattern, length) == 0)
			return true;
	return false;
}

/* A file's name; or, with a slash last, a folder anywhere; or, with one first too, at the top. */
static bool follows_convention(const char *path, const char *convention)
{
	if (!text_ends_with(convention, "/"))
		return fnmatch(convention, path_basename(path), 0) == 0;
	if (!has_plain_part(path, convention))
		return false;

	bool is_at_top = *convention == '/', matches = false;
	char *folders = xstrdup(path);

	for (char *end = strchr(folders, '/'); end && !matches; end = strchr(end + 1, '/')) {
		char after = end[1];

		end[1] = '\0';
		for (const char *start = folders; *start && !matches;
		     start = is_at_top ? "" : strchr(start, '/') + 1)
			matches = fnmatch(convention + is_at_top, start, FNM_PATHNAME) == 0;
		end[1] = after;
	}
	free(folders);
	return matches;
}

static bool follows_any(const char *path, const char *const *conventions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (follows_convention(path, conventions[i]))
			return true;
	return false;
}

bool path_follows(const char *path, const struct names *words)
{
	bool follows = false;

	for (size_t i = 0; i < words->count && !follows; i++)
		follows = *words->items[i] != '!' && follows_convention(path, words->items[i]);
	for (size_t i = 0; i < words->count && follows; i++)
		follows = *words->items[i] != '!' || !follows_convention(path, words->items[i] + 1);
	return follows;
}

static bool is_conventional_test(const char *path)
{
	const struct language *language = language_for(path, "", 0);
	const struct names *conventions = language_conventions(language);

	return path_follows(path, &conventions[CONVENTION_TEST_PATHS]) ||
	       (!language && language_is_source(path) &&
		path_follows(path, &conventions[CONVENTION_TEST_FILES]));
}

enum code_kind path_code_kind(const char *path, const struct settings *settings)
{
	struct text_list patterns = settings->rule.test_code;

	for (size_t i = patterns.count; i--;) {
		bool exempts = *patterns.items[i] == '!';

		if (pattern_matches_path(patterns.items[i] + exempts, path))
			return exempts ? CODE_PRODUCTION : CODE_TEST;
	}
	return is_conventional_test(path) ? CODE_TEST : CODE_UNDECIDED;
}

/* README or LICENSE-MIT.txt, but not NEWS.json. In lower case, "news" could be a script. */
static bool is_customary_document(const char *name)
{
	static const char *const stems[] = { "README",	"LICENSE",	"LICENCE", "COPYING",
					     "CHANGES", "CHANGELOG",	"NEWS",	   "TODO",
					     "AUTHORS", "CONTRIBUTORS", "NOTICE",  "THANKS",
					     "HISTORY", "CONTRIBUTING", "INSTALL" };
	const char *suffix = strrchr(name, '.');
	size_t length = strcspn(name, ".-");

	if (*name < 'A' || *name > 'Z' || (suffix && strcasecmp(suffix, ".txt") != 0))
		return false;
	for (size_t i = 0; i < COUNT_OF(stems); i++)
		if (strlen(stems[i]) == length && strncasecmp(name, stems[i], length) == 0)
			return true;
	return false;
}

/* Other *.txt files are no prose: requirements.txt, CMakeLists.txt and much data end so. */
bool path_is_prose(const char *path)
{
	static const char *const documents[] = { "*.md", "*.markdown", "*.rst", "*.adoc" };
	const char *name = path_basename(path);

	if (strcmp(path, ".sooner") == 0 || strcmp(name, ".gitignore") == 0)
		return true;
	return (is_customary_document(name) || follows_any(name, documents, COUNT_OF(documents))) &&
	       !path_follows(path, &language_conventions(NULL)[CONVENTION_TEST_PATHS]);
}

bool path_may_have_inline_tests(const char *path)
{
	const struct language *language = language_for(path, "", 0);

	return language && language_conventions(language)[CONVENTION_TEST_MARKS].count;
}

/* Whether the lexemes from this one on spell the mark, whatever space is between them. */
static bool starts_mark(struct lexer lexer, struct lexeme lexeme, const char *mark)
{
	do {
		size_t length = lexeme.end - lexeme.start;

		if (length > strlen(mark) || memcmp(lexer.text + lexeme.start, mark, length) != 0)
			return false;
		mark += length;
	} while (*mark && lexer_next(&lexer, &lexeme));
	return !*mark;
}

/* Reads to the brace or semicolon that ends an item, and returns the item's last line. */
static uint32_t skip_item(struct lexer *lexer)
{
	uint32_t last_line = lexer->line;
	struct lexeme next;

	for (int depth = 0; lexer_next(lexer, &next);) {
		char byte = lexer->text[next.start];

		depth += byte == '{' || byte == '(' || byte == '[';
		depth -= byte == '}' || byte == ')' || byte == ']';
		if (depth < 0)
			break;
		last_line = next.line;
		if (depth == 0 && (byte == '}' || byte == ';'))
			break;
	}
	return last_line;
}

struct inline_tests inline_tests_of(const char *path, const char *text, size_t length,
				    struct arena *arena)
{
	if (!path_may_have_inline_tests(path))
		return (struct inline_tests){ 0 };

	const struct language *language = language_for(path, "", 0);
	const struct names *marks = &language_conventions(language)[CONVENTION_TEST_MARKS];
	struct lexer lexer = lexer_for(language, text, length);
	VEC(struct inline_test) found = { 0 };

	for (struct lexeme next; lexer_next(&lexer, &next);) {
		bool is_marked = false;

		for (size_t i = 0; i < marks->count && !is_marked; i++)
			is_marked = starts_mark(lexer, next, marks->items[i]);
		if (is_marked)
			VEC_PUSH(found, (struct inline_test){ next.line, skip_item(&lexer) });
	}

	struct inline_tests tests = {
		arena_copy(arena, found.items, found.count, sizeof *found.items), found.count
	};

	free(found.items);
	return tests;
}

bool inline_tests_hold(struct inline_tests tests, uint32_t line)
{
	for (size_t i = 0; i < tests.count && tests.items[i].first_line <= line; i++)
		if (line <= tests.items[i].last_line)
			return true;
	return false;
}
