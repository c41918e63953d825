/*
 * An entry is a name that stands for several cases, as "unit" does for "unit/Parser.Empty". Its
 * cases are ranked in its place, and what was stored for it alone counts for each of them.
 */
#include "config.h"

#include "load.h"

#include <math.h>
#include <string.h>

/* A cell (entry, case) for each case in the suite that has a stored name before one of its slashes.
 */
static struct sparse_builder find_cases(struct load *load)
{
	const struct catalog *catalog = &load->catalog;
	struct sparse_builder cells = { 0 };
	struct index_map tests = { 0 };
	bool is_indexed = false;

	for (uint32_t test = 0; test < catalog->test_count; test++) {
		const char *name = catalog->test_names[test];
		size_t length = load->last_sighting[test] == NO_INDEX ? 0 : strlen(name);

		while ((length = test_name_entry_length(name, length))) {
			for (uint32_t i = 0; !is_indexed && i < catalog->test_count; i++)
				*index_map_slot(&tests,
						hash_bytes(catalog->test_names[i],
							   strlen(catalog->test_names[i]), 0)) = i;
			is_indexed = true;

			uint32_t entry = index_map_get(&tests, hash_bytes(name, length, 0));

			if (entry != NO_INDEX)
				sparse_add(&cells, entry, test);
		}
	}
	index_map_release(&tests);
	return cells;
}

/*
 * "a" and "a/b" may be two tests. They are if the runner lists "a", or if both were last seen
 * together; but Go reports a function beside its subtests.
 */
static bool is_own_test(const struct load *load, struct cell cell)
{
	uint32_t seen = load->last_sighting[cell.row];

	return seen != NO_INDEX &&
	       (load->is_listed[cell.row] || (seen == load->last_sighting[cell.column] &&
					      !strchr(load->catalog.test_names[cell.row], '#')));
}

/* Leaves only the cells of true entries, and of cases that are no entries themselves. */
static void drop_entries(struct sparse_builder *cells, struct load *load)
{
	bool *is_own = arena_array(&load->scratch, load->catalog.test_count, sizeof *is_own);
	struct cell *items = cells->cells.items;
	size_t kept = 0;

	for (size_t i = 0; i < cells->cells.count; i++)
		is_own[items[i].row] |= is_own_test(load, items[i]);
	for (size_t i = 0; i < cells->cells.count; i++)
		if (!is_own[items[i].row])
			load->last_sighting[items[i].row] = NO_INDEX;
	for (size_t i = 0; i < cells->cells.count; i++)
		if (!is_own[items[i].row] && load->last_sighting[items[i].column] != NO_INDEX)
			items[kept++] = items[i];
	cells->cells.count = kept;
}

struct result_split {
	const struct sparse_matrix *entry_cases;
	/* By test of the catalog. */
	bool *is_timed;	       /* by a run of its own */
	uint32_t *place;       /* among runs, or NO_INDEX */
	struct test_run *runs; /* of one cycle, which has each test at most once */
	size_t run_count;
};

/* Where the cycle tells of the cases themselves, the entry adds only a failure that none has. */
static void split_run(struct result_split *split, struct test_run run)
{
	const uint32_t *cases = sparse_row(split->entry_cases, run.test);
	size_t count = sparse_row_size(split->entry_cases, run.test), present = 0, failed = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t place = split->place[cases[i]];

		present += place != NO_INDEX;
		failed += place != NO_INDEX && split->runs[place].verdict == VERDICT_FAIL;
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t *place = &split->place[cases[i]];

		if (!present) {
			*place = (uint32_t)split->run_count;
			split->runs[split->run_count++] = (struct test_run){
				cases[i], run.verdict, run.flaky,
				split->is_timed[cases[i]] ? NAN : run.seconds / (double)count
			};
		} else if (*place != NO_INDEX && !failed && run.verdict == VERDICT_FAIL) {
			split->runs[*place].verdict = VERDICT_FAIL;
		}
	}
}

static void split_cycle(struct cycle *cycle, struct result_split *split, struct arena *arena)
{
	split->run_count = 0;
	for (size_t r = 0; r < cycle->run_count; r++) {
		if (!sparse_row_size(split->entry_cases, cycle->runs[r].test)) {
			split->place[cycle->runs[r].test] = (uint32_t)split->run_count;
			split->runs[split->run_count++] = cycle->runs[r];
		}
	}

	bool has_entries = split->run_count < cycle->run_count;

	for (size_t r = 0; has_entries && r < cycle->run_count; r++)
		split_run(split, cycle->runs[r]);
	for (size_t r = 0; r < split->run_count; r++)
		split->place[split->runs[r].test] = NO_INDEX;
	if (has_entries) {
		cycle->runs = arena_copy(arena, split->runs, split->run_count, sizeof *cycle->runs);
		cycle->run_count = split->run_count;
	}
}

static void split_results(struct load *load)
{
	const struct catalog *catalog = &load->catalog;
	struct cycle *past = (struct cycle *)load->pair->past.cycles;
	struct result_split split = {
		.entry_cases = &load->entry_cases,
		.is_timed = arena_array(&load->scratch, catalog->test_count, sizeof(bool)),
		.runs = arena_array(&load->scratch, catalog->test_count, sizeof(struct test_run)),
		.place = arena_array(&load->scratch, catalog->test_count, sizeof(uint32_t)),
	};

	memset(split.place, 0xff, catalog->test_count * sizeof *split.place);
	for (size_t i = 0; i < load->pair->past.cycle_count; i++)
		for (size_t r = 0; r < past[i].run_count; r++)
			split.is_timed[past[i].runs[r].test] |= !isnan(past[i].runs[r].seconds);
	for (size_t i = 0; i < catalog->cycle_count; i++) {
		if (load->cycle_roles[i] & (CYCLE_PAST | CYCLE_OUTCOME))
			split_cycle(&catalog->cycles[i], &split, load->arena);
		if (load->cycle_roles[i] & CYCLE_PAST)
			*past++ = catalog->cycles[i];
	}
}

void split_entries(struct load *load)
{
	struct sparse_builder cells = find_cases(load);

	drop_entries(&cells, load);

	size_t count = cells.cells.count ? load->catalog.test_count : 0;

	load->entry_cases = sparse_finish(&cells, count, count, &load->scratch);
	if (count)
		split_results(load);
}
