/* Plants a pair's mutants one at a time in a temporary checkout, and stores who finds each. */
#include "config.h"

#include "mutate.h"

#include "sooner/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct planter {
	const struct planting *planting;
	struct planting_summary *summary;
	struct workspace *workspace;
	struct arena *arena;
	struct words notes;
	struct mutant_plan sample, pending;
	struct trials trials;
	size_t stored_count; /* of the pending ones */
};

static uint64_t identity(const struct mutant *mutant)
{
	uint64_t place = hash_combine(hash_text(mutant->path),
				      (uint64_t)mutant->line << 32 | mutant->column);

	return hash_combine(hash_combine(place, hash_text(mutant->before)),
			    hash_text(mutant->after));
}

static struct mutant_set set_of(const struct pair *pair)
{
	return (struct mutant_set){ .from = pair->range.from.id, .to = pair->mutants_key };
}

/* Gives the summary those of the sample that are stored, and leaves the others pending. */
static int read_stored(struct planter *planter, struct error *err)
{
	struct mutant_set set = set_of(planter->planting->pair);
	struct planting_summary *summary = planter->summary;
	const struct mutant_plan *sample = &planter->sample;
	struct arena *arena = planter->arena;
	struct index_map places = { 0 };
	struct catalog catalog;
	struct store *store;

	if (workspace_store(&store, planter->workspace, STORE_READ, err) < 0 ||
	    store_read_begin(&catalog, store, arena, err) < 0)
		return -1;

	int rc = store_read_mutants(&set, store, arena, err);
	struct mutant *mutants = arena_array(arena, set.count, sizeof *mutants);
	bool *is_stored = arena_array(arena, sample->count, sizeof *is_stored);

	store_read_end(store);
	for (uint32_t i = 0; i < sample->count; i++)
		*index_map_slot(&places, identity(&sample->items[i].mutant)) = i;
	summary->test_names = catalog.test_names;
	summary->mutants = mutants;
	summary->count = 0;
	for (size_t i = 0; i < set.count; i++) {
		uint32_t place = index_map_get(&places, identity(&set.mutants[i]));

		if (place != NO_INDEX) {
			is_stored[place] = true;
			mutants[summary->count++] = set.mutants[i];
		}
	}
	index_map_release(&places);
	planter->pending = (struct mutant_plan){ .items = arena_array(arena, sample->count,
								      sizeof *sample->items) };
	for (size_t i = 0; i < sample->count; i++)
		if (!is_stored[i] || planter->planting->again)
			planter->pending.items[planter->pending.count++] = sample->items[i];
	return rc;
}

static int store_finished(struct planter *planter, struct error *err)
{
	const struct names *tests = &planter->trials.tests;
	struct mutant_set set = set_of(planter->planting->pair);
	size_t count = planter->summary->tried_count - planter->stored_count;
	struct store_changes changes;
	struct arena arena = { 0 };

	if (!count)
		return 0;

	struct mutant *mutants = arena_array(&arena, count, sizeof *mutants);
	/* Only killers get a name, so that the database learns of no other test. */
	struct test_alias *aliases = arena_array(&arena, tests->count, sizeof *aliases);
	struct store_batch batch = { .aliases = aliases,
				     .alias_count = tests->count,
				     .mutant_sets = &set,
				     .mutant_set_count = 1 };

	for (size_t m = 0; m < count; m++) {
		mutants[m] = planter->pending.items[planter->stored_count + m].mutant;
		for (size_t i = 0; i < mutants[m].killer_count; i++)
			aliases[mutants[m].killers[i]] =
				(struct test_alias){ ALIAS_RUNNER, "",
						     tests->items[mutants[m].killers[i]] };
	}
	set.mutants = mutants;
	set.count = count;

	int rc = workspace_write(&changes, planter->workspace, &batch, 1, NULL, err);

	if (rc == 0)
		planter->stored_count += count;
	arena_release(&arena);
	return rc;
}

static int try_mutant(struct planter *planter, size_t index, struct error *err)
{
	struct planned_mutant *planned = &planter->pending.items[index];
	const struct source_file *file = planned->file;
	struct trials *trials = &planter->trials;

	if (!trials_reach(trials, index)) {
		planned->mutant.status = MUTANT_SURVIVED;
		planned->mutant.is_unreached = true;
		return 0;
	}

	const char *path = arena_format(planter->arena, "%s/%s", trials->options.top, file->path);
	/*
	 * Python's bytecode goes by whole seconds, and other interpreters' caches may. A build
	 * tool would take a date in the future as a reason to build again and again.
	 */
	bool by_seconds = !trials_build(trials) || text_ends_with(path, ".py");
	struct buffer text = { 0 };

	buffer_add(&text, file->text, planned->mutation.start);
	buffer_puts(&text, planned->mutation.after);
	buffer_add(&text, file->text + planned->mutation.end, file->length - planned->mutation.end);

	int rc = checkout_rewrite(path, text.data, text.length, by_seconds, err);

	buffer_release(&text);
	if (rc < 0 || trials_run_mutant(&planned->mutant, trials, index, err) < 0)
		return -1;
	return checkout_rewrite(path, file->text, file->length, by_seconds, err);
}

static int check_plain_run(struct planter *planter, struct error *err)
{
	const struct trials *trials = &planter->trials;
	struct words failing = { 0 };
	size_t passing_count = 0;

	for (size_t test = 0; test < trials->plain.count; test++) {
		passing_count += trials->plain.items[test] == PLAIN_PASSES;
		if (trials->plain.items[test] == PLAIN_FAILS)
			WORDS_ADD(&failing, planter->arena,
				  arena_strdup(planter->arena, trials->tests.items[test]));
	}
	planter->summary->failing = (struct text_list){ failing.items, failing.count };
	if (failing.count && !passing_count)
		return fail(err, ERR_IO,
			    "no test passes even without a planted fault, as with %s; "
			    "'sooner run' shows why",
			    failing.items[0]);
	return 0;
}

/* A database that is busy for a while must not end the work. The last store reports its error. */
static int try_pending(struct planter *planter, struct error *err)
{
	struct watchdog *watchdog = &planter->trials.watchdog;
	size_t *tried_count = &planter->summary->tried_count;
	double store_due = 0;
	struct error tried_again_later;

	if (trials_run_plain(&planter->trials, planter->pending.count, err) < 0 ||
	    check_plain_run(planter, err) < 0)
		return -1;
	watchdog->progress.report = NULL;
	watchdog->activity = "trying planted faults";
	watchdog->total = planter->pending.count;
	for (; *tried_count < planter->pending.count; ++*tried_count) {
		if (clock_seconds() > store_due) {
			store_finished(planter, &tried_again_later);
			store_due = clock_seconds() + execution_interval_seconds();
		}
		watchdog->done = *tried_count;
		if (try_mutant(planter, *tried_count, err) < 0)
			return -1;
	}
	return 0;
}

static struct runner_options options_of(const struct workspace *workspace,
					const struct planting *planting, struct arena *arena)
{
	return (struct runner_options){ .top = workspace_top(workspace),
					.work_tree = workspace_top(workspace),
					.user_folder = user_folder(workspace, arena),
					.settings = &workspace_settings(workspace)->runner,
					.command = planting->command };
}

/* Some projects look at the name of their folder. */
static int check_out(struct planter *planter, const char *scratch, struct error *err)
{
	const struct version *to = &planter->planting->pair->range.to;
	struct trials *trials = &planter->trials;
	struct runner_options *options = &trials->options;
	struct arena *arena = planter->arena;
	struct text_list notes = { 0 };
	struct repo *repo;

	*options = options_of(planter->workspace, planter->planting, arena);
	options->top =
		arena_format(arena, "%s/checkout/%s", scratch, workspace_name(planter->workspace));
	options->is_checkout = true;
	options->reuse_folder = arena_format(arena, "%s/reused", scratch);
	options->progress = &trials->watchdog.progress;
	if (workspace_repo(&repo, planter->workspace, err) < 0 ||
	    repo_export(repo, to->id, options->top, &notes, arena, trials->watchdog.outer, err) <
		    0 ||
	    (to->is_work_tree && checkout_add_uncommitted(options->top, repo, to, arena, err) < 0))
		return -1;
	words_add(&planter->notes, arena, notes.items, notes.count);
	return runner_choose(&trials->runner, options, arena, err);
}

static int compare_places(const void *left, const void *right)
{
	const struct planned_mutant *a = left, *b = right;
	int order = strcmp(a->mutant.path, b->mutant.path);

	if (!order)
		order = (a->mutation.start > b->mutation.start) -
			(a->mutation.start < b->mutation.start);
	return order ? order : strcmp(a->mutant.after, b->mutant.after);
}

static int plant(struct planter *planter, struct error *err)
{
	struct trials *trials = &planter->trials;
	struct spared_tests spared;
	struct error interruption;
	char *scratch = NULL;

	/* Moving on to another file builds two, so only a budget keeps the sample's own order. */
	if (!planter->planting->budget_seconds)
		qsort(planter->pending.items, planter->pending.count,
		      sizeof *planter->pending.items, compare_places);
	if (require_writable(planter->workspace, err) < 0 ||
	    spared_tests_find(&spared, planter->workspace, planter->planting->pair,
			      &planter->pending, planter->arena, err) < 0 ||
	    folder_make_temporary(&scratch, err) < 0)
		return -1;
	trials->spared = &spared;

	bool has_failed = check_out(planter, scratch, &interruption) < 0 ||
			  try_pending(planter, &interruption) < 0;
	int rc = store_finished(planter, err) < 0 ? -1 : read_stored(planter, err);

	trials->spared = NULL;
	folder_remove(scratch);
	free(scratch);
	names_release(&trials->tests);
	free(trials->plain.items);
	if (rc < 0 || !has_failed || trials->watchdog.reason == WATCHDOG_BUDGET)
		return rc;
	*err = interruption;
	return -1;
}

int planting_describe(struct buffer *out, const struct workspace *workspace,
		      const struct planting *planting, struct error *err)
{
	struct arena arena = { 0 };
	struct runner_options options = options_of(workspace, planting, &arena);
	const struct runner *runner;
	int rc = options.top ? runner_choose(&runner, &options, &arena, err)
			     : fail(err, ERR_MISSING, "this repository has no work tree");

	if (rc == 0)
		runner_describe(out, runner, &options);
	arena_release(&arena);
	return rc;
}

int planting_run(struct planting_summary *out, struct workspace *workspace,
		 const struct planting *planting, struct arena *arena, struct progress *progress,
		 struct error *err)
{
	struct planter planter = { .planting = planting,
				   .summary = out,
				   .workspace = workspace,
				   .arena = arena,
				   .trials = { .jobs = planting->jobs, .arena = arena } };
	struct watchdog *watchdog = &planter.trials.watchdog;
	double began = clock_seconds();

	watchdog->outer = progress;
	watchdog->progress.report = progress ? progress->report : NULL;
	watchdog->progress.data = progress ? progress->data : NULL;
	watchdog->budget_end = process_deadline(planting->budget_seconds);
	planter.sample = mutant_plan_of(planting->pair, workspace_settings(workspace)->seed, arena);
	words_add(&planter.notes, arena, planter.sample.notes.items, planter.sample.notes.count);
	*out = (struct planting_summary){ .possible_count = planter.sample.count };
	if (planting->most)
		planter.sample.count = MIN(planter.sample.count, planting->most);
	out->sample_count = planter.sample.count;

	int rc = read_stored(&planter, err);

	if (rc == 0 && planter.pending.count)
		rc = plant(&planter, err);
	out->notes = (struct text_list){ planter.notes.items, planter.notes.count };
	out->seconds = clock_seconds() - began;
	return rc;
}
