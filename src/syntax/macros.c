/* The C++ grammar takes "class API Name { ... }" for a function, so the macro is hidden from it. */
#include "config.h"

#include "grammar.h"

#include <string.h>

static bool is_capitals(const char *text, struct lexeme word)
{
	for (size_t at = word.start; at < word.end; at++)
		if (text[at] >= 'a' && text[at] <= 'z')
			return false;
	return word.kind == LEXEME_WORD && word.end - word.start > 1;
}

/* Whether a class's name, and then its bases or its body, come next. */
static bool starts_class(struct lexer lexer)
{
	struct lexeme name, next;

	if (!lexer_next(&lexer, &name) || name.kind != LEXEME_WORD ||
	    lexeme_is(lexer.text, name, "final") || !lexer_next(&lexer, &next))
		return false;
	return lexeme_is(lexer.text, next, "{") || lexeme_is(lexer.text, next, ":") ||
	       lexeme_is(lexer.text, next, "final");
}

void blank_class_macros(char *text, size_t length)
{
	struct lexer lexer = lexer_for(NULL, text, length);
	struct lexeme last = { .kind = LEXEME_MARK }, next;

	for (; lexer_next(&lexer, &next); last = next)
		if ((lexeme_is(text, last, "class") || lexeme_is(text, last, "struct")) &&
		    is_capitals(text, next) && starts_class(lexer))
			memset(text + next.start, ' ', next.end - next.start);
}
