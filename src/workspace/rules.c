#include "config.h"

#include "sooner/rules.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* As in .gitignore, except that * also crosses folders. */
static bool pattern_matches_path(const char *pattern, const char *path)
{
	size_t length = strlen(pattern) - text_ends_with(pattern, "/");
	bool anchored = memchr(pattern, '/', length) != NULL;
	size_t skipped = *pattern == '/' && length ? 1 : 0;
	char *bare = xstrndup(pattern + skipped, length - skipped);
	const char *at = path, *slash;
	bool matches;

	/* As * here also crosses folders, a leading two add nothing but the choice of no folder. */
	if (text_starts_with(bare, "**/")) {
		memmove(bare, bare + 3, strlen(bare + 3) + 1);
		anchored = false;
	}
	while (!(matches = fnmatch(bare, at, FNM_LEADING_DIR) == 0) && !anchored &&
	       (slash = strchr(at, '/')))
		at = slash + 1;
	free(bare);
	return matches;
}

bool pattern_matches_test(const char *pattern, const char *test)
{
	struct buffer glob = { 0 };

	if (!strpbrk(pattern, "*?\\"))
		return strcmp(pattern, test) == 0;
	/* Brackets hold the parameters of a test, so they stand for themselves. */
	for (const char *c = pattern; *c; c++) {
		if (*c == '\\' && c[1])
			buffer_putc(&glob, *c++);
		else if (*c == '[')
			buffer_putc(&glob, '\\');
		buffer_putc(&glob, *c);
	}

	bool matches = fnmatch(glob.data, test, 0) == 0;

	buffer_release(&glob);
	return matches;
}

static bool any_matches(struct text_list patterns, const char *text,
			bool (*matches)(const char *pattern, const char *text))
{
	for (size_t i = 0; i < patterns.count; i++)
		if (matches(patterns.items[i], text))
			return true;
	return false;
}

bool rules_ignore_path(const struct settings *settings, const char *path)
{
	return any_matches(settings->rule.ignore, path, pattern_matches_path);
}

/* The first changed path of the pair that the pattern matches, or NULL. */
static const char *changed_path(const struct pair *pair, const char *pattern)
{
	for (size_t i = 0; i < pair->other_files.count; i++)
		if (pattern_matches_path(pattern, pair->other_files.items[i]))
			return pair->other_files.items[i];
	for (size_t i = 0; i < pair->churn->file_count; i++) {
		const struct churn_file *file = &pair->churn->files[i];

		if (file->new.path && pattern_matches_path(pattern, file->new.path))
			return file->new.path;
		if (file->old.path && pattern_matches_path(pattern, file->old.path))
			return file->old.path;
	}
	return NULL;
}

static const char *trimmed(const char *text, size_t length, struct arena *arena)
{
	while (length && text[length - 1] == ' ')
		length--;

	const char *copy = arena_strndup(arena, text, length);

	return copy + strspn(copy, " ");
}

static void apply_raise(const char **raised_by, const struct pair *pair, const char *rule,
			struct arena *arena)
{
	const char *arrow = strstr(rule, "->");
	const char *path =
		arrow ? changed_path(pair, trimmed(rule, (size_t)(arrow - rule), arena)) : NULL;

	if (!path)
		return;

	const char *tests = trimmed(arrow + 2, strlen(arrow + 2), arena);

	for (size_t test = 0; test < pair->suite.count; test++)
		if (!raised_by[test] && pattern_matches_test(tests, pair->suite.names[test]))
			raised_by[test] = path;
}

struct rulings rulings_of(const struct pair *pair, const struct settings *settings,
			  struct arena *arena)
{
	uint8_t *ruling = arena_array(arena, pair->suite.count, sizeof *ruling);
	const char **raised_by = arena_array(arena, pair->suite.count, sizeof *raised_by);
	struct rulings rulings = { ruling, raised_by, NULL };

	for (size_t i = 0; i < settings->rule.raise.count; i++)
		apply_raise(raised_by, pair, settings->rule.raise.items[i], arena);
	for (size_t i = 0; i < settings->rule.suite.count && !rulings.whole_suite_for; i++)
		rulings.whole_suite_for = changed_path(pair, settings->rule.suite.items[i]);
	for (size_t test = 0; test < pair->suite.count; test++) {
		const char *name = pair->suite.names[test];

		if (any_matches(settings->rule.never, name, pattern_matches_test))
			ruling[test] = RULING_NEVER;
		else if (any_matches(settings->rule.always, name, pattern_matches_test))
			ruling[test] = RULING_ALWAYS;
		else if (raised_by[test])
			ruling[test] = RULING_RAISED;
	}
	return rulings;
}

int rules_check(const struct settings *settings, struct error *err)
{
	for (size_t i = 0; i < settings->rule.raise.count; i++)
		if (!strstr(settings->rule.raise.items[i], "->"))
			return fail(err, ERR_USAGE, "rule.raise must be PATHS -> TESTS, not '%s'",
				    settings->rule.raise.items[i]);
	return 0;
}
