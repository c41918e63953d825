/* What blend knows of a change and of each test, beyond unit counts, as plain arrays. */
#ifndef SOONER_CHANGE_FEATURES_H
#define SOONER_CHANGE_FEATURES_H

#include "sooner/facts.h"

/* Why a test runs early, whatever else is known of it. */
enum {
	EARLY_NEW = 1,
	EARLY_EDITED = 2,
	EARLY_RAISED = 4, /* by rule.raise */
	EARLY_FAILED = 8, /* in its last run */
	EARLY_OPENS = 16, /* a changed data file */
};

enum pinning { PINNED_NOT, PINNED_FIRST, PINNED_LAST };

/* The part that no setting changes. */
struct change_features {
	/*
	 * By edit: the tests that run it or, for a declaration, a line that mentions it. likeness
	 * has a value for each cell: how rare the words are that the test shares with the edit.
	 */
	struct sparse_matrix edit_tests;
	const float *likeness;
	const bool *by_mention;	  /* by edit */
	const bool *in_test_body; /* by edit: it is in the body of a test of the suite */

	/*
	 * The words of the change that some test has too. centrality has a value for each cell of
	 * edit_words: how central the word is to that edit.
	 */
	const char *const *words;
	struct sparse_matrix edit_words, word_tests;
	const float *centrality;

	/* By test. */
	const uint32_t *lines, *word_count;
	const uint32_t *family; /* the first test that differs from it only in its parameters */
	const bool *edited;
};

/* The change features, with what the settings add: edit sizes and the outcome of rules. */
struct weighted_change {
	const struct change_features *features;
	const double *edit_size;
	/* By test. */
	const uint8_t *early;
	const uint8_t *pinning; /* enum pinning */
};

#endif
