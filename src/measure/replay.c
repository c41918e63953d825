/* Replays a history once for each strategy and seed, and sums up the results. */
#include "config.h"

#include "sooner/replay.h"

#include "compare.h"

#include "replay_run.h"
#include "sooner/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The runs, by strategy and then by seed. Those of the baseline, the strategy given, are last. */
struct replay_runs {
	struct replay_context context;
	struct replay_run *items;
	size_t count, seed_count;
};

size_t replay_default_strategies(const struct strategy **out, const struct settings *settings)
{
	size_t count = 0;

	for (size_t i = 0; i < strategy_count; i++) {
		if (!(strategy_needs(strategy_table[i], settings) & NEEDS_CHANGE))
			out[count++] = strategy_table[i];
	}
	return count;
}

/* These act only on a change, which many histories lack. */
static bool needs_a_change(const char *key)
{
	return text_starts_with(key, "rule.") || strcmp(key, "blend.words") == 0;
}

static size_t add_settings(const struct setting **out, size_t count, const char *const *keys)
{
	for (; keys && *keys; keys++) {
		const struct setting *setting = setting_find(*keys);
		size_t place = 0;

		if (needs_a_change(*keys))
			continue;
		while (place < count && out[place] != setting)
			place++;
		out[place] = setting;
		count = MAX(count, place + 1);
	}
	return count;
}

size_t replay_settings(const struct setting **out, const struct strategy *strategy,
		       const struct settings *settings)
{
	static const char *const shared[] = { "select", "replay.reveal", "replay.overlap", "seed",
					      NULL };
	size_t count = add_settings(out, add_settings(out, 0, strategy->settings), shared);
	struct buffer value = { 0 };

	/* A setting whose value is a strategy's name brings that one's settings into play. */
	for (size_t i = 0; i < count; i++) {
		const struct strategy *named;
		struct error ignored;

		buffer_truncate(&value, 0);
		setting_print(&value, out[i], settings);
		if (strategy_find(&named, buffer_text(&value), &ignored) == 0)
			count = add_settings(out, count, named->settings);
	}
	buffer_release(&value);
	return count;
}

static const size_t *count_failures(struct replay *out, const struct history *history,
				    struct arena *arena)
{
	size_t *first_failure = arena_array(arena, history->cycle_count + 1, sizeof *first_failure);

	for (size_t i = 0; i < history->cycle_count; i++) {
		const struct cycle *cycle = &history->cycles[i];
		size_t failures = 0;

		for (size_t r = 0; r < cycle->run_count; r++) {
			const struct test_run *run = &cycle->runs[r];

			failures += run->verdict == VERDICT_FAIL;
			out->untimed_runs += run->verdict != VERDICT_SKIP && isnan(run->seconds);
		}
		first_failure[i + 1] = first_failure[i] + failures;
		out->failing_count += failures > 0;
		out->undated_cycles += isnan(cycle->started) != 0;
	}
	return first_failure;
}

static void plan_runs(struct replay_runs *replay_runs, const struct strategy *baseline,
		      struct arena *arena)
{
	const struct replay_options *options = replay_runs->context.options;

	replay_runs->count = (options->strategy_count + 1) * replay_runs->seed_count;
	replay_runs->items = arena_array(arena, replay_runs->count, sizeof *replay_runs->items);
	replay_runs->context.cycles_in_all =
		replay_runs->count * replay_runs->context.history->cycle_count;
	for (size_t i = 0; i < replay_runs->count; i++) {
		size_t row = i / replay_runs->seed_count, seed = i % replay_runs->seed_count;
		bool is_baseline = row == options->strategy_count;
		struct replay_run *replay_run = &replay_runs->items[i];

		replay_run->strategy = is_baseline ? baseline : options->strategies[row];
		replay_run->settings = *options->settings;
		replay_run->settings.seed =
			(int)(((size_t)replay_run->settings.seed + seed) & INT32_MAX);
		replay_run->keeps_orders = options->keeps_orders && seed == 0 && !is_baseline;
		replay_run->sees_changes =
			options->changes &&
			strategy_uses_change(replay_run->strategy, options->settings);
	}
}

static int perform_run(void *data, size_t index, size_t worker, struct error *err)
{
	struct replay_runs *replay_runs = data;
	struct replay_run *replay_run = &replay_runs->items[index];

	(void)worker;
	if (replay_run->sees_changes)
		return 0;
	if (replay_run_start(replay_run, &replay_runs->context, err) < 0)
		return -1;

	int rc = replay_run_play(replay_run, replay_runs->context.history->cycle_count, err);

	replay_run_stop(replay_run);
	return rc;
}

static void average_seeds(struct replay_score *score, const struct replay_run *seeds,
			  const struct replay *replay, size_t measure, struct arena *arena)
{
	double *by_cycle = arena_array(arena, replay->cycle_count, sizeof *by_cycle);
	double count = (double)replay->seed_count, squares = 0;

	for (size_t i = 0; i < replay->cycle_count; i++) {
		for (size_t seed = 0; seed < replay->seed_count; seed++)
			by_cycle[i] += seeds[seed].by_cycle[measure][i];
		by_cycle[i] /= count;
	}
	score->by_cycle[measure] = by_cycle;
	score->mean[measure] = mean_of_known(by_cycle, replay->cycle_count);
	for (size_t seed = 0; seed < replay->seed_count; seed++) {
		double mean = mean_of_known(seeds[seed].by_cycle[measure], replay->cycle_count);

		squares += pow(mean - score->mean[measure], 2);
	}
	score->spread[measure] = count > 1 ? sqrt(squares / (count - 1)) : NAN;
}

static struct replay_score sum_up(const struct replay_runs *replay_runs, size_t row,
				  const struct replay *replay, struct arena *arena)
{
	struct replay_run *seeds = replay_runs->items + row * replay_runs->seed_count;
	struct replay_score score = { .strategy = seeds->strategy,
				      .false_positive_rate = seeds->false_positive_rate,
				      .is_approximate = seeds->is_approximate,
				      .orders = seeds->orders };

	for (size_t measure = 0; measure < REPLAY_MEASURE_COUNT; measure++)
		average_seeds(&score, seeds, replay, measure, arena);
	compare_with_given(&score, seeds,
			   replay_runs->items + replay_runs->count - replay_runs->seed_count,
			   replay_runs->seed_count, &replay_runs->context);
	if (seeds->keeps_orders)
		arena_absorb(arena, &seeds->arena);
	return score;
}

int replay_history(struct replay *out, const struct history *history,
		   const struct replay_options *options, struct arena *arena,
		   struct progress *progress, struct error *err)
{
	struct replay_runs replay_runs = {
		.context = { .history = history, .options = options, .progress = progress },
		.seed_count = MAX(options->seed_count, 1),
	};
	const struct strategy *given;
	struct arena scratch = { 0 };

	*out = (struct replay){ .cycle_count = history->cycle_count,
				.seed_count = replay_runs.seed_count };
	if (options->budget.kind == BUDGET_CHANGES)
		return fail(err, ERR_USAGE,
			    "a replay knows no changed code; give a budget such as 20m, 50%% or "
			    "50tests");
	if (strategy_find(&given, "given", err) < 0)
		return -1;
	replay_runs.context.records = records_of(history, &scratch);
	replay_runs.context.first_failure = count_failures(out, history, &scratch);
	plan_runs(&replay_runs, given, &scratch);

	int rc = parallel_each(replay_runs.count, perform_run, &replay_runs, err);
	struct replay_score *scores = arena_array(arena, options->strategy_count, sizeof *scores);

	if (rc == 0)
		rc = replay_runs_with_changes(out, replay_runs.items, replay_runs.count,
					      &replay_runs.context, err);
	for (size_t row = 0; rc == 0 && row < options->strategy_count; row++)
		scores[out->score_count++] = sum_up(&replay_runs, row, out, arena);
	out->scores = scores;
	for (size_t i = 0; i < replay_runs.count; i++)
		arena_release(&replay_runs.items[i].arena);
	arena_release(&scratch);
	return rc;
}
