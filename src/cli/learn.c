/* "sooner learn": starts, lists or prints lessons. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/demo.h"
#include "sooner/tui.h"

#include <stdlib.h>
#include <string.h>

/* The prefix of each kind of line in a printed lesson; NULL for kinds that are not printed. */
static const char *const openings[LESSON_WORD_COUNT] = {
	[LESSON_SAY] = "",	   [LESSON_ASK] = "Predict: ", [LESSON_RIGHT] = "  (x) ",
	[LESSON_WRONG] = "  ( ) ", [LESSON_TRY] = "Try: ",     [LESSON_THEN] = "Then: ",
};

/* Whether the word names the lesson. "3-churn", "3" and "churn" all name the same one. */
static bool is_named(const struct lesson_plan *plan, size_t number, const char *word)
{
	double typed;

	return (number_parse(&typed, word) && typed == (double)number) ||
	       strcmp(plan->name, word) == 0 ||
	       strcmp(plan->name + strspn(plan->name, "0123456789-"), word) == 0;
}

static int find_lessons(struct lesson_request *out, struct call *call, struct error *err)
{
	const char *word = call->operands.count ? call->operands.items[0] : NULL;
	struct lesson_list *lessons = &out->lessons;

	if (lessons_read(lessons, NULL, &call->arena, err) < 0)
		return -1;
	for (size_t i = 0; word && i < lessons->count; i++)
		if (is_named(&lessons->items[i], i + 1, word))
			out->first = &lessons->items[i];
	if (!word || out->first)
		return 0;
	if (!file_exists(word) && !folder_exists(word))
		return fail(err, ERR_USAGE,
			    "'%s' is no lesson, file or folder; 'sooner learn --list' names the "
			    "lessons",
			    word);
	if (lessons_read(lessons, word, &call->arena, err) < 0)
		return -1;
	out->first = file_exists(word) ? lessons->items : NULL;
	return 0;
}

static void list_lessons(struct call *call, const struct lesson_list *lessons)
{
	static const struct column columns[] = { { .title = "#", .type = COLUMN_COUNT },
						 { .title = "name", .type = COLUMN_TEXT },
						 { .title = "pages", .type = COLUMN_COUNT },
						 { .title = "title", .type = COLUMN_TEXT } };
	struct table table = { columns, COUNT_OF(columns), .arena = &call->arena };

	for (size_t i = 0; i < lessons->count; i++) {
		table_number(&table, (double)i + 1);
		table_text(&table, lessons->items[i].name);
		table_number(&table, (double)lessons->items[i].page_count);
		table_text(&table, lessons->items[i].title);
	}
	table_print(&table, FORMAT_TEXT);
}

/* Returns how many of its pages make a false claim. */
static size_t print_lesson(const struct lesson_plan *plan)
{
	size_t false_pages = 0;

	print_line("# %s", plan->title);
	for (const struct lesson_page *page = plan->pages; page < plan->pages + plan->page_count;
	     page++) {
		const struct lesson_line *claim = page_false_claim(page);

		print_line("%s", "");
		for (size_t i = 0; i < page->count; i++)
			if (openings[page->lines[i].word])
				print_line("%s%s", openings[page->lines[i].word],
					   page->lines[i].text);
		if (claim)
			print_note("%s:%zu: the claim is false; its two sides are %s and %s",
				   plan->path, claim->number, claim->subject, claim->text);
		false_pages += claim != NULL;
	}
	return false_pages;
}

static int print_lessons(struct call *call, const struct lesson_request *lesson_request,
			 const struct workspace_options *demo, struct error *err)
{
	struct lesson_list lessons = lesson_request->first
					     ? (struct lesson_list){ lesson_request->first, 1 }
					     : lesson_request->lessons;
	struct workspace *workspace;
	size_t false_pages = 0;
	int rc = workspace_open(&workspace, demo, err);

	for (size_t i = 0; rc == 0 && i < lessons.count; i++) {
		struct lesson_plan filled;

		if (i)
			print_line("%s", "");
		rc = tui_fill_lesson(&filled, &lessons.items[i], workspace, call->settings,
				     &call->arena, &call->progress, err);
		false_pages += rc == 0 ? print_lesson(&filled) : 0;
	}
	workspace_close(workspace);
	if (rc == 0 && false_pages)
		return fail(err, ERR_FORMAT, "the demo's data does not bear out %zu page%s",
			    false_pages, plural(false_pages));
	return rc;
}

static int run_learn(struct call *call, struct error *err)
{
	struct workspace_options options = call->workspace_options;
	struct lesson_request lesson_request = { 0 };
	struct demo demo;

	if (options.database)
		return fail(err, ERR_USAGE, "lessons use the demo's database; leave out --db");
	if (find_lessons(&lesson_request, call, err) < 0)
		return -1;
	if (call_flag(call, "list")) {
		list_lessons(call, &lesson_request.lessons);
		return STATUS_OK;
	}
	if (demo_make(&demo, NULL, &call->arena, &call->progress, err) < 0)
		return -1;
	options.folder = demo.folder;
	if (call_flag(call, "print"))
		return print_lessons(call, &lesson_request, &options, err);
	progress_bar_clear();
	return tui_learn(&options, &lesson_request, err);
}

const struct command command_learn = {
	.name = "learn",
	.summary = "take short lessons on the demo",
	.operands = "[LESSON|FILE|DIR]",
	.description =
		"Opens the Learn view on the demo. LESSON, a number or name from --list, starts at "
		"once, and so does a FILE of your own. With DIR, its *.lesson files take the place "
		"of the usual lessons. sooner-lessons(5) tells how to write one.",
	.most_operands = 1,
	.options =
		(const struct option_spec[]){
			{ .name = "list", .help = "only list the lessons" },
			{ .name = "print",
			  .help = "print the lessons with their numbers, and check their claims" },
			{ 0 },
		},
	.run = run_learn,
};
