/* Plants faults in the pair on the screen, after showing what that runs. */
#include "config.h"

#include "framework.h"

#include "chart_export.h"

#include "sooner/execute.h"
#include "sooner/process.h"

struct planting_job {
	struct job job;
	struct pair *pair; /* held */
	const char *command;
	struct workspace *copy; /* has the settings that give that command */
	struct planting_summary summary;
};

static void release(struct job *job)
{
	struct planting_job *asked = (struct planting_job *)job;

	pair_free(asked->pair);
	workspace_close(asked->copy);
}

static void forget_question(struct app *app)
{
	workspace_close(app->planting_workspace);
	app->planting_workspace = NULL;
}

/* False if the pair that was asked for is not on the screen, which it then says. */
static bool start(struct app *app, const struct job_ops *ops)
{
	if (!app->comparison || app->comparison->pair->depth == PAIR_CHURN ||
	    !same_range(&app->comparison->pair->range, &app->range)) {
		app_say(app, "There is no pair to plant faults in yet.");
		return false;
	}

	struct planting_job *asked = job_new(ops, sizeof *asked);

	asked->pair = pair_hold(app->comparison->pair);
	if (ops->queue == QUEUE_EXECUTE) {
		asked->job.workspace = app->planting_workspace;
		app->planting_workspace = NULL;
	}
	job_start(app->worker, &app->planting_job, &asked->job);
	return true;
}

static int plant(struct job *job, struct error *err)
{
	struct planting_job *asked = (struct planting_job *)job;

	process_cancel_on_signals(&job->progress);

	int rc = planting_run(&asked->summary, job->workspace,
			      &(struct planting){ .pair = asked->pair }, &job->arena,
			      &job->progress, err);

	process_restore_signals();
	return rc;
}

static void say_outcome(struct app *app, const struct planting_summary *summary)
{
	size_t counts[MUTANT_INVALID + 1] = { 0 };
	struct buffer text = { 0 };

	for (size_t i = 0; i < summary->count; i++)
		counts[summary->mutants[i].status]++;
	if (summary->possible_count)
		buffer_printf(&text,
			      "%zu planted fault%s: %zu killed, %zu survived, %zu timed out, "
			      "%zu invalid.",
			      summary->count, plural(summary->count), counts[MUTANT_KILLED],
			      counts[MUTANT_SURVIVED], counts[MUTANT_TIMEOUT],
			      counts[MUTANT_INVALID]);
	else
		buffer_puts(&text, "No changed statement has a place for a fault.");
	if (summary->failing.count)
		buffer_printf(&text, " Left out %zu test%s that failed without one.",
			      summary->failing.count, plural(summary->failing.count));
	for (size_t i = 0; i < summary->notes.count; i++)
		buffer_printf(&text, " Note: %s.", summary->notes.items[i]);
	app_say(app, "%s", text.data);
	buffer_release(&text);
}

static void planted(struct app *app, struct job *job, const struct error *err)
{
	const struct planting_summary *summary = &((struct planting_job *)job)->summary;

	app->is_planting = false;
	if (!err)
		say_outcome(app, summary);
	else if (err->kind == ERR_CANCELLED)
		app_say(app, "Stopped, with %zu more planted fault%s stored; %s goes on.",
			summary->tried_count, plural(summary->tried_count),
			app_key(app, "mutate").text);
	else
		app_complain(app, err);
	app_reload(app);
}

static void decline(struct app *app)
{
	popup_close(app);
	forget_question(app);
	app_say(app, "Nothing was run.");
}

static void take_answer(struct app *app, const char *text)
{
	static const struct job_ops ops = { "planting faults", QUEUE_EXECUTE, plant, planted,
					    release };

	if (!answer_is_yes(text)) {
		decline(app);
		return;
	}
	popup_close(app);
	app->is_planting = start(app, &ops);
}

static int describe(struct job *job, struct error *err)
{
	struct planting_job *asked = (struct planting_job *)job;
	struct buffer command = { 0 };
	int rc = planting_describe(&command, job->workspace,
				   &(struct planting){ .pair = asked->pair }, err);

	asked->command = buffer_finish(&command, &job->arena);
	return rc < 0 ? -1 : workspace_copy(&asked->copy, job->workspace, err);
}

static void described(struct app *app, struct job *job, const struct error *err)
{
	static const struct prompt_ops ops = {
		.label = "Run it? (y/n): ", .accept = take_answer, .cancel = decline
	};
	struct planting_job *asked = (struct planting_job *)job;
	const struct range *range = &asked->pair->range;

	if (err)
		app_complain(app, err);
	if (err || app->prompt || app->range_job || !same_range(range, &app->range) ||
	    app_remind_executing(app))
		return;
	forget_question(app);
	app->planting_workspace = asked->copy;
	asked->copy = NULL;
	popup_open(app, "Plant faults");
	popup_item(app, "command", "%s", asked->command);
	popup_item(app, "in", "a temporary copy of %s",
		   range->to.is_work_tree ? "the working tree" : range->to.name);
	popup_item(app, "faults", "one at a time, in what changed since %s", range->from.name);
	popup_item(app, "to stop", "%s; what was tried is kept", app_key(app, "cancel").text);
	prompt_open(app, &ops, "");
}

void planting_ask(struct app *app)
{
	static const struct job_ops ops = { "finding the runner", QUEUE_WORKSPACE, describe,
					    described, release };

	if (!app_remind_executing(app))
		start(app, &ops);
}

void planting_stop(struct app *app)
{
	/* Not job_cancel, since what was finished is still to be reported. */
	if (app->is_planting)
		app->planting_job->progress.cancelled = true;
}
