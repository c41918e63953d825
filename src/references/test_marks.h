/* Reads one file for its tests: test_marks.c by its definitions, and test_calls.c by its calls. */
#ifndef SOONER_REFERENCES_TEST_MARKS_H
#define SOONER_REFERENCES_TEST_MARKS_H

#include "sooner/references.h"
#include "sooner/syntax.h"

/* Fills in the index's marks, bases and package. Its definition d + 1 is unit d. */
void mark_tests(struct file_index *index, struct buffer *titles, const struct source_file *file,
		const struct language *language, const struct syntax_units *units,
		struct arena *arena);

struct test_marker {
	const struct source_file *file;
	const struct names *conventions;
	const struct syntax_units *units;
	const struct file_index *index;
	VEC(struct lexeme) lexemes;
	struct buffer *titles;
	VEC(struct test_mark) marks;
	VEC(struct base_class) bases;
	struct arena scratch;
};

/* The helpers below take a lexeme by its number. One past the end is an empty mark. */

static inline struct lexeme marker_lexeme(const struct test_marker *marker, size_t at)
{
	return at < marker->lexemes.count ? marker->lexemes.items[at]
					  : (struct lexeme){ .kind = LEXEME_MARK };
}

static inline bool marker_sees(const struct test_marker *marker, size_t at, const char *text)
{
	return lexeme_is(marker->file->text, marker_lexeme(marker, at), text);
}

const char *marker_text(struct test_marker *marker, size_t at);
uint32_t marker_key(const struct test_marker *marker, size_t at);
/* Returns the new mark's number. */
uint32_t marker_add(struct test_marker *marker, const char *name, struct test_mark mark);

/* Marks tests such as it("adds", ...) and TEST(Sum, Adds). False if the file has none. */
bool mark_calls(struct test_marker *marker);

#endif
