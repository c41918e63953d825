/* Finds the tests that ran given lines of a file, for many units or edits in one pass. */
#include "config.h"

#include "load.h"

#include <stdlib.h>

void probe_add(struct probe *probe, uint32_t target, uint32_t line)
{
	uint32_t group = coverage_group(probe->file, line);
	size_t count = probe->group_targets.cells.count;
	const struct cell *last = count ? &probe->group_targets.cells.items[count - 1] : NULL;

	if (group != NO_INDEX && !(last && last->row == group && last->column == target))
		sparse_add(&probe->group_targets, group, target);
}

void probe_finish(struct sparse_builder *out, struct probe *probe, size_t target_count)
{
	const struct file_coverage *file = probe->file;
	uint32_t lowest = NO_INDEX, highest = 0;
	struct arena arena = { 0 };
	uint64_t *probed = arena_array(&arena, file->row_words, sizeof *probed);

	for (size_t i = 0; i < probe->group_targets.cells.count; i++) {
		struct cell cell = probe->group_targets.cells.items[i];

		bits_set(probed, cell.row);
		lowest = MIN(lowest, cell.column);
		highest = MAX(highest, cell.column);
	}

	struct sparse_matrix targets =
		sparse_finish(&probe->group_targets, file->group_count, target_count, &arena);
	size_t row_count = lowest == NO_INDEX ? 0 : file->row_count;
	/* For each target, one more than the last row that was credited with it. */
	uint32_t *credited =
		arena_array(&arena, row_count ? highest - lowest + 1 : 0, sizeof *credited);

	for (uint32_t row = 0; row < row_count; row++) {
		const uint64_t *groups = coverage_row(file, row);

		for (size_t w = 0; file->row_test[row] != NO_INDEX && w < file->row_words; w++) {
			for (uint64_t rest = groups[w] & probed[w]; rest; rest &= rest - 1) {
				size_t group = w * 64 + (size_t)__builtin_ctzll(rest);

				for (size_t i = targets.start[group]; i < targets.start[group + 1];
				     i++) {
					uint32_t target = targets.items[i];

					if (credited[target - lowest] <= row)
						sparse_add(out, target, file->row_test[row]);
					credited[target - lowest] = row + 1;
				}
			}
		}
	}
	arena_release(&arena);
}
