/* Finds an action of any view by part of its name or its help, and runs it. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_KEY, COLUMN_NAME, COLUMN_VIEW, COLUMN_HELP };
/* From the best to the worst. */
enum match { MATCH_WHOLE_NAME, MATCH_IN_NAME, MATCH_IN_HELP, MATCH_NONE };

struct found_action {
	const struct view *view; /* NULL for one of every view */
	const struct action *action;
};

/* Every word must be there, in any order and any case. */
static enum match match_of(const struct action *action, const char *words)
{
	enum match match = strcmp(action->name, words) == 0 ? MATCH_WHOLE_NAME : MATCH_IN_NAME;

	while (match != MATCH_NONE && *(words += strspn(words, " "))) {
		char *word = xstrndup(words, strcspn(words, " "));

		if (!strcasestr(action->name, word))
			match = strcasestr(action->help, word) ? MATCH_IN_HELP : MATCH_NONE;
		words += strlen(word);
		free(word);
	}
	return match;
}

/* The view on the screen, then the actions of every view, and then the other views. */
static struct action_set set_at(const struct app *app, size_t number)
{
	if (number < 2)
		return actions_of(number ? NULL : app->view);
	return view_table[number - 2] == app->view ? (struct action_set){ 0 }
						   : actions_of(view_table[number - 2]);
}

/* Returns how many actions match, and gives the one in that row, if there is one. */
static size_t find(struct found_action *out, const struct app *app, const char *words, size_t row)
{
	size_t count = 0;

	*out = (struct found_action){ 0 };
	for (enum match match = 0; match < MATCH_NONE; match++) {
		for (size_t number = 0; number < VIEW_COUNT + 2; number++) {
			struct action_set set = set_at(app, number);

			for (size_t i = 0; i < set.count; i++)
				if (match_of(&set.actions[i], words) == match && count++ == row)
					*out = (struct found_action){ set.view, &set.actions[i] };
		}
	}
	return count;
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct app *app = data;
	struct found_action found;

	find(&found, app, prompt_text(app), row);
	if (!found.action)
		return;
	if (column == COLUMN_KEY) {
		cell->style = STYLE_ACCENT | STYLE_BOLD;
		buffer_puts(&cell->text, app_key(app, found.action->name).text);
	} else if (column == COLUMN_NAME) {
		buffer_puts(&cell->text, found.action->name);
	} else if (column == COLUMN_VIEW) {
		cell->style = STYLE_DIM;
		buffer_puts(&cell->text, found.view ? found.view->title : "");
	} else {
		buffer_puts(&cell->text, found.action->help);
	}
}

/* The prompt takes Enter and the mouse, so the menu itself never chooses. */
static void choose_nothing(struct app *app, size_t row)
{
	(void)app;
	(void)row;
}

static void list_matches(struct app *app, const char *words)
{
	static const struct grid_column columns[] = {
		[COLUMN_KEY] = { .width = 9 },
		[COLUMN_NAME] = { .width = 19 },
		[COLUMN_VIEW] = { .width = 7 },
		[COLUMN_HELP] = { .width = 10, .grows = true, .cuts_end = true },
	};
	struct found_action unused;
	size_t count = find(&unused, app, words, 0);

	menu_open(app, &(struct menu){ .title = count ? "Actions (Up and Down choose)"
						      : "No action matches",
				       .grid = { .columns = columns,
						 .column_count = COUNT_OF(columns),
						 .fill = fill_cell,
						 .data = app },
				       .count = count,
				       .width = 104,
				       .is_above_prompt = true,
				       .choose = choose_nothing });
}

/* A lesson sees the action as its key. Not so those of a view, whose letters may be answers. */
static bool is_taken_by_lesson(struct app *app, struct found_action found)
{
	struct short_text key = app_key(app, found.action->name);

	if (found.view && !text_starts_with(found.action->name, "lesson-"))
		return false;
	return app->lesson_hooks && *key.text && app->lesson_hooks->key(app, key.text);
}

static void run_match(struct app *app, const char *words)
{
	struct found_action found;

	find(&found, app, words, app->popup ? app_active_list(app)->cursor : 0);
	popup_close(app);
	if (!found.action)
		app_say(app, "No action matches '%s'.", words);
	else if (!is_taken_by_lesson(app, found))
		app_run(app, found.action->name);
}

void action_finder_open(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Action: ",
					       .accept = run_match,
					       .change = list_matches,
					       .cancel = popup_close,
					       .picks_row = true };

	prompt_open(app, &ops, "");
	list_matches(app, "");
}
