/* Finds and loads the change that each stored cycle tested, for replays. */
#include "config.h"

#include "sooner/ranking.h"

#include <stdlib.h>
#include <string.h>

struct change_loader {
	struct workspace *workspace;
	const struct history *history;
	const struct settings *settings;
	enum pair_depth depth;
	struct progress *progress;
	struct progress quiet; /* for one pair's steps, which would make the bar jump */
};

struct loaded_change {
	struct pair *pair;
	struct arena arena;
};

static void pass_on_cancel(void *data, const char *what, size_t done, size_t total)
{
	struct change_loader *loader = data;

	(void)what, (void)done, (void)total;
	loader->quiet.cancelled = progress_cancelled(loader->progress);
}

/* Sets the older side to the nearest ancestor that an earlier cycle built. 1 if there is one. */
static int find_built_ancestor(struct range *range, struct change_loader *loader, struct repo *repo,
			       size_t cycle, struct arena *scratch, struct error *err)
{
	struct commit_record *built = arena_array(scratch, cycle, sizeof *built);
	struct commit_place *places = arena_array(scratch, cycle, sizeof *places);
	size_t count = 0, nearest = 0;

	for (size_t i = cycle; i-- > 0;) {
		const char *commit = loader->history->cycles[i].commit;

		if (commit && strcmp(commit, range->to.id) != 0 &&
		    (!count || strcmp(commit, built[count - 1].id) != 0))
			built[count++].id = commit;
	}
	if (repo_place_commits(places, repo, range->to.id, built, count, scratch, &loader->quiet,
			       err) < 0)
		return -1;
	for (size_t i = 1; i < count; i++)
		if (places[i].is_ancestor &&
		    (!places[nearest].is_ancestor || places[i].depth < places[nearest].depth))
			nearest = i;
	if (!count || !places[nearest].is_ancestor)
		return 0;
	return repo_find(&range->from, repo, built[nearest].id, err);
}

/* 1 if the clone has both sides of the cycle's change, 0 if not, and -1 on an error. */
static int find_range(struct range *out, struct change_loader *loader, size_t cycle,
		      struct arena *scratch, struct error *err)
{
	const struct cycle *stored = &loader->history->cycles[cycle];
	struct repo *repo;

	if (workspace_repo(&repo, loader->workspace, err) < 0)
		return -1;

	int found = stored->commit ? repo_find(&out->to, repo, stored->commit, err) : 0;

	if (found <= 0)
		return found;
	found = stored->base ? repo_find(&out->from, repo, stored->base, err) : 0;
	return found ? found : find_built_ancestor(out, loader, repo, cycle, scratch, err);
}

static void release_change(void *handle)
{
	struct loaded_change *loaded = handle;

	pair_free(loaded->pair);
	arena_release(&loaded->arena);
	free(loaded);
}

static int load_change(struct replay_change *out, void *data, size_t cycle, const uint32_t *tests,
		       size_t count, struct error *err)
{
	struct change_loader *loader = data;
	struct loaded_change *loaded = xcalloc(1, sizeof *loaded);
	const char **names = arena_array(&loaded->arena, count, sizeof *names);
	struct range range = { 0 };
	int rc = find_range(&range, loader, cycle, &loaded->arena, err);

	for (size_t i = 0; i < count; i++)
		names[i] = loader->history->test_names[tests[i]];
	if (rc > 0)
		rc = pair_load_for_cycle(&loaded->pair, loader->workspace, &range, loader->depth,
					 loader->settings, (uint32_t)cycle,
					 (struct text_list){ names, count }, &loader->quiet, err);
	if (!loaded->pair) {
		release_change(loaded);
		/* A partial clone may have a commit and lack its files. */
		return rc < 0 && err->kind != ERR_MISSING ? -1 : 0;
	}

	struct rank_input input =
		pair_rank_input(weighted_pair_of(loaded->pair, loader->settings, &loaded->arena),
				(struct budget){ 0 });

	*out = (struct replay_change){ input.counts, input.change, loaded };
	return 0;
}

bool history_may_have_changes(const struct history *history, const struct workspace *workspace)
{
	for (size_t i = 0; i < history->cycle_count; i++)
		if (history->cycles[i].commit)
			return workspace_has_repo(workspace);
	return false;
}

int replay_with_changes(struct replay *out, const struct history *history,
			struct workspace *workspace, struct replay_options options,
			struct arena *arena, struct progress *progress, struct error *err)
{
	struct change_loader loader = { .workspace = workspace,
					.history = history,
					.settings = options.settings,
					.depth = PAIR_CHANGES,
					.progress = progress };
	const struct change_source source = { load_change, release_change, &loader };

	loader.quiet.report = pass_on_cancel;
	loader.quiet.data = &loader;
	for (size_t i = 0; i < options.strategy_count; i++)
		if (pair_depth_for(options.strategies[i], options.settings) == PAIR_WHOLE)
			loader.depth = PAIR_WHOLE;
	options.changes = history_may_have_changes(history, workspace) ? &source : NULL;
	return replay_history(out, history, &options, arena, progress, err);
}
