/* Go: "go test" builds each package's test program once, and we start it for each test. */
#include "config.h"

#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* A test is named IMPORT-PATH#FUNCTION. */
struct go_package {
	const char *path, *folder, *program;
	struct words tests;
};

struct go_project {
	struct go_package *packages; /* by path */
	size_t count;
};

static int compare_packages(const void *a, const void *b)
{
	return strcmp(((const struct go_package *)a)->path, ((const struct go_package *)b)->path);
}

/* The listing also holds benchmarks, and whatever TestMain prints. */
static bool is_test(const char *line)
{
	return (text_starts_with(line, "Test") || text_starts_with(line, "Example") ||
		text_starts_with(line, "Fuzz")) &&
	       !strpbrk(line, " \t!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~");
}

static int read_package(struct go_package *out, const char *kept, struct arena *arena,
			struct error *err)
{
	struct names lines = { 0 };

	if (lines_read(&lines, arena_format(arena, "%s/list", kept), err) < 0)
		return -1;
	out->program = arena_format(arena, "%s/program", kept);
	out->path = arena_strdup(arena, lines.count > 1 ? lines.items[0] : "");
	out->folder = arena_strdup(arena, lines.count > 1 ? lines.items[1] : "");
	for (size_t i = 2; i < lines.count; i++)
		if (is_test(lines.items[i]))
			WORDS_ADD(&out->tests, arena,
				  arena_format(arena, "%s#%s", out->path, lines.items[i]));
	names_release(&lines);
	return 0;
}

/* Profiles name files by import path, which is the module's and then the folder below the top. */
static void find_path_prefix(struct harness *harness, const struct go_package *package)
{
	const char *top = harness->options.top;

	if (!text_starts_with(package->folder, top))
		return;

	const char *below = package->folder + strlen(top);

	if (text_ends_with(package->path, below))
		harness->path_prefix = arena_strndup(&harness->arena, package->path,
						     strlen(package->path) - strlen(below));
}

static int read_packages(struct harness *harness, const char *kept, struct error *err)
{
	struct go_project *go = harness->own;
	struct names folders = { 0 };
	int rc = 0;

	paths_matching(&folders, kept, "*");
	go->packages = arena_array(&harness->arena, folders.count, sizeof *go->packages);
	for (; rc == 0 && go->count < folders.count; go->count++)
		rc = read_package(&go->packages[go->count], folders.items[go->count],
				  &harness->arena, err);
	names_release(&folders);
	if (rc < 0)
		return -1;
	qsort(go->packages, go->count, sizeof *go->packages, compare_packages);
	for (size_t i = 0; i < go->count; i++) {
		find_path_prefix(harness, &go->packages[i]);
		for (size_t t = 0; t < go->packages[i].tests.count; t++)
			names_add(&harness->tests, go->packages[i].tests.items[t]);
	}
	return 0;
}

static int go_open(struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	struct process_spec spec = harness_command(harness, arena);
	const char *kept = arena_format(arena, "%s/kept", harness->scratch);

	harness->own = arena_array(arena, 1, sizeof(struct go_project));
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "SOONER_KEPT=%s", kept));
	WORDS_ADD(&spec.words, arena, "-count=1", "-vet=off", "-exec",
		  arena_format(arena, "sh \"%s\"", harness_share(harness, "go-keep.sh")));
	if (harness->options.coverage)
		WORDS_ADD(&spec.words, arena, "-cover", "-coverpkg=./...");
	if (folder_make(kept, err) < 0 || step_run(&spec, "build the tests", err) < 0)
		return -1;
	return read_packages(harness, kept, err);
}

static int go_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		  struct error *err)
{
	struct harness *harness = slot->harness;
	const struct go_project *go = harness->own;
	struct arena *arena = &slot->arena;
	const char *name = harness->tests.items[test], *function = strrchr(name, '#') + 1;
	const struct go_package key = { .path = arena_strndup(arena, name, function - 1 - name) };
	const struct go_package *package =
		bsearch(&key, go->packages, go->count, sizeof key, compare_packages);
	const char *profile = arena_format(arena, "%s/profile", slot->out);
	struct process_spec spec = harness_spec(harness, arena);

	(void)upcoming;
	spec.folder = package->folder;
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "PWD=%s", package->folder));
	WORDS_ADD(&spec.words, arena, package->program, "-test.v", "-test.paniconexit0",
		  arena_format(arena, "-test.run=^%s$", function));
	if (harness->options.coverage)
		WORDS_ADD(&spec.words, arena,
			  arena_format(arena, "-test.coverprofile=%s", profile));
	if (slot_run(out, slot, &spec, err) < 0)
		return -1;
	if (out->verdict == VERDICT_PASS &&
	    strstr(out->output, arena_format(arena, "--- SKIP: %s (", function)))
		out->verdict = VERDICT_SKIP;
	return slot_read_coverage(out, slot, test, profile, err);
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
	.markers = TEXTS("go.mod"),
	.filter_variables = TEXTS("GOFLAGS"),
	.write_selection = write_pattern,
	.name_form = NAMES_GO,
	.ops = &(const struct runner_ops){ .open = go_open, .run = go_run },
};
