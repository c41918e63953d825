/* Replaces the placeholders in one text. */
#include "config.h"

#include "figures.h"

#include <string.h>

enum { MOST_WORDS = 12, MOST_NESTING = 8 };

/*
 * A test's name may hold what parts words, or marks a setting or a pair. While it is an argument of
 * an outer placeholder, each such character is swapped for one that no name has.
 */
static const char meaningful[] = " \t=.", stand_ins[] = "\x1c\x1d\x1e\x1f";

static char *swap_characters(char *text, const char *from, const char *to)
{
	for (char *at = text; (at = strpbrk(at, from)); at++)
		*at = to[strchr(from, *at) - from];
	return text;
}

/*
 * Appends one placeholder's value. A word such as seed=2 changes a setting, and one such as v1..v2
 * picks the pair, for this placeholder alone.
 */
static int put_placeholder(struct buffer *out, struct figure_context *context, char *inside,
			   enum figure_form form, struct error *err)
{
	struct settings settings = context->settings;
	const struct range *range = context->range;
	const char *words[MOST_WORDS];
	struct range other_range;
	size_t count = 0;
	int rc = 0;

	for (char *word; rc == 0 && (word = strsep(&inside, " \t"));) {
		bool is_setting = strchr(word, '='), is_range = strstr(word, "..");

		swap_characters(word, stand_ins, meaningful);
		if (is_setting) {
			const char *key = strsep(&word, "=");

			rc = settings_set(&context->settings, &context->arena, key, word, err);
		} else if (is_range) {
			rc = workspace_range(&other_range, context->stage->workspace, word, err);
			context->range = &other_range;
		} else if (*word && count < MOST_WORDS) {
			words[count++] = word;
		}
	}
	if (rc == 0 && !count)
		rc = fail(err, ERR_FORMAT, "a placeholder has no name; write \\{ for a brace");
	if (rc == 0)
		rc = figure_print(out, context, (struct text_list){ words, count }, form, err);
	context->settings = settings;
	context->range = range;
	return rc;
}

/*
 * Replaces placeholders from the inside out: in {time {test-at total 1}}, the inner value becomes
 * an argument of the outer.
 */
static int expand(struct buffer *out, struct figure_context *context, const char *text,
		  enum figure_form form, struct error *err)
{
	size_t starts[MOST_NESTING], depth = 0;

	for (; *text; text++) {
		if (*text == '\\' && (text[1] == '{' || text[1] == '}')) {
			buffer_putc(out, *++text);
		} else if (*text == '{') {
			if (depth == MOST_NESTING)
				return fail(err, ERR_FORMAT, "placeholders nest at most %d deep",
					    MOST_NESTING);
			starts[depth++] = out->length;
		} else if (*text == '}' && depth) {
			size_t start = starts[--depth];
			char *inside = arena_strdup(&context->arena, buffer_text(out) + start);

			buffer_truncate(out, start);
			if (put_placeholder(out, context, inside, depth ? FORM_EXACT : form, err) <
			    0)
				return -1;
			if (depth && out->data)
				swap_characters(out->data + start, meaningful, stand_ins);
		} else {
			buffer_putc(out, *text);
		}
	}
	return depth ? fail(err, ERR_FORMAT, "a { is never closed; write \\{ for a brace") : 0;
}

int placeholders_fill(const char **text, struct figure_context *context, enum figure_form form,
		      struct arena *arena, struct error *err)
{
	struct buffer filled = { 0 };
	int rc = expand(&filled, context, *text, form, err);

	*text = buffer_finish(&filled, arena);
	return rc;
}
