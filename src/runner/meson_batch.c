/* Runs a batch of meson's entries in one start, and reads their verdicts from its log. */
#include "config.h"

#include "meson.h"

#include <stdlib.h>
#include <string.h>

/* Few enough for any system's command line. */
enum { NAMES_PER_START = 1000 };

const char *meson_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

struct process_spec meson_command(struct harness *harness, struct arena *arena)
{
	const struct meson *meson = harness->own;
	struct process_spec spec = harness_spec(harness, arena);

	words_add(&spec.words, arena, meson->command.items, meson->command.count);
	WORDS_ADD(&spec.words, arena, "-C", meson->folder, "--no-rebuild");
	return spec;
}

/* What precedes the first colon names a subproject. */
static const char *argument_for(const struct meson *meson, const char *name, struct arena *arena)
{
	struct buffer text = { 0 };

	buffer_putc(&text, ':');
	for (; *name; name++)
		buffer_printf(&text, meson->takes_patterns && strchr("[*?", *name) ? "[%c]" : "%c",
			      *name);
	return buffer_finish(&text, arena);
}

/* A line such as " 3/12 NAME  OK  0.01s" starts the time limit again. */
static int note_progress(struct slot *slot, char *line, void *data, struct error *err)
{
	size_t blanks = strspn(line, " "), digits = strspn(line + blanks, "0123456789");

	(void)data, (void)err;
	if (digits && line[blanks + digits] == '/')
		slot->last_event = clock_seconds();
	else if (slot->process.output.length < PROCESS_OUTPUT_BYTES)
		buffer_printf(&slot->process.output, "%s\n", line);
	return 0;
}

/* One document to a line. Later versions add the name of a wrapper or set-up to the file's. */
static int read_log(json_t *results, struct slot *slot, struct error *err)
{
	struct names logs = { 0 }, lines = { 0 };
	int rc = 0;

	paths_matching(&logs, slot->out, "log*.json");
	for (size_t i = 0; rc == 0 && i < logs.count; i++)
		rc = lines_read(&lines, logs.items[i], err);
	for (size_t i = 0; i < lines.count; i++)
		json_array_append_new(results, json_loads(lines.items[i], JSON_ALLOW_NUL, NULL));
	names_release(&lines);
	names_release(&logs);
	return rc;
}

int meson_run_entries(json_t **results, struct slot *slot, struct process_spec *spec,
		      const struct words *names, struct error *err)
{
	struct event_stream stream = { .is_standard_output = true, .take_line = note_progress };
	struct arena *arena = &slot->arena;

	WORDS_ADD(&spec->words, arena, "--num-processes", "1", "--logbase",
		  arena_format(arena, "%s/log", slot->out));
	for (size_t i = 0; i < names->count; i++)
		WORDS_ADD(&spec->words, arena,
			  argument_for(slot->harness->own, names->items[i], arena));
	if (slot_stream(slot, spec, &stream, err) < 0)
		return -1;
	*results = json_array();
	if (read_log(*results, slot, err) == 0)
		return 0;
	json_decref(*results);
	return -1;
}

/* All results of one entry, which has several if its name is used twice or it is repeated. */
static unsigned merge_results(struct outcome *out, struct slot *slot, const json_t *results,
			      const uint32_t *entries, uint32_t entry)
{
	unsigned count = 0;

	*out = (struct outcome){ .verdict = VERDICT_SKIP, .output = "" };
	for (size_t i = 0; i < json_array_size(results); i++) {
		if (entries[i] != entry)
			continue;

		const json_t *result = json_array_get(results, i);
		const char *word = meson_text(result, "result");
		bool has_passed = !strcmp(word, "OK") || !strcmp(word, "EXPECTEDFAIL");

		count++;
		out->seconds += json_number_value(json_object_get(result, "duration"));
		if (has_passed && out->verdict == VERDICT_SKIP)
			out->verdict = VERDICT_PASS;
		if (has_passed || !strcmp(word, "SKIP") || !strcmp(word, "IGNORED"))
			continue;
		out->verdict = VERDICT_FAIL;
		out->has_crashed |= json_number_value(json_object_get(result, "returncode")) < 0 ||
				    !strcmp(word, "TIMEOUT") || !strcmp(word, "INTERRUPT");
		out->output = arena_format(&slot->arena, "%s%s%smeson: %s\n", out->output,
					   meson_text(result, "stdout"),
					   meson_text(result, "stderr"), word);
	}
	return count;
}

static int report_results(struct slot *slot, const json_t *results, const uint32_t *tests,
			  size_t count, struct error *err)
{
	const struct meson *meson = slot->harness->own;
	uint32_t *entries = arena_array(&slot->arena, json_array_size(results), sizeof *entries);
	bool has_failure = false;

	for (size_t i = 0; i < json_array_size(results); i++)
		entries[i] = meson_find(meson, meson_text(json_array_get(results, i), "name"));
	for (size_t i = 0; i < count && !slot->harness->is_halted; i++) {
		uint32_t entry = meson->entry_of_test[tests[i]];
		struct outcome outcome;
		unsigned copies = merge_results(&outcome, slot, results, entries, entry);

		if (copies < meson->entries[entry].copies && outcome.verdict != VERDICT_FAIL)
			continue;
		has_failure |= outcome.verdict == VERDICT_FAIL;
		if (native_gather(&outcome, slot, tests[i], err) < 0)
			return -1;
		slot_report(slot, tests[i], &outcome);
	}
	if (!process_succeeded(&slot->process) && !has_failure && !slot->harness->is_halted)
		slot_fail_suite(slot, "meson failed outside its tests");
	return 0;
}

/* meson has no way to give each test an environment, so coverage takes a start for each. */
static int run_entries(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	const struct meson *meson = slot->harness->own;
	size_t most = slot->harness->options.coverage ? 1 : NAMES_PER_START;
	struct words names = { 0 };
	json_t *results;

	if (slot_renew(slot, err) < 0)
		return -1;

	struct process_spec spec = meson_command(slot->harness, &slot->arena);
	uint32_t *taken = arena_array(&slot->arena, most, sizeof *taken);

	for (size_t i = 0; i < count && names.count < most; i++) {
		const struct meson_entry *entry = &meson->entries[meson->entry_of_test[tests[i]]];

		if (entry->test == NO_INDEX || !slot_awaits(slot, tests[i]))
			continue;
		taken[names.count] = tests[i];
		WORDS_ADD(&names, &slot->arena, entry->name);
	}
	if (slot->harness->options.coverage)
		native_redirect(&spec.environment, slot, taken[0]);
	if (meson_run_entries(&results, slot, &spec, &names, err) < 0)
		return -1;

	int rc = report_results(slot, results, taken, names.count, err);

	json_decref(results);
	return rc;
}

int meson_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	struct meson *meson = slot->harness->own;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < count && !slot->harness->is_halted; i++) {
		struct meson_entry *entry = &meson->entries[meson->entry_of_test[tests[i]]];

		if (!slot_awaits(slot, tests[i]))
			continue;
		rc = entry->test == NO_INDEX
			     ? program_run(&entry->program, slot, tests + i, count - i, err)
			     : run_entries(slot, tests + i, count - i, err);
		/* Without a verdict for the first, another start would do no better. */
		if (slot_awaits(slot, tests[i]))
			break;
	}
	return rc;
}
