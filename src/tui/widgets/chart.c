/* Draws a chart in the terminal: its curves, axes and legend. */
#include "config.h"

#include "widgets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4, LABEL_COLS = 4, WIDE_PLOT_COLS = 44 };
enum { DASH_COLS = 2, LETTER_COLS = 3, SUMMARY_COLS = 6 };

/* The values that a series passes through within one column of dots; NAN if it has none. */
struct column_range {
	double low, high;
};

struct plot {
	const struct chart *chart;
	struct rect area;
	struct axis x, y;
	struct column_range *strokes; /* by series, then by column of dots */
	uint8_t *dots;		      /* by cell, row after row, then by series */
};

static double x_of(const struct series *series, size_t point)
{
	return series->x ? series->x[point] : (double)point + 1;
}

static size_t points_up_to(const struct series *series, double x)
{
	size_t low = 0, high = series->count;

	/* Sums of the same times in another order differ in their last bits. */
	x += fabs(x) * 1e-9;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (x_of(series, middle) <= x)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

double series_value_at(const struct series *series, double x)
{
	size_t points = points_up_to(series, x);

	return points ? series->y[points - 1] : series->start;
}

static double baseline_at(const struct chart *chart, double x)
{
	return chart->baseline ? series_value_at(chart->baseline, x) : 0;
}

static void trace(struct column_range *strokes, const struct plot *plot,
		  const struct series *series)
{
	int columns = plot->area.width * DOTS_ACROSS;
	double value =
		series_value_at(series, plot->x.least) - baseline_at(plot->chart, plot->x.least);
	size_t point = points_up_to(series, plot->x.least);

	for (int i = 0; i < columns; i++) {
		double end = plot->x.least + (plot->x.most - plot->x.least) * (i + 1) / columns;
		struct column_range stroke = { value, value };

		for (; point < series->count && x_of(series, point) <= end; point++) {
			value = series->y[point] - baseline_at(plot->chart, x_of(series, point));
			stroke = (struct column_range){ fmin(stroke.low, value),
							fmax(stroke.high, value) };
		}
		value = series_value_at(series, end) - baseline_at(plot->chart, end);
		strokes[i] =
			(struct column_range){ fmin(stroke.low, value), fmax(stroke.high, value) };
	}
}

/* In coarse steps, so that the axis stays put while a weight is moved. */
static struct axis difference_axis(const struct plot *plot, size_t stroke_count)
{
	double span = plot->y.most - plot->y.least, step = span / 4;
	double low = 0, high = 0;

	for (size_t i = 0; i < stroke_count; i++) {
		low = fmin(low, plot->strokes[i].low);
		high = fmax(high, plot->strokes[i].high);
	}
	if (high - low < span / 5)
		step = span / 20;
	return (struct axis){ .unit = plot->y.unit,
			      .least = floor(low / step) * step,
			      .most = fmax(ceil(high / step), 1) * step };
}

static struct axis zoomed_axis(const struct chart *chart)
{
	struct axis axis = chart->x;
	double whole = axis.most > axis.least ? axis.most - axis.least : 1;
	double span = ldexp(whole, -chart->zoom), skipped = 0;

	if (axis.unit == AXIS_COUNT)
		span = ceil(span);
	if (chart->has_cursor)
		skipped = fmax(ceil((chart->cursor - axis.least) / span) - 1, 0) * span;
	axis.least += fmin(skipped, whole - span);
	axis.most = axis.least + span;
	return axis;
}

/* Counted from the top. */
static int dot_row(const struct plot *plot, double value)
{
	double share = (plot->y.most - value) / (plot->y.most - plot->y.least);

	return (int)round(fmin(fmax(share, 0), 1) * (plot->area.height * DOTS_DOWN - 1));
}

static int cell_column(const struct plot *plot, double x)
{
	double share = (x - plot->x.least) / (plot->x.most - plot->x.least);

	return (int)fmin(fmax(ceil(share * plot->area.width) - 1, 0), plot->area.width - 1);
}

static uint8_t *dots_at(const struct plot *plot, int row, int col)
{
	return &plot->dots[((size_t)row * plot->area.width + col) * plot->chart->series_count];
}

static void put_dots(struct plot *plot, size_t index)
{
	static const unsigned bits[DOTS_ACROSS][DOTS_DOWN] = { { 0x01, 0x02, 0x04, 0x40 },
							       { 0x08, 0x10, 0x20, 0x80 } };
	int columns = plot->area.width * DOTS_ACROSS;

	for (int x = 0; x < columns; x++) {
		struct column_range stroke = plot->strokes[index * (size_t)columns + (size_t)x];

		if (isnan(stroke.low))
			continue;
		for (int y = dot_row(plot, stroke.high); y <= dot_row(plot, stroke.low); y++)
			dots_at(plot, y / DOTS_DOWN, x / DOTS_ACROSS)[index] |=
				bits[x % DOTS_ACROSS][y % DOTS_DOWN];
	}
}

/*
 * The series that a cell shows, or SIZE_MAX. A cell has one colour, so curves that run together
 * take turns, and each shows as dashes.
 */
static size_t cell_owner(const struct plot *plot, int row, int col)
{
	const struct chart *chart = plot->chart;
	const uint8_t *dots = dots_at(plot, row, col);
	size_t present = 0;

	for (size_t i = 0; i < chart->series_count; i++)
		present += dots[i] != 0;
	if (!present)
		return SIZE_MAX;

	size_t turn = (size_t)(row + col / DASH_COLS) % present, owner = chart->focus;

	while (!dots[owner] || turn-- > 0)
		owner = (owner + 1) % chart->series_count;
	return owner;
}

static unsigned series_style(const struct chart *chart, const struct series *series)
{
	return series->style | (series == &chart->series[chart->focus] ? STYLE_BOLD : 0);
}

static void draw_dots(struct pen *pen, const struct chart *chart, const struct series *series,
		      unsigned dots)
{
	if (draw_is_ascii())
		pen_printf(pen, series_style(chart, series), "%c", series->letter);
	else /* U+2800 plus the dots, in UTF-8 */
		pen_printf(pen, series_style(chart, series), "\xe2%c%c", 0xa0 | dots >> 6,
			   0x80 | (dots & 0x3f));
}

static void draw_cells(const struct plot *plot)
{
	const struct chart *chart = plot->chart;
	int cursor = chart->has_cursor ? cell_column(plot, chart->cursor) : -1;

	for (int row = 0; row < plot->area.height; row++) {
		for (int col = 0; col < plot->area.width; col++) {
			size_t owner = cell_owner(plot, row, col);
			struct pen pen = pen_at(plot->area, row);

			pen.x += col;
			if (owner != SIZE_MAX)
				draw_dots(&pen, chart, &chart->series[owner],
					  dots_at(plot, row, col)[owner]);
			else if (col == cursor)
				pen_put(&pen, STYLE_DIM, glyph("╎", ":"));
		}
	}
}

static void draw_y_axis(const struct plot *plot, struct rect area)
{
	double step = axis_tick_step(&plot->y, CLAMP(area.height / 3, 2, 4));

	for (int row = 0; row < area.height; row++) {
		struct pen pen = pen_at(area, row);

		pen.x = pen.end - 1;
		pen_put(&pen, STYLE_DIM, glyph("│", "|"));
	}
	for (int i = (int)ceil(plot->y.least / step - 1e-9); i * step <= plot->y.most + 1e-9; i++) {
		struct pen pen = pen_at(area, dot_row(plot, i * step) / DOTS_DOWN);

		pen_field(&pen, STYLE_PLAIN, axis_tick_text(plot->y.unit, i * step).text,
			  area.width - 1, ALIGN_RIGHT);
		pen_put(&pen, STYLE_DIM, glyph("┤", "+"));
	}
}

/* The labels stand in the line, each after its tick, which saves a row. */
static void draw_x_axis(const struct plot *plot, struct pen line)
{
	enum { MOST_PARTS = 14 };
	int tick_cols = plot->x.unit == AXIS_SECONDS ? 7 : plot->x.most >= 100 ? 6 : 4;
	double step = axis_tick_step(&plot->x, MIN(plot->area.width / tick_cols, MOST_PARTS));
	const char *name = plot->x.name ? plot->x.name : "";
	int name_x = line.end - (int)text_width(name) - (*name != '\0');
	struct pen pen = line;

	pen.x = plot->area.x - 1;
	pen_put(&pen, STYLE_DIM, glyph("└", "+"));
	pen_repeat(&pen, STYLE_DIM, glyph("─", "-"), name_x - pen.x);
	pen_printf(&pen, STYLE_PLAIN, " %s", name);
	for (int i = 1; i <= plot->area.width; i++) {
		double x = (floor(plot->x.least / step) + i) * step;
		struct short_text label = axis_tick_text(plot->x.unit, x);

		pen.x = plot->area.x + cell_column(plot, x);
		if (pen.x + (int)strlen(label.text) >= name_x)
			break;
		pen_put(&pen, STYLE_DIM, glyph("┴", "+"));
		pen_put(&pen, STYLE_PLAIN, label.text);
	}
}

static bool same_numbers(const double *a, const double *b, size_t count)
{
	return a == b || (a && b && memcmp(a, b, count * sizeof *a) == 0);
}

/* The first series that is drawn just like this one; perhaps itself. */
static const struct series *first_identical_series(const struct chart *chart,
						   const struct series *series)
{
	const struct series *other = chart->series;

	while (other->count != series->count || !same_numbers(other->y, series->y, other->count) ||
	       !same_numbers(other->x, series->x, other->count))
		other++;
	return other;
}

static int own_label_cols(const struct chart *chart, const struct series *series)
{
	bool has_twin = first_identical_series(chart, series) != series;

	return (int)(text_width(series->label) + (has_twin ? strlen(" = A") : 0));
}

static int label_cols(const struct chart *chart)
{
	int cols = 0;

	for (size_t i = 0; i < chart->series_count; i++)
		cols = MAX(cols, own_label_cols(chart, &chart->series[i]));
	return cols;
}

static int value_cols(const struct chart *chart)
{
	return chart->baseline || chart->y.unit == AXIS_SECONDS ? 8 : 7;
}

/* All but the label. */
static int legend_fixed_cols(const struct chart *chart)
{
	return LETTER_COLS + SUMMARY_COLS + (chart->has_cursor ? value_cols(chart) : 0);
}

static void draw_legend_row(const struct chart *chart, const struct series *series, struct pen pen,
			    int cols)
{
	const struct series *twin = first_identical_series(chart, series);
	unsigned style = series_style(chart, series);
	char *label = twin == series ? xstrdup(series->label)
				     : xformat("%s = %c", series->label, twin->letter);
	double value = series_value_at(series, chart->cursor) - baseline_at(chart, chart->cursor);

	pen_printf(&pen, style, " %c ", series->letter);
	pen_field(&pen, style, label, cols, ALIGN_LEFT);
	pen_printf(&pen, style & STYLE_BOLD, isnan(series->summary) ? "      " : " %5.3f",
		   series->summary);
	if (chart->has_cursor && chart->y.unit == AXIS_SHARE && !isnan(value))
		pen_printf(&pen, style & STYLE_BOLD, chart->baseline ? "%+7.1f%%" : "%6.1f%%",
			   value * 100);
	else if (chart->has_cursor)
		pen_field(&pen, style & STYLE_BOLD, axis_text(chart->y.unit, value).text,
			  value_cols(chart), ALIGN_RIGHT);
	free(label);
}

static void draw_legend(const struct chart *chart, struct rect area)
{
	int cols = area.width - legend_fixed_cols(chart);
	struct pen pen = pen_at(rect_take_top(&area, 1), 0);
	struct short_text cursor = axis_text(chart->x.unit, chart->cursor);
	char *at = xformat("%s%s", strlen(cursor.text) <= 3 ? "at " : "", cursor.text);
	struct list rows = { .count = chart->series_count, .cursor = chart->focus };

	draw_blank(area);
	pen_repeat(&pen, STYLE_PLAIN, " ", LETTER_COLS + cols);
	pen_field(&pen, STYLE_UNDERLINE, chart->summary_title ? chart->summary_title : "",
		  SUMMARY_COLS, ALIGN_RIGHT);
	pen_field(&pen, STYLE_UNDERLINE, at, value_cols(chart), ALIGN_RIGHT);
	for (int i = 0, shown = list_place(&rows, area); i < shown; i++)
		draw_legend_row(chart, &chart->series[rows.top + (size_t)i], pen_at(area, i), cols);
	free(at);
}

/*
 * A legend without the cursor's values, to go under the plot: the score's name, and then as many
 * entries to a row as fit. Returns its rows. With is_trial, it draws nothing.
 */
static int draw_strip(const struct chart *whole, struct rect area, bool is_trial)
{
	struct chart chart = *whole;
	const char *title = chart.summary_title ? chart.summary_title : "";
	int indent = (int)text_width(title) + 1, row = 0, x = indent;
	struct pen pen = pen_at(area, 0);

	chart.has_cursor = false;
	pen.x++;
	if (!is_trial)
		pen_put(&pen, STYLE_UNDERLINE, title);
	for (size_t i = 0; i < chart.series_count; i++) {
		int cols = own_label_cols(&chart, &chart.series[i]);

		if (x > indent && x + cols + legend_fixed_cols(&chart) > area.width) {
			row++;
			x = indent;
		}
		pen = pen_at(area, row);
		pen.x += x;
		if (!is_trial)
			draw_legend_row(&chart, &chart.series[i], pen, cols);
		x += cols + legend_fixed_cols(&chart) + 1;
	}
	return row + 1;
}

/* 0 if the strip would take too much of the area. */
static int strip_rows(const struct chart *chart, struct rect area)
{
	int rows = draw_strip(chart, area, true);

	return rows <= area.height / 4 ? rows : 0;
}

static int cells_taken(const struct plot *plot, struct rect area)
{
	int taken = 0;

	for (int y = area.y - plot->area.y; y < area.y - plot->area.y + area.height; y++)
		for (int x = area.x - plot->area.x; x < plot->area.width; x++)
			taken += cell_owner(plot, y, x) != SIZE_MAX;
	return taken;
}

/* The corner on the right where the legend hides less. */
static struct rect legend_corner(const struct plot *plot, int cols)
{
	int rows = MIN((int)plot->chart->series_count + 1, MAX(plot->area.height * 2 / 3, 2));
	struct rect rest = plot->area, side = rect_take_right(&rest, MIN(cols, rest.width - 4));
	struct rect upper = side, top = rect_take_top(&upper, rows);
	struct rect bottom = rect_take_bottom(&side, rows);

	return cells_taken(plot, top) < cells_taken(plot, bottom) ? top : bottom;
}

static void fill_plot(struct plot *plot)
{
	const struct chart *chart = plot->chart;
	size_t columns = (size_t)plot->area.width * DOTS_ACROSS;

	plot->strokes = xcalloc(chart->series_count * columns, sizeof *plot->strokes);
	plot->dots = xcalloc((size_t)plot->area.width * plot->area.height, chart->series_count);
	for (size_t i = 0; i < chart->series_count; i++)
		trace(&plot->strokes[i * columns], plot, &chart->series[i]);
	if (chart->baseline)
		plot->y = difference_axis(plot, chart->series_count * columns);
	for (size_t i = 0; i < chart->series_count; i++)
		put_dots(plot, i);
}

static struct plot plot_of(const struct chart *chart, struct rect area)
{
	rect_take_bottom(&area, 1);
	rect_take_left(&area, LABEL_COLS + (chart->y.unit == AXIS_SECONDS ? 4 : 1));

	struct plot plot = { .chart = chart, .area = area, .x = zoomed_axis(chart), .y = chart->y };

	if (!(plot.y.most > plot.y.least))
		plot.y.most = plot.y.least + 1;
	if (!rect_is_empty(area) && chart->series_count)
		fill_plot(&plot);
	return plot;
}

static void plot_release(struct plot *plot)
{
	free(plot->dots);
	free(plot->strokes);
}

struct rect chart_draw(const struct chart *chart, struct rect area)
{
	int legend_cols = label_cols(chart) + legend_fixed_cols(chart);
	struct plot plot = plot_of(chart, area);
	struct rect side = { 0 }, strip = { 0 };

	if (plot.dots && (chart->baseline || !chart->frees_corner ||
			  cells_taken(&plot, legend_corner(&plot, legend_cols)))) {
		if (area.width - legend_cols >= WIDE_PLOT_COLS)
			side = rect_take_right(&area, legend_cols + 2);
		else
			strip = rect_take_bottom(&area, strip_rows(chart, area));
		plot_release(&plot);
		plot = plot_of(chart, area);
	}
	if (!plot.dots)
		return plot.area;
	draw_cells(&plot);
	draw_x_axis(&plot, pen_at(rect_take_bottom(&area, 1), 0));
	draw_y_axis(&plot, rect_take_left(&area, plot.area.x - area.x));
	if (strip.height)
		draw_strip(chart, strip, false);
	else
		draw_legend(chart, side.width ? rect_inset(side, 0, 1)
					      : legend_corner(&plot, legend_cols));
	plot_release(&plot);
	return plot.area;
}
