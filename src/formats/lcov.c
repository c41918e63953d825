/* LCOV tracefiles. Only TN, SF, DA and end_of_record matter to line coverage. */
#include "config.h"

#include "reading.h"

#include <string.h>

enum { BATCH_LINES = 4096 };

struct lcov_state {
	struct report *report;
	const struct read_options *options;
	uint32_t test, path; /* path is NO_INDEX between sections */
	bool test_chosen, after_section;
	size_t count;
	uint32_t lines[BATCH_LINES];
};

static bool lcov_recognizes(const char *head, size_t length)
{
	(void)length;
	head = scan_comments(head);
	return text_starts_with(head, "TN:") || text_starts_with(head, "SF:");
}

static int flush(struct lcov_state *lcov, struct error *err)
{
	size_t count = lcov->count;

	lcov->count = 0;
	return report_add_lines(lcov->report, lcov->test, lcov->path, lcov->lines, count, err);
}

/*
 * Nearly all of a tracefile is "DA:line,count" in plain digits. Takes such lines until another
 * kind comes or the batch is full, and returns where it stopped. Every line ends in a line feed,
 * which stops each scan.
 */
static char *take_plain_hits(struct lcov_state *lcov, char *at, const char *end,
			     size_t *line_number)
{
	size_t count = lcov->count, taken = 0;

	while (end - at > 3 && memcmp(at, "DA:", 3) == 0 && count < BATCH_LINES) {
		char *next = at + 3;
		uint32_t line = 0, digit;

		for (; (digit = (uint32_t)(*next - '0')) < 10; next++)
			line = line * 10 + digit;
		if (*next != ',' || next - at > 10 || line - 1 >= LINE_LIMIT || !is_digit(next[1]))
			break;

		bool hit = next[1] != '0';

		for (next += 2; *next != '\n' && is_digit(*next); next++)
			hit |= *next != '0';
		if (*next != '\n' && (*next != '\r' || *++next != '\n'))
			break;
		lcov->lines[count] = line;
		count += hit;
		taken++;
		at = next + 1;
	}
	lcov->count = count;
	*line_number += taken;
	return at;
}

/* Any other DA line: with a checksum, or a count that is negative or has an exponent. */
static int read_hit(struct lcov_state *lcov, char *value, struct error *err)
{
	char *comma = strchr(value, ','), *checksum = comma ? strchr(comma + 1, ',') : NULL;
	const char *at = scan_space(value);
	uint32_t line;
	bool hit;

	if (lcov->path == NO_INDEX)
		return fail(err, ERR_FORMAT, "DA comes before its SF line; " WRITE_AGAIN);
	if (!comma || !scan_number(&line, &at) || scan_space(at) != comma)
		return fail(err, ERR_FORMAT,
			    "expected DA:LINE,COUNT but found DA:%.40s; " WRITE_AGAIN, value);
	if (checksum)
		*checksum = '\0';
	if (hits_parse(&hit, comma + 1, err) < 0)
		return -1;
	if (!hit || line == 0)
		return 0;
	if (lcov->count == BATCH_LINES && flush(lcov, err) < 0)
		return -1;
	lcov->lines[lcov->count++] = line;
	return line > LINE_LIMIT || lcov->count == BATCH_LINES ? flush(lcov, err) : 0;
}

static void choose_test(struct lcov_state *lcov, const char *name)
{
	struct test_alias named = { .kind = ALIAS_COVERAGE, .scope = "", .name = name };

	lcov->test = report_owner(lcov->report, *name ? &named : NULL, lcov->options);
	lcov->test_chosen = true;
}

static int open_section(struct lcov_state *lcov, const char *path, struct error *err)
{
	if (lcov->path != NO_INDEX)
		return fail(err, ERR_FORMAT,
			    "the section for %.500s has no end_of_record; " WRITE_AGAIN,
			    lcov->report->paths.items[lcov->path]);
	if (!*path)
		return fail(err, ERR_FORMAT, "SF names no file; " WRITE_AGAIN);
	if (!lcov->test_chosen)
		choose_test(lcov, "");
	lcov->path = report_path(lcov->report, path);
	return 0;
}

/* Anything else could hide a record, as a byte-order mark does where files were joined. */
static bool is_record_or_comment(const char *line)
{
	size_t tag_length = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

	return !*line || *line == '#' || (tag_length && line[tag_length] == ':');
}

static int read_line(struct lcov_state *lcov, char *line, size_t length, struct error *err)
{
	if (memchr(line, '\0', length))
		return fail(err, ERR_FORMAT, "the line holds NUL bytes; " WRITE_AGAIN);
	line = text_trim_end(line, length);
	line += strspn(line, " \t");
	lcov->after_section = strcmp(line, "end_of_record") == 0;
	if (!lcov->after_section && !is_record_or_comment(line))
		return fail(err, ERR_FORMAT,
			    "'%.40s' is not an LCOV record; if files were joined, import them "
			    "as they were, or else " WRITE_AGAIN,
			    line);
	if (text_starts_with(line, "DA:"))
		return read_hit(lcov, line + 3, err);
	if (text_starts_with(line, "SF:"))
		return open_section(lcov, scan_space(line + 3), err);

	const char *name = text_after(line, "TN:");

	if ((name || lcov->after_section) && lcov->path != NO_INDEX && flush(lcov, err) < 0)
		return -1;
	if (name)
		choose_test(lcov, scan_space(name));
	if (lcov->after_section)
		lcov->path = NO_INDEX;
	return report_check_size(lcov->report, err);
}

static int cut_off(struct error *err)
{
	return fail(err, ERR_FORMAT, "the last end_of_record is missing: " CUT_OFF);
}

static int lcov_read(struct report *report, struct source *in, const struct read_options *options,
		     struct error *err)
{
	struct lcov_state lcov = { .report = report, .options = options, .path = NO_INDEX };
	char *at, *end;
	int more;

	while ((more = source_block(in, &at, &end, err)) > 0) {
		while (at < end) {
			if (lcov.path != NO_INDEX &&
			    (at = take_plain_hits(&lcov, at, end, &in->line)) == end)
				break;

			size_t length = (size_t)((char *)memchr(at, '\n', (size_t)(end - at)) - at);

			in->line++;
			if (read_line(&lcov, at, length, err) < 0)
				return in->lacks_last_line_end ? cut_off(err) : -1;
			at += length + 1;
		}
	}
	if (more == 0 &&
	    (lcov.path != NO_INDEX || (in->lacks_last_line_end && !lcov.after_section)))
		return cut_off(err);
	return more;
}

const struct reader lcov_reader = {
	.name = "lcov",
	.summary = "LCOV tracefile",
	.has_coverage = true,
	.recognizes = lcov_recognizes,
	.read = lcov_read,
};
