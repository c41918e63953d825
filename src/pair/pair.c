#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

int load_old_files(struct load *load, struct error *err)
{
	if (load->old_files.items)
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

/* Compares the pair's two sides, and the older side with the commit of its coverage. */
static int load_churn(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct compare_options options = { load->settings, &load->snapshot,
					   workspace_cache(load->workspace), load->progress };
	struct range_diff diff;

	if (sources_compare(&diff, load->repo, &pair->range, &options, load->arena, err) < 0)
		return -1;
	pair->churn = diff.churn;
	pair->other_files = diff.other_files;
	for (size_t i = 0; i < pair->churn->unit_count; i++)
		pair->unit_count[pair->churn->units[i].status]++;
	return pair->coverage.age_commits ? load_drift(load, err) : 0;
}

/* The database is read last, and at one moment, so that no import waits for a long parse. */
static int load_facts(struct load *load, struct error *err)
{
	struct pair_coverage compared = load->pair->coverage;

	if (store_read_begin(&load->catalog, load->store, load->arena, err) < 0)
		return -1;

	int rc = compared.present ? store_read_snapshot(&load->snapshot, load->store,
							compared.version.id, &load->scratch, err)
				  : 0;

	if (rc == 0)
		rc = load_suite(load, err);
	if (rc == 0)
		rc = load_coverage(load, err);
	store_read_end(load->store);
	return rc;
}

static int load_steps(struct load *load, struct error *err)
{
	if (workspace_repo(&load->repo, load->workspace, err) < 0 ||
	    workspace_store(&load->store, load->workspace, STORE_READ, err) < 0 ||
	    load_snapshot(load, err) < 0 || load_churn(load, err) < 0 ||
	    load_facts(load, err) < 0 || load_outlines(load, err) < 0)
		return -1;
	load_reach(load);
	load_line_values(load);
	return load_mentions(load, err) < 0 ? -1 : load_change_features(load, err);
}

int pair_load(struct pair **out, struct workspace *workspace, const struct range *range,
	      enum pair_depth depth, const struct settings *settings, struct progress *progress,
	      struct error *err)
{
	return pair_load_before(out, workspace, range, depth, settings, NO_INDEX, progress, err);
}

int pair_load_before(struct pair **out, struct workspace *workspace, const struct range *range,
		     enum pair_depth depth, const struct settings *settings, uint32_t cycle,
		     struct progress *progress, struct error *err)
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
			     .first_unknown_cycle = cycle };
	int rc = load_steps(&load, err);

	arena_release(&load.scratch);
	if (rc < 0)
		pair_free(pair);
	*out = rc < 0 ? NULL : pair;
	return rc;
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
	churn_free(pair->churn);
	arena_release(&pair->internals->arena);
	free(pair->internals);
	free(pair);
}
