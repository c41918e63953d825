/* JUnit under Maven's Surefire and Failsafe. */
#include "config.h"

#include "jvm.h"

#include <string.h>
#include <unistd.h>

/* Surefire leaves these when its JVM mentions our agent, or is stopped. */
static void find_dumps(struct names *out, const struct harness *harness)
{
	const char *const *patterns =
		TEXTS("target/*-reports/*.dump*", "*/target/*-reports/*.dump*",
		      "*/*/target/*-reports/*.dump*");

	for (; *patterns; patterns++)
		paths_matching(out, harness->options.folder, *patterns);
}

/* Releases the list of those that were there before. */
static void remove_new_dumps(struct names *dumps, const struct harness *harness)
{
	size_t old_count = dumps->count;

	find_dumps(dumps, harness);
	for (size_t i = old_count; i < dumps->count; i++)
		unlink(dumps->items[i]);
	names_release(dumps);
}

static int maven_open(struct harness *harness, struct error *err)
{
	struct names dumps = { 0 };

	/* Two builds at once would write to the same folder. */
	harness->most_jobs = 1;
	/* Reports and coverage thresholds mean nothing for a part of the suite. */
	WORDS_ADD(&harness->command, &harness->arena, "--batch-mode", "-DdisableXmlReport=true",
		  "-Djacoco.skip=true");
	find_dumps(&dumps, harness);

	int rc = jvm_agent_attach(harness, err) < 0 ? -1 : jvm_list(harness, err);

	remove_new_dumps(&dumps, harness);
	return rc;
}

static int maven_run_batch(struct slot *slot, const uint32_t *tests, size_t count,
			   struct error *err)
{
	struct names dumps = { 0 };

	find_dumps(&dumps, slot->harness);

	int rc = jvm_run_batch(slot, tests, count, err);

	remove_new_dumps(&dumps, slot->harness);
	return rc;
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
	.summary = "JUnit under Maven",
	.command = "mvn test",
	.programs = TEXTS("mvn", "mvnw"),
	.markers = TEXTS("pom.xml"),
	.filter_variables = TEXTS("MAVEN_ARGS", "MAVEN_OPTS"),
	.write_selection = write_filter,
	.name_form = NAMES_JAVA,
	.shares_process = true,
	.ops = &(const struct runner_ops){ .open = maven_open, .run_batch = maven_run_batch },
};
