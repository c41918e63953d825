/* A report becomes a batch: its facts get their commits, and go to the database together. */
#include "config.h"

#include "importing.h"

#include <stdlib.h>
#include <string.h>

struct importing importing_start(struct import_outcome *out, struct workspace *workspace,
				 struct report *report, const struct import_options *options,
				 struct arena *arena)
{
	*out = (struct import_outcome){ 0 };
	return (struct importing){
		.out = out,
		.workspace = workspace,
		.options = options,
		.settings = options->settings ? options->settings : workspace_settings(workspace),
		.arena = arena,
		.report = report,
	};
}

void importing_note(struct importing *importing, const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	VEC_PUSH(importing->notes, buffer_finish(&text, importing->arena));
}

static int resolve(struct version *out, struct workspace *workspace, const char *revision,
		   struct error *err)
{
	struct repo *repo;

	return workspace_repo(&repo, workspace, err) < 0 ? -1
							 : repo_resolve(out, repo, revision, err);
}

/* Finds the import's commit. Results, unlike coverage, can be stored without one. */
static int find_version(struct importing *importing, bool has_coverage, struct error *err)
{
	const char *at = importing->options->at;
	struct version version;

	if (!at && !importing->head_by_default)
		return has_coverage ? fail(err, ERR_USAGE, "coverage needs a commit") : 0;
	if (resolve(&version, importing->workspace, at ? at : "HEAD", err) == 0)
		importing->out->version = version;
	else if (at || err->kind != ERR_MISSING)
		return -1;
	else if (has_coverage)
		return fail_within(err, "coverage belongs to a commit");
	return 0;
}

static bool is_full_id(const char *text)
{
	size_t length = strspn(text, "0123456789abcdef");

	return !text[length] && (length == 40 || length == 64);
}

/* A full id is kept even if this clone lacks the commit, since another clone may have it. */
static int table_commit(const char **out, struct importing *importing, const char *cell,
			struct error *err)
{
	struct version version;

	if (resolve(&version, importing->workspace, cell, err) == 0)
		*out = arena_strdup(&importing->scratch, version.id);
	else if (err->kind == ERR_MISSING)
		*out = is_full_id(cell) ? cell : NULL;
	else
		return -1;
	return 0;
}

static struct new_cycle make_cycle(struct importing *importing, size_t index)
{
	const struct report_cycle *read = &importing->report->cycles.items[index];
	const struct import_options *options = importing->options;
	const char *assumed = *importing->out->version.id ? importing->out->version.id : NULL;
	struct cycle cycle = { read->name,	 NULL, read->started, read->runs.items,
			       read->runs.count, NULL };

	if (!read->commit && (options->at || !read->name))
		cycle.commit = assumed;
	if (!read->name) {
		cycle.name = options->cycle;
		cycle.started = options->started > 0 ? options->started : read->started;
	}
	return (struct new_cycle){
		.cycle = cycle,
		.merges = cycle.name && index_map_get(&importing->labelled, index) == NO_INDEX,
	};
}

/* The cycles of files and folders go by their dates. A table's keep the table's order. */
static void sort_labelled(struct new_cycle *cycles, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct new_cycle moved = cycles[i];
		size_t at = i;

		for (; at && !moved.merges && !cycles[at - 1].merges &&
		       cycles[at - 1].cycle.started > moved.cycle.started;
		     at--)
			cycles[at] = cycles[at - 1];
		cycles[at] = moved;
	}
}

/* Returns 1 if any of them is at the import's own commit, else 0; or -1. */
static int add_cycles(struct store_batch *batch, struct importing *importing, struct error *err)
{
	const struct report *report = importing->report;
	struct new_cycle *cycles =
		arena_array(&importing->scratch, report->cycles.count, sizeof *cycles);
	const char *unknown = NULL, *unknown_base = NULL;
	bool uses_version = false;

	for (size_t c = 0; c < report->cycles.count; c++) {
		struct new_cycle made = make_cycle(importing, c);
		const char *cell = report->cycles.items[c].commit;
		const char *base = report->cycles.items[c].base;
		struct error no_revision;

		if (made.cycle.run_count == 0)
			continue;
		if (cell && table_commit(&made.cycle.commit, importing, cell, err) < 0)
			return -1;
		if (!made.cycle.commit && !unknown)
			unknown = cell;
		if (base && (table_commit(&made.cycle.base, importing, base, &no_revision) < 0 ||
			     !made.cycle.base))
			unknown_base = base;
		uses_version |= made.cycle.commit == importing->out->version.id;
		cycles[batch->cycle_count++] = made;
	}
	sort_labelled(cycles, batch->cycle_count);
	batch->cycles = cycles;
	if (unknown && workspace_has_repo(importing->workspace))
		importing_note(importing,
			       "cycles at commits that this clone lacks, such as %s, are stored "
			       "without a commit",
			       unknown);
	if (unknown_base && workspace_has_repo(importing->workspace))
		importing_note(importing,
			       "bases that this clone lacks, such as %.64s, are left out",
			       unknown_base);
	return uses_version;
}

/* Of several cycles, only those of the last one's commit and the coverage make the suite. */
static int add_listing(struct store_batch *batch, struct importing *importing, struct error *err)
{
	const struct cycle *last =
		batch->cycle_count ? &batch->cycles[batch->cycle_count - 1].cycle : NULL;
	const char *commit = last && last->commit ? last->commit : importing->out->version.id;
	bool *is_listed = arena_copy(&importing->scratch, importing->report->measured.items,
				     batch->alias_count, sizeof *is_listed);
	uint32_t *tests = arena_array(&importing->scratch, batch->alias_count, sizeof *tests);
	struct new_listing *listing = arena_array(&importing->scratch, 1, sizeof *listing);

	if (!*commit)
		return fail(err, ERR_USAGE,
			    "--complete says which tests a commit has, so it needs a repository "
			    "with a commit");
	for (size_t c = 0; last && c < batch->cycle_count; c++) {
		const struct cycle *cycle = &batch->cycles[c].cycle;
		bool is_current =
			cycle == last || (cycle->commit && strcmp(cycle->commit, commit) == 0);

		for (size_t i = 0; is_current && i < cycle->run_count; i++)
			is_listed[cycle->runs[i].test] = true;
	}
	for (uint32_t test = 0; test < batch->alias_count; test++)
		if (is_listed[test])
			tests[listing->test_count++] = test;
	if (!listing->test_count)
		return fail(err, ERR_USAGE,
			    "--complete needs reports that name the tests; a database brings its "
			    "own listings");
	listing->listing = workspace_listing(importing->workspace, commit, "", "");
	listing->tests = tests;
	batch->listings = listing;
	batch->listing_count = 1;
	return 0;
}

static int add_report(struct importing *importing, struct error *err)
{
	struct report *report = importing->report;
	struct new_snapshot *snapshot = arena_array(&importing->scratch, 1, sizeof *snapshot);
	uint32_t *measured =
		arena_array(&importing->scratch, report->tests.count, sizeof *measured);
	struct store_batch batch = { .aliases = report->tests.items,
				     .alias_count = report->tests.count,
				     .snapshots = snapshot };

	report_finish(report);
	for (uint32_t test = 0; test < report->tests.count; test++)
		if (report->measured.items[test])
			measured[snapshot->test_count++] = test;
	snapshot->tests = measured;
	snapshot->commit = importing->out->version.id;
	importing->out->measured_tests = snapshot->test_count;
	batch.snapshot_count = snapshot->test_count > 0;
	if (find_version(importing, batch.snapshot_count, err) < 0 ||
	    (batch.snapshot_count && importing_coverage(snapshot, importing, err) < 0))
		return -1;

	int has_own_cycle = add_cycles(&batch, importing, err);

	if (has_own_cycle < 0 ||
	    (importing->options->is_complete && add_listing(&batch, importing, err) < 0))
		return -1;
	if (!has_own_cycle && !batch.snapshot_count && !batch.listing_count)
		importing->out->version = (struct version){ 0 };
	if (batch.alias_count)
		VEC_PUSH(importing->batches, batch);
	return 0;
}

static int add_mutants(struct importing *importing, struct error *err)
{
	const char *at = importing->options->at;
	struct store_batch batch;

	if (!importing->mutation_report.mutants.count)
		return 0;
	if (resolve(&importing->out->version, importing->workspace, at ? at : "HEAD", err) < 0)
		return fail_within(err, "planted faults belong to a commit");
	if (importing_mutants(&batch, importing, err) < 0)
		return -1;
	VEC_PUSH(importing->batches, batch);
	return 0;
}

static int store_all(struct importing *importing, struct error *err)
{
	struct store *store;

	if (add_report(importing, err) < 0 || add_mutants(importing, err) < 0 ||
	    workspace_store(&store, importing->workspace, STORE_WRITE, err) < 0)
		return -1;
	if (importing->batches.count == 0)
		return 0;
	return workspace_write(&importing->out->changes, importing->workspace,
			       importing->batches.items, importing->batches.count,
			       importing->options->progress, err);
}

int importing_finish(struct importing *importing, int rc, struct error *err)
{
	const struct names *warnings = &importing->report->warnings;

	for (size_t i = 0; i < warnings->count; i++)
		importing_note(importing, "%s", warnings->items[i]);
	if (rc == 0 && !importing->options->dry_run)
		rc = store_all(importing, err);
	importing->out->notes = (struct text_list){
		arena_copy(importing->arena, importing->notes.items, importing->notes.count,
			   sizeof *importing->notes.items),
		importing->notes.count,
	};
	free(importing->notes.items);
	free(importing->batches.items);
	index_map_release(&importing->labelled);
	report_release(&importing->mutation_report);
	arena_release(&importing->scratch);
	return rc;
}

int import_report(struct import_outcome *out, struct workspace *workspace, struct report *report,
		  const struct import_options *options, struct arena *arena, struct error *err)
{
	struct importing importing = importing_start(out, workspace, report, options, arena);

	return importing_finish(&importing, 0, err);
}
