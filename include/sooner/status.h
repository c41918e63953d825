/* What a workspace's database knows, and dropping what is no longer wanted. */
#ifndef SOONER_STATUS_H
#define SOONER_STATUS_H

#include "sooner/workspace.h"

struct covered_commit {
	struct version version; /* only id and name are set unless in_clone */
	bool in_clone;
	uint32_t behind_head; /* in commits; NO_INDEX if it is no ancestor of HEAD */
	size_t test_count, file_count;
};

struct database_status {
	const char *path;
	bool exists;
	size_t bytes, cache_bytes, test_count;
	const struct covered_commit *covered; /* oldest first */
	size_t covered_count;
	/* The nearest from HEAD back; NULL if there is none. */
	const struct covered_commit *nearest;
	size_t cycle_count;
	struct cycle first_cycle, last_cycle; /* without their runs */
	/* Tests of the nearest, else the newest, coverage and of its results that did not join. */
	struct text_list only_in_coverage, only_in_results;
	struct text_list advice; /* sentences on what to do next */
};

/* All of it lives in the arena. Needs no repository. */
int workspace_status(struct database_status *out, struct workspace *workspace, struct arena *arena,
		     struct progress *progress, struct error *err);

struct prune_rules {
	size_t keep_coverage, keep_cycles; /* how many of the newest; SIZE_MAX for all */
	double before;			   /* drops what is older, in seconds since 1970; or NAN */
	bool removed_tests, cache;
};

struct prune_plan {
	const struct covered_commit *covered;
	const struct cycle *cycles; /* without their runs */
	struct drops drops;	    /* beside those two; and the tests */
	size_t cache_bytes;	    /* 0 if the cache stays */
};

/* Changes nothing. The coverage nearest to HEAD stays, unless keep_coverage is 0. */
int prune_plan(struct prune_plan *out, struct workspace *workspace, const struct prune_rules *rules,
	       struct arena *arena, struct progress *progress, struct error *err);
int prune_apply(struct workspace *workspace, const struct prune_plan *plan, struct error *err);

#endif
