/* Progress reports, cancelling, and the clock. */
#include "config.h"

#include "sooner/base.h"

#include <time.h>

int progress_step(struct progress *progress, const char *what, size_t done, size_t total,
		  struct error *err)
{
	if (progress && progress->report)
		progress->report(progress->data, what, done, total);
	return progress_cancelled(progress) ? fail(err, ERR_CANCELLED, "cancelled") : 0;
}

bool progress_cancelled(struct progress *progress)
{
	return progress && atomic_load(&progress->cancelled);
}

double clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
