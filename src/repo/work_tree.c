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
	enum { GIT_UNASKED, GIT_ANSWERED, GIT_FAILED } git_state;
	struct names changed_for_git;
};

/* Asks git which tracked files differ from HEAD. */
static bool read_git_status(struct work_tree_scan *scan)
{
	const char *git_folder = git_repository_path(scan->repo->git);
	struct arena arena = { 0 };
	struct process_spec spec =
		git_program_spec(git_folder, scan->repo->work_tree,
				 arena_format(&arena, "%sindex", git_folder), &arena);
	struct process git = { 0 };
	struct buffer listing = { 0 };
	struct error ignored;
	char *scratch = NULL;
	bool ok = folder_make_temporary(&scratch, &ignored) == 0;

	WORDS_ADD(&spec.words, &arena, "status", "--porcelain", "-z", "--no-renames",
		  "--untracked-files=no");
	spec.output_path = ok ? arena_format(&arena, "%s/status", scratch) : NULL;
	ok = ok && process_run(&git, &spec, 0, &ignored) == 0 && process_succeeded(&git) &&
	     file_read(&listing, spec.output_path, SIZE_MAX, &ignored) == 0;
	for (size_t at = strlen("XY "); ok && at < listing.length;
	     at += strlen(listing.data + at) + 1 + strlen("XY "))
		names_add(&scan->changed_for_git, listing.data + at);
	folder_remove(scratch);
	free(scratch);
	buffer_release(&listing);
	process_release(&git);
	arena_release(&arena);
	return ok;
}

static bool has_attribute(const struct work_tree_scan *scan, const char *path, const char *name)
{
	const char *value;

	return git_attr_get(&value, scan->repo->git, 0, path, name) == 0 &&
	       git_attr_value(value) == GIT_ATTR_VALUE_STRING;
}

/* Whether libgit2 may see a change where git sees none. Only then is git worth starting. */
static bool is_doubtful(const struct work_tree_scan *scan, const git_diff_delta *delta)
{
	const char *path = delta->new_file.path;

	if (delta->status == GIT_DELTA_ADDED || delta->status == GIT_DELTA_UNTRACKED)
		return false;
	return !scan->index || delta->old_file.mode == GIT_FILEMODE_COMMIT ||
	       has_attribute(scan, path, "filter") ||
	       has_attribute(scan, path, "working-tree-encoding");
}

/* Without an answer from git, the file counts as changed. */
static bool git_calls_unchanged(struct work_tree_scan *scan, const char *path)
{
	if (scan->git_state == GIT_UNASKED)
		scan->git_state = read_git_status(scan) ? GIT_ANSWERED : GIT_FAILED;
	return scan->git_state == GIT_ANSWERED &&
	       names_find(&scan->changed_for_git, path) == NO_INDEX;
}

/* A file outside a sparse checkout, or marked assume-unchanged, is absent but not deleted. */
static bool is_left_out(const struct work_tree_scan *scan, const char *path)
{
	const git_index_entry *entry =
		scan->index ? git_index_get_bypath(scan->index, path, 0) : NULL;

	return entry && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE ||
			 entry->flags & GIT_INDEX_ENTRY_VALID);
}

/* Whether the file, once libgit2 has converted its line endings, is the blob. */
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

	if ((!exists && is_left_out(scan, path)) ||
	    (is_doubtful(scan, delta) && git_calls_unchanged(scan, path)))
		return;

	uint32_t index = names_add(&scan->changed_paths, path);

	if (index == scan->changes->files.count) {
		struct file_ref old = { .is_regular = mode_is_regular(delta->old_file.mode) };

		if (delta->status != GIT_DELTA_ADDED && delta->status != GIT_DELTA_UNTRACKED) {
			old.path = path;
			git_oid_tostr(old.blob, sizeof old.blob, &delta->old_file.id);
		}
		VEC_PUSH(scan->changes->files, (struct changed_file){ .old = old });
	}

	struct changed_file *file = &scan->changes->files.items[index];

	file->new = (struct file_ref){ .path = exists ? path : NULL,
				       .is_regular = mode_is_regular(delta->new_file.mode) };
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
	/* As for git diff, what a build leaves in a submodule does not change it. */
	options.ignore_submodules = GIT_SUBMODULE_IGNORE_UNTRACKED;
	if (git_repository_index(&scan->index, git) == 0 && git_index_path(scan->index) &&
	    git_index_read(scan->index, 0) == 0)
		return git_diff_tree_to_workdir_with_index(out, git, head, &options);

	/* A split or sparse index is unreadable. Without one, every file is hashed. */
	git_index_free(scan->index);
	scan->index = NULL;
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
	names_release(&scan.changed_for_git);
	return rc;
}
