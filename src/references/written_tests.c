/* Lists the tests of an index, under the names that their runners give them. */
#include "config.h"

#include "manifests.h"
#include "test_classes.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A file can be a module of several targets, but not without end. */
enum { MOST_MODULES = 1 << 16 };

struct test_lister {
	const struct source_index *index;
	struct test_classes classes;
	struct manifests manifests;
	VEC(struct written_test) tests;
	struct names names; /* beside tests */
	struct buffer name;
	struct arena scratch;
};

/* A file whose tests are being listed, and what their names are made of. */
struct listed_file {
	uint32_t number;
	const struct names *conventions;
	const struct manifest *manifest;
	bool has_only_cases;
	/* Where files are reached as modules of a target, as in Rust. */
	const char *target, *modules, *module_folder;
};

static void add_joint(struct buffer *out, const struct listed_file *file, bool is_last)
{
	const struct names *joints = &file->conventions[CONVENTION_NAME_JOINTS];

	for (const char *at = joints->count ? joints->items[is_last ? joints->count - 1 : 0] : "";
	     *at; at++)
		buffer_putc(out, (char)(*at == '_' ? ' ' : *at));
}

/* The names of a group and of those around it, the outermost first, with a joint after each. */
static void add_groups(struct buffer *out, const struct file_index *index, uint32_t group,
		       const struct listed_file *file)
{
	size_t depth = 0;

	for (uint32_t at = group; at != NO_INDEX; at = index->marks[at].parent)
		depth++;
	while (depth--) {
		uint32_t at = group;

		for (size_t i = 0; i < depth; i++)
			at = index->marks[at].parent;
		buffer_puts(out, index->titles + index->marks[at].name);
		if (file)
			add_joint(out, file, !depth);
		else
			buffer_putc(out, '/');
	}
}

static bool take(const char **form, const char *placeholder)
{
	bool is_next = text_starts_with(*form, placeholder);

	*form += is_next ? strlen(placeholder) : 0;
	return is_next;
}

/* The result is valid until the next call. */
static const char *fill_form(struct test_lister *lister, const char *form,
			     const struct listed_file *file, uint32_t group, const char *name)
{
	const struct indexed_file *indexed = &lister->index->files[file->number];
	const char *path = indexed->ref.path, *base = path_basename(path);
	const char *inner = path + file->manifest->folder_length;
	const char *package = indexed->index.titles + indexed->index.package;
	struct buffer *out = &lister->name;

	buffer_truncate(out, 0);
	while (*form) {
		if (*form != '{') {
			buffer_putc(out, *form++);
		} else if (take(&form, "{name}")) {
			buffer_puts(out, name);
		} else if (take(&form, "{suites}")) {
			buffer_puts(out, file->modules);
			add_groups(out, &indexed->index, group, file);
		} else if (take(&form, "{path}")) {
			buffer_puts(out, path);
		} else if (take(&form, "{stem}")) {
			buffer_add(out, base, strcspn(base, "."));
		} else if (take(&form, "{package.}")) {
			buffer_puts(out, package);
			buffer_puts(out, *package ? "." : "");
		} else if (take(&form, "{project}")) {
			buffer_puts(out, file->manifest->project ? file->manifest->project : ".");
		} else if (take(&form, "{/folder}")) {
			if (base > inner)
				buffer_printf(out, "/%.*s", (int)(base - inner - 1), inner);
		} else {
			buffer_puts(out, take(&form, "{target}") ? file->target : (form++, "{"));
		}
	}
	return buffer_text(out);
}

static void add_test(struct test_lister *lister, const struct listed_file *file,
		     struct written_test test)
{
	const struct file_index *index = &lister->index->files[test.own.file].index;
	const struct test_mark *mark =
		test.own.mark == NO_INDEX ? NULL : &index->marks[test.own.mark];
	const struct names *form = &file->conventions[CONVENTION_TEST_NAME];
	const char *name = mark ? index->titles + mark->name : "";

	if (form->count && !(mark && mark->flags & MARK_FULL_NAME))
		name = fill_form(lister, form->items[0], file, test.group.mark, name);
	if (names_add(&lister->names, name) == lister->tests.count)
		VEC_PUSH(lister->tests, test);
}

static void list_group(struct test_lister *lister, const struct listed_file *file, uint32_t mark)
{
	struct test_classes *classes = &lister->classes;
	struct mark_ref group = { file->number, mark };
	uint32_t flags = mark == NO_INDEX ? MARK_COLLECTS : mark_at(lister->index, group)->flags;
	size_t first = lister->tests.count;

	if (flags & MARK_ABSTRACT)
		return;
	test_classes_members(classes, group);

	uint32_t wanted = classes->is_case ? MARK_TEST | MARK_CASE_TEST
			  : flags & MARK_COLLECTS && !file->has_only_cases ? MARK_TEST
									   : 0;

	for (size_t i = 0; i < classes->found.count; i++)
		if (classes->found.items[i].flags & wanted)
			add_test(lister, file,
				 (struct written_test){ classes->found.items[i].nearest, group,
							NO_INDEX });
	for (size_t i = first; i < lister->tests.count; i++) {
		struct written_test *test = &lister->tests.items[i];
		/* A test that is written as a call can have a fixture or set-up of its own. */
		bool is_own = mark == NO_INDEX;

		test->setup_list = test_classes_setup(classes, is_own ? test->own : group);
	}
}

static void list_groups(struct test_lister *lister, const struct listed_file *file)
{
	const struct file_index *index = &lister->index->files[file->number].index;

	list_group(lister, file, NO_INDEX);
	for (uint32_t mark = 0; mark < index->mark_count; mark++)
		if (index->marks[mark].flags & MARK_GROUP)
			list_group(lister, file, mark);
}

/* The file that a mark such as "mod x;" brings in. False if there is none. */
static bool find_module(struct listed_file *out, struct test_lister *lister,
			const struct listed_file *file, uint32_t mark, bool on_old_side)
{
	const struct file_index *index = &lister->index->files[file->number].index;
	const struct names *forms = &file->conventions[CONVENTION_MODULE_FILES];
	const struct indexed_file *found = NULL;
	struct buffer folder = { 0 }, modules = { 0 };

	buffer_puts(&folder, file->module_folder);
	add_groups(&folder, index, mark, NULL);
	buffer_puts(&modules, file->modules);
	add_groups(&modules, index, mark, file);
	*out = *file;
	out->module_folder = buffer_finish(&folder, &lister->scratch);
	out->modules = buffer_finish(&modules, &lister->scratch);

	const char *stem =
		arena_strndup(&lister->scratch, out->module_folder, strlen(out->module_folder) - 1);

	for (size_t i = 0; i < forms->count && !found; i++)
		found = source_index_find(lister->index,
					  fill_form(lister, forms->items[i], file, NO_INDEX, stem),
					  on_old_side);
	out->number = found ? (uint32_t)(found - lister->index->files) : NO_INDEX;
	return found != NULL;
}

/* Sets the target if the file is the root of one. Its name is what the pattern's star matches. */
static void find_target(struct test_lister *lister, struct listed_file *file)
{
	const struct names *targets = &file->conventions[CONVENTION_TARGETS];
	const char *path = lister->index->files[file->number].ref.path;
	const char *inner = path + file->manifest->folder_length;
	struct arena *scratch = &lister->scratch;

	for (size_t i = 0; i < targets->count && !*file->target; i++) {
		const char *rule = targets->items[i], *form = strchr(rule, '=');
		char *pattern = xstrndup(rule, strcspn(rule, "="));

		if (form && fnmatch(pattern, inner, FNM_PATHNAME) == 0) {
			const char *star = inner + MIN(strcspn(pattern, "*"), strlen(inner));
			const char *name = arena_strndup(scratch, star, strcspn(star, "./"));

			file->target = arena_strdup(
				scratch, fill_form(lister, form + 1, file, NO_INDEX, name));
		}
		free(pattern);
	}
	file->module_folder = arena_strndup(scratch, path, (size_t)(path_basename(path) - path));
}

static void list_target(struct test_lister *lister, struct listed_file root, bool on_old_side)
{
	VEC(struct listed_file) modules = { 0 };

	find_target(lister, &root);
	if (*root.target)
		VEC_PUSH(modules, root);
	for (size_t i = 0; i < modules.count && i < MOST_MODULES; i++) {
		struct listed_file file = modules.items[i], module;
		const struct indexed_file *indexed = &lister->index->files[file.number];

		if (indexed->is_old == on_old_side)
			list_groups(lister, &file);
		for (uint32_t mark = 0; mark < indexed->index.mark_count; mark++)
			if (indexed->index.marks[mark].flags & MARK_MODULE &&
			    find_module(&module, lister, &file, mark, on_old_side))
				VEC_PUSH(modules, module);
	}
	free(modules.items);
}

static bool is_in_folders(const char *path, const struct names *folders)
{
	bool is_in = !folders->count;

	for (size_t i = 0; i < folders->count && !is_in; i++) {
		const char *folder = folders->items[i];

		folder += text_starts_with(folder, "./") ? 2 : 0;

		char *below = xformat("%s%s*", folder, text_ends_with(folder, "/") ? "" : "/");

		is_in = !*folder || strcmp(folder, ".") == 0 || fnmatch(folder, path, 0) == 0 ||
			fnmatch(below, path, 0) == 0;
		free(below);
	}
	return is_in;
}

/* A pattern of the settings may hold folders too, as in tests/check_*.py. */
static bool fits_any(const char *path, const struct names *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (pattern_matches_path(patterns->items[i], path))
			return true;
	return false;
}

static void list_marked_file(struct test_lister *lister, struct listed_file file)
{
	const char *path = lister->index->files[file.number].ref.path;
	const char *inner = path + file.manifest->folder_length;
	const struct names *chosen = &file.manifest->files;
	bool is_test_file = chosen->count
				    ? fits_any(inner, chosen)
				    : path_follows(path, &file.conventions[CONVENTION_TEST_FILES]);

	file.has_only_cases = !is_test_file && !chosen->count &&
			      path_follows(path, &file.conventions[CONVENTION_CASE_FILES]);
	if ((is_test_file || file.has_only_cases) && is_in_folders(inner, &file.manifest->folders))
		list_groups(lister, &file);
}

static int list_file(struct test_lister *lister, uint32_t number, bool on_old_side,
		     struct error *err)
{
	const struct indexed_file *indexed = &lister->index->files[number];
	const char *path = indexed->ref.path;

	if ((!indexed->is_test_code && !indexed->index.mark_count) ||
	    !indexed->index.definition_count || path_is_vendored(path) ||
	    path_follows(path, &language_conventions(NULL)[CONVENTION_BUNDLED_PATHS]))
		return 0;

	const struct language *language = language_for(path, "", 0);
	struct listed_file file = { .number = number,
				    .conventions = language_conventions(language),
				    .target = "",
				    .modules = "" };
	struct mark_ref whole = { number, NO_INDEX };
	bool has_targets = file.conventions[CONVENTION_TARGETS].count > 0;

	/* The root of a target may be as it was, while one of its modules has changed. */
	if (on_old_side && !indexed->is_old && (!has_targets || indexed->twin != NO_INDEX))
		return 0;
	if (manifest_for(&file.manifest, &lister->manifests, path, file.conventions, err) < 0)
		return -1;
	if (has_targets)
		list_target(lister, file, on_old_side);
	else if (language)
		list_marked_file(lister, file);
	else if (path_follows(path, &file.conventions[CONVENTION_TEST_FILES]))
		add_test(lister, &file, (struct written_test){ whole, whole, NO_INDEX });
	return 0;
}

int written_tests_load(struct written_tests *out, const struct source_index *index,
		       struct repo *repo, const struct file_list *old_files,
		       const struct change_list *changes, struct arena *arena, struct error *err)
{
	struct test_lister lister = {
		.index = index,
		.manifests = { .repo = repo, .old_files = old_files, .changes = changes }
	};
	const struct test_classes *classes = &lister.classes;
	int rc = 0;

	test_classes_init(&lister.classes, index);
	for (uint32_t f = 0; rc == 0 && f < index->new_count; f++)
		rc = list_file(&lister, f, false, err);
	out->new_count = lister.tests.count;
	for (uint32_t f = 0; rc == 0 && f < index->file_count; f++)
		if (index->files[f].is_old || !index->files[f].is_test_code)
			rc = list_file(&lister, f, true, err);
	out->count = lister.tests.count;
	out->items = arena_copy(arena, lister.tests.items, out->count, sizeof *out->items);
	out->names = arena_copy(arena, lister.names.items, out->count, sizeof *out->names);
	out->setup_lists = arena_copy(arena, classes->lists.items, classes->lists.count,
				      sizeof *out->setup_lists);
	out->setups = arena_copy(arena, classes->setups.items, classes->setups.count,
				 sizeof *out->setups);
	arena_absorb(arena, &lister.names.arena);
	names_release(&lister.names);
	test_classes_release(&lister.classes);
	manifests_release(&lister.manifests);
	free(lister.tests.items);
	buffer_release(&lister.name);
	arena_release(&lister.scratch);
	return rc;
}
