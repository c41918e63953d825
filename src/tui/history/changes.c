/*
 * Loading the cycles' changes takes long. So History first shows what the past alone gives, and
 * then replays the strategies that can use a change once more, together and in the background.
 */
#include "config.h"

#include "view.h"

struct changes_job {
	struct job job;
	struct stored_cycles *past;
	uint64_t key;
	struct replayed_strategy *entries[MOST_STRATEGIES]; /* for the drawing thread only */
	const struct strategy *strategies[MOST_STRATEGIES];
	size_t count;
	struct settings settings;
	struct budget budget;
	struct replay replay;
};

static int changes_run(struct job *job, struct error *err)
{
	struct changes_job *asked = (struct changes_job *)job;
	struct replay_options options = { .settings = &asked->settings,
					  .strategies = asked->strategies,
					  .strategy_count = asked->count,
					  .budget = asked->budget,
					  .keeps_orders = true };

	return replay_with_changes(&asked->replay, &asked->past->history, job->workspace, options,
				   &job->arena, &job->progress, err);
}

static void changes_done(struct app *app, struct job *job, const struct error *err)
{
	struct changes_job *asked = (struct changes_job *)job;
	struct history_view *state = history_state(app);

	arena_release(&state->changes.arena);
	arena_absorb(&state->changes.arena, &job->arena);
	state->changes.replayed = asked->key;
	state->changes.found_count = err ? 0 : asked->replay.found_changes;
	state->changes.estimated_count = err ? 0 : asked->replay.estimated_changes;
	for (size_t i = 0; i < asked->count; i++) {
		struct replayed_strategy *entry = asked->entries[i];

		entry->score = err ? NULL : &asked->replay.scores[i];
		entry->problem = err ? arena_strdup(&entry->arena, err->text) : NULL;
	}
	history_refresh(app);
}

static void changes_release(struct job *job)
{
	stored_cycles_let_go(((struct changes_job *)job)->past);
}

static bool uses_change(const struct app *app, const struct replayed_strategy *entry)
{
	return entry->strategy && !entry->is_slow &&
	       strategy_uses_change(entry->strategy, &app->settings);
}

static void start_job(struct app *app)
{
	static const struct job_ops ops = { .what = "replaying changes",
					    .queue = QUEUE_SPARE,
					    .run = changes_run,
					    .done = changes_done,
					    .release = changes_release };
	struct history_view *state = history_state(app);
	struct changes_job *asked = job_new(&ops, sizeof *asked);

	state->past->holders++;
	asked->past = state->past;
	asked->key = state->changes.wanted;
	asked->settings = app->settings;
	asked->budget = state->budget;
	for (size_t i = 0; i < MOST_STRATEGIES; i++) {
		if (uses_change(app, &state->strategies[i])) {
			asked->entries[asked->count] = &state->strategies[i];
			asked->strategies[asked->count++] = state->strategies[i].strategy;
		}
	}
	job_start(app->worker, &state->changes.job, &asked->job);
}

static uint64_t changes_key(struct app *app)
{
	static const char *const groups[] = { "blend.",	 "churn.", "history.",
					      "kernel.", "rule.",  "weight." };
	const struct history_view *state = history_state(app);
	struct buffer text = { 0 };
	uint64_t key = 0;

	for (size_t i = 0; state->past->may_have_changes && i < MOST_STRATEGIES; i++)
		if (uses_change(app, &state->strategies[i]))
			key = hash_combine(key + i, state->strategies[i].wanted);
	if (!key)
		return 0;
	for (size_t i = 0; i < setting_count; i++) {
		for (size_t group = 0; group < COUNT_OF(groups); group++)
			if (text_starts_with(setting_table[i].key, groups[group]))
				setting_print(&text, &setting_table[i], &app->settings);
		buffer_putc(&text, '\n');
	}
	key = hash_bytes(text.data, text.length, key);
	buffer_release(&text);
	return key;
}

void history_refresh_changes(struct app *app, bool may_start)
{
	struct history_view *state = history_state(app);
	const struct changes_job *running = (struct changes_job *)state->changes.job;

	state->changes.wanted = changes_key(app);
	if (running && running->key != state->changes.wanted)
		job_cancel(app->worker, &state->changes.job);
	if (may_start && !state->changes.job && state->changes.wanted &&
	    state->changes.wanted != state->changes.replayed)
		start_job(app);
}
