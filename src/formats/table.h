/* Tables as spreadsheets save them: the separator and the header are found by the column names. */
#ifndef FORMATS_TABLE_H
#define FORMATS_TABLE_H

#include "reading.h"

/* Cells past this many are dropped. */
enum { TABLE_COLUMN_LIMIT = 16384 };

struct table_row {
	const char *const *cells; /* without white space around them */
	size_t count, line;
	bool spans_lines; /* only then can a cell hold a line break */
};

/* "" beyond the last cell that is filled, and so for NO_INDEX. */
static inline const char *table_cell(struct table_row row, size_t column)
{
	return column < row.count ? row.cells[column] : "";
}

struct table_handlers {
	/* How many wanted columns the row names. The first row with the most is the header. */
	int (*score)(const void *data, struct table_row row);
	int (*header)(void *data, struct table_row row, char separator, struct error *err);
	/* Blank rows and repeats of the header are left out. */
	int (*row)(void *data, struct table_row row, struct error *err);
};

/* The score of the header, if head is the start of a table. */
int table_score(const char *head, const struct table_handlers *handlers, const void *data);
int table_read(struct source *in, const struct table_handlers *handlers, void *data,
	       struct error *err);
/* Compares without regard to case, spaces and punctuation. */
bool word_equals(const char *a, const char *b);
/* words are parted by spaces, and compared by word_equals. */
bool word_among(const char *text, const char *words);

#endif
