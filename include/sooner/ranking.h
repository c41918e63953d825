/* A strategy's order for a pair. Nothing here touches git or the database. */
#ifndef SOONER_RANKING_H
#define SOONER_RANKING_H

#include "sooner/blend.h"
#include "sooner/pair.h"

enum pair_depth pair_depth_for(const struct strategy *strategy, const struct settings *settings);
/* NULL if the strategy has what it needs, else what is missing, such as "needs coverage". */
const char *pair_lacks(const struct pair *pair, const struct strategy *strategy);

struct ranking {
	const struct weighted_pair *weighted;
	const struct strategy *strategy;
	struct rank_input input;
	const uint32_t *order;
	/* By test. */
	const uint32_t *position;
	const double *score;
	const bool *wanted;
	const struct prediction *predictions; /* NULL unless the order is blend's */
};

/* What a strategy is told of a suite, without the time or a change. */
struct rank_input suite_rank_input(const struct suite *suite, const struct settings *settings,
				   struct budget budget);

/* Only some strategies look at the budget. A strategy that lacks its input sees ties. */
int ranking_of(struct ranking *out, const struct weighted_pair *weighted,
	       const struct strategy *strategy, struct budget budget, struct arena *arena,
	       struct progress *progress, struct error *err);

#endif
