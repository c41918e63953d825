/*
 * A libFuzzer target for the decoders of the database's blobs, which may come from another machine.
 * The input gets a valid checksum, since a wrong one ends decoding at once. See ./run.
 */
#include "config.h"

#include "store/internal.h"

#include <assert.h>
#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const uint32_t test_of[] = { 0, 1, NO_INDEX, 1, 2, 3, NO_INDEX, 4 };
static const struct store store = { .test_of = test_of, .id_count = COUNT_OF(test_of) };

static bool is_known(uint32_t id)
{
	return id < COUNT_OF(test_of) && test_of[id] != NO_INDEX;
}

static void check_joined(struct blob blob, struct arena *arena)
{
	struct joined_aliases joined;

	if (!decode_joined(&joined, blob, arena, arena))
		return;
	for (size_t i = 0; i < joined.alias_count; i++)
		assert(joined.test_of[i] == NO_INDEX || joined.test_of[i] < joined.test_count);
	for (size_t test = 0; test < joined.test_count; test++)
		assert(joined.names[test] && strlen(joined.names[test]) < blob.length);
}

static void check_measured(struct blob blob, struct arena *arena)
{
	struct measured_list list;

	if (!decode_measured(&list, blob, &store, arena))
		return;
	for (size_t i = 0; i < list.count; i++)
		assert(is_known(list.items[i].id));
}

static void check_coverage(struct blob blob, struct arena *arena)
{
	struct file_coverage file;

	if (!decode_coverage(&file, blob, &store, arena))
		return;
	for (size_t line = 0; line < file.line_count; line++)
		assert(file.group_of_line[line] == NO_INDEX ||
		       file.group_of_line[line] < file.group_count);
	for (size_t row = 0; row < file.row_count; row++) {
		assert(file.row_test[row] == NO_INDEX || is_known(file.row_test[row]));
		assert(bits_next(coverage_row(&file, row), file.row_words, file.group_count) ==
		       SIZE_MAX);
	}
}

static void check_runs(struct blob blob, struct arena *arena)
{
	struct cycle cycle;

	if (!decode_runs(&cycle, blob, &store, arena))
		return;
	for (const struct test_run *run = cycle.runs; run < cycle.runs + cycle.run_count; run++) {
		assert(is_known(run->test) && run->verdict <= VERDICT_SKIP);
		assert(isnan(run->seconds) || (isfinite(run->seconds) && run->seconds >= 0));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer sealed = { 0 };
	struct arena arena = { 0 };

	buffer_add(&sealed, data, size);
	blob_seal(&sealed);

	struct blob blob = { (const uint8_t *)sealed.data, sealed.length };

	check_joined(blob, &arena);
	check_measured(blob, &arena);
	check_coverage(blob, &arena);
	check_runs(blob, &arena);
	arena_release(&arena);
	buffer_release(&sealed);
	return 0;
}
