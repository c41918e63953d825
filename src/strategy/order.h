/* Putting tests in order of a score. Everywhere the highest is first, and ties keep their order. */
#ifndef STRATEGY_ORDER_H
#define STRATEGY_ORDER_H

#include "sooner/strategy.h"

/* A priority queue of indices into key. The caller provides the room for items. */
struct heap {
	uint32_t *items;
	size_t count;
	const double *key;
	uint32_t *slot; /* by item: where it is, or NO_INDEX once popped. May be NULL */
};

void heap_push(struct heap *heap, uint32_t item);
uint32_t heap_pop(struct heap *heap);
/* To be called after items or keys have changed. */
void heap_restore(struct heap *heap);
/* Enough if only the key of items[at] has changed. */
void heap_restore_at(struct heap *heap, size_t at);

#endif
