/* blend's use of the change: it scores tests by the edits they reach and the words they share. */
#ifndef STRATEGY_CHANGE_SCORE_H
#define STRATEGY_CHANGE_SCORE_H

#include "sooner/blend.h"

/* Fills in score and each prediction's terms, from its chance by past results and in->change. */
void change_score_apply(double *score, struct prediction *predictions, const struct rank_input *in,
			struct arena *arena);
/* How much of a test's score comes from the change and not from its past, from 0 to 1. */
double change_score_evidence(const struct prediction *prediction);

#endif
