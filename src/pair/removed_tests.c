/*
 * Evidence from the source that a test is gone: since it was last sighted, its file or its name has
 * left. Where the source is unclear the test stays, since a lost test is worse than a stale name.
 */
#include "config.h"

#include "removed_cases.h"

#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

struct removal_search {
	struct load *load;
	struct arena *arena;
	struct test_files files;
	struct test_locator locator;
	struct index_map names_tests; /* by hash of a path: the answer of may_name_tests */
};

/* The tests that were last sighted at one commit, and the files that have changed since. */
struct sighted_group {
	const char *commit;
	const uint32_t *tests;
	size_t count;
	VEC(struct file_ref) changed; /* as they were */
	VEC(uint32_t) suspects;	      /* those of them that are deleted, or that may name tests */
};

/* Rust keeps tests beside the code, and build files name those of CTest, meson and automake. */
static bool may_name_tests(struct removal_search *search, const char *path)
{
	static const char *const build_files[] = { "CMakeLists.txt", "meson.build", "Makefile.am" };
	uint32_t *answer = index_map_slot(&search->names_tests, hash_text(path));

	if (*answer == NO_INDEX)
		*answer = path_is_test_code(path, search->load->settings) ||
			  text_ends_with(path, ".rs") || text_ends_with(path, ".cmake") ||
			  text_find(path_basename(path), build_files, COUNT_OF(build_files)) !=
				  NO_INDEX;
	return *answer;
}

/* Whether a file that this one mentions, such as a base class's, could supply the function. */
static int may_inherit(bool *out, struct removal_search *search, const struct test_file *file,
		       const char *function, struct error *err)
{
	const struct test_file *other;
	const struct file_ref *ref;

	*out = false;
	for (size_t word = 0; word < file->names.count && !*out; word++) {
		for (size_t i = 0;
		     !*out &&
		     (ref = present_file_with_stem(&search->locator, file->names.items[word], i));
		     i++) {
			if (strcmp(ref->path, file->ref.path) == 0 || !churn_is_source(ref->path))
				continue;
			if (test_file_read(&other, &search->files, ref, err) < 0)
				return -1;
			*out = test_file_has(other, function);
		}
	}
	return 0;
}

/* The length of the class in the name of a unit such as Class.function; SIZE_MAX for another. */
static size_t class_length(const struct outline_unit *unit, const char *function)
{
	size_t length = strcspn(unit->name, "( "), own = strlen(function);

	if (unit->kind != UNIT_FUNCTION || length < own ||
	    strncmp(unit->name + length - own, function, own) != 0)
		return SIZE_MAX;
	return length == own			     ? 0
	       : unit->name[length - own - 1] == '.' ? length - own - 1
						     : SIZE_MAX;
}

static bool defines(const struct outline *outline, const struct test_name *name)
{
	for (size_t i = 0; i < outline->unit_count; i++)
		if (class_length(&outline->units[i], name->function) == strlen(name->scope) &&
		    text_starts_with(outline->units[i].name, name->scope))
			return true;
	return false;
}

/* A class that is named again after its definition may be the base of another. */
static bool has_base_with(const struct outline *outline, const struct test_file *file,
			  const char *function, struct arena *arena)
{
	for (size_t i = 0; i < outline->unit_count; i++) {
		size_t length = class_length(&outline->units[i], function);
		struct names class = { 0 };
		const struct name_use *uses;

		if (length == SIZE_MAX || length == 0)
			continue;
		names_add_bytes(&class, outline->units[i].name, length);

		size_t count = churn_find_names(&uses, &file->source, &class, arena);

		names_release(&class);
		if (count != 1)
			return true;
	}
	return false;
}

/* Another class of the file may have a function of the same name, so words alone cannot tell. */
static int has_left_its_class(bool *out, struct removal_search *search,
			      const struct test_name *name, const struct test_file *old,
			      const struct test_file *new, struct error *err)
{
	struct outline before, after;

	if (outline_file(&before, search->load, &old->ref, err) < 0 ||
	    outline_file(&after, search->load, &new->ref, err) < 0)
		return -1;
	*out = after.unit_count && defines(&before, name) && !defines(&after, name) &&
	       !has_base_with(&after, new, name->function, search->arena);
	return 0;
}

static bool has_left(const struct test_file *old, const struct test_file *new, const char *word)
{
	return test_file_has(old, word) && !test_file_has(new, word);
}

/* For a test whose file is still there, and has changed. */
static int has_left_its_file(bool *out, struct removal_search *search,
			     const struct test_location *location, const struct test_file *old,
			     struct error *err)
{
	const struct test_name *name = &location->within;
	const struct test_file *new;
	bool is_inherited = false;

	if (test_file_read(&new, &search->files, location->file, err) < 0)
		return -1;
	*out = false;
	if (!old->source.path || !new->source.path)
		return 0;

	const char *left =
		has_left(old, new, test_name_class(name)) ? test_name_class(name) : name->function;

	*out = has_left(old, new, left);
	if (!*out && *name->scope && has_left_its_class(out, search, name, old, new, err) < 0)
		return -1;
	if (*out && may_inherit(&is_inherited, search, new, left, err) < 0)
		return -1;
	*out = *out && !is_inherited;
	return 0;
}

/* C tests are often listed as "parse" and written as test_parse. */
static bool holds_test(const struct test_file *file, const struct test_name *name,
		       struct arena *arena)
{
	const char *class = test_name_class(name);

	return (test_file_has(file, name->function) ||
		test_file_has(file, arena_format(arena, "test_%s", name->function))) &&
	       (!*class || test_file_has(file, class) ||
		(file->ref.path && strstr(file->ref.path, class)));
}

static int is_written_anywhere(bool *out, struct removal_search *search,
			       const struct test_name *name, struct error *err)
{
	const struct test_file *file;

	*out = present_file_with_stem(&search->locator, path_stem(name->function, search->arena),
				      0) &&
	       !*name->scope;
	for (size_t i = 0; !*out && i < search->locator.present.count; i++) {
		if (!may_name_tests(search, search->locator.present.items[i].path))
			continue;
		if (test_file_read(&file, &search->files, &search->locator.present.items[i], err) <
		    0)
			return -1;
		*out = holds_test(file, name, search->arena);
	}
	return 0;
}

/* For a test whose name leads to no present file: it did once, or some changed file held it. */
static int has_left_the_source(bool *out, struct removal_search *search,
			       const struct test_name *name, const struct sighted_group *group,
			       struct error *err)
{
	bool has_left_a_file = false;

	*out = false;
	for (size_t i = 0; i < group->suspects.count && !*out; i++) {
		const struct file_ref *ref = &group->changed.items[group->suspects.items[i]];
		const struct file_ref *now = file_list_find(&search->locator.present, ref->path);
		const struct test_file *old, *new;
		struct test_name within;

		*out = !now && test_names_file(&within, name, ref->path, search->arena);
		if (*out || has_left_a_file || name->path || !may_name_tests(search, ref->path))
			continue;
		if (test_file_read(&old, &search->files, ref, err) < 0 ||
		    test_file_read(&new, &search->files, now, err) < 0)
			return -1;
		has_left_a_file =
			(holds_test(old, name, search->arena) &&
			 !holds_test(new, name, search->arena)) ||
			(!now && !*name->scope &&
			 (strcmp(name->function, path_basename(ref->path)) == 0 ||
			  strcmp(name->function, path_stem(ref->path, search->arena)) == 0));
	}
	if (*out || !has_left_a_file)
		return 0;

	int rc = is_written_anywhere(out, search, name, err);

	*out = !*out;
	return rc;
}

static int find_changed_files(struct sighted_group *group, struct load *load, struct error *err)
{
	const struct range *range = &load->pair->range;
	struct change_list earlier = { 0 };
	struct names touched = { 0 };
	struct version sighted;

	if (strcmp(group->commit, range->from.id) != 0 &&
	    (repo_resolve(&sighted, load->repo, group->commit, err) < 0 ||
	     repo_changes(&earlier, load->repo, &sighted, &range->from, &load->scratch, err) < 0))
		return -1;
	for (size_t i = 0; i < earlier.count; i++) {
		if (earlier.items[i].old.path)
			VEC_PUSH(group->changed, earlier.items[i].old);
		if (earlier.items[i].new.path)
			names_add(&touched, earlier.items[i].new.path);
	}
	for (size_t i = 0; load->is_current && i < load->changes.count; i++) {
		const struct file_ref *old = &load->changes.items[i].old;

		if (old->path && names_find(&touched, old->path) == NO_INDEX)
			VEC_PUSH(group->changed, *old);
	}
	file_list_sort(&(struct file_list){ group->changed.items, group->changed.count });
	names_release(&touched);
	return 0;
}

static int judge_group(struct removal_search *search, struct sighted_group *group,
		       struct error *err)
{
	struct load *load = search->load;
	struct file_list changed = { group->changed.items, group->changed.count };
	/* By changed file: the newest sighting of a test that is still in it. */
	uint32_t *newest = xcalloc(changed.count, sizeof *newest);
	const struct test_file *old;
	int rc = 0;

	memset(newest, 0xff, changed.count * sizeof *newest);
	for (uint32_t i = 0; i < changed.count; i++)
		if (may_name_tests(search, changed.items[i].path) ||
		    !file_list_find(&search->locator.present, changed.items[i].path))
			VEC_PUSH(group->suspects, i);
	for (size_t i = 0; rc == 0 && i < group->count; i++) {
		const struct test_location *location =
			locate_test(&search->locator, group->tests[i]);
		const struct file_ref *ref =
			location->file ? file_list_find(&changed, location->file->path) : NULL;
		uint32_t *last = &load->last_sighting[group->tests[i]];
		bool is_gone = false;

		if (!location->has_file)
			rc = has_left_the_source(&is_gone, search, &location->name, group, err);
		else if (ref && (rc = test_file_read(&old, &search->files, ref, err)) == 0)
			rc = has_left_its_file(&is_gone, search, location, old, err);
		if (is_gone)
			*last = NO_INDEX;
		else if (ref)
			newest[ref - changed.items] = MIN(newest[ref - changed.items], *last);
	}
	for (size_t i = 0; rc == 0 && i < changed.count; i++)
		if (newest[i] && newest[i] != NO_INDEX &&
		    (rc = test_file_read(&old, &search->files, &changed.items[i], err)) == 0 &&
		    old->source.path)
			rc = drop_by_later_run(
				&search->locator, &search->files, old,
				file_list_find(&search->locator.present, old->ref.path), newest[i],
				err);
	free(newest);
	return rc;
}

/*
 * Results of an unknown commit leave no older source to compare with. Such a test is gone if it has
 * not run lately, and its name leads to no file although the names of most recent tests do.
 */
static int drop_stale_tests_without_file(struct removal_search *search, struct error *err)
{
	struct load *load = search->load;
	size_t end = 0, recent_count = 0, located_count = 0;
	VEC(uint32_t) suspects = { 0 };

	for (size_t left = (size_t)load->settings->history.recent;
	     left && end < load->sightings.count;)
		left -= load->sightings.items[end++].kind == SIGHTING_CYCLE;
	for (uint32_t test = 0; test < load->catalog.test_count; test++) {
		uint32_t last = load->last_sighting[test];

		if (last != NO_INDEX && last >= end && !load->sightings.items[last].present_commit)
			VEC_PUSH(suspects, test);
	}

	int rc = suspects.count ? list_present_files(&search->locator, err) : 0;

	for (uint32_t test = 0; rc == 0 && suspects.count && test < load->catalog.test_count;
	     test++) {
		recent_count += load->last_sighting[test] < end;
		located_count += load->last_sighting[test] < end &&
				 locate_test(&search->locator, test)->has_file;
	}
	for (size_t i = 0; located_count * 10 > recent_count * 9 && i < suspects.count; i++) {
		const struct test_location *location =
			locate_test(&search->locator, suspects.items[i]);

		if (!location->has_file &&
		    (location->name.path || strchr(location->name.scope, '.')))
			load->last_sighting[suspects.items[i]] = NO_INDEX;
	}
	free(suspects.items);
	return rc;
}

/* A row of tests for each commit, which is added to commits. */
static int group_by_commit(struct sparse_matrix *out, struct names *commits, struct load *load,
			   struct error *err)
{
	uint32_t *group_of = xcalloc(load->sightings.count, sizeof *group_of);
	struct sparse_builder groups = { 0 };
	int rc = 0;

	for (uint32_t test = 0; rc == 0 && test < load->catalog.test_count; test++) {
		uint32_t last = load->last_sighting[test];
		const char *commit;

		if (last == NO_INDEX)
			continue;
		if (!group_of[last] &&
		    (rc = sighted_commit(&commit, &load->sightings.items[last], load, err)) == 0)
			group_of[last] = commit ? names_add(commits, commit) + 1 : NO_INDEX;
		if (rc == 0 && group_of[last] != NO_INDEX)
			sparse_add(&groups, group_of[last] - 1, test);
	}
	*out = sparse_finish(&groups, commits->count, load->catalog.test_count, &load->scratch);
	free(group_of);
	return rc;
}

int drop_removed_tests(struct load *load, struct error *err)
{
	struct removal_search search = {
		.load = load, .arena = &load->scratch, .files.load = load, .locator.load = load
	};
	struct names commits = { 0 };
	struct sparse_matrix groups;
	int rc = group_by_commit(&groups, &commits, load, err);

	for (size_t i = 0; rc == 0 && i < commits.count; i++) {
		struct sighted_group group = { .commit = commits.items[i],
					       .tests = sparse_row(&groups, i),
					       .count = sparse_row_size(&groups, i) };

		if (progress_step(load->progress, "looking for removed tests", i, commits.count,
				  err) < 0 ||
		    find_changed_files(&group, load, err) < 0 ||
		    (group.changed.count && (list_present_files(&search.locator, err) < 0 ||
					     judge_group(&search, &group, err) < 0)))
			rc = -1;
		free(group.changed.items);
		free(group.suspects.items);
	}
	if (rc == 0)
		rc = drop_stale_tests_without_file(&search, err);
	test_files_release(&search.files);
	test_locator_release(&search.locator);
	index_map_release(&search.names_tests);
	names_release(&commits);
	return rc;
}
