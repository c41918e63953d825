/* Keeps coverage that was measured on uncommitted files from being stored as a commit's. */
#include "config.h"

#include "collect.h"

#include "sooner/syntax.h"

#include <string.h>

static int list_changes(struct change_list *out, struct repo *repo, const struct version *commit,
			struct arena *arena, struct error *err)
{
	struct version work;

	if (repo_work_version(&work, repo, err) < 0)
		return -1;
	return repo_changes(out, repo, commit, &work, arena, err);
}

/* Runners find new tests by themselves. Other new code runs only once a tracked file calls it. */
static bool may_hold_tests(const char *path)
{
	return churn_is_source(path) && strcasestr(path, "test");
}

int collect_find_uncommitted(const char **out, struct repo *repo, const struct version *head,
			     struct arena *arena, struct error *err)
{
	struct change_list changes;

	*out = NULL;
	if (list_changes(&changes, repo, head, arena, err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count && !*out; i++) {
		const char *old = changes.items[i].old.path, *new = changes.items[i].new.path;

		if (old && !path_is_prose(old))
			*out = old;
		else if (new &&may_hold_tests(new) &&
			 !path_is_built(repo_work_tree(repo), new, arena))
			*out = new;
	}
	return 0;
}

int collect_require_sources(struct collecting *collecting, struct arena *arena, struct error *err)
{
	struct change_list changes = { 0 };

	if (collecting->collection->version.is_work_tree &&
	    list_changes(&changes, collecting->repo, &collecting->commit, arena, err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count; i++) {
		const char *old = changes.items[i].old.path;

		if (old && churn_is_source(old))
			return fail(err, ERR_IO,
				    "%s changed while the tests ran, so nothing more was stored; "
				    "--at HEAD "
				    "measures in a temporary checkout",
				    old);
	}
	return 0;
}
