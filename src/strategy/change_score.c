/*
 * Each edit shares its size among the tests that run it, and among those that refer to it; each of
 * the change's words among the tests that have it. sooner-strategies(7) gives the formula, and how
 * the constants were chosen.
 */
#include "config.h"

#include "change_score.h"

#include <math.h>

const struct blend_weight blend_weights[BLEND_FEATURE_COUNT] = {
	[BLEND_EDITS] = { "edits", 1 },	  [BLEND_REFERENCES] = { "references", 1 },
	[BLEND_WORDS] = { "words", 0.1 }, [BLEND_BEST_BETS] = { "best bets", 0.2 },
	[BLEND_PAST] = { "past", 1 },
};

/* What raises a test's share of an edit. */
static const double likeness_gain = 30, namesake_factor = 3;
/* What lowers it: coverage shows only a mention of the edit, or says more than references do. */
static const double mention_factor = 0.3, measured_factor = 0.1;
/* Any test can fail: each keeps this much of an even share, whatever coverage says. */
static const double least_rest = 0.02;
/* So many parameter sets of one test keep their scores; further ones fade. */
static const double unpenalized_sets = 5;

static const struct edit_links *links_of(const struct change_features *features,
					 enum blend_feature feature)
{
	return feature == BLEND_EDITS ? &features->running : &features->referring;
}

double blend_edit_share(const struct weighted_change *change, enum blend_feature feature,
			size_t edit, size_t cell, const struct settings *settings)
{
	const struct change_features *features = change->features;
	struct edit_link link = links_of(features, feature)->links[cell];
	double alike = 1 + likeness_gain * settings->blend.words * link.likeness;
	double share = change->edit_size[edit] * link.share * alike *
		       (link.is_namesake ? namesake_factor : 1);

	if (feature == BLEND_EDITS)
		return features->by_mention[edit] ? share * mention_factor : share;

	/* References are guesses, so they lean on the words, and count most where coverage is
	 * blind. */
	size_t seen =
		features->by_mention[edit] ? 0 : sparse_row_size(&features->running.tests, edit);

	return share * alike / sqrt(1.0 + (double)seen);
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
				       features->word_families[word];

			shares[word] = MAX(shares[word], share);
		}
	}
	return shares;
}

static void add_edits(struct prediction *predictions, enum blend_feature feature,
		      const struct rank_input *in)
{
	const struct sparse_matrix *tests = &links_of(in->change->features, feature)->tests;

	for (size_t edit = 0; edit < tests->row_count; edit++)
		for (size_t cell = tests->start[edit]; cell < tests->start[edit + 1]; cell++)
			predictions[tests->items[cell]].terms.shares[feature] +=
				blend_edit_share(in->change, feature, edit, cell, in->settings);
}

static void add_words(struct prediction *predictions, const struct rank_input *in,
		      struct arena *arena)
{
	const struct sparse_matrix *tests = &in->change->features->word_tests;
	const double *shares = blend_word_shares(in->change, arena);

	for (size_t word = 0; word < tests->row_count; word++)
		for (size_t cell = tests->start[word]; cell < tests->start[word + 1]; cell++)
			predictions[tests->items[cell]].terms.shares[BLEND_WORDS] += shares[word];
}

/*
 * Makes a feature's shares sum to total, unless all are 0, and returns whether any is not. A narrow
 * test says more about each line that it runs or word that it has, so breadth counts against it.
 */
static bool scale_shares(struct prediction *predictions, enum blend_feature feature, double total,
			 const struct rank_input *in)
{
	const struct change_features *features = in->change->features;
	double sum = 0;

	for (size_t test = 0; test < in->test_count; test++)
		sum += predictions[test].terms.shares[feature] /=
			sqrt(feature == BLEND_EDITS ? features->lines[test] + 10.0
						    : features->word_count[test] + 5.0);
	for (size_t test = 0; sum > 0 && test < in->test_count; test++)
		predictions[test].terms.shares[feature] *= total / sum;
	return sum > 0;
}

/* The chance that any edit matters. */
static double risk_of(const struct weighted_change *change)
{
	double harmless = 1;

	for (size_t edit = 0; edit < change->features->running.tests.row_count; edit++)
		harmless *= 1 - change->edit_size[edit];
	return 1 - harmless;
}

/* Once some tests are known to meet the change, a clean past must not let quick ones overtake. */
static void discount_clean_past(struct prediction *predictions, const struct rank_input *in)
{
	double even = 1 / (double)in->test_count;

	for (size_t test = 0; test < in->test_count; test++) {
		double *past = &predictions[test].terms.shares[BLEND_PAST];

		*past -= MIN(*past, even) * (1 - least_rest);
	}
}

static size_t count_file_tests(const struct rank_input *in)
{
	size_t count = 0;

	for (size_t test = 0; test < in->test_count; test++)
		count += (in->change->early[test] & EARLY_BY_FILE) != 0;
	return count;
}

/* Where coverage sees the change, it outweighs the references. */
static void trust_coverage(struct prediction *predictions, const struct rank_input *in,
			   double total)
{
	const struct change_features *features = in->change->features;
	double even = 1 / (double)in->test_count;

	for (size_t test = 0; test < in->test_count; test++) {
		double *shares = predictions[test].terms.shares;

		if (features->lines[test])
			shares[BLEND_REFERENCES] *= measured_factor;
		/* Neither coverage nor the source says what this test runs. */
		else if (!features->body_count[test])
			shares[BLEND_EDITS] = total * even;
	}
}

static void share_change(struct prediction *predictions, const struct rank_input *in,
			 struct arena *arena)
{
	/* The root keeps a small edit from counting for less than the differences in duration. */
	double total = sqrt(risk_of(in->change));

	add_edits(predictions, BLEND_EDITS, in);
	add_edits(predictions, BLEND_REFERENCES, in);
	add_words(predictions, in, arena);
	scale_shares(predictions, BLEND_REFERENCES, total, in);
	scale_shares(predictions, BLEND_WORDS, total * in->settings->blend.words, in);

	bool is_covered = scale_shares(predictions, BLEND_EDITS, total, in);

	if (is_covered)
		trust_coverage(predictions, in, total);
	if (is_covered || count_file_tests(in))
		discount_clean_past(predictions, in);
	/* A test that is a whole class or file has many chances to fail. */
	for (size_t test = 0; test < in->test_count; test++)
		for (size_t feature = 0; feature < BLEND_FEATURE_COUNT; feature++)
			predictions[test].terms.shares[feature] *=
				sqrt(MAX(in->change->features->body_count[test], 1));
}

static void share_past(struct prediction *predictions, const struct rank_input *in)
{
	double sum = 0;

	for (size_t test = 0; test < in->test_count; test++)
		sum += predictions[test].terms.shares[BLEND_PAST] =
			pow(predictions[test].chance, in->settings->blend.history);
	for (size_t test = 0; test < in->test_count; test++)
		predictions[test].terms.shares[BLEND_PAST] /= sum;
}

static double chance_of(const struct prediction *prediction)
{
	double sum = prediction->terms.early;

	for (size_t feature = 0; feature < BLEND_FEATURE_COUNT; feature++)
		sum += blend_weights[feature].weight * prediction->terms.shares[feature];
	return sum;
}

double change_score_evidence(const struct prediction *prediction)
{
	double past = blend_weights[BLEND_PAST].weight * prediction->terms.shares[BLEND_PAST];

	return chance_of(prediction) > 0 ? 1 - past / chance_of(prediction) : 0;
}

static void score_all(double *score, const struct prediction *predictions,
		      const struct rank_input *in)
{
	for (size_t test = 0; test < in->test_count; test++)
		score[test] = chance_of(&predictions[test]) * predictions[test].ageing /
			      pow(predictions[test].seconds, in->settings->blend.cost);
}

/* Each edit gives its size to its best test, so that every edit is tried early. */
static void place_best_bets(struct prediction *predictions, const double *score,
			    const struct rank_input *in)
{
	const struct sparse_matrix *tests = &in->change->features->running.tests;
	double sum = 0, total = sqrt(risk_of(in->change));

	for (size_t edit = 0; edit < tests->row_count; edit++)
		sum += sparse_row_size(tests, edit) ? in->change->edit_size[edit] : 0;
	for (size_t edit = 0; sum > 0 && edit < tests->row_count; edit++) {
		uint32_t best = NO_INDEX;

		for (size_t cell = tests->start[edit]; cell < tests->start[edit + 1]; cell++) {
			uint32_t test = tests->items[cell];

			if (best == NO_INDEX || score[test] > score[best] ||
			    (score[test] == score[best] && test < best))
				best = test;
		}
		if (best != NO_INDEX) {
			predictions[best].terms.shares[BLEND_BEST_BETS] +=
				total * in->change->edit_size[edit] / sum;
			predictions[best].terms.best_bet_count++;
		}
	}
}

/*
 * A test that is new, edited, raised by a rule or has just failed gets the highest chance of any
 * test on top of its own. A changed file has no edits to share out, so its tests get at least an
 * even part of one whole edit.
 */
static void raise_early(struct prediction *predictions, const struct rank_input *in)
{
	size_t file_test_count = count_file_tests(in);
	double highest = 0;

	for (size_t test = 0; test < in->test_count; test++)
		highest = MAX(highest, chance_of(&predictions[test]));
	for (size_t test = 0; test < in->test_count; test++) {
		struct prediction *prediction = &predictions[test];
		bool just_failed = prediction->failures && prediction->passes_since_failure == 0 &&
				   in->settings->blend.history > 0;

		prediction->terms.early = in->change->early[test] || just_failed ? highest : 0;
		if (in->change->early[test] & EARLY_BY_FILE)
			prediction->terms.early = MAX(highest, 1 / (double)file_test_count);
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
	share_past(predictions, in);
	if (!in->change) {
		score_all(score, predictions, in);
		return;
	}
	share_change(predictions, in, arena);
	score_all(score, predictions, in);
	place_best_bets(predictions, score, in);
	raise_early(predictions, in);
	score_all(score, predictions, in);
	penalize_parameter_sets(score, predictions, in, arena);
	pin(score, in);
}
