/* Compare's chart. */
#include "config.h"

#include "view.h"

#include "tui/app/chart_export.h"
#include "tui/app/kernel_pane.h"

#include <stdlib.h>

enum { MOST_SENTENCE_ROWS = 3, LEAST_CHART_ROWS = 7 };

static const char *const curve_titles[] = {
	[CURVE_ALL_LINES] = "CovProfit, all lines",   [CURVE_CHANGED] = "CovProfit, changed code",
	[CURVE_EDITS] = "Changed statements reached", [CURVE_FAULTS] = "Faults found",
	[CURVE_PLANTED] = "Planted faults found",     [CURVE_UNITS] = "Units covered",
};

/* The caller frees it. */
static char *title_of(const struct app *app, enum curve_kind curve)
{
	const struct comparison *comparison = app->comparison;
	bool is_estimate =
		comparison && comparison->pair->estimate.test_count && !curve_counts_faults(curve);

	if (app_has_matrices(app) && !curve_counts_faults(curve))
		return xstrdup("CovProfit, all items");
	return xformat("%s%s", curve_titles[curve],
		       !is_estimate			    ? ""
		       : comparison->pair->coverage.present ? ", in part estimated"
							    : ", estimated");
}

/* Why the curves have nothing to show. The caller frees it. */
static char *explain_emptiness(const struct app *app)
{
	const struct pair *pair = app->comparison->pair;
	struct short_text key = app_key(app, "chart-curve");

	if (!pair_has_reach(pair))
		return xformat(
			"No coverage for this pair, and no test code to estimate it from. Type\n"
			"  sooner collect --at %s\n"
			"or, with a report at hand,\n"
			"  sooner import --at %s FILE\n"
			"and then press %s here.",
			pair->range.from.name, pair->range.from.name, app_key(app, "reload").text);
	if (app->comparison->curve == CURVE_ALL_LINES || app->comparison->curve == CURVE_UNITS)
		return xstrdup(pair->coverage.present
				       ? "No test covers any line."
				       : "The source shows no way from a test to other code.");
	return xformat("%s\n\n%s shows the next curve.",
		       pair->coverage.present
			       ? "No test covers the changed code."
			       : "No test is estimated to reach changed production code.",
		       key.text);
}

static void add_series(struct chart *chart, struct series *all, struct app *app,
		       const struct strategy_result *result)
{
	if (!result->label || result->lacks || !(result->curve.total > 0))
		return;
	if (result == app_lead(app))
		chart->focus = chart->series_count;
	all[chart->series_count++] = comparison_series(app->comparison, result, app->by_time);
}

static void set_axes(struct chart *chart, struct app *app)
{
	const struct compare_state *state = compare_state(app);
	const struct suite *suite = &app->comparison->pair->suite;
	const struct strategy_result *lead = app_lead(app);

	chart->y = (struct axis){ .unit = AXIS_SHARE, .most = 1 };
	chart->x = app->by_time ? (struct axis){ AXIS_SECONDS, 0, suite->total_seconds, "time" }
				: (struct axis){ AXIS_COUNT, 0, (double)suite->count, "tests" };
	chart->zoom = state->zoom;
	chart->has_cursor = !lead->lacks;
	if (chart->has_cursor)
		chart->cursor = app->by_time ? lead->elapsed[state->rows.cursor]
					     : (double)state->rows.cursor + 1;
	chart->summary_title = comparison_score_name(app->comparison, app->by_time);
}

/* all is room for the series of every result, and of a learner's order. */
static struct chart make_chart(struct app *app, struct series *all)
{
	const struct compare_state *state = compare_state(app);
	const struct comparison *comparison = app->comparison;
	struct chart chart = { .series = all };

	if (!comparison)
		return chart;
	chart.frees_corner = !curve_counts_faults(comparison->curve);
	for (size_t i = 0; i < comparison->result_count; i++)
		add_series(&chart, all, app, &comparison->results[i]);
	if (chart.series_count && state->shows_difference)
		chart.baseline =
			&all[chart.series_count - 1 - state->baseline % chart.series_count];
	add_series(&chart, all, app, &comparison->own);
	if (chart.series_count)
		set_axes(&chart, app);
	return chart;
}

void compare_export_chart(struct app *app)
{
	struct series all[MOST_STRATEGIES + 1];
	struct chart chart = make_chart(app, all);

	if (!chart.series_count) {
		app_say(app, "There is no curve to export.");
		return;
	}

	char *title = title_of(app, app->comparison->curve);

	chart_export(app, &chart, title);
	free(title);
}

static void draw_title(const struct panel *panel, const struct chart *chart, const struct app *app,
		       enum curve_kind curve)
{
	char *name = title_of(app, curve);
	struct buffer title = { 0 };

	buffer_puts(&title, name);
	free(name);
	if (chart->baseline)
		buffer_printf(&title, ", minus %c", chart->baseline->letter);
	if (chart->zoom)
		buffer_printf(&title, " %s%d", glyph("×", "x"), 1 << chart->zoom);
	panel_title(panel, STYLE_PLAIN, "%s", title.data);
	buffer_release(&title);
}

/* Takes the rows that it needs off the top of the area. */
static void draw_sentence(struct app *app, struct rect *area)
{
	struct rect text = rect_inset(*area, 0, 1);
	struct buffer sentence = { 0 };

	text.height = MIN(MOST_SENTENCE_ROWS, area->height - LEAST_CHART_ROWS);
	compare_describe_chart(&sentence, app, text.width, text.height);
	if (sentence.length)
		rect_take_top(area, draw_paragraph(text, STYLE_PLAIN, sentence.data));
	buffer_release(&sentence);
}

void compare_draw_chart(struct app *app, const struct panel *unopened)
{
	const struct comparison *comparison = app->comparison;
	struct series all[MOST_STRATEGIES + 1];
	struct chart chart = make_chart(app, all);
	struct panel panel = *unopened;
	enum curve_kind asked =
		comparison ? pair_curve_for(comparison->pair, app->curve) : CURVE_CHANGED;

	panel_open(&panel);
	if (chart.series_count) {
		struct rect area = panel.inside;

		draw_sentence(app, &area);
		chart_draw(&chart, area);
	} else if (comparison && comparison->pair->depth != PAIR_CHURN &&
		   (comparison->curve == asked || !pair_has_reach(comparison->pair))) {
		char *why = explain_emptiness(app);

		draw_notice(panel.inside, why);
		free(why);
	}
	draw_title(&panel, &chart, app,
		   comparison && chart.series_count ? comparison->curve : asked);

	struct pen footer = panel_footer(&panel);

	app_draw_hints(app, &footer,
		       "chart-curve chart-time chart-zoom-in,chart-zoom-out chart-difference");
	if (kernel_is_used(app))
		app_draw_hints(app, &footer, "kernel");
	if (comparison && !comparison->pair->mutant_count && app->top && !app->hides_verdicts)
		app_draw_hints(app, &footer, "mutate");
}
