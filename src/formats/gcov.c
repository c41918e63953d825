/* The JSON of GCC's gcov: one document for each object file. */
#include "config.h"

#include "json.h"

#include <string.h>

struct gcov_state {
	struct report *report;
	uint32_t test;
};

/* The order of members is arbitrary, so the version may lie beyond the head. */
static bool gcov_recognizes(const char *head, size_t length)
{
	(void)length;
	return document_mentions(head, "gcc_version") ||
	       document_mentions(head, "unexecuted_block") ||
	       document_mentions(head, "blocks_executed");
}

static int read_file(struct gcov_state *gcov, const char *folder, const json_t *file,
		     struct error *err)
{
	json_t *name, *lines, *line, *count;
	uint32_t path;
	size_t i;

	if (member_require(&name, file, "file", JSON_STRING, err) < 0 ||
	    member_require(&lines, file, "lines", JSON_ARRAY, err) < 0 ||
	    report_path_in(&path, gcov->report, folder, json_string_value(name), err) < 0)
		return -1;
	json_array_foreach (lines, i, line) {
		if (member_require(&count, line, "count", JSON_REAL, err) < 0 ||
		    (json_number_value(count) > 0 &&
		     report_add_json_line(gcov->report, gcov->test, path,
					  json_object_get(line, "line_number"), err) < 0))
			return -1;
	}
	return 0;
}

static int read_document(void *data, json_t *document, struct error *err)
{
	const char *version = member_text(document, "format_version");
	json_t *files, *file;
	size_t i;

	if (*version && strcmp(version, "1") != 0 && strcmp(version, "2") != 0)
		return fail(err, ERR_FORMAT,
			    "gcov's format %.20s is not known, only 1 and 2; convert it with lcov",
			    version);
	if (member_require(&files, document, "files", JSON_ARRAY, err) < 0)
		return -1;
	json_array_foreach (files, i, file) {
		if (read_file(data, member_text(document, "current_working_directory"), file, err) <
		    0)
			return fail_within(err, "files[%zu]", i);
	}
	return 0;
}

static int gcov_read(struct report *report, struct source *in, const struct read_options *options,
		     struct error *err)
{
	struct gcov_state gcov = { report, report_owner(report, NULL, options) };

	return documents_read(in, read_document, &gcov, err);
}

const struct reader gcov_reader = {
	.name = "gcov",
	.summary = "gcov's JSON",
	.has_coverage = true,
	.recognizes = gcov_recognizes,
	.read = gcov_read,
};
