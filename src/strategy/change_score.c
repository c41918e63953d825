/*
 * Each edit shares its size among the tests that reach it, and each of the change's words among
 * the tests that have it. sooner-strategies(7) gives the formula, and how the constants were
 * chosen.
 */
#include "config.h"

#include "change_score.h"

#include <math.h>

/* What shared words and a mention of a declaration count, where running an edit counts 1. */
static const double words_weight = 0.3, mention_weight = 0.3;
static const double likeness_weight = 4;
/* The bonus for the best test of each edit (its best bet), so that every edit is tried early. */
static const double best_bet_weight = 0.2;
/* Any test can fail: each keeps this much of its history term, however large the change. */
static const double least_rest = 0.02;
/* So many parameter sets of one test keep their scores; further ones fade. */
static const double unpenalized_sets = 5;

/* A narrow test says more about each line that it runs, and fails for fewer other reasons. */
static double focus(const struct change_features *features, uint32_t test)
{
	return 1 / sqrt(features->lines[test] + 10.0);
}

double blend_edit_share(const struct weighted_change *change, size_t edit, size_t cell,
			const struct settings *settings)
{
	const struct change_features *features = change->features;
	double size = change->edit_size[edit] * (features->by_mention[edit] ? mention_weight : 1);

	return size / (double)sparse_row_size(&features->edit_tests, edit) *
	       focus(features, features->edit_tests.items[cell]) *
	       (1 + likeness_weight * settings->blend.words * features->likeness[cell]);
}

double *blend_word_shares(const struct weighted_change *change, struct arena *arena)
{
	const struct change_features *features = change->features;
	const struct sparse_matrix *edit_words = &features->edit_words;
	double *shares = arena_array(arena, features->word_tests.row_count, sizeof *shares);

	for (size_t edit = 0; edit < edit_words->row_count; edit++) {
		for (size_t cell = edit_words->start[edit]; cell < edit_words->start[edit + 1];
		     cell++) {
			uint32_t word = edit_words->items[cell];
			double share = change->edit_size[edit] * features->centrality[cell] /
				       (double)sparse_row_size(&features->word_tests, word);

			shares[word] = MAX(shares[word], share);
		}
	}
	return shares;
}

/* The factor that makes the values sum to total. */
static double scale_to(double total, double sum)
{
	return sum > 0 ? total / sum : 0;
}

/* Sets each test's edits term. Returns, by edit, the total that it added to the tests. */
static double *share_edits(struct prediction *predictions, const struct rank_input *in, double risk,
			   struct arena *arena)
{
	const struct change_features *features = in->change->features;
	const struct sparse_matrix *reach = &features->edit_tests;
	double *given = arena_array(arena, reach->row_count, sizeof *given), sum = 0;
	size_t seen_count = 0;

	for (size_t edit = 0; edit < reach->row_count; edit++) {
		for (size_t cell = reach->start[edit]; cell < reach->start[edit + 1]; cell++) {
			double share = blend_edit_share(in->change, edit, cell, in->settings);

			predictions[reach->items[cell]].terms.edits += share;
			given[edit] += share;
		}
		sum += given[edit];
	}
	for (size_t test = 0; test < in->test_count; test++)
		seen_count += features->lines[test] > 0;
	/* Coverage says nothing of a test that it never saw run a line, so that gets the mean. */
	for (size_t test = 0; test < in->test_count; test++) {
		double *edits = &predictions[test].terms.edits;

		*edits = scale_to(risk, sum) *
			 (features->lines[test] ? *edits : scale_to(sum, (double)seen_count)) *
			 (double)seen_count / (double)in->test_count;
	}
	for (size_t edit = 0; edit < reach->row_count; edit++)
		given[edit] *= scale_to(risk, sum);
	return given;
}

static void share_words(struct prediction *predictions, const struct rank_input *in, double risk,
			struct arena *arena)
{
	const struct change_features *features = in->change->features;
	const double *shares = blend_word_shares(in->change, arena);
	double sum = 0;

	for (size_t word = 0; word < features->word_tests.row_count; word++)
		for (size_t i = 0; i < sparse_row_size(&features->word_tests, word); i++)
			predictions[sparse_row(&features->word_tests, word)[i]].terms.words +=
				shares[word];
	for (size_t test = 0; test < in->test_count; test++)
		sum += predictions[test].terms.words /= sqrt(features->word_count[test] + 5.0);
	for (size_t test = 0; test < in->test_count; test++)
		predictions[test].terms.words *=
			scale_to(risk * words_weight * in->settings->blend.words, sum);
}

/*
 * Sets each test's history term. The likelier a covered edit is to matter (explained), the less
 * past results count: but only the part of a chance up to the average, 1 / tests, is reduced.
 */
static void share_history(struct prediction *predictions, const struct rank_input *in,
			  double explained)
{
	double sum = 0, fair = 1 / (double)in->test_count;

	for (size_t test = 0; test < in->test_count; test++)
		sum += predictions[test].terms.history =
			pow(predictions[test].chance, in->settings->blend.history);
	for (size_t test = 0; test < in->test_count; test++) {
		double *history = &predictions[test].terms.history;

		*history /= sum;
		*history -= MIN(*history, fair) * explained * (1 - least_rest);
	}
}

/* risk is the chance that any edit matters; reached_risk counts only edits that a test reaches. */
static void find_risks(double *risk, double *reached_risk, const struct weighted_change *change)
{
	double harmless = 1, reached_harmless = 1;

	for (size_t edit = 0; edit < change->features->edit_tests.row_count; edit++) {
		harmless *= 1 - change->edit_size[edit];
		if (sparse_row_size(&change->features->edit_tests, edit))
			reached_harmless *= 1 - change->edit_size[edit];
	}
	*risk = 1 - harmless;
	*reached_risk = 1 - reached_harmless;
}

static double chance_of(const struct prediction *prediction)
{
	const struct blend_terms *terms = &prediction->terms;

	return terms->edits + terms->words + terms->history + terms->best_bets + terms->early;
}

static void score_all(double *score, const struct prediction *predictions,
		      const struct rank_input *in)
{
	for (size_t test = 0; test < in->test_count; test++)
		score[test] = chance_of(&predictions[test]) * predictions[test].ageing /
			      pow(predictions[test].seconds, in->settings->blend.cost);
}

static void place_best_bets(struct prediction *predictions, const double *score,
			    const double *given, const struct sparse_matrix *reach)
{
	for (size_t edit = 0; edit < reach->row_count; edit++) {
		uint32_t best = NO_INDEX;

		for (size_t cell = reach->start[edit]; cell < reach->start[edit + 1]; cell++) {
			uint32_t test = reach->items[cell];

			if (best == NO_INDEX || score[test] > score[best] ||
			    (score[test] == score[best] && test < best))
				best = test;
		}
		if (best != NO_INDEX) {
			predictions[best].terms.best_bets += best_bet_weight * given[edit];
			predictions[best].terms.best_bet_count++;
		}
	}
}

/*
 * A test that is new, edited, raised by a rule or has just failed gets the highest chance of any
 * test on top of its own.
 */
static void raise_early(struct prediction *predictions, const struct rank_input *in)
{
	double highest = 0;

	for (size_t test = 0; test < in->test_count; test++)
		highest = MAX(highest, chance_of(&predictions[test]));
	for (size_t test = 0; test < in->test_count; test++) {
		struct prediction *prediction = &predictions[test];
		bool just_failed = prediction->failures && prediction->passes_since_failure == 0 &&
				   in->settings->blend.history > 0;

		prediction->terms.early_for =
			in->change->early[test] | (just_failed ? EARLY_FAILED : 0);
		prediction->terms.early = prediction->terms.early_for ? highest : 0;
	}
}

static void penalize_parameter_sets(double *score, struct prediction *predictions,
				    const struct rank_input *in, struct arena *arena)
{
	const uint32_t *family = in->change->features->family;
	uint32_t *order = arena_array(arena, in->test_count, sizeof *order);
	uint32_t *ahead = arena_array(arena, in->test_count, sizeof *ahead);

	order_by_score(order, score, NULL, in->test_count);
	for (size_t i = 0; i < in->test_count; i++) {
		struct blend_terms *terms = &predictions[order[i]].terms;

		terms->sets_ahead = ahead[family[order[i]]]++;
		terms->parameter_penalty = MAX(1, (terms->sets_ahead + 1) / unpenalized_sets);
		score[order[i]] /= terms->parameter_penalty;
	}
}

static void pin(double *score, const struct rank_input *in)
{
	double highest = 0;

	for (size_t test = 0; test < in->test_count; test++)
		highest = MAX(highest, score[test]);
	for (size_t test = 0; test < in->test_count; test++) {
		if (in->change->pinning[test] == PINNED_FIRST)
			score[test] += highest;
		else if (in->change->pinning[test] == PINNED_LAST)
			score[test] = 0;
	}
}

void change_score_apply(double *score, struct prediction *predictions, const struct rank_input *in,
			struct arena *arena)
{
	double risk = 0, reached_risk = 0;

	if (in->change)
		find_risks(&risk, &reached_risk, in->change);
	share_history(predictions, in, reached_risk);
	if (!in->change) {
		score_all(score, predictions, in);
		return;
	}

	const double *given = share_edits(predictions, in, risk, arena);

	share_words(predictions, in, risk, arena);
	score_all(score, predictions, in);
	place_best_bets(predictions, score, given, &in->change->features->edit_tests);
	raise_early(predictions, in);
	score_all(score, predictions, in);
	penalize_parameter_sets(score, predictions, in, arena);
	pin(score, in);
}
