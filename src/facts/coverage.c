/* Gathers the lines that each test ran, and packs them into groups of lines. */
#include "config.h"

#include "sooner/facts.h"

#include <stdlib.h>
#include <string.h>

/*
 * The index of the test's row, or the row count if it has none. Most reports list tests in rising
 * order, so the map from test to row is only built once one comes out of order.
 */
static size_t row_number(struct line_hits *hits, uint32_t test)
{
	size_t count = hits->rows.count;

	if (hits->row_of_test.count == 0) {
		if (count == 0 || test > hits->rows.items[count - 1].test)
			return count;
		if (test == hits->rows.items[count - 1].test)
			return count - 1;
		for (uint32_t r = 0; r < count; r++)
			*index_map_slot(&hits->row_of_test, hits->rows.items[r].test) = r;
	}

	uint32_t *row = index_map_slot(&hits->row_of_test, test);

	if (*row == NO_INDEX)
		*row = (uint32_t)count;
	return *row;
}

struct hit_row *line_hits_row(struct line_hits *hits, uint32_t test)
{
	size_t row = row_number(hits, test);

	if (row == hits->rows.count)
		VEC_PUSH(hits->rows, (struct hit_row){ .test = test });
	return &hits->rows.items[row];
}

size_t line_hits_add(struct line_hits *hits, uint32_t test, const uint32_t *lines, size_t count)
{
	uint32_t highest = 0;

	if (count == 0)
		return 0;
	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, lines[i]);

	struct hit_row *row = line_hits_row(hits, test);
	size_t old_words = row->word_count, needed = bits_words((size_t)highest + 1);

	if (needed > old_words) {
		const uint64_t *old = row->lines;

		row->word_count = MAX(needed, old_words * 2);
		row->lines = arena_array(&hits->arena, row->word_count, sizeof *row->lines);
		if (old_words)
			memcpy(row->lines, old, old_words * sizeof *old);
	}
	for (size_t i = 0; i < count; i++)
		bits_set(row->lines, lines[i]);
	return (old_words ? 0 : sizeof *row) +
	       (needed > old_words ? row->word_count * sizeof *row->lines : 0);
}

void line_hits_weigh(struct line_hits *hits, uint32_t line, uint32_t instructions)
{
	VEC_RESERVE(hits->instructions, (size_t)line + 1);
	hits->instructions.count = MAX(hits->instructions.count, (size_t)line + 1);
	hits->instructions.items[line] = MAX(hits->instructions.items[line], instructions);
}

void line_hits_release(struct line_hits *hits)
{
	arena_release(&hits->arena);
	free(hits->rows.items);
	free(hits->instructions.items);
	index_map_release(&hits->row_of_test);
	*hits = (struct line_hits){ 0 };
}

static size_t count_lines(const struct line_hits *hits)
{
	size_t count = 0;

	for (size_t r = 0; r < hits->rows.count; r++) {
		const struct hit_row *row = &hits->rows.items[r];
		size_t words = row->word_count;

		while (words && !row->lines[words - 1])
			words--;
		if (words)
			count = MAX(count,
				    words * 64 - (size_t)__builtin_clzll(row->lines[words - 1]));
	}
	return count;
}

/* For each line, the sum of a random 64-bit number for every row that holds it. */
static uint64_t *line_signatures(const struct line_hits *hits, size_t line_count)
{
	uint64_t *signature = xcalloc(line_count, sizeof *signature);

	for (size_t r = 0; r < hits->rows.count; r++) {
		const struct hit_row *row = &hits->rows.items[r];
		uint64_t mark = hash_combine(r, 1);

		for (size_t w = 0; w < row->word_count; w++)
			for (uint64_t rest = row->lines[w]; rest; rest &= rest - 1)
				signature[w * 64 + (size_t)__builtin_ctzll(rest)] += mark;
	}
	return signature;
}

/* Fills group_of_line, marks each group's first line in leaders, and returns the group count. */
static size_t group_lines(uint32_t *group_of_line, uint64_t *first_lines,
			  const struct line_hits *hits, size_t line_count)
{
	uint64_t *signature = line_signatures(hits, line_count);
	struct index_map groups = { 0 };
	uint32_t group_count = 0;

	for (size_t line = 0; line < line_count; line++) {
		uint32_t *group = signature[line] ? index_map_slot(&groups, signature[line]) : NULL;

		if (group && *group == NO_INDEX) {
			*group = group_count++;
			bits_set(first_lines, line);
		}
		group_of_line[line] = group ? *group : NO_INDEX;
	}
	index_map_release(&groups);
	free(signature);
	return group_count;
}

struct file_coverage coverage_pack(const struct line_hits *hits, const char *path,
				   struct arena *arena)
{
	size_t line_count = count_lines(hits), line_words = bits_words(line_count);
	uint32_t *group_of_line = arena_array(arena, line_count, sizeof *group_of_line);
	uint64_t *first_lines = xcalloc(line_words, sizeof *first_lines);
	size_t group_count = group_lines(group_of_line, first_lines, hits, line_count);
	size_t row_words = bits_words(group_count), row_count = hits->rows.count;
	uint32_t *row_test = arena_array(arena, row_count, sizeof *row_test), *instructions = NULL;
	uint64_t *rows = arena_array(arena, row_count * row_words, sizeof *rows);

	for (size_t r = 0; r < row_count; r++) {
		const struct hit_row *row = &hits->rows.items[r];

		row_test[r] = row->test;
		for (size_t w = 0; w < MIN(row->word_count, line_words); w++)
			for (uint64_t rest = row->lines[w] & first_lines[w]; rest; rest &= rest - 1)
				bits_set(rows + r * row_words,
					 group_of_line[w * 64 + (size_t)__builtin_ctzll(rest)]);
	}
	free(first_lines);
	if (hits->instructions.count) {
		instructions = arena_array(arena, line_count, sizeof *instructions);
		memcpy(instructions, hits->instructions.items,
		       MIN(line_count, hits->instructions.count) * sizeof *instructions);
	}
	return (struct file_coverage){
		.path = arena_strdup(arena, path),
		.line_count = line_count,
		.group_count = group_count,
		.row_count = row_count,
		.row_words = row_words,
		.group_of_line = group_of_line,
		.instructions = instructions,
		.row_test = row_test,
		.rows = rows,
	};
}

size_t coverage_row_lines(uint32_t *lines, const struct file_coverage *file, size_t row)
{
	const uint64_t *groups = coverage_row(file, row);
	size_t count = 0;

	for (size_t line = 0; line < file->line_count; line++) {
		uint32_t group = file->group_of_line[line];

		if (group == NO_INDEX)
			continue;
		/* Written either way: a branch on the bit is mispredicted too often. */
		lines[count] = (uint32_t)line;
		count += bits_has(groups, group);
	}
	return count;
}
