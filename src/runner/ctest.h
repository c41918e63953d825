/* The CTest runner, as its files share it. */
#ifndef RUNNER_CTEST_H
#define RUNNER_CTEST_H

#include "build_folder.h"
#include "framework.h"

/* What add_test made. CTest cannot tell entries of one name apart, so they are one here. */
struct ctest_entry {
	const char *name;
	uint32_t test;	 /* NO_INDEX if it is split into cases */
	unsigned copies; /* how many of that name are enabled */
	struct program program;
	struct words depends;
	struct words fixtures_required, fixtures_served; /* it sets the latter up, or cleans up */

	/* These are under the harness's coverage_lock. */
	bool has_run, has_passed;
	bool has_early_outcome; /* it ran for another test's sake, before its own turn */
	struct outcome early_outcome;
};

struct ctest {
	const char *folder;
	struct words command, environment;
	struct words words; /* the command as typed, also where only a shell can run it */
	const char *configuration;
	const char *time_limit; /* for entries without one; NULL for none */
	bool keeps_entries_whole;
	struct ctest_entry *entries;
	size_t entry_count;
	struct index_map entries_by_name;
	uint32_t *entry_of_test;
};

/* ctest.c */

/* NO_INDEX if there is none. */
uint32_t ctest_find(const struct ctest *ctest, const char *name);
/* Appends a bracket argument, in which nothing is special. */
void cmake_put_literal(struct buffer *out, const char *text);
/* Makes slot->out a test folder that includes the build folder, and gives the command for it. */
int ctest_enter(struct process_spec *out, struct slot *slot, const char *properties,
		struct error *err);

/* ctest_batch.c */

int ctest_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);

/* cmake_build.c */

/* Finds or configures the build folder, and builds it. named is "" if the user names none. */
int cmake_build(struct harness *harness, const char *named, struct error *err);

/* cmake_presets.c */

/* Adds the configured folders that the presets of that source folder point to. */
void cmake_preset_folders(struct names *out, const char *source);
/* Adds the options and environment that a test preset stands for, and tells its build folder. */
int cmake_apply_test_preset(const char **folder, struct harness *harness, const char *name,
			    struct error *err);

#endif
