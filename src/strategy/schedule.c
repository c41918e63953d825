/*
 * Tests wait first in, first out, and pass through a dispatch queue, from which the one with the
 * highest priority runs next. The size of that queue is how far a strategy can reorder.
 */
#include "config.h"

#include "ops.h"

#include <stdlib.h>

struct entry {
	struct batch batch;
	size_t admitted; /* places that have entered the dispatch queue */
	bool disordered; /* priorities moved since the heap was last restored */
};

struct schedule {
	const struct ranker *ranker; /* NULL to keep the order as it is */
	struct ranker *own_ranker;
	VEC(struct entry) entries;
	size_t first_open, first_waiting, current; /* indices into entries */
	size_t ready_count;
};

struct schedule *schedule_shared(const struct ranker *ranker)
{
	struct schedule *schedule = xcalloc(1, sizeof *schedule);

	schedule->ranker = ranker && ranker->strategy->reorders ? ranker : NULL;
	return schedule;
}

struct schedule *schedule_new(const struct strategy *strategy, const struct rank_input *in,
			      const struct history *past, const uint32_t *order, size_t count)
{
	struct ranker *ranker = NULL;
	struct error reported_by_ranking;

	if (strategy->reorders &&
	    ranker_new(&ranker, strategy, in->settings, past, &reported_by_ranking) == 0)
		ranker_study(ranker, past, NULL, &reported_by_ranking);

	struct schedule *schedule = schedule_shared(ranker);

	schedule->own_ranker = ranker;
	schedule_add(schedule, in, order, count);
	return schedule;
}

void schedule_add(struct schedule *schedule, const struct rank_input *in, const uint32_t *order,
		  size_t count)
{
	struct batch batch = { .in = in, .count = count };

	batch.order = arena_copy(&batch.arena, order, count, sizeof *order);
	batch.priority = arena_array(&batch.arena, count, sizeof *batch.priority);
	batch.ready.items = arena_array(&batch.arena, count, sizeof *batch.ready.items);
	batch.ready.key = batch.priority;
	VEC_PUSH(schedule->entries, (struct entry){ .batch = batch });
}

/* The entry whose test has waited longest, or NULL. */
static struct entry *longest_waiting(struct schedule *schedule)
{
	for (; schedule->first_waiting < schedule->entries.count; schedule->first_waiting++) {
		struct entry *entry = &schedule->entries.items[schedule->first_waiting];

		if (entry->admitted < entry->batch.count)
			return entry;
	}
	return NULL;
}

static struct queue_limits limits_of(const struct ranker *ranker, const struct batch *waiting)
{
	if (ranker && ranker->strategy->ops->limits)
		return ranker->strategy->ops->limits(&ranker->settings);
	return (struct queue_limits){ .size = ranker ? waiting->count : 1, .threshold = 1 };
}

static void refill(struct schedule *schedule)
{
	const struct ranker *ranker = schedule->ranker;
	struct entry *entry = longest_waiting(schedule);

	if (!entry)
		return;

	struct queue_limits limits = limits_of(ranker, &entry->batch);

	if (schedule->ready_count >= limits.threshold)
		return;
	for (; entry && schedule->ready_count < limits.size; entry = longest_waiting(schedule)) {
		if (ranker && entry->admitted == 0)
			ranker->strategy->ops->begin(&entry->batch, ranker);
		heap_push(&entry->batch.ready, (uint32_t)entry->admitted++);
		schedule->ready_count++;
	}
}

static void release_finished(struct schedule *schedule)
{
	for (; schedule->first_open < schedule->first_waiting; schedule->first_open++) {
		struct batch *batch = &schedule->entries.items[schedule->first_open].batch;

		if (batch->ready.count)
			break;
		arena_release(&batch->arena);
	}
}

static double top_priority(const struct batch *batch)
{
	return batch->priority[batch->ready.items[0]];
}

uint32_t schedule_next(struct schedule *schedule)
{
	struct batch *best = NULL;

	refill(schedule);
	release_finished(schedule);

	size_t end = MIN(schedule->first_waiting + 1, schedule->entries.count);

	for (size_t i = schedule->first_open; i < end; i++) {
		struct entry *entry = &schedule->entries.items[i];

		if (!entry->batch.ready.count)
			continue;
		if (entry->disordered)
			heap_restore(&entry->batch.ready);
		entry->disordered = false;
		if (!best || top_priority(&entry->batch) > top_priority(best)) {
			best = &entry->batch;
			schedule->current = i;
		}
	}
	if (!best)
		return NO_INDEX;
	schedule->ready_count--;
	return best->order[heap_pop(&best->ready)];
}

size_t schedule_cycle(const struct schedule *schedule)
{
	return schedule->current;
}

void schedule_report(struct schedule *schedule, uint32_t test, enum verdict verdict)
{
	const struct ranker *ranker = schedule->ranker;
	struct entry *entry = &schedule->entries.items[schedule->current];

	if (ranker && verdict != VERDICT_SKIP && entry->batch.ready.count)
		entry->disordered |= ranker->strategy->ops->react(&entry->batch, ranker, test,
								  verdict == VERDICT_FAIL);
}

void schedule_free(struct schedule *schedule)
{
	if (!schedule)
		return;
	for (size_t i = schedule->first_open; i < schedule->entries.count; i++)
		arena_release(&schedule->entries.items[i].batch.arena);
	free(schedule->entries.items);
	ranker_free(schedule->own_ranker);
	free(schedule);
}
