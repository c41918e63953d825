#include "config.h"

#include "sooner/export.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Keeps a summary well within the size that a pull request's comment may have. */
enum { MOST_SPOTS = 15, MOST_TESTS = 50, MOST_NAME_COLS = 200 };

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

struct text_list triage_names(const struct triage *triage, bool selected, struct arena *arena)
{
	const struct ranking *ranking = triage->ranking;
	const struct suite *suite = &ranking->weighing->pair->suite;
	const char **names = arena_array(arena, suite->count, sizeof *names);
	size_t count = 0;

	for (size_t i = 0; i < suite->count; i++)
		if (triage->selection.selected[ranking->order[i]] == selected)
			names[count++] = suite->names[ranking->order[i]];
	return (struct text_list){ names, count };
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
	const struct pair *pair = triage->ranking->weighing->pair;
	const struct test_selection *selection = &triage->selection;
	struct left_out rest = { .edits = selection->reachable_edits - selection->reached_edits };

	for (size_t test = 0; test < pair->suite.count; test++) {
		if (selection->selected[test])
			continue;
		rest.count++;
		rest.seconds += pair->suite.seconds[test];
		rest.reaching += incidence_size(&pair->test_edits, test) > 0;
	}
	return rest;
}

static const char *selected_line(const struct triage *triage, struct arena *arena)
{
	const struct pair *pair = triage->ranking->weighing->pair;
	const struct test_selection *selection = &triage->selection;
	size_t reached = selection->reached_edits, reachable = selection->reachable_edits;
	size_t edits = pair->churn->edit_count;
	struct buffer line = { 0 };

	buffer_printf(&line, "%zu of %zu test%s, %s of %s (%s)", selection->count,
		      pair->suite.count, plural(pair->suite.count),
		      duration_text(selection->seconds).text,
		      duration_text(pair->suite.total_seconds).text,
		      percent_text(selection->seconds, pair->suite.total_seconds).text);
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

static const char *caught_line(const struct triage *triage, struct arena *arena)
{
	const struct haul *haul = &triage->haul;
	size_t count = triage->trials->count;

	return arena_format(arena,
			    "on your last %zu failing run%s, this budget would have caught %s "
			    "(%zu), and %zu of "
			    "%zu failure%s",
			    count, plural(count),
			    percent_text((double)haul->runs, (double)count).text, haul->runs,
			    haul->failures, haul->all_failures, plural(haul->all_failures));
}

static const char *doubts_line(const struct trials *trials, struct arena *arena)
{
	struct buffer line = { 0 };

	if (trials->without_change)
		buffer_printf(&line, "%zu ranked by history alone, for lack of a commit%s",
			      trials->without_change, trials->partial ? "; " : "");
	if (trials->partial)
		buffer_printf(&line, "%zu ran under half the suite, and may hide failures",
			      trials->partial);
	return line.length ? arena_format(arena, "of those runs, %s", buffer_finish(&line, arena))
			   : NULL;
}

static const char *rules_line(const struct triage *triage, struct arena *arena)
{
	const struct rulings *rulings = &triage->selection.rulings;
	size_t ruled[RULING_NEVER + 1] = { 0 };
	struct buffer line = { 0 };

	for (size_t test = 0; test < triage->ranking->weighing->pair->suite.count; test++)
		ruled[rulings->by_test[test]]++;
	if (rulings->whole_suite_for)
		buffer_printf(&line, "; %s calls for the whole suite", rulings->whole_suite_for);
	if (ruled[RULING_ALWAYS])
		buffer_printf(&line, "; %zu pinned, whatever the budget", ruled[RULING_ALWAYS]);
	if (ruled[RULING_NEVER])
		buffer_printf(&line, "; %zu excluded", ruled[RULING_NEVER]);
	return line.length ? buffer_finish(&line, arena) + 2 : NULL;
}

struct triage_lines triage_lines(const struct triage *triage, struct arena *arena)
{
	bool has_trials = triage->trials && triage->trials->count;
	const struct triage_line all[] = {
		{ "Selected", selected_line(triage, arena) },
		{ "Left out", rest_line(triage, arena) },
		{ "Least time", cover_line(&triage->cover, arena) },
		{ "Rules", rules_line(triage, arena) },
		{ "History", has_trials ? caught_line(triage, arena) : NULL },
		{ "Caution", has_trials ? doubts_line(triage->trials, arena) : NULL },
	};
	struct triage_line *items = arena_array(arena, COUNT_OF(all), sizeof *items);
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i].text)
			items[count++] = all[i];
	return (struct triage_lines){ items, count };
}

/* Prose, in which a path or a tag may stand. */
static void add_escaped(struct buffer *out, const char *text)
{
	struct buffer printable = { 0 };

	text_printable(&printable, text);
	for (const char *c = buffer_text(&printable); *c; c++) {
		if (strchr("\\`*_[]<>&|~$@#!", *c))
			buffer_putc(out, '\\');
		buffer_putc(out, *c);
	}
	buffer_release(&printable);
}

/* A code span, whose fence is longer than any run of backticks inside it. */
static void add_code(struct buffer *out, const char *text)
{
	struct buffer shown = { 0 }, fence = { 0 };

	text_shorten(&shown, text, MOST_NAME_COLS, "...");
	do
		buffer_putc(&fence, '`');
	while (strstr(buffer_text(&shown), fence.data));

	const char *gap = fence.length > 1 ? " " : "";

	buffer_printf(out, "%s%s%s%s%s", fence.data, gap, buffer_text(&shown), gap, fence.data);
	buffer_release(&fence);
	buffer_release(&shown);
}

static void add_blind_group(struct buffer *out, const struct blind_group *group)
{
	struct buffer label = { 0 };

	buffer_puts(out, "- **");
	add_escaped(out, group->summary);
	buffer_puts(out, "**\n");
	for (size_t i = 0; i < MIN(group->count, MOST_SPOTS); i++) {
		buffer_truncate(&label, 0);
		blind_spot_label(&label, &group->spots[i]);
		buffer_puts(out, "  - ");
		add_code(out, buffer_text(&label));
		buffer_puts(out, ": ");
		add_escaped(out, group->spots[i].what);
		buffer_putc(out, '\n');
	}
	if (group->count > MOST_SPOTS)
		buffer_printf(out, "  - and %zu more\n", group->count - MOST_SPOTS);
	buffer_release(&label);
}

static void add_tests(struct buffer *out, const char *title, struct text_list names)
{
	if (!names.count)
		return;
	buffer_printf(out, "\n<details><summary>%s (%zu)</summary>\n\n", title, names.count);
	for (size_t i = 0; i < MIN(names.count, MOST_TESTS); i++) {
		buffer_printf(out, "%zu. ", i + 1);
		add_code(out, names.items[i]);
		buffer_putc(out, '\n');
	}
	if (names.count > MOST_TESTS)
		buffer_printf(out, "\nand %zu more\n", names.count - MOST_TESTS);
	buffer_puts(out, "\n</details>\n");
}

void export_markdown(struct buffer *out, const struct triage *triage)
{
	const struct range *range = &triage->ranking->weighing->pair->range;
	struct arena arena = { 0 };
	struct triage_lines lines = triage_lines(triage, &arena);

	buffer_puts(out, "## Tests for ");
	add_code(out, arena_format(&arena, "%s..%s", range->from.name, range->to.name));
	buffer_printf(out, "\n\nStrategy `%s`, budget `%s`.\n\n### Blind spots\n\n",
		      triage->ranking->strategy->name, budget_text(triage->budget).text);
	if (!blind_spots_any(&triage->blind))
		buffer_puts(out, "None known.\n");
	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (triage->blind.groups[kind].summary)
			add_blind_group(out, &triage->blind.groups[kind]);
	buffer_puts(out, "\n### Selection\n\n");
	for (size_t i = 0; i < lines.count; i++) {
		buffer_printf(out, "- **%s:** ", lines.items[i].label);
		add_escaped(out, lines.items[i].text);
		buffer_putc(out, '\n');
	}
	add_tests(out, "Selected tests", triage_names(triage, true, &arena));
	add_tests(out, "Tests left out", triage_names(triage, false, &arena));
	arena_release(&arena);
}
