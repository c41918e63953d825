/* blend's model of past results: which test is likeliest to fail next. */
#ifndef STRATEGY_FORECAST_H
#define STRATEGY_FORECAST_H

#include "tracker.h"

#include "sooner/blend.h"

struct forecast;

/* Reads the tracker for as long as it lives. */
struct forecast *forecast_new(const struct tracker *tracker, struct arena *arena);
/* To be called before the tracker learns the same lesson. */
void forecast_learn(struct forecast *forecast, const struct lesson *lesson);
/* By test. With no history, all chances are equal. */
struct outlook *forecast_outlooks(const struct forecast *forecast, const struct rank_input *in,
				  struct arena *arena);

#endif
