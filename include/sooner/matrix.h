/* Plain coverage and fault matrices, which stand for a project that has no repository. */
#ifndef SOONER_MATRIX_H
#define SOONER_MATRIX_H

#include "sooner/facts.h"
#include "sooner/settings.h"

#include <string.h>

/*
 * The database keeps a matrix as the coverage of one file, whose lines are the matrix's items, and
 * a listing of its tests. These words take the place of the commit and of the file's path.
 */
#define COVERAGE_MATRIX_ID "matrix"
#define FAULT_MATRIX_ID "faults"

static inline bool matrix_is_id(const char *commit)
{
	return strcmp(commit, COVERAGE_MATRIX_ID) == 0 || strcmp(commit, FAULT_MATRIX_ID) == 0;
}

enum test_axis { TESTS_UNSTATED, TESTS_IN_ROWS, TESTS_IN_COLUMNS };

/* An item is what a test covers, or a fault that it finds. */
struct matrix {
	struct text_list tests;
	struct sparse_matrix items; /* a row for each test */
};

/*
 * known are the tests of the other matrix, if there is one. They tell which way round a table is,
 * and name the tests of a file that names none. out lives in the arena.
 */
int matrix_read(struct matrix *out, const char *path, enum test_axis axis, struct text_list known,
		struct arena *arena, struct error *err);

#endif
