/* Dijkstra's search for the strongest chains. A chain's strength is the product of its weights. */
#include "config.h"

#include "graph.h"

#include <stdlib.h>

/* Each call may lie in a branch that the test does not take. */
static const float step_decay = 0.8F;

struct search_state {
	float *best; /* by node; 0 between searches */
	VEC(uint32_t) touched;
	VEC(struct reached) heap;
};

static bool is_stronger(struct reached a, struct reached b)
{
	return a.strength != b.strength ? a.strength > b.strength : a.node < b.node;
}

static void push(struct search_state *state, struct reached entry)
{
	size_t at = state->heap.count;

	if (state->best[entry.node] == 0)
		VEC_PUSH(state->touched, entry.node);
	state->best[entry.node] = entry.strength;
	VEC_PUSH(state->heap, entry);
	for (struct reached *heap = state->heap.items; at && is_stronger(entry, heap[(at - 1) / 2]);
	     at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	state->heap.items[at] = entry;
}

static struct reached pop(struct search_state *state)
{
	struct reached *heap = state->heap.items, top = heap[0], last = heap[--state->heap.count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < state->heap.count; at = child) {
		child += child + 1 < state->heap.count && is_stronger(heap[child + 1], heap[child]);
		if (!is_stronger(heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return top;
}

static void search_from(struct graph_search *search, const struct reference_lists *lists,
			uint32_t start, float least_strength, size_t most_nodes)
{
	size_t definition_count = search->graph->definition_count;

	if (!search->state) {
		search->state = xcalloc(1, sizeof *search->state);
		search->state->best =
			xcalloc(search->graph->node_count, sizeof *search->state->best);
	}

	struct search_state *state = search->state;

	search->reached.count = 0;
	push(state, (struct reached){ start, NO_INDEX, 1 });
	while (state->heap.count && search->reached.count < most_nodes) {
		struct reached entry = pop(state);
		uint32_t from = (uint32_t)search->reached.count;

		if (entry.strength < state->best[entry.node])
			continue;
		VEC_PUSH(search->reached, entry);
		for (uint32_t i = lists->start[entry.node]; i < lists->start[entry.node + 1]; i++) {
			struct reference next = lists->items[i];
			bool is_call =
				entry.node < definition_count && next.node < definition_count;
			float strength = entry.strength * next.weight * (is_call ? step_decay : 1);

			if (strength >= least_strength && strength > state->best[next.node])
				push(state, (struct reached){ next.node, from, strength });
		}
	}
	while (state->touched.count)
		state->best[state->touched.items[--state->touched.count]] = 0;
	state->heap.count = 0;
}

void graph_search_users(struct graph_search *search, uint32_t definition, float least_strength,
			size_t most_nodes)
{
	search_from(search, &search->graph->users, search->graph->node_of[definition],
		    least_strength, most_nodes);
}

void graph_search_reach(struct graph_search *search, uint32_t test, float least_strength,
			size_t most_nodes)
{
	search_from(search, &search->graph->uses, (uint32_t)search->graph->definition_count + test,
		    least_strength, most_nodes);
}

void graph_search_release(struct graph_search *search)
{
	if (search->state) {
		free(search->state->best);
		free(search->state->touched.items);
		free(search->state->heap.items);
	}
	free(search->state);
	free(search->reached.items);
}
