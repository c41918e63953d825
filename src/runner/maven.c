/*
 * The JUnit Platform in Surefire's JVM. Each module has a JVM of its own, so it gets a Maven of its
 * own as a worker, in which the JVMs of all other modules end at once.
 */
#include "config.h"

#include "junit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * A worker takes two JVMs, Maven's and Surefire's. When more workers than this are needed, the one
 * that has been idle longest is ended.
 */
enum { MOST_WORKERS = 4, POM_LIMIT_BYTES = 16 << 20 };

struct maven {
	struct words dumps; /* those of Surefire's that were there before */
	struct words modules;
	const uint32_t *module_of_test; /* NULL in a project without modules */
	struct {
		uint32_t module;
		size_t last_turn;
	} workers[MOST_WORKERS]; /* by slot */
	size_t turn;
};

static bool has_modules(struct harness *harness)
{
	struct buffer pom = { 0 };
	struct error absent;
	bool found = file_read(&pom, harness_path(harness, "pom.xml", &harness->arena),
			       POM_LIMIT_BYTES, &absent) == 0 &&
		     (strstr(pom.data, "</modules>") || strstr(pom.data, "</subprojects>"));

	buffer_release(&pom);
	return found;
}

/* Surefire leaves these when its JVM mentions our agent, or is stopped. */
static void find_dumps(struct names *out, const char *top)
{
	paths_matching(out, top, "target/surefire-reports/*.dump*");
	paths_matching(out, top, "*/target/surefire-reports/*.dump*");
	paths_matching(out, top, "*/*/target/surefire-reports/*.dump*");
}

static void note_dumps(struct maven *maven, struct harness *harness)
{
	struct names dumps = { 0 };

	find_dumps(&dumps, harness->options.top);
	for (size_t i = 0; i < dumps.count; i++)
		WORDS_ADD(&maven->dumps, &harness->arena,
			  arena_strdup(&harness->arena, dumps.items[i]));
	names_release(&dumps);
}

static void remove_new_dumps(const struct maven *maven, const char *top)
{
	struct names dumps = { 0 };

	for (size_t i = 0; i < maven->dumps.count; i++)
		names_add(&dumps, maven->dumps.items[i]);
	find_dumps(&dumps, top);
	for (size_t i = maven->dumps.count; i < dumps.count; i++)
		unlink(dumps.items[i]);
	names_release(&dumps);
}

/* Each list holds a module's folder and then its tests. */
static int read_lists(struct maven *maven, struct harness *harness, const char *folder,
		      struct error *err)
{
	struct arena *arena = &harness->arena;
	struct names lists = { 0 };
	VEC(uint32_t) modules = { 0 };
	int rc = folder_list(&lists, folder, err);

	for (size_t i = 0; rc == 0 && i < lists.count; i++) {
		struct names lines = { 0 };

		rc = lines_read(&lines, lists.items[i], err);
		if (lines.count)
			WORDS_ADD(&maven->modules, arena, arena_strdup(arena, lines.items[0]));
		for (size_t line = 1; line < lines.count; line++)
			if (names_add(&harness->tests, lines.items[line]) == modules.count)
				VEC_PUSH(modules, (uint32_t)maven->modules.count - 1);
		names_release(&lines);
	}
	maven->module_of_test = arena_copy(arena, modules.items, modules.count, sizeof(uint32_t));
	free(modules.items);
	names_release(&lists);
	return rc;
}

/* Maven must go on after each JVM that ends early, so a build of its own shows the errors. */
static int list_modules(struct maven *maven, struct harness *harness, struct error *err)
{
	struct arena *arena = &harness->arena;
	const char *folder = arena_format(arena, "%s/modules", harness->scratch);
	struct process_spec spec = harness_command(harness, arena);

	WORDS_ADD(&spec.words, arena, "-DskipTests");
	if (step_run(&spec, "build the tests", err) < 0 || folder_make(folder, err) < 0 ||
	    junit_prepare(harness, err) < 0)
		return -1;
	WORDS_ADD(&harness->command, arena, "--fail-never");
	spec = harness_command(harness, arena);
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "SOONER_LISTS=%s", folder));

	int rc = step_run(&spec, "list the tests of the modules", err);

	remove_new_dumps(maven, harness->options.top);
	return rc < 0 ? -1 : read_lists(maven, harness, folder, err);
}

static int maven_open(struct harness *harness, struct error *err)
{
	struct maven *maven = harness->own = arena_array(&harness->arena, 1, sizeof *maven);

	/* Two builds at once would write to the same folder. */
	harness->most_jobs = 1;
	WORDS_ADD(&harness->command, &harness->arena, "--batch-mode", "-DforkCount=1",
		  "-DreuseForks=true", "-DdisableXmlReport=true", "-Djacoco.skip=true");
	note_dumps(maven, harness);
	if (has_modules(harness))
		return list_modules(maven, harness, err);
	return junit_prepare(harness, err) < 0 ? -1 : junit_list(harness, err);
}

static size_t choose_worker(struct maven *maven, struct harness *harness, uint32_t module)
{
	size_t chosen = 0;

	for (size_t i = 0; i < MOST_WORKERS; i++) {
		if (harness->slots[i].worker && maven->workers[i].module == module) {
			chosen = i;
			break;
		}
		if (maven->workers[i].last_turn < maven->workers[chosen].last_turn)
			chosen = i;
	}
	if (maven->workers[chosen].module != module)
		worker_end(&harness->slots[chosen], 0);
	maven->workers[chosen].module = module;
	maven->workers[chosen].last_turn = ++maven->turn;
	return chosen;
}

static bool names_projects(const struct words *command)
{
	for (size_t i = 0; i < command->count; i++)
		if (text_starts_with(command->items[i], "-pl") ||
		    strstr(command->items[i], " -pl") || strstr(command->items[i], "--projects"))
			return true;
	return false;
}

static struct process_spec module_command(struct slot *slot, const char *folder)
{
	struct harness *harness = slot->harness;
	struct process_spec spec = harness_command(harness, &slot->arena);
	const char *top = arena_format(&slot->arena, "%s/", harness->options.top);

	WORDS_ADD(&spec.environment, &slot->arena,
		  arena_format(&slot->arena, "SOONER_MODULE=%s", folder));
	/* This only saves starting the JVMs of modules that this one does not need. */
	if (text_starts_with(folder, top) && !names_projects(&harness->command))
		WORDS_ADD(&spec.words, &slot->arena, "--projects", folder + strlen(top),
			  "--also-make");
	return spec;
}

static int maven_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		     struct error *err)
{
	struct harness *harness = slot->harness;
	struct maven *maven = harness->own;

	(void)upcoming;
	if (!maven->module_of_test)
		return junit_run(out, slot, harness_command(harness, &slot->arena), test, err);

	uint32_t module = maven->module_of_test[test];

	if (slot_prepare(&slot, harness, choose_worker(maven, harness, module), err) < 0)
		return -1;
	return junit_run(out, slot, module_command(slot, maven->modules.items[module]), test, err);
}

static int maven_rest(struct slot *slot, struct error *err)
{
	struct harness *harness = slot->harness;

	(void)err;
	for (size_t i = 0; i < MOST_WORKERS; i++)
		worker_end(&harness->slots[i], 0);
	remove_new_dumps(harness->own, harness->options.top);
	return 0;
}

/* For -Dtest, which takes no parameters after a method. */
static void write_filter(struct buffer *out, const char *const *tests, size_t count)
{
	struct names methods = { 0 };

	for (size_t i = 0; i < count; i++)
		names_add_bytes(&methods, tests[i], strcspn(tests[i], "(["));
	for (size_t i = 0; i < methods.count; i++)
		buffer_printf(out, "%s%c", methods.items[i], i + 1 < methods.count ? ',' : '\n');
	names_release(&methods);
}

const struct runner runner_maven = {
	.name = "maven",
	.summary = "the JUnit Platform under Maven",
	.command = "mvn test",
	.programs = TEXTS("mvn", "mvnw"),
	.markers = TEXTS("pom.xml"),
	.filter_variables = TEXTS("MAVEN_ARGS", "MAVEN_OPTS"),
	.write_selection = write_filter,
	.ops = &(const struct runner_ops){ .open = maven_open,
					   .run = maven_run,
					   .rest = maven_rest },
};
