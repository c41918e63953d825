/* The numbers and names that a lesson's placeholders stand for, and the data that they need. */
#ifndef SOONER_LESSONS_FIGURES_H
#define SOONER_LESSONS_FIGURES_H

#include "sooner/lesson.h"

struct kept_ranking {
	uint64_t key;
	struct ranking ranking;
};

struct kept_replay {
	uint64_t key;
	struct replay replay;
};

/* What placeholders are evaluated against. */
struct figure_context {
	const struct lesson_stage *stage;
	bool is_demo;
	const struct range *range; /* NULL if the project has no pair */
	struct settings settings;

	/* Set by a figure: what it failed for, as in struct lesson_page, and that it named "you".
	 */
	const char *lack;
	bool has_used_picks;

	/* Kept for reuse. The rankings are of the pair, and go with it. */
	struct pair *pair;
	uint64_t pair_key;
	struct history history;
	bool has_history;
	VEC(struct kept_ranking) rankings;
	VEC(struct kept_replay) replays;
	struct arena arena, pair_arena;
};

enum figure_form {
	FORM_PROSE,   /* rounded, and with its unit */
	FORM_ROUNDED, /* a bare number, as fine as the screen shows it */
	FORM_EXACT,
};

/* figures.c */

/* Appends the value of a placeholder, given as its name and arguments. ERR_MISSING if unknown. */
int figure_print(struct buffer *out, struct figure_context *context, struct text_list words,
		 enum figure_form form, struct error *err);

/* figure_context.c */

/* Each makes sure that the context holds it. */
int figure_load_pair(struct figure_context *context, struct error *err);
int figure_load_history(struct figure_context *context, struct error *err);
/* Of the pair and the history that it holds, under its settings. The results stay the context's. */
int figure_rank(struct ranking *out, struct figure_context *context,
		const struct strategy *strategy, struct budget budget, struct error *err);
int figure_replay(struct replay *out, struct figure_context *context,
		  const struct strategy *strategy, struct budget budget, struct error *err);
void figure_context_release(struct figure_context *context);

/* needs.c */

/* From NEED_TESTS on, they are about the pair. */
enum need {
	NEED_DEMO,
	NEED_MATRICES,
	NEED_HISTORY,
	NEED_TESTS,
	NEED_CHANGE,
	NEED_REACH,
	NEED_REACHED_CHANGE,
	NEED_COVERAGE,
	NEED_ESTIMATES,
	NEED_DURATIONS,
	NEED_PAST,
	NEED_FAILURES,
	NEED_PLANTED,
	NEED_FAULTS,
	NEED_COUNT
};

int need_find(enum need *out, const char *name, struct error *err);
/* 1 or 0, and -1 on an error. */
int need_is_met(struct figure_context *context, enum need need, struct error *err);
/* Fails with ERR_MISSING, and sets the context's lack, unless it is met. */
int need_require(struct figure_context *context, enum need need, struct error *err);

/* placeholders.c */

/* Replaces *text by a copy in the arena with its placeholders filled in. */
int placeholders_fill(const char **text, struct figure_context *context, enum figure_form form,
		      struct arena *arena, struct error *err);

#endif
