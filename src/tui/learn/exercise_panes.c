/* The exercise's panes: the task and the score, the tests, and the race with the strategies. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_CHART_TESTS = 8 };

static const struct goal {
	const char *title, *task, *gain;
	const char *column; /* how much of it each test has; NULL if that is a verdict */
} goals[CURVE_KIND_COUNT] = {
	[CURVE_ALL_LINES] = { "Lines covered", "Cover the most lines with the fewest tests",
			      "of the lines", "lines" },
	[CURVE_CHANGED] = { "Lines of changed code covered",
			    "Cover the changed code with the fewest tests", "of the changed code" },
	[CURVE_EDITS] = { "Changes reached", "Reach every change with the fewest tests",
			  "of the changes", "changes" },
	[CURVE_FAULTS] = { "Faults found", "Put the tests that fail first", "of the faults" },
	[CURVE_PLANTED] = { "Planted faults found", "Put the tests that find planted faults first",
			    "of the planted faults" },
	[CURVE_UNITS] = { "Units covered", "Cover the most units with the fewest tests",
			  "of the units", "units" },
};

static struct exercise *exercise_of(struct app *app)
{
	return &learn_state(app)->exercise;
}

static bool has_curve(const struct strategy_result *result)
{
	return result->label && !result->lacks && result->curve.total > 0;
}

/* The picks that the comparison's own curve has taken in; 0 if it has no such curve. */
static size_t charted_picks(struct app *app)
{
	const struct strategy_result *own = &app->comparison->own;

	return has_curve(own) ? MIN(exercise_of(app)->picks.count, own->curve.count) : 0;
}

/* How an order is judged: once scored by its area, to the legend's digits; else after the picks. */
static double standing_of(const struct strategy_result *result, size_t picks, bool is_scored)
{
	return is_scored ? round(1000 * result->curve.area) / 1000 : result->curve.share[picks - 1];
}

/* Names the strategies that are behind the learner (side -1) or ahead (1). */
static void put_strategies_standing(struct buffer *out, struct app *app, int side,
				    const char *opening)
{
	const struct comparison *comparison = app->comparison;
	bool is_scored = exercise_of(app)->is_scored;
	size_t picks = charted_picks(app);
	size_t named = 0;

	for (size_t i = 0; i < comparison->result_count; i++) {
		const struct strategy_result *result = &comparison->results[i];
		double lead = has_curve(result)
				      ? standing_of(result, picks, is_scored) -
						standing_of(&comparison->own, picks, is_scored)
				      : NAN;

		if (side ? lead * side > 1e-9 : fabs(lead) <= 1e-9)
			buffer_printf(out, "%s%s", named++ ? ", " : opening, result->label);
	}
	if (named)
		buffer_putc(out, '.');
}

static void draw_picks(const struct exercise *exercise, struct pen pen)
{
	bool fits = true;

	for (size_t i = 0; fits && i < exercise->picks.count; i++) {
		struct grid_cell name = { 0 };

		cell_put_test(&name, exercise->picks.items[i]);
		fits = digits_of(i + 1) + (int)text_width(buffer_text(&name.text)) + 3 <=
		       pen_room(&pen);
		if (fits) {
			pen_printf(&pen, STYLE_BOLD, " %zu", i + 1);
			pen_printf(&pen, STYLE_PLAIN, " %s ", buffer_text(&name.text));
		}
		cell_release(&name);
	}
}

static void put_standing(struct buffer *out, struct app *app, size_t picks)
{
	const struct comparison *comparison = app->comparison;
	const struct strategy_result *own = &comparison->own;

	if (exercise_of(app)->is_scored) {
		buffer_printf(out, "Your %s is %.3f", comparison_score_name(comparison, false),
			      own->curve.area);
		if (curve_counts_faults(comparison->curve))
			buffer_printf(out, ", with the first fault at test %zu",
				      curve_first_gain(&own->curve) + 1);
		buffer_putc(out, '.');
	} else {
		buffer_printf(out, "After %zu test%s", picks, plural(picks));
		if (comparison->pair->suite.timed_count)
			buffer_printf(out, " and %s", duration_text(own->elapsed[picks - 1]).text);
		buffer_printf(out, " you have %s%.1f%% %s.",
			      comparison->pair->estimate.test_count ? "~" : "",
			      100 * own->curve.share[picks - 1], goals[comparison->curve].gain);
	}
	put_strategies_standing(out, app, -1, " Ahead of ");
	put_strategies_standing(out, app, 0, " Level with ");
	put_strategies_standing(out, app, 1, " Behind ");
}

void exercise_draw_task(struct app *app, const struct panel *panel)
{
	const struct exercise *exercise = exercise_of(app);
	const struct pair *pair = exercise_pair(app);
	size_t picks = app->comparison ? charted_picks(app) : 0;
	struct buffer text = { 0 };

	panel_title(panel, STYLE_PLAIN, "%s%s",
		    pair ? goals[pair_curve_for(pair, app->curve)].task : "Exercise",
		    exercise->is_practice ? " (practice)" : "");
	if (picks)
		put_standing(&text, app, picks);
	else if (exercise->picks.count)
		buffer_printf(&text, "You have picked %zu test%s.", exercise->picks.count,
			      plural(exercise->picks.count));
	else
		buffer_printf(&text,
			      "Which tests would you run first? %s picks one, or puts it back; the "
			      "rest follow as listed.",
			      app_key(app, "open").text);
	if (!picks && exercise->runs_picks)
		buffer_puts(&text, " A pick shows its verdict.");
	else if (!picks && !exercise->is_scored)
		buffer_printf(&text, " Verdicts stay hidden until %s scores your order.",
			      app_key(app, "exercise-score").text);
	draw_paragraph(rect_inset(panel->inside, 0, 1), STYLE_PLAIN, text.data);
	buffer_release(&text);
	draw_picks(exercise, panel_footer(panel));
}

enum { COLUMN_PLACE, COLUMN_MARK, COLUMN_NAME, COLUMN_GAIN, COLUMN_TIME };

struct test_table {
	const struct exercise *exercise;
	const struct pair *pair;
	enum curve_kind curve; /* the chart's */
};

/* How much of what the chart counts the test has on its own. */
static size_t gain_of(const struct pair *pair, uint32_t test, enum curve_kind curve)
{
	size_t count = 0;

	if (curve == CURVE_ALL_LINES)
		return pair->suite.lines[test];
	if (curve == CURVE_UNITS)
		return sparse_row_size(&pair->estimate.counts.all_units, test);
	for (size_t i = 0; i < sparse_row_size(&pair->test_edits, test); i++)
		count += !pair->is_test_code
				  [pair->churn->edits[sparse_row(&pair->test_edits, test)[i]].unit];
	return count + pair_estimated_edits(pair, test);
}

static size_t faults_found_by(const struct sparse_matrix *faults, uint32_t test)
{
	size_t count = 0;

	for (size_t cell = 0; cell < sparse_cell_count(faults); cell++)
		count += faults->items[cell] == test;
	return count;
}

static void fill_gain(struct grid_cell *cell, const struct test_table *table, uint32_t test)
{
	const struct pair *pair = table->pair;
	bool is_estimated = pair->estimate.is_estimated[test] && table->curve != CURVE_ALL_LINES;

	if (curve_counts_faults(table->curve))
		buffer_printf(&cell->text, "%zu",
			      faults_found_by(table->curve == CURVE_FAULTS ? &pair->faults
									   : &pair->planted_faults,
					      test));
	else if (is_estimated || pair->suite.flags[test] & TEST_MEASURED)
		buffer_printf(&cell->text, "%s%zu", is_estimated ? "~" : "",
			      gain_of(pair, test, table->curve));
	else
		buffer_puts(&cell->text, "?");
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t test, size_t column)
{
	const struct test_table *table = data;
	const struct exercise *exercise = table->exercise;
	const struct suite *suite = &table->pair->suite;
	size_t place = exercise_place_of(exercise, suite->names[test]);
	bool has_place = place != NO_INDEX;
	bool shows_failure = suite->flags[test] & TEST_FAILS &&
			     (exercise->is_scored || (has_place && exercise->runs_picks));

	cell->style = (shows_failure ? STYLE_BAD : 0) | (has_place ? STYLE_BOLD : 0);
	if (column == COLUMN_PLACE && has_place)
		buffer_printf(&cell->text, "%zu", place + 1);
	else if (column == COLUMN_MARK)
		buffer_puts(&cell->text, shows_failure ? glyph("✗", "x") : "");
	else if (column == COLUMN_NAME)
		cell_put_test(cell, suite->names[test]);
	else if (column == COLUMN_GAIN)
		fill_gain(cell, table, (uint32_t)test);
	else if (column == COLUMN_TIME)
		buffer_puts(
			&cell->text,
			duration_text(suite->flags[test] & TEST_TIMED ? suite->seconds[test] : NAN)
				.text);
}

void exercise_draw_tests(struct app *app, const struct panel *panel)
{
	struct exercise *exercise = exercise_of(app);

	panel_title(panel, STYLE_PLAIN, "Tests");
	if (app_draw_missing(app, panel->inside))
		return;

	struct test_table table = { exercise, exercise_pair(app), app->comparison->curve };
	const char *gain = curve_counts_faults(table.curve) ? "faults" : goals[table.curve].column;
	struct grid_column columns[] = {
		[COLUMN_PLACE] = { "#", digits_of(exercise->picks.count), .align = ALIGN_RIGHT },
		[COLUMN_MARK] = { "", 1 },
		[COLUMN_NAME] = { "test", 16, .grows = true },
		[COLUMN_GAIN] = { gain,
				  gain && pair_has_reach(table.pair) ? (int)text_width(gain) : 0,
				  .align = ALIGN_RIGHT, .minor = 1 },
		[COLUMN_TIME] = { "time", table.pair->suite.timed_count ? 7 : 0,
				  .align = ALIGN_RIGHT, .minor = 2 },
	};

	grid_draw(&(struct grid){ columns, COUNT_OF(columns), true, fill_cell, &table },
		  &exercise->list, panel->inside, panel->is_focused);

	struct pen footer = panel_footer(panel);

	app_draw_hints(app, &footer,
		       exercise->is_scored ? "exercise-clear find" : "exercise-score find");
}

/*
 * The first count points of a strategy's curve. Until the score, the legend shows its value after
 * the learner's last pick, since the learner has ordered no more than that.
 */
static struct series start_of(struct app *app, const struct strategy_result *result, size_t count)
{
	struct series series = comparison_series(app->comparison, result, false);
	size_t picks = charted_picks(app);

	if (!exercise_of(app)->is_scored) {
		series.count = count;
		series.summary = picks ? result->curve.share[picks - 1] : NAN;
	}
	return series;
}

static void draw_no_curve(struct app *app, struct rect area)
{
	const struct pair *pair = app->comparison->pair;
	char *why =
		pair_has_reach(pair) || !app->top
			? xformat("There is nothing of the kind to gain here. %s takes the next "
				  "goal.",
				  app_key(app, "exercise-goal").text)
			: xformat("Nothing is known of what the tests reach. 'sooner collect --at "
				  "%s' would measure it.",
				  pair->range.from.name);

	draw_notice(area, why);
	free(why);
}

void exercise_draw_chart(struct app *app, const struct panel *panel)
{
	const struct comparison *comparison = app->comparison;
	struct series all[MOST_STRATEGIES + 1];

	if (!comparison)
		return;

	bool is_scored = exercise_of(app)->is_scored;
	size_t picks = charted_picks(app), count = comparison->pair->suite.count;
	size_t span = is_scored ? count : MIN(MAX(LEAST_CHART_TESTS, picks + 2), count);
	struct chart chart = { .series = all,
			       .x = { AXIS_COUNT, 0, (double)span, "tests" },
			       .y = { .unit = AXIS_SHARE, .most = 1 },
			       .summary_title = is_scored ? comparison_score_name(comparison, false)
							  : "so far" };

	panel_title(panel, STYLE_PLAIN, "%s%s", goals[comparison->curve].title,
		    curve_counts_faults(app->curve) && !curve_counts_faults(comparison->curve)
			    ? ", as a guide"
			    : "");
	if (picks)
		all[chart.series_count++] = start_of(app, &comparison->own, picks);
	for (size_t i = 0; i < comparison->result_count; i++)
		if (has_curve(&comparison->results[i]))
			all[chart.series_count++] = start_of(app, &comparison->results[i], span);
	if (chart.series_count)
		chart_draw(&chart, panel->inside);
	else if (comparison->pair->depth == PAIR_WHOLE)
		draw_no_curve(app, panel->inside);

	struct pen footer = panel_footer(panel);

	app_draw_hints(app, &footer, "exercise-goal learn-export strategies");
}
