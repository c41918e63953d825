/*
 * Go. A test is IMPORT-PATH#FUNCTION or, where the function has subtests, each innermost one:
 * IMPORT-PATH#FUNCTION/SUBTEST. Only running a function tells its subtests, so the list holds those
 * that are known from earlier, and is corrected as the functions run.
 */
#ifndef RUNNER_GO_H
#define RUNNER_GO_H

#include "harness.h"

struct go_package {
	const char *path, *folder, *program, *search_path;
	struct words arguments; /* the user's, but for the two patterns */
	/* The part of -run from its first slash on, and all of -skip. Either may be "". */
	const char *subtest_pattern, *skip_pattern;
	bool is_recent; /* Go 1.20 or later, which has -skip and marks its lines of status */
	bool repeats, fails_fast;
	pthread_rwlock_t running; /* whoever must run it alone is the writer */
	atomic_bool has_failed_suite;
};

/* A function or a subtest, as its last run went. */
struct go_case {
	enum verdict verdict;
	double seconds;
	bool is_open, is_paused, has_crashed;
	bool is_parent, has_failed_child, is_reported;
	struct buffer output;
};

struct go_function {
	struct go_package *package;
	const char *name;
	uint32_t first_test, test_count; /* those listed for it */

	pthread_mutex_t lock; /* over what follows */
	enum { GO_UNRUN, GO_WANTED, GO_STARTED, GO_ENDED, GO_SETTLED } stage;
	struct names case_names; /* without the package; the function's own comes first */
	VEC(struct go_case) cases;
	struct names left_out; /* the subtests that its last run was told to skip */
	struct names unasked;  /* the cases that were reported without being awaited */
	bool must_run_whole;
	bool is_cut_short;  /* the process died in it */
	double own_seconds; /* outside its subtests */
};

struct go_project {
	VEC(struct go_package) packages;
	VEC(struct go_function) functions;
	VEC(uint32_t) function_of_test;
	VEC(uint8_t) wish_of_test; /* enum test_wish */
};

/* go_output.c reads what a test program prints with -test.v into the cases of its functions. */

struct go_output {
	struct go_function **functions;
	struct names function_names; /* beside functions */
	struct go_function *current; /* with current_case, what the last line of status named */
	uint32_t current_case;
	double since;
};

struct go_case *go_function_add_case(struct go_function *function, const char *name);
void go_function_forget(struct go_function *function);
/* The case that most closely encloses a subtest. */
struct go_case *go_function_parent(struct go_function *function, const char *name);
/* Whether the line starts or resumes a case, so that all of any function that ended is printed. */
bool go_output_resumes(const struct go_output *output, const char *line);
void go_output_take(struct go_output *output, const char *line);
/* Ends the functions that the process left open, or leaves them to run again. */
void go_output_finish(struct go_output *output, struct slot *slot);
/* Works out which cases are parents, and shares the function's time among the others. */
void go_function_relate(struct go_function *function);

/* go_batch.c */

/* Starts the package's program as go would, but for the choice of tests. */
struct process_spec go_package_spec(const struct go_package *package, struct harness *harness,
				    struct arena *arena);
/* Appends a pattern that matches just that name, level by level. */
void go_pattern_add(struct buffer *out, const char *name);
int go_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);

#endif
