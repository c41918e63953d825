/*
 * Reads and writes a student's answers file. It travels by mail and through editors, so it is
 * written in short lines of ASCII, between a first and a last line that tell it from what is
 * around.
 */
#include "config.h"

#include "sooner/answers.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHEET_LIMIT_BYTES = 4 << 20, MOST_ATTEMPTS = 10000, LINE_TEXT_BYTES = 54 };

static const char first_words[] = "sooner answers, format ", last_line[] = "end of the answers";
static const char format[] = "1", continuation[] = "more:";

const char *sheet_default_path(struct arena *arena)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");

	if (state && state[0] == '/')
		return arena_format(arena, "%s/sooner/answers.txt", state);
	return home && *home ? arena_format(arena, "%s/.local/state/sooner/answers.txt", home)
			     : NULL;
}

void sheet_release(struct answer_sheet *sheet)
{
	for (size_t i = 0; i < sheet->attempts.count; i++) {
		free(sheet->attempts.items[i].answers.items);
		free(sheet->attempts.items[i].picks.items);
	}
	free(sheet->attempts.items);
	arena_release(&sheet->arena);
	*sheet = (struct answer_sheet){ 0 };
}

struct attempt *sheet_find(const struct answer_sheet *sheet, const struct attempt_key *key)
{
	for (size_t i = 0; i < sheet->attempts.count; i++) {
		const struct attempt_key *other = &sheet->attempts.items[i].key;

		if (other->is_order == key->is_order && other->page == key->page &&
		    !strcmp(other->lesson, key->lesson) && !strcmp(other->place, key->place) &&
		    (!key->project || !strcmp(other->project, key->project)))
			return &sheet->attempts.items[i];
	}
	return NULL;
}

struct attempt *sheet_find_or_add(struct answer_sheet *sheet, const struct attempt_key *key)
{
	struct attempt *found = sheet_find(sheet, key), added = { .key = *key };

	if (found)
		return found;
	added.key.lesson = arena_strdup(&sheet->arena, key->lesson);
	added.key.project = arena_strdup(&sheet->arena, key->project);
	added.key.place = arena_strdup(&sheet->arena, key->place);
	VEC_PUSH(sheet->attempts, added);
	return &sheet->attempts.items[sheet->attempts.count - 1];
}

const struct given_answer *attempt_answer(const struct attempt *attempt,
					  const struct lesson_page *page)
{
	for (size_t i = 0; attempt && i < attempt->answers.count; i++)
		if (attempt->answers.items[i].page == page->number &&
		    attempt->answers.items[i].question == page->question)
			return &attempt->answers.items[i];
	return NULL;
}

/* Writing. */

/* Mail may wrap lines, trim them, recode their bytes, and give "=" a meaning of its own. */
static void put_text(struct buffer *out, const char *word, const char *text)
{
	size_t used = 0;

	buffer_printf(out, "%s: ", word);
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (used >= LINE_TEXT_BYTES) {
			buffer_printf(out, "\n%s ", continuation);
			used = 0;
		}

		bool is_inner_space = *at == ' ' && used && used + 1 < LINE_TEXT_BYTES && at[1];
		bool is_safe = is_inner_space || (*at > ' ' && *at < 127 && !strchr("%=", *at));

		buffer_printf(out, is_safe ? "%c" : "%%%02X", *at);
		used += is_safe ? 1 : 3;
	}
	buffer_putc(out, '\n');
}

static void put_attempt(struct buffer *out, const struct attempt *attempt)
{
	size_t page = attempt->key.is_order ? attempt->key.page : attempt->reached_page;

	buffer_putc(out, '\n');
	put_text(out, attempt->key.is_order ? "order" : "lesson", attempt->key.lesson);
	put_text(out, "project", attempt->key.project);
	put_text(out, "on", attempt->key.place);
	if (page)
		buffer_printf(out, "page: %zu\n", page);
	if (attempt->is_finished)
		buffer_puts(out, "finished: yes\n");
	for (size_t i = 0; i < attempt->answers.count; i++) {
		const struct given_answer *answer = &attempt->answers.items[i];

		buffer_printf(out, "answer: %zu %c %08" PRIx32 "\n", answer->page,
			      answer->choice == CHOICE_SHOWN ? '-' : 'a' + answer->choice,
			      answer->question);
	}
	for (size_t i = 0; i < attempt->picks.count; i++)
		put_text(out, "pick", attempt->picks.items[i]);
}

void sheet_print(struct buffer *out, const struct answer_sheet *sheet)
{
	buffer_printf(out, "%s%s\n", first_words, format);
	if (sheet->student && *sheet->student)
		put_text(out, "student", sheet->student);
	for (size_t i = 0; i < sheet->attempts.count; i++)
		put_attempt(out, &sheet->attempts.items[i]);
	buffer_printf(out, "\n%s\n", last_line);
}

int sheet_write(const struct answer_sheet *sheet, const char *path, struct error *err)
{
	char *linked = realpath(path, NULL);
	const char *target = linked ? linked : path;
	char *folder = xstrndup(target, (size_t)(path_basename(target) - target));
	char *draft = xformat("%s.%s.%ld", folder, path_basename(target), (long)getpid());
	struct buffer text = { 0 };
	int rc = *folder ? folder_make(folder, err) : 0;

	sheet_print(&text, sheet);
	if (rc == 0)
		rc = file_write(draft, text.data, text.length, err);
	if (rc == 0 && rename(draft, target) < 0)
		rc = fail(err, ERR_IO, "cannot write %s: %s", path, strerror(errno));
	if (rc < 0)
		unlink(draft);
	buffer_release(&text);
	free(draft);
	free(folder);
	free(linked);
	return rc;
}

/* Reading. */

/* Notepad and PowerShell save UTF-16 behind a byte order mark. */
static void decode_utf16(struct buffer *file)
{
	const char *text = buffer_text(file);

	if (!text_starts_with(text, "\xff\xfe") && !text_starts_with(text, "\xfe\xff"))
		return;

	size_t in_left = file->length, out_left = 2 * in_left;
	char *in = file->data, *decoded = xcalloc(out_left, 1), *out = decoded;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter != -1) {
		iconv(converter, &in, &in_left, &out, &out_left);
		iconv_close(converter);
		buffer_truncate(file, 0);
		buffer_add(file, decoded, (size_t)(out - decoded));
	}
	free(decoded);
}

/* Mail that was written as HTML has no-break spaces in the place of plain ones. */
static char *with_plain_spaces(const char *text, struct arena *arena)
{
	static const char no_break_space[] = "\xc2\xa0";
	struct buffer plain = { 0 };

	for (const char *at; (at = strstr(text, no_break_space));
	     text = at + strlen(no_break_space)) {
		buffer_add(&plain, text, (size_t)(at - text));
		buffer_putc(&plain, ' ');
	}
	buffer_puts(&plain, text);
	return buffer_finish(&plain, arena);
}

/* The next line that says anything, without the blanks and mail's quoting around it; or NULL. */
static char *next_line(char **rest, size_t *number)
{
	while (**rest) {
		char *line = *rest, *end = line + strcspn(line, "\r\n");

		*rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
		++*number;
		while (end > line && strchr(" \t", end[-1]))
			end--;
		*end = '\0';
		line += strspn(line, "> \t");
		if (*line)
			return line;
	}
	return NULL;
}

static const char *unescape(const char *text, struct arena *arena)
{
	struct buffer plain = { 0 };

	for (; *text; text++) {
		bool is_escape = *text == '%' && isxdigit((unsigned char)text[1]) &&
				 isxdigit((unsigned char)text[2]);

		if (is_escape) {
			buffer_putc(&plain,
				    (char)strtol((char[]){ text[1], text[2], 0 }, NULL, 16));
			text += 2;
		} else {
			buffer_putc(&plain, *text);
		}
	}
	return buffer_finish(&plain, arena);
}

static bool read_page(size_t *out, const char *text, char **end)
{
	*out = strtoul(text, end, 10);
	return isdigit((unsigned char)*text);
}

static bool read_answer(struct attempt *attempt, const char *text)
{
	struct given_answer answer;
	char *rest;

	if (!read_page(&answer.page, text, &rest))
		return false;
	rest += strspn(rest, " \t");

	int letter = tolower((unsigned char)*rest);

	if (letter != '-' && (letter < 'a' || letter >= 'a' + MOST_CHOICES))
		return false;
	answer.choice = letter == '-' ? CHOICE_SHOWN : letter - 'a';
	rest += 1 + strspn(rest + 1, " \t");
	if (strlen(rest) != 8 || strspn(rest, "0123456789abcdefABCDEF") != 8)
		return false;
	answer.question = (uint32_t)strtoul(rest, NULL, 16);
	VEC_PUSH(attempt->answers, answer);
	return true;
}

static bool read_detail(struct attempt *attempt, const char *word, const char *text)
{
	bool is_order = attempt->key.is_order;
	char *end;

	if (!strcmp(word, "answer") && !is_order)
		return read_answer(attempt, text);
	if (!strcmp(word, "page"))
		return read_page(is_order ? &attempt->key.page : &attempt->reached_page, text,
				 &end) &&
		       !*end;
	if (!strcmp(word, "project"))
		attempt->key.project = text;
	else if (!strcmp(word, "on"))
		attempt->key.place = text;
	else if (!strcmp(word, "finished") && !strcmp(text, "yes"))
		attempt->is_finished = true;
	else if (!strcmp(word, "pick") && is_order)
		VEC_PUSH(attempt->picks, text);
	else
		return false;
	return true;
}

static bool read_entry(struct answer_sheet *sheet, char *entry)
{
	const char *word = strsep(&entry, ":");

	if (!entry)
		return false;

	const char *text = unescape(entry + strspn(entry, " \t"), &sheet->arena);
	bool is_order = !strcmp(word, "order");
	size_t count = sheet->attempts.count;

	if (!strcmp(word, "student"))
		sheet->student = text;
	else if ((is_order || !strcmp(word, "lesson")) && count < MOST_ATTEMPTS)
		VEC_PUSH(sheet->attempts, (struct attempt){ .key = { is_order, text, 0, "", "" } });
	else
		return count && read_detail(&sheet->attempts.items[count - 1], word, text);
	return true;
}

/* rest follows the first line, which has that number. */
static int read_entries(struct answer_sheet *sheet, char *rest, size_t number, const char *path,
			struct error *err)
{
	char *line = next_line(&rest, &number);

	while (line && strcmp(line, last_line) != 0) {
		struct buffer entry = { 0 };
		size_t start = number;

		buffer_puts(&entry, line);
		while ((line = next_line(&rest, &number)) && text_starts_with(line, continuation)) {
			line += strlen(continuation);
			buffer_puts(&entry, line + strspn(line, " \t"));
		}

		bool is_sound = read_entry(sheet, entry.data);

		buffer_release(&entry);
		if (line && !is_sound)
			return fail(err, ERR_FORMAT, "%s:%zu: this line of the answers is damaged",
				    path, start);
	}
	if (!line)
		return fail(err, ERR_FORMAT, "%s is cut off: it lacks the line '%s'", path,
			    last_line);
	if (strstr(rest, first_words))
		return fail(err, ERR_FORMAT, "%s holds more than one set of answers", path);
	return 0;
}

static int parse(struct answer_sheet *sheet, char *rest, const char *path, struct error *err)
{
	size_t number = 0;

	for (const char *line; (line = next_line(&rest, &number));) {
		const char *found = strstr(line, first_words);

		if (!found)
			continue;
		if (strcmp(found + strlen(first_words), format) == 0)
			return read_entries(sheet, rest, number, path, err);
		return fail(err, ERR_FORMAT, "%s:%zu: this sooner reads only answers of format %s",
			    path, number, format);
	}
	return fail(err, ERR_FORMAT, "%s is no answers file: it lacks the line '%s%s'", path,
		    first_words, format);
}

static int load(struct answer_sheet *out, const char *path, bool may_be_new, struct error *err)
{
	struct buffer file = { 0 };
	int rc = file_read(&file, path, SHEET_LIMIT_BYTES, err);

	*out = (struct answer_sheet){ 0 };
	if (may_be_new && (rc == 0 ? !file.length : err->kind == ERR_MISSING)) {
		rc = 0;
	} else if (rc == 0) {
		decode_utf16(&file);
		rc = parse(out, with_plain_spaces(buffer_text(&file), &out->arena), path, err);
	}
	buffer_release(&file);
	return rc;
}

int sheet_read(struct answer_sheet *out, const char *path, struct error *err)
{
	return load(out, path, false, err);
}

int sheet_open(struct answer_sheet *out, const char *path, struct error *err)
{
	return load(out, path, true, err);
}
