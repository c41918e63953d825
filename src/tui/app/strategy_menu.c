/* The menu that switches strategies on and off. */
#include "config.h"

#include "app.h"

#include <stdlib.h>

enum { COLUMN_LETTER, COLUMN_NAME, COLUMN_SUMMARY };

/* The strategy's index in app->strategies; app->strategy_count if it is off. */
static size_t place_of(const struct app *app, const struct strategy *strategy)
{
	size_t place = 0;

	while (place < app->strategy_count && app->strategies[place] != strategy)
		place++;
	return place;
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct app *app = data;
	const struct strategy *strategy = strategy_table[row];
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

static void toggle(struct app *app, size_t row)
{
	const struct strategy *strategy = strategy_table[row];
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

void strategy_menu_open(struct app *app)
{
	static const struct grid_column columns[] = {
		[COLUMN_LETTER] = { .width = 3 },
		[COLUMN_NAME] = { .width = 16 },
		[COLUMN_SUMMARY] = { .width = 10, .grows = true, .cuts_end = true },
	};
	char *title = xformat("Strategies (* departs from its paper; %s says how)",
			      app_key(app, "terms").text);

	menu_open(app, &(struct menu){ .title = title,
				       .grid = { .columns = columns,
						 .column_count = COUNT_OF(columns),
						 .fill = fill_cell,
						 .data = app },
				       .count = strategy_count,
				       .width = 96,
				       .stays_open = true,
				       .choose = toggle });
	free(title);
}
