/* What the files of repo/ share. */
#ifndef SOONER_REPO_INTERNAL_H
#define SOONER_REPO_INTERNAL_H

#include "sooner/process.h"
#include "sooner/repo.h"

#include <git2.h>

/* A commit. Its time and parents are known once it is loaded. */
struct graph_node {
	git_oid id, tree;
	int64_t time;
	uint32_t first_parent, parent_count; /* in graph.parents */
	bool loaded;
};

/* The commits met so far. libgit2's own walk fails on shallow clones. */
struct graph {
	VEC(struct graph_node) nodes;
	VEC(uint32_t) parents;
	struct index_map by_id;
};

struct tag {
	const char *name;
	uint32_t node;
};

struct repo {
	git_repository *git;
	char *work_tree, *common_folder;
	struct names shallow_commits;
	struct graph graph;
	bool tags_read;
	VEC(struct tag) tags; /* one for each tagged commit */
	struct index_map tag_of_node;
	struct arena arena;
};

/* Starts libgit2, once. That is slow enough to be worth avoiding. */
void git_start(void);
/* libgit2's words for the last failure on this thread. */
const char *git_reason(void);
/* For an object that cannot be read: says why that may be, and the remedy. */
int fail_object(struct error *err, const struct repo *repo, const char *what, const char *name);
/* Fails, with git's remedy, if git would not trust the repository that it finds from the folder. */
int ownership_check(const char *folder, const char *git_folder, struct error *err);
/* A call of git, to which the command is to be added. It runs no hook and uses no network. */
struct process_spec git_program_spec(const char *git_folder, const char *work_tree,
				     const char *index, struct arena *arena);

uint32_t graph_node(struct repo *repo, const git_oid *id);
int graph_node_named(uint32_t *out, struct repo *repo, const char *commit, struct error *err);
int graph_load(struct repo *repo, uint32_t node, struct error *err);
uint32_t graph_parent(const struct repo *repo, uint32_t node, size_t index);
int64_t graph_time(const struct repo *repo, uint32_t node);

/* Commit dates can be wrong, so a walk stops by date only after it has met this many commits. */
enum { WALK_BEFORE_TRUSTING_DATES = 1500, CLOCK_SKEW_SECONDS = 86400 };

/* A breadth-first walk towards the roots. */
struct ancestor_walk {
	VEC(uint32_t) queue;
	struct index_map queued;
	size_t visited;
	int64_t oldest_time; /* nothing older is of interest */
};

void walk_add(struct ancestor_walk *walk, uint32_t node);
int walk_start(struct ancestor_walk *walk, struct repo *repo, const char *commit,
	       struct error *err);
/* Gives the next commit, loaded; NO_INDEX at the end. */
int walk_next(uint32_t *out, struct ancestor_walk *walk, struct repo *repo, struct error *err);
void walk_release(struct ancestor_walk *walk);

/* Sorts loaded nodes so that ancestors come before descendants, and otherwise older first. */
int graph_sort(struct repo *repo, uint32_t *nodes, size_t count, struct error *err);
/* Fills in all but the name, which is a short id. */
int version_of_node(struct version *out, struct repo *repo, uint32_t node, struct error *err);
int tags_read(struct repo *repo, struct error *err);

struct change_builder {
	VEC(struct changed_file) files;
	struct arena *arena;
};

bool mode_is_regular(unsigned mode);
int tree_of_commit(git_tree **out, struct repo *repo, const char *commit, struct error *err);
/* Adds the files that differ between two commits. from may be NULL, for no files at all. */
int trees_compare(struct change_builder *out, struct repo *repo, const char *from, const char *to,
		  struct error *err);
/* Extends the changes up to HEAD with the staged, unstaged and new files. */
int work_tree_compare(struct change_builder *changes, struct repo *repo, const char *head,
		      struct error *err);

#endif
