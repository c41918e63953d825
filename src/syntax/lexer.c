/* Splits text into words, numbers, strings and marks, without a grammar. */
#include "config.h"

#include "grammar.h"

#include <string.h>

struct lexer lexer_for(const struct language *language, const char *text, size_t length)
{
	return (struct lexer){ .text = text,
			       .end = length,
			       .line = 1,
			       .hash_comments = language && language->hash_comments };
}

bool lexeme_is(const char *text, struct lexeme lexeme, const char *word)
{
	return lexeme.end - lexeme.start == strlen(word) &&
	       memcmp(text + lexeme.start, word, strlen(word)) == 0;
}

static bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

bool is_word_byte(char byte)
{
	return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || is_digit(byte) || byte == '_' ||
	       byte & 0x80;
}

static bool looks_at(const struct lexer *lexer, const char *mark)
{
	size_t length = strlen(mark);

	return lexer->end - lexer->at >= length && lexer->text[lexer->at] == mark[0] &&
	       memcmp(lexer->text + lexer->at, mark, length) == 0;
}

static void step(struct lexer *lexer, size_t count)
{
	for (; count && lexer->at < lexer->end; count--)
		lexer->line += lexer->text[lexer->at++] == '\n';
}

static void skip_past(struct lexer *lexer, const char *opening, const char *closing)
{
	step(lexer, strlen(opening));
	while (lexer->at < lexer->end && !looks_at(lexer, closing))
		step(lexer, 1);
	step(lexer, strlen(closing));
}

static void skip_blanks(struct lexer *lexer)
{
	while (lexer->at < lexer->end) {
		char byte = lexer->text[lexer->at];

		if ((unsigned char)byte <= ' ' || byte == '\\')
			step(lexer, 1);
		else if (looks_at(lexer, lexer->hash_comments ? "#" : "//"))
			skip_past(lexer, "", "\n");
		else if (!lexer->hash_comments && looks_at(lexer, "/*"))
			skip_past(lexer, "/*", "*/");
		else
			break;
	}
}

/* A quote that its line does not close is a mere mark: an apostrophe, or a lifetime. */
static bool skip_string(struct lexer *lexer)
{
	char quote = lexer->text[lexer->at];
	const char *triple = quote == '"' ? "\"\"\"" : "'''";

	if (quote != '"' && quote != '\'')
		return false;
	if (looks_at(lexer, triple)) {
		skip_past(lexer, triple, triple);
		return true;
	}
	for (size_t at = lexer->at + 1; at < lexer->end && lexer->text[at] != '\n'; at++) {
		if (lexer->text[at] == quote) {
			step(lexer, at + 1 - lexer->at);
			return true;
		}
		at += lexer->text[at] == '\\';
	}
	return false;
}

bool lexer_next(struct lexer *lexer, struct lexeme *out)
{
	skip_blanks(lexer);
	if (lexer->at == lexer->end)
		return false;
	*out = (struct lexeme){ .kind = LEXEME_MARK, .start = lexer->at, .line = lexer->line };
	if (is_word_byte(lexer->text[lexer->at])) {
		out->kind = is_digit(lexer->text[lexer->at]) ? LEXEME_NUMBER : LEXEME_WORD;
		while (lexer->at < lexer->end && is_word_byte(lexer->text[lexer->at]))
			lexer->at++;
	} else if (skip_string(lexer)) {
		out->kind = LEXEME_STRING;
	} else {
		lexer->at++;
	}
	out->end = lexer->at;
	return true;
}
