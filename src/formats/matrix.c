/* Works out which way round a matrix is, and what its tests are called. */
#include "config.h"

#include "sooner/matrix.h"

#include "matrix_file.h"

#include <fnmatch.h>

/* Such as t1, TC_2, test_add or a.py::test_add. */
static bool is_test_name(const char *name)
{
	static const char *const forms[] = { "[Tt][0-9]*",     "[Tt][ _-][0-9]*",
					     "[Tt][Cc][0-9]*", "[Tt][Cc][ _-][0-9]*",
					     "*[Tt]est*",      "*TEST*" };

	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (fnmatch(forms[i], name, 0) == 0)
			return true;
	return false;
}

static bool all_name_tests(const struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (!is_test_name(names->items[i]))
			return false;
	return names->count > 0;
}

static bool all_are_known(const struct names *names, struct text_list known)
{
	size_t count = 0;

	for (size_t i = 0; i < known.count; i++)
		count += names_find(names, known.items[i]) != NO_INDEX;
	return count && count == names->count;
}

static enum test_axis axis_where(bool rows_fit, bool columns_fit)
{
	if (rows_fit == columns_fit)
		return TESTS_UNSTATED;
	return rows_fit ? TESTS_IN_ROWS : TESTS_IN_COLUMNS;
}

/* The strongest sign comes first. Names that are numbers, as 1 to 5, fit both ways by chance. */
static enum test_axis find_axis(const struct matrix_file *file, struct text_list known)
{
	const struct names *rows = &file->row_names, *columns = &file->column_names;
	bool has_numbers = known.count && is_digit(*known.items[0]);
	enum test_axis axis =
		has_numbers ? TESTS_UNSTATED
			    : axis_where(all_are_known(rows, known), all_are_known(columns, known));

	if (!axis)
		axis = axis_where(all_name_tests(rows), all_name_tests(columns));
	if (!axis && file->corner_says_test)
		axis = TESTS_IN_ROWS;
	return axis;
}

static int fail_axis(const struct matrix_file *file, struct error *err)
{
	bool is_named = file->row_names.count > 0;

	return fail(err, ERR_USAGE,
		    "the tests could be its %zu rows (%.80s, ...) or its %zu columns (%.80s, ...); "
		    "say which with --tests-in rows or --tests-in columns",
		    file->row_count, is_named ? file->row_names.items[0] : "1", file->column_count,
		    is_named ? file->column_names.items[0] : "1");
}

static int orient(struct matrix *out, struct matrix_file *file, enum test_axis axis,
		  struct text_list known, struct arena *arena, struct error *err)
{
	if (!file->row_count || !file->column_count)
		return fail(err, ERR_FORMAT,
			    "the matrix is empty; sooner-formats(5) has an example");
	if (file->has_row_per_test)
		axis = TESTS_IN_ROWS;
	if (!axis)
		axis = find_axis(file, known);
	if (!axis)
		return fail_axis(file, err);
	if (known.count > file->row_count && known.count <= file->row_count + file->blank_rows)
		file->row_count = known.count;
	out->items = sparse_finish(&file->cells, file->row_count, file->column_count, arena);
	file->cells = (struct sparse_builder){ 0 };
	if (axis == TESTS_IN_COLUMNS)
		out->items = sparse_transpose(&out->items, arena);

	const struct names *names = axis == TESTS_IN_ROWS ? &file->row_names : &file->column_names;
	size_t count = out->items.row_count;
	const char **tests = arena_array(arena, count, sizeof *tests);

	if (!names->count && known.count && known.count != count)
		return fail(
			err, ERR_FORMAT,
			"it has %zu test%s, and the other matrix has %zu; in lines of numbers, a "
			"test without any needs a blank line",
			count, plural(count), known.count);
	for (size_t i = 0; i < count; i++) {
		if (names->count)
			tests[i] = arena_strdup(arena, names->items[i]);
		else
			tests[i] =
				known.count ? known.items[i] : arena_format(arena, "t%zu", i + 1);
	}
	out->tests = (struct text_list){ tests, count };
	return 0;
}

int matrix_read(struct matrix *out, const char *path, enum test_axis axis, struct text_list known,
		struct arena *arena, struct error *err)
{
	struct matrix_file file = { 0 };
	struct source in;
	int rc = source_open(&in, path, NULL, err);

	if (rc == 0 && (rc = matrix_file_read(&file, &in, err)) == 0) {
		in.line = 0;
		rc = orient(out, &file, axis, known, arena, err);
	}
	if (rc < 0)
		source_locate_error(&in, err);
	source_close(&in);
	matrix_file_release(&file);
	return rc;
}
