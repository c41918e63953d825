/* A selection while it runs in the work tree. */
#ifndef SOONER_EXECUTE_SELECTION_RUN_H
#define SOONER_EXECUTE_SELECTION_RUN_H

#include "results.h"

#include "sooner/rules.h"

/* The schedule hears of a test once, when the last of its cases has finished. */
struct entry_progress {
	size_t finished;
	enum verdict verdict;
};

/* Below, "listed" numbers the runner's tests, and "test" those of the pair's suite. */
struct selection_run {
	const struct execution *execution;
	const struct pair *pair;
	const struct settings *settings;
	struct execution_summary *summary;
	struct workspace *workspace;
	struct progress *progress;
	struct arena arena;
	struct results results;
	struct rule_outcomes rule_outcomes;
	uint32_t *test_of_listed;			     /* NO_INDEX for a new test */
	struct sparse_matrix listed_of_test, queued_of_test; /* several for an entry's cases */
	struct names written;	/* those of the suite's tests that only the source tells of */
	struct new_cycle cycle; /* without its runs */

	const struct names *listed;
	uint32_t *queue; /* listed: the new tests, then the ranked ones */
	size_t queue_count, new_count, new_taken;
	bool budget_limits_new;
	struct schedule *schedule;
	const uint32_t *cases_left; /* of the test that the schedule gave last */
	size_t cases_left_count;
	struct entry_progress *entries; /* by test */
	bool *is_settled;		/* by listed: it has ended, or another shard has it */

	size_t jobs;
	atomic_size_t finished;
	bool has_begun;
	double built_at, most_seconds;
	bool *is_awake;		 /* by group of the suite's costs */
	double pending_seconds;	 /* estimated, of the tests that are handed out and not finished */
	double *charged_seconds; /* by listed: its part of that */
};

/* execute_names.c */

/* Sets test_of_listed, listed_of_test and written. */
void listed_join_suite(struct selection_run *run);
/* By test: those of the listed ones that stand for it, in their order. listed is NULL for all. */
struct sparse_matrix listed_by_test(struct selection_run *run, const uint32_t *listed,
				    size_t count);
bool listed_is_ruled_out(const struct settings *settings, const char *name);
/* Whether the ranking has the test from the source alone. One that is also new runs first. */
bool test_is_only_written(const struct selection_run *run, uint32_t test);

/* execute_queue.c */

/* Fills the queue within the budget and the shard, and makes the schedule. */
void queue_prepare(struct selection_run *run);
/* For dispatch.next: the next listed test that fits the budget. */
uint32_t queue_next(void *data);
void queue_report(struct selection_run *run, uint32_t test, enum verdict verdict);
void queue_set_checked(const struct selection_run *run, uint32_t listed, bool is_checked);
/* An entry's coverage does not tell which of its cases reaches a change, so all must have run. */
void queue_uncheck_unfinished(const struct selection_run *run);

#endif
