/*
 * What is worked out for the pair on the screen: its weighted pair, and a ranking and curve for
 * each strategy that is on. A comparison is immutable and arrives whole, so its parts always agree.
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
	/* By test, before new settings changed the order; else NULL. */
	const uint32_t *earlier_position;
	struct shared_memory *ranking_memory, *curve_memory, *earlier_memory;
};

struct comparison {
	struct pair *pair;
	const struct weighted_pair *weighted;
	enum curve_kind curve; /* changed code stands in for all lines while those are loading */
	struct strategy_result results[MOST_STRATEGIES];
	size_t result_count;
	struct strategy_result own; /* its label is NULL if there is none */
	double arrived;		    /* by clock_seconds */
	struct shared_memory *memory;
	size_t holders;
};

/* For a job that reads the comparison. Both are for the drawing thread, and accept NULL. */
struct comparison *comparison_hold(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* A result's curve for a chart, against tests or time, with its letter and colour. */
struct series comparison_series(const struct comparison *comparison,
				const struct strategy_result *result, bool by_time);

#endif
