/* Splits a ranking into the tests that run and the rest. */
#ifndef SOONER_TRIAGE_H
#define SOONER_TRIAGE_H

#include "sooner/ranking.h"

/* The quickest set of tests that reaches every target that any test reaches. */
struct cover {
	const uint32_t *tests;
	size_t count;
	double seconds;
	bool is_exact; /* if not, the search was cut short, and seconds is an upper bound */
};

/* targets has a row of tests for each target. seconds is by test. */
struct cover cover_of(const struct sparse_matrix *targets, const double *seconds,
		      struct arena *arena);

/* What a share of the changes (95%cov) takes in any case, for changes that coverage cannot see. */
struct precaution {
	const bool *tests; /* by test; NULL for none */
	/* A changed file of which nothing is known, so that every test is taken; or NULL. */
	const char *unmeasurable_path;
};

struct precaution precaution_of(const struct pair *pair, const struct settings *settings,
				const struct rule_outcomes *rule_outcomes, struct arena *arena);

struct test_selection {
	const uint32_t *tests; /* in ranked order */
	size_t count;
	const bool *selected;	  /* by test */
	double seconds;		  /* with the start-up, and the groups that it wakes */
	const bool *edit_reached; /* by change: see the pair's change_tests */
	size_t reached_edits, reachable_edits;
	struct rule_outcomes rule_outcomes;
	const char *unmeasurable_path; /* the precaution's, if the budget called for it */
};

/* All that a selection depends on, but the budget. */
struct candidates {
	size_t count;
	const uint32_t *order;
	/* By test. */
	const bool *wanted;
	struct sparse_matrix test_edits; /* the pair's test_changes; no rows without coverage */
	struct test_costs costs;
	size_t reachable_edits;
	struct rule_outcomes rule_outcomes;
	/* Tests that may be selected, and reach all that such tests reach beyond the pinned ones.
	 */
	struct cover quickest, fewest;
	struct precaution precaution;
};

/* Points into the ranking and its pair. */
struct candidates candidates_of(const struct ranking *ranking, struct arena *arena);
/*
 * The time that a budget allows, or INFINITY. A share is one of the time that can be saved, and
 * comes on top of what any run takes: the start-up, and waking the first test's group.
 */
double candidates_allowance(const struct candidates *candidates, struct budget budget);
/* The quickest cover of a pair's changes, with the time that its tests take together. */
struct cover pair_quickest_cover(const struct pair *pair, struct arena *arena);
/*
 * Takes what the rules call for, then walks the order and skips each test that does not fit. If
 * reaching every change fits, room is kept for that. It searches nothing, so it can follow a key.
 */
struct test_selection candidates_select(const struct candidates *candidates, struct budget budget,
					struct arena *arena);
struct test_selection selection_of(const struct ranking *ranking, struct budget budget,
				   struct arena *arena);

/* The edits of production code that tests are only estimated to reach. None counts as checked. */
struct estimated_edits {
	size_t reached, reachable;
};

/* selected is by test. */
struct estimated_edits estimated_edits_of(const struct pair *pair, const bool *selected);

enum { SHARD_LIMIT = 10000 };

/* One shard: with "2/4", number is 2 and count is 4. Numbers start at 1. */
struct shard {
	size_t number, count;
};

/* I/N. Fails with ERR_USAGE. */
int shard_parse(struct shard *out, const char *text, struct error *err);
/*
 * Deals tests into shards of equal time, and sets mine[i] if tests[i] falls to this shard. names
 * and costs are by test. The order of the tests makes no difference.
 */
void shard_deal(bool *mine, const uint32_t *tests, size_t count, const char *const *names,
		const struct test_costs *costs, struct shard shard);
struct test_selection selection_shard(const struct test_selection *whole,
				      const struct ranking *ranking, struct shard shard,
				      struct arena *arena);

/* Blind spots: what no selection can vouch for. The weightiest kind comes first. */

enum blind_kind {
	BLIND_STALE, /* the coverage is past coverage.max-age, or there is none */
	BLIND_UNCOVERED,
	BLIND_UNREACHED, /* some test reaches it, but none that was selected or ran */
	BLIND_SURVIVED,	 /* a planted fault that no test finds */
	BLIND_NEW,
	BLIND_OUTSIDE,
	BLIND_UNMEASURED,
	BLIND_AGED, /* the coverage is from an older commit, but not stale */
	BLIND_UNKNOWN,
	BLIND_GUESSED,
	BLIND_UNSEEN,
	BLIND_KIND_COUNT
};

#define UNSEEN_REMARK "not seen lately; 'sooner run' or 'import --complete' drops what is gone"

struct blind_spot {
	const char *path; /* NULL for a test */
	uint32_t line;	  /* on the newer side, unless it is gone from there; 0 for none */
	const char *name; /* of the unit or test; NULL for a whole file */
	const char *what;
	uint32_t unit, test; /* or NO_INDEX; an unreached change has a test that reaches it */
};

struct blind_group {
	const char *summary; /* NULL if there is no blind spot of this kind */
	const struct blind_spot *spots;
	size_t count; /* 0 for the age of the coverage */
};

struct blind_spots {
	struct blind_group groups[BLIND_KIND_COUNT];
};

/* Whether an edit is a blind spot: no test is known to run it, and one should. */
bool edit_is_blind(const struct pair *pair, size_t edit);
/* The changed files that are no code, no prose, and that no test is known to open. */
struct text_list pair_data_files(const struct pair *pair, struct arena *arena);

/* The word for it in reports and in --fail-on. */
const char *blind_kind_name(enum blind_kind kind);
/* Points into the pair. */
struct blind_spots blind_spots_of(const struct pair *pair, const struct settings *settings,
				  struct arena *arena);
/*
 * Sets the kind BLIND_UNREACHED, which blind_spots_of leaves empty: the changes that some test
 * reaches, but none of the given ones. given is by test.
 */
void blind_spots_set_unreached(struct blind_spots *blind, const struct pair *pair,
			       const bool *given, struct arena *arena);
bool blind_spots_any(const struct blind_spots *blind);
/* Why a gate on this kind must stop, or NULL. Without coverage, no change counts as reached. */
const char *blind_spots_objection(const struct blind_spots *blind, const struct pair *pair,
				  enum blind_kind kind);
/* Appends its place and name, such as "src/a.c:12 parse". */
void blind_spot_label(struct buffer *out, const struct blind_spot *spot);

#endif
