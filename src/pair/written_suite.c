/* Adds to a suite the tests that are written in the source and that no record knows. */
#include "config.h"

#include "load.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool may_hold_tests(const struct load *load, const char *path)
{
	return path && language_is_source(path) && !path_is_vendored(path) &&
	       (path_is_test_code(path, load->settings) || path_may_have_inline_tests(path));
}

static bool has_test_code(const struct load *load)
{
	for (size_t i = 0; i < load->changes.count; i++)
		if (may_hold_tests(load, load->changes.items[i].new.path))
			return true;
	for (size_t i = 0; i < load->old_files.count; i++)
		if (may_hold_tests(load, load->old_files.items[i].path))
			return true;
	return false;
}

/* The history gets their names too, as tests that never ran, so that each has a history_test. */
static void extend_suite(struct load *load, const bool *is_added, uint8_t added_flags)
{
	const struct written_tests *written = &load->written;
	struct suite *suite = &load->pair->suite;
	struct history *past = &load->pair->past;
	size_t count = suite->count, room = count + written->count;
	const char **names = arena_array(load->arena, room, sizeof *names);
	const char **past_names =
		arena_array(load->arena, past->test_count + written->count, sizeof *past_names);
	uint32_t *history_test = arena_array(load->arena, room, sizeof *history_test);
	uint32_t *lines = arena_array(load->arena, room, sizeof *lines);
	uint32_t *source = arena_array(load->arena, room, sizeof *source);
	uint8_t *flags = arena_array(load->arena, room, sizeof *flags);

	for (size_t test = 0; test < past->test_count; test++)
		past_names[test] = past->test_names[test];
	for (size_t test = 0; test < count; test++) {
		names[test] = suite->names[test];
		history_test[test] = suite->history_test[test];
		lines[test] = suite->lines[test];
		source[test] = suite->source[test];
		flags[test] = suite->flags[test];
	}
	for (size_t i = 0; i < written->count; i++) {
		if (!is_added[i])
			continue;
		history_test[count] = (uint32_t)past->test_count;
		names[count] = past_names[past->test_count++] =
			arena_strdup(load->arena, written->names[i]);
		source[count] = NO_INDEX;
		flags[count++] = added_flags;
	}
	past->test_names = past_names;
	*suite = (struct suite){ .count = count,
				 .names = names,
				 .history_test = history_test,
				 .lines = lines,
				 .source = source,
				 .flags = flags };
	load->pair->faults.column_count = count;
	load_durations(load, flags);
}

static uint64_t suffix_key(const struct load *load, size_t test)
{
	const char *path = load->index.files[load->written.items[test].own.file].ref.path;

	return hash_text(strrchr(path, '.'));
}

/*
 * By written test: whether the suite lacks it. Where the suite has tests but none that is written
 * in the same language, its tests are whole programs or classes, or are another runner's.
 */
static bool *find_unrecorded(struct load *load)
{
	const struct written_tests *written = &load->written;
	const struct suite *suite = &load->pair->suite;
	bool *is_lacking = arena_array(&load->scratch, written->count, sizeof *is_lacking);
	uint32_t *joined = arena_array(&load->scratch, suite->count, sizeof *joined);
	size_t count = load->is_current || suite->count ? written->new_count : written->count;
	struct index_map suffixes = { 0 };

	written_names_match(joined, suite->names, suite->count, written->names, written->count);
	for (size_t test = 0; test < suite->count; test++)
		if (joined[test] != NO_INDEX)
			*index_map_slot(&suffixes, suffix_key(load, joined[test])) = 0;
	for (size_t i = 0; i < count; i++)
		is_lacking[i] =
			!suite->count || index_map_get(&suffixes, suffix_key(load, i)) != NO_INDEX;
	for (size_t test = 0; test < suite->count; test++)
		if (joined[test] != NO_INDEX)
			is_lacking[joined[test]] = false;
	index_map_release(&suffixes);
	return is_lacking;
}

/* The files with tests that have changed since a commit, and the marks that they had there. */
struct earlier_source {
	struct names paths;
	struct index_map marks; /* by mark_key */
};

static uint64_t mark_key(const struct indexed_file *file, uint32_t mark)
{
	return hash_combine(hash_text(file->ref.path), mark_identity(&file->index, mark));
}

static int read_earlier_source(struct earlier_source *out, struct load *load, const char *commit,
			       struct error *err)
{
	const struct range *range = &load->pair->range;
	struct change_list changes = load->changes;
	struct source_index index;
	struct version then;

	if (strcmp(commit, range->from.id) != 0 &&
	    (repo_resolve(&then, load->repo, commit, err) < 0 ||
	     repo_changes(&changes, load->repo, &then, &range->to, &load->scratch, err) < 0))
		return -1;

	struct file_list old = { arena_array(&load->scratch, changes.count, sizeof *old.items), 0 };

	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_file *file = &changes.items[i];

		if (!may_hold_tests(load, file->new.path))
			continue;
		names_add(&out->paths, file->new.path);
		/* The tests of a file that has moved have new names. */
		if (file->old.path && strcmp(file->old.path, file->new.path) == 0)
			old.items[old.count++] = file->old;
	}
	if (!old.count)
		return 0;
	if (source_index_load(&index, load->repo, workspace_cache(load->workspace), &old,
			      &(struct change_list){ 0 }, load->settings, &load->scratch,
			      load->progress, err) < 0)
		return -1;
	for (const struct indexed_file *file = index.files; file < index.files + index.file_count;
	     file++) {
		*index_map_slot(&out->marks, mark_key(file, NO_INDEX)) = 0;
		for (uint32_t mark = 0; mark < file->index.mark_count; mark++)
			*index_map_slot(&out->marks, mark_key(file, mark)) = 0;
	}
	return 0;
}

static bool is_new_mark(const struct load *load, const struct earlier_source *earlier,
			struct mark_ref ref)
{
	const struct indexed_file *file = &load->index.files[ref.file];

	return names_find(&earlier->paths, file->ref.path) != NO_INDEX &&
	       index_map_get(&earlier->marks, mark_key(file, ref.mark)) == NO_INDEX;
}

static int add_new_tests(struct load *load, const struct sighting *newest, struct error *err)
{
	const struct written_tests *written = &load->written;
	struct earlier_source earlier = { 0 };
	const char *commit = newest->present_commit;
	int rc = commit ? 0 : sighted_commit(&commit, newest, load, err);

	if (rc == 0 && commit)
		rc = read_earlier_source(&earlier, load, commit, err);
	if (rc == 0 && earlier.paths.count && (rc = load_index(load, err)) == 0) {
		bool *is_added = find_unrecorded(load);

		for (size_t i = 0; i < written->count; i++)
			is_added[i] = is_added[i] &&
				      (is_new_mark(load, &earlier, written->items[i].own) ||
				       is_new_mark(load, &earlier, written->items[i].group));
		extend_suite(load, is_added, TEST_WRITTEN | TEST_NEW);
	}
	names_release(&earlier.paths);
	index_map_release(&earlier.marks);
	return rc;
}

/* A run of sooner's own may have had a budget, and so does not say what the suite is. */
static bool may_be_partial(const struct load *load, const struct sighting *sighting)
{
	const char *name = sighting->kind == SIGHTING_CYCLE
				   ? load->catalog.cycles[sighting->index].name
				   : NULL;

	return name && (text_starts_with(name, "run.") || fnmatch("run-*-of-*.*", name, 0) == 0);
}

int add_written_tests(struct load *load, struct error *err)
{
	for (size_t i = 0; load->pair->suite.count && i < load->sightings.count; i++) {
		const struct sighting *sighting = &load->sightings.items[i];

		if (!sighting->is_foreign && !may_be_partial(load, sighting))
			return add_new_tests(load, sighting, err);
	}
	if (load_old_files(load, err) < 0)
		return -1;
	if (!has_test_code(load))
		return 0;
	if (load_index(load, err) < 0)
		return -1;
	extend_suite(load, find_unrecorded(load), TEST_WRITTEN);
	return 0;
}
