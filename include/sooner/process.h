/* Child processes. Each has a session of its own, which ends with it. Any thread may start one. */
#ifndef SOONER_PROCESS_H
#define SOONER_PROCESS_H

#include "sooner/base.h"

#include <sys/types.h>

#if !HAVE_DECL_ENVIRON
extern char **environ;
#endif

/* A pipe that no child inherits. flags is 0 or O_NONBLOCK, for both ends. */
int pipe_open(int ends[2], int flags, struct error *err);

/* The words of a command, or NAME=VALUE pairs, growing in an arena. Start it as {0}. */
struct words {
	const char **items; /* ends with NULL once anything was added */
	size_t count, capacity;
};

/* The texts are not copied. */
void words_add(struct words *words, struct arena *arena, const char *const *items, size_t count);
#define WORDS_ADD(words, arena, ...)                                                               \
	words_add(words, arena, (const char *const[]){ __VA_ARGS__ },                              \
		  COUNT_OF(((const char *const[]){ __VA_ARGS__ })))
/* Adds a copy of each stretch of text between blanks. Quotes mean nothing. */
void words_split(struct words *words, struct arena *arena, const char *text);
/* Appends the words as one would type them to a shell. */
void words_quote(struct buffer *out, const char *const *items, size_t count);

struct process_spec {
	struct words words;	  /* the program is looked for in PATH */
	struct words environment; /* over our own; the last value of a name wins */
	const char *folder;
	const char *output_path; /* if set, takes standard output */
	bool prefers_interrupt;	 /* is asked to end with SIGINT, not SIGTERM */
	/* Either may be NULL, and either cancels the process. */
	struct progress *progress;
	const atomic_bool *abandoned;
	const char *activity; /* a literal; if set, the seconds so far are reported as progress */
};

enum process_state {
	PROCESS_NONE,
	PROCESS_RUNNING,
	PROCESS_EXITED,
	PROCESS_KILLED,
	PROCESS_TIMED_OUT,
	PROCESS_CANCELLED,
};

/* Of longer output only the end is kept: at least this much, and at most twice. */
enum { PROCESS_OUTPUT_BYTES = 1 << 20 };

/* Start it as {0}. It can be started again once it has ended. */
struct process {
	enum process_state state;
	int code; /* the exit status, or the signal that killed it */
	double seconds;
	struct buffer output; /* standard output and error */

	pid_t id;
	int pipe, stop_signal;
	double started;
	struct progress *progress;
	const atomic_bool *abandoned;
	const char *activity;
};

/* Standard input is empty. ERR_MISSING if there is no such program. */
int process_start(struct process *process, const struct process_spec *spec, struct error *err);
/* Whether it still runs. Stops it if it is cancelled, or if clock_seconds() is past the deadline.
 */
bool process_check(struct process *process, double deadline);
/* Gathers output until the process has ended, or (true) until watched can be read; -1 is none. */
bool process_wait(struct process *process, int watched, double deadline);
/* The deadline for a time limit that starts now. A limit of 0 is none. */
double process_deadline(double limit_seconds);
/* Starts and waits. Fails only if the process cannot start, or with ERR_CANCELLED. */
int process_run(struct process *process, const struct process_spec *spec, double limit_seconds,
		struct error *err);
bool process_succeeded(const struct process *process);
/* Appends how it ended, such as "exited with status 2". */
void process_describe_end(struct buffer *out, const struct process *process);
/* Asks a running process and its descendants to end, and soon after makes them. */
void process_stop(struct process *process);
/* Stops it too. */
void process_release(struct process *process);
/* Reaches also the descendants that made a process group of their own, as timeout(1) does. */
void process_kill_session(pid_t leader);

struct process_size {
	pid_t id;
	size_t bytes; /* resident */
};

/* The largest among the running children and their descendants; {0} if there is none. */
struct process_size process_largest(void);
/* The most that any of them has held, among those that have ended. */
size_t process_peak_bytes(void);

/* Makes signals such as SIGTERM cancel the work: ending at once would leave children running. */
void process_cancel_on_signals(struct progress *progress);
/* Undoes that, and delivers again any signal that came meanwhile, except SIGINT. */
void process_restore_signals(void);

#endif
