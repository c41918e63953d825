/* The pair that plain matrices stand for: nothing changes, and each covered item is a unit. */
#include "config.h"

#include "load.h"

#include "sooner/matrix.h"

struct stored_matrix {
	const uint32_t *tests; /* of the catalog */
	size_t test_count;
	struct file_coverage file;
};

static int read_matrix(struct stored_matrix *out, struct load *load, const char *id,
		       struct error *err)
{
	if (store_read_matrix_tests(&out->tests, &out->test_count, load->store, &load->catalog, id,
				    load->arena, err) < 0)
		return -1;
	return out->test_count
		       ? store_read_coverage(&out->file, load->store, id, id, &load->scratch, err)
		       : 0;
}

/* Results that were imported beside the matrices are all in the past. */
static int read_facts(struct stored_matrix *covered, struct stored_matrix *faults,
		      struct load *load, struct error *err)
{
	struct catalog *catalog = &load->catalog;

	if (workspace_store(&load->store, load->workspace, STORE_READ, err) < 0 ||
	    store_read_begin(catalog, load->store, load->arena, err) < 0)
		return -1;

	int rc = read_matrix(covered, load, COVERAGE_MATRIX_ID, err);

	if (rc == 0)
		rc = read_matrix(faults, load, FAULT_MATRIX_ID, err);
	for (size_t i = 0; rc == 0 && i < catalog->cycle_count; i++)
		rc = store_read_runs(catalog, load->store, i, load->arena, err);
	store_read_end(load->store);
	load->pair->past = (struct history){ catalog->test_names, catalog->test_count,
					     catalog->cycles, catalog->cycle_count };
	return rc;
}

static void make_suite(struct load *load, const struct stored_matrix *matrix, bool is_measured)
{
	size_t known = load->catalog.test_count, count = 0;
	const char **names = arena_array(load->arena, known, sizeof *names);
	uint32_t *history_test = arena_array(load->arena, known, sizeof *history_test);
	uint32_t *source = arena_array(load->arena, known, sizeof *source);
	uint8_t *flags = arena_array(load->arena, known, sizeof *flags);

	load->suite_test = arena_array(&load->scratch, known, sizeof *load->suite_test);
	memset(load->suite_test, 0xff, known * sizeof *load->suite_test);
	for (size_t i = 0; i < matrix->test_count; i++) {
		uint32_t test = matrix->tests[i];

		if (load->suite_test[test] != NO_INDEX)
			continue;
		names[count] = load->catalog.test_names[test];
		history_test[count] = test;
		source[count] = is_measured ? 0 : NO_INDEX;
		flags[count] = is_measured ? TEST_MEASURED : 0;
		load->suite_test[test] = (uint32_t)count++;
	}
	load->pair->suite =
		(struct suite){ .count = count,
				.names = names,
				.history_test = history_test,
				.lines = arena_array(load->arena, count, sizeof(uint32_t)),
				.source = source,
				.flags = flags };
	suite_estimate_seconds(&load->pair->suite, flags, &load->pair->past, load->arena);
}

/* A row for each test of the suite. Rows that an earlier matrix left in the database are ignored.
 */
static struct sparse_matrix items_of(struct load *load, const struct stored_matrix *matrix)
{
	const struct file_coverage *file = &matrix->file;
	uint32_t *lines = arena_array(&load->scratch, file->line_count, sizeof *lines);
	bool *is_listed = arena_array(&load->scratch, load->catalog.test_count, sizeof *is_listed);
	struct sparse_builder cells = { 0 };

	for (size_t i = 0; i < matrix->test_count; i++)
		is_listed[matrix->tests[i]] = true;
	for (size_t row = 0; row < file->row_count; row++) {
		uint32_t test = file->row_test[row];

		if (test == NO_INDEX || !is_listed[test] || load->suite_test[test] == NO_INDEX)
			continue;
		for (size_t i = 0, count = coverage_row_lines(lines, file, row); i < count; i++)
			sparse_add(&cells, load->suite_test[test], lines[i]);
	}
	return sparse_finish(&cells, load->pair->suite.count, file->line_count, &load->scratch);
}

static void make_outline(struct load *load, const struct file_coverage *file)
{
	struct outline_unit *units = arena_array(&load->scratch, file->line_count, sizeof *units);
	struct outline *outline = arena_array(&load->scratch, 1, sizeof *outline);
	struct sparse_builder cells = { 0 };

	for (uint32_t line = 0; line < file->line_count; line++) {
		if (coverage_group(file, line) == NO_INDEX)
			continue;
		sparse_add(&cells, line, (uint32_t)outline->unit_count);
		units[outline->unit_count++] = (struct outline_unit){ .name = "",
								      .kind = UNIT_STATEMENT,
								      .lines = { line, line } };
	}
	outline->units = units;
	load->pair->unchanged_count = outline->unit_count;
	outline->line_units =
		sparse_finish(&cells, file->line_count, outline->unit_count, &load->scratch);
	load->outlines = arena_copy(&load->scratch, &outline, 1, sizeof *load->outlines);
	load->covered_test_code = arena_array(&load->scratch, 1, sizeof *load->covered_test_code);
}

static void make_coverage(struct load *load, struct sparse_matrix items)
{
	struct pair *pair = load->pair;
	uint32_t *sizes = arena_array(load->arena, items.row_count, sizeof *sizes);
	struct coverage_source source = { .snapshot = { .commit = COVERAGE_MATRIX_ID,
							.version = pair->range.from,
							.is_present = true },
					  .test_count = items.row_count };
	struct line_hits hits = { 0 };

	for (uint32_t test = 0; test < items.row_count; test++) {
		sizes[test] = (uint32_t)sparse_row_size(&items, test);
		if (sizes[test])
			line_hits_add(&hits, test, sparse_row(&items, test), sizes[test]);
	}

	struct file_coverage file = coverage_pack(&hits, COVERAGE_MATRIX_ID, load->arena);

	line_hits_release(&hits);
	pair->suite.lines = sizes;
	pair->coverage =
		(struct pair_coverage){ .present = true,
					.sources =
						arena_copy(load->arena, &source, 1, sizeof source),
					.source_count = 1,
					.files = arena_copy(load->arena, &file, 1, sizeof file),
					.file_count = 1 };
	make_outline(load, &file);
}

/* A fault that no test finds is left out, as APFD is not defined for it. */
static void make_faults(struct load *load, struct sparse_matrix items)
{
	struct pair *pair = load->pair;
	struct sparse_matrix finders = sparse_transpose(&items, &load->scratch);
	struct sparse_builder cells = { 0 };
	uint32_t count = 0;

	for (size_t fault = 0; fault < finders.row_count; fault++) {
		for (size_t i = 0; i < sparse_row_size(&finders, fault); i++) {
			sparse_add(&cells, count, sparse_row(&finders, fault)[i]);
			((uint8_t *)pair->suite.flags)[sparse_row(&finders, fault)[i]] |=
				TEST_FAILS;
		}
		count += sparse_row_size(&finders, fault) > 0;
	}
	pair->faults = sparse_finish(&cells, count, pair->suite.count, load->arena);
}

int load_matrices(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct stored_matrix covered = { 0 }, faults = { 0 };

	if (read_facts(&covered, &faults, load, err) < 0 ||
	    churn_new(&pair->churn, &(struct file_change){ 0 }, 0, load->settings->granularity,
		      load->progress, err) < 0)
		return -1;
	pair->depth = PAIR_WHOLE;
	pair->is_test_code = arena_array(load->arena, 1, sizeof *pair->is_test_code);
	pair->has_verdicts = faults.test_count > 0;
	make_suite(load, covered.test_count ? &covered : &faults, covered.test_count > 0);
	if (covered.test_count)
		make_coverage(load, items_of(load, &covered));
	make_faults(load, items_of(load, &faults));
	return 0;
}
