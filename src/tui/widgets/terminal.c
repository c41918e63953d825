#include "config.h"

#include "terminal.h"

#include "draw.h"

#include "sooner/process.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

enum { IDLE_QUESTION = 0x1e, ESCAPE = 0x1b, MOST_EMPTY_READS = 100 };

static const int signals[] = { SIGWINCH, SIGTSTP, SIGCONT, SIGINT, SIGQUIT, SIGTERM,
			       SIGHUP,	 SIGSEGV, SIGBUS,  SIGILL, SIGFPE,  SIGABRT };

/* Global, since signal handlers need it. */
static struct {
	SCREEN *screen;
	struct termios modes;
	char reset[256];
	size_t reset_length;
	struct sigaction before[COUNT_OF(signals)];
	int wake[2];
	atomic_bool in_curses, resized, suspended, continued;
	bool has_mouse;
	const char *idle_mark;
	int idle_questions, empty_reads;
} terminal;

static void write_all(int file, const char *bytes, size_t length)
{
	ssize_t written;

	while (length && (written = write(file, bytes, length)) > 0) {
		bytes += written;
		length -= (size_t)written;
	}
}

void terminal_wake(void)
{
	write_all(terminal.wake[1], "", 1);
}

/* Does only what a signal handler may. */
static void restore_at_once(void)
{
	if (!atomic_exchange(&terminal.in_curses, false))
		return;
	write_all(STDOUT_FILENO, terminal.reset, terminal.reset_length);
	tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
}

static void restore_handlers(void)
{
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		sigaction(signals[i], &terminal.before[i], NULL);
}

static void on_signal(int number)
{
	int saved_errno = errno;

	if (number == SIGWINCH) {
		terminal.resized = true;
	} else if (number == SIGTSTP) {
		terminal.suspended = true;
	} else if (number == SIGCONT) {
		terminal.continued = true;
	} else if (terminal.in_curses || (number != SIGINT && number != SIGQUIT)) {
		/*
		 * While another program has the terminal, its interrupt and quit keys are for it.
		 */
		restore_at_once();
		restore_handlers();
		raise(number);
	}
	terminal_wake();
	errno = saved_errno;
}

static void install_handlers(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK };
	sigset_t resizing;

	/* A parent may have blocked it, as perf does. */
	sigemptyset(&resizing);
	sigaddset(&resizing, SIGWINCH);
	pthread_sigmask(SIG_UNBLOCK, &resizing, NULL);
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		sigaction(signals[i], NULL, &terminal.before[i]);
		if (terminal.before[i].sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
}

static void prepare_reset(void)
{
	static const char *const names[] = { "sgr0", "op", "cnorm", "rmkx", "rmcup" };
	struct buffer reset = { 0 };

	if (tigetstr("kmous"))
		buffer_puts(&reset, "\033[?1006;1000l");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *sequence = tigetstr(names[i]);

		/* What follows a dollar sign is a delay, not output. */
		if (sequence)
			buffer_add(&reset, sequence, strcspn(sequence, "$"));
	}
	terminal.reset_length = MIN(reset.length, sizeof terminal.reset);
	memcpy(terminal.reset, buffer_text(&reset), terminal.reset_length);
	buffer_release(&reset);
}

static void close_wake_pipe(void)
{
	close(terminal.wake[0]);
	close(terminal.wake[1]);
	terminal.wake[0] = terminal.wake[1] = -1;
}

static bool can_move_cursor(void)
{
	int reason;

	if (setupterm(NULL, STDOUT_FILENO, &reason) != OK)
		return false;

	bool can = tigetstr("cup");

	del_curterm(cur_term);
	return can;
}

int terminal_start(struct error *err)
{
	static const char advice[] =
		"for plain text, try 'sooner rank', 'sooner churn' or 'sooner status'";
	const char *type = getenv("TERM");

	if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &terminal.modes) < 0)
		return fail(err, ERR_USAGE, "the explorer needs a terminal; %s", advice);
	if (!can_move_cursor())
		return fail(err, ERR_USAGE, "the explorer cannot draw with TERM=%s; %s",
			    type ? type : "", advice);
	if (pipe_open(terminal.wake, O_NONBLOCK, err) < 0)
		return -1;
	setlocale(LC_CTYPE, "");
	/* First, so that curses installs none of its own. */
	install_handlers();
	terminal.screen = newterm(NULL, stdout, stdin);
	if (!terminal.screen) {
		restore_handlers();
		close_wake_pipe();
		return fail(err, ERR_IO, "cannot set up the terminal; %s", advice);
	}
	prepare_reset();
	terminal.in_curses = true;
	terminal.idle_mark = getenv("SOONER_IDLE_MARK");
	memory_on_exhausted(restore_at_once);
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	typeahead(-1);
	mouseinterval(0);
	if (!getenv("ESCDELAY"))
		set_escdelay(25);
	draw_init();
	return 0;
}

void terminal_stop(void)
{
	terminal_leave();
	delscreen(terminal.screen);
	restore_handlers();
	close_wake_pipe();
}

void terminal_leave(void)
{
	if (terminal.in_curses)
		endwin();
	terminal.in_curses = false;
}

static void take_size(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	terminal_repaint();
}

static void terminal_return(void)
{
	/* In the background, this stops us until the terminal is ours. */
	tcdrain(STDOUT_FILENO);
	terminal.in_curses = true;
	refresh();
	take_size();
}

static int run_and_wait(char *const *arguments)
{
	pid_t child;
	int status;

	if (posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environ) != 0)
		return -1;
	while (waitpid(child, &status, WUNTRACED) == child) {
		if (!WIFSTOPPED(status))
			return status;
		/* The shell gets the terminal back only once we have stopped too. */
		terminal.suspended = false;
		raise(SIGSTOP);
	}
	return -1;
}

int terminal_edit(const char *path, unsigned line, struct error *err)
{
	const char *editor = getenv("VISUAL");

	if (!editor || !*editor)
		editor = getenv("EDITOR");
	if (!editor || !*editor)
		editor = "vi";

	/* The shell splits the editor's own arguments, and never sees the path as code. */
	struct arena arena = { 0 };
	char *arguments[] = { arena_strdup(&arena, "sh"),
			      arena_strdup(&arena, "-c"),
			      arena_format(&arena, "%s \"$@\"", editor),
			      arena_strdup(&arena, "sh"),
			      arena_format(&arena, "+%u", MAX(line, 1)),
			      arena_format(&arena, "%s%s", *path == '/' ? "" : "./", path),
			      NULL };

	terminal_leave();

	int status = run_and_wait(arguments);

	terminal_return();
	arena_release(&arena);
	return status ? fail(err, ERR_IO, "the editor '%s' failed; set VISUAL or EDITOR", editor)
		      : 0;
}

void terminal_repaint(void)
{
	clearok(curscr, TRUE);
}

void terminal_use_mouse(bool on)
{
	if (on != terminal.has_mouse)
		mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
	terminal.has_mouse = on;
}

static void suspend(void)
{
	struct sigaction stop = { .sa_handler = SIG_DFL }, ours;

	terminal_leave();
	sigaction(SIGTSTP, &stop, &ours);
	raise(SIGTSTP);
	sigaction(SIGTSTP, &ours, NULL);
	terminal_return();
}

/* Whether there is input. Not poll, which on macOS does not work for devices such as /dev/tty. */
static bool sleep_until_woken(double seconds, bool for_input)
{
	long ms = isinf(seconds) ? 0 : (long)ceil(fmax(seconds, 0) * 1000);
	struct timespec limit = { ms / 1000, ms % 1000 * 1000000 };
	fd_set files;

	FD_ZERO(&files);
	FD_SET(terminal.wake[0], &files);
	if (for_input)
		FD_SET(STDIN_FILENO, &files);
	return pselect(terminal.wake[0] + 1, &files, NULL, NULL, isinf(seconds) ? NULL : &limit,
		       NULL) > 0 &&
	       FD_ISSET(STDIN_FILENO, &files);
}

bool terminal_wait(double seconds, bool for_input)
{
	bool has_input = sleep_until_woken(seconds, for_input);
	char bytes[64];

	while (read(terminal.wake[0], bytes, sizeof bytes) > 0)
		continue;
	if (atomic_exchange(&terminal.suspended, false))
		suspend();
	/* After a stop that could not be caught, the shell has changed the modes and the screen. */
	if (atomic_exchange(&terminal.continued, false)) {
		reset_prog_mode();
		take_size();
	}
	if (atomic_exchange(&terminal.resized, false))
		take_size();
	/* Some systems report a lost terminal only as input that never comes. */
	terminal.empty_reads += has_input;
	return isatty(STDIN_FILENO) && terminal.empty_reads < MOST_EMPTY_READS;
}

static bool name_key(struct input *out, int code)
{
	static const struct {
		int code;
		const char *name;
	} names[] = {
		{ '\r', "Enter" },
		{ '\n', "Enter" },
		{ KEY_ENTER, "Enter" },
		{ '\t', "Tab" },
		{ KEY_BTAB, "Shift-Tab" },
		{ ESCAPE, "Esc" },
		{ ' ', "Space" },
		{ '\b', "Backspace" },
		{ 0x7f, "Backspace" },
		{ KEY_DC, "Delete" },
		{ KEY_BACKSPACE, "Backspace" },
		{ KEY_UP, "Up" },
		{ KEY_DOWN, "Down" },
		{ KEY_LEFT, "Left" },
		{ KEY_RIGHT, "Right" },
		{ KEY_PPAGE, "PgUp" },
		{ KEY_NPAGE, "PgDn" },
		{ KEY_HOME, "Home" },
		{ KEY_END, "End" },
	};

	*out = (struct input){ .kind = INPUT_KEY };
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (names[i].code == code)
			return snprintf(out->key, sizeof out->key, "%s", names[i].name) > 0;
	if (code >= KEY_F(1) && code <= KEY_F(12))
		snprintf(out->key, sizeof out->key, "F%d", code - KEY_F0);
	else if (code > 0 && code < ' ')
		snprintf(out->key, sizeof out->key, "Ctrl-%c", code + '@');
	else if (code <= 0xff)
		out->key[0] = (char)code;
	return out->key[0];
}

bool terminal_has_key(const char *name)
{
	struct input input;

	for (int code = 1; code < KEY_MAX; code++)
		if (name_key(&input, code) && strcmp(input.key, name) == 0)
			return true;
	return false;
}

static bool read_mouse(struct input *out)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return false;

	int steps = !!(event.bstate & BUTTON5_PRESSED) - !!(event.bstate & BUTTON4_PRESSED);

	*out = (struct input){ .kind = steps ? INPUT_WHEEL : INPUT_CLICK,
			       .y = event.y,
			       .x = event.x,
			       .steps = steps };
	return steps || event.bstate & BUTTON1_PRESSED;
}

bool terminal_read(struct input *out)
{
	for (int code; (code = getch()) != ERR;) {
		terminal.empty_reads = 0;
		if (code == IDLE_QUESTION && terminal.idle_mark) {
			terminal.idle_questions++;
		} else if (code == KEY_MOUSE ? read_mouse(out) : name_key(out, code)) {
			return true;
		}
	}
	return false;
}

void terminal_mark_idle(void)
{
	if (terminal.resized || terminal.suspended || terminal.continued)
		return;
	for (; terminal.idle_questions > 0; terminal.idle_questions--)
		write_all(STDOUT_FILENO, terminal.idle_mark, strlen(terminal.idle_mark));
}
