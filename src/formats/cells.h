/* Durations and dates, as people and spreadsheets write them in a table. */
#ifndef FORMATS_CELLS_H
#define FORMATS_CELLS_H

#include "reading.h"

/*
 * What a cell means by each of two conventions: decimal point or comma, day or month first.
 * NAN where the cell does not fit that convention.
 */
struct cell_readings {
	double by[2];
};

/* unit_seconds is the unit of a number that has none. */
struct cell_readings cell_duration(const char *text, double unit_seconds);
struct cell_readings cell_date(const char *text);
/* By each convention, the lesser of the two. A cell that fits only one counts so in both. */
struct cell_readings cell_least(struct cell_readings a, struct cell_readings b);
/* Empty, or a word such as "n/a". */
bool cell_is_unknown(const char *text);

/* What the cells of one column show about its convention. Start it as {0}. */
struct column_convention {
	bool shown[2];
	size_t doubtful_line; /* of the first cell that can be read both ways; else 0 */
	char doubtful_text[64];
};

/* False if the cell fits neither convention. */
bool convention_observe(struct column_convention *convention, struct cell_readings cell,
			const char *text, size_t line);
/* Whether every cell seen has one meaning. */
bool convention_is_clear(const struct column_convention *convention);
double convention_apply(const struct column_convention *convention, struct cell_readings cell);

#endif
