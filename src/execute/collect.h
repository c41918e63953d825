/* One commit while it is being collected. */
#ifndef SOONER_EXECUTE_COLLECT_H
#define SOONER_EXECUTE_COLLECT_H

#include "results.h"

/* What the stored cycles say of a test. */
enum {
	STORED_HAS_VERDICT = 1, /* at this commit */
	STORED_IN_SHARDS = 2,	/* one of these very shards ran it */
	STORED_FAILS_HERE = 4,	/* its last verdict at this commit is a failure */
	STORED_MUST_REPEAT = 8, /* it has a failure that only running it again can answer */
};

struct stored_tests {
	const char **measured; /* at the commit */
	size_t measured_count;
	struct history history;
	const struct listing *listings; /* of all commits */
	size_t listing_count;
	uint8_t *flags; /* by test of the history */
	/* The last collection failed with no test to blame. Only running them all can answer that.
	 */
	bool has_suite_failure;
};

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

	struct harness *harness;
	struct report report;
	struct results results;
	uint8_t *stored_flags;
	bool *is_settled;      /* need not run: it has coverage at the commit, stored or carried */
	bool has_spared_tests; /* some of this shard's were settled */
	atomic_bool has_cleared_failure; /* a test that last failed no longer does */

	/* The cycles for a test's first verdict at the commit, and for a further one. */
	const char *first_cycle, *repeat_cycle;
	double started;
};

/* Both live in the collecting's arena. */
int collect_read_stored(struct stored_tests *out, struct collecting *collecting, struct error *err);
/* Whether the tests measured at the commit may have run with other options. */
bool collect_has_other_command(const struct collecting *collecting,
			       const struct stored_tests *stored, const char *filter);
/* The stored cycles, less those that these shards add, which must not change the deal. */
struct history collect_history_to_deal_by(const struct collecting *collecting,
					  const struct history *history);
/* Names and dates the cycles that this collection stores. */
void collect_begin_cycles(struct collecting *collecting, const struct history *history);

/*
 * Carries the nearest coverage forward for the tests that no change since then touches, so that
 * they need not run.
 */
int collect_carry(struct collecting *collecting, struct error *err);

/* Stores the tests that have finished since the last call. Others may be running. */
int collect_store_finished(struct collecting *collecting, struct error *err);
/* Stores all that the report holds, before any test has added to it. */
int collect_store_carried(struct collecting *collecting, struct error *err);

/* A path at which the work tree differs from HEAD in a way that a test could notice, or NULL. */
int collect_find_uncommitted(const char **out, struct repo *repo, const struct version *head,
			     struct arena *arena, struct error *err);
/* Fails if the commit's source files differ in the work tree. Tests and builds may write others. */
int collect_require_sources(struct collecting *collecting, struct arena *arena, struct error *err);

#endif
