/* One commit while it is being collected. */
#ifndef SOONER_EXECUTE_COLLECT_H
#define SOONER_EXECUTE_COLLECT_H

#include "results.h"

/* A test is an index into the harness's tests. */
struct collecting {
	const struct collection *collection;
	struct collection_summary *summary;
	struct workspace *workspace;
	struct repo *repo;
	struct store *store;
	struct version commit; /* never the work tree */
	struct arena *arena;
	struct progress *progress;

	struct report report;
	struct results results;
	bool *is_settled; /* has coverage at the commit, stored or carried */
	bool *is_measured;
};

/*
 * Carries the nearest coverage forward for the tests that no change since then touches, so that
 * they need not run.
 */
int collect_carry(struct collecting *collecting, struct error *err);

/* Stores the report and the results. Paths that start with the prefix are below the top. */
int collect_store(struct collecting *collecting, const char *path_prefix, struct error *err);

/* A path at which the work tree differs from HEAD in a way that a test could notice, or NULL. */
int collect_find_uncommitted(const char **out, struct repo *repo, const struct version *head,
			     struct arena *arena, struct error *err);
/* Fails if the commit's source files differ in the work tree. Tests and builds may write others. */
int collect_require_sources(struct collecting *collecting, struct error *err);

#endif
