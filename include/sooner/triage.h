/* Parts a ranking into the tests that run and the rest. */
#ifndef SOONER_TRIAGE_H
#define SOONER_TRIAGE_H

#include "sooner/rules.h"

struct test_selection {
	const uint32_t *tests; /* in ranked order */
	size_t count;
	const bool *selected; /* by test */
	double seconds;
	const bool *edit_reached; /* by edit */
	size_t reached_edits, reachable_edits;
	struct rulings rulings;
};

/* Takes what the rules call for, then walks the order and skips each test that does not fit. */
struct test_selection selection_of(const struct ranking *ranking, struct budget budget,
				   struct arena *arena);

enum { SHARD_LIMIT = 10000 };

/* Part number of count, from 1. */
struct shard {
	size_t number, count;
};

/* I/N. Fails with ERR_USAGE. */
int shard_parse(struct shard *out, const char *text, struct error *err);
/* Deals tests into parts of equal time, and marks this one's beside tests. seconds is by test. */
void shard_deal(bool *mine, const uint32_t *tests, size_t count, const double *seconds,
		struct shard shard);
struct test_selection selection_shard(const struct test_selection *whole,
				      const struct ranking *ranking, struct shard shard,
				      struct arena *arena);

#endif
