/* blend's model of past results: which test is likeliest to fail next. */
#ifndef STRATEGY_FAILURE_MODEL_H
#define STRATEGY_FAILURE_MODEL_H

#include "tracker.h"

#include "sooner/blend.h"

struct failure_model;

/* Reads the tracker for as long as it lives. */
struct failure_model *failure_model_new(const struct tracker *tracker, struct arena *arena);
/* To be called before the tracker learns the same cycle. */
void failure_model_learn(struct failure_model *failure_model, const struct cycle_results *results);
/* By test. With no history, all chances are equal. */
struct prediction *failure_model_predictions(const struct failure_model *failure_model,
					     const struct rank_input *in, struct arena *arena);

#endif
