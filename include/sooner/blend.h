/* What blend knows of a change, as plain arrays. */
#ifndef SOONER_BLEND_H
#define SOONER_BLEND_H

#include "sooner/strategy.h"

/* Why a test runs early, whatever else is known of it. */
enum {
	EARLY_NEW = 1,
	EARLY_EDITED = 2,
	EARLY_RAISED = 4, /* by rule.raise */
	EARLY_FAILED = 8, /* in its last run */
};

enum pinning { PINNED_NOT, PINNED_FIRST, PINNED_LAST };

/* The part that no setting changes. */
struct clues {
	/*
	 * By edit: the tests that run it or, for a declaration, a line that mentions it. Beside
	 * each cell, likeness tells how rare the words are that the test shares with the edit.
	 */
	struct incidence edit_tests;
	const float *likeness;
	const bool *by_mention; /* by edit */

	/* The words of the change that some test has too. Beside edit_words: how central each is.
	 */
	const char *const *words;
	struct incidence edit_words, word_tests;
	const float *centrality;

	/* By test. */
	const uint32_t *lines, *word_count;
	const uint32_t *family; /* the first test that differs from it only in its parameters */
	const bool *edited;
};

struct evidence {
	const struct clues *clues;
	const double *edit_size;
	/* By test. */
	const uint8_t *early;
	const uint8_t *pinning; /* enum pinning */
};

/* What the edit counts for the test in one cell of edit_tests, before all are scaled to 1. */
double evidence_share(const struct evidence *evidence, size_t edit, size_t cell,
		      const struct settings *settings);
/* By word: what it counts for each test that has it, likewise. */
double *evidence_word_shares(const struct evidence *evidence, struct arena *arena);

#endif
