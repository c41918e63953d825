/* The test runners: which one a project uses, and its tests run in any order, with coverage. */
#ifndef SOONER_RUNNER_H
#define SOONER_RUNNER_H

#include "sooner/formats.h"

enum { MOST_JOBS = 256 };

struct runner_options;

/* The names that a runner takes. */
enum name_form {
	NAMES_ANY,
	NAMES_NODE_ID,	  /* tests/test_a.py::T::test_b */
	NAMES_JAVA,	  /* org.x.T#method */
	NAMES_GO,	  /* example.com/m#TestA */
	NAMES_FILE_TITLE, /* src/a.test.ts#describe > title */
	NAMES_GTEST,	  /* Suite.Case */
	NAMES_CASE_TITLE, /* a title, which may start or end with a wildcard */
	NAMES_ENTRY,	  /* whatever the build calls it */
};

enum name_origin {
	ORIGIN_RECORD,	   /* a run or a report */
	ORIGIN_SOURCE,	   /* the source, for want of a record of the suite */
	ORIGIN_NEW_SOURCE, /* the source, as the test is newer than that record */
};

struct runner {
	const char *name, *summary;
	const char *command;	     /* what starts it, unless the user says otherwise */
	const char *build;	     /* what it builds with first, in a few words; may be NULL */
	const char *const *programs; /* a command with one of these means it; ends with NULL */
	const char *const *markers;  /* so does a folder with a file that matches one of these */
	/* The same at the top only. Such a file, as a test's own, makes no folder a project. */
	const char *const *loose_markers;
	/* Optional. Whether a folder with a marker really is this runner's, by the files' content.
	 */
	bool (*confirms)(const char *folder);
	/* Optional. Whether a command that starts with this program means it, by the file's
	 * content. */
	bool (*is_its_program)(const struct runner *runner, const struct runner_options *options,
			       const char *program);
	const char *const *filter_variables; /* of the environment, that can select tests */
	/*
	 * Appends a selection, first test first, in the form that the runner itself takes. NULL if
	 * it has none. Some runners take an empty selection for the whole suite: count is above 0.
	 */
	void (*write_selection)(struct buffer *out, const char *const *tests, size_t count);
	enum name_form name_form;
	bool finds_tests_late; /* listing is slow, so it can do with runner_options.earlier */
	bool shares_process;   /* also in collect, so a verdict may depend on the tests before */
	const struct runner_ops *ops;
};

extern const struct runner *const runner_table[];
extern const size_t runner_count;

/* NULL if there is none of that name. */
const struct runner *runner_find(const char *name);

/*
 * Rewrites names from reports or the source into the runner's own, for write_selection. One may
 * become several. origins lie beside the names, and files are the repository's. Fails with
 * ERR_MISSING for a name that the runner would not take.
 */
int runner_convert_names(struct text_list *names, const enum name_origin *origins,
			 const struct runner *runner, struct text_list files, struct arena *arena,
			 struct error *err);

/* Whether a test may run along with others that are asked for. */
enum test_wish { WISH_RUN, WISH_SPARE, WISH_NEVER };

struct known_test {
	const char *name;
	double seconds;
	enum test_wish wish;
};

struct known_tests {
	struct known_test *items;
	size_t count;
};

/* The tests of earlier runs, which can stand in for a list. */
struct earlier_tests {
	struct text_list names;		/* a name may repeat, or be another runner's */
	struct text_list changed_paths; /* files that may have gained tests, which must run */
	bool wants_all;			/* so must those that any other file has gained */
};

/* All that is pointed to must outlive the harness. */
struct runner_options {
	const char *top;       /* of the work tree or a temporary checkout */
	const char *work_tree; /* NULL in a bare repository */
	bool is_checkout;
	/* Set if a checkout is built again after each edit. Takes caches that outlive a harness. */
	const char *reuse_folder;
	const char *builds_folder; /* keeps builds of our own between runs; may be NULL */
	const char *user_folder;   /* where sooner was started, from the top; NULL for the top */
	/*
	 * Set by runner_choose: the project's folder, where commands start, and the way there from
	 * the top, which is "" or like "backend/". A path in a test's name starts at the top.
	 */
	const char *folder, *folder_prefix;
	const struct runner_settings *settings;
	/* Optional. Gives the stored tests to a runner that cannot list all without running them.
	 */
	int (*recall)(struct known_tests *out, void *data, struct error *err);
	void *recall_data;
	struct text_list command;	     /* over runner.command; may be empty */
	struct report *coverage;	     /* takes each test's coverage; NULL to measure none */
	const struct earlier_tests *earlier; /* NULL if the list must be a true one */
	struct progress *progress;
};

/*
 * By runner.name, else the other settings, the command or the project's files. Also sets the
 * project's folder in the options. Runs nothing.
 */
int runner_choose(const struct runner **out, struct runner_options *options, struct arena *arena,
		  struct error *err);
/* Appends the commands that a harness would start, on one line. Runs nothing. */
void runner_describe(struct buffer *out, const struct runner *runner,
		     const struct runner_options *options);

/*
 * "" if the runner lists the project's whole suite. Else a text that stands for whatever may filter
 * the list: the command, the environment, and those of the overrides (KEY=VALUE) that bear on it.
 */
const char *runner_filter(const struct runner *runner, const struct runner_options *options,
			  struct text_list overrides, struct arena *arena);

/* A project's tests, built and listed. */
struct harness;

/* A project that does not build, or has no tests, is an error that quotes the runner. */
int harness_open(struct harness **out, const struct runner *runner,
		 const struct runner_options *options, struct error *err);
/* Leaves no process and no file of its own. */
void harness_close(struct harness *harness);
/* In the runner's own order and alias. Below, a test is an index into these. */
const struct names *harness_tests(const struct harness *harness);
/* The files, binaries or JVMs that running a test wakes; and a test's own, or NO_INDEX. */
const struct names *harness_groups(const struct harness *harness);
uint32_t harness_group(const struct harness *harness, uint32_t test);
/* Why the runner failed the runs so far although no test is to blame; NULL if it did not. */
const char *harness_suite_failure(const struct harness *harness);
/* When the tests were built, by clock_seconds. What follows counts against a time budget. */
double harness_built_at(const struct harness *harness);
/* The time outside tests in the first harness_run. Its texts live as long as the harness. */
struct session harness_session(const struct harness *harness, struct arena *arena);
/* The tests that turned up while running. The session numbers them after the listed ones. */
const struct names *harness_unlisted_tests(const struct harness *harness);
/* How many tests to run at once when asked for so many; 0 asks for what suits the runner. */
size_t harness_jobs(const struct harness *harness, size_t wanted);
/* Whether the runner decides by itself how many tests run at once. */
bool harness_runs_own_jobs(const struct harness *harness);
/* The start of the paths in the coverage that stands for the top folder. */
const char *harness_path_prefix(const struct harness *harness);

struct outcome {
	enum verdict verdict;
	double seconds;
	bool has_crashed;   /* or ran out of time */
	bool is_flaky;	    /* it passed only on a retry */
	bool is_measured;   /* if not, its coverage is unknown */
	const char *output; /* never NULL; valid during the callback */
};

enum passed_over {
	PASSED_OVER_GONE,     /* the runner turns out not to have it */
	PASSED_OVER_REPLACED, /* it turns out to hold cases, which were reported unasked */
	PASSED_OVER_REPORTED, /* it was reported unasked */
};

/* The callbacks come one at a time, but from any thread. */
struct dispatch {
	/* NO_INDEX when none is left. pytest asks one test ahead, to know which fixtures to keep.
	 */
	uint32_t (*next)(void *data);
	void (*started)(void *data, uint32_t test); /* may be NULL */
	/* Returns false to stop the run. Tests that are under way then get no outcome. */
	bool (*finished)(void *data, uint32_t test, const struct outcome *outcome);
	/* Like finished, for a test that ran along with those handed out. It need not be listed. */
	bool (*unasked)(void *data, const char *name, const struct outcome *outcome);
	/* In place of finished. */
	void (*passed_over)(void *data, uint32_t test, enum passed_over reason);
	void *data;
	/*
	 * Optional. Unlike the others, it comes on the thread that called harness_run, and beside
	 * them: every tick_seconds, however long a test takes.
	 */
	void (*tick)(void *data);
	double tick_seconds;
};

/* Can be called again. jobs is 0 for what suits the runner. */
int harness_run(struct harness *harness, const struct dispatch *dispatch, size_t jobs,
		struct error *err);
/* Keeps running tests from adding to the coverage until it is unlocked. */
void harness_lock_coverage(struct harness *harness);
void harness_unlock_coverage(struct harness *harness);
/* Whether, after an error, the coverage still holds that of the finished tests, and each whole. */
bool harness_coverage_is_sound(const struct harness *harness);

#endif
