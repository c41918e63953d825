/* Which folder a project's tests are built in. */
#ifndef RUNNER_BUILD_FOLDER_H
#define RUNNER_BUILD_FOLDER_H

#include "harness.h"

struct build_system {
	const char *marker; /* a file that each build folder has */
	const char *remedy; /* the command that makes one for coverage */
	/* Optional. Adds build folders that a search of the source folder may miss. */
	void (*add_folders)(struct names *out, const char *source);
	bool (*is_for_coverage)(const char *folder);
	/* Sets a folder up for coverage, with the options of the model, which may be NULL. */
	int (*configure)(struct harness *harness, const char *folder, const char *model,
			 struct error *err);
};

/*
 * The named folder or, for "", one that a search finds. Where that cannot serve, because there is
 * none, coverage is wanted or the project is a checkout, one of our own is configured after it.
 */
int build_folder_choose(const char **out, struct harness *harness,
			const struct build_system *system, const char *named, struct error *err);
/* The project's folder in the work tree, also while a checkout is tested. */
const char *harness_work_tree_folder(struct harness *harness);
/* What follows the folder in the path, such as "/a" or ""; NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *folder);

#endif
