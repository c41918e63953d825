/* Backtests: what a budget would have caught, by selecting again for past failing runs. */
#ifndef SOONER_CONFIDENCE_H
#define SOONER_CONFIDENCE_H

#include "sooner/triage.h"

enum { USUAL_BACKTEST_CASES = 40, BUDGET_STEPS = 31 };

/* Shares of the suite's time, rising from 0 to 1, closer where they are small. */
extern const double budget_steps[BUDGET_STEPS];

/* A failing cycle, and the ranking that would have been made just before it. */
struct backtest_case {
	struct candidates candidates;
	const uint32_t *failing; /* those of the cycle's failing tests that were known by then */
	size_t failing_count, failure_count;
};

struct backtest {
	const struct backtest_case *items;
	size_t count;
	size_t without_change; /* had no commit to compare, so were ranked by history alone */
	size_t partial;	       /* ran less than half the suite, so may hide failures */
	/* For each of budget_steps: the share of the cases in which a selected test failed. */
	double caught[BUDGET_STEPS];
};

struct backtest_plan {
	const struct settings *settings;
	const struct strategy *strategy;
	struct budget budget; /* the cases hold for any other too, unless NEEDS_BUDGET */
	size_t limit;	      /* the newest so many failing cycles */
};

/* The result lives in the arena, and stands alone. */
int backtest_load(struct backtest *out, struct workspace *workspace,
		  const struct backtest_plan *plan, struct arena *arena, struct progress *progress,
		  struct error *err);

struct failures_caught {
	size_t runs; /* in which a selected test failed */
	size_t failures, all_failures;
};

struct failures_caught backtest_caught(const struct backtest *backtest, struct budget budget);

/* 95% or 0.95. Fails with ERR_USAGE. */
int confidence_parse(double *out, const char *text, struct error *err);
/* How many failing runs to replay for it: enough that one of them may be missed. */
size_t confidence_usual_cases(double confidence);
/*
 * Loads a backtest, and picks the least of budget_steps from which on caught / (cases + 1) is at
 * least the confidence: the run to come is counted as a miss. If the order depends on the budget,
 * the backtest is made again for that budget, which is raised until it meets the confidence. Fails
 * with ERR_MISSING if there are too few cases, or no budget is enough.
 */
int confidence_find(struct budget *budget, struct backtest *backtest, struct workspace *workspace,
		    struct backtest_plan plan, double confidence, struct arena *arena,
		    struct progress *progress, struct error *err);

#endif
