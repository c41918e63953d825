#include "config.h"

#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void stopwatch_start(struct harness *harness)
{
	struct stopwatch *watch = &harness->stopwatch;

	watch->startup_seconds = clock_seconds() - watch->built_at;
	while (watch->wakes.count < harness->groups.count)
		VEC_PUSH(watch->wakes, (struct wake_tally){ 0 });
}

void stopwatch_release(struct stopwatch *watch)
{
	names_release(&watch->unlisted_tests);
	names_release(&watch->unlisted_groups);
	free(watch->group_of_unlisted.items);
	free(watch->wakes.items);
}

void lap_resume(struct lap *lap)
{
	lap->last_outcome = clock_seconds();
	lap->next_announced = 0;
}

void lap_note_announcement(struct lap *lap)
{
	if (!lap->next_announced)
		lap->next_announced = clock_seconds();
}

static void note_gap(struct lap *lap, struct harness *harness, uint32_t group, double seconds)
{
	struct stopwatch *watch = &harness->stopwatch;
	uint32_t *place = index_map_slot(&lap->gaps_of_group, group);
	double own = seconds > 0 ? seconds : 0, gap = clock_seconds() - lap->last_outcome - own;

	/* Reading a test's coverage is no cost of a plain run. */
	if (harness->options.coverage)
		gap = MAX(MIN(gap, lap->next_announced - lap->last_outcome), 0);
	if (*place == NO_INDEX) {
		*place = (uint32_t)lap->gaps.count;
		VEC_PUSH(lap->gaps, (struct group_gaps){ group, gap, 0 });
	}
	lap->gaps.items[*place].total_seconds += gap;
	if (!watch->is_stopped) {
		watch->test_seconds += own;
		watch->test_count++;
	}
	lap_resume(lap);
}

void lap_note_outcome(struct lap *lap, struct harness *harness, uint32_t test, double seconds)
{
	note_gap(lap, harness, harness_group(harness, test), seconds);
}

void lap_note_unlisted(struct lap *lap, struct harness *harness, const char *test,
		       const char *group_name, double seconds)
{
	struct stopwatch *watch = &harness->stopwatch;
	uint32_t group = names_find(&harness->groups, group_name);

	if (group == NO_INDEX)
		group = (uint32_t)harness->groups.count +
			names_add(&watch->unlisted_groups, group_name);
	if (group == watch->wakes.count)
		VEC_PUSH(watch->wakes, (struct wake_tally){ 0 });
	if (names_add(&watch->unlisted_tests, test) == watch->group_of_unlisted.count)
		VEC_PUSH(watch->group_of_unlisted, group);
	note_gap(lap, harness, group, seconds);
}

/* A runner that reports a whole file at once has a long first gap, which the others take back. */
static double wake_of(const struct group_gaps *gaps)
{
	return MAX(MIN(gaps->first_seconds, gaps->total_seconds), 0);
}

/*
 * Where one process runs several groups, its start hides the first one's wake, and the order of its
 * reports blurs the others'. So they all get the mean of the later ones. NAN if there is none.
 */
static double shared_wake(const struct lap *lap)
{
	double seconds = 0, count = 0;

	for (size_t i = 1; i < lap->gaps.count; i++) {
		if (lap->gaps.items[i].group != NO_INDEX) {
			seconds += wake_of(&lap->gaps.items[i]);
			count++;
		}
	}
	return count ? seconds / count : NAN;
}

static void add_lap(const struct lap *lap, struct harness *harness, double end_seconds,
		    size_t slot_count)
{
	struct stopwatch *watch = &harness->stopwatch;
	bool is_by_group = harness->batching != BATCH_NONE && harness->batches_by_group;
	bool mixes_groups = harness->batching != BATCH_NONE && !is_by_group;
	double shared = shared_wake(lap), startup = end_seconds;

	for (size_t i = 0; i < lap->gaps.count; i++) {
		const struct group_gaps *gaps = &lap->gaps.items[i];
		double wake =
			mixes_groups ? shared : wake_of(gaps) + (is_by_group ? end_seconds : 0);

		watch->gap_seconds += gaps->total_seconds - wake_of(gaps);
		startup += wake_of(gaps);
		if (gaps->group == NO_INDEX)
			continue;
		watch->wakes.items[gaps->group].is_woken = true;
		if (!isnan(wake)) {
			watch->wakes.items[gaps->group].seconds += wake;
			watch->wakes.items[gaps->group].count++;
			startup -= wake;
		}
	}
	watch->startup_seconds += MAX(startup, 0) / (double)slot_count;
}

double lap_finish(struct lap *lap, struct harness *harness, size_t slot_count)
{
	bool counts_end = lap->gaps.count && !harness->options.coverage;
	double end_seconds = counts_end ? clock_seconds() - lap->last_outcome : 0;
	double spent = end_seconds + (lap->gaps.count ? MAX(lap->gaps.items->first_seconds, 0) : 0);

	if (!harness->stopwatch.is_stopped)
		add_lap(lap, harness, end_seconds, slot_count);
	free(lap->gaps.items);
	index_map_release(&lap->gaps_of_group);
	*lap = (struct lap){ 0 };
	return spent;
}

double harness_built_at(const struct harness *harness)
{
	return harness->stopwatch.built_at;
}

static void add_groups(struct session *session, const struct harness *harness, struct arena *arena)
{
	const struct stopwatch *watch = &harness->stopwatch;
	size_t test_count = harness->tests.count, listed_groups = harness->groups.count;
	struct test_set *groups = arena_array(arena, watch->wakes.count, sizeof *groups);
	struct sparse_builder builder = { 0 };

	for (uint32_t test = 0; test < harness->tests.count; test++)
		if (harness_group(harness, test) != NO_INDEX)
			sparse_add(&builder, harness_group(harness, test), test);
	for (size_t i = 0; i < watch->group_of_unlisted.count; i++)
		sparse_add(&builder, watch->group_of_unlisted.items[i], (uint32_t)test_count++);

	struct sparse_matrix members =
		sparse_finish(&builder, watch->wakes.count, test_count, arena);

	for (size_t group = 0; group < watch->wakes.count; group++) {
		const struct wake_tally *wake = &watch->wakes.items[group];
		const char *name = group < listed_groups
					   ? harness->groups.items[group]
					   : watch->unlisted_groups.items[group - listed_groups];

		/* A temporary checkout has another path each time. */
		if (text_starts_with(name, arena_format(arena, "%s/", harness->options.top)))
			name += strlen(harness->options.top) + 1;
		if (wake->is_woken)
			groups[session->group_count++] = (struct test_set){
				name, sparse_row(&members, group), sparse_row_size(&members, group),
				wake->count ? wake->seconds / (double)wake->count : NAN
			};
	}
	session->groups = groups;
}

const struct names *harness_unlisted_tests(const struct harness *harness)
{
	return &harness->stopwatch.unlisted_tests;
}

struct session harness_session(const struct harness *harness, struct arena *arena)
{
	const struct stopwatch *watch = &harness->stopwatch;
	double together = watch->test_seconds + watch->gap_seconds;
	struct session session = { .startup_seconds = watch->startup_seconds,
				   .per_test_seconds = NAN,
				   .parallelism = NAN,
				   .failure = harness_suite_failure(harness) };

	if (watch->test_count && !harness->options.coverage && watch->has_usual_jobs) {
		session.per_test_seconds = MAX(watch->gap_seconds, 0) / (double)watch->test_count;
		session.parallelism = harness->runs_own_jobs && together > 0
					      ? MIN(MAX(watch->test_seconds / together, 1),
						    (double)processor_count())
					      : 1;
	}
	add_groups(&session, harness, arena);
	return session;
}
