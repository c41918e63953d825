/*
 * Work off the drawing thread. A job is a struct whose first member is a struct job:
 *
 *	struct replay_job *replay = job_new(&replay_ops, sizeof *replay);
 *	replay->settings = app->settings;
 *	job_start(app->worker, &state->job, &replay->job);
 *
 * The slot, state->job here, points at the job until it is delivered. Starting another job in the
 * same slot cancels the one before, so a stale result never arrives.
 */
#ifndef SOONER_TUI_APP_WORKER_H
#define SOONER_TUI_APP_WORKER_H

#include "sooner/workspace.h"

struct app;
struct job;
struct worker;

enum job_queue {
	QUEUE_WORKSPACE, /* one at a time, in order, on the thread that has the workspace */
	QUEUE_SPARE,	 /* background work on that thread: interrupted by those, then rerun */
	QUEUE_COMPUTE,	 /* on a second thread, with no workspace: never waits for a load */
	QUEUE_EXECUTE,	 /* runs the project's code on a third thread, with a workspace_copy */
};

struct job_ops {
	const char *what; /* for the status line, until the work reports its own progress */
	enum job_queue queue;
	/* On a worker thread. It may touch only the job, and what is immutable. */
	int (*run)(struct job *job, struct error *err);
	/* On the drawing thread, unless the job was cancelled. err is NULL on success. */
	void (*done)(struct app *app, struct job *job, const struct error *err);
	/* Optional. On the drawing thread, whatever became of the job. */
	void (*release)(struct job *job);
};

struct job {
	const struct job_ops *ops;
	/*
	 * For run. Only the job that opens the workspace changes this one. A job of QUEUE_EXECUTE
	 * is given its own before it starts, and that is closed with it.
	 */
	struct workspace *workspace;
	struct progress progress;
	/* For results, and freed with the job: done keeps them with arena_absorb. */
	struct arena arena;

	/* The worker's own. */
	struct job *next, **slot;
	enum job_queue queue;
	bool is_running, is_finished, is_interrupted, has_failed;
	struct error err;
	double started;
	_Atomic(const char *) step;
	atomic_size_t steps_done, step_count;
};

/* Allocates size bytes: a struct job that is set up, followed by zeros. */
void *job_new(const struct job_ops *ops, size_t size);
void job_start(struct worker *worker, struct job **slot, struct job *job);
/* Accepts an empty slot. */
void job_cancel(struct worker *worker, struct job **slot);
/* Moves a job between QUEUE_SPARE and QUEUE_WORKSPACE. */
void job_requeue(struct worker *worker, struct job *job, enum job_queue queue);

/* For the main loop. */

struct worker_status {
	bool has_jobs;	   /* of any kind */
	bool is_executing; /* there is one of QUEUE_EXECUTE */
	/* Of the oldest job that the user waits for, though of that one last; NULL if there is
	 * none. */
	const char *what;
	size_t done, total;
	double oldest, newest; /* when such jobs were started, by clock_seconds */
};

int worker_new(struct worker **out, struct error *err);
/* Cancels all jobs, waits for the threads, and closes the workspace. */
void worker_free(struct worker *worker);
void worker_deliver(struct worker *worker, struct app *app);
struct worker_status worker_status(struct worker *worker);

#endif
