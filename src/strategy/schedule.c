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
	VEC(struct scheduled_cycle) cycles;
	size_t first_open, first_waiting, current; /* indices into cycles */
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
	struct scheduled_cycle scheduled = { .in = in, .count = count };

	scheduled.order = arena_copy(&scheduled.arena, order, count, sizeof *order);
	scheduled.priority = arena_array(&scheduled.arena, count, sizeof *scheduled.priority);
	scheduled.ready.items = arena_array(&scheduled.arena, count, sizeof *scheduled.ready.items);
	scheduled.ready.slot = arena_array(&scheduled.arena, count, sizeof *scheduled.ready.slot);
	scheduled.ready.key = scheduled.priority;
	VEC_PUSH(schedule->cycles, scheduled);
}

/* The cycle whose test has waited longest, or NULL. */
static struct scheduled_cycle *longest_waiting(struct schedule *schedule)
{
	for (; schedule->first_waiting < schedule->cycles.count; schedule->first_waiting++) {
		struct scheduled_cycle *scheduled =
			&schedule->cycles.items[schedule->first_waiting];

		if (scheduled->admitted < scheduled->count)
			return scheduled;
	}
	return NULL;
}

static struct queue_limits limits_of(const struct ranker *ranker,
				     const struct scheduled_cycle *waiting)
{
	if (ranker && ranker->strategy->ops->limits)
		return ranker->strategy->ops->limits(&ranker->settings);
	return (struct queue_limits){ .size = ranker ? waiting->count : 1, .threshold = 1 };
}

static void refill(struct schedule *schedule)
{
	const struct ranker *ranker = schedule->ranker;
	struct scheduled_cycle *scheduled = longest_waiting(schedule);

	if (!scheduled)
		return;

	struct queue_limits limits = limits_of(ranker, scheduled);

	if (schedule->ready_count >= limits.threshold)
		return;
	for (; scheduled && schedule->ready_count < limits.size;
	     scheduled = longest_waiting(schedule)) {
		if (ranker && scheduled->admitted == 0)
			ranker->strategy->ops->begin(scheduled, ranker);
		heap_push(&scheduled->ready, (uint32_t)scheduled->admitted++);
		schedule->ready_count++;
	}
}

static void release_finished(struct schedule *schedule)
{
	for (; schedule->first_open < schedule->first_waiting; schedule->first_open++) {
		struct scheduled_cycle *scheduled = &schedule->cycles.items[schedule->first_open];

		if (scheduled->ready.count)
			break;
		arena_release(&scheduled->arena);
	}
}

static double top_priority(const struct scheduled_cycle *scheduled)
{
	return scheduled->priority[scheduled->ready.items[0]];
}

uint32_t schedule_next(struct schedule *schedule)
{
	struct scheduled_cycle *best = NULL;

	refill(schedule);
	release_finished(schedule);

	size_t end = MIN(schedule->first_waiting + 1, schedule->cycles.count);

	for (size_t i = schedule->first_open; i < end; i++) {
		struct scheduled_cycle *scheduled = &schedule->cycles.items[i];

		if (!scheduled->ready.count)
			continue;
		if (!best || top_priority(scheduled) > top_priority(best)) {
			best = scheduled;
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
	struct scheduled_cycle *scheduled = &schedule->cycles.items[schedule->current];

	if (ranker && verdict != VERDICT_SKIP && scheduled->ready.count)
		ranker->strategy->ops->react(scheduled, ranker, test, verdict == VERDICT_FAIL);
}

bool strategy_replays_slowly(const struct strategy *strategy, const struct settings *settings,
			     const struct history *history)
{
	static const double most_moves = 5e8; /* a move takes some 10 ns */

	return strategy->reorders && strategy->ops->count_moves(settings, history) > most_moves;
}

void schedule_free(struct schedule *schedule)
{
	if (!schedule)
		return;
	for (size_t i = schedule->first_open; i < schedule->cycles.count; i++)
		arena_release(&schedule->cycles.items[i].arena);
	free(schedule->cycles.items);
	ranker_free(schedule->own_ranker);
	free(schedule);
}
