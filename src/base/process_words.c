/* Builds the words of a command, and quotes them for a shell. */
#include "config.h"

#include "sooner/process.h"

#include <string.h>

void words_add(struct words *words, struct arena *arena, const char *const *items, size_t count)
{
	if (words->count + count >= words->capacity) {
		const char **old = words->items;

		words->capacity = 2 * (words->count + count) + 8;
		words->items = arena_array(arena, words->capacity, sizeof *words->items);
		for (size_t i = 0; i < words->count; i++)
			words->items[i] = old[i];
	}
	for (size_t i = 0; i < count; i++)
		words->items[words->count++] = items[i];
}

void words_split(struct words *words, struct arena *arena, const char *text)
{
	for (size_t length; *(text += strspn(text, " \t")); text += length) {
		length = strcspn(text, " \t");
		WORDS_ADD(words, arena, arena_strndup(arena, text, length));
	}
}

static void quote(struct buffer *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=.,:/@%";

	if (*word && !word[strspn(word, plain)]) {
		buffer_puts(out, word);
		return;
	}
	buffer_putc(out, '\'');
	for (; *word; word++)
		if (*word == '\'')
			buffer_puts(out, "'\\''");
		else
			buffer_putc(out, *word);
	buffer_putc(out, '\'');
}

void words_quote(struct buffer *out, const char *const *items, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i)
			buffer_putc(out, ' ');
		quote(out, items[i]);
	}
}
