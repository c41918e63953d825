/* Stops a mutant that runs or grows without end, wherever the runner happens to be waiting. */
#include "config.h"

#include "mutate.h"

#include "sooner/process.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { CHECK_INTERVAL_MS = 100 };

static enum watchdog_reason check(struct watchdog *watchdog)
{
	struct process_size largest = process_largest();
	struct error noticed_below;

	watchdog->peak_bytes = MAX(watchdog->peak_bytes, largest.bytes);
	if (watchdog->activity)
		progress_step(watchdog->outer, watchdog->activity, watchdog->done, watchdog->total,
			      &noticed_below);
	if (progress_cancelled(watchdog->outer))
		return WATCHDOG_USER;
	if (largest.bytes > watchdog->limit_bytes) {
		/* It would go on growing during the time that a process is given to tidy up. */
		kill(largest.id, SIGKILL);
		return WATCHDOG_LIMIT;
	}
	if (clock_seconds() > watchdog->deadline)
		return WATCHDOG_LIMIT;
	return clock_seconds() > watchdog->budget_end ? WATCHDOG_BUDGET : WATCHDOG_QUIET;
}

static void *watch(void *data)
{
	struct watchdog *watchdog = data;
	struct pollfd wake = { .fd = watchdog->wake[0], .events = POLLIN };

	while (!watchdog->is_ending && (watchdog->reason = check(watchdog)) == WATCHDOG_QUIET)
		poll(&wake, 1, CHECK_INTERVAL_MS);
	watchdog->progress.cancelled = watchdog->reason != WATCHDOG_QUIET;
	return NULL;
}

int watchdog_start(struct watchdog *watchdog, struct error *err)
{
	watchdog->progress.cancelled = false;
	watchdog->is_ending = false;
	watchdog->reason = WATCHDOG_QUIET;
	if (pipe_open(watchdog->wake, 0, err) < 0)
		return -1;

	int problem = thread_start(&watchdog->thread, watch, watchdog);

	if (!problem)
		return 0;
	close(watchdog->wake[0]);
	close(watchdog->wake[1]);
	return fail(err, ERR_IO, "cannot start a thread: %s", strerror(problem));
}

void watchdog_stop(struct watchdog *watchdog)
{
	watchdog->is_ending = true;
	close(watchdog->wake[1]);
	pthread_join(watchdog->thread, NULL);
	close(watchdog->wake[0]);
}
