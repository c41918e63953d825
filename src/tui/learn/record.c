/* Keeps the learner's answers, progress and orders in their file. */
#include "config.h"

#include "tui/app/chart_export.h"
#include "view.h"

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
