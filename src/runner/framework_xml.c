/* The XML of Catch2 and doctest: lists of cases, and reports, which are read as they are written.
 */
#include "config.h"

#include "framework.h"

#include <expat.h>
#include <math.h>
#include <string.h>

struct xml_list {
	struct words *names;
	struct arena *arena;
	struct buffer text;
};

struct xml_report {
	struct case_run *run;
	XML_Parser parser;
};

static const char *attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (strcmp(*attributes, name) == 0)
			return attributes[1];
	return "";
}

static bool is(const char *text, const char *word)
{
	return strcmp(text, word) == 0;
}

static XML_Parser parser_new(void *data)
{
	XML_Parser parser = XML_ParserCreate(NULL);

	if (!parser)
		memory_exhausted();
	XML_SetUserData(parser, data);
	return parser;
}

/* doctest gives the name as an attribute, and Catch2 as an element. */
static void open_in_list(void *data, const char *element, const char **attributes)
{
	struct xml_list *list = data;
	const char *name = attribute(attributes, "name");

	buffer_truncate(&list->text, 0);
	if (is(element, "TestCase") && *name)
		WORDS_ADD(list->names, list->arena, arena_strdup(list->arena, name));
}

static void close_in_list(void *data, const char *element)
{
	struct xml_list *list = data;

	if (is(element, "Name"))
		WORDS_ADD(list->names, list->arena,
			  arena_strdup(list->arena, buffer_text(&list->text)));
}

static void text_in_list(void *data, const char *text, int length)
{
	buffer_add(&((struct xml_list *)data)->text, text, (size_t)length);
}

void framework_xml_list(struct words *names, char *listing, const struct program *program,
			struct arena *arena)
{
	struct xml_list list = { .names = names, .arena = arena };
	XML_Parser parser = parser_new(&list);

	(void)program;
	XML_SetElementHandler(parser, open_in_list, close_in_list);
	XML_SetCharacterDataHandler(parser, text_in_list);
	if (XML_Parse(parser, listing, (int)strlen(listing), true) != XML_STATUS_OK)
		*names = (struct words){ 0 };
	XML_ParserFree(parser);
	buffer_release(&list.text);
}

static double seconds_of(const char *text)
{
	double seconds;

	return number_parse(&seconds, text) ? seconds : NAN;
}

static enum verdict catch2_verdict(const char **attributes)
{
	const char *skips = attribute(attributes, "skips");

	if (!is(attribute(attributes, "success"), "true"))
		return VERDICT_FAIL;
	return *skips && !is(skips, "0") ? VERDICT_SKIP : VERDICT_PASS;
}

/* Before version 2.4.7 there is only the count of failed assertions. */
static enum verdict doctest_verdict(const char **attributes)
{
	const char *success = attribute(attributes, "test_case_success");
	bool has_passed =
		*success ? is(success, "true") : is(attribute(attributes, "failures"), "0");

	return has_passed ? VERDICT_PASS : VERDICT_FAIL;
}

static void open_in_report(void *data, const char *element, const char **attributes)
{
	struct case_run *run = ((struct xml_report *)data)->run;
	const char *file = attribute(attributes, "filename");

	if (is(element, "TestCase")) {
		if (!is(attribute(attributes, "skipped"), "true"))
			case_started(run, attribute(attributes, "name"));
	} else if (is(element, "OverallResult")) {
		case_ended(run, catch2_verdict(attributes),
			   seconds_of(attribute(attributes, "durationInSeconds")));
	} else if (is(element, "OverallResultsAsserts") && run->is_in_case) {
		case_ended(run, doctest_verdict(attributes),
			   seconds_of(attribute(attributes, "duration")));
	} else if (*file) {
		const char *place = arena_format(
			&run->slot->arena, "%s:%s: %s %s%s\n", file, attribute(attributes, "line"),
			element, attribute(attributes, "type"), attribute(attributes, "name"));

		case_printed(run, place, strlen(place));
	}
}

/* Leaves out the lines that only indent the elements. */
static void text_in_report(void *data, const char *text, int length)
{
	struct case_run *run = ((struct xml_report *)data)->run;
	const struct buffer *output = &run->slot->process.output;
	bool is_at_line_start = !output->length || output->data[output->length - 1] == '\n';
	int blanks = 0;

	while (is_at_line_start && blanks < length && strchr(" \n", text[blanks]))
		blanks++;
	case_printed(run, text + blanks, (size_t)(length - blanks));
}

/* After XML that is not well-formed no case ends, so the one under way counts as crashed. */
static int take_line(struct slot *slot, char *line, void *data, struct error *err)
{
	const struct xml_report *report = data;

	(void)slot, (void)err;
	XML_Parse(report->parser, line, (int)strlen(line), false);
	XML_Parse(report->parser, "\n", 1, false);
	return 0;
}

int framework_xml_run(struct case_run *run, struct process_spec *spec, struct error *err)
{
	struct xml_report report = { .run = run };
	struct event_stream stream = { .take_line = take_line, .data = &report };

	report.parser = parser_new(&report);
	XML_SetStartElementHandler(report.parser, open_in_report);
	XML_SetCharacterDataHandler(report.parser, text_in_report);

	int rc = case_run_stream(run, spec, &stream, err);

	XML_ParserFree(report.parser);
	return rc;
}
