/* Packs and unpacks structures for the cache. */
#include "config.h"

#include "sooner/base.h"

#include <string.h>

struct codec codec_reader(const struct buffer *packed, struct arena *arena)
{
	const char *bytes = buffer_text(packed);

	return (struct codec){ .at = bytes, .end = bytes + packed->length, .arena = arena };
}

void *codec_array(struct codec *codec, const void *items, size_t count, size_t size)
{
	if (codec->out) {
		buffer_add(codec->out, items, count * size);
		return (void *)items;
	}
	codec->failed |= count > (size_t)(codec->end - codec->at) / size;
	if (codec->failed)
		return NULL;
	codec->at += count * size;
	return arena_copy(codec->arena, codec->at - count * size, count, size);
}

const char *codec_text(struct codec *codec, const char *text)
{
	if (!text)
		return NULL;

	size_t length =
		codec->out ? strlen(text) : strnlen(codec->at, (size_t)(codec->end - codec->at));

	return codec_array(codec, text, length + 1, 1);
}
