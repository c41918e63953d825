/* Lays a unit out in rows: side by side, one above the other, and as two trees. */
#include "config.h"

#include "view.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static uint32_t line_at(const struct reading *reading, size_t place, size_t side)
{
	return side == SIDE_OLD ? reading->view.rows[place].old : reading->view.rows[place].new;
}

/* For each line of the old or new side, from first_line on: its place (unit_view row). */
struct line_places {
	const struct view_side *side;
	uint32_t first_line;
	VEC(uint32_t) of_line;
};

static struct line_places places_of(const struct reading *reading, size_t side)
{
	struct line_places places = { .side = reading_side(reading, side) };

	for (uint32_t place = 0; place < reading->view.row_count; place++) {
		uint32_t line = line_at(reading, place, side);

		if (!places.first_line)
			places.first_line = line;
		if (line)
			VEC_PUSH(places.of_line, place);
	}
	return places;
}

/* The place of an edit's first mark, or else of its first line; NO_INDEX if not on this side. */
static uint32_t place_of(const struct line_places *places, struct line_span lines,
			 struct byte_spans marks)
{
	uint32_t line = lines.first, end = places->first_line + (uint32_t)places->of_line.count;

	if (line < places->first_line || line >= end)
		return NO_INDEX;
	while (marks.count && line + 1 < end &&
	       places->side->line_starts[line + 1] <= marks.items->start)
		line++;
	return places->of_line.items[line - places->first_line];
}

static void place_edits(struct reading *reading, const struct churn *churn)
{
	const struct churn_unit *unit = &churn->units[reading->unit];
	struct line_places old = places_of(reading, SIDE_OLD), new = places_of(reading, SIDE_NEW);
	struct sparse_builder edits = { 0 };

	for (size_t i = 0; reading->view.row_count && i < unit->edit_count; i++) {
		const struct churn_edit *edit = &churn->edits[unit->first_edit + i];
		uint32_t in_old = place_of(&old, edit->old_lines, edit->old_marks);
		uint32_t in_new = place_of(&new, edit->new_lines, edit->new_marks);
		uint32_t place = MIN(in_old, in_new);

		if (!edit->old_marks.count != !edit->new_marks.count)
			place = edit->old_marks.count ? in_old : in_new;
		sparse_add(&edits, place == NO_INDEX ? 0 : place, (uint32_t)(unit->first_edit + i));
	}
	reading->edits =
		sparse_finish(&edits, reading->view.row_count, churn->edit_count, &reading->arena);
	free(old.of_line.items);
	free(new.of_line.items);
}

static bool lines_differ(const struct unit_view *view, struct line_pair lines)
{
	if (!lines.old || !lines.new)
		return true;

	struct source_line old = source_line_of(&view->old, lines.old);
	struct source_line new = source_line_of(&view->new, lines.new);

	return old.marks.count || new.marks.count || !source_lines_equal(old, new);
}

static void lay_beside(struct reading *reading)
{
	for (uint32_t place = 0; place < reading->view.row_count; place++) {
		struct line_pair lines = reading->view.rows[place];

		VEC_PUSH(reading->layouts[FORM_BESIDE].rows,
			 (struct diff_row){ .at = { lines.old, lines.new },
					    .place = place,
					    .differs = lines_differ(&reading->view, lines),
					    .has_edits =
						    sparse_row_size(&reading->edits, place) > 0 });
	}
}

/* As in a patch, a run of old lines comes before the new lines that replace it. */
static void stack_run(struct diff_layout *layout, const struct diff_row *run, size_t count)
{
	for (size_t side = 0; side < SIDE_COUNT; side++) {
		for (size_t i = 0; i < count; i++) {
			struct diff_row row = run[i];

			row.at[!side] = 0;
			row.has_edits &= side == SIDE_NEW || !run[i].at[SIDE_NEW];
			if (row.at[side])
				VEC_PUSH(layout->rows, row);
		}
	}
}

static void lay_stacked(struct reading *reading)
{
	const struct diff_row *rows = reading->layouts[FORM_BESIDE].rows.items;
	struct diff_layout *layout = &reading->layouts[FORM_STACKED];

	for (size_t first = 0, end = 0; first < reading->view.row_count; first = end) {
		while (end < reading->view.row_count && rows[end].differs)
			end++;
		if (end > first)
			stack_run(layout, rows + first, end - first);
		else
			VEC_PUSH(layout->rows, rows[end++]);
	}
}

/* Some rows of a tree. */
struct tree_row_span {
	const struct tree_row *tree;
	uint32_t first, end;
};

static bool end_alike(const struct tree_row_span *old, const struct tree_row_span *new,
		      uint32_t from_end)
{
	return from_end < MIN(old->end - old->first, new->end - new->first) &&
	       strcmp(old->tree[old->end - 1 - from_end].label,
		      new->tree[new->end - 1 - from_end].label) == 0;
}

/*
 * Pairs up the tree nodes of an old and a new line, one pair to a row. Trailing nodes with equal
 * labels are aligned from the end, and the others from the start.
 */
static void face_nodes(struct diff_layout *layout, struct tree_row_span *sides, uint32_t place)
{
	uint32_t count = 0, tail = 0;

	for (size_t side = 0; side < SIDE_COUNT; side++)
		count = MAX(count, sides[side].end - sides[side].first);
	while (end_alike(&sides[SIDE_OLD], &sides[SIDE_NEW], tail))
		tail++;
	for (uint32_t i = 0; i < count; i++) {
		struct diff_row row = { .place = place };

		for (size_t side = 0; side < SIDE_COUNT; side++) {
			struct tree_row_span *nodes = &sides[side];

			if (count - i > tail && nodes->first + tail == nodes->end)
				continue;
			row.differs |= nodes->tree[nodes->first].differs &&
				       nodes->tree[nodes->first].is_token;
			row.at[side] = ++nodes->first;
		}
		VEC_PUSH(layout->rows, row);
	}
}

/* Edits are noted at their first token that differs, or else at their line's first node. */
static void note_edits(struct diff_layout *layout, size_t first)
{
	size_t row = first;

	while (row < layout->rows.count && !layout->rows.items[row].differs)
		row++;
	if (first < layout->rows.count)
		layout->rows.items[row < layout->rows.count ? row : first].has_edits = true;
}

static void lay_trees(struct reading *reading)
{
	struct diff_layout *layout = &reading->layouts[FORM_TREES];
	struct tree_row_span sides[] = { { .tree = reading->view.old.tree },
					 { .tree = reading->view.new.tree } };

	for (uint32_t place = 0; place < reading->view.row_count; place++) {
		size_t first = layout->rows.count;

		for (size_t side = 0; side < SIDE_COUNT; side++)
			while (sides[side].end < reading_side(reading, side)->tree_row_count &&
			       sides[side].tree[sides[side].end].line <=
				       line_at(reading, place, side))
				sides[side].end++;
		face_nodes(layout, sides, place);
		if (sparse_row_size(&reading->edits, place))
			note_edits(layout, first);
	}
}

static int common_indent(const struct reading *reading)
{
	int least = INT_MAX;

	for (size_t place = 0; least > 0 && place < reading->view.row_count; place++) {
		for (size_t side = 0; side < SIDE_COUNT; side++) {
			uint32_t line = line_at(reading, place, side);
			int indent = line ? source_line_indent(source_line_of(
						    reading_side(reading, side), line))
					  : -1;

			least = indent < 0 ? least : MIN(least, indent);
		}
	}
	return least == INT_MAX ? 0 : least;
}

void reading_lay_out(struct reading *reading, const struct churn *churn)
{
	reading->view = churn_view(churn, reading->unit, &reading->arena);
	reading->indent_cols = common_indent(reading);
	place_edits(reading, churn);
	lay_beside(reading);
	lay_stacked(reading);
	lay_trees(reading);
	for (struct diff_layout *layout = reading->layouts; layout < reading->layouts + FORM_COUNT;
	     layout++) {
		size_t row = 0;

		while (row < layout->rows.count && !layout->rows.items[row].has_edits)
			row++;
		layout->list.count = layout->rows.count;
		layout->list.cursor = row < layout->rows.count ? row : 0;
	}
}
