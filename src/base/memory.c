/* Allocation that exits when memory runs out. */
#include "config.h"

#include "sooner/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*exhausted_hook)(void);

void memory_on_exhausted(void (*hook)(void))
{
	exhausted_hook = hook;
}

_Noreturn void memory_exhausted(void)
{
	if (exhausted_hook)
		exhausted_hook();
	fputs("sooner: out of memory\n", stderr);
	_Exit(3);
}

static void *checked(void *memory)
{
	if (!memory)
		memory_exhausted();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *items, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		memory_exhausted();
	return checked(realloc(items, MAX(bytes, 1)));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xformat(const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	return text.data;
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	if (items && needed <= *capacity)
		return items;

	size_t larger = MAX(needed, MAX(*capacity * 2, 8));
	char *grown = xreallocarray(items, larger, size);

	memset(grown + *capacity * size, 0, (larger - *capacity) * size);
	*capacity = larger;
	return grown;
}
