#include "config.h"

#include "go.h"

#include <stdlib.h>
#include <string.h>

/* From Go 1.20, this byte starts each line of status, so no test's output is taken for one. */
enum { STATUS_MARK = 0x16 };
/* Go prints hundredths of a second, so our own clock is better for anything quicker than this. */
static const double least_printed_seconds = 0.02;

struct go_case *go_function_add_case(struct go_function *function, const char *name)
{
	uint32_t index = names_add(&function->case_names, name);

	if (index == function->cases.count)
		VEC_PUSH(function->cases, (struct go_case){ .verdict = VERDICT_SKIP });
	return &function->cases.items[index];
}

void go_function_forget(struct go_function *function)
{
	for (size_t i = 0; i < function->cases.count; i++)
		buffer_release(&function->cases.items[i].output);
	function->cases.count = 0;
	names_release(&function->case_names);
	names_release(&function->left_out);
	function->stage = GO_UNRUN;
	function->is_cut_short = false;
}

struct go_case *go_function_parent(struct go_function *function, const char *name)
{
	char *path = xstrdup(name);
	uint32_t found = NO_INDEX;

	for (char *slash; found == NO_INDEX && (slash = strrchr(path, '/'));) {
		*slash = '\0';
		found = names_find(&function->case_names, path);
	}
	free(path);
	return &function->cases.items[found == NO_INDEX ? 0 : found];
}

/* What follows the words, if the line is one of status and has them. */
static const char *after_status(const struct go_output *output, const char *line, const char *words)
{
	/* The test's last output may lack its line end. */
	const char *start =
		output->functions[0]->package->is_recent ? strchr(line, STATUS_MARK) : line;
	const char *at = start ? strstr(start, words) : NULL;

	return at ? at + strlen(words) + strspn(at + strlen(words), " ") : NULL;
}

bool go_output_resumes(const struct go_output *output, const char *line)
{
	return after_status(output, line, "=== RUN ") || after_status(output, line, "=== CONT ");
}

/* Makes the case that a text starts with the current one. NULL if there is no such case. */
static struct go_case *turn_to(struct go_output *output, const char *text, bool starts)
{
	char *name = xstrndup(text, strcspn(text, " ")), *head = xstrndup(name, strcspn(name, "/"));
	uint32_t place = names_find(&output->function_names, head), index = NO_INDEX;
	struct go_function *function = place == NO_INDEX ? NULL : output->functions[place];

	if (function && function->stage != GO_SETTLED) {
		if (starts && (function->cases.count || strcmp(name, head) == 0))
			go_function_add_case(function, name);
		index = names_find(&function->case_names, name);
	}
	free(name);
	free(head);
	if (index == NO_INDEX)
		return NULL;

	double now = clock_seconds();

	if (output->current && output->current->stage == GO_STARTED)
		output->current->cases.items[output->current_case].seconds += now - output->since;
	output->current = function;
	output->current_case = index;
	output->since = now;
	return &function->cases.items[index];
}

static bool take_start(struct go_output *output, const char *line)
{
	const char *run = after_status(output, line, "=== RUN ");
	const char *pause = after_status(output, line, "=== PAUSE ");
	const char *resume = after_status(output, line, "=== CONT ");
	const char *name = run ? run : pause ? pause : resume;

	if (!name)
		name = after_status(output, line, "=== NAME ");

	struct go_case *named = name ? turn_to(output, name, run != NULL) : NULL;

	if (named && run) {
		named->is_open = true;
		output->current->stage = GO_STARTED;
	}
	if (named && (pause || resume))
		named->is_paused = pause != NULL;
	return named != NULL;
}

static bool take_end(struct go_output *output, const char *line, const char *words,
		     enum verdict verdict)
{
	const char *name = after_status(output, line, words);
	struct go_case *ended = name ? turn_to(output, name, false) : NULL;
	const char *time = ended ? strstr(name, " (") : NULL;

	if (!time)
		return false;

	char *number = xstrndup(time + 2, strcspn(time + 2, "s"));
	double seconds;

	/* With -count, one failure is enough. */
	if (ended->verdict != VERDICT_FAIL && verdict != VERDICT_SKIP)
		ended->verdict = verdict;
	ended->is_open = false;
	if (output->current_case == 0)
		output->current->stage = GO_ENDED;
	if (number_parse(&seconds, number) && seconds >= least_printed_seconds) {
		if (output->current_case == 0)
			output->current->own_seconds = seconds;
		else
			ended->seconds = seconds;
	}
	free(number);
	return true;
}

void go_output_take(struct go_output *output, const char *line)
{
	if (take_start(output, line) || take_end(output, line, "--- PASS: ", VERDICT_PASS) ||
	    take_end(output, line, "--- FAIL: ", VERDICT_FAIL) ||
	    take_end(output, line, "--- SKIP: ", VERDICT_SKIP) || !output->current ||
	    output->current->stage == GO_SETTLED)
		return;

	struct buffer *text = &output->current->cases.items[output->current_case].output;

	/* The marks, and those around an error's text, are of no use to a reader. */
	for (; *line && *line != STATUS_MARK && text->length < PROCESS_OUTPUT_BYTES; line++)
		if (*line != 0x0e && *line != 0x0f)
			buffer_putc(text, *line);
	if (!*line)
		buffer_putc(text, '\n');
}

static void crash(struct go_function *function, uint32_t index, const char *how)
{
	struct go_case *blamed =
		&function->cases.items[function->cases.items[index].is_open ? index : 0];

	blamed->verdict = function->cases.items[0].verdict = VERDICT_FAIL;
	blamed->has_crashed = function->is_cut_short = true;
	buffer_puts(&blamed->output, how);
	function->stage = GO_ENDED;
}

void go_output_finish(struct go_output *output, struct slot *slot)
{
	struct go_function *last = output->current;
	const char *errors = buffer_text(&slot->process.output);

	if (!last || last->stage == GO_SETTLED)
		return;
	if (last->stage == GO_STARTED) {
		last->cases.items[output->current_case].seconds += clock_seconds() - output->since;
		crash(last, output->current_case, slot_crash(slot, 0).output);
	} else {
		last->is_cut_short =
			slot->process.code > 1 && last->cases.items[0].verdict == VERDICT_FAIL;
		/* A test that panics is printed as failed, and then the reason goes to standard
		 * error. */
		for (size_t i = 0; i < last->cases.count; i++)
			if (last->cases.items[i].verdict == VERDICT_FAIL)
				buffer_puts(&last->cases.items[i].output, errors);
	}

	bool is_explained = last->cases.items[0].verdict == VERDICT_FAIL;

	for (size_t i = 0; i < output->function_names.count; i++) {
		struct go_function *function = output->functions[i];

		if (function->stage != GO_STARTED)
			continue;
		if (is_explained || function->cases.items[0].is_paused)
			go_function_forget(function);
		else
			crash(function, 0, slot_crash(slot, 0).output);
	}
}

void go_function_relate(struct go_function *function)
{
	struct go_case *cases = function->cases.items;
	double clocked = 0, in_subtests = 0;
	size_t leaf_count = 0;

	for (size_t i = function->cases.count; i-- > 1;) {
		struct go_case *parent =
			go_function_parent(function, function->case_names.items[i]);

		parent->is_parent = true;
		parent->has_failed_child |=
			cases[i].verdict == VERDICT_FAIL || cases[i].has_failed_child;
	}
	for (size_t i = 0; i < function->cases.count; i++) {
		if (i == 0 || !cases[i].is_parent)
			clocked += cases[i].seconds;
		if (!cases[i].is_parent) {
			in_subtests += cases[i].seconds;
			leaf_count++;
		}
	}
	/* So far, own_seconds is the time printed for the whole function, if any. */
	function->own_seconds = MAX(function->own_seconds, clocked) - in_subtests;
	for (size_t i = 0; i < function->cases.count; i++)
		if (!cases[i].is_parent)
			cases[i].seconds += function->own_seconds / (double)leaf_count;
}
