/* History's chart: each strategy's mean score over the cycles. */
#include "config.h"

#include "tui/app/chart_export.h"
#include "view.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_WINDOW = 5, WINDOWS_ACROSS = 8 };

/* How many failing cycles a point of a curve is the mean of, at most. */
static size_t window_of(const struct history_view *state)
{
	size_t count = state->past->failing_count;

	return state->is_smoothed ? MAX(count / WINDOWS_ACROSS, LEAST_WINDOW) : count;
}

/* A cycle without a failure has no score, so the curve stays level over it. */
static const double *moving_mean(const double *scores, size_t count, size_t window,
				 struct arena *arena)
{
	double *means = arena_array(arena, count, sizeof *means);
	double *sums = arena_array(arena, count + 1, sizeof *sums);
	size_t known = 0;

	for (size_t i = 0; i < count; i++) {
		if (!isnan(scores[i])) {
			sums[known + 1] = sums[known] + scores[i];
			known++;
		}

		size_t taken = MIN(known, window);

		means[i] = taken ? (sums[known] - sums[known - taken]) / (double)taken : NAN;
	}
	return means;
}

/* The axis starts at the quarter below the lowest point, since good scores lie close together. */
static double floor_of(const struct chart *chart)
{
	double least = 0.75;

	for (size_t i = 0; i < chart->series_count; i++)
		for (size_t point = 0; point < chart->series[i].count; point++)
			least = fmin(least, chart->series[i].y[point]);
	return fmax(floor(least * 4) / 4, 0);
}

/* It has no series if there is nothing to draw. */
static struct chart make_chart(const struct history_view *state, struct arena *arena)
{
	const struct measure_name *name = history_measure(state);
	struct series *all = arena_array(arena, MOST_STRATEGIES, sizeof *all);
	size_t count = state->cycles.count;
	struct chart chart = {
		.series = all,
		.x = { AXIS_COUNT, 0, (double)count, "cycles" },
		.y = { .unit = name->measure == REPLAY_RECALL ? AXIS_SHARE : AXIS_NUMBER,
		       .most = 1 },
		.has_cursor = true,
		.cursor = (double)state->cycles.cursor + 1,
		.summary_title = "mean",
	};

	for (size_t i = 0; state->past && state->past->failing_count && i < MOST_STRATEGIES; i++) {
		const struct replayed_strategy *entry = &state->strategies[i];

		if (!entry->score)
			continue;
		if (entry == state->chosen)
			chart.focus = chart.series_count;
		all[chart.series_count++] = (struct series){
			.letter = history_letter(state, entry),
			.style = history_style(state, entry) |
				 (replayed_strategy_is_stale(entry) ? STYLE_DIM : 0),
			.label = entry->strategy->name,
			.y = moving_mean(entry->score->by_cycle[name->measure], count,
					 window_of(state), arena),
			.count = count,
			.start = NAN,
			.summary = entry->score->mean[name->measure],
		};
	}
	chart.y.least = floor_of(&chart);
	if (state->shows_difference && chart.series_count)
		chart.baseline = &all[chart.focus];
	return chart;
}

static const char *title_of(const struct history_view *state, const struct chart *chart,
			    struct arena *arena)
{
	struct buffer title = { 0 };

	if (!state->past)
		return "History";
	buffer_puts(&title, history_measure(state)->title);
	if (state->is_smoothed)
		buffer_printf(&title, ", mean of the last %zu failing cycles", window_of(state));
	else
		buffer_puts(&title, ", mean so far");
	if (chart->baseline)
		buffer_printf(&title, ", minus %c", chart->baseline->letter);
	return buffer_finish(&title, arena);
}

static const char *explain_emptiness(struct app *app, struct arena *arena)
{
	const struct history_view *state = history_state(app);
	const char *database = app->options.database;

	if (state->past && !state->past->failing_count)
		return "No cycle has a failure, so there is nothing to score.";
	if (state->past && state->is_stopped)
		return "The replay was stopped.";
	if (state->past)
		return state->replay_job ? glyph("Replaying…", "Replaying...") : "";
	if (state->load_job)
		return glyph("Loading…", "Loading...");
	if (state->problem)
		return state->problem;
	return arena_format(arena,
			    "No test results are stored. To read past CI runs, as JUnit XML\n"
			    "files, folders of them or a CSV table, type\n"
			    "  sooner %s%s%simport FILE...\n"
			    "%s"
			    "and then press %s here.",
			    database ? "--db " : "", database ? database : "", database ? " " : "",
			    app->has_repo ? "or, to run the tests and record a first cycle,\n"
					    "  sooner collect\n"
					  : "",
			    app_key(app, "reload").text);
}

void history_draw_chart(struct app *app, const struct panel *unopened)
{
	struct history_view *state = history_state(app);
	struct arena arena = { 0 };
	struct chart chart = make_chart(state, &arena);
	struct panel panel = *unopened;

	panel_open(&panel);
	panel_title(&panel, STYLE_PLAIN, "%s", title_of(state, &chart, &arena));
	if (chart.series_count) {
		struct pen footer = panel_footer(&panel);

		state->plot = chart_draw(&chart, panel.inside);
		app_draw_hints(app, &footer,
			       "history-measure history-mean history-difference "
			       "history-budget-down,history-budget-up history-export");
	} else {
		draw_notice(panel.inside, explain_emptiness(app, &arena));
	}
	arena_release(&arena);
}

void history_export_chart(struct app *app)
{
	const struct history_view *state = history_state(app);
	struct arena arena = { 0 };
	struct chart chart = make_chart(state, &arena);

	/* The files hold the curves themselves, so the title must name no baseline. */
	chart.baseline = NULL;
	if (chart.series_count)
		chart_export(app, &chart, title_of(state, &chart, &arena));
	else
		app_say(app, "There is no chart to write yet.");
	arena_release(&arena);
}
