/* Lines for people: results, notes, and the progress bar that must never mix with them. */
#include "config.h"

#include "sooner/cli.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_COLS = 20 };

static const double quiet_seconds = 0.5, redraw_seconds = 0.1;

static struct {
	pthread_mutex_t lock;
	double next_draw;
	bool shown;
} bar = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void draw_bar(void *data, const char *what, size_t done, size_t total)
{
	static const char full[BAR_COLS + 1] = "####################";

	(void)data;
	pthread_mutex_lock(&bar.lock);
	if (clock_seconds() >= bar.next_draw) {
		if (total)
			fprintf(stderr, "\r[%-*.*s] %zu/%zu %.30s\033[K", BAR_COLS,
				(int)((double)MIN(done, total) / (double)total * BAR_COLS), full,
				done, total, what);
		else
			fprintf(stderr, "\r%.50s: %zu\033[K", what, done);
		bar.next_draw = clock_seconds() + redraw_seconds;
		bar.shown = true;
	}
	pthread_mutex_unlock(&bar.lock);
}

void progress_bar_attach(struct progress *progress)
{
	const char *terminal = getenv("TERM");

	bar.next_draw = clock_seconds() + quiet_seconds;
	if (isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0)
		progress->report = draw_bar;
}

static struct {
	pthread_mutex_t lock;
	double next_line, interval_seconds;
} progress_log = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void log_progress(void *data, const char *what, size_t done, size_t total)
{
	static const double growth = 1.25, longest_seconds = 60;

	(void)data;
	pthread_mutex_lock(&progress_log.lock);
	if (clock_seconds() >= progress_log.next_line) {
		if (total)
			print_note("%s: %zu of %zu", what, done, total);
		else
			print_note("%s: %zu", what, done);
		progress_log.next_line = clock_seconds() + progress_log.interval_seconds;
		progress_log.interval_seconds =
			MIN(progress_log.interval_seconds * growth, longest_seconds);
	}
	pthread_mutex_unlock(&progress_log.lock);
}

void progress_log_attach(struct progress *progress, double interval_seconds)
{
	progress_log.interval_seconds = interval_seconds;
	progress_log.next_line = clock_seconds() + interval_seconds / 2;
	if (!progress->report)
		progress->report = log_progress;
}

void progress_bar_clear(void)
{
	pthread_mutex_lock(&bar.lock);
	if (bar.shown)
		fputs("\r\033[K", stderr);
	bar.shown = false;
	pthread_mutex_unlock(&bar.lock);
}

PRINTF_LIKE(3, 0)
static void print_safely(FILE *stream, const char *prefix, const char *fmt, va_list args)
{
	struct buffer raw = { 0 }, safe = { 0 };

	buffer_vprintf(&raw, fmt, args);
	text_printable(&safe, raw.data);
	progress_bar_clear();
	fprintf(stream, "%s%s\n", prefix, safe.data);
	buffer_release(&raw);
	buffer_release(&safe);
}

void print_line(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	print_safely(stdout, "", fmt, args);
	va_end(args);
}

void print_note(const char *fmt, ...)
{
	va_list args;

	/* So that a note follows the results before it, also when both go to one file. */
	fflush(stdout);
	va_start(args, fmt);
	print_safely(stderr, "sooner: ", fmt, args);
	va_end(args);
}

void print_exact(const char *text)
{
	progress_bar_clear();
	if (!isatty(STDOUT_FILENO)) {
		fputs(text, stdout);
		return;
	}
	while (*text) {
		int length = (int)strcspn(text, "\n");

		print_line("%.*s", length, text);
		text += length + (text[length] == '\n');
	}
}

void print_indented(const char *output, void (*print)(const char *fmt, ...))
{
	while (*output) {
		size_t length = strcspn(output, "\n");
		struct buffer line = { 0 };

		for (size_t i = 0; i < length; i++)
			if (output[i] == '\t')
				buffer_printf(&line, "%*s", 8 - (int)(line.length % 8), "");
			else if (output[i] != '\r')
				buffer_putc(&line, output[i]);
		print("    %s", buffer_text(&line));
		buffer_release(&line);
		output += length + (output[length] == '\n');
	}
}

void print_suite_failure(const char *reason, void (*print)(const char *fmt, ...))
{
	print("the suite failed, apart from its tests:");
	print_indented(reason, print);
}

void list_first_names(struct buffer *out, struct text_list names, size_t most)
{
	for (size_t i = 0; i < MIN(names.count, most); i++)
		buffer_printf(out, "%s%s", i ? ", " : "", names.items[i]);
	if (names.count > most)
		buffer_printf(out, " and %zu more", names.count - most);
}
