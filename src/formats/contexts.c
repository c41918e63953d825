#include "config.h"

#include "contexts.h"

#include <stdlib.h>
#include <string.h>

/* Fewer tests than this may well have no line in common. */
enum { TESTS_THAT_MUST_SHARE = 5 };

/* pytest-cov appends the phase. Only the last one goes, since a node id can contain a bar. */
static bool cut_phase(char *label)
{
	char *bar = strrchr(label, '|');

	if (!bar || (strcmp(bar, "|setup") != 0 && strcmp(bar, "|run") != 0 &&
		     strcmp(bar, "|teardown") != 0))
		return false;
	*bar = '\0';
	return true;
}

/* The bar after a static context, or NULL. A bar within a node id comes after its path. */
static const char *static_end(const char *label)
{
	const char *end = label + strcspn(label, "|["), *colons = strstr(label, "::");

	return *end == '|' && (!colons || end < colons) ? end : NULL;
}

/*
 * A label without a bar is a dynamic context, or a static one such as "linux". Where a static
 * context is in force, the code outside tests has that label in place of the empty one.
 */
static bool stands_for_test(const char *label, const struct names *labels,
			    const struct names *statics)
{
	const char *dot = strrchr(label, '.'), *function = dot ? dot + 1 : label;

	if (!*label || names_find(statics, label) != NO_INDEX)
		return false;
	return names_find(labels, "") != NO_INDEX || strstr(label, "::") ||
	       text_starts_with(function, "test") || strcmp(function, "runTest") == 0;
}

static uint32_t resolve_label(struct coveragepy_contexts *contexts, const char *label,
			      const struct names *statics, const struct read_options *options)
{
	char *copy = xstrdup(label);
	bool has_phase = cut_phase(copy);
	const char *bar = static_end(copy), *name = bar ? bar + 1 : copy;
	uint32_t test = NO_INDEX;

	if (*name && (has_phase || bar || stands_for_test(name, &contexts->labels, statics))) {
		bool node_id = has_phase || strstr(name, "::");
		struct test_alias named = { node_id ? ALIAS_RUNNER : ALIAS_COVERAGE, "", name };

		test = report_owner(contexts->report, &named, options);
	}
	free(copy);
	return test;
}

void contexts_resolve(struct coveragepy_contexts *contexts, const struct read_options *options)
{
	const struct names *labels = &contexts->labels;
	struct names statics = { 0 };
	struct index_map tests = { 0 };

	for (size_t i = 0; i < labels->count; i++) {
		const char *label = labels->items[i], *bar = static_end(label);

		if (bar)
			names_add_bytes(&statics, label, (size_t)(bar - label));
	}
	contexts->test_of_label = xcalloc(labels->count, sizeof *contexts->test_of_label);
	for (size_t i = 0; i < labels->count; i++) {
		uint32_t test = resolve_label(contexts, labels->items[i], &statics, options);

		contexts->test_of_label[i] = test;
		if (test != NO_INDEX)
			index_map_slot(&tests, test);
	}
	contexts->test_count = tests.count;
	contexts->unlabelled = options->test || tests.count == 0
				       ? report_owner(contexts->report, NULL, options)
				       : NO_INDEX;
	for (size_t i = 0; i < labels->count; i++)
		if (contexts->test_of_label[i] == NO_INDEX)
			contexts->test_of_label[i] = contexts->unlabelled;
	index_map_release(&tests);
	names_release(&statics);
}

int contexts_add_lines(struct coveragepy_contexts *contexts, uint32_t label, uint32_t path,
		       const uint32_t *lines, size_t count, struct error *err)
{
	uint32_t test = contexts->test_of_label[label];
	bool watched = test != NO_INDEX && contexts->test_count >= TESTS_THAT_MUST_SHARE;

	for (size_t i = 0; watched && !contexts->shared && i < count; i++) {
		uint32_t *first =
			index_map_slot(&contexts->first_on_line, (uint64_t)path << 32 | lines[i]);

		if (*first == NO_INDEX)
			contexts->report->held_bytes += 8 * sizeof(uint64_t);
		else if (*first != test)
			contexts->shared = true;
		*first = test;
	}
	return report_add_lines(contexts->report, test, path, lines, count, err);
}

void contexts_check(const struct coveragepy_contexts *contexts, const struct source *in)
{
	if (contexts->first_on_line.count && !contexts->shared)
		report_warn(
			contexts->report, in,
			"no two of its %zu tests share a line, so coverage.py has probably lost "
			"contexts, as it does by default from Python 3.14; "
			"record again with COVERAGE_CORE=ctrace",
			contexts->test_count);
}

void contexts_release(struct coveragepy_contexts *contexts)
{
	names_release(&contexts->labels);
	free(contexts->test_of_label);
	index_map_release(&contexts->first_on_line);
}
