/* Reduces a file to its definitions, the names that each mentions, and the words of its tests. */
#include "config.h"

#include "test_marks.h"

#include "sooner/syntax.h"
#include "sooner/words.h"

#include <stdlib.h>
#include <string.h>

/* A longer string is data, not the name of something. */
enum { LONGEST_NAME_STRING = 120 };

uint32_t name_key(const char *text, size_t length)
{
	return (uint32_t)hash_bytes(text, length, 0) << 1;
}

struct index_builder {
	const struct source_file *file;
	bool may_hold_tests;
	VEC(struct definition) definitions;
	VEC(uint32_t) keys;
	struct buffer titles;
	struct lexicon lexicon;
	/* By key: the last span that took it, and the last function that binds it as a local. */
	struct index_map taken, bound;
	uint32_t span_number;
};

static struct key_span start_span(struct index_builder *builder)
{
	builder->span_number++;
	return (struct key_span){ (uint32_t)builder->keys.count, 0 };
}

static void add_key(struct index_builder *builder, struct key_span *span, uint32_t key)
{
	uint32_t *taken = index_map_slot(&builder->taken, key);

	if (*taken == builder->span_number)
		return;
	*taken = builder->span_number;
	VEC_PUSH(builder->keys, key);
	span->count++;
}

static void add_identifiers(struct index_builder *builder, struct key_span *span, size_t start,
			    size_t end, uint32_t mark)
{
	const char *text = builder->file->text;

	for (size_t at = start; at < end; at++) {
		size_t first = at;

		while (at < end && is_word_byte(text[at]))
			at++;
		if (at > first)
			add_key(builder, span, name_key(text + first, at - first) | mark);
	}
}

static uint32_t token_key(const struct index_builder *builder, const struct syntax_node *node)
{
	return name_key(builder->file->text + node->start, node->end - node->start);
}

static bool is_name(const struct index_builder *builder, const struct syntax_node *node)
{
	enum weight class = syntax_weight(node);

	return (class == WEIGHT_NAME || class == WEIGHT_TYPE) && node->end > node->start &&
	       is_word_byte(builder->file->text[node->start]);
}

static bool ends_with_word(const char *text, size_t end, const char *word)
{
	size_t length = strlen(word);

	return end >= length && memcmp(text + end - length, word, length) == 0 &&
	       (end == length || !is_word_byte(text[end - length - 1]));
}

enum access { ACCESS_BARE, ACCESS_OWN_MEMBER, ACCESS_MEMBER };

/* Whether the name at an offset stands alone, after "self.", or after any other dot or arrow. */
static enum access access_at(const char *text, size_t at)
{
	static const char *const selves[] = { "self", "this", "cls", "Self", "super" };

	while (at && (text[at - 1] == ' ' || text[at - 1] == '\t' || text[at - 1] == '\n'))
		at--;
	if (at > 1 && (memcmp(text + at - 2, "->", 2) == 0 || memcmp(text + at - 2, "::", 2) == 0))
		at -= 2;
	else if (at > 1 && text[at - 1] == '.' && text[at - 2] != '.')
		at--;
	else
		return ACCESS_BARE;
	for (size_t i = 0; i < COUNT_OF(selves); i++)
		if (ends_with_word(text, at, selves[i]))
			return ACCESS_OWN_MEMBER;
	return ACCESS_MEMBER;
}

/* A test's parameters are no mere locals: they may ask for fixtures by name. */
static void bind_locals(struct index_builder *builder, const struct syntax_unit *unit)
{
	for (const struct syntax_node *node = unit->nodes; node < unit->nodes + unit->nodes->size;
	     node++)
		if (node->roles & ROLE(LOCAL) && node->roles & ROLE(VARIABLE) &&
		    is_name(builder, node) &&
		    !(builder->may_hold_tests && node->roles & ROLE(EXPOSED)))
			*index_map_slot(&builder->bound, token_key(builder, node)) =
				builder->span_number;
}

/* Tests name code in strings too, as in patch("app.cache.load"); and so do imports. */
static bool is_name_string(const struct index_builder *builder, const struct syntax_unit *unit,
			   const struct syntax_node *node)
{
	size_t length = node->end - node->start;

	return syntax_weight(node) == WEIGHT_STRING &&
	       (unit->is_import || builder->may_hold_tests) && length <= LONGEST_NAME_STRING &&
	       !memchr(builder->file->text + node->start, ' ', length);
}

static void add_mentions(struct index_builder *builder, struct key_span *span,
			 const struct syntax_unit *unit)
{
	bool has_met_own_name = !unit->is_named;

	if (unit->is_function)
		bind_locals(builder, unit);
	for (const struct syntax_node *node = unit->nodes; node < unit->nodes + unit->nodes->size;
	     node++) {
		if (is_name_string(builder, unit, node))
			add_identifiers(builder, span, node->start, node->end,
					unit->is_import ? 0 : KEY_MEMBER);
		if (!is_name(builder, node))
			continue;
		if (!has_met_own_name && node->label == unit->name_label) {
			has_met_own_name = true;
			continue;
		}

		uint32_t key = token_key(builder, node);
		enum access access =
			unit->is_import ? ACCESS_BARE : access_at(builder->file->text, node->start);

		if (access == ACCESS_MEMBER)
			add_key(builder, span, key | KEY_MEMBER);
		else if (access == ACCESS_OWN_MEMBER ||
			 index_map_get(&builder->bound, key) != builder->span_number)
			add_key(builder, span, key);
	}
}

/*
 * A prototype only announces a function, and would take half of its mentions. A table of pointers
 * to functions has parameters too, but is given a value.
 */
static bool is_prototype(const struct syntax_unit *unit)
{
	uint64_t roles = 0;

	for (uint32_t i = 0; i < unit->nodes->size; i++)
		roles |= unit->nodes[i].roles;
	return roles & ROLE(PARAMETERS) &&
	       !(roles & (ROLE(BLOCK) | ROLE(LAMBDA) | ROLE(MEMBERS) | ROLE(ASSIGNMENT)));
}

static struct key_span names_of(struct index_builder *builder, const struct syntax_unit *unit,
				enum definition_kind kind)
{
	struct key_span names = start_span(builder);

	if (kind == DEFINITION_VALUE && is_prototype(unit))
		return names;
	if (unit->is_named)
		add_key(builder, &names, (uint32_t)unit->name_label << 1);
	for (uint32_t i = 0; kind >= DEFINITION_VALUE && i < unit->nodes->size; i++)
		if (syntax_is_definition(unit->nodes, i))
			add_key(builder, &names, token_key(builder, &unit->nodes[i]));
	return names;
}

static struct key_span words_of(struct index_builder *builder, size_t start, size_t end)
{
	struct lexicon *lexicon = &builder->lexicon;
	struct key_span words = start_span(builder);

	lexicon_start(lexicon);
	lexicon_read(lexicon, builder->file->text + start, end - start);
	for (size_t i = 0; i < lexicon->bag.count; i++) {
		const char *word = lexicon->words.items[lexicon->bag.items[i]];

		VEC_PUSH(builder->keys, name_key(word, strlen(word)));
	}
	words.count = (uint32_t)lexicon->bag.count;
	return words;
}

/* The class in a qualified name: A in "a::A::f", in "A.prototype.f" and in "<A as B>::f". */
static uint32_t owner_in(const char *name)
{
	const char *part = name, *owner = NULL;

	for (int depth = 0; *name; name++) {
		/* A long name ends so, where it was cut. */
		if (text_starts_with(name, "...")) {
			name += 2;
			continue;
		}
		depth += (*name == '<') - (*name == '>');
		if (depth > 0 || (*name != '.' && !text_starts_with(name, "::")))
			continue;
		owner = text_starts_with(part, "prototype.") ? owner : part;
		name += *name == ':';
		part = name + 1;
	}
	if (!owner)
		return 0;
	owner += *owner == '<';

	size_t length = 0;

	while (is_word_byte(owner[length]))
		length++;
	return name_key(owner, length);
}

static enum definition_kind kind_of(const struct syntax_unit *unit)
{
	if (unit->is_function)
		return DEFINITION_FUNCTION;
	if (unit->is_import)
		return DEFINITION_IMPORT;
	for (uint32_t i = 0; unit->is_named && i < unit->nodes->size; i++)
		if (unit->nodes[i].roles & ROLE(MEMBERS))
			return DEFINITION_CLASS;
	return DEFINITION_VALUE;
}

static uint32_t add_title(struct index_builder *builder, const char *title)
{
	size_t offset = builder->titles.length;

	buffer_add(&builder->titles, title, strlen(title) + 1);
	return (uint32_t)offset;
}

static void add_definition(struct index_builder *builder, const struct syntax_units *units,
			   size_t number)
{
	const struct syntax_unit *unit = &units->items[number];
	const struct syntax_unit *around =
		unit->parent == NO_INDEX ? NULL : &units->items[unit->parent];
	struct definition definition = {
		.title = add_title(builder, unit->title),
		.parent = around ? unit->parent + 1 : 0,
		.owner = unit->is_named ? owner_in(unit->name) : 0,
		.lines = { unit->first_line, unit->last_line },
		.body_line = unit->body_count ? unit->body[0] : unit->last_line + 1,
		.kind = (uint8_t)kind_of(unit),
	};

	definition.is_local = builder->definitions.items[definition.parent].is_local ||
			      (around && around->is_function && around->is_named);
	definition.names = names_of(builder, unit, definition.kind);
	definition.mentions = start_span(builder);
	add_mentions(builder, &definition.mentions, unit);
	if (builder->may_hold_tests && definition.kind != DEFINITION_CLASS &&
	    definition.kind != DEFINITION_IMPORT)
		definition.words = words_of(builder, unit->nodes->start, unit->nodes->end);
	VEC_PUSH(builder->definitions, definition);
}

static void add_module(struct index_builder *builder, const struct syntax_units *units)
{
	const struct source_file *file = builder->file;
	struct definition module = { .title = add_title(builder, ""),
				     .parent = NO_INDEX,
				     .lines = { 1, LINE_LIMIT },
				     .body_line = 1,
				     .mentions = start_span(builder) };

	for (size_t i = 0; i < units->count; i++)
		if (units->items[i].is_import)
			add_mentions(builder, &module.mentions, &units->items[i]);
	if (!units->count)
		add_identifiers(builder, &module.mentions, 0, file->length, 0);
	if (!units->count && builder->may_hold_tests)
		module.words = words_of(builder, 0, file->length);
	VEC_PUSH(builder->definitions, module);
}

struct file_index file_index_of(const struct source_file *file, bool may_hold_tests,
				struct arena *arena)
{
	struct index_builder builder = { .file = file, .may_hold_tests = may_hold_tests };
	struct arena scratch = { 0 };
	const struct language *language = language_for(file->path, file->text, file->length);
	struct syntax_units units = syntax_units_of(language, file->text, file->length, &scratch);

	add_module(&builder, &units);
	for (size_t i = 0; i < units.count; i++)
		add_definition(&builder, &units, i);

	struct file_index index = {
		.definitions = arena_copy(arena, builder.definitions.items,
					  builder.definitions.count, sizeof *index.definitions),
		.definition_count = builder.definitions.count,
		.keys = arena_copy(arena, builder.keys.items, builder.keys.count,
				   sizeof *index.keys),
		.key_count = builder.keys.count,
	};

	if (may_hold_tests && language)
		mark_tests(&index, &builder.titles, file, language, &units, arena);
	index.titles = arena_copy(arena, builder.titles.data, builder.titles.length, 1);
	index.title_bytes = builder.titles.length;
	syntax_units_release(&units);
	arena_release(&scratch);
	free(builder.definitions.items);
	free(builder.keys.items);
	buffer_release(&builder.titles);
	lexicon_release(&builder.lexicon);
	index_map_release(&builder.taken);
	index_map_release(&builder.bound);
	return index;
}

void file_index_code(struct codec *codec, struct file_index *index)
{
	const struct file_index *counts = codec_array(codec, index, 1, sizeof *index);

	if (!counts)
		return;
	*index = *counts;
	index->definitions = codec_array(codec, index->definitions, index->definition_count,
					 sizeof *index->definitions);
	index->keys = codec_array(codec, index->keys, index->key_count, sizeof *index->keys);
	index->titles = codec_array(codec, index->titles, index->title_bytes, 1);
	index->marks = codec_array(codec, index->marks, index->mark_count, sizeof *index->marks);
	index->bases = codec_array(codec, index->bases, index->base_count, sizeof *index->bases);
}
