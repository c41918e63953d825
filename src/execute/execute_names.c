/* Works out which test of the ranked suite each of the runner's tests stands for. */
#include "config.h"

#include "selection_run.h"

#include "sooner/references.h"

#include <string.h>

bool listed_is_ruled_out(const struct settings *settings, const char *name)
{
	for (size_t i = 0; i < settings->rule.never.count; i++)
		if (pattern_matches_test(settings->rule.never.items[i], name))
			return true;
	return false;
}

/* The suite also holds tests that were only listed. Those are as new as any that it lacks. */
static bool *find_tests_that_ran(const struct pair *pair, struct arena *arena)
{
	const struct history *past = &pair->past;
	bool *in_past = arena_array(arena, past->test_count, sizeof *in_past);
	bool *has_run = arena_array(arena, pair->suite.count, sizeof *has_run);

	for (size_t i = 0; i < past->cycle_count; i++)
		for (size_t r = 0; r < past->cycles[i].run_count; r++)
			in_past[past->cycles[i].runs[r].test] = true;
	for (size_t test = 0; test < pair->suite.count; test++) {
		uint32_t known = pair->suite.history_test[test];

		has_run[test] = !(pair->suite.flags[test] & TEST_WRITTEN) &&
				(pair->has_verdicts || pair->suite.flags[test] & TEST_MEASURED ||
				 (known < past->test_count && in_past[known]));
	}
	return has_run;
}

bool test_is_only_written(const struct selection_run *run, uint32_t test)
{
	return test != NO_INDEX &&
	       (run->pair->suite.flags[test] & (TEST_WRITTEN | TEST_NEW)) == TEST_WRITTEN;
}

/* A written test stands for all the listed ones that it gives rise to. */
static void join_written_names(struct selection_run *run)
{
	const struct suite *suite = &run->pair->suite;
	uint32_t *joined = arena_array(&run->arena, run->results.count, sizeof *joined);
	uint32_t first = 0;

	/* They are the last of the suite. */
	while (first < suite->count && !(suite->flags[first] & TEST_WRITTEN))
		first++;
	for (size_t test = first; test < suite->count; test++)
		names_add(&run->written, suite->names[test]);
	written_names_match(joined, run->results.names, run->results.count, suite->names + first,
			    suite->count - first);
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		uint32_t test = joined[listed] == NO_INDEX ? NO_INDEX : first + joined[listed];

		if (run->test_of_listed[listed] != NO_INDEX || !test_is_only_written(run, test) ||
		    listed_is_ruled_out(run->settings, run->results.names[listed]))
			continue;
		run->test_of_listed[listed] = test;
	}
}

/* Where the suite knows only an entry, and the runner lists its cases, they run in its place. */
static void join_cases(struct selection_run *run, const size_t *matches, const bool *has_run)
{
	const struct suite *suite = &run->pair->suite;
	struct index_map entries = { 0 };

	for (uint32_t test = 0; test < suite->count; test++)
		if (!matches[test] && has_run[test])
			*index_map_slot(&entries, hash_bytes(suite->names[test],
							     strlen(suite->names[test]), 0)) = test;
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		const char *name = run->results.names[listed];
		uint32_t *test = &run->test_of_listed[listed];

		if (listed_is_ruled_out(run->settings, name))
			continue;
		for (size_t length = strlen(name);
		     *test == NO_INDEX && (length = test_name_entry_length(name, length));)
			*test = index_map_get(&entries, hash_bytes(name, length, 0));
	}
	index_map_release(&entries);
}

struct sparse_matrix listed_by_test(struct selection_run *run, const uint32_t *listed, size_t count)
{
	struct sparse_builder cells = { 0 };

	for (uint32_t i = 0; i < count; i++)
		if (run->test_of_listed[listed ? listed[i] : i] != NO_INDEX)
			sparse_add(&cells, run->test_of_listed[listed ? listed[i] : i],
				   listed ? listed[i] : i);
	return sparse_finish(&cells, run->pair->suite.count, run->results.count, &run->arena);
}

void listed_join_suite(struct selection_run *run)
{
	const struct suite *suite = &run->pair->suite;
	const bool *has_run = find_tests_that_ran(run->pair, &run->arena);
	size_t *matches = arena_array(&run->arena, suite->count, sizeof *matches);

	run->test_of_listed = results_match(&run->results, suite->names, suite->count, &run->arena);
	for (uint32_t listed = 0; listed < run->results.count; listed++)
		if (run->test_of_listed[listed] != NO_INDEX)
			matches[run->test_of_listed[listed]]++;
	for (uint32_t listed = 0; listed < run->results.count; listed++) {
		uint32_t test = run->test_of_listed[listed];

		/* Where several match one test, picking one would depend on the list's order. */
		if (test != NO_INDEX && (!has_run[test] || matches[test] > 1))
			run->test_of_listed[listed] = NO_INDEX;
	}
	join_cases(run, matches, has_run);
	join_written_names(run);
	run->listed_of_test = listed_by_test(run, NULL, run->results.count);
	for (size_t i = 0; i < run->execution->count; i++) {
		uint32_t test = run->execution->tests[i];

		run->summary->stale_count += !matches[test] &&
					     !(suite->flags[test] & TEST_WRITTEN) &&
					     !sparse_row_size(&run->listed_of_test, test);
	}
}
