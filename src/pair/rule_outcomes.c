/* The settings rule.*, applied to a pair. */
#include "config.h"

#include "sooner/pair.h"
#include "sooner/rules.h"

#include <string.h>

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

struct rule_outcomes rule_outcomes_of(const struct pair *pair, const struct settings *settings,
				      struct arena *arena)
{
	uint8_t *rule_outcome = arena_array(arena, pair->suite.count, sizeof *rule_outcome);
	const char **raised_by = arena_array(arena, pair->suite.count, sizeof *raised_by);
	struct rule_outcomes rule_outcomes = { rule_outcome, raised_by, NULL };

	for (size_t i = 0; i < settings->rule.raise.count; i++)
		apply_raise(raised_by, pair, settings->rule.raise.items[i], arena);
	for (size_t i = 0; i < settings->rule.suite.count && !rule_outcomes.whole_suite_for; i++)
		rule_outcomes.whole_suite_for = changed_path(pair, settings->rule.suite.items[i]);
	for (size_t test = 0; test < pair->suite.count; test++) {
		const char *name = pair->suite.names[test];

		if (patterns_match_test(settings->rule.never, name))
			rule_outcome[test] = RULE_OUTCOME_NEVER;
		else if (patterns_match_test(settings->rule.always, name))
			rule_outcome[test] = RULE_OUTCOME_ALWAYS;
		else if (raised_by[test])
			rule_outcome[test] = RULE_OUTCOME_RAISED;
	}
	return rule_outcomes;
}

bool rules_raise_for_path(const struct settings *settings, const char *path, struct arena *arena)
{
	for (size_t i = 0; i < settings->rule.raise.count; i++) {
		const char *rule = settings->rule.raise.items[i], *arrow = strstr(rule, "->");

		if (arrow &&
		    pattern_matches_path(trimmed(rule, (size_t)(arrow - rule), arena), path))
			return true;
	}
	return false;
}
