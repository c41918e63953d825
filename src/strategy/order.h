/* Putting tests in order of a score. Everywhere the highest is first, and ties keep their order. */
#ifndef STRATEGY_ORDER_H
#define STRATEGY_ORDER_H

#include "sooner/base.h"

/* Fills order with 0..count-1, sorted by score and then by second, which may be NULL. */
void order_by_score(uint32_t *order, const double *score, const double *second, size_t count);

/* A priority queue of indices into key. The caller provides the room for items. */
struct heap {
	uint32_t *items;
	size_t count;
	const double *key;
};

void heap_push(struct heap *heap, uint32_t item);
uint32_t heap_pop(struct heap *heap);
/* To be called after items or keys have changed. */
void heap_restore(struct heap *heap);
/* Enough if only the key of the first item has fallen. */
void heap_restore_top(struct heap *heap);

#endif
