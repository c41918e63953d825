/* A libFuzzer target for the readers of lesson files and answers files. See ./run. */
#include "config.h"

#include "sooner/answers.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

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

/* Whatever is read as answers can be written, and then reads the same. */
static void check_answers(const char *path)
{
	struct buffer texts[2] = { 0 };
	struct error err;
	bool is_read = true;

	for (size_t i = 0; is_read && i < COUNT_OF(texts); i++) {
		struct answer_sheet sheet;

		is_read = sheet_read(&sheet, path, &err) == 0;
		assert(is_read || i == 0);
		if (is_read) {
			sheet_print(&texts[i], &sheet);
			if (sheet_write(&sheet, path, &err) < 0)
				abort();
		}
		sheet_release(&sheet);
	}
	assert(strcmp(buffer_text(&texts[0]), buffer_text(&texts[1])) == 0);
	buffer_release(&texts[0]);
	buffer_release(&texts[1]);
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
	check_answers(path);
	arena_release(&arena);
	free(path);
	return 0;
}
