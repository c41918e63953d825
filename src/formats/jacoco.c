/* JaCoCo's XML report. Its paths are a package and a file name. */
#include "config.h"

#include "xml.h"

#include <string.h>

struct jacoco_state {
	struct report *report;
	uint32_t test, path; /* path is NO_INDEX outside a sourcefile */
	struct buffer package;
};

static bool jacoco_recognizes(const char *head, size_t length)
{
	(void)length;
	return xml_root_is(head, "report") &&
	       (strstr(head, "//JACOCO//") || strstr(head, "<sessioninfo") ||
		strstr(head, "<sourcefile") || strstr(head, " sourcefilename="));
}

static int read_line(struct jacoco_state *jacoco, const char **attributes, struct error *err)
{
	struct report *report = jacoco->report;
	struct line_hits *hits = &report->hits.items[jacoco->path];
	size_t old_room = hits->instructions.capacity;
	uint32_t line, covered, missed = 0;

	if (xml_number(&line, attributes, "nr", err) < 0 ||
	    xml_number(&covered, attributes, "ci", err) < 0 ||
	    (*xml_attribute(attributes, "mi") && xml_number(&missed, attributes, "mi", err) < 0))
		return -1;
	if (covered == 0 || line == 0)
		return 0;
	if (report_add_lines(report, jacoco->test, jacoco->path, &line, 1, err) < 0)
		return -1;
	/* All of the line's instructions, so that its weight is the same for every test. */
	line_hits_weigh(hits, line, (uint32_t)MIN((uint64_t)covered + missed, UINT32_MAX));
	report->held_bytes +=
		(hits->instructions.capacity - old_room) * sizeof *hits->instructions.items;
	return 0;
}

static int on_open(void *data, const char *element, const char **attributes, struct error *err)
{
	struct jacoco_state *jacoco = data;

	if (strcmp(element, "line") == 0 && jacoco->path != NO_INDEX)
		return read_line(jacoco, attributes, err);
	if (strcmp(element, "package") == 0)
		buffer_puts(&jacoco->package, xml_attribute(attributes, "name"));
	if (strcmp(element, "sourcefile") == 0)
		return report_path_in(&jacoco->path, jacoco->report, buffer_text(&jacoco->package),
				      xml_attribute(attributes, "name"), err);
	return 0;
}

static int on_close(void *data, const char *element, struct error *err)
{
	struct jacoco_state *jacoco = data;

	(void)err;
	if (strcmp(element, "package") == 0)
		buffer_truncate(&jacoco->package, 0);
	else if (strcmp(element, "sourcefile") == 0)
		jacoco->path = NO_INDEX;
	return 0;
}

static int jacoco_read(struct report *report, struct source *in, const struct read_options *options,
		       struct error *err)
{
	static const struct xml_handlers handlers = { .open = on_open, .close = on_close };
	struct jacoco_state jacoco = { .report = report,
				       .test = report_owner(report, NULL, options),
				       .path = NO_INDEX };
	int rc = xml_read(in, &handlers, &jacoco, err);

	buffer_release(&jacoco.package);
	return rc;
}

const struct reader jacoco_reader = {
	.name = "jacoco",
	.summary = "JaCoCo XML",
	.has_coverage = true,
	.recognizes = jacoco_recognizes,
	.read = jacoco_read,
};
