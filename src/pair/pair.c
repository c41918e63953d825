#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

int load_old_files(struct load *load, struct error *err)
{
	if (load->old_files.items || !load->repo)
		return 0;
	return repo_files(&load->old_files, load->repo, load->pair->range.from.id, &load->scratch,
			  err);
}

int load_old_source(struct source_file *out, struct load *load, const char *path, struct error *err)
{
	*out = (struct source_file){ 0 };
	if (load_old_files(load, err) < 0)
		return -1;

	const struct file_ref *file = file_list_find(&load->old_files, path);

	return file ? source_read(out, load->repo, file, &load->scratch, err) : 0;
}

/* Compares the pair's two sides. */
static int load_churn(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct compare_options options = { .settings = load->settings,
					   .snapshot = &load->covered,
					   .changes = &load->changes,
					   .cache = workspace_cache(load->workspace),
					   .progress = load->progress };
	struct range_diff diff;

	if (sources_compare(&diff, load->repo, &pair->range, &options, load->arena, err) < 0)
		return -1;
	pair->churn = diff.churn;
	pair->other_files = diff.other_files;
	return 0;
}

/* All but the bulk of the coverage, read at one moment. */
static int load_facts(struct load *load, struct error *err)
{
	if (store_read_begin(&load->catalog, load->store, load->arena, err) < 0)
		return -1;
	load->store_stamp = store_stamp(load->store);

	bool has_failed = load_cycles(load, err) < 0 || load_sightings(load, err) < 0 ||
			  (!load->given_suite.count && drop_removed_tests(load, err) < 0) ||
			  load_suite(load, err) < 0 || load_sources(load, err) < 0 ||
			  load_opened(load, err) < 0;

	store_read_end(load->store);
	return has_failed ? -1 : 0;
}

static int load_changes(struct load *load, struct error *err)
{
	const struct range *range = &load->pair->range;
	struct version head;
	int has_head = repo_find(&head, load->repo, "HEAD", err);

	if (has_head < 0)
		return -1;
	load->is_current = !load->is_backtest && has_head && strcmp(head.id, range->to.id) == 0;
	return repo_changes(&load->changes, load->repo, &range->from, &range->to, &load->scratch,
			    err);
}

/* The database is closed while files are compared, so that no import waits for a long parse. */
static int load_versions(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;

	if (workspace_repo(&load->repo, load->workspace, err) < 0 || load_changes(load, err) < 0 ||
	    workspace_store(&load->store, load->workspace, STORE_READ, err) < 0 ||
	    load_facts(load, err) < 0)
		return -1;
	if (pair->depth == PAIR_CHURN && pair->suite.count)
		pair->depth = PAIR_CHANGES;
	if ((!load->given_suite.count && pair->depth != PAIR_CHURN &&
	     add_written_tests(load, err) < 0) ||
	    load_churn(load, err) < 0 || load_coverage_and_outlines(load, err) < 0 ||
	    load_test_code(load, err) < 0)
		return -1;
	return 0;
}

static int load_steps(struct load *load, struct error *err)
{
	if ((workspace_has_matrices(load->workspace) ? load_matrices : load_versions)(load, err) <
	    0)
		return -1;
	load_reach(load);
	load_changes_reach(load);
	load_line_values(load);
	if (load_references(load, err) < 0 || load_mentions(load, err) < 0)
		return -1;
	load_change_features(load);
	if (load_estimate(load, err) < 0)
		return -1;
	return load_mutants(load, err);
}

static void load_release(struct load *load)
{
	for (size_t i = 0; load->sources && i < load->pair->coverage.source_count; i++) {
		free(load->sources[i].drift.files.items);
		names_release(&load->sources[i].drift.old_paths);
	}
	names_release(&load->commit_ids);
	names_release(&load->drift_paths);
	free(load->sightings.items);
	free(load->unseen_lines.items);
	arena_release(&load->scratch);
}

static int load_pair(struct pair **out, struct workspace *workspace, const struct range *range,
		     enum pair_depth depth, const struct settings *settings, uint32_t cycle,
		     bool is_backtest, struct text_list suite, struct progress *progress,
		     struct error *err)
{
	struct pair *pair = xcalloc(1, sizeof *pair);

	pair->range = *range;
	pair->depth = depth;
	pair->internals = xcalloc(1, sizeof *pair->internals);
	atomic_init(&pair->internals->holders, 1);

	struct load load = { .pair = pair,
			     .arena = &pair->internals->arena,
			     .workspace = workspace,
			     .settings = settings,
			     .progress = progress,
			     .first_unknown_cycle = cycle,
			     .given_suite = suite,
			     .is_backtest = is_backtest };
	int rc = load_steps(&load, err);

	load_release(&load);
	if (rc < 0)
		pair_free(pair);
	*out = rc < 0 ? NULL : pair;
	return rc;
}

int pair_load(struct pair **out, struct workspace *workspace, const struct range *range,
	      enum pair_depth depth, const struct settings *settings, struct progress *progress,
	      struct error *err)
{
	return load_pair(out, workspace, range, depth, settings, NO_INDEX, false,
			 (struct text_list){ 0 }, progress, err);
}

int pair_load_before(struct pair **out, struct workspace *workspace, const struct range *range,
		     enum pair_depth depth, const struct settings *settings, uint32_t cycle,
		     struct progress *progress, struct error *err)
{
	return load_pair(out, workspace, range, depth, settings, cycle, cycle != NO_INDEX,
			 (struct text_list){ 0 }, progress, err);
}

int pair_load_for_cycle(struct pair **out, struct workspace *workspace, const struct range *range,
			enum pair_depth depth, const struct settings *settings, uint32_t cycle,
			struct text_list tests, struct progress *progress, struct error *err)
{
	return load_pair(out, workspace, range, depth, settings, cycle, true, tests, progress, err);
}

int pair_load_with_cycles(struct pair **out, struct workspace *workspace, const struct range *range,
			  enum pair_depth depth, const struct settings *settings, uint32_t count,
			  struct progress *progress, struct error *err)
{
	return load_pair(out, workspace, range, depth, settings, count, false,
			 (struct text_list){ 0 }, progress, err);
}

struct pair *pair_without_verdicts(struct pair *pair)
{
	struct pair *copy = xcalloc(1, sizeof *copy);
	struct pair_internals *internals = xcalloc(1, sizeof *internals);
	size_t count = pair->suite.count;
	uint8_t *flags = arena_array(&internals->arena, count, sizeof *flags);

	atomic_init(&internals->holders, 1);
	memcpy(internals->all_lines, pair->internals->all_lines, sizeof internals->all_lines);
	memcpy(internals->changed_lines, pair->internals->changed_lines,
	       sizeof internals->changed_lines);
	internals->production_edit_tests = pair->internals->production_edit_tests;
	for (size_t test = 0; test < count; test++)
		flags[test] = pair->suite.flags[test] & ~TEST_FAILS;
	*copy = *pair;
	copy->internals = internals;
	copy->with_verdicts = pair_hold(pair);
	copy->suite.flags = flags;
	copy->has_verdicts = false;
	copy->faults = copy->planted_faults =
		sparse_finish(&(struct sparse_builder){ 0 }, 0, count, &internals->arena);
	copy->mutant_count = 0;
	return copy;
}

struct pair *pair_hold(struct pair *pair)
{
	if (pair)
		atomic_fetch_add(&pair->internals->holders, 1);
	return pair;
}

void pair_free(struct pair *pair)
{
	if (!pair || atomic_fetch_sub(&pair->internals->holders, 1) > 1)
		return;
	if (pair->with_verdicts)
		pair_free(pair->with_verdicts);
	else
		churn_free(pair->churn);
	arena_release(&pair->internals->arena);
	free(pair->internals);
	free(pair);
}
