/* A strategy's order for a pair. Only replay_with_changes touches git and the database. */
#ifndef SOONER_RANKING_H
#define SOONER_RANKING_H

#include "sooner/blend.h"
#include "sooner/pair.h"
#include "sooner/replay.h"

enum pair_depth pair_depth_for(const struct strategy *strategy, const struct settings *settings);
/* NULL if the strategy has what it needs, else what is missing, such as "needs coverage". */
const char *pair_lacks(const struct pair *pair, const struct strategy *strategy);

struct ranking {
	const struct weighted_pair *weighted;
	const struct strategy *strategy;
	struct rank_input input;
	const uint32_t *order;
	size_t approximate_after; /* as in struct rank_output */
	/* By test. */
	const uint32_t *position;
	const double *score;
	const bool *wanted;
	const struct prediction *predictions; /* NULL unless the order is blend's */
};

/* What a strategy is told of a suite, without the time or a change. */
struct rank_input suite_rank_input(const struct suite *suite, const struct settings *settings,
				   struct budget budget);

/* The same with the time and the change. */
struct rank_input pair_rank_input(const struct weighted_pair *weighted, struct budget budget);

/* Only some strategies look at the budget. A strategy that lacks its input sees ties. */
int ranking_of(struct ranking *out, const struct weighted_pair *weighted,
	       const struct strategy *strategy, struct budget budget, struct arena *arena,
	       struct progress *progress, struct error *err);

/* Follows the name of a strategy whose scores rest on such an order. */
#define APPROXIMATE_REMARK "is approximate after the first places of so many tests"
/* What to say of an order that is approximate; NULL if it is exact. */
const char *ranking_approximation(const struct ranking *ranking, struct arena *arena);

/*
 * A learner's order: the named tests, then the rest in the suite's order. It has no strategy and no
 * scores. Returns how many of the names it placed.
 */
size_t ranking_of_picks(struct ranking *out, const struct weighted_pair *weighted,
			struct text_list picks, struct arena *arena);

/* Whether some cycle has a commit, and there is a repository to look for it in. */
bool history_may_have_changes(const struct history *history, const struct workspace *workspace);
/*
 * As replay_history, for the workspace's own history. A cycle's change is from its base, or else
 * from the nearest ancestor that an earlier cycle built.
 */
int replay_with_changes(struct replay *out, const struct history *history,
			struct workspace *workspace, struct replay_options options,
			struct arena *arena, struct progress *progress, struct error *err);

#endif
