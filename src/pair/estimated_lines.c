/* Joins estimated reach to the coverage in the lines that curves count. */
#include "config.h"

#include "load.h"

#include <stdlib.h>

/* One file, while its measured and estimated tests are put together. */
struct joined_file {
	const struct file_coverage *measured; /* NULL if it has no coverage */
	struct line_hits hits;
	/* Code of which no line was seen to run has one line in hits, which stands for all. */
	VEC(const struct estimated_code *) unseen;
	VEC(uint32_t) lines;
};

static void add_measured(struct joined_file *file)
{
	const struct file_coverage *measured = file->measured;

	VEC_RESERVE(file->lines, measured->line_count);
	for (size_t row = 0; row < measured->row_count; row++)
		line_hits_add(&file->hits, measured->row_test[row], file->lines.items,
			      coverage_row_lines(file->lines.items, measured, row));
}

static void add_code(struct joined_file *file, const struct load *load, uint32_t index)
{
	const struct estimated_code *code = &load->code[index];

	file->lines.count = 0;
	for (uint32_t line = code->body_line; file->measured && line <= code->lines.last; line++)
		if (coverage_group(file->measured, line) != NO_INDEX)
			VEC_PUSH(file->lines, line);
	if (!file->lines.count) {
		VEC_PUSH(file->lines, code->body_line);
		VEC_PUSH(file->unseen, code);
	}
	for (size_t i = 0; i < sparse_row_size(&load->code_tests, index); i++)
		line_hits_add(&file->hits, sparse_row(&load->code_tests, index)[i],
			      file->lines.items, file->lines.count);
}

/* Spreads what a measured group is worth evenly over its lines, which may now be in several. */
static void carry_values(double *values, const struct file_coverage *joined,
			 const struct file_coverage *measured, const double *measured_values)
{
	uint32_t *sizes = xcalloc(measured->group_count, sizeof *sizes);

	for (size_t line = 0; line < measured->line_count; line++)
		if (coverage_group(measured, line) != NO_INDEX)
			sizes[coverage_group(measured, line)]++;
	for (size_t line = 0; line < measured->line_count; line++) {
		uint32_t group = coverage_group(measured, line);

		if (group != NO_INDEX && coverage_group(joined, line) != NO_INDEX)
			values[coverage_group(joined, line)] +=
				measured_values[group] / sizes[group];
	}
	free(sizes);
}

/* What the pair's curves will count: all lines and changed lines, under each weighting. */
enum { CURVE_VALUES = 4 };

struct joined_lines {
	struct load *load;
	struct line_values *kept[CURVE_VALUES];
	struct file_coverage *files;
	const double **values[CURVE_VALUES];
};

static void set_values(struct joined_lines *joined, size_t index, const struct joined_file *file)
{
	const struct pair *pair = joined->load->pair;
	const struct file_coverage *packed = &joined->files[index];

	for (size_t kind = 0; kind < CURVE_VALUES; kind++) {
		bool counts_all = kind < CURVE_VALUES / 2;
		double *values =
			arena_array(joined->load->arena, packed->group_count, sizeof *values);

		if (counts_all && pair->depth != PAIR_WHOLE)
			continue;
		if (file->measured && joined->values[kind][index])
			carry_values(values, packed, file->measured, joined->values[kind][index]);
		for (size_t i = 0; i < file->unseen.count; i++) {
			const struct estimated_code *code = file->unseen.items[i];
			uint32_t group = coverage_group(packed, code->body_line);

			if (group != NO_INDEX && (counts_all || code->is_churned))
				values[group] += code->lines.last - code->body_line + 1;
		}
		joined->values[kind][index] = values;
	}
}

static void join_file(struct joined_lines *joined, size_t index, const char *path,
		      const struct sparse_matrix *file_code)
{
	const struct pair_coverage *coverage = &joined->load->pair->coverage;
	struct joined_file file = { .measured = index < coverage->file_count
							? &coverage->files[index]
							: NULL };

	if (file.measured)
		add_measured(&file);
	for (size_t i = 0; i < sparse_row_size(file_code, index); i++)
		add_code(&file, joined->load, sparse_row(file_code, index)[i]);
	joined->files[index] = coverage_pack(&file.hits, path, joined->load->arena);
	set_values(joined, index, &file);
	line_hits_release(&file.hits);
	free(file.unseen.items);
	free(file.lines.items);
}

void load_estimated_lines(struct load *load)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct pair_internals *internals = load->pair->internals;
	struct joined_lines joined = { load,
				       { &internals->all_lines[0], &internals->all_lines[1],
					 &internals->changed_lines[0],
					 &internals->changed_lines[1] } };
	struct sparse_builder cells = { 0 };
	struct names paths = { 0 };

	for (size_t f = 0; f < coverage->file_count; f++)
		names_add(&paths, coverage->files[f].path);
	for (uint32_t code = 0; code < load->code_tests.row_count; code++)
		if (sparse_row_size(&load->code_tests, code))
			sparse_add(&cells, names_add(&paths, load->code[code].path), code);

	struct sparse_matrix file_code =
		sparse_finish(&cells, paths.count, load->code_tests.row_count, &load->scratch);

	joined.files = arena_array(load->arena, paths.count, sizeof *joined.files);
	for (size_t f = 0; f < coverage->file_count; f++)
		joined.files[f] = coverage->files[f];
	for (size_t kind = 0; kind < CURVE_VALUES; kind++) {
		joined.values[kind] = arena_array(load->arena, paths.count, sizeof(double *));
		for (size_t f = 0; f < coverage->file_count; f++)
			joined.values[kind][f] = joined.kept[kind]->group_value[f];
		*joined.kept[kind] =
			(struct line_values){ joined.files, paths.count, joined.values[kind] };
	}
	for (size_t f = 0; f < paths.count; f++)
		if (sparse_row_size(&file_code, f))
			join_file(&joined, f, paths.items[f], &file_code);
	names_release(&paths);
}
