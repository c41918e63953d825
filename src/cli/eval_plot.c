/* The figures of "sooner eval --plot". */
#include "config.h"

#include "eval.h"

#include "sooner/chart.h"

#include <math.h>

static const char *title_of(const struct eval_report *report, const char *what)
{
	struct call *call = report->call;

	return arena_format(&call->arena, "%s: %s%s%s", workspace_name(call->workspace), what,
			    report->sweep_key ? ", by " : "",
			    report->sweep_key ? report->sweep_key : "");
}

static void add_boxes(struct buffer *svg, const struct eval_report *report)
{
	const struct study *study = &report->study;
	struct arena *arena = &report->call->arena;
	struct box *boxes = arena_array(arena, report->table.row_count, sizeof *boxes);
	const char *measure = study_measure_name(study, report->measure);

	for (size_t row = 0; row < report->table.row_count; row++) {
		double *scores = arena_array(arena, study->pairs.count, sizeof *scores);
		size_t count = 0;

		for (size_t i = 0; i < study->pairs.count; i++) {
			scores[count] = study_score(&study->pairs.items[i], row, report->measure);
			count += !isnan(scores[count]);
		}
		boxes[row] = (struct box){ report->table.rows[row].label, scores, count };
	}
	box_plot_svg(svg, boxes, report->table.row_count,
		     title_of(report, arena_format(arena, "%s on %zu pair%s of versions", measure,
						   boxes[0].count, plural(boxes[0].count))),
		     arena_format(arena, "%s (higher is better)", measure));
}

static struct series series_of(const struct eval_report *report, size_t row)
{
	const struct study_result *result = &report->study.pairs.items[0].results[row];
	const struct curve *curve =
		report->measure == SCORE_APSC ? &result->covered : &result->found;
	const char *label = report->table.rows[row].label;

	return (struct series){
		.label = result->seed_count > 1
				 ? arena_format(&report->call->arena, "%s, first seed", label)
				 : label,
		.x = report->measure == SCORE_APFDC ? result->elapsed : NULL,
		.y = curve->share,
		.count = curve->count,
		.summary = result->by_seed[report->measure],
	};
}

static void add_curves(struct buffer *svg, const struct eval_report *report)
{
	const struct study_pair *pair = &report->study.pairs.items[0];
	struct arena *arena = &report->call->arena;
	size_t count = report->table.row_count;
	double *means = arena_array(arena, count, sizeof *means);
	uint32_t *best = arena_array(arena, count, sizeof *best);
	struct series series[MOST_DISTINCT_CURVES];
	const char *gained = report->measure == SCORE_APSC     ? "lines covered"
			     : report->study.by_planted_faults ? "planted faults found"
							       : "faults found";
	struct chart chart = {
		.series = series,
		.series_count = MIN(count, MOST_DISTINCT_CURVES),
		.x = { AXIS_COUNT, 0, (double)pair->test_count, "tests run" },
		.y = { AXIS_SHARE, 0, 1, gained },
		.summary_title = study_measure_name(&report->study, report->measure),
	};

	if (report->measure == SCORE_APFDC)
		chart.x = (struct axis){ AXIS_SECONDS, 0,
					 pair->results[0].elapsed[pair->test_count - 1], "time" };
	for (size_t row = 0; row < count; row++)
		means[row] = report->table.rows[row].mean[report->measure];
	order_by_score(best, means, NULL, count);
	for (size_t i = 0; i < chart.series_count; i++)
		series[i] = series_of(report, best[i]);
	if (count > chart.series_count)
		print_note("the plot has the best %zu of %zu curves; choose others with -s",
			   chart.series_count, count);
	chart_svg(svg, &chart,
		  title_of(report, arena_format(arena, "%s, %s..%s", gained, pair->range.from.name,
						pair->range.to.name)));
}

int eval_plot(const struct eval_report *report, const char *path, struct error *err)
{
	struct buffer svg = { 0 };

	if (isnan(report->table.rows[0].mean[report->measure]))
		return fail(err, ERR_MISSING, "there is nothing to plot: no pair's %s is known",
			    study_measure_name(&report->study, report->measure));
	if (report->has_many)
		add_boxes(&svg, report);
	else
		add_curves(&svg, report);

	int rc = file_write(path, svg.data, svg.length, err);

	buffer_release(&svg);
	return rc;
}
