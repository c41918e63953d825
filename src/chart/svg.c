/* Writes curves and box plots as self-contained SVG files. */
#include "config.h"

#include "sooner/chart.h"

#include "sooner/statistics.h"

#include <math.h>
#include <stdlib.h>

enum {
	PLOT_LEFT = 72,
	PLOT_TOP = 52,
	PLOT_WIDTH = 640,
	PLOT_HEIGHT = 320,
	PLOT_BOTTOM = PLOT_TOP + PLOT_HEIGHT,
	LEGEND_TOP = PLOT_BOTTOM + 64,
	LEGEND_ROW = 20,
	WIDTH = PLOT_LEFT + PLOT_WIDTH + 40,
	MOST_TICKS = 8,
	BOX_ROW = 30,
	BOX_HEIGHT = 18,
	LETTER_WIDTH = 8, /* a generous mean, since the viewer chooses the font */
	TITLE_LETTER_WIDTH = 10,
};

/* Okabe and Ito's palette for the colour-blind. Dashes keep overlapping curves visible. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
				       "#e69f00", "#56b4e9", "#000000", "#999999" };
static const char *const dashes[MOST_DISTINCT_CURVES] = { "none", "8 3", "2 3",		"10 3 2 3",
							  "16 4", "5 7", "8 3 2 3 2 3", "2 2 2 8" };

static void add_escaped(struct buffer *out, const char *text)
{
	struct buffer printable = { 0 };

	text_printable(&printable, text);
	for (const char *c = buffer_text(&printable); *c; c++) {
		if (*c == '<' || *c == '>' || *c == '&')
			buffer_printf(out, "&#%d;", *c);
		else
			buffer_putc(out, *c);
	}
	buffer_release(&printable);
}

static void add_text(struct buffer *out, double x, double y, const char *anchor, const char *text)
{
	buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
	add_escaped(out, text);
	buffer_puts(out, "</text>\n");
}

static double share_along(const struct axis *axis, double value)
{
	double span = axis->most > axis->least ? axis->most - axis->least : 1;

	return fmin(fmax((value - axis->least) / span, 0), 1);
}

static double place_x(const struct chart *chart, double x)
{
	return PLOT_LEFT + PLOT_WIDTH * share_along(&chart->x, x);
}

static double place_y(const struct chart *chart, double y)
{
	return PLOT_BOTTOM - PLOT_HEIGHT * share_along(&chart->y, y);
}

static void add_ticks(struct buffer *out, const struct chart *chart, const struct axis *axis)
{
	double step = axis->most > axis->least ? axis_tick_step(axis, MOST_TICKS) : 1;

	for (int i = (int)ceil(axis->least / step - 1e-9); i * step <= axis->most + step * 1e-9;
	     i++) {
		struct short_text label = axis_tick_text(axis->unit, i * step);
		double x = place_x(chart, i * step), y = place_y(chart, i * step);

		buffer_puts(out, "<path stroke=\"#dddddd\" d=\"");
		if (axis == &chart->x) {
			buffer_printf(out, "M%.1f %dv%d\"/>\n", x, PLOT_TOP, PLOT_HEIGHT);
			add_text(out, x, PLOT_BOTTOM + 18, "middle", label.text);
		} else {
			buffer_printf(out, "M%d %.1fh%d\"/>\n", PLOT_LEFT, y, PLOT_WIDTH);
			add_text(out, PLOT_LEFT - 8, y + 4, "end", label.text);
		}
	}
}

static void open_stroke(struct buffer *out, size_t index)
{
	buffer_printf(out,
		      "<path fill=\"none\" stroke-width=\"2\" stroke=\"%s\" "
		      "stroke-dasharray=\"%s\" d=\"",
		      colours[index % COUNT_OF(colours)], dashes[index % COUNT_OF(dashes)]);
}

static void add_curve(struct buffer *out, const struct chart *chart, size_t index)
{
	const struct series *series = &chart->series[index];
	double level = series->start;

	open_stroke(out, index);
	buffer_printf(out, "M%d %.1f", PLOT_LEFT, place_y(chart, level));
	for (size_t i = 0; i < series->count; i++) {
		double x = place_x(chart, series->x ? series->x[i] : (double)i + 1);

		if (series->y[i] == level)
			continue;
		if (!isnan(level))
			buffer_printf(out, "H%.1f", x);
		if (!isnan(series->y[i]))
			buffer_printf(out, "%c%.1f %.1f", isnan(level) ? 'M' : 'L', x,
				      place_y(chart, series->y[i]));
		level = series->y[i];
	}
	if (!isnan(level))
		buffer_printf(out, "H%d", PLOT_LEFT + PLOT_WIDTH);
	buffer_puts(out, "\"/>\n");
}

static void add_legend_row(struct buffer *out, const struct chart *chart, size_t index)
{
	const struct series *series = &chart->series[index];
	int y = LEGEND_TOP + LEGEND_ROW * (int)index;
	struct buffer label = { 0 };

	buffer_puts(&label, series->label);
	if (!isnan(series->summary))
		buffer_printf(&label, ": %s %.3f", chart->summary_title ? chart->summary_title : "",
			      series->summary);
	open_stroke(out, index);
	buffer_printf(out, "M%d %dh48\"/>\n", PLOT_LEFT, y - 4);
	add_text(out, PLOT_LEFT + 56, y, "start", label.data);
	buffer_release(&label);
}

static void add_cursor(struct buffer *out, const struct chart *chart)
{
	double x = place_x(chart, chart->cursor);

	buffer_printf(out,
		      "<path stroke=\"#555555\" stroke-dasharray=\"3 3\" d=\"M%.1f %dv%d\"/>\n", x,
		      PLOT_TOP, PLOT_HEIGHT);
	add_text(out, x, PLOT_TOP - 6, "middle",
		 (chart->x.unit == AXIS_SECONDS ? duration_text(chart->cursor)
						: axis_tick_text(chart->x.unit, chart->cursor))
			 .text);
}

static void open_svg(struct buffer *out, int width, int height, const char *title)
{
	width = MAX(width, PLOT_LEFT + TITLE_LETTER_WIDTH * (int)text_width(title));
	buffer_printf(out,
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		      "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\">\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		      "<g font-size=\"16\" font-weight=\"bold\">",
		      width, height, width, height);
	add_text(out, PLOT_LEFT, 24, "start", title);
	buffer_puts(out, "</g>\n");
}

void chart_svg(struct buffer *out, const struct chart *chart, const char *title)
{
	open_svg(out, WIDTH, LEGEND_TOP + LEGEND_ROW * (int)chart->series_count, title);
	add_ticks(out, chart, &chart->x);
	add_ticks(out, chart, &chart->y);
	buffer_printf(out, "<path fill=\"none\" stroke=\"black\" d=\"M%d %dv%dh%d\"/>\n", PLOT_LEFT,
		      PLOT_TOP, PLOT_HEIGHT, PLOT_WIDTH);
	if (chart->x.name)
		add_text(out, PLOT_LEFT + PLOT_WIDTH / 2.0, PLOT_BOTTOM + 38, "middle",
			 chart->x.name);
	if (chart->y.name) {
		buffer_puts(out, "<g transform=\"rotate(-90)\">");
		add_text(out, -(PLOT_TOP + PLOT_HEIGHT / 2.0), 18, "middle", chart->y.name);
		buffer_puts(out, "</g>\n");
	}
	if (chart->has_cursor)
		add_cursor(out, chart);
	for (size_t i = 0; i < chart->series_count; i++) {
		add_curve(out, chart, i);
		add_legend_row(out, chart, i);
	}
	buffer_puts(out, "</svg>\n");
}

/* Where the boxes stand. */
struct box_frame {
	struct axis axis;
	int left, bottom;
};

static double place_value(const struct box_frame *frame, double value)
{
	return frame->left + PLOT_WIDTH * share_along(&frame->axis, value);
}

/* Tukey's box: its whiskers end at the last values within 1.5 box lengths. */
static void add_box(struct buffer *out, const struct box_frame *frame, const struct box *box,
		    double y)
{
	double *sorted = xcalloc(box->count, sizeof *sorted);

	for (size_t i = 0; i < box->count; i++)
		sorted[i] = box->values[i];

	double lower = quantile_of(sorted, box->count, 0.25);
	double upper = quantile_of(sorted, box->count, 0.75);
	double reach = 1.5 * (upper - lower), least = lower, most = upper;
	double top = y - BOX_HEIGHT / 2.0;

	for (size_t i = 0; i < box->count; i++) {
		if (sorted[i] >= lower - reach && sorted[i] <= upper + reach) {
			least = fmin(least, sorted[i]);
			most = fmax(most, sorted[i]);
		}
	}
	buffer_printf(out, "<path stroke=\"black\" d=\"M%.1f %.1fv10m0 -5H%.1fm0 -5v10\"/>\n",
		      place_value(frame, least), y - 5, place_value(frame, most));
	buffer_printf(out,
		      "<path fill=\"#dddddd\" stroke=\"black\" d=\"M%.1f %.1fH%.1fv%dH%.1fz\"/>\n",
		      place_value(frame, lower), top, place_value(frame, upper), BOX_HEIGHT,
		      place_value(frame, lower));
	buffer_printf(out, "<path stroke=\"black\" stroke-width=\"3\" d=\"M%.1f %.1fv%d\"/>\n",
		      place_value(frame, quantile_of(sorted, box->count, 0.5)), top, BOX_HEIGHT);
	for (size_t i = 0; i < box->count; i++)
		buffer_printf(out,
			      "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"white\" "
			      "stroke=\"black\"/>\n",
			      place_value(frame, sorted[i]), y);
	free(sorted);
}

static struct box_frame frame_boxes(const struct box *boxes, size_t count)
{
	struct box_frame frame = { .axis = { .unit = AXIS_NUMBER, .least = 0.9, .most = 1 },
				   .left = PLOT_LEFT,
				   .bottom = PLOT_TOP + BOX_ROW * (int)count };

	for (size_t i = 0; i < count; i++) {
		frame.left = MAX(frame.left, 20 + LETTER_WIDTH * (int)text_width(boxes[i].label));
		for (size_t v = 0; v < boxes[i].count; v++)
			frame.axis.least =
				fmin(frame.axis.least, floor(boxes[i].values[v] * 10) / 10);
	}
	return frame;
}

void box_plot_svg(struct buffer *out, const struct box *boxes, size_t count, const char *title,
		  const char *axis_name)
{
	struct box_frame frame = frame_boxes(boxes, count);
	double step = axis_tick_step(&frame.axis, MOST_TICKS),
	       middle = frame.left + PLOT_WIDTH / 2.0;

	open_svg(out, frame.left + PLOT_WIDTH + 40, frame.bottom + 76, title);
	for (int i = (int)ceil(frame.axis.least / step - 1e-9); i * step <= 1 + 1e-9; i++) {
		double x = place_value(&frame, i * step);

		buffer_printf(out, "<path stroke=\"#dddddd\" d=\"M%.1f %dV%d\"/>\n", x, PLOT_TOP,
			      frame.bottom);
		add_text(out, x, frame.bottom + 18, "middle",
			 axis_tick_text(AXIS_NUMBER, i * step).text);
	}
	buffer_printf(out, "<path fill=\"none\" stroke=\"black\" d=\"M%d %dV%dh%d\"/>\n",
		      frame.left, PLOT_TOP, frame.bottom, PLOT_WIDTH);
	add_text(out, middle, frame.bottom + 38, "middle", axis_name);
	buffer_puts(out, "<g font-size=\"11\">");
	add_text(out, middle, frame.bottom + 62, "middle",
		 "Box: quartiles and median. Whiskers: the last values within 1.5 box lengths. "
		 "Circles: all values.");
	buffer_puts(out, "</g>\n");
	for (size_t i = 0; i < count; i++) {
		double y = PLOT_TOP + BOX_ROW * ((double)i + 0.5);

		add_text(out, frame.left - 8, y + 4, "end", boxes[i].label);
		if (boxes[i].count)
			add_box(out, &frame, &boxes[i], y);
	}
	buffer_puts(out, "</svg>\n");
}
