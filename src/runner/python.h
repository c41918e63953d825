/* What pytest and unittest share. share/runners/python holds the code that makes them workers. */
#ifndef RUNNER_PYTHON_H
#define RUNNER_PYTHON_H

#include "harness.h"

/* Sets a variable to the value, followed by the separator and what the variable holds already. */
void python_put_first(struct harness *harness, const char *name, const char *value,
		      const char *separator);
/* A virtual environment is used if it has that program. */
int python_open(struct harness *harness, const char *program, struct error *err);
int python_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
	       struct error *err);
int python_rest(struct slot *slot, struct error *err);

#endif
