/* Triage's slider with its figures. */
#include "config.h"

#include "view.h"

#include "sooner/planted.h"

#include <math.h>

#define LABEL " %-9s"

/* Below this width the sentences are shortened, so that no figure is cut off. */
enum { ROOMY_COLS = 76 };

static void draw_slider(struct pen pen, const struct triage *triage)
{
	struct short_text total =
		duration_text(triage->ranking->weighted->pair->suite.costs.total_seconds);
	int cols = pen_room(&pen) - (int)text_width(total.text) - 6;
	int filled = (int)round(triage_budget_share(triage) * cols);

	pen_put(&pen, STYLE_PLAIN, " 0 ");
	pen_repeat(&pen, STYLE_ACCENT | STYLE_BOLD, glyph("━", "="), filled);
	pen_put(&pen, STYLE_ACCENT | STYLE_BOLD, glyph("●", "O"));
	pen_repeat(&pen, STYLE_DIM, glyph("─", "-"), cols - filled);
	pen_printf(&pen, STYLE_PLAIN, " %s", total.text);
}

static void draw_selected(struct pen pen, const struct triage *triage)
{
	const struct pair *pair = triage->ranking->weighted->pair;
	const struct test_selection *selection = &triage->selection;
	size_t reached = selection->reached_edits, reachable = selection->reachable_edits;
	struct estimated_edits estimated = estimated_edits_of(pair, selection->selected);
	bool is_roomy = pen_room(&pen) >= ROOMY_COLS;

	pen_printf(&pen, STYLE_GOOD | STYLE_BOLD, LABEL, "Selected");
	pen_printf(&pen, STYLE_BOLD, "%zu", selection->count);
	pen_printf(&pen, STYLE_PLAIN, is_roomy ? " of %zu tests, " : " of %zu, ",
		   pair->suite.count);
	pen_put(&pen, STYLE_BOLD, duration_text(selection->seconds).text);
	if (reachable) {
		pen_put(&pen, STYLE_PLAIN, "; reaches ");
		pen_put(&pen, (reached < reachable ? STYLE_WARN : STYLE_GOOD) | STYLE_BOLD,
			percent_text((double)reached, (double)reachable).text);
		if (is_roomy)
			pen_printf(&pen, STYLE_PLAIN, " of %zu reachable change%s", reachable,
				   plural(reachable));
	} else if (estimated.reachable) {
		pen_printf(&pen, STYLE_WARN,
			   is_roomy ? "; changes reached, estimated: ~%zu of ~%zu"
				    : "; est. ~%zu of ~%zu",
			   estimated.reached, estimated.reachable);
	} else if (pair->churn->edit_count) {
		pen_put(&pen, STYLE_WARN,
			is_roomy ? "; no test is known to reach a change" : "; no known reach");
	}
}

static void draw_rest(struct pen pen, const struct triage *triage)
{
	const struct cover *cover = &triage->cover;
	struct left_out rest = triage_left_out(triage);
	bool is_roomy = pen_room(&pen) >= ROOMY_COLS;

	pen_printf(&pen, STYLE_WARN | STYLE_BOLD, LABEL, "Left out");
	pen_printf(&pen, STYLE_BOLD, "%zu", rest.count);
	pen_printf(&pen, STYLE_PLAIN, " test%s, %s", plural(rest.count),
		   duration_text(rest.seconds).text);
	if (!cover->count || !is_roomy)
		return;
	pen_put(&pen, STYLE_PLAIN, cover->is_exact ? "; " : "; at most ");
	pen_put(&pen, STYLE_BOLD, duration_text(cover->seconds).text);
	pen_put(&pen, STYLE_PLAIN, " can reach all reachable changes");
}

static void draw_history(struct pen pen, const struct triage_state *state)
{
	size_t count = state->backtest.count, caught = state->triage.caught.runs;
	bool is_roomy = pen_room(&pen) >= ROOMY_COLS;

	pen_printf(&pen, STYLE_ACCENT | STYLE_BOLD, LABEL, "History");
	if (state->backtest_job) {
		pen_put(&pen, STYLE_PLAIN, "replaying past failing runs...");
	} else if (state->backtest_problem) {
		pen_prose(&pen, STYLE_BAD, state->backtest_problem, pen_room(&pen));
	} else if (!count) {
		pen_put(&pen, STYLE_PLAIN, "no failing run to replay");
	} else {
		pen_printf(
			&pen, STYLE_PLAIN,
			is_roomy ? "on your last %zu failing run%s, this budget would have caught "
				 : "of %zu failing run%s, catches ",
			count, plural(count));
		pen_put(&pen, STYLE_BOLD, percent_text((double)caught, (double)count).text);
	}
}

static void draw_planted(struct pen pen, const struct triage *triage)
{
	struct planted_tally tally =
		planted_tally_of(triage->ranking->weighted->pair, triage->selection.selected);
	bool is_roomy = pen_room(&pen) >= ROOMY_COLS;

	pen_printf(&pen, STYLE_ACCENT | STYLE_BOLD, LABEL, "Planted");
	pen_put(&pen, STYLE_PLAIN, is_roomy ? "this selection finds " : "finds ");
	pen_printf(&pen, (tally.found < tally.count ? STYLE_WARN : STYLE_GOOD) | STYLE_BOLD,
		   "%zu of %zu", tally.found, tally.count);
	pen_printf(&pen, STYLE_PLAIN, " planted fault%s", plural(tally.count));
	if (is_roomy && tally.found < tally.count)
		pen_printf(&pen, STYLE_PLAIN, "; all tests find %zu", tally.found_by_suite);
}

/* What qualifies the figures goes in the bottom border, where there is always room. */
static void draw_caveats(struct pen pen, const struct triage_state *state)
{
	const char *path = state->triage.selection.rule_outcomes.whole_suite_for;

	if (path)
		pen_printf(&pen, STYLE_WARN | STYLE_BOLD, " %s calls for all tests ", path);
	if (state->backtest.partial)
		pen_printf(&pen, STYLE_WARN, " %zu past run%s partial ", state->backtest.partial,
			   plural(state->backtest.partial));
	if (state->backtest.without_change)
		pen_printf(&pen, STYLE_WARN, " %zu by history alone ",
			   state->backtest.without_change);
}

void triage_draw_budget(struct app *app, const struct panel *panel)
{
	const struct triage_state *state = triage_state(app);
	const struct triage *triage = &state->triage;
	struct pen footer = panel_footer(panel);
	double seconds = candidates_allowance(&state->plan.candidates, triage->budget);
	bool is_share = triage->ranking && triage->budget.kind == BUDGET_TIME_SHARE;

	panel_title(panel, STYLE_PLAIN, "Budget %s%s%s", budget_text(triage->budget).text,
		    is_share ? " = " : "", is_share ? duration_text(seconds).text : "");
	if (!triage->ranking)
		return;
	draw_slider(pen_at(panel->inside, 0), triage);
	draw_selected(pen_at(panel->inside, 1), triage);
	draw_rest(pen_at(panel->inside, 2), triage);
	draw_history(pen_at(panel->inside, 3), state);
	if (triage->ranking->weighted->pair->mutant_count)
		draw_planted(pen_at(panel->inside, 4), triage);
	draw_caveats(footer, state);
	if (!triage->selection.rule_outcomes.whole_suite_for && !state->backtest.partial &&
	    !state->backtest.without_change)
		app_draw_hints(app, &footer, "budget-less,budget-more budget confidence");
}

void triage_open_figures(struct app *app)
{
	const struct triage *triage = &triage_state(app)->triage;
	struct arena arena = { 0 };

	if (!triage_is_settled(app))
		return;

	struct triage_lines lines = triage_lines(triage, &arena);

	popup_open(app, arena_format(&arena, "Budget %s", budget_text(triage->budget).text));
	for (size_t i = 0; i < lines.count; i++)
		popup_item(app, lines.items[i].label, "%s", lines.items[i].text);
	if (triage->cover.count)
		popup_heading(app, "The tests of the least time");
	for (size_t i = 0; i < triage->cover.count; i++) {
		const struct suite *suite = &triage->ranking->weighted->pair->suite;
		uint32_t test = triage->cover.tests[i];

		popup_item(app, duration_text(suite->seconds[test]).text, "%s", suite->names[test]);
	}
	arena_release(&arena);
}
