/* The steps of planting faults in one pair. */
#ifndef SOONER_EXECUTE_MUTATE_H
#define SOONER_EXECUTE_MUTATE_H

#include "results.h"

#include "sooner/syntax.h"

struct planned_mutant {
	struct mutant mutant;
	struct mutation mutation;
	const struct source_file *file;
	uint32_t unit; /* of the churn */
};

struct mutant_plan {
	struct planned_mutant *items; /* any first part is a sample that is spread over the units */
	size_t count;
	struct text_list notes;
};

struct mutant_plan mutant_plan_of(const struct pair *pair, int seed, struct arena *arena);

/* Which tests cannot reach a mutant, as far as stored coverage proves it. */
struct spared_tests {
	const char *const *names; /* of the stored tests */
	size_t count;
	const bool **by_mutant; /* by stored test; NULL for a mutant that any test may reach */
};

int spared_tests_find(struct spared_tests *out, struct workspace *workspace,
		      const struct pair *pair, const struct mutant_plan *plan, struct arena *arena,
		      struct error *err);

/* Writes the work tree's uncommitted changes over a checkout of HEAD. */
int checkout_add_uncommitted(const char *top, struct repo *repo, const struct version *work,
			     struct arena *arena, struct error *err);
/*
 * Replaces a file's text, and dates it so that it is seen to have changed. With by_seconds, that
 * holds also for a cache that goes by whole seconds, and the date may be in the future.
 */
int checkout_rewrite(const char *path, const char *text, size_t length, bool by_seconds,
		     struct error *err);

enum watchdog_reason { WATCHDOG_QUIET, WATCHDOG_LIMIT, WATCHDOG_BUDGET, WATCHDOG_USER };

/* A thread that cancels the runner's processes at a limit of time or memory. */
struct watchdog {
	struct progress progress; /* for the runner */
	struct progress *outer;	  /* the user's */
	const char *activity;	  /* a literal, reported with done and total; may be NULL */
	size_t done, total;
	double budget_end; /* by clock_seconds, as is the deadline */
	_Atomic double deadline;
	size_t limit_bytes; /* for one process */

	size_t peak_bytes;
	enum watchdog_reason reason;
	atomic_bool is_ending;
	pthread_t thread;
	int wake[2];
};

/* Set the first group of members before starting it, and read the second after stopping it. */
int watchdog_start(struct watchdog *watchdog, struct error *err);
void watchdog_stop(struct watchdog *watchdog);

/* Builds and runs the tests of a checkout: once as it is, and then once for each mutant. */
struct trials {
	const struct runner *runner;
	struct runner_options options;
	size_t jobs;
	const struct spared_tests *spared;
	struct watchdog watchdog;
	struct arena *arena;

	/* Every test that was listed or reported. The first so many were listed in the plain run.
	 */
	struct names tests;
	size_t listed_count;
	const uint32_t *stored_test; /* by listed test: its index in spared, or NO_INDEX */
	VEC(uint8_t) plain;	     /* by test that the plain run knew: enum plain_result */
	bool suite_fails;	     /* in the plain run, with no test to blame */
	double open_seconds, longest_wait_seconds, margin_seconds;
};

enum plain_result { PLAIN_UNRUN, PLAIN_PASSES, PLAIN_FAILS, PLAIN_SKIPS };

/* Both fail with ERR_CANCELLED when the budget ends, too. The watchdog's reason then says so. */

/* Runs the tests that any of the first count mutants needs, and sets the limits by them. */
int trials_run_plain(struct trials *trials, size_t count, struct error *err);
/* Whether any test that counts may reach a mutant of the plan. */
bool trials_reach(const struct trials *trials, size_t index);
/* With that mutant in the checkout. Sets its status, and its killers among trials->tests. */
int trials_run_mutant(struct mutant *out, struct trials *trials, size_t index, struct error *err);
/* Whether something is built before the tests run. */
bool trials_build(const struct trials *trials);

#endif
