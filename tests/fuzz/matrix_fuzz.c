/* A libFuzzer target for the reader of coverage and fault matrices. See ./run. */
#include "config.h"

#include "sooner/matrix.h"

#include <assert.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct matrix *matrix)
{
	assert(matrix->items.row_count == matrix->tests.count);
	for (size_t test = 0; test < matrix->tests.count; test++) {
		assert(*matrix->tests.items[test]);
		for (size_t i = 0; i < sparse_row_size(&matrix->items, test); i++)
			assert(sparse_row(&matrix->items, test)[i] < matrix->items.column_count);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const known[] = { "A", "B" };
	char *path = share_path("fuzzed.matrix");
	struct arena arena = { 0 };
	struct error err = { 0 };

	if (file_write(path, data, size, &err) < 0)
		abort();
	for (enum test_axis axis = TESTS_UNSTATED; axis <= TESTS_IN_COLUMNS; axis++) {
		for (size_t count = 0; count <= COUNT_OF(known); count += COUNT_OF(known)) {
			struct matrix matrix;

			if (matrix_read(&matrix, path, axis, (struct text_list){ known, count },
					&arena, &err) == 0)
				check(&matrix);
			else
				assert(err.kind && *err.text);
		}
	}
	arena_release(&arena);
	free(path);
	return 0;
}
