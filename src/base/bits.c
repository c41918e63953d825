#include "config.h"

#include "sooner/base.h"

size_t bits_count(const uint64_t *bits, size_t word_count)
{
	size_t count = 0;

	for (size_t i = 0; i < word_count; i++)
		count += (size_t)__builtin_popcountll(bits[i]);
	return count;
}

bool bits_intersect(const uint64_t *a, const uint64_t *b, size_t word_count)
{
	for (size_t i = 0; i < word_count; i++)
		if (a[i] & b[i])
			return true;
	return false;
}
