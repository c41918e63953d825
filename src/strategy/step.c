/* One pick of an order in words. Each strategy fills in its own formula, through step_ops. */
#include "config.h"

#include "ops.h"

#include <math.h>

void step_put_number(struct buffer *out, double number)
{
	buffer_printf(out, number == floor(number) && fabs(number) < 1e9 ? "%.0f" : "%.4g", number);
}

void step_write_runs(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const struct test_track *track = track_of(step->ranker, step->query->input, test);

	buffer_puts(out, track->runs ? "Its runs, newest first:" : "It has never run.");
	for (size_t i = 0; i < MIN(track->runs, STEP_SHOWN_RUNS); i++)
		buffer_puts(out, track->verdicts >> i & 1 ? " FAIL" : " pass");
	if (track->runs)
		buffer_puts(out, track->runs > STEP_SHOWN_RUNS ? " ..." : ".");
}

static const char *working_of(const struct step_ops *ops, const struct step_state *step,
			      uint32_t test)
{
	struct buffer text = { 0 };

	if (isnan(step->score[test]))
		return "no score";
	if (ops->working)
		ops->working(&text, step, test);
	if (!ops->working_has_result) {
		buffer_puts(&text, ops->working ? " = " : "score = ");
		step_put_number(&text, step->score[test]);
	}
	return buffer_finish(&text, step->arena);
}

static const char *reason_of(const struct step_ops *ops, const struct step_state *step)
{
	const uint32_t *waiting = step->query->order + step->query->position;
	size_t left = step->query->input->test_count - step->query->position, equal = 0;
	double score = step->score[*waiting];
	bool keeps_order = true;

	for (size_t i = 1; i < left; i++) {
		equal += step->score[waiting[i]] == score;
		keeps_order &= step->score[waiting[i]] != score || waiting[i] > *waiting;
	}
	if (left == 1)
		return "It is the last test left.";
	if (isnan(score))
		return arena_format(step->arena, "It comes next in %s.", step->strategy->summary);
	if (!equal)
		return arena_format(step->arena, "That is the highest of the %zu left.", left);

	const char *tie = ops->tie_break ? ops->tie_break
			  : keeps_order	 ? "the suite's order"
					 : NULL;
	const char *sharers =
		equal + 1 == left ? arena_format(step->arena, "All %zu", left)
				  : arena_format(step->arena, "%zu of the %zu", equal + 1, left);

	return arena_format(step->arena, "%s left share that score%s%s.", sharers,
			    tie ? "; ties go by " : "", tie ? tie : "");
}

/* The picked test, then the others by their present score, and within that as they will come. */
static struct step_row *rows_of(const struct step_ops *ops, const struct step_state *step)
{
	const struct step_query *query = step->query;
	const uint32_t *waiting = query->order + query->position;
	size_t left = query->input->test_count - query->position;
	double *score = arena_array(step->arena, left, sizeof *score);
	uint32_t *best = arena_array(step->arena, left, sizeof *best);
	struct step_row *rows = arena_array(step->arena, query->row_count, sizeof *rows);

	for (size_t i = 0; ops->rescore && i < left; i++)
		score[i] = step->score[waiting[i]];
	order_by_score(best, score, NULL, left);
	for (size_t i = 0; i < query->row_count; i++)
		rows[i] = (struct step_row){ waiting[best[i]],
					     working_of(ops, step, waiting[best[i]]) };
	return rows;
}

/* Without step_ops only the runs are shown, which any ranker tracks: no agent need be trained. */
static struct ranker *ranker_for_step(const struct strategy *strategy,
				      const struct step_query *query)
{
	struct ranker *ranker;
	struct error reported_by_ranking;

	if (ranker_new(&ranker, strategy->step ? strategy : &strategy_given, query->input->settings,
		       query->past, &reported_by_ranking) == 0)
		ranker_study(ranker, query->past, NULL, &reported_by_ranking);
	return ranker;
}

struct step strategy_step(const struct strategy *strategy, const struct step_query *query,
			  struct arena *arena)
{
	bool reads_past = strategy->needs & NEEDS_HISTORY;
	struct ranker *ranker = reads_past ? ranker_for_step(strategy, query) : NULL;
	struct step_ops bare = { .facts = reads_past ? step_write_runs : NULL };
	const struct step_ops *ops = strategy->step ? strategy->step : &bare;
	struct step_state state = { strategy, query, ranker, query->score, NULL, arena };
	struct step step = { .position = query->position, .row_count = query->row_count };
	struct buffer facts = { 0 };

	if (ops->rescore)
		ops->rescore(&state);
	if (ops->facts)
		ops->facts(&facts, &state, query->order[query->position]);
	step.facts = buffer_finish(&facts, arena);
	step.rows = rows_of(ops, &state);
	step.reason = reason_of(ops, &state);
	ranker_free(ranker);
	return step;
}
