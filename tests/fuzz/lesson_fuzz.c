/* A libFuzzer target for the reader of lesson files. See ./run. */
#include "config.h"

#include "sooner/lesson.h"

#include <assert.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What the Learn view relies on. */
static void check(const struct lesson_plan *plan)
{
	const struct lesson_line *line = plan->lines;

	assert(*plan->title && plan->about && plan->page_count);
	for (const struct lesson_page *page = plan->pages; page < plan->pages + plan->page_count;
	     page++) {
		assert(page->lines == line && page->count);
		assert(!page_find(page, LESSON_ASK) == !page_find(page, LESSON_RIGHT));
		for (; line < page->lines + page->count; line++)
			assert(line->text && !line->subject == !line->relation);
	}
	assert(line == plan->lines + plan->line_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path = share_path("fuzzed.lesson");
	struct lesson_list lessons;
	struct arena arena = { 0 };
	struct error err = { 0 };

	if (file_write(path, data, size, &err) < 0)
		abort();
	if (lessons_read(&lessons, path, &arena, &err) == 0)
		check(lessons.items);
	else
		assert(err.kind && *err.text);
	arena_release(&arena);
	free(path);
	return 0;
}
