#include "config.h"

#include "sooner/words.h"

#include <stdlib.h>

/* Identifiers longer than this are data, such as a key or an encoded image. */
enum { LONGEST_IDENTIFIER = 120 };

enum character_class { OTHER, UNDERSCORE, DIGIT, LOWER, UPPER };

static enum character_class letter_of(char byte)
{
	if ((byte >= 'a' && byte <= 'z') || byte & 0x80)
		return LOWER;
	if (byte >= 'A' && byte <= 'Z')
		return UPPER;
	return byte >= '0' && byte <= '9' ? DIGIT : byte == '_' ? UNDERSCORE : OTHER;
}

/* The end of the part that starts at from: XMLParser2 has XML, Parser and 2. */
static size_t part_end(const char *text, size_t from, size_t length)
{
	enum character_class first = letter_of(text[from]);
	size_t end = from + 1;

	if (first == UPPER && end < length && letter_of(text[end]) == LOWER)
		first = LOWER;
	while (end < length && letter_of(text[end]) == first)
		end++;
	return end - (first == UPPER && end < length && letter_of(text[end]) == LOWER);
}

static void add_part(struct lexicon *lexicon, const char *word, size_t length)
{
	VEC_PUSH(lexicon->parts, names_add_bytes(&lexicon->words, word, length));
}

/*
 * Splits an identifier into its parts, in lower case and singular. If there are several, the whole
 * identifier is a word too.
 */
static void split(struct lexicon *lexicon, const char *text, size_t length)
{
	char whole[LONGEST_IDENTIFIER + 1] = "";
	size_t used = 0, part_count = 0;

	for (size_t from = 0, end; from < length; from = end) {
		size_t start = used;

		end = part_end(text, from, length);
		if (text[from] == '_')
			continue;
		for (size_t i = from; i < end; i++)
			whole[used++] =
				(char)(letter_of(text[i]) == UPPER ? text[i] | 0x20 : text[i]);
		used -= used - start > 3 && whole[used - 1] == 's' && whole[used - 2] != 's';
		part_count++;
		if (used - start > 1)
			add_part(lexicon, whole + start, used - start);
	}
	if (part_count > 1)
		add_part(lexicon, whole, used);
}

void lexicon_start(struct lexicon *lexicon)
{
	lexicon->bag.count = 0;
	lexicon->bag_number++;
}

static void lexicon_add(struct lexicon *lexicon, uint32_t word)
{
	if (word >= lexicon->seen_in.capacity)
		VEC_RESERVE(lexicon->seen_in, lexicon->words.count);
	if (lexicon->seen_in.items[word] != lexicon->bag_number) {
		lexicon->seen_in.items[word] = lexicon->bag_number;
		VEC_PUSH(lexicon->bag, word);
	}
}

static void read_identifier(struct lexicon *lexicon, const char *text, size_t length)
{
	uint32_t identifier = names_add_bytes(&lexicon->identifiers, text, length);

	if (lexicon->starts.count == 0)
		VEC_PUSH(lexicon->starts, 0);
	if (identifier + 1 == lexicon->starts.count) {
		split(lexicon, text, length);
		VEC_PUSH(lexicon->starts, (uint32_t)lexicon->parts.count);
	}
	for (size_t i = lexicon->starts.items[identifier];
	     i < lexicon->starts.items[identifier + 1]; i++)
		lexicon_add(lexicon, lexicon->parts.items[i]);
}

void lexicon_read(struct lexicon *lexicon, const char *text, size_t length)
{
	for (size_t at = 0; at < length; at++) {
		size_t start = at;

		while (at < length && letter_of(text[at]) != OTHER)
			at++;
		if (at - start > 1 && at - start <= LONGEST_IDENTIFIER)
			read_identifier(lexicon, text + start, at - start);
	}
}

void lexicon_release(struct lexicon *lexicon)
{
	names_release(&lexicon->words);
	names_release(&lexicon->identifiers);
	free(lexicon->starts.items);
	free(lexicon->parts.items);
	free(lexicon->seen_in.items);
	free(lexicon->bag.items);
}
