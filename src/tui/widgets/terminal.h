/*
 * The terminal: starting and leaving curses, signals, and input. Whatever ends the program, the
 * terminal is put back as it was.
 *
 * For programs that drive the explorer, such as the screen tests: if SOONER_IDLE_MARK is set,
 * Ctrl-^ is no key but a question, and the variable's text is written to the terminal as soon as
 * all earlier input is handled, no job is left and the screen is painted.
 */
#ifndef SOONER_TUI_WIDGETS_TERMINAL_H
#define SOONER_TUI_WIDGETS_TERMINAL_H

#include "sooner/base.h"

int terminal_start(struct error *err);
void terminal_stop(void);

/* Gives the terminal back to the shell, with its modes and its screen. */
void terminal_leave(void);
/* Runs $VISUAL, $EDITOR or vi on a file, and waits for it. */
int terminal_edit(const char *path, unsigned line, struct error *err);

void terminal_repaint(void);
void terminal_use_mouse(bool on);

/* Makes terminal_wait return. Safe in any thread. */
void terminal_wake(void);
/*
 * Sleeps until there is input, a wake or a signal, or for at most so many seconds (INFINITY for no
 * limit), and sees to resizing and suspending. False if the terminal is gone.
 */
bool terminal_wait(double seconds, bool for_input);

enum input_kind { INPUT_KEY, INPUT_CLICK, INPUT_WHEEL };

struct input {
	enum input_kind kind;
	/* One byte of text, or a name such as Enter, Space, PgUp or Ctrl-D. */
	char key[12];
	int y, x, steps; /* of the mouse; steps are above 0 for downwards */
};

/* False if nothing is waiting. */
bool terminal_read(struct input *out);
/* Whether any key press goes by that name. */
bool terminal_has_key(const char *name);
/* Answers the question described above, if it was asked. */
void terminal_mark_idle(void);

#endif
