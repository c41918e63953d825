/* Teamscale's testwise coverage, which holds each test's lines and its result. */
#include "config.h"

#include "json.h"

#include <string.h>

struct teamscale_state {
	struct report *report;
	const struct read_options *options;
};

static bool teamscale_recognizes(const char *head, size_t length)
{
	(void)length;
	return document_mentions(head, "uniformPath") || document_mentions(head, "coveredLines");
}

/* Such as "1-5,7". */
static int read_ranges(struct report *report, uint32_t test, uint32_t path, const char *ranges,
		       struct error *err)
{
	for (const char *at = scan_space(ranges); *at; at = scan_space(at)) {
		uint32_t first, last;
		bool good = scan_number(&first, &at);

		last = first;
		if (!good || (scan_byte(&at, '-') && !scan_number(&last, &at)) ||
		    (*at && !scan_byte(&at, ',')))
			return fail(err, ERR_FORMAT,
				    "\"%.40s\" is not a list of lines such as 1-5,7; " WRITE_AGAIN,
				    ranges);
		if (report_add_range(report, test, path, first, last, err) < 0)
			return -1;
	}
	return 0;
}

static int read_folder(struct report *report, uint32_t test, const json_t *folder,
		       struct error *err)
{
	const char *prefix = member_text(folder, "path");
	json_t *files, *file, *name, *ranges;
	uint32_t path;
	size_t i;

	if (member_require(&files, folder, "files", JSON_ARRAY, err) < 0)
		return -1;
	json_array_foreach (files, i, file) {
		if (member_require(&name, file, "fileName", JSON_STRING, err) < 0 ||
		    member_require(&ranges, file, "coveredLines", JSON_STRING, err) < 0 ||
		    report_path_in(&path, report, prefix, json_string_value(name), err) < 0 ||
		    read_ranges(report, test, path, json_string_value(ranges), err) < 0)
			return -1;
	}
	return 0;
}

static int read_result(struct report *report, struct test_alias alias, const json_t *test,
		       struct error *err)
{
	static const struct verdict_word words[] = {
		{ "PASSED", VERDICT_PASS },
		{ "FAILURE", VERDICT_FAIL },
		{ "ERROR", VERDICT_FAIL },
		{ "IGNORED", VERDICT_SKIP },
		{ "SKIPPED", VERDICT_SKIP },
		{ "INCONCLUSIVE", VERDICT_SKIP },
		{ 0 },
	};
	const char *result = member_text(test, "result");
	struct test_run run = { 0 };

	if (!*result)
		return 0;
	if (member_seconds(&run.seconds, test, "duration", err) < 0)
		return -1;
	if (!verdict_find(&run.verdict, words, result))
		return fail(err, ERR_FORMAT, "the result \"%.40s\" is not known; " WRITE_AGAIN,
			    result);
	report_add_result(report, alias, run);
	return report_check_size(report, err);
}

/* A uniform path such as a/b/T/m() is the class a.b.T and the name m(), as JUnit XML has them. */
static struct test_alias split_uniform_path(char *path)
{
	char *slash = text_last_byte(path, '/', strcspn(path, "(["));

	if (!slash || !slash[1])
		return (struct test_alias){ ALIAS_RESULT, "", path };
	*slash = '\0';
	for (char *at = path; (at = strchr(at, '/'));)
		*at = '.';
	return (struct test_alias){ ALIAS_RESULT, path, slash + 1 };
}

static int read_test(const struct teamscale_state *reading, const json_t *test, struct error *err)
{
	struct report *report = reading->report;
	const json_t *folders = json_object_get(test, "paths");
	json_t *name;

	if (member_require(&name, test, "uniformPath", JSON_STRING, err) < 0)
		return -1;

	if (!*json_string_value(name))
		return fail(err, ERR_FORMAT, "a test has an empty uniformPath; " WRITE_AGAIN);

	char *path = xstrdup(json_string_value(name));
	struct test_alias alias = split_uniform_path(path);
	int rc = read_result(report, alias, test, err);

	if (json_is_array(folders)) {
		uint32_t owner = report_owner(report, &alias, reading->options);

		for (size_t i = 0; rc == 0 && i < json_array_size(folders); i++)
			rc = read_folder(report, owner, json_array_get(folders, i), err);
	}
	free(path);
	return rc;
}

static int read_document(void *data, json_t *document, struct error *err)
{
	const json_t *version = json_object_get(document, "version");
	json_t *tests, *test;
	size_t i;

	if (version && json_number_value(version) != 1)
		return fail(
			err, ERR_FORMAT,
			"only version 1 of testwise coverage is known; have the agent write that");
	if (member_require(&tests, document, "tests", JSON_ARRAY, err) < 0)
		return -1;
	json_array_foreach (tests, i, test) {
		if (read_test(data, test, err) < 0)
			return fail_within(err, "tests[%zu]", i);
	}
	return 0;
}

static int teamscale_read(struct report *report, struct source *in,
			  const struct read_options *options, struct error *err)
{
	report->names_no_test = false;
	return documents_read(in, read_document, &(struct teamscale_state){ report, options }, err);
}

const struct reader teamscale_reader = {
	.name = "teamscale",
	.summary = "Teamscale testwise coverage",
	.has_coverage = true,
	.has_results = true,
	.recognizes = teamscale_recognizes,
	.read = teamscale_read,
};
