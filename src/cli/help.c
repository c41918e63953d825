/* Prints the help texts from the tables of commands and options. */
#include "config.h"

#include "sooner/cli.h"

#include <stdio.h>
#include <string.h>

enum { HELP_WIDTH_COLS = 79, OPTION_COLS = 24 };

/* Wraps text that starts at column indent_cols, and indents further lines to that column. */
static void print_wrapped(const char *text, int indent_cols)
{
	for (int col = indent_cols; *(text += strspn(text, " "));) {
		int length = (int)strcspn(text, " \n");

		if (*text == '\n' || (col > indent_cols && col + 1 + length > HELP_WIDTH_COLS)) {
			printf("\n%*s", indent_cols, "");
			col = indent_cols;
		}
		col += printf("%s%.*s", col > indent_cols ? " " : "", length, text);
		text += MAX(length, 1);
	}
	putchar('\n');
}

static void print_entry(int used_cols, const char *text, int indent_cols)
{
	if (used_cols + 2 > indent_cols)
		printf("\n%*s", indent_cols, "");
	else
		printf("%*s", indent_cols - used_cols, "");
	print_wrapped(text, indent_cols);
}

static void print_options(const struct option_spec *spec)
{
	for (; spec && spec->name; spec++) {
		int used_cols = spec->letter ? printf("  -%c, ", spec->letter) : printf("  ");

		used_cols += printf("--%s%s%s", spec->name, spec->value ? " " : "",
				    spec->value ? spec->value : "");
		print_entry(used_cols, spec->help, OPTION_COLS);
	}
}

static void print_overview(void)
{
	puts("usage: sooner [-C DIR] [--db FILE] [--set KEY=VALUE]... [RANGE | COMMAND ...]\n\n"
	     "Puts the tests that a change is likely to break first. Without a command,\n"
	     "opens the explorer.\n\nCommands:");
	for (size_t i = 0; i < command_count; i++)
		print_entry(printf("  %s", command_table[i]->name), command_table[i]->summary, 12);
	puts("\nOptions:");
	print_options(common_options);
	print_options(command_explore.options);
	puts("\nA RANGE is FROM..TO, FROM...TO (from their merge base), or FROM alone (against\n"
	     "the working tree). Without one, FROM is the nearest commit that has coverage.\n\n"
	     "'sooner COMMAND --help' describes a command, and 'man sooner' everything.");
}

void help_print(const struct command *command)
{
	if (command == &command_explore) {
		print_overview();
		return;
	}
	printf("usage: sooner %s%s%s%s%s\n\n", command->name,
	       command->options || command->reports ? " [OPTION]..." : "",
	       command->operands && *command->operands ? " " : "",
	       command->operands ? command->operands : "",
	       command->takes_command && !(command->operands && strstr(command->operands, "--"))
		       ? " [-- COMMAND...]"
		       : "");
	print_wrapped(command->description, 0);
	puts("\nOptions:");
	print_options(command->options);
	if (command->reports) {
		struct buffer formats = { 0 };

		command_list_formats(&formats, command);
		print_entry(printf("  --format FORMAT"), formats.data, OPTION_COLS);
		buffer_release(&formats);
	}
	print_options(common_options);
}

static int run_help(struct call *call, struct error *err)
{
	const struct command *command =
		call->operands.count ? command_find(call->operands.items[0]) : &command_explore;

	if (!command)
		return fail_command(err, call->operands.items[0]);
	help_print(command);
	return STATUS_OK;
}

const struct command command_help = {
	.name = "help",
	.summary = "describe a command",
	.operands = "[COMMAND]",
	.description = "Describes a command, or lists them all.",
	.most_operands = 1,
	.run = run_help,
};
