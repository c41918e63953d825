#include "config.h"

#include "triage_report.h"

#include "sooner/planted.h"

#include <math.h>
#include <string.h>

enum { MOST_SPOTS = 5, MOST_FILES = 10 };

/* The kinds of blind spot that are changes, not tests or the age of the coverage. */
static const unsigned change_kinds = 1u << BLIND_UNCOVERED | 1u << BLIND_UNREACHED |
				     1u << BLIND_SURVIVED | 1u << BLIND_NEW | 1u << BLIND_OUTSIDE |
				     1u << BLIND_UNMEASURED;

static void print_group(const struct blind_group *group, enum blind_kind kind,
			void (*print)(const char *fmt, ...))
{
	struct buffer label = { 0 };

	print("  %-11s %s", blind_kind_name(kind), group->summary);
	for (size_t i = 0; i < MIN(group->count, MOST_SPOTS); i++) {
		buffer_truncate(&label, 0);
		blind_spot_label(&label, &group->spots[i]);
		print("%16s%s (%s)", "", buffer_text(&label), group->spots[i].what);
	}
	if (group->count > MOST_SPOTS)
		print("%16sand %zu more; --format json lists all", "", group->count - MOST_SPOTS);
	buffer_release(&label);
}

void triage_print(const struct triage *triage, struct arena *arena)
{
	struct triage_lines lines = triage_lines(triage, arena);

	print_exact(blind_spots_any(&triage->blind) ? "\nBlind spots\n"
						    : "\nBlind spots: none known\n");
	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (triage->blind.groups[kind].summary)
			print_group(&triage->blind.groups[kind], kind, print_line);
	print_exact("\n");
	print_line("Budget: %s", budget_text(triage->budget).text);
	for (size_t i = 0; i < lines.count; i++)
		print_line("  %-11s %s", lines.items[i].label, lines.items[i].text);
	print_exact("\n");
}

void unchecked_print(const struct blind_spots *blind, void (*print)(const char *fmt, ...))
{
	bool has_heading = false;

	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++) {
		if (!(change_kinds >> kind & 1) || !blind->groups[kind].summary)
			continue;
		if (!has_heading)
			print("Left unchecked");
		has_heading = true;
		print_group(&blind->groups[kind], kind, print);
	}
}

void triage_note_data_files(const struct pair *pair, void (*print)(const char *fmt, ...),
			    struct arena *arena)
{
	struct text_list paths = pair_data_files(pair, arena);
	struct buffer names = { 0 };

	list_first_names(&names, paths, MOST_FILES);
	if (paths.count)
		print("also changed, but not compared as code: %s", buffer_text(&names));
	buffer_release(&names);
}

void triage_note_blind_spots(const struct blind_spots *blind)
{
	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (blind->groups[kind].summary)
			print_note("blind spot: %s", blind->groups[kind].summary);
}

static json_t *json_count(size_t count)
{
	return json_integer((json_int_t)count);
}

static json_t *json_share(size_t part, size_t whole)
{
	return json_number(whole ? (double)part / (double)whole : NAN);
}

static json_t *json_spots(const struct blind_group *group)
{
	json_t *spots = json_array();

	for (size_t i = 0; i < group->count; i++) {
		const struct blind_spot *spot = &group->spots[i];

		json_array_append_new(
			spots,
			json_pack("{s:o, s:o, s:o, s:o}", "path", json_text(spot->path), "line",
				  spot->line ? json_count(spot->line) : json_null(), "name",
				  json_text(spot->name), "what", json_text(spot->what)));
	}
	return spots;
}

static json_t *json_blind(const struct blind_spots *blind, unsigned kinds)
{
	json_t *groups = json_array();

	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (kinds >> kind & 1 && blind->groups[kind].summary)
			json_array_append_new(
				groups, json_pack("{s:s, s:o, s:o}", "kind", blind_kind_name(kind),
						  "summary", json_text(blind->groups[kind].summary),
						  "spots", json_spots(&blind->groups[kind])));
	return groups;
}

void unchecked_add_json(json_t *report, const struct blind_spots *blind)
{
	json_object_set_new(report, "unchecked", json_blind(blind, change_kinds));
}

static json_t *json_selection(const struct test_selection *selection, const struct pair *pair)
{
	struct estimated_edits estimated = estimated_edits_of(pair, selection->selected);
	json_t *object = json_object();

	json_object_set_new(object, "tests", json_count(selection->count));
	json_object_set_new(object, "seconds", json_number(selection->seconds));
	json_object_set_new(object, "startup_seconds",
			    json_number(pair->suite.costs.startup_seconds));
	json_object_set_new(object, "suite_seconds", json_number(pair->suite.costs.total_seconds));
	json_object_set_new(object, "changes", json_count(pair->change_tests.row_count));
	json_object_set_new(object, "reachable_changes", json_count(selection->reachable_edits));
	json_object_set_new(object, "reached_changes", json_count(selection->reached_edits));
	json_object_set_new(object, "reached_share",
			    json_share(selection->reached_edits, selection->reachable_edits));
	if (estimated.reachable)
		json_object_set_new(object, "estimated",
				    json_pack("{s:o, s:o}", "reachable_changes",
					      json_count(estimated.reachable), "reached_changes",
					      json_count(estimated.reached)));
	json_object_set_new(object, "whole_suite_for",
			    json_text(selection->rule_outcomes.whole_suite_for));
	json_object_set_new(object, "unmeasurable_change", json_text(selection->unmeasurable_path));
	return object;
}

static json_t *json_rest(struct left_out rest)
{
	return json_pack("{s:o, s:o, s:o, s:o}", "tests", json_count(rest.count), "seconds",
			 json_number(rest.seconds), "tests_reaching_changes",
			 json_count(rest.reaching), "unreached_changes", json_count(rest.edits));
}

static json_t *json_cover(const struct triage *triage, struct arena *arena)
{
	const struct cover *cover = &triage->cover;

	if (!cover->count)
		return json_null();
	return json_pack("{s:o, s:b, s:o}", "seconds", json_number(cover->seconds), "exact",
			 cover->is_exact, "ids", json_texts(triage_cover_names(triage, arena)));
}

static json_t *json_planted(const struct pair *pair, const struct test_selection *selection)
{
	struct planted_tally tally = planted_tally_of(pair, selection->selected);

	if (!pair->mutant_count)
		return json_null();
	return json_pack("{s:o, s:o, s:o, s:o}", "faults", json_count(tally.count), "found",
			 json_count(tally.found), "found_by_suite",
			 json_count(tally.found_by_suite), "uncounted",
			 json_count(tally.uncounted));
}

static json_t *json_history(const struct backtest *backtest, const struct failures_caught *caught)
{
	if (!backtest || !backtest->count)
		return json_null();

	json_t *object = json_object(), *curve = json_array();

	for (size_t i = 0; i < BUDGET_STEPS; i++)
		json_array_append_new(curve, json_pack("{s:f, s:f}", "time_share", budget_steps[i],
						       "caught_share", backtest->caught[i]));
	json_object_set_new(object, "failing_runs", json_count(backtest->count));
	json_object_set_new(object, "caught_runs", json_count(caught->runs));
	json_object_set_new(object, "caught_share", json_share(caught->runs, backtest->count));
	json_object_set_new(object, "failures", json_count(caught->all_failures));
	json_object_set_new(object, "caught_failures", json_count(caught->failures));
	json_object_set_new(object, "runs_without_commit", json_count(backtest->without_change));
	json_object_set_new(object, "partial_runs", json_count(backtest->partial));
	json_object_set_new(object, "curve", curve);
	return object;
}

void triage_add_json(json_t *report, const struct triage *triage, struct arena *arena)
{
	const struct pair *pair = triage->ranking->weighted->pair;
	struct short_text budget = budget_text(triage->budget);

	json_object_set_new(report, "blind_spots", json_blind(&triage->blind, ~0u));
	json_object_set_new(report, "budget",
			    json_text(triage->budget.kind == BUDGET_NONE ? NULL : budget.text));
	json_object_set_new(report, "selection", json_selection(&triage->selection, pair));
	json_object_set_new(report, "left_out", json_rest(triage_left_out(triage)));
	json_object_set_new(report, "least_time", json_cover(triage, arena));
	json_object_set_new(report, "planted", json_planted(pair, &triage->selection));
	json_object_set_new(report, "history", json_history(triage->backtest, &triage->caught));
}

static int add_gate(unsigned *gates, const char *name, struct arena *arena, struct error *err)
{
	struct buffer known = { 0 };

	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++) {
		if (strcmp(name, blind_kind_name(kind)) == 0) {
			*gates |= 1u << kind;
			buffer_release(&known);
			return 0;
		}
		buffer_printf(&known, "%s%s", kind ? ", " : "", blind_kind_name(kind));
	}
	return fail(err, ERR_USAGE, "--fail-on takes %s, not '%s'", buffer_finish(&known, arena),
		    name);
}

int call_gates(unsigned *out, struct call *call, struct error *err)
{
	struct text_list lists = call_options(call, "fail-on");

	*out = 0;
	for (size_t i = 0; i < lists.count; i++) {
		char *rest = arena_strdup(&call->arena, lists.items[i]);

		for (const char *name; (name = strtok_r(rest, ", ", &rest));)
			if (add_gate(out, name, &call->arena, err) < 0)
				return -1;
	}
	/* An unset variable in a script must not switch the gate off. */
	return lists.count && !*out ? add_gate(out, "", &call->arena, err) : 0;
}

bool gates_hold(unsigned gates, const struct blind_spots *blind, const struct pair *pair)
{
	bool any = false;

	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++) {
		const char *why =
			gates >> kind & 1 ? blind_spots_objection(blind, pair, kind) : NULL;

		if (why)
			print_note("--fail-on %s: %s", blind_kind_name(kind), why);
		any |= why != NULL;
	}
	return any;
}
