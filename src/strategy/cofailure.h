/* blend's reordering while tests run: a verdict raises or lowers the tests akin to that one. */
#ifndef STRATEGY_KINSHIP_H
#define STRATEGY_KINSHIP_H

#include "ops.h"

/* Which tests failed together of late. */
struct kinship;

struct kinship *kinship_new(size_t test_count, struct arena *arena);
void kinship_learn(struct kinship *kinship, const struct lesson *lesson);
/* Sets the batch's priorities to score, which is by test, and takes over its model. */
void kinship_begin(struct batch *batch, const struct kinship *kinship, const char *const *names,
		   const double *score);
void kinship_react(struct batch *batch, const struct ranker *ranker, uint32_t test, bool failed);

#endif
