/* A study: the scores of some strategies on many pairs, and whether they differ. */
#ifndef SOONER_STUDY_H
#define SOONER_STUDY_H

#include "sooner/evaluate.h"

/* With fewer pairs, Wilcoxon's test cannot give a p-value below 0.05. */
enum { LEAST_TESTED_PAIRS = 6 };

/* The settings under one value of a sweep. */
struct study_variant {
	const char *value; /* NULL without a sweep */
	struct settings settings;
};

/* One strategy's scores on one pair, under one variant. */
struct study_result {
	size_t seed_count;     /* 1 unless its order depends on the seed */
	const double *by_seed; /* SCORE_COUNT scores for each seed */
	/* The rest is of the first seed. */
	uint64_t order_hash;
	struct curve covered, found; /* these and elapsed only if the study keeps curves */
	const double *elapsed;	     /* by position: the seconds until that test has ended */
};

struct study_pair {
	struct range range;
	size_t unit_count[3]; /* by enum unit_status */
	size_t unchanged_count, test_count, fault_count;
	size_t missed_faults; /* of a file's faults, those that name no test of the suite */
	bool has_coverage, knows_faults;
	bool has_reach;			    /* measured or estimated */
	const char *unscored;		    /* why it is in no mean, or NULL */
	const struct study_result *results; /* by row; NULL if it was not ranked */
};

/* It has a row for each strategy, and within that for each variant. */
struct study {
	/* The caller sets these. All that they point at must outlive the study. */
	const struct strategy *const *strategies;
	size_t strategy_count;
	const struct study_variant *variants; /* at least one */
	size_t variant_count;
	size_t seed_count; /* at least 1; seeds count up from the setting seed */
	bool by_planted_faults;
	const char *faults_path; /* a file of faults in place of the stored failures, or NULL */
	bool keeps_curves;
	/* Optional: sees each pair while it is loaded, once it is the last of pairs. */
	void (*on_pair)(void *data, const struct pair *pair);
	void *data;

	VEC(struct study_pair) pairs;
	size_t scored_count, faulty_count; /* of the pairs; the latter are scored and have faults */
	bool has_estimates; /* some scored pair has tests with only an estimated reach */
	const struct strategy *approximate; /* one whose order of some pair was; else NULL */
	struct arena arena;
};

/* Scores a pair that was loaded whole, with the first variant's settings. */
int study_add(struct study *study, const struct pair *pair, struct workspace *workspace,
	      struct progress *progress, struct error *err);
/* Adds every pair of neighbouring versions, and scores those that do not borrow their coverage. */
int study_add_all(struct study *study, struct workspace *workspace, struct progress *progress,
		  struct error *err);
void study_release(struct study *study);

static inline size_t study_row_count(const struct study *study)
{
	return study->strategy_count * study->variant_count;
}

/* The mean over the seeds; NAN if it is unknown or the pair is not scored. */
double study_score(const struct study_pair *pair, size_t row, enum score score);

struct study_row {
	const struct strategy *strategy;
	const char *value; /* of the sweep, or NULL */
	const char *label; /* the two together */
	/* Over the seeds, and over the pairs on which each is known. */
	double mean[SCORE_COUNT];
	/* The measure's standard deviation and ends over the seeds; NAN with one seed. */
	double spread, least, most;

	/* The rest is against the baseline, in the measure; NAN in a baseline's own row. */
	size_t baseline;		    /* a row */
	size_t pair_count, reordered_count; /* where both are known; where their orders differ */
	double difference, median_difference, low, high, p, p_holm, a12;
};

struct study_table {
	enum score measure;
	struct study_row *rows;
	size_t row_count;
	const char *caution; /* a sentence if there are too few pairs, else NULL */
};

/* The rows' means over some pairs, with no comparison. measure is APSC, APFD or APFDc. */
struct study_table study_means(const struct study *study, size_t first_pair, size_t pair_count,
			       enum score measure, struct arena *arena);
/*
 * The rows over all pairs, each compared with the baseline strategy under the same variant. If
 * that is NULL, it is compared with the best row, or in a sweep with its own first variant.
 */
struct study_table study_compare(const struct study *study, enum score measure,
				 const struct strategy *baseline, struct arena *arena);
/* A word or two on a row against its baseline, such as "better" or "may be noise". */
const char *study_finding(const struct study_table *table, size_t row);
/* Such as "APFD of planted faults". */
const char *study_measure_name(const struct study *study, enum score measure);

#endif
