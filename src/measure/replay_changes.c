/*
 * The runs that see changes go through the history side by side. So each change is loaded once, and
 * is kept only while some run has tests of its cycle left.
 */
#include "config.h"

#include "replay_run.h"

#include <stdlib.h>

struct shared_replay {
	struct replay_context *context;
	VEC(struct replay_run *) runs;
	VEC(size_t) loaded; /* cycles */
	size_t until;
};

static int play_run(void *data, size_t index, size_t worker, struct error *err)
{
	struct shared_replay *shared = data;

	(void)worker;
	return replay_run_play(shared->runs.items[index], shared->until, err);
}

static int play_all(struct shared_replay *shared, size_t until, struct error *err)
{
	shared->until = until;
	return parallel_each(shared->runs.count, play_run, shared, err);
}

static void release_unused(struct shared_replay *shared)
{
	struct replay_context *context = shared->context;
	size_t kept = 0;

	for (size_t i = 0; i < shared->loaded.count; i++) {
		size_t cycle = shared->loaded.items[i];
		bool is_used = false;

		for (size_t r = 0; r < shared->runs.count && !is_used; r++)
			is_used = replay_run_is_at(shared->runs.items[r], cycle);
		if (is_used)
			shared->loaded.items[kept++] = cycle;
		else
			context->options->changes->release(context->changes[cycle].handle);
	}
	shared->loaded.count = kept;
}

static int load_change(struct replay *out, struct shared_replay *shared, size_t cycle,
		       struct error *err)
{
	const struct change_source *source = shared->context->options->changes;
	struct replay_change *change = &shared->context->changes[cycle];
	struct arena scratch = { 0 };
	struct rank_input in = replay_run_shared_input(shared->runs.items[0], cycle, &scratch);
	int rc = in.test_count ? source->load(change, source->data, cycle, in.history_test,
					      in.test_count, err)
			       : 0;

	arena_release(&scratch);
	out->asked_changes++;
	out->found_changes += change->handle != NULL;
	out->counted_changes += change->counts != NULL;
	out->estimated_changes += change->counts && change->counts->has_estimates;
	if (change->handle)
		VEC_PUSH(shared->loaded, cycle);
	return rc;
}

/* The order of a cycle that passes is scored by nothing, unless it decides which tests run. */
static bool order_matters(const struct replay_context *context, size_t cycle)
{
	return context->first_failure[cycle + 1] > context->first_failure[cycle] ||
	       context->options->budget.kind != BUDGET_NONE;
}

static int play_through(struct replay *out, struct shared_replay *shared, struct error *err)
{
	size_t count = shared->context->history->cycle_count;

	for (size_t cycle = 0; cycle < count; cycle++) {
		if (!order_matters(shared->context, cycle))
			continue;
		if (play_all(shared, cycle, err) < 0)
			return -1;
		release_unused(shared);
		if (load_change(out, shared, cycle, err) < 0)
			return -1;
	}
	return play_all(shared, count, err);
}

int replay_runs_with_changes(struct replay *out, struct replay_run *runs, size_t count,
			     struct replay_context *context, struct error *err)
{
	struct shared_replay shared = { .context = context };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < count; i++) {
		if (runs[i].sees_changes) {
			rc = replay_run_start(&runs[i], context, err);
			VEC_PUSH(shared.runs, &runs[i]);
		}
	}
	context->changes = xcalloc(context->history->cycle_count, sizeof *context->changes);
	if (rc == 0 && shared.runs.count)
		rc = play_through(out, &shared, err);
	while (shared.runs.count)
		replay_run_stop(shared.runs.items[--shared.runs.count]);
	release_unused(&shared);
	free(context->changes);
	context->changes = NULL;
	free((void *)shared.runs.items);
	free(shared.loaded.items);
	return rc;
}
