/* Go's coverage profile. Its paths are import paths. */
#include "config.h"

#include "reading.h"

#include <string.h>

static bool go_cover_recognizes(const char *head, size_t length)
{
	(void)length;
	head = scan_space(head);
	return text_starts_with(head, "mode: set") || text_starts_with(head, "mode: count") ||
	       text_starts_with(head, "mode: atomic");
}

static bool take_position(uint32_t *line, const char **text, char follower)
{
	uint32_t column;

	return scan_number(line, text) && scan_byte(text, '.') && scan_number(&column, text) &&
	       scan_byte(text, follower);
}

static int read_block(struct report *report, uint32_t test, char *line, struct error *err)
{
	char *colon = strrchr(line, ':');
	const char *at = colon ? colon + 1 : "";
	uint32_t first, last, statements, count;

	if (!colon || !take_position(&first, &at, ',') || !take_position(&last, &at, ' ') ||
	    !scan_number(&statements, &at) || !scan_byte(&at, ' ') || !scan_number(&count, &at) ||
	    *at)
		return fail(err, ERR_FORMAT,
			    "expected FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT; " WRITE_AGAIN);
	*colon = '\0';

	uint32_t path = report_path(report, line);

	return count ? report_add_range(report, test, path, first, last, err)
		     : report_check_size(report, err);
}

static int go_cover_read(struct report *report, struct source *in,
			 const struct read_options *options, struct error *err)
{
	uint32_t test = report_owner(report, NULL, options);
	char *line;
	int more;

	/* Profiles joined end to end repeat the mode. */
	while ((more = source_line(in, &line, err)) > 0)
		if (*line && !text_starts_with(line, "mode: ") &&
		    read_block(report, test, line, err) < 0)
			return in->lacks_last_line_end ? fail(err, ERR_FORMAT, CUT_OFF) : -1;
	return more;
}

const struct reader go_cover_reader = {
	.name = "go-cover",
	.summary = "Go coverage profile",
	.has_coverage = true,
	.recognizes = go_cover_recognizes,
	.read = go_cover_read,
};
