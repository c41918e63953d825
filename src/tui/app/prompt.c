/* A line of text typed in the status line, and the search that uses one. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 4096 };

struct prompt {
	const struct prompt_ops *ops;
	struct buffer text;
	size_t start_row; /* of a search */
};

void prompt_close(struct app *app)
{
	if (app->prompt)
		buffer_release(&app->prompt->text);
	free(app->prompt);
	app->prompt = NULL;
}

void prompt_open(struct app *app, const struct prompt_ops *ops, const char *text)
{
	struct prompt *prompt = xcalloc(1, sizeof *prompt);

	prompt->ops = ops;
	buffer_puts(&prompt->text, text);
	prompt_close(app);
	app->prompt = prompt;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void edit_text(struct buffer *text, const char *key)
{
	size_t length = text->length;

	if (strcmp(key, "Backspace") == 0) {
		while (length && continues_character(text->data[--length]))
			continue;
	} else if (strcmp(key, "Ctrl-W") == 0) {
		while (length && text->data[length - 1] == ' ')
			length--;
		while (length && text->data[length - 1] != ' ')
			length--;
	} else if (strcmp(key, "Ctrl-U") == 0) {
		length = 0;
	}
	buffer_truncate(text, length);
	if (length < LONGEST_TEXT && (!key[1] || strcmp(key, "Space") == 0))
		buffer_puts(text, key[1] ? " " : key);
}

void prompt_key(struct app *app, const char *key)
{
	const struct prompt_ops *ops = app->prompt->ops;

	if (strcmp(key, "Enter") == 0) {
		char *text = xstrdup(buffer_text(&app->prompt->text));

		prompt_close(app);
		ops->accept(app, text);
		free(text);
	} else if (strcmp(key, "Esc") == 0) {
		if (ops->cancel)
			ops->cancel(app);
		prompt_close(app);
	} else if (ops->picks_row && (strcmp(key, "Up") == 0 || strcmp(key, "Down") == 0)) {
		app_move(app, strcmp(key, "Up") == 0 ? -1 : 1);
	} else {
		edit_text(&app->prompt->text, key);
		if (ops->change)
			ops->change(app, buffer_text(&app->prompt->text));
	}
}

const char *prompt_text(const struct app *app)
{
	return app->prompt ? buffer_text(&app->prompt->text) : "";
}

void prompt_draw(const struct app *app, struct pen pen)
{
	const char *text = buffer_text(&app->prompt->text);

	pen_put(&pen, STYLE_BOLD, app->prompt->ops->label);
	/* The end of a long text is what is being typed. */
	while (*text && (continues_character(*text) || (int)text_width(text) >= pen_room(&pen)))
		text++;
	pen_put(&pen, STYLE_PLAIN, text);
	draw_caret(pen.y, pen.x);
	if (app->message)
		pen_printf(&pen, STYLE_WARN, "   %s", app->message);
}

bool search_matches(const char *pattern, const char *text)
{
	bool has_capital = strpbrk(pattern, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

	return has_capital ? strstr(text, pattern) : strcasestr(text, pattern);
}

static void go_to_row(struct app *app, size_t row)
{
	struct list *list = app_active_list(app);

	if (list && row < list->count) {
		list->cursor = row;
		if (app_active_pane(app)->moved)
			app_active_pane(app)->moved(app);
	}
}

/* Looks at every row once, beginning with first, and goes round the ends. */
static void find_from(struct app *app, size_t first, int step)
{
	const struct pane *pane = app_active_pane(app);
	const struct list *list = app_active_list(app);
	size_t count = list && pane->row_text ? list->count : 0;
	struct buffer text = { 0 };
	bool found = false;

	for (size_t i = 0; i < count && !found; i++) {
		size_t row = (first + (step > 0 ? i : count - i)) % count;

		buffer_truncate(&text, 0);
		pane->row_text(&text, app, row);
		found = search_matches(app->search, buffer_text(&text));
		if (found)
			go_to_row(app, row);
	}
	buffer_release(&text);
	if (!found)
		app_say(app, "No match for '%s'.", app->search);
}

void search_repeat(struct app *app, int step)
{
	const struct list *list = app_active_list(app);

	if (!app->search)
		search_start(app);
	else if (list)
		find_from(app, list->cursor + (step > 0 ? 1 : list->count - 1), step);
}

static void search_cancel(struct app *app)
{
	free(app->search);
	app->search = NULL;
	go_to_row(app, app->prompt->start_row);
}

static void search_change(struct app *app, const char *text)
{
	search_cancel(app);
	if (*text) {
		app->search = xstrdup(text);
		find_from(app, app->prompt->start_row, 1);
	}
}

static void search_accept(struct app *app, const char *text)
{
	const struct list *list = app_active_list(app);

	app->last_action = "find";
	/* With no text, the search before is repeated. */
	if (app->search && list)
		find_from(app, list->cursor + !*text, 1);
}

void search_start(struct app *app)
{
	static const struct prompt_ops ops = { .label = "/",
					       .accept = search_accept,
					       .change = search_change,
					       .cancel = search_cancel };
	const struct list *list = app_active_list(app);

	if (!list || !app_active_pane(app)->row_text) {
		app_say(app, "This pane has nothing to search.");
		return;
	}
	prompt_open(app, &ops, "");
	app->prompt->start_row = list->cursor;
}
