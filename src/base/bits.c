/* The bit set functions that are not inline in base.h. */
#include "config.h"

#include "sooner/base.h"

size_t bits_count(const uint64_t *bits, size_t word_count)
{
	size_t count = 0;

	for (size_t i = 0; i < word_count; i++)
		count += (size_t)__builtin_popcountll(bits[i]);
	return count;
}
