#include "formats_check.h"

#include <sqlite3.h>

static const struct test_alias given = { ALIAS_RUNNER, "", "given" };

TEST(lcov_unites_sections_and_keeps_files_never_entered)
{
	assert_string_equal(
		read_sample("lcov/two-tests.info"),
		"[src/area.c; ~square 1 3 5; ~negative 1 4][src/unused.c][src/main.c; ~square 2]");
}

TEST(lcov_reads_alike_however_it_was_saved)
{
	const char *wanted = "[a.c; ~t,1 7]";

	assert_reads("TN:t,1\nSF:a.c\nDA:7,10\nDA:8,00\nend_of_record\n", wanted);
	assert_reads("\xef\xbb\xbfTN:t,1\r\nSF:a.c\r\nDA:7,10\r\nDA:8,0\r\nend_of_record", wanted);
	assert_reads("\n TN: t,1 \n\n SF:a.c \n DA:7,1 \nend_of_record \n\n", wanted);
}

TEST(lcov_lines_survive_the_ends_of_blocks_and_batches)
{
	struct buffer text = { 0 };
	struct report report = { 0 };
	struct error err;

	buffer_puts(&text, "TN:t\nSF:a.c\n");
	for (int line = 1; line <= 90000; line++)
		buffer_printf(&text, "DA:%d,%d%s\n", line, line % 3, line % 7 ? "" : ",sum");
	buffer_puts(&text, "end_of_record\n");
	assert_int_equal(
		report_read(&report, NULL, scratch_file(text.data, text.length), NULL, &err), 0);
	assert_int_equal(report_count(&report).test_line_pairs, 60000);
	for (size_t line = 1; line < 90000; line++)
		assert_int_equal(bits_has(report.hits.items[0].rows.items[0].lines, line),
				 line % 3 != 0);
	buffer_puts(&text, "DA:1,1\n");
	assert_says(read_text(text.data), "report.txt, line 90004: DA comes before its SF");
	report_release(&report);
	buffer_release(&text);
}

TEST(lcov_faults_have_a_place)
{
	assert_says(read_text("SF:a.c\nDA:x,1\nend_of_record\n"), "line 2: expected DA:LINE,COUNT");
	assert_says(read_text("SF:a.c\nDA:1,many\nend_of_record\n"),
		    "line 2: 'many' is not a count");
	assert_says(read_text("SF:a.c\nSF:b.c\nend_of_record\n"),
		    "line 2: the section for a.c has no");
	assert_says(read_text("SF:a.c\nDA:1,1\n"), "line 2: the last end_of_record is missing");
	assert_says(read_text("SF:a.c\nend_of_record\nTN:ne"), "cut off");
	assert_says(read_text("TN:a\nSF:a.c\nend_of_record\n\xef\xbb\xbfTN:b\n"),
		    "TN:b' is not an LCOV record");
}

TEST(options_name_the_test)
{
	const char *named = "TN:t\nSF:a.c\nDA:1,1\nend_of_record\n",
		   *unnamed = named + strlen("TN:t\n");

	assert_reads(unnamed, "[a.c; - 1] unnamed");
	options.fallback_test = &given;
	assert_reads(unnamed, "[a.c; given 1]");
	options.fallback_test = &given;
	assert_reads(named, "[a.c; ~t 1]");
	options.test = &given;
	assert_reads(named, "[a.c; given 1]");
	options.test = &given;
	assert_string_equal(read_sample("coveragepy/lines.gz"), "[shapes.py; given 1 2 3 4]");
	options.fallback_test = &given;
	assert_says(read_sample("coveragepy/lines.gz"), "[shapes.py; - 1; test_shapes");
	options.fallback_test = &given;
	assert_string_equal(read_sample("coveragepy-json/plain.json"),
			    "[shapes.py; given 1 2 3 4]");
}

TEST(a_test_that_covered_nothing_is_still_measured)
{
	const char *text = "TN:idle\nSF:a.c\nDA:1,0\nend_of_record\n";
	struct report report = { 0 };
	struct error err;

	assert_int_equal(report_read(&report, NULL, scratch_file(text, strlen(text)), NULL, &err),
			 0);
	assert_int_equal(report.tests.count, 1);
	assert_true(report.measured.items[0]);
	assert_int_equal(report_count(&report).tests, 0);
	report_release(&report);
}

TEST(coveragepy_gives_the_same_from_lines_arcs_and_json)
{
	const char *const samples[] = { "coveragepy/lines.gz", "coveragepy/arcs.gz",
					"coveragepy-json/contexts.json" };

	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		const char *got = read_sample(samples[i]);

		assert_says(got, "[shapes.py; - 1; ");
		assert_says(got, "; test_shapes.py::test_square[a|run] 2 4");
		assert_says(got, "; test_shapes.py::test_negative 2 3");
	}
}

static const char *read_contexts(const char *by_line)
{
	char *text = xformat("{\"meta\": {\"show_contexts\": true}, \"files\": {\"a.py\": "
			     "{\"contexts\": {%s}}}}",
			     by_line);

	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	read_text(text);
	free(text);
	return buffer_text(&outcome);
}

TEST(static_contexts_are_no_tests)
{
	assert_string_equal(read_contexts("'1': ['py3.11']"), "[a.py; - 1] unnamed");
	assert_string_equal(read_contexts("'1': ['test'], '2': ['test|m.test_a']"),
			    "[a.py; - 1; ~m.test_a 2]");
	assert_string_equal(
		read_contexts("'1': ['os|a.py::t[x|y]|setup'], '2': ['a.py::t[x|y]|run']"),
		"[a.py; a.py::t[x|y] 1 2]");
	assert_string_equal(read_contexts("'1': [''], '2': ['login']"), "[a.py; - 1; ~login 2]");
}

TEST(lost_contexts_are_warned_of)
{
	assert_says(read_contexts("'1': ['a|run'], '2': ['b|run'], '3': ['c|run'], '4': ['d|run'], "
				  "'5': ['e|run', 'e|setup']"),
		    "COVERAGE_CORE=ctrace");
	assert_null(strstr(
		read_contexts(
			"'1': ['a|run'], '2': ['b|run'], '3': ['c|run'], '4': ['d|run', 'e|run']"),
		"warning"));
}

static const char *read_database(const char *script)
{
	const char *path = scratch_file("", 0);
	sqlite3 *db;

	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
	assert_int_equal(sqlite3_exec(db, script, NULL, NULL, NULL), SQLITE_OK);
	sqlite3_close(db);
	return read_path(path);
}

TEST(other_databases_are_refused)
{
	assert_says(read_database("CREATE TABLE other (a)"), "unknown format");
	assert_says(read_database("CREATE TABLE coverage_schema AS SELECT 8 AS version"),
		    "has schema 8");
	assert_says(read_database("CREATE TABLE coverage_schema AS SELECT 7 AS version;"
				  "CREATE VIEW file AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL "
				  "SELECT id + 1 FROM n) SELECT id, 'a' AS path FROM n"),
		    "damaged");
}

TEST(gcov_paths_are_resolved_in_every_document)
{
	assert_string_equal(read_sample("gcov/two-objects.json"),
			    "[/shapes/area.c; - 1 3 5][/shapes/main.c; - 2 4] unnamed");
	assert_reads("{\"gcc_version\": \"14\", \"files\": [{\"file\": \"../.././a.c\", \"lines\": "
		     "[{\"line_number\": 2, \"count\": 18446744073709551615}]}]}",
		     "[../../a.c; - 2] unnamed");
	assert_says(read_text("{\"gcc_version\": \"99\", \"format_version\": \"3\"}"),
		    "format 3 is not known");
	assert_says(read_text("{\"gcc_version\": \"12\", \"files\": [{\"file\": \"a.c\"}]}"),
		    "files[0]: the member \"lines\" is missing");
}

TEST(jacoco_weighs_lines_by_their_instructions)
{
	assert_string_equal(read_sample("jacoco/grouped.xml"),
			    "[shapes/flat/Square.java; - 4*5][Main.java] unnamed");
}

TEST(cobertura_uses_methods_only_for_a_class_without_lines)
{
	assert_string_equal(read_sample("cobertura/methods.xml"),
			    "[D:/shapes/Square.cs; - 3 9] unnamed");
	assert_string_equal(read_sample("cobertura/coveragepy.xml"),
			    "[/shapes/shapes.py; - 1 2 3 4] unnamed");
	assert_reads("<coverage><source>\n /a \n</source><packages><class "
		     "filename='x.c'/></packages></coverage>",
		     "[/a/x.c] unnamed");
	assert_reads("<coverage><source>/a</source><source>/b</source><packages><class "
		     "filename='x.c'/></packages></coverage>",
		     "[x.c] unnamed");
}

TEST(go_blocks_cover_all_their_lines)
{
	assert_string_equal(read_sample("go-cover/set.out"),
			    "[example.org/shapes/area.go; - 3 4 7] unnamed");
	assert_reads("mode: count\nC:/a.go:2.1,4.2 1 0\nmode: count\nC:/a.go:2.1,4.2 1 "
		     "99999999999\nb.go:1.1,1.2 1 0\n",
		     "[C:/a.go; - 2 3 4][b.go] unnamed");
	assert_says(read_text("mode: set\na.go:2.1,4"), "line 2: the file is cut off");
	assert_says(read_text("mode: set\na.go:4.1,2.1 1 1\n"), "4 to 2 is not a range");
}

TEST(ranges_set_exactly_their_lines)
{
	struct error err;

	for (uint32_t first = 1; first < 200; first += 3) {
		for (uint32_t last = first; last < 270; last++) {
			struct report report = { 0 };

			assert_int_equal(report_add_range(&report, NO_INDEX,
							  report_path(&report, "a"), first, last,
							  &err),
					 0);

			const struct hit_row *row = report.hits.items[0].rows.items;

			assert_int_equal(bits_count(row->lines, row->word_count), last - first + 1);
			assert_int_equal(bits_next(row->lines, row->word_count, 0), first);
			assert_int_equal(bits_next(row->lines, row->word_count, last + 1),
					 SIZE_MAX);
			report_release(&report);
		}
	}
}

TEST(teamscale_gives_coverage_and_results)
{
	assert_string_equal(
		read_sample("teamscale/two-tests.json"),
		"[shapes/Square.java; shapes.SquareTest#area(a/b) 3 4 5 9][Main.java; "
		"shapes.SquareTest#area(a/b) 1]"
		"(-; shapes.SquareTest#area(a/b) fail 2; shapes.SquareTest#later() skip)");
	assert_says(read_text("{\"version\": 2, \"tests\": [{\"uniformPath\": \"t\"}]}"),
		    "only version 1");
	assert_says(read_text("{\"tests\": [{\"uniformPath\": \"\"}]}"),
		    "tests[0]: a test has an empty");
	assert_string_equal(read_text("{\"tests\": [{\"uniformPath\": \"a/t\", "
				      "\"result\": \"PASSED\", \"duration\": \"1.5\"}]}"),
			    "(-; a#t pass 1.5)");
	assert_says(read_text("{\"tests\": [{\"uniformPath\": \"t\", \"result\": \"PASSED\", "
			      "\"duration\": \"1,5\"}]}"),
		    "\"duration\" is not a number of seconds");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lcov_unites_sections_and_keeps_files_never_entered),
		cmocka_unit_test(lcov_reads_alike_however_it_was_saved),
		cmocka_unit_test(lcov_lines_survive_the_ends_of_blocks_and_batches),
		cmocka_unit_test(lcov_faults_have_a_place),
		cmocka_unit_test(options_name_the_test),
		cmocka_unit_test(a_test_that_covered_nothing_is_still_measured),
		cmocka_unit_test(coveragepy_gives_the_same_from_lines_arcs_and_json),
		cmocka_unit_test(static_contexts_are_no_tests),
		cmocka_unit_test(lost_contexts_are_warned_of),
		cmocka_unit_test(other_databases_are_refused),
		cmocka_unit_test(gcov_paths_are_resolved_in_every_document),
		cmocka_unit_test(jacoco_weighs_lines_by_their_instructions),
		cmocka_unit_test(cobertura_uses_methods_only_for_a_class_without_lines),
		cmocka_unit_test(go_blocks_cover_all_their_lines),
		cmocka_unit_test(ranges_set_exactly_their_lines),
		cmocka_unit_test(teamscale_gives_coverage_and_results),
	};

	return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
