/* coverage.py's JSON report. */
#include "config.h"

#include "contexts.h"
#include "json.h"

struct coveragepy_json_state {
	struct report *report;
	const struct source *in;
	const struct read_options *options;
};

static bool recognizes(const char *head, size_t length)
{
	(void)length;
	return document_mentions(head, "executed_lines") ||
	       document_mentions(head, "show_contexts");
}

static void gather_labels(struct names *labels, json_t *files)
{
	const char *path, *line;
	json_t *file, *list, *label;
	size_t i;

	json_object_foreach (files, path, file) {
		json_t *by_line = json_object_get(file, "contexts");

		json_object_foreach (by_line, line, list) {
			json_array_foreach (list, i, label) {
				if (json_is_string(label))
					names_add(labels, json_string_value(label));
			}
		}
	}
}

static int read_contexts(struct coveragepy_contexts *contexts, uint32_t path, json_t *by_line,
			 struct error *err)
{
	const char *key;
	json_t *list, *label;
	size_t i;

	json_object_foreach (by_line, key, list) {
		const char *at = key;
		uint32_t line;

		if (!scan_number(&line, &at) || *at || !json_is_array(list))
			return fail(err, ERR_FORMAT,
				    "\"%.40s\" is not a line with contexts; " WRITE_AGAIN, key);
		json_array_foreach (list, i, label) {
			if (!json_is_string(label))
				return fail(err, ERR_FORMAT,
					    "a context is not a string; " WRITE_AGAIN);
			if (contexts_add_lines(
				    contexts,
				    names_find(&contexts->labels, json_string_value(label)), path,
				    &line, line > 0, err) < 0)
				return -1;
		}
	}
	return 0;
}

static int read_file(struct coveragepy_contexts *contexts, const char *name, json_t *file,
		     struct error *err)
{
	uint32_t path = report_path(contexts->report, name);
	json_t *by_line = json_object_get(file, "contexts"), *lines, *line;
	size_t i;

	if (json_object_size(by_line))
		return read_contexts(contexts, path, by_line, err);
	if (member_require(&lines, file, "executed_lines", JSON_ARRAY, err) < 0)
		return -1;
	json_array_foreach (lines, i, line) {
		if (report_add_json_line(contexts->report, contexts->unlabelled, path, line, err) <
		    0)
			return -1;
	}
	return 0;
}

static int read_document(void *data, json_t *document, struct error *err)
{
	const struct coveragepy_json_state *reading = data;
	struct coveragepy_contexts contexts = { .report = reading->report };
	const char *name;
	json_t *files, *file;
	int rc = 0;

	if (member_require(&files, document, "files", JSON_OBJECT, err) < 0)
		return -1;
	gather_labels(&contexts.labels, files);
	contexts_resolve(&contexts, reading->options);
	json_object_foreach (files, name, file) {
		if (read_file(&contexts, name, file, err) < 0) {
			rc = fail_within(err, "files[\"%.500s\"]", name);
			break;
		}
	}
	contexts_check(&contexts, reading->in);
	contexts_release(&contexts);
	return rc;
}

static int read_report(struct report *report, struct source *in, const struct read_options *options,
		       struct error *err)
{
	return documents_read(in, read_document,
			      &(struct coveragepy_json_state){ report, in, options }, err);
}

const struct reader coveragepy_json_reader = {
	.name = "coveragepy-json",
	.summary = "coverage.py's JSON report",
	.has_coverage = true,
	.recognizes = recognizes,
	.read = read_report,
};
