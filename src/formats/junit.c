/* JUnit XML, in the dialects of many runners. */
#include "config.h"

#include "xml.h"

#include <math.h>
#include <string.h>
#include <strings.h>

struct junit_case {
	bool failed, skipped, flaky;
	double seconds;
};

struct junit_state {
	struct report *report;
	const struct source *in;
	const struct read_options *options;
	/* The names of the open suites, joined by " > ", and where each of them starts. */
	struct buffer suites;
	size_t suite_starts[NESTING_LIMIT + 1], suite_depth;
	size_t depth_in_case;
	struct buffer scope, name, file, suite_file;
	struct junit_case current;
	struct index_map file_of_test; /* as the report's, for absolute paths */
	bool warned_of_comma, warned_of_time;
};

static const char suite_joint[] = " > ";

static bool junit_recognizes(const char *head, size_t length)
{
	(void)length;
	return xml_root_is(head, "testsuites") || xml_root_is(head, "testsuite");
}

static bool is(const char *text, const char *word)
{
	return strcasecmp(text, word) == 0;
}

static double unknown_seconds(struct junit_state *junit, const char *text)
{
	if (*text && !junit->warned_of_time) {
		junit->warned_of_time = true;
		report_warn(junit->report, junit->in,
			    "time=\"%.40s\" is not a number of seconds, and was left out", text);
	}
	return NAN;
}

/* With a point, commas group thousands. A lone comma is the decimal mark. */
static double parse_seconds(struct junit_state *junit, const char *text)
{
	const char *comma = strchr(text, ',');
	bool decimal_comma = comma && !strchr(text, '.');
	char plain[64];
	size_t length = 0;
	double seconds;

	if (strlen(text) >= sizeof plain)
		return unknown_seconds(junit, text);
	for (const char *at = text; *at; at++)
		if (*at != ',')
			plain[length++] = *at;
		else if (decimal_comma)
			plain[length++] = '.';
	if (!number_parse(&seconds, text_trim_end(plain, length)))
		return unknown_seconds(junit, text);
	if (seconds < 0) /* some tools' way to say that they do not know */
		return NAN;
	if (decimal_comma && strlen(comma) == 4 && seconds >= 1 && !junit->warned_of_comma) {
		junit->warned_of_comma = true;
		report_warn(junit->report, junit->in,
			    "time=\"%s\" is ambiguous, and was read as %g seconds", text, seconds);
	}
	return seconds;
}

static const char *innermost_suite(const struct junit_state *junit)
{
	size_t start = junit->suite_depth ? junit->suite_starts[junit->suite_depth - 1] : 0;
	const char *name = buffer_text(&junit->suites) + start;

	return start && *name ? name + strlen(suite_joint) : name;
}

static void open_suite(struct junit_state *junit, const char *name)
{
	junit->suite_starts[junit->suite_depth++] = junit->suites.length;
	if (junit->suites.length && *name)
		buffer_puts(&junit->suites, suite_joint);
	buffer_puts(&junit->suites, name);
}

static bool has_attribute(const char **attributes, const char *name)
{
	while (*attributes && strcmp(*attributes, name) != 0)
		attributes += 2;
	return *attributes;
}

static const char *scope_of(const struct junit_state *junit, const char **attributes)
{
	const char *class = xml_attribute(attributes, "classname");

	if (!has_attribute(attributes, "classname"))
		return innermost_suite(junit);
	if (strcmp(class, xml_attribute(attributes, "name")) == 0)
		return "";
	/* Node calls every class "test". So does pytest for test.py, in its suite "pytest". */
	if (strcmp(class, "test") == 0 && strcmp(innermost_suite(junit), "pytest") != 0)
		return buffer_text(&junit->suites);
	return class;
}

static void set_text(struct buffer *buffer, const char *text)
{
	text = scan_space(text);
	buffer->length = 0;
	buffer_puts(buffer, text);
	text_trim_end(buffer->data, buffer->length);
}

static void open_case(struct junit_state *junit, const char **attributes)
{
	const char *status = xml_attribute(attributes, "status");

	set_text(&junit->scope, scope_of(junit, attributes));
	set_text(&junit->name, xml_attribute(attributes, "name"));
	set_text(&junit->file, has_attribute(attributes, "file") ? xml_attribute(attributes, "file")
								 : buffer_text(&junit->suite_file));
	junit->current = (struct junit_case){
		.failed = is(status, "fail") || is(status, "failed"),
		.skipped = is(status, "disabled") || is(status, "notrun") || is(status, "skipped"),
		.seconds = parse_seconds(junit, xml_attribute(attributes, "time")),
	};
}

static void read_outcome(struct junit_case *test, const char *element, const char **attributes)
{
	if (is(element, "failure") || is(element, "error")) {
		test->failed = true;
	} else if (is(element, "flakyFailure") || is(element, "flakyError")) {
		test->flaky = true;
	} else if (is(element, "skipped")) {
		/* CTest calls these skipped, though they fail its run. */
		const char *why = xml_attribute(attributes, "message");

		test->skipped = !is(why, "Unable to find executable") &&
				!is(why, "Required Files Missing") &&
				!is(why, "Fixture dependency failed");
		test->failed |= !test->skipped;
	}
}

static struct test_alias alias_in_file(struct test_alias alias, const char *file,
				       struct arena *arena)
{
	return (struct test_alias){
		ALIAS_RESULT, arena_strdup(arena, file),
		*alias.scope ? arena_format(arena, "%s > %s", alias.scope, alias.name) : alias.name
	};
}

/*
 * Where one title turns out to be in two files, both tests get their file as their class. Absolute
 * paths are compared only within a report, since two machines write one file in two ways.
 */
static struct test_alias tell_apart(struct junit_state *junit, struct test_alias alias)
{
	struct report *report = junit->report;
	char *file = junit->file.data;

	for (char *at = file; (at = strchr(at, '\\'));)
		*at = '/';
	while (text_starts_with(file, "./"))
		file += strlen("./");

	bool is_absolute = *file == '/' || (*file && file[1] == ':');
	uint32_t test = report_test(report, alias), own = names_add(&report->test_files, file);
	uint32_t *first =
		index_map_slot(is_absolute ? &junit->file_of_test : &report->file_of_test, test);

	if (*first == NO_INDEX)
		*first = own;
	if (*first == own)
		return alias;
	if (strcmp(report->tests.items[test].scope, alias.scope) == 0)
		report->tests.items[test] =
			alias_in_file(report->tests.items[test], report->test_files.items[*first],
				      &report->arena);
	return alias_in_file(alias, file, &report->arena);
}

static int add_case(struct junit_state *junit, const char *scope, const char *name,
		    struct junit_case test, struct error *err)
{
	struct test_alias alias = { ALIAS_RESULT, *name ? scope : "", *name ? name : scope };
	enum verdict verdict = test.failed ? VERDICT_FAIL : VERDICT_PASS;

	if (!*name && junit->options->test)
		alias = *junit->options->test;
	if (!*alias.name)
		return fail(err, ERR_FORMAT, "a result has no name; give it one with --test");
	if (*name && *buffer_text(&junit->file))
		alias = tell_apart(junit, alias);
	report_add_result(junit->report, alias,
			  (struct test_run){ .verdict = test.skipped ? VERDICT_SKIP : verdict,
					     .flaky = test.flaky,
					     .seconds = test.seconds });
	return report_check_size(junit->report, err);
}

static int on_open(void *data, const char *element, const char **attributes, struct error *err)
{
	struct junit_state *junit = data;
	struct report *report = junit->report;

	if (junit->depth_in_case) {
		if (junit->depth_in_case++ == 1)
			read_outcome(&junit->current, element, attributes);
	} else if (is(element, "testcase")) {
		junit->depth_in_case = 1;
		open_case(junit, attributes);
	} else if (is(element, "error") && *innermost_suite(junit)) {
		/* The suite failed before any of its tests could. */
		return add_case(junit, innermost_suite(junit), "",
				(struct junit_case){ .failed = true, .seconds = NAN }, err);
	} else if (is(element, "testsuite") || is(element, "testsuites")) {
		double started = time_parse(xml_attribute(attributes, "timestamp"));

		/* The first day of 1970 is a clock that was never read. */
		report_date_cycle(report, report_cycle(report, NULL),
				  started > 86400 ? started : NAN);
		set_text(&junit->suite_file, xml_attribute(attributes, "file"));
		if (is(element, "testsuite"))
			open_suite(junit, xml_attribute(attributes, "name"));
	}
	return report_check_enclosing(junit->suites.length, err);
}

static int on_close(void *data, const char *element, struct error *err)
{
	struct junit_state *junit = data;

	if (junit->depth_in_case) {
		if (--junit->depth_in_case == 0)
			return add_case(junit, junit->scope.data, junit->name.data, junit->current,
					err);
	} else if (is(element, "testsuite")) {
		buffer_truncate(&junit->suites, junit->suite_starts[--junit->suite_depth]);
	}
	return 0;
}

static int junit_read(struct report *report, struct source *in, const struct read_options *options,
		      struct error *err)
{
	static const struct xml_handlers handlers = { .open = on_open, .close = on_close };
	struct junit_state junit = { .report = report, .in = in, .options = options };
	int rc = xml_read(in, &handlers, &junit, err);

	buffer_release(&junit.suites);
	buffer_release(&junit.scope);
	buffer_release(&junit.name);
	buffer_release(&junit.file);
	index_map_release(&junit.file_of_test);
	buffer_release(&junit.suite_file);
	return rc;
}

const struct reader junit_reader = {
	.name = "junit",
	.summary = "JUnit XML",
	.has_results = true,
	.recognizes = junit_recognizes,
	.read = junit_read,
};
