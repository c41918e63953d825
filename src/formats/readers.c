/* The table of readers, and the choice among them. */
#include "config.h"

#include "reading.h"

/* The first that recognises a file reads it, so the formats with the least structure come last. */
const struct reader *const reader_table[] = {
	&coveragepy_reader, &junit_reader,   &jacoco_reader,	      &cobertura_reader,
	&lcov_reader,	    &pit_reader,     &stryker_reader,	      &go_cover_reader,
	&trs_reader,	    &tap_reader,     &coveragepy_json_reader, &gcov_reader,
	&teamscale_reader,  &go_test_reader, &history_reader,
};
const size_t reader_count = COUNT_OF(reader_table);

const struct reader *reader_for(const struct source *in, const struct settings *settings)
{
	for (size_t i = 0; i < reader_count; i++)
		if (reader_table[i]->recognizes(in->data + in->start, in->end - in->start))
			return reader_table[i];
	if (settings && settings->import.column.count &&
	    history_recognizes_with(in->data + in->start, settings))
		return &history_reader;
	return NULL;
}

static int refuse(const struct source *in, struct error *err)
{
	static const struct {
		const char *start, *advice;
	} known[] = {
		{ "\xff\xfe", "the text is UTF-16; save it as UTF-8" },
		{ "\xfe\xff", "the text is UTF-16; save it as UTF-8" },
		{ "PK\x03\x04",
		  "this is a ZIP archive or a workbook; unpack it, or save it as CSV" },
		{ "\x01\xc0\xc0",
		  "this is JaCoCo's execution data; import the XML report made of it" },
		{ "{", "unknown format: this JSON is not from gcov, coverage.py, Teamscale, go "
		       "test or Stryker; have the tool write LCOV or JUnit XML" },
		{ "<",
		  "unknown format: this XML is not JUnit, JaCoCo, Cobertura or PIT; have the tool "
		  "write one of those, or LCOV" },
		{ "adcg",
		  "these are gcov's raw counters; import what gcov --json-format makes of them" },
	};
	const char *head = in->data + in->start;

	if (scan_space(head) == in->data + in->end)
		return fail(err, ERR_FORMAT, "the file is empty; check that the tests really ran");
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (text_starts_with(scan_space(head), known[i].start))
			return fail(err, ERR_FORMAT, "%s", known[i].advice);
	return fail(
		err, ERR_FORMAT,
		"unknown format; sooner-formats(5) lists what can be read. If this is a table of "
		"CI history, name its columns cycle, test and verdict, or map each with --set "
		"import.column=ROLE=HEADER. If it is a matrix, give it as --coverage-matrix or "
		"--fault-matrix");
}

int reader_run(struct report *report, const struct reader *reader, struct source *in,
	       const struct read_options *options, struct error *err)
{
	if (!reader)
		return refuse(in, err);
	report->names_no_test = reader->has_coverage;
	report->source = in;
	report->held_before_source = report->held_bytes;

	int rc = reader->read(report, in, options, err);

	report->source = NULL;
	return rc;
}

int report_read(struct report *report, const struct reader **reader, const char *path,
		const struct read_options *options, struct error *err)
{
	static const struct read_options no_options;
	const struct reader *found = NULL;
	struct source in;

	if (!options)
		options = &no_options;

	int rc = source_open(&in, path, options->progress, err);

	if (rc == 0) {
		found = reader_for(&in, options->settings);
		rc = reader_run(report, found, &in, options, err);
	}
	if (rc < 0)
		source_locate_error(&in, err);
	source_close(&in);
	if (reader)
		*reader = found;
	return rc;
}
