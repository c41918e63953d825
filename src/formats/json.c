#include "config.h"

#include "json.h"

#include <math.h>
#include <string.h>

enum { PARSE_FLAGS = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL };

/* About what jansson allocates for each of these. */
enum { OBJECT_BYTES = 256, ARRAY_BYTES = 128, VALUE_BYTES = 56 };

bool document_mentions(const char *head, const char *key)
{
	size_t length = strlen(key);

	if (*scan_space(head) != '{')
		return false;
	for (const char *at = head; (at = strstr(at + 1, key));)
		if (at[-1] == '"' && at[length] == '"' && *scan_space(at + length + 1) == ':')
			return true;
	return false;
}

/* Parsed JSON takes many times the room of its text, so that is estimated before parsing. */
static int check_memory_needed(const char *text, size_t length, struct error *err)
{
	uint64_t bytes = length;
	ptrdiff_t depth = 0;
	bool quoted = false;

	for (size_t i = 0; i < length; i++) {
		char byte = text[i];

		quoted ^= byte == '"';
		if (quoted) {
			i += byte == '\\';
		} else if (byte == '{' || byte == '[') {
			bytes += byte == '{' ? OBJECT_BYTES : ARRAY_BYTES;
			if (++depth > NESTING_LIMIT)
				return fail(
					err, ERR_FORMAT,
					"the JSON nests deeper than the limit of %d; " WRITE_AGAIN,
					NESTING_LIMIT);
		} else if (byte == '}' || byte == ']') {
			depth--;
		} else if (byte == ',' || byte == ':') {
			bytes += VALUE_BYTES;
		}
	}
	if (bytes > MEGABYTES(MEMORY_LIMIT_MB))
		return fail(err, ERR_FORMAT,
			    "the JSON needs more than the limit of %d MB of memory; " SPLIT_IT,
			    MEMORY_LIMIT_MB);
	return 0;
}

static int explain(const json_error_t *fault, bool at_end, struct error *err)
{
	/* jansson leaves the text empty when an allocation fails. */
	if (!*fault->text || json_error_code(fault) == json_error_out_of_memory)
		memory_exhausted();
	if (at_end || json_error_code(fault) == json_error_premature_end_of_input)
		return fail(err, ERR_FORMAT, "the JSON ends too early: " CUT_OFF);
	return fail(err, ERR_FORMAT, "bad JSON at column %d: %s; " WRITE_AGAIN, fault->column,
		    fault->text);
}

int documents_read(struct source *in, int (*take)(void *data, json_t *document, struct error *err),
		   void *data, struct error *err)
{
	char *text;
	size_t length, at = 0;

	if (source_rest(in, &text, &length, err) < 0 || check_memory_needed(text, length, err) < 0)
		return -1;
	while ((at = (size_t)(scan_space(text + at) - text)) < length) {
		json_error_t fault;
		json_t *document = json_loadb(text + at, length - at,
					      PARSE_FLAGS | JSON_DISABLE_EOF_CHECK, &fault);

		at += (size_t)fault.position;
		if (!document) {
			in->line = text_line_at(text, at);
			return explain(&fault, at >= length && text[length - 1] != '}', err);
		}

		int rc = take(data, document, err);

		json_decref(document);
		if (rc < 0 || progress_step(in->progress, "Reading", at, length, err) < 0)
			return -1;
	}
	return 0;
}

int document_parse_line(json_t **out, const struct source *in, const char *line, struct error *err)
{
	json_error_t fault;

	if (check_memory_needed(line, strlen(line), err) < 0)
		return -1;
	*out = json_loads(line, PARSE_FLAGS, &fault);
	return *out ? 0 : explain(&fault, in->lacks_last_line_end, err);
}

int member_require(json_t **out, const json_t *object, const char *key, json_type type,
		   struct error *err)
{
	*out = json_object_get(object, key);
	if (*out && json_typeof(*out) == type)
		return 0;
	return fail(err, ERR_FORMAT, "the member \"%s\" is %s; " WRITE_AGAIN, key,
		    *out ? "of the wrong type" : "missing");
}

const char *member_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

int member_seconds(double *out, const json_t *object, const char *key, struct error *err)
{
	const json_t *value = json_object_get(object, key);

	*out = json_is_number(value) ? json_number_value(value) : NAN;
	if (!value || json_is_null(value) || json_is_number(value) ||
	    number_parse(out, member_text(object, key)))
		return 0;
	return fail(err, ERR_FORMAT, "the member \"%s\" is not a number of seconds; " WRITE_AGAIN,
		    key);
}

int report_add_json_line(struct report *report, uint32_t test, uint32_t path, const json_t *value,
			 struct error *err)
{
	double number = json_number_value(value);

	if (!json_is_number(value) || number < 0 || number != floor(number))
		return fail(err, ERR_FORMAT, "a line number is not a whole number; " WRITE_AGAIN);

	uint32_t line = (uint32_t)MIN(number, UINT32_MAX);

	return report_add_lines(report, test, path, &line, line > 0, err);
}
