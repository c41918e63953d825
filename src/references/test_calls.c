/*
 * Marks tests that are written as calls: it("adds", ...), TEST(Sum, Adds) and RUN_TEST(adds). It
 * reads lexemes, since the grammar of C++ takes many such macros for errors.
 */
#include "config.h"

#include "test_marks.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 4, MOST_NESTING = 32 };

/* Lexemes from first up to end. */
struct lexeme_span {
	size_t first, end;
};

struct written_call {
	struct lexeme_span whole; /* with the block that follows a macro */
	struct lexeme_span arguments[MOST_ARGUMENTS];
	size_t argument_count;
};

struct call_reader {
	struct test_marker *marker;
	size_t *closing;	    /* by lexeme: the bracket that closes it, or else itself */
	struct index_map functions; /* definitions, by name */
	struct index_map titles;    /* how many tests have each, with those of their suites */
	struct index_map wrappers;  /* the file's own functions that open a suite, by name */
	size_t table_end;	    /* of the table of tests that is being read */
	struct open_suite {
		uint32_t mark;
		size_t end;
	} suites[MOST_NESTING];
	size_t depth;
	bool has_tests;
};

static void match_brackets(struct call_reader *reader)
{
	struct test_marker *marker = reader->marker;
	VEC(size_t) open = { 0 };

	reader->closing = arena_array(&marker->scratch, marker->lexemes.count, sizeof(size_t));
	for (size_t at = 0; at < marker->lexemes.count; at++) {
		struct lexeme lexeme = marker->lexemes.items[at];
		char byte = marker->file->text[lexeme.start];

		reader->closing[at] = at;
		if (lexeme.kind != LEXEME_MARK)
			continue;
		if (byte == '(' || byte == '[' || byte == '{')
			VEC_PUSH(open, at);
		else if ((byte == ')' || byte == ']' || byte == '}') && open.count)
			reader->closing[open.items[--open.count]] = at;
	}
	free(open.items);
}

/* The word of a key that names this call, such as TEST=$1.$2; NULL if there is none. */
static const char *rule_for(const struct test_marker *marker, enum convention key, size_t at)
{
	const struct names *rules = &marker->conventions[key];
	struct lexeme word = marker_lexeme(marker, at);
	const char *found = NULL;

	for (size_t i = 0; i < rules->count && !found; i++) {
		if (*rules->items[i] != marker->file->text[word.start])
			continue;

		char *pattern = xstrndup(rules->items[i], strcspn(rules->items[i], "="));
		char *name = xstrndup(marker->file->text + word.start, word.end - word.start);

		found = fnmatch(pattern, name, 0) == 0 ? rules->items[i] : NULL;
		free(pattern);
		free(name);
	}
	return found;
}

/* In it.skip.each<Row>(rows)("title", ...), the last parenthesis. 0 if the word is not called. */
static size_t find_arguments(const struct call_reader *reader, size_t word)
{
	const struct test_marker *marker = reader->marker;
	size_t open = 0;

	for (size_t at = word + 1;; at++) {
		if (marker_sees(marker, at, "(")) {
			open = at;
			at = reader->closing[at];
		} else if (marker_sees(marker, at, ".")) {
			if (!rule_for(marker, CONVENTION_CALL_MODIFIERS, ++at))
				return 0;
			open = 0;
		} else if (!open && at > word + 1 && marker_sees(marker, at, "<")) {
			while (at + 1 < marker->lexemes.count && !marker_sees(marker, at + 1, "("))
				at = reader->closing[at + 1];
		} else if (open || marker_lexeme(marker, at).kind != LEXEME_STRING) {
			return open;
		}
	}
}

static bool read_call(struct written_call *call, const struct call_reader *reader, size_t word)
{
	const struct test_marker *marker = reader->marker;
	size_t open = find_arguments(reader, word), close = reader->closing[open];

	if (!open || close <= open + 1 || marker_sees(marker, word - 1, ".") ||
	    marker_sees(marker, word - 1, "function"))
		return false;
	*call = (struct written_call){ .whole = { word, close + 1 } };
	if (marker_sees(marker, close + 1, "{"))
		call->whole.end = reader->closing[close + 1] + 1;
	for (size_t at = open + 1; at < close && call->argument_count < MOST_ARGUMENTS; at++) {
		size_t first = at;

		while (at < close && !marker_sees(marker, at, ","))
			at = reader->closing[at] + 1;
		call->arguments[call->argument_count++] = (struct lexeme_span){ first, at };
	}
	return true;
}

static void add_unquoted(struct buffer *out, const char *text, struct lexeme string)
{
	for (size_t at = string.start + 1; at + 1 < string.end; at++) {
		if (text[at] == '\\' && strchr("\\\"'`$", text[at + 1]))
			at++;
		buffer_putc(out, (char)((unsigned char)text[at] < ' ' ? ' ' : text[at]));
	}
}

/* Strings are joined. Where a title is wanted, any other code is left to be computed: ${code}. */
static void add_argument(struct buffer *out, const struct call_reader *reader,
			 struct lexeme_span argument, bool is_title)
{
	struct test_marker *marker = reader->marker;
	const char *text = marker->file->text;

	for (size_t at = argument.first; at < argument.end; at++) {
		struct lexeme lexeme = marker->lexemes.items[at];

		if (lexeme.kind == LEXEME_STRING && strchr("\"'`", text[lexeme.start])) {
			add_unquoted(out, text, lexeme);
		} else if (marker_sees(marker, at, "*")) {
			/* doctest's decorators follow the title so. */
			return;
		} else if (!is_title) {
			buffer_puts(out, marker_text(marker, at));
		} else if (!marker_sees(marker, at, "+")) {
			while (reader->closing[at] + 1 < argument.end &&
			       !marker_sees(marker, reader->closing[at] + 1, "+"))
				at = reader->closing[at] + 1;
			at = reader->closing[at];
			buffer_printf(out, "${%s}",
				      syntax_excerpt(text, lexeme.start,
						     marker_lexeme(marker, at).end,
						     &marker->scratch));
		}
	}
}

/* NULL if the call has too few arguments for the form. */
static const char *name_by_form(const struct call_reader *reader, const struct written_call *call,
				const char *form, bool is_title)
{
	struct buffer name = { 0 };

	for (; *form; form++) {
		if (*form != '$' || !form[1]) {
			buffer_putc(&name, (char)(*form == '_' ? ' ' : *form));
		} else if ((size_t)(*++form - '1') < call->argument_count) {
			add_argument(&name, reader, call->arguments[*form - '1'], is_title);
		} else {
			buffer_release(&name);
			return NULL;
		}
	}
	return buffer_finish(&name, &reader->marker->scratch);
}

static uint32_t units_before(const struct syntax_units *units, size_t offset)
{
	uint32_t low = 0, high = (uint32_t)units->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (units->items[middle].nodes->start < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The definitions that start within a call; without any, the one that holds it. */
static struct key_span definitions_in(const struct test_marker *marker, struct lexeme_span span)
{
	size_t start = marker_lexeme(marker, span.first).start;
	uint32_t first = units_before(marker->units, start);
	uint32_t end = units_before(marker->units, marker_lexeme(marker, span.end - 1).end);

	if (end > first)
		return (struct key_span){ first + 1, end - first };
	while (first && marker->units->items[first - 1].nodes->end <= start)
		first = marker->index->definitions[first].parent;
	return (struct key_span){ first, 1 };
}

static struct test_mark mark_of(const struct call_reader *reader, const struct written_call *call,
				uint32_t flags)
{
	return (struct test_mark){
		.parent = reader->depth ? reader->suites[reader->depth - 1].mark : NO_INDEX,
		.definitions = definitions_in(reader->marker, call->whole),
		.flags = flags,
	};
}

/* A call of some other function named test or context has no title and callback. */
static bool has_title(const struct call_reader *reader, const struct written_call *call)
{
	return !marker_sees(reader->marker, call->whole.end - 1, "}") &&
	       (call->argument_count > 1 ||
		marker_lexeme(reader->marker, call->arguments->first).kind == LEXEME_STRING);
}

/* The runners tell the second test of one title apart as "title (2)". */
static const char *distinct_title(struct call_reader *reader, const char *title)
{
	uint64_t key = hash_text(title);

	for (size_t i = 0; i < reader->depth; i++)
		key = hash_combine(key, reader->marker->marks.items[reader->suites[i].mark].key);

	uint32_t *count = index_map_slot(&reader->titles, key);

	*count = *count == NO_INDEX ? 1 : *count + 1;
	return *count == 1 ? title
			   : arena_format(&reader->marker->scratch, "%s (%u)", title, *count);
}

static void add_test(struct call_reader *reader, const struct written_call *call, const char *rule)
{
	struct test_marker *marker = reader->marker;
	const char *form = strchr(rule, '=');
	const char *name = name_by_form(reader, call, form ? form + 1 : "$1", !form);
	struct test_mark mark = mark_of(reader, call, MARK_TEST | (form ? MARK_FULL_NAME : 0));

	if (!name || !*name || (!form && !has_title(reader, call)))
		return;
	if (form && marker_lexeme(marker, call->arguments->first).kind == LEXEME_WORD) {
		mark.bases = (struct key_span){ (uint32_t)marker->bases.count, 1 };
		VEC_PUSH(marker->bases,
			 (struct base_class){ .name = marker_key(marker, call->arguments->first) });
	}
	marker_add(marker, form ? name : distinct_title(reader, name), mark);
	reader->has_tests = true;
}

/* The code of a suite is its callback, which is cut free of the tests in it. */
static void open_suite(struct call_reader *reader, const struct written_call *call,
		       const char *title)
{
	struct test_marker *marker = reader->marker;
	struct test_mark mark = mark_of(reader, call, MARK_GROUP | MARK_COLLECTS);

	if (reader->depth == MOST_NESTING || !has_title(reader, call))
		return;

	uint32_t group = marker_add(marker, title, mark);

	reader->suites[reader->depth++] = (struct open_suite){ group, call->whole.end };
	mark = mark_of(reader, call, MARK_SETUP);
	mark.definitions = definitions_in(
		marker, (struct lexeme_span){ call->arguments->first, call->whole.end });
	mark.definitions.count = 1;
	marker_add(marker, "", mark);
}

/* The first argument names the test's function. Any others that name one are its set-up. */
static void add_registered(struct call_reader *reader, const struct written_call *call)
{
	struct test_marker *marker = reader->marker;
	uint32_t test = NO_INDEX;

	for (size_t i = 0; i < call->argument_count; i++) {
		size_t word = call->arguments[i].first;
		uint32_t function = index_map_get(&reader->functions, marker_key(marker, word));
		struct test_mark mark = mark_of(reader, call, i ? MARK_SETUP : MARK_TEST);

		if (function != NO_INDEX)
			mark.definitions = (struct key_span){ function, 1 };
		else if (i)
			continue;
		mark.parent = test;

		uint32_t number = marker_add(marker, marker_text(marker, word), mark);

		test = i ? test : number;
	}
	reader->has_tests = true;
}

/* What when("empty", ...) makes of its argument is unknown, but its title mostly holds it. */
static const char *wrapper_title(const struct call_reader *reader, const struct written_call *call)
{
	struct test_marker *marker = reader->marker;
	bool has_text = marker_lexeme(marker, call->arguments->first).kind == LEXEME_STRING;

	return arena_format(&marker->scratch, "${%s}%s%s", marker_text(marker, call->whole.first),
			    has_text ? name_by_form(reader, call, "$1", true) : "",
			    has_text ? "${}" : "");
}

/* A wrapper hands its caller's callback to a suite call, as in describe("when " + x, body). */
static void find_wrappers(struct call_reader *reader)
{
	const struct test_marker *marker = reader->marker;
	struct written_call call;

	for (size_t at = 0; at < marker->lexemes.count; at++) {
		if (!rule_for(marker, CONVENTION_SUITE_CALLS, at) || !read_call(&call, reader, at))
			continue;

		struct key_span around = definitions_in(marker, (struct lexeme_span){ at, at + 1 });
		const struct definition *function = &marker->index->definitions[around.first];

		if (function->kind == DEFINITION_FUNCTION && function->names.count)
			*index_map_slot(&reader->wrappers,
					marker->index->keys[function->names.first]) = 0;
	}
}

/* The closing brace of "CMUnitTest tests[] = { ... }"; 0 if the type is used in another way. */
static size_t end_of_table(const struct call_reader *reader, size_t type)
{
	size_t at = type + 2;

	if (!marker_sees(reader->marker, at, "["))
		return 0;
	at = reader->closing[at] + 2;
	return marker_sees(reader->marker, at, "{") ? reader->closing[at] : 0;
}

static void read_word(struct call_reader *reader, size_t at)
{
	struct test_marker *marker = reader->marker;
	const char *rule = rule_for(marker, CONVENTION_TEST_CALLS, at);
	struct written_call call;

	while (reader->depth && reader->suites[reader->depth - 1].end <= at)
		reader->depth--;
	if (rule && read_call(&call, reader, at))
		add_test(reader, &call, rule);
	else if (rule_for(marker, CONVENTION_SUITE_CALLS, at) && read_call(&call, reader, at))
		open_suite(reader, &call, name_by_form(reader, &call, "$1", true));
	else if (rule_for(marker, CONVENTION_SETUP_CALLS, at) && read_call(&call, reader, at))
		marker_add(marker, "", mark_of(reader, &call, MARK_SETUP));
	else if ((at < reader->table_end || rule_for(marker, CONVENTION_REGISTERING_CALLS, at)) &&
		 read_call(&call, reader, at))
		add_registered(reader, &call);
	else if (index_map_get(&reader->wrappers, marker_key(marker, at)) != NO_INDEX &&
		 read_call(&call, reader, at))
		open_suite(reader, &call, wrapper_title(reader, &call));
	else if (rule_for(marker, CONVENTION_TEST_TABLES, at))
		reader->table_end = MAX(reader->table_end, end_of_table(reader, at));
}

/* The byte after a macro's definition, whose lines are joined by backslashes. */
static size_t end_of_macro(const struct source_file *file, size_t at)
{
	for (; at < file->length && file->text[at] != '\n'; at++)
		if (file->text[at] == '\\')
			at += 1 + (at + 1 < file->length && file->text[at + 1] == '\r');
	return at;
}

bool mark_calls(struct test_marker *marker)
{
	const struct file_index *index = marker->index;
	struct call_reader reader = { .marker = marker };
	size_t macro_end = 0;

	if (!marker->conventions[CONVENTION_TEST_CALLS].count &&
	    !marker->conventions[CONVENTION_REGISTERING_CALLS].count)
		return false;
	match_brackets(&reader);
	find_wrappers(&reader);
	for (uint32_t d = 1; d < index->definition_count; d++)
		if (index->definitions[d].kind == DEFINITION_FUNCTION &&
		    index->definitions[d].names.count)
			*index_map_slot(&reader.functions,
					index->keys[index->definitions[d].names.first]) = d;
	for (size_t at = 0; at < marker->lexemes.count; at++) {
		struct lexeme lexeme = marker->lexemes.items[at];

		if (lexeme.kind != LEXEME_WORD || lexeme.start < macro_end)
			continue;
		if (marker_sees(marker, at, "define") && marker_sees(marker, at - 1, "#"))
			macro_end = end_of_macro(marker->file, lexeme.start);
		else
			read_word(&reader, at);
	}
	index_map_release(&reader.functions);
	index_map_release(&reader.titles);
	index_map_release(&reader.wrappers);
	return reader.has_tests;
}
