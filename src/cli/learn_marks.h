/* "sooner learn --mark". */
#ifndef SOONER_CLI_LEARN_MARKS_H
#define SOONER_CLI_LEARN_MARKS_H

#include "sooner/answers.h"
#include "sooner/cli.h"

/* Prints a CSV with a row for each file below the folder, or for the one file of that path. */
int print_marks(struct call *call, const char *path, struct marking *marking, struct error *err);

#endif
