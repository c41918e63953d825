/* The entry point: parses the command line, runs the command and prints its error. */
#include "config.h"

#include "sooner/cli.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only LC_CTYPE, so that numbers are read and written alike everywhere. */
static void set_locale(void)
{
	setlocale(LC_CTYPE, "");
	/* CI jobs often have no locale, and their logs should still keep names whole. */
	if (MB_CUR_MAX == 1 && !isatty(STDOUT_FILENO) && !setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "en_US.UTF-8");
}

/* An error can quote a runner's output, on further lines. */
static void print_error(struct error *err)
{
	char *rest = err->text;

	print_note("%s", strsep(&rest, "\n"));
	while (rest)
		print_note("  %s", strsep(&rest, "\n"));
}

static int run(struct call *call, int argc, char **argv, struct error *err)
{
	if (call_parse(call, argc, argv, err) < 0)
		return -1;
	if (call_flag(call, "version")) {
		print_line("%s", PACKAGE_STRING);
		return STATUS_OK;
	}
	if (call_flag(call, "help")) {
		help_print(call->command);
		return STATUS_OK;
	}
	if (workspace_open(&call->workspace, &call->workspace_options, err) < 0)
		return -1;
	call->settings = workspace_settings(call->workspace);
	progress_bar_attach(&call->progress);
	return call->command->run(call, err);
}

int main(int argc, char **argv)
{
	struct call call = { 0 };
	struct error err;

	program_prepare_heap();
	set_locale();

	int status = run(&call, argc, argv, &err);

	progress_bar_clear();
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
		status = fail(&err, ERR_IO, "cannot write the output: %s", strerror(errno));
	if (status < 0) {
		print_error(&err);
		status = err.kind == ERR_USAGE ? STATUS_USAGE : STATUS_ERROR;
	}
	workspace_close(call.workspace);
	arena_release(&call.arena);
	return status;
}
