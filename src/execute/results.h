/* What a run and a collection share: the verdicts so far, and storing them as they come. */
#ifndef SOONER_EXECUTE_RESULTS_H
#define SOONER_EXECUTE_RESULTS_H

#include "sooner/execute.h"

#include <pthread.h>

/* A test that the runner reported although it had not listed it. */
struct unlisted_result {
	struct test_alias alias;
	struct test_run run; /* its test counts on from the listed ones */
	bool is_measured, is_unstored;
};

/* By the harness's tests. */
struct results {
	const char *const *names;
	const struct test_alias *aliases;
	size_t count;

	pthread_mutex_t lock;  /* over the arrays below, while tests run */
	struct test_run *runs; /* a run's test is NO_INDEX until it has finished */
	bool *is_measured, *is_unstored;
	bool *is_gone;
	VEC(struct unlisted_result) unlisted;
	struct arena unlisted_names;
	double store_due; /* by clock_seconds */
};

/* Finished tests that are not in the database yet, in the runner's own order. */
struct unstored {
	struct test_run *runs;
	bool *is_measured; /* beside runs */
	size_t count;
	struct test_alias *aliases; /* beside runs */
};

void results_init(struct results *results, const struct harness *harness, struct arena *arena);
/* A test that has failed already stays failed, unless it passes: then it is flaky. */
void results_note(struct results *results, uint32_t test, const struct outcome *outcome);
void results_note_unlisted(struct results *results, const char *name,
			   const struct outcome *outcome);
/* The runner's list as running has corrected it. Returns false if it is as it was. */
bool results_relist(const struct test_alias **out, size_t *count, const struct results *results,
		    struct arena *arena);
void results_release(struct results *results);
/* For each test, its index among the known names, or NO_INDEX. */
uint32_t *results_match(const struct results *results, const char *const *known, size_t count,
			struct arena *arena);
void results_count_verdicts(size_t verdicts[3], const struct results *results);

/* For dispatch.tick_seconds. */
double results_tick_seconds(void);
/* True once in each interval between stores. */
bool results_store_is_due(struct results *results);
/* They count as stored from here on, unless they are put back. */
struct unstored results_take_unstored(struct results *results, struct arena *arena);
void results_put_back(struct results *results, struct unstored unstored);

/* Gives the harness's session to those of the cycles that were stored. */
int results_store_session(const struct results *results, const struct harness *harness,
			  struct cycle *cycles, size_t count, struct workspace *workspace,
			  struct error *err);

/* Keeps in tests, in their order, those that fall to the shard. Returns how many. */
size_t results_deal(uint32_t *tests, size_t count, const struct results *results,
		    const struct history *history, struct shard shard, struct arena *arena);

/* Whether a file is in a build folder or an environment, which are not always ignored. */
bool path_is_built(const char *top, const char *path, struct arena *arena);
/* Where a runner keeps builds of its own: beside the cache. NULL if there is none. */
const char *builds_folder(const struct workspace *workspace, struct arena *arena);
/* The current folder from the top of the work tree; NULL for the top, and outside it. */
const char *user_folder(const struct workspace *workspace, struct arena *arena);
/* Opens the database for writing, and makes sure that a write would succeed. */
int require_writable(struct workspace *workspace, struct error *err);
/* A name that no other cycle has, on any machine. */
const char *cycle_unique_name(const char *prefix, struct arena *arena);
/*
 * The start to give a new cycle of a commit (or of NULL): the wanted one, or as much later as it
 * takes to follow the commit's stored cycles, and all those of the same second.
 */
double cycle_next_start(const struct cycle *cycles, size_t count, const char *commit,
			double wanted);

#endif
