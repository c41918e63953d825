/* Hashes, by xxHash. */
#include "config.h"

#include "sooner/base.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes, length, seed);
}

uint64_t hash_text(const char *text)
{
	return hash_bytes(text, strlen(text), 0);
}

uint64_t hash_combine(uint64_t first, uint64_t second)
{
	const uint64_t both[] = { first, second };

	return XXH3_64bits(both, sizeof both);
}
