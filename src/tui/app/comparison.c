#include "config.h"

#include "framework.h"

#include "sooner/order_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * A reference-counted arena, so that a new comparison can reuse parts of the one before. It keeps
 * alive what its data points into: a pair, or the base memory.
 */
struct shared_memory {
	atomic_size_t holders;
	struct arena arena;
	struct shared_memory *base;
	struct pair *pair;
};

struct own_order {
	const char *label;
	struct text_list tests;
};

/* All that a comparison depends on. */
struct comparison_inputs {
	struct pair *pair;
	struct settings settings;
	const struct strategy *strategies[MOST_STRATEGIES];
	size_t strategy_count;
	enum curve_kind curve;
	const struct own_order *own;
};

struct comparison_updater {
	struct comparison_inputs current; /* the inputs of app->comparison, which holds the pair */
	const struct own_order *own;
	struct job *job;
};

struct comparison_job {
	struct job job;
	struct comparison_inputs inputs;
	struct comparison *comparison;
};

static struct shared_memory *shared_hold(struct shared_memory *shared)
{
	if (shared)
		shared->holders++;
	return shared;
}

static struct shared_memory *shared_new(struct shared_memory *base)
{
	struct shared_memory *shared = xcalloc(1, sizeof *shared);

	shared->holders = 1;
	shared->base = shared_hold(base);
	return shared;
}

static void shared_free(struct shared_memory *shared)
{
	while (shared && --shared->holders == 0) {
		struct shared_memory *base = shared->base;

		arena_release(&shared->arena);
		pair_free(shared->pair);
		free(shared);
		shared = base;
	}
}

struct comparison *comparison_hold(struct comparison *comparison)
{
	if (comparison)
		comparison->holders++;
	return comparison;
}

static void result_release(struct strategy_result *result)
{
	shared_free(result->curve_memory);
	shared_free(result->ranking_memory);
	shared_free(result->earlier_memory);
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison || --comparison->holders > 0)
		return;
	for (size_t i = 0; i < comparison->result_count; i++)
		result_release(&comparison->results[i]);
	result_release(&comparison->own);
	shared_free(comparison->memory);
	free(comparison);
}

bool curve_counts_faults(enum curve_kind curve)
{
	return curve == CURVE_FAULTS || curve == CURVE_PLANTED;
}

const char *comparison_score_name(const struct comparison *comparison, bool by_time)
{
	if (curve_counts_faults(comparison->curve))
		return by_time ? "APFDc" : "APFD";

	bool is_apsc =
		!by_time && comparison->curve != CURVE_UNITS && comparison->curve != CURVE_EDITS;

	if (comparison->pair->estimate.test_count)
		return is_apsc ? "~APSC" : "~area";
	return is_apsc ? "APSC" : "area";
}

struct series comparison_series(const struct comparison *comparison,
				const struct strategy_result *result, bool by_time)
{
	size_t index = result->strategy ? (size_t)(result - comparison->results) : 0;

	return (struct series){ .letter = (char)(result->strategy ? 'A' + index : '*'),
				.label = result->label,
				.style = result->strategy ? style_of_series(index) : STYLE_BOLD,
				.x = by_time ? result->elapsed : NULL,
				.y = result->curve.share,
				.count = result->curve.count,
				.summary = by_time ? result->curve.time_area : result->curve.area };
}

const struct strategy_result *app_lead(const struct app *app)
{
	const struct comparison *comparison = app->comparison;

	return comparison ? &comparison->results[MIN(app->lead, comparison->result_count - 1)]
			  : NULL;
}

struct comparison_updater *comparisons_new(void)
{
	return xcalloc(1, sizeof(struct comparison_updater));
}

void comparisons_free(struct comparison_updater *comparisons)
{
	free(comparisons);
}

void app_set_own_order(struct app *app, const char *label, struct text_list tests)
{
	struct own_order *own = arena_array(&app->arena, 1, sizeof *own);

	own->label = label ? arena_strdup(&app->arena, label) : NULL;
	own->tests = texts_copy(tests, &app->arena);
	app->comparisons->own = label ? own : NULL;
}

/* On the worker: filling in what could not be taken from the comparison before. */

static int rank_result(struct strategy_result *result, struct comparison_job *work,
		       struct error *err)
{
	const struct comparison *comparison = work->comparison;
	const struct suite *suite = &comparison->pair->suite;

	result->ranking_memory = shared_new(comparison->memory);

	struct arena *arena = &result->ranking_memory->arena;
	double *elapsed = arena_array(arena, suite->count, sizeof *elapsed), seconds = 0;

	if (!result->strategy)
		ranking_of_picks(&result->ranking, comparison->weighted, work->inputs.own->tests,
				 arena);
	else if (ranking_of(&result->ranking, comparison->weighted, result->strategy,
			    (struct budget){ 0 }, arena, &work->job.progress, err) < 0)
		return -1;
	for (size_t i = 0; i < suite->count; i++)
		elapsed[i] = seconds += suite->seconds[result->ranking.order[i]];
	result->elapsed = elapsed;
	return 0;
}

static int fill_result(struct strategy_result *result, struct comparison_job *work,
		       struct error *err)
{
	if (!result->label || result->lacks)
		return 0;
	if (progress_step(&work->job.progress, work->job.ops->what, 0, 0, err) < 0)
		return -1;
	if (!result->ranking_memory && rank_result(result, work, err) < 0) {
		result->lacks = arena_strdup(&result->ranking_memory->arena, err->text);
		return err->kind == ERR_CANCELLED ? -1 : 0;
	}
	if (!result->curve_memory) {
		result->curve_memory = shared_new(NULL);
		result->curve =
			weighted_pair_curve(work->comparison->weighted, result->ranking.order,
					    work->comparison->curve, &result->curve_memory->arena);
	}
	return 0;
}

static int comparison_run(struct job *job, struct error *err)
{
	struct comparison_job *work = (struct comparison_job *)job;
	struct comparison *comparison = work->comparison;

	if (!comparison->weighted)
		comparison->weighted = weighted_pair_of(comparison->pair, &work->inputs.settings,
							&comparison->memory->arena);
	for (size_t i = 0; i < comparison->result_count; i++)
		if (fill_result(&comparison->results[i], work, err) < 0)
			return -1;
	return fill_result(&comparison->own, work, err);
}

/* On the drawing thread: deciding what is out of date. */

bool is_kernel_setting(const char *key)
{
	return text_starts_with(key, "kernel.") || text_starts_with(key, "weight.");
}

static bool kernel_differs(const struct settings *before, const struct settings *now)
{
	for (size_t i = 0; i < setting_count; i++)
		if (is_kernel_setting(setting_table[i].key) &&
		    setting_differs(&setting_table[i], before, now))
			return true;
	return false;
}

static bool lists_key(const struct strategy *strategy, const char *key)
{
	for (const char *const *keys = strategy->settings; keys && *keys; keys++)
		if (strcmp(*keys, key) == 0)
			return true;
	return false;
}

/*
 * Whether the setting can change the strategy's ranking. With a NULL strategy, whether it can
 * change any part of a comparison.
 */
static bool affects(const char *key, const struct strategy *strategy,
		    const struct settings *settings)
{
	if (text_starts_with(key, "ui."))
		return false;
	/* A reordering strategy may start from any other's order, so every setting counts. */
	if (!strategy || lists_key(strategy, key) ||
	    (strategy->reorders && *settings->codynaq.base))
		return true;
	if (is_kernel_setting(key))
		return strategy->uses_kernel;
	if (settings->select != SELECT_ALL || strcmp(key, "seed") == 0 ||
	    strcmp(key, "select") == 0 || text_starts_with(key, "rule."))
		return true;
	for (size_t i = 0; i < strategy_count; i++)
		if (lists_key(strategy_table[i], key))
			return false;
	return true;
}

static bool is_affected(const struct strategy *strategy, const struct settings *before,
			const struct settings *now)
{
	for (size_t i = 0; i < setting_count; i++)
		if (setting_differs(&setting_table[i], before, now) &&
		    affects(setting_table[i].key, strategy, now))
			return true;
	return false;
}

static const struct strategy_result *result_of(const struct comparison *comparison,
					       const struct strategy *strategy)
{
	for (size_t i = 0; i < comparison->result_count; i++)
		if (comparison->results[i].strategy == strategy && !comparison->results[i].lacks)
			return &comparison->results[i];
	return NULL;
}

/*
 * Starts a strategy's result with whatever is still valid in old, the previous comparison. old is
 * NULL if that was of another pair.
 */
static struct strategy_result plan_result(const struct comparison *comparison,
					  const struct comparison *old,
					  const struct strategy *strategy,
					  const struct settings *settings)
{
	const struct strategy_result *before = old ? result_of(old, strategy) : NULL;
	struct strategy_result result = { .strategy = strategy, .label = strategy->name };
	bool same_curve = old && old->curve == comparison->curve &&
			  old->weighted->settings.coverage.weight == settings->coverage.weight;

	if (before && !is_affected(strategy, &old->weighted->settings, settings)) {
		result.ranking = before->ranking;
		result.elapsed = before->elapsed;
		result.ranking_memory = shared_hold(before->ranking_memory);
		if (same_curve) {
			result.curve = before->curve;
			result.curve_memory = shared_hold(before->curve_memory);
		}
	} else if (before) {
		result.earlier_position = before->ranking.position;
		result.earlier_area = same_curve ? before->curve.area : NAN;
		result.earlier_time_area = same_curve ? before->curve.time_area : NAN;
		result.earlier_memory = shared_hold(before->ranking_memory);
	} else if (pair_has_reach(comparison->pair) &&
		   pair_depth_for(strategy, settings) > comparison->pair->depth) {
		result.lacks = comparison->pair->coverage.present
				       ? "is waiting for the rest of the coverage"
				       : "is waiting for the rest of the estimate";
	} else {
		result.lacks = pair_lacks(comparison->pair, strategy);
	}
	return result;
}

bool pair_has_curve(const struct pair *pair, enum curve_kind curve)
{
	if (curve == CURVE_FAULTS)
		return pair->faults.row_count;
	if (curve == CURVE_PLANTED)
		return pair->planted_faults.row_count;
	return curve == CURVE_ALL_LINES || curve == CURVE_UNITS || pair->unit_count[UNIT_CHANGED] ||
	       pair->unit_count[UNIT_DELETED];
}

enum curve_kind pair_curve_for(const struct pair *pair, enum curve_kind curve)
{
	if (pair->with_verdicts && curve_counts_faults(curve))
		return sparse_cell_count(&pair->estimate.counts.churned_units) ? CURVE_EDITS
									       : CURVE_UNITS;
	if (curve == CURVE_FAULTS && !pair_has_curve(pair, curve))
		curve = CURVE_PLANTED;
	if (curve == CURVE_PLANTED && !pair_has_curve(pair, curve))
		curve = CURVE_CHANGED;
	return pair_has_curve(pair, curve) ? curve : CURVE_ALL_LINES;
}

static struct comparison *plan_comparison(const struct comparison_inputs *inputs,
					  const struct comparison *old)
{
	struct comparison *comparison = comparison_hold(xcalloc(1, sizeof *comparison));

	if (old && old->pair != inputs->pair)
		old = NULL;
	comparison->pair = inputs->pair;
	comparison->curve = pair_curve_for(inputs->pair, inputs->curve);
	if ((comparison->curve == CURVE_ALL_LINES || comparison->curve == CURVE_UNITS) &&
	    comparison->pair->depth != PAIR_WHOLE)
		comparison->curve = CURVE_CHANGED;
	comparison->follows_kernel =
		old && kernel_differs(&old->weighted->settings, &inputs->settings);
	if (old && !is_affected(NULL, &old->weighted->settings, &inputs->settings)) {
		comparison->memory = shared_hold(old->memory);
		comparison->weighted = old->weighted;
	} else {
		comparison->memory = shared_new(NULL);
		comparison->memory->pair = pair_hold(inputs->pair);
	}
	comparison->result_count = inputs->strategy_count;
	for (size_t i = 0; i < comparison->result_count; i++)
		comparison->results[i] =
			plan_result(comparison, old, inputs->strategies[i], &inputs->settings);
	comparison->own.label = inputs->own ? inputs->own->label : NULL;
	return comparison;
}

static void put_comparison(struct app *app, struct comparison *comparison)
{
	bool same_pair = comparison && app->comparison && comparison->pair == app->comparison->pair;

	app_changed(app, same_pair ? CHANGED_COMPARISON : CHANGED_COMPARISON | CHANGED_PAIR);
	if (!same_pair)
		app->unit = NO_INDEX;
	comparison_free(app->comparison);
	app->comparison = comparison;
}

void comparison_drop(struct app *app)
{
	job_cancel(app->worker, &app->comparisons->job);
	if (app->comparison)
		put_comparison(app, NULL);
}

static bool is_ranked(const struct comparison_inputs *inputs, const struct strategy *strategy)
{
	for (size_t i = 0; i < inputs->strategy_count; i++)
		if (inputs->strategies[i] == strategy)
			return true;
	return false;
}

/* Once for each pair and file, so that moving a slider does not bring the message back. */
static void report_unknown_tests(struct app *app, const struct comparison_inputs *inputs)
{
	const struct comparison_inputs *before = &app->comparisons->current;
	struct text_list tests = { inputs->pair->suite.names, inputs->pair->suite.count };
	struct arena arena = { 0 };

	for (size_t i = 0; i < inputs->strategy_count; i++) {
		const struct strategy *strategy = inputs->strategies[i];
		bool is_told = before->pair == inputs->pair && is_ranked(before, strategy);
		const char *note =
			is_told ? NULL : order_file_unknown(strategy, tests, true, &arena);

		if (note)
			app_say(app, "%s", note);
	}
	arena_release(&arena);
}

static void comparison_done(struct app *app, struct job *job, const struct error *err)
{
	struct comparison_job *work = (struct comparison_job *)job;

	if (err)
		return;
	work->comparison->arrived = clock_seconds();
	report_unknown_tests(app, &work->inputs);
	app->comparisons->current = work->inputs;
	put_comparison(app, comparison_hold(work->comparison));
}

static void comparison_release(struct job *job)
{
	comparison_free(((struct comparison_job *)job)->comparison);
}

static bool same_subject(const struct comparison_inputs *a, const struct comparison_inputs *b)
{
	return a->pair == b->pair && a->strategy_count == b->strategy_count &&
	       memcmp(a->strategies, b->strategies, a->strategy_count * sizeof *a->strategies) == 0;
}

void comparison_refresh(struct app *app, struct pair *pair)
{
	static const struct job_ops ops = { .what = "ranking",
					    .queue = QUEUE_COMPUTE,
					    .run = comparison_run,
					    .done = comparison_done,
					    .release = comparison_release };
	struct comparison_updater *comparisons = app->comparisons;
	struct comparison_inputs wanted = { .pair = pair,
					    .settings = app->settings,
					    .strategy_count = app->strategy_count,
					    .curve = app->curve,
					    .own = comparisons->own };

	memcpy(wanted.strategies, app->strategies, sizeof wanted.strategies);
	/*
	 * Let a running job finish if only the settings have changed since it began. Otherwise,
	 * holding a slider's key down would cancel every job and show nothing.
	 */
	if (comparisons->job &&
	    same_subject(&((struct comparison_job *)comparisons->job)->inputs, &wanted))
		return;
	job_cancel(app->worker, &comparisons->job);
	if (!pair ||
	    (app->comparison && same_subject(&comparisons->current, &wanted) &&
	     comparisons->current.curve == wanted.curve && comparisons->current.own == wanted.own &&
	     !is_affected(NULL, &comparisons->current.settings, &wanted.settings)))
		return;

	struct comparison_job *work = job_new(&ops, sizeof *work);

	work->inputs = wanted;
	work->comparison = plan_comparison(&wanted, app->comparison);
	job_start(app->worker, &comparisons->job, &work->job);
}
