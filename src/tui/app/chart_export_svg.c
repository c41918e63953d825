/* Writes a chart as a self-contained SVG file. */
#include "config.h"

#include "chart_export.h"

#include <math.h>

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
};

/* Okabe and Ito's palette for the colour-blind. Dashes keep overlapping curves visible. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
				       "#e69f00", "#56b4e9", "#000000", "#999999" };
static const char *const dashes[] = { "none", "8 3", "2 3", "10 3 2 3" };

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
	buffer_printf(out, "M%d %dh32\"/>\n", PLOT_LEFT, y - 4);
	add_text(out, PLOT_LEFT + 40, y, "start", label.data);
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

void chart_svg(struct buffer *out, const struct chart *chart, const char *title)
{
	int height = LEGEND_TOP + LEGEND_ROW * (int)chart->series_count;

	buffer_printf(out,
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		      "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\">\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		      "<g font-size=\"16\" font-weight=\"bold\">",
		      WIDTH, height, WIDTH, height);
	add_text(out, PLOT_LEFT, 24, "start", title);
	buffer_puts(out, "</g>\n");
	add_ticks(out, chart, &chart->x);
	add_ticks(out, chart, &chart->y);
	buffer_printf(out, "<path fill=\"none\" stroke=\"black\" d=\"M%d %dv%dh%d\"/>\n", PLOT_LEFT,
		      PLOT_TOP, PLOT_HEIGHT, PLOT_WIDTH);
	if (chart->x.name)
		add_text(out, PLOT_LEFT + PLOT_WIDTH / 2.0, PLOT_BOTTOM + 38, "middle",
			 chart->x.name);
	if (chart->has_cursor)
		add_cursor(out, chart);
	for (size_t i = 0; i < chart->series_count; i++) {
		add_curve(out, chart, i);
		add_legend_row(out, chart, i);
	}
	buffer_puts(out, "</svg>\n");
}
