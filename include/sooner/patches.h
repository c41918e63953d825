/* Makes a git repository from a series of patches, with the same commit ids every time. */
#ifndef SOONER_PATCHES_H
#define SOONER_PATCHES_H

#include "sooner/base.h"

struct patch_series {
	/*
	 * A file for each commit, in the order of their names: a line "Date: 2025-01-06T09:00:00Z",
	 * perhaps a line "Tag: NAME", an empty line, the message, an empty line and git's diff.
	 */
	const char *folder;
	const char *uncommitted; /* a file with a diff for the working tree alone */
	const char *name, *email;
};

/* Fills an empty folder. After a failure the caller clears it again. */
int repo_from_patches(const char *folder, const struct patch_series *series,
		      struct progress *progress, struct error *err);

#endif
