/*
 * A libFuzzer target for the readers of gcov's and LLVM's files. The input is notes or a program,
 * then the text "@@@@", then counters or a profile. See ./run.
 */
#include "config.h"

#include "runner/counters.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *find_source(void *data, const char *folder, const char *name)
{
	static const char *const paths[] = { "a.c", "b.c", "c.c" };

	(void)data;
	return *name == '/' ? NULL : paths[(strlen(folder) + strlen(name)) % COUNT_OF(paths)];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct source_finder finder = { .find = find_source };
	struct bytes second = bytes_of(data, size);
	struct line_ranges lines = { 0 };
	struct arena arena = { 0 };
	const struct gcov_notes *notes;
	struct llvm_mapping *mapping = NULL;
	struct llvm_program program;
	struct llvm_profile profile;
	struct error err;

	while (second.left >= 4 && memcmp(second.at, "@@@@", 4) != 0)
		bytes_take(&second, 1);

	struct bytes first = bytes_of(data, size - second.left);

	bytes_take(&second, 4);
	if (gcov_notes_read(&notes, first, finder, &arena, &err) == 0)
		gcov_counters_read(&lines, notes, second, &err);
	if (llvm_program_read(&program, first) &&
	    llvm_mapping_read(&mapping, &program, finder, &err) == 0 &&
	    llvm_profile_read(&profile, second, &err) == 0)
		llvm_counters_read(&lines, mapping, profile, &err);
	for (const struct line_range *at = lines.items; lines.count--; at++)
		assert(at->path && at->first >= 1 && at->first <= at->last &&
		       at->last <= LINE_LIMIT);
	llvm_mapping_free(mapping);
	arena_release(&arena);
	free(lines.items);
	return 0;
}
