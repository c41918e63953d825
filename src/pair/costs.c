/* What running a set of tests takes on the clock, beyond their durations. */
#include "config.h"

#include "sooner/pair.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct overhead_figure {
	double value;
	bool is_known, is_from_plain_run;
};

/*
 * A cold cache or a busy machine only ever adds time, so a lower value holds at once and a higher
 * one by degrees. What was measured under coverage serves only until a plain run has been.
 */
static void update(struct overhead_figure *figure, double value, bool is_plain)
{
	static const double new_weight = 0.3;

	if (!(value >= 0 && isfinite(value)) || (figure->is_from_plain_run && !is_plain))
		return;
	if (figure->is_known && figure->is_from_plain_run == is_plain && value > figure->value)
		value = figure->value + new_weight * (value - figure->value);
	*figure = (struct overhead_figure){ value, true, is_plain };
}

struct overheads {
	struct overhead_figure startup, per_test, parallelism;
	struct names groups;
	VEC(struct overhead_figure) wakes; /* by group */
	uint32_t *group;		   /* by test of the history; NULL if there are no groups */
};

static void add_session(struct overheads *overheads, const struct cycle *cycle, size_t test_count)
{
	const struct session *session = cycle->session;
	bool is_plain = !cycle_is_collected(cycle);

	update(&overheads->startup, session->startup_seconds, is_plain);
	update(&overheads->per_test, session->per_test_seconds, is_plain);
	update(&overheads->parallelism, session->parallelism, is_plain);
	if (session->group_count && !overheads->group)
		overheads->group = memset(xcalloc(test_count, sizeof(uint32_t)), 0xff,
					  test_count * sizeof(uint32_t));
	for (size_t i = 0; i < session->group_count; i++) {
		const struct test_set *woken = &session->groups[i];
		uint32_t group = names_add(&overheads->groups, woken->name);

		if (group == overheads->wakes.count)
			VEC_PUSH(overheads->wakes, (struct overhead_figure){ 0 });
		update(&overheads->wakes.items[group], woken->seconds, is_plain);
		for (size_t t = 0; t < woken->count; t++)
			overheads->group[woken->tests[t]] = group;
	}
}

/* A group that no plain run has timed gets the mean of those that one has, if there are any. */
static const double *wakes_of(const struct overheads *overheads, struct arena *arena)
{
	const struct overhead_figure *wakes = overheads->wakes.items;
	double *seconds = arena_array(arena, overheads->wakes.count, sizeof *seconds);
	double plain_seconds = 0, plain_count = 0;

	for (size_t i = 0; i < overheads->wakes.count; i++) {
		plain_seconds += wakes[i].is_from_plain_run ? wakes[i].value : 0;
		plain_count += wakes[i].is_from_plain_run;
	}
	for (size_t i = 0; i < overheads->wakes.count; i++)
		seconds[i] = wakes[i].is_from_plain_run || !plain_count
				     ? wakes[i].value
				     : plain_seconds / plain_count;
	return seconds;
}

static double total_of(const struct test_costs *costs, size_t count)
{
	bool *is_awake = xcalloc(costs->group_count, sizeof *is_awake);
	double total = 0, longest = 0;

	for (uint32_t test = 0; test < count; test++) {
		total += costs_take(costs, test, is_awake);
		longest = MAX(longest, costs->seconds[test] * costs->parallelism);
	}
	free(is_awake);
	return costs->startup_seconds + MAX(total, longest);
}

struct test_costs costs_estimate(const struct history *history, const uint32_t *history_test,
				 const double *seconds, size_t count, struct arena *arena)
{
	struct overheads overheads = { 0 };

	for (size_t i = 0; i < history->cycle_count; i++)
		if (history->cycles[i].session)
			add_session(&overheads, &history->cycles[i], history->test_count);

	double *added = arena_array(arena, count, sizeof *added);
	uint32_t *group = overheads.group ? arena_array(arena, count, sizeof *group) : NULL;
	struct test_costs costs = { .startup_seconds = overheads.startup.value,
				    .seconds = added,
				    .group = group,
				    .wake_seconds = wakes_of(&overheads, arena),
				    .group_count = overheads.groups.count,
				    .parallelism = MAX(overheads.parallelism.value, 1) };

	for (size_t test = 0; test < count; test++) {
		added[test] = seconds[test] / costs.parallelism + overheads.per_test.value;
		if (group)
			group[test] = history_test[test] == NO_INDEX
					      ? NO_INDEX
					      : overheads.group[history_test[test]];
	}
	costs.total_seconds = total_of(&costs, count);
	names_release(&overheads.groups);
	free(overheads.wakes.items);
	free(overheads.group);
	return costs;
}

double costs_added(const struct test_costs *costs, uint32_t test, const bool *is_awake)
{
	uint32_t group = costs->group ? costs->group[test] : NO_INDEX;

	return costs->seconds[test] +
	       (group == NO_INDEX || is_awake[group] ? 0 : costs->wake_seconds[group]);
}

double costs_take(const struct test_costs *costs, uint32_t test, bool *is_awake)
{
	double seconds = costs_added(costs, test, is_awake);

	if (costs->group && costs->group[test] != NO_INDEX)
		is_awake[costs->group[test]] = true;
	return seconds;
}
