/* Two ways to pair the items of an old list with those of a new one. Neither is quadratic. */
#ifndef CHURN_PAIRING_H
#define CHURN_PAIRING_H

#include "sooner/base.h"

/* For each item its partner on the other side, or NO_INDEX. */
struct pairing {
	uint32_t *new_of, *old_of;
	uint32_t old_count, new_count;
};

/* A stretch of both lists, the ends excluded. */
struct pairing_gap {
	uint32_t old_begin, old_end, new_begin, new_end;
};

struct pairing pairing_new(size_t old_count, size_t new_count, struct arena *arena);
void pairing_link(struct pairing *pairing, uint32_t old, uint32_t new);
struct pairing_gap pairing_whole(const struct pairing *pairing);
/* Steps to the next unpaired stretch of a pairing that keeps order. Start with a gap of {0}. */
bool pairing_next_gap(const struct pairing *pairing, struct pairing_gap *gap);
/* Pairs equal keys within an unpaired gap, keeping their order. */
void pairing_by_key(struct pairing *pairing, struct pairing_gap gap, const uint64_t *old_keys,
		    const uint64_t *new_keys);
/* Flags a longest increasing subsequence of the values, skipping those that are NO_INDEX. */
void mark_rising(bool *flags, const uint32_t *values, size_t count);

/* An item's features, as hashes that may repeat. An empty bag matches nothing. */
struct feature_bag {
	uint64_t *features;
	size_t count;
};

/*
 * Pairs the most alike first, in any order, down to a least share of common features.
 * Sorts the bags, which are indexed like the pairing.
 */
void pairing_by_likeness(struct pairing *pairing, struct pairing_gap gap,
			 struct feature_bag *old_bags, struct feature_bag *new_bags, double least);

#endif
