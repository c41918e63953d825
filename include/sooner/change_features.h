/* What blend knows of a change and of each test, beyond unit counts, as plain arrays. */
#ifndef SOONER_CHANGE_FEATURES_H
#define SOONER_CHANGE_FEATURES_H

#include "sooner/facts.h"

/* Why a test runs early, whatever else is known of it. */
enum {
	EARLY_NEW = 1,
	EARLY_EDITED = 2,
	EARLY_RAISED = 4, /* by rule.raise */
	EARLY_OPENS = 8,  /* a changed data file */
	EARLY_NAMED = 16, /* after a changed data file */
	/* The reasons that tie a test to a changed file as a whole. */
	EARLY_BY_FILE = EARLY_RAISED | EARLY_OPENS | EARLY_NAMED,
};

enum pinning { PINNED_NOT, PINNED_FIRST, PINNED_LAST };

/* One step of a chain of references, such as test_url, URL.__call__, _regex_generator. */
struct chain_link {
	const char *title;
	uint32_t next; /* NO_INDEX at the changed unit */
};

/* The tests whose code leads to each changed unit, as far as the source shows. */
struct pair_references {
	struct sparse_matrix unit_tests; /* the strongest first */
	const struct referring_test {
		float strength; /* from REACH_STRENGTH on, the test is estimated to reach the unit
				 */
		uint32_t chain; /* its first link */
		bool is_by_import; /* the chain starts at the test's file, not at its code */
	} * cells;		   /* beside those of unit_tests */
	const struct chain_link *links;
};

/* The tests that are linked with each edit in one way. */
struct edit_links {
	struct sparse_matrix tests;
	const struct edit_link {
		float share;	  /* the test's part of the edit; a row's sum to 1 */
		float likeness;	  /* the words that test and edit share, the rarer the more */
		bool is_namesake; /* its file is named after the edit's, as FooTest is after Foo */
	} * links;		  /* beside the cells of tests */
};

/* The part that no setting changes. */
struct change_features {
	/* The tests that run an edit or, for a declaration, a line that mentions it. */
	struct edit_links running;
	/* The tests whose code leads to an edit's unit, the strongest first. */
	struct edit_links referring;
	const bool *by_mention;	  /* by edit */
	const bool *in_test_body; /* by edit: it is in the body of a test of the suite */

	/*
	 * The words of the change that some test has too. centrality has a value for each cell of
	 * edit_words: how central the word is to that edit.
	 */
	const char *const *words;
	struct sparse_matrix edit_words;
	const float *centrality;
	/* By word: the tests that have it. One that has it in its name is listed twice. */
	struct sparse_matrix word_tests;
	const uint32_t *word_families; /* by word: how many families of tests have it */

	/* By test. */
	const uint32_t *lines, *word_count;
	const uint32_t *body_count; /* its functions in the source: many, if it is a whole class */
	const uint32_t *family;	    /* the first test that differs from it only in its parameters */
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
