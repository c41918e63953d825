#include "config.h"

#include "tracker.h"

#include <math.h>

void tracker_init(struct tracker *tracker, size_t test_count, struct arena *arena)
{
	*tracker = (struct tracker){
		.tracks = arena_array(arena, test_count + 1, sizeof *tracker->tracks),
		.test_count = test_count,
		.newest.time = NAN,
	};
}

void tracker_learn(struct tracker *tracker, const struct cycle_results *results)
{
	tracker->newest = (struct cycle_time){ tracker->newest.cycle + 1, results->started };
	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];
		struct test_track *track = &tracker->tracks[run->test];

		if (run->verdict == VERDICT_SKIP)
			continue;
		track->runs++;
		track->last_run = tracker->newest;
		track->verdicts <<= 1;
		track->passes_since_failure++;
		if (run->verdict == VERDICT_FAIL) {
			track->failures++;
			track->passes_since_failure = 0;
			track->last_failure = tracker->newest;
			track->verdicts |= 1;
		}
		if (!isnan(run->seconds)) {
			track->timed_runs++;
			track->total_seconds += MAX(run->seconds, LEAST_SECONDS);
		}
	}
}

void tracker_estimate(double *seconds, const struct tracker *tracker, const uint32_t *tests,
		      size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct test_track *track = tracker_get(tracker, tests[i]);

		seconds[i] = track->timed_runs ? track->total_seconds / track->timed_runs : NAN;
	}
	seconds_guess_unknown(seconds, count);
}

void durations_add(struct durations *durations, double seconds)
{
	/* The newest run's share, once that is more than it would have of a plain mean. */
	static const double gain = 0.3;

	durations->count++;
	durations->seconds += MAX(gain, 1.0 / durations->count) * (seconds - durations->seconds);
}

double durations_expected(struct durations durations)
{
	return durations.count ? MAX(durations.seconds, LEAST_ESTIMATE) : NAN;
}

void seconds_guess_unknown(double *seconds, size_t count)
{
	double total = 0;
	size_t known = 0;

	for (size_t i = 0; i < count; i++) {
		if (!isnan(seconds[i])) {
			total += seconds[i];
			known++;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (isnan(seconds[i]))
			seconds[i] = known ? total / (double)known : 1;
	}
}
