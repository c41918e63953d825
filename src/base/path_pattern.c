/* The patterns by which settings name paths. */
#include "config.h"

#include "sooner/base.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool pattern_matches_path(const char *pattern, const char *path)
{
	size_t length = strlen(pattern) - text_ends_with(pattern, "/");
	bool anchored = memchr(pattern, '/', length) != NULL;
	size_t skipped = *pattern == '/' && length ? 1 : 0;
	char *bare = xstrndup(pattern + skipped, length - skipped);
	const char *at = path, *slash;
	bool matches;

	/*
	 * A * also matches slashes here, so a leading ** folder adds only that the path may have no
	 * folder at all.
	 */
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
