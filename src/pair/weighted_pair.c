/* Applies the settings that need no loading: the kernel's weights, and the rules. */
#include "config.h"

#include "sooner/change_features.h"
#include "sooner/pair.h"

static const struct evidence *evidence_of(const struct weighing *weighing, struct arena *arena)
{
	const struct pair *pair = weighing->pair;
	struct rulings rulings = rulings_of(pair, &weighing->settings, arena);
	struct evidence *evidence = arena_array(arena, 1, sizeof *evidence);
	uint8_t *early = arena_array(arena, pair->suite.count, sizeof *early);
	uint8_t *pinning = arena_array(arena, pair->suite.count, sizeof *pinning);

	for (size_t test = 0; test < pair->suite.count; test++) {
		enum ruling ruling = rulings.by_test[test];

		early[test] = (pair->suite.flags[test] & TEST_NEW ? EARLY_NEW : 0) |
			      (pair->clues->edited[test] ? EARLY_EDITED : 0) |
			      (ruling == RULING_RAISED ? EARLY_RAISED : 0);
		pinning[test] = ruling == RULING_ALWAYS	 ? PINNED_FIRST
				: ruling == RULING_NEVER ? PINNED_LAST
							 : PINNED_NOT;
	}
	*evidence = (struct evidence){ pair->clues, weighing->weights.edit_size, early, pinning };
	return evidence;
}

const struct weighing *weighing_of(const struct pair *pair, const struct settings *settings,
				   struct arena *arena)
{
	struct weighing *weighing = arena_array(arena, 1, sizeof *weighing);
	double *diversity = arena_array(arena, pair->suite.count, sizeof *diversity);

	weighing->pair = pair;
	weighing->settings = *settings;
	weighing->weights = churn_weigh(pair->churn, &settings->kernel, arena);
	for (size_t unit = 0; unit < pair->churn->unit_count; unit++) {
		const uint32_t *tests = incidence_row(&pair->unit_tests, unit);

		if (pair->churn->units[unit].status == UNIT_CHANGED)
			for (size_t i = 0; i < incidence_size(&pair->unit_tests, unit); i++)
				diversity[tests[i]] += weighing->weights.unit_diversity[unit];
	}
	weighing->counts = pair->counts;
	weighing->counts.diversity = diversity;
	weighing->evidence = evidence_of(weighing, arena);
	return weighing;
}
