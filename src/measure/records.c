/* What a history says of each test. */
#include "config.h"

#include "sooner/replay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is needed only while counting. */
struct tally {
	double total_seconds;
	size_t timed_runs;
	bool just_flipped;
};

static bool same_commit(const struct cycle *a, const struct cycle *b)
{
	return a->commit && b->commit && strcmp(a->commit, b->commit) == 0;
}

/* Returns whether the run is flaky. */
static bool count_run(struct test_record *record, struct tally *tally,
		      const struct history *history, uint32_t cycle, const struct test_run *run)
{
	bool fails = run->verdict == VERDICT_FAIL;
	bool flips = record->runs && fails != (record->last_failure == record->last_run);
	bool is_flaky = run->flaky || (flips && same_commit(&history->cycles[cycle],
							    &history->cycles[record->last_run]));

	record->runs++;
	record->failures += fails;
	record->flips += flips;
	record->one_offs += flips && !fails && tally->just_flipped;
	record->flaky_runs += is_flaky;
	record->last_run = cycle;
	if (fails)
		record->last_failure = cycle;
	tally->just_flipped = flips;
	if (!isnan(run->seconds)) {
		tally->total_seconds += run->seconds;
		tally->timed_runs++;
	}
	return is_flaky;
}

static double ratio(double part, size_t whole)
{
	return whole ? part / (double)whole : NAN;
}

/* Also writes the diaries, unless they are NULL. */
static const struct test_record *count_runs(struct diary *diaries, const struct history *history,
					    struct arena *arena)
{
	struct test_record *records = arena_array(arena, history->test_count, sizeof *records);
	struct tally *tallies = xcalloc(history->test_count, sizeof *tallies);

	for (size_t test = 0; test < history->test_count; test++)
		records[test].last_run = records[test].last_failure = NO_INDEX;
	for (uint32_t cycle = 0; cycle < history->cycle_count; cycle++) {
		for (size_t i = 0; i < history->cycles[cycle].run_count; i++) {
			const struct test_run *run = &history->cycles[cycle].runs[i];
			bool is_flaky = run->verdict != VERDICT_SKIP &&
					count_run(&records[run->test], &tallies[run->test], history,
						  cycle, run);

			if (diaries)
				diaries[run->test].entries[diaries[run->test].count++] =
					(struct diary_entry){ cycle, run->verdict, is_flaky,
							      run->seconds };
		}
	}
	for (size_t test = 0; test < history->test_count; test++) {
		struct test_record *record = &records[test];

		record->mean_seconds = ratio(tallies[test].total_seconds, tallies[test].timed_runs);
		record->flip_rate = ratio((double)record->flips, MAX(record->runs, 1) - 1);
		record->flakiness = ratio((double)record->flaky_runs, record->runs);
	}
	free(tallies);
	return records;
}

const struct test_record *records_of(const struct history *history, struct arena *arena)
{
	return count_runs(NULL, history, arena);
}

const struct test_record *records_with_diaries(const struct diary **out,
					       const struct history *history, struct arena *arena)
{
	struct diary *diaries = arena_array(arena, history->test_count, sizeof *diaries);
	size_t *sizes = xcalloc(history->test_count, sizeof *sizes);

	for (size_t cycle = 0; cycle < history->cycle_count; cycle++)
		for (size_t i = 0; i < history->cycles[cycle].run_count; i++)
			sizes[history->cycles[cycle].runs[i].test]++;
	for (size_t test = 0; test < history->test_count; test++)
		diaries[test].entries = arena_array(arena, sizes[test], sizeof(struct diary_entry));
	free(sizes);
	*out = diaries;
	return count_runs(diaries, history, arena);
}

size_t diary_seek(const struct diary *diary, size_t cycle)
{
	size_t low = 0, high = diary->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (diary->entries[middle].cycle < cycle)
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

size_t records_companions(const struct companion **out, const struct history *history,
			  const struct test_record *records, uint32_t test, struct arena *arena)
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

	struct companion *companions = arena_array(arena, count, sizeof *companions);

	for (size_t i = 0; i < count; i++)
		companions[i] =
			(struct companion){ order[i], together[order[i]], likeness[order[i]] };
	arena_release(&scratch);
	*out = companions;
	return count;
}
