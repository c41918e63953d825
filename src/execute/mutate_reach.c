/* Works out from stored coverage which tests need not run for a mutant. */
#include "config.h"

#include "mutate.h"

#include <string.h>

/* By stored test: the entry that it is a case of, or NO_INDEX. */
static uint32_t *find_entries(const struct spared_tests *spared, struct arena *arena)
{
	uint32_t *entries = arena_array(arena, spared->count, sizeof *entries);
	uint32_t *test_of = arena_array(arena, spared->count, sizeof *test_of);
	struct names names = { 0 };

	for (uint32_t test = 0; test < spared->count; test++)
		test_of[names_add(&names, spared->names[test])] = test;
	for (size_t test = 0; test < spared->count; test++) {
		const char *name = spared->names[test];
		uint32_t found = NO_INDEX;

		for (size_t length = strlen(name);
		     found == NO_INDEX && (length = test_name_entry_length(name, length));)
			found = names_find(&names, arena_strndup(arena, name, length));
		entries[test] = found == NO_INDEX ? NO_INDEX : test_of[found];
	}
	names_release(&names);
	return entries;
}

/* A runner may list only the entry, so that must run for the sake of its case. */
static void require_test(bool *is_spared, const uint32_t *entries, uint32_t test)
{
	for (; test != NO_INDEX; test = entries[test])
		is_spared[test] = false;
}

static bool runs_lines(const struct file_coverage *file, size_t row, uint32_t first, uint32_t last)
{
	for (uint32_t line = first; line <= last; line++)
		if (coverage_group(file, line) != NO_INDEX &&
		    bits_has(coverage_row(file, row), coverage_group(file, line)))
			return true;
	return false;
}

/* Clears is_spared for the tests that run the mutation. False if it also runs outside tests. */
static bool require_covering(bool *is_spared, const uint32_t *entries,
			     const struct file_coverage *file, const struct mutation *mutation)
{
	uint32_t first = mutation->statement_first, last = mutation->statement_last;
	bool is_seen = false;

	for (uint32_t line = first; line <= last; line++)
		is_seen |= coverage_group(file, line) != NO_INDEX;
	/* Coverage does not see every statement, so those that enter the function stand in. */
	if (!is_seen) {
		first = mutation->function_first;
		last = mutation->function_last;
	}
	for (size_t row = 0; row < file->row_count; row++) {
		if (!runs_lines(file, row, first, last))
			continue;
		if (file->row_test[row] != NO_INDEX)
			require_test(is_spared, entries, file->row_test[row]);
		else if (is_seen)
			return false;
	}
	return true;
}

/* By the coverage of the newer side itself, which tells line by line. */
static int spare_by_newer(struct spared_tests *out, struct store *store, const char *commit,
			  const struct mutant_plan *plan, struct arena *arena, struct error *err)
{
	const uint32_t *entries = find_entries(out, arena);
	struct coverage_snapshot snapshot;

	if (store_read_snapshot(&snapshot, store, commit, arena, err) < 0)
		return -1;

	struct file_coverage *files = arena_array(arena, snapshot.path_count, sizeof *files);

	for (size_t i = 0; i < plan->count; i++) {
		const struct planned_mutant *planned = &plan->items[i];
		const char *path = planned->file->path;
		uint32_t file = text_find(path, snapshot.paths, snapshot.path_count);

		if (file == NO_INDEX || !planned->mutation.function_first)
			continue;
		if (!files[file].path &&
		    store_read_coverage(&files[file], store, commit, path, arena, err) < 0)
			return -1;

		bool *is_spared = arena_array(arena, out->count, sizeof *is_spared);

		for (size_t test = 0; test < snapshot.test_count; test++)
			is_spared[snapshot.tests[test]] = true;
		if (require_covering(is_spared, entries, &files[file], &planned->mutation))
			out->by_mutant[i] = is_spared;
	}
	return 0;
}

/*
 * By the coverage of the older side. One change can lead a test into another, so only a test that
 * met no change at all is known to run as it did.
 */
static void spare_by_older(struct spared_tests *out, const struct pair *pair,
			   const struct mutant_plan *plan, struct arena *arena)
{
	const struct suite *suite = &pair->suite;
	const struct sparse_matrix *referring = &pair->references.unit_tests;
	bool *is_spared = arena_array(arena, suite->count, sizeof *is_spared);

	out->names = suite->names;
	out->count = suite->count;
	if (!pair->coverage.present || pair->coverage.unmeasured_units)
		return;

	const uint32_t *entries = find_entries(out, arena);

	memset(is_spared, true, suite->count);
	for (uint32_t test = 0; test < suite->count; test++)
		if (!(suite->flags[test] & TEST_MEASURED) ||
		    sparse_row_size(&pair->test_units, test) || pair->features->edited[test] ||
		    pair_opens_changed_data(pair, test))
			require_test(is_spared, entries, test);
	for (size_t mention = 0; mention < pair->mention_count; mention++)
		for (size_t i = 0; i < sparse_row_size(&pair->mention_tests, mention); i++)
			require_test(is_spared, entries,
				     sparse_row(&pair->mention_tests, mention)[i]);
	/* Coverage often leaves out test code, so a changed helper is followed by its name. */
	for (size_t unit = 0; unit < referring->row_count; unit++)
		for (size_t i = 0; pair->is_test_code[unit] && i < sparse_row_size(referring, unit);
		     i++)
			require_test(is_spared, entries, sparse_row(referring, unit)[i]);
	for (size_t i = 0; i < plan->count; i++)
		if (plan->items[i].mutation.function_first &&
		    pair->unit_reach[plan->items[i].unit] == REACH_TESTED)
			out->by_mutant[i] = is_spared;
}

int spared_tests_find(struct spared_tests *out, struct workspace *workspace,
		      const struct pair *pair, const struct mutant_plan *plan, struct arena *arena,
		      struct error *err)
{
	const struct version *to = &pair->range.to;
	struct catalog catalog;
	struct store *store;
	int rc = 0;

	if (workspace_store(&store, workspace, STORE_READ, err) < 0 ||
	    store_read_begin(&catalog, store, arena, err) < 0)
		return -1;
	*out = (struct spared_tests){ catalog.test_names, catalog.test_count,
				      arena_array(arena, plan->count, sizeof *out->by_mutant) };
	if (!to->is_work_tree &&
	    text_find(to->id, catalog.covered_commits, catalog.covered_count) != NO_INDEX)
		rc = spare_by_newer(out, store, to->id, plan, arena, err);
	else
		spare_by_older(out, pair, plan, arena);
	store_read_end(store);
	return rc;
}
