/* The explorer. How its views are built is told in src/tui/app/app.h. */
#ifndef SOONER_TUI_H
#define SOONER_TUI_H

#include "sooner/lesson.h"

/*
 * Runs until the user quits, in a workspace of its own. range may be NULL for the default. The
 * terminal is restored before any error is returned.
 */
int tui_explore(const struct workspace_options *options, const char *range, struct error *err);

/* The same, starting on the Learn view with those lessons. */
int tui_learn(const struct workspace_options *options, const char *range,
	      const struct lesson_request *lesson_request, struct error *err);
/* lesson_fill, with the keys that the settings give and a check of what it names. No terminal. */
int tui_fill_lesson(struct lesson_plan *out, const struct lesson_plan *plan,
		    struct lesson_stage stage, const struct settings *settings, struct arena *arena,
		    struct error *err);

struct tui_action {
	const char *view; /* NULL if it works in every view */
	const char *name, *help;
	const char *keys; /* those in force, parted by spaces */
};

struct tui_action_list {
	const struct tui_action *items;
	size_t count;
};

/* Needs no terminal. Fails with ERR_USAGE if the setting ui.bind holds a mistake. */
int tui_actions(struct tui_action_list *out, const struct settings *settings, struct arena *arena,
		struct error *err);

#endif
