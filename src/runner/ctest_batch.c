/* Runs a batch of CTest's entries in one start, and reads their verdicts from what it prints. */
#include "config.h"

#include "ctest.h"

#include <stdlib.h>
#include <string.h>

/* Another label, as a project may use this one in a selection that "rank" wrote. */
#define LABEL "sooner-batch"

/* An entry as this start sees it. */
struct entry_run {
	bool is_picked;
	unsigned finished_copies;
	struct outcome outcome;
};

/* A test that CTest has started, by its number. */
struct started_test {
	uint32_t entry;
	double began;
	bool had_failed_try;
};

struct ctest_batch {
	struct slot *slot;
	struct ctest *ctest;
	struct entry_run *runs; /* by entry */
	VEC(uint32_t) picked;
	struct index_map started_by_number;
	VEC(struct started_test) started;
	/* A result waits for the output that follows it, and for a retry. */
	uint32_t pending; /* in started; NO_INDEX if none */
	struct outcome pending_outcome;
	struct buffer output;
	bool has_failure;
};

/* Picking. */

static void pick(struct ctest_batch *batch, uint32_t entry)
{
	if (!batch->runs[entry].is_picked)
		VEC_PUSH(batch->picked, entry);
	batch->runs[entry].is_picked = true;
}

static bool have_a_word_in_common(const struct words *first, const struct words *second)
{
	for (size_t i = 0; i < first->count; i++)
		if (text_find(first->items[i], second->items, second->count) != NO_INDEX)
			return true;
	return false;
}

/* CTest itself adds the fixtures that a picked test requires. */
static void pick_what_it_needs(struct ctest_batch *batch, const struct ctest_entry *entry)
{
	const struct ctest *ctest = batch->ctest;

	for (size_t i = 0; i < entry->depends.count; i++) {
		uint32_t index = ctest_find(ctest, entry->depends.items[i]);
		const struct ctest_entry *needed =
			index == NO_INDEX ? NULL : &ctest->entries[index];

		/* A clean-up is listed as depending on all who require its fixture. */
		if (!needed ||
		    have_a_word_in_common(&entry->fixtures_served, &needed->fixtures_required))
			continue;
		/* What it left behind is gone after a clean-up, or after this entry's first run. */
		if (!needed->has_run || needed->fixtures_required.count || entry->has_run)
			pick(batch, index);
	}
	for (uint32_t other = 0; entry->fixtures_served.count && other < ctest->entry_count;
	     other++)
		if (have_a_word_in_common(&entry->fixtures_served,
					  &ctest->entries[other].fixtures_served))
			pick(batch, other);
}

static void put_property(struct buffer *out, const char *name, const char *value)
{
	buffer_printf(out, " %s ", name);
	cmake_put_literal(out, value);
}

static const char *picking_properties(struct ctest_batch *batch)
{
	struct slot *slot = batch->slot;
	struct arena *arena = &slot->arena;
	struct buffer text = { 0 };

	for (size_t i = 0; i < batch->picked.count; i++) {
		const struct ctest_entry *entry = &batch->ctest->entries[batch->picked.items[i]];
		struct words variables = { 0 };

		pthread_mutex_lock(&slot->harness->coverage_lock);
		pick_what_it_needs(batch, entry);
		pthread_mutex_unlock(&slot->harness->coverage_lock);
		buffer_puts(&text, "set_tests_properties(");
		cmake_put_literal(&text, entry->name);
		buffer_printf(&text, " PROPERTIES LABELS " LABEL " COST %zu",
			      batch->ctest->entry_count - i);
		if (slot->harness->options.coverage && slot_awaits(slot, entry->test))
			native_redirect(&variables, slot, entry->test);
		for (size_t v = 0; v < variables.count; v++) {
			const char *name = variables.items[v], *value = strchr(name, '=') + 1;

			put_property(&text, "ENVIRONMENT_MODIFICATION",
				     arena_format(arena, "%.*sset:%s", (int)(value - name), name,
						  value));
		}
		buffer_puts(&text, ")\n");
	}
	return buffer_finish(&text, arena);
}

/* Verdicts. */

/* An entry may run for another's sake: before its turn, or again after it. */
static void keep_for_its_turn(struct harness *harness, struct ctest_entry *entry,
			      const struct outcome *outcome, bool is_awaited)
{
	bool has_failed = outcome->verdict == VERDICT_FAIL;

	pthread_mutex_lock(&harness->coverage_lock);

	bool fails_anew = !is_awaited && has_failed && (entry->has_passed || !entry->has_run);

	if (!is_awaited && !entry->has_run && !harness->options.coverage) {
		entry->has_early_outcome = true;
		entry->early_outcome = *outcome;
		entry->early_outcome.output = xstrdup(outcome->output);
	}
	entry->has_run = true;
	entry->has_passed = !has_failed;
	pthread_mutex_unlock(&harness->coverage_lock);
	/* Its own turn may never come. */
	if (fails_anew)
		harness_fail_suite(harness, "%s failed when it ran for another test's sake.",
				   entry->name);
}

static int settle_pending(struct ctest_batch *batch, struct error *err)
{
	if (batch->pending == NO_INDEX)
		return 0;

	const struct started_test *started = &batch->started.items[batch->pending];
	struct ctest_entry *entry = &batch->ctest->entries[started->entry];
	struct entry_run *run = &batch->runs[started->entry];
	struct outcome *outcome = &run->outcome;
	struct slot *slot = batch->slot;
	bool is_awaited = slot_awaits(slot, entry->test);
	double seconds = outcome->seconds + batch->pending_outcome.seconds;

	batch->pending = NO_INDEX;
	batch->has_failure |= batch->pending_outcome.verdict == VERDICT_FAIL;
	if (!run->finished_copies++ || outcome->verdict == VERDICT_SKIP ||
	    batch->pending_outcome.verdict == VERDICT_FAIL) {
		*outcome = batch->pending_outcome;
		outcome->is_flaky = started->had_failed_try && outcome->verdict == VERDICT_PASS;
		outcome->output = arena_strdup(&slot->arena, buffer_text(&batch->output));
	}
	outcome->seconds = seconds;
	buffer_truncate(&batch->output, 0);
	if (run->finished_copies < entry->copies)
		return 0;
	keep_for_its_turn(slot->harness, entry, outcome, is_awaited);
	if (is_awaited && native_gather(outcome, slot, entry->test, err) < 0)
		return -1;
	slot_report(slot, entry->test, outcome);
	slot->last_event = clock_seconds();
	return 0;
}

/* "    Start 12: NAME" */
static int take_start(struct ctest_batch *batch, unsigned long number, uint32_t entry,
		      struct error *err)
{
	uint32_t known = index_map_get(&batch->started_by_number, number);

	if (known != NO_INDEX && known == batch->pending) {
		batch->started.items[known].had_failed_try |=
			batch->pending_outcome.verdict == VERDICT_FAIL;
		batch->pending = NO_INDEX;
	} else if (settle_pending(batch, err) < 0) {
		return -1;
	} else if (known == NO_INDEX) {
		known = (uint32_t)batch->started.count;
		*index_map_slot(&batch->started_by_number, number) = known;
		VEC_PUSH(batch->started, (struct started_test){ .entry = entry });
	}
	batch->started.items[known].began = batch->slot->last_event = clock_seconds();
	slot_announce(batch->slot, batch->ctest->entries[entry].test);
	return 0;
}

/* CTest gives hundredths of a second, and our clock refines them. */
static double result_seconds(const char *status, double began)
{
	double measured = clock_seconds() - began;
	const char *at = status + strlen(status);

	if (!text_ends_with(status, " sec"))
		return measured;
	for (at -= strlen(" sec"); at > status && strchr("0123456789.", at[-1]);)
		at--;

	char text[32] = { 0 };
	double given;

	memcpy(text, at, MIN(strcspn(at, " "), sizeof text - 1));
	if (!number_parse(&given, text))
		return measured;
	return CLAMP(measured, MAX(given - 0.005, 0.001), given + 0.005);
}

/* "1/4 Test #12: NAME .....***Failed    0.01 sec", where the name may be cut short. */
static bool read_result(struct outcome *out, const char *text, const char *name, double began)
{
	while (*name && *name == *text)
		name++, text++;
	text += strspn(text, " .");

	bool has_passed = text_starts_with(text, "Passed ");
	bool is_skipped = text_starts_with(text, "***Skipped") ||
			  text_starts_with(text, "***Not Run (Disabled)");
	bool has_crashed = text_starts_with(text, "***Exception") ||
			   text_starts_with(text, "***Timeout") ||
			   (!has_passed && strstr(text, "***Exception"));

	*out = (struct outcome){ .verdict = has_passed	 ? VERDICT_PASS
					    : is_skipped ? VERDICT_SKIP
							 : VERDICT_FAIL,
				 .seconds = result_seconds(text, began),
				 .has_crashed = has_crashed };
	return has_passed || strstr(text, "***");
}

/* The text after "NUMBER: "; NULL if the line goes on otherwise. */
static const char *after_number(unsigned long *number, const char *text)
{
	char *end;

	*number = strtoul(text, &end, 10);
	return end > text && text_starts_with(end, ": ") ? end + 2 : NULL;
}

static int take_line(struct slot *slot, char *line, void *data, struct error *err)
{
	struct ctest_batch *batch = data;
	const char *word = line + strspn(line, " 0123456789/"), *rest;
	struct outcome result;
	unsigned long number;
	uint32_t found;

	(void)slot;
	if (text_starts_with(word, "Start ") &&
	    (rest = after_number(&number, word + strlen("Start "))) &&
	    (found = ctest_find(batch->ctest, rest)) != NO_INDEX)
		return take_start(batch, number, found, err);
	if (text_starts_with(word, "% tests passed"))
		return settle_pending(batch, err);
	if (text_starts_with(word, "Test ") && strchr(word, '#') &&
	    (rest = after_number(&number, strchr(word, '#') + 1)) &&
	    (found = index_map_get(&batch->started_by_number, number)) != NO_INDEX &&
	    found != batch->pending &&
	    read_result(&result, rest,
			batch->ctest->entries[batch->started.items[found].entry].name,
			batch->started.items[found].began)) {
		if (settle_pending(batch, err) < 0)
			return -1;
		batch->pending = found;
		batch->pending_outcome = result;
		line = (char *)rest;
	}
	if (batch->pending != NO_INDEX && batch->output.length < PROCESS_OUTPUT_BYTES)
		buffer_printf(&batch->output, "%s\n", line);
	return 0;
}

/* Entries that need no start: disabled ones, and those that have run early. */
static bool report_known(struct slot *slot, struct ctest_entry *entry)
{
	pthread_mutex_lock(&slot->harness->coverage_lock);

	bool is_known = entry->has_early_outcome;

	entry->has_early_outcome = false;
	pthread_mutex_unlock(&slot->harness->coverage_lock);
	if (is_known)
		slot_report(slot, entry->test, &entry->early_outcome);
	else if (!entry->copies)
		slot_report(slot, entry->test,
			    &(struct outcome){ .verdict = VERDICT_SKIP, .output = "" });
	return is_known || !entry->copies;
}

static int start_ctest(struct ctest_batch *batch, struct error *err)
{
	struct event_stream stream = { .is_standard_output = true,
				       .take_line = take_line,
				       .data = batch };
	struct slot *slot = batch->slot;
	struct process_spec spec;

	if (slot_renew(slot, err) < 0 ||
	    ctest_enter(&spec, slot, picking_properties(batch), err) < 0)
		return -1;
	WORDS_ADD(&spec.words, &slot->arena, "-L", "^" LABEL "$", "--output-on-failure");
	WORDS_ADD(&spec.environment, &slot->arena, "CLICOLOR_FORCE=0");
	if (slot_stream(slot, &spec, &stream, err) < 0 || settle_pending(batch, err) < 0)
		return -1;
	if (!process_succeeded(&slot->process) && !batch->has_failure &&
	    slot->process.state != PROCESS_TIMED_OUT)
		slot_fail_suite(slot, "CTest failed outside its tests");
	return 0;
}

static int run_entries(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	struct ctest *ctest = slot->harness->own;
	struct ctest_batch batch = { .slot = slot, .ctest = ctest, .pending = NO_INDEX };

	batch.runs = xcalloc(ctest->entry_count, sizeof *batch.runs);
	for (size_t i = 0; i < count && !slot->harness->is_halted; i++) {
		uint32_t index = ctest->entry_of_test[tests[i]];

		if (ctest->entries[index].test != NO_INDEX &&
		    !report_known(slot, &ctest->entries[index]))
			pick(&batch, index);
	}

	int rc = batch.picked.count && !slot->harness->is_halted ? start_ctest(&batch, err) : 0;

	buffer_release(&batch.output);
	index_map_release(&batch.started_by_number);
	free(batch.started.items);
	free(batch.picked.items);
	free(batch.runs);
	return rc;
}

int ctest_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err)
{
	struct ctest *ctest = slot->harness->own;
	bool has_run_entries = false;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < count && !slot->harness->is_halted; i++) {
		struct ctest_entry *entry = &ctest->entries[ctest->entry_of_test[tests[i]]];

		if (entry->test == NO_INDEX && slot_awaits(slot, tests[i])) {
			rc = program_run(&entry->program, slot, tests + i, count - i, err);
		} else if (entry->test != NO_INDEX && !has_run_entries) {
			has_run_entries = true;
			rc = run_entries(slot, tests + i, count - i, err);
		}
	}
	return rc;
}
