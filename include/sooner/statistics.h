/* Summaries of samples, and tests of the difference between two. */
#ifndef SOONER_STATISTICS_H
#define SOONER_STATISTICS_H

#include "sooner/base.h"

/* The mean of the values that are not NAN; NAN if there is none. */
double mean_of_known(const double *values, size_t count);
/* That of a sample, with count - 1 degrees of freedom; NAN for fewer than two values. */
double standard_deviation(const double *values, size_t count);
/* Sorts the values, and interpolates between them. NAN if there is none. */
double quantile_of(double *values, size_t count, double share);
/* Half the width of Student's 95% interval for the mean; NAN for fewer than two values. */
double mean_margin(const double *values, size_t count);

/*
 * The two-sided p-value of Wilcoxon's signed-rank test. Zeros are dropped, and ties share their
 * mean rank. It is exact for up to 50 differences, and from the normal distribution beyond.
 */
double wilcoxon_p(const double *differences, size_t count);
/* Replaces p-values by Holm's adjusted ones. A NAN stays, and is not counted as a test. */
void holm_adjust(double *p_values, size_t count);
/* Vargha and Delaney's chance that a value of first exceeds one of second; ties count half. */
double vargha_delaney_a12(const double *first, const double *second, size_t count);

#endif
