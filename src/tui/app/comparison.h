/*
 * A comparison holds what is computed for the pair on the screen: the weighted pair, and a ranking
 * and curve for each strategy that is on. It is immutable and arrives whole, so its parts always
 * agree.
 */
#ifndef SOONER_TUI_APP_COMPARISON_H
#define SOONER_TUI_APP_COMPARISON_H

#include "tui/widgets/widgets.h"

#include "sooner/ranking.h"

enum { MOST_STRATEGIES = 8 };

/* Memory that several comparisons use. */
struct shared_memory;

struct strategy_result {
	const struct strategy *strategy; /* NULL for a learner's own order */
	const char *label;
	const char *lacks; /* why it has no ranking, such as "needs coverage"; then nothing below is
			      set */
	struct ranking ranking;
	const double *elapsed; /* by position: the seconds until that test has ended */
	struct curve curve;
	/* Each test's position before the last change of settings; NULL if not ranked again. */
	const uint32_t *earlier_position;
	struct shared_memory *ranking_memory, *curve_memory, *earlier_memory;
};

struct comparison {
	struct pair *pair;
	const struct weighted_pair *weighted;
	/*
	 * Changed code stands in for all lines while those are loading, and planted faults for real
	 * ones where the pair has none.
	 */
	enum curve_kind curve;
	struct strategy_result results[MOST_STRATEGIES];
	size_t result_count;
	struct strategy_result own; /* its label is NULL if there is none */
	double arrived;		    /* by clock_seconds */
	struct shared_memory *memory;
	size_t holders;
};

/*
 * Take and drop a reference, as a job that reads the comparison must. Call both on the drawing
 * thread. They accept NULL.
 */
struct comparison *comparison_hold(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* A result's curve for a chart, against tests or time, with its letter and colour. */
struct series comparison_series(const struct comparison *comparison,
				const struct strategy_result *result, bool by_time);

#endif
