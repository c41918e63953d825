/* The explorer. How its views are built is told in src/tui/app.h. */
#ifndef SOONER_TUI_H
#define SOONER_TUI_H

#include "sooner/workspace.h"

/*
 * Runs until the user quits, in a workspace of its own. range may be NULL for the default. The
 * terminal is restored before any error is returned.
 */
int tui_explore(const struct workspace_options *options, const char *range, struct error *err);
/* The same, starting on the view of that name, such as "learn". */
int tui_explore_view(const struct workspace_options *options, const char *range, const char *view,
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
