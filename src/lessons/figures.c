#include "config.h"

#include "figures.h"

#include "sooner/evaluate.h"
#include "sooner/order_file.h"
#include "sooner/replay.h"
#include "sooner/triage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A test's name in a sentence is shortened to this. */
enum { NAME_COLS = 36 };

enum figure_origin { FROM_WORDS, FROM_PAIR, FROM_HISTORY };
enum figure_format { AS_TEXT, AS_TEST, AS_COUNT, AS_DECIMAL, AS_SHARE, AS_TIME };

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
	uint32_t curve; /* enum curve_kind; NO_INDEX unless one is named */
	bool is_own_order;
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
	enum need need; /* the likely reason if it is unknown */
};

/* Figures. */

enum { OF_TESTS, OF_TIME, OF_FAILING, OF_UNCHANGED, OF_REACHING, OF_ESTIMATED, OF_SURVIVED };

static double pair_size(struct figure_query *query, int which)
{
	const struct pair *pair = query->pair;
	const struct unit_counts *counts = &query->weighted->counts;
	double reaching = 0, failing = 0, survived = 0;

	for (size_t test = 0; test < pair->suite.count; test++) {
		reaching += pair_has_reach(pair) && counts->changed[test] + counts->deleted[test];
		failing += (pair->suite.flags[test] & TEST_FAILS) != 0;
	}
	for (size_t i = 0; i < pair->mutant_count; i++)
		survived += pair->mutants[i].status == MUTANT_SURVIVED;
	return (double[]){ [OF_TESTS] = (double)pair->suite.count,
			   [OF_TIME] = pair->suite.timed_count ? pair->suite.total_seconds : NAN,
			   [OF_FAILING] = pair->has_verdicts ? failing : NAN,
			   [OF_UNCHANGED] =
				   pair->coverage.present ? (double)pair->unchanged_count : NAN,
			   [OF_REACHING] = pair_has_reach(pair) ? reaching : NAN,
			   [OF_ESTIMATED] = (double)pair->estimate.test_count,
			   [OF_SURVIVED] = pair->mutant_count ? survived : NAN }[which];
}

static double stage_name(struct figure_query *query, int is_pair)
{
	query->text = is_pair ? range_text(&query->pair->range, &query->arena)
			      : workspace_name(query->context->stage->workspace);
	return 0;
}

/* The faults that the placeholder names, else the failing tests. */
static const struct sparse_matrix *faults_of(const struct figure_query *query)
{
	return query->curve != NO_INDEX &&
			       lesson_curve_on(query->pair, query->curve) == CURVE_PLANTED
		       ? &query->pair->planted_faults
		       : &query->pair->faults;
}

static double fault_count(struct figure_query *query, int unused)
{
	(void)unused;
	return (double)faults_of(query)->row_count;
}

/* Of the changed units of production code, the first with the highest diversity. */
static double most_changed(struct figure_query *query, int unused)
{
	const struct churn *churn = query->pair->churn;
	const double *diversity = query->weighted->weights.unit_diversity;
	uint32_t best = NO_INDEX;

	(void)unused;
	for (uint32_t unit = 0; unit < churn->unit_count; unit++)
		if (churn->units[unit].status == UNIT_CHANGED && !query->pair->is_test_code[unit] &&
		    (best == NO_INDEX || diversity[unit] > diversity[best]))
			best = unit;
	if (best == NO_INDEX)
		return NAN;
	query->text = churn->units[best].name;
	return 0;
}

static double unit_count(struct figure_query *query, int status)
{
	return (double)query->pair->unit_count[status];
}

static double units_with_reach(struct figure_query *query, int reach)
{
	double count = 0;

	for (size_t unit = 0; unit < query->pair->churn->unit_count; unit++)
		count += query->pair->unit_reach[unit] == (enum reach)reach &&
			 !query->pair->is_test_code[unit];
	return query->pair->coverage.present ? count : NAN;
}

static double unit_diversity(struct figure_query *query, int unused)
{
	(void)unused;
	return query->weighted->weights.unit_diversity[query->unit];
}

static double unit_tests(struct figure_query *query, int unused)
{
	(void)unused;
	return query->pair->coverage.present
		       ? (double)sparse_row_size(&query->pair->unit_tests, query->unit)
		       : NAN;
}

enum { TEST_C, TEST_D, TEST_U, TEST_DIVERSITY, TEST_TIME };

static double test_fact(struct figure_query *query, int which)
{
	const struct unit_counts *counts = &query->weighted->counts;
	uint32_t test = query->test;

	if (which == TEST_TIME)
		return query->pair->suite.timed_count ? query->pair->suite.seconds[test] : NAN;
	if (!pair_has_reach(query->pair))
		return NAN;
	return (double[]){ counts->changed[test], counts->deleted[test], counts->unchanged[test],
			   counts->diversity[test] }[which];
}

enum { PLACE_POSITION, PLACE_SCORE, PLACE_TEST };

static double place(struct figure_query *query, int which)
{
	const struct ranking *ranking = &query->ranking;

	query->text = query->pair->suite.names[ranking->order[query->position]];
	if (which == PLACE_SCORE)
		return ranking->score ? ranking->score[query->test] : NAN;
	return ranking->position[query->test] + 1;
}

static double first_estimated(struct figure_query *query, int unused)
{
	const struct pair *pair = query->pair;

	(void)unused;
	for (size_t i = 0; i < pair->suite.count; i++) {
		query->text = pair->suite.names[query->ranking.order[i]];
		if (pair->estimate.is_estimated[query->ranking.order[i]])
			return 0;
	}
	return NAN;
}

static double ranking_measure(struct figure_query *query, int score)
{
	double scores[SCORE_COUNT];

	ranking_score(scores, &query->ranking, faults_of(query), &query->arena);
	return scores[score];
}

/* The curve that the placeholder names, else the usual one. */
static struct curve curve_of(struct figure_query *query, int usual)
{
	return weighted_pair_curve(query->weighted, query->ranking.order,
				   query->curve == NO_INDEX
					   ? (enum curve_kind)usual
					   : lesson_curve_on(query->pair, query->curve),
				   &query->arena);
}

static double area_below(struct figure_query *query, int usual)
{
	return curve_of(query, usual).area;
}

static double share_after(struct figure_query *query, int usual)
{
	struct curve curve = curve_of(query, usual);

	return curve.total > 0 ? curve.share[query->position] : NAN;
}

static double tests_to_finish(struct figure_query *query, int usual)
{
	struct curve curve = curve_of(query, usual);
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

static double selected_share(struct figure_query *query, int flags)
{
	return selected_with(query, flags) / (double)query->pair->suite.count;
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

static double most_failing(struct figure_query *query, int unused)
{
	const struct history *history = &query->context->history;
	const struct test_record *records = records_of(history, &query->arena);
	size_t most = 0;

	(void)unused;
	for (size_t test = 0; test < history->test_count; test++) {
		if (records[test].failures > most) {
			most = records[test].failures;
			query->text = history->test_names[test];
		}
	}
	return most ? 0 : NAN;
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
		name, "STRATEGY [BUDGET]", FROM_HISTORY, format, replayed, measure, NEED_HISTORY   \
	}

/* Rows are laid out by hand. */
/* clang-format off */
static const struct figure figures[] = {
	{ .name = "key", .arguments = "ACTION" },
	{ .name = "setting", .arguments = "SETTING" },
	{ .name = "strategy", .arguments = "STRATEGY" },
	{ .name = "project", .arguments = "", .value = stage_name },
	OF_PAIR("pair", "", AS_TEXT, stage_name, true, NEED_TESTS),
	OF_PAIR("tests", "", AS_COUNT, pair_size, OF_TESTS, NEED_TESTS),
	OF_PAIR("suite-time", "", AS_TIME, pair_size, OF_TIME, NEED_DURATIONS),
	OF_PAIR("failing", "", AS_COUNT, pair_size, OF_FAILING, NEED_FAILURES),
	OF_PAIR("faults", "[CURVE]", AS_COUNT, fault_count, 0, NEED_FAULTS),
	OF_PAIR("survived", "", AS_COUNT, pair_size, OF_SURVIVED, NEED_PLANTED),
	OF_PAIR("reaching", "", AS_COUNT, pair_size, OF_REACHING, NEED_REACH),
	OF_PAIR("estimated", "", AS_COUNT, pair_size, OF_ESTIMATED, NEED_TESTS),
	OF_PAIR("changed", "", AS_COUNT, unit_count, UNIT_CHANGED, NEED_TESTS),
	OF_PAIR("deleted", "", AS_COUNT, unit_count, UNIT_DELETED, NEED_TESTS),
	OF_PAIR("added", "", AS_COUNT, unit_count, UNIT_ADDED, NEED_TESTS),
	OF_PAIR("unchanged", "", AS_COUNT, pair_size, OF_UNCHANGED, NEED_COVERAGE),
	OF_PAIR("untested", "", AS_COUNT, units_with_reach, REACH_NONE, NEED_COVERAGE),
	OF_PAIR("most-changed", "", AS_TEXT, most_changed, 0, NEED_CHANGE),
	OF_PAIR("diversity", "UNIT", AS_DECIMAL, unit_diversity, 0, NEED_CHANGE),
	OF_PAIR("reached-by", "UNIT", AS_COUNT, unit_tests, 0, NEED_COVERAGE),
	OF_PAIR("c", "TEST", AS_COUNT, test_fact, TEST_C, NEED_REACH),
	OF_PAIR("d", "TEST", AS_COUNT, test_fact, TEST_D, NEED_REACH),
	OF_PAIR("u", "TEST", AS_COUNT, test_fact, TEST_U, NEED_REACH),
	OF_PAIR("c-tk", "TEST", AS_DECIMAL, test_fact, TEST_DIVERSITY, NEED_REACH),
	OF_PAIR("time", "TEST", AS_TIME, test_fact, TEST_TIME, NEED_DURATIONS),
	OF_PAIR("test-at", "STRATEGY POSITION", AS_TEST, place, PLACE_TEST, NEED_TESTS),
	OF_PAIR("first-estimated", "STRATEGY", AS_TEST, first_estimated, 0, NEED_ESTIMATES),
	OF_PAIR("position", "STRATEGY TEST", AS_COUNT, place, PLACE_POSITION, NEED_TESTS),
	OF_PAIR("score", "STRATEGY TEST", AS_DECIMAL, place, PLACE_SCORE, NEED_TESTS),
	OF_PAIR("apsc", "STRATEGY [CURVE]", AS_DECIMAL, area_below, CURVE_ALL_LINES, NEED_REACH),
	OF_PAIR("apfd", "STRATEGY [CURVE]", AS_DECIMAL, area_below, CURVE_FAULTS, NEED_FAILURES),
	OF_PAIR("apfdc", "STRATEGY [CURVE]", AS_DECIMAL, ranking_measure, SCORE_APFDC,
		NEED_FAILURES),
	OF_PAIR("first-failure", "STRATEGY [CURVE]", AS_COUNT, ranking_measure,
		SCORE_FIRST_POSITION, NEED_FAILURES),
	OF_PAIR("first-failure-time", "STRATEGY [CURVE]", AS_TIME, ranking_measure,
		SCORE_FIRST_SECONDS, NEED_FAILURES),
	OF_PAIR("covprofit", "STRATEGY POSITION [CURVE]", AS_SHARE, share_after, CURVE_ALL_LINES,
		NEED_REACH),
	OF_PAIR("tests-to-cover", "STRATEGY [CURVE]", AS_COUNT, tests_to_finish, CURVE_ALL_LINES,
		NEED_REACH),
	OF_PAIR("last-failure", "STRATEGY [CURVE]", AS_COUNT, tests_to_finish, CURVE_FAULTS,
		NEED_FAILURES),
	OF_PAIR("selected", "STRATEGY BUDGET", AS_COUNT, selected_with, 0, NEED_TESTS),
	OF_PAIR("selected-share", "STRATEGY BUDGET", AS_SHARE, selected_share, 0, NEED_TESTS),
	OF_PAIR("selected-failing", "STRATEGY BUDGET", AS_COUNT, selected_with, TEST_FAILS,
		NEED_FAILURES),
	{ "cycles", "", FROM_HISTORY, AS_COUNT, cycle_count, 0, NEED_HISTORY },
	{ "failures", "TEST", FROM_HISTORY, AS_COUNT, failure_count, 0, NEED_HISTORY },
	{ "most-failing", "", FROM_HISTORY, AS_TEST, most_failing, 0, NEED_HISTORY },
	OF_REPLAY("replay-apfd", AS_DECIMAL, REPLAY_APFD),
	OF_REPLAY("replay-apfdc", AS_DECIMAL, REPLAY_APFDC),
	OF_REPLAY("replay-napfd", AS_DECIMAL, REPLAY_NAPFD),
	OF_REPLAY("replay-recall", AS_SHARE, REPLAY_RECALL),
	OF_REPLAY("replay-time", AS_SHARE, REPLAY_TIME_USED),
	OF_REPLAY("false-positives", AS_SHARE, REPLAY_FALSE_POSITIVES),
};
/* clang-format on */

/* Arguments. */

static int take_action(struct figure_query *query, const char *word, struct error *err)
{
	const struct lesson_keys *keys = &query->context->stage->keys;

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

/* The name of the strategy that has that letter in the legend, or NULL. */
static const char *lettered_strategy(struct figure_query *query, char letter)
{
	const char *list = query->context->settings.ui.strategies;

	for (; *(list += strspn(list, ", ")); list += strategy_name_length(list))
		if (letter-- == 'A')
			return arena_strndup(&query->arena, list, strategy_name_length(list));
	return NULL;
}

static int take_strategy(struct figure_query *query, const char *word, struct error *err)
{
	query->is_own_order = query->pair && strcmp(word, "you") == 0;
	query->context->has_used_picks |= query->is_own_order;
	if (query->is_own_order)
		return 0;
	if (*word >= 'A' && *word <= 'Z' && !word[1] && !(word = lettered_strategy(query, *word)))
		return fail(err, ERR_FORMAT, "no strategy has that letter; see ui.strategies");
	query->text = word;
	return strategy_find(&query->strategy, word, err);
}

static int take_curve(struct figure_query *query, const char *word, struct error *err)
{
	query->curve = text_find(word, lesson_curve_names, CURVE_KIND_COUNT);
	return query->curve == NO_INDEX ? fail(err, ERR_FORMAT, "there is no curve '%s'", word) : 0;
}

static int take_budget(struct figure_query *query, const char *word, struct error *err)
{
	return budget_parse(&query->budget, word, err);
}

static int take_position(struct figure_query *query, const char *word, struct error *err)
{
	size_t count = query->pair->suite.count;
	double number;
	bool is_position = number_parse(&number, word) && number >= 1;

	if (!is_position || number > (double)count)
		return fail(err, is_position ? ERR_MISSING : ERR_FORMAT,
			    "'%s' is no position from 1 to %zu", word, count);
	query->position = (size_t)number - 1;
	return 0;
}

static int take_test(struct figure_query *query, const char *word, struct error *err)
{
	const struct history *history = &query->context->history;
	const char *const *names = query->pair ? query->pair->suite.names : history->test_names;
	size_t count = query->pair ? query->pair->suite.count : history->test_count;

	query->test = text_find(word, names, count);
	return query->test == NO_INDEX ? fail(err, ERR_MISSING, "there is no test '%s'", word) : 0;
}

static int take_unit(struct figure_query *query, const char *word, struct error *err)
{
	const struct churn *churn = query->pair->churn;

	for (query->unit = 0; query->unit < churn->unit_count; query->unit++)
		if (strcmp(churn->units[query->unit].name, word) == 0)
			return 0;
	return fail(err, ERR_MISSING, "this pair changes no unit '%s'", word);
}

static const struct {
	const char *name;
	int (*take)(struct figure_query *query, const char *word, struct error *err);
} argument_table[] = {
	{ "ACTION", take_action },     { "SETTING", take_setting }, { "STRATEGY", take_strategy },
	{ "POSITION", take_position }, { "TEST", take_test },	    { "UNIT", take_unit },
	{ "BUDGET", take_budget },     { "CURVE", take_curve },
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

/* Working a figure out. */

static int prepare(struct figure_query *query, const struct figure *figure, struct text_list words,
		   struct error *err)
{
	struct figure_context *context = query->context;

	if (figure->origin != FROM_WORDS &&
	    need_require(context, figure->origin == FROM_PAIR ? NEED_TESTS : NEED_HISTORY, err) < 0)
		return -1;
	if (figure->origin == FROM_PAIR) {
		query->pair = context->pair;
		query->weighted =
			weighted_pair_of(context->pair, &context->settings, &query->arena);
	}
	if (take_arguments(query, figure, words, err) < 0)
		return -1;
	if (query->is_own_order)
		ranking_of_picks(&query->ranking, query->weighted, context->stage->picks,
				 &query->arena);
	if (!query->strategy || figure->origin == FROM_WORDS)
		return 0;
	if (!query->pair)
		return figure_replay(&query->replay, context, query->strategy, query->budget, err);
	/* One that lacks its input would see only ties, and the screen would show no order. */
	if (pair_lacks(query->pair, query->strategy) &&
	    need_require(context, pair_has_reach(query->pair) ? NEED_PAST : NEED_REACH, err) < 0)
		return -1;
	return figure_rank(&query->ranking, context, query->strategy, query->budget, err);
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

static int fail_unknown(const struct figure_query *query, const struct figure *figure,
			struct error *err)
{
	enum need need = query->curve == CURVE_FAULTS	 ? NEED_FAULTS
			 : query->curve == CURVE_PLANTED ? NEED_PLANTED
			 : query->curve == CURVE_CHANGED || query->curve == CURVE_EDITS
				 ? NEED_REACHED_CHANGE
				 : figure->need;

	if (need_require(query->context, need, err) < 0 ||
	    (figure->value == ranking_measure &&
	     need_require(query->context, NEED_DURATIONS, err) < 0))
		return -1;
	return fail(err, ERR_MISSING, "{%s} is unknown here", figure->name);
}

static void print_test(struct buffer *out, const char *name)
{
	size_t path_length = test_name_node_path_length(name);

	if (path_length && text_starts_with(name + path_length, "::"))
		name += path_length + strlen("::");
	text_shorten(out, name, NAME_COLS, "...");
}

static int print_value(struct buffer *out, struct figure_query *query, const struct figure *figure,
		       enum figure_form form, struct error *err)
{
	enum figure_format format = figure->format;
	double value = figure->value ? figure->value(query, figure->which) : 0;
	const struct lesson_stage *stage = query->context->stage;
	bool is_of_faults = figure->need == NEED_FAILURES || query->curve == CURVE_FAULTS ||
			    query->curve == CURVE_PLANTED;
	bool awaits_picks = query->is_own_order &&
			    (!stage->picks.count || (is_of_faults && stage->hides_verdicts));

	if (isnan(value))
		return fail_unknown(query, figure, err);
	if (awaits_picks && form == FORM_ROUNDED)
		return fail(err, ERR_MISSING, "the order is not there yet");
	if (awaits_picks && form == FORM_PROSE)
		buffer_putc(out, '?');
	else if (format == AS_TEST && form == FORM_PROSE)
		print_test(out, query->text);
	else if (format == AS_TEXT || format == AS_TEST)
		buffer_puts(out, query->text);
	else if (format == AS_SHARE && form == FORM_PROSE)
		buffer_printf(out, "%.1f%%", 100 * value);
	else if (format == AS_TIME && form == FORM_PROSE)
		buffer_puts(out, duration_text(value).text);
	else
		buffer_printf(out,
			      form == FORM_EXACT || format == AS_COUNT || format == AS_TIME
				      ? "%.12g"
				      : "%.3f",
			      value);
	return 0;
}

int figure_print(struct buffer *out, struct figure_context *context, struct text_list words,
		 enum figure_form form, struct error *err)
{
	struct figure_query query = { .context = context, .curve = NO_INDEX };
	const struct figure *figure;
	int rc = find_figure(&figure, words.items[0], err);

	if (rc == 0)
		rc = prepare(&query, figure, words, err);
	if (rc == 0)
		rc = print_value(out, &query, figure, form, err);
	arena_release(&query.arena);
	return rc;
}
