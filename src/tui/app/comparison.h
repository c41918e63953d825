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
	double earlier_area, earlier_time_area; /* NAN if the curve was of another kind */
	struct shared_memory *ranking_memory, *curve_memory, *earlier_memory;
};

struct comparison {
	struct pair *pair;
	const struct weighted_pair *weighted;
	/* By pair_curve_for; but changed code stands in for all lines while those are loading. */
	enum curve_kind curve;
	struct strategy_result results[MOST_STRATEGIES];
	size_t result_count;
	struct strategy_result own; /* its label is NULL if there is none */
	bool follows_kernel;	    /* it was made because a setting of the kernel changed */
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

bool curve_counts_faults(enum curve_kind curve);
/* Whether the pair has the faults, or the changed or deleted code, that the curve is about. */
bool pair_has_curve(const struct pair *pair, enum curve_kind curve);
/*
 * The curve itself if the pair has it. Else planted faults stand in for real ones, changed code for
 * any faults, and all lines for changed code. While the verdicts are hidden, changes or units do.
 */
enum curve_kind pair_curve_for(const struct pair *pair, enum curve_kind curve);
/* Whether a key is that of the kernel's type, scope, decay or weights. */
bool is_kernel_setting(const char *key);

/* The name of the area under its curves, such as APFD. */
const char *comparison_score_name(const struct comparison *comparison, bool by_time);
/* A result's curve for a chart, against tests or time, with its letter and colour. */
struct series comparison_series(const struct comparison *comparison,
				const struct strategy_result *result, bool by_time);

#endif
