/*
 * A pair of versions with all that is known about it: its churn, suite, coverage and reach.
 * A loaded pair is immutable and stands alone, so any thread may read it, also after its workspace
 * is closed.
 */
#ifndef SOONER_PAIR_H
#define SOONER_PAIR_H

#include "sooner/change_features.h"
#include "sooner/churn.h"
#include "sooner/measure.h"
#include "sooner/strategy.h"
#include "sooner/workspace.h"

/* The units that a pair changes, deletes or adds: far cheaper than the pair, and cached. */
struct churn_summary {
	const struct churned_unit {
		const char *path, *name;
		enum unit_status status;
		double diversity;
		bool is_test_code;
	} * units;
	size_t count, production_count;
};

int workspace_churn_summary(struct churn_summary *out, struct workspace *workspace,
			    const struct range *range, const struct settings *settings,
			    struct arena *arena, struct progress *progress, struct error *err);

/* A pair of versions, with all that is known about it. */

enum pair_depth {
	/* Without the source index, and so without tests. PAIR_CHANGES if any is recorded. */
	PAIR_CHURN,
	PAIR_CHANGES, /* only what bears on the change: enough for blend */
	PAIR_WHOLE,   /* also u, all units and the curves over all lines */
};

enum {
	TEST_MEASURED = 1,  /* its coverage is known */
	TEST_TIMED = 2,	    /* its duration is known, not guessed */
	TEST_NEW = 4,	    /* first seen after the coverage was recorded */
	TEST_FAILS = 8,	    /* fails on the newer side. No strategy sees this */
	TEST_SKIPS = 16,    /* it skipped itself in every past run */
	TEST_UNSEEN = 32,   /* recent runs lack it, yet nothing shows that it is gone */
	TEST_INHERITS = 64, /* its coverage is that of the whole entry that it is a case of */
	TEST_WRITTEN = 128, /* only the source knows it; it stands for all its parameter sets */
};

/* What running tests takes on the clock: the start-up, each group that is woken, and each test. */
struct test_costs {
	double startup_seconds;
	const double *seconds;	    /* by test: what it adds, with the runner's jobs and pauses */
	const uint32_t *group;	    /* by test; NO_INDEX for none. NULL if there are no groups */
	const double *wake_seconds; /* by group */
	size_t group_count;
	double parallelism;   /* a test that runs alone takes so many times its cost */
	double total_seconds; /* of the whole suite */
};

/*
 * By the sessions of a history. history_test and seconds are by test, and the former may hold
 * NO_INDEX. Without sessions, a test costs its duration and nothing else costs anything.
 */
struct test_costs costs_estimate(const struct history *history, const uint32_t *history_test,
				 const double *seconds, size_t count, struct arena *arena);
/* What a test adds to those that have woken some groups. is_awake is by group. */
double costs_added(const struct test_costs *costs, uint32_t test, const bool *is_awake);
/* The same, and marks its group. */
double costs_take(const struct test_costs *costs, uint32_t test, bool *is_awake);

/* In a pair, a test is an index into its suite. */
struct suite {
	size_t count;
	const char *const *names;
	const uint32_t *history_test;
	const double *seconds;	    /* as durations_estimate gives them, or guessed; above 0 */
	const double *mean_seconds; /* what the published strategies take instead */
	const uint32_t *lines;	    /* how many it covers */
	const uint32_t *source;	    /* of its coverage, among the pair's; NO_INDEX if it has none */
	const uint8_t *flags;
	double total_seconds; /* the sum of the durations */
	struct test_costs costs;
	size_t timed_count;
	size_t guessed_count; /* neither timed nor known to skip */
};

/*
 * The duration to expect of each test of a history, weighted to its recent runs. It is above 0, or
 * NAN for a test that was never timed; seconds_guess_unknown fills those in.
 */
double *durations_estimate(const struct history *history, struct arena *arena);
/* Sets durations and costs from a suite's count and history_test, and TEST_TIMED and TEST_SKIPS. */
void suite_estimate_seconds(struct suite *suite, uint8_t *flags, const struct history *past,
			    struct arena *arena);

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

/* A function that mentions a changed declaration, or a table or macro that is made from it. */
struct mention {
	uint32_t unit; /* the declaration, in the churn */
	const char *path, *function;
	uint32_t line;
};

/* A snapshot that is the nearest measurement of some tests. */
struct coverage_source {
	struct placed_snapshot snapshot; /* placed against the pair's older side */
	size_t test_count;
};

/*
 * Estimated reach, which stands in for the coverage of the tests that have none. It feeds orders
 * and curves, and is no evidence that a change is checked.
 */
struct pair_estimate {
	const bool *is_estimated; /* by test: it has no coverage, and its code is in the source */
	size_t test_count;
	/* Those tests only, for each unit of the churn with the strongest first; and the reverse.
	 */
	struct sparse_matrix unit_tests, test_units;
	/* As the pair's own, with the estimates added. */
	struct unit_counts counts;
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
		const struct coverage_source *sources; /* the nearest first */
		size_t source_count;
		size_t unmeasured_units; /* changed or added between the nearest and range.from */
		/* Carried to the lines of range.from, sorted by path. */
		const struct file_coverage *files;
		size_t file_count;
	} coverage;

	/* The tests that reach each unit and edit of the churn, and the reverse. */
	struct sparse_matrix unit_tests, edit_tests, test_units, test_edits;
	const enum reach *unit_reach, *edit_reach;
	struct pair_references references;
	const struct mention *mentions; /* by unit */
	size_t mention_count;
	struct sparse_matrix mention_tests;

	/* The data files that tests opened, and for each those tests. In no count and no curve. */
	struct text_list opened_files;
	struct sparse_matrix opened_tests;
	struct text_list changed_data; /* those of them that the pair changes or deletes */
	/* By test: the changed file whose name it has, if no test opens that file; else NULL. */
	const char **named_after;
	/* What a selection can reach: a row of tests for each edit, then for each changed data
	 * file. */
	struct sparse_matrix change_tests, test_changes;

	/* By unit: a declaration that is also used where no test's lines show it, as in a table. */
	const bool *has_hidden_uses;

	/* By unit. Test code helps to rank, but is in none of the counts below, and in no curve. */
	const bool *is_test_code;
	struct unit_counts counts; /* without diversity, which depends on the weights */
	size_t unit_count[3];	   /* by enum unit_status */
	size_t unchanged_count;	   /* in all source files; only if PAIR_WHOLE, with coverage */

	struct pair_estimate estimate;
	const struct change_features *features; /* sooner/change_features.h */

	struct history past;	     /* the cycles from before the newer side */
	bool has_verdicts;	     /* results are stored for the newer side */
	struct sparse_matrix faults; /* a row for each test that fails there */

	/* Planted faults, by path and line. Killers are tests of the suite. No strategy sees them.
	 */
	const struct mutant *mutants;
	size_t mutant_count;
	struct sparse_matrix planted_faults; /* a row for each killed mutant with a killer */
	const uint32_t *planted_mutant;	     /* by such row: the mutant */
	const char *mutants_key;	     /* the mutant_set.to under which they are stored */

	struct pair *with_verdicts; /* the pair that pair_without_verdicts made this of, or NULL */
	struct pair_internals *internals;
};

/* Of the settings, only churn.granularity, history.*, rule.ignore and rule.test-code are built into
 * the pair. */
int pair_load(struct pair **out, struct workspace *workspace, const struct range *range,
	      enum pair_depth depth, const struct settings *settings, struct progress *progress,
	      struct error *err);
/* Loads the pair as it was before the stored cycle of that index, knowing only earlier cycles. */
int pair_load_before(struct pair **out, struct workspace *workspace, const struct range *range,
		     enum pair_depth depth, const struct settings *settings, uint32_t cycle,
		     struct progress *progress, struct error *err);
/* The same, with exactly these stored tests as its suite, in this order. */
int pair_load_for_cycle(struct pair **out, struct workspace *workspace, const struct range *range,
			enum pair_depth depth, const struct settings *settings, uint32_t cycle,
			struct text_list tests, struct progress *progress, struct error *err);
/* As pair_load, but of the stored cycles it knows only the first count. */
int pair_load_with_cycles(struct pair **out, struct workspace *workspace, const struct range *range,
			  enum pair_depth depth, const struct settings *settings, uint32_t count,
			  struct progress *progress, struct error *err);
/* A new pair that shares all with that one, but knows no verdict and no planted fault. */
struct pair *pair_without_verdicts(struct pair *pair);
/* A pair is freed when every holder, on any thread, has let go. */
struct pair *pair_hold(struct pair *pair);
void pair_free(struct pair *pair);

/* Appends where the coverage is from, such as "v1.2, 3 commits old". It must be present. */
void coverage_describe(struct buffer *out, const struct pair_coverage *coverage);
/* The age of the oldest source, in commits; 0 without coverage. */
size_t coverage_age(const struct pair_coverage *coverage);
/* Whether it is from a later commit or another branch, as the pair's own past has none. */
bool coverage_is_borrowed(const struct pair_coverage *coverage);
/* Whether the reach of some test is measured or estimated. */
bool pair_has_reach(const struct pair *pair);
/* Whether a cell of the references is one of estimate.unit_tests. */
bool pair_estimates_reach(const struct pair *pair, size_t cell);
/* How many edits of production code a test is estimated to reach. */
size_t pair_estimated_edits(const struct pair *pair, uint32_t test);
/* Whether a test opens a data file that the pair changes. */
bool pair_opens_changed_data(const struct pair *pair, uint32_t test);
/* Appends the chain of one cell of the references, from the test's code to the changed unit. */
void chain_describe(struct buffer *out, const struct pair_references *references, size_t cell,
		    const char *arrow);
/* The index of a path among the pair's coverage files, or NO_INDEX. */
uint32_t coverage_index(const struct pair *pair, const char *path);

/* The file that a unit is shown under: the old one, unless it was added. */
static inline const char *churn_unit_path(const struct churn *churn, const struct churn_unit *unit)
{
	return unit->status == UNIT_ADDED ? churn->files[unit->new_file].new.path
					  : churn->files[unit->old_file].old.path;
}

/* The rest touches neither git nor the database, and its results live in the arena. */

/* What the settings rule.* make of each test. */
enum rule_outcome {
	RULE_OUTCOME_NONE,
	RULE_OUTCOME_RAISED,
	RULE_OUTCOME_ALWAYS,
	RULE_OUTCOME_NEVER
};

struct rule_outcomes {
	const uint8_t *by_test;	      /* enum rule_outcome */
	const char *const *raised_by; /* by test: the changed path that raises it, or NULL */
	const char *whole_suite_for;  /* the changed path that calls for all tests, or NULL */
};

struct rule_outcomes rule_outcomes_of(const struct pair *pair, const struct settings *settings,
				      struct arena *arena);

/* Whether a rule.raise says which tests depend on the file. */
bool rules_raise_for_path(const struct settings *settings, const char *path, struct arena *arena);

/* A pair under some settings: what all its rankings share. */
struct weighted_pair {
	const struct pair *pair;
	struct settings settings;
	struct churn_weights weights;
	struct unit_counts counts; /* measured or estimated */
	const struct weighted_change *change;
};

const struct weighted_pair *weighted_pair_of(const struct pair *pair,
					     const struct settings *settings, struct arena *arena);

enum curve_kind {
	CURVE_ALL_LINES, /* CovProfit; PAIR_WHOLE only */
	CURVE_CHANGED,	 /* CovProfit over the lines of changed and deleted units */
	CURVE_EDITS,	 /* the changed statements that some test reaches */
	CURVE_FAULTS,
	CURVE_PLANTED, /* the planted faults that some test finds */
	CURVE_UNITS,   /* the units that total and additional count; PAIR_WHOLE only */
	CURVE_KIND_COUNT
};

/* A warning if coverage.weight asks for instructions and some file has no counts; else NULL. */
const char *coverage_weight_warning(const struct pair_coverage *coverage,
				    const struct settings *settings);

/* Takes any order of the suite, such as a learner's own. Estimated reach counts as well. */
struct curve weighted_pair_curve(const struct weighted_pair *weighted, const uint32_t *order,
				 enum curve_kind kind, struct arena *arena);

#endif
