/* Runs any strategy: feeds it past cycles, and asks it for an order. */
#include "config.h"

#include "ops.h"

#include <math.h>
#include <stdlib.h>

static struct ranker *ranker_start(const struct strategy *strategy, const struct settings *settings,
				   const struct history *history)
{
	struct ranker *ranker = xcalloc(1, sizeof *ranker);
	uint64_t *name_hash = arena_array(&ranker->arena, history->test_count, sizeof *name_hash);

	for (size_t test = 0; test < history->test_count; test++)
		name_hash[test] = hash_text(history->test_names[test]);
	ranker->strategy = strategy;
	ranker->settings = *settings;
	ranker->names = history->test_names;
	ranker->name_count = history->test_count;
	ranker->name_hash = name_hash;
	tracker_init(&ranker->tracker, history->test_count, &ranker->arena);
	bloom_init(&ranker->bloom, settings, history->test_count, &ranker->arena);
	if (strategy->ops->start)
		ranker->model = strategy->ops->start(ranker);
	return ranker;
}

int ranker_new(struct ranker **out, const struct strategy *strategy,
	       const struct settings *settings, const struct history *history, struct error *err)
{
	const char *base_name = strategy->ops->base ? strategy->ops->base(settings) : "";
	const struct strategy *base = NULL;

	*out = NULL;
	if (*base_name && strategy_find(&base, base_name, err) < 0)
		return fail_within(err, "the base of %s", strategy->name);
	if (base && base->ops->base)
		return fail(err, ERR_USAGE, "%s cannot be the base of %s, as it has a base itself",
			    base->name, strategy->name);
	*out = ranker_start(strategy, settings, history);
	if (base)
		(*out)->base = ranker_start(base, settings, history);
	return 0;
}

void ranker_free(struct ranker *ranker)
{
	if (!ranker)
		return;
	if (ranker->strategy->ops->release)
		ranker->strategy->ops->release(ranker);
	ranker_free(ranker->base);
	arena_release(&ranker->arena);
	free(ranker);
}

void ranker_watch(struct ranker *ranker, struct progress *progress)
{
	for (; ranker; ranker = ranker->base)
		ranker->progress = progress;
}

/*
 * A stored cycle's own order can give the future away, as some systems list failures first. Ties
 * follow a hash of the names instead, which does not depend on how the tests were numbered.
 */
struct posed_cycle ranker_pose_by_seed(const struct ranker *ranker, const struct cycle *cycle,
				       size_t number, int seed, struct arena *arena)
{
	uint64_t salt = hash_combine((uint64_t)seed, number);
	struct test_run *stored = arena_array(arena, cycle->run_count, sizeof *stored);
	double *shuffle_key = arena_array(arena, cycle->run_count, sizeof *shuffle_key);
	size_t count = 0;

	for (size_t i = 0; i < cycle->run_count; i++) {
		if (cycle->runs[i].verdict == VERDICT_SKIP)
			continue;
		stored[count] = cycle->runs[i];
		shuffle_key[count++] =
			(double)hash_combine(salt, ranker->name_hash[cycle->runs[i].test]);
	}

	struct test_run *runs = arena_array(arena, count, sizeof *runs);
	uint32_t *shuffled = arena_array(arena, count, sizeof *shuffled);
	uint32_t *given = arena_array(arena, count, sizeof *given);
	uint32_t *tests = arena_array(arena, count, sizeof *tests);
	double *seconds = arena_array(arena, count, sizeof *seconds);

	order_by_score(shuffled, shuffle_key, NULL, count);
	for (uint32_t test = 0; test < count; test++) {
		runs[test] = stored[shuffled[test]];
		tests[test] = runs[test].test;
		given[shuffled[test]] = test;
	}
	tracker_estimate(seconds, &ranker->tracker, tests, count);
	return (struct posed_cycle){
		.input = { .settings = &ranker->settings,
			   .test_count = count,
			   .history_test = tests,
			   .seconds = seconds,
			   .budget_seconds = INFINITY,
			   .now = cycle->started,
			   .given = given },
		.runs = runs,
	};
}

struct posed_cycle ranker_pose(const struct ranker *ranker, const struct cycle *cycle,
			       size_t number, struct arena *arena)
{
	return ranker_pose_by_seed(ranker, cycle, number, ranker->settings.seed, arena);
}

void ranker_rank(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		 struct arena *arena)
{
	*out = (struct rank_output){
		.order = arena_array(arena, in->test_count, sizeof *out->order),
		.score = arena_array(arena, in->test_count, sizeof *out->score),
		.wanted = arena_array(arena, in->test_count, sizeof *out->wanted),
	};
	for (size_t test = 0; test < in->test_count; test++)
		out->wanted[test] = selection_wants(ranker, in, test);
	ranker->strategy->ops->rank(out, ranker, in, arena);
}

void ranker_learn(struct ranker *ranker, const struct cycle_results *results)
{
	if (ranker->base)
		ranker_learn(ranker->base, results);
	if (ranker->strategy->ops->learn)
		ranker->strategy->ops->learn(ranker, results);
	tracker_learn(&ranker->tracker, results);
	for (size_t i = 0; i < results->count; i++) {
		uint32_t test = results->runs[i].test;

		if (results->runs[i].verdict == VERDICT_FAIL)
			bloom_note_failure(&ranker->bloom, test, ranker->name_hash[test]);
	}
}

double ranker_false_positive_rate(const struct ranker *ranker)
{
	bool is_used = ranker->settings.select == SELECT_BLOOM ||
		       (ranker->base ? ranker->base : ranker)->strategy == &strategy_bloom;

	return is_used ? bloom_false_positive_rate(&ranker->bloom) : NAN;
}

/* Learns the cycle as if it had run in the order that the ranker would have chosen. */
static void learn_in_own_order(struct ranker *ranker, const struct cycle *cycle, size_t number)
{
	struct arena scratch = { 0 };
	struct posed_cycle posed = ranker_pose(ranker, cycle, number, &scratch);
	size_t count = posed.input.test_count;
	struct test_run *runs = arena_array(&scratch, count, sizeof *runs);
	struct rank_output ranked;

	ranker_rank(&ranked, ranker, &posed.input, &scratch);
	for (size_t i = 0; i < count; i++)
		runs[i] = posed.runs[ranked.order[i]];
	ranker_learn(ranker, &(struct cycle_results){ .runs = runs,
						      .count = count,
						      .ran_count = count,
						      .started = cycle->started,
						      .order = ranked.order,
						      .choices = ranked.choices });
	arena_release(&scratch);
}

int ranker_study(struct ranker *ranker, const struct history *past, struct progress *progress,
		 struct error *err)
{
	bool learns_from_own_order =
		(ranker->base ? ranker->base : ranker)->strategy->ops->learns_from_own_order;

	for (size_t i = 0; i < past->cycle_count; i++) {
		const struct cycle *cycle = &past->cycles[i];

		if (progress_step(progress, "learning from past cycles", i, past->cycle_count,
				  err) < 0)
			return -1;
		if (learns_from_own_order)
			learn_in_own_order(ranker, cycle, i);
		else
			ranker_learn(ranker, &(struct cycle_results){ .runs = cycle->runs,
								      .count = cycle->run_count,
								      .ran_count = cycle->run_count,
								      .started = cycle->started });
	}
	return 0;
}

int strategy_rank(struct rank_output *out, const struct strategy *strategy,
		  const struct rank_input *in, const struct history *past, struct arena *arena,
		  struct progress *progress, struct error *err)
{
	bool reads_past = !(strategy->needs & NEEDS_CHANGE) || in->settings->select != SELECT_ALL;
	struct ranker *ranker;

	if (ranker_new(&ranker, strategy, in->settings, past, err) < 0)
		return -1;

	int rc = reads_past ? ranker_study(ranker, past, progress, err) : 0;

	if (rc == 0) {
		ranker_watch(ranker, progress);
		ranker_rank(out, ranker, in, arena);
		rc = progress_cancelled(progress) ? fail(err, ERR_CANCELLED, "cancelled") : 0;
	}
	ranker_free(ranker);
	return rc;
}
