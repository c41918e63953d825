/* A libFuzzer target for the reader that $FUZZ_READER names, or for "faults". See ./run. */
#include "config.h"

#include "formats/reading.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct reader *reader; /* NULL for faults */
static int descriptor;
static char path[64];

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("FUZZ_READER");

	(void)argc, (void)argv;
	for (size_t i = 0; name && i < reader_count; i++)
		if (strcmp(reader_table[i]->name, name) == 0)
			reader = reader_table[i];
	if (!reader && (!name || strcmp(name, "faults") != 0)) {
		for (size_t i = 0; i < reader_count; i++)
			puts(reader_table[i]->name);
		puts("faults");
		exit(name ? 2 : 0);
	}
	descriptor = fileno(tmpfile());
	snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
	return 0;
}

/* What the rest of the program relies on. */
static void check(struct report *report)
{
	report_finish(report);
	for (size_t c = 0; c < report->cycles.count; c++) {
		const struct report_cycle *cycle = &report->cycles.items[c];

		assert(!isinf(cycle->started));
		for (size_t i = 0; i < cycle->runs.count; i++) {
			struct test_run run = cycle->runs.items[i];

			assert(run.test < report->tests.count && run.verdict <= VERDICT_SKIP);
			assert(isnan(run.seconds) || (isfinite(run.seconds) && run.seconds >= 0));
		}
	}
	for (size_t t = 0; t < report->tests.count; t++)
		assert(*report->tests.items[t].name);
	for (size_t p = 0; p < report->hits.count; p++)
		for (size_t r = 0; r < report->hits.items[p].rows.count; r++) {
			const struct hit_row *row = &report->hits.items[p].rows.items[r];

			assert(row->test == NO_INDEX || report->measured.items[row->test]);
			assert(!bits_has(row->lines, 0));
		}
	assert(report_count(report).tests <= report->tests.count);
}

/* The reader gets every input, even one that it would not recognise. */
static int read_input(struct report *report, struct error *err)
{
	static const struct read_options options;
	struct sparse_matrix faults;
	struct source in;

	if (!reader)
		return faults_read(&faults, report, path, err);

	int rc = source_open(&in, path, NULL, err);

	if (rc == 0) {
		reader->recognizes(in.data + in.start, in.end - in.start);
		rc = reader_run(report, reader, &in, &options, err);
	}
	source_close(&in);
	return rc;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct report report = { 0 };
	struct error err = { 0 };

	/* On macOS, whoever opens the path shares the descriptor's position. */
	if (ftruncate(descriptor, 0) < 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size ||
	    lseek(descriptor, 0, SEEK_SET) < 0)
		abort();
	if (read_input(&report, &err) == 0)
		check(&report);
	else
		assert(err.kind && *err.text);
	report_release(&report);
	return 0;
}
