/* Cuts a file's tree into functions and declarations. */
#include "config.h"

#include "grammar.h"

#include <stdlib.h>

/* Deeper units stay part of the one around them, which bounds the length of names. */
enum { UNIT_DEPTH_LIMIT = 32 };

struct unit_splitter {
	const struct syntax_node *nodes;
	VEC(struct unit_place) places;
	uint32_t *place_at; /* by node: the place that begins there, or 0 */
	VEC(uint32_t) lines;
	VEC(struct syntax_node) copy;
	uint32_t *copied_to;
};

/* The function that a node is, binds or wraps; NO_INDEX if there is none, or more than one name. */
static uint32_t wrapped_function(const struct syntax_node *nodes, uint32_t index)
{
	for (int depth = 0; depth < UNIT_DEPTH_LIMIT; depth++) {
		uint64_t roles = nodes[index].roles;
		uint32_t last = NO_INDEX;

		if (roles & ROLE(FUNCTION))
			return index;
		if (!(roles & (ROLE(WRAPPER) | ROLE(BINDER))))
			break;
		EACH_CHILD(child, nodes, index)
		{
			if (last != NO_INDEX && nodes[last].roles & ROLE(BINDER))
				return NO_INDEX;
			last = child;
		}
		if (last == NO_INDEX)
			break;
		if (roles & ROLE(BINDER) && nodes[last].roles & ROLE(LAMBDA))
			return last;
		index = last;
	}
	return NO_INDEX;
}

/* A callback outside every named function has no other unit to be counted with. */
static bool is_free_lambda(const struct syntax_node *nodes, uint32_t index,
			   const struct unit_place *around)
{
	if (!(nodes[index].roles & ROLE(LAMBDA)) || around->in_named_function)
		return false;
	EACH_CHILD(child, nodes, index)
	if (nodes[child].roles & ROLE(BLOCK))
		return true;
	return false;
}

static bool is_member(const struct syntax_node *nodes, uint32_t index)
{
	uint64_t roles = nodes[index].roles, around = nodes[nodes[index].parent].roles;

	if (!(roles & ROLE(NAMED)) || roles & ROLE(HEADER))
		return false;
	/* Within a syntax error, only a top-level node of some size counts as a unit. */
	return around & ROLE(ERROR) ? nodes[index].size > 3 && !nodes[index].parent
				    : around & ROLE(MEMBERS);
}

/* If the node root starts a unit, adds its place within the place open, and returns true. */
static bool try_place(struct unit_splitter *splitter, uint32_t begin, uint32_t root, uint32_t open)
{
	const struct syntax_node *nodes = splitter->nodes;
	const struct unit_place *around = &splitter->places.items[open];
	bool member = !around->in_function && is_member(nodes, root);
	bool taken = around->function != NO_INDEX && root <= around->function;

	if (taken || around->depth == UNIT_DEPTH_LIMIT)
		return false;

	uint32_t function = wrapped_function(nodes, root);
	bool named = function != NO_INDEX;

	if (!named && is_free_lambda(nodes, root, around))
		function = root;
	if (function == NO_INDEX && !member)
		return false;

	struct unit_place place = {
		.begin = begin,
		.end = root + nodes[root].size,
		.root = root,
		.function = function,
		.parent = open,
		.depth = around->depth + 1,
		.in_function = around->in_function || function != NO_INDEX,
		.in_named_function = around->in_named_function || named,
		.leaves_stub = !member,
	};

	splitter->place_at[begin] = (uint32_t)splitter->places.count;
	VEC_PUSH(splitter->places, place);
	return true;
}

/* The first place is the file itself, and keeps what belongs to no unit. */
static void find_places(struct unit_splitter *splitter)
{
	const struct syntax_node *nodes = splitter->nodes;
	uint32_t open = 0;

	VEC_PUSH(splitter->places, (struct unit_place){ .begin = 1,
							.end = nodes->size,
							.function = NO_INDEX,
							.parent = NO_INDEX });
	for (uint32_t at = 1; at < nodes->size; at++) {
		uint32_t begin = at, parent = nodes[at].parent;

		while (at >= splitter->places.items[open].end)
			open = splitter->places.items[open].parent;
		while (nodes[at].roles & ROLE(PREFIX) &&
		       at + nodes[at].size < parent + nodes[parent].size)
			at += nodes[at].size;
		if (try_place(splitter, begin, at, open))
			open = (uint32_t)splitter->places.count - 1;
	}
}

static void copy_node(struct unit_splitter *splitter, struct syntax_node node, uint32_t index,
		      const struct unit_place *place)
{
	node.parent = node.parent < place->begin ? 0 : splitter->copied_to[node.parent];
	splitter->copied_to[index] = (uint32_t)splitter->copy.count;
	VEC_PUSH(splitter->copy, node);
}

/* Where a function is defined within other code, that code keeps a token in its place. */
static struct syntax_node stub_for(const struct syntax_node *root, const struct syntax_unit *unit)
{
	struct syntax_node stub = *root;

	stub.label = unit->name_label;
	stub.roles = (root->roles & ROLE(STATEMENT)) | ROLE(TOKEN) | ROLE(NAMED) | ROLE(FUNCTION);
	stub.last_line = stub.first_line;
	stub.end = stub.start;
	stub.faint = 0;
	return stub;
}

static void copy_tree(struct unit_splitter *splitter, struct syntax_unit *units, uint32_t index)
{
	const struct unit_place *place = &splitter->places.items[index];
	const struct syntax_node *nodes = splitter->nodes;
	struct syntax_unit *unit = &units[index];
	uint32_t faint = 0;

	splitter->copy.count = 0;
	VEC_PUSH(splitter->copy,
		 (struct syntax_node){ .parent = NO_INDEX,
				       .start = nodes[index ? place->begin : 0].start,
				       .end = nodes[place->root].end,
				       .first_line = unit->first_line,
				       .last_line = unit->last_line });
	for (uint32_t at = place->begin; at < place->end;) {
		uint32_t inner = splitter->place_at[at];

		if (inner > index) {
			const struct unit_place *cut = &splitter->places.items[inner];

			if (cut->leaves_stub)
				copy_node(splitter, stub_for(&nodes[cut->root], &units[inner]), at,
					  place);
			at = cut->end;
		} else {
			faint = faint * 31 + nodes[at].faint;
			copy_node(splitter, nodes[at], at, place);
			at++;
		}
	}
	unit->nodes = xreallocarray(NULL, splitter->copy.count, sizeof *unit->nodes);
	for (size_t i = 0; i < splitter->copy.count; i++)
		unit->nodes[i] = splitter->copy.items[i];
	syntax_seal(unit->nodes, splitter->copy.count);
	unit->hash = hash_combine(unit->nodes->hash, faint);
}

/*
 * The first line that only a test of the unit runs. In a language such as Python, loading a file
 * runs each function's heading and all of each declaration, so those lines are skipped.
 */
static uint32_t first_body_line(const struct syntax_node *nodes, const struct unit_place *place)
{
	const struct syntax_node *root = &nodes[place->root];

	if (place->function == NO_INDEX) {
		uint64_t roles = root->roles | (place->root ? nodes[root->parent].roles : 0);

		return roles & ROLE(LOADED) ? root->last_line + 1 : root->first_line;
	}
	if (!(nodes->roles & ROLE(LOADED)))
		return root->first_line;
	for (uint32_t at = place->function + 1; at < place->end; at++)
		if (nodes[nodes[at].parent].roles & ROLE(BLOCK) ||
		    (nodes[at].roles & (ROLE(STATEMENT) | ROLE(BLOCK))) == ROLE(STATEMENT))
			return nodes[at].first_line;
	return root->last_line;
}

static void list_body(struct unit_splitter *splitter, struct syntax_unit *units, uint32_t index,
		      struct arena *arena)
{
	const struct unit_place *place = &splitter->places.items[index];
	uint32_t line = first_body_line(splitter->nodes, place);

	splitter->lines.count = 0;
	for (uint32_t at = place->begin; at < place->end;) {
		uint32_t inner = splitter->place_at[at++];

		if (inner <= index)
			continue;

		const struct unit_place *cut = &splitter->places.items[inner];
		uint32_t stop = units[inner].first_line;

		if (cut->leaves_stub)
			stop = MAX(stop + 1, first_body_line(splitter->nodes, cut));
		for (; line < stop; line++)
			VEC_PUSH(splitter->lines, line);
		line = MAX(line, units[inner].last_line + 1);
		at = cut->end;
	}
	for (; line <= units[index].last_line; line++)
		VEC_PUSH(splitter->lines, line);
	units[index].body =
		arena_copy(arena, splitter->lines.items, splitter->lines.count, sizeof line);
	units[index].body_count = splitter->lines.count;
}

static bool is_ordered(const struct syntax_node *nodes, const struct unit_place *place)
{
	uint64_t roles = nodes[place->root].roles;

	if (!(roles & ROLE(IMPORT)))
		return roles & ROLE(ORDERED) && place->function == NO_INDEX;
	for (uint32_t at = place->root; at < place->end; at++)
		roles |= nodes[at].roles;
	return (roles & (ROLE(ORDERED) | ROLE(IMPORTED))) == ROLE(ORDERED);
}

/* Drops the file's own unit unless stray tokens were left in it. */
static void drop_empty_top(struct syntax_units *units)
{
	bool empty = units->items->nodes->size == 1;

	for (size_t i = 1; i < units->count; i++) {
		uint32_t *parent = &units->items[i].parent;

		*parent = *parent ? *parent - empty : NO_INDEX;
	}
	if (empty) {
		free(units->items->nodes);
		units->items++;
		units->count--;
	}
}

struct syntax_units syntax_units_of(const struct language *language, const char *text,
				    size_t length, struct arena *arena)
{
	struct syntax_units units = { 0 };
	struct syntax_node *nodes = syntax_parse(&units.problem, language, text, length);

	if (!nodes)
		return units;

	struct unit_splitter splitter = {
		.nodes = nodes,
		.place_at = xcalloc(nodes->size, sizeof *splitter.place_at),
		.copied_to = xcalloc(nodes->size, sizeof *splitter.copied_to)
	};

	find_places(&splitter);
	units.count = splitter.places.count;
	units.items = arena_array(arena, units.count, sizeof *units.items);
	for (size_t i = 0; i < units.count; i++) {
		const struct unit_place *place = &splitter.places.items[i];
		uint64_t roles = nodes[place->root].roles;

		units.items[i] = (struct syntax_unit){
			.is_function = place->function != NO_INDEX,
			.is_import = roles & ROLE(IMPORT),
			.is_ordered = is_ordered(nodes, place),
			.parent = place->parent,
			.first_line = nodes[i ? place->begin : 0].first_line,
			.last_line = nodes[place->root].last_line,
		};
	}
	name_units(&units, splitter.places.items, nodes, text,
		   language_grammar(language)->separator, arena);
	for (uint32_t i = 0; i < units.count; i++) {
		copy_tree(&splitter, units.items, i);
		list_body(&splitter, units.items, i, arena);
	}
	drop_empty_top(&units);
	free(splitter.places.items);
	free(splitter.place_at);
	free(splitter.lines.items);
	free(splitter.copy.items);
	free(splitter.copied_to);
	free(nodes);
	return units;
}

void syntax_units_release(struct syntax_units *units)
{
	for (size_t i = 0; i < units->count; i++)
		free(units->items[i].nodes);
	units->count = 0;
}
