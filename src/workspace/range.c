/* Resolves a range such as A..B to two versions, and chooses the default range. */
#include "config.h"

#include "sooner/workspace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int nearest_covered(struct version *out, uint32_t *distance, struct repo *repo,
		    const struct catalog *catalog, const char *start, struct error *err)
{
	uint32_t *distances = xcalloc(catalog->covered_count, sizeof *distances);
	struct names covered = { 0 };

	for (size_t i = 0; i < catalog->covered_count; i++)
		names_add(&covered, catalog->covered_commits[i]);

	int rc = repo_distances(distances, repo, start, &covered, true, NULL, err);

	*distance = NO_INDEX;
	for (size_t i = 0; rc == 0 && i < covered.count; i++) {
		if (distances[i] != NO_INDEX) {
			*distance = distances[i];
			rc = repo_resolve(out, repo, covered.items[i], err);
		}
	}
	names_release(&covered);
	free(distances);
	return rc;
}

static int read_catalog(struct catalog *out, struct workspace *workspace, struct arena *arena,
			struct error *err)
{
	struct store *store;

	if (workspace_store(&store, workspace, STORE_READ, err) < 0 ||
	    store_read_begin(out, store, arena, err) < 0)
		return -1;
	store_read_end(store);
	return 0;
}

int workspace_default_base(struct version *out, struct workspace *workspace, const char *commit,
			   bool only_before, struct error *err)
{
	char parent_name[ID_SIZE + 2];
	struct arena arena = { 0 };
	struct catalog catalog;
	struct version parent;
	struct repo *repo;
	uint32_t distance = NO_INDEX;

	if (workspace_repo(&repo, workspace, err) < 0)
		return -1;
	snprintf(parent_name, sizeof parent_name, "%s~1", only_before ? commit : "HEAD");

	bool has_parent = repo_resolve(&parent, repo, parent_name, err) == 0;

	if (only_before && !has_parent)
		return -1;

	const char *start = only_before ? parent.id : commit;
	int rc = read_catalog(&catalog, workspace, &arena, err);

	if (rc == 0)
		rc = nearest_covered(out, &distance, repo, &catalog, start, err);
	arena_release(&arena);
	if (rc < 0)
		return -1;
	if (distance != NO_INDEX) {
		repo_name_by_tag(out, repo);
		return 0;
	}
	if (repo_latest_tag(out, repo, start, err) == 0)
		return 0;
	if (err->kind != ERR_MISSING)
		return -1;
	if (!has_parent)
		return repo_resolve(out, repo, "HEAD", err);
	*out = parent;
	return 0;
}

/* As in git, an empty side is HEAD. */
static int resolve_sides(struct range *out, struct repo *repo, const char *text, const char *dots,
			 struct error *err)
{
	bool from_merge_base = dots[2] == '.';
	char *from = xstrndup(text, (size_t)(dots - text));
	const char *to = dots + 2 + from_merge_base;
	int rc = repo_resolve(&out->from, repo, *from ? from : "HEAD", err);

	free(from);
	if (rc == 0 && repo_resolve(&out->to, repo, *to ? to : "HEAD", err) < 0)
		rc = strcmp(to, "work") == 0 ? repo_work_version(&out->to, repo, err) : -1;
	if (rc < 0 || !from_merge_base)
		return rc;

	struct version named = out->from;

	if (repo_merge_base(&out->from, repo, &named, &out->to, err) < 0)
		return -1;
	if (strcmp(out->from.id, named.id) == 0)
		out->from = named;
	return 0;
}

int workspace_range(struct range *out, struct workspace *workspace, const char *text,
		    struct error *err)
{
	const char *dots = text ? strstr(text, "..") : NULL;
	struct repo *repo;

	if (workspace_repo(&repo, workspace, err) < 0)
		return -1;
	if (dots)
		return resolve_sides(out, repo, text, dots, err);
	if (repo_work_version(&out->to, repo, err) < 0)
		return -1;
	return text ? repo_resolve(&out->from, repo, text, err)
		    : workspace_default_base(&out->from, workspace, out->to.id, false, err);
}

int workspace_differs(bool *out, struct workspace *workspace, const struct range *range,
		      struct error *err)
{
	struct change_list changes = { 0 };
	struct arena arena = { 0 };
	struct repo *repo;
	int rc = workspace_repo(&repo, workspace, err);

	if (rc == 0)
		rc = repo_changes(&changes, repo, &range->from, &range->to, &arena, err);
	*out = changes.count > 0;
	arena_release(&arena);
	return rc;
}

static int list_versions(struct version_list *out, enum version_kind *kind, struct repo *repo,
			 size_t limit, struct arena *arena, struct error *err)
{
	if (*kind != VERSIONS_COMMITS && repo_tags(out, repo, limit, arena, err) < 0)
		return -1;
	if (*kind == VERSIONS_AUTO)
		*kind = out->count >= 2 ? VERSIONS_TAGS : VERSIONS_COMMITS;
	return *kind == VERSIONS_COMMITS ? repo_commits(out, repo, limit, arena, err) : 0;
}

int workspace_timeline(struct timeline *out, struct workspace *workspace, enum version_kind kind,
		       size_t limit, struct arena *arena, struct error *err)
{
	struct version_list listed = { 0 };
	struct version head, work;
	struct catalog catalog;
	struct repo *repo;

	if (workspace_repo(&repo, workspace, err) < 0 ||
	    repo_resolve(&head, repo, "HEAD", err) < 0 || repo_work_version(&work, repo, err) < 0 ||
	    read_catalog(&catalog, workspace, arena, err) < 0 ||
	    list_versions(&listed, &kind, repo, limit, arena, err) < 0)
		return -1;

	struct version *versions = arena_array(arena, listed.count + 2, sizeof *versions);
	bool *covered = arena_array(arena, listed.count + 2, sizeof *covered);
	size_t count = listed.count;

	memcpy(versions, listed.items, count * sizeof *versions);
	if (count == 0 || strcmp(versions[count - 1].id, head.id) != 0)
		versions[count++] = head;
	for (size_t i = 0; i < count; i++)
		for (size_t c = 0; c < catalog.covered_count && !covered[i]; c++)
			covered[i] = strcmp(versions[i].id, catalog.covered_commits[c]) == 0;
	if (work.is_work_tree)
		versions[count++] = work;
	*out = (struct timeline){ kind, versions, covered, count, listed.has_older };
	return 0;
}
