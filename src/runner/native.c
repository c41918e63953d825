/* Per-test coverage of programs that GCC, Clang or rustc built for it. */
#include "config.h"

#include "native.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPEN_FOLDERS = 32 };

bool native_is_instrumented(const char *folder)
{
	struct names files = { 0 };
	struct error unreadable;
	bool found = false;

	folder_list(&files, folder, &unreadable);
	for (size_t i = 0; i < files.count && !found; i++)
		found = text_ends_with(files.items[i], ".gcno");
	for (size_t i = 0; i < files.count && !found; i++)
		found = llvm_is_instrumented(files.items[i]);
	names_release(&files);
	return found;
}

/* The path itself if there is no such file. */
static const char *real_path(const char *path, struct arena *arena)
{
	char *real = realpath(path, NULL);
	const char *kept = arena_strdup(arena, real ? real : path);

	free(real);
	return kept;
}

struct native_cache *native_cache_new(const char *top)
{
	struct native_cache *cache = xcalloc(1, sizeof *cache);

	pthread_mutex_init(&cache->lock, NULL);
	cache->top = top;
	cache->real_top = arena_format(&cache->arena, "%s/", real_path(top, &cache->arena));
	return cache;
}

void native_cache_free(struct native_cache *cache)
{
	if (!cache)
		return;
	for (size_t i = 0; i < cache->programs.count; i++)
		llvm_mapping_free(cache->programs.items[i].mapping);
	free(cache->programs.items);
	free(cache->notes.items);
	free(cache->spelt_paths.items);
	names_release(&cache->program_keys);
	names_release(&cache->program_places);
	names_release(&cache->notes_keys);
	names_release(&cache->paths);
	names_release(&cache->spellings);
	arena_release(&cache->arena);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

void native_add_programs(struct harness *harness, const char *path)
{
	names_add(&harness->native->program_places, path);
}

int native_require(struct harness *harness, const char *folder, const char *remedy,
		   struct error *err)
{
	native_add_programs(harness, folder);
	if (!harness->options.coverage || native_is_instrumented(folder))
		return 0;
	return fail(err, ERR_MISSING, "%s was not built for coverage; %s", folder, remedy);
}

/* Where the compiler's folder is not on record, it is likely one above the file that it wrote. */
static const char *guess_source(const struct source_search *search, const char *name,
				struct arena *arena)
{
	char *folder = arena_strdup(arena, search->written);

	for (char *slash; (slash = strrchr(folder, '/'));) {
		*slash = '\0';

		const char *path = arena_format(arena, "%s/%s", folder, name);

		if (file_exists(path))
			return path;
	}
	return arena_format(arena, "%s/%s", search->cache->top, name);
}

/* Whether the file may belong to a copy of the project, which the import would match. */
static bool ends_as_project_file(const struct native_cache *cache, const char *path,
				 struct arena *arena)
{
	for (const char *ending = strchr(path, '/'); ending; ending = strchr(ending + 1, '/'))
		if (file_exists(arena_format(arena, "%s%s", cache->top, ending)))
			return true;
	return false;
}

static const char *resolve_source(const struct source_search *search, const char *spelling)
{
	struct native_cache *cache = search->cache;
	struct arena arena = { 0 };
	const char *path = real_path(
		*spelling == '/' ? spelling : guess_source(search, spelling, &arena), &arena);
	uint32_t index = NO_INDEX;

	if (text_starts_with(path, cache->real_top))
		index = names_add(&cache->paths, arena_format(&arena, "%s/%s", cache->top,
							      path + strlen(cache->real_top)));
	else if (ends_as_project_file(cache, path, &arena))
		index = names_add(&cache->paths, path);
	arena_release(&arena);
	return index == NO_INDEX ? NULL : cache->paths.items[index];
}

const char *native_find_source(void *search, const char *folder, const char *name)
{
	struct native_cache *cache = ((struct source_search *)search)->cache;
	char *spelling = *name == '/' || !*folder ? xstrdup(name) : xformat("%s/%s", folder, name);
	/* A relative name may mean another file each time. */
	uint32_t index = *spelling == '/' ? names_add(&cache->spellings, spelling) : NO_INDEX;
	const char *path = index < cache->spelt_paths.count ? cache->spelt_paths.items[index]
							    : resolve_source(search, spelling);

	if (index == cache->spelt_paths.count)
		VEC_PUSH(cache->spelt_paths, path);
	free(spelling);
	return path;
}

static const char *folder_of(struct slot *slot, uint32_t test)
{
	return arena_format(&slot->arena, "%s/counters%u", slot->out, test);
}

static const char *spare_folder(struct slot *slot)
{
	return arena_format(&slot->arena, "%s/spare-counters", slot->folder);
}

static int remove_file(const char *path, const struct stat *info, int type, struct FTW *place)
{
	(void)info, (void)place;
	return type == FTW_D ? 0 : unlink(path);
}

/*
 * GCC's counters lie in a copy of the build's whole tree of folders. On some disks, making and
 * removing that takes longer than a test, so the next test gets it, without the files.
 */
static void keep_as_spare(struct slot *slot, const char *folder)
{
	if (nftw(folder, remove_file, MOST_OPEN_FOLDERS, FTW_PHYS) != 0 ||
	    rename(folder, spare_folder(slot)) < 0)
		folder_remove(folder);
}

/* With %p and %m, each process writes a profile for its program, and one for each library. */
void native_redirect(struct words *environment, struct slot *slot, uint32_t test)
{
	const char *folder = folder_of(slot, test);

	/* Without a spare, the program makes the folders. */
	(void)rename(spare_folder(slot), folder);
	WORDS_ADD(environment, &slot->arena, arena_format(&slot->arena, "GCOV_PREFIX=%s", folder),
		  arena_format(&slot->arena, "LLVM_PROFILE_FILE=%s/%%p-%%m.profraw", folder));
}

int native_run_tool(struct gathering *gathering, struct words words, const char *what,
		    struct error *err)
{
	struct slot *slot = gathering->slot;
	/* Not to be cancelled: half of a test's coverage would pass for all of it. */
	struct process_spec spec = {
		.words = words,
		.folder = gathering->folder,
		.output_path = arena_format(&slot->arena, "%s/report", gathering->folder),
	};

	if (step_run(&spec, what, err) < 0)
		return -1;
	gathering->has_counters = gathering->has_reported = true;
	return harness_read_coverage(slot->harness, gathering->test, spec.output_path, err);
}

static int report_lines(struct gathering *gathering, struct error *err)
{
	struct harness *harness = gathering->slot->harness;
	struct report *report = harness->options.coverage;
	const struct line_range *ranges = gathering->lines.items;
	uint32_t path = NO_INDEX;
	int rc = 0;

	pthread_mutex_lock(&harness->coverage_lock);

	uint32_t test = report_test(report, harness_alias(harness, gathering->test));

	report->measured.items[test] = gathering->has_reported = true;
	for (size_t i = 0; rc == 0 && i < gathering->lines.count; i++) {
		if (i == 0 || ranges[i].path != ranges[i - 1].path)
			path = report_path(report, ranges[i].path);
		rc = report_add_range(report, test, path, ranges[i].first, ranges[i].last, err);
	}
	pthread_mutex_unlock(&harness->coverage_lock);
	return rc;
}

int native_gather(struct outcome *outcome, struct slot *slot, uint32_t test, struct error *err)
{
	struct harness *harness = slot->harness;
	struct gathering gathering = { .slot = slot,
				       .cache = harness->native,
				       .test = test,
				       .folder = folder_of(slot, test) };
	struct names files = { 0 };
	int rc = 0;

	if (harness->options.coverage && !outcome->has_crashed && folder_exists(gathering.folder) &&
	    (folder_list(&files, gathering.folder, err) < 0 ||
	     gcov_gather(&gathering, &files, err) < 0 || llvm_gather(&gathering, &files, err) < 0 ||
	     (gathering.has_counters && report_lines(&gathering, err) < 0)))
		rc = -1;
	if (rc < 0 && gathering.has_reported)
		harness->is_coverage_spoilt = true;
	/* A program that aborts writes no counters, even if a wrapper hides that it did. */
	outcome->is_measured = rc == 0 && gathering.has_counters;
	keep_as_spare(slot, gathering.folder);
	names_release(&files);
	buffer_release(&gathering.file);
	free(gathering.lines.items);
	return rc;
}
