/* Finds the files in which the working tree differs from HEAD. */
#include "config.h"

#include "internal.h"

#include <git2/sys/repository.h>
#include <stdlib.h>
#include <string.h>

struct work_tree_scan {
	struct repo *repo;
	struct change_builder *changes;
	struct names changed_paths; /* beside changes->files */
	git_index *index;	    /* NULL if libgit2 cannot read it */
	struct buffer cone;	    /* the patterns of a sparse checkout, after a line end */
};

static void read_cone(struct work_tree_scan *scan)
{
	char *path = xformat("%sinfo/sparse-checkout", git_repository_path(scan->repo->git));
	struct buffer patterns = { 0 };
	struct error absent;

	if (file_read(&patterns, path, SIZE_MAX, &absent) == 0)
		buffer_printf(&scan->cone, "\n%s\n", buffer_text(&patterns));
	buffer_release(&patterns);
	free(path);
}

static bool cone_has(const struct work_tree_scan *scan, const char *form, const char *path,
		     const char *slash)
{
	char *line = xformat(form, (int)(slash - path), path);
	bool found = strstr(buffer_text(&scan->cone), line) != NULL;

	free(line);
	return found;
}

/* A sparse checkout leaves files out of the working tree without deleting them. */
static bool is_left_out(const struct work_tree_scan *scan, const char *path)
{
	if (scan->index) {
		const git_index_entry *entry = git_index_get_bypath(scan->index, path, 0);

		return entry && entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE;
	}
	if (!scan->cone.length)
		return false;
	/*
	 * In git's cone mode, the patterns list each folder on the way to a checked-out folder, and
	 * exclude the subfolders of all but the last.
	 */
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		if (!cone_has(scan, "\n/%.*s/\n", path, slash))
			return true;
		if (!cone_has(scan, "\n!/%.*s/*/\n", path, slash))
			return false;
	}
	return false;
}

static bool is_regular(uint16_t mode)
{
	return mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

/* Whether the file, once git's filters have run, is the blob. */
static bool holds_blob(const struct work_tree_scan *scan, const char *path, const char *blob)
{
	char *full = xformat("%s/%s", scan->repo->work_tree, path);
	git_oid id;
	bool same =
		git_repository_hashfile(&id, scan->repo->git, full, GIT_OBJECT_BLOB, path) == 0 &&
		git_oid_streq(&id, blob) == 0;

	free(full);
	return same;
}

static void add_delta(struct work_tree_scan *scan, const git_diff_delta *delta)
{
	const char *path = arena_strdup(scan->changes->arena, delta->new_file.path);
	bool exists = delta->status != GIT_DELTA_DELETED;

	if (!exists && is_left_out(scan, path))
		return;

	uint32_t index = names_add(&scan->changed_paths, path);

	if (index == scan->changes->files.count) {
		struct file_ref old = { .is_regular = is_regular(delta->old_file.mode) };

		if (delta->status != GIT_DELTA_ADDED && delta->status != GIT_DELTA_UNTRACKED) {
			old.path = path;
			git_oid_tostr(old.blob, sizeof old.blob, &delta->old_file.id);
		}
		VEC_PUSH(scan->changes->files, (struct changed_file){ .old = old });
	}

	struct changed_file *file = &scan->changes->files.items[index];

	file->new = (struct file_ref){ .path = exists ? path : NULL,
				       .is_regular = is_regular(delta->new_file.mode) };
	if (file->new.is_regular && file->old.path &&holds_blob(scan, path, file->old.blob))
		file->new = file->old;
}

static int diff_with_head(git_diff **out, struct work_tree_scan *scan, git_tree *head)
{
	git_repository *git = scan->repo->git;
	git_diff_options options;
	git_index *empty;

	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
			GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_IGNORE_FILEMODE;
	if (git_repository_index(&scan->index, git) == 0 && git_index_path(scan->index) &&
	    git_index_read(scan->index, 0) == 0)
		return git_diff_tree_to_workdir_with_index(out, git, head, &options);

	/* A split or sparse index is unreadable. Without one, every file is hashed. */
	git_index_free(scan->index);
	scan->index = NULL;
	read_cone(scan);
	if (git_index_new(&empty) < 0)
		return -1;
	git_repository_set_index(git, empty);
	git_index_free(empty);
	return git_diff_tree_to_workdir(out, git, head, &options);
}

int work_tree_compare(struct change_builder *changes, struct repo *repo, const char *head,
		      struct error *err)
{
	struct work_tree_scan scan = { .repo = repo, .changes = changes };
	git_diff *diff = NULL;
	git_tree *tree;
	int rc = tree_of_commit(&tree, repo, head, err);

	if (rc == 0 && diff_with_head(&diff, &scan, tree) < 0)
		rc = fail(err, ERR_IO, "cannot read the working tree: %s", git_reason());
	for (size_t i = 0; i < changes->files.count; i++) {
		const struct changed_file *file = &changes->files.items[i];

		names_add(&scan.changed_paths, file->old.path ? file->old.path : file->new.path);
	}
	for (size_t i = 0; rc == 0 && i < git_diff_num_deltas(diff); i++)
		add_delta(&scan, git_diff_get_delta(diff, i));
	git_diff_free(diff);
	git_tree_free(tree);
	git_index_free(scan.index);
	names_release(&scan.changed_paths);
	buffer_release(&scan.cone);
	return rc;
}
