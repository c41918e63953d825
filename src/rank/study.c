/* Scores the pairs of a study. */
#include "config.h"

#include "sooner/study.h"

#include <stdlib.h>

/* One pair under one variant. */
struct study_scoring {
	struct study *study;
	const struct weighted_pair *weighted;
	struct sparse_matrix faults;
	struct progress *progress;
};

static bool depends_on_seed(const struct strategy *strategy, const struct settings *settings)
{
	const struct strategy *base;
	struct error ignored;

	return strategy->is_random ||
	       (strategy->reorders && *settings->codynaq.base &&
		strategy_find(&base, settings->codynaq.base, &ignored) == 0 && base->is_random);
}

static void keep_curves(struct study_result *result, const struct ranking *ranking,
			const struct sparse_matrix *faults, struct arena *arena)
{
	const struct suite *suite = &ranking->weighted->pair->suite;
	double *elapsed = arena_array(arena, suite->count, sizeof *elapsed);

	for (size_t i = 0; i < suite->count; i++)
		elapsed[i] = (i ? elapsed[i - 1] : 0) + suite->seconds[ranking->order[i]];
	result->elapsed = elapsed;
	result->covered =
		weighted_pair_curve(ranking->weighted, ranking->order, CURVE_ALL_LINES, arena);
	result->found =
		curve_of_targets(ranking->order, suite->count, suite->seconds, faults, arena);
}

static int score_strategy(struct study_result *result, const struct study_scoring *scoring,
			  const struct strategy *strategy, struct error *err)
{
	struct study *study = scoring->study;
	struct weighted_pair seeded = *scoring->weighted;
	size_t seed_count = depends_on_seed(strategy, &seeded.settings) ? study->seed_count : 1;
	double *by_seed = arena_array(&study->arena, seed_count * SCORE_COUNT, sizeof *by_seed);
	int rc = 0;

	*result = (struct study_result){ .seed_count = seed_count, .by_seed = by_seed };
	for (size_t seed = 0; rc == 0 && seed < seed_count; seed++) {
		struct arena scratch = { 0 };
		struct ranking ranking;

		seeded.settings.seed =
			(int)(((size_t)scoring->weighted->settings.seed + seed) & INT32_MAX);
		rc = ranking_of(&ranking, &seeded, strategy, (struct budget){ BUDGET_NONE },
				&scratch, scoring->progress, err);
		if (rc == 0)
			ranking_score(by_seed + seed * SCORE_COUNT, &ranking, &scoring->faults,
				      &scratch);
		if (rc == 0 && ranking.approximate_after)
			study->approximate = strategy;
		if (rc == 0 && seed == 0)
			result->order_hash = hash_bytes(
				ranking.order, seeded.pair->suite.count * sizeof *ranking.order, 0);
		if (rc == 0 && seed == 0 && study->keeps_curves)
			keep_curves(result, &ranking, &scoring->faults, &study->arena);
		arena_release(&scratch);
	}
	return rc;
}

static int score_variant(struct study_pair *entry, struct study_result *results,
			 struct study *study, const struct pair *pair, size_t variant,
			 struct progress *progress, struct error *err)
{
	struct arena scratch = { 0 };
	struct study_scoring scoring = {
		.study = study,
		.weighted = weighted_pair_of(pair, &study->variants[variant].settings, &scratch),
		.faults = study->by_planted_faults ? pair->planted_faults : pair->faults,
		.progress = progress,
	};
	int rc = 0;

	if (study->faults_path)
		rc = pair_read_faults(&scoring.faults, &entry->missed_faults, pair,
				      study->faults_path, &scratch, err);
	if (variant == 0)
		entry->fault_count = scoring.faults.row_count;
	for (size_t i = 0; rc == 0 && i < study->strategy_count; i++)
		rc = score_strategy(&results[i * study->variant_count + variant], &scoring,
				    study->strategies[i], err);
	arena_release(&scratch);
	return rc;
}

static int score_variants(struct study_pair *entry, struct study *study, const struct pair *pair,
			  struct workspace *workspace, struct progress *progress, struct error *err)
{
	struct study_result *results =
		arena_array(&study->arena, study_row_count(study), sizeof *results);
	int rc = score_variant(entry, results, study, pair, 0, progress, err);

	/* Some settings, such as the granularity, are built into a loaded pair. */
	for (size_t variant = 1; rc == 0 && variant < study->variant_count; variant++) {
		struct pair *again = NULL;

		rc = pair_load(&again, workspace, &pair->range, PAIR_WHOLE,
			       &study->variants[variant].settings, progress, err);
		if (rc == 0)
			rc = score_variant(entry, results, study, again, variant, progress, err);
		pair_free(again);
	}
	entry->results = results;
	return rc;
}

static const char *why_not_ranked(const struct study *study, const struct pair *pair,
				  bool may_borrow)
{
	if (!pair->suite.count)
		return "no tests are known";
	if (study->by_planted_faults && !pair->mutant_count)
		return "no faults were planted";
	if (study->by_planted_faults && !pair->planted_faults.row_count)
		return "no test finds a planted fault";
	/* Coverage from a later commit knows the future, and would flatter the scores. */
	if (!may_borrow && coverage_is_borrowed(&pair->coverage))
		return "its coverage is from a later commit";
	return NULL;
}

static int add_pair(struct study *study, const struct pair *pair, bool may_borrow,
		    struct workspace *workspace, struct progress *progress, struct error *err)
{
	struct study_pair entry = { .range = pair->range,
				    .unchanged_count = pair->unchanged_count,
				    .test_count = pair->suite.count,
				    .has_coverage = pair->coverage.present,
				    .has_reach = pair_has_reach(pair),
				    .unscored = why_not_ranked(study, pair, may_borrow) };

	for (size_t i = 0; i < COUNT_OF(entry.unit_count); i++)
		entry.unit_count[i] = pair->unit_count[i];
	entry.knows_faults = study->faults_path || study->by_planted_faults || pair->has_verdicts;
	if (!entry.unscored && score_variants(&entry, study, pair, workspace, progress, err) < 0)
		return -1;
	if (!entry.unscored && !entry.has_reach && !entry.fault_count)
		entry.unscored = "it has neither coverage nor faults";
	study->has_estimates |= !entry.unscored && pair->estimate.test_count;
	study->scored_count += !entry.unscored;
	study->faulty_count += entry.fault_count > 0;
	VEC_PUSH(study->pairs, entry);
	if (study->on_pair)
		study->on_pair(study->data, pair);
	return 0;
}

int study_add(struct study *study, const struct pair *pair, struct workspace *workspace,
	      struct progress *progress, struct error *err)
{
	return add_pair(study, pair, true, workspace, progress, err);
}

int study_add_all(struct study *study, struct workspace *workspace, struct progress *progress,
		  struct error *err)
{
	const struct settings *settings = &study->variants[0].settings;
	struct timeline timeline;
	int rc = workspace_timeline(&timeline, workspace, settings->ui.versions, SIZE_MAX,
				    &study->arena, err);

	for (size_t i = 1; rc == 0 && i < timeline.count && !timeline.versions[i].is_work_tree;
	     i++) {
		struct range range = { .from = timeline.versions[i - 1],
				       .to = timeline.versions[i] };
		struct pair *pair = NULL;

		rc = progress_step(progress, "scoring pairs", i, timeline.count, err);
		if (rc == 0)
			rc = pair_load(&pair, workspace, &range, PAIR_WHOLE, settings, NULL, err);
		if (rc == 0)
			rc = add_pair(study, pair, false, workspace, progress, err);
		pair_free(pair);
	}
	return rc;
}

void study_release(struct study *study)
{
	free(study->pairs.items);
	arena_release(&study->arena);
	*study = (struct study){ 0 };
}
