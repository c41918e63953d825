/* Which tests reach each changed unit and edit, and how many units each test covers. */
#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

/* A unit or an edit, as far as coverage is concerned. */
struct reach_target {
	const struct churn_unit *unit;
	const uint32_t *probes;
	size_t probe_count;
	uint32_t file; /* among the coverage files, or NO_INDEX */
};

static struct sparse_matrix tests_of(struct load *load, const struct reach_target *targets,
				     size_t count)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct probe *probes = xcalloc(coverage->file_count, sizeof *probes);
	struct sparse_builder tests = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct reach_target *target = &targets[i];

		for (size_t p = 0; target->file != NO_INDEX && p < target->probe_count; p++) {
			probes[target->file].file = &coverage->files[target->file];
			probe_add(&probes[target->file], (uint32_t)i, target->probes[p]);
		}
	}
	for (size_t f = 0; f < coverage->file_count; f++)
		if (probes[f].file)
			probe_finish(&tests, &probes[f], count);
	free(probes);
	return sparse_finish(&tests, count, load->pair->suite.count, load->arena);
}

/* For each coverage file, the lines that were edited or added after the snapshot, or NULL. */
static uint64_t **lines_since(struct load *load)
{
	const struct pair *pair = load->pair;
	uint64_t **lines = arena_array(&load->scratch, pair->coverage.file_count, sizeof *lines);

	for (size_t i = 0; i < load->unseen_lines.count; i++) {
		struct unseen_lines unseen = load->unseen_lines.items[i];
		uint32_t file = coverage_index(pair, load->drift_paths.items[unseen.path]);

		if (file == NO_INDEX || !load->outlines[file])
			continue;

		size_t line_count = load->outlines[file]->line_units.row_count;

		if (!lines[file])
			lines[file] =
				arena_array(&load->scratch, bits_words(line_count), sizeof **lines);
		for (size_t line = unseen.lines.first;
		     line <= unseen.lines.last && line < line_count; line++)
			bits_set(lines[file], line);
	}
	return lines;
}

/* Why no test is known to reach a target. */
static enum reach reach_of_untested(const struct load *load, const struct reach_target *target,
				    uint64_t *const *since)
{
	if (target->unit->status == UNIT_ADDED)
		return REACH_NEW;
	if (target->file == NO_INDEX)
		return REACH_UNMEASURED;
	if (target->unit->kind == UNIT_DECLARATION || target->probe_count == 0)
		return REACH_OUTSIDE;

	const struct file_coverage *file = &load->pair->coverage.files[target->file];
	size_t line_count = load->outlines[target->file]->line_units.row_count;
	enum reach reach = REACH_NONE;

	for (size_t p = 0; p < target->probe_count; p++) {
		uint32_t line = target->probes[p];

		if (coverage_group(file, line) != NO_INDEX)
			return REACH_OUTSIDE;
		if (since[target->file] && line < line_count && bits_has(since[target->file], line))
			reach = REACH_UNMEASURED;
	}
	return reach;
}

static const enum reach *reach_of(struct load *load, const struct reach_target *targets,
				  const struct sparse_matrix *tests, uint64_t *const *since)
{
	enum reach *reach = arena_array(load->arena, tests->row_count, sizeof *reach);

	for (size_t i = 0; i < tests->row_count; i++)
		reach[i] = sparse_row_size(tests, i) ? REACH_TESTED
						     : reach_of_untested(load, &targets[i], since);
	return reach;
}

static void reach_changes(struct load *load)
{
	struct pair *pair = load->pair;
	const struct churn *churn = pair->churn;
	struct reach_target *units = arena_array(&load->scratch, churn->unit_count, sizeof *units);
	struct reach_target *edits = arena_array(&load->scratch, churn->edit_count, sizeof *edits);
	uint64_t **since = lines_since(load);

	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];
		const char *path =
			unit->status == UNIT_ADDED ? NULL : churn->files[unit->old_file].old.path;

		units[i] = (struct reach_target){ unit, unit->probes, unit->probe_count,
						  coverage_index(pair, path) };
	}
	for (size_t i = 0; i < churn->edit_count; i++) {
		const struct churn_edit *edit = &churn->edits[i];

		edits[i] = units[edit->unit];
		edits[i].probes = edit->probes;
		edits[i].probe_count = edit->probe_count;
	}
	pair->unit_tests = tests_of(load, units, churn->unit_count);
	pair->edit_tests = tests_of(load, edits, churn->edit_count);
	pair->test_units = sparse_transpose(&pair->unit_tests, load->arena);
	pair->test_edits = sparse_transpose(&pair->edit_tests, load->arena);
	pair->unit_reach = reach_of(load, units, &pair->unit_tests, since);
	pair->edit_reach = reach_of(load, edits, &pair->edit_tests, since);
}

/* The rows of the units, or of the edits, with those of test code left empty. */
static struct sparse_matrix production_rows(struct load *load, bool of_edits, struct arena *arena)
{
	const struct pair *pair = load->pair;
	const struct sparse_matrix *all = of_edits ? &pair->edit_tests : &pair->unit_tests;
	struct sparse_builder kept = { 0 };

	if (!memchr(pair->is_test_code, true, pair->churn->unit_count))
		return *all;
	for (uint32_t row = 0; row < all->row_count; row++)
		if (!pair->is_test_code[of_edits ? pair->churn->edits[row].unit : row])
			for (size_t i = 0; i < sparse_row_size(all, row); i++)
				sparse_add(&kept, row, sparse_row(all, row)[i]);
	return sparse_finish(&kept, all->row_count, all->column_count, arena);
}

static void count_churned(struct load *load)
{
	struct pair *pair = load->pair;
	uint32_t *changed = arena_array(load->arena, pair->suite.count, sizeof *changed);
	uint32_t *deleted = arena_array(load->arena, pair->suite.count, sizeof *deleted);
	struct sparse_matrix tests = production_rows(load, false, &load->scratch);

	for (size_t unit = 0; unit < pair->churn->unit_count; unit++) {
		uint32_t *counts =
			pair->churn->units[unit].status == UNIT_DELETED ? deleted : changed;

		for (size_t i = 0; i < sparse_row_size(&tests, unit); i++)
			counts[sparse_row(&tests, unit)[i]]++;
	}
	pair->counts =
		(struct unit_counts){ .changed = changed,
				      .deleted = deleted,
				      .churned_units = sparse_transpose(&tests, load->arena) };
	pair->internals->production_edit_tests = production_rows(load, true, load->arena);
}

static bool is_production(const struct test_code *code, const struct outline *outline, size_t unit)
{
	return !test_code_has_unit(code, outline->units[unit].kind, outline->units[unit].lines);
}

/*
 * Numbers the units of all covered files, and notes where each file's units start. The rows of test
 * code stay empty.
 */
static struct sparse_matrix tests_of_all_units(struct load *load, uint32_t *first_unit)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct sparse_builder tests = { 0 };

	for (size_t f = 0; f < coverage->file_count; f++) {
		const struct sparse_matrix *line_units = &load->outlines[f]->line_units;
		const struct test_code *code = &load->covered_test_code[f];
		struct probe probe = { .file = &coverage->files[f] };

		first_unit[f + 1] = first_unit[f] + (uint32_t)load->outlines[f]->unit_count;
		for (uint32_t line = 0; line < line_units->row_count; line++)
			for (size_t i = 0; i < sparse_row_size(line_units, line); i++) {
				uint32_t unit = sparse_row(line_units, line)[i];

				if (is_production(code, load->outlines[f], unit) &&
				    !test_code_has_line(code, line))
					probe_add(&probe, first_unit[f] + unit, line);
			}
		probe_finish(&tests, &probe, first_unit[f + 1]);
	}
	return sparse_finish(&tests, first_unit[coverage->file_count], load->pair->suite.count,
			     &load->scratch);
}

static void count_unchanged(struct load *load)
{
	struct pair *pair = load->pair;
	const struct churn *churn = pair->churn;
	uint32_t *first_unit =
		arena_array(&load->scratch, pair->coverage.file_count + 1, sizeof *first_unit);
	struct sparse_matrix unit_tests = tests_of_all_units(load, first_unit);
	bool *churned = arena_array(&load->scratch, unit_tests.row_count, sizeof *churned);
	uint32_t *unchanged = arena_array(load->arena, pair->suite.count, sizeof *unchanged);

	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];

		if (unit->outline_index == NO_INDEX ||
		    !is_production(&load->changed_test_code[unit->old_file],
				   &churn->files[unit->old_file].outline, unit->outline_index))
			continue;

		uint32_t file = coverage_index(pair, churn->files[unit->old_file].old.path);

		if (file != NO_INDEX)
			churned[first_unit[file] + unit->outline_index] = true;
	}
	for (size_t unit = 0; unit < unit_tests.row_count; unit++)
		for (size_t i = 0; !churned[unit] && i < sparse_row_size(&unit_tests, unit); i++)
			unchanged[sparse_row(&unit_tests, unit)[i]]++;
	load->first_unit = first_unit;
	pair->counts.unchanged = unchanged;
	pair->counts.all_units = sparse_transpose(&unit_tests, load->arena);
}

void load_reach(struct load *load)
{
	reach_changes(load);
	count_churned(load);
	if (load->pair->depth == PAIR_WHOLE)
		count_unchanged(load);
}

const char *reach_name(enum reach reach)
{
	static const char *const names[] = {
		[REACH_TESTED] = "tested",	   [REACH_NONE] = "uncovered",
		[REACH_OUTSIDE] = "outside",	   [REACH_NEW] = "new",
		[REACH_UNMEASURED] = "unmeasured",
	};

	return names[reach];
}

const char *unit_status_name(enum unit_status status)
{
	return status == UNIT_CHANGED ? "changed" : status == UNIT_DELETED ? "deleted" : "added";
}
