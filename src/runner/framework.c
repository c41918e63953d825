/* Tells a test program's framework, and lists its cases as tests. */
#include "config.h"

#include "framework.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LISTING_LIMIT_BYTES = 256 << 20, LISTING_LIMIT_SECONDS = 120 };

/* Version 2 of Catch2 also holds a mark of version 3. */
static const struct framework *const frameworks[] = { &framework_gtest, &framework_catch2_v2,
						      &framework_catch2_v3, &framework_doctest };

static bool holds(const char *bytes, size_t size, const char *mark)
{
	size_t length = strlen(mark);
	const char *end = bytes + size;

	for (const char *at = bytes; (at = memchr(at, *mark, (size_t)(end - at))); at++)
		if ((size_t)(end - at) >= length && memcmp(at, mark, length) == 0)
			return true;
	return false;
}

static const struct framework *marked_framework(const char *bytes, size_t size)
{
	for (size_t i = 0; i < COUNT_OF(frameworks); i++)
		for (const char *const *mark = frameworks[i]->marks; *mark; mark++)
			if (holds(bytes, size, *mark))
				return frameworks[i];
	return NULL;
}

/* ELF, or the Mach-O of macOS for one processor or for several. */
static bool is_machine_code(const char *bytes)
{
	return memcmp(bytes, "\177ELF", 4) == 0 || memcmp(bytes, "\xcf\xfa\xed\xfe", 4) == 0 ||
	       memcmp(bytes, "\xca\xfe\xba\xbe", 4) == 0;
}

const struct framework *framework_of(const char *path)
{
	const struct framework *found = NULL;
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat info;

	if (file < 0)
		return NULL;
	if (fstat(file, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 4) {
		size_t size = (size_t)info.st_size;
		char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);

		if (bytes != MAP_FAILED) {
			if (is_machine_code(bytes))
				found = marked_framework(bytes, size);
			munmap(bytes, size);
		}
	}
	close(file);
	return found;
}

const char *program_variable(const struct program *program, const char *name)
{
	size_t length = strlen(name);
	const char *inherited = getenv(name);

	for (size_t i = program->environment.count; i-- > 0;) {
		const char *pair = program->environment.items[i];

		if (strncmp(pair, name, length) == 0 && pair[length] == '=')
			return pair + length + 1;
	}
	return inherited ? inherited : "";
}

const char *program_obstacle(const struct program *program)
{
	const struct framework *framework = program->framework;
	const char **words = program->command.items;

	for (size_t i = 1; i < program->command.count; i++)
		if (framework->use_of(words[i], words[i - 1]) == ARGUMENT_UNSAFE)
			return words[i];
	return framework->unsafe_variable ? framework->unsafe_variable(program) : NULL;
}

int program_list(struct words *names, struct harness *harness, const struct program *program,
		 struct error *err)
{
	const struct framework *framework = program->framework;
	struct arena *arena = &harness->arena;
	const char *path = arena_format(arena, "%s/cases", harness->scratch);
	struct process_spec spec = harness_spec(harness, arena);
	struct process process = { 0 };
	struct buffer listing = { 0 };

	spec.folder = program->folder;
	spec.output_path = framework->lists_to_file ? NULL : path;
	words_add(&spec.environment, arena, program->environment.items, program->environment.count);
	words_add(&spec.words, arena, program->command.items, program->command.count);
	framework->ask_for_list(&spec.words, path, arena);
	unlink(path);

	int rc = process_run(&process, &spec, LISTING_LIMIT_SECONDS, err);
	/* Version 2 of Catch2 exits with the number of its cases. */
	bool has_answered = framework == &framework_catch2_v2 ? process.state == PROCESS_EXITED
							      : process_succeeded(&process);

	if (rc == 0 && has_answered && file_exists(path))
		rc = file_read(&listing, path, LISTING_LIMIT_BYTES, err);
	if (rc == 0 && listing.length)
		framework->read_list(names, listing.data, program, arena);
	buffer_release(&listing);
	process_release(&process);
	return rc;
}

static int compare_cases(const void *first, const void *second)
{
	const struct test_case *a = first, *b = second;
	int order = strcmp(a->name, b->name);

	return order ? order : (a->test > b->test) - (a->test < b->test);
}

void program_add_tests(struct program *program, struct harness *harness, const struct words *names,
		       const char *prefix, const char *group)
{
	struct arena *arena = &harness->arena;

	program->first_test = (uint32_t)harness->tests.count;
	program->name_of_test = names->items;
	program->case_count = names->count;
	program->cases = arena_array(arena, names->count, sizeof *program->cases);
	for (size_t i = 0; i < names->count; i++) {
		const char *id = arena_format(arena, "%s%s", prefix, names->items[i]);

		for (unsigned copy = 2; names_find(&harness->tests, id) != NO_INDEX; copy++)
			id = arena_format(arena, "%s%s (%u)", prefix, names->items[i], copy);
		program->cases[i] =
			(struct test_case){ names->items[i], harness_add_test(harness, id, group) };
	}
	qsort(program->cases, program->case_count, sizeof *program->cases, compare_cases);
}

/* Thousands of entries can start one program, which is read only once. */
static const struct framework *remembered_framework(struct harness *harness, const char *path)
{
	uint32_t *known = index_map_slot(&harness->program_frameworks, hash_text(path));

	if (*known == NO_INDEX) {
		const struct framework *found = framework_of(path);

		*known = 0;
		while (*known < COUNT_OF(frameworks) && frameworks[*known] != found)
			++*known;
	}
	return *known < COUNT_OF(frameworks) ? frameworks[*known] : NULL;
}

bool program_may_split(struct program *program, struct harness *harness)
{
	const char *path = program->command.count ? program->command.items[0] : "";
	const struct framework *framework =
		*path == '/' ? remembered_framework(harness, path) : NULL;

	program->framework = framework;
	return framework && !program_obstacle(program) && !framework->names_one_case(program);
}

int program_split(struct program *program, struct harness *harness, const char *entry,
		  struct error *err)
{
	struct words names = { 0 };

	if (!program_may_split(program, harness) || !folder_exists(program->folder))
		return 0;
	if (program_list(&names, harness, program, err) < 0)
		return -1;
	if (names.count > 1)
		program_add_tests(program, harness, &names,
				  arena_format(&harness->arena, "%s/", entry), entry);
	return 0;
}
