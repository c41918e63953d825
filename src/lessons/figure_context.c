/* Loads the pair, history, rankings and replays that figures are read from, each only once. */
#include "config.h"

#include "figures.h"

#include <stdlib.h>

/* A hash of the settings that go into loading a pair, or else of all that bear on a number. */
static uint64_t settings_hash(const struct settings *settings, bool of_loading)
{
	struct buffer text = { 0 };

	for (size_t i = 0; i < setting_count; i++) {
		const char *key = setting_table[i].key;
		bool is_loaded = text_starts_with(key, "churn.") ||
				 text_starts_with(key, "history.") ||
				 text_starts_with(key, "rule.");

		buffer_putc(&text, '\n');
		if (of_loading ? is_loaded : !text_starts_with(key, "ui."))
			setting_print(&text, &setting_table[i], settings);
	}

	uint64_t hash = hash_text(text.data);

	buffer_release(&text);
	return hash;
}

int figure_load_pair(struct figure_context *context, struct error *err)
{
	uint64_t key = settings_hash(&context->settings, true);

	if (context->pair && context->pair_key == key &&
	    same_range(&context->pair->range, context->range))
		return 0;
	pair_free(context->pair);
	arena_release(&context->pair_arena);
	context->rankings.count = 0;
	context->pair_key = key;
	return pair_load(&context->pair, context->stage->workspace, context->range, PAIR_WHOLE,
			 &context->settings, context->stage->progress, err);
}

int figure_load_history(struct figure_context *context, struct error *err)
{
	if (!context->has_history && workspace_history(&context->history, context->stage->workspace,
						       &context->arena, err) < 0)
		return -1;
	context->has_history = true;
	return 0;
}

static uint64_t result_key(const struct figure_context *context, const struct strategy *strategy,
			   struct budget budget)
{
	return hash_combine(
		settings_hash(&context->settings, false),
		hash_combine(hash_text(strategy->name), hash_text(budget_text(budget).text)));
}

int figure_rank(struct ranking *out, struct figure_context *context,
		const struct strategy *strategy, struct budget budget, struct error *err)
{
	struct arena *arena = &context->pair_arena;
	struct kept_ranking kept = { .key = result_key(context, strategy, budget) };
	size_t i = 0;

	while (i < context->rankings.count && context->rankings.items[i].key != kept.key)
		i++;
	if (i == context->rankings.count) {
		if (ranking_of(&kept.ranking,
			       weighted_pair_of(context->pair, &context->settings, arena), strategy,
			       budget, arena, context->stage->progress, err) < 0)
			return -1;
		VEC_PUSH(context->rankings, kept);
	}
	*out = context->rankings.items[i].ranking;
	return 0;
}

int figure_replay(struct replay *out, struct figure_context *context,
		  const struct strategy *strategy, struct budget budget, struct error *err)
{
	struct replay_options options = { .settings = &context->settings,
					  .strategies = &strategy,
					  .strategy_count = 1,
					  .budget = budget };
	struct kept_replay kept = { .key = result_key(context, strategy, budget) };
	size_t i = 0;

	/* History holds such a replay back too, so the screen would have no number for it. */
	if (strategy_replays_slowly(strategy, &context->settings, &context->history)) {
		context->lack = arena_format(&context->arena,
					     "cycles of fewer tests: %s would take long on these.",
					     strategy->name);
		return fail(err, ERR_MISSING, "this needs %s", context->lack);
	}
	while (i < context->replays.count && context->replays.items[i].key != kept.key)
		i++;
	if (i == context->replays.count) {
		if (replay_with_changes(&kept.replay, &context->history, context->stage->workspace,
					options, &context->arena, context->stage->progress,
					err) < 0)
			return -1;
		VEC_PUSH(context->replays, kept);
	}
	*out = context->replays.items[i].replay;
	return 0;
}

void figure_context_release(struct figure_context *context)
{
	pair_free(context->pair);
	free(context->rankings.items);
	free(context->replays.items);
	arena_release(&context->pair_arena);
	arena_release(&context->arena);
}
