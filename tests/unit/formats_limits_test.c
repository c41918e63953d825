#include "formats_check.h"

#include <unistd.h>
#include <zlib.h>

/* Writes start and then filler so many times, gzipped unless mode ends in T. */
static const char *write_repeated(const char *mode, const char *start, const char *filler,
				  size_t times)
{
	const char *path = scratch_file("", 0);
	gzFile file = gzopen(path, mode);

	gzputs(file, start);
	while (times--)
		gzputs(file, filler);
	assert_int_equal(gzclose(file), Z_OK);
	return path;
}

static const char *read_repeated(const char *start, const char *filler, size_t times)
{
	return read_path(write_repeated("wT", start, filler, times));
}

/* A kilobyte of one character. */
static const char *kilobyte_of(char byte)
{
	static char text[1025];

	return memset(text, byte, sizeof text - 1);
}

static void load_sample(struct buffer *out, const char *path)
{
	gzFile file = gzopen(path, "r");
	char block[4096];

	buffer_truncate(out, 0);
	for (int got; (got = gzread(file, block, sizeof block)) > 0;)
		buffer_add(out, block, (size_t)got);
	gzclose(file);
}

TEST(each_reader_takes_its_own_samples)
{
	struct error err;

	for (size_t r = 0; r < reader_count; r++) {
		struct names paths = { 0 };

		assert_int_equal(folder_list(&paths, sample_path(reader_table[r]->name), &err), 0);
		assert_true(paths.count > 0);
		for (size_t i = 0; i < paths.count; i++) {
			struct report report = { 0 };
			const struct reader *reader;

			assert_int_equal(report_read(&report, &reader, paths.items[i], NULL, &err),
					 0);
			assert_ptr_equal(reader, reader_table[r]);
			assert_int_equal(report.paths.count > 0, reader->has_coverage);
			assert_int_equal(report.cycles.count > 0, reader->has_results);
			assert_int_equal(report.mutants.count > 0, reader->has_mutants);
			report_release(&report);
		}
		names_release(&paths);
	}
}

TEST(a_document_cut_anywhere_is_an_error)
{
	const char *const samples[] = { "junit/pytest.xml",
					"jacoco/grouped.xml",
					"cobertura/methods.xml",
					"teamscale/two-tests.json",
					"pit/full-matrix.xml",
					"stryker/nested-titles.json",
					"coveragepy-json/contexts.json",
					"coveragepy/arcs.gz" };
	struct buffer whole = { 0 };

	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		load_sample(&whole, sample_path(samples[i]));
		for (size_t length = 0; length + 1 < whole.length;
		     length += 1 + whole.length / 97) {
			const char *got = read_path(scratch_file(whole.data, length));

			assert_says(got, "error: ");
			if (length > whole.length / 2)
				assert_says(got, "cut off");
		}
	}
	/* The last sample is a database, and this is one page of it. */
	assert_says(read_path(scratch_file(whole.data, whole.length - 4096)), "cut off");
	buffer_release(&whole);
}

TEST(gzip_is_checked_to_its_last_byte)
{
	const char *path = write_repeated("w", "SF:a.c\nDA:1,1\nend_of_record\n", "", 0);
	struct buffer packed = { 0 };
	struct error err;

	assert_string_equal(read_path(path), "[a.c; - 1] unnamed");
	assert_int_equal(file_read(&packed, path, 1000, &err), 0);
	for (size_t length = 2; length < packed.length; length++)
		assert_says(read_path(scratch_file(packed.data, length)),
			    "the gzip data ends early");
	packed.data[packed.length - 5] ^= 1;
	assert_says(read_path(scratch_file(packed.data, packed.length)),
		    "the gzip data is damaged");
	buffer_release(&packed);
}

TEST(files_that_are_no_reports_have_no_reader)
{
	const char *const cases[][2] = {
		{ " \n", "the file is empty" },
		{ "\xff\xfeT", "UTF-16" },
		{ "<coverage clover='4'><project/></coverage>", "this XML is not" },
		{ "{\"a.js\": {\"statementMap\": {}}}", "this JSON is not" },
		{ "Tests run: 5, Failures: 1, Time elapsed: 2 s\n", "unknown format" },
		{ "ok  \texample.org/shapes\t0.1s\n", "unknown format" },
	};
	struct report report = { 0 };
	const struct reader *reader;
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *path = scratch_file(cases[i][0], strlen(cases[i][0]));

		assert_int_equal(report_read(&report, &reader, path, NULL, &err), -1);
		assert_null(reader);
		assert_says(err.text, cases[i][1]);
	}
	assert_int_equal(report_read(&report, NULL, sample_path("absent"), NULL, &err), -1);
	assert_int_equal(err.kind, ERR_MISSING);
	assert_int_equal(report_read(&report, NULL, scratch, NULL, &err), -1);
	assert_int_equal(err.kind, ERR_IO);
}

TEST(entities_are_never_expanded)
{
	assert_says(read_text("<!DOCTYPE testsuite [<!ENTITY a 'text'>]><testsuite name='&a;'/>"),
		    "entities are never expanded");
	assert_says(read_text("<testsuite name='&a;'/>"), "undefined entity");

	/* A DTD that is there, and would give every test a class if it were read. */
	const char *declaration = "<!ATTLIST testcase classname CDATA 'loaded'>";
	char *dtd = xformat("%s/report.dtd", scratch);
	char *text = xformat(
		"<!DOCTYPE testsuite SYSTEM '%s'><testsuite><testcase name='a'/></testsuite>", dtd);
	struct error err;

	assert_int_equal(file_write(dtd, declaration, strlen(declaration), &err), 0);
	assert_reads(text, "(-; #a pass)");
	free(text);
	free(dtd);
}

TEST(line_numbers_are_limited)
{
	assert_reads("SF:a\nDA:2000000,1\nend_of_record\n", "[a; - 2000000] unnamed");
	assert_says(read_text("SF:a\nDA:2000001,1\nend_of_record\n"),
		    "line 2: a line number of a is above the limit");
	assert_says(read_text("SF:a\nDA:4294967297,1\nend_of_record\n"), "above the limit");
	assert_says(read_text("mode: set\na:1.1,99999999999.1 1 1\n"), "above the limit");
	assert_says(read_text("{\"files\": {\"a\": {\"executed_lines\": [1e30]}}}"),
		    "above the limit");
}

TEST(nesting_and_enclosing_names_are_limited)
{
	assert_says(read_repeated("", "<testsuite>", 257), "deeper than the limit of 256");
	assert_says(read_repeated("{\"gcc_version\": ", "[", 256), "deeper than the limit of 256");
	assert_says(
		read_repeated("", "<testsuite name='a name of some length, again and again'>", 200),
		"limit of 4096 bytes");
}

TEST(lengths_are_limited)
{
	assert_says(read_repeated("TN:t\nSF:", kilobyte_of('a'), 33 * 1024),
		    "line 2: the line is longer than the limit");
	assert_says(read_repeated("<testsuite name='", kilobyte_of('a'), 37 * 1024),
		    "a tag is longer than the limit");
	assert_says(read_repeated("cycle,test,verdict\n", kilobyte_of('a'), 33 * 1024),
		    "line 2: the row is longer than the limit");
}

TEST(a_huge_file_is_refused_unread)
{
	const char *path = scratch_file("<testsuite>", 11);

	assert_int_equal(truncate(path, ((off_t)1 << 30) + 1), 0);
	assert_says(read_path(path), "larger than the limit of 1024 MB");
	assert_int_equal(truncate(path, ((off_t)16 << 30) + 1), 0);
	assert_says(read_path(path), "larger than the limit of 16384 MB");
}

TEST(gzip_expansion_is_limited)
{
	assert_says(read_path(write_repeated("w", "<testsuite>", kilobyte_of(' '), 17 * 1024)),
		    "limit of 500 times its size");
}

TEST(memory_is_limited)
{
	struct report report = { .held_bytes = (size_t)2047 << 20 };
	struct buffer text = { 0 };
	struct error err;

	for (int test = 0; test < 5; test++)
		buffer_printf(&text, "TN:%d\nSF:a\nDA:2000000,1\nend_of_record\n", test);
	assert_int_equal(
		report_read(&report, NULL, scratch_file(text.data, text.length), NULL, &err), -1);
	assert_says(err.text, "limit of 2048 MB of memory");
	assert_says(read_repeated("{\"gcc_version\": [", "{},{},{},{},{},{},{},{},{},{},", 700000),
		    "limit of 2048 MB of memory");
	report_release(&report);
	buffer_release(&text);
}

TEST(a_small_file_cannot_take_much_memory)
{
	struct report report = { 0 };
	struct buffer text = { 0 };
	struct error err;

	for (int test = 0; test < 9000; test++)
		buffer_printf(&text, "TN:%d\nSF:a\nDA:2000000,1\nend_of_record\n", test);
	assert_int_equal(
		report_read(&report, NULL, scratch_file(text.data, text.length), NULL, &err), -1);
	assert_says(err.text, "limit of 100 times the file's size");
	assert_in_range(report.held_bytes, 0, 200 << 20);
	report_release(&report);
	buffer_release(&text);
}

TEST(reading_can_be_cancelled)
{
	struct progress progress = { .cancelled = true };

	options.progress = &progress;
	assert_string_equal(read_sample("lcov/two-tests.info"), "error: cancelled");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_reader_takes_its_own_samples),
		cmocka_unit_test(a_document_cut_anywhere_is_an_error),
		cmocka_unit_test(gzip_is_checked_to_its_last_byte),
		cmocka_unit_test(files_that_are_no_reports_have_no_reader),
		cmocka_unit_test(entities_are_never_expanded),
		cmocka_unit_test(line_numbers_are_limited),
		cmocka_unit_test(nesting_and_enclosing_names_are_limited),
		cmocka_unit_test(lengths_are_limited),
		cmocka_unit_test(a_huge_file_is_refused_unread),
		cmocka_unit_test(gzip_expansion_is_limited),
		cmocka_unit_test(memory_is_limited),
		cmocka_unit_test(a_small_file_cannot_take_much_memory),
		cmocka_unit_test(reading_can_be_cancelled),
	};

	return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
