/* Applies the settings that need no loading: the kernel's weights, and the rules. */
#include "config.h"

#include "sooner/change_features.h"
#include "sooner/pair.h"

static const struct weighted_change *weighted_change_of(const struct weighted_pair *weighted,
							struct arena *arena)
{
	const struct pair *pair = weighted->pair;
	struct rule_outcomes rule_outcomes = rule_outcomes_of(pair, &weighted->settings, arena);
	struct weighted_change *change = arena_array(arena, 1, sizeof *change);
	uint8_t *early = arena_array(arena, pair->suite.count, sizeof *early);
	uint8_t *pinning = arena_array(arena, pair->suite.count, sizeof *pinning);

	for (size_t test = 0; test < pair->suite.count; test++) {
		enum rule_outcome rule_outcome = rule_outcomes.by_test[test];

		early[test] = (pair->suite.flags[test] & TEST_NEW ? EARLY_NEW : 0) |
			      (pair->features->edited[test] ? EARLY_EDITED : 0) |
			      (pair_opens_changed_data(pair, (uint32_t)test) ? EARLY_OPENS : 0) |
			      (pair->named_after[test] ? EARLY_NAMED : 0) |
			      (rule_outcome == RULE_OUTCOME_RAISED ? EARLY_RAISED : 0);
		pinning[test] = rule_outcome == RULE_OUTCOME_ALWAYS  ? PINNED_FIRST
				: rule_outcome == RULE_OUTCOME_NEVER ? PINNED_LAST
								     : PINNED_NOT;
	}
	*change = (struct weighted_change){ pair->features, weighted->weights.edit_size, early,
					    pinning };
	return change;
}

const struct weighted_pair *weighted_pair_of(const struct pair *pair,
					     const struct settings *settings, struct arena *arena)
{
	struct weighted_pair *weighted = arena_array(arena, 1, sizeof *weighted);
	double *diversity = arena_array(arena, pair->suite.count, sizeof *diversity);

	weighted->pair = pair;
	weighted->settings = *settings;
	weighted->weights = churn_weigh(pair->churn, &settings->kernel, arena);
	for (size_t test = 0; test < pair->suite.count; test++) {
		const struct sparse_matrix *churned = &pair->estimate.counts.churned_units;

		for (size_t i = 0; i < sparse_row_size(churned, test); i++) {
			uint32_t unit = sparse_row(churned, test)[i];

			if (pair->churn->units[unit].status == UNIT_CHANGED)
				diversity[test] += weighted->weights.unit_diversity[unit];
		}
	}
	weighted->counts = pair->estimate.counts;
	weighted->counts.diversity = diversity;
	weighted->change = weighted_change_of(weighted, arena);
	return weighted;
}
