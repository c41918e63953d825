/* Hands what was collected to the database. */
#include "config.h"

#include "collect.h"

#include "sooner/import.h"

#include <stdlib.h>
#include <string.h>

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
static int drop_foreign_files(struct report *report, struct collecting *collecting,
			      const char *prefix, struct error *err)
{
	bool knows_top = !collecting->collection->version.is_work_tree ||
			 any_starts_with(&report->paths, prefix);
	struct file_list tracked;
	struct names kept = { 0 };

	if (repo_files(&tracked, collecting->repo, collecting->commit.id, &report->arena, err) < 0)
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

static struct text_list map_with(struct text_list map, const char *prefix, struct arena *arena)
{
	const char **items = arena_array(arena, map.count + 1, sizeof *items);

	items[0] = arena_format(arena, "%s=", prefix);
	for (size_t i = 0; i < map.count; i++)
		items[i + 1] = map.items[i];
	return (struct text_list){ items, map.count + 1 };
}

/* Releases the report. */
static int store_report(struct report *report, struct collecting *collecting, struct error *err)
{
	struct arena *arena = collecting->arena;
	struct settings settings = *workspace_settings(collecting->workspace);
	const char *prefix = arena_format(arena, "%s/", harness_path_prefix(collecting->harness));
	struct import_options options = { .at = collecting->commit.id, .settings = &settings };
	struct import_outcome outcome;
	int rc = -1;

	settings.import.map = map_with(settings.import.map, prefix, arena);
	if (collect_require_sources(collecting, &report->arena, err) == 0 &&
	    drop_foreign_files(report, collecting, prefix, err) == 0)
		rc = import_report(&outcome, collecting->workspace, report, &options, arena, err);
	if (rc == 0 && outcome.measured_tests)
		collecting->summary->notes = outcome.notes;
	report_release(report);
	return rc;
}

/* Copies every path, the lines run outside any test, and those of the tests that the map has. */
static void copy_coverage(struct report *to, const struct report *from,
			  const struct index_map *tests)
{
	VEC(uint32_t) lines = { 0 };

	for (size_t i = 0; i < from->paths.count; i++) {
		const struct line_hits *hits = &from->hits.items[i];
		uint32_t path = report_path(to, from->paths.items[i]);

		for (size_t r = 0; r < hits->rows.count; r++) {
			const struct hit_row *row = &hits->rows.items[r];
			uint32_t test = index_map_get(tests, row->test);

			if (test == NO_INDEX && row->test != NO_INDEX)
				continue;
			lines.count = 0;
			BITS_EACH (line, row->lines, row->word_count)
				VEC_PUSH(lines, (uint32_t)line);
			line_hits_add(&to->hits.items[path], test, lines.items, lines.count);
		}
		for (uint32_t line = 0; line < hits->instructions.count; line++)
			line_hits_weigh(&to->hits.items[path], line,
					hits->instructions.items[line]);
	}
	for (size_t i = 0; i < from->opened.count; i++) {
		struct opened_file opened = from->opened.items[i];

		if (index_map_get(tests, opened.test) != NO_INDEX)
			report_add_opened(to, index_map_get(tests, opened.test),
					  from->opened_paths.items[opened.path]);
	}
	free(lines.items);
}

int collect_store_carried(struct collecting *collecting, struct error *err)
{
	const struct report *carried = &collecting->report;
	struct index_map tests = { 0 };
	struct report report = { 0 };

	for (uint32_t i = 0; i < carried->tests.count; i++) {
		uint32_t test = report_test(&report, carried->tests.items[i]);

		report.measured.items[test] = true;
		*index_map_slot(&tests, i) = test;
	}
	copy_coverage(&report, carried, &tests);
	index_map_release(&tests);
	return store_report(&report, collecting, err);
}

static void add_runs(struct report *report, const struct collecting *collecting,
		     struct unstored unstored)
{
	uint32_t first = report_cycle(report, collecting->first_cycle);
	uint32_t repeat = report_cycle(report, collecting->repeat_cycle);

	report->cycles.items[first].started = collecting->started;
	report->cycles.items[repeat].started = collecting->started;
	for (size_t i = 0; i < unstored.count; i++) {
		struct test_run run = unstored.runs[i];
		bool is_repeat = run.test < collecting->results.count &&
				 collecting->stored_flags[run.test] & STORED_HAS_VERDICT;

		run.test = report_test(report, unstored.aliases[i]);
		report_add_run(report, is_repeat ? repeat : first, run);
	}
}

/*
 * The harness's report may hold a part of a running test. Stored without its verdict, that would
 * keep the test from running after a kill, so only the finished ones are taken.
 */
static void add_coverage(struct report *report, struct collecting *collecting,
			 struct unstored unstored)
{
	struct index_map tests = { 0 };

	harness_lock_coverage(collecting->harness);
	for (size_t i = 0; i < unstored.count; i++) {
		struct test_alias alias = unstored.aliases[i];
		uint32_t test = report_test(report, alias);

		if (unstored.is_measured[i] && harness_coverage_is_sound(collecting->harness)) {
			report->measured.items[test] = true;
			*index_map_slot(&tests, report_test(&collecting->report, alias)) = test;
		}
	}
	copy_coverage(report, &collecting->report, &tests);
	harness_unlock_coverage(collecting->harness);
	index_map_release(&tests);
}

int collect_store_finished(struct collecting *collecting, struct error *err)
{
	struct arena arena = { 0 };
	struct unstored unstored = results_take_unstored(&collecting->results, &arena);
	struct report report = { 0 };
	int rc = 0;

	if (unstored.count) {
		add_runs(&report, collecting, unstored);
		if (harness_coverage_is_sound(collecting->harness))
			add_coverage(&report, collecting, unstored);
		rc = store_report(&report, collecting, err);
	}
	if (rc < 0)
		results_put_back(&collecting->results, unstored);
	report_release(&report);
	arena_release(&arena);
	return rc;
}
