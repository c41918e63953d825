/* Runs a project's tests and records what they did. Nothing here prints. */
#ifndef SOONER_EXECUTE_H
#define SOONER_EXECUTE_H

#include "sooner/runner.h"
#include "sooner/triage.h"

/* A run in the work tree, in ranked order. The settings are those of the ranking. */
struct execution {
	const struct ranking *ranking;
	const uint32_t *tests; /* of the pair's suite, first to last */
	size_t count;
	/* What the tests were selected by. A time also holds on the clock, after the build. */
	struct budget budget;
	/* Tests that the suite lacks run first: this part of them, or all if it is {0}. */
	struct shard share_of_new;
	size_t jobs; /* 0 for one */
	bool fails_fast;
	struct text_list command; /* may be empty */

	/*
	 * Optional. They come one at a time, from any thread, and their texts do not outlive them.
	 * test is NO_INDEX for one that the suite lacks.
	 */
	void (*started)(void *data, uint32_t test, const char *name);
	void (*finished)(void *data, uint32_t test, const char *name,
			 const struct outcome *outcome);
	void *data;
};

struct execution_summary {
	const struct runner *runner; /* NULL if the selection was empty, so that none was started */
	size_t verdicts[3];	     /* by enum verdict */
	size_t new_count;	     /* tests that the suite lacked, and that ran */
	size_t stale_count;	     /* selected, but unknown to the runner */
	size_t unrun_count;	     /* left when the budget ran out, or the run was stopped */
	double seconds;
	bool has_commit; /* the work tree was clean, so the results belong to HEAD */
};

/* Appends the commands that a run would start, on one line. Runs nothing. */
int execution_describe(struct buffer *out, const struct workspace *workspace,
		       const struct execution *execution, struct error *err);
/*
 * Builds, runs, and stores the results. Any thread can cancel it through progress. Even after an
 * error, out is filled in, the finished tests' results are stored, and no process is left.
 */
int execution_run(struct execution_summary *out, struct workspace *workspace,
		  const struct execution *execution, struct progress *progress, struct error *err);

/* Recording the coverage and results of one commit. */

enum collect_mode {
	COLLECT_MISSING, /* the tests that have no coverage at the commit */
	COLLECT_AGAIN,
	COLLECT_REFRESH, /* those touched or added since the nearest covered ancestor */
};

struct collection {
	struct version version; /* the work tree, or a commit to check out */
	enum collect_mode mode;
	struct shard shard;
	size_t jobs; /* 0 for what suits the runner */
	struct text_list command;
};

/* Its texts live in the arena. */
struct collection_summary {
	const struct runner *runner;
	size_t test_count; /* in the whole suite */
	size_t verdicts[3];
	size_t measured_count, carried_count;
	struct text_list checkout_notes; /* what a temporary checkout lacks; set after errors too */
	struct text_list failed, unmeasured;
	struct text_list notes; /* sentences for the user */
	double seconds;
};

/*
 * The last so many tags from old to new, then the revisions. With neither it is the work tree, or
 * HEAD if a test could tell the two apart; uncommitted is then a path that differs, and else NULL.
 */
int collection_versions(struct version_list *out, const char **uncommitted,
			struct workspace *workspace, struct text_list revisions, size_t tags,
			struct arena *arena, struct error *err);
/* What was finished is stored also after ERR_CANCELLED, and out says how much that is. */
int collection_run(struct collection_summary *out, struct workspace *workspace,
		   const struct collection *collection, struct arena *arena,
		   struct progress *progress, struct error *err);

#endif
