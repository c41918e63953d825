/* Triage's chart of what each budget gains. */
#include "config.h"

#include "view.h"

#include "tui/app/chart_export.h"

#include <math.h>
#include <stdlib.h>

enum { REACHED, CAUGHT, ESTIMATED, CURVE_COUNT };

/* A point for each step, and one for the budget in force, so that the legend agrees with it. */
struct gain_curves {
	double seconds[BUDGET_STEPS + 1], shares[CURVE_COUNT][BUDGET_STEPS + 1];
	size_t count;
	struct series series[CURVE_COUNT];
	struct chart chart;
};

static void add_point(struct gain_curves *gains, double seconds, double reached, double caught,
		      double estimated)
{
	gains->seconds[gains->count] = seconds;
	gains->shares[REACHED][gains->count] = reached;
	gains->shares[ESTIMATED][gains->count] = estimated;
	gains->shares[CAUGHT][gains->count++] = caught;
}

static void add_series(struct gain_curves *gains, size_t curve, const char *label)
{
	gains->series[gains->chart.series_count++] = (struct series){
		.letter = "RCE"[curve],
		.style = style_of_series(curve),
		.label = label,
		.x = gains->seconds,
		.y = gains->shares[curve],
		.count = gains->count,
		.summary = NAN,
	};
}

/*
 * Where the time axis ends. Most gains come early, so the axis is halved as long as every rise of
 * the curves, and the budget, stay in view.
 */
static double axis_end_seconds(const struct gain_curves *gains)
{
	enum { MOST_HALVINGS = 4 };
	double needed = gains->chart.cursor, end = gains->chart.x.most;

	for (size_t i = 1; i < gains->count; i++)
		for (size_t curve = 0; curve < CURVE_COUNT; curve++)
			if (gains->shares[curve][i] != gains->shares[curve][i - 1])
				needed = MAX(needed, gains->seconds[i]);
	for (int i = 0; i < MOST_HALVINGS && needed < end / 2; i++)
		end /= 2;
	return end;
}

static void trace_gains(struct gain_curves *gains, const struct triage_state *state)
{
	const struct triage *triage = &state->triage;
	size_t reachable = triage->selection.reachable_edits, backtest = state->backtest.count;
	double total = state->plan.candidates.costs.total_seconds,
	       share = triage_budget_share(triage);
	struct estimated_edits estimated =
		estimated_edits_of(state->plan.comparison->pair, triage->selection.selected);
	bool is_time = isfinite(budget_seconds(triage->budget, total));

	*gains = (struct gain_curves){ .chart = { .series = gains->series,
						  .x = { AXIS_SECONDS, 0, total, "budget" },
						  .y = { .unit = AXIS_SHARE, .most = 1 },
						  .has_cursor = is_time,
						  .cursor = share * total } };
	for (size_t i = 0; i < BUDGET_STEPS; i++) {
		if (is_time && i && budget_steps[i - 1] < share && share < budget_steps[i])
			add_point(gains, share * total,
				  (double)triage->selection.reached_edits /
					  (double)MAX(reachable, 1),
				  (double)triage->caught.runs / (double)MAX(backtest, 1),
				  (double)estimated.reached / (double)MAX(estimated.reachable, 1));
		add_point(gains, budget_steps[i] * total, state->plan.reached[i],
			  state->backtest.caught[i], state->plan.estimated[i]);
	}
	gains->chart.x.most = axis_end_seconds(gains);
	if (reachable)
		add_series(gains, REACHED, "changes reached");
	if (backtest)
		add_series(gains, CAUGHT, "failing runs caught");
	if (estimated.reachable)
		add_series(gains, ESTIMATED, "~changes, estimated");
}

/* One row of a bar for each budget. Those within the budget in force are coloured. */
static void draw_bars(struct pen pen, const struct chart *chart, const struct series *series,
		      int rows_below, int rows)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

	for (int col = 0, cols = pen_room(&pen); col < cols; col++) {
		double seconds = chart->x.most * (col + 1) / cols;
		int height = (int)(series_value_at(series, seconds) * rows * 8) - rows_below * 8;
		int eighths = CLAMP(height, 0, 8);

		pen_put(&pen, seconds <= chart->cursor ? series->style : STYLE_DIM,
			glyph(blocks[eighths], eighths > 4 ? "#"
					       : eighths   ? "."
							   : " "));
	}
}

/* For a pane too low for axes and a legend. */
static void draw_sparklines(const struct chart *chart, struct rect area)
{
	struct pen axis = pen_at(rect_take_bottom(&area, 1), 0);
	int rows = MAX(area.height / (int)chart->series_count - 1, 1);

	for (size_t i = 0; i < chart->series_count; i++) {
		struct pen label = pen_at(rect_take_top(&area, 1), 0);

		pen_put(&label, chart->series[i].style | STYLE_BOLD, chart->series[i].label);
		for (int row = rows; row--;)
			draw_bars(pen_at(rect_take_top(&area, 1), 0), chart, &chart->series[i], row,
				  rows);
	}

	struct pen mark = axis;

	mark.x += (int)fmax(ceil(chart->cursor / chart->x.most * pen_room(&axis)) - 1, 0);
	pen_put(&axis, STYLE_PLAIN, "0");
	pen_field(&axis, STYLE_PLAIN, duration_text(chart->x.most).text, pen_room(&axis),
		  ALIGN_RIGHT);
	if (mark.x < axis.end - (int)text_width(duration_text(chart->x.most).text))
		pen_put(&mark, STYLE_ACCENT | STYLE_BOLD, glyph("▲", "^"));
}

void triage_draw_chart(struct app *app, const struct panel *panel)
{
	enum { LEAST_PLOT_ROWS = 9 };
	const struct triage_state *state = triage_state(app);
	struct pen footer = panel_footer(panel);
	struct gain_curves gains;

	panel_title(panel, STYLE_PLAIN, "Gain by budget");
	if (!state->plan.comparison)
		return;
	trace_gains(&gains, state);
	if (!gains.chart.series_count) {
		draw_notice(panel->inside, "No reachable change and no failing run to chart.");
		return;
	}
	if (panel->inside.height < LEAST_PLOT_ROWS)
		draw_sparklines(&gains.chart, rect_inset(panel->inside, 0, 1));
	else
		chart_draw(&gains.chart, panel->inside);
	app_draw_hints(app, &footer, "gain-export");
}

void triage_export_chart(struct app *app)
{
	const struct triage_state *state = triage_state(app);
	struct gain_curves gains;

	if (!triage_is_settled(app))
		return;

	char *title = xformat("Gain by budget: %s..%s, by %s", app->range.from.name,
			      app->range.to.name, state->plan.ranking.strategy->name);

	trace_gains(&gains, state);
	chart_export(app, &gains.chart, title);
	free(title);
}
