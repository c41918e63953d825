/* What a run and a collection share: the verdicts so far, and which tests the database knows. */
#ifndef SOONER_EXECUTE_RESULTS_H
#define SOONER_EXECUTE_RESULTS_H

#include "sooner/execute.h"

/* By the harness's tests. */
struct results {
	const struct test_alias *aliases;
	struct test_run *runs; /* a run's test is NO_INDEX until it has finished */
	size_t count;
};

struct results results_for(const struct harness *harness, struct arena *arena);
void results_note(struct results *results, uint32_t test, const struct outcome *outcome);
/* For each test, its index among the known names, or NO_INDEX. */
uint32_t *results_match(const struct results *results, const char *const *known, size_t count,
			struct arena *arena);
/* The finished tests, in the runner's own order. Counts their verdicts. */
struct cycle results_cycle(const struct results *results, size_t verdicts[3], struct arena *arena);

#endif
