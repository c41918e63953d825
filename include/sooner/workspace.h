/*
 * Loads, caches and combines the parts below, for the commands and the explorer alike.
 * One thread at a time may use a workspace. What it loads is immutable and stands alone, so any
 * thread may read it, also after the workspace is closed.
 */
#ifndef SOONER_WORKSPACE_H
#define SOONER_WORKSPACE_H

#include "sooner/churn.h"
#include "sooner/measure.h"
#include "sooner/repo.h"
#include "sooner/store.h"
#include "sooner/strategy.h"

struct workspace;

struct workspace_options {
	const char *folder;	   /* where to look for a repository */
	const char *database;	   /* NULL for the repository's own */
	struct text_list settings; /* KEY=VALUE, over those of the files */
};

/* Reads the settings. Having no repository is no error until one is needed. */
int workspace_open(struct workspace **out, const struct workspace_options *options,
		   struct error *err);
void workspace_close(struct workspace *workspace);
/* Valid until the workspace is closed. */
const struct settings *workspace_settings(const struct workspace *workspace);
/* The repository's name, or the database's. */
const char *workspace_name(const struct workspace *workspace);
bool workspace_has_repo(const struct workspace *workspace);
/* The top of the work tree; NULL if there is none. */
const char *workspace_top(const struct workspace *workspace);
/* NULL with neither a repository nor a database. */
const char *workspace_database_path(const struct workspace *workspace);
const char *workspace_cache_path(const struct workspace *workspace);
/* Writes to .sooner the settings that differ from those in force, and takes them as in force. */
int workspace_save_settings(struct workspace *workspace, const struct settings *settings,
			    struct error *err);

/* For the files of workspace/. The handles stay the workspace's. */
int workspace_repo(struct repo **out, struct workspace *workspace, struct error *err);
int workspace_store(struct store **out, struct workspace *workspace, enum store_mode mode,
		    struct error *err);
struct cache *workspace_cache(struct workspace *workspace);

/* Every stored cycle, with its runs. Needs no repository. */
int workspace_history(struct history *out, struct workspace *workspace, struct arena *arena,
		      struct error *err);

/* Versions and ranges. */

struct range {
	struct version from, to;
};

/* FROM..TO, FROM...TO, FROM, or NULL for the default. */
int workspace_range(struct range *out, struct workspace *workspace, const char *text,
		    struct error *err);
/* Whether any file differs. */
int workspace_differs(bool *out, struct workspace *workspace, const struct range *range,
		      struct error *err);

/* Versions from oldest to newest, up to HEAD and the working tree. Neighbours form the pairs. */
struct timeline {
	enum version_kind kind; /* never VERSIONS_AUTO */
	const struct version *versions;
	const bool *covered; /* has coverage of its own */
	size_t count;
	bool has_older; /* ask again with a higher limit */
};

int workspace_timeline(struct timeline *out, struct workspace *workspace, enum version_kind kind,
		       size_t limit, struct arena *arena, struct error *err);

/* The units that a pair changes, deletes or adds: far cheaper than the pair, and cached. */
struct churn_summary {
	const struct churned_unit {
		const char *path, *name;
		enum unit_status status;
		double diversity;
	} * units;
	size_t count;
};

int workspace_churn_summary(struct churn_summary *out, struct workspace *workspace,
			    const struct range *range, const struct settings *settings,
			    struct arena *arena, struct progress *progress, struct error *err);

/* A pair of versions, with all that is known about it. */

enum pair_depth {
	PAIR_CHANGES, /* only what bears on the change: enough for blend */
	PAIR_WHOLE,   /* also u, all units and the curves over all lines */
};

enum {
	TEST_MEASURED = 1, /* its coverage is known */
	TEST_TIMED = 2,	   /* its duration is known, not guessed */
	TEST_NEW = 4,	   /* first seen after the coverage was recorded */
	TEST_FAILS = 8,	   /* fails on the newer side. No strategy sees this */
};

/* In a pair, a test is an index into its suite. */
struct suite {
	size_t count;
	const char *const *names;
	const uint32_t *history_test;
	const double *seconds; /* estimated, above 0 */
	const uint32_t *lines; /* how many it covers */
	const uint8_t *flags;
	double total_seconds;
	size_t timed_count;
};

enum reach {
	REACH_TESTED,	  /* some test runs it */
	REACH_NONE,	  /* measured, and no test runs it */
	REACH_OUTSIDE,	  /* a declaration, or run only at import time: coverage cannot tell */
	REACH_NEW,	  /* added, so no coverage can have seen it */
	REACH_UNMEASURED, /* its file has no coverage, or it came after the coverage */
};

/* The words for these in reports. */
const char *reach_name(enum reach reach);
const char *unit_status_name(enum unit_status status);

/* A function that mentions a name which a changed declaration defines. */
struct mention {
	uint32_t unit; /* the declaration, in the churn */
	const char *path, *function;
	uint32_t line;
};

struct pair {
	struct range range;
	enum pair_depth depth;
	struct churn *churn;
	/* Changed files that are not compared: data, documents, binary and huge files, links. */
	struct text_list other_files;
	struct suite suite;

	struct pair_coverage {
		bool present;
		struct version version;	 /* where it was recorded */
		size_t age_commits;	 /* how far that lies behind range.from */
		size_t unmeasured_units; /* changed or added in between */
		bool has_instructions;
		/* Carried to the lines of range.from, sorted by path. */
		const struct file_coverage *files;
		size_t file_count;
	} coverage;

	/* The tests that reach each unit and edit of the churn, and the reverse. */
	struct incidence unit_tests, edit_tests, test_units, test_edits;
	const enum reach *unit_reach, *edit_reach;
	const struct mention *mentions; /* by unit */
	size_t mention_count;
	struct incidence mention_tests;

	struct unit_counts counts; /* without diversity, which depends on the weights */
	size_t unit_count[3];	   /* by enum unit_status */
	size_t unchanged_count;	   /* among covered and changed files; PAIR_WHOLE only */

	const struct clues *clues; /* for blend: sooner/blend.h */

	struct history past;	 /* the cycles from before the newer side */
	bool has_verdicts;	 /* results are stored for the newer side */
	struct incidence faults; /* a row for each test that fails there */

	struct pair_internals *internals;
};

/* Of the settings, only churn.granularity, history.* and rule.ignore are built into the pair. */
int pair_load(struct pair **out, struct workspace *workspace, const struct range *range,
	      enum pair_depth depth, const struct settings *settings, struct progress *progress,
	      struct error *err);
/* The same as it was just before the stored cycle of that index ran: only earlier ones are known.
 */
int pair_load_before(struct pair **out, struct workspace *workspace, const struct range *range,
		     enum pair_depth depth, const struct settings *settings, uint32_t cycle,
		     struct progress *progress, struct error *err);
/* A pair is freed when every holder, on any thread, has let go. */
struct pair *pair_hold(struct pair *pair);
void pair_free(struct pair *pair);

/* The file that a unit is shown under: the old one, unless it was added. */
static inline const char *churn_unit_path(const struct churn *churn, const struct churn_unit *unit)
{
	return unit->status == UNIT_ADDED ? churn->files[unit->new_file].new.path
					  : churn->files[unit->old_file].old.path;
}

enum pair_depth pair_depth_for(const struct strategy *strategy, const struct settings *settings);
/* NULL if the strategy has what it needs, else what is missing, such as "needs coverage". */
const char *pair_lacks(const struct pair *pair, const struct strategy *strategy);

/* Rankings. These touch neither git nor the database, and their results live in the arena. */

/* A pair under some settings: what all its rankings share. */
struct weighing {
	const struct pair *pair;
	struct settings settings;
	struct churn_weights weights;
	struct unit_counts counts;
	const struct evidence *evidence;
};

const struct weighing *weighing_of(const struct pair *pair, const struct settings *settings,
				   struct arena *arena);

struct ranking {
	const struct weighing *weighing;
	const struct strategy *strategy;
	struct rank_input input;
	const uint32_t *order;
	/* By test. */
	const uint32_t *position;
	const double *score;
	const bool *wanted;
	const struct outlook *outlooks; /* NULL unless the order is blend's */
};

/* Only some strategies look at the budget. A strategy that lacks its input sees ties. */
int ranking_of(struct ranking *out, const struct weighing *weighing,
	       const struct strategy *strategy, struct budget budget, struct arena *arena,
	       struct progress *progress, struct error *err);

enum curve_kind {
	CURVE_ALL_LINES, /* CovProfit; PAIR_WHOLE only */
	CURVE_CHANGED,	 /* CovProfit over the lines of changed and deleted units */
	CURVE_EDITS,	 /* the changed statements that some test reaches */
	CURVE_FAULTS,
};

/* Takes any order of the suite, so that a learner's own can be drawn too. */
struct curve weighing_curve(const struct weighing *weighing, const uint32_t *order,
			    enum curve_kind kind, struct arena *arena);

#endif
