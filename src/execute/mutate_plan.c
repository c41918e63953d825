/* Chooses the mutants of a pair, and the order in which they are tried. */
#include "config.h"

#include "mutate.h"

#include "sooner/process.h"

#include <stdlib.h>

struct planner {
	const struct pair *pair;
	struct arena *arena;
	VEC(struct planned_mutant) found;
	struct words notes;
};

/* By new line: the shortest edit that holds it, since a unit's lines hold those of inner units. */
static const struct churn_edit **edits_by_line(size_t *count, const struct churn *churn,
					       uint32_t file)
{
	VEC(const struct churn_edit *) edits = { 0 };

	for (size_t i = 0; i < churn->edit_count; i++) {
		const struct churn_edit *edit = &churn->edits[i];
		struct line_span lines = edit->new_lines;

		if (churn->units[edit->unit].new_file != file || !lines.first)
			continue;
		VEC_RESERVE(edits, lines.last + 1);
		for (uint32_t line = lines.first; line <= lines.last; line++) {
			const struct churn_edit *other = edits.items[line];

			if (!other || lines.last - lines.first <
					      other->new_lines.last - other->new_lines.first)
				edits.items[line] = edit;
		}
	}
	*count = edits.capacity;
	return edits.items;
}

static struct mutant mutant_of(const struct source_file *file, const struct mutation *mutation,
			       struct arena *arena)
{
	uint32_t line_start = mutation->start;

	while (line_start && file->text[line_start - 1] != '\n')
		line_start--;
	return (struct mutant){ .path = file->path,
				.line = mutation->line,
				.column = mutation->start - line_start + 1,
				.before = arena_strndup(arena, file->text + mutation->start,
							mutation->end - mutation->start),
				.after = mutation->after };
}

static void plan_file(struct planner *planner, uint32_t index)
{
	const struct pair *pair = planner->pair;
	const struct source_file *file = &pair->churn->files[index].new;
	struct arena *arena = planner->arena;
	size_t line_count;
	const struct churn_edit **edits = edits_by_line(&line_count, pair->churn, index);
	struct mutations mutations = { 0 };
	struct inline_tests tests = { 0 };
	bool has_production = false;

	for (size_t line = 0; line < line_count; line++)
		has_production |= edits[line] && !pair->is_test_code[edits[line]->unit];
	if (has_production)
		mutations = mutations_of(file->path, file->text, file->length, arena);
	if (mutations.problem)
		WORDS_ADD(&planner->notes, arena,
			  arena_format(arena, "nothing is planted in %s: %s", file->path,
				       mutations.problem));
	if (mutations.count && path_may_have_inline_tests(file->path))
		tests = inline_tests_of(file->path, file->text, file->length, arena);
	for (size_t i = 0; i < mutations.count; i++) {
		const struct mutation *mutation = &mutations.items[i];
		const struct churn_edit *edit =
			mutation->line < line_count ? edits[mutation->line] : NULL;

		if (edit && !pair->is_test_code[edit->unit] &&
		    !inline_tests_hold(tests, mutation->line))
			VEC_PUSH(planner->found,
				 (struct planned_mutant){ mutant_of(file, mutation, arena),
							  *mutation, file, edit->unit });
	}
	free(edits);
}

/* Each unit gives one mutant in turn, so that a long function does not fill a sample. */
static struct planned_mutant *spread(const struct planner *planner, int seed)
{
	size_t count = planner->found.count, unit_count = planner->pair->churn->unit_count;
	struct arena *arena = planner->arena;
	struct planned_mutant *ordered = arena_array(arena, count, sizeof *ordered);
	uint32_t *shuffled = arena_array(arena, count, sizeof *shuffled);
	uint32_t *units = arena_array(arena, unit_count, sizeof *units);
	struct sparse_builder by_unit = { 0 }, by_turn = { 0 };
	struct rng rng = { (uint64_t)seed };

	for (uint32_t i = 0; i < count; i++)
		shuffled[i] = i;
	for (uint32_t unit = 0; unit < unit_count; unit++)
		units[unit] = unit;
	rng_shuffle(&rng, shuffled, count);
	rng_shuffle(&rng, units, unit_count);
	for (size_t i = 0; i < count; i++)
		sparse_add(&by_unit, planner->found.items[shuffled[i]].unit, shuffled[i]);

	struct sparse_matrix mutants = sparse_finish(&by_unit, unit_count, count, arena);

	for (size_t i = 0; i < unit_count; i++)
		for (uint32_t turn = 0; turn < sparse_row_size(&mutants, units[i]); turn++)
			sparse_add(&by_turn, turn, sparse_row(&mutants, units[i])[turn]);

	struct sparse_matrix turns = sparse_finish(&by_turn, count, count, arena);

	for (size_t i = 0; i < count; i++)
		ordered[i] = planner->found.items[turns.items[i]];
	return ordered;
}

struct mutant_plan mutant_plan_of(const struct pair *pair, int seed, struct arena *arena)
{
	struct planner planner = { .pair = pair, .arena = arena };

	for (uint32_t file = 0; file < pair->churn->file_count; file++)
		if (pair->churn->files[file].new.path)
			plan_file(&planner, file);

	struct mutant_plan plan = { .count = planner.found.count,
				    .notes = { planner.notes.items, planner.notes.count } };

	if (plan.count)
		plan.items = spread(&planner, seed);
	free(planner.found.items);
	return plan;
}
