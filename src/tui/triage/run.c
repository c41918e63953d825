/* Runs the selection off the drawing thread, and shows the verdicts as they come. */
#include "config.h"

#include "view.h"

#include "tui/app/chart_export.h"

#include "sooner/execute.h"
#include "sooner/process.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Of a failure's output, the end is kept. */
enum { MOST_OUTPUT_BYTES = 128 << 10 };

struct test_run_row {
	const char *name, *output;
	enum verdict verdict;
	double seconds;
};

struct triage_run {
	/* Fixed before any job starts. */
	struct comparison *comparison; /* held until the run ends */
	struct execution execution;
	struct workspace *workspace; /* from the question until the job takes it */

	/* The lock guards what the job adds while the screen reads it. */
	pthread_mutex_t lock;
	VEC(struct test_run_row) failures, others;
	const char *current;
	struct arena arena;

	/* The drawing thread's. */
	enum { RUN_GOING, RUN_STOPPING, RUN_ENDED } stage;
	const char *problem;
	struct list list;
};

struct run_job {
	struct job job;
	struct triage_run *run;
	struct execution_summary summary;
	const char *command;
};

void triage_run_free(struct triage_run *run)
{
	if (!run)
		return;
	comparison_free(run->comparison);
	workspace_close(run->workspace);
	pthread_mutex_destroy(&run->lock);
	free(run->failures.items);
	free(run->others.items);
	arena_release(&run->arena);
	free(run);
}

bool triage_is_running(struct app *app)
{
	const struct triage_run *run = triage_state(app)->run;

	return run && run->stage != RUN_ENDED;
}

static void note_started(void *data, uint32_t test, const char *name)
{
	struct triage_run *run = data;

	(void)test;
	pthread_mutex_lock(&run->lock);
	run->current = arena_strdup(&run->arena, name);
	pthread_mutex_unlock(&run->lock);
}

static void note_finished(void *data, uint32_t test, const char *name,
			  const struct outcome *outcome)
{
	struct triage_run *run = data;
	struct test_run_row result = { .verdict = outcome->verdict, .seconds = outcome->seconds };
	size_t length = strlen(outcome->output), cut = length - MIN(length, MOST_OUTPUT_BYTES);

	(void)test;
	pthread_mutex_lock(&run->lock);
	result.name = arena_strdup(&run->arena, name);
	if (outcome->verdict == VERDICT_FAIL) {
		result.output =
			arena_format(&run->arena, "%s%s", cut ? "(the start is cut off)\n" : "",
				     outcome->output + cut);
		VEC_PUSH(run->failures, result);
	} else {
		VEC_PUSH(run->others, result);
	}
	pthread_mutex_unlock(&run->lock);
}

static int execute(struct job *job, struct error *err)
{
	struct run_job *asked = (struct run_job *)job;

	process_cancel_on_signals(&job->progress);

	int rc = execution_run(&asked->summary, job->workspace, &asked->run->execution,
			       &job->progress, err);

	process_restore_signals();
	return rc;
}

static void executed(struct app *app, struct job *job, const struct error *err)
{
	const struct execution_summary *summary = &((struct run_job *)job)->summary;
	struct triage_run *run = triage_state(app)->run;
	const size_t *verdicts = summary->verdicts;
	struct buffer rest = { 0 };

	run->stage = RUN_ENDED;
	comparison_free(run->comparison);
	run->comparison = NULL;
	if (summary->flaky_count)
		buffer_printf(&rest, "; %zu flaky", summary->flaky_count);
	if (summary->unrun_count)
		buffer_printf(&rest, "; %zu not reached", summary->unrun_count);
	if (summary->stale_count)
		buffer_printf(&rest, "; %zu no longer there", summary->stale_count);
	if (err && err->kind != ERR_CANCELLED) {
		run->problem = arena_strdup(&run->arena, err->text);
		app_say(app, "The run broke down; %s on its first row shows why.",
			app_key(app, "open").text);
	} else if (*summary->suite_failure) {
		run->problem = arena_strdup(&run->arena, summary->suite_failure);
		app_say(app, "%zu failed, and so did the suite; %s on its first row shows why.",
			verdicts[VERDICT_FAIL], app_key(app, "open").text);
	} else {
		app_say(app, "%s%zu passed, %zu failed, %zu skipped in %s%s.",
			err ? "Stopped: " : "", verdicts[VERDICT_PASS], verdicts[VERDICT_FAIL],
			verdicts[VERDICT_SKIP], duration_text(summary->seconds).text,
			buffer_text(&rest));
	}
	buffer_release(&rest);
	app_reload(app);
}

static void decline(struct app *app)
{
	struct triage_state *state = triage_state(app);

	popup_close(app);
	triage_run_free(state->proposal);
	state->proposal = NULL;
	app_say(app, "Nothing was run.");
}

static void take_answer(struct app *app, const char *text)
{
	static const struct job_ops ops = { .what = "starting the tests",
					    .queue = QUEUE_EXECUTE,
					    .run = execute,
					    .done = executed };
	struct triage_state *state = triage_state(app);

	if (!answer_is_yes(text)) {
		decline(app);
		return;
	}

	struct run_job *asked = job_new(&ops, sizeof *asked);

	popup_close(app);
	triage_run_free(state->run);
	asked->run = state->run = state->proposal;
	asked->job.workspace = state->run->workspace;
	state->run->workspace = NULL;
	state->proposal = NULL;
	state->shows_run = true;
	app_focus(app, "run");
	job_start(app->worker, &state->run_job, &asked->job);
}

static int describe(struct job *job, struct error *err)
{
	struct run_job *asked = (struct run_job *)job;
	struct buffer command = { 0 };
	int rc = execution_describe(&command, job->workspace, &asked->run->execution, err);

	asked->command = buffer_finish(&command, &job->arena);
	return rc < 0 ? -1 : workspace_copy(&asked->run->workspace, job->workspace, err);
}

static void described(struct app *app, struct job *job, const struct error *err)
{
	static const struct prompt_ops ops = {
		.label = "Run it? (y/n): ", .accept = take_answer, .cancel = decline
	};
	struct run_job *asked = (struct run_job *)job;
	struct triage_state *state = triage_state(app);
	const struct execution *execution = &asked->run->execution;
	const struct version *to = &asked->run->comparison->pair->range.to;

	if (err)
		app_complain(app, err);
	if (err || app->view != &view_triage || app->prompt || app_remind_executing(app))
		return;
	triage_run_free(state->proposal);
	state->proposal = asked->run;
	asked->run = NULL;
	popup_open(app, "Run");
	popup_item(app, "command", "%s", asked->command);
	popup_item(app, "in", "%s", app->top);
	popup_item(app, "tests", "the %zu selected, after any that have never run",
		   execution->count);
	if (!to->is_work_tree)
		popup_item(app, "note", "They were ranked for %s, and run on the working tree.",
			   to->name);
	prompt_open(app, &ops, "");
}

static void release_proposal(struct job *job)
{
	triage_run_free(((struct run_job *)job)->run);
}

/* The view keeps changing its plan, so the run copies it. The comparison is only held. */
static struct triage_run *run_new(const struct triage_state *state)
{
	const struct test_selection *selection = &state->triage.selection;
	struct triage_run *run = xcalloc(1, sizeof *run);
	const struct ranking *shown = &state->plan.ranking;
	struct ranking *ranking = arena_array(&run->arena, 1, sizeof *ranking);

	*ranking = (struct ranking){ .weighted = shown->weighted,
				     .strategy = shown->strategy,
				     .input = shown->input };
	ranking->order = arena_copy(&run->arena, shown->order, shown->weighted->pair->suite.count,
				    sizeof *shown->order);
	pthread_mutex_init(&run->lock, NULL);
	run->comparison = comparison_hold(state->plan.comparison);
	run->execution = (struct execution){
		.ranking = ranking,
		.tests = arena_copy(&run->arena, selection->tests, selection->count,
				    sizeof *selection->tests),
		.count = selection->count,
		.budget = state->triage.budget,
		.started = note_started,
		.finished = note_finished,
		.data = run,
	};
	return run;
}

void triage_run_ask(struct app *app)
{
	static const struct job_ops ops = { "finding the runner", QUEUE_WORKSPACE, describe,
					    described, release_proposal };
	struct triage_state *state = triage_state(app);

	if (app_remind_executing(app) || !triage_is_settled(app))
		return;

	struct run_job *asked = job_new(&ops, sizeof *asked);

	asked->run = run_new(state);
	job_start(app->worker, &state->run_job, &asked->job);
}

void triage_run_stop(struct app *app)
{
	struct triage_state *state = triage_state(app);

	if (!triage_is_running(app)) {
		app_say(app, "No test is running.");
		return;
	}
	/* Not job_cancel, since what was finished is still to be reported. */
	state->run_job->progress.cancelled = true;
	state->run->stage = RUN_STOPPING;
}

/* What broke the run, if anything; the failures as they came; then the others, newest first. */
static struct test_run_row result_at(struct triage_run *run, size_t row)
{
	if (run->problem && row-- == 0)
		return (struct test_run_row){ "the run broke down", run->problem, VERDICT_FAIL,
					      NAN };
	pthread_mutex_lock(&run->lock);

	struct test_run_row result =
		row < run->failures.count
			? run->failures.items[row]
			: run->others.items[run->others.count - 1 - (row - run->failures.count)];

	pthread_mutex_unlock(&run->lock);
	return result;
}

struct list *triage_run_list(struct app *app)
{
	struct triage_run *run = triage_state(app)->run;

	if (!run)
		return NULL;
	pthread_mutex_lock(&run->lock);
	list_set_count(&run->list, run->failures.count + run->others.count + !!run->problem);
	pthread_mutex_unlock(&run->lock);
	return &run->list;
}

void triage_run_row_text(struct buffer *out, struct app *app, size_t row)
{
	buffer_puts(out, result_at(triage_state(app)->run, row).name);
}

void triage_run_open(struct app *app)
{
	const struct list *list = triage_run_list(app);
	struct buffer text = { 0 };

	if (!list || !list->count)
		return;

	struct test_run_row result = result_at(triage_state(app)->run, list->cursor);

	if (!result.output) {
		app_say(app, "Output is kept only for failures.");
		return;
	}
	for (const char *c = result.output; *c; c++)
		if (*c != '\r')
			buffer_add(&text, *c == '\t' ? "    " : c, *c == '\t' ? 4 : 1);
	popup_open(app, result.name);
	popup_text(app, "%s", text.length ? text.data : "It printed nothing.");
	buffer_release(&text);
}

enum { COLUMN_VERDICT, COLUMN_TEST, COLUMN_TIME };

static void fill_result(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	static const char *const words[] = { "pass", "FAIL", "skip" };
	static const unsigned styles[] = { STYLE_GOOD, STYLE_BAD | STYLE_BOLD, STYLE_WARN };
	const struct triage_state *state = data;
	struct test_run_row result = result_at(state->run, row);

	if (column == COLUMN_VERDICT) {
		cell->style = styles[result.verdict];
		buffer_puts(&cell->text, words[result.verdict]);
	} else if (column == COLUMN_TEST) {
		cell_put_test(cell, result.name);
	} else if (!isnan(result.seconds)) {
		buffer_puts(&cell->text, duration_text(result.seconds).text);
	}
}

void triage_run_draw(struct app *app, const struct panel *panel)
{
	static const struct grid_column columns[] = {
		[COLUMN_VERDICT] = { .width = 4 },
		[COLUMN_TEST] = { .width = 20, .grows = true },
		[COLUMN_TIME] = { .width = 8, .align = ALIGN_RIGHT },
	};
	static const char *const stages[] = { "Running", "Stopping", "Ran" };
	struct triage_state *state = triage_state(app);
	struct triage_run *run = state->run;
	struct grid grid = { columns, COUNT_OF(columns), false, fill_result, state };
	struct rect area = panel->inside;
	struct pen footer = panel_footer(panel);

	pthread_mutex_lock(&run->lock);

	size_t failed = run->failures.count, done = failed + run->others.count;
	const char *current = run->current;

	pthread_mutex_unlock(&run->lock);
	panel_title(panel, failed ? STYLE_BAD : STYLE_PLAIN, "%s: %zu done, %zu failed",
		    stages[run->stage], done, failed);
	if (run->stage != RUN_ENDED) {
		struct pen pen = pen_at(rect_take_top(&area, 1), 0);

		pen_put(&pen, STYLE_ACCENT | STYLE_BOLD, " now  ");
		pen_field(&pen, STYLE_PLAIN, current ? current : "building and listing the tests",
			  pen_room(&pen), ALIGN_LEFT);
		app_draw_hints(app, &footer, "run-stop");
	}
	grid_draw(&grid, triage_run_list(app), area, panel->is_focused);
}
