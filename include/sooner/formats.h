/* Readers of coverage reports, test results and CI history. */
#ifndef SOONER_FORMATS_H
#define SOONER_FORMATS_H

#include "sooner/facts.h"
#include "sooner/mutants.h"
#include "sooner/settings.h"

struct source;

struct report_cycle {
	const char *name; /* NULL for the results of a file that names no cycle */
	const char *commit, *base;
	double started;
	VEC(struct test_run) runs; /* a test can repeat until report_finish */
};

struct opened_file {
	uint32_t test, path;
};

/*
 * The sink that readers stream into, and all that one or more files hold. Start it as {0}.
 * A test, in hits and in runs alike, is an index into tests.
 */
struct report {
	VEC(struct test_alias) tests; /* in order of first appearance */
	VEC(bool) measured;	      /* by test: its coverage was recorded, even if empty */
	struct names paths;	      /* as the report spells them, with forward slashes */
	VEC(struct line_hits) hits;   /* by path */
	VEC(struct report_cycle) cycles;
	struct names opened_paths; /* of the data files that tests opened, from the top */
	VEC(struct opened_file) opened;
	VEC(struct mutant) mutants; /* with paths as the report spells them */
	struct names warnings;
	/* The file read last holds coverage, but neither it nor the options gave that a test. */
	bool names_no_test;
	struct arena arena;

	/* The sink's own bookkeeping. */
	struct names test_keys, cycle_keys;
	struct buffer key; /* scratch */
	struct index_map opened_keys;
	struct names test_files;
	struct index_map file_of_test; /* the first in test_files that a result named for it */
	size_t held_bytes;
	const struct source *source; /* while a file is being read */
	size_t held_before_source;
};

/* These copy their texts, and give the same index for the same thing. A cycle's name may be NULL.
 */
uint32_t report_test(struct report *report, struct test_alias alias);
uint32_t report_path(struct report *report, const char *path);
uint32_t report_cycle(struct report *report, const char *name);
/* Marks the test as measured. test is NO_INDEX outside any test. Fails past a limit. */
int report_add_lines(struct report *report, uint32_t test, uint32_t path, const uint32_t *lines,
		     size_t count, struct error *err);
/* The same for all lines from first to last. */
int report_add_range(struct report *report, uint32_t test, uint32_t path, uint32_t first,
		     uint32_t last, struct error *err);
void report_add_opened(struct report *report, uint32_t test, const char *path);
void report_add_run(struct report *report, uint32_t cycle, struct test_run run);
/* Copies what the mutant points to. */
void report_add_mutant(struct report *report, struct mutant mutant);
/* Makes one run of each test's runs in a cycle: failed if any failed, with their mean duration. */
void report_finish(struct report *report);
void report_release(struct report *report);

struct report_counts {
	size_t tests, passed, failed, skipped, flaky, cycles;
	size_t files_hit, covered_lines, test_line_pairs;
};

/* Counts a finished report. */
struct report_counts report_count(const struct report *report);

struct read_options {
	/* If set, all coverage in the file is this test's, as is a result that has no name. */
	const struct test_alias *test;
	/* If set, the test of coverage for which the file itself names none. */
	const struct test_alias *fallback_test;
	const struct settings *settings; /* for import.column; may be NULL */
	struct progress *progress;
};

struct reader {
	const char *name, *summary;
	bool has_coverage, has_results, has_mutants;
	/* By content: head is the start of the file, unpacked. */
	bool (*recognizes)(const char *head, size_t length);
	int (*read)(struct report *report, struct source *in, const struct read_options *options,
		    struct error *err);
};

extern const struct reader *const reader_table[];
extern const size_t reader_count;

/*
 * Adds a file, gzipped or not, to the report, and tells which reader took it (reader may be NULL).
 * An error names the file, the place and the remedy, and leaves the report fit only for release.
 * It is ERR_MISSING for no such file. *reader is NULL if no reader knows the file. options may be
 * NULL.
 */
int report_read(struct report *report, const struct reader **reader, const char *path,
		const struct read_options *options, struct error *err);

/* Reads a CSV with the columns fault and test, or a results file in which each failing test is a
 * fault. Adds the tests to the report; out has a row of tests for each fault. */
int faults_read(struct sparse_matrix *out, struct report *report, const char *path,
		struct error *err);

/* An ISO 8601 date, with or without a time, as seconds since 1970; else NAN. UTC by default. */
double time_parse(const char *text);

#endif
