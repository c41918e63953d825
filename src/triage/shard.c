/* Deals tests into shards. */
#include "config.h"

#include "sooner/triage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int shard_parse(struct shard *out, const char *text, struct error *err)
{
	static const char digits[] = "0123456789";
	const char *slash = text + strspn(text, digits);

	if (*slash == '/' && slash[1 + strspn(slash + 1, digits)] == '\0') {
		*out = (struct shard){ strtoul(text, NULL, 10), strtoul(slash + 1, NULL, 10) };
		if (out->number >= 1 && out->number <= out->count && out->count <= SHARD_LIMIT)
			return 0;
	}
	return fail(err, ERR_USAGE, "'%s' is no shard; give I/N with I from 1 to N, such as 2/4",
		    text);
}

struct shard_item {
	const char *name;
	/* A float, since the last digits of a guessed double depend on the order of a sum. */
	float seconds;
	uint32_t place, group;
	bool is_whole_group; /* seconds are then those of all its tests, which stay together */
};

static int compare_longest_first(const void *left, const void *right)
{
	const struct shard_item *a = left, *b = right;

	if (a->seconds != b->seconds)
		return a->seconds > b->seconds ? -1 : 1;
	return strcmp(a->name, b->name);
}

/*
 * Each part that gets a test of a group has to wake it. So a group stays whole if it is too small
 * to spoil the balance, or if it fits one part and most of its time is the waking.
 */
static void join_groups(struct shard_item *items, size_t count, const struct test_costs *costs,
			size_t part_count)
{
	double *sums = xcalloc(costs->group_count, sizeof *sums), total = 0;

	for (const struct shard_item *item = items; item < items + count; item++) {
		total += item->seconds;
		if (item->group == NO_INDEX)
			continue;
		total += sums[item->group] > 0 ? 0 : costs->wake_seconds[item->group];
		sums[item->group] += item->seconds;
	}
	for (struct shard_item *item = items; item < items + count; item++) {
		if (item->group == NO_INDEX)
			continue;

		double wake = costs->wake_seconds[item->group], sum = sums[item->group];
		double parts = (wake + sum) * (double)part_count / total;

		item->is_whole_group = wake > 0 && parts <= (wake >= sum ? 1 : 0.25);
		if (item->is_whole_group)
			item->seconds = (float)sum;
	}
	free(sums);
}

/* What the part would have to wake for a test of that group. */
static double wake_in(const struct index_map *awake, const struct test_costs *costs, uint32_t group,
		      size_t part)
{
	if (group == NO_INDEX || index_map_get(awake, (uint64_t)group << 32 | part) != NO_INDEX)
		return 0;
	return costs->wake_seconds[group];
}

/*
 * Each test goes to the part that has the least time with it. Long tests are dealt first, since one
 * that came last would spoil the balance.
 */
void shard_deal(bool *mine, const uint32_t *tests, size_t count, const char *const *names,
		const struct test_costs *costs, struct shard shard)
{
	struct shard_item *items = xcalloc(count, sizeof *items);
	double *load = xcalloc(shard.count, sizeof *load);
	struct index_map awake = { 0 }, part_of_group = { 0 };

	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct shard_item){ names[tests[i]], (float)costs->seconds[tests[i]], i,
						costs->group ? costs->group[tests[i]] : NO_INDEX };
	qsort(items, count, sizeof *items, compare_longest_first);
	if (costs->group) {
		join_groups(items, count, costs, shard.count);
		qsort(items, count, sizeof *items, compare_longest_first);
	}
	for (const struct shard_item *item = items; item < items + count; item++) {
		double least = INFINITY;
		size_t lightest = 0;
		uint32_t home = index_map_get(&part_of_group, item->group);

		if (item->is_whole_group && home != NO_INDEX) {
			mine[item->place] = home + 1 == shard.number;
			continue;
		}
		for (size_t part = 0; part < shard.count; part++) {
			double seconds = load[part] + wake_in(&awake, costs, item->group, part);

			if (seconds < least) {
				least = seconds;
				lightest = part;
			}
		}
		load[lightest] = least + item->seconds;
		*index_map_slot(&awake, (uint64_t)item->group << 32 | lightest) = 0;
		*index_map_slot(&part_of_group, item->group) = (uint32_t)lightest;
		mine[item->place] = lightest + 1 == shard.number;
	}
	index_map_release(&part_of_group);
	index_map_release(&awake);
	free(load);
	free(items);
}
