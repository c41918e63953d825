/* Splits source text into words, so that parseLists, parse_list and PARSE_LIST meet. */
#ifndef SOONER_WORDS_H
#define SOONER_WORDS_H

#include "sooner/base.h"

/* Numbers words as it meets them, and splits each identifier only once. Start it as {0}. */
struct lexicon {
	struct names words, identifiers;
	VEC(uint32_t) starts, parts; /* by identifier: its words */
	VEC(uint32_t) seen_in;	     /* by word: the last bag that took it */
	VEC(uint32_t) bag;
	uint32_t bag_number;
};

/* Empties the bag: the set of words that lexicon_read has met since the last start. */
void lexicon_start(struct lexicon *lexicon);
/* Adds to the bag those words of the text that are not in it yet. */
void lexicon_read(struct lexicon *lexicon, const char *text, size_t length);
void lexicon_release(struct lexicon *lexicon);

#endif
