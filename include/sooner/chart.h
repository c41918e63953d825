/* Charts as plain data, and as SVG files. */
#ifndef SOONER_CHART_H
#define SOONER_CHART_H

#include "sooner/base.h"

/* A step curve: from x[i] on, its value is y[i]. */
struct series {
	char letter; /* names it without colour, and draws it in ASCII */
	unsigned style;
	const char *label;
	const double *x; /* rising; NULL for 1, 2, 3... */
	const double *y; /* NAN leaves a gap */
	size_t count;
	double start;	/* the value before the first x, or NAN */
	double summary; /* for the legend, such as the area; NAN for none */
};

enum axis_unit { AXIS_COUNT, AXIS_SECONDS, AXIS_SHARE, AXIS_NUMBER };

struct axis {
	enum axis_unit unit;
	double least, most;
	const char *name; /* may be NULL; only SVG shows that of y */
};

struct chart {
	const struct series *series;
	size_t series_count;
	struct axis x, y;
	int zoom;     /* each step halves the x axis; it follows the cursor */
	size_t focus; /* the series that is drawn in bold */
	const struct series
		*baseline; /* if set, differences from it are drawn, on their own scale */
	bool has_cursor;   /* the legend then gives each value there */
	double cursor;
	const char *summary_title;
	bool frees_corner; /* the curves rise early, so the legend may stand inside the plot */
};

/* The least round step that cuts an axis into no more than so many parts. */
double axis_tick_step(const struct axis *axis, int parts);
/* The label of a round value. */
struct short_text axis_tick_text(enum axis_unit unit, double value);
struct short_text axis_text(enum axis_unit unit, double value);

/* So many curves differ in their dashes, and so can be told apart in grey. */
enum { MOST_DISTINCT_CURVES = 8 };

/* The whole curves, whatever the zoom and baseline. */
void chart_svg(struct buffer *out, const struct chart *chart, const char *title);

/* One row of a box plot. Its values are from 0 to 1, and none is NAN. */
struct box {
	const char *label;
	const double *values;
	size_t count;
};

void box_plot_svg(struct buffer *out, const struct box *boxes, size_t count, const char *title,
		  const char *axis_name);

#endif
