/*
 * Gathers the profiles of programs built with Clang's -fprofile-instr-generate or rustc's
 * -C instrument-coverage. LLVM's tools read those of unknown versions.
 */
#include "config.h"

#include "native.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Mapped, since only a small part of a program is read. Empty for any other file. */
static struct bytes map_program(const char *path, struct stat *info)
{
	bool may_run = stat(path, info) == 0 && S_ISREG(info->st_mode) &&
		       (info->st_mode & S_IXUSR || strstr(path_basename(path), ".so"));
	int file = may_run ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	void *data = file < 0 ? MAP_FAILED
			      : mmap(NULL, (size_t)info->st_size, PROT_READ, MAP_PRIVATE, file, 0);

	if (file >= 0)
		close(file);
	return data == MAP_FAILED ? (struct bytes){ 0 } : bytes_of(data, (size_t)info->st_size);
}

static void unmap(struct bytes file)
{
	if (file.at)
		munmap((void *)file.at, file.left);
}

bool llvm_is_instrumented(const char *path)
{
	struct llvm_program program;
	struct stat info;
	struct bytes file = map_program(path, &info);
	bool found = llvm_program_read(&program, file);

	unmap(file);
	return found;
}

static struct bytes copy_bytes(struct bytes bytes, struct arena *arena)
{
	return bytes_of(arena_copy(arena, bytes.at, bytes.left, 1), bytes.left);
}

static void add_program(struct native_cache *cache, const char *path)
{
	struct llvm_program program;
	struct stat info;
	struct bytes file = map_program(path, &info);

	if (llvm_program_read(&program, file)) {
		char *key = xformat("%lld.%ld %s", (long long)info.st_mtim.tv_sec,
				    info.st_mtim.tv_nsec, path);

		if (names_add(&cache->program_keys, key) == cache->programs.count)
			VEC_PUSH(cache->programs,
				 (struct mapped_program){
					 .path = arena_strdup(&cache->arena, path),
					 .names = copy_bytes(program.names, &cache->arena),
					 .build_id = copy_bytes(program.build_id, &cache->arena),
					 .is_known = llvm_mapping_is_known(&program),
				 });
		free(key);
	}
	unmap(file);
}

static void search_programs(struct native_cache *cache)
{
	for (size_t i = 0; i < cache->program_places.count; i++) {
		struct names files = { 0 };
		struct error unreadable;

		add_program(cache, cache->program_places.items[i]);
		if (folder_exists(cache->program_places.items[i]))
			folder_list(&files, cache->program_places.items[i], &unreadable);
		for (size_t f = 0; f < files.count; f++)
			add_program(cache, files.items[f]);
		names_release(&files);
	}
}

static bool are_equal(struct bytes left, struct bytes right)
{
	return left.left == right.left && memcmp(left.at, right.at, left.left) == 0;
}

static bool holds(struct bytes whole, struct bytes part)
{
	for (; whole.left >= part.left; bytes_take(&whole, 1))
		if (*whole.at == *part.at && memcmp(whole.at, part.at, part.left) == 0)
			return true;
	return false;
}

/* A profile does not name its program, but has a copy of the names of its functions. */
struct found_profile {
	const char *path;
	struct bytes file;
	bool is_known;
	struct llvm_profile parts; /* if it is known */
};

static bool has_written(const struct mapped_program *program, const struct found_profile *profile)
{
	if (!profile->is_known)
		return holds(profile->file, program->names);
	return are_equal(program->names, profile->parts.names) &&
	       (!program->build_id.left || !profile->parts.build_id.left ||
		are_equal(program->build_id, profile->parts.build_id));
}

static int read_mapping(struct native_cache *cache, struct mapped_program *mapped,
			struct error *err)
{
	struct source_search search = { cache, mapped->path };
	struct llvm_program program;
	struct stat info;
	struct bytes file = map_program(mapped->path, &info);
	int rc = 0;

	/* A program that was built anew has another entry. */
	if (llvm_program_read(&program, file) && are_equal(program.names, mapped->names) &&
	    llvm_mapping_read(&mapped->mapping, &program,
			      (struct source_finder){ native_find_source, &search }, err) < 0)
		rc = fail_within(err, "%s", mapped->path);
	unmap(file);
	return rc;
}

/* NULL unless the user has chosen that tool. */
static const char *chosen_tool(const char *variable)
{
	const char *program = getenv(variable);

	return program && *program ? program : NULL;
}

struct program_list {
	struct mapped_program *items;
	size_t count, capacity;
};

/* Programs that cannot be told apart all count. Call it with the lock. */
static int find_programs(struct program_list *out, struct native_cache *cache,
			 const struct found_profile *profile, struct error *err)
{
	for (size_t i = 0; i < cache->programs.count; i++) {
		struct mapped_program *program = &cache->programs.items[i];

		if (!has_written(program, profile))
			continue;
		if (profile->is_known && program->is_known && !program->mapping &&
		    read_mapping(cache, program, err) < 0)
			return -1;
		VEC_PUSH(*out, *program);
	}
	return 0;
}

/* What is left for LLVM's tools. */
struct tool_input {
	struct words profiles;
	struct names programs;
};

static int read_profile(struct gathering *gathering, const char *path, struct tool_input *for_tools,
			struct error *err)
{
	struct native_cache *cache = gathering->cache;
	struct found_profile profile = { .path = path };
	struct program_list programs = { 0 };
	bool needs_tools = false;

	if (file_read(&gathering->file, path, COUNTERS_LIMIT_BYTES, err) < 0)
		return -1;
	profile.file = bytes_of(gathering->file.data, gathering->file.length);
	profile.is_known = !chosen_tool("LLVM_COV") && llvm_profile_is_known(profile.file);
	/* A program makes the file as it starts, and leaves it empty if it is killed. */
	if (!profile.file.left)
		return 0;
	if (profile.is_known && llvm_profile_read(&profile.parts, profile.file, err) < 0)
		return fail_within(err, "%s", path);
	pthread_mutex_lock(&cache->lock);

	int rc = find_programs(&programs, cache, &profile, err);

	if (rc == 0 && !programs.count) {
		search_programs(cache);
		rc = find_programs(&programs, cache, &profile, err);
	}
	pthread_mutex_unlock(&cache->lock);
	for (size_t i = 0; rc == 0 && i < programs.count; i++) {
		const struct mapped_program *program = &programs.items[i];

		if (!profile.is_known || !program->is_known) {
			names_add(&for_tools->programs, program->path);
			needs_tools = true;
		} else if (program->mapping) {
			gathering->has_counters = true;
			rc = llvm_counters_read(&gathering->lines, program->mapping, profile.parts,
						err);
		}
	}
	if (needs_tools)
		WORDS_ADD(&for_tools->profiles, &gathering->slot->arena, path);
	free(programs.items);
	return rc;
}

/* Those of rustup's component llvm-tools, then all in PATH, with or without a version. */
static void list_mergers(struct names *out, struct slot *slot)
{
	struct process_spec spec = harness_spec(slot->harness, &slot->arena);
	struct process rustc = { 0 };
	struct error absent;
	char *folders = arena_strdup(&slot->arena, getenv("PATH") ? getenv("PATH") : ""), *rest;

	if (chosen_tool("LLVM_PROFDATA")) {
		names_add(out, chosen_tool("LLVM_PROFDATA"));
		return;
	}
	WORDS_ADD(&spec.words, &slot->arena, "rustc", "--print", "sysroot");
	if (process_run(&rustc, &spec, 0, &absent) == 0 && process_succeeded(&rustc)) {
		const char *root = buffer_text(&rustc.output);

		paths_matching(out, arena_strndup(&slot->arena, root, strcspn(root, "\n")),
			       "lib/rustlib/*/bin/llvm-profdata");
	}
	process_release(&rustc);
	for (char *folder = strtok_r(folders, ":", &rest); folder;
	     folder = strtok_r(NULL, ":", &rest))
		paths_matching(out, folder, "llvm-profdata*");
}

static int merge(const char *program, const struct tool_input *input, const char *merged,
		 struct arena *arena, struct error *err)
{
	struct process_spec spec = { 0 };

	WORDS_ADD(&spec.words, arena, program, "merge", "-sparse", "-o", merged);
	words_add(&spec.words, arena, input->profiles.items, input->profiles.count);
	return step_run(&spec, "read the profiles with llvm-profdata", err);
}

/* llvm-profdata reads only profiles of its own version, so the first that does is the right one. */
static int find_tools(struct gathering *gathering, const struct tool_input *input,
		      const char *merged, struct error *err)
{
	struct native_cache *cache = gathering->cache;
	struct names mergers = { 0 };

	list_mergers(&mergers, gathering->slot);
	for (size_t i = 0; i < mergers.count && !cache->llvm_profdata; i++) {
		const char *path = mergers.items[i], *name = path_basename(path);
		const char *version = text_starts_with(name, "llvm-profdata")
					      ? name + strlen("llvm-profdata")
					      : "";

		if (merge(path, input, merged, &gathering->slot->arena, err) < 0)
			continue;
		cache->llvm_profdata = arena_strdup(&cache->arena, path);
		cache->llvm_cov = chosen_tool("LLVM_COV")
					  ? chosen_tool("LLVM_COV")
					  : arena_format(&cache->arena, "%.*sllvm-cov%s",
							 (int)(name - path), path, version);
	}
	names_release(&mergers);
	if (cache->llvm_profdata)
		return 0;
	return fail(
		err, ERR_MISSING,
		"found no llvm-profdata that reads this compiler's profiles; install the tools of "
		"the LLVM version that 'clang --version' or 'rustc -vV' shows (on Debian: llvm-N; "
		"with rustup: rustup component add llvm-tools), or name them in LLVM_PROFDATA and "
		"LLVM_COV");
}

static int run_tools(struct gathering *gathering, const struct tool_input *input, struct error *err)
{
	struct native_cache *cache = gathering->cache;
	struct arena *arena = &gathering->slot->arena;
	const char *merged = arena_format(arena, "%s/merged", gathering->folder);
	struct words words = { 0 };

	pthread_mutex_lock(&cache->lock);

	int rc = cache->llvm_profdata ? 0 : find_tools(gathering, input, merged, err);

	pthread_mutex_unlock(&cache->lock);
	if (rc < 0 || merge(cache->llvm_profdata, input, merged, arena, err) < 0)
		return -1;
	WORDS_ADD(&words, arena, cache->llvm_cov, "export", "-format=lcov", "-skip-functions",
		  "-instr-profile", merged, input->programs.items[0]);
	for (size_t i = 1; i < input->programs.count; i++)
		WORDS_ADD(&words, arena, "-object", input->programs.items[i]);
	return native_run_tool(gathering, words, "read the profiles with llvm-cov", err);
}

int llvm_gather(struct gathering *gathering, const struct names *files, struct error *err)
{
	struct tool_input for_tools = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < files->count; i++)
		if (text_ends_with(files->items[i], ".profraw"))
			rc = read_profile(gathering, files->items[i], &for_tools, err);
	if (rc == 0 && for_tools.programs.count)
		rc = run_tools(gathering, &for_tools, err);
	names_release(&for_tools.programs);
	return rc;
}
