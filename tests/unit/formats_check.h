/* Reads a report and describes it in one line of text, for the tests of the readers. */
#ifndef TESTS_FORMATS_CHECK_H
#define TESTS_FORMATS_CHECK_H

#include "check.h"

#include "sooner/formats.h"

#include <stdio.h>

/* What the last reading gave, and the options of the next. */
static struct buffer outcome;
static struct read_options options;
static char *scratch;

static inline int make_scratch(void **state)
{
	struct error err;

	(void)state;
	return folder_make_temporary(&scratch, &err);
}

static inline int remove_scratch(void **state)
{
	(void)state;
	folder_remove(scratch);
	free(scratch);
	buffer_release(&outcome);
	return 0;
}

/* A runner's name is plain, a coverage label starts with ~, and a result is scope#name. */
static inline void describe_test(const struct report *report, uint32_t test)
{
	if (test == NO_INDEX) {
		buffer_puts(&outcome, "-");
		return;
	}

	const struct test_alias *alias = &report->tests.items[test];
	const char *const marks[] = {
		[ALIAS_RUNNER] = "", [ALIAS_COVERAGE] = "~", [ALIAS_RESULT] = "#"
	};

	buffer_printf(&outcome, "%s%s%s", alias->scope, marks[alias->kind], alias->name);
}

static inline void describe_file(const struct report *report, size_t path)
{
	const struct line_hits *hits = &report->hits.items[path];

	buffer_printf(&outcome, "[%s", report->paths.items[path]);
	for (size_t r = 0; r < hits->rows.count; r++) {
		buffer_puts(&outcome, "; ");
		describe_test(report, hits->rows.items[r].test);
		BITS_EACH (line, hits->rows.items[r].lines, hits->rows.items[r].word_count) {
			buffer_printf(&outcome, " %zu", line);
			if (line < hits->instructions.count)
				buffer_printf(&outcome, "*%u", hits->instructions.items[line]);
		}
	}
	buffer_puts(&outcome, "]");
}

static inline void describe_cycle(const struct report *report, const struct report_cycle *cycle)
{
	static const char *const verdicts[] = { "pass", "fail", "skip" };

	buffer_printf(&outcome, "(%s", cycle->name ? cycle->name : "-");
	if (cycle->commit)
		buffer_printf(&outcome, " %s", cycle->commit);
	if (!isnan(cycle->started))
		buffer_printf(&outcome, " @%.0f", floor(cycle->started));
	for (size_t i = 0; i < cycle->runs.count; i++) {
		struct test_run run = cycle->runs.items[i];

		buffer_puts(&outcome, "; ");
		describe_test(report, run.test);
		buffer_printf(&outcome, " %s", run.flaky ? "flaky" : verdicts[run.verdict]);
		if (!isnan(run.seconds))
			buffer_printf(&outcome, " %.10g", run.seconds);
	}
	buffer_puts(&outcome, ")");
}

/* Gives files in brackets, cycles in parentheses and then warnings; or the error. */
static inline const char *read_path(const char *path)
{
	struct report report = { 0 };
	struct error err;

	buffer_truncate(&outcome, 0);
	if (report_read(&report, NULL, path, &options, &err) < 0) {
		buffer_printf(&outcome, "error: %s", err.text);
	} else {
		report_finish(&report);
		for (size_t p = 0; p < report.paths.count; p++)
			describe_file(&report, p);
		for (size_t c = 0; c < report.cycles.count; c++)
			describe_cycle(&report, &report.cycles.items[c]);
		if (report.names_no_test)
			buffer_puts(&outcome, " unnamed");
		for (size_t w = 0; w < report.warnings.count; w++)
			buffer_printf(&outcome, " warning: %s", report.warnings.items[w]);
	}
	report_release(&report);
	options = (struct read_options){ 0 };
	return buffer_text(&outcome);
}

/* These paths are valid until the next call. */
static inline const char *scratch_file(const void *bytes, size_t length)
{
	static char path[4096];
	struct error err;

	snprintf(path, sizeof path, "%s/report.txt", scratch);
	remove(path);
	assert_int_equal(file_write(path, bytes, length, &err), 0);
	return path;
}

static inline const char *sample_path(const char *name)
{
	static char path[4096];
	char *folder = share_path("../tests/fixtures/formats");

	snprintf(path, sizeof path, "%s/%s", folder, name);
	free(folder);
	return path;
}

static inline const char *read_text(const char *text)
{
	return read_path(scratch_file(text, strlen(text)));
}

static inline const char *read_sample(const char *name)
{
	return read_path(sample_path(name));
}

static inline void check_says(const char *text, const char *part, const char *file, int line)
{
	if (!strstr(text, part)) {
		print_error("\"%s\" is not in: %s\n", part, text);
		_fail(file, line);
	}
}

#define assert_reads(text, wanted) assert_string_equal(read_text(text), wanted)
#define assert_says(text, part) check_says(text, part, __FILE__, __LINE__)

#endif
