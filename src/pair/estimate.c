/* Estimated reach: for a test without coverage, what its references lead to stands in for it. */
#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

/* The searches from all tests share a number of steps, so that a huge suite stays quick. */
enum { SEARCH_STEPS = 1500000, LEAST_STEPS = 200 };

static void mark_estimated(struct load *load)
{
	struct pair *pair = load->pair;
	bool *is_estimated = arena_array(load->arena, pair->suite.count, sizeof *is_estimated);

	for (size_t test = 0; load->graph && test < pair->suite.count; test++) {
		is_estimated[test] = !(pair->suite.flags[test] & (TEST_MEASURED | TEST_SKIPS)) &&
				     sparse_row_size(&load->roots.bodies, test);
		pair->estimate.test_count += is_estimated[test];
	}
	pair->estimate.is_estimated = is_estimated;
}

static void add_row(struct sparse_builder *cells, size_t row, const struct sparse_matrix *from,
		    size_t from_row)
{
	for (size_t i = 0; i < sparse_row_size(from, from_row); i++)
		sparse_add(cells, (uint32_t)row, sparse_row(from, from_row)[i]);
}

/* To import a function is not to run it, or every test of a file would reach the same. */
bool pair_estimates_reach(const struct pair *pair, size_t cell)
{
	return pair->estimate.is_estimated[pair->references.unit_tests.items[cell]] &&
	       pair->references.cells[cell].strength >= REACH_STRENGTH &&
	       !pair->references.cells[cell].is_by_import;
}

static void estimate_units(struct load *load)
{
	struct pair *pair = load->pair;
	const struct sparse_matrix *referring = &pair->references.unit_tests;
	struct sparse_builder tests = { 0 };

	for (uint32_t unit = 0; unit < pair->churn->unit_count; unit++)
		for (size_t cell = referring->start[unit]; cell < referring->start[unit + 1];
		     cell++)
			if (pair_estimates_reach(pair, cell))
				sparse_add(&tests, unit, referring->items[cell]);
	pair->estimate.unit_tests =
		sparse_finish(&tests, pair->churn->unit_count, pair->suite.count, load->arena);
	pair->estimate.test_units = sparse_transpose(&pair->estimate.unit_tests, load->arena);
}

/* Whether the unit is one of those that c and d count. */
static bool is_counted(const struct pair *pair, size_t unit)
{
	return !pair->is_test_code[unit] && pair->churn->units[unit].status != UNIT_ADDED;
}

static void count_churned(struct load *load)
{
	struct pair *pair = load->pair;
	size_t count = pair->suite.count;
	uint32_t *changed = arena_copy(load->arena, pair->counts.changed, count, sizeof *changed);
	uint32_t *deleted = arena_copy(load->arena, pair->counts.deleted, count, sizeof *deleted);
	struct sparse_builder units = { 0 };

	for (uint32_t test = 0; test < count; test++) {
		add_row(&units, test, &pair->counts.churned_units, test);
		for (size_t i = 0; i < sparse_row_size(&pair->estimate.test_units, test); i++) {
			uint32_t unit = sparse_row(&pair->estimate.test_units, test)[i];

			if (!is_counted(pair, unit))
				continue;
			(pair->churn->units[unit].status == UNIT_DELETED ? deleted
									 : changed)[test]++;
			sparse_add(&units, test, unit);
		}
	}
	pair->estimate.counts.changed = changed;
	pair->estimate.counts.deleted = deleted;
	pair->estimate.counts.churned_units =
		sparse_finish(&units, count, pair->churn->unit_count, load->arena);
}

/* A test that reaches a unit is taken to reach all its edits. */
static void join_edits(struct load *load)
{
	struct pair *pair = load->pair;
	struct sparse_matrix *edit_tests = &pair->internals->production_edit_tests;
	struct sparse_builder tests = { 0 };

	for (size_t edit = 0; edit < pair->churn->edit_count; edit++) {
		uint32_t unit = pair->churn->edits[edit].unit;

		add_row(&tests, edit, edit_tests, edit);
		if (!pair->is_test_code[unit])
			add_row(&tests, edit, &pair->estimate.unit_tests, unit);
	}
	*edit_tests =
		sparse_finish(&tests, pair->churn->edit_count, pair->suite.count, load->arena);
}

/* The older side's production code: its churned units, and if whole its other functions. */
struct code_list {
	VEC(struct estimated_code) items;
	uint32_t *item_of_node; /* in the graph; NO_INDEX unless it is an unchanged function */
	bool *is_churned;	/* by definition of the index */
	struct sparse_builder tests;
};

static void list_churned(struct code_list *list, const struct load *load)
{
	const struct pair *pair = load->pair;

	for (size_t i = 0; i < pair->churn->unit_count; i++) {
		const struct churn_unit *unit = &pair->churn->units[i];
		uint32_t definition = definition_of_unit(load, unit);

		if (!is_counted(pair, i) || definition == NO_INDEX)
			continue;
		list->is_churned[definition] = true;
		add_row(&list->tests, list->items.count, &pair->estimate.unit_tests, i);
		VEC_PUSH(list->items,
			 (struct estimated_code){
				 churn_unit_path(pair->churn, unit), unit->old_lines,
				 unit->probe_count ? unit->probes[0] : unit->old_lines.last,
				 true });
	}
}

/* By definition of a production file: its tests, and the modules that hold them, as in Rust. */
static bool *find_inline_tests(const struct file_index *index)
{
	bool *is_test_code = xcalloc(index->definition_count, sizeof *is_test_code);

	for (const struct test_mark *mark = index->marks; mark < index->marks + index->mark_count;
	     mark++) {
		if (mark->flags & MARK_TEST && mark->definitions.count) {
			uint32_t own = mark->definitions.first,
				 around = index->definitions[own].parent;

			is_test_code[around && around != NO_INDEX ? around : own] = true;
		}
	}
	for (size_t d = 1; d < index->definition_count; d++)
		is_test_code[d] |= is_test_code[index->definitions[d].parent];
	return is_test_code;
}

static void list_functions(struct code_list *list, struct load *load,
			   const struct indexed_file *file)
{
	bool *is_test_code = find_inline_tests(&file->index);

	for (uint32_t d = 0; d < file->index.definition_count; d++) {
		const struct definition *function = &file->index.definitions[d];
		uint32_t definition = file->first_definition + d;

		if (function->kind != DEFINITION_FUNCTION || function->is_local ||
		    is_test_code[d] || list->is_churned[definition])
			continue;
		list->item_of_node[graph_node_of(load->graph, definition)] =
			(uint32_t)list->items.count;
		VEC_PUSH(list->items,
			 (struct estimated_code){ file->ref.path, function->lines,
						  CLAMP(function->body_line, function->lines.first,
							function->lines.last) });
	}
	free(is_test_code);
}

struct test_searches {
	const struct load *load;
	const uint32_t *item_of_node;
	struct search_worker {
		struct graph_search search;
		struct sparse_builder tests;
		VEC(bool) is_by_import; /* beside the search's results */
	} * workers;
};

static int search_from_test(void *data, size_t test, size_t worker_number, struct error *err)
{
	const struct test_searches *searches = data;
	const struct pair *pair = searches->load->pair;
	struct search_worker *worker = &searches->workers[worker_number];

	if (!pair->estimate.is_estimated[test])
		return 0;
	graph_search_reach(&worker->search, (uint32_t)test, REACH_STRENGTH,
			   MAX(SEARCH_STEPS / pair->estimate.test_count, LEAST_STEPS));
	VEC_RESERVE(worker->is_by_import, worker->search.reached.count);
	/* The first result is the test itself, and the others are definitions. */
	for (size_t i = 1; i < worker->search.reached.count; i++) {
		struct reached reached = worker->search.reached.items[i];
		bool *is_by_import = worker->is_by_import.items;

		is_by_import[i] = reached.from ? is_by_import[reached.from]
					       : is_only_file_of_test(searches->load,
								      (uint32_t)test, reached.node);
		if (!is_by_import[i] && searches->item_of_node[reached.node] != NO_INDEX)
			sparse_add(&worker->tests, searches->item_of_node[reached.node],
				   (uint32_t)test);
	}
	return progress_step(searches->load->progress, "estimating reach", test, pair->suite.count,
			     err);
}

static int list_unchanged(struct code_list *list, struct load *load, struct error *err)
{
	const struct source_index *index = &load->index;
	struct test_searches searches = { load, list->item_of_node,
					  arena_array(&load->scratch, processor_count(),
						      sizeof *searches.workers) };

	for (const struct indexed_file *file = index->files;
	     file < index->files + index->file_count; file++)
		if (!file->is_test_code && source_index_find(index, file->ref.path, true) == file)
			list_functions(list, load, file);
	for (size_t i = 0; i < processor_count(); i++)
		searches.workers[i].search.graph = load->graph;

	int rc = parallel_each(load->pair->suite.count, search_from_test, &searches, err);

	for (size_t i = 0; i < processor_count(); i++) {
		struct search_worker *worker = &searches.workers[i];

		for (size_t c = 0; c < worker->tests.cells.count; c++)
			VEC_PUSH(list->tests.cells, worker->tests.cells.items[c]);
		free(worker->tests.cells.items);
		free(worker->is_by_import.items);
		graph_search_release(&worker->search);
	}
	return rc;
}

/* Its number among the units of the covered files, or NO_INDEX. */
static uint32_t covered_unit(const struct load *load, const struct estimated_code *code)
{
	uint32_t file = coverage_index(load->pair, code->path);
	const struct sparse_matrix *units =
		file == NO_INDEX ? NULL : &load->outlines[file]->line_units;

	return units && code->body_line < units->row_count &&
			       sparse_row_size(units, code->body_line)
		       ? load->first_unit[file] + *sparse_row(units, code->body_line)
		       : NO_INDEX;
}

/* Code that coverage knows keeps its number, so that it counts once for both kinds of test. */
static void count_unchanged(struct load *load)
{
	struct pair *pair = load->pair;
	const struct sparse_matrix *measured = &pair->counts.all_units;
	size_t count = pair->suite.count, code_count = load->code_tests.row_count;
	size_t unit_count = measured->column_count;
	uint32_t *unchanged =
		arena_copy(load->arena, pair->counts.unchanged, count, sizeof *unchanged);
	uint32_t *unit_of = xcalloc(code_count, sizeof *unit_of);
	struct arena scratch = { 0 };
	struct sparse_matrix test_code = sparse_transpose(&load->code_tests, &scratch);
	struct sparse_builder cells = { 0 };

	for (size_t i = 0; i < code_count; i++)
		if ((unit_of[i] = covered_unit(load, &load->code[i])) == NO_INDEX)
			unit_of[i] = (uint32_t)unit_count++;

	uint32_t *counted_up_to = arena_array(&scratch, unit_count, sizeof *counted_up_to);

	for (uint32_t test = 0; test < count; test++) {
		for (size_t i = 0; i < sparse_row_size(measured, test); i++)
			sparse_add(&cells, sparse_row(measured, test)[i], test);
		for (size_t i = 0; i < sparse_row_size(&test_code, test); i++) {
			uint32_t code = sparse_row(&test_code, test)[i];

			if (counted_up_to[unit_of[code]] > test)
				continue;
			counted_up_to[unit_of[code]] = test + 1;
			unchanged[test] += !load->code[code].is_churned;
			sparse_add(&cells, unit_of[code], test);
		}
	}

	struct sparse_matrix unit_tests = sparse_finish(&cells, unit_count, count, &scratch);

	pair->estimate.counts.unchanged = unchanged;
	pair->estimate.counts.all_units = sparse_transpose(&unit_tests, load->arena);
	arena_release(&scratch);
	free(unit_of);
}

static int estimate_code(struct load *load, struct error *err)
{
	size_t definition_count = load->index.definition_count;
	struct code_list list = {
		.item_of_node = arena_array(&load->scratch, definition_count, sizeof(uint32_t)),
		.is_churned = arena_array(&load->scratch, definition_count, sizeof(bool)),
	};

	memset(list.item_of_node, 0xff, definition_count * sizeof *list.item_of_node);
	list_churned(&list, load);

	int rc = load->pair->depth == PAIR_WHOLE ? list_unchanged(&list, load, err) : 0;

	load->code =
		arena_copy(&load->scratch, list.items.items, list.items.count, sizeof *load->code);
	load->code_tests = sparse_finish(&list.tests, list.items.count, load->pair->suite.count,
					 &load->scratch);
	free(list.items.items);
	return rc;
}

int load_estimate(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;

	pair->estimate.counts = pair->counts;
	mark_estimated(load);
	estimate_units(load);
	if (!pair->estimate.test_count)
		return 0;
	pair->estimate.counts.has_estimates = true;
	count_churned(load);
	join_edits(load);
	if (estimate_code(load, err) < 0)
		return -1;
	if (pair->depth == PAIR_WHOLE)
		count_unchanged(load);
	load_estimated_lines(load);
	return 0;
}

bool pair_has_reach(const struct pair *pair)
{
	return pair->coverage.present || pair->estimate.test_count;
}

size_t pair_estimated_edits(const struct pair *pair, uint32_t test)
{
	size_t count = 0;

	for (size_t i = 0; i < sparse_row_size(&pair->estimate.test_units, test); i++) {
		uint32_t unit = sparse_row(&pair->estimate.test_units, test)[i];

		count += pair->is_test_code[unit] ? 0 : pair->churn->units[unit].edit_count;
	}
	return count;
}
