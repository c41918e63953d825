/* Recognises a file that was renamed and edited, which comes as a deletion and an addition. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static const double LEAST_FILE_LIKENESS = 0.5;

/* Lines such as a lone brace are in every file. */
enum { SHORTEST_DISTINCTIVE_LINE = 6 };

static struct feature_bag line_bag(const struct source_file *source, struct arena *arena)
{
	uint32_t count, *starts = line_starts_of(&count, source, arena);
	struct feature_bag bag = { arena_array(arena, count, sizeof *bag.features), 0 };

	for (uint32_t line = 1; line <= count; line++) {
		struct byte_span span = line_bytes(source->text, starts, line);

		if (span.end - span.start >= SHORTEST_DISTINCTIVE_LINE)
			bag.features[bag.count++] =
				hash_bytes(source->text + span.start, span.end - span.start, 0);
	}
	return bag;
}

static int compare_paths(const void *left, const void *right)
{
	const struct file_change *a = left, *b = right;
	int order = strcmp(a->old.path ? a->old.path : a->new.path,
			   b->old.path ? b->old.path : b->new.path);

	return order ? order : !a->old.path - !b->old.path;
}

static void join_alike(struct file_change *files, size_t count)
{
	struct arena scratch = { 0 };
	uint32_t *gone = arena_array(&scratch, 2 * count, sizeof *gone), *come = gone + count;
	size_t gone_count = 0, come_count = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (!files[i].new.path)
			gone[gone_count++] = i;
		else if (!files[i].old.path)
			come[come_count++] = i;
	}

	struct pairing pairing = pairing_new(gone_count, come_count, &scratch);
	struct feature_bag *bags = arena_array(&scratch, gone_count + come_count, sizeof *bags);

	for (size_t i = 0; come_count && i < gone_count; i++)
		bags[i] = line_bag(&files[gone[i]].old, &scratch);
	for (size_t i = 0; gone_count && i < come_count; i++)
		bags[gone_count + i] = line_bag(&files[come[i]].new, &scratch);
	pairing_by_likeness(&pairing, pairing_whole(&pairing), bags, bags + gone_count,
			    LEAST_FILE_LIKENESS);
	for (size_t i = 0; i < gone_count; i++) {
		if (pairing.new_of[i] == NO_INDEX)
			continue;
		files[gone[i]].new = files[come[pairing.new_of[i]]].new;
		files[come[pairing.new_of[i]]].new.path = NULL;
	}
	arena_release(&scratch);
}

struct file_change *pair_files(const struct file_change *changes, size_t *count,
			       struct arena *arena)
{
	struct file_change *files = arena_copy(arena, changes, *count, sizeof *files);
	size_t kept = 0;

	qsort(files, *count, sizeof *files, compare_paths);
	join_alike(files, *count);
	for (size_t i = 0; i < *count; i++)
		if (files[i].old.path || files[i].new.path)
			files[kept++] = files[i];
	*count = kept;
	return files;
}
