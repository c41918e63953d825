/* From a lesson's text to its pages. */
#include "config.h"

#include "sooner/lesson.h"

#include <stdlib.h>
#include <string.h>

enum { LESSON_LIMIT_BYTES = 1 << 18 };

static const char suffix[] = ".lesson", blanks[] = " \t\r";

static const char *const words[LESSON_WORD_COUNT] = {
	[LESSON_TITLE] = "title", [LESSON_ABOUT] = "about", [LESSON_SET] = "set",
	[LESSON_DO] = "do",	  [LESSON_POINT] = "point", [LESSON_SHOW] = "show",
	[LESSON_SAY] = "say",	  [LESSON_ASK] = "ask",	    [LESSON_RIGHT] = "right",
	[LESSON_WRONG] = "wrong", [LESSON_TRY] = "try",	    [LESSON_UNTIL] = "until",
	[LESSON_THEN] = "then",	  [LESSON_CLAIM] = "claim", [LESSON_PANES] = "panes",
	[LESSON_NEEDS] = "needs", [LESSON_IF] = "if",
};

/* The first match wins, so "<=" must come before "<". */
static const struct {
	const char *sign;
	unsigned relation;
} relations[] = {
	{ "<=", RELATION_LESS | RELATION_EQUAL },
	{ ">=", RELATION_MORE | RELATION_EQUAL },
	{ "!=", RELATION_LESS | RELATION_MORE },
	{ "<", RELATION_LESS },
	{ ">", RELATION_MORE },
	{ "=", RELATION_EQUAL },
	{ " has ", RELATION_HAS },
};

struct lesson_parser {
	struct lesson_plan *plan;
	struct arena *arena;
	VEC(struct lesson_line) lines;
	VEC(size_t) page_starts;
	struct buffer text; /* of the line that is open, with its continuations */
	struct lesson_line open;
	bool is_open, is_in_page;
};

int fail_at_line(struct error *err, const struct lesson_plan *plan, const struct lesson_line *line)
{
	if (err->kind == ERR_USAGE)
		err->kind = ERR_FORMAT;
	return fail_within(err, "%s:%zu", plan->path, line->number);
}

const struct lesson_line *page_find(const struct lesson_page *page, enum lesson_word word)
{
	for (size_t i = 0; i < page->count; i++)
		if (page->lines[i].word == word)
			return &page->lines[i];
	return NULL;
}

const struct lesson_line *page_choice(const struct lesson_page *page, size_t index)
{
	for (const struct lesson_line *line = page->lines; line < page->lines + page->count; line++)
		if ((line->word == LESSON_RIGHT || line->word == LESSON_WRONG) && index-- == 0)
			return line;
	return NULL;
}

const struct lesson_line *page_task(const struct lesson_page *page)
{
	const struct lesson_line *ask = page_find(page, LESSON_ASK);

	return ask ? ask : page_find(page, LESSON_TRY);
}

bool page_is_guarded_by(const struct lesson_page *page, const struct lesson_line *line)
{
	if (line->word != LESSON_IF)
		return false;
	while (line > page->lines && line->word == LESSON_IF)
		line--;
	return line->word == LESSON_IF || line->word == LESSON_NEEDS;
}

bool line_gives_value(const struct lesson_line *line)
{
	return (line->word == LESSON_SET || line->word == LESSON_UNTIL) &&
	       line->relation & RELATION_EQUAL;
}

static bool list_has(const char *list, const char *item)
{
	while (*(list += strspn(list, ", "))) {
		size_t length = strcspn(list, ", ");

		if (length == strlen(item) && strncmp(list, item, length) == 0)
			return true;
		list += length;
	}
	return false;
}

bool relation_holds(const char *left, unsigned relation, const char *right)
{
	char *left_unit, *right_unit;
	double a = strtod(left, &left_unit), b = strtod(right, &right_unit);

	if (relation == RELATION_HAS)
		return list_has(left, right);
	if (left_unit > left && right_unit > right && strcmp(left_unit, right_unit) == 0)
		return relation & (a < b ? RELATION_LESS : a > b ? RELATION_MORE : RELATION_EQUAL);
	return strcmp(left, right) == 0 ? relation & RELATION_EQUAL
					: relation == (RELATION_LESS | RELATION_MORE);
}

static char *trim(char *text)
{
	size_t length = strlen(text += strspn(text, blanks));

	while (length && strchr(blanks, text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

/* Splits a line such as "{tests} >= 3" at its first relation sign outside braces. */
static int split_relation(struct lesson_line *line, char *text, struct error *err)
{
	int depth = 0;

	for (char *at = text; *at; at++) {
		depth += (*at == '{') - (*at == '}');
		for (size_t i = 0; !depth && at > text && i < COUNT_OF(relations); i++) {
			if (!text_starts_with(at, relations[i].sign))
				continue;
			*at = '\0';
			line->relation = relations[i].relation;
			line->text = trim(at + strlen(relations[i].sign));
			line->subject = trim(text);
			if (line->word == LESSON_SET && line->relation != RELATION_EQUAL)
				return fail(err, ERR_FORMAT, "write 'set: NAME = VALUE'");
			return 0;
		}
	}
	/* A condition may also be the name of a kind of data. */
	if (line->word == LESSON_IF && !strchr(text, '{'))
		return 0;
	return fail(err, ERR_FORMAT, "'%s' needs two sides with %s between them", words[line->word],
		    line->word == LESSON_SET ? "=" : "=, !=, <, <=, >, >= or has");
}

static int close_line(struct lesson_parser *parser, struct error *err)
{
	struct lesson_line *line = &parser->open;

	if (!parser->is_open)
		return 0;
	parser->is_open = false;

	char *text = trim(buffer_finish(&parser->text, parser->arena));

	line->text = text;
	if (!*text)
		return fail(err, ERR_FORMAT, "nothing follows '%s:'", words[line->word]);
	if (line->word == LESSON_TITLE || line->word == LESSON_ABOUT) {
		const char **place =
			line->word == LESSON_TITLE ? &parser->plan->title : &parser->plan->about;

		if (*place)
			return fail(err, ERR_FORMAT, "a lesson has one '%s'", words[line->word]);
		*place = text;
		return 0;
	}
	if ((line->word == LESSON_SET || line->word == LESSON_UNTIL || line->word == LESSON_CLAIM ||
	     line->word == LESSON_IF) &&
	    split_relation(line, text, err) < 0)
		return -1;
	if (!parser->is_in_page)
		VEC_PUSH(parser->page_starts, parser->lines.count);
	parser->is_in_page = true;
	parser->plan->suits_any_project |= line->word == LESSON_NEEDS;
	VEC_PUSH(parser->lines, *line);
	return 0;
}

static int open_line(struct lesson_parser *parser, char *text, struct error *err)
{
	const char *word = trim(strsep(&text, ":"));

	if (!text || strpbrk(word, blanks))
		return fail(err, ERR_FORMAT,
			    "a line begins with a word and a colon, such as 'say:'; indent one "
			    "that continues the line above");

	uint32_t known = text_find(word, words, LESSON_WORD_COUNT);

	if (known != NO_INDEX) {
		parser->open.word = (enum lesson_word)known;
		parser->is_open = true;
		buffer_puts(&parser->text, text);
		return 0;
	}

	const char *nearest = text_nearest(word, words, LESSON_WORD_COUNT);

	if (nearest)
		return fail(err, ERR_FORMAT, "unknown word '%s'; did you mean '%s'?", word,
			    nearest);
	return fail(err, ERR_FORMAT, "unknown word '%s'; see sooner-lessons(5)", word);
}

/* After a failure, parser->open is the line at fault. */
static int read_lines(struct lesson_parser *parser, char *rest, struct error *err)
{
	for (size_t number = 1; rest; number++) {
		char *raw = strsep(&rest, "\n"), *text = trim(raw);

		if (*raw == '#')
			continue;
		if (*text && text > raw && parser->is_open) {
			buffer_printf(&parser->text, " %s", text);
			continue;
		}
		if (close_line(parser, err) < 0)
			return -1;
		parser->open = (struct lesson_line){ .number = number };
		if (!*text)
			parser->is_in_page = false;
		else if (open_line(parser, text, err) < 0)
			return -1;
	}
	return close_line(parser, err);
}

const char *page_mistake(const struct lesson_page *page)
{
	size_t count[LESSON_WORD_COUNT] = { 0 }, guarded[LESSON_WORD_COUNT] = { 0 };

	for (size_t i = 0; i < page->count; i++) {
		bool has_if = i + 1 < page->count && page->lines[i + 1].word == LESSON_IF;

		(has_if ? guarded : count)[page->lines[i].word]++;
	}

	size_t choices = count[LESSON_RIGHT] + count[LESSON_WRONG] + guarded[LESSON_RIGHT] +
			 guarded[LESSON_WRONG];

	/* Lines with conditions are joined, or stand in for each other. */
	for (size_t word = 0; word < LESSON_WORD_COUNT; word++)
		if (guarded[word] && (!count[word] || word == LESSON_SAY || word == LESSON_THEN))
			count[word] = 1;

	size_t tasks = count[LESSON_ASK] + count[LESSON_TRY];

	if (!tasks && !count[LESSON_SAY])
		return "it needs a 'say', an 'ask' or a 'try'; a blank line ends a page";
	if (tasks > 1 || count[LESSON_SAY] > 1 || count[LESSON_THEN] > 1 ||
	    count[LESSON_POINT] + count[LESSON_SHOW] > 1)
		return "it has more than one 'say', 'ask' or 'try', 'then', or 'point' or 'show'; "
		       "a blank line starts the next page";
	if (count[LESSON_ASK] ? count[LESSON_RIGHT] != 1 || choices < 2 || choices > MOST_CHOICES
			      : choices > 0)
		return "an 'ask' goes with one 'right' and one to three 'wrong'";
	if (!count[LESSON_TRY] != !count[LESSON_UNTIL])
		return "a 'try' goes with at least one 'until'";
	if (count[LESSON_THEN] && !tasks)
		return "a 'then' needs an 'ask' or a 'try' before it";
	return NULL;
}

static int bind_pages(struct lesson_parser *parser, struct error *err)
{
	struct lesson_plan *plan = parser->plan;
	size_t count = parser->page_starts.count;
	struct lesson_page *pages = arena_array(parser->arena, count, sizeof *pages);

	if (!plan->title || !count)
		return fail(err, ERR_FORMAT, "%s:1: a lesson needs a 'title' and a page",
			    plan->path);
	plan->about = plan->about ? plan->about : "";
	plan->line_count = parser->lines.count;
	plan->lines = arena_copy(parser->arena, parser->lines.items, plan->line_count,
				 sizeof *plan->lines);
	plan->pages = pages;
	plan->page_count = count;
	for (size_t i = 0; i < count; i++) {
		size_t start = parser->page_starts.items[i];
		size_t end = i + 1 < count ? parser->page_starts.items[i + 1] : plan->line_count;

		pages[i] = (struct lesson_page){ .lines = plan->lines + start,
						 .count = end - start,
						 .number = i + 1 };
		if (page_mistake(&pages[i]))
			return fail(err, ERR_FORMAT, "%s:%zu: in this page, %s", plan->path,
				    pages[i].lines->number, page_mistake(&pages[i]));
	}
	return 0;
}

static int parse(struct lesson_parser *parser, const struct buffer *file, struct error *err)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	char *text = file->data;

	if (strlen(buffer_text(file)) < file->length)
		return fail(err, ERR_FORMAT, "%s is not text; save it as UTF-8",
			    parser->plan->path);
	if (text && text_starts_with(text, byte_order_mark))
		text += strlen(byte_order_mark);
	if (read_lines(parser, text, err) < 0)
		return fail_at_line(err, parser->plan, &parser->open);
	return bind_pages(parser, err);
}

static int read_plan(struct lesson_plan *out, const char *path, struct arena *arena,
		     struct error *err)
{
	const char *name = path_basename(path);
	struct lesson_parser parser = { .plan = out, .arena = arena };
	struct buffer file = { 0 };
	int rc = file_read(&file, path, LESSON_LIMIT_BYTES, err);

	out->path = arena_strdup(arena, path);
	out->name = arena_strndup(
		arena, name, strlen(name) - (text_ends_with(name, suffix) ? strlen(suffix) : 0));
	if (rc == 0)
		rc = parse(&parser, &file, err);
	buffer_release(&file);
	buffer_release(&parser.text);
	free(parser.lines.items);
	free(parser.page_starts.items);
	return rc;
}

int lessons_read(struct lesson_list *out, const char *path, struct arena *arena, struct error *err)
{
	char *place = path ? xstrdup(path) : share_path("lessons");
	bool is_folder = folder_exists(place);
	struct names paths = { 0 };
	int rc = is_folder ? folder_list(&paths, place, err) : 0;

	if (!is_folder)
		names_add(&paths, place);

	struct lesson_plan *plans = arena_array(arena, paths.count, sizeof *plans);
	size_t count = 0;

	for (size_t i = 0; rc == 0 && i < paths.count; i++)
		if (!is_folder || (text_ends_with(paths.items[i], suffix) &&
				   *path_basename(paths.items[i]) != '.'))
			rc = read_plan(&plans[count++], paths.items[i], arena, err);
	if (rc == 0 && !count)
		rc = fail(err, ERR_MISSING, "%s holds no file whose name ends in %s", place,
			  suffix);
	*out = (struct lesson_list){ plans, rc == 0 ? count : 0 };
	names_release(&paths);
	free(place);
	return rc;
}
