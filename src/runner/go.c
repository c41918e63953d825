/* Go: "go test" builds each package's test program once. We keep it, and list its functions. */
#include "config.h"

#include "go.h"

#include <stdlib.h>
#include <string.h>

enum { FACTS_LIMIT_BYTES = 16 << 20 };
/* Leaving out a quicker subtest would cost more than running it. */
static const double least_spared_seconds = 0.01;

/* The value of -NAME=VALUE or --NAME=VALUE; "" for -NAME alone; else NULL. */
static const char *flag_value(const char *word, const char *name)
{
	if (*word != '-')
		return NULL;
	word += word[1] == '-' ? 2 : 1;
	if (!text_starts_with(word, name))
		return NULL;
	word += strlen(name);
	return *word == '=' ? word + 1 : *word ? NULL : word;
}

static const char *flag_among(const char *word, const char *const *names)
{
	while (*names && !flag_value(word, *names))
		names++;
	return *names;
}

static int refuse(const char *flag, struct error *err)
{
	return fail(err, ERR_USAGE, "sooner cannot run go test with -%s; leave it out", flag);
}

/* The first place where Go splits a pattern at that byte: outside all brackets. Else its end. */
static const char *pattern_split(const char *pattern, char separator)
{
	int squares = 0, rounds = 0;

	for (; *pattern && (*pattern != separator || squares || rounds); pattern++) {
		if (*pattern == '\\' && pattern[1])
			pattern++;
		else if (*pattern == '[' || *pattern == ']')
			squares = MAX(squares + (*pattern == '[' ? 1 : -1), 0);
		else if (!squares)
			rounds += (*pattern == '(') - (*pattern == ')');
	}
	return pattern;
}

/* Takes one of the arguments that go has for the program. *run is the pattern of -run. */
static int take_argument(struct go_package *package, const char **run, const char *word,
			 bool is_measured, struct arena *arena, struct error *err)
{
	const char *refused = flag_among(word, TEXTS("test.bench", "test.fuzz", "test.list"));
	const char *count = flag_value(word, "test.count"), *value;

	if (refused)
		return refuse(strchr(refused, '.') + 1, err);
	package->repeats |= (count && strcmp(count, "1") != 0) || flag_value(word, "test.cpu");
	if ((value = flag_value(word, "test.failfast")))
		package->fails_fast = strcmp(value, "false") != 0;
	if (count && strcmp(count, "0") == 0)
		return refuse("count=0", err);
	if ((value = flag_value(word, "test.run")))
		*run = value;
	else if ((value = flag_value(word, "test.skip")))
		package->skip_pattern = value;
	/* Reports are left out: they would go to a folder that go has removed. */
	else if (!flag_among(word, TEXTS("test.v", "test.coverprofile", "test.gocoverdir",
					 "test.testlogfile")) &&
		 !(is_measured && flag_value(word, "test.failfast")))
		WORDS_ADD(&package->arguments, arena, word);
	return 0;
}

/* Reads what go-keep.sh wrote. *functions is the part of -run that chooses among them. */
static int read_package(struct go_package *out, const char **functions, struct harness *harness,
			const char *kept, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct buffer file = { 0 };
	struct words facts = { 0 };
	const char *run = "";

	if (file_read(&file, arena_format(arena, "%s/facts", kept), FACTS_LIMIT_BYTES, err) < 0)
		return -1;
	for (size_t at = 0; at < file.length; at += strlen(file.data + at) + 1)
		WORDS_ADD(&facts, arena, arena_strdup(arena, file.data + at));
	buffer_release(&file);
	if (facts.count < 3)
		return fail(err, ERR_FORMAT, "%s/facts is cut off", kept);
	*out = (struct go_package){
		.path = arena_strndup(arena, facts.items[0], strcspn(facts.items[0], "[")),
		.is_recent = strstr(facts.items[0], " go1.20") != NULL,
		.folder = facts.items[1],
		.search_path = facts.items[2],
		.program = arena_format(arena, "%s/program", kept),
		.skip_pattern = "",
	};
	for (size_t i = 3; i < facts.count; i++)
		if (take_argument(out, &run, facts.items[i], harness->options.coverage, arena,
				  err) < 0)
			return -1;
	out->subtest_pattern = pattern_split(run, '/');
	if (*out->subtest_pattern && *pattern_split(run, '|'))
		return fail(err, ERR_USAGE,
			    "sooner cannot run go test with a -run that has both / and | outside "
			    "brackets; write it like 'TestA/(x|y)'");
	*functions = arena_strndup(arena, run, (size_t)(out->subtest_pattern - run));
	return 0;
}

/* The listing also holds benchmarks, and whatever TestMain prints. */
static bool is_function(const char *line)
{
	return (text_starts_with(line, "Test") || text_starts_with(line, "Example") ||
		text_starts_with(line, "Fuzz")) &&
	       !strpbrk(line, " \t!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~");
}

struct go_listing {
	struct go_package package;
	const char *pattern;
	struct names functions;
};

struct go_listings {
	struct harness *harness;
	struct go_listing *items;
};

static struct process_spec listing_spec(const struct go_package *package, const char *flag,
					const char *pattern, struct harness *harness,
					struct arena *arena)
{
	struct process_spec spec = go_package_spec(package, harness, arena);

	WORDS_ADD(&spec.words, arena,
		  arena_format(arena, "-test.%s=%s", flag, *pattern ? pattern : "."));
	words_add(&spec.words, arena, package->arguments.items, package->arguments.count);
	return spec;
}

static int list_functions(void *data, size_t index, size_t worker, struct error *err)
{
	struct go_listings *listings = data;
	struct go_listing *listing = &listings->items[index];
	const struct go_package *package = &listing->package;
	struct arena arena = { 0 };
	struct process process = { 0 };
	struct names lines = { 0 };
	struct process_spec spec =
		listing_spec(package, "list", listing->pattern, listings->harness, &arena);

	(void)worker;
	spec.output_path = arena_format(&arena, "%s-list", package->program);

	int rc = process_run(&process, &spec, 0, err) < 0
			 ? -1
			 : lines_read(&lines, spec.output_path, err);

	for (size_t i = 0; i < lines.count; i++)
		if (is_function(lines.items[i]))
			names_add(&listing->functions, lines.items[i]);
	/* A TestMain may fail before it lists anything, or hide what the tests print. */
	if (rc == 0 && !listing->functions.count) {
		spec = listing_spec(package, "run", listing->pattern, listings->harness, &arena);
		rc = step_run(&spec, arena_format(&arena, "list the tests of %s", package->path),
			      err);
	}
	names_release(&lines);
	process_release(&process);
	arena_release(&arena);
	return rc;
}

static int compare_listings(const void *a, const void *b)
{
	return strcmp(((const struct go_listing *)a)->package.path,
		      ((const struct go_listing *)b)->package.path);
}

static int compare_known(const void *a, const void *b)
{
	return strcmp(((const struct known_test *)a)->name, ((const struct known_test *)b)->name);
}

/* The first of the sorted tests whose name does not come before the text. */
static size_t known_from(struct known_tests known, const char *text)
{
	size_t low = 0, high = known.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(known.items[middle].name, text) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool has_known_subtest(struct known_tests known, size_t *first, const char *prefix)
{
	*first = known_from(known, prefix);
	return *first < known.count && text_starts_with(known.items[*first].name, prefix);
}

static void add_test(struct harness *harness, const char *name, enum test_wish wish)
{
	struct go_project *go = harness->own;
	struct go_function *function = &go->functions.items[go->functions.count - 1];

	harness_add_test(harness, name, function->package->path);
	VEC_PUSH(go->function_of_test, (uint32_t)go->functions.count - 1);
	VEC_PUSH(go->wish_of_test, (uint8_t)wish);
	function->test_count++;
}

static void add_function(struct harness *harness, struct go_package *package, const char *name,
			 struct known_tests known)
{
	struct go_project *go = harness->own;
	struct arena *arena = &harness->arena;
	const char *test = arena_format(arena, "%s#%s", package->path, name);
	const char *prefix = arena_format(arena, "%s/", test);
	size_t at, child;

	VEC_PUSH(go->functions,
		 (struct go_function){ .package = package,
				       .name = arena_strdup(arena, name),
				       .first_test = (uint32_t)harness->tests.count });
	if (!has_known_subtest(known, &at, prefix))
		add_test(harness, test, WISH_RUN);
	for (; at < known.count && text_starts_with(known.items[at].name, prefix); at++) {
		const struct known_test *subtest = &known.items[at];
		bool is_quick =
			subtest->wish == WISH_SPARE && !(subtest->seconds >= least_spared_seconds);

		if (!has_known_subtest(known, &child, arena_format(arena, "%s/", subtest->name)))
			add_test(harness, subtest->name, is_quick ? WISH_RUN : subtest->wish);
	}
}

static int add_tests(struct harness *harness, const struct go_listing *listings, size_t count,
		     struct error *err)
{
	struct go_project *go = harness->own;
	const struct runner_options *options = &harness->options;
	struct known_tests known = { 0 };

	if (options->recall && options->recall(&known, options->recall_data, err) < 0)
		return -1;
	if (known.count)
		qsort(known.items, known.count, sizeof *known.items, compare_known);
	for (size_t i = 0; i < count; i++)
		VEC_PUSH(go->packages, listings[i].package);
	for (size_t i = 0; i < count; i++) {
		pthread_rwlock_init(&go->packages.items[i].running, NULL);
		for (size_t f = 0; f < listings[i].functions.count; f++)
			add_function(harness, &go->packages.items[i],
				     listings[i].functions.items[f], known);
	}
	for (size_t i = 0; i < go->functions.count; i++)
		pthread_mutex_init(&go->functions.items[i].lock, NULL);
	return 0;
}

static int read_packages(struct harness *harness, const char *kept, struct error *err)
{
	struct names folders = { 0 };
	int rc = 0;

	paths_matching(&folders, kept, "*");

	size_t count = folders.count;
	struct go_listings listings = { harness, arena_array(&harness->arena, count,
							     sizeof *listings.items) };

	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = read_package(&listings.items[i].package, &listings.items[i].pattern, harness,
				  folders.items[i], err);
	if (rc == 0) {
		qsort(listings.items, count, sizeof *listings.items, compare_listings);
		rc = parallel_each(count, list_functions, &listings, err);
	}
	if (rc == 0)
		rc = add_tests(harness, listings.items, count, err);
	for (size_t i = 0; i < count; i++)
		names_release(&listings.items[i].functions);
	names_release(&folders);
	return rc;
}

/* Looks at the flags that go keeps to itself, in the command and in GOFLAGS. */
static int take_build_flags(struct harness *harness, struct error *err)
{
	const struct runner_options *options = &harness->options;
	const char *variable = getenv("GOFLAGS");
	struct words words = { 0 };

	words_split(&words, &harness->arena, variable ? variable : "");
	if (options->command.count)
		words_add(&words, &harness->arena, options->command.items, options->command.count);
	else
		words_split(&words, &harness->arena, options->settings->command);

	bool is_go = false;

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i], *jobs = flag_value(word, "p");
		const char *refused =
			flag_among(word, is_go ? TEXTS("exec", "c", "n") : TEXTS("exec"));
		double number;

		if (flag_value(word, "args"))
			return options->command.count ? 0 : refuse("args in runner.command", err);
		if (refused)
			return refuse(refused, err);
		is_go |= strcmp(word, "test") == 0;
		if (!jobs)
			continue;
		if (!*jobs && i + 1 < words.count)
			jobs = words.items[i + 1];
		if (number_parse(&number, jobs) && number >= 1)
			harness->usual_jobs = (size_t)MIN(number, MOST_JOBS);
	}
	return 0;
}

/* A pattern for the packages of each module of the project. "./..." stops at a module's border. */
static int find_patterns(struct words *out, struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_spec(harness, arena);
	const char *variable = getenv("GOWORK");
	struct names lines = { 0 };

	if (!file_exists(harness_path(harness, "go.work", arena)) ||
	    (variable && strcmp(variable, "off") == 0)) {
		WORDS_ADD(out, arena, "./...");
		return 0;
	}
	spec.output_path = arena_format(arena, "%s/modules", harness->scratch);
	WORDS_ADD(&spec.words, arena, "go", "list", "-m", "-f", "{{.Dir}}/...");
	if (step_run(&spec, "list the modules of go.work", err) < 0 ||
	    lines_read(&lines, spec.output_path, err) < 0)
		return -1;
	for (size_t i = 0; i < lines.count; i++)
		WORDS_ADD(out, arena, arena_strdup(arena, lines.items[i]));
	names_release(&lines);
	return 0;
}

static int build_command(struct process_spec *out, struct harness *harness, bool skips_vet,
			 struct error *err)
{
	const struct runner_options *options = &harness->options;
	struct arena *arena = &harness->arena;
	struct words command = harness->command, patterns = { 0 };
	struct buffer covered = { 0 };
	size_t end = 0;

	if (take_build_flags(harness, err) < 0 || find_patterns(&patterns, harness, err) < 0)
		return -1;
	/* At the top of a workspace that is no module itself, go refuses the usual command. */
	if (!options->command.count && !*options->settings->command &&
	    !file_exists(harness_path(harness, "go.mod", arena))) {
		command = (struct words){ 0 };
		WORDS_ADD(&command, arena, "go", "test");
		words_add(&command, arena, patterns.items, patterns.count);
	}
	while (end < command.count && !flag_value(command.items[end], "args"))
		end++;
	*out = harness_spec(harness, arena);
	words_add(&out->words, arena, command.items, end);
	WORDS_ADD(&out->words, arena, "-exec",
		  arena_format(arena, "sh \"%s\"", harness_share(harness, "go-keep.sh")));
	for (size_t i = 0; i < patterns.count; i++)
		buffer_printf(&covered, "%s%s", i ? "," : "-coverpkg=", patterns.items[i]);
	if (options->coverage)
		WORDS_ADD(&out->words, arena, "-cover", buffer_finish(&covered, arena));
	if (skips_vet)
		WORDS_ADD(&out->words, arena, "-vet=off");
	buffer_release(&covered);
	words_add(&out->words, arena, command.items + end, command.count - end);
	return 0;
}

static int build_into(const char *kept, struct harness *harness, bool skips_vet, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec;

	if (build_command(&spec, harness, skips_vet, err) < 0 || folder_make(kept, err) < 0)
		return -1;
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "SOONER_KEPT=%s", kept));
	return step_run(&spec, "build the tests", err);
}

/* A newer vet often rejects an old commit. That fails the suite, but it can still be measured. */
static int build(const char *kept, struct harness *harness, struct error *err)
{
	if (build_into(kept, harness, false, err) == 0)
		return 0;
	if (!harness->options.coverage || err->kind == ERR_CANCELLED)
		return -1;
	harness_fail_suite(harness, "%s", err->text);
	folder_remove(kept);
	return build_into(kept, harness, true, err);
}

static int go_open(struct harness *harness, struct error *err)
{
	const char *kept = arena_format(&harness->arena, "%s/kept", harness->scratch);

	harness->own = arena_array(&harness->arena, 1, sizeof(struct go_project));
	harness->batching = BATCH_GROWING;
	harness->is_parallel = true;
	return build(kept, harness, err) < 0 ? -1 : read_packages(harness, kept, err);
}

static void go_close(struct harness *harness)
{
	struct go_project *go = harness->own;

	if (!go)
		return;
	for (size_t i = 0; i < go->functions.count; i++) {
		struct go_function *function = &go->functions.items[i];

		go_function_forget(function);
		names_release(&function->unasked);
		free(function->cases.items);
		pthread_mutex_destroy(&function->lock);
	}
	for (size_t i = 0; i < go->packages.count; i++)
		pthread_rwlock_destroy(&go->packages.items[i].running);
	free(go->packages.items);
	free(go->functions.items);
	free(go->function_of_test.items);
	free(go->wish_of_test.items);
}

/* For -run, which applies to every package. Subtests go with their parents. */
static void write_pattern(struct buffer *out, const char *const *tests, size_t count)
{
	struct names functions = { 0 };

	for (size_t i = 0; i < count; i++) {
		const char *mark = strchr(tests[i], '#'), *function = mark ? mark + 1 : tests[i];

		names_add_bytes(&functions, function, strcspn(function, "/"));
	}
	for (size_t i = 0; i < functions.count; i++) {
		buffer_puts(out, i ? "|" : "^(");
		for (const char *at = functions.items[i]; *at; at++)
			buffer_printf(out, "%s%c", strchr("\\.+*?()|[]{}^$", *at) ? "\\" : "", *at);
	}
	buffer_puts(out, ")$\n");
	names_release(&functions);
}

const struct runner runner_go = {
	.name = "go",
	.summary = "go test",
	.command = "go test ./...",
	.build = "a build of its test programs",
	.programs = TEXTS("go"),
	.markers = TEXTS("go.mod", "go.work"),
	.filter_variables = TEXTS("GOFLAGS"),
	.write_selection = write_pattern,
	.name_form = NAMES_GO,
	.ops = &(const struct runner_ops){ .open = go_open,
					   .run_batch = go_run_batch,
					   .close = go_close },
};
