/* What the console launcher and Maven share. */
#ifndef RUNNER_JUNIT_H
#define RUNNER_JUNIT_H

#include "harness.h"

/* From here on, the first JVM of a command that is about to run tests becomes a worker. */
int junit_prepare(struct harness *harness, struct error *err);
/* Starts the worker of the first slot, and takes its tests for the harness's. */
int junit_list(struct harness *harness, struct error *err);
/* Runs a test on the slot's worker, which spec starts if there is none. */
int junit_run(struct outcome *out, struct slot *slot, struct process_spec spec, uint32_t test,
	      struct error *err);

#endif
