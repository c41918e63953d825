/*
 * CoDynaQ (Zhu, Shihab and Rigby, 2018): each verdict moves the queued tests by how often they
 * failed beside that verdict before. The paper counts pairs of tests. Here each test has bit sets
 * over the cycles, and a pair is counted when asked for, so memory does not grow with its square.
 */
#include "config.h"

#include "ops.h"

#include <stdlib.h>
#include <string.h>

/* One test's verdicts in 64 cycles, a bit for each. */
struct verdict_block {
	uint64_t ran, failed;
};

/* The newest history.cycles cycles, as a ring. */
struct verdict_grid {
	struct verdict_block *blocks; /* by test, capacity each */
	size_t used, capacity;
};

static const char *base_name(const struct settings *settings)
{
	return settings->codynaq.base;
}

static void *start_grid(struct ranker *ranker)
{
	return arena_array(&ranker->arena, 1, sizeof(struct verdict_grid));
}

static void release_grid(struct ranker *ranker)
{
	free(((struct verdict_grid *)ranker->model)->blocks);
}

static void widen(struct verdict_grid *grid, size_t test_count)
{
	size_t capacity = MAX(2 * grid->capacity, 1);
	struct verdict_block *wider = xcalloc(test_count * capacity, sizeof *wider);

	for (size_t test = 0; grid->capacity && test < test_count; test++)
		memcpy(wider + test * capacity, grid->blocks + test * grid->capacity,
		       grid->capacity * sizeof *wider);
	free(grid->blocks);
	grid->blocks = wider;
	grid->capacity = capacity;
}

static void record_cycle(struct ranker *ranker, const struct cycle_results *results)
{
	size_t cycle = ranker->tracker.newest.cycle, kept = (size_t)ranker->settings.history.cycles;
	size_t slot = kept ? cycle % kept : cycle;
	uint64_t bit = UINT64_C(1) << slot % 64;
	struct verdict_grid *grid = ranker->model;

	if (slot / 64 == grid->capacity)
		widen(grid, ranker->tracker.test_count);
	grid->used = MAX(grid->used, slot / 64 + 1);

	struct verdict_block *column = grid->blocks + slot / 64;

	for (size_t test = 0; slot < cycle && test < ranker->tracker.test_count; test++) {
		column[test * grid->capacity].ran &= ~bit;
		column[test * grid->capacity].failed &= ~bit;
	}
	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];

		if (run->verdict != VERDICT_SKIP)
			column[run->test * grid->capacity].ran |= bit;
		if (run->verdict == VERDICT_FAIL)
			column[run->test * grid->capacity].failed |= bit;
	}
}

static void rank_from_base(struct rank_output *out, struct ranker *ranker,
			   const struct rank_input *in, struct arena *arena)
{
	if (ranker->base)
		ranker_rank(out, ranker->base, in, arena);
	else
		rank_as_ties(out, in->test_count);
}

static void begin_scores(struct scheduled_cycle *scheduled, const struct ranker *ranker)
{
	for (size_t place = 0; ranker->base && place < scheduled->count; place++)
		scheduled->priority[place] =
			1 - (double)place / (double)MAX(scheduled->count - 1, 1);
}

/* P(queued fails | ended had this verdict), for tests that have both run before. */
static double conditional_failure_chance(const struct ranker *ranker, uint32_t queued,
					 uint32_t ended, bool failed)
{
	const struct verdict_grid *grid = ranker->model;
	const struct verdict_block *own = grid->blocks + queued * grid->capacity;
	const struct verdict_block *other = grid->blocks + ended * grid->capacity;
	bool ever_failed = tracker_get(&ranker->tracker, queued)->failures > 0;
	int together = 0, failures = 0;

	for (size_t i = 0; i < grid->used; i++) {
		uint64_t alike =
			own[i].ran & other[i].ran & (failed ? other[i].failed : ~other[i].failed);

		if (!alike)
			continue;
		if (!ever_failed)
			return 0;
		together += __builtin_popcountll(alike);
		if (alike & own[i].failed)
			failures += __builtin_popcountll(alike & own[i].failed);
	}
	return together ? (double)failures / together : 0.5;
}

static void move_scores(struct scheduled_cycle *scheduled, const struct ranker *ranker,
			uint32_t test, bool failed)
{
	const uint32_t *history_test = scheduled->in->history_test;

	if (!track_of(ranker, scheduled->in, test)->runs)
		return;
	for (size_t i = 0; i < scheduled->ready.count; i++) {
		uint32_t place = scheduled->ready.items[i],
			 queued = history_test[scheduled->order[place]];

		if (queued < ranker->tracker.test_count)
			scheduled->priority[place] +=
				conditional_failure_chance(ranker, queued, history_test[test],
							   failed) -
				0.5;
	}
	heap_restore(&scheduled->ready);
}

static struct queue_limits single_queue(const struct settings *settings)
{
	(void)settings;
	return (struct queue_limits){ .size = SIZE_MAX, .threshold = SIZE_MAX };
}

static struct queue_limits double_queue(const struct settings *settings)
{
	return (struct queue_limits){ .size = (size_t)settings->codynaq.size, .threshold = 1 };
}

static struct queue_limits flexible_queue(const struct settings *settings)
{
	return (struct queue_limits){ .size = (size_t)settings->codynaq.size,
				      .threshold = (size_t)settings->codynaq.threshold };
}

/* Each verdict moves all of the dispatch queue. */
static double moves_in_queue(size_t size, const struct history *history)
{
	double moves = 0;

	for (size_t i = 0; i < history->cycle_count; i++) {
		size_t count = history->cycles[i].run_count;

		moves += (double)count * (double)MIN(count / 2, size);
	}
	return moves;
}

static double moves_in_whole_cycles(const struct settings *settings, const struct history *history)
{
	(void)settings;
	return moves_in_queue(SIZE_MAX, history);
}

static double moves_in_limited_queue(const struct settings *settings, const struct history *history)
{
	return moves_in_queue((size_t)settings->codynaq.size, history);
}

#define CODYNAQ_OPS(queue, moves)                                                                  \
	(&(const struct strategy_ops){ .base = base_name,                                          \
				       .start = start_grid,                                        \
				       .release = release_grid,                                    \
				       .learn = record_cycle,                                      \
				       .rank = rank_from_base,                                     \
				       .limits = (queue),                                          \
				       .begin = begin_scores,                                      \
				       .react = move_scores,                                       \
				       .count_moves = (moves) })

const struct strategy strategy_codynaq = {
	.name = "codynaq",
	.summary = "reorders while tests run, by which tests failed together",
	.formula = "after each verdict, score += P(fails | that verdict) - 0.5",
	.needs = NEEDS_HISTORY,
	.reorders = true,
	.settings = SETTING_KEYS("codynaq.base", "history.cycles"),
	.ops = CODYNAQ_OPS(single_queue, moves_in_whole_cycles),
};

const struct strategy strategy_codynaq_double = {
	.name = "codynaq-double",
	.summary = "codynaq within a dispatch queue, refilled when empty",
	.formula = "as codynaq, among codynaq.size tests at a time",
	.needs = NEEDS_HISTORY,
	.reorders = true,
	.settings = SETTING_KEYS("codynaq.base", "history.cycles", "codynaq.size"),
	.ops = CODYNAQ_OPS(double_queue, moves_in_limited_queue),
};

const struct strategy strategy_codynaq_flexi = {
	.name = "codynaq-flexi",
	.summary = "codynaq within a dispatch queue, refilled when short",
	.formula = "as codynaq-double, but refilled below codynaq.threshold",
	.needs = NEEDS_HISTORY,
	.reorders = true,
	.settings =
		SETTING_KEYS("codynaq.base", "history.cycles", "codynaq.size", "codynaq.threshold"),
	.ops = CODYNAQ_OPS(flexible_queue, moves_in_limited_queue),
};
