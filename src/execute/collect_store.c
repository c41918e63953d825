/* Hands what was collected to the database. */
#include "config.h"

#include "collect.h"

#include "sooner/import.h"

#include <string.h>
#include <time.h>

static bool any_starts_with(const struct names *paths, const char *prefix)
{
	for (size_t i = 0; i < paths->count; i++)
		if (text_starts_with(paths->items[i], prefix))
			return true;
	return false;
}

/* A path with "./" or "../" in it may be tracked too, since the import resolves those. */
static bool may_be_tracked(const struct file_list *tracked, const char *path)
{
	return file_list_find(tracked, path) || strstr(path, "./");
}

/*
 * Where the top is known, no generated file, system header or installed copy may be taken for a
 * tracked file that ends alike. Other paths, such as Java's, are matched as in any import.
 */
static int drop_foreign_files(struct collecting *collecting, const char *prefix, struct error *err)
{
	struct report *report = &collecting->report;
	bool knows_top = !collecting->collection->version.is_work_tree ||
			 any_starts_with(&report->paths, prefix);
	struct file_list tracked;
	struct names kept = { 0 };

	if (repo_files(&tracked, collecting->repo, collecting->commit.id, collecting->arena, err) <
	    0)
		return -1;
	for (size_t i = 0; i < report->paths.count; i++) {
		const char *path = report->paths.items[i];

		if (text_starts_with(path, prefix) ? may_be_tracked(&tracked, path + strlen(prefix))
						   : *path != '/' || !knows_top)
			report->hits.items[names_add(&kept, path)] = report->hits.items[i];
		else
			line_hits_release(&report->hits.items[i]);
	}
	names_release(&report->paths);
	report->paths = kept;
	report->hits.count = kept.count;
	return 0;
}

static void add_results(struct collecting *collecting)
{
	const struct results *results = &collecting->results;
	struct report *report = &collecting->report;
	struct cycle cycle =
		results_cycle(results, collecting->summary->verdicts, collecting->arena);

	for (size_t i = 0; i < cycle.run_count; i++) {
		struct test_run run = cycle.runs[i];
		bool is_measured = collecting->is_measured[run.test];

		run.test = report_test(report, results->aliases[run.test]);
		report->measured.items[run.test] |= is_measured;
		report_add_run(report, report_cycle(report, NULL), run);
	}
}

static struct text_list map_with(struct text_list map, const char *prefix, struct arena *arena)
{
	const char **items = arena_array(arena, map.count + 1, sizeof *items);

	items[0] = arena_format(arena, "%s=", prefix);
	for (size_t i = 0; i < map.count; i++)
		items[i + 1] = map.items[i];
	return (struct text_list){ items, map.count + 1 };
}

int collect_store(struct collecting *collecting, const char *path_prefix, struct error *err)
{
	const struct version *commit = &collecting->commit;
	struct arena *arena = collecting->arena;
	struct settings settings = *workspace_settings(collecting->workspace);
	const char *prefix = arena_format(arena, "%s/", path_prefix);
	struct import_options options = { .at = commit->id, .settings = &settings };
	struct import_outcome outcome;

	/* Parts and resumed runs add up to one cycle. */
	if (collecting->collection->mode != COLLECT_AGAIN)
		options.cycle = arena_format(arena, "collect-%.10s", commit->id);
	/* An old commit's failures are not recent ones. */
	options.started = collecting->collection->version.is_work_tree ? (double)time(NULL)
								       : (double)commit->time;
	settings.import.map = map_with(settings.import.map, prefix, arena);
	add_results(collecting);
	if (!collecting->report.tests.count)
		return 0;
	if (drop_foreign_files(collecting, prefix, err) < 0 ||
	    import_report(&outcome, collecting->workspace, &collecting->report, &options, arena,
			  err) < 0)
		return -1;
	collecting->summary->notes = outcome.notes;
	return 0;
}
