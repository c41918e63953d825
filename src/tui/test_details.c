/* The pop-up about one test. */
#include "config.h"

#include "app.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_UNITS = 40 };

static void list_numbers(struct app *app, uint32_t test)
{
	const struct pair *pair = app->board->pair;
	const struct unit_counts *counts = &app->board->weighing->counts;
	uint8_t flags = pair->suite.flags[test];

	if (pair->has_verdicts && flags & TEST_FAILS)
		popup_item(app, "verdict", "fails on %s", pair->range.to.name);
	popup_item(app, "time", "%s%s", duration_text(pair->suite.seconds[test]).text,
		   flags & TEST_TIMED ? "" : " (a guess: it was never timed)");
	if (!(flags & TEST_MEASURED)) {
		popup_item(app, "coverage", "unknown%s",
			   flags & TEST_NEW ? ": the test is newer than the coverage" : "");
		return;
	}
	popup_item(app, "lines", "%u covered", pair->suite.lines[test]);
	popup_item(app, "c", "%u changed unit%s; %.2f by diversity", counts->changed[test],
		   plural(counts->changed[test]), counts->diversity[test]);
	popup_item(app, "d", "%u deleted", counts->deleted[test]);
	if (counts->unchanged)
		popup_item(app, "u", "%u unchanged", counts->unchanged[test]);
}

static void list_places(struct app *app, uint32_t test)
{
	const struct board *board = app->board;

	popup_heading(app, "Where it stands");
	for (size_t i = 0; i < board->lane_count; i++) {
		const struct lane *lane = &board->lanes[i];

		if (lane->lacks)
			continue;

		uint32_t position = lane->ranking.position[test];
		double score = lane->ranking.score[test];
		char *scored = isnan(score) ? xstrdup("") : xformat("; score %.4g", score);

		popup_item(app, lane->label, "%u of %zu, done after %s%s", position + 1,
			   board->pair->suite.count, duration_text(lane->elapsed[position]).text,
			   scored);
		free(scored);
	}
}

static void list_changes(struct app *app, uint32_t test)
{
	const struct pair *pair = app->board->pair;
	size_t count = pair->coverage.present ? incidence_size(&pair->test_units, test) : 0;

	if (count)
		popup_heading(app, "Changes that it covers, with their diversity");
	for (size_t i = 0; i < MIN(count, MOST_UNITS); i++) {
		uint32_t index = incidence_row(&pair->test_units, test)[i];
		const struct churn_unit *unit = &pair->churn->units[index];
		size_t tests = incidence_size(&pair->unit_tests, index);
		char *diversity =
			xformat("%.2f", app->board->weighing->weights.unit_diversity[index]);

		popup_item(app, unit->status == UNIT_DELETED ? "deleted" : diversity,
			   "%s, reached by %zu test%s", unit->name, tests, plural(tests));
		free(diversity);
	}
	if (count > MOST_UNITS)
		popup_item(app, "", "and %zu more", count - MOST_UNITS);
}

void test_details_open(struct app *app, uint32_t test)
{
	const char *name = app->board->pair->suite.names[test];

	app_select_test(app, name);
	popup_open(app, "Test");
	popup_heading(app, name);
	list_numbers(app, test);
	list_places(app, test);
	list_changes(app, test);
}
