#include "check.h"

#include "sooner/process.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static struct arena arena;
static struct process process;
static struct error err;

static int tidy(void **state)
{
	(void)state;
	process_release(&process);
	arena_release(&arena);
	return 0;
}

static struct process_spec shell(const char *script)
{
	struct process_spec spec = { 0 };

	WORDS_ADD(&spec.words, &arena, "sh", "-c", script);
	return spec;
}

/* Every descendant inherits ends[1], so ends[0] reaches its end only when the last has gone. */
static void start_watched(const struct process_spec *spec, int ends[2])
{
	char ready;

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(dup2(ends[1], 9), 9);
	assert_int_equal(process_start(&process, spec, &err), 0);
	close(ends[1]);
	close(9);
	assert_int_equal(read(ends[0], &ready, 1), 1);
}

static void assert_all_gone(int end)
{
	char byte;

	assert_int_equal(read(end, &byte, 1), 0);
	close(end);
}

TEST(gives_status_and_both_outputs)
{
	struct process_spec spec = shell("echo $PWD $A; cat; echo oops >&2; exit 3");

	spec.folder = "/";
	WORDS_ADD(&spec.environment, &arena, "A=first", "AB=other", "A=last");
	assert_int_equal(process_run(&process, &spec, 0, &err), 0);
	assert_int_equal(process.state, PROCESS_EXITED);
	assert_int_equal(process.code, 3);
	assert_string_equal(process.output.data, "/ last\noops\n");
}

TEST(tells_a_signal_from_a_status)
{
	struct process_spec spec = shell("kill -KILL $$");

	assert_int_equal(process_run(&process, &spec, 0, &err), 0);
	assert_int_equal(process.state, PROCESS_KILLED);
	assert_int_equal(process.code, SIGKILL);
}

TEST(names_a_missing_program)
{
	struct process_spec spec = { 0 };

	WORDS_ADD(&spec.words, &arena, "no-such-program");
	assert_int_equal(process_run(&process, &spec, 0, &err), -1);
	assert_int_equal(err.kind, ERR_MISSING);
	assert_contains(err.text, "no-such-program");
}

TEST(keeps_the_end_of_a_flood)
{
	struct process_spec spec = shell("seq 1000000");

	assert_int_equal(process_run(&process, &spec, 0, &err), 0);
	assert_in_range(process.output.length, PROCESS_OUTPUT_BYTES, 2 * PROCESS_OUTPUT_BYTES);
	assert_true(text_ends_with(process.output.data, "999999\n1000000\n"));
}

TEST(leaves_no_child_after_an_exit)
{
	struct process_spec spec = shell("sleep 1000 & echo >&9");
	int ends[2];

	start_watched(&spec, ends);
	process_wait(&process, -1, INFINITY);
	assert_true(process_succeeded(&process));
	assert_all_gone(ends[0]);
}

TEST(ends_at_the_deadline_what_ignores_signals_in_another_group)
{
	struct process_spec spec =
		shell("timeout 1000 sh -c 'trap \"\" TERM; echo >&9; sleep 1000'; :");
	int ends[2];

	start_watched(&spec, ends);
	process_wait(&process, -1, process_deadline(0.01));
	assert_int_equal(process.state, PROCESS_TIMED_OUT);
	assert_all_gone(ends[0]);
}

static void *cancel(void *progress)
{
	atomic_store(&((struct progress *)progress)->cancelled, true);
	return NULL;
}

TEST(is_cancelled_from_another_thread)
{
	struct progress progress = { 0 };
	struct process_spec spec = shell("sleep 1000");
	pthread_t thread;

	spec.progress = &progress;
	assert_int_equal(pthread_create(&thread, NULL, cancel, &progress), 0);
	assert_int_equal(process_run(&process, &spec, 0, &err), -1);
	assert_int_equal(err.kind, ERR_CANCELLED);
	pthread_join(thread, NULL);
}

TEST(a_shell_reads_quoted_words_back)
{
	static const char *const words[] = { "printf", "<%s>", "", "it's", "$(a) *\n" };
	struct buffer text = { 0 };

	words_quote(&text, words, COUNT_OF(words));

	struct process_spec spec = shell(buffer_finish(&text, &arena));

	assert_int_equal(process_run(&process, &spec, 0, &err), 0);
	assert_string_equal(process.output.data, "<><it's><$(a) *\n>");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(gives_status_and_both_outputs, tidy),
		cmocka_unit_test_teardown(tells_a_signal_from_a_status, tidy),
		cmocka_unit_test_teardown(names_a_missing_program, tidy),
		cmocka_unit_test_teardown(keeps_the_end_of_a_flood, tidy),
		cmocka_unit_test_teardown(leaves_no_child_after_an_exit, tidy),
		cmocka_unit_test_teardown(
			ends_at_the_deadline_what_ignores_signals_in_another_group, tidy),
		cmocka_unit_test_teardown(is_cancelled_from_another_thread, tidy),
		cmocka_unit_test_teardown(a_shell_reads_quoted_words_back, tidy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
