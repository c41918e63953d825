/* GoogleTest, followed by what it prints. */
#include "config.h"

#include "framework.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FILTER "--gtest_filter="

struct gtest_run {
	struct case_run *run;
	struct buffer name;   /* of the case under way */
	bool prints_progress; /* a main() of the project's own can replace the printer */
};

static enum argument_use use_of(const char *argument, const char *previous)
{
	const char *const *kept =
		TEXTS("--gtest_also_run_disabled_tests", "--gtest_color", "--gtest_output",
		      "--gtest_shuffle", "--gtest_random_seed", "--gtest_death_test_style",
		      "--gtest_print_", "--gtest_catch_exceptions", "--gtest_stack_trace_depth",
		      "--gtest_brief", "--gtest_break_on_failure", "--gtest_throw_on_failure");

	(void)previous;
	if (text_starts_with(argument, FILTER))
		return ARGUMENT_SELECTS;
	for (; *kept; kept++)
		if (text_starts_with(argument, *kept))
			return ARGUMENT_KEPT;
	return strstr(argument, "gtest_") ? ARGUMENT_UNSAFE : ARGUMENT_KEPT;
}

static bool names_one_case(const struct program *program)
{
	bool is_one = false;

	for (size_t i = 1; i < program->command.count; i++)
		if (text_starts_with(program->command.items[i], FILTER))
			is_one = !strpbrk(program->command.items[i] + strlen(FILTER), "*?:-");
	return is_one;
}

static const char *unsafe_variable(const struct program *program)
{
	const char *const *names =
		TEXTS("GTEST_TOTAL_SHARDS", "GTEST_REPEAT", "GTEST_FAIL_FAST", "GTEST_FLAGFILE");

	for (size_t i = 0; names[i]; i++)
		if (*program_variable(program, names[i]))
			return names[i];
	return NULL;
}

static void ask_for_list(struct words *command, const char *path, struct arena *arena)
{
	(void)path;
	WORDS_ADD(command, arena, "--gtest_list_tests", "--gtest_output=");
}

static bool runs_disabled(const struct program *program)
{
	const char *flag = "--gtest_also_run_disabled_tests";
	const char *value = program_variable(program, "GTEST_ALSO_RUN_DISABLED_TESTS");
	bool runs = *value && strcmp(value, "0") != 0;

	for (size_t i = 1; i < program->command.count; i++)
		if (text_starts_with(program->command.items[i], flag)) {
			value = program->command.items[i] + strlen(flag);
			runs = *value != '=' || !value[1] || !strchr("0fF", value[1]);
		}
	return runs;
}

static bool is_disabled(const char *name)
{
	return text_starts_with(name, "DISABLED_") || strstr(name, "/DISABLED_");
}

/* A line "Suite.", then a line "  Case" for each case. Either may end in "  # a parameter". */
static void read_list(struct words *names, char *listing, const struct program *program,
		      struct arena *arena)
{
	bool lists_disabled = runs_disabled(program);
	const char *suite = NULL;
	char *rest;

	/* A main() that keeps its arguments from GoogleTest has run the cases instead. */
	if (strstr(listing, "[==========]"))
		return;
	for (char *line = strtok_r(listing, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char *comment = strstr(line, "  # ");

		if (comment)
			*comment = '\0';
		if (text_ends_with(line, ".") && *line != ' ')
			suite = line;
		else if (suite && text_starts_with(line, "  ") && line[2] &&
			 (lists_disabled || (!is_disabled(suite) && !is_disabled(line + 2))))
			WORDS_ADD(names, arena, arena_format(arena, "%s%s", suite, line + 2));
	}
}

static void select_case(struct buffer *selection, const char *name)
{
	if (selection->length)
		buffer_putc(selection, ':');
	/* A filter has no way to quote its separators. */
	for (; *name; name++)
		buffer_putc(selection, (char)(strchr(":-", *name) ? '?' : *name));
}

/* What follows the label and the name, which a case's own output may precede; else NULL. */
static const char *after_name(const char *line, const char *label, const struct buffer *name)
{
	const char *at = strstr(line, label);

	if (!at || !text_starts_with(at += strlen(label), buffer_text(name)))
		return NULL;
	at += name->length;
	return !*at || strchr(" ,", *at) ? at : NULL;
}

static int take_line(struct slot *slot, char *line, void *data, struct error *err)
{
	static const struct {
		const char *label;
		enum verdict verdict;
	} endings[] = { { "[       OK ] ", VERDICT_PASS },
			{ "[  FAILED  ] ", VERDICT_FAIL },
			{ "[  SKIPPED ] ", VERDICT_SKIP } };
	static const char start_label[] = "[ RUN      ] ";
	struct gtest_run *gtest = data;
	struct case_run *run = gtest->run;
	const char *start = run->is_in_case ? NULL : strstr(line, start_label);

	(void)slot, (void)err;
	gtest->prints_progress |= strstr(line, "[==========] Running ") != NULL;
	if (start) {
		buffer_truncate(&gtest->name, 0);
		buffer_puts(&gtest->name, start + strlen(start_label));
		case_started(run, gtest->name.data);
		return 0;
	}
	for (size_t i = 0; run->is_in_case && i < COUNT_OF(endings); i++) {
		const char *rest = after_name(line, endings[i].label, &gtest->name);
		const char *time = rest ? strrchr(rest, '(') : NULL;

		if (rest) {
			case_ended(run, endings[i].verdict,
				   time ? strtod(time + 1, NULL) / 1000 : NAN);
			return 0;
		}
	}
	case_printed(run, line, strlen(line));
	case_printed(run, "\n", 1);
	return 0;
}

/*
 * For cases of which nothing was printed. The report calls a case passed that never began, as when
 * the global set-up skips or fails.
 */
static int read_report(const struct gtest_run *gtest, const char *path, struct error *err)
{
	struct case_run *run = gtest->run;
	bool has_succeeded = process_succeeded(&run->slot->process);
	struct report report = { 0 };
	int rc = report_read(&report, NULL, path, &(struct read_options){ 0 }, err);

	if (rc == 0)
		report_finish(&report);
	for (size_t c = 0; rc == 0 && c < report.cycles.count; c++)
		for (size_t i = 0; i < report.cycles.items[c].runs.count; i++) {
			const struct test_run *result = &report.cycles.items[c].runs.items[i];
			const struct test_alias *alias = &report.tests.items[result->test];

			if (!has_succeeded && result->verdict != VERDICT_FAIL)
				continue;
			case_started(run, arena_format(&run->slot->arena, "%s.%s", alias->scope,
						       alias->name));
			case_ended(run,
				   gtest->prints_progress && has_succeeded ? VERDICT_SKIP
									   : result->verdict,
				   result->seconds);
		}
	report_release(&report);
	return rc;
}

static int run_cases(struct case_run *run, struct process_spec *spec, const char *selection,
		     struct error *err)
{
	struct arena *arena = &run->slot->arena;
	const char *report = arena_format(arena, "%s/gtest.xml", run->slot->out);
	struct gtest_run gtest = { .run = run };
	struct event_stream stream = { .is_standard_output = true,
				       .take_line = take_line,
				       .data = &gtest };

	WORDS_ADD(&spec->words, arena, arena_format(arena, FILTER "%s", selection),
		  "--gtest_color=no", arena_format(arena, "--gtest_output=xml:%s", report));

	int rc = case_run_stream(run, spec, &stream, err);

	if (rc == 0 && !gtest.name.length && run->slot->process.state == PROCESS_EXITED &&
	    file_exists(report))
		rc = read_report(&gtest, report, err);
	buffer_release(&gtest.name);
	return rc;
}

const struct framework framework_gtest = {
	.name = "gtest",
	/* Its help, or a function that a program takes from the shared library. */
	.marks = TEXTS("@G--gtest_list_tests", "MakeAndRegisterTestInfo"),
	.use_of = use_of,
	.names_one_case = names_one_case,
	.unsafe_variable = unsafe_variable,
	.ask_for_list = ask_for_list,
	.read_list = read_list,
	.select = select_case,
	.run = run_cases,
};
