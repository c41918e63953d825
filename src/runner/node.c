/*
 * Runs jest or vitest through the scripts in share/runners/node. They read a plan (channel.cjs
 * describes it), and answer with events, each a JSON file whose path comes through the pipe.
 */
#include "config.h"

#include "node.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The runner's work on one list or batch. It is started again after a crash. */
struct node_job {
	struct slot *slot;
	bool only_lists;
	const uint32_t *tests;
	size_t count;
	struct names matched_files, finished_files, measured_tests;
	struct names started_files; /* by the present start */
	bool has_ended, has_bailed, has_failure;
};

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static bool has_name(const struct names *names, const char *name)
{
	return names_find(names, name) != NO_INDEX;
}

static const char *file_of(const struct harness *harness, uint32_t test)
{
	return harness->groups.items[harness_group(harness, test)];
}

/* Events. */

static int add_lines(struct report *report, uint32_t test, json_t *files, struct error *err)
{
	VEC(uint32_t) lines = { 0 };
	const char *path;
	json_t *numbers;
	int rc = 0;

	json_object_foreach (files, path, numbers) {
		lines.count = 0;
		for (size_t i = 0; i < json_array_size(numbers); i++)
			VEC_PUSH(lines, (uint32_t)json_integer_value(json_array_get(numbers, i)));
		rc = report_add_lines(report, test, report_path(report, path), lines.items,
				      lines.count, err);
		if (rc < 0)
			break;
	}
	free(lines.items);
	return rc;
}

/* A case that is not listed was not left out either. */
static bool is_wanted(const struct node_job *job, const char *name)
{
	uint32_t test = names_find(&job->slot->harness->tests, name);

	return test == NO_INDEX || slot_awaits(job->slot, test);
}

/* name is NULL for the lines that ran at import. */
static int add_coverage(struct harness *harness, const char *name, json_t *files, struct error *err)
{
	struct report *report = harness->options.coverage;

	pthread_mutex_lock(&harness->coverage_lock);

	uint32_t owner = name ? report_test(report, (struct test_alias){ ALIAS_RUNNER, "", name })
			      : NO_INDEX;
	int rc = add_lines(report, owner, files, err);

	if (rc < 0)
		harness->is_coverage_spoilt = true;
	else if (owner != NO_INDEX)
		report->measured.items[owner] = true;
	pthread_mutex_unlock(&harness->coverage_lock);
	return rc;
}

static int take_coverage(struct node_job *job, const json_t *event, struct error *err)
{
	struct harness *harness = job->slot->harness;
	const json_t *cases = json_object_get(event, "cases");

	for (size_t i = 0; i < json_array_size(cases); i++) {
		const json_t *item = json_array_get(cases, i);
		const json_t *opened = json_object_get(item, "opened");
		const char *name = text_of(item, "name");

		if (!is_wanted(job, name))
			continue;
		if (add_coverage(harness, name, json_object_get(item, "lines"), err) < 0)
			return -1;
		for (size_t o = 0; o < json_array_size(opened); o++)
			harness_note_opened_by_name(harness, name,
						    json_string_value(json_array_get(opened, o)));
		names_add(&job->measured_tests, name);
	}
	return add_coverage(harness, NULL, json_object_get(event, "atImport"), err);
}

static void take_outcome(struct node_job *job, const char *name, const char *file,
			 const struct outcome *outcome)
{
	struct harness *harness = job->slot->harness;
	uint32_t test = names_find(&harness->tests, name);

	if (job->only_lists) {
		harness_add_test(harness, name, file);
		return;
	}
	if (test == NO_INDEX)
		slot_report_unasked(job->slot, name, file, outcome);
	else if (slot_awaits(job->slot, test))
		slot_report(job->slot, test, outcome);
	/* The runner may fail a case that it does not run, as for a forbidden .only. */
	else if (outcome->verdict == VERDICT_FAIL)
		harness_fail_suite(harness, "%s failed:\n%s", name, outcome->output);
	job->has_failure |= outcome->verdict == VERDICT_FAIL;
}

/* A file that does not load, or that crashes, fails its cases or, if it has none, its own name. */
static void fail_file(struct node_job *job, const char *file, const struct outcome *outcome)
{
	const struct harness *harness = job->slot->harness;
	size_t failed_count = 0;

	for (const uint32_t *test = job->tests; test != job->tests + job->count; test++) {
		if (slot_awaits(job->slot, *test) && strcmp(file_of(harness, *test), file) == 0) {
			take_outcome(job, harness->tests.items[*test], file, outcome);
			failed_count++;
		}
	}
	if (!failed_count)
		take_outcome(job, file, file, outcome);
	names_add(&job->finished_files, file);
}

static int take_case(struct node_job *job, const json_t *item, const char *file, struct error *err)
{
	struct harness *harness = job->slot->harness;
	const char *name = text_of(item, "name"), *verdict = text_of(item, "verdict");
	struct outcome outcome = { .verdict = VERDICT_FAIL,
				   .seconds = json_number_value(json_object_get(item, "seconds")),
				   .is_flaky = strcmp(verdict, "flaky") == 0,
				   .is_measured = has_name(&job->measured_tests, name),
				   .output = text_of(item, "output") };

	if (outcome.is_flaky || strcmp(verdict, "pass") == 0)
		outcome.verdict = VERDICT_PASS;
	else if (strcmp(verdict, "skip") == 0)
		outcome.verdict = VERDICT_SKIP;
	if (outcome.verdict == VERDICT_SKIP && !job->only_lists && harness->options.coverage &&
	    is_wanted(job, name)) {
		outcome.is_measured = true;
		if (add_coverage(harness, name, NULL, err) < 0)
			return -1;
	}
	take_outcome(job, name, file, &outcome);
	return 0;
}

static int take_file(struct node_job *job, const json_t *event, struct error *err)
{
	const char *file = text_of(event, "file"), *error = text_of(event, "error");
	const json_t *cases = json_object_get(event, "cases");

	for (size_t i = 0; i < json_array_size(cases); i++)
		if (take_case(job, json_array_get(cases, i), file, err) < 0)
			return -1;
	if (*error && !json_array_size(cases))
		fail_file(job, file,
			  &(struct outcome){
				  .verdict = VERDICT_FAIL, .seconds = NAN, .output = error });
	else if (*error && !job->only_lists)
		harness_fail_suite(job->slot->harness, "%s failed outside its tests:\n%s", file,
				   error);
	names_add(&job->finished_files, file);
	return 0;
}

static int take_event(struct node_job *job, const json_t *event, struct error *err)
{
	const char *kind = text_of(event, "kind");
	const json_t *files = json_object_get(event, "files");

	if (strcmp(kind, "refused") == 0)
		return fail(err, ERR_USAGE, "cannot run %s: %s", job->slot->harness->runner->name,
			    text_of(event, "why"));
	if (strcmp(kind, "measured") == 0)
		return take_coverage(job, event, err);
	if (strcmp(kind, "finished") == 0)
		return take_file(job, event, err);
	for (size_t i = 0; i < json_array_size(files); i++)
		names_add(&job->matched_files, json_string_value(json_array_get(files, i)));
	if (strcmp(kind, "started") == 0)
		names_add(&job->started_files, text_of(event, "file"));
	job->has_ended = strcmp(kind, "ended") == 0;
	job->has_bailed |= json_is_true(json_object_get(event, "hasBailed"));
	return 0;
}

static int take_line(struct slot *slot, char *path, void *data, struct error *err)
{
	struct node_job *job = data;
	json_error_t problem;

	slot->last_event = clock_seconds();
	if (!*path) {
		if (!job->only_lists)
			slot_announce_unnamed(slot);
		return 0;
	}

	json_t *event = json_load_file(path, 0, &problem);
	int rc = event ? take_event(job, event, err)
		       : fail(err, ERR_FORMAT, "cannot read %s: %s", path, problem.text);

	json_decref(event);
	unlink(path);
	return rc;
}

/* Starts. */

static void append_text(json_t *array, const char *text)
{
	json_array_append_new(array, json_string(text));
}

/* A file with no case to run is left out, unless it may hold cases that the list lacks. */
static json_t *make_plan(const struct node_job *job)
{
	const struct harness *harness = job->slot->harness;
	const struct earlier_tests *earlier = harness->options.earlier;
	json_t *ordered = json_array(), *omitted = json_array(), *omitted_cases = json_array();
	struct names wanted = { 0 };

	for (size_t i = 0; i < job->count; i++)
		if (slot_awaits(job->slot, job->tests[i]))
			names_add(&wanted, file_of(harness, job->tests[i]));
	for (uint32_t test = 0; !job->only_lists && test < harness->tests.count; test++)
		if (!slot_awaits(job->slot, test))
			append_text(omitted_cases, harness->tests.items[test]);
	for (size_t i = 0; earlier && i < harness->groups.count; i++)
		if (earlier->wants_all ||
		    text_find(harness->groups.items[i], earlier->changed_paths.items,
			      earlier->changed_paths.count) != NO_INDEX)
			names_add(&wanted, harness->groups.items[i]);
	for (size_t i = 0; i < wanted.count; i++)
		append_text(ordered, wanted.items[i]);
	for (size_t i = 0; i < harness->groups.count; i++)
		if (!has_name(&wanted, harness->groups.items[i]))
			append_text(omitted, harness->groups.items[i]);
	for (size_t i = 0; i < job->finished_files.count; i++)
		append_text(omitted, job->finished_files.items[i]);
	names_release(&wanted);
	return json_pack("{s:s, s:b, s:b, s:i, s:o, s:o, s:o}", "top", harness->options.top,
			 "onlyLists", job->only_lists, "measures",
			 harness->options.coverage && !job->only_lists, "mostWorkers",
			 (int)harness->own_jobs, "orderedFiles", ordered, "omittedFiles", omitted,
			 "omittedCases", omitted_cases);
}

static int start(struct node_job *job, struct error *err)
{
	struct slot *slot = job->slot;
	struct process_spec spec = harness_command(slot->harness, &slot->arena);
	const char *path = arena_format(&slot->arena, "%s/plan", slot->out);
	json_t *plan = make_plan(job);
	int rc = json_dump_file(plan, path, JSON_COMPACT);

	json_decref(plan);
	if (rc < 0)
		return fail(err, ERR_IO, "cannot write %s", path);
	WORDS_ADD(&spec.environment, &slot->arena,
		  arena_format(&slot->arena, "SOONER_PLAN=%s", path));
	names_release(&job->started_files);
	job->started_files = (struct names){ 0 };
	job->has_ended = false;
	return slot_stream(slot, &spec,
			   &(struct event_stream){ .take_line = take_line, .data = job }, err);
}

static void fail_crashed_files(struct node_job *job)
{
	struct outcome crash = { 0 };

	for (size_t i = 0; i < job->started_files.count; i++) {
		if (has_name(&job->finished_files, job->started_files.items[i]))
			continue;
		if (!crash.has_crashed)
			crash = slot_crash(job->slot, NAN);
		fail_file(job, job->started_files.items[i], &crash);
	}
}

/* Whether the runner has left out a file that the plan did not. */
static bool has_files_left(const struct node_job *job)
{
	json_t *plan = make_plan(job), *omitted = json_object_get(plan, "omittedFiles");
	struct names settled = { 0 };
	bool has_left = false;

	for (size_t i = 0; i < json_array_size(omitted); i++)
		names_add(&settled, json_string_value(json_array_get(omitted, i)));
	for (size_t i = 0; i < job->matched_files.count; i++)
		has_left |= !has_name(&settled, job->matched_files.items[i]);
	names_release(&settled);
	json_decref(plan);
	return has_left;
}

static int fail_without_results(const struct node_job *job, struct error *err)
{
	struct slot *slot = job->slot;

	return fail_quoting(
		err,
		arena_format(&slot->arena, "get %s from %s%s",
			     job->only_lists ? "the list of tests" : "results",
			     slot->harness->runner->name,
			     process_succeeded(&slot->process) && !job->matched_files.count
				     ? " (does it find test files, and inherit NODE_OPTIONS?)"
				     : ""),
		&slot->process);
}

static int run_job(struct node_job *job, struct error *err)
{
	struct slot *slot = job->slot;

	for (bool has_left = true; has_left;) {
		size_t finished_before = job->finished_files.count;
		struct error why;

		if (start(job, err) < 0)
			return -1;
		if (job->has_bailed && !job->only_lists) {
			slot->harness->is_halted = true;
			return 0;
		}
		fail_crashed_files(job);
		has_left = has_files_left(job);
		if (!job->matched_files.count ||
		    (has_left && job->finished_files.count == finished_before))
			return fail_without_results(job, err);
		if (job->only_lists || job->has_failure || harness_suite_failure(slot->harness) ||
		    (job->has_ended && process_succeeded(&slot->process)))
			continue;
		fail_quoting(&why, "pass the run", &slot->process);
		harness_fail_suite(slot->harness, "%s", strchr(why.text, ':') + 2);
	}
	return 0;
}

static void job_release(struct node_job *job)
{
	names_release(&job->matched_files);
	names_release(&job->finished_files);
	names_release(&job->measured_tests);
	names_release(&job->started_files);
}

int node_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	struct node_job job = { .slot = slot, .tests = tests, .count = count };
	int rc = run_job(&job, err);

	for (size_t i = 0; rc == 0 && !slot->harness->is_halted && i < count; i++) {
		const char *name = slot->harness->tests.items[tests[i]];

		/* A file that did not load was stored under its own name. */
		slot_pass_over(slot, tests[i],
			       has_name(&job.finished_files, name) ? PASSED_OVER_REPLACED
								   : PASSED_OVER_GONE);
	}
	job_release(&job);
	return rc;
}

/* Opening. */

/* Only loading a file tells its cases, which can take as long as running them. */
static int list_by_loading(struct harness *harness, struct error *err)
{
	struct node_job job = { .only_lists = true };
	int rc = slot_prepare(&job.slot, harness, 0, err) < 0 ? -1 : run_job(&job, err);

	job_release(&job);
	return rc;
}

static bool is_script(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && (strstr(dot, "js") || strstr(dot, "ts"));
}

static void list_earlier_tests(struct harness *harness)
{
	const struct text_list *names = &harness->options.earlier->names;
	struct arena *arena = &harness->arena;

	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		const char *file = arena_strndup(arena, name, node_path_length(name));

		if ((name[strlen(file)] || is_script(file)) &&
		    text_starts_with(file, harness->options.folder_prefix) &&
		    (has_name(&harness->groups, file) ||
		     file_exists(arena_format(arena, "%s/%s", harness->options.top, file))))
			harness_add_test(harness, name, file);
	}
}

/* The programs of the project's packages come first, as under npm. */
static const char *program_path(struct harness *harness)
{
	const char *folder = harness->options.folder, *path = getenv("PATH");
	struct buffer text = { 0 };

	buffer_puts(&text, "PATH=");
	for (size_t end = strlen(folder); end >= strlen(harness->options.top) && end; end--)
		if (!folder[end] || folder[end] == '/')
			buffer_printf(&text, "%.*s/node_modules/.bin:", (int)end, folder);
	buffer_puts(&text, path ? path : "/usr/bin:/bin");
	return buffer_finish(&text, &harness->arena);
}

static int add_preload(struct harness *harness, struct error *err)
{
	const char *script = harness_share(harness, "node/preload.cjs");
	const char *before = getenv("NODE_OPTIONS");
	char *real = realpath(script, NULL);
	json_t *text = json_string(real);
	char *quoted = json_dumps(text, JSON_ENCODE_ANY);
	int rc = quoted ? 0 : fail(err, ERR_MISSING, "cannot find %s", script);

	if (quoted)
		WORDS_ADD(&harness->environment, &harness->arena,
			  arena_format(&harness->arena, "NODE_OPTIONS=%s --require %s",
				       before ? before : "", quoted));
	free(quoted);
	json_decref(text);
	free(real);
	return rc;
}

int node_open(struct harness *harness, struct error *err)
{
	harness->batching = BATCH_WHOLE;
	harness->runs_own_jobs = true;
	WORDS_ADD(&harness->environment, &harness->arena, program_path(harness));
	if (node_borrow_modules(harness, err) < 0 || add_preload(harness, err) < 0)
		return -1;
	if (!harness->options.earlier)
		return list_by_loading(harness, err);
	list_earlier_tests(harness);
	return 0;
}
