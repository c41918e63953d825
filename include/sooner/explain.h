/* Why a test stands where it does, in plain words and numbers. */
#ifndef SOONER_EXPLAIN_H
#define SOONER_EXPLAIN_H

#include "sooner/ranking.h"

struct reason {
	const char *kind; /* a stable word: covers, mentions, words, history, duration, ... */
	const char *text; /* a phrase about the test, such as "failed 2 runs ago" */
};

struct explanation {
	const struct reason *reasons;
	size_t count;
	const char *formula; /* the strategy's, with the test's numbers where it has any */
};

/* arrow joins the steps of a chain of references. */
struct explanation explanation_of(const struct ranking *ranking, uint32_t test, const char *arrow,
				  struct arena *arena);

/* The test with this name in any alias, or else the only one that has the text in its name. */
int pair_find_test(uint32_t *out, const struct pair *pair, const char *text, struct error *err);
/* The case that ranks first of an entry, as in "ENTRY/case"; NO_INDEX if the name is no entry. */
uint32_t ranking_first_case(const struct ranking *ranking, const char *entry);

#endif
