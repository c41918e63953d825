/* The pop-ups that explain: the keys in force, and the terms of share/glossary. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

enum { GLOSSARY_LIMIT_BYTES = 1 << 20 };

static void list_actions(struct app *app, const char *heading, const struct action *actions,
			 size_t count)
{
	if (count)
		popup_heading(app, heading);
	for (size_t i = 0; i < count; i++) {
		struct buffer keys = { 0 };

		keys_of(&keys, &app->settings, app->view, &actions[i]);
		if (keys.length)
			popup_item(app, keys.data, "%s", actions[i].help);
		buffer_release(&keys);
	}
}

void help_open(struct app *app)
{
	char *title =
		xformat("Keys (%s finds any action by name)", app_key(app, "action-find").text);

	popup_open(app, *app_key(app, "action-find").text ? title : "Keys");
	free(title);
	list_actions(app, app->view->title, app->view->actions, app->view->action_count);
	list_actions(app, "Every view", common_actions, common_action_count);
	popup_text(app, "\nCtrl-C quits and Ctrl-Z suspends. 'sooner keys' names each action, for "
			"the setting ui.bind.");
}

static bool pane_has_term(const struct pane *pane, const char *term)
{
	for (const char *rest = pane->terms; rest && *(rest += strspn(rest, ", "));) {
		size_t length = strcspn(rest, ",");

		if (length == strlen(term) && strncmp(rest, term, length) == 0)
			return true;
		rest += length;
	}
	return false;
}

enum term_scope { IN_PANE, IN_VIEW, ELSEWHERE };

static enum term_scope scope_of(const struct app *app, const char *term)
{
	if (pane_has_term(app_focused(app), term))
		return IN_PANE;
	for (size_t i = 0; i < app->view->pane_count; i++)
		if (pane_has_term(&app->view->panes[i], term))
			return IN_VIEW;
	return ELSEWHERE;
}

/* An entry is a paragraph of the form "term: meaning". */
static void list_terms(struct app *app, const char *glossary, enum term_scope scope)
{
	static const char *const headings[] = { "In this pane", "In this view", "Elsewhere" };
	const char *heading = headings[scope];

	while (*(glossary += strspn(glossary, "\n"))) {
		const char *end = strstr(glossary, "\n\n");
		char *entry = xstrndup(glossary, end ? (size_t)(end - glossary) : strlen(glossary));

		glossary += strlen(entry);
		for (char *line_end = entry; (line_end = strchr(line_end, '\n'));)
			*line_end = ' ';

		char *colon = strstr(entry, ": ");

		if (colon)
			*colon = '\0';
		if (colon && *entry != '#' && scope_of(app, entry) == scope) {
			if (heading)
				popup_heading(app, heading);
			heading = NULL;
			popup_item(app, entry, "%s", colon + 2);
		}
		free(entry);
	}
}

static void list_strategies(struct app *app)
{
	popup_heading(app, "Strategies");
	for (size_t i = 0; i < strategy_count; i++) {
		const struct strategy *strategy = strategy_table[i];

		popup_item(app, strategy->name, "%s\n%s", strategy->summary, strategy->formula);
		if (strategy->departure)
			popup_item(app, "", "* Not as published: %s.", strategy->departure);
	}
}

void glossary_open(struct app *app)
{
	char *path = share_path("glossary");
	struct buffer glossary = { 0 };
	struct error err;

	if (file_read(&glossary, path, GLOSSARY_LIMIT_BYTES, &err) < 0) {
		app_complain(app, &err);
	} else {
		popup_open(app, "Terms");
		for (enum term_scope scope = IN_PANE; scope <= ELSEWHERE; scope++)
			list_terms(app, buffer_text(&glossary), scope);
		list_strategies(app);
	}
	buffer_release(&glossary);
	free(path);
}
