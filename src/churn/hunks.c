/* Compares a file by its lines, where syntax cannot be used. Blank lines are left out. */
#include "config.h"

#include "internal.h"

struct text_lines {
	const struct file_side *side;
	uint32_t *numbers;
	uint64_t *hashes;
	uint32_t count;
};

static struct text_lines text_lines_of(const struct file_side *side, struct arena *arena)
{
	struct text_lines lines = { side, arena_array(arena, side->line_count, sizeof(uint32_t)),
				    arena_array(arena, side->line_count, sizeof(uint64_t)), 0 };

	for (uint32_t line = 1; line <= side->line_count; line++) {
		struct byte_span span = line_bytes(side->source.text, side->line_starts, line);

		if (span.end == span.start)
			continue;
		lines.numbers[lines.count] = line;
		lines.hashes[lines.count++] =
			hash_bytes(side->source.text + span.start, span.end - span.start, 0);
	}
	return lines;
}

static struct line_span span_of(const struct text_lines *lines, uint32_t begin, uint32_t end)
{
	if (begin == end)
		return (struct line_span){ 0 };
	return (struct line_span){ lines->numbers[begin], lines->numbers[end - 1] };
}

static struct byte_spans mark_lines(struct buffer *words, const struct text_lines *lines,
				    uint32_t begin, uint32_t end, struct arena *arena)
{
	struct byte_span *marks = arena_array(arena, end - begin, sizeof *marks);
	const struct file_side *side = lines->side;

	for (uint32_t i = begin; i < end; i++) {
		marks[i - begin] =
			line_bytes(side->source.text, side->line_starts, lines->numbers[i]);
		add_words(words, side->source.text, marks[i - begin]);
	}
	return (struct byte_spans){ marks, end - begin };
}

static struct pending_edit hunk_edit(struct file_work *file, const struct text_lines *old,
				     const struct text_lines *new, struct pairing_gap gap)
{
	bool inserted = gap.old_begin == gap.old_end;
	uint32_t first_probe = gap.old_begin - (inserted && gap.old_begin);
	uint32_t probe_count = MIN(gap.old_end + inserted, old->count) - first_probe;
	struct buffer words = { 0 };
	struct churn_edit edit = {
		.kind = inserted		       ? "inserted"
			: gap.new_begin == gap.new_end ? "removed"
						       : "modified",
		.what = "lines",
		.old_lines = span_of(old, gap.old_begin, gap.old_end),
		.new_lines = span_of(new, gap.new_begin, gap.new_end),
		.probes = arena_copy(&file->kept, old->numbers + first_probe, probe_count,
				     sizeof(uint32_t)),
		.probe_count = probe_count,
	};

	edit.old_marks = mark_lines(&words, old, gap.old_begin, gap.old_end, &file->kept);
	edit.new_marks = mark_lines(&words, new, gap.new_begin, gap.new_end, &file->kept);
	edit.changed_words = edit.statement_words = buffer_finish(&words, &file->kept);
	return (struct pending_edit){ .shown = edit,
				      .cost = { .weight = WEIGHT_STATEMENT, .base = 1 } };
}

static uint32_t outline_index_of(const struct outline *outline, const struct churn_edit *edit)
{
	for (size_t i = 0; i < edit->probe_count; i++)
		if (sparse_row_size(&outline->line_units, edit->probes[i]))
			return *sparse_row(&outline->line_units, edit->probes[i]);
	return NO_INDEX;
}

static void add_hunk(struct file_work *file, struct pending_edit edit)
{
	struct line_span lines =
		edit.shown.old_lines.first ? edit.shown.old_lines : edit.shown.new_lines;
	struct churn_unit unit = {
		.name = lines.first == lines.last
				? arena_format(&file->kept, "line %u", lines.first)
				: arena_format(&file->kept, "lines %u-%u", lines.first, lines.last),
		.kind = UNIT_HUNK,
		.status = UNIT_CHANGED,
		.old_file = file->old.source.path ? file->old.file : NO_INDEX,
		.new_file = file->new.source.path ? file->new.file : NO_INDEX,
		.outline_index = outline_index_of(&file->file->outline, &edit.shown),
		.old_lines = edit.shown.old_lines,
		.new_lines = edit.shown.new_lines,
		.probes = edit.shown.probes,
		.probe_count = edit.shown.probe_count,
		.edit_count = 1,
	};

	if (unit.old_file == NO_INDEX || unit.new_file == NO_INDEX) {
		unit.status = unit.old_file == NO_INDEX ? UNIT_ADDED : UNIT_DELETED;
		edit.shown.kind = unit.old_file == NO_INDEX ? "added" : "deleted";
		edit.cost.weight = WEIGHT_COUNT;
	}
	VEC_PUSH(file->findings,
		 (struct unit_finding){ unit, arena_copy(&file->scratch, &edit, 1, sizeof edit) });
}

void compare_by_hunks(struct file_work *file)
{
	struct text_lines old = text_lines_of(&file->old, &file->scratch);
	struct text_lines new = text_lines_of(&file->new, &file->scratch);
	struct pairing pairing = pairing_new(old.count, new.count, &file->scratch);

	pairing_by_key(&pairing, pairing_whole(&pairing), old.hashes, new.hashes);
	for (uint32_t i = 0; i < old.count; i++)
		if (pairing.new_of[i] != NO_INDEX)
			move_line(file, old.numbers[i],
				  (struct line_move){ file->new.file,
						      new.numbers[pairing.new_of[i]], false });
	for (struct pairing_gap gap = { 0 }; pairing_next_gap(&pairing, &gap);) {
		add_hunk(file, hunk_edit(file, &old, &new, gap));
		for (uint32_t i = gap.old_begin, j = gap.new_begin; i < gap.old_end; i++, j++)
			move_line(file, old.numbers[i],
				  (struct line_move){ file->new.file,
						      j < gap.new_end ? new.numbers[j] : 0, true });
	}
}

static struct text_lines text_lines_in(struct file_side *side, const struct source_file *source,
				       struct arena *arena)
{
	side->source = *source;
	side->line_starts = line_starts_of(&side->line_count, source, arena);
	return text_lines_of(side, arena);
}

/* A line may be rewritten, or up to two may come or go. More could be a function that moves. */
static bool is_small(struct pairing_gap gap)
{
	uint32_t old = gap.old_end - gap.old_begin, new = gap.new_end - gap.new_begin;

	return (old == new || !old || !new) && MAX(old, new) <= 2;
}

bool line_diff_of(struct line_diff *out, const struct file_change *change, struct arena *arena)
{
	struct file_side sides[2] = { 0 };
	struct arena scratch = { 0 };
	struct text_lines old = text_lines_in(&sides[0], &change->old, &scratch);
	struct text_lines new = text_lines_in(&sides[1], &change->new, &scratch);
	struct pairing pairing = pairing_new(old.count, new.count, &scratch);
	size_t gap_count = 0;
	bool are_small = true, has_removal = false, has_insertion = false;

	pairing_by_key(&pairing, pairing_whole(&pairing), old.hashes, new.hashes);
	for (struct pairing_gap gap = { 0 }; pairing_next_gap(&pairing, &gap); gap_count++) {
		are_small &= is_small(gap);
		has_removal |= gap.new_begin == gap.new_end;
		has_insertion |= gap.old_begin == gap.old_end;
	}
	if (!are_small || (has_removal && has_insertion)) {
		arena_release(&scratch);
		return false;
	}
	*out = (struct line_diff){ arena_array(arena, sides[0].line_count + 1, sizeof *out->moves),
				   arena_array(arena, gap_count, sizeof *out->edited),
				   sides[0].line_count + 1, 0 };
	for (uint32_t i = 0; i < old.count; i++)
		if (pairing.new_of[i] != NO_INDEX)
			out->moves[old.numbers[i]].line = new.numbers[pairing.new_of[i]];
	for (struct pairing_gap gap = { 0 }; pairing_next_gap(&pairing, &gap);) {
		if (gap.new_begin == gap.new_end)
			continue;
		out->edited[out->edited_count++] = span_of(&new, gap.new_begin, gap.new_end);
		for (uint32_t i = gap.old_begin, j = gap.new_begin; i < gap.old_end; i++, j++)
			out->moves[old.numbers[i]] = (struct line_move){ 0, new.numbers[j], true };
	}
	arena_release(&scratch);
	return true;
}
