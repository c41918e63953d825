/* Growing text or bytes. */
#include "config.h"

#include "sooner/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lengthens the buffer, and returns where the new bytes go. */
static char *extend(struct buffer *buffer, size_t length)
{
	if (!buffer->data || length >= buffer->capacity - buffer->length) {
		buffer->capacity = MAX(buffer->capacity * 2, buffer->length + length + 32);
		buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
	}
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
	return buffer->data + buffer->length - length;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	char *end = extend(buffer, length);

	if (length)
		memcpy(end, bytes, length);
}

void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_putc(struct buffer *buffer, char byte)
{
	*extend(buffer, 1) = byte;
}

void buffer_printf(struct buffer *buffer, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(buffer, fmt, args);
	va_end(args);
}

void buffer_vprintf(struct buffer *buffer, const char *fmt, va_list args)
{
	/* Not straight into the buffer, since an argument may point into it. */
	char brief[256], *text = brief;
	va_list again;

	va_copy(again, args);

	int length = vsnprintf(brief, sizeof brief, fmt, args);

	if (length >= (int)sizeof brief)
		length = vasprintf(&text, fmt, again);
	va_end(again);
	if (length < 0)
		memory_exhausted();
	buffer_add(buffer, text, (size_t)length);
	if (text != brief)
		free(text);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	if (length < buffer->length) {
		buffer->length = length;
		buffer->data[length] = '\0';
	}
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
	char *text = arena_strndup(arena, buffer_text(buffer), buffer->length);

	buffer_release(buffer);
	return text;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
