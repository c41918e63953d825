/* "sooner eval": scores strategies on pairs of versions. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/evaluate.h"

#include <math.h>

static const struct column columns[] = {
	{ "name", "strategy", COLUMN_TEXT },
	[1 + SCORE_APSC] = { "apsc", "APSC", COLUMN_NUMBER },
	[1 + SCORE_APFD] = { "apfd", "APFD", COLUMN_NUMBER },
	[1 + SCORE_APFDC] = { "apfdc", "APFDc", COLUMN_NUMBER },
	[1 + SCORE_FIRST_POSITION] = { "first_failure_position", "first failure at",
				       COLUMN_NUMBER },
	[1 + SCORE_FIRST_SECONDS] = { "first_failure_seconds", "after", COLUMN_SECONDS },
	[1 + SCORE_FIRST_SHARE] = { "first_failure_time_share", "of the time", COLUMN_SHARE },
};

/* One strategy's scores, summed over the pairs on which each is known. */
struct strategy_totals {
	double sum[SCORE_COUNT];
	size_t count[SCORE_COUNT];
	bool used;
};

struct eval_report {
	struct call *call;
	struct strategy_list strategies;
	bool named; /* the user chose the strategies */
	struct strategy_totals *tallies;
	size_t pair_count, failing_count;
	bool has_estimates;
	json_t *pairs;
};

static struct table tally_table(const struct eval_report *evaluation,
				const struct strategy_totals *tallies, size_t pair_count,
				struct arena *arena)
{
	struct column *own = arena_copy(arena, columns, COUNT_OF(columns), sizeof *own);
	struct table table = { own, COUNT_OF(columns), arena, { 0 } };

	if (evaluation->has_estimates)
		own[1 + SCORE_APSC].title = "~APSC";
	if (pair_count == 1)
		own[1 + SCORE_FIRST_POSITION].type = COLUMN_COUNT;
	for (size_t s = 0; s < evaluation->strategies.count; s++) {
		if (!tallies[s].used)
			continue;
		table_text(&table, evaluation->strategies.items[s]->name);
		for (size_t i = 0; i < SCORE_COUNT; i++)
			table_number(&table,
				     tallies[s].count[i]
					     ? tallies[s].sum[i] / (double)tallies[s].count[i]
					     : NAN);
	}
	return table;
}

static void tally_add(struct strategy_totals *tally, const double scores[SCORE_COUNT])
{
	tally->used = true;
	for (size_t i = 0; i < SCORE_COUNT; i++) {
		tally->sum[i] += isnan(scores[i]) ? 0 : scores[i];
		tally->count[i] += !isnan(scores[i]);
	}
}

static int score_pair(struct eval_report *evaluation, const struct pair *pair,
		      const struct sparse_matrix *faults, struct error *err)
{
	struct call *call = evaluation->call;
	struct arena arena = { 0 };
	const struct weighted_pair *weighted = weighted_pair_of(pair, call->settings, &arena);
	struct strategy_totals *own =
		arena_array(&arena, evaluation->strategies.count, sizeof *own);
	int rc = 0;

	for (size_t s = 0; rc == 0 && s < evaluation->strategies.count; s++) {
		const struct strategy *strategy = evaluation->strategies.items[s];
		double scores[SCORE_COUNT];
		struct ranking ranking;

		if (!evaluation->named && pair_lacks(pair, strategy) && !call_flag(call, "all"))
			continue;
		rc = ranking_of(&ranking, weighted, strategy, (struct budget){ BUDGET_NONE },
				&arena, &call->progress, err);
		if (rc == 0) {
			ranking_score(scores, &ranking, faults, &arena);
			tally_add(&own[s], scores);
			tally_add(&evaluation->tallies[s], scores);
		}
	}

	struct table table = tally_table(evaluation, own, 1, &arena);
	json_t *entry = json_pair_report(pair, call->settings);

	json_object_del(entry, "version");
	json_object_del(entry, "settings");
	json_object_set_new(entry, "faults", json_integer((json_int_t)faults->row_count));
	json_object_set_new(entry, "strategies", table_json(&table));
	json_array_append_new(evaluation->pairs, entry);
	evaluation->has_estimates |= pair->estimate.test_count > 0;
	evaluation->pair_count++;
	evaluation->failing_count += faults->row_count > 0;
	arena_release(&arena);
	return rc;
}

static int score_one(struct eval_report *evaluation, struct error *err)
{
	struct call *call = evaluation->call;
	const char *path = call_option(call, "faults");
	struct pair *pair;
	size_t missed = 0;

	if (call_pair(&pair, call, PAIR_WHOLE, err) < 0)
		return -1;

	struct sparse_matrix faults = pair->faults;
	int rc = pair_require_tests(pair, err);

	if (rc == 0 && path)
		rc = pair_read_faults(&faults, &missed, pair, path, &call->arena, err);
	if (rc == 0)
		rc = score_pair(evaluation, pair, &faults, err);
	if (rc == 0 && call->format == FORMAT_TEXT)
		print_pair_title(pair);
	if (rc == 0 && missed)
		print_note("%zu of the faults name no test of the suite, and are left out", missed);
	if (rc == 0 && !path && !pair->has_verdicts)
		print_note("faults are unknown: import results at %s, or give --faults",
			   pair->range.to.is_work_tree ? "a commit" : pair->range.to.name);
	else if (rc == 0 && faults.row_count == 0)
		print_note("no test fails, so there is no fault to find");
	pair_free(pair);
	return rc;
}

static int score_all(struct eval_report *evaluation, struct error *err)
{
	struct call *call = evaluation->call;
	struct timeline timeline;
	int rc = workspace_timeline(&timeline, call->workspace, call->settings->ui.versions,
				    SIZE_MAX, &call->arena, err);

	for (size_t i = 1; rc == 0 && i < timeline.count && !timeline.versions[i].is_work_tree;
	     i++) {
		struct range range = { .from = timeline.versions[i - 1],
				       .to = timeline.versions[i] };
		struct pair *pair = NULL;

		rc = progress_step(&call->progress, "scoring pairs", i, timeline.count, err);
		if (rc == 0)
			rc = pair_load(&pair, call->workspace, &range, PAIR_WHOLE, call->settings,
				       NULL, err);
		/* Coverage from a later commit knows the future, and would flatter the scores. */
		if (rc == 0 && pair->suite.count && !coverage_is_borrowed(&pair->coverage))
			rc = score_pair(evaluation, pair, &pair->faults, err);
		pair_free(pair);
	}
	if (rc == 0 && evaluation->pair_count == 0)
		return fail(err, ERR_MISSING,
			    "no pair has known tests; record some with 'sooner collect --at REV'");
	if (rc == 0 && call->format == FORMAT_TEXT)
		print_line("Means over %zu pair%s, %zu with failures", evaluation->pair_count,
			   plural(evaluation->pair_count), evaluation->failing_count);
	return rc;
}

static void print_evaluation(struct eval_report *evaluation)
{
	struct call *call = evaluation->call;
	struct table table =
		tally_table(evaluation, evaluation->tallies, evaluation->pair_count, &call->arena);

	if (call->format != FORMAT_JSON) {
		if (evaluation->has_estimates)
			(call->format == FORMAT_TEXT ? print_line : print_note)(
				"~ tests without coverage count with their estimated reach");
		table_print(&table, call->format);
		return;
	}

	json_t *report = json_report(call->settings);

	if (call_flag(call, "all"))
		json_object_set(report, "pairs", evaluation->pairs);
	else
		json_object_update(report, json_array_get(evaluation->pairs, 0));
	json_object_set_new(report, "strategies", table_json(&table));
	json_print(report);
}

static int run_eval(struct call *call, struct error *err)
{
	struct eval_report evaluation = { .call = call };
	bool all = call_flag(call, "all");

	if (all && (call->operands.count || call_flag(call, "faults")))
		return fail(err, ERR_USAGE, "--all takes neither a range nor --faults");
	if (call_strategies(&evaluation.strategies, call, err) < 0)
		return -1;
	evaluation.named = evaluation.strategies.count > 0;
	while (!evaluation.named && evaluation.strategies.count < strategy_count) {
		evaluation.strategies.items[evaluation.strategies.count] =
			strategy_table[evaluation.strategies.count];
		evaluation.strategies.count++;
	}
	evaluation.tallies = arena_array(&call->arena, strategy_count, sizeof *evaluation.tallies);
	evaluation.pairs = json_array();

	int rc = all ? score_all(&evaluation, err) : score_one(&evaluation, err);

	if (rc == 0)
		print_evaluation(&evaluation);
	json_decref(evaluation.pairs);
	return rc;
}

static const struct option_spec options[] = {
	{ "strategy", 's', "NAME,...", "the strategies; without it, all", true },
	{ "faults", 0, "FILE", "a CSV with the columns fault and test, or a results file", false },
	{ "all", 0, NULL, "every pair of neighbouring versions, as the explorer lists them",
	  false },
	{ NULL },
};

const struct command command_eval = {
	.name = "eval",
	.summary = "score strategies on a pair of versions, or on all",
	.operands = "[RANGE]",
	.description =
		"Scores strategies by how fast they gain coverage (APSC) and find faults (APFD, "
		"APFDc, the first failure). Without --faults, each test whose latest stored "
		"run on the newer version failed is a fault. No strategy sees those results.",
	.most_operands = 1,
	.reports = true,
	.options = options,
	.run = run_eval,
};
