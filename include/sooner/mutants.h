/* Planted faults, or mutants: small wrong edits to a pair's newer side, and who finds each. */
#ifndef SOONER_MUTANTS_H
#define SOONER_MUTANTS_H

#include "sooner/facts.h"

/* The database stores these numbers. */
enum mutant_status { MUTANT_KILLED, MUTANT_SURVIVED, MUTANT_TIMEOUT, MUTANT_INVALID };

struct mutant {
	const char *path;
	uint32_t line, column; /* on the newer side, from 1; the column is 0 if unknown */
	const char *before, *after;
	enum mutant_status status;
	const uint32_t *killers; /* the tests that fail with it; a timeout may have some too */
	size_t killer_count;
	bool is_unreached; /* it survived because no test runs its line */
};

/* The mutants of one pair. Path, line, column, before and after together tell them apart. */
struct mutant_set {
	const char *from; /* a commit id, or "" for every pair that has this newer side */
	const char *to;	  /* a commit id; for a work tree, see pair.mutants_key */
	const struct mutant *mutants;
	size_t count;
};

/* How mutant_set.to starts for a work tree. Only the latest such set of a "from" is kept. */
#define MUTANTS_WORK_PREFIX "work-"

static inline const char *mutant_status_name(enum mutant_status status)
{
	static const char *const names[] = { "killed", "survived", "timeout", "invalid" };

	return names[status];
}

#endif
