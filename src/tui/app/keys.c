/* From keys to actions: bindings, dispatch and hints. */
#include "config.h"

#include "framework.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WHEEL_ROWS = 3 };

/* Moves *text past its next word. A word too long for any key or action is cut. */
static bool take_word(struct short_text *word, const char **text, const char *separators)
{
	*text += strspn(*text, separators);

	size_t length = strcspn(*text, separators);

	snprintf(word->text, sizeof word->text, "%.*s", (int)length, *text);
	*text += length;
	return length > 0;
}

static bool has_word(const char *text, const char *wanted)
{
	for (struct short_text word; take_word(&word, &text, " \t");)
		if (strcmp(word.text, wanted) == 0)
			return true;
	return false;
}

struct action_set actions_of(const struct view *view)
{
	return view ? (struct action_set){ view, view->actions, view->action_count }
		    : (struct action_set){ NULL, common_actions, common_action_count };
}

/* Set 0 is the common one, and the views' follow. */
static struct action_set action_set(size_t number)
{
	return actions_of(number ? view_table[number - 1] : NULL);
}

static const struct action *action_named(const struct view **view, const char *name)
{
	for (size_t number = 0; number <= VIEW_COUNT; number++) {
		struct action_set set = action_set(number);

		*view = set.view;
		for (size_t i = 0; i < set.count; i++)
			if (strcmp(set.actions[i].name, name) == 0)
				return &set.actions[i];
	}
	return NULL;
}

/* The keys from the last ui.bind entry for the action, or NULL if it has none. */
static const char *rebound_keys(const struct settings *settings, const struct action *action)
{
	for (size_t i = settings->ui.bind.count; i-- > 0;) {
		const char *rest = settings->ui.bind.items[i];
		struct short_text name;

		if (take_word(&name, &rest, " \t") && strcmp(name.text, action->name) == 0)
			return rest;
	}
	return NULL;
}

/* The user's bindings win over the defaults, and among equals the view's over the common ones. */
static const struct action *action_for(const struct settings *settings, const struct view *view,
				       const char *key)
{
	for (int pass = 0; pass < 4; pass++) {
		struct action_set set = actions_of(pass % 2 ? NULL : view);

		for (size_t i = 0; i < set.count; i++) {
			const char *keys = rebound_keys(settings, &set.actions[i]);

			if (pass < 2 ? keys && has_word(keys, key)
				     : !keys && has_word(set.actions[i].keys, key))
				return &set.actions[i];
		}
	}
	return NULL;
}

void keys_of(struct buffer *out, const struct settings *settings, const struct view *view,
	     const struct action *action)
{
	const char *keys = rebound_keys(settings, action), *separator = "";

	keys = keys ? keys : action->keys;
	for (struct short_text key; take_word(&key, &keys, " \t");) {
		if (action_for(settings, view, key.text) == action) {
			buffer_printf(out, "%s%s", separator, key.text);
			separator = " ";
		}
	}
}

int keys_check(const struct settings *settings, struct error *err)
{
	for (size_t i = 0; i < settings->ui.bind.count; i++) {
		const char *rest = settings->ui.bind.items[i];
		const struct view *view;
		struct short_text word;

		take_word(&word, &rest, " \t");
		if (!action_named(&view, word.text))
			return fail(err, ERR_USAGE,
				    "ui.bind: unknown action '%s'; 'sooner keys' lists them",
				    word.text);
		while (take_word(&word, &rest, " \t"))
			if (!terminal_has_key(word.text))
				return fail(
					err, ERR_USAGE,
					"ui.bind: unknown key '%s'; write one ASCII character, or "
					"a name such as Space, Enter, PgUp, F2 or Ctrl-D",
					word.text);
	}
	return 0;
}

bool app_has_action(const char *action_name)
{
	const struct view *view;

	return action_named(&view, action_name);
}

bool app_is_key(const struct app *app, const char *action_name, const char *key)
{
	const struct view *view;
	const struct action *action = action_named(&view, action_name);

	return action && action_for(&app->settings, view, key) == action;
}

struct short_text settings_key(const struct settings *settings, const char *action_name)
{
	const struct view *view;
	const struct action *action = action_named(&view, action_name);
	struct buffer keys = { 0 };
	struct short_text first;

	if (action)
		keys_of(&keys, settings, view, action);

	const char *rest = buffer_text(&keys);

	take_word(&first, &rest, " ");
	buffer_release(&keys);
	return first;
}

struct short_text app_key(const struct app *app, const char *action_name)
{
	return settings_key(&app->settings, action_name);
}

/* Returns the columns that the hint needs. Without a pen, it only measures. */
static int draw_hint(const struct app *app, struct pen *pen, const char *names)
{
	struct buffer keys = { 0 };
	const char *word = NULL;

	for (struct short_text name; take_word(&name, &names, ",");) {
		const struct view *view;
		const struct action *action = action_named(&view, name.text);
		struct short_text key = app_key(app, name.text);

		if (action && *key.text) {
			word = word ? word : action->hint;
			buffer_printf(&keys, " %s", key.text);
		}
	}

	int cols = word ? (int)(keys.length + strlen(word)) + 2 : 0;

	if (word && pen && cols <= pen_room(pen)) {
		pen_put(pen, STYLE_ACCENT | STYLE_BOLD, keys.data);
		pen_printf(pen, STYLE_PLAIN, " %s ", word);
	}
	buffer_release(&keys);
	return cols;
}

int app_draw_hints(const struct app *app, struct pen *pen, const char *hints)
{
	int cols = 0;

	while (hints && *(hints += strspn(hints, " "))) {
		char *names = xstrndup(hints, strcspn(hints, " "));

		cols += draw_hint(app, pen, names);
		hints += strlen(names);
		free(names);
	}
	return cols;
}

static void run_action(struct app *app, const struct action *action)
{
	if (action->tells_verdicts && app_refuses_verdicts(app, "That"))
		return;
	app_update_view(app);
	app->last_action = action->name;
	action->run(app);
}

bool app_run(struct app *app, const char *action_name)
{
	const struct view *view;
	const struct action *action = action_named(&view, action_name);

	if (action && view && view != app->view)
		app_show(app, view);
	if (action && (!view || view == app->view))
		run_action(app, action);
	return action;
}

void app_action_get(struct buffer *out, struct app *app, const char *action_name)
{
	const struct view *view;

	action_named(&view, action_name)->get(out, app);
}

void app_action_set(struct app *app, const char *action_name, const char *value)
{
	const struct view *view;

	action_named(&view, action_name)->set(app, value);
}

static void dispatch_key(struct app *app, const char *key)
{
	if (app->prompt) {
		prompt_key(app, key);
	} else if (!(app->lesson_hooks && app->lesson_hooks->key(app, key)) &&
		   !popup_key(app, key)) {
		const struct action *action =
			action_for(&app->settings, app->popup ? NULL : app->view, key);

		if (action && (!app->popup || action->in_popups))
			run_action(app, action);
	}
}

/* A click selects a row, and a second click opens it. */
static void click_row(struct app *app, const struct input *input, bool may_open)
{
	const struct list *list = app_active_list(app);

	if (!list || list->scrolls_only || !rect_holds(list->area, input->y, input->x))
		return;

	size_t row = list->top + (size_t)(input->y - list->area.y);

	if (row == list->cursor && may_open)
		app_run(app, "open");
	else if (row < list->count)
		app_move(app, (long)row - (long)list->cursor);
}

static void dispatch_mouse(struct app *app, const struct input *input)
{
	const struct pane *before = app_active_pane(app);
	bool has_selected = false;
	struct rect frames[MOST_PANES];

	app_layout(app, frames);
	for (size_t i = 0; i < app->view->pane_count && !app->popup; i++) {
		const struct pane *pane = &app->view->panes[i];

		if (pane->is_passive || !rect_holds(frames[i], input->y, input->x))
			continue;
		app_focus(app, pane->name);
		if (pane->point && input->kind == INPUT_CLICK)
			has_selected = pane->point(app, frames[i], input->x);
	}
	if (input->kind == INPUT_WHEEL) {
		app_move(app, input->steps * WHEEL_ROWS);
		return;
	}
	click_row(app, input, app_active_pane(app) == before && !has_selected);
	for (size_t i = 0; i < VIEW_COUNT; i++)
		if (rect_holds(app->tabs[i], input->y, input->x))
			app_show(app, view_table[i]);
}

void keys_dispatch(struct app *app, const struct input *input)
{
	free(app->message);
	app->message = NULL;
	app->last_action = "";
	app_update_view(app);
	if (input->kind == INPUT_KEY)
		dispatch_key(app, input->key);
	else if (!app->prompt)
		dispatch_mouse(app, input);
	if (app->lesson_hooks && app->lesson_hooks->watch) {
		app_update_view(app);
		app->lesson_hooks->watch(app);
	}
}
