/* Runs one test as a process in a slot, and reads its verdict and coverage. */
#include "config.h"

#include "harness.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The folder itself stays: on some disks, removing one takes longer than a test. */
int slot_empty_out(struct slot *slot, struct error *err)
{
	struct stat info;
	DIR *out =
		lstat(slot->out, &info) == 0 && S_ISDIR(info.st_mode) ? opendir(slot->out) : NULL;

	if (!out) {
		folder_remove(slot->out);
		return folder_make(slot->out, err);
	}
	for (const struct dirent *entry; (entry = readdir(out));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			folder_remove(
				arena_format(&slot->arena, "%s/%s", slot->out, entry->d_name));
	closedir(out);
	return 0;
}

int slot_prepare(struct slot **out, struct harness *harness, size_t index, struct error *err)
{
	struct slot *slot = *out = &harness->slots[index];

	if (!slot->harness) {
		slot->harness = harness;
		slot->folder = xformat("%s/slot%zu", harness->scratch, index);
	}
	arena_release(&slot->arena);
	slot->out = arena_format(&slot->arena, "%s/out", slot->folder);
	return slot_empty_out(slot, err);
}

int slot_renew(struct slot *slot, struct error *err)
{
	return slot_prepare(&slot, slot->harness, (size_t)(slot - slot->harness->slots), err);
}

void slot_fail_suite(struct slot *slot, const char *what)
{
	const char *prefix = "cannot finish: ";
	struct error quote;

	fail_quoting(&quote, "finish", &slot->process);
	if (quote.kind != ERR_CANCELLED)
		harness_fail_suite(slot->harness, "%s: %s", what, quote.text + strlen(prefix));
}

void slot_release(struct slot *slot)
{
	worker_end(slot, 0);
	process_release(&slot->process);
	arena_release(&slot->arena);
	free(slot->folder);
	free(slot->batch_state);
}

/* A test may print NUL bytes, which would cut its output short. */
static const char *output_of(struct process *process)
{
	for (size_t i = 0; i < process->output.length; i++)
		if (!process->output.data[i])
			process->output.data[i] = '?';
	return buffer_text(&process->output);
}

struct outcome slot_crash(struct slot *slot, double seconds)
{
	struct buffer *output = &slot->process.output;

	if (output->length && output->data[output->length - 1] != '\n')
		buffer_putc(output, '\n');
	buffer_puts(output, "The test's process ");
	process_describe_end(output, &slot->process);
	buffer_puts(output, ".\n");
	return (struct outcome){ .verdict = VERDICT_FAIL,
				 .seconds = seconds,
				 .has_crashed = true,
				 .output = output_of(&slot->process) };
}

int slot_run(struct outcome *out, struct slot *slot, const struct process_spec *spec,
	     struct error *err)
{
	struct process *process = &slot->process;

	if (process_run(process, spec, slot->harness->options.settings->timeout_seconds, err) < 0)
		return -1;
	if (process->state != PROCESS_EXITED)
		*out = slot_crash(slot, process->seconds);
	else
		*out = (struct outcome){ .verdict = process->code ? VERDICT_FAIL : VERDICT_PASS,
					 .seconds = process->seconds,
					 .output = output_of(process) };
	return 0;
}

int slot_read_coverage(struct outcome *outcome, struct slot *slot, uint32_t test, const char *path,
		       struct error *err)
{
	struct stat info;

	/* Some tools make their report early, and leave it empty if the test never returns. */
	outcome->is_measured = slot->harness->options.coverage && !outcome->has_crashed &&
			       stat(path, &info) == 0 && info.st_size > 0;
	return outcome->is_measured ? harness_read_coverage(slot->harness, test, path, err) : 0;
}

int slot_read_result(struct outcome *outcome, struct slot *slot, uint32_t test, const char *path,
		     struct error *err)
{
	struct test_alias alias = harness_alias(slot->harness, test);
	struct report report = { 0 };
	int rc = report_read(&report, NULL, path, &(struct read_options){ .test = &alias }, err);

	if (rc == 0)
		report_finish(&report);
	for (size_t c = 0; rc == 0 && c < report.cycles.count; c++)
		for (size_t i = 0; i < report.cycles.items[c].runs.count; i++) {
			const struct test_run *run = &report.cycles.items[c].runs.items[i];

			if (strcmp(report.tests.items[run->test].name, alias.name) != 0)
				continue;
			if (outcome->verdict != VERDICT_FAIL)
				outcome->verdict = run->verdict;
			outcome->is_flaky = run->flaky && outcome->verdict == VERDICT_PASS;
			if (run->seconds > 0)
				outcome->seconds = run->seconds;
		}
	report_release(&report);
	return rc;
}
