#ifndef RUNNER_PROJECT_H
#define RUNNER_PROJECT_H

#include "harness.h"

struct project {
	const struct runner *runner;
	const char *prefix; /* its folder from the top: "" or like "backend/" */
};

/*
 * Finds the project by its files, and leaves *project as it is if there is none. A runner that is
 * set already is the only one looked for. Several projects to choose from are an error.
 */
int project_find(struct project *project, const struct runner_options *options, struct arena *arena,
		 struct error *err);

#endif
