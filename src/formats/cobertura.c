/* Cobertura XML, as gcovr, coverage.py, Istanbul and Coverlet write it. */
#include "config.h"

#include "xml.h"

#include <stdlib.h>
#include <string.h>

struct cobertura_state {
	struct report *report;
	uint32_t test, path; /* path is NO_INDEX outside a class */
	struct buffer source;
	size_t source_count;
	bool in_source, in_methods, has_own_lines;
	VEC(uint32_t) method_lines; /* they count only for a class with no lines of its own */
};

/* Clover's root has the same name. */
static bool cobertura_recognizes(const char *head, size_t length)
{
	(void)length;
	return xml_root_is(head, "coverage") && strstr(head, "<packages");
}

static int read_line(struct cobertura_state *reading, const char **attributes, struct error *err)
{
	uint32_t line;
	bool hit;

	if (xml_number(&line, attributes, "number", err) < 0 ||
	    hits_parse(&hit, xml_attribute(attributes, "hits"), err) < 0)
		return -1;
	reading->has_own_lines |= !reading->in_methods;
	if (!hit || line == 0)
		return 0;
	if (!reading->in_methods)
		return report_add_lines(reading->report, reading->test, reading->path, &line, 1,
					err);
	VEC_PUSH(reading->method_lines, line);
	return 0;
}

static int open_class(struct cobertura_state *reading, const char *filename, struct error *err)
{
	/* With several sources, the report does not say which of them a file is under. */
	const char *folder = reading->source_count == 1 ? buffer_text(&reading->source) : "";

	reading->has_own_lines = false;
	reading->method_lines.count = 0;
	return report_path_in(&reading->path, reading->report, folder, filename, err);
}

static int on_open(void *data, const char *element, const char **attributes, struct error *err)
{
	struct cobertura_state *reading = data;

	if (strcmp(element, "line") == 0 && reading->path != NO_INDEX)
		return read_line(reading, attributes, err);
	if (strcmp(element, "class") == 0)
		return open_class(reading, xml_attribute(attributes, "filename"), err);
	if (strcmp(element, "coverage") == 0) {
		buffer_truncate(&reading->source, 0);
		reading->source_count = 0;
	}
	reading->in_methods |= strcmp(element, "methods") == 0;
	reading->in_source = strcmp(element, "source") == 0;
	reading->source_count += reading->in_source;
	return 0;
}

static int on_close(void *data, const char *element, struct error *err)
{
	struct cobertura_state *reading = data;
	uint32_t path = reading->path;

	if (reading->in_source && reading->source.length)
		buffer_truncate(&reading->source, strlen(text_trim_end(reading->source.data,
								       reading->source.length)));
	reading->in_source = false;
	reading->in_methods &= strcmp(element, "methods") != 0;
	if (strcmp(element, "class") != 0 || path == NO_INDEX)
		return 0;
	reading->path = NO_INDEX;
	return report_add_lines(reading->report, reading->test, path, reading->method_lines.items,
				reading->has_own_lines ? 0 : reading->method_lines.count, err);
}

static void on_text(void *data, const char *piece, size_t length)
{
	struct cobertura_state *reading = data;

	for (size_t i = 0; reading->in_source && i < length; i++)
		if (reading->source.length || !strchr(" \t\n", piece[i]))
			buffer_putc(&reading->source, piece[i]);
}

static int cobertura_read(struct report *report, struct source *in,
			  const struct read_options *options, struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, on_text };
	struct cobertura_state reading = { .report = report,
					   .test = report_owner(report, NULL, options),
					   .path = NO_INDEX };
	int rc = xml_read(in, &handlers, &reading, err);

	buffer_release(&reading.source);
	free(reading.method_lines.items);
	return rc;
}

const struct reader cobertura_reader = {
	.name = "cobertura",
	.summary = "Cobertura XML",
	.has_coverage = true,
	.recognizes = cobertura_recognizes,
	.read = cobertura_read,
};
