#include "config.h"

#include "bloom.h"

#include <math.h>

void bloom_init(struct bloom *bloom, const struct settings *settings, size_t test_count,
		struct arena *arena)
{
	size_t bit_count = (size_t)settings->bloom.bits;

	*bloom = (struct bloom){
		.bits = arena_array(arena, bits_words(bit_count), sizeof *bloom->bits),
		.bit_count = bit_count,
		.hash_count = settings->bloom.hashes,
		.cached = arena_array(arena, test_count, sizeof *bloom->cached),
		.test_count = test_count,
	};
}

void bloom_note_failure(struct bloom *bloom, uint32_t test, uint64_t name_hash)
{
	size_t set_before = bloom->set_count;

	for (int i = 0; i < bloom->hash_count; i++) {
		size_t bit = hash_combine(name_hash, (uint64_t)i) % bloom->bit_count;

		bloom->set_count += !bits_has(bloom->bits, bit);
		bits_set(bloom->bits, bit);
	}
	if (bloom->set_count == set_before)
		bloom->cached[test] = true;
}

bool bloom_is_cached(const struct bloom *bloom, uint32_t test)
{
	return test < bloom->test_count && bloom->cached[test];
}

double bloom_false_positive_rate(const struct bloom *bloom)
{
	return pow((double)bloom->set_count / (double)bloom->bit_count, bloom->hash_count);
}
