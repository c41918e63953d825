/* "sooner learn": starts, lists or prints lessons, or marks the answers to them. */
#include "config.h"

#include "learn_marks.h"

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
	out->opens_exercise = word && strcmp(word, EXERCISE_NAME) == 0 && !file_exists(word) &&
			      !folder_exists(word);
	if (!word || out->first || out->opens_exercise)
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
		const struct lesson_line *claim = page->false_claim;
		struct buffer lack = { 0 };

		print_line("%s", "");
		if (page->lacks) {
			page_put_lack(&lack, page);
			print_line("%s", lack.data);
			buffer_release(&lack);
		}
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

/* The project that the lessons are on, opened for printing or marking them. */
struct classroom {
	struct workspace *workspace;
	struct range range;
	bool has_range;
	struct lesson_list lessons; /* filled */
};

static int find_range(struct classroom *room, struct call *call, struct error *err)
{
	struct workspace *workspace = room->workspace;
	const char *text = call_option(call, "range");

	/* A database of results alone has no pair. */
	room->has_range = text || workspace_has_repo(workspace) ||
			  workspace_has_matrices(workspace) || !workspace_database_path(workspace);
	if (text)
		return workspace_range(&room->range, workspace, text, err);
	if (!room->has_range)
		return 0;
	return workspace_opening_range(&room->range, workspace,
				       workspace_settings(workspace)->ui.versions, &call->progress,
				       err);
}

static int classroom_open(struct classroom *room, struct call *call,
			  const struct lesson_request *request,
			  const struct workspace_options *options, struct error *err)
{
	struct lesson_list blank = request->opens_exercise ? (struct lesson_list){ 0 }
				   : request->first ? (struct lesson_list){ request->first, 1 }
						    : request->lessons;
	struct lesson_plan *filled = arena_array(&call->arena, blank.count, sizeof *filled);

	room->lessons = (struct lesson_list){ filled, blank.count };
	if (workspace_open(&room->workspace, options, err) < 0 || find_range(room, call, err) < 0)
		return -1;

	struct lesson_stage stage = { .workspace = room->workspace,
				      .range = room->has_range ? &room->range : NULL,
				      .progress = &call->progress };

	for (size_t i = 0; i < blank.count; i++)
		if (tui_fill_lesson(&filled[i], &blank.items[i], stage, call->settings,
				    &call->arena, err) < 0)
			return -1;
	return 0;
}

static int print_lessons(const struct classroom *room, struct error *err)
{
	size_t false_pages = 0;

	for (size_t i = 0; i < room->lessons.count; i++) {
		if (i)
			print_line("%s", "");
		false_pages += print_lesson(&room->lessons.items[i]);
	}
	if (false_pages)
		return fail(err, ERR_FORMAT, "the %s's data does not bear out %zu page%s",
			    demo_is_in(room->workspace) ? "demo" : "project", false_pages,
			    plural(false_pages));
	return STATUS_OK;
}

static int check_answers_file(const char *path, struct error *err)
{
	struct answer_sheet sheet;
	int rc = sheet_open(&sheet, path, err);

	if (rc == 0 && !file_exists(path))
		rc = sheet_write(&sheet, path, err);
	sheet_release(&sheet);
	return rc;
}

/* A range of the user's own repository most likely comes with a forgotten --here. */
static int check_demo_range(const char *text, const struct workspace_options *demo,
			    struct error *err)
{
	struct workspace *workspace = NULL;
	struct range range;
	int rc = text ? workspace_open(&workspace, demo, err) : 0;

	if (workspace && workspace_range(&range, workspace, text, err) < 0)
		rc = fail_within(err, "in the demo (--here uses this repository)");
	workspace_close(workspace);
	return rc;
}

static int run_learn(struct call *call, struct error *err)
{
	struct workspace_options options = call->workspace_options;
	struct lesson_request request = { .stays_here = options.database || call_flag(call, "here"),
					  .answers_path = call_option(call, "answers") };
	const char *folder = call_option(call, "mark");
	struct classroom room = { 0 };
	struct demo demo;

	if (folder && (call_flag(call, "list") || call_flag(call, "print") || request.answers_path))
		return fail(err, ERR_USAGE, "--mark goes without --list, --print and --answers");
	if (find_lessons(&request, call, err) < 0)
		return -1;
	if (call_flag(call, "list")) {
		list_lessons(call, &request.lessons);
		return STATUS_OK;
	}
	if (!request.stays_here) {
		if (demo_make(&demo, NULL, &call->arena, &call->progress, err) < 0)
			return -1;
		options.folder = demo.folder;
		if (check_demo_range(call_option(call, "range"), &options, err) < 0)
			return -1;
	}
	if (!folder && !call_flag(call, "print")) {
		if (request.answers_path && check_answers_file(request.answers_path, err) < 0)
			return -1;
		progress_bar_clear();
		return tui_learn(&options, call_option(call, "range"), &request, err);
	}

	int status = classroom_open(&room, call, &request, &options, err);
	struct marking marking = { room.workspace, room.lessons,
				   call_flag(call, "range") ? &room.range : NULL, &call->progress,
				   NULL };

	if (status == 0)
		status = folder ? print_marks(call, folder, &marking, err)
				: print_lessons(&room, err);
	pair_free(marking.pair);
	workspace_close(room.workspace);
	return status;
}

const struct command command_learn = {
	.name = "learn",
	.summary = "take short lessons, or mark the answers to them",
	.operands = "[LESSON|exercise|FILE|DIR]",
	.description =
		"Opens the Learn view on the demo, or with --here or --db on your own project. "
		"LESSON, "
		"a number or name from --list, starts at once, and so do the exercise and a FILE "
		"of "
		"your own. With DIR, its *.lesson files take the place of the usual lessons. "
		"sooner-lessons(5) tells how to write one, and how to run a lab.",
	.most_operands = 1,
	.options =
		(const struct option_spec[]){
			{ .name = "here", .help = "use this repository, not the demo" },
			{ .name = "range", .value = "RANGE", .help = "the pair to work on" },
			{ .name = "answers",
			  .value = "FILE",
			  .help = "keep answers and progress in FILE" },
			{ .name = "mark",
			  .value = "DIR",
			  .help = "mark each answers file below DIR, and print a CSV" },
			{ .name = "list", .help = "only list the lessons" },
			{ .name = "print",
			  .help = "print the lessons with their numbers, and check their claims" },
			{ 0 },
		},
	.run = run_learn,
};
