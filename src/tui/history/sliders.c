/* History's sliders: the budget, and the settings that the chosen strategy's replay depends on. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUDGET_STEPS = 20, MOST_USEFUL_STEPS = 1000 };
enum { COLUMN_LABEL, COLUMN_BAR, COLUMN_VALUE };

void history_list_sliders(struct app *app)
{
	struct history_view *state = history_state(app);
	size_t count = replay_settings(state->settings, state->chosen->strategy, &app->settings);

	list_set_count(&state->sliders, state->past ? count + 1 : 0);
}

/* NULL for the budget. */
static const struct setting *setting_at(const struct history_view *state, size_t row)
{
	return row ? state->settings[row - 1] : NULL;
}

static const struct setting *selected(struct app *app)
{
	return setting_at(history_state(app), history_state(app)->sliders.cursor);
}

/* A time or a number of tests is taken as a share of the mean cycle. */
static double budget_share(const struct history_view *state)
{
	struct budget budget = state->budget;

	if (budget.kind == BUDGET_SECONDS)
		return fmin(budget.amount / state->past->mean_seconds, 1);
	if (budget.kind == BUDGET_TESTS)
		return fmin(budget.amount / state->past->mean_runs, 1);
	return budget.kind == BUDGET_NONE ? 1 : budget.amount;
}

void history_move_budget(struct app *app, int steps)
{
	struct history_view *state = history_state(app);

	if (!state->past)
		return;

	double step = fmax(round(budget_share(state) * BUDGET_STEPS) + steps, 1);

	state->budget = step < BUDGET_STEPS
				? (struct budget){ BUDGET_TIME_SHARE, step / BUDGET_STEPS }
				: (struct budget){ BUDGET_NONE, 0 };
	history_refresh(app);
}

void history_take_budget(struct app *app, const char *text)
{
	struct budget budget = { BUDGET_NONE, 0 };
	struct error err;

	if (*text && strcmp(text, "none") != 0 && budget_parse(&budget, text, &err) < 0) {
		app_complain(app, &err);
	} else if (budget.kind == BUDGET_CHANGES) {
		app_say(app, "A replay knows no changed code; give a time or a number of tests.");
	} else {
		history_state(app)->budget = budget;
		history_refresh(app);
	}
}

void history_ask_budget(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Budget (20m, 50%, 50tests or none): ",
					       .accept = history_take_budget };

	prompt_open(app, &ops, "");
}

void history_slider_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, row ? setting_at(history_state(app), row)->key : "budget");
}

void history_describe_slider(struct app *app)
{
	const struct setting *setting = selected(app);

	app_say(app, "%s: %s", setting ? setting->key : "budget",
		setting ? setting->help : "what each cycle may take");
}

/* Steps the setting through the strategies that can be a base order, and no base. */
static void step_base(struct app *app, const struct setting *setting, int steps)
{
	const struct history_view *state = history_state(app);
	const char *name = *(const char *const *)setting_value(setting, &app->settings);
	size_t count = state->offered_count, place = 0;

	while (place < count && strcmp(state->offered[place]->name, name) != 0)
		place++;
	do
		place = (place + (steps > 0 ? 1 : count)) % (count + 1);
	while (place < count && state->offered[place]->reorders);
	app_set(app, setting->key, place < count ? state->offered[place]->name : "");
}

static void step_by_doubling(struct app *app, const struct setting *setting, int steps)
{
	double value = ldexp(*(const int *)setting_value(setting, &app->settings), steps);
	struct short_text text;

	snprintf(text.text, sizeof text.text, "%.0f", CLAMP(value, setting->least, setting->most));
	app_set(app, setting->key, text.text);
}

void history_move_slider(struct app *app, int steps)
{
	const struct setting *setting = selected(app);

	if (!setting)
		history_move_budget(app, steps);
	else if (setting->type == SETTING_TEXT)
		step_base(app, setting, steps);
	else if (setting->type == SETTING_INTEGER &&
		 strtod(setting->initial, NULL) > MOST_USEFUL_STEPS * setting->step)
		step_by_doubling(app, setting, steps);
	else
		app_nudge(app, setting, steps);
}

static void take_value(struct app *app, const char *text)
{
	if (selected(app))
		app_set(app, selected(app)->key, text);
}

void history_ask_slider(struct app *app)
{
	static const struct prompt_ops ops = { .label = "New value: ", .accept = take_value };

	if (selected(app))
		prompt_open(app, &ops, "");
	else
		history_ask_budget(app);
}

void history_reset_sliders(struct app *app)
{
	struct history_view *state = history_state(app);

	if (!state->past)
		return;
	for (size_t row = 1; row < state->sliders.count; row++)
		app_set(app, setting_at(state, row)->key, setting_at(state, row)->initial);
	app_say(app, "%s has its default settings again.", state->chosen->strategy->name);
}

/*
 * How full the setting's bar is; NAN if the value is no quantity, such as a seed. If the range is
 * vast, the default is put in the middle.
 */
static double share_of(const struct setting *setting, const struct settings *settings)
{
	const void *value = setting_value(setting, settings);
	double number;

	if (setting->type == SETTING_NUMBER)
		return *(const double *)value / setting->most;
	if (setting->type == SETTING_INTEGER && value != &settings->seed)
		number = *(const int *)value;
	else if (setting->type == SETTING_WINDOW && !((const struct window *)value)->in_seconds)
		number = ((const struct window *)value)->length;
	else
		return NAN;
	return number / (number + strtod(setting->initial, NULL));
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	struct app *app = (struct app *)data;
	const struct history_view *state = history_state(app);
	const struct setting *setting = setting_at(state, row);

	if (column == COLUMN_LABEL) {
		const char *key = setting ? setting->key : "budget", *dot = strchr(key, '.');

		buffer_puts(&cell->text, dot ? dot + 1 : key);
	} else if (column == COLUMN_BAR) {
		cell->share = setting ? share_of(setting, &app->settings) : budget_share(state);
		cell->is_bar = !isnan(cell->share);
		cell->style = STYLE_ACCENT;
	} else if (setting) {
		setting_print(&cell->text, setting, &app->settings);
		cell->style = strcmp(buffer_text(&cell->text), setting->initial) ? STYLE_BOLD : 0;
		buffer_puts(&cell->text, cell->text.length ? "" : "none");
	} else {
		buffer_puts(&cell->text, budget_text(state->budget).text);
		cell->style = state->budget.kind == BUDGET_NONE ? STYLE_PLAIN : STYLE_BOLD;
	}
}

static int widest(struct app *app, size_t column)
{
	size_t cols = 0;

	for (size_t row = 0; row < history_state(app)->sliders.count; row++) {
		struct grid_cell cell = { 0 };

		fill_cell(&cell, app, row, column);
		cols = MAX(cols, text_width(buffer_text(&cell.text)));
		cell_release(&cell);
	}
	return (int)cols;
}

void history_draw_sliders(struct app *app, const struct panel *unopened)
{
	struct history_view *state = history_state(app);
	const struct replay_score *score = state->chosen->score;
	const struct grid_column columns[] = {
		[COLUMN_LABEL] = { .width = widest(app, COLUMN_LABEL) },
		[COLUMN_BAR] = { .width = 2, .grows = true, .minor = 1 },
		[COLUMN_VALUE] = { .width = widest(app, COLUMN_VALUE), .align = ALIGN_RIGHT },
	};
	struct panel panel = *unopened;

	panel_open(&panel);
	panel_title(&panel, history_style(state, state->chosen), "%c %s",
		    history_letter(state, state->chosen), state->chosen->strategy->name);
	grid_draw(&(struct grid){ columns, COUNT_OF(columns), false, fill_cell, app },
		  &state->sliders, panel.inside, panel.is_focused);
	if (score && !isnan(score->false_positive_rate)) {
		struct pen footer = panel_footer(&panel);

		pen_printf(&footer, STYLE_BOLD, " %.2f%% false positives ",
			   100 * score->false_positive_rate);
	} else {
		panel_position(&panel, &state->sliders);
	}
}
