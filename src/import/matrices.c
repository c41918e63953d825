/* Puts a coverage matrix and a fault matrix into a database of their own. */
#include "config.h"

#include "sooner/import.h"

enum { AT_COVERAGE, AT_FAULTS, MATRIX_COUNT };

static const char *const ids[MATRIX_COUNT] = { COVERAGE_MATRIX_ID, FAULT_MATRIX_ID };

static int read_stored_tests(struct matrix matrices[MATRIX_COUNT], struct workspace *workspace,
			     struct arena *arena, struct error *err)
{
	struct catalog catalog;
	struct store *store;
	int rc = 0;

	if (workspace_store(&store, workspace, STORE_READ, err) < 0 ||
	    store_read_begin(&catalog, store, arena, err) < 0)
		return -1;
	for (size_t i = 0; i < catalog.covered_count; i++)
		if (!matrix_is_id(catalog.covered_commits[i]))
			rc = -1;
	for (size_t i = 0; i < catalog.cycle_count; i++)
		if (catalog.cycles[i].commit)
			rc = -1;
	if (rc < 0)
		error_set(err, ERR_USAGE, "%s belongs to a repository; name a new file with --db",
			  workspace_database_path(workspace));
	for (size_t m = 0; rc == 0 && m < MATRIX_COUNT; m++) {
		const uint32_t *tests;
		size_t count;

		rc = store_read_matrix_tests(&tests, &count, store, &catalog, ids[m], arena, err);

		const char **names = arena_array(arena, count, sizeof *names);

		for (size_t i = 0; i < count; i++)
			names[i] = catalog.test_names[tests[i]];
		matrices[m].tests = (struct text_list){ names, count };
	}
	store_read_end(store);
	return rc;
}

static int check_same_tests(struct text_list covering, struct text_list finding, struct error *err)
{
	struct names known = { 0 };
	int rc = 0;

	for (size_t i = 0; i < covering.count; i++)
		names_add(&known, covering.items[i]);
	for (size_t i = 0; rc == 0 && covering.count && i < finding.count; i++)
		if (names_find(&known, finding.items[i]) == NO_INDEX)
			rc = fail(
				err, ERR_FORMAT,
				"the fault matrix has the test '%.300s', which the coverage matrix "
				"lacks; its first test is '%.300s'. Use the same names in both, "
				"and "
				"import them together",
				finding.items[i], covering.items[0]);
	names_release(&known);
	return rc;
}

static struct store_batch batch_of(const struct matrix *matrix, const char *id, struct arena *arena)
{
	size_t count = matrix->tests.count;
	struct test_alias *aliases = arena_array(arena, count, sizeof *aliases);
	uint32_t *tests = arena_array(arena, count, sizeof *tests);
	uint32_t *lines = arena_array(arena, matrix->items.column_count, sizeof *lines);
	struct line_hits hits = { 0 };

	for (uint32_t test = 0; test < count; test++) {
		size_t size = sparse_row_size(&matrix->items, test);

		aliases[test] = (struct test_alias){ ALIAS_RUNNER, "", matrix->tests.items[test] };
		tests[test] = test;
		for (size_t i = 0; i < size; i++)
			lines[i] = sparse_row(&matrix->items, test)[i] + 1;
		if (size)
			line_hits_add(&hits, test, lines, size);
	}

	struct file_coverage file = coverage_pack(&hits, id, arena);
	struct new_snapshot snapshot = { .commit = id,
					 .tests = tests,
					 .test_count = count,
					 .files = arena_copy(arena, &file, 1, sizeof file),
					 .file_count = 1 };
	struct new_listing listing = { .listing = { .commit = id, .runner = "", .filter = "" },
				       .tests = tests,
				       .test_count = count };

	line_hits_release(&hits);
	return (struct store_batch){ .aliases = aliases,
				     .alias_count = count,
				     .snapshots = arena_copy(arena, &snapshot, 1, sizeof snapshot),
				     .snapshot_count = 1,
				     .listings = arena_copy(arena, &listing, 1, sizeof listing),
				     .listing_count = 1 };
}

/* Numbers the items that some test has without gaps, so that a huge number costs no memory. */
static void close_gaps(struct sparse_matrix *items, struct arena *arena)
{
	size_t cell_count = items->start[items->row_count], count = 0;
	uint32_t *numbers = arena_array(arena, cell_count, sizeof *numbers);
	uint32_t *number_of = arena_array(arena, items->column_count, sizeof *number_of);

	for (size_t i = 0; i < cell_count; i++) {
		if (!number_of[items->items[i]])
			number_of[items->items[i]] = (uint32_t)++count;
		numbers[i] = number_of[items->items[i]] - 1;
	}
	items->items = numbers;
	items->column_count = count;
}

int import_matrices(struct import_outcome *out, struct workspace *workspace,
		    const struct matrix_files *files, struct arena *arena, struct error *err)
{
	static const char *const formats[MATRIX_COUNT] = { "coverage-matrix", "fault-matrix" };
	const char *paths[MATRIX_COUNT] = { files->coverage, files->faults };
	struct imported_file *listed = arena_array(arena, MATRIX_COUNT, sizeof *listed);
	struct matrix matrices[MATRIX_COUNT] = { 0 };
	struct store_batch batches[MATRIX_COUNT];
	struct store *store;

	*out = (struct import_outcome){ .files = listed };
	if (!files->dry_run && read_stored_tests(matrices, workspace, arena, err) < 0)
		return -1;
	if (files->faults)
		matrices[AT_FAULTS].tests.count = 0;
	for (size_t m = 0; m < MATRIX_COUNT; m++) {
		struct matrix *matrix = &matrices[m];

		if (!paths[m])
			continue;
		if (matrix_read(matrix, paths[m], files->axis, matrices[1 - m].tests, arena, err) <
		    0)
			return -1;
		close_gaps(&matrix->items, arena);
		batches[out->file_count] = batch_of(matrix, ids[m], arena);
		listed[out->file_count++] = (struct imported_file){
			paths[m],
			formats[m],
			{ .tests = matrix->tests.count,
			  .covered_lines = matrix->items.column_count,
			  .test_line_pairs = matrix->items.start[matrix->items.row_count] }
		};
	}
	if (check_same_tests(matrices[AT_COVERAGE].tests, matrices[AT_FAULTS].tests, err) < 0)
		return -1;
	if (files->dry_run)
		return 0;
	if (workspace_store(&store, workspace, STORE_WRITE, err) < 0)
		return -1;
	return store_write(&out->changes, store, batches, out->file_count, NULL, err);
}
