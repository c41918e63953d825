/* Compares commits by a walk of our own, which skips equal subtrees and needs no index. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* Two folders of one name. A zero id stands for none. */
struct folder_pair {
	const char *prefix;
	git_oid ids[2];
};

struct tree_diff {
	struct repo *repo;
	struct change_builder *changes;
	VEC(struct folder_pair) pending;
};

bool mode_is_regular(unsigned mode)
{
	return mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

int tree_of_commit(git_tree **out, struct repo *repo, const char *commit, struct error *err)
{
	git_commit *found = NULL;
	git_oid id;
	int rc = 0;

	*out = NULL;
	if (git_oid_fromstrp(&id, commit) < 0 || git_commit_lookup(&found, repo->git, &id) < 0)
		rc = fail_object(err, repo, "commit", commit);
	else if (git_commit_tree(out, found) < 0)
		rc = fail_object(err, repo, "files of the commit", commit);
	git_commit_free(found);
	return rc;
}

static struct file_ref ref_of(const git_tree_entry *entry, const char *path)
{
	struct file_ref ref = { 0 };

	if (entry) {
		ref.path = path;
		ref.is_regular = mode_is_regular(git_tree_entry_filemode(entry));
		git_oid_tostr(ref.blob, sizeof ref.blob, git_tree_entry_id(entry));
	}
	return ref;
}

static const char *path_in(const char *prefix, const char *name, struct arena *arena)
{
	char *path = arena_array(arena, strlen(prefix) + strlen(name) + 1, 1);

	stpcpy(stpcpy(path, prefix), name);
	return path;
}

/* At most one of the two is NULL, and they are both folders or both not. */
static void compare_entries(struct tree_diff *diff, const char *prefix, const git_tree_entry *old,
			    const git_tree_entry *new)
{
	const git_tree_entry *either = old ? old : new;
	struct arena *arena = diff->changes->arena;

	if (old && new &&git_oid_equal(git_tree_entry_id(old), git_tree_entry_id(new)))
		return;
	if (git_tree_entry_type(either) == GIT_OBJECT_TREE) {
		struct folder_pair folders = {
			.prefix = arena_format(arena, "%s%s/", prefix, git_tree_entry_name(either))
		};

		if (old)
			folders.ids[0] = *git_tree_entry_id(old);
		if (new)
			folders.ids[1] = *git_tree_entry_id(new);
		VEC_PUSH(diff->pending, folders);
	} else {
		const char *path = path_in(prefix, git_tree_entry_name(either), arena);

		VEC_PUSH(diff->changes->files,
			 (struct changed_file){ ref_of(old, path), ref_of(new, path) });
	}
}

static int compare_folders(struct tree_diff *diff, struct folder_pair folders, struct error *err)
{
	git_tree *trees[2] = { NULL, NULL };
	int rc = 0;

	for (size_t side = 0; side < 2 && rc == 0; side++)
		if (!git_oid_is_zero(&folders.ids[side]) &&
		    git_tree_lookup(&trees[side], diff->repo->git, &folders.ids[side]) < 0)
			rc = fail_object(err, diff->repo, "folder", folders.prefix);
	for (size_t i = 0, j = 0; rc == 0;) {
		const git_tree_entry *old = trees[0] ? git_tree_entry_byindex(trees[0], i) : NULL;
		const git_tree_entry *new = trees[1] ? git_tree_entry_byindex(trees[1], j) : NULL;

		if (!old && !new)
			break;

		int order = !old ? 1 : !new ? -1 : git_tree_entry_cmp(old, new);

		compare_entries(diff, folders.prefix, order <= 0 ? old : NULL,
				order >= 0 ? new : NULL);
		i += order <= 0;
		j += order >= 0;
	}
	git_tree_free(trees[0]);
	git_tree_free(trees[1]);
	return rc;
}

int trees_compare(struct change_builder *out, struct repo *repo, const char *from, const char *to,
		  struct error *err)
{
	struct tree_diff diff = { .repo = repo, .changes = out };
	struct folder_pair roots = { .prefix = "" };
	const char *commits[] = { from, to };
	int rc = 0;

	for (size_t side = !from; side < 2; side++) {
		git_tree *tree;

		if (tree_of_commit(&tree, repo, commits[side], err) < 0)
			return -1;
		roots.ids[side] = *git_tree_id(tree);
		git_tree_free(tree);
	}
	VEC_PUSH(diff.pending, roots);
	while (rc == 0 && diff.pending.count)
		rc = compare_folders(&diff, diff.pending.items[--diff.pending.count], err);
	free(diff.pending.items);
	return rc;
}

int repo_file_at(struct file_ref *out, struct repo *repo, const char *commit, const char *path,
		 struct error *err)
{
	git_tree_entry *entry = NULL;
	git_tree *tree;

	if (tree_of_commit(&tree, repo, commit, err) < 0)
		return -1;

	int code = git_tree_entry_bypath(&entry, tree, path);

	*out = ref_of(entry, path);
	git_tree_entry_free(entry);
	git_tree_free(tree);
	return code == 0 || code == GIT_ENOTFOUND ? 0 : fail_object(err, repo, "file", path);
}
