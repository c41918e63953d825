/* A ranking taken apart: one pick at a time, with the strategy's formula filled in. */
#ifndef SOONER_STEPS_H
#define SOONER_STEPS_H

#include "sooner/workspace.h"

struct step_row {
	uint32_t test;
	const char *working; /* such as "(1 + 0) / (1 + 0 + 3) = 0.25" */
};

struct step {
	size_t position; /* from 0 */
	/* The test that is picked, then the best of those that wait, as they stand at this step. */
	const struct step_row *rows;
	size_t row_count;
	const char *facts;  /* what goes into the formula for the picked test; may be "" */
	const char *reason; /* why it is picked, in a sentence or two */
};

/* position is within the suite, and most_rows above 0. The result lives in the arena. */
struct step step_of(const struct ranking *ranking, size_t position, size_t most_rows,
		    struct arena *arena);

#endif
