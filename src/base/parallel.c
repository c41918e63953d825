/* Runs a loop on all processors. */
#include "config.h"

#include "sooner/base.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_WORKERS = 16 };

struct parallel_job {
	int (*work)(void *data, size_t index, size_t worker, struct error *err);
	void *data;
	size_t count;
	atomic_size_t next;
	atomic_bool stopped;
};

struct parallel_worker {
	struct parallel_job *job;
	pthread_t thread;
	size_t number, failed_index;
	struct error err;
};

size_t processor_count(void)
{
	long online = sysconf(_SC_NPROCESSORS_ONLN);

	return (size_t)CLAMP(online, 1, MOST_WORKERS);
}

static void *work_through(void *data)
{
	struct parallel_worker *worker = data;
	struct parallel_job *job = worker->job;

	while (!atomic_load(&job->stopped)) {
		size_t index = atomic_fetch_add(&job->next, 1);

		if (index >= job->count)
			break;
		if (job->work(job->data, index, worker->number, &worker->err) < 0) {
			worker->failed_index = index;
			atomic_store(&job->stopped, true);
		}
	}
	return NULL;
}

int parallel_each(size_t count,
		  int (*work)(void *data, size_t index, size_t worker, struct error *err),
		  void *data, struct error *err)
{
	struct parallel_job job = { .work = work, .data = data, .count = count };
	struct parallel_worker workers[MOST_WORKERS];
	size_t wanted = count > 1 ? MIN(count, processor_count()) : 1, started = 1;

	workers[0] = (struct parallel_worker){ .job = &job, .failed_index = SIZE_MAX };
	for (; started < wanted; started++) {
		struct parallel_worker *worker = &workers[started];

		*worker = (struct parallel_worker){ .job = &job,
						    .number = started,
						    .failed_index = SIZE_MAX };
		if (thread_start(&worker->thread, work_through, worker) != 0)
			break;
	}
	work_through(&workers[0]);

	/* The earliest failure is reported, so that the message does not depend on timing. */
	const struct parallel_worker *earliest = &workers[0];

	for (size_t i = 1; i < started; i++) {
		pthread_join(workers[i].thread, NULL);
		if (workers[i].failed_index < earliest->failed_index)
			earliest = &workers[i];
	}
	if (earliest->failed_index == SIZE_MAX)
		return 0;
	*err = earliest->err;
	return -1;
}
