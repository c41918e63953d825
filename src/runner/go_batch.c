/*
 * Runs Go tests. A function runs whole, as under "go test": its subtests may depend on each other,
 * and some may be new. The verdicts that no batch has asked for yet wait for a later one.
 */
#include "config.h"

#include "go.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Linux takes 128 KiB in one argument, and Go compiles the patterns anew for each subtest. */
enum { MOST_PATTERN_BYTES = 64 << 10, MOST_LEFT_OUT = 200 };

/* One start of a package's program. */
struct go_start {
	struct slot *slot;
	struct go_package *package;
	struct go_output output;
	bool has_failed_test;
};

struct process_spec go_package_spec(const struct go_package *package, struct harness *harness,
				    struct arena *arena)
{
	struct process_spec spec = harness_spec(harness, arena);

	spec.folder = package->folder;
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "PWD=%s", package->folder),
		  arena_format(arena, "PATH=%s", package->search_path));
	WORDS_ADD(&spec.words, arena, package->program);
	return spec;
}

void go_pattern_add(struct buffer *out, const char *name)
{
	buffer_putc(out, '^');
	for (const char *at = name; *at; at++)
		if (*at == '/')
			buffer_puts(out, "$/^");
		else
			buffer_printf(out, "%s%c", strchr("\\.+*?()|[]{}^$", *at) ? "\\" : "", *at);
	buffer_putc(out, '$');
}

static const char *case_of_test(const struct harness *harness, const struct go_package *package,
				uint32_t test)
{
	return harness->tests.items[test] + strlen(package->path) + 1;
}

/* The files of a run for coverage are this path and ".cover", and this path and ".log". */
static const char *record_of(struct slot *slot, const struct go_function *function)
{
	const struct go_project *go = slot->harness->own;

	return arena_format(&slot->arena, "%s/function%td", slot->harness->scratch,
			    function - go->functions.items);
}

/* Ours come first, since the flags end at the first of the user's arguments that is none. */
static struct process_spec test_spec(struct slot *slot, const struct go_package *package,
				     const char *run, const char *skip, const char *record)
{
	struct arena *arena = &slot->arena;
	struct process_spec spec = go_package_spec(package, slot->harness, arena);

	WORDS_ADD(&spec.words, arena, package->is_recent ? "-test.v=test2json" : "-test.v",
		  arena_format(arena, "-test.run=%s", run));
	if (*skip)
		WORDS_ADD(&spec.words, arena, arena_format(arena, "-test.skip=%s", skip));
	if (record)
		WORDS_ADD(&spec.words, arena,
			  arena_format(arena, "-test.coverprofile=%s.cover", record),
			  arena_format(arena, "-test.testlogfile=%s.log", record));
	words_add(&spec.words, arena, package->arguments.items, package->arguments.count);
	return spec;
}

/* Coverage. */

/* The log has lines such as "open testdata/a.txt" and "chdir /tmp". */
static int note_opened(struct slot *slot, const char *test, const char *folder, const char *path,
		       struct error *err)
{
	struct names lines = { 0 };
	int rc = file_exists(path) ? lines_read(&lines, path, err) : 0;

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *name = line + strcspn(line, " ") + 1;

		if (text_starts_with(line, "chdir "))
			folder = name;
		else if (text_starts_with(line, "open "))
			harness_note_opened_by_name(
				slot->harness, test,
				*name == '/' ? name
					     : arena_format(&slot->arena, "%s/%s", folder, name));
	}
	names_release(&lines);
	return rc;
}

static bool has_profile(struct slot *slot, const char *record)
{
	struct stat info;

	return stat(arena_format(&slot->arena, "%s.cover", record), &info) == 0 && info.st_size > 0;
}

/* Whether running a subtest alone costs little more than the subtest itself. */
static bool is_worth_a_process(const struct go_function *function, const struct go_case *subtest)
{
	static const double small_seconds = 0.025;

	return subtest != function->cases.items && function->cases.count > 2 &&
	       function->own_seconds <= MAX(small_seconds, 2 * subtest->seconds);
}

/* Sets *record to the subtest's own, unless it goes another way alone than with the others. */
static int run_alone(const char **record, struct slot *slot, const struct go_function *function,
		     uint32_t index, struct error *err)
{
	static const char *const words[] = {
		[VERDICT_PASS] = "PASS", [VERDICT_FAIL] = "FAIL", [VERDICT_SKIP] = "SKIP"
	};
	struct arena *arena = &slot->arena;
	const char *name = function->case_names.items[index];
	const char *own = arena_format(arena, "%s/subtest", slot->out);
	struct buffer pattern = { 0 };
	struct process process = { 0 };

	go_pattern_add(&pattern, name);

	struct process_spec spec =
		test_spec(slot, function->package, buffer_finish(&pattern, arena),
			  function->package->skip_pattern, own);

	int rc = slot_empty_out(slot, err);

	pthread_rwlock_rdlock(&function->package->running);
	if (rc == 0)
		rc = process_run(&process, &spec, slot->harness->options.settings->timeout_seconds,
				 err);
	pthread_rwlock_unlock(&function->package->running);
	if (rc == 0 && has_profile(slot, own) &&
	    strstr(buffer_text(&process.output),
		   arena_format(arena, "--- %s: %s (", words[function->cases.items[index].verdict],
				name)))
		*record = own;
	process_release(&process);
	return rc;
}

static int measure(struct outcome *outcome, struct slot *slot, const struct go_function *function,
		   uint32_t index, const char *test, struct error *err)
{
	const char *record = record_of(slot, function);

	if (!slot->harness->options.coverage || outcome->has_crashed)
		return 0;
	if (is_worth_a_process(function, &function->cases.items[index]) &&
	    run_alone(&record, slot, function, index, err) < 0)
		return -1;
	outcome->is_measured = has_profile(slot, record);
	if (!outcome->is_measured)
		return 0;
	if (note_opened(slot, test, function->package->folder,
			arena_format(&slot->arena, "%s.log", record), err) < 0)
		return -1;
	return harness_read_coverage_by_name(slot->harness, test,
					     arena_format(&slot->arena, "%s.cover", record), err);
}

/* Verdicts. */

/* A parent counts as a test only for a failure that none of its subtests explains. */
static bool is_test(const struct go_case *one)
{
	return !one->is_parent || (one->verdict == VERDICT_FAIL && !one->has_failed_child);
}

static int report_case(struct slot *slot, struct go_function *function, uint32_t index,
		       struct error *err)
{
	struct harness *harness = slot->harness;
	const struct go_project *go = harness->own;
	struct go_case *one = &function->cases.items[index];
	const char *name = arena_format(&slot->arena, "%s#%s", function->package->path,
					function->case_names.items[index]);
	uint32_t test = names_find(&harness->tests, name);
	struct outcome outcome = { .verdict = one->verdict,
				   .seconds = one->seconds,
				   .has_crashed = one->has_crashed,
				   .output = buffer_text(&one->output) };
	bool is_awaited = slot_awaits(slot, test);
	/* A failure counts even if the selection lacks it, unless a rule leaves the test out. */
	bool is_urgent =
		test == NO_INDEX || (one->verdict == VERDICT_FAIL && !harness->options.coverage &&
				     go->wish_of_test.items[test] != WISH_NEVER);

	if (!is_test(one) || names_find(&function->unasked, name) != NO_INDEX) {
		slot_pass_over(slot, test,
			       one->is_parent ? PASSED_OVER_REPLACED : PASSED_OVER_REPORTED);
		return 0;
	}
	if (harness->is_halted || (!is_awaited && (!is_urgent || one->is_reported)))
		return 0;
	if (measure(&outcome, slot, function, index, name, err) < 0)
		return -1;
	one->is_reported = is_awaited;
	if (is_awaited) {
		slot_report(slot, test, &outcome);
	} else {
		names_add(&function->unasked, name);
		slot_report_unasked(slot, name, NULL, &outcome);
	}
	return 0;
}

static int report_function(struct slot *slot, struct go_function *function, struct error *err)
{
	for (uint32_t i = 0; i < function->cases.count; i++)
		if (report_case(slot, function, i, err) < 0)
			return -1;
	for (uint32_t i = 0; i < function->test_count; i++) {
		uint32_t test = function->first_test + i;
		const char *name = case_of_test(slot->harness, function->package, test);

		if (names_find(&function->case_names, name) == NO_INDEX &&
		    names_find(&function->left_out, name) == NO_INDEX)
			slot_pass_over(slot, test, PASSED_OVER_GONE);
	}
	if (function->package->fails_fast && function->cases.count &&
	    function->cases.items[0].verdict == VERDICT_FAIL && !slot->harness->options.coverage)
		slot->harness->is_halted = true;
	return 0;
}

/* A listed subtest that did not start is gone only if nothing kept it from starting. */
static void account_for_unstarted(struct go_function *function, const struct harness *harness)
{
	struct names stand_ins = { 0 };

	for (uint32_t i = 0; i < function->test_count; i++) {
		const char *name =
			case_of_test(harness, function->package, function->first_test + i);

		if (names_find(&function->case_names, name) != NO_INDEX)
			continue;

		struct go_case *parent = go_function_parent(function, name);

		if (names_find(&function->left_out, name) != NO_INDEX)
			parent->is_parent = true;
		else if ((parent->verdict != VERDICT_PASS && !parent->has_failed_child) ||
			 function->is_cut_short)
			names_add(&stand_ins, name);
	}
	for (size_t i = 0; i < stand_ins.count; i++) {
		go_function_parent(function, stand_ins.items[i])->is_parent = true;
		go_function_add_case(function, stand_ins.items[i]);
	}
	names_release(&stand_ins);
}

static int settle_ended(struct go_start *start, struct error *err)
{
	for (size_t i = 0; i < start->output.function_names.count; i++) {
		struct go_function *function = start->output.functions[i];

		if (function->stage != GO_ENDED)
			continue;

		bool has_failed = function->cases.items[0].verdict == VERDICT_FAIL;

		start->has_failed_test |= has_failed;
		function->stage = GO_SETTLED;
		/* It may have failed for want of the subtests that were left out. */
		if (has_failed && function->left_out.count && !function->must_run_whole) {
			function->must_run_whole = true;
			go_function_forget(function);
			start->output.current = NULL;
			continue;
		}
		go_function_relate(function);
		account_for_unstarted(function, start->slot->harness);
		if (!start->slot->harness->options.coverage &&
		    report_function(start->slot, function, err) < 0)
			return -1;
	}
	return 0;
}

/* Running. */

static int take_line(struct slot *slot, char *line, void *data, struct error *err)
{
	struct go_start *start = data;
	struct go_function *before = start->output.current;

	if (go_output_resumes(&start->output, line)) {
		slot->last_event = clock_seconds();
		if (before && before->stage == GO_ENDED && !start->package->repeats &&
		    settle_ended(start, err) < 0)
			return -1;
	}
	go_output_take(&start->output, line);
	return 0;
}

/* Adds to the pattern those of a function's subtests that this run can do without. */
static void leave_out(struct buffer *skip, struct slot *slot, struct go_function *function)
{
	const struct go_project *go = slot->harness->own;

	for (uint32_t i = 0; function->package->is_recent && i < function->test_count; i++) {
		uint32_t test = function->first_test + i;
		const char *name = case_of_test(slot->harness, function->package, test);
		enum test_wish wish = go->wish_of_test.items[test];
		bool is_spared = wish == WISH_SPARE && !function->must_run_whole &&
				 function->left_out.count < MOST_LEFT_OUT;

		if (slot_awaits(slot, test) || (!is_spared && wish != WISH_NEVER) ||
		    skip->length > MOST_PATTERN_BYTES)
			continue;
		names_add(&function->left_out, name);
		buffer_puts(skip, skip->length ? "|" : "");
		go_pattern_add(skip, name);
	}
}

static void judge_status(struct go_start *start)
{
	struct process *process = &start->slot->process;
	struct go_package *package = start->package;
	struct error ending;

	if (!process_succeeded(process) && !start->has_failed_test &&
	    !atomic_exchange(&package->has_failed_suite, true)) {
		fail_quoting(&ending, "end the tests", process);
		harness_fail_suite(start->slot->harness, "%s: %s", package->path, ending.text);
	}
	/* Only the user's -skip can keep a listed function from starting in a run that goes well.
	 */
	for (size_t i = 0; i < start->output.function_names.count; i++) {
		struct go_function *function = start->output.functions[i];

		if (function->stage != GO_WANTED)
			continue;
		go_function_forget(function);
		if (*package->skip_pattern && process_succeeded(process))
			function->stage = GO_SETTLED;
	}
}

static int run_functions(struct slot *slot, struct go_function **functions, size_t count,
			 bool is_alone, struct error *err)
{
	struct go_package *package = functions[0]->package;
	struct go_start start = { slot, package, .output.functions = functions };
	struct event_stream stream = { .is_standard_output = true,
				       .take_line = take_line,
				       .data = &start,
				       .judges_crashes = true };
	struct buffer run = { 0 }, skip = { 0 };
	const char *record = slot->harness->options.coverage ? record_of(slot, functions[0]) : NULL;

	buffer_puts(&skip, package->skip_pattern);
	for (size_t i = 0; i < count && run.length < MOST_PATTERN_BYTES; i++) {
		go_function_forget(functions[i]);
		functions[i]->stage = GO_WANTED;
		functions[i]->own_seconds = 0;
		names_add(&start.output.function_names, functions[i]->name);
		buffer_printf(&run, "%s%s", i ? "|" : "^(", functions[i]->name);
		leave_out(&skip, slot, functions[i]);
	}
	buffer_printf(&run, ")$%s", package->subtest_pattern);

	struct process_spec spec = test_spec(slot, package, buffer_finish(&run, &slot->arena),
					     buffer_finish(&skip, &slot->arena), record);

	(is_alone ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&package->running);

	int rc = slot_stream(slot, &spec, &stream, err);

	pthread_rwlock_unlock(&package->running);
	if (rc == 0) {
		go_output_finish(&start.output, slot);
		rc = settle_ended(&start, err);
	}
	if (rc == 0)
		judge_status(&start);
	names_release(&start.output.function_names);
	return rc;
}

static bool must_run(struct slot *slot, const struct go_function *function)
{
	for (uint32_t test = function->first_test;
	     test < function->first_test + function->test_count; test++) {
		const char *name = case_of_test(slot->harness, function->package, test);
		uint32_t index = names_find(&function->case_names, name);

		if (slot_awaits(slot, test) &&
		    (function->stage != GO_SETTLED ||
		     names_find(&function->left_out, name) != NO_INDEX ||
		     (index != NO_INDEX && function->cases.items[index].is_reported)))
			return true;
	}
	return false;
}

/* collect repeats a failed test alone, but only one that was listed. */
static bool may_have_been_disturbed(const struct harness *harness,
				    const struct go_function *function)
{
	return harness->options.coverage && harness->own_jobs != 1 && function->cases.count > 1 &&
	       function->cases.items[0].verdict == VERDICT_FAIL;
}

/* The functions are of one package, and in its order, which is also that of locking them. */
static int serve_functions(struct slot *slot, struct go_function **functions, size_t count,
			   struct error *err)
{
	const struct harness *harness = slot->harness;
	struct go_function **due = arena_array(&slot->arena, count, sizeof(struct go_function *));
	/* go itself runs packages side by side, but never one beside itself. */
	bool is_alone = !harness->own_jobs;
	size_t due_count = 0;
	int rc = 0;

	for (size_t i = 0; i < count; i++)
		pthread_mutex_lock(&functions[i]->lock);
	for (size_t i = 0; i < count; i++)
		if (must_run(slot, functions[i]))
			due[due_count++] = functions[i];
	if (due_count)
		rc = run_functions(slot, due, due_count, is_alone, err);
	if (rc == 0 && due_count && may_have_been_disturbed(harness, due[0]))
		rc = run_functions(slot, due, 1, true, err);
	for (size_t i = 0; rc == 0 && i < count; i++)
		if (functions[i]->stage == GO_SETTLED)
			rc = report_function(slot, functions[i], err);
	for (size_t i = 0; i < count; i++)
		pthread_mutex_unlock(&functions[i]->lock);
	return rc;
}

static bool is_awaited(const struct slot *slot, const struct go_function *function)
{
	for (uint32_t i = 0; i < function->test_count; i++)
		if (slot_awaits(slot, function->first_test + i))
			return true;
	return false;
}

/* A profile tells of a whole process, so for coverage each function has its own. */
static int serve_test(struct slot *slot, uint32_t test, struct error *err)
{
	const struct go_project *go = slot->harness->own;
	struct go_function *own = &go->functions.items[go->function_of_test.items[test]];
	VEC(struct go_function *) functions = { 0 };

	for (size_t i = 0; i < go->functions.count; i++) {
		struct go_function *function = &go->functions.items[i];

		if (slot->harness->options.coverage
			    ? function == own
			    : function->package == own->package && is_awaited(slot, function))
			VEC_PUSH(functions, function);
	}
	slot_announce(slot, test);

	int rc = serve_functions(slot, functions.items, functions.count, err);

	free(functions.items);
	return rc;
}

int go_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		/* The second try is for a function that failed in part, and is to run whole. */
		for (int tries = 0; slot_awaits(slot, tests[i]); tries++) {
			if (tries == 2 || slot->harness->is_halted)
				return 0;
			if (serve_test(slot, tests[i], err) < 0)
				return -1;
		}
	}
	return 0;
}
