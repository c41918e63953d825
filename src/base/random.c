/* Seeded random numbers. */
#include "config.h"

#include "sooner/base.h"

/* A counter through the hash: any seed is a good one, and every system gives the same numbers. */
static uint64_t rng_next(struct rng *rng)
{
	rng->state += UINT64_C(0x9e3779b97f4a7c15);
	return hash_combine(rng->state, 0);
}

double rng_unit(struct rng *rng)
{
	return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

size_t rng_below(struct rng *rng, size_t bound)
{
	return (size_t)(rng_next(rng) % bound);
}

void rng_shuffle(struct rng *rng, uint32_t *items, size_t count)
{
	for (size_t left = count; left > 1; left--) {
		size_t pick = rng_below(rng, left);
		uint32_t picked = items[pick];

		items[pick] = items[left - 1];
		items[left - 1] = picked;
	}
}
