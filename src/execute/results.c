#include "config.h"

#include "results.h"

struct results results_for(const struct harness *harness, struct arena *arena)
{
	const struct names *tests = harness_tests(harness);
	struct test_alias *aliases = arena_array(arena, tests->count, sizeof *aliases);
	struct test_run *runs = arena_array(arena, tests->count, sizeof *runs);

	for (size_t i = 0; i < tests->count; i++) {
		aliases[i] = (struct test_alias){ ALIAS_RUNNER, "",
						  arena_strdup(arena, tests->items[i]) };
		runs[i].test = NO_INDEX;
	}
	return (struct results){ aliases, runs, tests->count };
}

void results_note(struct results *results, uint32_t test, const struct outcome *outcome)
{
	results->runs[test] = (struct test_run){ .test = test,
						 .verdict = outcome->verdict,
						 .seconds = outcome->seconds };
}

uint32_t *results_match(const struct results *results, const char *const *known, size_t count,
			struct arena *arena)
{
	uint32_t *matches = arena_array(arena, results->count, sizeof *matches);

	aliases_match(matches, results->aliases, results->count, known, count);
	return matches;
}

struct cycle results_cycle(const struct results *results, size_t verdicts[3], struct arena *arena)
{
	struct test_run *runs = arena_array(arena, results->count, sizeof *runs);
	struct cycle cycle = { .runs = runs };

	for (size_t i = 0; i < results->count; i++) {
		if (results->runs[i].test != NO_INDEX) {
			runs[cycle.run_count++] = results->runs[i];
			verdicts[results->runs[i].verdict]++;
		}
	}
	return cycle;
}
