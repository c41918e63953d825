/* What the files of the jest and vitest runners share. */
#ifndef RUNNER_NODE_H
#define RUNNER_NODE_H

#include "harness.h"

/* The length of the path in "src/a.test.ts#title". A name without a title is a whole file. */
size_t node_path_length(const char *name);
/* Gives a temporary checkout the work tree's node_modules, unless it has its own. */
int node_borrow_modules(struct harness *harness, struct error *err);

int node_open(struct harness *harness, struct error *err);
int node_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);

#endif
