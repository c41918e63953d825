/* The settings rule.*, applied to a pair. */
#ifndef SOONER_RULES_H
#define SOONER_RULES_H

#include "sooner/workspace.h"

/* The whole name. Only *, ? and the backslash are special. */
bool pattern_matches_test(const char *pattern, const char *test);

/* Fails with ERR_USAGE on a rule that is badly written. */
int rules_check(const struct settings *settings, struct error *err);
bool rules_ignore_path(const struct settings *settings, const char *path);

enum ruling { RULING_NONE, RULING_RAISED, RULING_ALWAYS, RULING_NEVER };

struct rulings {
	const uint8_t *by_test;	      /* enum ruling */
	const char *const *raised_by; /* by test: the changed path that raises it, or NULL */
	const char *whole_suite_for;  /* the changed path that calls for all tests, or NULL */
};

struct rulings rulings_of(const struct pair *pair, const struct settings *settings,
			  struct arena *arena);

#endif
