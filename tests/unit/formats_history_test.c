#include "formats_check.h"

#include "formats/cells.h"

#define HEADER "cycle,test,duration,verdict\n"

TEST(a_plain_table)
{
	assert_string_equal(read_sample("history/plain.csv"),
			    "(9 @1704186000; square fail 3)(10 c0ffee1 @1706711400; square fail "
			    "1234.5; café pass 0.25)");
}

TEST(saved_forms_read_alike)
{
	const char *const forms[] = {
		HEADER "1,a b,1234.5,1\n2,c,0.25,0\n",
		"\xef\xbb\xbf"
		"CYCLE;Test;Duration;Verdict\r\n1;a b;1.234,5;FAILED\r\n2;c;0,25;Passed",
		"Nightly runs, by test\n\n,,,\nverdict\ttest\tcycle\tduration\nerror\ta b\t1\t1 "
		"234,5\n\t\t\t\nok\tc\t2\t0,25\n",
		"sep=|\rBuild|Test case|Time (ms)|Status\r1|a b|1234500|fail\r2|c|250|pass\r",
		HEADER "\"1\", \"a b\" ,\"1,234.5\",1.0,,\n" HEADER "2,c\xc2\xa0,250ms,0\n",
		"run,name,elapsed,passed,note\n1,a "
		"b,0:20:34.5,false,\"two\nlines\"\n2,c,0:00.25,1\n",
		"cycle,test,durationMs,failed\n1,a b,1.2345e6,yes\n2,c,250,no\n",
		" Id;Name;BuildId;Duration;LastResults;Verdict;Cycle\n1;c;2;0.25;[1, 1];0;1\n2;a "
		"b;1;1,234.500;[];1;1\n",
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++)
		assert_reads(forms[i], "(1; a b fail 1234.5)(2; c pass 0.25)");
}

TEST(cycles_are_sorted_only_if_all_are_integers)
{
	assert_reads(HEADER "10,a,,0\n9,a,n/a,0\n", "(9; a pass)(10; a pass)");
	assert_reads(HEADER "10.0,a,,0\n9.0,a,,0\n", "(9.0; a pass)(10.0; a pass)");
	assert_reads(HEADER "10,a,,0\n9,a,,0\n1.5,a,,0\n", "(10; a pass)(9; a pass)(1.5; a pass)");
}

TEST(other_cells_settle_a_doubtful_number)
{
	assert_reads(HEADER "1,a,\"1,234\",0\n1,b,0.5,0\n", "(1; a pass 1234; b pass 0.5)");
	assert_reads(HEADER "1,a,\"1,234\",0\n1,b,\"0,125\",0\n",
		     "(1; a pass 1.234; b pass 0.125)");
	assert_reads(HEADER "1,a,1.234,0\n", "(1; a pass 1.234)");
	assert_says(read_text(HEADER "1,a,2,0\n1,b,\"1,234\",0\n"),
		    "line 3: the duration '1,234' is ambiguous");
	assert_says(read_text("cycle;test;duration;verdict\n1;a;1.234;0\n"),
		    "'1.234' is ambiguous");
}

/* An exponent sends a number the general way, through strtod. */
TEST(simple_durations_read_as_by_the_general_way)
{
	struct rng rng = { 1 };

	for (size_t i = 0; i < 20000; i++) {
		char text[24] = "", general[sizeof text + 2];

		for (size_t length = 1 + rng_below(&rng, i % 2 ? 7 : 18); length--;)
			text[length] = "00123456789.,"[rng_below(&rng, 13)];
		snprintf(general, sizeof general, "%se0", text);

		struct cell_readings got = cell_duration(text, 1e-3);
		struct cell_readings wanted = cell_duration(general, 1e-3);

		assert_memory_equal(&got, &wanted, sizeof got);
	}
}

TEST(a_cycle_starts_at_its_earliest_date_once_the_convention_is_known)
{
	assert_reads("cycle,test,verdict,date\n1,a,0,01/02/2024\n1,b,0,02/01/2024\n1,c,0,\n"
		     "2,a,0,13/02/2024\n1,d,0,2024-01-20\n",
		     "(1 @1704153600; a pass; b pass; c pass; d pass)(2 @1707782400; a pass)");
}

TEST(dates_in_their_usual_forms)
{
	const char *const dates[] = {
		"2024-01-31T12:00:00Z",
		"2024-01-31 13:30:00.2 +0130",
		"2024/01/31 12:00",
		"31.01.2024 12:00",
		"1/31/24 12:00 PM",
		"31/01/2024 12:00:00",
		"31-Jan-24 12:00",
		"\"January 31, 2024 12:00\"",
		"1706702400",
		"1706702400000",
		"45322.5",
	};
	char text[200];

	for (size_t i = 0; i < COUNT_OF(dates); i++) {
		snprintf(text, sizeof text, "cycle,test,verdict,date\n1,a,0,%s\n", dates[i]);
		assert_reads(text, "(1 @1706702400; a pass)");
	}
	assert_reads("cycle,test,verdict,date\n1,a,0,01/02/2024\n1,b,0,13/02/2024\n",
		     "(1 @1706745600; a pass; b pass)");
	assert_says(read_text("cycle,test,verdict,date\n1,a,0,01/02/2024\n"),
		    "line 2: the date '01/02/2024' is ambiguous");
	assert_says(read_text("cycle,test,verdict,date\n1,a,0,2024-02-30\n"), "is not a date");
}

TEST(a_class_column_keeps_tests_of_one_name_apart)
{
	assert_reads("cycle,classname,name,verdict\n1,A,t,0\n1,B,t,1\n", "(1; A#t pass; B#t fail)");
}

static const char *read_mapped(const char *text, const char *const *mappings, size_t count)
{
	struct settings settings = { .import.column = { mappings, count } };

	options.settings = &settings;
	return read_text(text);
}

TEST(columns_can_be_mapped)
{
	const char *text = "Lauf;Fall;Ergebnis;Date\n1;a;fail;soon\n";
	const char *const mappings[] = { "cycle=lauf", "Test = Fall", "verdict=Ergebnis",
					 "date=", "colour=x" };

	assert_says(read_text(text), "import.column=ROLE=HEADER");
	assert_says(read_mapped(text, mappings, 2),
		    "line 1: no column is called 'verdict' (there are 'Lauf', 'Fall'");
	assert_says(read_mapped(text, mappings, 3), "--set import.column=date=");
	assert_string_equal(read_mapped(text, mappings, 4), "(1; a fail)");
	assert_says(read_mapped(text, mappings, 5), "'colour=x' is not that");
	assert_says(read_mapped("cycle,test,LastResults\n1,a,1\n",
				(const char *[]){ "verdict=LastResults" }, 1),
		    "never read");
}

TEST(what_is_unclear_names_its_cause)
{
	const char *const cases[][2] = {
		{ "cycle,test,result,status\n",
		  "both 'result' and 'status' could hold the verdict" },
		{ HEADER "1,a,1,true\n", "line 2: the verdict 'true' could mean passed or failed" },
		{ HEADER "\n1,a,1,2\n", "line 3: '2' is not a verdict" },
		{ HEADER "1,a,1,5,0\n", "the row has 5 cells and the header 4" },
		{ HEADER "1,a,-1,0\n", "'-1' is not a duration" },
		{ HEADER "1,a,1:30,0\n", "'1:30' is not a duration" },
		{ HEADER "1,a,1,0\n1,b,1", "line 3: the row has no verdict" },
		{ HEADER "1,\"a,1,0\n1,b,1,0\n", "line 2: a quote is never closed" },
		{ HEADER "1,\"a,1,0\n1,b\",1,0\n", "line 2: the test runs over several lines" },
		{ "cycle,test,verdict,sha\n1,a,0,abc\n1,b,0,def\n", "cycle '1' has two commits" },
		{ "cycle,test,result\n1,a,1\n", "1 was read as a failure" },
		{ HEADER, "no rows below its header" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_says(read_text(cases[i][0]), cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plain_table),
		cmocka_unit_test(saved_forms_read_alike),
		cmocka_unit_test(cycles_are_sorted_only_if_all_are_integers),
		cmocka_unit_test(other_cells_settle_a_doubtful_number),
		cmocka_unit_test(simple_durations_read_as_by_the_general_way),
		cmocka_unit_test(a_cycle_starts_at_its_earliest_date_once_the_convention_is_known),
		cmocka_unit_test(dates_in_their_usual_forms),
		cmocka_unit_test(a_class_column_keeps_tests_of_one_name_apart),
		cmocka_unit_test(columns_can_be_mapped),
		cmocka_unit_test(what_is_unclear_names_its_cause),
	};

	return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
