/* Builds and transposes sparse matrices. */
#include "config.h"

#include "sooner/facts.h"

#include <stdlib.h>

void sparse_add(struct sparse_builder *builder, uint32_t row, uint32_t column)
{
	VEC_PUSH(builder->cells, (struct cell){ row, column });
}

/*
 * The middle step of a counting sort. Row r's size is in start[r + 2], so the running sum leaves
 * its start in start[r + 1]. Filling the row advances that entry to the start of row r + 1.
 */
static void sum_sizes(size_t *start, size_t row_count)
{
	for (size_t row = 0; row < row_count; row++)
		start[row + 2] += start[row + 1];
}

struct sparse_matrix sparse_finish(struct sparse_builder *builder, size_t row_count,
				   size_t column_count, struct arena *arena)
{
	const struct cell *cells = builder->cells.items;
	size_t *start = arena_array(arena, row_count + 2, sizeof *start);
	uint32_t *items = arena_array(arena, builder->cells.count, sizeof *items);

	for (size_t i = 0; i < builder->cells.count; i++)
		start[cells[i].row + 2]++;
	sum_sizes(start, row_count);
	for (size_t i = 0; i < builder->cells.count; i++)
		items[start[cells[i].row + 1]++] = cells[i].column;
	free(builder->cells.items);
	*builder = (struct sparse_builder){ 0 };
	return (struct sparse_matrix){ row_count, column_count, start, items };
}

struct sparse_matrix sparse_transpose(const struct sparse_matrix *matrix, struct arena *arena)
{
	size_t cell_count = matrix->row_count ? matrix->start[matrix->row_count] : 0;
	size_t *start = arena_array(arena, matrix->column_count + 2, sizeof *start);
	uint32_t *items = arena_array(arena, cell_count, sizeof *items);

	for (size_t i = 0; i < cell_count; i++)
		start[matrix->items[i] + 2]++;
	sum_sizes(start, matrix->column_count);
	for (size_t row = 0; row < matrix->row_count; row++)
		for (size_t i = matrix->start[row]; i < matrix->start[row + 1]; i++)
			items[start[matrix->items[i] + 1]++] = (uint32_t)row;
	return (struct sparse_matrix){ matrix->column_count, matrix->row_count, start, items };
}
