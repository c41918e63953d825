/* What a runner implements, and what the harness does for it. */
#ifndef RUNNER_HARNESS_H
#define RUNNER_HARNESS_H

#include "stopwatch.h"

#include "sooner/process.h"
#include "sooner/runner.h"

#include <pthread.h>

#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Runs one test or one batch at a time, on a thread of its own. */
struct slot {
	struct harness *harness;
	char *folder;		/* its own, for as long as the harness lives */
	const char *out;	/* a folder that is empty at the start of each test or batch */
	struct arena arena;	/* lives as long as one test or batch */
	struct process process; /* the test, or the worker that runs one after another */
	struct worker_channel *worker;
	struct slot_pool *pool;
	struct lap lap;
	uint8_t *batch_state; /* by test: how far the present batch has got with it */
	double last_event;    /* when a test of the batch last started or ended, by clock_seconds */
};

/* How tests are handed to a runner. Its open chooses, as coverage may call for another way. */
enum batching {
	BATCH_NONE,    /* one by one, to run */
	BATCH_GROWING, /* to run_batch: a few first, then more and more, reordered in between */
	BATCH_WHOLE,   /* to run_batch, all at once: for a runner that is slow to start */
};

struct harness {
	const struct runner *runner;
	struct runner_options options;
	struct arena arena;
	char *scratch;
	struct words command, environment;
	const char *path_prefix;
	struct names tests;
	struct names serial_tests; /* tests beside which no other may run */
	struct names groups;	   /* what must be started to run a test: a file, binary or JVM */
	VEC(uint32_t) test_groups; /* by test, as far as harness_add_test has set them */
	size_t usual_jobs, most_jobs;
	enum batching batching;
	bool is_parallel;      /* the native command runs usual_jobs at once, so a run does too */
	bool batches_by_group; /* no batch mixes groups */
	/* There is one slot, and the runner itself runs so many tests at once; 0 for its default.
	 */
	bool runs_own_jobs;
	size_t own_jobs;
	struct index_map program_frameworks; /* by the hash of a path; for framework.c */
	struct buffer suite_failure;	     /* under coverage_lock */
	void *own;			     /* the runner's, in the arena */

	struct stopwatch stopwatch;
	struct native_cache *native;
	pthread_mutex_t coverage_lock;
	atomic_bool is_halted, is_coverage_spoilt;
	const char *activity; /* for the progress of the processes; NULL once tests run */
	struct slot slots[MOST_JOBS];
};

struct runner_ops {
	/* Builds the tests, and lists them in the harness. runner.build has been run, if set. */
	int (*open)(struct harness *harness, struct error *err);
	/* upcoming is the slot's next test if the runner looks ahead, else NO_INDEX. */
	int (*run)(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
		   struct error *err);
	/*
	 * Runs tests, in this order as far as the runner allows, and passes each verdict to
	 * slot_report as it comes. Tests left without one, as after a crash, are handed over again;
	 * but a batch that reports none at all is an error.
	 */
	int (*run_batch)(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);
	/* Optional. Called after a slot's last test, also when the run was stopped. */
	int (*rest)(struct slot *slot, struct error *err);
	/* Optional. Frees what is not in the arena, also after an open that failed. */
	void (*close)(struct harness *harness);
	bool looks_ahead;
};

extern const struct runner runner_automake, runner_cargo, runner_ctest, runner_generic, runner_go,
	runner_gradle, runner_junit, runner_maven, runner_pytest;

extern const struct runner runner_catch2, runner_doctest, runner_gtest, runner_meson;

extern const struct runner runner_unittest;
extern const struct runner runner_jest, runner_vitest;

/* The command from the settings, else the usual one. */
const char *runner_shell_command(const struct runner *runner,
				 const struct runner_settings *settings);

/* Lists a test, and returns its index. group may be NULL. */
uint32_t harness_add_test(struct harness *harness, const char *name, const char *group);
/*
 * For a run that the runner fails although no test is to blame: a hook that throws after the last
 * test, a leak found at exit, a file that does not load. For any thread.
 */
void harness_fail_suite(struct harness *harness, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* Files. */

/*
 * The path of a file in share/runners. Call it only from a runner's open, like every function that
 * allocates from the harness's arena.
 */
const char *harness_share(struct harness *harness, const char *name);
/* Makes a path absolute, taking a relative one from the project's folder. */
const char *harness_path(const struct harness *harness, const char *path, struct arena *arena);
/* Adds the paths that match a pattern below a folder, whose own name is taken as it is. */
void paths_matching(struct names *out, const char *folder, const char *pattern);
/* Adds each line of a file that is not empty. */
int lines_read(struct names *out, const char *path, struct error *err);
/* The value of that option in the command, else runner.dir. */
const char *harness_named_folder(const struct harness *harness, const char *option);
/*
 * The named folder or, for "", one up to two levels down that holds the marker,
 * preferably one built for coverage. ERR_MISSING quotes the command that would make it.
 */
int harness_build_folder(const char **out, struct harness *harness, const char *named,
			 const char *marker, const char *remedy, struct error *err);

/* A build that is kept serves later collections too, and so is made for coverage. */
static inline bool harness_builds_for_coverage(const struct harness *harness)
{
	return harness->options.coverage || !harness->options.is_checkout;
}

/* Processes. */

/* A process in the project's folder, with the harness's environment, that ends with the run. */
struct process_spec harness_spec(struct harness *harness, struct arena *arena);
/* The same for the runner's command, to which arguments can be added. */
struct process_spec harness_command(struct harness *harness, struct arena *arena);
/*
 * Adds the words of the runner's command as the user gave it. Returns false if only a shell can run
 * it: the words are then merely split at blanks.
 */
bool harness_plain_command(struct words *out, struct harness *harness);
/* Runs a step that must succeed. what completes "cannot ...". */
int step_run(const struct process_spec *spec, const char *what, struct error *err);
int harness_build(struct harness *harness, const char *shell_command, struct error *err);
/*
 * Says that the build is over: from here on, open counts as the runner's start-up. Without this
 * call, all of open counts if runner.build is NULL, and else none of it.
 */
void harness_note_built(struct harness *harness);
/* Fails with how the process ended and the end of its output. */
int fail_quoting(struct error *err, const char *what, const struct process *process);

int slot_prepare(struct slot **out, struct harness *harness, size_t index, struct error *err);
/* Empties the slot's arena and its folder out, for a batch that takes several starts. */
int slot_renew(struct slot *slot, struct error *err);
int slot_empty_out(struct slot *slot, struct error *err);
void slot_release(struct slot *slot);
/* Runs a test that is a process, within the time limit. It fails unless its status is 0. */
int slot_run(struct outcome *out, struct slot *slot, const struct process_spec *spec,
	     struct error *err);
/* harness_fail_suite, with how the slot's process ended and the end of its output. */
void slot_fail_suite(struct slot *slot, const char *what);
/* The outcome of a test whose process was killed or ended too soon. */
struct outcome slot_crash(struct slot *slot, double seconds);
/* Takes the test's verdict and time from a file of results. A failure stays one. */
int slot_read_result(struct outcome *outcome, struct slot *slot, uint32_t test, const char *path,
		     struct error *err);

/* Batches. These are for a runner's run_batch, on the slot's thread. */

/* Whether a test is in the batch and has no verdict yet. Accepts NO_INDEX. */
bool slot_awaits(const struct slot *slot, uint32_t test);
/* Both pass over a test that is not awaited. Announcing is optional, but tells whom a crash hit. */
void slot_announce(struct slot *slot, uint32_t test);
void slot_report(struct slot *slot, uint32_t test, const struct outcome *outcome);
/* For a runner that says when a test starts, but not which one. */
void slot_announce_unnamed(struct slot *slot);

/*
 * For a runner that learns its tests by running them: a test that is not awaited, or not listed.
 * Unless group is NULL, the time to wake that group, such as loading its file, is measured too.
 */
void slot_report_unasked(struct slot *slot, const char *name, const char *group,
			 const struct outcome *outcome);
/* Ends the wait for a test without giving it a verdict. */
void slot_pass_over(struct slot *slot, uint32_t test, enum passed_over reason);

struct event_stream {
	bool judges_crashes; /* the runner itself reports the tests that a crash leaves open */
	/* Else the process finds the path of a named pipe to write to in $SOONER_EVENTS. */
	bool is_standard_output;
	double limit_seconds; /* for one test, beside runner.timeout; 0 for none */
	bool starts_slowly;   /* the time limit begins only with the first test */
	/* Gets each line as it comes, without its end. It may change the line. */
	int (*take_line)(struct slot *slot, char *line, void *data, struct error *err);
	void *data;
};

/*
 * Runs a batch's process to its end, which slot->process then tells. The time limit starts again
 * with each test. Tests that were announced and left without a verdict are reported as crashed.
 */
int slot_stream(struct slot *slot, struct process_spec *spec, const struct event_stream *stream,
		struct error *err);
/* The named pipe of slot_stream, for a process that must be told on its command line. */
const char *slot_events_path(struct slot *slot);
/* Makes a named pipe in the slot's folder, and opens it so that it never blocks. */
int slot_open_pipe(int *out, struct slot *slot, const char *name, struct error *err);

/* Coverage. */

struct test_alias harness_alias(const struct harness *harness, uint32_t test);
/* Adds a report as the test's, or with NO_INDEX one that names its tests. For any thread. */
int harness_read_coverage(struct harness *harness, uint32_t test, const char *path,
			  struct error *err);
/*
 * Notes a file that a test opened for reading, by an absolute path or one from the project's
 * folder. Any file may be given, and repeatedly: only tracked data files are kept. For any thread;
 * call it before the test's outcome is handed back.
 */
void harness_note_opened(struct harness *harness, uint32_t test, const char *path);
/* The same two for a test that need not be listed. */
int harness_read_coverage_by_name(struct harness *harness, const char *test, const char *path,
				  struct error *err);
void harness_note_opened_by_name(struct harness *harness, const char *test, const char *path);
/* harness_read_coverage, if coverage is wanted and the file exists. The outcome is then measured.
 */
int slot_read_coverage(struct outcome *outcome, struct slot *slot, uint32_t test, const char *path,
		       struct error *err);

/* Native coverage: the counters of programs that GCC, Clang or rustc built for coverage. */

struct native_cache *native_cache_new(const char *top);
void native_cache_free(struct native_cache *cache);
bool native_is_instrumented(const char *folder);
/* Names a program that the tests run, or a folder of them. */
void native_add_programs(struct harness *harness, const char *path);
/* The same for a folder, but fails if coverage is wanted and nothing there was built for it. */
int native_require(struct harness *harness, const char *folder, const char *remedy,
		   struct error *err);
/* Adds each NAME=VALUE that sends a test's counters to a folder of its own in slot->out. */
void native_redirect(struct words *environment, struct slot *slot, uint32_t test);
/* Reads the counters from there, if coverage is wanted, and sets outcome->is_measured. */
int native_gather(struct outcome *outcome, struct slot *slot, uint32_t test, struct error *err);

/* Workers: runners that stay alive, and are sent one test after another. */

/* Starts the slot's worker and waits for its tests, which are added to listed unless it is NULL. */
int worker_start(struct slot *slot, struct process_spec *spec, struct names *listed,
		 struct error *err);
/* The worker is gone afterwards if the test crashed. */
int worker_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
	       struct error *err);
/* Tells the worker that no test follows, and gives it that long to end. Accepts an idle slot. */
void worker_end(struct slot *slot, double grace_seconds);

#endif
