/* blend's reordering while tests run: a failure raises similar tests, and a pass lowers them. */
#ifndef STRATEGY_COFAILURE_H
#define STRATEGY_COFAILURE_H

#include "ops.h"

#include "sooner/blend.h"

/* Which tests failed together of late. */
struct cofailure_model;

struct cofailure_model *cofailure_new(size_t test_count, struct arena *arena);
void cofailure_learn(struct cofailure_model *cofailure, const struct cycle_results *results);
/*
 * Sets the cycle's priorities to score, which is by test, and stores its state in scheduled->model.
 */
void cofailure_begin(struct scheduled_cycle *scheduled, const struct cofailure_model *cofailure,
		     const char *const *names, const double *score,
		     const struct prediction *predictions);
void cofailure_react(struct scheduled_cycle *scheduled, const struct ranker *ranker, uint32_t test,
		     bool failed);
double cofailure_count_moves(const struct settings *settings, const struct history *history);

#endif
