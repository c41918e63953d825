/* Starts threads and times their waits, alike on every system. */
#include "config.h"

#include "sooner/base.h"

#include <math.h>
#include <time.h>

/* As much as a main thread usually has. musl gives others 128 KiB, and macOS 512 KiB. */
enum { THREAD_STACK_BYTES = 8 << 20 };

#if HAVE_PTHREAD_CONDATTR_SETCLOCK
#define CONDITION_CLOCK CLOCK_MONOTONIC
#else
#define CONDITION_CLOCK CLOCK_REALTIME
#endif

int thread_start(pthread_t *out, void *(*run)(void *data), void *data)
{
	pthread_attr_t attributes;
	int problem = pthread_attr_init(&attributes);

	if (problem)
		return problem;
	problem = pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	if (!problem)
		problem = pthread_create(out, &attributes, run, data);
	pthread_attr_destroy(&attributes);
	return problem;
}

void condition_init(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
#if HAVE_PTHREAD_CONDATTR_SETCLOCK
	pthread_condattr_setclock(&attributes, CONDITION_CLOCK);
#endif
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds)
{
	struct timespec due;

	clock_gettime(CONDITION_CLOCK, &due);
	seconds += (double)due.tv_nsec / 1e9;
	due.tv_sec += (time_t)seconds;
	due.tv_nsec = (long)((seconds - floor(seconds)) * 1e9);
	return pthread_cond_timedwait(condition, lock, &due) == 0;
}
