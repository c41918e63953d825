/* Deals tests into shards. */
#include "config.h"

#include "sooner/triage.h"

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
	uint32_t place;
};

static int compare_longest_first(const void *left, const void *right)
{
	const struct shard_item *a = left, *b = right;

	if (a->seconds != b->seconds)
		return a->seconds > b->seconds ? -1 : 1;
	return strcmp(a->name, b->name);
}

/*
 * Each test goes to the part with the least time so far. Long tests are dealt first, since one
 * that came last would spoil the balance.
 */
void shard_deal(bool *mine, const uint32_t *tests, size_t count, const char *const *names,
		const double *seconds, struct shard shard)
{
	struct shard_item *items = xcalloc(count, sizeof *items);
	double *load = xcalloc(shard.count, sizeof *load);

	for (uint32_t i = 0; i < count; i++)
		items[i] = (struct shard_item){ names[tests[i]], (float)seconds[tests[i]], i };
	qsort(items, count, sizeof *items, compare_longest_first);
	for (size_t i = 0; i < count; i++) {
		size_t lightest = 0;

		for (size_t part = 1; part < shard.count; part++)
			if (load[part] < load[lightest])
				lightest = part;
		load[lightest] += items[i].seconds;
		mine[items[i].place] = lightest + 1 == shard.number;
	}
	free(load);
	free(items);
}
