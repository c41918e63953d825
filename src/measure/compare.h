/* The statistics of a replay. */
#ifndef MEASURE_COMPARE_H
#define MEASURE_COMPARE_H

#include "replay_run.h"

/* Sets the gains and the delays. own and given each hold a replay run for every seed. */
void compare_with_given(struct replay_score *score, const struct replay_run *own,
			const struct replay_run *given, size_t seed_count,
			const struct replay_context *context);

#endif
