/*
 * Tests wait first in, first out, and pass through a dispatch queue, from which the one with the
 * highest priority runs next. The size of that queue is how far a strategy can reorder.
 */
#include "config.h"

#include "ops.h"

#include <stdlib.h>

struct schedule {
	const struct ranker *ranker; /* NULL to keep the order as it is */
	struct ranker *own_ranker;
	VEC(struct batch) batches;
	size_t first_open, first_waiting, current; /* indices into batches */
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
	batch.ready.slot = arena_array(&batch.arena, count, sizeof *batch.ready.slot);
	batch.ready.key = batch.priority;
	VEC_PUSH(schedule->batches, batch);
}

/* The batch whose test has waited longest, or NULL. */
static struct batch *longest_waiting(struct schedule *schedule)
{
	for (; schedule->first_waiting < schedule->batches.count; schedule->first_waiting++) {
		struct batch *batch = &schedule->batches.items[schedule->first_waiting];

		if (batch->admitted < batch->count)
			return batch;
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
	struct batch *batch = longest_waiting(schedule);

	if (!batch)
		return;

	struct queue_limits limits = limits_of(ranker, batch);

	if (schedule->ready_count >= limits.threshold)
		return;
	for (; batch && schedule->ready_count < limits.size; batch = longest_waiting(schedule)) {
		if (ranker && batch->admitted == 0)
			ranker->strategy->ops->begin(batch, ranker);
		heap_push(&batch->ready, (uint32_t)batch->admitted++);
		schedule->ready_count++;
	}
}

static void release_finished(struct schedule *schedule)
{
	for (; schedule->first_open < schedule->first_waiting; schedule->first_open++) {
		struct batch *batch = &schedule->batches.items[schedule->first_open];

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

	size_t end = MIN(schedule->first_waiting + 1, schedule->batches.count);

	for (size_t i = schedule->first_open; i < end; i++) {
		struct batch *batch = &schedule->batches.items[i];

		if (!batch->ready.count)
			continue;
		if (!best || top_priority(batch) > top_priority(best)) {
			best = batch;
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
	struct batch *batch = &schedule->batches.items[schedule->current];

	if (ranker && verdict != VERDICT_SKIP && batch->ready.count)
		ranker->strategy->ops->react(batch, ranker, test, verdict == VERDICT_FAIL);
}

void schedule_free(struct schedule *schedule)
{
	if (!schedule)
		return;
	for (size_t i = schedule->first_open; i < schedule->batches.count; i++)
		arena_release(&schedule->batches.items[i].arena);
	free(schedule->batches.items);
	ranker_free(schedule->own_ranker);
	free(schedule);
}
