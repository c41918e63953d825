/* Replaces a lesson's placeholders, each under the pair and settings of the lines above it. */
#include "config.h"

#include "figures.h"

#include <string.h>

enum { MOST_WORDS = 12, MOST_NESTING = 8 };

bool lesson_may_set(const char *key)
{
	static const char *const kept[] = { "runner.", "database.", "ui.ascii", "ui.mouse",
					    "ui.bind" };

	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (text_starts_with(key, kept[i]))
			return false;
	return true;
}

void lesson_reset_settings(struct settings *settings)
{
	struct settings own = *settings;

	settings_init(settings);
	settings->runner = own.runner;
	settings->database = own.database;
	settings->ui.ascii = own.ui.ascii;
	settings->ui.mouse = own.ui.mouse;
	settings->ui.bind = own.ui.bind;
}

/*
 * Appends one placeholder's value. A word such as seed=2 changes a setting, and one such as v1..v2
 * picks the pair, for this placeholder alone.
 */
static int put_placeholder(struct buffer *out, struct figure_context *context, char *inside,
			   bool is_exact, struct error *err)
{
	struct settings settings = context->settings;
	const char *range = context->range, *words[MOST_WORDS];
	size_t count = 0;
	int rc = 0;

	for (char *word; rc == 0 && (word = strsep(&inside, " \t"));) {
		if (strchr(word, '=')) {
			const char *key = strsep(&word, "=");

			rc = settings_set(&context->settings, &context->arena, key, word, err);
		} else if (strstr(word, "..")) {
			context->range = word;
		} else if (*word && count < MOST_WORDS) {
			words[count++] = word;
		}
	}
	if (rc == 0 && !count)
		rc = fail(err, ERR_FORMAT, "a placeholder has no name; write \\{ for a brace");
	if (rc == 0)
		rc = figure_print(out, context, (struct text_list){ words, count }, is_exact, err);
	context->settings = settings;
	context->range = range;
	return rc;
}

/*
 * Replaces placeholders from the inside out: in {time {test-at total 1}}, the inner value becomes
 * an argument of the outer.
 */
static int expand(struct buffer *out, struct figure_context *context, const char *text,
		  bool is_exact, struct error *err)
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
			if (put_placeholder(out, context, inside, is_exact || depth, err) < 0)
				return -1;
		} else {
			buffer_putc(out, *text);
		}
	}
	return depth ? fail(err, ERR_FORMAT, "a { is never closed; write \\{ for a brace") : 0;
}

static int fill_text(const char **text, struct figure_context *context, bool is_exact,
		     struct arena *arena, struct error *err)
{
	struct buffer filled = { 0 };
	int rc = expand(&filled, context, *text, is_exact, err);

	*text = buffer_finish(&filled, arena);
	return rc;
}

static int fill_line(struct lesson_line *line, struct figure_context *context, struct arena *arena,
		     struct error *err)
{
	struct range range;

	if (fill_text(&line->text, context, line->relation, arena, err) < 0 ||
	    (line->relation && fill_text(&line->subject, context, true, arena, err) < 0))
		return -1;
	if (!line_gives_value(line))
		return 0;
	if (setting_find(line->subject))
		return settings_set(&context->settings, &context->arena, line->subject, line->text,
				    err);
	if (strcmp(line->subject, "pair") != 0)
		return 0;
	context->range = line->text;
	return workspace_range(&range, context->workspace, line->text, err);
}

int lesson_fill(struct lesson_plan *out, const struct lesson_plan *plan,
		struct workspace *workspace, struct lesson_keys keys, struct arena *arena,
		struct progress *progress, struct error *err)
{
	struct lesson_line *lines = arena_copy(arena, plan->lines, plan->line_count, sizeof *lines);
	struct lesson_page *pages = arena_copy(arena, plan->pages, plan->page_count, sizeof *pages);
	struct figure_context context = { .workspace = workspace,
					  .progress = progress,
					  .keys = keys };
	int rc = 0;

	settings_init(&context.settings);
	for (size_t i = 0; rc == 0 && i < plan->line_count; i++)
		if (fill_line(&lines[i], &context, arena, err) < 0)
			rc = fail_at_line(err, plan, &lines[i]);
	for (size_t i = 0; i < plan->page_count; i++)
		pages[i].lines = lines + (plan->pages[i].lines - plan->lines);
	*out = *plan;
	out->lines = lines;
	out->pages = pages;
	figure_context_release(&context);
	return rc;
}
