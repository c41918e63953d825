/* The exercise: the learner picks the first few tests, and races the strategies. */
#include "config.h"

#include "tui/compare/view.h"
#include "view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_CHART_TESTS = 8 };

static const struct goal {
	const char *title, *task, *gain;
} goals[] = {
	[CURVE_ALL_LINES] = { "Lines covered", "Cover the most lines with the fewest tests.",
			      "of the lines" },
	[CURVE_CHANGED] = { "Changed code covered", "Cover the changed code with the fewest tests.",
			    "of the changed code" },
	[CURVE_EDITS] = { "Changes reached", "Reach every change with the fewest tests.",
			  "of the changes" },
	[CURVE_FAULTS] = { "Faults found", "Find the failing tests; a verdict shows once you pick.",
			   "of the faults" },
	[CURVE_PLANTED] = { "Planted faults found",
			    "Find the planted faults with the fewest tests.",
			    "of the planted faults" },
};

static struct exercise *exercise_of(struct app *app)
{
	return &learn_state(app)->exercise;
}

/* NO_INDEX if the test is not among the picks. */
static size_t place_of(const struct exercise *exercise, const char *name)
{
	return text_find(name, (const char *const *)exercise->picks.items, exercise->picks.count);
}

static void publish(struct app *app)
{
	const struct exercise *exercise = exercise_of(app);

	app_set_own_order(app, exercise->picks.count ? "you" : NULL,
			  (struct text_list){ (const char *const *)exercise->picks.items,
					      exercise->picks.count });
}

void exercise_release(struct exercise *exercise)
{
	for (size_t i = 0; i < exercise->picks.count; i++)
		free(exercise->picks.items[i]);
	free(exercise->picks.items);
	*exercise = (struct exercise){ .list = exercise->list };
}

void exercise_follow(struct app *app, size_t count)
{
	struct exercise *exercise = exercise_of(app);
	const struct strategy_result *lead = compare_lead(app);

	exercise_release(exercise);
	for (size_t i = 0;
	     lead && !lead->lacks && i < MIN(count, app->comparison->pair->suite.count); i++)
		VEC_PUSH(exercise->picks,
			 xstrdup(app->comparison->pair->suite.names[lead->ranking.order[i]]));
	publish(app);
}

void exercise_toggle(struct app *app)
{
	struct exercise *exercise = exercise_of(app);

	if (!exercise->list.count)
		return;

	const char *name = app->comparison->pair->suite.names[exercise->list.cursor];
	size_t place = place_of(exercise, name);
	char **picks = exercise->picks.items;

	if (place == NO_INDEX) {
		VEC_PUSH(exercise->picks, xstrdup(name));
	} else {
		free(picks[place]);
		memmove(picks + place, picks + place + 1,
			(--exercise->picks.count - place) * sizeof *picks);
	}
	publish(app);
}

static bool is_picked(const struct exercise *exercise, const char *name)
{
	return place_of(exercise, name) != NO_INDEX;
}

size_t exercise_found(struct app *app)
{
	const struct suite *suite = app->comparison ? &app->comparison->pair->suite : NULL;
	size_t found = 0;

	for (size_t test = 0; suite && test < suite->count; test++)
		found += suite->flags[test] & TEST_FAILS &&
			 is_picked(exercise_of(app), suite->names[test]);
	return found;
}

void exercise_find(struct app *app, size_t count)
{
	struct exercise *exercise = exercise_of(app);
	const struct suite *suite = app->comparison ? &app->comparison->pair->suite : NULL;

	for (size_t test = 0; suite && test < suite->count; test++) {
		if (suite->flags[test] & TEST_FAILS && !is_picked(exercise, suite->names[test]) &&
		    exercise_found(app) < count) {
			VEC_PUSH(exercise->picks, xstrdup(suite->names[test]));
			exercise->list.cursor = test;
		}
	}
	publish(app);
}

void exercise_update(struct app *app, unsigned changes)
{
	struct exercise *exercise = exercise_of(app);
	const struct suite *suite = app->comparison ? &app->comparison->pair->suite : NULL;
	size_t kept = 0;

	list_set_count(&exercise->list, suite ? suite->count : 0);
	if (!suite || !(changes & (CHANGED_PAIR | CHANGED_SHOWN)))
		return;
	/* Another pair may lack some of the picks. */
	for (size_t i = 0; i < exercise->picks.count; i++) {
		char *pick = exercise->picks.items[i];

		if (text_find(pick, suite->names, suite->count) != NO_INDEX)
			exercise->picks.items[kept++] = pick;
		else
			free(pick);
	}
	exercise->picks.count = kept;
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

/* Names the strategies that are behind the learner (side -1) or ahead (1) after the picks. */
static void put_strategies_standing(struct buffer *out, const struct comparison *comparison,
				    size_t picks, int side, const char *opening)
{
	size_t named = 0;

	for (size_t i = 0; i < comparison->result_count; i++) {
		const struct strategy_result *result = &comparison->results[i];
		double lead = has_curve(result) ? result->curve.share[picks - 1] -
							  comparison->own.curve.share[picks - 1]
						: NAN;

		if (side ? lead * side > 1e-9 : fabs(lead) <= 1e-9)
			buffer_printf(out, "%s%s", named++ ? ", " : opening, result->label);
	}
	if (named)
		buffer_putc(out, '.');
}

static void draw_picks(const struct exercise *exercise, struct pen pen)
{
	for (size_t i = 0; i < exercise->picks.count; i++) {
		const char *name = exercise->picks.items[i];

		if (digits_of(i + 1) + (int)text_width(name) + 3 > pen_room(&pen))
			return;
		pen_printf(&pen, STYLE_BOLD, " %zu", i + 1);
		pen_printf(&pen, STYLE_PLAIN, " %s ", name);
	}
}

void exercise_draw_task(struct app *app, const struct panel *panel)
{
	const struct comparison *comparison = app->comparison;
	const struct goal *goal = &goals[comparison ? comparison->curve : app->curve];
	size_t picks = comparison ? charted_picks(app) : 0;
	struct buffer text = { 0 };

	panel_title(panel, STYLE_PLAIN, "%s", goal->task);
	if (picks) {
		buffer_printf(&text, "After %zu test%s and %s you have %.1f%% %s.", picks,
			      plural(picks), duration_text(comparison->own.elapsed[picks - 1]).text,
			      100 * comparison->own.curve.share[picks - 1], goal->gain);
		put_strategies_standing(&text, comparison, picks, -1, " Ahead of ");
		put_strategies_standing(&text, comparison, picks, 0, " Level with ");
		put_strategies_standing(&text, comparison, picks, 1, " Behind ");
	} else {
		buffer_printf(&text,
			      "Which tests would you run first? %s picks one, or puts it back. "
			      "Your curve grows beside those of the strategies.",
			      app_key(app, "open").text);
	}
	draw_paragraph(rect_inset(panel->inside, 0, 1), STYLE_PLAIN, text.data);
	buffer_release(&text);
	draw_picks(exercise_of(app), panel_footer(panel));
}

enum { COLUMN_PLACE, COLUMN_MARK, COLUMN_NAME, COLUMN_LINES, COLUMN_CHURN, COLUMN_TIME };

struct test_table {
	const struct exercise *exercise;
	const struct pair *pair;
};

static void fill_cell(struct grid_cell *cell, const void *data, size_t test, size_t column)
{
	const struct test_table *table = data;
	const struct suite *suite = &table->pair->suite;
	const struct unit_counts *counts = &table->pair->counts;
	size_t place = place_of(table->exercise, suite->names[test]);
	bool has_place = place != NO_INDEX;
	bool shows_failure = has_place && suite->flags[test] & TEST_FAILS;

	cell->style = shows_failure ? STYLE_BAD | STYLE_BOLD : has_place ? STYLE_BOLD : 0;
	if (column == COLUMN_PLACE) {
		if (has_place)
			buffer_printf(&cell->text, "%zu", place + 1);
	} else if (column == COLUMN_MARK) {
		buffer_puts(&cell->text, shows_failure ? glyph("✗", "x") : "");
	} else if (column == COLUMN_NAME) {
		cell_put_test(cell, suite->names[test]);
	} else if (!(suite->flags[test] & (column == COLUMN_TIME ? TEST_TIMED : TEST_MEASURED))) {
		buffer_puts(&cell->text, "?");
	} else if (column == COLUMN_TIME) {
		buffer_puts(&cell->text, duration_text(suite->seconds[test]).text);
	} else {
		buffer_printf(&cell->text, "%u",
			      column == COLUMN_LINES
				      ? suite->lines[test]
				      : counts->changed[test] + counts->deleted[test]);
	}
}

void exercise_draw_tests(struct app *app, const struct panel *panel)
{
	struct exercise *exercise = exercise_of(app);
	struct grid_column columns[] = {
		[COLUMN_PLACE] = { "#", digits_of(exercise->picks.count), .align = ALIGN_RIGHT },
		[COLUMN_MARK] = { "", 1 },
		[COLUMN_NAME] = { "test", 16, .grows = true },
		[COLUMN_LINES] = { "lines", 5, .align = ALIGN_RIGHT, .minor = 1 },
		[COLUMN_CHURN] = { "c+d", 3, .align = ALIGN_RIGHT, .minor = 2 },
		[COLUMN_TIME] = { "time", 7, .align = ALIGN_RIGHT, .minor = 3 },
	};

	panel_title(panel, STYLE_PLAIN, "Tests");
	if (app_draw_missing(app, panel->inside))
		return;

	struct test_table table = { exercise, app->comparison->pair };

	grid_draw(&(struct grid){ columns, COUNT_OF(columns), true, fill_cell, &table },
		  &exercise->list, panel->inside, panel->is_focused);
}

/*
 * The first count points of a strategy's curve. The legend shows its value after the learner's last
 * pick, since the learner has ordered no more than that.
 */
static struct series start_of(const struct comparison *comparison,
			      const struct strategy_result *result, size_t count, size_t picks)
{
	struct series series = comparison_series(comparison, result, false);

	series.count = count;
	series.summary = picks ? result->curve.share[picks - 1] : NAN;
	return series;
}

void exercise_draw_chart(struct app *app, const struct panel *panel)
{
	const struct comparison *comparison = app->comparison;
	struct series all[MOST_STRATEGIES + 1];

	panel_title(panel, STYLE_PLAIN, "%s",
		    goals[comparison ? comparison->curve : app->curve].title);
	if (!comparison)
		return;

	size_t picks = charted_picks(app);
	size_t span = MIN(MAX(LEAST_CHART_TESTS, picks + 2), comparison->pair->suite.count);
	struct chart chart = { .series = all,
			       .x = { AXIS_COUNT, 0, (double)span, "tests" },
			       .y = { .unit = AXIS_SHARE, .most = 1 },
			       .summary_title = "so far" };

	if (picks)
		all[chart.series_count++] = start_of(comparison, &comparison->own, picks, picks);
	for (size_t i = 0; i < comparison->result_count; i++)
		if (has_curve(&comparison->results[i]))
			all[chart.series_count++] =
				start_of(comparison, &comparison->results[i], span, picks);
	if (chart.series_count) {
		chart_draw(&chart, panel->inside);
		return;
	}

	char *why = xformat("This pair has nothing of the kind to gain. %s takes the next goal, "
			    "and %s an older pair.",
			    app_key(app, "exercise-goal").text, app_key(app, "pair-previous").text);

	draw_notice(panel->inside, why);
	free(why);
}
