/* Lays out one unit for a reader: lines side by side, marked tokens, and the two trees. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

static struct byte_spans marks_of(const struct churn *churn, const struct churn_unit *unit,
				  bool old, struct arena *arena)
{
	VEC(struct byte_span) all = { 0 };

	for (size_t i = unit->first_edit; i < unit->first_edit + unit->edit_count; i++) {
		struct byte_spans marks =
			old ? churn->edits[i].old_marks : churn->edits[i].new_marks;

		for (size_t k = 0; k < marks.count; k++)
			VEC_PUSH(all, marks.items[k]);
	}

	struct byte_spans marks = spans_in_order(all.items, all.count, arena);

	free(all.items);
	return marks;
}

/* Flags the marked tokens, and the nodes above them. */
static void flag_marked(bool *flags, const struct syntax_node *nodes, struct byte_spans marks)
{
	size_t left = marks.count;

	for (uint32_t i = nodes->size; i-- > 1;) {
		if (nodes[i].roles & ROLE(TOKEN)) {
			while (left && marks.items[left - 1].start > nodes[i].start)
				left--;
			flags[i] = left && nodes[i].start < marks.items[left - 1].end;
		}
		flags[nodes[i].parent] |= flags[i];
	}
}

static void list_tree(struct view_side *side, const struct source_file *file,
		      struct line_span lines, struct arena *arena)
{
	const struct language *language = language_for(file->path, file->text, file->length);
	const char *problem;
	struct syntax_node *nodes = syntax_parse(&problem, language, file->text, file->length);

	if (!nodes)
		return;

	uint32_t *levels = xcalloc(nodes->size, sizeof *levels); /* depth + 1, or 0 if not shown */
	bool *differs = xcalloc(nodes->size, sizeof *differs);
	VEC(struct tree_row) rows = { 0 };

	flag_marked(differs, nodes, side->marks);
	for (uint32_t i = 1; i < nodes->size; i++) {
		const struct syntax_node *node = &nodes[i];
		bool is_token = node->roles & ROLE(TOKEN);

		if (node->first_line < lines.first || node->first_line > lines.last)
			continue;
		levels[i] = levels[node->parent] + 1;
		VEC_PUSH(rows, (struct tree_row){
				       .label = is_token ? syntax_excerpt(file->text, node->start,
									  node->end, arena)
							 : syntax_kind(language, node),
				       .depth = levels[i] - 1,
				       .line = node->first_line,
				       .is_token = is_token,
				       .differs = differs[i],
			       });
	}
	side->tree = arena_copy(arena, rows.items, rows.count, sizeof *rows.items);
	side->tree_row_count = rows.count;
	free(rows.items);
	free(differs);
	free(levels);
	free(nodes);
}

static struct view_side side_of(const struct churn *churn, const struct churn_unit *unit, bool old,
				struct arena *arena)
{
	struct line_span lines = old ? unit->old_lines : unit->new_lines;
	uint32_t index = old ? unit->old_file : unit->new_file, line_count;

	if (index == NO_INDEX || !lines.first)
		return (struct view_side){ 0 };

	const struct source_file *file = old ? &churn->files[index].old : &churn->files[index].new;
	struct view_side side = { .text = file->text,
				  .line_starts = line_starts_of(&line_count, file, arena),
				  .marks = marks_of(churn, unit, old, arena) };

	list_tree(&side, file, lines, arena);
	return side;
}

static uint32_t line_count_of(struct line_span lines)
{
	return lines.first ? lines.last - lines.first + 1 : 0;
}

/*
 * Puts each line that kept its order beside its new self. The lines between those are paired first
 * with first, second with second, and so on.
 */
static void align_lines(struct unit_view *view, const struct churn *churn,
			const struct churn_unit *unit, struct arena *arena)
{
	uint32_t old_count = line_count_of(unit->old_lines),
		 new_count = line_count_of(unit->new_lines);
	uint32_t *targets = arena_array(arena, old_count, sizeof *targets), old = 0, new = 0;
	bool *facing = arena_array(arena, old_count, sizeof *facing);
	struct line_pair *rows = arena_array(arena, old_count + new_count, sizeof *rows);

	for (uint32_t i = 0; i < old_count; i++) {
		struct line_move move =
			churn->files[unit->old_file].moves[unit->old_lines.first + i];
		uint32_t target = move.line - unit->new_lines.first;

		targets[i] = move.file == unit->new_file && target < new_count ? target : NO_INDEX;
	}
	mark_rising(facing, targets, old_count);
	for (uint32_t stop = 0; stop <= old_count; stop++) {
		if (stop < old_count && !facing[stop])
			continue;

		uint32_t new_stop = stop < old_count ? targets[stop] : new_count;

		while (old < stop || new < new_stop)
			rows[view->row_count++] = (struct line_pair){
				old < stop ? unit->old_lines.first + old++ : 0,
				new < new_stop ? unit->new_lines.first + new ++ : 0,
			};
		if (stop < old_count)
			rows[view->row_count++] =
				(struct line_pair){ unit->old_lines.first + old++,
						    unit->new_lines.first + new ++};
	}
	view->rows = rows;
}

struct unit_view churn_view(const struct churn *churn, size_t index, struct arena *arena)
{
	const struct churn_unit *unit = &churn->units[index];
	struct unit_view view = { .old = side_of(churn, unit, true, arena),
				  .new = side_of(churn, unit, false, arena) };

	align_lines(&view, churn, unit, arena);
	return view;
}
