/*
 * What is worked out for the pair on the screen: its weighing, and a ranking and curve for each
 * strategy that is on. A board is immutable and arrives whole, so its parts always agree.
 */
#ifndef SOONER_TUI_APP_BOARD_H
#define SOONER_TUI_APP_BOARD_H

#include "tui/widgets/widgets.h"

#include "sooner/ranking.h"

enum { MOST_LANES = 8 };

/* Memory that several boards use. */
struct shared;

struct lane {
	const struct strategy *strategy; /* NULL for a learner's own order */
	const char *label;
	const char *lacks; /* why it has no ranking, such as "needs coverage"; then nothing below is
			      set */
	struct ranking ranking;
	const double *elapsed; /* by position: the seconds until that test has ended */
	struct curve curve;
	/* By test, before new settings changed the order; else NULL. */
	const uint32_t *earlier_position;
	struct shared *ranking_memory, *curve_memory, *earlier_memory;
};

struct board {
	struct pair *pair;
	const struct weighing *weighing;
	enum curve_kind curve; /* changed code stands in for all lines while those are loading */
	struct lane lanes[MOST_LANES];
	size_t lane_count;
	struct lane own; /* its label is NULL if there is none */
	double arrived;	 /* by clock_seconds */
	struct shared *memory;
	size_t holders;
};

/* For a job that reads the board. Both are for the drawing thread, and accept NULL. */
struct board *board_hold(struct board *board);
void board_free(struct board *board);

/* A lane's curve for a chart, against tests or time, with its letter and colour. */
struct series board_series(const struct board *board, const struct lane *lane, bool by_time);

#endif
