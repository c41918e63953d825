/* The numbers and names that a lesson's placeholders stand for. */
#ifndef SOONER_LESSONS_FIGURES_H
#define SOONER_LESSONS_FIGURES_H

#include "sooner/lesson.h"

/* Where a placeholder is worked out. What it has loaded is kept for the next one. */
struct figure_scene {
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
int figure_print(struct buffer *out, struct figure_scene *scene, struct text_list words,
		 bool is_exact, struct error *err);
void figure_scene_release(struct figure_scene *scene);

#endif
