#include "config.h"

#include "worker.h"

#include "tui/widgets/terminal.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct worker {
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	struct job *jobs; /* oldest first, from their start until they are delivered */
	struct workspace *workspace;
	bool is_stopping;
	struct worker_thread {
		struct worker *worker;
		pthread_t id;
		enum job_queue queue;
	} threads[3];
	size_t thread_count;
};

static void note_progress(void *data, const char *what, size_t done, size_t total)
{
	struct job *job = data;

	job->step = what;
	job->steps_done = done;
	job->step_count = total;
}

void *job_new(const struct job_ops *ops, size_t size)
{
	struct job *job = xcalloc(1, size);

	job->ops = ops;
	job->queue = ops->queue;
	job->step = ops->what;
	job->progress.report = note_progress;
	job->progress.data = job;
	return job;
}

static void job_free(struct job *job)
{
	if (job->ops->release)
		job->ops->release(job);
	if (job->queue == QUEUE_EXECUTE)
		workspace_close(job->workspace);
	arena_release(&job->arena);
	free(job);
}

static struct job *first_waiting(const struct worker *worker, enum job_queue queue)
{
	struct job *job = worker->jobs;

	while (job && (job->queue != queue || job->is_running || job->is_finished))
		job = job->next;
	return job;
}

/* Tells the threads of new work, and stops spare work that stands in its way. */
static void announce(struct worker *worker)
{
	if (first_waiting(worker, QUEUE_WORKSPACE)) {
		for (struct job *job = worker->jobs; job; job = job->next) {
			if (job->is_running && job->queue == QUEUE_SPARE) {
				job->is_interrupted = true;
				job->progress.cancelled = true;
			}
		}
	}
	pthread_cond_broadcast(&worker->has_work);
}

void job_start(struct worker *worker, struct job **slot, struct job *job)
{
	struct job **end = &worker->jobs;

	job_cancel(worker, slot);
	*slot = job;
	job->slot = slot;
	job->started = clock_seconds();
	pthread_mutex_lock(&worker->lock);
	while (*end)
		end = &(*end)->next;
	*end = job;
	announce(worker);
	pthread_mutex_unlock(&worker->lock);
}

void job_cancel(struct worker *worker, struct job **slot)
{
	struct job *job = *slot;

	if (!job)
		return;
	pthread_mutex_lock(&worker->lock);
	*slot = NULL;
	job->slot = NULL;
	job->progress.cancelled = true;
	job->is_finished = !job->is_running;
	pthread_mutex_unlock(&worker->lock);
	terminal_wake();
}

void job_requeue(struct worker *worker, struct job *job, enum job_queue queue)
{
	pthread_mutex_lock(&worker->lock);
	if (job->queue != queue)
		job->started = clock_seconds();
	job->queue = queue;
	announce(worker);
	pthread_mutex_unlock(&worker->lock);
}

/* Called with the lock held, which it gives up while the job runs. */
static void run_job(struct worker *worker, struct job *job, bool has_workspace)
{
	job->is_running = true;
	if (has_workspace)
		job->workspace = worker->workspace;
	pthread_mutex_unlock(&worker->lock);
	job->has_failed = job->ops->run(job, &job->err) < 0;
	pthread_mutex_lock(&worker->lock);
	if (has_workspace)
		worker->workspace = job->workspace;
	job->is_running = false;
	job->is_finished = !(job->has_failed && job->is_interrupted && job->slot);
	job->is_interrupted = false;
	job->progress.cancelled = false;
	terminal_wake();
}

static void *serve(void *data)
{
	struct worker_thread *thread = data;
	struct worker *worker = thread->worker;
	bool has_workspace = thread->queue == QUEUE_WORKSPACE;

	pthread_mutex_lock(&worker->lock);
	while (!worker->is_stopping) {
		struct job *job = first_waiting(worker, thread->queue);

		if (!job && has_workspace)
			job = first_waiting(worker, QUEUE_SPARE);
		if (job)
			run_job(worker, job, has_workspace);
		else
			pthread_cond_wait(&worker->has_work, &worker->lock);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

int worker_new(struct worker **out, struct error *err)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };
	static const enum job_queue queues[] = { QUEUE_WORKSPACE, QUEUE_COMPUTE, QUEUE_EXECUTE };
	struct worker *worker = xcalloc(1, sizeof *worker);
	sigset_t blocked, before;
	int problem = 0;

	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->has_work, NULL);
	/* Signals from outside go to the drawing thread. */
	sigfillset(&blocked);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);
	for (size_t i = 0; i < COUNT_OF(worker->threads) && !problem; i++) {
		struct worker_thread *thread = &worker->threads[i];

		*thread = (struct worker_thread){ .worker = worker, .queue = queues[i] };
		problem = thread_start(&thread->id, serve, thread);
		worker->thread_count += !problem;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	*out = problem ? NULL : worker;
	if (!problem)
		return 0;
	worker_free(worker);
	return fail(err, ERR_IO, "cannot start a thread: %s", strerror(problem));
}

void worker_free(struct worker *worker)
{
	if (!worker)
		return;
	pthread_mutex_lock(&worker->lock);
	worker->is_stopping = true;
	for (struct job *job = worker->jobs; job; job = job->next)
		job->progress.cancelled = true;
	pthread_cond_broadcast(&worker->has_work);
	pthread_mutex_unlock(&worker->lock);
	for (size_t i = 0; i < worker->thread_count; i++)
		pthread_join(worker->threads[i].id, NULL);
	for (struct job *job = worker->jobs, *next; job; job = next) {
		next = job->next;
		if (job->slot)
			*job->slot = NULL;
		job_free(job);
	}
	workspace_close(worker->workspace);
	pthread_cond_destroy(&worker->has_work);
	pthread_mutex_destroy(&worker->lock);
	free(worker);
}

static struct job *take_finished(struct worker *worker)
{
	struct job **link = &worker->jobs;

	pthread_mutex_lock(&worker->lock);
	while (*link && !(*link)->is_finished)
		link = &(*link)->next;

	struct job *job = *link;

	if (job)
		*link = job->next;
	pthread_mutex_unlock(&worker->lock);
	return job;
}

void worker_deliver(struct worker *worker, struct app *app)
{
	for (struct job *job; (job = take_finished(worker)); job_free(job)) {
		if (job->slot) {
			*job->slot = NULL;
			job->ops->done(app, job, job->has_failed ? &job->err : NULL);
		}
	}
}

struct worker_status worker_status(struct worker *worker)
{
	struct worker_status status = { 0 };
	const struct job *shown = NULL;

	pthread_mutex_lock(&worker->lock);
	status.has_jobs = worker->jobs;
	for (struct job *job = worker->jobs; job; job = job->next) {
		if (!job->slot || job->queue == QUEUE_SPARE)
			continue;
		if (!shown || shown->queue == QUEUE_EXECUTE)
			shown = job;
		status.is_executing |= job->queue == QUEUE_EXECUTE;
		status.newest = MAX(status.newest, job->started);
	}
	if (shown) {
		status.what = shown->step;
		status.done = shown->steps_done;
		status.total = shown->step_count;
		status.oldest = shown->started;
	}
	pthread_mutex_unlock(&worker->lock);
	return status;
}
