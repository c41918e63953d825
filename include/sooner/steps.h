/* A ranking taken apart: one pick at a time, with the strategy's formula filled in. */
#ifndef SOONER_STEPS_H
#define SOONER_STEPS_H

#include "sooner/ranking.h"

/* position is within the suite, and most_rows above 0. The result lives in the arena. */
struct step step_of(const struct ranking *ranking, size_t position, size_t most_rows,
		    struct arena *arena);

#endif
