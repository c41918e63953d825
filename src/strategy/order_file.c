#include "config.h"

#include "sooner/order_file.h"

#include "ops.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT_BYTES = 256 << 20, SHOWN_NAMES = 5 };

struct order_file {
	struct strategy strategy; /* first, so that the strategy leads to its file */
	struct names tests;
	VEC(size_t) lines; /* beside tests: where each is first named */
};

static pthread_mutex_t files_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct order_file files[MOST_ORDER_FILES];
static size_t file_count;

/* Returns the text without the white space around it. */
static char *trim(char *text)
{
	text += strspn(text, " \t");
	for (size_t end = strlen(text); end && strchr(" \t", text[end - 1]);)
		text[--end] = '\0';
	return text;
}

/* Where the file names a test: in full, else without parameters. NO_INDEX if it does not. */
static uint32_t place_in_file(const struct order_file *file, const char *test, bool *is_used)
{
	struct buffer written = { 0 };

	/* As "rank --format ids" writes it. */
	if (strpbrk(test, "\r\n"))
		text_printable(&written, test);
	else
		buffer_printf(&written, "%s", test);
	buffer_putc(&written, ' ');

	char *name = trim(written.data);
	uint32_t place = names_find(&file->tests, name);

	name[test_name_base_length(name)] = '\0';

	uint32_t family = names_find(&file->tests, name);

	buffer_release(&written);
	if (is_used && place != NO_INDEX)
		is_used[place] = true;
	if (is_used && family != NO_INDEX)
		is_used[family] = true;
	return place == NO_INDEX ? family : place;
}

static void *place_tests(struct ranker *ranker)
{
	uint32_t *places = arena_array(&ranker->arena, ranker->name_count, sizeof *places);

	for (size_t test = 0; test < ranker->name_count; test++)
		places[test] = place_in_file((const struct order_file *)ranker->strategy,
					     ranker->names[test], NULL);
	return places;
}

static void rank_by_file(struct rank_output *out, struct ranker *ranker,
			 const struct rank_input *in, struct arena *arena)
{
	const uint32_t *places = ranker->model;
	double *by_file = arena_array(arena, in->test_count, sizeof *by_file);
	double *by_suite = arena_array(arena, in->test_count, sizeof *by_suite);

	for (size_t i = 0; i < in->test_count; i++) {
		by_file[i] = NO_INDEX - places[in->history_test[i]];
		by_suite[in->given ? in->given[i] : i] = (double)(in->test_count - i);
	}
	rank_as_ties(out, in->test_count);
	order_by_score(out->order, by_file, by_suite, in->test_count);
}

static const struct strategy_ops order_file_ops = { .start = place_tests, .rank = rank_by_file };

static void add_lines(struct order_file *file, char *text)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";

	if (text_starts_with(text, byte_order_mark))
		text += strlen(byte_order_mark);
	for (size_t line = 1; *text; line++) {
		char *end = text + strcspn(text, "\r\n");
		char *next = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');

		*end = '\0';
		text = trim(text);
		if (*text && names_add(&file->tests, text) == file->lines.count)
			VEC_PUSH(file->lines, line);
		text = next;
	}
}

static int read_order(struct order_file *file, const char *name, struct error *err)
{
	const char *path = name + 1;
	struct buffer text = { 0 };
	int rc = *path ? file_read(&text, path, FILE_LIMIT_BYTES, err)
		       : fail(err, ERR_USAGE, "@ needs a file's name, as in @order.txt");

	if (rc == 0 && strlen(buffer_text(&text)) != text.length)
		rc = fail(err, ERR_FORMAT, "%s is UTF-16, or no text; save it as UTF-8", path);
	if (rc == 0 && text.length)
		add_lines(file, text.data);
	buffer_release(&text);
	if (rc < 0)
		return -1;
	if (!file->tests.count)
		return fail(err, ERR_FORMAT, "%s names no test; write one to a line", path);
	file->strategy = (struct strategy){
		.name = arena_strdup(&file->tests.arena, name),
		.summary = "the file's order",
		.formula = "as the file lists them, then the rest in the suite's order",
		.ops = &order_file_ops,
	};
	return 0;
}

int order_file_find(const struct strategy **out, const char *name, struct error *err)
{
	size_t index = 0;
	int rc = 0;

	pthread_mutex_lock(&files_mutex);
	while (index < file_count && strcmp(files[index].strategy.name, name) != 0)
		index++;
	if (index == MOST_ORDER_FILES)
		rc = fail(err, ERR_USAGE, "at most %d files can be strategies", MOST_ORDER_FILES);
	else if (index == file_count && (rc = read_order(&files[index], name, err)) == 0)
		file_count++;
	pthread_mutex_unlock(&files_mutex);
	if (rc == 0)
		*out = &files[index].strategy;
	return rc;
}

const struct strategy *order_file_at(size_t index)
{
	pthread_mutex_lock(&files_mutex);

	bool exists = index < file_count;

	pthread_mutex_unlock(&files_mutex);
	return exists ? &files[index].strategy : NULL;
}

const char *order_file_unknown(const struct strategy *strategy, struct text_list tests, bool quotes,
			       struct arena *arena)
{
	if (strategy->ops != &order_file_ops)
		return NULL;

	const struct order_file *file = (const struct order_file *)strategy;
	bool *is_used = xcalloc(file->tests.count, sizeof *is_used);
	struct buffer shown = { 0 };
	size_t count = 0;

	for (size_t test = 0; test < tests.count; test++)
		place_in_file(file, tests.items[test], is_used);
	for (size_t i = 0; i < file->tests.count; i++) {
		if (is_used[i] || ++count > SHOWN_NAMES)
			continue;
		buffer_puts(&shown, count > 1 ? ", " : "");
		if (quotes)
			buffer_printf(&shown, "'%.300s' on ", file->tests.items[i]);
		buffer_printf(&shown, "line %zu", file->lines.items[i]);
	}
	free(is_used);
	if (count > SHOWN_NAMES)
		buffer_printf(&shown, " and %zu more", count - SHOWN_NAMES);
	if (count == file->tests.count && tests.count)
		buffer_printf(&shown, "; the tests have names such as '%s'", tests.items[0]);
	return count ? arena_format(arena, "%s names %zu unknown test%s: %s", strategy->name, count,
				    plural(count), buffer_finish(&shown, arena))
		     : NULL;
}

size_t strategy_name_length(const char *list)
{
	return strcspn(list, *list == '@' ? "," : ", ");
}
