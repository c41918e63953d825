/* The changed data files, and the tests that open them or are named after them. */
#include "config.h"

#include "test_files.h"

#include "sooner/rules.h"

#include <string.h>

static void add_openers(struct sparse_builder *cells, struct names *paths, const struct load *load,
			const struct test_set *file, size_t source)
{
	const struct sparse_matrix *cases = &load->entry_cases;

	for (const uint32_t *known = file->tests; known < file->tests + file->count; known++) {
		size_t case_count = cases->row_count ? sparse_row_size(cases, *known) : 0;

		for (size_t i = 0; i < MAX(case_count, 1); i++) {
			uint32_t opener = case_count ? sparse_row(cases, *known)[i] : *known;
			uint32_t test = load->suite_test[opener];

			if (test != NO_INDEX && load->pair->suite.source[test] == source &&
			    load->measured_as[opener] == (case_count ? *known : NO_INDEX))
				sparse_add(cells, names_add(paths, file->name), test);
		}
	}
}

int load_opened(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct sparse_builder cells = { 0 };
	struct names paths = { 0 };
	int rc = 0;

	for (size_t source = 0; rc == 0 && source < pair->coverage.source_count; source++) {
		const struct test_set *files;
		size_t count;

		rc = store_read_opened(&files, &count, load->store,
				       pair->coverage.sources[source].snapshot.commit,
				       &load->scratch, err);
		for (size_t i = 0; rc == 0 && i < count; i++)
			add_openers(&cells, &paths, load, &files[i], source);
	}
	pair->opened_tests = sparse_finish(&cells, paths.count, pair->suite.count, load->arena);
	pair->opened_files = (struct text_list){
		arena_copy(load->arena, paths.items, paths.count, sizeof *paths.items), paths.count
	};
	arena_absorb(load->arena, &paths.arena);
	names_release(&paths);
	return rc;
}

static void add_row(struct sparse_builder *cells, size_t row, const struct sparse_matrix *from,
		    size_t from_row)
{
	for (size_t i = 0; i < sparse_row_size(from, from_row); i++)
		sparse_add(cells, (uint32_t)row, sparse_row(from, from_row)[i]);
}

/* "c" for "module#TestX/b/c", and NULL for a test that is no subtest. */
static const char *last_subtest_name(const char *test)
{
	const char *function = strchr(test, '#');
	const char *slash = function ? strrchr(function, '/') : NULL;

	return slash && slash[1] ? slash + 1 : NULL;
}

/*
 * Reading a fixture that is built in, as with go:embed, opens no file. But a subtest is often named
 * after it. That is only a hint for the order, so the file stays a blind spot.
 */
static void find_subtests_named_after_files(struct load *load)
{
	struct pair *pair = load->pair;
	struct index_map files = { 0 };
	struct names opened = { 0 };

	pair->named_after = arena_array(load->arena, pair->suite.count, sizeof *pair->named_after);
	for (size_t i = 0; i < pair->changed_data.count; i++)
		names_add(&opened, pair->changed_data.items[i]);
	for (uint32_t i = 0; i < pair->other_files.count; i++) {
		const char *path = pair->other_files.items[i];

		if (names_find(&opened, path) != NO_INDEX)
			continue;
		*index_map_slot(&files, hash_text(path_basename(path))) = i;
		*index_map_slot(&files, hash_text(path_stem(path, &load->scratch))) = i;
	}
	for (size_t test = 0; files.count && test < pair->suite.count; test++) {
		const char *name = last_subtest_name(pair->suite.names[test]);
		uint32_t file = name ? index_map_get(&files, hash_text(name)) : NO_INDEX;

		if (file != NO_INDEX)
			pair->named_after[test] = pair->other_files.items[file];
	}
	index_map_release(&files);
	names_release(&opened);
}

void load_changes_reach(struct load *load)
{
	struct pair *pair = load->pair;
	size_t edit_count = pair->churn->edit_count, count = 0;
	const char **paths = arena_array(load->arena, pair->opened_files.count, sizeof *paths);
	struct sparse_builder cells = { 0 };
	struct names changed = { 0 };

	for (size_t i = 0; pair->opened_files.count && i < load->changes.count; i++)
		names_add(&changed, changed_file_path(&load->changes.items[i]));
	for (size_t i = 0; i < pair->opened_files.count; i++) {
		const char *path = pair->opened_files.items[i];

		if (names_find(&changed, path) == NO_INDEX ||
		    rules_ignore_path(load->settings, path))
			continue;
		add_row(&cells, edit_count + count, &pair->opened_tests, i);
		paths[count++] = path;
	}
	names_release(&changed);
	pair->changed_data = (struct text_list){ paths, count };
	find_subtests_named_after_files(load);
	pair->change_tests = pair->edit_tests;
	pair->test_changes = pair->test_edits;
	if (!count)
		return;
	for (size_t edit = 0; edit < edit_count; edit++)
		add_row(&cells, edit, &pair->edit_tests, edit);
	pair->change_tests =
		sparse_finish(&cells, edit_count + count, pair->suite.count, load->arena);
	pair->test_changes = sparse_transpose(&pair->change_tests, load->arena);
}

bool pair_opens_changed_data(const struct pair *pair, uint32_t test)
{
	size_t count = pair->changed_data.count ? sparse_row_size(&pair->test_changes, test) : 0;

	return count && sparse_row(&pair->test_changes, test)[count - 1] >= pair->churn->edit_count;
}
