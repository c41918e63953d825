/* Catch2, in its versions 2 and 3. */
#include "config.h"

#include "framework.h"

#include <string.h>

static bool is_among(const char *word, const char *const *words)
{
	while (*words && strcmp(*words, word) != 0)
		words++;
	return *words;
}

static enum argument_use use_of(const char *argument, const char *previous)
{
	const char *const *with_value = TEXTS("--rng-seed", "--use-colour", "--colour-mode",
					      "--benchmark-samples", "-w", "--warn");
	const char *const *alone = TEXTS("-s", "--success", "-e", "--nothrow", "-i", "--invisibles",
					 "--skip-benchmarks", "--allow-running-no-tests");

	if (is_among(previous, with_value) || is_among(argument, with_value) ||
	    is_among(argument, alone))
		return ARGUMENT_KEPT;
	return *argument == '-' ? ARGUMENT_UNSAFE : ARGUMENT_SELECTS;
}

/* As catch_discover_tests writes it: one name, with a backslash before each special character. */
static bool names_one_case(const struct program *program)
{
	const char **words = program->command.items;
	size_t name_count = 0;

	for (size_t i = 1; i < program->command.count; i++) {
		if (use_of(words[i], words[i - 1]) != ARGUMENT_SELECTS)
			continue;
		name_count++;
		for (const char *at = words[i]; *at; at++)
			if (*at == '\\' && at[1])
				at++;
			else if (strchr("[*,~", *at))
				return false;
	}
	return name_count == 1;
}

static void ask_version_2_for_list(struct words *command, const char *path, struct arena *arena)
{
	(void)path;
	WORDS_ADD(command, arena, "--list-test-names-only", "--verbosity", "high");
}

/* Lines of "NAME\t@FILE:LINE". A name that starts with # is in quotes. */
static void read_version_2_list(struct words *names, char *listing, const struct program *program,
				struct arena *arena)
{
	char *rest;

	(void)program;
	for (char *line = strtok_r(listing, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char *end = strstr(line, "\t@");

		if (end && text_starts_with(line, "\"#"))
			line++, end--;
		if (!end)
			continue;
		while (end > line && end[-1] == ' ')
			end--;
		*end = '\0';
		WORDS_ADD(names, arena, arena_strdup(arena, line + strspn(line, " ")));
	}
}

static void ask_version_3_for_list(struct words *command, const char *path, struct arena *arena)
{
	WORDS_ADD(command, arena, "--list-tests", "--order", "decl", "--reporter", "xml", "--out",
		  path);
}

static void select_case(struct buffer *selection, const char *name)
{
	if (selection->length)
		buffer_putc(selection, ',');
	for (const char *at = name; *at; at++) {
		if (strchr("\\,[]\"~", *at) || (at == name && strchr("-/", *at)))
			buffer_putc(selection, '\\');
		buffer_putc(selection, *at);
	}
}

static int run_cases(struct case_run *run, struct process_spec *spec, const char *selection,
		     struct error *err)
{
	WORDS_ADD(&spec->words, &run->slot->arena, selection, "--order", "decl", "--durations",
		  "yes", "--reporter", "xml", "--out", run->events_path);
	return framework_xml_run(run, spec, err);
}

const struct framework framework_catch2_v2 = {
	.name = "catch2",
	.marks = TEXTS("--list-test-names-only"),
	.use_of = use_of,
	.names_one_case = names_one_case,
	.ask_for_list = ask_version_2_for_list,
	.read_list = read_version_2_list,
	.select = select_case,
	.run = run_cases,
};

const struct framework framework_catch2_v3 = {
	.name = "catch2",
	/* An option, or a function that a program takes from the shared library. */
	.marks = TEXTS("--list-listeners", "ZN5Catch7AutoRegC1ENS_6Detail"),
	.use_of = use_of,
	.names_one_case = names_one_case,
	.ask_for_list = ask_version_3_for_list,
	.lists_to_file = true,
	.read_list = framework_xml_list,
	.select = select_case,
	.run = run_cases,
};
