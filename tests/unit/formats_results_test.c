#include "formats_check.h"

static const struct test_alias given = { ALIAS_RUNNER, "", "given" };

TEST(junit_dialects)
{
	assert_string_equal(
		read_sample("junit/dialects.xml"),
		"(- @1706698800; outer#bare pass 1234.5; #same pass 0.25; #off skip; #absent fail; "
		"outer > inner#todo skip; a.T#retried flaky 2; a.T#twice fail 2; #second fail)");
	assert_says(read_sample("junit/pytest.xml"), "; test_shapes#test_square[a|run] pass");
	assert_reads("<testsuite name='pytest'><testcase classname='test' name='a'/><testcase "
		     "classname='' name='b'><error/></testcase></testsuite>",
		     "(-; test#a pass; #b fail)");
}

TEST(junit_takes_control_bytes_encodings_and_joined_files)
{
	assert_reads("<testsuite><testcase name='a\x1b&#x1B;&#9;z'>\x07</testcase></testsuite>",
		     "(-; #a??\tz pass)");
	assert_reads("\n<?xml version='1.0' encoding='windows-1252'?><testsuite><testcase "
		     "name='\x80'/></testsuite>\n"
		     "<?xml version='1.0'?><testsuite><testcase name='b'/></testsuite>",
		     "(-; #\xe2\x82\xac pass; #b pass)");
	assert_says(read_text("<testsuite/>\n<testsuite>\n<a></b></testsuite>"),
		    "line 3: bad XML: mismatched tag");
}

TEST(junit_times_are_unknown_rather_than_wrong)
{
	assert_says(read_text("<testsuite><testcase name='a' time='1,2,3'/><testcase name='b' "
			      "time='NaN'/><testcase name='c' time='1e308'/></testsuite>"),
		    "(-; #a pass; #b pass; #c pass) warning: ");
	assert_says(read_text("<testsuite><testcase name='a' time='1,078'/></testsuite>"),
		    "ambiguous, and was read as 1.078 seconds");
}

TEST(a_result_needs_a_name)
{
	const char *text = "<testsuite><testcase/></testsuite>";

	assert_says(read_text(text), "give it one with --test");
	options.test = &given;
	assert_reads(text, "(-; given pass)");
}

TEST(repeated_runs_become_one)
{
	assert_reads("cycle,test,verdict,duration\n1,a,skip,0\n1,b,flaky,1\n1,a,pass,4\n1,b,fail,"
		     "\n1,a,skip,0\n1,c,skip,1\n2,b,pass,7\n",
		     "(1; a pass 4; b fail 1; c skip 1)(2; b pass 7)");
}

TEST(tap_names_leaves_after_their_parents)
{
	assert_string_equal(read_sample("tap/nested.tap"),
			    "(-; nested#issue # skip 4 pass 0.25; nested#area > of two pass 1.5; "
			    "nested#area > of none fail; "
			    "nested#rounding skip; nested#4 pass)");
	assert_reads("1..1\n    ok 1 - a\nnot ok 1 - group\n",
		     "(-; report#group > a pass; report#group fail)");
	assert_reads("1..0 # SKIP no network\n", "(-; #report skip)");
}

TEST(tap_fails_a_program_that_stops_early)
{
	assert_says(read_text("1..2\nok 1 - a\n"), "(-; report#a pass; #report fail) warning");
	assert_says(read_text("ok 1 - a\n"), "#report fail) warning");
	assert_says(read_text("1..1\nok 1 - a\nBail out! no disk\n"), "since it bailed out");
}

TEST(a_named_program_is_one_result)
{
	options.test = &given;
	assert_reads("1..3\nok 1 # time=1s\nnot ok 2 # time=2s\nok 3\n", "(-; given fail 3)");
	options.test = &given;
	assert_string_equal(read_sample("trs/points.trs"), "(-; given pass)");
}

TEST(trs_files_are_named_after_their_tests)
{
	assert_string_equal(read_sample("trs/square.trs"), "(-; square fail)");
	assert_string_equal(read_sample("trs/points.trs"), "(-; points#1 pass; points#2 skip)");
	assert_says(read_text(":recheck: no\n:test-result: PA"),
		    "line 2: the result 'PA' is not known");
}

#define EVENT(action, test) "{\"Action\":\"" action "\",\"Package\":\"p\",\"Test\":\"" test "\"}\n"

TEST(go_test_events)
{
	assert_says(read_sample("go-test/subtests.json"),
		    "; example.org/shapes#TestArea/of_none fail");
	assert_reads(EVENT("run", "TestA") EVENT("run", "TestExit") EVENT("pass", "TestA")
			     EVENT("fail", ""),
		     "(-; p#TestA pass; p#TestExit fail)");
	assert_reads(EVENT("run", "TestA") EVENT("fail", "TestA") EVENT("run", "TestA")
			     EVENT("pass", "TestA") EVENT("fail", ""),
		     "(-; p#TestA fail)");
	assert_says(read_text("# p\na.go:1: undefined: x\n" EVENT("fail", "")),
		    "package p failed outside its tests");
	assert_says(read_text(EVENT("run", "TestA")), "package p never ends: the file is cut off");
}

TEST(faults_come_from_a_table_or_from_failures)
{
	struct report report = { 0 };
	struct sparse_matrix faults;
	struct error err;

	assert_int_equal(faults_read(&faults, &report, sample_path("faults/two-faults.csv"), &err),
			 0);
	assert_int_equal(faults.row_count, 2);
	assert_int_equal(sparse_row_size(&faults, 0), 2);
	assert_int_equal(sparse_row_size(&faults, 1), 1);
	assert_string_equal(report.tests.items[*sparse_row(&faults, 1)].name, "square");

	assert_int_equal(faults_read(&faults, &report, sample_path("junit/dialects.xml"), &err), 0);
	assert_int_equal(faults.row_count, 3);
	assert_int_equal(faults.column_count, report.tests.count);
	assert_string_equal(report.tests.items[*sparse_row(&faults, 1)].name, "twice");

	assert_int_equal(faults_read(&faults, &report, sample_path("lcov/two-tests.info"), &err),
			 -1);
	assert_says(err.text, "the columns fault and test");
	report_release(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(junit_dialects),
		cmocka_unit_test(junit_takes_control_bytes_encodings_and_joined_files),
		cmocka_unit_test(junit_times_are_unknown_rather_than_wrong),
		cmocka_unit_test(a_result_needs_a_name),
		cmocka_unit_test(repeated_runs_become_one),
		cmocka_unit_test(tap_names_leaves_after_their_parents),
		cmocka_unit_test(tap_fails_a_program_that_stops_early),
		cmocka_unit_test(a_named_program_is_one_result),
		cmocka_unit_test(trs_files_are_named_after_their_tests),
		cmocka_unit_test(go_test_events),
		cmocka_unit_test(faults_come_from_a_table_or_from_failures),
	};

	return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
