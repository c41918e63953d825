/* Native coverage, as native.c, gcov.c and llvm.c share it. */
#ifndef RUNNER_NATIVE_H
#define RUNNER_NATIVE_H

#include "counters.h"
#include "harness.h"

enum { COUNTERS_LIMIT_BYTES = 1 << 30 };

/* A program or shared library with LLVM's coverage mapping. */
struct mapped_program {
	const char *path;
	struct bytes names, build_id;
	bool is_known;		      /* the version of its mapping */
	struct llvm_mapping *mapping; /* NULL until it is needed */
};

/* What is read once for all tests. What it holds never changes, but adding to it takes the lock. */
struct native_cache {
	pthread_mutex_t lock;
	struct arena arena;
	const char *top, *real_top;

	struct names spellings;	       /* of source files, as the compilers have them */
	VEC(const char *) spelt_paths; /* by spelling; NULL outside the project */
	struct names paths;

	struct names notes_keys; /* a stamp and a path */
	VEC(const struct gcov_notes *) notes;

	struct names program_places; /* programs, or folders to search for them */
	struct names program_keys;   /* a time and a path */
	VEC(struct mapped_program) programs;
	const char *llvm_profdata, *llvm_cov;
};

/* One test's counters on their way into the report. */
struct gathering {
	struct slot *slot;
	struct native_cache *cache;
	uint32_t test;
	const char *folder;
	struct buffer file; /* the one being read */
	struct line_ranges lines;
	bool has_counters, has_reported;
};

/* For a finder whose compiler wrote that file. Use it with the lock. */
struct source_search {
	struct native_cache *cache;
	const char *written;
};

const char *native_find_source(void *search, const char *folder, const char *name);
/* Runs a tool that prints a report, and adds that as the test's. what completes "cannot ...". */
int native_run_tool(struct gathering *gathering, struct words words, const char *what,
		    struct error *err);

/* Each takes those of the test's files that are its own. */
int gcov_gather(struct gathering *gathering, const struct names *files, struct error *err);
int llvm_gather(struct gathering *gathering, const struct names *files, struct error *err);
bool llvm_is_instrumented(const char *path);

#endif
