#include "config.h"

#include "figures.h"

#include "sooner/evaluate.h"
#include "sooner/replay.h"
#include "sooner/triage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum figure_origin { FROM_WORDS, FROM_PAIR, FROM_HISTORY };
enum figure_format { AS_TEXT, AS_COUNT, AS_DECIMAL, AS_SHARE, AS_TIME };

/* A placeholder's arguments, once they are looked up. */
struct figure_query {
	struct figure_context *context;
	const struct pair *pair;
	const struct weighted_pair *weighted;
	const struct strategy *strategy;
	struct ranking ranking;
	struct replay replay;
	struct budget budget;
	uint32_t test, unit;
	size_t position;  /* from 0 */
	const char *text; /* the value, if it is no number */
	struct arena arena;
};

struct figure {
	const char *name;
	const char *arguments; /* names from argument_table, parted by spaces; [X] is optional */
	enum figure_origin origin;
	enum figure_format format;
	double (*value)(struct figure_query *query,
			int which); /* NULL if an argument is the value */
	int which;
};

/* Figures. */

enum { OF_TESTS, OF_TIME, OF_FAILING, OF_UNCHANGED, OF_REACHING };

static double pair_size(struct figure_query *query, int which)
{
	const struct pair *pair = query->pair;
	size_t reaching = 0;

	for (size_t test = 0; pair->coverage.present && test < pair->suite.count; test++)
		reaching += sparse_row_size(&pair->test_units, test) > 0;
	return (double[]){ [OF_TESTS] = (double)pair->suite.count,
			   [OF_TIME] = pair->suite.total_seconds,
			   [OF_FAILING] = pair->has_verdicts ? (double)pair->faults.row_count : NAN,
			   [OF_UNCHANGED] = (double)pair->unchanged_count,
			   [OF_REACHING] = pair->coverage.present ? (double)reaching : NAN }[which];
}

static double unit_count(struct figure_query *query, int status)
{
	return (double)query->pair->unit_count[status];
}

static double units_with_reach(struct figure_query *query, int reach)
{
	double count = 0;

	for (size_t unit = 0; unit < query->pair->churn->unit_count; unit++)
		count += query->pair->unit_reach[unit] == (enum reach)reach;
	return count;
}

static double unit_diversity(struct figure_query *query, int unused)
{
	(void)unused;
	return query->weighted->weights.unit_diversity[query->unit];
}

static double unit_tests(struct figure_query *query, int unused)
{
	(void)unused;
	return (double)sparse_row_size(&query->pair->unit_tests, query->unit);
}

enum { TEST_C, TEST_D, TEST_U, TEST_DIVERSITY, TEST_TIME };

static double test_fact(struct figure_query *query, int which)
{
	const struct unit_counts *counts = &query->weighted->counts;
	uint32_t test = query->test;

	if (which == TEST_TIME)
		return query->pair->suite.seconds[test];
	if (!query->pair->coverage.present)
		return NAN;
	return (double[]){ counts->changed[test], counts->deleted[test], counts->unchanged[test],
			   counts->diversity[test] }[which];
}

enum { PLACE_POSITION, PLACE_SCORE, PLACE_TEST };

static double place(struct figure_query *query, int which)
{
	const struct ranking *ranking = &query->ranking;

	query->text = query->pair->suite.names[ranking->order[query->position]];
	return which == PLACE_SCORE ? ranking->score[query->test]
				    : ranking->position[query->test] + 1;
}

static double ranking_measure(struct figure_query *query, int score)
{
	double scores[SCORE_COUNT];

	ranking_score(scores, &query->ranking, &query->pair->faults, &query->arena);
	return scores[score];
}

static double share_after(struct figure_query *query, int kind)
{
	struct curve curve = weighted_pair_curve(query->weighted, query->ranking.order,
						 (enum curve_kind)kind, &query->arena);

	return curve.total > 0 ? curve.share[query->position] : NAN;
}

static double tests_to_finish(struct figure_query *query, int kind)
{
	struct curve curve = weighted_pair_curve(query->weighted, query->ranking.order,
						 (enum curve_kind)kind, &query->arena);
	size_t last = curve.count - 1;

	while (last && curve.share[last - 1] == curve.share[last])
		last--;
	return curve.total > 0 ? (double)last + 1 : NAN;
}

static double selected_with(struct figure_query *query, int flags)
{
	struct test_selection selection =
		selection_of(&query->ranking, query->budget, &query->arena);
	double count = 0;

	for (size_t i = 0; i < selection.count; i++)
		count += (query->pair->suite.flags[selection.tests[i]] & flags) == flags;
	return count;
}

static double cycle_count(struct figure_query *query, int unused)
{
	(void)unused;
	return (double)query->context->history.cycle_count;
}

static double failure_count(struct figure_query *query, int unused)
{
	(void)unused;
	return (double)records_of(&query->context->history, &query->arena)[query->test].failures;
}

enum { REPLAY_FALSE_POSITIVES = REPLAY_MEASURE_COUNT };

static double replayed(struct figure_query *query, int measure)
{
	const struct replay_score *score = query->replay.scores;

	return measure == REPLAY_FALSE_POSITIVES ? score->false_positive_rate
						 : score->mean[measure];
}

#define OF_PAIR(name, arguments, ...)                                                              \
	{                                                                                          \
		name, arguments, FROM_PAIR, __VA_ARGS__                                            \
	}
#define OF_REPLAY(name, format, measure)                                                           \
	{                                                                                          \
		name, "STRATEGY [BUDGET]", FROM_HISTORY, format, replayed, measure                 \
	}

static const struct figure figures[] = {
	{ .name = "key", .arguments = "ACTION" },
	{ .name = "setting", .arguments = "SETTING" },
	OF_PAIR("tests", "", AS_COUNT, pair_size, OF_TESTS),
	OF_PAIR("suite-time", "", AS_TIME, pair_size, OF_TIME),
	OF_PAIR("failing", "", AS_COUNT, pair_size, OF_FAILING),
	OF_PAIR("reaching", "", AS_COUNT, pair_size, OF_REACHING),
	OF_PAIR("changed", "", AS_COUNT, unit_count, UNIT_CHANGED),
	OF_PAIR("deleted", "", AS_COUNT, unit_count, UNIT_DELETED),
	OF_PAIR("added", "", AS_COUNT, unit_count, UNIT_ADDED),
	OF_PAIR("unchanged", "", AS_COUNT, pair_size, OF_UNCHANGED),
	OF_PAIR("untested", "", AS_COUNT, units_with_reach, REACH_NONE),
	OF_PAIR("diversity", "UNIT", AS_DECIMAL, unit_diversity, 0),
	OF_PAIR("reached-by", "UNIT", AS_COUNT, unit_tests, 0),
	OF_PAIR("c", "TEST", AS_COUNT, test_fact, TEST_C),
	OF_PAIR("d", "TEST", AS_COUNT, test_fact, TEST_D),
	OF_PAIR("u", "TEST", AS_COUNT, test_fact, TEST_U),
	OF_PAIR("c-tk", "TEST", AS_DECIMAL, test_fact, TEST_DIVERSITY),
	OF_PAIR("time", "TEST", AS_TIME, test_fact, TEST_TIME),
	OF_PAIR("test-at", "STRATEGY POSITION", AS_TEXT, place, PLACE_TEST),
	OF_PAIR("position", "STRATEGY TEST", AS_COUNT, place, PLACE_POSITION),
	OF_PAIR("score", "STRATEGY TEST", AS_DECIMAL, place, PLACE_SCORE),
	OF_PAIR("apsc", "STRATEGY", AS_DECIMAL, ranking_measure, SCORE_APSC),
	OF_PAIR("apfd", "STRATEGY", AS_DECIMAL, ranking_measure, SCORE_APFD),
	OF_PAIR("apfdc", "STRATEGY", AS_DECIMAL, ranking_measure, SCORE_APFDC),
	OF_PAIR("first-failure", "STRATEGY", AS_COUNT, ranking_measure, SCORE_FIRST_POSITION),
	OF_PAIR("first-failure-time", "STRATEGY", AS_TIME, ranking_measure, SCORE_FIRST_SECONDS),
	OF_PAIR("covprofit", "STRATEGY POSITION", AS_SHARE, share_after, CURVE_ALL_LINES),
	OF_PAIR("tests-to-cover", "STRATEGY", AS_COUNT, tests_to_finish, CURVE_ALL_LINES),
	OF_PAIR("last-failure", "STRATEGY", AS_COUNT, tests_to_finish, CURVE_FAULTS),
	OF_PAIR("selected", "STRATEGY BUDGET", AS_COUNT, selected_with, 0),
	OF_PAIR("selected-failing", "STRATEGY BUDGET", AS_COUNT, selected_with, TEST_FAILS),
	{ "cycles", "", FROM_HISTORY, AS_COUNT, cycle_count, 0 },
	{ "failures", "TEST", FROM_HISTORY, AS_COUNT, failure_count, 0 },
	OF_REPLAY("replay-apfd", AS_DECIMAL, REPLAY_APFD),
	OF_REPLAY("replay-apfdc", AS_DECIMAL, REPLAY_APFDC),
	OF_REPLAY("replay-napfd", AS_DECIMAL, REPLAY_NAPFD),
	OF_REPLAY("replay-recall", AS_SHARE, REPLAY_RECALL),
	OF_REPLAY("replay-time", AS_SHARE, REPLAY_TIME_USED),
	OF_REPLAY("false-positives", AS_SHARE, REPLAY_FALSE_POSITIVES),
};

/* Arguments. */

static int take_action(struct figure_query *query, const char *word, struct error *err)
{
	const struct lesson_keys *keys = &query->context->keys;

	query->text = keys->find(keys->data, word, &query->arena);
	if (!query->text)
		return fail(err, ERR_FORMAT, "unknown action '%s'; 'sooner keys' lists them", word);
	return 0;
}

static int take_setting(struct figure_query *query, const char *word, struct error *err)
{
	struct buffer value = { 0 };

	if (!setting_find(word))
		return fail(err, ERR_FORMAT, "unknown setting '%s'", word);
	setting_print(&value, setting_find(word), &query->context->settings);
	query->text = buffer_finish(&value, &query->arena);
	return 0;
}

static int take_strategy(struct figure_query *query, const char *word, struct error *err)
{
	return strategy_find(&query->strategy, word, err);
}

static int take_budget(struct figure_query *query, const char *word, struct error *err)
{
	return budget_parse(&query->budget, word, err);
}

static int take_position(struct figure_query *query, const char *word, struct error *err)
{
	size_t count = query->pair->suite.count;
	double number;

	if (!number_parse(&number, word) || number < 1 || number > (double)count)
		return fail(err, ERR_FORMAT, "'%s' is no position from 1 to %zu", word, count);
	query->position = (size_t)number - 1;
	return 0;
}

static int take_test(struct figure_query *query, const char *word, struct error *err)
{
	const struct history *history = &query->context->history;
	const char *const *names = query->pair ? query->pair->suite.names : history->test_names;
	size_t count = query->pair ? query->pair->suite.count : history->test_count;

	query->test = text_find(word, names, count);
	return query->test == NO_INDEX ? fail(err, ERR_FORMAT, "there is no test '%s'", word) : 0;
}

static int take_unit(struct figure_query *query, const char *word, struct error *err)
{
	const struct churn *churn = query->pair->churn;

	for (query->unit = 0; query->unit < churn->unit_count; query->unit++)
		if (strcmp(churn->units[query->unit].name, word) == 0)
			return 0;
	return fail(err, ERR_FORMAT, "this pair changes no unit '%s'", word);
}

static const struct {
	const char *name;
	int (*take)(struct figure_query *query, const char *word, struct error *err);
} argument_table[] = {
	{ "ACTION", take_action },     { "SETTING", take_setting }, { "STRATEGY", take_strategy },
	{ "POSITION", take_position }, { "TEST", take_test },	    { "UNIT", take_unit },
	{ "BUDGET", take_budget },
};

static int take_arguments(struct figure_query *query, const struct figure *figure,
			  struct text_list words, struct error *err)
{
	const char *wanted = figure->arguments;
	size_t taken = 1;

	for (; taken < words.count && *wanted; taken++) {
		for (size_t i = 0; i < COUNT_OF(argument_table); i++)
			if (text_starts_with(wanted + (*wanted == '['), argument_table[i].name) &&
			    argument_table[i].take(query, words.items[taken], err) < 0)
				return -1;
		wanted += strcspn(wanted, " ");
		wanted += *wanted == ' ';
	}
	if (taken < words.count || (*wanted && *wanted != '['))
		return fail(err, ERR_FORMAT, "write {%s%s%s}", figure->name,
			    *figure->arguments ? " " : "", figure->arguments);
	return 0;
}

/* Loading what a figure is read from. */

static uint64_t context_key(const struct figure_context *context)
{
	struct buffer text = { 0 };

	buffer_puts(&text, context->range ? context->range : "");
	for (size_t i = 0; i < setting_count; i++) {
		buffer_putc(&text, '\n');
		setting_print(&text, &setting_table[i], &context->settings);
	}

	uint64_t key = hash_text(text.data);

	buffer_release(&text);
	return key;
}

static int use_pair(struct figure_query *query, struct error *err)
{
	struct figure_context *context = query->context;
	uint64_t key = context_key(context);
	struct range range;

	if (!context->pair || context->pair_key != key) {
		pair_free(context->pair);
		context->pair = NULL;
		context->pair_key = key;
		if (workspace_range(&range, context->workspace, context->range, err) < 0 ||
		    pair_load(&context->pair, context->workspace, &range, PAIR_WHOLE,
			      &context->settings, context->progress, err) < 0)
			return -1;
	}
	if (!context->pair->suite.count)
		return fail(err, ERR_MISSING, "no tests are known for this pair");
	query->pair = context->pair;
	query->weighted = weighted_pair_of(context->pair, &context->settings, &query->arena);
	return 0;
}

static int run_strategy(struct figure_query *query, struct error *err)
{
	struct figure_context *context = query->context;
	struct replay_options options = { .settings = &context->settings,
					  .strategies = &query->strategy,
					  .strategy_count = 1,
					  .budget = query->budget };

	if (query->pair)
		return ranking_of(&query->ranking, query->weighted, query->strategy, query->budget,
				  &query->arena, context->progress, err);
	return replay_with_changes(&query->replay, &context->history, context->workspace, options,
				   &query->arena, context->progress, err);
}

static int prepare(struct figure_query *query, const struct figure *figure, struct text_list words,
		   struct error *err)
{
	struct figure_context *context = query->context;

	if (figure->origin == FROM_PAIR && use_pair(query, err) < 0)
		return -1;
	if (figure->origin == FROM_HISTORY && !context->history.cycle_count &&
	    workspace_history(&context->history, context->workspace, &context->arena, err) < 0)
		return -1;
	if (take_arguments(query, figure, words, err) < 0)
		return -1;
	return query->strategy ? run_strategy(query, err) : 0;
}

static int find_figure(const struct figure **out, const char *name, struct error *err)
{
	const char *names[COUNT_OF(figures)];

	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		*out = &figures[i];
		names[i] = figures[i].name;
		if (strcmp(names[i], name) == 0)
			return 0;
	}

	const char *nearest = text_nearest(name, names, COUNT_OF(names));

	if (nearest)
		return fail(err, ERR_FORMAT, "unknown placeholder '%s'; did you mean '%s'?", name,
			    nearest);
	return fail(err, ERR_FORMAT, "unknown placeholder '%s'; see sooner-lessons(5)", name);
}

static int print_value(struct buffer *out, struct figure_query *query, const struct figure *figure,
		       bool is_exact, struct error *err)
{
	double value = figure->value ? figure->value(query, figure->which) : 0;

	if (figure->format == AS_TEXT)
		buffer_puts(out, query->text);
	else if (isnan(value))
		return fail(err, ERR_MISSING, "{%s} is unknown here", figure->name);
	else if (is_exact || figure->format == AS_COUNT)
		buffer_printf(out, "%.12g", value);
	else if (figure->format == AS_DECIMAL)
		buffer_printf(out, "%.3f", value);
	else if (figure->format == AS_SHARE)
		buffer_printf(out, "%.1f%%", 100 * value);
	else
		buffer_puts(out, duration_text(value).text);
	return 0;
}

int figure_print(struct buffer *out, struct figure_context *context, struct text_list words,
		 bool is_exact, struct error *err)
{
	struct figure_query query = { .context = context };
	const struct figure *figure;
	int rc = find_figure(&figure, words.items[0], err);

	if (rc == 0)
		rc = prepare(&query, figure, words, err);
	if (rc == 0)
		rc = print_value(out, &query, figure, is_exact, err);
	arena_release(&query.arena);
	return rc;
}

void figure_context_release(struct figure_context *context)
{
	pair_free(context->pair);
	arena_release(&context->arena);
}
