/* The pop-up about one test. */
#include "config.h"

#include "app.h"

#include "sooner/explain.h"

#include <math.h>
#include <stdlib.h>

/* Under the strategy in front. */
static void list_reasons(struct app *app, uint32_t test)
{
	const struct board *board = app->board;
	const struct lane *lane = &board->lanes[app->lead < board->lane_count ? app->lead : 0];
	struct arena arena = { 0 };

	if (board->pair->suite.flags[test] & TEST_FAILS)
		popup_item(app, "verdict", "fails on %s", board->pair->range.to.name);
	if (lane->lacks)
		return;

	struct explanation explanation = explanation_of(&lane->ranking, test, &arena);

	for (size_t i = 0; i < explanation.count; i++)
		popup_item(app, i ? "" : "why", "%s", explanation.reasons[i].text);
	popup_item(app, lane->label, "%s", explanation.formula);
	arena_release(&arena);
}

static void list_numbers(struct app *app, uint32_t test)
{
	const struct pair *pair = app->board->pair;
	const struct unit_counts *counts = &app->board->weighing->counts;

	if (!(pair->suite.flags[test] & TEST_MEASURED))
		return;
	popup_heading(app, "Units that it covers");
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

void test_details_open(struct app *app, uint32_t test)
{
	const char *name = app->board->pair->suite.names[test];

	app_select_test(app, name);
	popup_open(app, "Test");
	popup_heading(app, name);
	list_reasons(app, test);
	list_places(app, test);
	list_numbers(app, test);
}
