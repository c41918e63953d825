/*
 * Builds one step of a ranking for the step-through. Each strategy describes its own steps, except
 * that those of blend reuse the text of "sooner explain".
 */
#include "config.h"

#include "sooner/steps.h"

#include "sooner/explain.h"

static void explain_step(struct step *step, const struct ranking *ranking, struct arena *arena)
{
	struct explanation why = explanation_of(ranking, step->rows[0].test, " -> ", arena);
	struct buffer facts = { 0 };

	for (size_t i = 0; i < why.count; i++)
		buffer_printf(&facts, "%s%s%s", i ? "" : "It ", why.reasons[i].text,
			      i + 1 < why.count ? "; " : ".");
	step->facts = buffer_finish(&facts, arena);
	for (size_t i = 0; i < step->row_count; i++)
		step->rows[i].working =
			explanation_of(ranking, step->rows[i].test, " -> ", arena).formula;
}

struct step step_of(const struct ranking *ranking, size_t position, size_t most_rows,
		    struct arena *arena)
{
	const struct pair *pair = ranking->weighted->pair;
	bool *is_measured = arena_array(arena, pair->suite.count, sizeof *is_measured);
	struct rank_input input = ranking->input;
	struct step_query query = { .input = &input,
				    .past = &pair->past,
				    .order = ranking->order,
				    .score = ranking->score,
				    .is_measured = is_measured,
				    .is_estimated = pair->estimate.is_estimated,
				    .position = position,
				    .row_count = MIN(most_rows, pair->suite.count - position) };

	input.counts = &ranking->weighted->counts;
	for (size_t test = 0; test < pair->suite.count; test++)
		is_measured[test] = pair->suite.flags[test] & TEST_MEASURED;

	struct step step = strategy_step(ranking->strategy, &query, arena);

	if (ranking->predictions && !(ranking->strategy->needs & NEEDS_HISTORY))
		explain_step(&step, ranking, arena);
	return step;
}
