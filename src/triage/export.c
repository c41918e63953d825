#include "config.h"

#include "sooner/export.h"

#include "sooner/planted.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void export_ids(struct buffer *out, const char *const *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strpbrk(tests[i], "\r\n"))
			text_printable(out, tests[i]);
		else
			buffer_puts(out, tests[i]);
		buffer_putc(out, '\n');
	}
}

static struct text_list names_where(const struct ranking *ranking, const bool *marks, bool wanted,
				    struct arena *arena)
{
	const struct suite *suite = &ranking->weighted->pair->suite;
	const char **names = arena_array(arena, suite->count, sizeof *names);
	size_t count = 0;

	for (size_t i = 0; i < suite->count; i++)
		if (marks[ranking->order[i]] == wanted)
			names[count++] = suite->names[ranking->order[i]];
	return (struct text_list){ names, count };
}

struct text_list triage_names(const struct triage *triage, bool selected, struct arena *arena)
{
	return names_where(triage->ranking, triage->selection.selected, selected, arena);
}

struct text_list triage_cover_names(const struct triage *triage, struct arena *arena)
{
	bool *marks = arena_array(arena, triage->ranking->input.test_count, sizeof *marks);

	for (size_t i = 0; i < triage->cover.count; i++)
		marks[triage->cover.tests[i]] = true;
	return names_where(triage->ranking, marks, true, arena);
}

struct short_text percent_text(double part, double whole)
{
	struct short_text out;
	double percent = whole > 0 ? round(100 * part / whole) : 0;

	if (percent == 100 && part < whole * (1 - 1e-9))
		percent = 99;
	snprintf(out.text, sizeof out.text, percent == 0 && part > 0 ? "<1%%" : "%.0f%%", percent);
	return out;
}

struct left_out triage_left_out(const struct triage *triage)
{
	const struct pair *pair = triage->ranking->weighted->pair;
	const struct test_selection *selection = &triage->selection;
	struct left_out rest = { .edits = selection->reachable_edits - selection->reached_edits };

	for (size_t test = 0; test < pair->suite.count; test++) {
		if (selection->selected[test])
			continue;
		rest.count++;
		rest.reaching += sparse_row_size(&pair->test_changes, test) > 0;
	}
	rest.seconds =
		rest.count ? MAX(pair->suite.costs.total_seconds - selection->seconds, 0) : 0;
	return rest;
}

static const char *selected_line(const struct triage *triage, struct arena *arena)
{
	const struct pair *pair = triage->ranking->weighted->pair;
	const struct test_selection *selection = &triage->selection;
	size_t reached = selection->reached_edits, reachable = selection->reachable_edits;
	size_t edits = pair->change_tests.row_count;
	struct buffer line = { 0 };

	buffer_printf(&line, "%zu of %zu test%s, %s of %s (%s)", selection->count,
		      pair->suite.count, plural(pair->suite.count),
		      duration_text(selection->seconds).text,
		      duration_text(pair->suite.costs.total_seconds).text,
		      percent_text(selection->seconds, pair->suite.costs.total_seconds).text);
	if (selection->count && pair->suite.costs.startup_seconds * 20 > selection->seconds)
		buffer_printf(&line, ", with %s to start",
			      duration_text(pair->suite.costs.startup_seconds).text);
	if (reachable)
		buffer_printf(&line, "; reaches %zu of %zu reachable change%s (%s)", reached,
			      reachable, plural(reachable),
			      percent_text((double)reached, (double)reachable).text);
	if (reachable && reachable < edits)
		buffer_printf(&line, ", %s of all %zu",
			      percent_text((double)reached, (double)edits).text, edits);
	else if (!reachable && edits)
		buffer_puts(&line, "; no test is known to reach a change");
	return buffer_finish(&line, arena);
}

static const char *estimate_line(const struct triage *triage, struct arena *arena)
{
	struct estimated_edits edits =
		estimated_edits_of(triage->ranking->weighted->pair, triage->selection.selected);

	if (!edits.reachable)
		return NULL;
	return arena_format(arena, "reaches ~%zu of ~%zu%s change%s, by the source alone",
			    edits.reached, edits.reachable,
			    triage->selection.reachable_edits ? " more" : "",
			    plural(edits.reachable));
}

static const char *rest_line(const struct triage *triage, struct arena *arena)
{
	struct left_out rest = triage_left_out(triage);
	struct buffer line = { 0 };

	if (!rest.count)
		return "nothing";
	buffer_printf(&line, "%zu test%s, %s", rest.count, plural(rest.count),
		      duration_text(rest.seconds).text);
	if (rest.reaching)
		buffer_printf(&line, "; %zu of them run%s changed code", rest.reaching,
			      rest.reaching == 1 ? "s" : "");
	if (rest.edits)
		buffer_printf(&line, "; only they reach %zu change%s", rest.edits,
			      plural(rest.edits));
	return buffer_finish(&line, arena);
}

static const char *cover_line(const struct cover *cover, struct arena *arena)
{
	if (!cover->count)
		return NULL;
	return arena_format(arena, "%s%s (%zu test%s) reaches every reachable change%s",
			    cover->is_exact ? "" : "at most ", duration_text(cover->seconds).text,
			    cover->count, plural(cover->count),
			    cover->is_exact ? "" : "; an upper bound");
}

static const char *planted_line(const struct triage *triage, struct arena *arena)
{
	struct planted_tally tally =
		planted_tally_of(triage->ranking->weighted->pair, triage->selection.selected);
	struct buffer line = { 0 };

	if (!tally.count && !tally.uncounted)
		return NULL;
	buffer_printf(&line, "this selection finds %zu of %zu planted fault%s", tally.found,
		      tally.count, plural(tally.count));
	if (tally.found < tally.count)
		buffer_printf(&line, "; the whole suite finds %zu", tally.found_by_suite);
	if (tally.uncounted)
		buffer_printf(&line,
			      "; not counted: %zu that timed out or that only other tests find",
			      tally.uncounted);
	return buffer_finish(&line, arena);
}

static const char *caught_line(const struct triage *triage, struct arena *arena)
{
	const struct failures_caught *caught = &triage->caught;
	size_t count = triage->backtest->count;

	return arena_format(arena,
			    "on your last %zu failing run%s, this budget would have caught %s "
			    "(%zu), and %zu of "
			    "%zu failure%s",
			    count, plural(count),
			    percent_text((double)caught->runs, (double)count).text, caught->runs,
			    caught->failures, caught->all_failures, plural(caught->all_failures));
}

const char *backtest_doubts(const struct backtest *backtest, struct arena *arena)
{
	struct buffer line = { 0 };

	if (backtest->without_change)
		buffer_printf(&line, "%zu ranked by history alone, for lack of a commit%s",
			      backtest->without_change, backtest->partial ? "; " : "");
	if (backtest->partial)
		buffer_printf(&line, "%zu ran under half the suite, and may hide failures",
			      backtest->partial);
	return line.length ? arena_format(arena, "of the runs replayed, %s",
					  buffer_finish(&line, arena))
			   : NULL;
}

static const char *rules_line(const struct triage *triage, struct arena *arena)
{
	const struct rule_outcomes *rule_outcomes = &triage->selection.rule_outcomes;
	size_t ruled[RULE_OUTCOME_NEVER + 1] = { 0 };
	struct buffer line = { 0 };

	for (size_t test = 0; test < triage->ranking->weighted->pair->suite.count; test++)
		ruled[rule_outcomes->by_test[test]]++;
	if (rule_outcomes->whole_suite_for)
		buffer_printf(&line, "; %s calls for the whole suite",
			      rule_outcomes->whole_suite_for);
	if (ruled[RULE_OUTCOME_ALWAYS])
		buffer_printf(&line, "; %zu pinned, whatever the budget",
			      ruled[RULE_OUTCOME_ALWAYS]);
	if (ruled[RULE_OUTCOME_NEVER])
		buffer_printf(&line, "; %zu excluded", ruled[RULE_OUTCOME_NEVER]);
	return line.length ? buffer_finish(&line, arena) + 2 : NULL;
}

static const char *precaution_line(const struct test_selection *selection, struct arena *arena)
{
	if (!selection->unmeasurable_path)
		return NULL;
	return arena_format(
		arena, "coverage cannot tell which tests the change to %s needs, so all are taken",
		selection->unmeasurable_path);
}

struct triage_lines triage_lines(const struct triage *triage, struct arena *arena)
{
	bool has_backtest = triage->backtest && triage->backtest->count;
	const struct triage_line all[] = {
		{ "Selected", selected_line(triage, arena) },
		{ "Estimate", estimate_line(triage, arena) },
		{ "Left out", rest_line(triage, arena) },
		{ "Least time", cover_line(&triage->cover, arena) },
		{ "Planted", planted_line(triage, arena) },
		{ "Precaution", precaution_line(&triage->selection, arena) },
		{ "Rules", rules_line(triage, arena) },
		{ "History", has_backtest ? caught_line(triage, arena) : NULL },
		{ "Caution", has_backtest ? backtest_doubts(triage->backtest, arena) : NULL },
	};
	struct triage_line *items = arena_array(arena, COUNT_OF(all), sizeof *items);
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i].text)
			items[count++] = all[i];
	return (struct triage_lines){ items, count };
}
