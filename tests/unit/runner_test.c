#include "check.h"

#include "sooner/runner.h"

static struct arena arena;
static struct settings settings;
static struct runner_options options;
static struct error err;
static char *top;

static int prepare(void **state)
{
	(void)state;
	settings_init(&settings);

	int rc = folder_make_temporary(&top, &err);

	options = (struct runner_options){
		.top = top, .folder = top, .folder_prefix = "", .settings = &settings.runner
	};
	return rc;
}

static int tidy(void **state)
{
	(void)state;
	folder_remove(top);
	free(top);
	arena_release(&arena);
	return 0;
}

static const char *chosen(void)
{
	const struct runner *runner;

	return runner_choose(&runner, &options, &arena, &err) < 0 ? err.text : runner->name;
}

static const char *chosen_with_file(const char *name)
{
	assert_int_equal(file_write(arena_format(&arena, "%s/%s", top, name), "", 0, &err), 0);
	return chosen();
}

TEST(settings_beat_the_command_which_beats_the_files)
{
	static const char *const command[] = { "/opt/bin/ctest" };

	assert_contains(chosen(), "set runner.name to one of");
	assert_string_equal(chosen_with_file("test_a.py"), "unittest");
	assert_string_equal(chosen_with_file("conftest.py"), "pytest");
	assert_string_equal(chosen_with_file("Makefile.am"), "automake");
	assert_string_equal(chosen_with_file("CMakeLists.txt"), "ctest");
	assert_string_equal(chosen_with_file("go.mod"), "go");
	assert_string_equal(chosen_with_file("settings.gradle.kts"), "gradle");
	assert_string_equal(chosen_with_file("pom.xml"), "maven");
	settings.runner.classpath = "classes";
	assert_string_equal(chosen(), "junit");
	settings.runner.command = "uv run pytest -x";
	assert_string_equal(chosen(), "pytest");
	options.command = (struct text_list){ command, 1 };
	assert_string_equal(chosen(), "ctest");
	settings.runner.list = "ls";
	assert_string_equal(chosen(), "generic");
	settings.runner.name = "go";
	assert_string_equal(chosen(), "go");
	settings.runner.name = "nose";
	assert_contains(chosen(), "'nose' is not one of");
}

static const char *selection(const char *runner, const char *first, const char *second)
{
	struct buffer text = { 0 };

	runner_find(runner)->write_selection(&text, (const char *const[]){ first, second }, 2);
	return buffer_finish(&text, &arena);
}

TEST(selections_keep_names_as_text)
{
	assert_string_equal(selection("pytest", "b.py::t[a b]", "a.py::t"),
			    "b.py::t[a b]\na.py::t\n");
	assert_string_equal(
		selection("ctest", "a]=] ${b}", "c"),
		"set_tests_properties([==[a]=] ${b}]==] PROPERTIES LABELS sooner COST 2)\n"
		"set_tests_properties([=[c]=] PROPERTIES LABELS sooner COST 1)\n");
	assert_string_equal(selection("automake", "b.sh", "a;b"), "b.sh 'a;b'\n");
	assert_string_equal(selection("go", "m/p#TestB/sub", "m/q#Test.*"),
			    "^(TestB|Test\\.\\*)$\n");
	assert_string_equal(selection("maven", "a.T#m(int)[2]", "a.T#n"), "a.T#m,a.T#n\n");
	assert_string_equal(selection("gradle", "a.T#m[2]", "a.U"),
			    "--tests=a.T.m\n--tests=a.T.m[*\n--tests=a.U\n");
	assert_string_equal(selection("junit", "a.T#m", "a.T#n"), "--select-class=a.T\n");
}

struct tally {
	uint32_t count, handed, verdicts[3];
};

static uint32_t next_test(void *data)
{
	struct tally *tally = data;

	return tally->handed < tally->count ? tally->handed++ : NO_INDEX;
}

static bool count_outcome(void *data, uint32_t test, const struct outcome *outcome)
{
	(void)test;
	((struct tally *)data)->verdicts[outcome->verdict]++;
	return outcome->verdict != VERDICT_FAIL;
}

static struct tally run_generic(const char *list, const char *run, size_t jobs)
{
	struct tally tally = { 0 };
	struct dispatch dispatch = { .next = next_test, .finished = count_outcome, .data = &tally };
	struct harness *harness;

	settings.runner.list = list;
	settings.runner.run = run;
	assert_int_equal(harness_open(&harness, runner_find("generic"), &options, &err), 0);
	tally.count = (uint32_t)harness_tests(harness)->count;
	assert_int_equal(harness_run(harness, &dispatch, jobs, &err), 0);
	harness_close(harness);
	return tally;
}

TEST(jobs_run_side_by_side)
{
	/* Each waits for all the others. */
	struct tally tally = run_generic(
		"seq 3", "touch $1; until [ -e 1 -a -e 2 -a -e 3 ]; do sleep 0.01; done", 3);

	assert_int_equal(tally.verdicts[VERDICT_PASS], 3);
}

TEST(stopping_gives_no_outcome_to_tests_under_way)
{
	struct tally tally = run_generic("seq 5", "[ $1 = 1 ] && sleep 1000", 2);

	assert_int_equal(tally.verdicts[VERDICT_FAIL], 1);
	assert_int_equal(tally.verdicts[VERDICT_PASS], 0);
	assert_int_equal(tally.handed, 2);
}

static const char *filter_of(const char *command, const char *override)
{
	settings.runner.command = command;
	return runner_filter(runner_find("pytest"), &options,
			     (struct text_list){ &override, override != NULL }, &arena);
}

TEST(only_the_usual_command_lists_the_whole_suite)
{
	unsetenv("PYTEST_ADDOPTS");
	assert_string_equal(filter_of("", "runner.timeout=1s"), "");
	assert_string_equal(filter_of("uv run python3 -m pytest", NULL), "");
	assert_string_not_equal(filter_of("make test", NULL), "");
	assert_string_not_equal(filter_of("cd sub && pytest", NULL), "");
	assert_string_not_equal(filter_of("", "runner.dir=other"), "");
	assert_string_not_equal(filter_of("pytest -k a", NULL), filter_of("pytest -k b", NULL));
	setenv("PYTEST_ADDOPTS", "-k a", 1);
	assert_string_not_equal(filter_of("", NULL), "");
	unsetenv("PYTEST_ADDOPTS");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(settings_beat_the_command_which_beats_the_files,
						prepare, tidy),
		cmocka_unit_test_setup_teardown(selections_keep_names_as_text, prepare, tidy),
		cmocka_unit_test_setup_teardown(only_the_usual_command_lists_the_whole_suite,
						prepare, tidy),
		cmocka_unit_test_setup_teardown(jobs_run_side_by_side, prepare, tidy),
		cmocka_unit_test_setup_teardown(stopping_gives_no_outcome_to_tests_under_way,
						prepare, tidy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
