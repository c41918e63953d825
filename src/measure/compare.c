#include "config.h"

#include "compare.h"

#include "sooner/statistics.h"

#include <math.h>
#include <stdlib.h>

/* With fewer cycles than the least, a bootstrap's interval is far too narrow. */
enum { RESAMPLES = 2000, LEAST_BOOTSTRAP_CYCLES = 10 };

struct failure_times {
	double first, last;
};

static struct failure_times failure_times_of(const struct replay_run *replay_run,
					     const size_t *first_failure)
{
	struct failure_times times = { INFINITY, 0 };

	for (size_t i = first_failure[0]; i < first_failure[1]; i++) {
		times.first = MIN(times.first, replay_run->found_seconds[i]);
		times.last = MAX(times.last, replay_run->found_seconds[i]);
	}
	return times;
}

void compare_with_given(struct replay_score *score, const struct replay_run *own,
			const struct replay_run *given, size_t seed_count,
			const struct replay_context *context)
{
	size_t cycle_count = context->history->cycle_count, count = 0, delayed = 0;
	size_t failure_count = context->first_failure[cycle_count];
	double *first_gains = xcalloc(seed_count * cycle_count, sizeof *first_gains);
	double *last_gains = xcalloc(seed_count * cycle_count, sizeof *last_gains);

	for (size_t seed = 0; seed < seed_count; seed++) {
		for (size_t i = 0; i < cycle_count; i++) {
			struct failure_times mine =
				failure_times_of(&own[seed], context->first_failure + i);
			struct failure_times base =
				failure_times_of(&given[seed], context->first_failure + i);

			if (base.last > 0) {
				first_gains[count] = 1 - mine.first / base.first;
				last_gains[count++] = 1 - mine.last / base.last;
			}
		}
		/* The margin keeps rounding errors from counting as delays. */
		for (size_t i = 0; i < failure_count; i++)
			delayed += own[seed].found_seconds[i] >
				   given[seed].found_seconds[i] + LEAST_SECONDS / 2;
	}
	score->first_gain = quantile_of(first_gains, count, 0.5);
	score->last_gain = quantile_of(last_gains, count, 0.5);
	score->delayed =
		failure_count ? (double)delayed / (double)(failure_count * seed_count) : NAN;
	free(first_gains);
	free(last_gains);
}

/* 1 where more is better, else -1. */
static double sense_of(enum replay_measure measure)
{
	bool is_time = measure == REPLAY_FIRST_SECONDS || measure == REPLAY_FIRST_SHARE ||
		       measure == REPLAY_TIME_USED;

	return is_time ? -1 : 1;
}

void replay_league(uint32_t *order, const struct replay *replay, enum replay_measure measure)
{
	double *merit = xcalloc(replay->score_count, sizeof *merit);

	for (size_t i = 0; replay->failing_count && i < replay->score_count; i++)
		merit[i] = sense_of(measure) * replay->scores[i].mean[measure];
	order_by_score(order, merit, NULL, replay->score_count);
	free(merit);
}

static void bootstrap(struct replay_lead *lead, const double *differences, size_t count)
{
	struct rng rng = { 0 }; /* fixed, so that every pair is judged on the same resamples */
	double means[RESAMPLES];

	for (size_t sample = 0; sample < RESAMPLES; sample++) {
		double total = 0;

		for (size_t i = 0; i < count; i++)
			total += differences[rng_below(&rng, count)];
		means[sample] = total / (double)count;
	}
	lead->low = quantile_of(means, RESAMPLES, 0.025);
	lead->high = quantile_of(means, RESAMPLES, 0.975);
	lead->is_clear = lead->low > 0 || lead->high < 0;
}

struct replay_lead replay_lead(const struct replay *replay, size_t leader, size_t other,
			       enum replay_measure measure)
{
	const double *ahead = replay->scores[leader].by_cycle[measure];
	const double *behind = replay->scores[other].by_cycle[measure];
	double *differences = xcalloc(replay->failing_count, sizeof *differences);
	size_t count = 0;

	for (size_t i = 0; i < replay->cycle_count; i++) {
		if (!isnan(ahead[i]))
			differences[count++] = sense_of(measure) * (ahead[i] - behind[i]);
	}

	struct replay_lead lead = { mean_of_known(differences, count), NAN, NAN, false };

	if (count >= LEAST_BOOTSTRAP_CYCLES)
		bootstrap(&lead, differences, count);
	free(differences);
	return lead;
}
