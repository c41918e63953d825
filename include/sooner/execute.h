/* Runs a project's tests and records what they did. Nothing here prints. */
#ifndef SOONER_EXECUTE_H
#define SOONER_EXECUTE_H

#include "sooner/runner.h"
#include "sooner/triage.h"

/* How often finished tests are stored while others run. */
double execution_interval_seconds(void);

/* A run in the work tree, in ranked order. The settings are those of the ranking. */
struct execution {
	const struct ranking *ranking;
	const uint32_t *tests; /* the selection for all shards, of the pair's suite, in order */
	size_t count;
	/* What the tests were selected by. A time also holds on the clock, after the build. */
	struct budget budget;
	struct shard shard; /* {0} for all; else the pair must be from execution_load_shard_pair */
	size_t jobs;	    /* 0 for one, or for as many as a runner with its own jobs takes */
	bool fails_fast;
	struct text_list command;   /* may be empty */
	struct text_list overrides; /* the settings given for this call only, as KEY=VALUE */
	/* Optional, by test. Set for those that passed or failed, or that another shard runs. */
	bool *is_checked;

	/*
	 * Optional. They come one at a time, from any thread, and their texts do not outlive them.
	 * test is NO_INDEX for a new one, which has never run.
	 */
	void (*started)(void *data, uint32_t test, const char *name);
	void (*finished)(void *data, uint32_t test, const char *name,
			 const struct outcome *outcome);
	void *data;
};

struct execution_summary {
	const struct runner *runner;
	size_t verdicts[3];	 /* by enum verdict */
	size_t flaky_count;	 /* passed only on a retry */
	size_t stale_count;	 /* selected, but unknown to the runner */
	size_t unrun_count;	 /* left when the budget ran out, or the run was stopped */
	size_t unrun_new_count;	 /* the new tests among those */
	size_t elsewhere_count;	 /* in other shards */
	size_t unselected_count; /* of the runner's tests */
	double seconds;
	bool has_commit;	  /* the work tree was clean, so the results belong to HEAD */
	char suite_failure[4096]; /* why the runner failed although no test is to blame, or "" */
};

/*
 * Loads a pair as it was before any of so many shards stored results at HEAD. All shards then make
 * the same selection, also if they share a database, or if one is run again.
 */
int execution_load_shard_pair(struct pair **out, struct workspace *workspace,
			      const struct range *range, enum pair_depth depth, size_t shard_count,
			      struct progress *progress, struct error *err);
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
	COLLECT_MISSING, /* the tests that have no coverage at the commit, or that last failed */
	COLLECT_AGAIN,
	COLLECT_REFRESH, /* those touched or added since the nearest covered ancestor */
};

struct collection {
	struct version version; /* the work tree, or a commit to check out */
	enum collect_mode mode;
	bool is_gate; /* its verdicts decide the exit status, so they must be this command's */
	struct shard shard;
	size_t jobs;			     /* 0 for what suits the runner */
	struct text_list command, overrides; /* as in an execution */
	struct version_list all_versions;    /* that this call collects, this one among them */
};

/* Its texts live in the arena. */
struct collection_summary {
	const struct runner *runner;
	size_t test_count; /* in the whole suite */
	size_t verdicts[3];
	size_t measured_count, carried_count;
	struct text_list checkout_notes; /* what a temporary checkout lacks; set after errors too */
	struct text_list failed, flaky, unmeasured;
	struct text_list failed_elsewhere; /* in other shards, as stored for this commit */
	const char *suite_failure;	   /* as in a run, but NULL for none */
	struct text_list notes;		   /* sentences for the user */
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

/* Planting faults in a pair's changes, in a temporary checkout. The seed is the workspace's. */

struct planting {
	const struct pair *pair;
	size_t most;		  /* the size of the sample; 0 for all */
	double budget_seconds;	  /* 0 for none */
	size_t jobs;		  /* 0 for what suits the runner */
	bool again;		  /* also tries those that are stored */
	struct text_list command; /* may be empty */
};

/* It lives in the arena. */
struct planting_summary {
	size_t possible_count, sample_count;
	size_t tried_count; /* by this call */
	/* Those of the sample that are stored, by path and line. The rest is left for later. */
	const struct mutant *mutants;
	size_t count;
	const char *const *test_names; /* of the killers */
	struct text_list failing;      /* tests that failed without a mutant */
	struct text_list notes;	       /* sentences for the user */
	double seconds;
};

/* Appends the commands that it would start, on one line. Runs nothing. */
int planting_describe(struct buffer *out, const struct workspace *workspace,
		      const struct planting *planting, struct error *err);
/*
 * What was finished is stored also after an error, and out says how much that is. The end of the
 * budget is no error. A pair that is loaded afterwards has the mutants.
 */
int planting_run(struct planting_summary *out, struct workspace *workspace,
		 const struct planting *planting, struct arena *arena, struct progress *progress,
		 struct error *err);

#endif
