/*
 * The greedy orders. They go in rounds, each of which ends when no test adds a unit. Within a
 * round a gain can only fall, so it is counted again only when its test comes to the top.
 */
#include "config.h"

#include "ops.h"

#include <string.h>

struct greedy {
	const struct incidence *units;
	/* Of tests with the same units, such as parameter sets, only one can count in a round. */
	uint32_t *next_twin;
	uint32_t *candidates; /* the first unplaced test of each set of twins */
	size_t candidate_count;
	uint32_t *covered_in, round; /* by unit: the last round that covered it */
	double *gain;
	struct heap heap;
};

static bool are_twins(const struct incidence *units, uint32_t a, uint32_t b)
{
	size_t size = incidence_size(units, a);

	return size == incidence_size(units, b) &&
	       memcmp(incidence_row(units, a), incidence_row(units, b), size * sizeof a) == 0;
}

static void find_candidates(struct greedy *greedy)
{
	const struct incidence *units = greedy->units;
	struct index_map last_with_hash = { 0 };

	for (uint32_t test = 0; test < units->row_count; test++) {
		size_t bytes = incidence_size(units, test) * sizeof *units->items;

		if (!bytes)
			continue;

		uint32_t *last = index_map_slot(&last_with_hash,
						hash_bytes(incidence_row(units, test), bytes, 0));

		if (*last != NO_INDEX && are_twins(units, *last, test))
			greedy->next_twin[*last] = test;
		else
			greedy->candidates[greedy->candidate_count++] = test;
		greedy->next_twin[test] = NO_INDEX;
		*last = test;
	}
	index_map_release(&last_with_hash);
}

static double count_gain(const struct greedy *greedy, uint32_t test)
{
	const uint32_t *row = incidence_row(greedy->units, test);
	size_t gain = 0;

	for (size_t i = incidence_size(greedy->units, test); i-- > 0;)
		gain += greedy->covered_in[row[i]] != greedy->round;
	return (double)gain;
}

static void cover(struct greedy *greedy, uint32_t test)
{
	const uint32_t *row = incidence_row(greedy->units, test);

	for (size_t i = incidence_size(greedy->units, test); i-- > 0;)
		greedy->covered_in[row[i]] = greedy->round;
}

/* Returns how many tests it placed, and leaves the candidates of the next round. */
static size_t play_round(uint32_t *order, struct greedy *greedy)
{
	struct heap *heap = &greedy->heap;
	size_t placed = 0;

	greedy->round++;
	for (heap->count = 0; heap->count < greedy->candidate_count; heap->count++) {
		uint32_t test = heap->items[heap->count] = greedy->candidates[heap->count];

		greedy->gain[test] = (double)incidence_size(greedy->units, test);
	}
	heap_restore(heap);
	for (greedy->candidate_count = 0; heap->count;) {
		uint32_t test = heap->items[0];
		double gain = count_gain(greedy, test);

		if (gain == 0) {
			greedy->candidates[greedy->candidate_count++] = heap_pop(heap);
		} else if (gain < greedy->gain[test]) {
			greedy->gain[test] = gain;
			heap_restore_at(heap, 0);
		} else {
			order[placed++] = heap_pop(heap);
			cover(greedy, test);
			if (greedy->next_twin[test] != NO_INDEX)
				greedy->candidates[greedy->candidate_count++] =
					greedy->next_twin[test];
		}
	}
	return placed;
}

/* Moves the tests that cover any of the units to the front. The others keep their order. */
static void reorder_greedily(struct rank_output *out, size_t count, const struct incidence *units)
{
	struct arena scratch = { 0 };
	struct greedy greedy = {
		.units = units,
		.next_twin = arena_array(&scratch, count, sizeof *greedy.next_twin),
		.candidates = arena_array(&scratch, count, sizeof *greedy.candidates),
		.covered_in = arena_array(&scratch, units->column_count, sizeof *greedy.covered_in),
		.gain = out->score,
		.heap = { .items = arena_array(&scratch, count, sizeof *greedy.heap.items),
			  .key = out->score },
	};
	const uint32_t *before = arena_copy(&scratch, out->order, count, sizeof *before);
	size_t placed = 0;

	memset(out->score, 0, count * sizeof *out->score);
	find_candidates(&greedy);
	while (greedy.candidate_count)
		placed += play_round(out->order + placed, &greedy);
	for (size_t i = 0; i < count; i++) {
		if (!incidence_size(units, before[i]))
			out->order[placed++] = before[i];
	}
	arena_release(&scratch);
}

static void rank_additional(struct rank_output *out, struct ranker *ranker,
			    const struct rank_input *in, struct arena *arena)
{
	(void)ranker;
	(void)arena;
	rank_as_ties(out, in->test_count);
	if (in->counts && in->counts->all_units.row_count)
		reorder_greedily(out, in->test_count, &in->counts->all_units);
}

static void rank_additional_churn(struct rank_output *out, struct ranker *ranker,
				  const struct rank_input *in, struct arena *arena)
{
	rank_combined(out, ranker, in, arena);
	if (in->counts && in->counts->churned_units.row_count)
		reorder_greedily(out, in->test_count, &in->counts->churned_units);
}

const struct strategy strategy_additional = {
	.name = "additional",
	.summary = "most units not yet covered first",
	.formula = "units that no earlier test covers; start again when no test adds any",
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &(const struct strategy_ops){ .rank = rank_additional },
};

const struct strategy strategy_additional_churn = {
	.name = "additional-churn",
	.summary = "most changed units not yet covered first",
	.formula = "changed and deleted units that no earlier test covers; then as combined",
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &(const struct strategy_ops){ .rank = rank_additional_churn },
};
