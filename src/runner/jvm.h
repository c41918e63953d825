/* What the console launcher, Maven and Gradle share. */
#ifndef RUNNER_JVM_H
#define RUNNER_JVM_H

#include "harness.h"

/* Builds the agent, and gives the path of its jar. */
int jvm_agent_build(const char **jar, struct harness *harness, struct error *err);
/* Builds the agent, and makes every JVM of the command load it. */
int jvm_agent_attach(struct harness *harness, struct error *err);
/* runner.classpath, with absolute paths and without wildcards. */
const char *jvm_own_class_path(struct harness *harness);

/* Runs the command, in which the agent lists the tests and runs none. Takes harness->own. */
int jvm_list(struct harness *harness, struct error *err);
int jvm_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);

#endif
