#include "config.h"

#include "order.h"

#include <stdlib.h>

struct keyed_test {
	double score, second;
	uint32_t test;
};

static int compare_keyed(const void *left, const void *right)
{
	const struct keyed_test *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	if (a->second != b->second)
		return a->second > b->second ? -1 : 1;
	return (a->test > b->test) - (a->test < b->test);
}

void order_by_score(uint32_t *order, const double *score, const double *second, size_t count)
{
	struct keyed_test *keyed = xcalloc(count, sizeof *keyed);

	for (uint32_t test = 0; test < count; test++)
		keyed[test] = (struct keyed_test){ score[test], second ? second[test] : 0, test };
	qsort(keyed, count, sizeof *keyed, compare_keyed);
	for (size_t i = 0; i < count; i++)
		order[i] = keyed[i].test;
	free(keyed);
}

static bool goes_before(const struct heap *heap, uint32_t a, uint32_t b)
{
	return heap->key[a] > heap->key[b] || (heap->key[a] == heap->key[b] && a < b);
}

static void put(struct heap *heap, size_t at, uint32_t item)
{
	heap->items[at] = item;
	if (heap->slot)
		heap->slot[item] = (uint32_t)at;
}

static void sink(struct heap *heap, size_t at, uint32_t item)
{
	const uint32_t *items = heap->items;

	for (size_t child = 2 * at + 1; child < heap->count; at = child, child = 2 * at + 1) {
		if (child + 1 < heap->count && goes_before(heap, items[child + 1], items[child]))
			child++;
		if (!goes_before(heap, items[child], item))
			break;
		put(heap, at, items[child]);
	}
	put(heap, at, item);
}

void heap_restore_at(struct heap *heap, size_t at)
{
	uint32_t item = heap->items[at];

	for (; at > 0 && goes_before(heap, item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		put(heap, at, heap->items[(at - 1) / 2]);
	sink(heap, at, item);
}

void heap_push(struct heap *heap, uint32_t item)
{
	heap->items[heap->count++] = item;
	heap_restore_at(heap, heap->count - 1);
}

uint32_t heap_pop(struct heap *heap)
{
	uint32_t top = heap->items[0];

	heap->count--;
	sink(heap, 0, heap->items[heap->count]);
	if (heap->slot)
		heap->slot[top] = NO_INDEX;
	return top;
}

void heap_restore(struct heap *heap)
{
	for (size_t parents = heap->count / 2; parents > 0; parents--)
		sink(heap, parents - 1, heap->items[parents - 1]);
}
