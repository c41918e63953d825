/* PIT's mutations.xml, written with the full mutation matrix. */
#include "config.h"

#include "xml.h"

#include <stdlib.h>
#include <string.h>

enum pit_field { PIT_FILE, PIT_CLASS, PIT_LINE, PIT_DESCRIPTION, PIT_KILLERS, PIT_FIELD_COUNT };

static const char *const field_elements[PIT_FIELD_COUNT] = { "sourceFile", "mutatedClass",
							     "lineNumber", "description",
							     "killingTests" };

struct pit_state {
	struct report *report;
	struct mutant mutant;
	bool has_outcome;
	struct buffer fields[PIT_FIELD_COUNT];
	uint32_t field; /* the one that is open, or NO_INDEX */
	VEC(uint32_t) killers;
};

static bool pit_recognizes(const char *head, size_t length)
{
	(void)length;
	return xml_root_is(head, "mutations");
}

static int start_mutation(struct pit_state *pit, const char *status, struct error *err)
{
	static const struct {
		const char *word;
		enum mutant_status status;
	} outcomes[] = {
		{ "KILLED", MUTANT_KILLED },	    { "SURVIVED", MUTANT_SURVIVED },
		{ "NO_COVERAGE", MUTANT_SURVIVED }, { "TIMED_OUT", MUTANT_TIMEOUT },
		{ "MEMORY_ERROR", MUTANT_TIMEOUT }, { "NON_VIABLE", MUTANT_INVALID },
		{ "RUN_ERROR", MUTANT_INVALID },
	};

	for (size_t i = 0; i < PIT_FIELD_COUNT; i++)
		buffer_truncate(&pit->fields[i], 0);
	pit->mutant =
		(struct mutant){ .before = "", .is_unreached = strcmp(status, "NO_COVERAGE") == 0 };
	pit->has_outcome = false;
	for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
		if (strcmp(status, outcomes[i].word) == 0) {
			pit->mutant.status = outcomes[i].status;
			pit->has_outcome = true;
		}
	}
	return *status ? 0 : fail(err, ERR_FORMAT, "a mutation has no status; " WRITE_AGAIN);
}

static int on_open(void *data, const char *element, const char **attributes, struct error *err)
{
	struct pit_state *pit = data;

	pit->field = text_find(element, field_elements, PIT_FIELD_COUNT);
	if (strcmp(element, "killingTest") == 0)
		return fail(
			err, ERR_FORMAT,
			"this PIT report names only the first test that kills each mutant, so it "
			"cannot score an order; run PIT with the full matrix, as in "
			"-DfullMutationMatrix=true -DoutputFormats=XML");
	if (strcmp(element, "mutation") == 0)
		return start_mutation(pit, xml_attribute(attributes, "status"), err);
	return 0;
}

static void on_text(void *data, const char *piece, size_t length)
{
	struct pit_state *pit = data;

	if (pit->field != NO_INDEX)
		buffer_add(&pit->fields[pit->field], piece, length);
}

/* JUnit 5: "a.T.[engine:junit-jupiter]/[class:a.T]/[nested-class:N]/[method:m()]". */
static void put_platform_name(struct buffer *out, const char *id)
{
	static const struct {
		const char *start, *joint;
	} segments[] = {
		{ "/[class:", NULL }, { "/[runner:", NULL },	   { "/[nested-class:", "$" },
		{ "/[method:", "#" }, { "/[test-template:", "#" }, { "/[test-factory:", "#" },
		{ "/[test:", "#" },   { "/[property:", "#" },
	};

	for (const char *at = id; (at = strchr(at, '/')); at++) {
		for (size_t i = 0; i < COUNT_OF(segments); i++) {
			const char *value = text_after(at, segments[i].start);

			if (!value)
				continue;
			if (!segments[i].joint)
				buffer_truncate(out, 0);
			else if (strchr(buffer_text(out), '#'))
				return;
			else
				buffer_puts(out, segments[i].joint);
			buffer_add(out, value, strcspn(value, "(]%"));
		}
	}
}

/* As the runners name a test: "a.T#m", for all its invocations. JUnit 4 has "a.T.m[1](a.T)". */
static uint32_t add_test(struct report *report, const char *id)
{
	struct buffer name = { 0 };

	if (strstr(id, "[engine:"))
		put_platform_name(&name, id);
	if (!name.length) {
		buffer_add(&name, id, strcspn(id, "[("));

		char *dot = strrchr(name.data, '.');

		if (dot && strchr(id, '('))
			*dot = '#';
	}

	uint32_t test = report_test(report, (struct test_alias){ ALIAS_RUNNER, "", name.data });

	buffer_release(&name);
	return test;
}

/* Bars part the tests, but a bar between brackets belongs to a parameter. */
static void add_killers(struct pit_state *pit, char *list)
{
	while (*list) {
		char *end = list;

		for (int depth = 0; *end && (*end != '|' || depth > 0); end++)
			depth += (*end == '[') - (*end == ']');

		char *next = end + (*end != '\0');
		const char *id = scan_space(text_trim_end(list, (size_t)(end - list)));

		if (*id)
			VEC_PUSH(pit->killers, add_test(pit->report, id));
		list = next;
	}
}

static char *field_text(struct pit_state *pit, enum pit_field field)
{
	struct buffer *text = &pit->fields[field];

	buffer_putc(text, ' ');
	text_trim_end(text->data, text->length);
	return text->data + (scan_space(text->data) - text->data);
}

static int on_close(void *data, const char *element, struct error *err)
{
	struct pit_state *pit = data;

	pit->field = NO_INDEX;
	if (strcmp(element, "mutation") != 0 || !pit->has_outcome)
		return 0;

	const char *file = field_text(pit, PIT_FILE), *line = field_text(pit, PIT_LINE);
	char *package = field_text(pit, PIT_CLASS), *last_dot = strrchr(package, '.');

	if (!*file || !scan_number(&pit->mutant.line, &line) || *line ||
	    pit->mutant.line > LINE_LIMIT)
		return fail(err, ERR_FORMAT,
			    "a mutation lacks its sourceFile or lineNumber; " WRITE_AGAIN);
	package[last_dot ? last_dot + 1 - package : 0] = '\0';
	for (char *dot = package; (dot = strchr(dot, '.'));)
		*dot = '/';

	char *path = xformat("%s%s", package, file);

	pit->killers.count = 0;
	add_killers(pit, field_text(pit, PIT_KILLERS));
	pit->mutant.path = path;
	pit->mutant.after = field_text(pit, PIT_DESCRIPTION);
	pit->mutant.killers = pit->killers.items;
	pit->mutant.killer_count = pit->killers.count;
	report_add_mutant(pit->report, pit->mutant);
	free(path);
	pit->has_outcome = false;
	return report_check_size(pit->report, err);
}

static int pit_read(struct report *report, struct source *in, const struct read_options *options,
		    struct error *err)
{
	static const struct xml_handlers handlers = { on_open, on_close, on_text };
	struct pit_state pit = { .report = report, .field = NO_INDEX };
	int rc = xml_read(in, &handlers, &pit, err);

	(void)options;
	for (size_t i = 0; i < PIT_FIELD_COUNT; i++)
		buffer_release(&pit.fields[i]);
	free(pit.killers.items);
	return rc;
}

const struct reader pit_reader = {
	.name = "pit",
	.summary = "PIT's XML report with the full matrix",
	.has_mutants = true,
	.recognizes = pit_recognizes,
	.read = pit_read,
};
