/*
 * Rust: the user's "cargo test" builds the tests, but a script of ours stands in for each program
 * that it starts, and notes how. So cargo alone decides on packages, features and environment.
 */
#include "config.h"

#include "cargo.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { KEPT_LIMIT_BYTES = 64 << 20 };

struct cargo_build {
	struct harness *harness;
	struct arena *arena;
	const char *kept;
	struct words variables; /* ours, which the tests are not to see */
	json_t *targets; /* of the test programs that have not been seen to start, by file name */
};

static bool is_one_of(const char *word, const char *const *choices)
{
	for (; *choices; choices++)
		if (strcmp(word, *choices) == 0)
			return true;
	return false;
}

static const char *value_in(const struct words *environment, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < environment->count; i++)
		if (strncmp(environment->items[i], name, length) == 0 &&
		    environment->items[i][length] == '=')
			return environment->items[i] + length + 1;
	return "";
}

static const char *variable_or(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

static int check_command(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct words words = harness->command;
	bool has_cargo = false, has_test = false;

	if (!options->command.count) {
		words = (struct words){ 0 };
		words_split(&words, &harness->arena,
			    runner_shell_command(&runner_cargo, options->settings));
	}
	for (size_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++) {
		const char *word = words.items[i];

		if (is_one_of(word, TEXTS("--no-run", "--help", "-h")) ||
		    text_starts_with(word, "--message-format") ||
		    (has_cargo && !has_test &&
		     is_one_of(word, TEXTS("nextest", "miri", "llvm-cov", "bench"))))
			return fail(err, ERR_USAGE,
				    "the cargo runner takes 'cargo test', without '%s'", word);
		has_cargo |= strcmp(path_basename(word), "cargo") == 0;
		has_test |= is_one_of(word, TEXTS("test", "t"));
	}
	return 0;
}

/* The user's command, with our options before any "--". */
static struct process_spec command_with(struct harness *harness, struct words options)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);
	struct words command = harness->command;
	const char *shell = runner_shell_command(&runner_cargo, harness->options.settings);
	const char *mark = harness->options.command.count ? NULL : strstr(shell, " -- ");
	size_t before = 0;

	if (mark) {
		command = (struct words){ 0 };
		WORDS_ADD(&command, arena, "sh", "-c",
			  arena_format(arena, "%.*s \"$@\"%s", (int)(mark - shell), shell, mark),
			  "sh");
	}
	while (before < command.count && strcmp(command.items[before], "--") != 0)
		before++;
	words_add(&spec.words, arena, command.items, before);
	words_add(&spec.words, arena, options.items, options.count);
	words_add(&spec.words, arena, command.items + before, command.count - before);
	return spec;
}

/* The files of share/ are installed as data, which cargo could not start. */
static int install_script(struct harness *harness, const char *name, const char *path,
			  struct error *err)
{
	struct buffer text = { 0 };
	int rc = file_read(&text, harness_share(harness, name), KEPT_LIMIT_BYTES, err);

	if (rc == 0)
		rc = file_write(path, text.data, text.length, err);
	if (rc == 0 && chmod(path, 0755) < 0)
		rc = fail(err, ERR_IO, "cannot make %s executable", path);
	buffer_release(&text);
	return rc;
}

/* A folder of its own spares the user's build, and is kept so that the next one is quick. */
static int prepare_coverage(struct cargo_build *build, struct error *err)
{
	struct harness *harness = build->harness;
	struct arena *arena = build->arena;
	const char *usual = harness_path(harness, variable_or("CARGO_TARGET_DIR", "target"), arena);
	const char *folder = arena_format(arena, "%s/sooner",
					  harness->options.is_checkout ? harness->scratch : usual);
	const char *wrapper = arena_format(arena, "%s/instrument", folder);

	WORDS_ADD(&build->variables, arena, arena_format(arena, "CARGO_TARGET_DIR=%s", folder),
		  arena_format(arena, "RUSTC_WORKSPACE_WRAPPER=%s", wrapper),
		  arena_format(arena, "SOONER_WRAPPER=%s",
			       variable_or("RUSTC_WORKSPACE_WRAPPER", "")));
	if (folder_make(folder, err) < 0 ||
	    file_write(arena_format(arena, "%s/.gitignore", folder), "*\n", 2, err) < 0)
		return -1;
	return install_script(harness, "cargo-instrument.sh", wrapper, err);
}

static int read_artifacts(struct cargo_build *build, const char *path, struct error *err)
{
	struct names lines = { 0 };
	int rc = lines_read(&lines, path, err);

	for (size_t i = 0; rc == 0 && i < lines.count; i++) {
		json_t *message = json_loads(lines.items[i], 0, NULL);
		const char *program = json_string_value(json_object_get(message, "executable"));

		if (program)
			native_add_programs(build->harness, program);
		if (program &&
		    json_is_true(json_object_get(json_object_get(message, "profile"), "test")))
			json_object_set(build->targets, path_basename(program),
					json_object_get(message, "target"));
		json_decref(message);
	}
	names_release(&lines);
	return rc;
}

static int run_cargo(struct cargo_build *build, struct error *err)
{
	struct harness *harness = build->harness;
	struct arena *arena = build->arena;
	const char *keep = arena_format(arena, "%s/keep", build->kept);
	const char *rustdoc = arena_format(arena, "%s/rustdoc", build->kept);
	struct buffer setting = { 0 };
	struct words options = { 0 };

	buffer_puts(&setting, "target.'cfg(all())'.runner=[\"");
	for (const char *at = keep; *at; at++)
		buffer_printf(&setting, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
	buffer_puts(&setting, "\"]");
	WORDS_ADD(&options, arena, "--message-format=json-render-diagnostics", "--config",
		  buffer_finish(&setting, arena));
	WORDS_ADD(&build->variables, arena, arena_format(arena, "SOONER_KEPT=%s", build->kept),
		  arena_format(arena, "RUSTDOC=%s", rustdoc),
		  arena_format(arena, "SOONER_RUSTDOC=%s", variable_or("RUSTDOC", "rustdoc")));
	if (folder_make(build->kept, err) < 0 ||
	    install_script(harness, "cargo-keep.sh", keep, err) < 0 ||
	    install_script(harness, "cargo-keep.sh", rustdoc, err) < 0 ||
	    (harness->options.coverage && prepare_coverage(build, err) < 0))
		return -1;

	struct process_spec spec = command_with(harness, options);

	words_add(&spec.environment, arena, build->variables.items, build->variables.count);
	spec.output_path = arena_format(arena, "%s/messages", build->kept);
	if (step_run(&spec, "build the tests", err) == 0)
		return read_artifacts(build, spec.output_path, err);
	if (strstr(err->text, "profiler_builtins"))
		return fail(err, ERR_MISSING,
			    "this rustc was built without the library that measures coverage; "
			    "use one from rustup, or on Debian rustc-web");
	return -1;
}

/* Each word in the file ends with a NUL. */
static int read_words(struct words *out, const char *path, struct arena *arena, struct error *err)
{
	struct buffer text = { 0 };
	int rc = file_read(&text, path, KEPT_LIMIT_BYTES, err);

	for (size_t at = 0; rc == 0 && at < text.length; at += strlen(text.data + at) + 1)
		WORDS_ADD(out, arena, arena_strdup(arena, text.data + at));
	buffer_release(&text);
	return rc;
}

static int read_program(struct cargo_program *out, struct cargo_build *build, const char *stem,
			struct error *err)
{
	struct arena *arena = build->arena;
	struct words words = { 0 }, environment = { 0 };

	if (read_words(&words, arena_format(arena, "%s.words", stem), arena, err) < 0 ||
	    read_words(&environment, arena_format(arena, "%s.environment", stem), arena, err) < 0)
		return -1;
	if (words.count < 2)
		return fail(err, ERR_FORMAT, "cargo named no test program");
	*out = (struct cargo_program){ .folder = words.items[0] };
	words_add(&out->words, arena, words.items + 1, words.count - 1);
	/* CARGO_MAKEFLAGS names a job server, which has ended with cargo. */
	for (size_t i = 0; i < environment.count; i++)
		if (!is_one_of(environment.items[i], build->variables.items) &&
		    !text_starts_with(environment.items[i], "CARGO_MAKEFLAGS="))
			WORDS_ADD(&out->environment, arena, environment.items[i]);
	out->threads = strtoul(value_in(&environment, "RUST_TEST_THREADS"), NULL, 10);
	return 0;
}

/* Takes our options out of rustdoc's again. */
static void describe_doc_tests(struct cargo_program *program, const char *package,
			       struct arena *arena)
{
	struct words given = program->words;

	program->kind = CARGO_DOC;
	program->id = arena_format(arena, "%s::doc/%s", package,
				   value_in(&program->environment, "CARGO_CRATE_NAME"));
	program->words = (struct words){ 0 };
	for (size_t i = 0; i < given.count; i++)
		if (is_one_of(given.items[i],
			      TEXTS("--test-runtool", "--runtool", "--error-format")))
			i++;
		else
			WORDS_ADD(&program->words, arena, given.items[i]);
}

/* cargo does not tell of "harness = false", and a custom harness may take --list for "run". */
static bool has_libtest(const char *path)
{
	static const char mark[] = "RUST_TEST_SHUFFLE_SEED";
	FILE *file = fopen(path, "rb");
	size_t matched = 0;

	for (int byte; file && mark[matched] && (byte = getc_unlocked(file)) != EOF;)
		matched = byte == mark[matched] ? matched + 1 : byte == *mark;
	if (file)
		fclose(file);
	return !mark[matched];
}

static void describe_program(struct cargo_program *program, struct cargo_build *build)
{
	const char *package = value_in(&program->environment, "CARGO_PKG_NAME");
	const char *path = program->words.items[0], *name = "", *kind = "";
	json_t *target = json_object_get(build->targets, path_basename(path));

	if (!target) {
		describe_doc_tests(program, package, build->arena);
		return;
	}
	json_unpack(target, "{s:s, s:[s]}", "name", &name, "kind", &kind);
	program->kind = has_libtest(path) ? CARGO_LIBTEST : CARGO_CUSTOM;
	if (is_one_of(kind, TEXTS("bin", "bench", "example")))
		program->id = arena_format(build->arena, "%s::%s/%s", package, kind, name);
	else if (strcmp(kind, "test") == 0)
		program->id = arena_format(build->arena, "%s::%s", package, name);
	else
		program->id = package;
	json_object_del(build->targets, path_basename(path));
}

/* Moves libtest's filters out of the program's words, and drops what only shapes its output. */
static int take_filters(struct words *filters, struct cargo_program *program, struct arena *arena,
			struct error *err)
{
	const char *const *with_value =
		TEXTS("--skip", "--test-threads", "--format", "--color", "--shuffle-seed", "-Z");
	struct words given = program->words;

	program->words = (struct words){ 0 };
	WORDS_ADD(&program->words, arena, given.items[0]);
	for (size_t i = 1; i < given.count; i++) {
		const char *word = given.items[i];

		if (is_one_of(word, with_value) && i + 1 < given.count)
			word = arena_format(arena, "%s%s%s", word, word[1] == 'Z' ? "" : "=",
					    given.items[++i]);

		const char *name = arena_strndup(arena, word, strcspn(word, "="));

		if (is_one_of(name, TEXTS("--list", "--help", "-h", "--logfile", "--bench", "--")))
			return fail(err, ERR_USAGE,
				    "the cargo runner cannot pass '%s' to the tests", name);
		if (*word != '-' || is_one_of(name, TEXTS("--skip", "--exact")))
			WORDS_ADD(filters, arena, word);
		else if (strcmp(name, "--test-threads") == 0 && word[strlen(name)])
			program->threads = strtoul(word + strlen(name) + 1, NULL, 10);
		else if (!is_one_of(name, TEXTS("--format", "--color", "--quiet", "-q",
						"--report-time", "-Zunstable-options")))
			WORDS_ADD(&program->words, arena, word);
	}
	return 0;
}

static int list_cases(struct harness *harness, struct cargo_program *program, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct words filters = { 0 };
	struct names lines = { 0 };

	if (take_filters(&filters, program, arena, err) < 0)
		return -1;

	struct process_spec spec = cargo_spec(harness, program, arena);
	size_t before = harness->tests.count, tests = 0, benchmarks = 0;
	bool has_total = false;

	WORDS_ADD(&spec.words, arena, "--list");
	words_add(&spec.words, arena, filters.items, filters.count);
	spec.output_path = arena_format(arena, "%s/listing", harness->scratch);
	if (step_run(&spec, arena_format(arena, "list the tests of %s", program->id), err) < 0 ||
	    lines_read(&lines, spec.output_path, err) < 0)
		return -1;
	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *comma = strstr(line, ", ");
		char *end;

		if (text_ends_with(line, ": test") || text_ends_with(line, ": benchmark")) {
			harness_add_test(harness,
					 arena_format(arena, "%s#%.*s", program->id,
						      (int)(strrchr(line, ':') - line), line),
					 program->id);
		} else if (comma) {
			tests = strtoul(line, &end, 10);
			benchmarks = strtoul(comma + 1, NULL, 10);
			has_total = text_starts_with(end, " test");
		}
	}
	names_release(&lines);
	if (has_total && tests + benchmarks == harness->tests.count - before)
		return 0;
	return fail(err, ERR_FORMAT, "the tests that %s lists do not add up to its total",
		    program->id);
}

static int list_tests(struct cargo_build *build, struct error *err)
{
	struct harness *harness = build->harness;
	size_t count = 0;

	while (file_exists(arena_format(build->arena, "%s/%zu.words", build->kept, count)))
		count++;

	struct cargo_program *programs = harness->own =
		arena_array(build->arena, count, sizeof *programs);

	for (size_t i = 0; i < count; i++) {
		/* A program without tests gets no group, and the next takes its place. */
		struct cargo_program *program = &programs[harness->groups.count];

		if (read_program(program, build,
				 arena_format(build->arena, "%s/%zu", build->kept, i), err) < 0)
			return -1;
		describe_program(program, build);
		if (names_find(&harness->groups, program->id) != NO_INDEX)
			return fail(err, ERR_USAGE, "cargo runs %s twice; give only one --target",
				    program->id);
		if (program->kind != CARGO_LIBTEST)
			harness_add_test(harness, program->id, program->id);
		else if (list_cases(harness, program, err) < 0)
			return -1;
		if (program->threads)
			harness->most_jobs = MIN(harness->most_jobs, program->threads);
	}
	if (!json_object_size(build->targets))
		return 0;
	return fail(err, ERR_USAGE,
		    "cargo did not hand over %s; sooner cannot work with a target's 'runner' in "
		    "cargo's "
		    "configuration, or with CARGO_TARGET_*_RUNNER",
		    json_object_iter_key(json_object_iter(build->targets)));
}

static int cargo_open(struct harness *harness, struct error *err)
{
	struct cargo_build build = {
		.harness = harness,
		.arena = &harness->arena,
		.kept = arena_format(&harness->arena, "%s/kept", harness->scratch),
		.targets = json_object(),
	};
	bool is_open = check_command(harness, err) == 0 && run_cargo(&build, err) == 0 &&
		       list_tests(&build, err) == 0;

	json_decref(build.targets);
	/* A process has one profile, so a test that is measured needs a process of its own. */
	harness->batching = harness->options.coverage ? BATCH_NONE : BATCH_GROWING;
	harness->batches_by_group = harness->runs_own_jobs = !harness->options.coverage;
	return is_open ? 0 : -1;
}

static void add_target_options(struct words *out, const char *id, struct arena *arena)
{
	const char *mark = strstr(id, "::"), *target = mark ? mark + 2 : "",
		   *slash = strchr(target, '/');

	WORDS_ADD(out, arena, "-p", mark ? arena_strndup(arena, id, (size_t)(mark - id)) : id);
	if (!mark || text_starts_with(target, "doc/"))
		WORDS_ADD(out, arena, mark ? "--doc" : "--lib");
	else if (slash)
		WORDS_ADD(out, arena, arena_format(arena, "--%.*s", (int)(slash - target), target),
			  slash + 1);
	else
		WORDS_ADD(out, arena, "--test", target);
}

/* A line of arguments for "cargo test" for each program. An id without a case stands for all. */
static void write_arguments(struct buffer *out, const char *const *tests, size_t count)
{
	struct arena arena = { 0 };
	struct names ids = { 0 };
	struct words *cases = arena_array(&arena, count, sizeof *cases);
	bool *is_whole = arena_array(&arena, count, sizeof *is_whole);

	for (size_t i = 0; i < count; i++) {
		size_t length = strcspn(tests[i], "#");
		uint32_t id = names_add_bytes(&ids, tests[i], length);

		if (tests[i][length])
			WORDS_ADD(&cases[id], &arena, tests[i] + length + 1);
		else
			is_whole[id] = true;
	}
	for (size_t id = 0; id < ids.count; id++) {
		struct words line = { 0 };

		add_target_options(&line, ids.items[id], &arena);
		if (!is_whole[id]) {
			WORDS_ADD(&line, &arena, "--", "--exact");
			words_add(&line, &arena, cases[id].items, cases[id].count);
		}
		words_quote(out, line.items, line.count);
		buffer_putc(out, '\n');
	}
	names_release(&ids);
	arena_release(&arena);
}

const struct runner runner_cargo = {
	.name = "cargo",
	.summary = "cargo test",
	.command = "cargo test",
	.build = "a build of its test programs",
	.programs = TEXTS("cargo"),
	.markers = TEXTS("Cargo.toml"),
	.filter_variables = TEXTS("RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_TARGET"),
	.write_selection = write_arguments,
	.ops = &(const struct runner_ops){ .open = cargo_open,
					   .run = cargo_run,
					   .run_batch = cargo_run_batch },
};
