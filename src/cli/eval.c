/* "sooner eval": scores strategies on pairs of versions. */
#include "config.h"

#include "eval.h"

#include <string.h>
#include <strings.h>

enum { MOST_SEEDS = 1000, MOST_SWEPT_VALUES = 50 };

static int check_scope(const struct call *call, struct error *err)
{
	const char *plot = call_option(call, "plot"), *suffix = plot ? strrchr(plot, '.') : NULL;

	if (call_flag(call, "all") && (call->operands.count || call_flag(call, "faults")))
		return fail(err, ERR_USAGE, "--all takes neither a range nor --faults");
	if (call_flag(call, "faults") && call->operands.count > 1)
		return fail(err, ERR_USAGE,
			    "--faults holds the faults of one pair; name one range");
	if (call_flag(call, "faults") && call_flag(call, "mutants"))
		return fail(err, ERR_USAGE, "give --faults or --mutants, not both");
	if (plot && (!suffix || strcasecmp(suffix, ".svg") != 0))
		return fail(err, ERR_USAGE, "--plot writes SVG, so '%s' must end in .svg", plot);
	return 0;
}

/* Leaves SCORE_COUNT without --by, since the default depends on whether there are faults. */
static int read_measure(struct eval_report *report, struct error *err)
{
	const char *name = call_option(report->call, "by");

	report->measure = SCORE_COUNT;
	for (enum score score = SCORE_APSC; name && score <= SCORE_APFDC; score++)
		if (strcasecmp(name, score_key(score)) == 0)
			report->measure = score;
	if (name && report->measure == SCORE_COUNT)
		return fail(err, ERR_USAGE, "--by takes apsc, apfd or apfdc, not '%s'", name);
	return 0;
}

static int read_sweep(struct eval_report *report, struct error *err)
{
	struct call *call = report->call;
	const char *text = call_option(call, "sweep"), *equals = text ? strchr(text, '=') : NULL;
	struct study_variant *variants =
		arena_array(&call->arena, MOST_SWEPT_VALUES, sizeof *variants);
	char *rest = arena_strdup(&call->arena, equals ? equals + 1 : "");
	size_t count = 0;

	variants[0].settings = *call->settings;
	if (equals)
		report->sweep_key = arena_strndup(&call->arena, text, (size_t)(equals - text));
	for (const char *value; (value = strtok_r(rest, ",", &rest)); count++) {
		if (count == MOST_SWEPT_VALUES)
			return fail(err, ERR_USAGE, "--sweep takes at most %d values",
				    MOST_SWEPT_VALUES);
		value += strspn(value, " ");
		for (size_t i = 0; i < count; i++)
			if (strcmp(variants[i].value, value) == 0)
				return fail(err, ERR_USAGE, "--sweep has '%s' twice", value);
		variants[count] = (struct study_variant){ value, *call->settings };
		if (settings_set(&variants[count].settings, &call->arena, report->sweep_key, value,
				 err) < 0)
			return fail_within(err, "--sweep");
	}
	if (text && count < 2)
		return fail(err, ERR_USAGE,
			    "--sweep takes a setting and two values or more, such as "
			    "kernel.lambda=0.4,0.9");
	report->study.variants = variants;
	report->study.variant_count = MAX(count, 1);
	return 0;
}

/* Those named, or else all that can rank the only pair; and the baseline in any case. */
static void choose_strategies(struct eval_report *report, struct strategy_list named,
			      const struct pair *only_pair)
{
	const struct strategy *const *offered = named.count ? named.items : strategy_table;
	size_t offered_count = named.count ? named.count : strategy_count, count = 0;
	const struct strategy **chosen =
		arena_array(&report->call->arena, offered_count + 1, sizeof *chosen);
	bool lacks_baseline = report->baseline != NULL;

	for (size_t i = 0; i < offered_count; i++) {
		if (named.count || !only_pair || !pair_lacks(only_pair, offered[i])) {
			chosen[count++] = offered[i];
			lacks_baseline &= offered[i] != report->baseline;
		}
	}
	if (lacks_baseline)
		chosen[count++] = report->baseline;
	report->study.strategies = chosen;
	report->study.strategy_count = count;
}

static void add_pair_report(void *data, const struct pair *pair)
{
	struct eval_report *report = data;
	json_t *entry = json_pair_report(pair, report->call->settings);

	for (size_t i = 0; i < report->study.variant_count; i++)
		call_note_weight(report->call, pair, &report->study.variants[i].settings);
	json_object_del(entry, "version");
	json_object_del(entry, "settings");
	json_array_append_new(report->pair_reports, entry);
	for (size_t test = 0; test < pair->suite.count; test++)
		names_add(&report->tests, pair->suite.names[test]);
}

static int score_one(struct eval_report *report, struct strategy_list named, struct error *err)
{
	struct call *call = report->call;
	struct study *study = &report->study;
	struct pair *pair;

	if (call_pair_named(&pair, call, call->operands.count ? call->operands.items[0] : NULL,
			    PAIR_WHOLE, &study->variants[0].settings, err) < 0)
		return -1;
	choose_strategies(report, named, pair);

	int rc = pair_require_tests(pair, err);

	if (rc == 0)
		rc = study_add(study, pair, call->workspace, &call->progress, err);
	if (rc == 0 && study->pairs.items[0].results) {
		const struct study_pair *scored = &study->pairs.items[0];

		if (call->format == FORMAT_TEXT)
			print_pair_title(pair);
		if (scored->missed_faults)
			print_note("%zu of the faults name no test of the suite, and are left out",
				   scored->missed_faults);
		if (!scored->knows_faults && workspace_has_matrices(call->workspace))
			print_note("faults are unknown: import them with --fault-matrix");
		else if (!scored->knows_faults)
			print_note("faults are unknown: import results at %s, or give --faults or "
				   "--mutants",
				   pair->range.to.is_work_tree ? "a commit" : pair->range.to.name);
		else if (!scored->fault_count)
			print_note("no test fails, so there is no fault to find");
	}
	pair_free(pair);
	return rc;
}

static bool is_same_side(const struct version *a, const struct version *b)
{
	return a->is_work_tree == b->is_work_tree && strcmp(a->id, b->id) == 0;
}

/* Finds a mistake before the work starts. A pair that came twice would count as more evidence. */
static int check_ranges(struct call *call, struct error *err)
{
	const char *const *names = call->operands.items;
	struct range *ranges = arena_array(&call->arena, call->operands.count, sizeof *ranges);

	for (size_t i = 0; i < call->operands.count; i++) {
		if (workspace_range(&ranges[i], call->workspace, names[i], err) < 0)
			return -1;
		for (size_t j = 0; j < i; j++)
			if (is_same_side(&ranges[i].from, &ranges[j].from) &&
			    is_same_side(&ranges[i].to, &ranges[j].to))
				return fail(err, ERR_USAGE, "'%s' and '%s' are the same pair",
					    names[j], names[i]);
	}
	return 0;
}

static int score_many(struct eval_report *report, struct strategy_list named, struct error *err)
{
	struct call *call = report->call;
	struct study *study = &report->study;

	choose_strategies(report, named, NULL);
	if (call_flag(call, "all"))
		return study_add_all(study, call->workspace, &call->progress, err);

	int rc = check_ranges(call, err);

	for (size_t i = 0; rc == 0 && i < call->operands.count; i++) {
		struct pair *pair;

		rc = call_pair_named(&pair, call, call->operands.items[i], PAIR_WHOLE,
				     &study->variants[0].settings, err);
		if (rc == 0)
			rc = study_add(study, pair, call->workspace, &call->progress, err);
		pair_free(pair);
	}
	return rc;
}

static int require_ranked_pair(const struct study *study, struct error *err)
{
	for (size_t i = 0; i < study->pairs.count; i++)
		if (study->pairs.items[i].results)
			return 0;
	if (study->by_planted_faults && study->pairs.count == 1)
		return fail(err, ERR_MISSING, "%s..%s cannot be scored: %s; see 'sooner mutate'",
			    study->pairs.items[0].range.from.name,
			    study->pairs.items[0].range.to.name, study->pairs.items[0].unscored);
	if (study->by_planted_faults)
		return fail(
			err, ERR_MISSING,
			"no pair can be scored by planted faults; plant some with 'sooner mutate "
			"RANGE'");
	return fail(err, ERR_MISSING,
		    "no pair has known tests; record some with 'sooner collect --at REV'");
}

static int run_study(struct eval_report *report, struct error *err)
{
	struct call *call = report->call;
	const char *baseline = call_option(call, "baseline"), *plot = call_option(call, "plot");
	struct strategy_list named;
	int seed_count = 1;

	if (check_scope(call, err) < 0 || call_strategies(&named, call, err) < 0 ||
	    (baseline && strategy_find(&report->baseline, baseline, err) < 0) ||
	    call_integer(&seed_count, call, "seeds", 1, MOST_SEEDS, err) < 0 ||
	    read_measure(report, err) < 0 || read_sweep(report, err) < 0)
		return -1;
	report->study.seed_count = (size_t)seed_count;
	report->study.keeps_curves = plot && !report->has_many;
	if ((report->has_many ? score_many : score_one)(report, named, err) < 0 ||
	    require_ranked_pair(&report->study, err) < 0)
		return -1;
	call_note_unknown_tests(call,
				(struct text_list){ report->tests.items, report->tests.count });
	if (report->measure == SCORE_COUNT)
		report->measure = report->study.faulty_count ? SCORE_APFD : SCORE_APSC;
	report->table =
		study_compare(&report->study, report->measure, report->baseline, &call->arena);
	eval_print(report);
	return plot ? eval_plot(report, plot, err) : 0;
}

static int run_eval(struct call *call, struct error *err)
{
	struct eval_report report = {
		.call = call,
		.study = { .by_planted_faults = call_flag(call, "mutants"),
			   .faults_path = call_option(call, "faults"),
			   .on_pair = add_pair_report,
			   .data = &report },
		.has_many = call_flag(call, "all") || call->operands.count > 1,
		.pair_reports = json_array(),
	};
	int rc = run_study(&report, err);

	json_decref(report.pair_reports);
	names_release(&report.tests);
	study_release(&report.study);
	return rc;
}

static const struct option_spec options[] = {
	{ "strategy", 's', "NAME,...", "strategies or @FILEs; without it, all", true },
	{ "faults", 0, "FILE", "a CSV with the columns fault and test, or a results file", false },
	{ "mutants", 0, NULL, "score by the planted faults that are stored for each pair", false },
	{ "all", 0, NULL, "every pair of neighbouring versions, as the explorer lists them",
	  false },
	{ "per-pair", 0, NULL, "give a row for each pair", false },
	{ "seeds", 0, "N", "score random orders with N seeds, and give the mean and the spread",
	  false },
	{ "baseline", 0, "NAME", "the strategy to compare with; without it, the best", false },
	{ "by", 0, "MEASURE", "compare and plot by apsc, apfd or apfdc", false },
	{ "sweep", 0, "KEY=A,B,...", "score each strategy under each value of a setting", false },
	{ "plot", 0, "FILE.svg", "write the curves of one pair, or a box plot over several",
	  false },
	{ NULL },
};

const struct command command_eval = {
	.name = "eval",
	.summary = "score and compare strategies on pairs of versions",
	.operands = "[RANGE]...",
	.description =
		"Scores strategies by how fast they gain coverage (APSC) and find faults (APFD, "
		"APFDc, the first failure), and over several pairs tests whether they differ. "
		"Unless faults are given or planted, each test whose latest stored run on the "
		"newer version failed is a fault. No strategy sees those results.",
	.most_operands = SIZE_MAX,
	.reports = true,
	.options = options,
	.run = run_eval,
};
