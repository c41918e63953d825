#include "config.h"

#include "earlier_tests.h"

#include "sooner/process.h"
#include "sooner/rules.h"

#include <string.h>

/* Adds the tests of the runner's last listing. *commit stays NULL if there is none. */
static int read_last_listing(struct words *names, const char **commit, struct store *store,
			     const char *runner, const char *filter, struct arena *arena,
			     struct error *err)
{
	const struct listing *last = NULL;
	const uint32_t *tests;
	struct catalog catalog;
	size_t count = 0;

	if (store_read_begin(&catalog, store, arena, err) < 0)
		return -1;
	for (size_t i = 0; i < catalog.listing_count; i++)
		if (strcmp(catalog.listings[i].runner, runner) == 0 &&
		    strcmp(catalog.listings[i].filter, filter) == 0)
			last = &catalog.listings[i];

	int rc = last ? store_read_listing(&tests, &count, store, last, arena, err) : 0;

	for (size_t i = 0; rc == 0 && i < count; i++)
		WORDS_ADD(names, arena, catalog.test_names[tests[i]]);
	*commit = last ? last->commit : NULL;
	store_read_end(store);
	return rc;
}

/* 1 if the paths that differ in the work tree were found, and 0 if the clone lacks the commit. */
static int find_changed_paths(struct text_list *out, struct workspace *workspace,
			      const char *commit, struct arena *arena, struct error *err)
{
	struct version listed, work;
	struct change_list changes;
	struct words paths = { 0 };
	struct repo *repo;

	if (workspace_repo(&repo, workspace, err) < 0)
		return -1;

	int found = repo_find(&listed, repo, commit, err);

	if (found <= 0)
		return found;
	if (repo_work_version(&work, repo, err) < 0 ||
	    repo_changes(&changes, repo, &listed, &work, arena, err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count; i++)
		if (changes.items[i].new.path)
			WORDS_ADD(&paths, arena, changes.items[i].new.path);
	*out = (struct text_list){ paths.items, paths.count };
	return 1;
}

int earlier_tests_find(const struct earlier_tests **out, struct workspace *workspace,
		       const struct execution *execution, const struct runner *runner,
		       const char *filter, struct arena *arena, struct error *err)
{
	const struct weighted_pair *weighted = execution->ranking->weighted;
	const struct settings *settings = &weighted->settings;
	struct earlier_tests *earlier = arena_array(arena, 1, sizeof *earlier);
	struct words names = { 0 };
	const char *commit = NULL;
	struct store *store;

	*out = NULL;
	if (!runner->finds_tests_late || execution->shard.count > 1 || settings->rule.never.count)
		return 0;
	earlier->wants_all =
		(execution->budget.kind == BUDGET_NONE && settings->select == SELECT_ALL) ||
		rule_outcomes_of(weighted->pair, settings, arena).whole_suite_for;
	if (!earlier->wants_all) {
		if (workspace_store(&store, workspace, STORE_READ, err) < 0 ||
		    read_last_listing(&names, &commit, store, runner->name, filter, arena, err) < 0)
			return -1;

		int found = commit ? find_changed_paths(&earlier->changed_paths, workspace, commit,
							arena, err)
				   : 0;

		if (found <= 0)
			return found;
	}
	words_add(&names, arena, weighted->pair->suite.names, weighted->pair->suite.count);
	earlier->names = (struct text_list){ names.items, names.count };
	*out = earlier;
	return 0;
}
