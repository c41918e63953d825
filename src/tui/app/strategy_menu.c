/* The menu that switches strategies on and off. */
#include "config.h"

#include "app.h"

#include "sooner/order_file.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_LETTER, COLUMN_NAME, COLUMN_SUMMARY };
enum group { GROUP_FIRST, GROUP_COVERAGE, GROUP_PAST, GROUP_BASELINES, GROUP_FILES, GROUP_COUNT };

static const char *const headings[] = { "Start with these", "From coverage", "From past results",
					"Baselines", "From files" };
/* The default, the paper's best with and without the kernel, and the usual yardsticks. */
static const char *const first_names[] = { "blend", "combined",	  "combined-tk",
					   "total", "additional", "random" };

/* A heading, a strategy, or with neither the row that adds a file. */
struct row {
	const char *heading;
	const struct strategy *strategy;
};

static enum group group_of(const struct strategy *strategy)
{
	for (size_t i = 0; i < COUNT_OF(first_names); i++)
		if (strcmp(first_names[i], strategy->name) == 0)
			return GROUP_FIRST;
	if (strategy->needs & (NEEDS_CHANGE | NEEDS_ALL_UNITS))
		return GROUP_COVERAGE;
	return strategy->needs & NEEDS_HISTORY ? GROUP_PAST : GROUP_BASELINES;
}

/* The strategies among which a group's are found, in its order. NULL after the last. */
static const struct strategy *candidate(enum group group, size_t index)
{
	const struct strategy *strategy = NULL;
	struct error none_is_unknown;

	if (group == GROUP_FILES)
		return order_file_at(index);
	if (group != GROUP_FIRST)
		return index < strategy_count ? strategy_table[index] : NULL;
	if (index < COUNT_OF(first_names))
		strategy_find(&strategy, first_names[index], &none_is_unknown);
	return strategy;
}

static struct row row_at(const struct app *app, size_t row)
{
	for (enum group group = 0; group < GROUP_COUNT; group++) {
		const struct strategy *strategy;
		size_t listed = 0;

		/* The files always have a heading, for the row that adds one. */
		if (group == GROUP_FILES && listed++ == row)
			return (struct row){ .heading = headings[group] };
		for (size_t i = 0; (strategy = candidate(group, i)); i++) {
			if (strategy->needs & app->switches->unmet_needs ||
			    (group != GROUP_FILES && group_of(strategy) != group))
				continue;
			if (!listed && listed++ == row)
				return (struct row){ .heading = headings[group] };
			if (listed++ == row)
				return (struct row){ .strategy = strategy };
		}
		row -= listed;
	}
	return (struct row){ 0 };
}

static bool is_heading(const void *data, size_t row)
{
	return row_at(data, row).heading;
}

static void fill_strategy(struct grid_cell *cell, struct app *app, const struct strategy *strategy,
			  size_t column)
{
	const char *lacks = app->switches->lacks ? app->switches->lacks(app, strategy) : NULL;
	size_t place = app->switches->place_of(app, strategy);
	bool is_on = place < MOST_STRATEGIES;

	if (is_on && column != COLUMN_SUMMARY)
		cell->style = style_of_series(place) | STYLE_BOLD;
	else if (lacks)
		cell->style = STYLE_DIM;
	if (column == COLUMN_LETTER)
		buffer_printf(&cell->text, "[%c]", is_on ? 'A' + (int)place : ' ');
	else if (column == COLUMN_NAME)
		buffer_printf(&cell->text, "%s%s", strategy->name, strategy->departure ? " *" : "");
	else if (lacks)
		buffer_printf(&cell->text, "unavailable: %s", lacks);
	else
		buffer_puts(&cell->text, strategy->summary);
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t number, size_t column)
{
	struct row row = row_at(data, number);

	if (row.strategy) {
		fill_strategy(cell, (struct app *)data, row.strategy, column);
	} else if (row.heading) {
		cell->style = STYLE_BOLD;
		cell->takes_row = true;
		buffer_puts(&cell->text, column == COLUMN_LETTER ? row.heading : "");
	} else if (column != COLUMN_LETTER) {
		buffer_puts(&cell->text, column == COLUMN_NAME
						 ? "@FILE"
						 : "read an order from a file, one test to a line");
	}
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
	else if (app->switches->place_of(app, strategy) == MOST_STRATEGIES)
		app->switches->toggle(app, strategy);
}

static void choose(struct app *app, size_t row)
{
	static const struct prompt_ops ops = { .label = "File with an order: ",
					       .accept = add_file };
	const struct strategy *strategy = row_at(app, row).strategy;

	if (strategy) {
		app->switches->toggle(app, strategy);
		return;
	}
	popup_close(app);
	prompt_open(app, &ops, "");
}

void strategy_menu_show(struct app *app, const struct strategy_switches *switches)
{
	static const struct grid_column columns[] = {
		[COLUMN_LETTER] = { .width = 3 },
		[COLUMN_NAME] = { .width = 16 },
		[COLUMN_SUMMARY] = { .width = 10, .grows = true, .cuts_end = true },
	};
	char *title = xformat("%s (* departs from its paper; %s says how)", switches->title,
			      app_key(app, "terms").text);
	size_t last = 0;

	app->switches = switches;
	while (row_at(app, last).heading || row_at(app, last).strategy)
		last++;
	menu_open(app, &(struct menu){ .title = title,
				       .grid = { .columns = columns,
						 .column_count = COUNT_OF(columns),
						 .fill = fill_cell,
						 .data = app },
				       .count = last + 1,
				       .cursor = 1,
				       .width = 96,
				       .stays_open = true,
				       .choose = choose,
				       .is_heading = is_heading });
	free(title);
}

static size_t place_of(struct app *app, const struct strategy *strategy)
{
	for (size_t place = 0; place < app->strategy_count; place++)
		if (app->strategies[place] == strategy)
			return place;
	return MOST_STRATEGIES;
}

static void toggle(struct app *app, const struct strategy *strategy)
{
	bool was_on = place_of(app, strategy) < MOST_STRATEGIES;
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

static const char *lacks_in_pair(struct app *app, const struct strategy *strategy)
{
	return app->comparison ? pair_lacks(app->comparison->pair, strategy) : NULL;
}

void strategy_menu_open(struct app *app)
{
	static const struct strategy_switches switches = { .title = "Strategies",
							   .place_of = place_of,
							   .toggle = toggle,
							   .lacks = lacks_in_pair };

	strategy_menu_show(app, &switches);
}
