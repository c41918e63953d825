/* "sooner replay": scores strategies on past CI cycles. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/ranking.h"

#include <math.h>
#include <string.h>

enum { MOST_SEEDS = 100 };

enum column_index {
	AT_NAME,
	AT_MEASURES,
	AT_FIRST_GAIN = AT_MEASURES + REPLAY_MEASURE_COUNT,
	AT_LAST_GAIN,
	AT_DELAYED,
	AT_SPREAD,
	AT_BEHIND,
	AT_BEHIND_LOW,
	AT_BEHIND_HIGH,
	AT_CLEARLY_BEHIND,
	AT_FALSE_POSITIVES,
	AT_REMARK,
};

static const struct column all_columns[] = {
	[AT_NAME] = { "name", "strategy", COLUMN_TEXT },
	[AT_MEASURES + REPLAY_APFD] = { "apfd", "APFD", COLUMN_NUMBER },
	[AT_MEASURES + REPLAY_APFDC] = { "apfdc", "APFDc", COLUMN_NUMBER },
	[AT_MEASURES + REPLAY_FIRST_SECONDS] = { "first_failure_seconds", "first failure",
						 COLUMN_SECONDS },
	[AT_MEASURES + REPLAY_FIRST_SHARE] = { "first_failure_time_share", NULL, COLUMN_SHARE },
	[AT_MEASURES + REPLAY_NAPFD] = { "napfd", "NAPFD", COLUMN_NUMBER },
	[AT_MEASURES + REPLAY_RECALL] = { "recall", "recall", COLUMN_SHARE },
	[AT_MEASURES + REPLAY_CAUGHT] = { "caught", "caught", COLUMN_SHARE },
	[AT_MEASURES + REPLAY_TIME_USED] = { "time_used", "time used", COLUMN_SHARE },
	[AT_FIRST_GAIN] = { "first_gain", "gain: first", COLUMN_SHARE },
	[AT_LAST_GAIN] = { "last_gain", "last", COLUMN_SHARE },
	[AT_DELAYED] = { "delayed", "delayed", COLUMN_SHARE },
	[AT_SPREAD] = { "spread", "spread", COLUMN_NUMBER },
	[AT_BEHIND] = { "behind", NULL, COLUMN_NUMBER },
	[AT_BEHIND_LOW] = { "behind_low", NULL, COLUMN_NUMBER },
	[AT_BEHIND_HIGH] = { "behind_high", NULL, COLUMN_NUMBER },
	[AT_CLEARLY_BEHIND] = { "clearly_behind", NULL, COLUMN_FLAG },
	[AT_FALSE_POSITIVES] = { "false_positive_rate", NULL, COLUMN_SHARE },
	[AT_REMARK] = { NULL, "behind the best (95% interval)", COLUMN_TEXT },
};

/* The measures by which --by can sort the league. */
static const enum replay_measure league_measures[] = { REPLAY_APFD, REPLAY_APFDC, REPLAY_NAPFD,
						       REPLAY_RECALL, REPLAY_CAUGHT };

struct league {
	struct call *call;
	struct history history;
	struct replay_options options;
	struct replay replay;
	enum replay_measure measure;
	bool leaves_out; /* a budget or a selection is in force */
};

static const struct column *column_of(enum replay_measure measure)
{
	return &all_columns[AT_MEASURES + measure];
}

static int choose_measure(struct league *league, struct error *err)
{
	const char *name = call_option(league->call, "by");

	league->measure = league->leaves_out ? REPLAY_NAPFD : REPLAY_APFD;
	if (!name)
		return 0;
	for (size_t i = 0; i < COUNT_OF(league_measures); i++) {
		league->measure = league_measures[i];
		if (strcmp(name, column_of(league->measure)->key) == 0)
			return 0;
	}
	return fail(err, ERR_USAGE, "--by takes apfd, apfdc, napfd, recall or caught, not '%s'",
		    name);
}

static int read_options(struct league *league, struct error *err)
{
	struct call *call = league->call;
	struct strategy_list named;
	struct budget budget;
	int seed_count = 1;

	if (call_strategies(&named, call, err) < 0 || call_budget(&budget, call, err) < 0 ||
	    call_integer(&seed_count, call, "seeds", 1, MOST_SEEDS, err) < 0)
		return -1;
	if (!named.count) {
		named.items = arena_array(&call->arena, strategy_count, sizeof *named.items);
		named.count = replay_default_strategies(named.items, call->settings);
	}
	league->options = (struct replay_options){
		.settings = call->settings,
		.strategies = named.items,
		.strategy_count = named.count,
		.budget = budget,
		.seed_count = (size_t)seed_count,
		.keeps_orders = call_option(call, "orders") != NULL,
	};
	league->leaves_out = budget.kind != BUDGET_NONE || call->settings->select != SELECT_ALL;
	return choose_measure(league, err);
}

static void add_order(struct buffer *csv, const struct history *history,
		      const struct replay_score *score, size_t number)
{
	const struct replay_order *order = &score->orders[number];
	const struct cycle *cycle = &history->cycles[number];

	for (size_t i = 0; i < order->ran_count; i++) {
		csv_add_text(csv, cycle->name);
		buffer_putc(csv, ',');
		csv_add_text(csv, score->strategy->name);
		buffer_putc(csv, ',');
		csv_add_text(csv, history->test_names[cycle->runs[order->runs[i]].test]);
		buffer_putc(csv, '\n');
	}
}

static int write_orders(const struct league *league, const char *path, struct error *err)
{
	struct buffer csv = { 0 };

	buffer_puts(&csv, "cycle,strategy,test\n");
	for (size_t cycle = 0; cycle < league->replay.cycle_count; cycle++) {
		for (size_t i = 0; i < league->replay.score_count; i++)
			add_order(&csv, &league->history, &league->replay.scores[i], cycle);
	}

	int rc = file_write(path, csv.data, csv.length, err);

	buffer_release(&csv);
	return rc;
}

static void warn_of_unknowns(const struct league *league)
{
	const struct settings *settings = league->call->settings;
	const struct replay *replay = &league->replay;

	if (!replay->failing_count)
		print_note("no cycle has a failure, so there is nothing to score");
	if (replay->untimed_runs)
		print_note("guessed the duration of %zu run%s", replay->untimed_runs,
			   plural(replay->untimed_runs));
	if (replay->undated_cycles && settings->replay.overlap)
		print_note("%zu cycle%s without a start time cannot overlap",
			   replay->undated_cycles, plural(replay->undated_cycles));
	if (replay->undated_cycles &&
	    (settings->windows.failure.in_seconds || settings->windows.execution.in_seconds))
		print_note("for %zu cycle%s without a start time, a window of time is %d cycles",
			   replay->undated_cycles, plural(replay->undated_cycles),
			   UNDATED_WINDOW_CYCLES);
	for (size_t i = 0; i < replay->score_count; i++) {
		if (replay->scores[i].is_approximate)
			print_note("%s " APPROXIMATE_REMARK, replay->scores[i].strategy->name);
		if (!replay->counted_changes &&
		    strategy_needs(replay->scores[i].strategy, settings) & NEEDS_CHANGE)
			print_note("%s needs coverage, and sees only ties in a replay",
				   replay->scores[i].strategy->name);
		else if (replay->estimated_changes &&
			 strategy_needs(replay->scores[i].strategy, settings) & NEEDS_CHANGE)
			print_note("%s sees estimated reach in place of missing coverage in %zu "
				   "cycle%s",
				   replay->scores[i].strategy->name, replay->estimated_changes,
				   plural(replay->estimated_changes));
	}
}

static const char *remark_on(struct replay_lead lead, struct arena *arena)
{
	if (isnan(lead.mean))
		return "";
	if (isnan(lead.low))
		return arena_format(arena, "%.3f, on too few cycles to tell", lead.mean);
	return arena_format(arena, "%.3f (%.3f to %.3f)%s", lead.mean, lead.low, lead.high,
			    lead.is_clear ? "" : ", may be noise");
}

static void add_row(struct table *table, const struct league *league, size_t row, size_t best)
{
	const struct replay_score *score = &league->replay.scores[row];
	struct replay_lead lead = replay_lead(&league->replay, best, row, league->measure);

	table_text(table, score->strategy->name);
	for (size_t measure = 0; measure < REPLAY_MEASURE_COUNT; measure++)
		table_number(table, score->mean[measure]);
	table_number(table, score->first_gain);
	table_number(table, score->last_gain);
	table_number(table, score->delayed);
	table_number(table, score->spread[league->measure]);
	table_number(table, lead.mean);
	table_number(table, lead.low);
	table_number(table, lead.high);
	table_number(table, isnan(lead.low) ? NAN : (double)lead.is_clear);
	table_number(table, score->false_positive_rate);
	table_text(table, row == best ? "" : remark_on(lead, table->arena));
}

/*
 * Text output has room for only some columns: what was caught if tests are left out, and otherwise
 * what the order gained.
 */
static const struct column *choose_columns(const struct league *league, struct arena *arena)
{
	struct column *columns =
		arena_copy(arena, all_columns, COUNT_OF(all_columns), sizeof *columns);
	size_t first_hidden = league->leaves_out ? AT_FIRST_GAIN : AT_MEASURES + REPLAY_NAPFD;
	size_t last_hidden = league->leaves_out ? AT_DELAYED : AT_MEASURES + REPLAY_TIME_USED;

	for (size_t i = first_hidden; i <= last_hidden; i++)
		columns[i].title = NULL;
	if (league->replay.seed_count == 1)
		columns[AT_SPREAD].title = NULL;
	if (league->replay.score_count == 1)
		columns[AT_REMARK].title = NULL;
	columns[AT_MEASURES + league->measure] = *column_of(league->measure);
	return columns;
}

/* People get the best first; programs get the strategies as they named them. */
static struct table league_table(const struct league *league, struct arena *arena)
{
	struct table table = { choose_columns(league, arena), COUNT_OF(all_columns), arena, { 0 } };
	uint32_t *order = arena_array(arena, league->replay.score_count, sizeof *order);

	replay_league(order, &league->replay, league->measure);
	for (size_t i = 0; i < league->replay.score_count; i++)
		add_row(&table, league, league->call->format == FORMAT_TEXT ? order[i] : i,
			order[0]);
	return table;
}

static void print_json(const struct league *league, struct table *table)
{
	const struct replay *replay = &league->replay;
	struct budget budget = league->options.budget;
	json_t *report = json_report(league->call->settings);
	bool is_approximate = false;

	for (size_t i = 0; i < replay->score_count; i++)
		is_approximate |= replay->scores[i].is_approximate;
	json_object_set_new(report, "cycles", json_integer((json_int_t)replay->cycle_count));
	json_object_set_new(report, "failing_cycles",
			    json_integer((json_int_t)replay->failing_count));
	json_object_set_new(report, "cycles_with_change",
			    json_integer((json_int_t)replay->found_changes));
	json_object_set_new(report, "untimed_runs", json_integer((json_int_t)replay->untimed_runs));
	json_object_set_new(report, "approximate", json_boolean(is_approximate));
	json_object_set_new(report, "seeds", json_integer((json_int_t)replay->seed_count));
	json_object_set_new(report, "budget",
			    budget.kind == BUDGET_NONE ? json_null()
						       : json_text(budget_text(budget).text));
	json_object_set_new(report, "by", json_text(column_of(league->measure)->key));
	json_object_set_new(report, "strategies", table_json(table));
	json_print(report);
}

static void print_text(const struct league *league, struct table *table)
{
	const struct replay *replay = &league->replay;

	print_line("%zu cycle%s, %zu with a failure; best %s first", replay->cycle_count,
		   plural(replay->cycle_count), replay->failing_count,
		   column_of(league->measure)->title);
	table_print(table, FORMAT_TEXT);
	if (replay->asked_changes)
		print_line("The change is known for %zu of the %zu %scycle%s.",
			   replay->found_changes, replay->asked_changes,
			   league->options.budget.kind == BUDGET_NONE ? "failing " : "",
			   plural(replay->asked_changes));
	for (size_t i = 0; i < replay->score_count; i++) {
		const struct replay_score *score = &replay->scores[i];

		if (!isnan(score->false_positive_rate)) {
			print_line(
				"The Bloom filter of %s ends with a false-positive rate of %.2f%%.",
				score->strategy->name, 100 * score->false_positive_rate);
			break;
		}
	}
}

static void warn_of_slow_strategies(const struct league *league)
{
	for (size_t i = 0; i < league->options.strategy_count; i++) {
		const struct strategy *strategy = league->options.strategies[i];

		if (strategy_replays_slowly(strategy, league->call->settings, &league->history))
			print_note("%s is slow on so many tests; -s chooses the strategies",
				   strategy->name);
	}
}

static int run_replay(struct call *call, struct error *err)
{
	const char *orders_path = call_option(call, "orders");
	struct league league = { .call = call };

	if (read_options(&league, err) < 0 ||
	    workspace_history(&league.history, call->workspace, &call->arena, err) < 0)
		return -1;
	if (!league.history.cycle_count)
		return fail(err, ERR_MISSING,
			    "no results are stored; read some with 'sooner import FILE...'");
	warn_of_slow_strategies(&league);
	if (replay_with_changes(&league.replay, &league.history, call->workspace, league.options,
				&call->arena, &call->progress, err) < 0 ||
	    (orders_path && write_orders(&league, orders_path, err) < 0))
		return -1;
	warn_of_unknowns(&league);
	call_note_unknown_tests(
		call, (struct text_list){ league.history.test_names, league.history.test_count });

	struct table table = league_table(&league, &call->arena);

	if (call->format == FORMAT_JSON)
		print_json(&league, &table);
	else if (call->format == FORMAT_TEXT)
		print_text(&league, &table);
	else
		table_print(&table, call->format);
	return STATUS_OK;
}

static const struct option_spec options[] = {
	{ "strategy", 's', "NAME,...",
	  "strategies or @FILEs; without it, all that need no coverage", true },
	{ "budget", 0, "B", "what each cycle may take, such as 20m, 50% or 50tests", false },
	{ "seeds", 0, "N", "replay with N seeds, and give the mean and the spread", false },
	{ "by", 0, "MEASURE", "compare by apfd, apfdc, napfd, recall or caught", false },
	{ "orders", 0, "FILE", "write the tests that ran, in order, as CSV", false },
	{ NULL },
};

const struct command command_replay = {
	.name = "replay",
	.summary = "score strategies on the stored cycles",
	.operands = "",
	.description =
		"Plays the stored cycles again, oldest first. Each strategy orders a cycle knowing "
		"only what the earlier ones revealed, and is scored by how soon it finds the "
		"failures. Gains and delays are against the order in which the tests were stored. "
		"It needs no repository, but with one a strategy sees each cycle's change too. See "
		"sooner-strategies(7).",
	.reports = true,
	.options = options,
	.run = run_replay,
};
