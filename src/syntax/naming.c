/* Gives units the names that a person would know them by. */
#include "config.h"

#include "grammar.h"

#include <stdlib.h>
#include <string.h>

enum { EXCERPT_LIMIT_BYTES = 60 };

struct unit_namer {
	const struct syntax_node *nodes;
	const char *text, *separator;
	struct arena *arena;
};

char *syntax_excerpt(const char *text, size_t start, size_t end, struct arena *arena)
{
	char line[EXCERPT_LIMIT_BYTES + 1];
	size_t length = 0, at = start;

	for (; at < end && length < EXCERPT_LIMIT_BYTES; at++) {
		if ((unsigned char)text[at] > ' ')
			line[length++] = text[at];
		else if (length && line[length - 1] != ' ' && line[length - 1] != '(')
			line[length++] = ' ';
	}
	if (at < end) {
		/* Cut between characters. */
		length -= 3;
		while (length && (line[length] & 0xc0) == 0x80)
			length--;
		return arena_format(arena, "%.*s...", (int)length, line);
	}
	return arena_strndup(arena, line, length - (length && line[length - 1] == ' '));
}

static const char *node_text(const struct unit_namer *namer, uint32_t index)
{
	const struct syntax_node *node = &namer->nodes[index];

	return syntax_excerpt(namer->text, node->start, node->end, namer->arena);
}

static uint32_t child_with(const struct syntax_node *nodes, uint32_t index, uint64_t roles)
{
	EACH_CHILD(child, nodes, index)
	if (nodes[child].roles & roles)
		return child;
	return NO_INDEX;
}

/* The first node with a role at or below another, outside its blocks. */
static uint32_t descendant_with(const struct syntax_node *nodes, uint32_t index, uint64_t roles)
{
	for (uint32_t at = index; at < index + nodes[index].size;) {
		if (nodes[at].roles & roles)
			return at;
		at += nodes[at].roles & ROLE(BLOCK) ? nodes[at].size : 1;
	}
	return NO_INDEX;
}

/* The node that names a declaration or function, or NO_INDEX. */
static uint32_t name_node(const struct syntax_node *nodes, uint32_t index)
{
	uint32_t found = NO_INDEX;

	while ((index = child_with(nodes, index, ROLE(NAME))) != NO_INDEX)
		found = index;
	/* A chain that ends in something with a body, such as an unnamed class, names nothing. */
	if (found != NO_INDEX && descendant_with(nodes, found, ROLE(BLOCK)) != NO_INDEX)
		return NO_INDEX;
	return found;
}

bool syntax_is_definition(const struct syntax_node *nodes, uint32_t index)
{
	const uint64_t wanted = ROLE(NAME) | ROLE(TOKEN);

	return (nodes[index].roles & (wanted | ROLE(LOCAL) | ROLE(STRING))) == wanted;
}

static uint32_t unit_name_node(const struct syntax_node *nodes, const struct unit_place *place)
{
	uint32_t function = place->function;

	if (function == NO_INDEX)
		return nodes[place->root].roles & ROLE(IMPORT) ? NO_INDEX
							       : name_node(nodes, place->root);
	if (function != place->root && nodes[nodes[function].parent].roles & ROLE(BINDER))
		return name_node(nodes, nodes[function].parent);
	return name_node(nodes, function);
}

/* A name, with the type that a method or an implementation belongs to. */
static const char *own_name(const struct unit_namer *namer, uint32_t root, uint32_t name)
{
	const struct syntax_node *nodes = namer->nodes;
	uint32_t receiver = child_with(nodes, root, ROLE(RECEIVER));
	uint32_t trait = child_with(nodes, root, ROLE(TRAIT));

	if (receiver != NO_INDEX)
		receiver = descendant_with(nodes, receiver, ROLE(TYPE));
	if (receiver != NO_INDEX)
		return arena_format(namer->arena, "%s%s%s", node_text(namer, receiver),
				    namer->separator, node_text(namer, name));
	if (trait != NO_INDEX)
		return arena_format(namer->arena, "<%s as %s>", node_text(namer, name),
				    node_text(namer, trait));
	return node_text(namer, name);
}

/*
 * Names an unnamed unit: a callback by the string passed before it, as in it("adds", ...), and
 * other code by its first line.
 */
static const char *description(const struct unit_namer *namer, const struct unit_place *place)
{
	const struct syntax_node *root = &namer->nodes[place->root];

	if (place->function != NO_INDEX) {
		uint32_t first = root->parent + 1;

		if (syntax_weight(&namer->nodes[first]) != WEIGHT_STRING)
			return "<anonymous>";
		return arena_format(namer->arena, "<%s>", node_text(namer, first));
	}

	size_t end = root->start;

	while (end < root->end && end - root->start < 4 * (size_t)EXCERPT_LIMIT_BYTES &&
	       namer->text[end] != '\n')
		end++;
	while (end > root->start + 1 && strchr(" \r{(:;", namer->text[end - 1]))
		end--;
	return syntax_excerpt(namer->text, root->start, end, namer->arena);
}

static uint32_t parameters_node(const struct syntax_node *nodes, const struct unit_place *place)
{
	if (place->function == NO_INDEX)
		return NO_INDEX;
	return descendant_with(nodes, place->function, ROLE(PARAMETERS));
}

static uint64_t title_key(const struct syntax_unit *unit)
{
	return hash_bytes(unit->title, strlen(unit->title), unit->is_function);
}

static uint32_t count_title(struct index_map *counts, const struct syntax_unit *unit)
{
	uint32_t *count = index_map_slot(counts, title_key(unit));

	return *count = *count == NO_INDEX ? 1 : *count + 1;
}

/* Makes titles unique: units of one name get their parameters, and if need be a number. */
static void tell_apart(struct syntax_units *units, const struct unit_place *places,
		       const struct unit_namer *namer)
{
	struct index_map by_name = { 0 }, by_title = { 0 };

	for (size_t i = 0; i < units->count; i++)
		count_title(&by_name, &units->items[i]);
	for (size_t i = 0; i < units->count; i++) {
		struct syntax_unit *unit = &units->items[i];
		uint32_t parameters = parameters_node(namer->nodes, &places[i]);

		if (parameters != NO_INDEX)
			unit->parameters_hash = namer->nodes[parameters].hash;
		if (index_map_get(&by_name, title_key(unit)) == 1)
			continue;
		if (parameters != NO_INDEX && unit->is_named)
			unit->title = arena_format(namer->arena, "%s%s", unit->name,
						   node_text(namer, parameters));

		uint32_t number = count_title(&by_title, unit);

		if (number > 1)
			unit->title = arena_format(namer->arena, "%s #%u", unit->title, number);
	}
	index_map_release(&by_name);
	index_map_release(&by_title);
}

void name_units(struct syntax_units *units, const struct unit_place *places,
		const struct syntax_node *nodes, const char *text, const char *separator,
		struct arena *arena)
{
	const struct unit_namer namer = { nodes, text, separator, arena };
	/* What each unit puts before the names inside it. */
	const char **scopes = xcalloc(units->count, sizeof *scopes);

	units->items->name = units->items->title = "<top level>";
	for (size_t i = 1; i < units->count; i++) {
		struct syntax_unit *unit = &units->items[i];
		const char *scope = scopes[places[i].parent];
		uint32_t name = unit_name_node(nodes, &places[i]);

		unit->is_named = name != NO_INDEX;
		if (unit->is_named) {
			unit->name = own_name(&namer, places[i].root, name);
			unit->name_label = nodes[name + nodes[name].size - 1].label;
		} else {
			unit->name = description(&namer, &places[i]);
		}
		if (scope)
			unit->name = arena_format(arena, "%s%s%s", scope, separator, unit->name);
		unit->title = unit->name;
		scopes[i] = unit->is_named ? unit->name : scope;
	}
	tell_apart(units, places, &namer);
	free((void *)scopes);
}
