/* Mutation reports in Stryker's JSON schema, which other tools write too. */
#include "config.h"

#include "json.h"

#include <stdlib.h>
#include <string.h>

/* A mutant can replace a whole block, of which only the start is kept. */
enum { EXCERPT_BYTES = 200 };

struct stryker_state {
	struct report *report;
	const struct source *in;
	struct names test_ids;
	VEC(uint32_t) tests;	 /* beside test_ids */
	VEC(const char *) lines; /* of the file at hand */
	VEC(uint32_t) killers;
	bool has_several_killers, has_spare_tests;
};

static bool stryker_recognizes(const char *head, size_t length)
{
	(void)length;
	return document_mentions(head, "mutatorName") ||
	       (document_mentions(head, "files") && document_mentions(head, "language")) ||
	       (document_mentions(head, "schemaVersion") && document_mentions(head, "thresholds"));
}

static int read_tests(struct stryker_state *stryker, json_t *document, struct error *err)
{
	json_t *files = json_object_get(document, "testFiles"), *file, *tests, *test, *id, *name;
	const char *root = member_text(document, "projectRoot"), *path;
	size_t i;

	json_object_foreach (files, path, file) {
		const char *inner = *root ? text_after(path, root) : NULL;
		const char *scope = inner && *inner == '/' ? inner + 1 : path;

		if (member_require(&tests, file, "tests", JSON_ARRAY, err) < 0 ||
		    report_check_enclosing(strlen(scope), err) < 0)
			return -1;
		json_array_foreach (tests, i, test) {
			if (member_require(&id, test, "id", JSON_STRING, err) < 0 ||
			    member_require(&name, test, "name", JSON_STRING, err) < 0 ||
			    report_check_size(stryker->report, err) < 0)
				return -1;

			struct test_alias alias = { ALIAS_RESULT, scope, json_string_value(name) };

			if (names_add(&stryker->test_ids, json_string_value(id)) ==
			    stryker->tests.count)
				VEC_PUSH(stryker->tests, report_test(stryker->report, alias));
		}
	}
	return 0;
}

/* 0 unless it is a number from 1 to the limit for lines. */
static uint32_t position_part(const json_t *mutant, const char *end, const char *part)
{
	double number = json_number_value(
		json_object_get(json_object_get(json_object_get(mutant, "location"), end), part));

	return number >= 1 && number <= LINE_LIMIT ? (uint32_t)number : 0;
}

static bool is_continuation(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

/* NULL if the source lacks the line. Columns count UTF-16 units, as JavaScript does. */
static const char *source_at(const struct stryker_state *stryker, const json_t *mutant,
			     const char *end)
{
	uint32_t line = position_part(mutant, end, "line"),
		 column = position_part(mutant, end, "column");

	if (!line || line > stryker->lines.count)
		return NULL;

	const char *at = stryker->lines.items[line - 1];

	for (uint32_t passed = 1; passed < column && *at && *at != '\n';) {
		passed += (unsigned char)*at++ >= 0xf0 ? 2 : 1;
		while (is_continuation(*at))
			at++;
	}
	return at;
}

/* Puts text on one line. */
static void put_excerpt(struct buffer *out, const char *at, const char *end)
{
	while (at < end && (out->length < EXCERPT_BYTES || is_continuation(*at))) {
		const char *word = scan_space(at);

		buffer_add(out, word == at ? at : " ", 1);
		at = MAX(word, at + 1);
	}
	if (at < end)
		buffer_puts(out, "...");
}

static int read_killers(struct stryker_state *stryker, const json_t *mutant, struct error *err)
{
	json_t *killers = json_object_get(mutant, "killedBy"), *id;
	size_t i;

	stryker->killers.count = 0;
	json_array_foreach (killers, i, id) {
		uint32_t test = json_is_string(id)
					? names_find(&stryker->test_ids, json_string_value(id))
					: NO_INDEX;

		if (test >= stryker->tests.count)
			return fail(err, ERR_FORMAT,
				    "killedBy has a test that testFiles lacks; " WRITE_AGAIN);
		VEC_PUSH(stryker->killers, stryker->tests.items[test]);
	}
	stryker->has_several_killers |= stryker->killers.count > 1;
	stryker->has_spare_tests |= stryker->killers.count == 1 &&
				    json_array_size(json_object_get(mutant, "coveredBy")) > 1;
	return 0;
}

static int read_mutant(struct stryker_state *stryker, const char *path, const json_t *json,
		       struct error *err)
{
	static const char *const words[] = { "Killed",	"Survived",	"NoCoverage",
					     "Timeout", "CompileError", "RuntimeError",
					     "Ignored", "Pending" };
	/* Beside words. Those past its end were never run. */
	static const enum mutant_status statuses[] = { MUTANT_KILLED,	MUTANT_SURVIVED,
						       MUTANT_SURVIVED, MUTANT_TIMEOUT,
						       MUTANT_INVALID,	MUTANT_INVALID };
	const char *status = member_text(json, "status"),
		   *replacement = member_text(json, "replacement");
	uint32_t word = text_find(status, words, COUNT_OF(words)),
		 line = position_part(json, "start", "line");

	if (word == NO_INDEX)
		return fail(err, ERR_FORMAT, "\"%.40s\" is not a mutant's status; " WRITE_AGAIN,
			    status);
	if (word >= COUNT_OF(statuses))
		return 0;
	if (!line)
		return fail(err, ERR_FORMAT, "a mutant has no line in its location; " WRITE_AGAIN);
	if (read_killers(stryker, json, err) < 0)
		return -1;

	const char *start = source_at(stryker, json, "start"),
		   *end = source_at(stryker, json, "end");
	struct buffer before = { 0 }, after = { 0 };

	if (start && end)
		put_excerpt(&before, start, end);
	if (!json_object_get(json, "replacement"))
		replacement = member_text(json, "mutatorName");
	put_excerpt(&after, replacement, replacement + strlen(replacement));
	report_add_mutant(stryker->report,
			  (struct mutant){ .path = path,
					   .line = line,
					   .column = position_part(json, "start", "column"),
					   .before = buffer_text(&before),
					   .after = buffer_text(&after),
					   .status = statuses[word],
					   .killers = stryker->killers.items,
					   .killer_count = stryker->killers.count,
					   .is_unreached = strcmp(status, "NoCoverage") == 0 });
	buffer_release(&before);
	buffer_release(&after);
	return report_check_size(stryker->report, err);
}

static int read_file(struct stryker_state *stryker, const char *path, const json_t *file,
		     struct error *err)
{
	json_t *mutants, *mutant;
	size_t i;

	if (member_require(&mutants, file, "mutants", JSON_ARRAY, err) < 0)
		return -1;
	stryker->lines.count = 0;
	for (const char *at = member_text(file, "source"); *at; at += *at == '\n') {
		VEC_PUSH(stryker->lines, at);
		at += strcspn(at, "\n");
	}
	json_array_foreach (mutants, i, mutant) {
		if (read_mutant(stryker, path, mutant, err) < 0)
			return -1;
	}
	return 0;
}

static int read_document(void *data, json_t *document, struct error *err)
{
	struct stryker_state *stryker = data;
	json_t *files, *file;
	const char *path;

	names_release(&stryker->test_ids);
	stryker->test_ids = (struct names){ 0 };
	stryker->tests.count = 0;
	if (member_require(&files, document, "files", JSON_OBJECT, err) < 0 ||
	    read_tests(stryker, document, err) < 0)
		return -1;
	json_object_foreach (files, path, file) {
		if (read_file(stryker, path, file, err) < 0)
			return fail_within(err, "files[\"%.500s\"]", path);
	}

	json_t *runs_all = json_object_get(json_object_get(document, "config"), "disableBail");

	if (json_is_false(runs_all) ||
	    (!runs_all && stryker->has_spare_tests && !stryker->has_several_killers))
		report_warn(
			stryker->report, stryker->in,
			"it seems that each mutant's run stopped at the first failure, so other "
			"orders will score too low; run Stryker with disableBail");
	return 0;
}

static int stryker_read(struct report *report, struct source *in,
			const struct read_options *options, struct error *err)
{
	struct stryker_state stryker = { .report = report, .in = in };
	int rc = documents_read(in, read_document, &stryker, err);

	(void)options;
	names_release(&stryker.test_ids);
	free(stryker.tests.items);
	free(stryker.lines.items);
	free(stryker.killers.items);
	return rc;
}

const struct reader stryker_reader = {
	.name = "stryker",
	.summary = "a mutation report in Stryker's JSON schema",
	.has_mutants = true,
	.recognizes = stryker_recognizes,
	.read = stryker_read,
};
