/* automake's .trs files, which are named after their tests. */
#include "config.h"

#include "reading.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool trs_recognizes(const char *head, size_t length)
{
	(void)length;
	return *scan_space(head) == ':' &&
	       (strstr(head, ":test-result:") || strstr(head, ":global-test-result:"));
}

static int read_verdicts(struct buffer *verdicts, struct source *in, struct error *err)
{
	static const struct verdict_word words[] = {
		{ "PASS", VERDICT_PASS },
		{ "FAIL", VERDICT_FAIL },
		{ "XPASS", VERDICT_FAIL },
		{ "ERROR", VERDICT_FAIL },
		{ "SKIP", VERDICT_SKIP },
		{ "XFAIL", VERDICT_SKIP },
		{ 0 },
	};
	char *line;
	int more;

	while ((more = source_line(in, &line, err)) > 0) {
		const char *value = text_after(scan_space(line), ":test-result:");
		uint8_t verdict;

		if (!value)
			continue;

		/* A driver may add a remark after the result. */
		char *word = line + (scan_space(value) - line);

		word[strcspn(word, " \t")] = '\0';
		if (!verdict_find(&verdict, words, word))
			return fail(err, ERR_FORMAT,
				    "the result '%.40s' is not known; run the test again", word);
		buffer_putc(verdicts, (char)verdict);
	}
	if (more == 0 && verdicts->length == 0)
		return fail(err, ERR_FORMAT, "there is no :test-result: line: " CUT_OFF);
	return more;
}

static int trs_read(struct report *report, struct source *in, const struct read_options *options,
		    struct error *err)
{
	struct buffer verdicts = { 0 };
	char *stem = source_stem(in), number[24];
	int rc = read_verdicts(&verdicts, in, err);

	for (size_t i = 0; rc == 0 && i < verdicts.length; i++) {
		struct test_alias alias = { ALIAS_RUNNER, "", stem };

		snprintf(number, sizeof number, "%zu", i + 1);
		if (options->test)
			alias = *options->test;
		else if (verdicts.length > 1)
			alias = (struct test_alias){ ALIAS_RESULT, stem, number };
		report_add_result(
			report, alias,
			(struct test_run){ .verdict = (uint8_t)verdicts.data[i], .seconds = NAN });
		rc = report_check_size(report, err);
	}
	buffer_release(&verdicts);
	free(stem);
	return rc;
}

const struct reader trs_reader = {
	.name = "trs",
	.summary = "automake's test results",
	.has_results = true,
	.recognizes = trs_recognizes,
	.read = trs_read,
};
