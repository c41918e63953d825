/* Keeps the learner's answers, progress and orders in their file. */
#include "config.h"

#include "tui/app/chart_export.h"
#include "view.h"

#include <string.h>

static struct learner_record *record_of(struct app *app)
{
	return &learn_state(app)->record;
}

static void note_problem(struct app *app, const struct error *err)
{
	struct learner_record *record = record_of(app);
	bool is_new = !record->problem;

	record->problem = arena_format(&app->arena, "Answers are not being saved: %s", err->text);
	if (is_new) {
		app_say(app, "%s", record->problem);
		app->message_is_error = true;
	}
}

/* Before each change, since another explorer may share the file. */
static void read_again(struct app *app)
{
	struct learner_record *record = record_of(app);
	struct answer_sheet sheet;
	struct error err;

	if (!record->path || record->problem)
		return;
	if (sheet_open(&sheet, record->path, &err) == 0) {
		sheet_release(&record->sheet);
		record->sheet = sheet;
		return;
	}
	sheet_release(&sheet);
	record->is_unreadable = true;
	note_problem(app, &err);
}

void record_open(struct app *app)
{
	struct learner_record *record = record_of(app);
	const char *named = app->lesson_request ? app->lesson_request->answers_path : NULL;

	record->path = named ? named : sheet_default_path(&app->arena);
	if (!record->path)
		record->problem = "Answers are not being saved, as HOME is not set.";
	read_again(app);
}

struct attempt *record_attempt(struct app *app, const struct attempt_key *key)
{
	read_again(app);
	return sheet_find_or_add(&record_of(app)->sheet, key);
}

void record_save(struct app *app)
{
	struct learner_record *record = record_of(app);
	struct error err;

	if (!record->path || record->is_unreadable)
		return;
	if (sheet_write(&record->sheet, record->path, &err) < 0)
		note_problem(app, &err);
	else
		record->problem = NULL;
}

/* The lesson that is under way. */

static struct attempt_key key_of(struct app *app)
{
	const struct lesson_plan *plan = &learn_state(app)->run.plan;

	return (struct attempt_key){ .lesson = plan->name,
				     .project = plan->is_on_demo ? DEMO_PLACE : app->name,
				     .place = plan->place };
}

/* An order stays on the screen in the pages after the one that asked for it. */
static void recall_order(struct app *app)
{
	const struct lesson_run *run = &learn_state(app)->run;
	const struct lesson_page *current = &run->plan.pages[run->page], *page = current;
	struct attempt_key key = key_of(app);
	bool *runs_picks = &learn_state(app)->exercise.runs_picks;

	while (page > run->plan.pages && !page->asks_order)
		page--;
	key.is_order = true;
	key.page = page->number;
	key.place = place_of_range(page->range, &app->arena);
	exercise_recall(app, page->asks_order ? &key : NULL);
	*runs_picks = false;
	for (size_t i = 0; i < current->count; i++)
		*runs_picks |= current->lines[i].word == LESSON_UNTIL &&
			       strcmp(current->lines[i].subject, "found") == 0;
}

void record_page(struct app *app)
{
	const struct lesson_run *run = &learn_state(app)->run;
	struct attempt_key key = key_of(app);

	if (run->page && !run->plan.pages[run->page].lacks) {
		record_attempt(app, &key)->reached_page = run->plan.pages[run->page].number;
		record_save(app);
	}
	recall_order(app);
}

void record_finish(struct app *app)
{
	const struct lesson_plan *plan = &learn_state(app)->run.plan;
	struct attempt_key key = key_of(app);
	bool has_shown_any = false;

	for (size_t i = 0; i < plan->page_count; i++)
		has_shown_any |= !plan->pages[i].lacks;
	if (!has_shown_any)
		return;

	struct attempt *attempt = record_attempt(app, &key);

	attempt->is_finished = true;
	attempt->reached_page = 0;
	record_save(app);
}

/* Only the first answer is filed, as the right one shows after it. */
void record_answer(struct app *app, const struct lesson_page *page, int choice)
{
	struct attempt_key key = key_of(app);
	struct attempt *attempt = record_attempt(app, &key);
	const struct given_answer *first = attempt_answer(attempt, page);

	if (!first) {
		VEC_PUSH(attempt->answers,
			 (struct given_answer){ page->number, page->question, choice });
		record_save(app);
	} else if (choice != first->choice && choice != CHOICE_SHOWN) {
		app_say(app, "This question was settled before; only that first time counts.");
	}
}

size_t record_page_to_resume(struct app *app)
{
	const struct lesson_plan *plan = &learn_state(app)->run.plan;
	struct attempt_key key = key_of(app);
	const struct attempt *attempt = sheet_find(&learn_state(app)->record.sheet, &key);
	size_t page = 0;

	while (attempt && page + 1 < plan->page_count &&
	       plan->pages[page].number < attempt->reached_page)
		page++;
	if (page)
		app_say(app, "You left off here. %s turns back.",
			app_key(app, "lesson-previous").text);
	return page;
}

/* Handing in. */

static void take_name(struct app *app, const char *name)
{
	struct answer_sheet *sheet = &record_of(app)->sheet;
	struct buffer text = { 0 };

	read_again(app);
	sheet->student = arena_strdup(&sheet->arena, name);
	record_save(app);
	sheet_print(&text, sheet);
	text_export(app, "answers", ".txt", text.data);
	buffer_release(&text);
}

void record_export(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Your name: ", .accept = take_name };
	const char *student = record_of(app)->sheet.student;

	prompt_open(app, &ops, student ? student : "");
}
