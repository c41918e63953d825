/* Finds the lines of a file that mention given names, with the lexer alone. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

size_t churn_find_names(const struct name_use **out, const struct source_file *file,
			const struct names *names, struct arena *arena)
{
	/* C and C++ have the same comments, so the text need not be read to tell them apart. */
	struct lexer lexer = lexer_for(language_for(file->path, "", 0), file->text, file->length);
	VEC(struct name_use) uses = { 0 };
	struct buffer word = { 0 };

	for (struct lexeme lexeme; lexer_next(&lexer, &lexeme);) {
		if (lexeme.kind != LEXEME_WORD)
			continue;
		buffer_truncate(&word, 0);
		buffer_add(&word, file->text + lexeme.start, lexeme.end - lexeme.start);

		uint32_t name = names_find(names, word.data);

		if (name != NO_INDEX)
			VEC_PUSH(uses, (struct name_use){ lexeme.line, name });
	}
	*out = arena_copy(arena, uses.items, uses.count, sizeof **out);
	free(uses.items);
	buffer_release(&word);
	return uses.count;
}

void churn_add_names(struct names *out, const struct source_file *file)
{
	struct lexer lexer = lexer_for(language_for(file->path, "", 0), file->text, file->length);

	for (struct lexeme lexeme; lexer_next(&lexer, &lexeme);) {
		size_t length = lexeme.end - lexeme.start;

		if (lexeme.kind == LEXEME_WORD)
			names_add_bytes(out, file->text + lexeme.start, length);
		else if (lexeme.kind == LEXEME_STRING && length > 2)
			names_add_bytes(out, file->text + lexeme.start + 1, length - 2);
	}
}
