/* The numbers and names that a lesson's placeholders stand for. */
#ifndef SOONER_LESSONS_FIGURES_H
#define SOONER_LESSONS_FIGURES_H

#include "sooner/lesson.h"

/* What placeholders are evaluated against. The loaded pair and history are kept for reuse. */
struct figure_context {
	struct workspace *workspace;
	struct progress *progress;
	struct lesson_keys keys;
	const char *range; /* NULL for the default */
	struct settings settings;

	struct pair *pair;
	uint64_t pair_key;
	struct history history;
	struct arena arena;
};

/*
 * Appends the value of a placeholder, given as its name and arguments. An exact value is a bare
 * number, for comparing; else it is rounded and has its unit.
 */
int figure_print(struct buffer *out, struct figure_context *context, struct text_list words,
		 bool is_exact, struct error *err);
void figure_context_release(struct figure_context *context);

#endif
