/* History's strategies: which are on, and the league table. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MEASURE_WHOLE = 0, MEASURE_CUT_SHORT = 2, MEASURE_COUNT = 4, NOTE_ROWS = 2 };

static const struct measure_name measures[MEASURE_COUNT] = {
	[MEASURE_WHOLE] = { REPLAY_APFD, "APFD" },
	{ REPLAY_APFDC, "APFDc" },
	[MEASURE_CUT_SHORT] = { REPLAY_NAPFD, "NAPFD" },
	{ REPLAY_RECALL, "recall" },
};

/* Until the user picks one, it is the measure that the command replay would take. */
const struct measure_name *history_measure(const struct history_view *state)
{
	if (state->has_own_measure)
		return &measures[state->measure];
	return &measures[state->leaves_out ? MEASURE_CUT_SHORT : MEASURE_WHOLE];
}

void history_next_measure(struct app *app)
{
	struct history_view *state = history_state(app);

	state->measure = (size_t)(history_measure(state) - measures + 1) % MEASURE_COUNT;
	state->has_own_measure = true;
	history_judge(app);
	if (state->measure >= MEASURE_CUT_SHORT && !state->leaves_out)
		app_say(app, "%s tells more under a budget; %s lowers it.",
			measures[state->measure].title, app_key(app, "history-budget-down").text);
}

struct short_text history_share_text(double share)
{
	struct short_text out = { "?" };

	if (!isnan(share))
		snprintf(out.text, sizeof out.text, "%.0f%%", round(share * 100) + 0.0);
	return out;
}

struct short_text history_score_text(enum replay_measure measure, double value)
{
	struct short_text out = { "-" };

	if (!isnan(value))
		snprintf(out.text, sizeof out.text, measure == REPLAY_RECALL ? "%.1f%%" : "%.3f",
			 measure == REPLAY_RECALL ? value * 100 : value);
	return out;
}

char history_letter(const struct history_view *state, const struct replayed_strategy *entry)
{
	return (char)('A' + (entry - state->strategies));
}

unsigned history_style(const struct history_view *state, const struct replayed_strategy *entry)
{
	return style_of_series((size_t)(entry - state->strategies));
}

/* Switches on one strategy of each family, and random as a baseline. */
void history_default_strategies(struct history_view *state)
{
	static const char *const names[] = { "blend", "rocket", "retecs", "codynaq", "random" };
	struct error never;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		strategy_find(&state->strategies[i].strategy, names[i], &never);
	state->chosen = state->strategies;
}

void history_choose(struct app *app, struct replayed_strategy *entry)
{
	struct history_view *state = history_state(app);

	state->chosen = entry;
	for (size_t i = 0; i < state->league.count; i++)
		if (state->standings[i] == entry)
			state->league.cursor = i;
	history_list_sliders(app);
}

void history_step_strategy(struct app *app, int steps)
{
	struct history_view *state = history_state(app);
	long place = state->chosen - state->strategies;

	do
		place = (place + (steps > 0 ? 1 : MOST_STRATEGIES - 1)) % MOST_STRATEGIES;
	while (!state->strategies[place].strategy);
	history_choose(app, &state->strategies[place]);
}

/* The strategy's slot, or MOST_STRATEGIES if it is off. A NULL strategy finds a free slot. */
static size_t place_of(const struct history_view *state, const struct strategy *strategy)
{
	size_t place = 0;

	while (place < MOST_STRATEGIES && state->strategies[place].strategy != strategy)
		place++;
	return place;
}

static size_t place_in_menu(struct app *app, const struct strategy *strategy)
{
	return place_of(history_state(app), strategy);
}

static void toggle(struct app *app, const struct strategy *strategy)
{
	struct history_view *state = history_state(app);
	size_t place = place_of(state, strategy), free_place = place_of(state, NULL);

	if (!state->past) {
		popup_close(app);
	} else if (place == MOST_STRATEGIES && free_place == MOST_STRATEGIES) {
		app_say(app, "At most %d strategies can be on.", MOST_STRATEGIES);
	} else if (place == MOST_STRATEGIES) {
		state->chosen = &state->strategies[free_place];
		state->chosen->strategy = strategy;
		state->is_stopped = false;
	} else if (state->league.count <= 1) {
		app_say(app, "At least one strategy must be on.");
	} else {
		state->strategies[place].strategy = NULL;
		replayed_strategy_clear(&state->strategies[place]);
		if (!state->chosen->strategy)
			history_step_strategy(app, 1);
	}
	history_refresh(app);
}

void history_open_strategies(struct app *app)
{
	static const struct strategy_switches switches = {
		.title = "Strategies to replay",
		.place_of = place_in_menu,
		.toggle = toggle,
		.unmet_needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	};

	if (history_state(app)->past)
		strategy_menu_show(app, &switches);
}

enum {
	COLUMN_NAME,
	COLUMN_MEASURES,
	COLUMN_FIRST = COLUMN_MEASURES + MEASURE_COUNT,
	COLUMN_BEHIND,
	COLUMN_INTERVAL,
	COLUMN_VERDICT,
	COLUMN_COUNT
};

static void put_verdict(struct grid_cell *cell, const struct history_view *state,
			const struct replayed_strategy *entry)
{
	const char *text = "may be noise";

	cell->style = STYLE_WARN;
	if (entry->is_slow) {
		text = "slow: not run";
	} else if (replayed_strategy_is_stale(entry) && state->is_stopped) {
		text = "stopped";
	} else if (replayed_strategy_is_stale(entry)) {
		text = entry == state->replaying ? glyph("replaying…", "replaying...") : "waiting";
		cell->style = STYLE_ACCENT;
	} else if (entry->problem) {
		text = "failed";
		cell->style = STYLE_BAD;
	} else if (!entry->is_judged) {
		text = "";
	} else if (entry->is_best) {
		text = "best";
		cell->style = STYLE_GOOD | STYLE_BOLD;
	} else if (isnan(entry->behind.low)) {
		text = "too few to say";
	} else if (entry->behind.is_clear) {
		text = "clearly behind";
		cell->style = STYLE_PLAIN;
	}
	buffer_puts(&cell->text, text);
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct history_view *state = data;
	const struct replayed_strategy *entry = state->standings[row];
	const struct replay_score *score = entry->score;
	bool trails = entry->is_judged && !entry->is_best;

	cell->style = replayed_strategy_is_stale(entry) ? STYLE_DIM : STYLE_PLAIN;
	if (column == COLUMN_NAME) {
		cell->style = history_style(state, entry);
		buffer_printf(&cell->text, "%c %s", history_letter(state, entry),
			      entry->strategy->name);
	} else if (column == COLUMN_VERDICT) {
		put_verdict(cell, state, entry);
	} else if (column == COLUMN_BEHIND && trails) {
		buffer_printf(&cell->text, "%.3f", entry->behind.mean);
	} else if (column == COLUMN_INTERVAL && trails && !isnan(entry->behind.low)) {
		buffer_printf(&cell->text, "%.3f to %.3f", entry->behind.low, entry->behind.high);
	} else if (column == COLUMN_FIRST && score) {
		buffer_puts(&cell->text, duration_text(score->mean[REPLAY_FIRST_SECONDS]).text);
	} else if (column < COLUMN_FIRST && score) {
		enum replay_measure measure = measures[column - COLUMN_MEASURES].measure;

		buffer_puts(&cell->text, history_score_text(measure, score->mean[measure]).text);
	}
}

static void draw_table(struct history_view *state, struct rect area, bool is_focused)
{
	struct grid_column columns[COLUMN_COUNT] = {
		[COLUMN_NAME] = { .title = "  strategy", .width = 10 },
		[COLUMN_FIRST] = { "1st failure", 11, .align = ALIGN_RIGHT, .minor = 5 },
		[COLUMN_BEHIND] = { "behind", 6, .align = ALIGN_RIGHT, .minor = 1 },
		[COLUMN_INTERVAL] = { "95% interval", 15, .align = ALIGN_RIGHT, .minor = 4 },
		[COLUMN_VERDICT] = { .width = 14, .grows = true, .cuts_end = true },
	};

	for (size_t i = 0; i < state->league.count; i++)
		columns[COLUMN_NAME].width =
			MAX(columns[COLUMN_NAME].width,
			    2 + (int)strlen(state->standings[i]->strategy->name));
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		/* When no test is left out, NAPFD equals APFD and recall is 100%. */
		bool is_of_cuts = i >= MEASURE_CUT_SHORT;

		columns[COLUMN_MEASURES + i] = (struct grid_column){
			.title = measures[i].title,
			.width = is_of_cuts && !state->leaves_out ? 0 : 6,
			.align = ALIGN_RIGHT,
			.minor = is_of_cuts ? 2 : 3,
		};
		if (&measures[i] == history_measure(state)) {
			columns[COLUMN_MEASURES + i].width = 6;
			columns[COLUMN_MEASURES + i].minor = 0;
		}
	}
	grid_draw(&(struct grid){ columns, COLUMN_COUNT, true, fill_cell, state }, &state->league,
		  area, is_focused);
}

bool history_explain_wait(struct buffer *out, struct app *app,
			  const struct replayed_strategy *entry)
{
	struct short_text key = app_key(app, "open");

	if (entry->is_slow)
		buffer_printf(out, "%s is slow on so many tests; %s on its league row replays it.",
			      entry->strategy->name, key.text);
	else if (replayed_strategy_is_stale(entry) && history_state(app)->is_stopped)
		buffer_printf(out, "The replay was stopped; %s in the league goes on.", key.text);
	else
		return false;
	return true;
}

/* Of the chosen strategy if it waits, else of any other. */
static bool explain_any_wait(struct buffer *notes, struct app *app)
{
	const struct history_view *state = history_state(app);
	bool waits = history_explain_wait(notes, app, state->chosen);

	for (size_t i = 0; !waits && i < state->league.count; i++)
		waits = history_explain_wait(notes, app, state->standings[i]);
	return waits;
}

static void add_notes(struct buffer *notes, struct app *app, bool has_room)
{
	const struct history_view *state = history_state(app);
	const struct replayed_strategy *chosen = state->chosen;
	const struct replay_score *score = chosen->score;

	if (chosen->problem) {
		buffer_puts(notes, chosen->problem);
		return;
	}
	if (explain_any_wait(notes, app)) {
		if (!has_room)
			return;
		buffer_putc(notes, '\n');
	}
	if (score && score->is_approximate) {
		buffer_printf(notes, "%s " APPROXIMATE_REMARK ".", chosen->strategy->name);
		return;
	}
	if (has_room)
		buffer_printf(notes, "%s: %s.\n", chosen->strategy->name,
			      chosen->strategy->summary);
	if (!score || !state->past->failing_count)
		return;
	buffer_printf(notes,
		      "Against the stored order, %c gains %s to the first failure and %s to the "
		      "last, and delays %s.",
		      history_letter(state, chosen), history_share_text(score->first_gain).text,
		      history_share_text(score->last_gain).text,
		      history_share_text(score->delayed).text);
}

void history_draw_league(struct app *app, const struct panel *panel)
{
	struct history_view *state = history_state(app);
	struct rect area = panel->inside;
	int spare_rows = area.height - 1 - (int)state->league.count;
	struct buffer notes = { 0 };

	panel_title(panel, STYLE_PLAIN, "League by %s", history_measure(state)->title);
	add_notes(&notes, app, spare_rows > NOTE_ROWS + 1);

	int rows = wrap_rows(buffer_text(&notes), area.width - 2);

	if (rows <= spare_rows || state->chosen->problem)
		draw_paragraph(rect_inset(rect_take_bottom(&area, rows), 0, 1),
			       state->chosen->problem ? STYLE_BAD : STYLE_PLAIN,
			       buffer_text(&notes));
	draw_table(state, area, panel->is_focused);
	buffer_release(&notes);
}
