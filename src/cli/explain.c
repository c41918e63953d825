/* "sooner explain": says why a test ranks where it does. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/explain.h"

static void print_weights(void)
{
	struct buffer text = { 0 };

	for (size_t feature = 0; feature < BLEND_FEATURE_COUNT; feature++)
		buffer_printf(&text, "%s%s %g", feature ? ", " : "", blend_weights[feature].name,
			      blend_weights[feature].weight);
	print_line("The parts include their weights: %s.", text.data);
	buffer_release(&text);
}

static void print_explanation(struct call *call, const struct ranking *ranking, uint32_t test)
{
	static const struct column columns[] = { { "kind", NULL, COLUMN_TEXT },
						 { "text", NULL, COLUMN_TEXT } };
	const struct pair *pair = ranking->weighted->pair;
	struct explanation explanation = explanation_of(ranking, test, " → ", &call->arena);
	struct table table = { columns, COUNT_OF(columns), &call->arena, { 0 } };

	if (call->format == FORMAT_TEXT) {
		print_line("%s is number %u of %zu under %s for %s..%s. It",
			   pair->suite.names[test], ranking->position[test] + 1, pair->suite.count,
			   ranking->strategy->name, pair->range.from.name, pair->range.to.name);
		for (size_t i = 0; i < explanation.count; i++)
			print_line("  %s", explanation.reasons[i].text);
		print_line("Score: %s", explanation.formula);
		if (ranking->predictions)
			print_weights();
		return;
	}
	for (size_t i = 0; i < explanation.count; i++) {
		table_text(&table, explanation.reasons[i].kind);
		table_text(&table, explanation.reasons[i].text);
	}
	if (call->format == FORMAT_CSV) {
		table_print(&table, FORMAT_CSV);
		return;
	}

	json_t *report = json_ranking_report(ranking, call->settings);

	json_object_set_new(report, "id", json_text(pair->suite.names[test]));
	json_object_set_new(report, "rank", json_integer(ranking->position[test] + 1));
	json_object_set_new(report, "score", json_number(ranking->score[test]));
	json_object_set_new(report, "formula", json_text(explanation.formula));
	json_object_set_new(report, "reasons", table_json(&table));
	json_print(report);
}

static int run_explain(struct call *call, struct error *err)
{
	const char *name = call_option(call, "test");
	const struct strategy *strategy;
	struct ranking ranking;
	struct pair *pair;
	uint32_t test;
	int rc = -1;

	if (!name)
		return fail(err, ERR_USAGE, "explain needs --test ID");
	if (call_strategy(&strategy, call, err) < 0 ||
	    call_pair(&pair, call, pair_depth_for(strategy, call->settings), err) < 0)
		return -1;
	call_note_unknown_tests(call, (struct text_list){ pair->suite.names, pair->suite.count });
	if (pair_require_tests(pair, err) == 0)
		rc = ranking_of(&ranking, weighted_pair_of(pair, call->settings, &call->arena),
				strategy, (struct budget){ BUDGET_NONE }, &call->arena,
				&call->progress, err);
	if (rc == 0 && (test = ranking_first_case(&ranking, name)) != NO_INDEX)
		print_note("%s stands for its cases, and this is the first of them", name);
	else if (rc == 0)
		rc = pair_find_test(&test, pair, name, err);
	if (rc == 0)
		print_explanation(call, &ranking, test);
	pair_free(pair);
	return rc;
}

static const struct option_spec options[] = {
	{ "test", 0, "ID", "the test, or a part of its name that no other has", false },
	{ "strategy", 's', "NAME", "the strategy, or @FILE", false },
	{ NULL },
};

const struct command command_explain = {
	.name = "explain",
	.summary = "say why a test stands where it does",
	.operands = "[RANGE]",
	.description = "Gives a test's place in the order, and the reasons: the changes that it "
		       "covers, the words that it shares with them, its past and its duration.",
	.most_operands = 1,
	.reports = true,
	.options = options,
	.run = run_explain,
};
