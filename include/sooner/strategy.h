/* The strategies: plain arrays in, an order out. */
#ifndef SOONER_STRATEGY_H
#define SOONER_STRATEGY_H

#include "sooner/facts.h"
#include "sooner/settings.h"

/* What a strategy cannot do without. */
enum {
	NEEDS_CHANGE = 1,    /* the tests of each changed unit, and so coverage */
	NEEDS_ALL_UNITS = 2, /* also the unchanged units, which take far longer to load */
	NEEDS_HISTORY = 4,
};

/* What coverage says of each test, for one pair of versions. */
struct unit_counts {
	const uint32_t *changed, *deleted; /* c and d */
	const double *diversity;	   /* c, with each unit counted by its diversity */
	struct incidence churned_units;	   /* test to changed and deleted units */
	const uint32_t *unchanged;	   /* u; NULL unless all units are loaded */
	struct incidence all_units;	   /* test to units; empty unless all units are loaded */
};

struct evidence; /* what blend knows of a change: sooner/blend.h */

/* The tests to order are 0..test_count-1, and ties keep that order. */
struct rank_input {
	const struct settings *settings;
	size_t test_count;
	const uint32_t *history_test;	  /* each test's index in the history */
	const double *seconds;		  /* estimated, above 0 */
	double budget_seconds;		  /* INFINITY without a time budget */
	double now;			  /* seconds since 1970, or NAN */
	const struct unit_counts *counts; /* NULL without coverage */
	const struct evidence *evidence;  /* NULL without a pair of versions */
};

/* Arrays of test_count. */
struct rank_output {
	uint32_t *order;
	double *score; /* by test: what the strategy sorted by, or NAN */
	bool *wanted;  /* by test: false if the setting select leaves it out */
};

struct strategy {
	const char *name, *summary;
	const char *formula; /* one line, for help and lessons */
	unsigned needs;
	bool is_random; /* depends on the setting seed */
	bool reorders;	/* changes the order while tests run */
	bool uses_kernel;
	const char *const *settings; /* keys that change its order; ends with NULL; may be NULL */
	const struct strategy_ops *ops;
};

extern const struct strategy *const strategy_table[];
extern const size_t strategy_count;

/* Fails with ERR_USAGE, and suggests a name. */
int strategy_find(const struct strategy **out, const char *name, struct error *err);

/* Learns from past, which may have no cycles, and orders the tests. out lives in the arena. */
int strategy_rank(struct rank_output *out, const struct strategy *strategy,
		  const struct rank_input *in, const struct history *past, struct arena *arena,
		  struct progress *progress, struct error *err);

/* Hands out tests one at a time, and takes their verdicts, in a replay or a real run. */
struct schedule;

/* order holds the tests to run, first to last. in and past must outlive the schedule. */
struct schedule *schedule_new(const struct strategy *strategy, const struct rank_input *in,
			      const struct history *past, const uint32_t *order, size_t count);
/* NO_INDEX when none is left. */
uint32_t schedule_next(struct schedule *schedule);
void schedule_report(struct schedule *schedule, uint32_t test, enum verdict verdict);
void schedule_free(struct schedule *schedule);

#endif
