/* The header, which sums up all cycles, and the status line, which sums up the selected one. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { COMMIT_DIGITS = 7 };

void history_draw_header(struct app *app, struct pen *pen)
{
	const struct history_view *state = history_state(app);

	if (!state->past)
		return;
	pen_printf(pen, STYLE_BOLD, "%zu", state->cycles.count);
	pen_printf(pen, STYLE_PLAIN, " cycle%s", plural(state->cycles.count));
	if (state->budget.kind != BUDGET_NONE)
		pen_printf(pen, STYLE_BOLD, "  budget %s", budget_text(state->budget).text);
	pen_count(pen, STYLE_BAD, state->past->failing_count, "failing");
	pen_count(pen, STYLE_PLAIN, state->tests.count, state->tests.count == 1 ? "test" : "tests");
	if (state->changes.wanted && state->changes.wanted != state->changes.replayed)
		pen_printf(pen, STYLE_WARN, "  changes not replayed yet");
	else if (state->changes.wanted)
		pen_count(pen, STYLE_PLAIN, state->changes.found_count, "with change");
	if (state->past->untimed_runs)
		pen_count(pen, STYLE_WARN, state->past->untimed_runs,
			  state->past->untimed_runs == 1 ? "untimed run" : "untimed runs");
	if (state->changes.wanted && state->changes.wanted == state->changes.replayed &&
	    state->changes.estimated_count)
		pen_count(pen, STYLE_WARN, state->changes.estimated_count, "with estimated reach");
}

static void draw_date(struct pen *pen, double started)
{
	time_t seconds = fabs(started) < 1e12 ? (time_t)started : 0;
	struct short_text date;
	struct tm parts;

	if (seconds && localtime_r(&seconds, &parts) &&
	    strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M", &parts) &&
	    pen_room(pen) >= (int)strlen(date.text) + 2)
		pen_printf(pen, STYLE_PLAIN, "  %s", date.text);
}

void history_draw_status(struct app *app, struct pen *pen)
{
	const struct history_view *state = history_state(app);

	if (!state->past)
		return;

	const struct cycle *cycle = &state->past->history.cycles[state->cycles.cursor];
	const struct cycle_total *total = &state->past->totals[state->cycles.cursor];

	struct short_text number;

	snprintf(number.text, sizeof number.text, "%zu", state->cycles.cursor + 1);
	pen_printf(pen, STYLE_BOLD, "Cycle %s", number.text);
	if (strcmp(number.text, cycle->name) != 0) {
		pen_put(pen, STYLE_PLAIN, ", ");
		pen_field(pen, STYLE_PLAIN, cycle->name,
			  MIN((int)text_width(cycle->name), pen_room(pen) / 3), ALIGN_LEFT);
	}
	pen_put(pen, STYLE_PLAIN, ": ");
	pen_printf(pen, total->failures ? STYLE_BAD | STYLE_BOLD : STYLE_PLAIN, "%zu",
		   total->failures);
	pen_printf(pen, STYLE_PLAIN, " of %zu failed", total->runs);
	if (total->seconds > 0)
		pen_printf(pen, STYLE_PLAIN, " in %s", duration_text(total->seconds).text);
	draw_date(pen, cycle->started);
	if (cycle->commit && pen_room(pen) >= COMMIT_DIGITS + 2)
		pen_printf(pen, STYLE_PLAIN, "  %.*s", COMMIT_DIGITS, cycle->commit);
}
