/* Opens and closes a harness, and holds the steps that all runners share. */
#include "config.h"

#include "harness.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

enum { QUOTED_BYTES = 1500, LIST_LIMIT_BYTES = 256 << 20 };

const char *harness_share(struct harness *harness, const char *name)
{
	char *path = share_path(arena_format(&harness->arena, "runners/%s", name));
	const char *kept = arena_strdup(&harness->arena, path);

	free(path);
	return kept;
}

const char *harness_path(const struct harness *harness, const char *path, struct arena *arena)
{
	if (*path == '/')
		return path;
	return arena_format(arena, "%s%s%s", harness->options.folder, *path ? "/" : "", path);
}

void paths_matching(struct names *out, const char *folder, const char *pattern)
{
	struct buffer whole = { 0 };
	glob_t found;

	for (const char *at = folder; *at; at++)
		buffer_printf(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	buffer_printf(&whole, "/%s", pattern);
	if (glob(whole.data, 0, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++)
			names_add(out, found.gl_pathv[i]);
		globfree(&found);
	}
	buffer_release(&whole);
}

int lines_read(struct names *out, const char *path, struct error *err)
{
	struct buffer text = { 0 };
	int rc = file_read(&text, path, LIST_LIMIT_BYTES, err);
	char *rest;

	for (char *line = rc < 0 ? NULL : strtok_r(text.data, "\r\n", &rest); line;
	     line = strtok_r(NULL, "\r\n", &rest))
		names_add(out, line);
	buffer_release(&text);
	return rc;
}

static const char *search_build_folder(struct harness *harness, const char *marker)
{
	static const char *const levels[] = { "", "*/", "*/*/" };
	struct names marked = { 0 };
	const char *best = NULL;

	for (size_t i = 0; i < COUNT_OF(levels) && !marked.count; i++)
		paths_matching(&marked, harness->options.folder,
			       arena_format(&harness->arena, "%s%s", levels[i], marker));
	/* As after "cmake -S backend -B build". */
	if (!marked.count && *harness->options.folder_prefix)
		paths_matching(&marked, harness->options.top,
			       arena_format(&harness->arena, "*/%s", marker));
	for (size_t i = marked.count; i-- > 0;) {
		const char *path = marked.items[i];
		const char *folder =
			arena_strndup(&harness->arena, path, strlen(path) - strlen(marker) - 1);

		if (!best || native_is_instrumented(folder) || !native_is_instrumented(best))
			best = folder;
	}
	names_release(&marked);
	return best;
}

const char *harness_named_folder(const struct harness *harness, const char *option)
{
	for (size_t i = 0; i + 1 < harness->command.count; i++)
		if (strcmp(harness->command.items[i], option) == 0)
			return harness->command.items[i + 1];
	return harness->options.settings->dir;
}

int harness_build_folder(const char **out, struct harness *harness, const char *named,
			 const char *marker, const char *remedy, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;

	if (options->is_checkout && *named == '/')
		return fail(err, ERR_USAGE,
			    "the build folder %s lies outside the temporary checkout; "
			    "give it relative to the top",
			    named);
	*out = *named ? harness_path(harness, named, arena) : search_build_folder(harness, marker);
	if (*out && file_exists(arena_format(arena, "%s/%s", *out, marker)))
		return 0;
	return fail(err, ERR_MISSING,
		    "found no %s in %s; set runner.dir to the build folder, or make one with: %s",
		    marker, *named ? named : "the project", remedy);
}

struct process_spec harness_spec(struct harness *harness, struct arena *arena)
{
	struct process_spec spec = { .folder = harness->options.folder,
				     .progress = harness->options.progress,
				     .activity = harness->activity,
				     .abandoned = &harness->is_halted };

	words_add(&spec.environment, arena, harness->environment.items, harness->environment.count);
	return spec;
}

struct process_spec harness_command(struct harness *harness, struct arena *arena)
{
	struct process_spec spec = harness_spec(harness, arena);

	words_add(&spec.words, arena, harness->command.items, harness->command.count);
	return spec;
}

bool harness_plain_command(struct words *out, struct harness *harness)
{
	const struct runner_options *options = &harness->options;
	const char *text = runner_shell_command(harness->runner, options->settings);
	struct arena *arena = &harness->arena;
	wordexp_t parts;

	if (options->command.count) {
		words_add(out, arena, options->command.items, options->command.count);
		return true;
	}
	/* A pattern would be matched in the wrong folder, and "A=1 ctest" is no program. */
	if (text[strcspn(text, "= ")] == '=' || strpbrk(text, "*?") ||
	    wordexp(text, &parts, WRDE_NOCMD) != 0) {
		words_split(out, arena, text);
		return false;
	}
	for (size_t i = 0; i < parts.we_wordc; i++)
		WORDS_ADD(out, arena, arena_strdup(arena, parts.we_wordv[i]));
	wordfree(&parts);
	return true;
}

int fail_quoting(struct error *err, const char *what, const struct process *process)
{
	const char *output = buffer_text(&process->output);
	size_t length = process->output.length;
	struct buffer end = { 0 };

	if (process->state == PROCESS_CANCELLED)
		return fail(err, ERR_CANCELLED, "cancelled");
	while (length && output[length - 1] == '\n')
		length--;

	size_t from = length > QUOTED_BYTES ? length - QUOTED_BYTES : 0;
	const char *line_end = from ? memchr(output + from, '\n', length - from) : NULL;

	from = line_end ? (size_t)(line_end - output) + 1 : from;
	process_describe_end(&end, process);
	error_set(err, ERR_IO, "cannot %s: the command %s%s%.*s", what, end.data,
		  length ? ", after this:\n" : "", (int)(length - from), output + from);
	buffer_release(&end);
	return -1;
}

int step_run(const struct process_spec *spec, const char *what, struct error *err)
{
	struct process process = { 0 };
	int rc = process_run(&process, spec, 0, err);

	if (rc == 0 && !process_succeeded(&process))
		rc = fail_quoting(err, what, &process);
	process_release(&process);
	return rc;
}

int harness_build(struct harness *harness, const char *shell_command, struct error *err)
{
	struct process_spec spec = harness_spec(harness, &harness->arena);

	WORDS_ADD(&spec.words, &harness->arena, "sh", "-c", shell_command);
	return step_run(&spec, "build the tests", err);
}

uint32_t harness_add_test(struct harness *harness, const char *name, const char *group)
{
	uint32_t test = names_add(&harness->tests, name);

	while (harness->test_groups.count <= test)
		VEC_PUSH(harness->test_groups, NO_INDEX);
	harness->test_groups.items[test] = group ? names_add(&harness->groups, group) : NO_INDEX;
	return test;
}

uint32_t harness_group(const struct harness *harness, uint32_t test)
{
	return test < harness->test_groups.count ? harness->test_groups.items[test] : NO_INDEX;
}

const struct names *harness_groups(const struct harness *harness)
{
	return &harness->groups;
}

void harness_fail_suite(struct harness *harness, const char *fmt, ...)
{
	va_list args;

	pthread_mutex_lock(&harness->coverage_lock);
	va_start(args, fmt);
	buffer_vprintf(&harness->suite_failure, fmt, args);
	va_end(args);
	buffer_putc(&harness->suite_failure, '\n');
	pthread_mutex_unlock(&harness->coverage_lock);
}

const char *harness_suite_failure(const struct harness *harness)
{
	return harness->suite_failure.length ? harness->suite_failure.data : NULL;
}

struct test_alias harness_alias(const struct harness *harness, uint32_t test)
{
	return (struct test_alias){ .kind = ALIAS_RUNNER,
				    .scope = "",
				    .name = harness->tests.items[test] };
}

int harness_read_coverage(struct harness *harness, uint32_t test, const char *path,
			  struct error *err)
{
	return harness_read_coverage_by_name(
		harness, test == NO_INDEX ? NULL : harness->tests.items[test], path, err);
}

int harness_read_coverage_by_name(struct harness *harness, const char *test, const char *path,
				  struct error *err)
{
	struct test_alias alias = { ALIAS_RUNNER, "", test };
	struct read_options options = { .test = test ? &alias : NULL };
	const struct reader *reader;

	pthread_mutex_lock(&harness->coverage_lock);

	int rc = report_read(harness->options.coverage, &reader, path, &options, err);

	if (rc < 0 || !reader->has_coverage)
		harness->is_coverage_spoilt = true;
	pthread_mutex_unlock(&harness->coverage_lock);
	if (rc == 0 && !reader->has_coverage)
		return fail(err, ERR_FORMAT, "%s holds no coverage: it is %s", path,
			    reader->summary);
	return rc;
}

void harness_note_opened(struct harness *harness, uint32_t test, const char *path)
{
	if (test < harness->tests.count)
		harness_note_opened_by_name(harness, harness->tests.items[test], path);
}

void harness_note_opened_by_name(struct harness *harness, const char *test, const char *path)
{
	struct test_alias alias = { ALIAS_RUNNER, "", test };
	struct report *report = harness->options.coverage;
	struct arena arena = { 0 };

	if (!report)
		return;

	const char *top = arena_format(&arena, "%s/", harness->options.top);
	char *real = realpath(harness_path(harness, path, &arena), NULL);

	if (real && text_starts_with(real, top)) {
		pthread_mutex_lock(&harness->coverage_lock);
		report_add_opened(report, report_test(report, alias), real + strlen(top));
		pthread_mutex_unlock(&harness->coverage_lock);
	}
	free(real);
	arena_release(&arena);
}

static void set_command(struct harness *harness)
{
	const struct runner_options *options = &harness->options;
	const char *shell = runner_shell_command(harness->runner, options->settings);
	struct arena *arena = &harness->arena;

	if (options->command.count)
		words_add(&harness->command, arena, options->command.items, options->command.count);
	else
		WORDS_ADD(&harness->command, arena, "sh", "-c",
			  arena_format(arena, "%s \"$@\"", shell), "sh");
}

void harness_note_built(struct harness *harness)
{
	harness->stopwatch.built_at = clock_seconds();
}

static int open_runner(struct harness *harness, struct error *err)
{
	struct stopwatch *watch = &harness->stopwatch;

	if (!harness->runner->build)
		harness_note_built(harness);
	if (harness->runner->ops->open(harness, err) < 0)
		return -1;
	if (!watch->built_at)
		harness_note_built(harness);
	stopwatch_start(harness);
	return 0;
}

static int prepare(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;

	if (folder_make_temporary(&harness->scratch, err) < 0)
		return -1;
	set_command(harness);
	/* Instrumented programs write counters whenever they run, in a build as in a plain run. */
	WORDS_ADD(&harness->environment, arena,
		  arena_format(arena, "GCOV_PREFIX=%s/unread", harness->scratch),
		  "GCOV_PREFIX_STRIP=0",
		  arena_format(arena, "LLVM_PROFILE_FILE=%s/unread/%%m.profraw", harness->scratch));
	harness->activity = "seconds building and listing the tests";
	if ((*options->settings->build &&
	     harness_build(harness, options->settings->build, err) < 0) ||
	    open_runner(harness, err) < 0)
		return -1;
	harness->activity = harness->slots[0].process.activity = NULL;
	if (!harness->tests.count && !options->earlier)
		return fail(err, ERR_MISSING, "the %s runner found no tests",
			    harness->runner->name);
	return 0;
}

int harness_open(struct harness **out, const struct runner *runner,
		 const struct runner_options *options, struct error *err)
{
	struct harness *harness = xcalloc(1, sizeof *harness);

	harness->runner = runner;
	harness->options = *options;
	harness->path_prefix = options->top;
	harness->usual_jobs = processor_count();
	harness->most_jobs = MOST_JOBS;
	harness->native = native_cache_new(options->top);
	pthread_mutex_init(&harness->coverage_lock, NULL);
	*out = NULL;
	if (prepare(harness, err) < 0) {
		harness_close(harness);
		return -1;
	}
	*out = harness;
	return 0;
}

void harness_close(struct harness *harness)
{
	if (!harness)
		return;
	for (size_t i = 0; i < MOST_JOBS; i++)
		slot_release(&harness->slots[i]);
	if (harness->runner->ops->close)
		harness->runner->ops->close(harness);
	folder_remove(harness->scratch);
	free(harness->scratch);
	native_cache_free(harness->native);
	names_release(&harness->tests);
	names_release(&harness->serial_tests);
	names_release(&harness->groups);
	stopwatch_release(&harness->stopwatch);
	index_map_release(&harness->program_frameworks);
	free(harness->test_groups.items);
	buffer_release(&harness->suite_failure);
	arena_release(&harness->arena);
	pthread_mutex_destroy(&harness->coverage_lock);
	free(harness);
}

const struct names *harness_tests(const struct harness *harness)
{
	return &harness->tests;
}

size_t harness_jobs(const struct harness *harness, size_t wanted)
{
	return MIN(wanted ? wanted : harness->usual_jobs, harness->most_jobs);
}

bool harness_runs_own_jobs(const struct harness *harness)
{
	return harness->runs_own_jobs || harness->is_parallel;
}

void harness_lock_coverage(struct harness *harness)
{
	pthread_mutex_lock(&harness->coverage_lock);
}

void harness_unlock_coverage(struct harness *harness)
{
	pthread_mutex_unlock(&harness->coverage_lock);
}

bool harness_coverage_is_sound(const struct harness *harness)
{
	return !harness->is_coverage_spoilt;
}

const char *harness_path_prefix(const struct harness *harness)
{
	return harness->path_prefix;
}
