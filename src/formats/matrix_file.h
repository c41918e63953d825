/* A matrix as its file has it, before it is known which way round it is. */
#ifndef FORMATS_MATRIX_FILE_H
#define FORMATS_MATRIX_FILE_H

#include "reading.h"

struct matrix_file {
	struct sparse_builder cells;
	size_t row_count, column_count;
	struct names row_names, column_names; /* empty without headers */
	bool corner_says_test;
	bool has_row_per_test; /* the format says so */
	size_t blank_rows;     /* after the last of row_count; each may be a test without items */
};

/* The caller releases out, also after a failure. */
int matrix_file_read(struct matrix_file *out, struct source *in, struct error *err);
void matrix_file_release(struct matrix_file *file);

#endif
