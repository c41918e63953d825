/* What a history says of each test. */
#include "config.h"

#include "sooner/replay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is needed only while counting. */
struct record_totals {
	double total_seconds;
	size_t timed_runs;
	bool just_flipped;
};

static bool same_commit(const struct cycle *a, const struct cycle *b)
{
	return a->commit && b->commit && strcmp(a->commit, b->commit) == 0;
}

/* Returns whether the run is flaky. */
static bool count_run(struct test_record *record, struct record_totals *totals,
		      const struct history *history, uint32_t cycle, const struct test_run *run)
{
	bool fails = run->verdict == VERDICT_FAIL;
	bool flips = record->runs && fails != (record->last_failure == record->last_run);
	bool is_flaky = run->flaky || (flips && same_commit(&history->cycles[cycle],
							    &history->cycles[record->last_run]));

	record->runs++;
	record->failures += fails;
	record->flips += flips;
	record->one_offs += flips && !fails && totals->just_flipped;
	record->flaky_runs += is_flaky;
	record->last_run = cycle;
	if (fails)
		record->last_failure = cycle;
	totals->just_flipped = flips;
	if (!isnan(run->seconds)) {
		totals->total_seconds += run->seconds;
		totals->timed_runs++;
	}
	return is_flaky;
}

static double ratio(double part, size_t whole)
{
	return whole ? part / (double)whole : NAN;
}

/* Returns the records, and fills in test_histories unless it is NULL. */
static const struct test_record *count_runs(struct test_history *test_histories,
					    const struct history *history, struct arena *arena)
{
	struct test_record *records = arena_array(arena, history->test_count, sizeof *records);
	struct record_totals *all_totals = xcalloc(history->test_count, sizeof *all_totals);

	for (size_t test = 0; test < history->test_count; test++)
		records[test].last_run = records[test].last_failure = NO_INDEX;
	for (uint32_t cycle = 0; cycle < history->cycle_count; cycle++) {
		for (size_t i = 0; i < history->cycles[cycle].run_count; i++) {
			const struct test_run *run = &history->cycles[cycle].runs[i];
			bool is_flaky = run->verdict != VERDICT_SKIP &&
					count_run(&records[run->test], &all_totals[run->test],
						  history, cycle, run);

			if (test_histories)
				test_histories[run->test]
					.entries[test_histories[run->test].count++] =
					(struct test_history_entry){ cycle, run->verdict, is_flaky,
								     run->seconds };
		}
	}
	for (size_t test = 0; test < history->test_count; test++) {
		struct test_record *record = &records[test];

		record->mean_seconds =
			ratio(all_totals[test].total_seconds, all_totals[test].timed_runs);
		record->flip_rate = ratio((double)record->flips, MAX(record->runs, 1) - 1);
		record->flakiness = ratio((double)record->flaky_runs, record->runs);
	}
	free(all_totals);
	return records;
}

const struct test_record *records_of(const struct history *history, struct arena *arena)
{
	return count_runs(NULL, history, arena);
}

const struct test_record *records_with_test_histories(const struct test_history **out,
						      const struct history *history,
						      struct arena *arena)
{
	struct test_history *test_histories =
		arena_array(arena, history->test_count, sizeof *test_histories);
	size_t *sizes = xcalloc(history->test_count, sizeof *sizes);

	for (size_t cycle = 0; cycle < history->cycle_count; cycle++)
		for (size_t i = 0; i < history->cycles[cycle].run_count; i++)
			sizes[history->cycles[cycle].runs[i].test]++;
	for (size_t test = 0; test < history->test_count; test++)
		test_histories[test].entries =
			arena_array(arena, sizes[test], sizeof(struct test_history_entry));
	free(sizes);
	*out = test_histories;
	return count_runs(test_histories, history, arena);
}

size_t test_history_seek(const struct test_history *test_history, size_t cycle)
{
	size_t low = 0, high = test_history->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (test_history->entries[middle].cycle < cycle)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool fails_in(const struct cycle *cycle, uint32_t test)
{
	for (size_t i = 0; i < cycle->run_count; i++) {
		if (cycle->runs[i].test == test)
			return cycle->runs[i].verdict == VERDICT_FAIL;
	}
	return false;
}

size_t records_cofailing_tests(const struct cofailing_test **out, const struct history *history,
			       const struct test_record *records, uint32_t test,
			       struct arena *arena)
{
	struct arena scratch = { 0 };
	size_t *together = arena_array(&scratch, history->test_count, sizeof *together), count = 0;
	double *likeness = arena_array(&scratch, history->test_count, sizeof *likeness);
	uint32_t *order = arena_array(&scratch, history->test_count, sizeof *order);

	for (size_t c = 0; c < history->cycle_count; c++) {
		const struct cycle *cycle = &history->cycles[c];

		if (!fails_in(cycle, test))
			continue;
		for (size_t i = 0; i < cycle->run_count; i++)
			together[cycle->runs[i].test] += cycle->runs[i].verdict == VERDICT_FAIL;
	}
	for (size_t other = 0; other < history->test_count; other++) {
		if (other == test || !together[other])
			continue;
		likeness[other] =
			ratio((double)together[other],
			      records[test].failures + records[other].failures - together[other]);
		count++;
	}
	order_by_score(order, likeness, NULL, history->test_count);

	struct cofailing_test *cofailing_tests = arena_array(arena, count, sizeof *cofailing_tests);

	for (size_t i = 0; i < count; i++)
		cofailing_tests[i] =
			(struct cofailing_test){ order[i], together[order[i]], likeness[order[i]] };
	arena_release(&scratch);
	*out = cofailing_tests;
	return count;
}
