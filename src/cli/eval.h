/* What the files of "sooner eval" share. */
#ifndef CLI_EVAL_H
#define CLI_EVAL_H

#include "sooner/cli.h"
#include "sooner/study.h"

struct eval_report {
	struct call *call;
	struct study study;
	bool has_many;	       /* --all or several ranges, however many of them could be scored */
	const char *sweep_key; /* or NULL */
	const struct strategy *baseline; /* or NULL */
	enum score measure;
	struct study_table table;
	json_t *pair_reports; /* the sides and coverage of each of the study's pairs */
	struct names tests;   /* of all the pairs */
};

/* Its name in JSON and CSV, and for --by. */
const char *score_key(enum score score);
void eval_print(struct eval_report *report);
/* The curves of a single pair, or else a box plot over the pairs. */
int eval_plot(const struct eval_report *report, const char *path, struct error *err);

#endif
