/* Keeps the selection up to date. Ranking and replaying are jobs; a new budget needs neither. */
#include "config.h"

#include "view.h"

#include <string.h>

static const struct budget first_budget = { BUDGET_TIME_SHARE, 0.25 };

struct triage_state *triage_state(struct app *app)
{
	return app_state(app, &view_triage);
}

static const struct strategy *lead_strategy(const struct app *app)
{
	return app->strategies[app->lead];
}

static bool order_follows_budget(const struct app *app)
{
	return strategy_needs(lead_strategy(app), &app->settings) & NEEDS_BUDGET;
}

static void list_tests(struct triage_state *state)
{
	const struct candidates *candidates = &state->plan.candidates;
	const struct test_selection *selection = &state->triage.selection;
	struct triage_row *rows = arena_array(&state->arena, candidates->count + 1, sizeof *rows);
	size_t taken = 0, left = selection->count + 1;
	bool *is_awake =
		arena_array(&state->arena, candidates->costs.group_count, sizeof *is_awake);
	double elapsed = candidates->costs.startup_seconds;

	rows[selection->count].test = NO_INDEX;
	for (size_t i = 0; i < candidates->count; i++) {
		uint32_t test = candidates->order[i];

		rows[selection->selected[test] ? taken++ : left++].test = test;
	}
	for (size_t row = 0; row <= candidates->count; row++)
		if (rows[row].test != NO_INDEX)
			rows[row].elapsed = elapsed +=
				costs_take(&candidates->costs, rows[row].test, is_awake);
	state->rows = rows;
	list_set_count(&state->tests, candidates->count + 1);
}

static void list_blind_spots(struct triage_state *state)
{
	const struct blind_group *groups = state->triage.blind.groups;
	size_t room = BLIND_KIND_COUNT, count = 0;

	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		room += groups[kind].count;

	struct blind_row *rows = arena_array(&state->arena, room, sizeof *rows);

	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++) {
		if (groups[kind].summary)
			rows[count++] = (struct blind_row){ kind, NULL };
		for (size_t i = 0; i < groups[kind].count; i++)
			rows[count++] = (struct blind_row){ kind, &groups[kind].spots[i] };
	}
	state->blind_rows = rows;
	list_set_count(&state->blind, count);
}

static void select_again(struct triage_state *state)
{
	const struct triage_plan *plan = &state->plan;
	struct budget budget = state->triage.budget;

	arena_release(&state->arena);
	state->triage = (struct triage){ .budget = budget };
	if (!plan->comparison) {
		list_set_count(&state->tests, 0);
		list_set_count(&state->blind, 0);
		return;
	}
	state->triage = (struct triage){
		.ranking = &plan->ranking,
		.budget = budget,
		.selection = candidates_select(&plan->candidates, budget, &state->arena),
		.blind = plan->blind,
		.cover = plan->cover,
		.backtest = &state->backtest,
		.caught = backtest_caught(&state->backtest, budget),
	};
	blind_spots_set_unreached(&state->triage.blind, plan->comparison->pair,
				  state->triage.selection.selected, &state->arena);
	list_tests(state);
	list_blind_spots(state);
}

static void drop_plan(struct triage_plan *plan)
{
	comparison_free(plan->comparison);
	arena_release(&plan->arena);
	*plan = (struct triage_plan){ 0 };
}

struct plan_job {
	struct job job;
	const struct strategy *strategy;
	struct budget budget;
	struct triage_plan plan;
};

static int plan_run(struct job *job, struct error *err)
{
	struct plan_job *asked = (struct plan_job *)job;
	struct triage_plan *plan = &asked->plan;
	const struct weighted_pair *weighted = plan->comparison->weighted;
	const struct pair *pair = weighted->pair;

	if (!plan->ranking.strategy &&
	    ranking_of(&plan->ranking, weighted, asked->strategy, asked->budget, &plan->arena,
		       &job->progress, err) < 0)
		return -1;
	plan->candidates = candidates_of(&plan->ranking, &plan->arena);
	plan->blind = blind_spots_of(pair, &weighted->settings, &plan->arena);
	plan->cover = pair_quickest_cover(pair, &plan->arena);
	for (size_t i = 0; pair_has_reach(pair) && i < BUDGET_STEPS; i++) {
		struct budget budget = { BUDGET_TIME_SHARE, budget_steps[i] };
		struct test_selection selection =
			candidates_select(&plan->candidates, budget, &job->arena);
		struct estimated_edits estimated = estimated_edits_of(pair, selection.selected);

		plan->reached[i] =
			(double)selection.reached_edits / (double)MAX(selection.reachable_edits, 1);
		plan->estimated[i] =
			(double)estimated.reached / (double)MAX(estimated.reachable, 1);
		arena_release(&job->arena);
	}
	return 0;
}

static void plan_done(struct app *app, struct job *job, const struct error *err)
{
	struct triage_state *state = triage_state(app);
	struct plan_job *asked = (struct plan_job *)job;
	const struct range *range = &asked->plan.comparison->pair->range;

	drop_plan(&state->plan);
	if (!same_range(range, &state->range))
		state->tests.cursor = state->blind.cursor = 0;
	state->range = *range;
	if (err) {
		app_complain(app, err);
	} else {
		state->plan = asked->plan;
		asked->plan = (struct triage_plan){ 0 };
	}
	select_again(state);
	if (app->view == &view_triage)
		triage_select_at_cursor(app);
}

static void plan_release(struct job *job)
{
	drop_plan(&((struct plan_job *)job)->plan);
}

static void start_plan(struct app *app)
{
	static const struct job_ops ops = { "selecting tests", QUEUE_COMPUTE, plan_run, plan_done,
					    plan_release };
	struct triage_state *state = triage_state(app);
	struct comparison *comparison = app->comparison;

	if (!comparison || !comparison->pair->suite.count) {
		job_cancel(app->worker, &state->plan_job);
		drop_plan(&state->plan);
		select_again(state);
		return;
	}

	struct plan_job *asked = job_new(&ops, sizeof *asked);

	asked->strategy = lead_strategy(app);
	asked->budget = state->triage.budget;
	asked->plan.comparison = comparison_hold(comparison);
	for (size_t i = 0; i < comparison->result_count && !order_follows_budget(app); i++)
		if (comparison->results[i].strategy == asked->strategy &&
		    !comparison->results[i].lacks)
			asked->plan.ranking = comparison->results[i].ranking;
	job_start(app->worker, &state->plan_job, &asked->job);
}

struct backtest_job {
	struct job job;
	struct settings settings;
	struct backtest_plan plan;
	double confidence; /* 0 to leave the budget alone */
	struct backtest backtest;
};

static int backtest_run(struct job *job, struct error *err)
{
	struct backtest_job *asked = (struct backtest_job *)job;

	/* Spare work may have been stopped, and be starting again. */
	arena_release(&job->arena);
	if (asked->confidence > 0)
		return confidence_find(&asked->plan.budget, &asked->backtest, job->workspace,
				       asked->plan, asked->confidence, &job->arena, &job->progress,
				       err);
	return backtest_load(&asked->backtest, job->workspace, &asked->plan, &job->arena,
			     &job->progress, err);
}

static void drop_backtest(struct triage_state *state)
{
	arena_release(&state->backtest_arena);
	state->backtest = (struct backtest){ 0 };
	state->backtest_problem = NULL;
}

static void start_backtest(struct app *app, double confidence);

static void backtest_done(struct app *app, struct job *job, const struct error *err)
{
	struct triage_state *state = triage_state(app);
	struct backtest_job *asked = (struct backtest_job *)job;

	if (err && asked->confidence > 0) {
		app_complain(app, err);
		start_backtest(app, 0);
		return;
	}
	if (err) {
		state->backtest_problem = arena_strdup(&state->backtest_arena, err->text);
		return;
	}
	state->backtest = asked->backtest;
	arena_absorb(&state->backtest_arena, &job->arena);
	if (asked->confidence > 0) {
		state->triage.budget = asked->plan.budget;
		app_say(app, "For a confidence of %g%%, the budget is %s.", asked->confidence * 100,
			budget_text(asked->plan.budget).text);
		if (order_follows_budget(app))
			start_plan(app);
	}
	select_again(state);
}

/* The old figures go at once, since they are those of another selection. */
static void start_backtest(struct app *app, double confidence)
{
	static const struct job_ops ops = { .what = "replaying failing runs",
					    .queue = QUEUE_SPARE,
					    .run = backtest_run,
					    .done = backtest_done };
	struct triage_state *state = triage_state(app);
	struct backtest_job *asked = job_new(&ops, sizeof *asked);

	asked->settings = app->settings;
	asked->confidence = confidence;
	asked->plan =
		(struct backtest_plan){ &asked->settings, lead_strategy(app), state->triage.budget,
					confidence_usual_cases(confidence) };
	state->backtest_strategy = asked->plan.strategy;
	drop_backtest(state);
	select_again(state);
	job_start(app->worker, &state->backtest_job, &asked->job);
}

void triage_ask_confidence(struct app *app, double confidence)
{
	start_backtest(app, confidence);
	job_requeue(app->worker, triage_state(app)->backtest_job, QUEUE_WORKSPACE);
}

void triage_set_budget(struct app *app, struct budget budget)
{
	triage_state(app)->triage.budget = budget;
	select_again(triage_state(app));
	triage_select_at_cursor(app);
	if (order_follows_budget(app)) {
		start_plan(app);
		start_backtest(app, 0);
	}
}

void triage_select_at_cursor(struct app *app)
{
	const struct triage_state *state = triage_state(app);
	uint32_t test = state->tests.count ? state->rows[state->tests.cursor].test : NO_INDEX;

	if (test != NO_INDEX)
		app_select_test(app, state->plan.comparison->pair->suite.names[test]);
}

void triage_update(struct app *app, unsigned changes)
{
	struct triage_state *state = triage_state(app);
	bool has_new_lead = state->backtest_strategy != lead_strategy(app);

	if (state->triage.budget.kind == BUDGET_NONE)
		state->triage.budget = first_budget;
	if (has_new_lead || changes & (CHANGED_COMPARISON | CHANGED_PAIR))
		start_plan(app);
	if (has_new_lead || changes & (CHANGED_SETTINGS | CHANGED_DATA))
		start_backtest(app, 0);
	if (changes & CHANGED_SHOWN)
		triage_select_at_cursor(app);
}

static bool same_texts(struct text_list a, struct text_list b)
{
	for (size_t i = 0; i < MIN(a.count, b.count); i++)
		if (strcmp(a.items[i], b.items[i]) != 0)
			return false;
	return a.count == b.count;
}

bool triage_is_settled(struct app *app)
{
	const struct triage_state *state = triage_state(app);
	const struct comparison *comparison = state->plan.comparison;

	if (comparison && comparison == app->comparison && !state->plan_job &&
	    state->plan.ranking.strategy == lead_strategy(app) &&
	    same_range(&comparison->pair->range, &app->range) &&
	    same_texts(comparison->weighted->settings.rule.always, app->settings.rule.always) &&
	    same_texts(comparison->weighted->settings.rule.never, app->settings.rule.never))
		return true;
	app_say(app,
		comparison ? "The selection is still being made." : "There is no selection yet.");
	return false;
}

double triage_budget_share(const struct triage *triage)
{
	double total = triage->ranking->weighted->pair->suite.costs.total_seconds;

	if (triage->budget.kind == BUDGET_TIME_SHARE)
		return triage->budget.amount;
	if (triage->budget.kind == BUDGET_SECONDS)
		return MIN(triage->budget.amount / total, 1);
	return triage->selection.seconds / total;
}

void triage_release(struct app *app)
{
	struct triage_state *state = triage_state(app);

	triage_run_free(state->run);
	triage_run_free(state->proposal);
	drop_plan(&state->plan);
	drop_backtest(state);
	arena_release(&state->arena);
}
