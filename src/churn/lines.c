/* Finds lines in a text, and follows old lines to where they are now. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

uint32_t *line_starts_of(uint32_t *line_count, const struct source_file *source,
			 struct arena *arena)
{
	VEC(uint32_t) starts = { 0 };

	VEC_PUSH(starts, 0);
	for (size_t at = 0; source->path && at < source->length;) {
		const char *end = memchr(source->text + at, '\n', source->length - at);

		VEC_PUSH(starts, (uint32_t)at);
		at = end ? (size_t)(end - source->text) + 1 : source->length;
	}
	*line_count = (uint32_t)starts.count - 1;
	VEC_PUSH(starts, (uint32_t)source->length);

	uint32_t *kept = arena_copy(arena, starts.items, starts.count, sizeof *kept);

	free(starts.items);
	return kept;
}

struct byte_span line_bytes(const char *text, const uint32_t *starts, uint32_t line)
{
	struct byte_span span = { starts[line], starts[line + 1] };

	while (span.end > span.start && (unsigned char)text[span.end - 1] <= ' ')
		span.end--;
	return span;
}

void move_line(struct file_work *file, uint32_t old_line, struct line_move to)
{
	if (old_line > file->old.line_count)
		return;

	struct line_move *move = &file->moves[old_line];

	if (!move->line) {
		move->file = to.file;
		move->line = to.line;
	}
	move->changed |= to.changed;
}

void move_tree(struct file_work *file, const struct syntax_node *old, const struct syntax_node *new,
	       uint32_t new_file)
{
	for (uint32_t i = 0; i < old->size; i++)
		move_line(file, old[i].first_line,
			  (struct line_move){ new_file, new[i].first_line, false });
	for (uint32_t i = old->size; i-- > 0;)
		move_line(file, old[i].last_line,
			  (struct line_move){ new_file, new[i].last_line, false });
}

static struct byte_span unindented(const struct file_side *side, uint32_t line)
{
	struct byte_span span = line_bytes(side->source.text, side->line_starts, line);

	while (span.start < span.end && (unsigned char)side->source.text[span.start] <= ' ')
		span.start++;
	return span;
}

static bool lines_equal(const struct file_side *old, uint32_t old_line, const struct file_side *new,
			uint32_t new_line)
{
	struct byte_span a = unindented(old, old_line), b = unindented(new, new_line);

	return a.end - a.start == b.end - b.start &&
	       memcmp(old->source.text + a.start, new->source.text + b.start, a.end - a.start) == 0;
}

void move_remaining_lines(struct file_work *file, const struct churn_work *work)
{
	struct line_move last = { .file = file->old.file };

	for (uint32_t line = 1; line <= file->old.line_count; line++) {
		const struct file_side *new = &work->files[last.file].new;
		struct line_move *move = &file->moves[line];

		if (!move->line && !move->changed &&
		    last.line < new->line_count &&lines_equal(&file->old, line, new, last.line + 1))
			*move = (struct line_move){ last.file, last.line + 1, false };
		if (move->line)
			last = *move;
	}
}
