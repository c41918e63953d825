/* Writes facts together with what places them in the repository's history. */
#include "config.h"

#include "sooner/workspace.h"

#include <string.h>
#include <time.h>

static void record_commits(struct store_batch *batch, struct repo *repo, struct arena *arena)
{
	struct names ids = { 0 };

	for (size_t i = 0; i < batch->snapshot_count; i++)
		names_add(&ids, batch->snapshots[i].commit);
	for (size_t i = 0; i < batch->listing_count; i++)
		names_add(&ids, batch->listings[i].listing.commit);
	for (size_t i = 0; i < batch->cycle_count; i++)
		if (batch->cycles[i].cycle.commit)
			names_add(&ids, batch->cycles[i].cycle.commit);

	struct commit_record *commits =
		arena_array(arena, batch->commit_count + ids.count, sizeof *commits);

	for (size_t i = 0; i < batch->commit_count; i++)
		commits[i] = batch->commits[i];
	for (size_t i = 0; i < ids.count; i++)
		batch->commit_count += repo_commit_record(&commits[batch->commit_count], repo,
							  ids.items[i], arena);
	batch->commits = commits;
	names_release(&ids);
}

int workspace_write(struct store_changes *out, struct workspace *workspace,
		    const struct store_batch *batches, size_t count, struct progress *progress,
		    struct error *err)
{
	struct arena arena = { 0 };
	struct store_batch *recorded = arena_copy(&arena, batches, count, sizeof *batches);
	struct store *store;
	struct repo *repo;
	int rc = workspace_store(&store, workspace, STORE_WRITE, err);

	if (rc == 0 && workspace_has_repo(workspace) &&
	    (rc = workspace_repo(&repo, workspace, err)) == 0)
		for (size_t i = 0; i < count; i++)
			record_commits(&recorded[i], repo, &arena);
	if (rc == 0)
		rc = store_write(out, store, recorded, count, progress, err);
	arena_release(&arena);
	return rc;
}

struct listing workspace_listing(struct workspace *workspace, const char *commit,
				 const char *runner, const char *filter)
{
	struct listing listing = { .commit = commit, .runner = runner, .filter = filter };
	struct version head, listed;
	struct error no_date;
	struct repo *repo;

	if (workspace_repo(&repo, workspace, &no_date) < 0 ||
	    repo_resolve(&listed, repo, commit, &no_date) < 0)
		return listing;

	bool is_head =
		repo_resolve(&head, repo, "HEAD", &no_date) == 0 && strcmp(head.id, listed.id) == 0;

	listing.until = (double)(is_head ? time(NULL) + 1 : listed.time);
	return listing;
}

int workspace_write_listing(struct workspace *workspace, const char *commit, const char *runner,
			    const char *filter, const struct test_alias *tests, size_t count,
			    struct error *err)
{
	struct arena arena = { 0 };
	uint32_t *all = arena_array(&arena, count, sizeof *all);
	struct new_listing listing = { workspace_listing(workspace, commit, runner, filter), all,
				       count, false };
	struct store_batch batch = {
		.aliases = tests, .alias_count = count, .listings = &listing, .listing_count = 1
	};
	struct store_changes changes;

	for (uint32_t i = 0; i < count; i++)
		all[i] = i;

	int rc = workspace_write(&changes, workspace, &batch, 1, NULL, err);

	arena_release(&arena);
	return rc;
}
