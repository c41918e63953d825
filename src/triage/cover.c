/* Weighted set cover: a greedy answer, which branch and bound then improves or proves. */
#include "config.h"

#include "sooner/triage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The search stops after so many steps, not after a time, so that its answer is reproducible. */
enum { MOST_STEPS = 10 * 1000 * 1000 };

/* Sums in another order differ in their last digits. */
static const double rounding = 1 - 1e-9;

struct cover_search {
	struct sparse_matrix targets; /* no two alike; those with the fewest tests first */
	struct sparse_matrix reaches; /* by test */
	const double *seconds;
	uint32_t *hits;	  /* by target: how many of the chosen tests reach it */
	uint32_t *banned; /* by test: 0, or 1 more than the depth at which it was ruled out */
	double *slack;	  /* by test */
	uint32_t *chosen, *best;
	size_t chosen_count, best_count, steps;
	double best_seconds;
};

static struct sparse_matrix distinct_targets(const struct sparse_matrix *targets,
					     struct arena *arena)
{
	uint32_t *order = arena_array(arena, targets->row_count, sizeof *order);
	double *rarity = arena_array(arena, targets->row_count, sizeof *rarity);
	struct sparse_builder builder = { 0 };
	struct index_map seen = { 0 };

	for (size_t target = 0; target < targets->row_count; target++)
		rarity[target] = -(double)sparse_row_size(targets, target);
	order_by_score(order, rarity, NULL, targets->row_count);
	for (size_t i = 0; i < targets->row_count; i++) {
		const uint32_t *tests = sparse_row(targets, order[i]);
		size_t count = sparse_row_size(targets, order[i]);
		uint32_t row = (uint32_t)seen.count;

		if (!count)
			continue;

		uint32_t *place =
			index_map_slot(&seen, hash_bytes(tests, count * sizeof *tests, 0));

		if (*place != NO_INDEX)
			continue;
		*place = row;
		for (size_t t = 0; t < count; t++)
			sparse_add(&builder, row, tests[t]);
	}

	size_t count = seen.count;

	index_map_release(&seen);
	return sparse_finish(&builder, count, targets->column_count, arena);
}

/* by is 1 to choose the test, and -1 to undo that. */
static void count_hits(struct cover_search *search, uint32_t test, int by)
{
	for (size_t i = 0; i < sparse_row_size(&search->reaches, test); i++)
		search->hits[sparse_row(&search->reaches, test)[i]] += (uint32_t)by;
}

/* How many of the test's targets are reached just so many times. */
static size_t targets_hit(const struct cover_search *search, uint32_t test, uint32_t times)
{
	size_t count = 0;

	for (size_t i = 0; i < sparse_row_size(&search->reaches, test); i++)
		count += search->hits[sparse_row(&search->reaches, test)[i]] == times;
	return count;
}

/*
 * While targets are left, takes the one that the fewest tests reach, and chooses among those tests
 * the one that reaches the most new targets per second.
 */
static void choose_greedily(struct cover_search *search)
{
	for (size_t target = 0; target < search->targets.row_count; target++) {
		const uint32_t *tests = sparse_row(&search->targets, target);
		uint32_t pick = tests[0];
		double best_rate = 0;

		if (search->hits[target])
			continue;
		for (size_t i = 0; i < sparse_row_size(&search->targets, target); i++) {
			double rate = (double)targets_hit(search, tests[i], 0) /
				      search->seconds[tests[i]];

			if (rate > best_rate) {
				best_rate = rate;
				pick = tests[i];
			}
		}
		count_hits(search, pick, 1);
		search->chosen[search->chosen_count++] = pick;
	}
}

/* Keeps the greedy choice as the best so far, without the tests that later ones made needless. */
static void keep_needed(struct cover_search *search)
{
	while (search->chosen_count) {
		uint32_t test = search->chosen[--search->chosen_count];

		if (targets_hit(search, test, 1)) {
			search->best[search->best_count++] = test;
			search->best_seconds += search->seconds[test];
		} else {
			count_hits(search, test, -1);
		}
	}
	memset(search->hits, 0, search->targets.row_count * sizeof *search->hits);
}

/*
 * A lower bound on the time still needed, by dual ascent: each target that is left gets the highest
 * price that keeps every test worth no more than its duration. *first is the rarest of them.
 */
static double least_to_come(uint32_t *first, struct cover_search *search)
{
	double bound = 0;

	*first = NO_INDEX;
	memcpy(search->slack, search->seconds, search->reaches.row_count * sizeof *search->slack);
	search->steps += search->targets.row_count + search->reaches.row_count / 8;
	for (uint32_t target = 0; target < search->targets.row_count; target++) {
		const uint32_t *tests = sparse_row(&search->targets, target);
		size_t count = sparse_row_size(&search->targets, target);
		double price = INFINITY;

		if (search->hits[target])
			continue;
		*first = MIN(*first, target);
		search->steps += count;
		for (size_t i = 0; i < count; i++)
			if (!search->banned[tests[i]])
				price = MIN(price, search->slack[tests[i]]);
		if (isinf(price))
			return price;
		for (size_t i = 0; i < count; i++)
			search->slack[tests[i]] -= price;
		bound += price;
	}
	return bound;
}

/*
 * The branch and bound search. Each level of recursion costs a step for every target and reaches at
 * least one more of them, so the depth stays below the square root of MOST_STEPS.
 */
static void branch(struct cover_search *search, double seconds)
{
	uint32_t target, mark = (uint32_t)search->chosen_count + 1;
	double bound = seconds + least_to_come(&target, search);

	if (bound >= search->best_seconds * rounding)
		return;
	if (target == NO_INDEX) {
		search->best_seconds = seconds;
		search->best_count = search->chosen_count;
		memcpy(search->best, search->chosen, search->chosen_count * sizeof *search->best);
		return;
	}

	const uint32_t *tests = sparse_row(&search->targets, target);
	size_t count = sparse_row_size(&search->targets, target);
	double *promise = xcalloc(count, sizeof *promise);
	uint32_t *order = xcalloc(count, sizeof *order);

	/* Choosing a test raises the bound by its slack. */
	for (size_t i = 0; i < count; i++)
		promise[i] = -search->slack[tests[i]];
	order_by_score(order, promise, NULL, count);
	for (size_t i = 0; i < count && search->steps < MOST_STEPS; i++) {
		uint32_t test = tests[order[i]];

		if (search->banned[test] ||
		    bound - promise[order[i]] >= search->best_seconds * rounding)
			continue;
		search->chosen[search->chosen_count++] = test;
		count_hits(search, test, 1);
		branch(search, seconds + search->seconds[test]);
		count_hits(search, test, -1);
		search->chosen_count--;
		search->banned[test] = mark;
	}
	for (size_t i = 0; i < count; i++)
		if (search->banned[tests[i]] == mark)
			search->banned[tests[i]] = 0;
	free(order);
	free(promise);
}

struct cover cover_of(const struct sparse_matrix *targets, const double *seconds,
		      struct arena *arena)
{
	struct arena scratch = { 0 };
	struct cover_search search = { .targets = distinct_targets(targets, &scratch),
				       .seconds = seconds };
	size_t target_count = search.targets.row_count;

	search.reaches = sparse_transpose(&search.targets, &scratch);
	search.hits = arena_array(&scratch, target_count, sizeof *search.hits);
	search.banned = arena_array(&scratch, targets->column_count, sizeof *search.banned);
	search.slack = arena_array(&scratch, targets->column_count, sizeof *search.slack);
	search.chosen = arena_array(&scratch, target_count, sizeof *search.chosen);
	search.best = arena_array(arena, target_count, sizeof *search.best);
	choose_greedily(&search);
	keep_needed(&search);
	branch(&search, 0);
	arena_release(&scratch);
	return (struct cover){ search.best, search.best_count, search.best_seconds,
			       search.steps < MOST_STEPS };
}
