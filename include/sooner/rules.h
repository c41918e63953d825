/* The patterns of the settings rule.*. */
#ifndef SOONER_RULES_H
#define SOONER_RULES_H

#include "sooner/settings.h"

/* The whole name. Only *, ? and the backslash are special. */
bool pattern_matches_test(const char *pattern, const char *test);
bool patterns_match_test(struct text_list patterns, const char *test);

/* Fails with ERR_USAGE on a rule that is badly written. */
int rules_check(const struct settings *settings, struct error *err);
bool rules_ignore_path(const struct settings *settings, const char *path);

#endif
