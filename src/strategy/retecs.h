/* RETECS (Spieker, Gotlieb, Marijan and Mossige, 2017): what its agents and baselines share. */
#ifndef STRATEGY_RETECS_H
#define STRATEGY_RETECS_H

#include "ops.h"

enum { RETECS_VERDICTS = 4, RETECS_GROUPS = 3 };

/* What an agent sees of a test. */
struct retecs_state {
	double budget_share;   /* its duration over the budget, or over the cycle's total */
	double shortness, age; /* from 0 to 1 within the cycle */
	unsigned verdicts;     /* a set bit for a failure or a missing run; the newest is highest */
};

/* By test. */
struct retecs_state *retecs_observe(const struct ranker *ranker, const struct rank_input *in,
				    struct arena *arena);
/* The third in which a shortness or age lies: 0, 1 or 2. */
unsigned retecs_group(double value);
/* The reward for each of the cycle's runs. usual is the agent's default. The caller frees it. */
double *retecs_rewards(const struct cycle_results *results, enum reward chosen, enum reward usual);

#endif
