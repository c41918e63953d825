/* The cases inside a test program made with GoogleTest, Catch2 or doctest. */
#ifndef RUNNER_FRAMEWORK_H
#define RUNNER_FRAMEWORK_H

#include "harness.h"

struct test_case {
	const char *name; /* the framework's; doctest lets several cases share one */
	uint32_t test;
};

/* A program, and how CTest, meson or the user would start it. All in the harness's arena. */
struct program {
	struct words command, environment;
	const char *folder;
	double limit_seconds; /* for all its cases together; 0 for none */

	const struct framework *framework;
	struct test_case *cases; /* sorted by name, and equal names in the order that they run */
	size_t case_count;
	uint32_t first_test; /* its tests are numbered from here, without a gap */
	const char **name_of_test;
	double spent_seconds; /* under the harness's coverage_lock */
};

/* One start of a program. */
struct case_run;

enum argument_use {
	ARGUMENT_KEPT,
	ARGUMENT_SELECTS, /* counts for the list, and gives way to our own selection */
	ARGUMENT_UNSAFE,  /* the program cannot be run case by case with it */
};

struct framework {
	const char *name;
	const char *const *marks; /* an executable that holds one of these texts uses it */
	enum argument_use (*use_of)(const char *argument, const char *previous);
	/* Whether the arguments alone show that there is only one case. */
	bool (*names_one_case)(const struct program *program);
	/* Optional. The name of a variable of the environment that is set, and unsafe. */
	const char *(*unsafe_variable)(const struct program *program);
	/* Adds what makes the program list its cases: in that file, else on standard output. */
	void (*ask_for_list)(struct words *command, const char *path, struct arena *arena);
	bool lists_to_file;
	/* The listing may be changed. */
	void (*read_list)(struct words *names, char *listing, const struct program *program,
			  struct arena *arena);
	/* Appends a name to a selection. The selection may match a few more cases. */
	void (*select)(struct buffer *selection, const char *name);
	/* Adds the selection to the command, and passes it to case_run_stream. */
	int (*run)(struct case_run *run, struct process_spec *spec, const char *selection,
		   struct error *err);
};

extern const struct framework framework_gtest, framework_catch2_v2, framework_catch2_v3,
	framework_doctest;

/* Reads the file, and never runs it. NULL if it is no executable of a known framework. */
const struct framework *framework_of(const char *path);

/* For a runner's open. */

/* The argument or variable that keeps the program from being run case by case; else NULL. */
const char *program_obstacle(const struct program *program);
/* The value of a variable for the program; "" if it is not set. */
const char *program_variable(const struct program *program, const char *name);
/* Needs the program's framework. No name is added if it does not answer with a list. */
int program_list(struct words *names, struct harness *harness, const struct program *program,
		 struct error *err);
/* Adds a test for each name, behind the prefix. */
void program_add_tests(struct program *program, struct harness *harness, const struct words *names,
		       const char *prefix, const char *group);
/* Sets the program's framework, and tells without running it whether program_split would try. */
bool program_may_split(struct program *program, struct harness *harness);
/*
 * For an entry of CTest or meson: adds the tests "ENTRY/CASE" if the program has a framework and
 * several cases, and can be run case by case. Else case_count stays 0.
 */
int program_split(struct program *program, struct harness *harness, const char *entry,
		  struct error *err);

/* For a runner's run_batch. */

/* Runs those of the tests that are the program's and still awaited. */
int program_run(struct program *program, struct slot *slot, const uint32_t *tests, size_t count,
		struct error *err);

/* For a framework's run. */

struct case_run {
	struct program *program;
	struct slot *slot;
	const char *events_path; /* takes the events, unless they come on standard output */
	uint32_t *starts;	 /* by case, at the first of each name: how many have started */
	bool is_in_case, has_failed_case;
	uint32_t test; /* of the case under way; NO_INDEX for one that was not listed */
	double began;
	size_t verdict_count;
	/* With coverage, the one case's outcome waits here for the process to write its counters.
	 */
	uint32_t measured_test;
	struct outcome held;
};

int case_run_stream(struct case_run *run, struct process_spec *spec,
		    const struct event_stream *stream, struct error *err);
void case_started(struct case_run *run, const char *name);
void case_printed(struct case_run *run, const char *text, size_t length);
/* seconds is what the framework measured; NAN or 0 if that is unknown or too coarse. */
void case_ended(struct case_run *run, enum verdict verdict, double seconds);

/* Catch2 and doctest, whose XML reports are much alike. */

void framework_xml_list(struct words *names, char *listing, const struct program *program,
			struct arena *arena);
int framework_xml_run(struct case_run *run, struct process_spec *spec, struct error *err);

#endif
