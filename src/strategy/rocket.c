/*
 * ROCKET (Marijan, Gotlieb and Sen, 2013), and its running form (Eriksson, Mosaddegh, Strandberg
 * and Stålberg). The papers count a pass as +1 and put the lowest sum first; here the signs are
 * turned round, so that the highest score is first as everywhere else.
 */
#include "config.h"

#include "ops.h"

#include <math.h>
#include <stdlib.h>

/* In tenths, so that equal sums are exactly equal. */
enum { NEWEST_WEIGHT = 7, SECOND_WEIGHT = 2, OLDER_WEIGHT = 1 };

struct run_window {
	VEC(bool) failed; /* every run, oldest first */
	int64_t balance;  /* failures less passes, within the window */
};

static int sign_of(bool is_failure)
{
	return is_failure ? 1 : -1;
}

static void order_with_durations(struct rank_output *out, const struct rank_input *in,
				 struct arena *arena)
{
	double *first = arena_array(arena, in->test_count, sizeof *first);
	double *second = arena_array(arena, in->test_count, sizeof *second);

	for (size_t test = 0; test < in->test_count; test++) {
		first[test] = in->seconds[test] > in->budget_seconds ? -INFINITY : out->score[test];
		second[test] = -in->seconds[test];
	}
	order_by_score(out->order, first, second, in->test_count);
}

static void *start_windows(struct ranker *ranker)
{
	return arena_array(&ranker->arena, ranker->tracker.test_count, sizeof(struct run_window));
}

static void release_windows(struct ranker *ranker)
{
	struct run_window *windows = ranker->model;

	for (size_t test = 0; test < ranker->tracker.test_count; test++)
		free(windows[test].failed.items);
}

static void slide_windows(struct ranker *ranker, const struct cycle_results *results)
{
	size_t length = (size_t)ranker->settings.rocket.window;
	struct run_window *windows = ranker->model;

	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];
		struct run_window *window = &windows[run->test];

		if (run->verdict == VERDICT_SKIP)
			continue;
		if (length && window->failed.count >= length)
			window->balance -=
				sign_of(window->failed.items[window->failed.count - length]);
		VEC_PUSH(window->failed, run->verdict == VERDICT_FAIL);
		window->balance += sign_of(run->verdict == VERDICT_FAIL);
	}
}

static double weighted_sum(const struct run_window *window, int length)
{
	const bool *end = window->failed.items + window->failed.count;
	int64_t tenths = OLDER_WEIGHT * window->balance;

	tenths += (NEWEST_WEIGHT - OLDER_WEIGHT) * sign_of(end[-1]);
	if (window->failed.count > 1 && length != 1)
		tenths += (SECOND_WEIGHT - OLDER_WEIGHT) * sign_of(end[-2]);
	return (double)tenths / 10;
}

static void rank_rocket(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
			struct arena *arena)
{
	const struct run_window *windows = ranker->model;

	for (size_t test = 0; test < in->test_count; test++) {
		if (track_of(ranker, in, test)->runs)
			out->score[test] = weighted_sum(&windows[in->history_test[test]],
							ranker->settings.rocket.window);
	}
	order_with_durations(out, in, arena);
}

/* Such as "0.7(+1) + 0.2(-1) + 0.1(-1-1+1)". A long tail is shown as its sum. */
static void write_sum(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const struct run_window *windows = step->ranker->model;
	const struct test_track *track = track_of(step->ranker, step->query->input, test);
	size_t length = (size_t)step->ranker->settings.rocket.window;
	size_t runs = length ? MIN(track->runs, length) : track->runs;
	int newest = sign_of(track->verdicts & 1), second = sign_of(track->verdicts & 2);

	if (!runs) {
		buffer_puts(out, "no runs");
		return;
	}
	buffer_printf(out, "%g(%+d)", NEWEST_WEIGHT / 10.0, newest);
	if (runs > 1)
		buffer_printf(out, " + %g(%+d)", SECOND_WEIGHT / 10.0, second);
	if (runs <= 2)
		return;
	buffer_printf(out, " + %g(", OLDER_WEIGHT / 10.0);
	if (runs > STEP_SHOWN_RUNS)
		buffer_printf(out, "%+ld",
			      (long)windows[step->query->input->history_test[test]].balance -
				      newest - second);
	for (size_t i = 2; runs <= STEP_SHOWN_RUNS && i < runs; i++)
		buffer_printf(out, "%+d", sign_of(track->verdicts >> i & 1));
	buffer_putc(out, ')');
}

struct running_average {
	double now, before; /* after and before the test's last run */
};

static void *start_averages(struct ranker *ranker)
{
	return arena_array(&ranker->arena, ranker->tracker.test_count,
			   sizeof(struct running_average));
}

static void move_averages(struct ranker *ranker, const struct cycle_results *results)
{
	struct running_average *averages = ranker->model;
	double alpha = ranker->settings.rocket.alpha;

	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];
		struct running_average *average = &averages[run->test];

		if (run->verdict == VERDICT_SKIP)
			continue;
		average->before = average->now;
		average->now = alpha * sign_of(run->verdict == VERDICT_FAIL) +
			       (1 - alpha) * average->before;
	}
}

static void rank_rocket_ema(struct rank_output *out, struct ranker *ranker,
			    const struct rank_input *in, struct arena *arena)
{
	const struct running_average *averages = ranker->model;

	for (size_t test = 0; test < in->test_count; test++) {
		if (track_of(ranker, in, test)->runs)
			out->score[test] = averages[in->history_test[test]].now;
	}
	order_with_durations(out, in, arena);
}

static void write_average(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const struct running_average *averages = step->ranker->model;
	const struct test_track *track = track_of(step->ranker, step->query->input, test);
	double alpha = step->ranker->settings.rocket.alpha;

	if (track->runs)
		buffer_printf(out, "%g(%+d) + %g(%.4g)", alpha, sign_of(track->verdicts & 1),
			      1 - alpha, averages[step->query->input->history_test[test]].before);
	else
		buffer_puts(out, "no runs");
}

static const char by_time[] = "the shorter time, then the suite's order";

const struct strategy strategy_rocket = {
	.name = "rocket",
	.summary = "most failures in the last few runs first",
	.formula = "0.7 x1 + 0.2 x2 + 0.1 (x3 + ...), x = +1 for a failure and -1 for a pass",
	.departure =
		"by default it sums a test's last five runs, while the paper sums them all "
		"(rocket.window=0); a test longer than the budget goes last, not one class down",
	.needs = NEEDS_HISTORY | NEEDS_BUDGET,
	.settings = SETTING_KEYS("rocket.window"),
	.ops = &(const struct strategy_ops){ .start = start_windows,
					     .release = release_windows,
					     .learn = slide_windows,
					     .rank = rank_rocket },
	.step = &(const struct step_ops){ .working = write_sum,
					  .facts = step_write_runs,
					  .tie_break = by_time },
};

const struct strategy strategy_rocket_ema = {
	.name = "rocket-ema",
	.summary = "highest running average of failures first",
	.formula = "s = alpha x + (1 - alpha) s, x = +1 for a failure and -1 for a pass",
	.needs = NEEDS_HISTORY | NEEDS_BUDGET,
	.settings = SETTING_KEYS("rocket.alpha"),
	.ops = &(const struct strategy_ops){ .start = start_averages,
					     .learn = move_averages,
					     .rank = rank_rocket_ema },
	.step = &(const struct step_ops){ .working = write_average,
					  .facts = step_write_runs,
					  .tie_break = by_time },
};
