/* Resolves a range such as A..B to two versions, and chooses the default range. */
#include "config.h"

#include "sooner/workspace.h"

#include "sooner/matrix.h"
#include "sooner/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How many versions are searched for a pair in which something differs. */
enum { SEARCHED_VERSIONS = 50 };

static const struct version matrix_versions[] = {
	{ .id = COVERAGE_MATRIX_ID, .name = COVERAGE_MATRIX_ID, .subject = "the coverage matrix" },
	{ .id = FAULT_MATRIX_ID, .name = FAULT_MATRIX_ID, .subject = "the fault matrix" },
};

bool same_version(const struct version *a, const struct version *b)
{
	return a->is_work_tree == b->is_work_tree && (a->is_work_tree || !strcmp(a->id, b->id));
}

bool same_range(const struct range *a, const struct range *b)
{
	return same_version(&a->from, &b->from) && same_version(&a->to, &b->to);
}

const char *range_text(const struct range *range, struct arena *arena)
{
	return arena_format(arena, "%s..%s", range->from.name, range->to.name);
}

static int matrix_range(struct range *out, const char *text, struct error *err)
{
	*out = (struct range){ .from = matrix_versions[0], .to = matrix_versions[1] };
	if (text && strcmp(text, COVERAGE_MATRIX_ID ".." FAULT_MATRIX_ID) != 0)
		return fail(err, ERR_USAGE, "matrices have no versions, so leave out '%s'", text);
	return 0;
}

/* Leaves range->from alone if no coverage belongs to the past of start. */
static int base_by_coverage(struct range *range, struct workspace *workspace, struct repo *repo,
			    const char *start, int64_t horizon, struct error *err)
{
	struct placed_snapshots placed = { 0 };
	struct arena arena = { 0 };
	struct catalog catalog;
	struct store *store;
	uint32_t steps;

	if (workspace_store(&store, workspace, STORE_READ, err) < 0)
		return -1;

	int rc = store_read_begin(&catalog, store, &arena, err);

	if (rc == 0)
		rc = snapshots_place(&placed, repo, store, &catalog, start, horizon, &arena, NULL,
				     err);
	store_read_end(store);

	const struct placed_snapshot *nearest =
		rc == 0 && placed.count && placed.items->origin != SNAPSHOT_BORROWED ? placed.items
										     : NULL;

	/* The files of an absent commit are lost, so the range starts before its work did. */
	if (nearest && nearest->is_present)
		range->from = nearest->version;
	else if (nearest)
		rc = repo_commit_at(&range->from, &steps, repo, start, nearest->version.time - 1,
				    err);
	if (nearest && rc == 0)
		repo_name_by_tag(&range->from, repo);
	range->lacks_history =
		rc == 0 && repo_is_shallow(repo) && catalog.covered_count &&
		!(nearest && (nearest->is_present || range->from.time < nearest->version.time));
	arena_release(&arena);
	return rc;
}

int workspace_default_base(struct range *out, struct workspace *workspace, const char *commit,
			   bool only_before, struct error *err)
{
	char parent_name[ID_SIZE + 2];
	struct version parent;
	struct repo *repo;

	if (workspace_repo(&repo, workspace, err) < 0)
		return -1;
	snprintf(parent_name, sizeof parent_name, "%s~1", only_before ? commit : "HEAD");

	int has_parent = repo_find(&parent, repo, parent_name, err);
	const char *start = only_before ? parent.id : commit;

	out->from = (struct version){ 0 };
	if (has_parent < 0 || (only_before && !has_parent) ||
	    base_by_coverage(out, workspace, repo, start, only_before ? parent.time : INT64_MAX,
			     err) < 0)
		return -1;
	if (*out->from.id || repo_latest_tag(&out->from, repo, start, err) == 0)
		return 0;
	if (err->kind != ERR_MISSING)
		return -1;
	if (has_parent) {
		out->from = parent;
		return 0;
	}
	out->lacks_history |= repo_is_shallow(repo);
	return repo_resolve(&out->from, repo, "HEAD", err);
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

	if (workspace_has_matrices(workspace))
		return matrix_range(out, text, err);
	if (workspace_repo(&repo, workspace, err) < 0)
		return -1;
	out->lacks_history = false;
	if (dots)
		return resolve_sides(out, repo, text, dots, err);
	if (repo_work_version(&out->to, repo, err) < 0)
		return -1;
	return text ? repo_resolve(&out->from, repo, text, err)
		    : workspace_default_base(out, workspace, out->to.id, false, err);
}

static int range_differs(bool *out, struct workspace *workspace, const struct range *range,
			 bool counts_prose, struct error *err)
{
	struct change_list changes = { 0 };
	struct arena arena = { 0 };
	struct repo *repo;

	*out = false;
	if (workspace_has_matrices(workspace))
		return 0;

	int rc = workspace_repo(&repo, workspace, err);

	if (rc == 0)
		rc = repo_changes(&changes, repo, &range->from, &range->to, &arena, err);
	for (size_t i = 0; i < changes.count && !*out; i++) {
		const char *path = changes.items[i].new.path;

		*out = counts_prose || !path_is_prose(path ? path : changes.items[i].old.path);
	}
	arena_release(&arena);
	return rc;
}

int workspace_differs(bool *out, struct workspace *workspace, const struct range *range,
		      struct error *err)
{
	return range_differs(out, workspace, range, true, err);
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

	if (workspace_has_matrices(workspace)) {
		static const bool is_covered[] = { true, false };

		*out = (struct timeline){ VERSIONS_TAGS, matrix_versions, is_covered,
					  COUNT_OF(matrix_versions), false };
		return 0;
	}
	if (workspace_repo(&repo, workspace, err) < 0 ||
	    repo_resolve(&head, repo, "HEAD", err) < 0 || repo_work_version(&work, repo, err) < 0 ||
	    workspace_catalog(&catalog, workspace, arena, err) < 0 ||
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

/* With an old release checked out, the tags after it are of no interest. */
static size_t rows_up_to(const struct timeline *timeline, const struct version *version)
{
	for (size_t row = 1; row < timeline->count; row++)
		if (same_version(&timeline->versions[row], version))
			return row + 1;
	return timeline->count;
}

int workspace_opening_range(struct range *out, struct workspace *workspace, enum version_kind kind,
			    struct progress *progress, struct error *err)
{
	struct timeline timeline = { 0 };
	struct arena arena = { 0 };
	bool differs;

	if (workspace_range(out, workspace, NULL, err) < 0 ||
	    range_differs(&differs, workspace, out, false, err) < 0)
		return -1;

	int rc = differs ? 0
			 : workspace_timeline(&timeline, workspace, kind, SEARCHED_VERSIONS, &arena,
					      err);

	for (size_t row = rows_up_to(&timeline, &out->from); rc == 0 && row-- > 1 && !differs;) {
		struct range range = { .from = timeline.versions[row - 1],
				       .to = timeline.versions[row] };

		rc = progress_step(progress, "finding the versions", 0, 0, err);
		if (rc == 0)
			rc = range_differs(&differs, workspace, &range, false, err);
		if (differs)
			*out = range;
	}
	arena_release(&arena);
	return rc;
}
