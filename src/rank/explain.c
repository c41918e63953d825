#include "config.h"

#include "sooner/explain.h"
#include "sooner/references.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_UNITS = 4, MOST_WORDS = 5 };

struct explainer {
	const struct ranking *ranking;
	const struct pair *pair;
	const struct weighted_change *change;
	uint32_t test;
	struct arena *arena;
	VEC(struct reason) reasons;
};

PRINTF_LIKE(3, 4)
static void say(struct explainer *explainer, const char *kind, const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	VEC_PUSH(explainer->reasons,
		 (struct reason){ kind, buffer_finish(&text, explainer->arena) });
}

/* The cell of a row that holds the test; SIZE_MAX if none does. */
static size_t cell_of(const struct sparse_matrix *tests, size_t row, uint32_t test)
{
	for (size_t cell = tests->start[row]; cell < tests->start[row + 1]; cell++)
		if (tests->items[cell] == test)
			return cell;
	return SIZE_MAX;
}

/* The edits of one unit that the test reaches. */
struct reached_edits {
	size_t edit_count, top_edit;
	double top_share;
};

static void say_reached_edits(struct explainer *explainer, const struct churn_unit *unit,
			      const struct reached_edits *touch)
{
	const struct change_features *features = explainer->change->features;
	const struct churn_edit *edit = &explainer->pair->churn->edits[touch->top_edit];
	size_t tests = sparse_row_size(&features->running.tests, touch->top_edit);
	double size = explainer->change->edit_size[touch->top_edit];
	bool is_rare = tests * 5 <= explainer->pair->suite.count;
	const char *rivals = tests == 1 ? "no other test reaches"
					: arena_format(explainer->arena, "%s%zu tests reach",
						       is_rare ? "only " : "", tests);

	if (features->by_mention[touch->top_edit])
		say(explainer, "mentions", "runs code that mentions %s (%s, %.2f), which %s",
		    unit->name, unit->status == UNIT_DELETED ? "deleted" : "changed", size, rivals);
	else if (unit->status == UNIT_DELETED)
		say(explainer, "covers", "covers %s, which is deleted and which %s", unit->name,
		    rivals);
	else
		say(explainer, "covers", "covers %zu changed statement%s in %s (%s, %.2f) that %s",
		    touch->edit_count, plural(touch->edit_count), unit->name,
		    strcmp(edit->kind, "modified") == 0 || strcmp(edit->kind, "renamed") == 0
			    ? edit->what
			    : arena_format(explainer->arena, "%s %s", edit->kind, edit->what),
		    size, rivals);
}

/* Returns how many units have an edit that the test reaches. */
static size_t say_edits(struct explainer *explainer)
{
	const struct churn *churn = explainer->pair->churn;
	struct reached_edits *touches =
		arena_array(explainer->arena, churn->unit_count, sizeof *touches);
	double *shares = arena_array(explainer->arena, churn->unit_count, sizeof *shares);
	uint32_t *order = arena_array(explainer->arena, churn->unit_count, sizeof *order);
	size_t count = 0;

	for (size_t edit = 0; edit < churn->edit_count; edit++) {
		size_t cell =
			cell_of(&explainer->change->features->running.tests, edit, explainer->test);
		struct reached_edits *touch = &touches[churn->edits[edit].unit];

		if (cell == SIZE_MAX)
			continue;

		double share = blend_edit_share(explainer->change, BLEND_EDITS, edit, cell,
						&explainer->ranking->weighted->settings);

		if (touch->edit_count++ == 0 || share > touch->top_share)
			*touch = (struct reached_edits){ touch->edit_count, edit, share };
		shares[churn->edits[edit].unit] += share;
	}
	order_by_score(order, shares, NULL, churn->unit_count);
	for (size_t i = 0; i < churn->unit_count; i++)
		if (touches[order[i]].edit_count && count++ < MOST_UNITS)
			say_reached_edits(explainer, &churn->units[order[i]], &touches[order[i]]);
	if (count > MOST_UNITS)
		say(explainer, "covers", "reaches edits in %zu more unit%s", count - MOST_UNITS,
		    plural(count - MOST_UNITS));
	return count;
}

static void say_coverage(struct explainer *explainer)
{
	const struct pair *pair = explainer->pair;
	size_t entered = sparse_row_size(&pair->test_units, explainer->test);
	uint32_t lines = pair->suite.lines[explainer->test];

	if (!(pair->suite.flags[explainer->test] & TEST_MEASURED)) {
		say(explainer, "coverage", "has no recorded coverage, so what it runs is unknown");
		return;
	}

	size_t touched = say_edits(explainer);

	for (size_t i = 0; i < pair->changed_data.count; i++)
		if (cell_of(&pair->change_tests, pair->churn->edit_count + i, explainer->test) !=
		    SIZE_MAX)
			say(explainer, "opens", "opens %s, which is changed",
			    pair->changed_data.items[i]);
	if (pair->suite.flags[explainer->test] & TEST_INHERITS)
		say(explainer, "coverage",
		    "has the coverage of its whole entry, until it is collected itself");
	if (!touched && entered)
		say(explainer, "coverage",
		    "enters %zu changed unit%s but runs no changed statement", entered,
		    plural(entered));
	else if (!touched)
		say(explainer, "coverage", "runs no changed code, as far as coverage can see");
	say(explainer, "breadth", "covers %u line%s in all", lines, plural(lines));
}

/* The chains of references to the changed units that coverage does not show the test to enter. */
static void say_references(struct explainer *explainer, const char *arrow)
{
	const struct pair *pair = explainer->pair;
	const struct churn *churn = pair->churn;
	const struct pair_references *references = &pair->references;
	const struct edit_links *referring = &explainer->change->features->referring;
	double *shares = arena_array(explainer->arena, churn->unit_count, sizeof *shares);
	uint32_t *order = arena_array(explainer->arena, churn->unit_count, sizeof *order);
	size_t count = 0;

	for (size_t edit = 0; edit < churn->edit_count; edit++) {
		size_t cell = cell_of(&referring->tests, edit, explainer->test);

		if (cell != SIZE_MAX)
			shares[churn->edits[edit].unit] +=
				blend_edit_share(explainer->change, BLEND_REFERENCES, edit, cell,
						 &explainer->ranking->weighted->settings);
	}
	order_by_score(order, shares, NULL, churn->unit_count);
	for (size_t i = 0; i < churn->unit_count && shares[order[i]] > 0; i++) {
		size_t cell = cell_of(&references->unit_tests, order[i], explainer->test);
		struct buffer chain = { 0 };

		if (references->cells[cell].strength < REACH_STRENGTH ||
		    references->cells[cell].is_by_import ||
		    cell_of(&pair->unit_tests, order[i], explainer->test) != SIZE_MAX ||
		    count++ >= MOST_UNITS)
			continue;
		chain_describe(&chain, references, cell, arrow);
		say(explainer, "references", "is estimated to reach the change: %s",
		    buffer_finish(&chain, explainer->arena));
	}
	if (count > MOST_UNITS)
		say(explainer, "references", "is estimated to reach %zu more changed unit%s",
		    count - MOST_UNITS, plural(count - MOST_UNITS));
}

static void say_words(struct explainer *explainer)
{
	const struct change_features *features = explainer->change->features;
	double *shares = blend_word_shares(explainer->change, explainer->arena);
	size_t count = features->word_tests.row_count;
	uint32_t *order = arena_array(explainer->arena, count, sizeof *order);
	struct buffer words = { 0 };

	/* A word that most tests have says nothing about this one. */
	for (size_t word = 0; word < count; word++)
		if (features->word_families[word] * (size_t)2 >
			    MAX(explainer->pair->suite.count, 2) ||
		    cell_of(&features->word_tests, word, explainer->test) == SIZE_MAX)
			shares[word] = 0;
	order_by_score(order, shares, NULL, count);
	for (size_t i = 0; i < MIN(count, MOST_WORDS) && shares[order[i]] > 0; i++)
		buffer_printf(&words, "%s%s", i ? ", " : "", features->words[order[i]]);
	if (words.length)
		say(explainer, "words", "shares words with the change: %s", words.data);
	buffer_release(&words);
}

static void say_history(struct explainer *explainer)
{
	const struct history *past = &explainer->pair->past;
	uint32_t known_as = explainer->pair->suite.history_test[explainer->test];
	size_t runs = 0, failures = 0, last_failure = 0;

	for (const struct cycle *cycle = past->cycles; cycle < past->cycles + past->cycle_count;
	     cycle++) {
		for (const struct test_run *run = cycle->runs; run < cycle->runs + cycle->run_count;
		     run++) {
			if (run->test != known_as || run->verdict == VERDICT_SKIP)
				continue;
			runs++;
			failures += run->verdict == VERDICT_FAIL;
			last_failure = run->verdict == VERDICT_FAIL ? runs : last_failure;
		}
	}
	if (runs == 0)
		say(explainer, "history", "has no past result");
	else if (failures == 0)
		say(explainer, "history", "has not failed in %zu run%s", runs, plural(runs));
	else if (last_failure == runs)
		say(explainer, "history", "failed in its last run (%zu of %zu in all)", failures,
		    runs);
	else
		say(explainer, "history", "failed %zu runs ago (%zu of %zu in all)",
		    runs - last_failure + 1, failures, runs);
}

static void say_standing(struct explainer *explainer)
{
	const struct pair *pair = explainer->pair;
	struct rule_outcomes rule_outcomes =
		rule_outcomes_of(pair, &explainer->ranking->weighted->settings, explainer->arena);
	size_t exact_places = explainer->ranking->approximate_after;
	uint32_t test = explainer->test;

	if (rule_outcomes.by_test[test] == RULE_OUTCOME_ALWAYS)
		say(explainer, "rule", "always runs, by rule.always");
	else if (rule_outcomes.by_test[test] == RULE_OUTCOME_NEVER)
		say(explainer, "rule", "is never selected, by rule.never");
	else if (rule_outcomes.by_test[test] == RULE_OUTCOME_RAISED)
		say(explainer, "rule", "is raised by rule.raise, as %s changed",
		    rule_outcomes.raised_by[test]);
	if (pair->suite.flags[test] & TEST_NEW)
		say(explainer, "new", "is new since the coverage was recorded");
	if (pair->named_after[test])
		say(explainer, "named", "is named after %s, which is changed",
		    pair->named_after[test]);
	if (pair->features->edited[test])
		say(explainer, "edited", "is itself edited by the change");
	if (exact_places && explainer->ranking->position[test] >= exact_places)
		say(explainer, "approximate",
		    "has an approximate place: on so many tests, only the first %zu are exact",
		    exact_places);
}

static void say_adjustments(struct explainer *explainer, const struct prediction *prediction)
{
	const struct blend_terms *terms = &prediction->terms;

	if (terms->best_bet_count)
		say(explainer, "best-bet", "is the best bet for %u edit%s", terms->best_bet_count,
		    plural(terms->best_bet_count));
	if (terms->parameter_penalty > 1)
		say(explainer, "crowding",
		    "yields to other tests, as %u of its parameter sets come first",
		    terms->sets_ahead);
	if (prediction->cycles_missed)
		say(explainer, "waiting", "has been left out of the last %u cycle%s",
		    prediction->cycles_missed, plural(prediction->cycles_missed));
}

static const char *blend_formula(const struct prediction *prediction, double score, double cost,
				 struct arena *arena)
{
	const struct blend_terms *terms = &prediction->terms;
	const double least_part = 0.003;
	double parts[BLEND_FEATURE_COUNT], sum = 0;
	struct buffer text = { 0 };

	for (size_t feature = 0; feature < BLEND_FEATURE_COUNT; feature++)
		sum += parts[feature] = blend_weights[feature].weight * terms->shares[feature];
	/* A part that rounding would hide only makes the line too long for a pane. */
	for (size_t feature = 0; feature < BLEND_FEATURE_COUNT; feature++)
		if (parts[feature] >= least_part * sum)
			buffer_printf(&text, "%s%s %.3g", text.length ? " + " : "(",
				      blend_weights[feature].name, parts[feature]);
	if (terms->early > 0)
		buffer_printf(&text, " + early %.3g", terms->early);
	buffer_puts(&text, ")");
	if (prediction->ageing > 1)
		buffer_printf(&text, " * waiting %.3g", prediction->ageing);
	if (terms->parameter_penalty > 1)
		buffer_printf(&text, " / crowding %.3g", terms->parameter_penalty);
	buffer_printf(&text, " / %.3g s ^ %g = %.3g", prediction->seconds, cost, score);
	return buffer_finish(&text, arena);
}

static const char *formula_of(const struct explainer *explainer)
{
	const struct ranking *ranking = explainer->ranking;
	double score = ranking->score[explainer->test];

	if (ranking->predictions && explainer->change->pinning[explainer->test] != PINNED_NOT)
		return "placed by a rule";
	if (ranking->predictions)
		return blend_formula(&ranking->predictions[explainer->test], score,
				     ranking->weighted->settings.blend.cost, explainer->arena);
	return isnan(score) ? ranking->strategy->formula
			    : arena_format(explainer->arena, "%s; here %.4g",
					   ranking->strategy->formula, score);
}

struct explanation explanation_of(const struct ranking *ranking, uint32_t test, const char *arrow,
				  struct arena *arena)
{
	const struct pair *pair = ranking->weighted->pair;
	struct explainer explainer = {
		ranking, pair, ranking->weighted->change, test, arena, { 0 }
	};

	say_standing(&explainer);
	say_coverage(&explainer);
	say_references(&explainer, arrow);
	if (ranking->predictions)
		say_words(&explainer);
	say_history(&explainer);
	if (ranking->predictions)
		say_adjustments(&explainer, &ranking->predictions[test]);
	if (pair->suite.flags[test] & TEST_TIMED)
		say(&explainer, "duration", "takes %s",
		    duration_text(pair->suite.seconds[test]).text);
	else
		say(&explainer, "duration", "has no known duration; %s is a guess",
		    duration_text(pair->suite.seconds[test]).text);

	struct explanation explanation = { arena_copy(arena, explainer.reasons.items,
						      explainer.reasons.count,
						      sizeof(struct reason)),
					   explainer.reasons.count, formula_of(&explainer) };

	free(explainer.reasons.items);
	return explanation;
}

uint32_t ranking_first_case(const struct ranking *ranking, const char *entry)
{
	const struct suite *suite = &ranking->weighted->pair->suite;
	size_t length = strlen(entry);
	uint32_t first = NO_INDEX;

	for (size_t i = 0; i < suite->count; i++) {
		const char *name = suite->names[ranking->order[i]];

		if (strcmp(name, entry) == 0)
			return NO_INDEX;
		if (first == NO_INDEX && length && text_starts_with(name, entry) &&
		    name[length] == '/' && test_name_entry_length(name, length + 1) == length)
			first = ranking->order[i];
	}
	return first;
}

int pair_find_test(uint32_t *out, const struct pair *pair, const char *text, struct error *err)
{
	const struct suite *suite = &pair->suite;
	const char *const *names = suite->names;
	uint32_t first = NO_INDEX, last = NO_INDEX;
	size_t count = 0;

	for (uint32_t test = 0; test < suite->count; test++) {
		if (strcmp(names[test], text) == 0) {
			*out = test;
			return 0;
		}
		if (strstr(names[test], text)) {
			first = MIN(first, test);
			last = test;
			count++;
		}
	}
	aliases_match(out, &(struct test_alias){ ALIAS_RUNNER, "", text }, 1, names, suite->count);
	if (*out == NO_INDEX && count == 1)
		*out = first;
	if (*out != NO_INDEX)
		return 0;
	if (count)
		return fail(err, ERR_MISSING,
			    "%zu tests have '%s' in their names, from %s to %s; name one", count,
			    text, names[first], names[last]);
	return fail(err, ERR_MISSING,
		    "the suite has no test '%s'; 'sooner rank --format ids' lists them", text);
}
