#include "config.h"

#include "sooner/rules.h"

#include "sooner/facts.h"

#include <fnmatch.h>
#include <string.h>

static bool matches_name(const char *pattern, const char *test)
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

bool pattern_matches_test(const char *pattern, const char *test)
{
	struct buffer entry = { 0 };
	bool matches = matches_name(pattern, test);

	for (size_t length = strlen(test);
	     !matches && (length = test_name_entry_length(test, length));) {
		buffer_truncate(&entry, 0);
		buffer_add(&entry, test, length);
		matches = matches_name(pattern, entry.data);
	}
	buffer_release(&entry);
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

bool patterns_match_test(struct text_list patterns, const char *test)
{
	return any_matches(patterns, test, pattern_matches_test);
}

bool rules_ignore_path(const struct settings *settings, const char *path)
{
	return any_matches(settings->rule.ignore, path, pattern_matches_path);
}

int rules_check(const struct settings *settings, struct error *err)
{
	for (size_t i = 0; i < settings->rule.raise.count; i++)
		if (!strstr(settings->rule.raise.items[i], "->"))
			return fail(err, ERR_USAGE, "rule.raise must be PATHS -> TESTS, not '%s'",
				    settings->rule.raise.items[i]);
	return 0;
}
