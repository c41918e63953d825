/* Starts, watches and stops child processes, and cancels work on signals. */
#include "config.h"

#include "sooner/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHECK_INTERVAL_MS = 50, GRACE_SECONDS = 2 };

/* Without pipe2, no child may start between the making of a pipe and its marking. */
static pthread_rwlock_t inheritance_lock = PTHREAD_RWLOCK_INITIALIZER;

int pipe_open(int ends[2], int flags, struct error *err)
{
#if HAVE_PIPE2
	int problem = pipe2(ends, O_CLOEXEC | flags) < 0 ? errno : 0;
#else
	pthread_rwlock_wrlock(&inheritance_lock);

	int problem = pipe(ends) < 0 ? errno : 0;

	for (int i = 0; i < 2 && !problem; i++) {
		fcntl(ends[i], F_SETFD, FD_CLOEXEC);
		fcntl(ends[i], F_SETFL, flags);
	}
	pthread_rwlock_unlock(&inheritance_lock);
#endif
	return problem ? fail(err, ERR_IO, "cannot make a pipe: %s", strerror(problem)) : 0;
}

static bool sets_name_of(const char *const *pairs, size_t count, const char *pair)
{
	size_t length = strcspn(pair, "=") + 1;

	for (size_t i = 0; i < count; i++)
		if (strncmp(pairs[i], pair, length) == 0)
			return true;
	return false;
}

static struct words merge_environment(const struct words *added, struct arena *arena)
{
	struct words merged = { 0 };

	words_add(&merged, arena, NULL, 0);
	for (size_t i = added->count; i-- > 0;)
		if (!sets_name_of(merged.items, merged.count, added->items[i]))
			WORDS_ADD(&merged, arena, added->items[i]);
	for (char **pair = environ; *pair; pair++)
		if (!sets_name_of(added->items, added->count, *pair))
			WORDS_ADD(&merged, arena, *pair);
	return merged;
}

/* macOS reports a program as missing if its path is relative to the child's folder. */
static const char *program_of(const struct process_spec *spec, struct arena *arena)
{
	const char *program = spec->words.items[0];

	if (spec->folder && *spec->folder == '/' && *program != '/' && strchr(program, '/'))
		return arena_format(arena, "%s/%s", spec->folder, program);
	return program;
}

/* Returns an errno value. */
static int spawn(pid_t *id, const struct process_spec *spec, int output)
{
	struct arena arena = { 0 };
	struct words environment = merge_environment(&spec->environment, &arena);
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t signals;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (spec->output_path)
		posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, spec->output_path,
						 O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (spec->folder)
		posix_spawn_file_actions_addchdir_np(&files, spec->folder);

	/* Without a terminal, a child can neither draw over our screen nor stop to read from it. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	pthread_rwlock_rdlock(&inheritance_lock);

	int problem =
		posix_spawnp(id, program_of(spec, &arena), &files, &attributes,
			     (char *const *)spec->words.items, (char *const *)environment.items);

	pthread_rwlock_unlock(&inheritance_lock);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	arena_release(&arena);
	return problem;
}

int process_start(struct process *process, const struct process_spec *spec, struct error *err)
{
	int ends[2];

	process_release(process);
	if (pipe_open(ends, 0, err) < 0)
		return -1;
	process->started = clock_seconds();

	int problem = spawn(&process->id, spec, ends[1]);

	close(ends[1]);
	if (problem) {
		close(ends[0]);
		return fail(err, problem == ENOENT ? ERR_MISSING : ERR_IO, "cannot start %s: %s",
			    spec->words.items[0], strerror(problem));
	}
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	process->pipe = ends[0];
	process->state = PROCESS_RUNNING;
	process->stop_signal = spec->prefers_interrupt ? SIGINT : SIGTERM;
	process->progress = spec->progress;
	process->abandoned = spec->abandoned;
	process->activity = spec->activity;
	return 0;
}

static void close_pipe(struct process *process)
{
	if (process->pipe >= 0)
		close(process->pipe);
	process->pipe = -1;
}

/* Reads as much as a pipe holds, and no more, so that a flood cannot keep us here. */
static void gather(struct process *process)
{
	struct buffer *output = &process->output;
	char chunk[65536];
	ssize_t length = process->pipe < 0 ? -1 : read(process->pipe, chunk, sizeof chunk);

	if (length == 0)
		close_pipe(process);
	if (length <= 0)
		return;
	buffer_add(output, chunk, (size_t)length);
	if (output->length > 2 * PROCESS_OUTPUT_BYTES) {
		memmove(output->data, output->data + output->length - PROCESS_OUTPUT_BYTES,
			PROCESS_OUTPUT_BYTES);
		buffer_truncate(output, PROCESS_OUTPUT_BYTES);
	}
}

/* Waits briefly for something to happen. True if watched can be read. */
static bool poll_briefly(struct process *process, int watched)
{
	struct pollfd files[] = { { .fd = process->pipe, .events = POLLIN },
				  { .fd = watched, .events = POLLIN } };

	/* Once its output is closed, nothing announces a process's end, which is mostly near. */
	poll(files, COUNT_OF(files), process->pipe < 0 ? 1 : CHECK_INTERVAL_MS);
	if (files[0].revents)
		gather(process);
	return files[1].revents & POLLIN;
}

/* Leaves it a zombie, so that its id cannot go to another process while we still signal it. */
static bool has_ended(const struct process *process)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
	       info.si_pid != 0;
}

static void reap(struct process *process)
{
	int status = 0;

	process->seconds = clock_seconds() - process->started;
	process_kill_session(process->id);
	while (waitpid(process->id, &status, 0) < 0 && errno == EINTR)
		;
	gather(process);
	close_pipe(process);
	process->state = WIFSIGNALED(status) ? PROCESS_KILLED : PROCESS_EXITED;
	process->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

void process_stop(struct process *process)
{
	if (process->state != PROCESS_RUNNING)
		return;

	double deadline = clock_seconds() + GRACE_SECONDS;

	/* An open pipe shows that some descendant is still tidying up. */
	kill(-process->id, process->stop_signal);
	while ((process->pipe >= 0 || !has_ended(process)) && clock_seconds() < deadline)
		poll_briefly(process, -1);
	reap(process);
	process->state = PROCESS_CANCELLED;
}

static bool is_unwanted(const struct process *process)
{
	return progress_cancelled(process->progress) ||
	       (process->abandoned && atomic_load(process->abandoned));
}

bool process_check(struct process *process, double deadline)
{
	if (process->state != PROCESS_RUNNING)
		return false;
	if (has_ended(process)) {
		reap(process);
	} else if (is_unwanted(process)) {
		process_stop(process);
	} else if (clock_seconds() > deadline) {
		process_stop(process);
		process->state = PROCESS_TIMED_OUT;
	}
	return process->state == PROCESS_RUNNING;
}

bool process_wait(struct process *process, int watched, double deadline)
{
	struct error noticed_by_check;

	while (process_check(process, deadline)) {
		if (poll_briefly(process, watched))
			return true;
		if (process->activity)
			progress_step(process->progress, process->activity,
				      (size_t)(clock_seconds() - process->started), 0,
				      &noticed_by_check);
	}
	return false;
}

double process_deadline(double limit_seconds)
{
	return limit_seconds > 0 ? clock_seconds() + limit_seconds : INFINITY;
}

int process_run(struct process *process, const struct process_spec *spec, double limit_seconds,
		struct error *err)
{
	if (process_start(process, spec, err) < 0)
		return -1;
	process_wait(process, -1, process_deadline(limit_seconds));
	return process->state == PROCESS_CANCELLED ? fail(err, ERR_CANCELLED, "cancelled") : 0;
}

bool process_succeeded(const struct process *process)
{
	return process->state == PROCESS_EXITED && process->code == 0;
}

void process_describe_end(struct buffer *out, const struct process *process)
{
	if (process->state == PROCESS_EXITED)
		buffer_printf(out, "exited with status %d", process->code);
	else if (process->state == PROCESS_KILLED)
		buffer_printf(out, "was killed by signal %d (%s)", process->code,
			      strsignal(process->code));
	else if (process->state == PROCESS_TIMED_OUT)
		buffer_puts(out, "was stopped at the time limit");
	else
		buffer_puts(out, "was stopped");
}

void process_release(struct process *process)
{
	process_stop(process);
	buffer_release(&process->output);
	*process = (struct process){ 0 };
}

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
static struct sigaction earlier_actions[COUNT_OF(ending_signals)];
static _Atomic(struct progress *) signalled_progress;
static atomic_int fatal_signal;

static void cancel(int number)
{
	atomic_store(&atomic_load(&signalled_progress)->cancelled, true);
	if (number != SIGINT)
		fatal_signal = number;
}

void process_cancel_on_signals(struct progress *progress)
{
	struct sigaction action = { .sa_handler = cancel, .sa_flags = SA_RESTART };

	atomic_store(&signalled_progress, progress);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
		sigaction(ending_signals[i], NULL, &earlier_actions[i]);
		/* nohup(1) ignores the hang-up on purpose. */
		if (ending_signals[i] != SIGHUP || earlier_actions[i].sa_handler != SIG_IGN)
			sigaction(ending_signals[i], &action, NULL);
	}
}

void process_restore_signals(void)
{
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		sigaction(ending_signals[i], &earlier_actions[i], NULL);

	int number = atomic_exchange(&fatal_signal, 0);

	if (number)
		kill(getpid(), number);
}
