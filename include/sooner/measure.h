/* Scores of an order: curves, APFD and related measures, and budgets. */
#ifndef SOONER_MEASURE_H
#define SOONER_MEASURE_H

#include "sooner/facts.h"

/* The share of something that an order has gained after each of its tests. */
struct curve {
	const double *share; /* by position */
	size_t count;
	double total;	  /* what 1 stands for. If it is 0, shares are 0 and areas NAN */
	double area;	  /* against tests: APSC, or APFD for faults */
	double time_area; /* against time: APFDc for faults */
};

/* For each group of each file, what covering it is worth. A file without values is left out. */
struct line_values {
	const struct file_coverage *files;
	size_t file_count;
	const double *const *group_value;
};

/* order is a permutation of the tests, and seconds is by test. */
struct curve curve_of_lines(const uint32_t *order, size_t count, const double *seconds,
			    const struct line_values *values, struct arena *arena);
/* targets has a row of tests for each fault or change. Empty rows do not count. */
struct curve curve_of_targets(const uint32_t *order, size_t count, const double *seconds,
			      const struct sparse_matrix *targets, struct arena *arena);
/* The position of the first test that gains anything; count if none does. */
size_t curve_first_gain(const struct curve *curve);

enum budget_kind { BUDGET_NONE, BUDGET_SECONDS, BUDGET_TIME_SHARE, BUDGET_TESTS, BUDGET_CHANGES };

/* Shares run from 0 to 1. */
struct budget {
	enum budget_kind kind;
	double amount;
};

/* 90s, 20m, 25%, 50tests or 95%cov. Fails with ERR_USAGE. */
int budget_parse(struct budget *out, const char *text, struct error *err);
/* The text that budget_parse takes; "none" for no budget. */
struct short_text budget_text(struct budget budget);
/* The time that a budget allows a suite of that length; INFINITY if it does not limit time. */
double budget_seconds(struct budget budget, double total_seconds);

#endif
