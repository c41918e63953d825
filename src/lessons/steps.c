/* Each score is the strategy's own. Only the way there is worked out again, to be shown. */
#include "config.h"

#include "sooner/steps.h"

#include "sooner/explain.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_RUNS = 8 };

struct sheet {
	const struct ranking *ranking;
	const struct pair *pair;
	const struct settings *settings;
	const double *score; /* by test, at this step */
	/* For a greedy strategy: what it counts, and how often it has started again. */
	const struct incidence *units;
	size_t restarts, covered;
	struct incidence verdicts; /* by test of the history: its runs, newest first; 1 if failed */
	struct arena *arena;
};

struct method {
	const char *strategy;
	/* Optional. Changes the scores that depend on the picks before the position. */
	void (*advance)(struct sheet *sheet, size_t position);
	/* Both optional. They write the left side of the score, and what it is made from. */
	void (*work)(struct buffer *out, const struct sheet *sheet, uint32_t test);
	void (*tell)(struct buffer *out, const struct sheet *sheet, uint32_t test);
	const char *tie;       /* what parts equal scores, where it is not the suite's order */
	bool shows_own_result; /* work writes the whole line */
};

/* The strategies whose formula is made of c, d, u and diversity. */

static const char *const count_names[] = { "c", "diversity", "d", "u" };

/* NAN if the word is none of count_names. */
static double count_named(const struct sheet *sheet, uint32_t test, const char *word, size_t length)
{
	const struct unit_counts *counts = &sheet->ranking->weighing->counts;
	double values[] = { counts->changed[test], counts->diversity[test], counts->deleted[test],
			    counts->unchanged[test] };

	for (size_t i = 0; i < COUNT_OF(count_names); i++)
		if (strlen(count_names[i]) == length && strncmp(count_names[i], word, length) == 0)
			return values[i];
	return NAN;
}

static void put_number(struct buffer *out, double number)
{
	buffer_printf(out, number == floor(number) && fabs(number) < 1e9 ? "%.0f" : "%.4g", number);
}

/* The score stands after the formula's first part: "c + d, then u" gives "1 + 0 = 1, then 5". */
static void work_counts(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	const char *formula = sheet->ranking->strategy->formula;
	const char *end = formula + strcspn(formula, ",");

	for (const char *at = formula;;) {
		size_t length = 0;

		if (at == end) {
			buffer_puts(out, " = ");
			put_number(out, sheet->score[test]);
		}
		if (!*at)
			return;
		while (isalpha((unsigned char)at[length]))
			length++;

		double count = count_named(sheet, test, at, length);

		length = MAX(length, 1);
		if (isnan(count))
			buffer_add(out, at, length);
		else
			put_number(out, count);
		at += length;
	}
}

static void tell_counts(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	const struct unit_counts *counts = &sheet->ranking->weighing->counts;

	if (!(sheet->pair->suite.flags[test] & TEST_MEASURED)) {
		buffer_puts(out, "Its coverage is unknown, so each count is taken as 0.");
		return;
	}
	buffer_printf(out, "It covers c = %u changed", counts->changed[test]);
	if (sheet->ranking->strategy->uses_kernel)
		buffer_printf(out, " (diversity %.4g)", counts->diversity[test]);
	buffer_printf(out, ", d = %u deleted and u = %u unchanged units.", counts->deleted[test],
		      counts->unchanged[test]);
}

/* The greedy strategies. */

static size_t gain_of(const struct incidence *units, const bool *is_covered, uint32_t test)
{
	size_t gain = 0;

	for (size_t i = 0; i < incidence_size(units, test); i++)
		gain += !is_covered[incidence_row(units, test)[i]];
	return gain;
}

static void advance_greedily(struct sheet *sheet, const struct incidence *units, size_t position)
{
	size_t count = sheet->pair->suite.count;
	bool *is_covered = arena_array(sheet->arena, units->column_count, sizeof *is_covered);
	double *gain = arena_array(sheet->arena, count, sizeof *gain);

	for (size_t place = 0; place <= position; place++) {
		uint32_t test = sheet->ranking->order[place];
		size_t size = incidence_size(units, test);

		/* The best test adds nothing only when none does, and then all is forgotten. */
		if (size && !gain_of(units, is_covered, test)) {
			memset(is_covered, 0, units->column_count * sizeof *is_covered);
			sheet->restarts++;
			sheet->covered = 0;
		}
		for (size_t i = 0; place < position && i < size; i++) {
			sheet->covered += !is_covered[incidence_row(units, test)[i]];
			is_covered[incidence_row(units, test)[i]] = true;
		}
	}
	for (uint32_t test = 0; test < count; test++)
		gain[test] = (double)gain_of(units, is_covered, test);
	sheet->units = units;
	sheet->score = gain;
}

static void advance_over_all(struct sheet *sheet, size_t position)
{
	advance_greedily(sheet, &sheet->pair->counts.all_units, position);
}

static void advance_over_churn(struct sheet *sheet, size_t position)
{
	advance_greedily(sheet, &sheet->pair->counts.churned_units, position);
}

static void work_gain(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	size_t size = incidence_size(sheet->units, test);

	buffer_printf(out, "%zu - %zu already covered", size, size - (size_t)sheet->score[test]);
}

static void tell_gain(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	if (!incidence_size(sheet->units, test))
		buffer_puts(out, "No test that is left covers any such unit.");
	else if (sheet->restarts && !sheet->covered)
		buffer_printf(out, "No test could add a unit, so round %zu starts from nothing.",
			      sheet->restarts + 1);
	else
		buffer_printf(out, "The earlier picks of round %zu cover %zu unit%s.",
			      sheet->restarts + 1, sheet->covered, plural(sheet->covered));
}

/* The strategies that read past verdicts. */

static struct incidence verdicts_of(const struct history *past, struct arena *arena)
{
	struct incidence_builder builder = { 0 };

	for (size_t number = past->cycle_count; number-- > 0;) {
		const struct cycle *cycle = &past->cycles[number];

		for (size_t i = 0; i < cycle->run_count; i++)
			if (cycle->runs[i].verdict != VERDICT_SKIP)
				incidence_add(&builder, cycle->runs[i].test,
					      cycle->runs[i].verdict == VERDICT_FAIL);
	}
	return incidence_finish(&builder, past->test_count, 2, arena);
}

static size_t runs_of(const uint32_t **failed_at, const struct sheet *sheet, uint32_t test)
{
	uint32_t row = sheet->pair->suite.history_test[test];
	bool is_known = row < sheet->verdicts.row_count;

	*failed_at = is_known ? incidence_row(&sheet->verdicts, row) : NULL;
	return is_known ? incidence_size(&sheet->verdicts, row) : 0;
}

static int sign_of(uint32_t has_failed)
{
	return has_failed ? 1 : -1;
}

static void tell_runs(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	const uint32_t *failed_at;
	size_t runs = runs_of(&failed_at, sheet, test);

	buffer_puts(out, runs ? "Its runs, newest first:" : "It has never run.");
	for (size_t i = 0; i < MIN(runs, SHOWN_RUNS); i++)
		buffer_puts(out, failed_at[i] ? " FAIL" : " pass");
	if (runs)
		buffer_puts(out, runs > SHOWN_RUNS ? " ..." : ".");
}

static void work_rocket(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	const uint32_t *failed_at;
	size_t runs = runs_of(&failed_at, sheet, test);
	long older = 0;

	if (sheet->settings->rocket.window)
		runs = MIN(runs, (size_t)sheet->settings->rocket.window);
	if (!runs)
		buffer_puts(out, "no runs");
	for (size_t i = 0; i < MIN(runs, 2); i++)
		buffer_printf(out, i ? " + 0.2(%+d)" : "0.7(%+d)", sign_of(failed_at[i]));
	if (runs <= 2)
		return;
	buffer_puts(out, " + 0.1(");
	for (size_t i = 2; i < runs; i++) {
		older += sign_of(failed_at[i]);
		if (runs <= SHOWN_RUNS)
			buffer_printf(out, "%+d", sign_of(failed_at[i]));
	}
	if (runs > SHOWN_RUNS)
		buffer_printf(out, "%+ld", older);
	buffer_putc(out, ')');
}

static void work_average(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	const uint32_t *failed_at;
	size_t runs = runs_of(&failed_at, sheet, test);
	double alpha = sheet->settings->rocket.alpha, before = 0;

	for (size_t i = runs; i-- > 1;)
		before = alpha * sign_of(failed_at[i]) + (1 - alpha) * before;
	if (runs)
		buffer_printf(out, "%g(%+d) + %g(%.4g)", alpha, sign_of(failed_at[0]), 1 - alpha,
			      before);
	else
		buffer_puts(out, "no runs");
}

static void work_recent(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	if (sheet->score[test] > 0)
		buffer_printf(out, "1 / %.0f", 1 / sheet->score[test]);
	else
		buffer_puts(out, "never failed");
}

static void work_fastest(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	buffer_printf(out, "1 / %.4g s", sheet->pair->suite.seconds[test]);
}

static void work_explained(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	buffer_puts(out, explanation_of(sheet->ranking, test, sheet->arena).formula);
}

static void tell_explained(struct buffer *out, const struct sheet *sheet, uint32_t test)
{
	struct explanation why = explanation_of(sheet->ranking, test, sheet->arena);

	for (size_t i = 0; i < why.count; i++)
		buffer_printf(out, "%s%s%s", i ? "" : "It ", why.reasons[i].text,
			      i + 1 < why.count ? "; " : ".");
}

#define BY_COUNTS(name, ...)                                                                       \
	{                                                                                          \
		name, .work = work_counts, .tell = tell_counts, .shows_own_result = true,          \
		      __VA_ARGS__                                                                  \
	}

static const char by_u[] = "the higher u, then the suite's order",
		  by_time[] = "the shorter time, then the suite's order";

static const struct method methods[] = {
	BY_COUNTS("total", .tie = NULL),
	BY_COUNTS("churn", .tie = NULL),
	BY_COUNTS("unchanged", .tie = NULL),
	BY_COUNTS("combined", .tie = by_u),
	BY_COUNTS("churn-tk", .tie = NULL),
	BY_COUNTS("unchanged-tk", .tie = NULL),
	BY_COUNTS("combined-tk", .tie = by_u),
	{ "additional", advance_over_all, work_gain, .tell = tell_gain },
	{ "additional-churn", advance_over_churn, work_gain, .tell = tell_gain },
	{ "fastest", .work = work_fastest },
	{ "recent", .work = work_recent, .tell = tell_runs },
	{ "rocket", .work = work_rocket, .tell = tell_runs, .tie = by_time },
	{ "rocket-ema", .work = work_average, .tell = tell_runs, .tie = by_time },
	{ "blend", .work = work_explained, .tell = tell_explained, .shows_own_result = true },
};

/* A strategy without a row shows its bare score, and any verdicts that it reads. */
static struct method method_of(const struct strategy *strategy)
{
	for (size_t i = 0; i < COUNT_OF(methods); i++)
		if (strcmp(methods[i].strategy, strategy->name) == 0)
			return methods[i];
	return (struct method){ .tell = strategy->needs & NEEDS_HISTORY ? tell_runs : NULL };
}

static const char *working_of(const struct method *method, const struct sheet *sheet, uint32_t test)
{
	struct buffer text = { 0 };

	if (isnan(sheet->score[test]))
		return "no score";
	if (method->work)
		method->work(&text, sheet, test);
	if (!method->shows_own_result) {
		buffer_puts(&text, method->work ? " = " : "score = ");
		put_number(&text, sheet->score[test]);
	}
	return buffer_finish(&text, sheet->arena);
}

static const char *reason_of(const struct method *method, const struct sheet *sheet,
			     size_t position)
{
	const struct ranking *ranking = sheet->ranking;
	const uint32_t *waiting = ranking->order + position;
	size_t left = sheet->pair->suite.count - position, equal = 0;
	double score = sheet->score[*waiting];
	bool keeps_order = true;

	for (size_t i = 1; i < left; i++) {
		equal += sheet->score[waiting[i]] == score;
		keeps_order &= sheet->score[waiting[i]] != score || waiting[i] > *waiting;
	}
	if (left == 1)
		return "It is the last test left.";
	if (isnan(score))
		return arena_format(sheet->arena, "It comes next in %s.",
				    ranking->strategy->summary);
	if (!equal)
		return arena_format(sheet->arena, "That is the highest of the %zu left.", left);

	const char *tie = method->tie ? method->tie : keeps_order ? "the suite's order" : NULL;
	const char *sharers =
		equal + 1 == left ? arena_format(sheet->arena, "All %zu", left)
				  : arena_format(sheet->arena, "%zu of the %zu", equal + 1, left);

	return arena_format(sheet->arena, "%s left share that score%s%s.", sharers,
			    tie ? "; ties go by " : "", tie ? tie : "");
}

/* The picked test, then the others by their present score, and within that as they will come. */
static void fill_rows(struct step *step, const struct method *method, const struct sheet *sheet)
{
	const uint32_t *waiting = sheet->ranking->order + step->position;
	size_t left = sheet->pair->suite.count - step->position;
	double *score = arena_array(sheet->arena, left, sizeof *score);
	uint32_t *best = arena_array(sheet->arena, left, sizeof *best);
	struct step_row *rows = arena_array(sheet->arena, step->row_count, sizeof *rows);

	for (size_t i = 0; method->advance && i < left; i++)
		score[i] = sheet->score[waiting[i]];
	order_by_score(best, score, NULL, left);
	for (size_t i = 0; i < step->row_count; i++)
		rows[i] = (struct step_row){ waiting[best[i]],
					     working_of(method, sheet, waiting[best[i]]) };
	step->rows = rows;
}

struct step step_of(const struct ranking *ranking, size_t position, size_t most_rows,
		    struct arena *arena)
{
	const struct pair *pair = ranking->weighing->pair;
	struct method method = method_of(ranking->strategy);
	struct sheet sheet = { .ranking = ranking,
			       .pair = pair,
			       .settings = &ranking->weighing->settings,
			       .score = ranking->score,
			       .arena = arena };
	struct step step = { .position = position,
			     .row_count = MIN(most_rows, pair->suite.count - position) };
	struct buffer facts = { 0 };

	if (method.tell == tell_runs)
		sheet.verdicts = verdicts_of(&pair->past, arena);
	if (method.advance)
		method.advance(&sheet, position);
	if (method.tell)
		method.tell(&facts, &sheet, ranking->order[position]);
	fill_rows(&step, &method, &sheet);
	step.facts = buffer_finish(&facts, arena);
	step.reason = reason_of(&method, &sheet, position);
	return step;
}
