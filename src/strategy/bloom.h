/* Kwon and Ko's two levels: a Bloom filter for first failures, and a cache for repeated ones. */
#ifndef STRATEGY_BLOOM_H
#define STRATEGY_BLOOM_H

#include "sooner/settings.h"

struct bloom {
	uint64_t *bits;
	size_t bit_count, set_count;
	int hash_count;
	bool *cached; /* by test */
	size_t test_count;
};

void bloom_init(struct bloom *bloom, const struct settings *settings, size_t test_count,
		struct arena *arena);
void bloom_note_failure(struct bloom *bloom, uint32_t test, uint64_t name_hash);
bool bloom_is_cached(const struct bloom *bloom, uint32_t test);
double bloom_false_positive_rate(const struct bloom *bloom);

#endif
