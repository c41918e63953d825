/* The pop-up about one test. */
#include "config.h"

#include "app.h"

#include "sooner/explain.h"

#include <math.h>
#include <stdlib.h>

/* Lists why the strategy in front ranks the test where it does. */
static void list_reasons(struct app *app, uint32_t test)
{
	const struct comparison *comparison = app->comparison;
	const struct strategy_result *result = app_lead(app);
	struct arena arena = { 0 };

	if (comparison->pair->suite.flags[test] & TEST_FAILS)
		popup_item(app, "verdict", "fails on %s", comparison->pair->range.to.name);
	if (result->lacks)
		return;

	struct explanation explanation =
		explanation_of(&result->ranking, test, glyph(" → ", " -> "), &arena);

	for (size_t i = 0; i < explanation.count; i++)
		popup_item(app, i ? "" : "why", "%s", explanation.reasons[i].text);
	popup_item(app, result->label, "%s", explanation.formula);
	arena_release(&arena);
}

static void list_numbers(struct app *app, uint32_t test)
{
	const struct pair *pair = app->comparison->pair;
	const struct unit_counts *counts = &app->comparison->weighted->counts;

	if (!(pair->suite.flags[test] & TEST_MEASURED) && !pair->estimate.is_estimated[test])
		return;
	popup_heading(app, pair->estimate.is_estimated[test] ? "Units that it is estimated to reach"
							     : "Units that it covers");
	popup_item(app, "c", "%u changed unit%s; %.2f by diversity", counts->changed[test],
		   plural(counts->changed[test]), counts->diversity[test]);
	popup_item(app, "d", "%u deleted", counts->deleted[test]);
	if (counts->unchanged)
		popup_item(app, "u", "%u unchanged", counts->unchanged[test]);
}

static void list_places(struct app *app, uint32_t test)
{
	const struct comparison *comparison = app->comparison;

	popup_heading(app, "Where it stands");
	for (size_t i = 0; i < comparison->result_count; i++) {
		const struct strategy_result *result = &comparison->results[i];

		if (result->lacks)
			continue;

		uint32_t position = result->ranking.position[test];
		double score = result->ranking.score[test];
		char *scored = isnan(score) ? xstrdup("") : xformat("; score %.4g", score);

		popup_item(app, result->label, "%u of %zu, done after %s%s", position + 1,
			   comparison->pair->suite.count,
			   duration_text(result->elapsed[position]).text, scored);
		free(scored);
	}
}

void test_details_open(struct app *app, uint32_t test)
{
	const char *name = app->comparison->pair->suite.names[test];

	app_select_test(app, name);
	popup_open(app, "Test");
	popup_heading(app, name);
	list_reasons(app, test);
	list_places(app, test);
	list_numbers(app, test);
}
