/* Makes a pair's suite from the tests that were sighted and are not gone. */
#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

int load_measured(const struct coverage_snapshot **out, struct load *load, size_t snapshot,
		  struct error *err)
{
	struct coverage_snapshot *measured = &load->measured[snapshot];

	*out = measured;
	return measured->tests ? 0
			       : store_read_measured(measured, load->store,
						     load->snapshots.items[snapshot].commit,
						     &load->scratch, err);
}

/* The arrays of the suite while they can still be written. */
struct suite_builder {
	struct load *load;
	/* By test of the catalog. */
	uint32_t *source, *lines;
	/* The source with the most tests; NULL without coverage. */
	const struct coverage_source *main_source;
	const struct coverage_snapshot *main_snapshot;
	uint32_t *history_test;
	size_t count;
};

/* The cases that a snapshot lacks take their entry's coverage from it. Returns how many do. */
static size_t inherit(struct suite_builder *builder, const struct coverage_snapshot *measured)
{
	struct load *load = builder->load;
	const struct sparse_matrix *cases = &load->entry_cases;
	size_t count = 0;

	for (size_t i = 0; cases->row_count && i < measured->test_count; i++) {
		for (size_t c = 0; c < sparse_row_size(cases, measured->tests[i]); c++) {
			uint32_t test = sparse_row(cases, measured->tests[i])[c];

			if (builder->source[test] != NO_INDEX)
				continue;
			builder->source[test] = (uint32_t)load->pair->coverage.source_count;
			builder->lines[test] = measured->test_lines[i];
			load->measured_as[test] = measured->tests[i];
			count++;
		}
	}
	return count;
}

/* Gives each test its nearest measurement. A pair borrows only if its own past has none. */
static int choose_sources(struct suite_builder *builder, struct error *err)
{
	struct load *load = builder->load;
	struct pair_coverage *coverage = &load->pair->coverage;
	struct coverage_source *sources =
		arena_array(load->arena, load->snapshots.count, sizeof *sources);
	size_t left = 0;

	for (size_t test = 0; test < load->catalog.test_count; test++)
		left += load->last_sighting[test] != NO_INDEX;
	coverage->sources = sources;
	for (size_t s = 0; left && s < load->snapshots.count; s++) {
		struct coverage_source *source = &sources[coverage->source_count];
		const struct coverage_snapshot *measured;

		*source = (struct coverage_source){ .snapshot = load->snapshots.items[s] };
		if (source->snapshot.origin == SNAPSHOT_BORROWED &&
		    load->snapshots.items->origin != SNAPSHOT_BORROWED)
			break;
		if (load_measured(&measured, load, s, err) < 0)
			return -1;
		for (size_t i = 0; i < measured->test_count; i++) {
			uint32_t test = measured->tests[i];

			if (load->last_sighting[test] == NO_INDEX ||
			    builder->source[test] != NO_INDEX)
				continue;
			builder->source[test] = (uint32_t)coverage->source_count;
			builder->lines[test] = measured->test_lines[i];
			source->test_count++;
		}
		source->test_count += inherit(builder, measured);
		if (!source->test_count)
			continue;
		if (!builder->main_source ||
		    source->test_count > builder->main_source->test_count) {
			builder->main_source = source;
			builder->main_snapshot = measured;
		}
		if (strcmp(source->snapshot.version.id, load->pair->range.from.id) == 0)
			source->snapshot.version = load->pair->range.from;
		else
			repo_name_by_tag(&source->snapshot.version, load->repo);
		source->snapshot.commit = arena_strdup(load->arena, source->snapshot.commit);
		left -= source->test_count;
		coverage->source_count++;
	}
	coverage->present = coverage->source_count > 0;
	return 0;
}

static void add_members(struct suite_builder *builder, const uint32_t *tests, size_t count)
{
	struct load *load = builder->load;

	for (size_t i = 0; i < count; i++) {
		if (load->last_sighting[tests[i]] == NO_INDEX ||
		    load->suite_test[tests[i]] != NO_INDEX)
			continue;
		load->suite_test[tests[i]] = (uint32_t)builder->count;
		builder->history_test[builder->count++] = tests[i];
	}
}

static void add_cycle(struct suite_builder *builder, const struct cycle *cycle)
{
	for (size_t r = 0; cycle->runs && r < cycle->run_count; r++)
		add_members(builder, &cycle->runs[r].test, 1);
}

/*
 * The suite's own order is that of the run which measured most of it. Then come the recent cycles,
 * oldest first, since later ones may have run in a strategy's order; and then all the rest.
 */
static void order_members(struct suite_builder *builder)
{
	const struct load *load = builder->load;
	const struct catalog *catalog = &load->catalog;
	size_t first_recent = catalog->cycle_count;

	for (size_t i = 0; builder->main_source && i < catalog->cycle_count; i++)
		if (catalog->cycles[i].commit &&
		    strcmp(catalog->cycles[i].commit, builder->main_source->snapshot.commit) == 0)
			add_cycle(builder, &catalog->cycles[i]);
	if (builder->main_source)
		add_members(builder, builder->main_snapshot->tests,
			    builder->main_snapshot->test_count);
	for (size_t left = (size_t)load->settings->history.recent; left && first_recent;)
		left -= load->cycle_roles[--first_recent] != 0;
	for (size_t i = first_recent; i < catalog->cycle_count; i++)
		add_cycle(builder, &catalog->cycles[i]);
	for (size_t i = 0; i < load->sightings.count; i++)
		add_members(builder, load->sightings.items[i].tests,
			    load->sightings.items[i].test_count);
}

/* Takes the given tests by name, since the database may have been written since they were read. */
static int take_given_members(struct suite_builder *builder, struct error *err)
{
	struct load *load = builder->load;
	struct names given = { 0 };

	for (size_t i = 0; i < load->given_suite.count; i++)
		names_add(&given, load->given_suite.items[i]);
	for (uint32_t test = 0; test < load->catalog.test_count; test++) {
		uint32_t place = names_find(&given, load->catalog.test_names[test]);

		if (place < load->catalog.test_count) {
			load->suite_test[test] = place;
			builder->history_test[place] = test;
			builder->count++;
		}
	}
	names_release(&given);
	if (builder->count != load->given_suite.count)
		return fail(err, ERR_MISSING, "the stored tests have changed; try again");
	return 0;
}

/* A test is new if it has no coverage, and was first sighted after most of that was measured. */
static void mark_new(uint8_t *flags, const struct suite_builder *builder)
{
	const struct load *load = builder->load;
	const struct stored_commit *measured =
		stored_commit(load, builder->main_source->snapshot.commit);
	size_t first = 0;

	for (size_t test = 0; test < builder->count; test++)
		flags[test] |= flags[test] & TEST_MEASURED ? 0 : TEST_NEW;
	while (first < load->sightings.count && load->sightings.items[first].commit != measured)
		first++;
	for (size_t s = first; s < load->sightings.count; s++) {
		const struct sighting *sighting = &load->sightings.items[s];
		const struct cycle *cycle = sighting->kind == SIGHTING_CYCLE
						    ? &load->catalog.cycles[sighting->index]
						    : NULL;
		bool has_runs = cycle && cycle->runs;

		for (size_t i = 0; i < (has_runs ? cycle->run_count : sighting->test_count); i++) {
			uint32_t test = load->suite_test[has_runs ? cycle->runs[i].test
								  : sighting->tests[i]];

			if (test != NO_INDEX)
				flags[test] &= (uint8_t)~TEST_NEW;
		}
	}
}

/*
 * A test has not been seen lately if the last history.recent cycles lack it, or if a later commit
 * has a sighting of most of the suite without it. One that a listing holds is known to exist.
 */
static void mark_unseen(uint8_t *flags, const struct suite_builder *builder)
{
	const struct load *load = builder->load;
	const struct sighting *sightings = load->sightings.items;
	size_t end = 0, cycle_count = 0;

	for (bool has_most = false; end < load->sightings.count && !has_most &&
				    cycle_count < (size_t)load->settings->history.recent;
	     end++) {
		if (sightings[end].is_foreign)
			continue;
		cycle_count += sightings[end].kind == SIGHTING_CYCLE;
		has_most = sightings[end].commit && sightings[end].test_count * 2 > builder->count;
	}
	while (end && end < load->sightings.count && sightings[end].commit &&
	       sightings[end].commit == sightings[end - 1].commit &&
	       (sightings[end].kind != SIGHTING_CYCLE ||
		cycle_count++ < (size_t)load->settings->history.recent))
		end++;
	for (size_t test = 0; test < builder->count; test++) {
		uint32_t last = load->last_sighting[builder->history_test[test]];

		/* Only a given suite has tests that were never sighted. */
		if (last == NO_INDEX)
			flags[test] |= load->sightings.count ? TEST_NEW : 0;
		else if (last >= end && sightings[last].kind != SIGHTING_LISTING)
			flags[test] |= TEST_UNSEEN;
	}
}

/* A test is a fault if its latest run on the newer side failed. */
static void find_faults(struct load *load, uint8_t *flags)
{
	struct pair *pair = load->pair;
	struct sparse_builder faults = { 0 };
	uint32_t fault_count = 0;

	for (size_t i = 0; i < load->catalog.cycle_count; i++) {
		const struct cycle *cycle = &load->catalog.cycles[i];

		for (size_t r = 0; load->cycle_roles[i] & CYCLE_OUTCOME && r < cycle->run_count;
		     r++) {
			uint32_t test = load->suite_test[cycle->runs[r].test];

			if (test == NO_INDEX || cycle->runs[r].verdict == VERDICT_SKIP)
				continue;
			pair->has_verdicts = true;
			flags[test] &= (uint8_t)~TEST_FAILS;
			flags[test] |= cycle->runs[r].verdict == VERDICT_FAIL ? TEST_FAILS : 0;
		}
	}
	for (uint32_t test = 0; test < pair->suite.count; test++)
		if (flags[test] & TEST_FAILS)
			sparse_add(&faults, fault_count++, test);
	pair->faults = sparse_finish(&faults, fault_count, pair->suite.count, load->arena);
}

static uint32_t *unset_indexes(size_t count, struct arena *arena)
{
	return memset(arena_array(arena, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

int load_suite(struct load *load, struct error *err)
{
	size_t known = load->catalog.test_count;
	struct suite_builder builder = {
		.load = load,
		.source = unset_indexes(known, &load->scratch),
		.lines = arena_array(&load->scratch, known, sizeof *builder.lines),
		.history_test = arena_array(load->arena, known, sizeof *builder.history_test),
	};

	load->suite_test = unset_indexes(known, &load->scratch);
	load->measured_as = unset_indexes(known, &load->scratch);
	split_entries(load);
	if (choose_sources(&builder, err) < 0)
		return -1;
	if (!load->given_suite.count)
		order_members(&builder);
	else if (take_given_members(&builder, err) < 0)
		return -1;

	const char **names = arena_array(load->arena, builder.count, sizeof *names);
	uint32_t *lines = arena_array(load->arena, builder.count, sizeof *lines);
	uint32_t *source = arena_array(load->arena, builder.count, sizeof *source);
	uint8_t *flags = arena_array(load->arena, builder.count, sizeof *flags);

	for (size_t test = 0; test < builder.count; test++) {
		names[test] = load->catalog.test_names[builder.history_test[test]];
		lines[test] = builder.lines[builder.history_test[test]];
		source[test] = builder.source[builder.history_test[test]];
		flags[test] = source[test] == NO_INDEX ? 0 : TEST_MEASURED;
		flags[test] |= load->measured_as[builder.history_test[test]] == NO_INDEX
				       ? 0
				       : TEST_INHERITS;
	}
	load->pair->suite = (struct suite){ .count = builder.count,
					    .names = names,
					    .history_test = builder.history_test,
					    .lines = lines,
					    .source = source,
					    .flags = flags };
	if (builder.main_source)
		mark_new(flags, &builder);
	mark_unseen(flags, &builder);
	load_durations(load, flags);
	find_faults(load, flags);
	return 0;
}
