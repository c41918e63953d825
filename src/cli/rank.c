#include "config.h"

#include "sooner/cli.h"
#include "sooner/runner.h"
#include "sooner/triage.h"

#include <math.h>
#include <string.h>

struct ranked {
	struct ranking ranking;
	struct budget budget;
	struct test_selection selection;
};

enum { AT_U = 4, AT_SELECTED = 7, AT_COVPROFIT = 8 };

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
	{ "changes_reached", "changes", COLUMN_SHARE },
	{ "c_diversity", NULL, COLUMN_NUMBER },
	{ "score", NULL, COLUMN_NUMBER },
	{ NULL, "test", COLUMN_TEXT },
};

static struct table test_table(const struct ranked *ranked, struct arena *arena)
{
	const struct ranking *ranking = &ranked->ranking;
	const struct weighing *weighing = ranking->weighing;
	const struct unit_counts *counts = &weighing->counts;
	const struct suite *suite = &weighing->pair->suite;
	struct curve lines = weighing_curve(weighing, ranking->order, CURVE_ALL_LINES, arena);
	struct curve edits = weighing_curve(weighing, ranking->order, CURVE_EDITS, arena);
	struct column *columns =
		arena_copy(arena, test_columns, COUNT_OF(test_columns), sizeof *columns);
	struct table table = { columns, COUNT_OF(test_columns), arena, { 0 } };

	if (!counts->unchanged)
		columns[AT_U].title = columns[AT_COVPROFIT].title = NULL;
	if (ranked->selection.count == suite->count)
		columns[AT_SELECTED].title = NULL;
	for (size_t i = 0; i < suite->count; i++) {
		uint32_t test = ranking->order[i];
		bool measured = suite->flags[test] & TEST_MEASURED;

		table_number(&table, (double)i + 1);
		table_text(&table, suite->names[test]);
		table_number(&table, measured ? (double)counts->changed[test] : NAN);
		table_number(&table, measured ? (double)counts->deleted[test] : NAN);
		table_number(&table,
			     measured && counts->unchanged ? (double)counts->unchanged[test] : NAN);
		table_number(&table, suite->flags[test] & TEST_TIMED ? suite->seconds[test] : NAN);
		table_number(&table, suite->seconds[test]);
		table_number(&table, ranked->selection.selected[test]);
		table_number(&table, lines.total > 0 ? lines.share[i] : NAN);
		table_number(&table, edits.total > 0 ? edits.share[i] : NAN);
		table_number(&table, measured ? counts->diversity[test] : NAN);
		table_number(&table, ranking->score[test]);
		table_text(&table, suite->names[test]);
	}
	return table;
}

static void write_ids(struct buffer *out, const char *const *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strpbrk(tests[i], "\r\n"))
			text_printable(out, tests[i]);
		else
			buffer_puts(out, tests[i]);
		buffer_putc(out, '\n');
	}
}

static const char *runner_format(size_t index)
{
	for (size_t i = 0; i < runner_count; i++)
		if (runner_table[i]->write_selection && index-- == 0)
			return runner_table[i]->name;
	return NULL;
}

static void print_selection(const struct ranked *ranked, struct call *call)
{
	const struct test_selection *selection = &ranked->selection;
	const struct runner *runner = runner_find(call->format_name);
	const char **tests = arena_array(&call->arena, selection->count, sizeof *tests);
	struct buffer out = { 0 };

	for (size_t i = 0; i < selection->count; i++)
		tests[i] = ranked->ranking.weighing->pair->suite.names[selection->tests[i]];
	if (selection->count == 0)
		print_note("no test is selected; given an empty list, some runners run everything");
	else
		(runner ? runner->write_selection : write_ids)(&out, tests, selection->count);
	print_exact(buffer_text(&out));
	buffer_release(&out);
}

static void print_ranked(const struct ranked *ranked, struct call *call)
{
	const struct pair *pair = ranked->ranking.weighing->pair;

	if (call->format == FORMAT_OWN) {
		print_selection(ranked, call);
		return;
	}

	struct table table = test_table(ranked, &call->arena);

	if (call->format == FORMAT_JSON) {
		json_t *report = json_pair_report(pair, call->settings);

		json_object_set_new(report, "strategy", json_text(ranked->ranking.strategy->name));
		json_object_set_new(report, "tests", table_json(&table));
		json_print(report);
		return;
	}
	if (call->format == FORMAT_TEXT)
		print_pair_title(pair);
	table_print(&table, call->format);
}

static int rank_pair(struct call *call, const struct pair *pair, const struct strategy *strategy,
		     struct budget budget, struct shard shard, struct error *err)
{
	struct ranked ranked = { .budget = budget };

	if (pair_require_tests(pair, err) < 0 ||
	    ranking_of(&ranked.ranking, weighing_of(pair, call->settings, &call->arena), strategy,
		       budget, &call->arena, &call->progress, err) < 0)
		return -1;
	ranked.selection = selection_of(&ranked.ranking, budget, &call->arena);
	if (shard.count > 1)
		ranked.selection =
			selection_shard(&ranked.selection, &ranked.ranking, shard, &call->arena);
	if (pair_lacks(pair, strategy))
		print_note("%s %s, so it cannot tell these tests apart", strategy->name,
			   pair_lacks(pair, strategy));
	print_ranked(&ranked, call);
	return STATUS_OK;
}

static int run_rank(struct call *call, struct error *err)
{
	const char *shard_text = call_option(call, "shard");
	const struct strategy *strategy;
	struct shard shard = { 1, 1 };
	struct budget budget;
	struct pair *pair;

	if (call_strategy(&strategy, call, err) < 0 || call_budget(&budget, call, err) < 0 ||
	    (shard_text && shard_parse(&shard, shard_text, err) < 0))
		return -1;

	bool reports_all = call->format == FORMAT_JSON || call->format == FORMAT_CSV;

	if (call_pair(&pair, call,
		      reports_all ? PAIR_WHOLE : pair_depth_for(strategy, call->settings), err) < 0)
		return -1;

	int status = rank_pair(call, pair, strategy, budget, shard, err);

	pair_free(pair);
	return status;
}

static const struct option_spec options[] = {
	{ "strategy", 's', "NAME", "the strategy; 'man sooner-strategies' lists them", false },
	{ "budget", 0, "B",
	  "a time (20m), a share of the total time (25%), 50tests, or a "
	  "share of the reachable changed code (95%cov)",
	  false },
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
		"runner's name prints them as that runner takes them.",
	.most_operands = 1,
	.reports = true,
	.own_formats = (const char *const[]){ "ids", NULL },
	.more_formats = runner_format,
	.options = options,
	.run = run_rank,
};
