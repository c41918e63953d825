/* The menu that switches strategies on and off. */
#include "config.h"

#include "app.h"

#include "sooner/order_file.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_LETTER, COLUMN_NAME, COLUMN_SUMMARY };

/* The strategy's index in app->strategies; app->strategy_count if it is off. */
static size_t place_of(const struct app *app, const struct strategy *strategy)
{
	size_t place = 0;

	while (place < app->strategy_count && app->strategies[place] != strategy)
		place++;
	return place;
}

/* The table's strategies, then the files that have been read. NULL for the row that adds one. */
static const struct strategy *strategy_at(size_t row)
{
	return row < strategy_count ? strategy_table[row] : order_file_at(row - strategy_count);
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct app *app = data;
	const struct strategy *strategy = strategy_at(row);

	if (!strategy) {
		if (column != COLUMN_LETTER)
			buffer_puts(&cell->text,
				    column == COLUMN_NAME
					    ? "@FILE"
					    : "read an order from a file, one test to a line");
		return;
	}

	bool shows_pair = app->comparison && !app->view->works_without_repo;
	const char *lacks = shows_pair ? pair_lacks(app->comparison->pair, strategy) : NULL;
	size_t place = place_of(app, strategy);
	bool is_on = place < app->strategy_count;

	if (is_on && column != COLUMN_SUMMARY)
		cell->style = style_of_series(place) | STYLE_BOLD;
	if (column == COLUMN_LETTER) {
		buffer_printf(&cell->text, "[%c]", is_on ? 'A' + (int)place : ' ');
	} else if (column == COLUMN_NAME) {
		buffer_printf(&cell->text, "%s%s", strategy->name, strategy->departure ? " *" : "");
	} else if (lacks) {
		cell->style = STYLE_WARN;
		buffer_printf(&cell->text, "unavailable: %s", lacks);
	} else {
		buffer_puts(&cell->text, strategy->summary);
	}
}

static void toggle(struct app *app, const struct strategy *strategy)
{
	bool was_on = place_of(app, strategy) < app->strategy_count;
	struct buffer names = { 0 };

	for (size_t i = 0; i < app->strategy_count; i++)
		if (app->strategies[i] != strategy)
			buffer_printf(&names, "%s%s", names.length ? "," : "",
				      app->strategies[i]->name);
	if (!was_on)
		buffer_printf(&names, ",%s", strategy->name);
	if (app_set(app, "ui.strategies", buffer_text(&names)) && !was_on)
		app->lead = app->strategy_count - 1;
	buffer_release(&names);
}

static void add_file(struct app *app, const char *path)
{
	const char *name = arena_format(&app->arena, "@%s", path + (*path == '@'));
	const struct strategy *strategy;
	struct error err;

	if (strchr(name, ','))
		app_say(app, "Commas part strategies, so rename this file.");
	else if (strategy_find(&strategy, name, &err) < 0)
		app_complain(app, &err);
	else if (place_of(app, strategy) == app->strategy_count)
		toggle(app, strategy);
}

static void choose(struct app *app, size_t row)
{
	static const struct prompt_ops ops = { .label = "File with an order: ",
					       .accept = add_file };

	if (strategy_at(row)) {
		toggle(app, strategy_at(row));
		return;
	}
	popup_close(app);
	prompt_open(app, &ops, "");
}

void strategy_menu_open(struct app *app)
{
	static const struct grid_column columns[] = {
		[COLUMN_LETTER] = { .width = 3 },
		[COLUMN_NAME] = { .width = 16 },
		[COLUMN_SUMMARY] = { .width = 10, .grows = true, .cuts_end = true },
	};
	char *title = xformat("Strategies (* departs from its paper; %s says how)",
			      app_key(app, "terms").text);
	size_t count = strategy_count;

	while (strategy_at(count))
		count++;
	menu_open(app, &(struct menu){ .title = title,
				       .grid = { .columns = columns,
						 .column_count = COUNT_OF(columns),
						 .fill = fill_cell,
						 .data = app },
				       .count = count + 1,
				       .width = 96,
				       .stays_open = true,
				       .choose = choose });
	free(title);
}
