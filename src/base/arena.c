/* Arenas: memory that is taken in blocks and freed all at once. */
#include "config.h"

#include "sooner/base.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer every allocation gets a block of its own, so that overruns show. */
#ifdef __SANITIZE_ADDRESS__
enum { SMALLEST_BLOCK = 1, LARGEST_BLOCK = 1, ALIGNMENT = 1 };
#else
enum { SMALLEST_BLOCK = 2048, LARGEST_BLOCK = 1 << 20, ALIGNMENT = alignof(max_align_t) };
#endif

struct arena_block {
	struct arena_block *older;
	size_t used, capacity;
	alignas(max_align_t) char bytes[];
};

void *arena_array(struct arena *arena, size_t count, size_t size)
{
	struct arena_block *block = arena->newest;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		memory_exhausted();
	bytes = (MAX(bytes, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!block || bytes > block->capacity - block->used) {
		size_t usual = block ? MIN(block->capacity * 2, LARGEST_BLOCK) : SMALLEST_BLOCK;
		size_t capacity = MAX(bytes, usual);

		block = xcalloc(1, sizeof *block + capacity);
		block->capacity = capacity;
		block->older = arena->newest;
		arena->newest = block;
	}
	block->used += bytes;
	return block->bytes + block->used - bytes;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
	void *copy = arena_array(arena, count, size);

	return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_array(arena, length + 1, 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_format(struct arena *arena, const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	return buffer_finish(&text, arena);
}

void arena_absorb(struct arena *into, struct arena *from)
{
	struct arena_block **end = &from->newest;

	while (*end)
		end = &(*end)->older;
	*end = into->newest;
	into->newest = from->newest;
	from->newest = NULL;
}

void arena_release(struct arena *arena)
{
	/* The arena itself may live in one of its blocks. */
	struct arena_block *block = arena->newest;

	arena->newest = NULL;
	while (block) {
		struct arena_block *older = block->older;

		free(block);
		block = older;
	}
}
