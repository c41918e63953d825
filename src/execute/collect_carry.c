/* A refresh: which tests the changes since the last coverage touch, and the others' coverage. */
#include "config.h"

#include "collect.h"

#include <string.h>

static void touch_row(bool *touched, const struct sparse_matrix *tests, size_t row)
{
	for (size_t i = 0; i < sparse_row_size(tests, row); i++)
		touched[sparse_row(tests, row)[i]] = true;
}

static void touch_file(bool *touched, const struct pair *pair, const char *path)
{
	for (size_t i = 0; i < pair->coverage.file_count; i++) {
		const struct file_coverage *file = &pair->coverage.files[i];

		for (size_t row = 0; strcmp(file->path, path) == 0 && row < file->row_count; row++)
			if (file->row_test[row] != NO_INDEX)
				touched[file->row_test[row]] = true;
	}
}

/* Some tools, such as Go's, do not measure the code of the tests themselves. */
static void touch_namesakes(bool *touched, const struct suite *suite, const char *function)
{
	for (size_t test = 0; test < suite->count; test++)
		touched[test] |= text_ends_with(suite->names[test], function);
}

/* By the tests of the pair's suite. */
static bool *find_touched(const struct pair *pair, struct arena *arena)
{
	const struct churn *churn = pair->churn;
	bool *touched = arena_array(arena, pair->suite.count, sizeof *touched);

	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];

		touch_row(touched, &pair->unit_tests, i);
		if (pair->unit_reach[i] == REACH_OUTSIDE)
			touch_file(touched, pair, churn_unit_path(churn, unit));
		else if (pair->unit_reach[i] == REACH_UNMEASURED)
			touch_namesakes(touched, &pair->suite, unit->name);
	}
	for (size_t i = 0; i < pair->mention_count; i++)
		touch_row(touched, &pair->mention_tests, i);
	for (size_t i = 0; i < pair->other_files.count; i++)
		touch_file(touched, pair, pair->other_files.items[i]);
	for (size_t row = churn->edit_count; row < pair->change_tests.row_count; row++)
		touch_row(touched, &pair->change_tests, row);
	return touched;
}

/* kept is by the pair's tests: the index in the report, or NO_INDEX. */
static int carry_file(struct report *report, const struct file_coverage *file, const uint32_t *kept,
		      struct error *err)
{
	struct arena arena = { 0 };
	uint32_t *lines = arena_array(&arena, file->line_count, sizeof *lines);
	uint32_t path = report_path(report, file->path);
	int rc = 0;

	for (size_t row = 0; rc == 0 && row < file->row_count; row++) {
		uint32_t test = file->row_test[row];

		if (test == NO_INDEX || kept[test] != NO_INDEX)
			rc = report_add_lines(report, test == NO_INDEX ? NO_INDEX : kept[test],
					      path, lines, coverage_row_lines(lines, file, row),
					      err);
	}
	for (uint32_t line = 0; file->instructions && line < file->line_count; line++)
		if (file->instructions[line])
			line_hits_weigh(&report->hits.items[path], line, file->instructions[line]);
	arena_release(&arena);
	return rc;
}

/*
 * Settles the tests of one coverage source that nothing has touched since it was measured. kept is
 * by the tests of carried, which is the pair of the commit with itself.
 */
static int keep_untouched(uint32_t *kept, struct collecting *collecting, const struct pair *carried,
			  size_t source, const struct settings *settings, struct error *err)
{
	const struct placed_snapshot *snapshot = &carried->coverage.sources[source].snapshot;
	struct range range = { .from = snapshot->version, .to = collecting->commit };
	const struct results *results = &collecting->results;
	struct arena *arena = collecting->arena;
	struct pair *changes;

	if (!snapshot->is_present || snapshot->origin == SNAPSHOT_BORROWED ||
	    strcmp(snapshot->commit, collecting->commit.id) == 0)
		return 0;
	if (pair_load(&changes, collecting->workspace, &range, PAIR_WHOLE, settings,
		      collecting->progress, err) < 0)
		return -1;

	const bool *touched = find_touched(changes, arena);
	const uint32_t *before =
		results_match(results, changes->suite.names, changes->suite.count, arena);
	const uint32_t *after =
		results_match(results, carried->suite.names, carried->suite.count, arena);

	for (uint32_t test = 0; test < results->count; test++) {
		if (before[test] == NO_INDEX || after[test] == NO_INDEX || touched[before[test]] ||
		    collecting->stored_flags[test] & STORED_MUST_REPEAT ||
		    carried->suite.flags[after[test]] & TEST_INHERITS ||
		    carried->suite.source[after[test]] != source)
			continue;

		uint32_t index = report_test(&collecting->report, results->aliases[test]);

		kept[after[test]] = index;
		collecting->report.measured.items[index] = true;
		collecting->is_settled[test] = true;
		collecting->summary->carried_count++;
	}
	pair_free(changes);
	return 0;
}

static void carry_opened(struct report *report, const struct pair *carried, const uint32_t *kept)
{
	for (size_t file = 0; file < carried->opened_files.count; file++) {
		for (size_t i = 0; i < sparse_row_size(&carried->opened_tests, file); i++) {
			uint32_t test = kept[sparse_row(&carried->opened_tests, file)[i]];

			if (test != NO_INDEX)
				report_add_opened(report, test, carried->opened_files.items[file]);
		}
	}
}

int collect_carry(struct collecting *collecting, struct error *err)
{
	struct settings settings = *workspace_settings(collecting->workspace);
	struct range range = { .from = collecting->commit, .to = collecting->commit };
	struct pair *carried;
	int rc = 0;

	/* An edit anywhere in a function can change the lines that its tests run. */
	settings.granularity = GRANULARITY_METHOD;
	settings.rule.ignore.count = 0;
	if (pair_load(&carried, collecting->workspace, &range, PAIR_WHOLE, &settings,
		      collecting->progress, err) < 0)
		return -1;

	uint32_t *kept = arena_array(collecting->arena, carried->suite.count, sizeof *kept);

	memset(kept, 0xff, carried->suite.count * sizeof *kept);
	for (size_t source = 0; rc == 0 && source < carried->coverage.source_count; source++)
		rc = keep_untouched(kept, collecting, carried, source, &settings, err);
	for (size_t i = 0;
	     rc == 0 && collecting->summary->carried_count && i < carried->coverage.file_count; i++)
		rc = carry_file(&collecting->report, &carried->coverage.files[i], kept, err);
	carry_opened(&collecting->report, carried, kept);
	pair_free(carried);
	return rc;
}
