/* "sooner rank": prints the tests in order. */
#include "config.h"

#include "triage_report.h"

#include "sooner/runner.h"

#include <math.h>
#include <string.h>

enum { MOST_BACKTEST_CASES = 10000 };

struct rank_request {
	const struct strategy *strategy;
	struct budget budget;
	struct shard shard;
	double confidence; /* 0 for none */
	int backtest_cases;
	unsigned gates; /* a bit for each enum blind_kind */
	bool wants_rest;
	bool wants_figures; /* the blind spots and what is said of the selection */
};

enum { AT_U = 4, AT_SELECTED = 7, AT_COVPROFIT = 8, AT_CHANGES = 9 };

static const struct column test_columns[] = {
	{ "rank", "#", COLUMN_COUNT },
	{ "id", NULL, COLUMN_TEXT },
	{ "c", "c", COLUMN_COUNT },
	{ "d", "d", COLUMN_COUNT },
	[AT_U] = { "u", "u", COLUMN_COUNT },
	{ "seconds", "time", COLUMN_SECONDS },
	{ "estimated_seconds", NULL, COLUMN_SECONDS },
	[AT_SELECTED] = { "selected", "run", COLUMN_FLAG },
	[AT_COVPROFIT] = { "covprofit", "covprofit", COLUMN_SHARE },
	[AT_CHANGES] = { "changes_reached", "changes", COLUMN_SHARE },
	{ "c_diversity", NULL, COLUMN_NUMBER },
	{ "score", NULL, COLUMN_NUMBER },
	{ NULL, "test", COLUMN_TEXT },
};

/* counts may be NULL. Only text can mark an estimate, so other formats leave it unknown here. */
static void add_count(struct table *table, const struct pair *pair, const uint32_t *counts,
		      uint32_t test, bool is_text)
{
	if (counts && is_text && pair->estimate.is_estimated[test])
		table_text(table, arena_format(table->arena, "~%u", counts[test]));
	else
		table_number(table, counts && pair->suite.flags[test] & TEST_MEASURED
					    ? (double)counts[test]
					    : NAN);
}

/* tests is the JSON form of the table. */
static json_t *with_estimates(json_t *tests, const struct ranking *ranking)
{
	const struct unit_counts *counts = &ranking->weighted->counts;
	const struct pair *pair = ranking->weighted->pair;

	for (size_t i = 0; i < pair->suite.count; i++) {
		uint32_t test = ranking->order[i];

		if (pair->estimate.is_estimated[test])
			json_object_set_new(json_array_get(tests, i), "estimated",
					    json_pack("{s:I, s:I, s:I}", "c",
						      (json_int_t)counts->changed[test], "d",
						      (json_int_t)counts->deleted[test], "u",
						      (json_int_t)counts->unchanged[test]));
	}
	return tests;
}

static struct table test_table(const struct triage *triage, bool is_text, struct arena *arena)
{
	const struct ranking *ranking = triage->ranking;
	const struct weighted_pair *weighted = ranking->weighted;
	const struct unit_counts *counts = &weighted->counts;
	const struct suite *suite = &weighted->pair->suite;
	struct curve lines = weighted_pair_curve(weighted, ranking->order, CURVE_ALL_LINES, arena);
	struct curve edits = weighted_pair_curve(weighted, ranking->order, CURVE_EDITS, arena);
	struct column *columns =
		arena_copy(arena, test_columns, COUNT_OF(test_columns), sizeof *columns);
	struct table table = { columns, COUNT_OF(test_columns), arena, { 0 } };

	if (weighted->pair->estimate.test_count) {
		columns[AT_COVPROFIT].title = "~covprofit";
		columns[AT_CHANGES].title = "~changes";
	}
	if (!counts->unchanged)
		columns[AT_U].title = columns[AT_COVPROFIT].title = NULL;
	if (triage->selection.count == suite->count)
		columns[AT_SELECTED].title = NULL;
	for (size_t i = 0; i < suite->count; i++) {
		uint32_t test = ranking->order[i];
		bool measured = suite->flags[test] & TEST_MEASURED;

		table_number(&table, (double)i + 1);
		table_text(&table, suite->names[test]);
		add_count(&table, weighted->pair, counts->changed, test, is_text);
		add_count(&table, weighted->pair, counts->deleted, test, is_text);
		add_count(&table, weighted->pair, counts->unchanged, test, is_text);
		table_number(&table, suite->flags[test] & TEST_TIMED ? suite->seconds[test] : NAN);
		table_number(&table, suite->seconds[test]);
		table_number(&table, triage->selection.selected[test]);
		table_number(&table, lines.total > 0 ? lines.share[i] : NAN);
		table_number(&table, edits.total > 0 ? edits.share[i] : NAN);
		table_number(&table, measured ? counts->diversity[test] : NAN);
		table_number(&table, ranking->score[test]);
		table_text(&table, suite->names[test]);
	}
	return table;
}

static const char *runner_format(size_t index)
{
	for (size_t i = 0; i < runner_count; i++)
		if (runner_table[i]->write_selection && index-- == 0)
			return runner_table[i]->name;
	return NULL;
}

static bool wants_markdown(const struct call *call)
{
	return call->format == FORMAT_OWN && strcmp(call->format_name, "markdown") == 0;
}

static const enum name_origin *origins_of(struct text_list tests, const struct suite *suite,
					  struct arena *arena)
{
	enum name_origin *origins = arena_array(arena, tests.count, sizeof *origins);
	struct names places = { 0 };

	for (size_t i = 0; i < tests.count; i++)
		names_add(&places, tests.items[i]);
	for (size_t test = 0; test < suite->count; test++) {
		uint32_t place = names_find(&places, suite->names[test]);

		if (place != NO_INDEX && suite->flags[test] & TEST_WRITTEN)
			origins[place] =
				suite->flags[test] & TEST_NEW ? ORIGIN_NEW_SOURCE : ORIGIN_SOURCE;
	}
	names_release(&places);
	return origins;
}

static int convert_names(struct text_list *tests, const struct runner *runner,
			 const struct pair *pair, struct call *call, struct error *err)
{
	struct file_list files = { 0 };
	struct repo *repo;

	if (runner->name_form == NAMES_NODE_ID &&
	    (workspace_repo(&repo, call->workspace, err) < 0 ||
	     repo_files(&files, repo, pair->range.to.id, &call->arena, err) < 0))
		return -1;

	const char **paths = arena_array(&call->arena, files.count, sizeof *paths);

	for (size_t i = 0; i < files.count; i++)
		paths[i] = files.items[i].path;
	return runner_convert_names(tests, origins_of(*tests, &pair->suite, &call->arena), runner,
				    (struct text_list){ paths, files.count }, &call->arena, err);
}

static int print_own_format(const struct triage *triage, struct call *call, bool wants_rest,
			    struct error *err)
{
	struct text_list tests = triage_names(triage, !wants_rest, &call->arena);
	const struct runner *runner = runner_find(call->format_name);
	struct buffer out = { 0 };

	if (runner && convert_names(&tests, runner, triage->ranking->weighted->pair, call, err) < 0)
		return -1;
	if (wants_markdown(call))
		export_markdown(&out, triage);
	else if (tests.count == 0)
		print_note("no test is %s; given an empty list, some runners run everything",
			   wants_rest ? "left out" : "selected");
	else
		(runner ? runner->write_selection : export_ids)(&out, tests.items, tests.count);
	print_exact(buffer_text(&out));
	buffer_release(&out);
	return 0;
}

static void print_ranked(const struct triage *triage, struct call *call,
			 const struct rank_request *request)
{
	const struct pair *pair = triage->ranking->weighted->pair;
	struct table table = test_table(triage, call->format == FORMAT_TEXT, &call->arena);

	if (call->format == FORMAT_JSON) {
		json_t *report = json_ranking_report(triage->ranking, call->settings);

		if (request->wants_figures)
			triage_add_json(report, triage, &call->arena);
		json_object_set_new(report, "tests",
				    with_estimates(table_json(&table), triage->ranking));
		json_print(report);
		return;
	}
	if (call->format == FORMAT_TEXT)
		print_pair_title(pair);
	pair_note_estimates(pair, call->format == FORMAT_TEXT ? print_line : print_note);
	if (call->format == FORMAT_TEXT && request->wants_figures)
		triage_print(triage, &call->arena);
	else if (call->format == FORMAT_TEXT)
		triage_note_data_files(pair, print_line, &call->arena);
	table_print(&table, call->format);
}

/* Replays past failing runs. With --confidence, the outcome also sets the budget. */
static int replay_failures(struct triage *triage, struct call *call,
			   const struct rank_request *request, struct error *err)
{
	struct backtest_plan plan = { call->settings, request->strategy, request->budget,
				      (size_t)request->backtest_cases };
	struct backtest *backtest = arena_array(&call->arena, 1, sizeof *backtest);

	if (request->confidence > 0) {
		if (confidence_find(&triage->budget, backtest, call->workspace, plan,
				    request->confidence, &call->arena, &call->progress, err) < 0)
			return -1;

		const char *doubts = backtest_doubts(backtest, &call->arena);

		print_note("for a confidence of %g%%, the budget is %s%s%s",
			   request->confidence * 100, budget_text(triage->budget).text,
			   doubts ? "; " : "", doubts ? doubts : "");
	} else if (!request->wants_figures || request->budget.kind == BUDGET_NONE ||
		   request->shard.count > 1) {
		return 0;
	} else if (backtest_load(backtest, call->workspace, &plan, &call->arena, &call->progress,
				 err) < 0) {
		return -1;
	}
	/* What the whole selection caught says nothing of one shard. */
	triage->backtest = request->shard.count > 1 ? NULL : backtest;
	triage->caught = backtest_caught(backtest, triage->budget);
	return 0;
}

static int rank_pair(struct call *call, const struct pair *pair, const struct rank_request *request,
		     struct error *err)
{
	struct arena *arena = &call->arena;
	struct ranking ranking;
	struct triage triage = { .ranking = &ranking, .budget = request->budget };

	if (pair_require_tests(pair, err) < 0 || replay_failures(&triage, call, request, err) < 0 ||
	    ranking_of(&ranking, weighted_pair_of(pair, call->settings, arena), request->strategy,
		       triage.budget, arena, &call->progress, err) < 0)
		return -1;
	call_note_unknown_tests(call, (struct text_list){ pair->suite.names, pair->suite.count });
	call_note_approximation(call, &ranking);
	triage.selection = selection_of(&ranking, triage.budget, arena);
	if (request->wants_figures || request->gates || triage.budget.kind != BUDGET_NONE) {
		triage.blind = blind_spots_of(pair, call->settings, arena);
		/* What another shard reaches is not left out. */
		blind_spots_set_unreached(&triage.blind, pair, triage.selection.selected, arena);
	}
	if (request->shard.count > 1)
		triage.selection =
			selection_shard(&triage.selection, &ranking, request->shard, arena);
	if (request->wants_figures)
		triage.cover = pair_quickest_cover(pair, arena);
	else if (triage.budget.kind != BUDGET_NONE)
		triage_note_blind_spots(&triage.blind);
	if (!request->wants_figures && call->format != FORMAT_TEXT)
		triage_note_data_files(pair, print_note, arena);
	if (pair_lacks(pair, request->strategy))
		print_note("%s %s, so it cannot tell these tests apart", request->strategy->name,
			   pair_lacks(pair, request->strategy));
	if (call->format != FORMAT_OWN)
		print_ranked(&triage, call, request);
	else if (print_own_format(&triage, call, request->wants_rest, err) < 0)
		return -1;
	return gates_hold(request->gates, &triage.blind, pair) ? STATUS_FAILED : STATUS_OK;
}

static int read_confidence(struct rank_request *request, const struct call *call, struct error *err)
{
	const char *text = call_option(call, "confidence");

	if (!text)
		return 0;
	if (request->budget.kind != BUDGET_NONE)
		return fail(err, ERR_USAGE,
			    "--confidence picks the budget, so give only one of them");
	if (confidence_parse(&request->confidence, text, err) < 0)
		return -1;
	request->backtest_cases = (int)confidence_usual_cases(request->confidence);
	return 0;
}

static int read_request(struct rank_request *request, struct call *call, struct error *err)
{
	const char *shard = call_option(call, "shard");

	*request = (struct rank_request){ .shard = { 1, 1 },
					  .backtest_cases = USUAL_BACKTEST_CASES,
					  .wants_rest = call_flag(call, "rest") };
	if (call_strategy(&request->strategy, call, err) < 0 ||
	    call_budget(&request->budget, call, err) < 0 ||
	    read_confidence(request, call, err) < 0 ||
	    call_integer(&request->backtest_cases, call, "trials", 0, MOST_BACKTEST_CASES, err) <
		    0 ||
	    call_gates(&request->gates, call, err) < 0 ||
	    (shard && shard_parse(&request->shard, shard, err) < 0))
		return -1;
	if (request->wants_rest && (call->format != FORMAT_OWN || wants_markdown(call)))
		return fail(err, ERR_USAGE, "--rest needs --format ids, or a runner's format");
	if (request->wants_rest && shard)
		return fail(err, ERR_USAGE, "--rest cannot be combined with --shard");

	bool selects = request->budget.kind != BUDGET_NONE || request->confidence > 0;

	request->wants_figures = wants_markdown(call) || call->format == FORMAT_JSON ||
				 (call->format == FORMAT_TEXT && (selects || request->gates));
	return 0;
}

static int run_rank(struct call *call, struct error *err)
{
	bool reports_all = call->format == FORMAT_JSON || call->format == FORMAT_CSV;
	struct rank_request request;
	struct pair *pair;

	if (read_request(&request, call, err) < 0 ||
	    call_pair(&pair, call,
		      reports_all ? PAIR_WHOLE : pair_depth_for(request.strategy, call->settings),
		      err) < 0)
		return -1;

	int status = rank_pair(call, pair, &request, err);

	pair_free(pair);
	return status;
}

static const struct option_spec options[] = {
	{ "strategy", 's', "NAME", "a strategy of 'man sooner-strategies', or @FILE for an order",
	  false },
	{ "budget", 0, "B",
	  "a time (20m), a share of the total time (25%), 50tests, or a "
	  "share of the reachable changed code (95%cov)",
	  false },
	{ "confidence", 0, "P",
	  "pick the least budget that would have caught P (95%) of past failing runs", false },
	{ "trials", 0, "N", "how many past failing runs to replay (40); 0 for none", false },
	FAIL_ON_OPTION,
	{ "rest", 0, NULL, "list the tests that are left out, not the selected ones", false },
	{ "shard", 0, "I/N", "select part I of N parts of equal time", false },
	{ NULL },
};

const struct command command_rank = {
	.name = "rank",
	.summary = "order the tests for a change",
	.operands = "[RANGE]",
	.description =
		"Orders the whole suite for a range, likeliest failures first. A budget marks "
		"some tests as selected. The format ids prints only those, one to a line, and a "
		"runner's name prints them as that runner takes them. With a budget, the report "
		"begins with the blind spots; markdown is that report for a pull request.",
	.most_operands = 1,
	.reports = true,
	.own_formats = (const char *const[]){ "ids", "markdown", NULL },
	.more_formats = runner_format,
	.options = options,
	.run = run_rank,
};
