/* blend's use of the change: which tests it puts under suspicion. */
#ifndef STRATEGY_CHANGE_SCORE_H
#define STRATEGY_CHANGE_SCORE_H

#include "sooner/blend.h"

/* Fills in each prediction's terms and score from its chance by past results and the evidence. */
void change_score_apply(double *score, struct prediction *predictions, const struct rank_input *in,
			struct arena *arena);

#endif
