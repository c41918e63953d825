/* Scores a ranking against coverage and faults. */
#ifndef SOONER_EVALUATE_H
#define SOONER_EVALUATE_H

#include "sooner/ranking.h"

enum score {
	SCORE_APSC,
	SCORE_APFD,
	SCORE_APFDC,
	SCORE_FIRST_POSITION, /* of the first failure, from 1 */
	SCORE_FIRST_SECONDS,  /* until that test has ended */
	SCORE_FIRST_SHARE,    /* the same, as a share of the suite's time */
	SCORE_COUNT
};

/* Each is NAN where it cannot be known. faults has a row of tests for each fault. */
void ranking_score(double scores[SCORE_COUNT], const struct ranking *ranking,
		   const struct sparse_matrix *faults, struct arena *arena);

/*
 * Reads a table or results file of faults, and joins its tests to the pair's suite. Fails if none
 * of them is there; *missed counts the faults that no test of the suite finds.
 */
int pair_read_faults(struct sparse_matrix *out, size_t *missed, const struct pair *pair,
		     const char *path, struct arena *arena, struct error *err);

#endif
