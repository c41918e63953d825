/* blend's use of the change: which tests it puts under suspicion. */
#ifndef STRATEGY_SUSPICION_H
#define STRATEGY_SUSPICION_H

#include "sooner/blend.h"

/* Fills in each outlook's terms and score from its chance by past results and the evidence. */
void suspicion_score(double *score, struct outlook *outlooks, const struct rank_input *in,
		     struct arena *arena);

#endif
