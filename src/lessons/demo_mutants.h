/* The demo's planted faults, from the recording into its database. */
#ifndef SOONER_LESSONS_DEMO_MUTANTS_H
#define SOONER_LESSONS_DEMO_MUTANTS_H

#include "sooner/workspace.h"

/* Those of the working tree hold only while it is as it was made, which is_pristine tells. */
int demo_store_mutants(struct workspace *workspace, const char *path, bool is_pristine,
		       struct arena *arena, struct error *err);

#endif
