/* The Test Anything Protocol. Each point that has no subtests is a result. */
#include "config.h"

#include "reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SUBTEST_INDENT = 4 };

/* Subtests come before their parent, so names are put together at the end. */
struct tap_point {
	const char *name;
	size_t depth;
	uint32_t parent;
	bool has_subtests, has_failed_subtest;
	struct test_run run;
};

struct tap_state {
	struct report *report;
	struct arena arena;
	VEC(struct tap_point) points;
	VEC(uint32_t) orphans; /* the points whose parent is yet to come */
	bool has_plan, bailed_out, after_point, in_yaml;
	size_t yaml_indent;
	uint64_t planned, seen; /* at the top level, over all plans */
};

/* What follows "ok" or "not ok"; NULL if the line is no point. */
static const char *after_status(const char *line)
{
	const char *rest = text_after(line, text_starts_with(line, "not ") ? "not ok" : "ok");

	return rest && strchr(" \r\n", *rest) ? rest : NULL;
}

static bool read_plan(uint32_t *count, const char *line)
{
	const char *at = text_after(line, "1..");

	return at && scan_number(count, &at) && strchr(" #\r\n", *at);
}

static bool tap_recognizes(const char *head, size_t length)
{
	uint32_t count;

	(void)length;
	head = scan_comments(head);

	/* Go's plain output also starts with "ok", but then has more spaces and a package. */
	const char *rest = after_status(head);

	return (rest && !text_starts_with(rest, "  ")) || read_plan(&count, head) ||
	       text_starts_with(head, "TAP version ") || text_starts_with(head, "Bail out!");
}

static bool is_directive(const char *text)
{
	text = scan_space(text);
	return strncasecmp(text, "skip", 4) == 0 || strncasecmp(text, "todo", 4) == 0 ||
	       text_starts_with(text, "time=");
}

/* Copies the description without its escapes, and returns the directive, or "". */
static const char *read_description(char *out, const char *text)
{
	size_t length = 0;

	for (; *text && !(*text == '#' && is_directive(text + 1)); text++) {
		if (*text == '\\' && (text[1] == '#' || text[1] == '\\'))
			text++;
		out[length++] = *text;
	}
	text_trim_end(out, length);
	return *text ? scan_space(text + 1) : text;
}

/* Takes the deeper points that wait before it as its subtests. */
static void adopt(struct tap_state *tap, struct tap_point *point)
{
	for (; tap->orphans.count; tap->orphans.count--) {
		struct tap_point *child =
			&tap->points.items[tap->orphans.items[tap->orphans.count - 1]];

		if (child->depth <= point->depth)
			break;
		child->parent = (uint32_t)tap->points.count;
		point->has_subtests = true;
		point->has_failed_subtest |= child->run.verdict == VERDICT_FAIL;
	}
	if (point->depth)
		VEC_PUSH(tap->orphans, (uint32_t)tap->points.count);
}

static void read_point(struct tap_state *tap, const char *line, size_t depth)
{
	const char *at = scan_space(after_status(line));
	char *name = arena_array(&tap->arena, strlen(at) + 1, 1);
	struct tap_point point = { .name = name, .depth = depth, .parent = NO_INDEX };
	uint32_t number;

	tap->seen += depth == 0;
	if (!scan_number(&number, &at))
		number = (uint32_t)(depth ? tap->points.count + 1 : tap->seen);
	at = scan_space(at);
	if (at[0] == '-' && (at[1] == ' ' || !at[1]))
		at = scan_space(at + 1);

	const char *directive = read_description(name, at), *time = text_after(directive, "time=");

	point.run.verdict = *line == 'o' ? VERDICT_PASS : VERDICT_FAIL;
	if (*directive && !time)
		point.run.verdict = VERDICT_SKIP;
	if (!time || !duration_parse(&point.run.seconds, time))
		point.run.seconds = NAN;
	if (!*name)
		point.name = arena_format(&tap->arena, "%u", number);
	adopt(tap, &point);
	VEC_PUSH(tap->points, point);
	tap->report->held_bytes += sizeof point + strlen(line);
}

static void read_yaml(struct tap_state *tap, const char *line)
{
	const char *value = text_after(line, "duration_ms:");
	double duration_ms;

	if (value && number_parse(&duration_ms, value) && duration_ms >= 0)
		tap->points.items[tap->points.count - 1].run.seconds = duration_ms / 1000;
	tap->in_yaml = strcmp(line, "...") != 0;
}

static int read_line(struct tap_state *tap, const char *line, struct error *err)
{
	size_t indent = strspn(line, " ");
	bool after_point = tap->after_point;
	uint32_t count;

	line += indent;
	if (!*line)
		return 0;
	if (tap->in_yaml && indent >= tap->yaml_indent) {
		if (indent == tap->yaml_indent)
			read_yaml(tap, line);
		return 0;
	}
	tap->in_yaml = after_point && indent && strcmp(line, "---") == 0;
	tap->yaml_indent = indent;
	tap->after_point = after_status(line) && indent % SUBTEST_INDENT == 0;
	if (tap->after_point && indent / SUBTEST_INDENT > NESTING_LIMIT)
		return fail(err, ERR_FORMAT,
			    "subtests nest deeper than the limit of %d; " WRITE_AGAIN,
			    NESTING_LIMIT);
	if (tap->after_point) {
		read_point(tap, line, indent / SUBTEST_INDENT);
	} else if (indent == 0 && read_plan(&count, line)) {
		tap->has_plan = true;
		tap->planned += count;
	}
	tap->bailed_out |= text_starts_with(line, "Bail out!");
	return report_check_size(tap->report, err);
}

static void put_name(struct buffer *out, const struct tap_state *tap, const struct tap_point *point)
{
	if (point->parent != NO_INDEX) {
		put_name(out, tap, &tap->points.items[point->parent]);
		buffer_puts(out, " > ");
	}
	buffer_puts(out, point->name);
}

/* A parent is a result of its own only when it fails though none of its subtests did. */
static bool is_result(const struct tap_point *point)
{
	return !point->has_subtests ||
	       (point->run.verdict == VERDICT_FAIL && !point->has_failed_subtest);
}

static int add_points(const struct tap_state *tap, const char *program, struct error *err)
{
	struct buffer name = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < tap->points.count; i++) {
		const struct tap_point *point = &tap->points.items[i];

		if (!is_result(point))
			continue;
		buffer_truncate(&name, 0);
		put_name(&name, tap, point);
		report_add_result(tap->report,
				  (struct test_alias){ ALIAS_RESULT, program, name.data },
				  point->run);
		if (report_check_enclosing(name.length - strlen(point->name), err) < 0 ||
		    report_check_size(tap->report, err) < 0)
			rc = -1;
	}
	buffer_release(&name);
	return rc;
}

/* The whole stream as one run. */
static struct test_run sum_points(const struct tap_state *tap)
{
	struct test_run sum = { .verdict = VERDICT_SKIP, .seconds = NAN };

	for (size_t i = 0; i < tap->points.count; i++) {
		const struct tap_point *point = &tap->points.items[i];

		if (point->depth)
			continue;
		if (sum.verdict != VERDICT_FAIL && point->run.verdict != VERDICT_SKIP)
			sum.verdict = point->run.verdict;
		if (!isnan(point->run.seconds))
			sum.seconds = fmax(sum.seconds, 0) + point->run.seconds;
	}
	return sum;
}

static int add_results(const struct tap_state *tap, const struct source *in,
		       const struct read_options *options, struct error *err)
{
	bool broken = tap->bailed_out || !tap->has_plan || tap->planned != tap->seen;
	struct test_run whole = sum_points(tap);

	if (broken) {
		whole.verdict = VERDICT_FAIL;
		report_warn(tap->report, in, "the program counts as failed, since %s",
			    tap->bailed_out ? "it bailed out"
					    : "its points do not match a plan; it died, or the "
					      "file is cut off");
	}
	if (options->test) {
		report_add_result(tap->report, *options->test, whole);
		return 0;
	}

	char *program = source_stem(in);
	int rc = add_points(tap, program, err);

	if (broken || tap->points.count == 0)
		report_add_result(tap->report, (struct test_alias){ ALIAS_RESULT, "", program },
				  whole);
	free(program);
	return rc;
}

static int tap_read(struct report *report, struct source *in, const struct read_options *options,
		    struct error *err)
{
	struct tap_state tap = { .report = report };
	char *line;
	int rc;

	while ((rc = source_line(in, &line, err)) > 0 && (rc = read_line(&tap, line, err)) == 0)
		continue;
	if (rc == 0)
		rc = add_results(&tap, in, options, err);
	arena_release(&tap.arena);
	free(tap.points.items);
	free(tap.orphans.items);
	return rc;
}

const struct reader tap_reader = {
	.name = "tap",
	.summary = "Test Anything Protocol",
	.has_results = true,
	.recognizes = tap_recognizes,
	.read = tap_read,
};
