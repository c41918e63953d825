/* A git repository: versions, ancestry, files. One thread at a time may use a handle. */
#ifndef SOONER_REPO_H
#define SOONER_REPO_H

#include "sooner/facts.h"
#include "sooner/settings.h"

struct repo;

/* Searches upwards from the folder. ERR_MISSING means that there is no repository. */
int repo_open(struct repo **out, const char *folder, struct error *err);
void repo_close(struct repo *repo);
/* Absolute, with no final slash. The work tree is NULL in a bare repository. */
const char *repo_work_tree(const struct repo *repo);
const char *repo_common_folder(const struct repo *repo);
bool repo_is_shallow(const struct repo *repo);

/* A commit, or the working tree. A plain value; its texts are cut to fit. */
struct version {
	char id[ID_SIZE]; /* for the working tree, that of HEAD */
	bool is_work_tree;
	char name[96]; /* a tag, what the user typed, a short id, or "work" */
	char subject[160];
	int64_t time;
};

int repo_resolve(struct version *out, struct repo *repo, const char *revision, struct error *err);
/* The same, where the revision need not exist: 1 if it does, 0 if not, and -1 on any other error.
 */
int repo_find(struct version *out, struct repo *repo, const char *revision, struct error *err);
int repo_work_version(struct version *out, struct repo *repo, struct error *err);
int repo_merge_base(struct version *out, struct repo *repo, const struct version *a,
		    const struct version *b, struct error *err);
/* Names the version after one of its tags. False if it has none. */
bool repo_name_by_tag(struct version *version, struct repo *repo);

struct version_list {
	struct version *items; /* oldest first */
	size_t count;
	bool has_older;
};

/* The newest limit tagged commits in history order, or first-parent commits of HEAD. */
int repo_tags(struct version_list *out, struct repo *repo, size_t limit, struct arena *arena,
	      struct error *err);
int repo_commits(struct version_list *out, struct repo *repo, size_t limit, struct arena *arena,
		 struct error *err);

/* False if the clone lacks the commit. The record's texts live in the arena. */
bool repo_commit_record(struct commit_record *out, struct repo *repo, const char *commit,
			struct arena *arena);

/* Where a commit, which the clone may lack, stands in the history of another. */
struct commit_place {
	bool is_present, is_ancestor; /* a commit is its own ancestor */
	/* The commit if it is an ancestor, else an ancestor with the very same files, or NULL. */
	const char *stand_in;
	int64_t time; /* 0 if unknown */
	size_t depth; /* of the stand-in: 0 for start, and higher the farther back; else 0 */
};

int repo_place_commits(struct commit_place *out, struct repo *repo, const char *start,
		       const struct commit_record *commits, size_t count, struct arena *arena,
		       struct progress *progress, struct error *err);
/*
 * The work done since each of the commits, which the clone must have: how many commits of start's
 * history it lacks, as "git rev-list --count COMMIT..START" tells. 0 for start and its descendants.
 */
int repo_ages(uint32_t *out, struct repo *repo, const char *start, const char *const *commits,
	      size_t count, struct progress *progress, struct error *err);
/* Follows first parents to a commit no later than the time, or as far as they go. */
int repo_commit_at(struct version *out, uint32_t *steps, struct repo *repo, const char *start,
		   int64_t time, struct error *err);
/*
 * Whether a commit outside start's history was amended, rebased or squashed into it, as opposed to
 * being work on another branch: no ref leads to it any more, or start has most of what it changed.
 */
int repo_was_rewritten(bool *out, struct repo *repo, const char *commit, const char *start,
		       struct error *err);
bool repo_has_blob(struct repo *repo, const char *blob);
/* The nearest tagged commit from start back. ERR_MISSING if there is none. */
int repo_latest_tag(struct version *out, struct repo *repo, const char *start, struct error *err);

/* A file of a version. path is NULL if there is none. */
struct file_ref {
	const char *path;
	char blob[ID_SIZE]; /* "" for a file that must be read from the working tree */
	bool is_regular;    /* not a symbolic link or a submodule */
};

struct changed_file {
	struct file_ref old, new;
};

/* The old path, unless the file was added. */
static inline const char *changed_file_path(const struct changed_file *file)
{
	return file->old.path ? file->old.path : file->new.path;
}

struct change_list {
	struct changed_file *items; /* by path */
	size_t count;
};

/* Files moved unchanged are paired. Other renames come as a deletion and an addition. */
int repo_changes(struct change_list *out, struct repo *repo, const struct version *from,
		 const struct version *to, struct arena *arena, struct error *err);

struct file_list {
	struct file_ref *items; /* sorted by strcmp of their paths */
	size_t count;
};

/* The regular files of a commit. */
int repo_files(struct file_list *out, struct repo *repo, const char *commit, struct arena *arena,
	       struct error *err);
/* out->path is NULL if the commit has no such file. It is path itself, not a copy. */
int repo_file_at(struct file_ref *out, struct repo *repo, const char *commit, const char *path,
		 struct error *err);
const struct file_ref *file_list_find(const struct file_list *files, const char *path);
/* Sorts by path, which file_list_find needs. */
void file_list_sort(struct file_list *files);
/* Replaces out's content. ERR_FORMAT for a file over limit_bytes. */
int repo_read(struct buffer *out, struct repo *repo, const struct file_ref *file,
	      size_t limit_bytes, struct error *err);
/*
 * Writes a commit's files into a folder, which it makes, as git would check them out: filtered, and
 * with submodules. They are then as in a work tree, whose changed files can be copied over them.
 * Fetches nothing, and gives sentences on what this clone lacks as notes. Changes neither the
 * index nor any reference. Filters may be a project's code.
 */
int repo_export(struct repo *repo, const char *commit, const char *folder, struct text_list *notes,
		struct arena *arena, struct progress *progress, struct error *err);

/* Settings files, in git's config syntax. A missing file is an empty one. */
int settings_file_read(struct settings *settings, struct arena *arena, const char *path,
		       struct error *err);
/* The same for the file .sooner as HEAD has it, which serves a bare repository. */
int settings_head_read(struct settings *settings, struct arena *arena, struct repo *repo,
		       struct error *err);
/*
 * Writes the settings that differ between the two, and leaves the rest of the file alone. The file
 * is at the top of a work tree; if it is a link, it must lead to another file of that work tree.
 */
int settings_file_update(const char *path, const struct settings *before,
			 const struct settings *after, struct error *err);

#endif
