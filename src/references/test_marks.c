/* Marks the definitions that are tests, set-up and test classes, by their headings. */
#include "config.h"

#include "test_marks.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* What a rule of share/languages can ask of a definition. */
struct heading {
	const char *name;
	const char *const *traits; /* such as @Test, =public and (self) */
	size_t trait_count;
	size_t start, end;	      /* the bytes of the whole definition */
	const struct heading *around; /* of its class, or NULL */
};

struct heading_reader {
	struct test_marker *marker;
	VEC(const char *) traits;
	/* By the key of an imported name: where it is from, and what it is called there. */
	struct index_map origins, true_names;
	struct index_map file_holds; /* by the hash of a text: whether the file has it */
	struct index_map classes;    /* marks, by key */
};

const char *marker_text(struct test_marker *marker, size_t at)
{
	struct lexeme lexeme = marker_lexeme(marker, at);

	return arena_strndup(&marker->scratch, marker->file->text + lexeme.start,
			     lexeme.end - lexeme.start);
}

uint32_t marker_key(const struct test_marker *marker, size_t at)
{
	struct lexeme lexeme = marker_lexeme(marker, at);

	return name_key(marker->file->text + lexeme.start, lexeme.end - lexeme.start);
}

uint32_t marker_add(struct test_marker *marker, const char *name, struct test_mark mark)
{
	mark.name = (uint32_t)marker->titles->length;
	mark.key = name_key(name, strlen(name));
	buffer_add(marker->titles, name, strlen(name) + 1);
	VEC_PUSH(marker->marks, mark);
	return (uint32_t)marker->marks.count - 1;
}

/* Only the grammar knows where a template, a raw string or a regular expression ends. */
static void read_lexemes(struct test_marker *marker, const struct language *language)
{
	struct lexer lexer = lexer_for(language, marker->file->text, marker->file->length);
	struct index_map ends = { 0 };

	for (size_t u = 0; u < marker->units->count; u++) {
		const struct syntax_node *nodes = marker->units->items[u].nodes;

		for (uint32_t i = 0; i < nodes->size; i++)
			if (nodes[i].roles & (ROLE(STRING) | ROLE(LITERAL) | ROLE(PROSE))) {
				*index_map_slot(&ends, nodes[i].start) = nodes[i].end;
				i += nodes[i].size - 1;
			}
	}
	for (struct lexeme next; lexer_next(&lexer, &next);) {
		uint32_t end = index_map_get(&ends, next.start);

		if (end != NO_INDEX && end > next.start && end != next.end) {
			next.kind = LEXEME_STRING;
			next.end = lexer.at = end;
		}
		VEC_PUSH(marker->lexemes, next);
	}
	index_map_release(&ends);
}

/* The first lexeme that starts at or after a byte. */
static size_t lexeme_at(const struct test_marker *marker, size_t offset)
{
	size_t low = 0, high = marker->lexemes.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (marker->lexemes.items[middle].start < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_word(const struct test_marker *marker, size_t at)
{
	return marker_lexeme(marker, at).kind == LEXEME_WORD;
}

/* The last word of a name such as org.junit.Test or tokio::test. */
static size_t end_of_name(const struct test_marker *marker, size_t at)
{
	for (;;) {
		if (marker_sees(marker, at + 1, ".") && is_word(marker, at + 2))
			at += 2;
		else if (marker_sees(marker, at + 1, ":") && marker_sees(marker, at + 2, ":") &&
			 is_word(marker, at + 3))
			at += 3;
		else
			return at;
	}
}

/* Adds OWNER(word) for each word in the parentheses that open here, and returns their end. */
static size_t add_arguments(struct heading_reader *reader, const char *owner, size_t at, size_t end)
{
	struct test_marker *marker = reader->marker;

	for (int depth = 0; at < end; at++) {
		depth += marker_sees(marker, at, "(") - marker_sees(marker, at, ")");
		if (!depth)
			break;
		if (is_word(marker, at))
			VEC_PUSH(reader->traits, arena_format(&marker->scratch, "%s(%s)", owner,
							      marker_text(marker, at)));
	}
	return at;
}

static struct heading read_heading(struct heading_reader *reader, const struct syntax_unit *unit,
				   size_t name)
{
	struct test_marker *marker = reader->marker;
	struct arena *scratch = &marker->scratch;

	reader->traits.count = 0;
	for (size_t at = lexeme_at(marker, unit->nodes->start); at < name; at++) {
		if (!is_word(marker, at))
			continue;

		bool is_annotation =
			marker_sees(marker, at - 1, "@") ||
			(marker_sees(marker, at - 1, "[") && marker_sees(marker, at - 2, "#"));

		at = is_annotation ? end_of_name(marker, at) : at;

		const char *trait = arena_format(scratch, "%c%s", is_annotation ? '@' : '=',
						 marker_text(marker, at));

		VEC_PUSH(reader->traits, trait);
		if (is_annotation && marker_sees(marker, at + 1, "("))
			at = add_arguments(reader, trait, at + 1, name);
	}
	if (unit->is_function && marker_sees(marker, name + 1, "(") &&
	    add_arguments(reader, "", name + 1, lexeme_at(marker, unit->nodes->end)) == name + 2)
		VEC_PUSH(reader->traits, "()");
	return (struct heading){
		.name = marker_text(marker, name),
		.traits = arena_copy(scratch, reader->traits.items, reader->traits.count,
				     sizeof *reader->traits.items),
		.trait_count = reader->traits.count,
		.start = unit->nodes->start,
		.end = unit->nodes->end,
	};
}

static bool holds_text(const char *text, size_t start, size_t end, const char *sought)
{
	for (size_t length = strlen(sought); start + length <= end; start++)
		if (text[start] == *sought && memcmp(text + start, sought, length) == 0)
			return true;
	return false;
}

static bool meets_condition(struct heading_reader *reader, const struct heading *heading,
			    const char *condition)
{
	const struct source_file *file = reader->marker->file;

	for (; heading && *condition == '^'; condition++)
		heading = heading->around;
	if (!heading)
		return false;
	if (*condition == '~')
		return holds_text(file->text, heading->start, heading->end, condition + 1);
	if (*condition == '%') {
		uint32_t *holds = index_map_slot(&reader->file_holds, hash_text(condition));

		if (*holds == NO_INDEX)
			*holds = holds_text(file->text, 0, file->length, condition + 1);
		return *holds;
	}
	if (!strchr("@=(", *condition))
		return fnmatch(condition, heading->name, 0) == 0;
	for (size_t i = 0; i < heading->trait_count; i++)
		if (*heading->traits[i] == *condition &&
		    fnmatch(condition, heading->traits[i], 0) == 0)
			return true;
	return false;
}

/* A rule is conditions joined by "+". */
static bool meets(struct heading_reader *reader, const struct heading *heading, enum convention key)
{
	const struct names *rules = &reader->marker->conventions[key];
	bool is_met = false;

	for (size_t i = 0; i < rules->count && !is_met; i++) {
		char *conditions = xstrdup(rules->items[i]), *rest = NULL;

		is_met = true;
		for (const char *next = strtok_r(conditions, "+", &rest); next && is_met;
		     next = strtok_r(NULL, "+", &rest))
			is_met = meets_condition(reader, heading, next + (*next == '!')) !=
				 (*next == '!');
		free(conditions);
	}
	return is_met;
}

/* Both "import a.b.C" and "from a.b import C" take C from b. */
static void read_import(struct heading_reader *reader, const struct syntax_unit *unit)
{
	const struct test_marker *marker = reader->marker;
	size_t first = lexeme_at(marker, unit->nodes->start);
	uint32_t module = 0;

	for (size_t at = first + 1, end = lexeme_at(marker, unit->nodes->end); at < end; at++) {
		bool is_alias = marker_sees(marker, at - 1, "as");

		if (marker_sees(marker, at, "import") && at > first + 1 && is_word(marker, at - 1))
			module = marker_key(marker, at - 1);
		if (!is_word(marker, at) || marker_sees(marker, at + 1, "."))
			continue;
		*index_map_slot(&reader->origins, marker_key(marker, at)) =
			module				   ? module
			: marker_sees(marker, at - 1, ".") ? marker_key(marker, at - 2)
							   : 0;
		if (is_alias)
			*index_map_slot(&reader->true_names, marker_key(marker, at)) =
				marker_key(marker, at - 2);
	}
}

static uint32_t true_name(const struct heading_reader *reader, size_t at)
{
	uint32_t key = marker_key(reader->marker, at);
	uint32_t name = index_map_get(&reader->true_names, key);

	return name == NO_INDEX ? key : name;
}

/* The names between a class's own and its body, but for type arguments and keyword arguments. */
static struct key_span read_bases(struct heading_reader *reader, const struct syntax_unit *unit,
				  size_t name)
{
	struct test_marker *marker = reader->marker;
	struct key_span bases = { (uint32_t)marker->bases.count, 0 };
	const struct syntax_node *body = unit->nodes;
	int depth = 0;

	while (!(body->roles & ROLE(MEMBERS)))
		body++;
	for (size_t at = name + 1, end = lexeme_at(marker, body->start); at < end; at++) {
		depth += marker_sees(marker, at, "<") + marker_sees(marker, at, "[");
		depth -= marker_sees(marker, at, ">") + marker_sees(marker, at, "]");
		if (depth || !is_word(marker, at) || marker_sees(marker, at - 1, "="))
			continue;

		size_t last = end_of_name(marker, at);
		uint32_t origin =
			last == at ? index_map_get(&reader->origins, marker_key(marker, at))
				   : true_name(reader, last - 2 - !is_word(marker, last - 2));

		VEC_PUSH(marker->bases,
			 (struct base_class){
				 true_name(reader, last), origin == NO_INDEX ? 0 : origin,
				 meets(reader,
				       &(struct heading){ .name = marker_text(marker, last) },
				       CONVENTION_CASE_BASES) });
		bases.count++;
		at = last;
	}
	return bases;
}

/* The lexeme of a unit's own name; past the end if it has none. */
static size_t name_of(const struct test_marker *marker, const struct syntax_unit *unit)
{
	for (uint32_t i = 0; unit->is_named && i < unit->nodes->size; i++) {
		const struct syntax_node *last = &unit->nodes[i + unit->nodes[i].size - 1];

		if (unit->nodes[i].roles & ROLE(NAME) && last->label == unit->name_label)
			return lexeme_at(marker, last->start);
	}
	return marker->lexemes.count;
}

static uint32_t flags_of(struct heading_reader *reader, const struct heading *heading,
			 const struct definition *definition)
{
	if (definition->kind == DEFINITION_CLASS)
		return MARK_GROUP |
		       (meets(reader, heading, CONVENTION_TEST_CLASSES) ? MARK_COLLECTS : 0) |
		       (meets(reader, heading, CONVENTION_ABSTRACT_CLASSES) ? MARK_ABSTRACT : 0);
	if (definition->kind != DEFINITION_FUNCTION)
		return meets(reader, heading, CONVENTION_MODULES) ? MARK_MODULE : MARK_VALUE;
	if (meets(reader, heading, CONVENTION_SETUP_FUNCTIONS) ||
	    definition->owner == name_key(heading->name, strlen(heading->name)))
		return MARK_SETUP;
	/* A method that is written outside its type, as in Go, is no test. */
	if (definition->owner && !heading->around)
		return 0;
	if (meets(reader, heading, CONVENTION_TEST_FUNCTIONS))
		return MARK_TEST;
	return meets(reader, heading, CONVENTION_CASE_FUNCTIONS) ? MARK_CASE_TEST : 0;
}

/* Anything in a function is part of that, and gets no mark of its own. */
static void mark_definitions(struct heading_reader *reader)
{
	struct test_marker *marker = reader->marker;
	size_t count = marker->index->definition_count;
	struct heading *headings = arena_array(&marker->scratch, count, sizeof *headings);
	uint32_t *group_of = arena_array(&marker->scratch, count, sizeof *group_of);

	group_of[0] = NO_INDEX;
	for (uint32_t d = 1; d < count; d++) {
		const struct definition *definition = &marker->index->definitions[d];
		const struct syntax_unit *unit = &marker->units->items[d - 1];
		struct test_mark mark = { .parent = group_of[definition->parent],
					  .definitions = { d, 1 } };

		group_of[d] = mark.parent;
		if (unit->is_import)
			read_import(reader, unit);
		if (unit->is_import || definition->is_local)
			continue;

		size_t name = name_of(marker, unit);

		if (name == marker->lexemes.count)
			continue;
		headings[d] = read_heading(reader, unit, name);
		if (mark.parent != NO_INDEX)
			headings[d].around =
				&headings[marker->marks.items[mark.parent].definitions.first];
		mark.flags = flags_of(reader, &headings[d], definition);
		/* As in void Fixture::SetUp(), outside the class. */
		if (unit->is_function && marker_sees(marker, name - 1, ":") &&
		    marker_sees(marker, name - 2, ":"))
			mark.parent = index_map_get(&reader->classes, definition->owner);
		if (mark.parent == NO_INDEX && !(mark.flags & ~(uint32_t)MARK_VALUE))
			continue;
		if (mark.flags & MARK_GROUP)
			mark.bases = read_bases(reader, unit, name);

		uint32_t number = marker_add(marker, headings[d].name, mark);

		if (mark.flags & MARK_GROUP)
			group_of[d] = *index_map_slot(&reader->classes, marker_key(marker, name)) =
				number;
	}
}

static uint32_t add_package(struct test_marker *marker)
{
	const struct names *keyword = &marker->conventions[CONVENTION_PACKAGE_KEYWORD];
	uint32_t offset = (uint32_t)marker->titles->length;

	if (!keyword->count || !marker_sees(marker, 0, keyword->items[0]))
		return 0;
	for (size_t at = 1, last = end_of_name(marker, 1); at <= last; at++)
		buffer_puts(marker->titles, marker_text(marker, at));
	buffer_putc(marker->titles, '\0');
	return offset;
}

void mark_tests(struct file_index *index, struct buffer *titles, const struct source_file *file,
		const struct language *language, const struct syntax_units *units,
		struct arena *arena)
{
	struct test_marker marker = { .file = file,
				      .conventions = language_conventions(language),
				      .units = units,
				      .index = index,
				      .titles = titles };
	struct heading_reader reader = { .marker = &marker };

	read_lexemes(&marker, language);
	mark_definitions(&reader);

	size_t defined_count = marker.marks.count;

	/* Where a file lists its tests, a function that it leaves out does not run. */
	if (mark_calls(&marker))
		for (size_t i = 0; i < defined_count; i++)
			marker.marks.items[i].flags &= ~(uint32_t)MARK_TEST;
	index->package = add_package(&marker);
	index->mark_count = marker.marks.count;
	index->marks =
		arena_copy(arena, marker.marks.items, index->mark_count, sizeof *index->marks);
	index->base_count = marker.bases.count;
	index->bases =
		arena_copy(arena, marker.bases.items, index->base_count, sizeof *index->bases);
	free(marker.lexemes.items);
	free(marker.marks.items);
	free(marker.bases.items);
	free((void *)reader.traits.items);
	index_map_release(&reader.origins);
	index_map_release(&reader.true_names);
	index_map_release(&reader.file_holds);
	index_map_release(&reader.classes);
	arena_release(&marker.scratch);
}

uint64_t mark_identity(const struct file_index *index, uint32_t mark)
{
	uint64_t identity = 0;

	for (; mark != NO_INDEX; mark = index->marks[mark].parent)
		identity = hash_combine(identity, index->marks[mark].key);
	return identity;
}
