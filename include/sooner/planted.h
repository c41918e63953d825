/* What a pair's planted faults say of its changes, and of a selection. */
#ifndef SOONER_PLANTED_H
#define SOONER_PLANTED_H

#include "sooner/triage.h"

struct planted_tally {
	size_t count; /* those that tests of the suite find, and the survivors */
	size_t found, found_by_suite;
	size_t uncounted; /* those that timed out, or that only tests outside the suite find */
};

/* selected is by test. */
struct planted_tally planted_tally_of(const struct pair *pair, const bool *selected);

/* Whether the mutant is a survivor on these lines of a changed or added unit's newer side. */
bool survivor_is_at(const struct mutant *mutant, const struct churn *churn, uint32_t unit,
		    struct line_span lines);
size_t unit_survivor_count(const struct pair *pair, uint32_t unit);
/* Appends the edit on one line, such as "'<' to '<='". */
void mutant_describe(struct buffer *out, const struct mutant *mutant);
/* The blind spots of the kind BLIND_SURVIVED. */
struct blind_group survivors_of(const struct pair *pair, struct arena *arena);

#endif
