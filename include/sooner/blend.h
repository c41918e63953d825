/* The parts of blend's scores, for explaining them. */
#ifndef SOONER_BLEND_H
#define SOONER_BLEND_H

#include "sooner/change_features.h"
#include "sooner/strategy.h"

/* The reasons to expect a failure. Each is shared out among the tests, and then weighted. */
enum blend_feature {
	BLEND_EDITS,
	BLEND_REFERENCES,
	BLEND_WORDS,
	BLEND_BEST_BETS,
	BLEND_PAST,
	BLEND_FEATURE_COUNT
};

extern const struct blend_weight {
	const char *name;
	double weight;
} blend_weights[BLEND_FEATURE_COUNT];

/*
 * blend's score is (the weighted sum of the shares + early) * ageing / parameter_penalty / cost.
 */
struct blend_terms {
	double shares[BLEND_FEATURE_COUNT], early;
	double parameter_penalty; /* 0 without a pair of versions */
	uint32_t best_bet_count, sets_ahead;
};

/* What blend expects of a test from past results alone, the facts behind it, and the outcome. */
struct prediction {
	double chance;	/* that a failure in the next cycle is this test's; sums to 1 */
	double ageing;	/* 1, or more for a test that has been left out of recent cycles */
	double seconds; /* its expected duration */
	uint32_t runs, failures;
	uint32_t passes_since_failure; /* all its runs if it never failed */
	uint32_t cycles_missed;	       /* since its last run */
	struct blend_terms terms;
};

/* By test. NULL unless the order is blend's, directly or as the base of another strategy. */
const struct prediction *blend_predictions(const struct rank_output *ranked);
/*
 * What an edit counts for the test in one cell of its running or referring tests, before the test's
 * breadth is weighed and all are scaled.
 */
double blend_edit_share(const struct weighted_change *change, enum blend_feature feature,
			size_t edit, size_t cell, const struct settings *settings);
/* By word of the change: what it adds to each test that has it, also before scaling. */
double *blend_word_shares(const struct weighted_change *change, struct arena *arena);

#endif
