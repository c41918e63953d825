/* Keeps coverage that was measured on uncommitted files from being stored as a commit's. */
#include "config.h"

#include "collect.h"

#include <string.h>

static int list_changes(struct change_list *out, struct collecting *collecting, struct error *err)
{
	struct version work;

	*out = (struct change_list){ 0 };
	if (!collecting->collection->version.is_work_tree)
		return 0;
	if (repo_work_version(&work, collecting->repo, err) < 0)
		return -1;
	return repo_changes(out, collecting->repo, &collecting->commit, &work, collecting->arena,
			    err);
}

/* Build folders and environments are full of sources, and are not always ignored. */
static bool is_generated(const struct collecting *collecting, const char *path)
{
	static const char *const markers[] = { "CMakeCache.txt",    "config.status", "build.ninja",
					       "pyvenv.cfg",	    "CACHEDIR.TAG",  "maven-status",
					       ".package-lock.json" };

	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
		for (size_t i = 0; i < COUNT_OF(markers); i++) {
			const char *marker = arena_format(collecting->arena, "%s/%.*s/%s",
							  repo_work_tree(collecting->repo),
							  (int)(slash - path), path, markers[i]);

			if (file_exists(marker) || folder_exists(marker))
				return true;
		}
	return false;
}

int collect_require_commit(struct collecting *collecting, struct error *err)
{
	struct change_list changes;

	if (list_changes(&changes, collecting, err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count; i++) {
		const char *old = changes.items[i].old.path, *new = changes.items[i].new.path;

		if (old ? strcmp(old, ".sooner") != 0
			: churn_is_source(new) && !is_generated(collecting, new))
			return fail(
				err, ERR_IO,
				"coverage belongs to a commit, but %s %s; commit%s it, or measure "
				"HEAD in a temporary checkout with --at HEAD",
				old ? old : new, old ? "differs from HEAD" : "is not in HEAD",
				old ? " or stash" : " or ignore");
	}
	return 0;
}

int collect_require_sources(struct collecting *collecting, struct error *err)
{
	struct change_list changes;

	if (list_changes(&changes, collecting, err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count; i++) {
		const char *old = changes.items[i].old.path;

		if (old && churn_is_source(old))
			return fail(
				err, ERR_IO,
				"%s changed while the tests ran, so nothing was stored; --at HEAD "
				"measures in a temporary checkout",
				old);
	}
	return 0;
}
