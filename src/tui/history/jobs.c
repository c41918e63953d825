/*
 * History's jobs: reading the cycles, replaying strategies, and testing whether the best is ahead.
 */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdlib.h>

void stored_cycles_let_go(struct stored_cycles *past)
{
	if (past && --past->holders == 0) {
		arena_release(&past->arena);
		free(past);
	}
}

void replayed_strategy_clear(struct replayed_strategy *entry)
{
	arena_release(&entry->arena);
	*entry = (struct replayed_strategy){ .strategy = entry->strategy,
					     .is_asked = entry->strategy && entry->is_asked };
}

bool replayed_strategy_is_stale(const struct replayed_strategy *entry)
{
	return entry->replayed != entry->wanted;
}

void history_release(struct app *app)
{
	struct history_view *state = history_state(app);

	for (size_t i = 0; i < MOST_STRATEGIES; i++)
		replayed_strategy_clear(&state->strategies[i]);
	arena_release(&state->changes.arena);
	state->changes.wanted = state->changes.replayed = 0;
	arena_release(&state->cofailure_arena);
	stored_cycles_let_go(state->past);
	state->past = NULL;
	state->league.count = state->sliders.count = state->tests.count = 0;
	state->cofailure_list.count = state->order_rows.count = 0;
}

struct history_load_job {
	struct job job;
	struct stored_cycles past;
};

static void add_up_cycles(struct stored_cycles *past, struct arena *arena)
{
	const struct history *history = &past->history;
	struct cycle_total *totals = arena_array(arena, history->cycle_count, sizeof *totals);

	for (size_t i = 0; i < history->cycle_count; i++) {
		for (size_t r = 0; r < history->cycles[i].run_count; r++) {
			const struct test_run *run = &history->cycles[i].runs[r];

			if (run->verdict == VERDICT_SKIP)
				continue;
			totals[i].runs++;
			totals[i].failures += run->verdict == VERDICT_FAIL;
			if (isnan(run->seconds))
				past->untimed_runs++;
			else
				totals[i].seconds += run->seconds;
		}
		past->entry_count += history->cycles[i].run_count;
		past->failing_count += totals[i].failures > 0;
		past->mean_runs += (double)totals[i].runs / (double)history->cycle_count;
		past->mean_seconds += totals[i].seconds / (double)history->cycle_count;
	}
	past->totals = totals;
}

static int load_run(struct job *job, struct error *err)
{
	struct stored_cycles *past = &((struct history_load_job *)job)->past;

	if (workspace_history(&past->history, job->workspace, &job->arena, err) < 0)
		return -1;
	past->records =
		records_with_test_histories(&past->test_histories, &past->history, &job->arena);
	add_up_cycles(past, &job->arena);
	past->may_have_changes = history_may_have_changes(&past->history, job->workspace);
	return 0;
}

static void take_past(struct app *app, struct history_load_job *load)
{
	struct history_view *state = history_state(app);
	const struct history *history = &load->past.history;
	bool is_first = !state->cycles.count;
	bool is_same_length = state->cycles.count == history->cycle_count;

	state->past = xcalloc(1, sizeof *state->past);
	*state->past = load->past;
	state->past->holders = 1;
	arena_absorb(&state->past->arena, &load->job.arena);
	state->sorted_tests =
		arena_array(&state->past->arena, history->test_count, sizeof(uint32_t));
	history_sort_tests(state);
	list_set_count(&state->cycles, history->cycle_count);
	history_select_cycle(app,
			     (long)(is_same_length ? state->cycles.cursor : history->cycle_count));
	if (!is_same_length)
		history_seek_failing(app, (long)state->cycles.cursor, -1);
	history_find_cofailing_tests(state);
	if (app->view == &view_history && is_first)
		app_focus(app, app->pointed_pane ? app->pointed_pane : "league");
	if (app->view == &view_history && state->has_jumped)
		history_show_jump_target(app);
	else if (!is_first)
		history_show_test(app, app->test);
	history_refresh(app);
}

static void load_done(struct app *app, struct job *job, const struct error *err)
{
	struct history_view *state = history_state(app);
	struct history_load_job *load = (struct history_load_job *)job;

	job_cancel(app->worker, &state->replay_job);
	job_cancel(app->worker, &state->changes.job);
	job_cancel(app->worker, &state->league_job);
	history_release(app);
	state->problem = err ? arena_strdup(&app->arena, err->text) : NULL;
	if (!err && load->past.entry_count)
		take_past(app, load);
}

void history_load(struct app *app)
{
	static const struct job_ops ops = { .what = "reading the cycles",
					    .run = load_run,
					    .done = load_done };

	history_state(app)->is_stopped = false;
	job_start(app->worker, &history_state(app)->load_job,
		  job_new(&ops, sizeof(struct history_load_job)));
}

/* Holds copies, since a new replay may free the scores while it runs. */
struct league_job {
	struct job job;
	struct replay replay;
	struct replay_score scores[MOST_STRATEGIES];
	struct replayed_strategy *strategies[MOST_STRATEGIES];
	struct replay_lead leads[MOST_STRATEGIES];
	enum replay_measure measure;
};

static int league_run(struct job *job, struct error *err)
{
	struct league_job *league = (struct league_job *)job;

	for (size_t i = 1; i < league->replay.score_count; i++) {
		if (progress_step(&job->progress, job->ops->what, 0, 0, err) < 0)
			return -1;
		league->leads[i] = replay_lead(&league->replay, 0, i, league->measure);
	}
	return 0;
}

static void league_done(struct app *app, struct job *job, const struct error *err)
{
	struct league_job *league = (struct league_job *)job;

	(void)app;
	for (size_t i = 0; !err && i < league->replay.score_count; i++) {
		league->strategies[i]->behind = league->leads[i];
		league->strategies[i]->is_judged = true;
		league->strategies[i]->is_best = i == 0;
	}
}

/* Those that have no score yet come last. */
static void sort_standings(struct history_view *state)
{
	enum replay_measure measure = history_measure(state)->measure;
	struct replay_score scores[MOST_STRATEGIES] = { 0 };
	struct replay all = { .failing_count = 1,
			      .scores = scores,
			      .score_count = MOST_STRATEGIES };
	uint32_t order[MOST_STRATEGIES];

	for (size_t i = 0; i < MOST_STRATEGIES; i++) {
		const struct replay_score *score = state->strategies[i].score;

		scores[i].mean[measure] = score ? fmax(score->mean[measure], -1) : -1;
	}
	replay_league(order, &all, measure);
	state->league.count = 0;
	for (size_t i = 0; i < MOST_STRATEGIES; i++) {
		struct replayed_strategy *entry = &state->strategies[order[i]];

		if (entry == state->chosen)
			state->league.cursor = state->league.count;
		if (entry->strategy)
			state->standings[state->league.count++] = entry;
	}
}

void history_judge(struct app *app)
{
	static const struct job_ops ops = { .what = "judging the leads",
					    .queue = QUEUE_COMPUTE,
					    .run = league_run,
					    .done = league_done };
	struct history_view *state = history_state(app);

	if (!state->past)
		return;

	struct league_job *league = job_new(&ops, sizeof *league);

	sort_standings(state);
	league->measure = history_measure(state)->measure;
	league->replay = (struct replay){ .cycle_count = state->past->history.cycle_count,
					  .failing_count = state->past->failing_count,
					  .scores = league->scores };
	for (size_t i = 0; i < state->league.count; i++) {
		struct replayed_strategy *entry = state->standings[i];
		size_t place = league->replay.score_count;

		entry->is_judged = false;
		if (!entry->score || replayed_strategy_is_stale(entry) ||
		    !state->past->failing_count)
			continue;
		league->strategies[place] = entry;
		league->scores[place].by_cycle[league->measure] =
			arena_copy(&league->job.arena, entry->score->by_cycle[league->measure],
				   league->replay.cycle_count, sizeof(double));
		league->replay.score_count++;
	}
	job_start(app->worker, &state->league_job, &league->job);
}

struct replay_job {
	struct job job;
	struct stored_cycles *past;
	struct replayed_strategy *entry; /* for the drawing thread only */
	uint64_t key;
	const struct strategy *strategy;
	struct settings settings;
	struct budget budget;
	struct replay replay;
	bool is_asked, is_slow;
};

static int replay_job_run(struct job *job, struct error *err)
{
	struct replay_job *asked = (struct replay_job *)job;
	struct replay_options options = { .settings = &asked->settings,
					  .strategies = &asked->strategy,
					  .strategy_count = 1,
					  .budget = asked->budget,
					  .keeps_orders = true };

	asked->is_slow =
		!asked->is_asked &&
		strategy_replays_slowly(asked->strategy, &asked->settings, &asked->past->history);
	if (asked->is_slow)
		return 0;
	return replay_history(&asked->replay, &asked->past->history, &options, &job->arena,
			      &job->progress, err);
}

static void replay_job_done(struct app *app, struct job *job, const struct error *err)
{
	struct replay_job *asked = (struct replay_job *)job;
	struct replayed_strategy *entry = asked->entry;

	replayed_strategy_clear(entry);
	entry->replayed = entry->wanted = asked->key;
	entry->is_slow = asked->is_slow;
	arena_absorb(&entry->arena, &job->arena);
	if (err)
		entry->problem = arena_strdup(&entry->arena, err->text);
	else
		entry->score = asked->replay.scores;
	if (strategy_uses_change(asked->strategy, &asked->settings))
		history_state(app)->changes.replayed = 0;
	history_refresh(app);
}

static void replay_job_release(struct job *job)
{
	stored_cycles_let_go(((struct replay_job *)job)->past);
}

static void start_replay(struct app *app, struct replayed_strategy *entry)
{
	static const struct job_ops ops = { .what = "replaying cycles",
					    .queue = QUEUE_COMPUTE,
					    .run = replay_job_run,
					    .done = replay_job_done,
					    .release = replay_job_release };
	struct history_view *state = history_state(app);
	struct replay_job *asked = job_new(&ops, sizeof *asked);

	state->past->holders++;
	state->replaying = entry;
	asked->past = state->past;
	asked->entry = entry;
	asked->is_asked = entry->is_asked;
	asked->key = entry->wanted;
	asked->strategy = entry->strategy;
	asked->settings = app->settings;
	asked->budget = state->budget;
	job_start(app->worker, &state->replay_job, &asked->job);
}

static uint64_t replay_key(struct app *app, const struct strategy *strategy)
{
	const struct setting **settings = xcalloc(setting_count, sizeof *settings);
	size_t count = replay_settings(settings, strategy, &app->settings);
	struct buffer text = { 0 };

	buffer_printf(&text, "%s %s", strategy->name, budget_text(history_state(app)->budget).text);
	for (size_t i = 0; i < count; i++) {
		buffer_putc(&text, '\n');
		setting_print(&text, settings[i], &app->settings);
	}

	uint64_t key = hash_text(text.data);

	buffer_release(&text);
	free(settings);
	return key;
}

/* One replay at a time, so that the league, and another view's work, can get in between. */
void history_refresh(struct app *app)
{
	struct history_view *state = history_state(app);
	const struct replay_job *running = (struct replay_job *)state->replay_job;
	struct replayed_strategy *next = NULL;

	if (!state->past)
		return;
	for (size_t i = 0; i < MOST_STRATEGIES; i++) {
		struct replayed_strategy *entry = &state->strategies[i];
		uint64_t wanted = entry->strategy ? replay_key(app, entry->strategy) : 0;

		/* Changing a setting or the budget asks for new scores. */
		if (entry->wanted && entry->wanted != wanted)
			state->is_stopped = false;
		entry->wanted = wanted;
		if (replayed_strategy_is_stale(entry) && (!next || entry == state->chosen))
			next = entry;
	}
	state->leaves_out = state->budget.kind != BUDGET_NONE || app->settings.select != SELECT_ALL;
	if (running && running->key != running->entry->wanted)
		job_cancel(app->worker, &state->replay_job);
	history_list_sliders(app);
	history_judge(app);

	bool may_start = app->view == &view_history && !state->is_stopped;

	if (next && !state->replay_job && may_start)
		start_replay(app, next);
	history_refresh_changes(app, !next && may_start);
}

bool history_stop(struct app *app)
{
	struct history_view *state = history_state(app);

	if (state->is_stopped || (!state->load_job && !state->replay_job && !state->changes.job))
		return false;
	job_cancel(app->worker, &state->replay_job);
	job_cancel(app->worker, &state->changes.job);
	state->is_stopped = true;
	for (size_t i = 0; i < MOST_STRATEGIES; i++)
		state->strategies[i].is_asked &= !replayed_strategy_is_stale(&state->strategies[i]);
	app_say(app, "Stopped the replay; %s in the league goes on.", app_key(app, "open").text);
	return true;
}

bool history_go_on(struct app *app)
{
	struct history_view *state = history_state(app);
	struct replayed_strategy *chosen = state->chosen;

	if (!state->is_stopped && !chosen->is_slow)
		return false;
	if (chosen->is_slow) {
		replayed_strategy_clear(chosen);
		chosen->is_asked = true;
	}
	state->is_stopped = false;
	history_refresh(app);
	return true;
}
