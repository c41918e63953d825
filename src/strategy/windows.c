/*
 * The windows of Elbaum, Rothermel and Penix, 2014, and Kwon and Ko's Bloom filter on top of them,
 * 2017. Each is both an order and a selection.
 */
#include "config.h"

#include "ops.h"

#include <math.h>

static bool is_within(struct window window, struct cycle_time moment, const struct tracker *tracker,
		      double now)
{
	double seconds = (isnan(now) ? tracker->newest.time : now) - moment.time;

	if (!moment.cycle)
		return false;
	if (window.in_seconds && !isnan(seconds))
		return seconds <= window.length;
	return (double)tracker_cycles_since(tracker, moment) <=
	       (window.in_seconds ? UNDATED_WINDOW_CYCLES : window.length);
}

static bool windows_pick(const struct ranker *ranker, const struct rank_input *in, size_t test)
{
	const struct test_track *track = track_of(ranker, in, test);
	const struct settings *settings = &ranker->settings;

	return is_within(settings->windows.failure, track->last_failure, &ranker->tracker,
			 in->now) ||
	       !is_within(settings->windows.execution, track->last_run, &ranker->tracker, in->now);
}

bool selection_wants(const struct ranker *ranker, const struct rank_input *in, size_t test)
{
	if (ranker->settings.select == SELECT_ALL)
		return true;
	if (!windows_pick(ranker, in, test))
		return false;
	return ranker->settings.select == SELECT_WINDOWS || !track_of(ranker, in, test)->runs ||
	       bloom_is_cached(&ranker->bloom, in->history_test[test]);
}

static void rank_windows(struct rank_output *out, struct ranker *ranker,
			 const struct rank_input *in, struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] = windows_pick(ranker, in, test);
	order_by_score(out->order, out->score, NULL, in->test_count);
}

static void rank_bloom(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		       struct arena *arena)
{
	(void)arena;
	for (size_t test = 0; test < in->test_count; test++)
		out->score[test] = bloom_is_cached(&ranker->bloom, in->history_test[test])
					   ? 2
					   : windows_pick(ranker, in, test);
	order_by_score(out->order, out->score, NULL, in->test_count);
}

const struct strategy strategy_windows = {
	.name = "windows",
	.summary = "new, lately failed and long unrun tests first",
	.formula = "1 if new, failed within the failure window, or unrun for the execution window",
	.needs = NEEDS_HISTORY,
	.settings = SETTING_KEYS("windows.failure", "windows.execution"),
	.ops = &(const struct strategy_ops){ .rank = rank_windows },
};

const struct strategy strategy_bloom = {
	.name = "bloom",
	.summary = "tests that failed more than once first",
	.formula = "2 if in the failure cache, else as windows",
	.needs = NEEDS_HISTORY,
	.settings =
		SETTING_KEYS("bloom.bits", "bloom.hashes", "windows.failure", "windows.execution"),
	.ops = &(const struct strategy_ops){ .rank = rank_bloom },
};
