/* Finds the small wrong edits that a language's definition allows in a text. */
#include "config.h"

#include "grammar.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A longer number may be the largest of its type. */
enum { MOST_DIGITS = 9 };

struct mutation_finder {
	const struct syntax_node *nodes;
	const char *text;
	const struct names *conventions;
	struct arena *arena;
	VEC(struct mutation) found;
};

static char *text_of(const struct mutation_finder *finder, uint32_t index)
{
	const struct syntax_node *node = &finder->nodes[index];

	return arena_strndup(finder->arena, finder->text + node->start, node->end - node->start);
}

/* The nearest node above with one of the roles, or NO_INDEX. */
static uint32_t ancestor_with(const struct syntax_node *nodes, uint32_t index, uint64_t roles)
{
	do
		index = nodes[index].parent;
	while (index != NO_INDEX && !(nodes[index].roles & roles));
	return index;
}

static uint32_t child_with(const struct syntax_node *nodes, uint32_t index, uint64_t roles)
{
	EACH_CHILD(child, nodes, index)
	{
		if (nodes[child].roles & roles)
			return child;
	}
	return NO_INDEX;
}

static void add(struct mutation_finder *finder, uint32_t index, const char *after)
{
	const struct syntax_node *nodes = finder->nodes;
	uint32_t function = ancestor_with(nodes, index, ROLE(FUNCTION) | ROLE(LAMBDA));
	uint32_t statement = index;
	struct mutation mutation = { .start = nodes[index].start,
				     .end = nodes[index].end,
				     .line = nodes[index].first_line,
				     .after = after };

	while (statement && statement != function && !(nodes[statement].roles & ROLE(STATEMENT)) &&
	       !(nodes[nodes[statement].parent].roles & ROLE(BLOCK)))
		statement = nodes[statement].parent;
	/* What is in a function's heading, such as a default value, may run when it is loaded. */
	if (function != NO_INDEX && statement != function) {
		mutation.statement_first = nodes[statement].first_line;
		mutation.statement_last = nodes[statement].last_line;
		mutation.function_first = nodes[function].first_line;
		mutation.function_last = nodes[function].last_line;
	}
	if (strcmp(after, text_of(finder, index)) != 0)
		VEC_PUSH(finder->found, mutation);
}

/* In a form, $ stands for the node's own text and _ for a space. */
static void add_forms(struct mutation_finder *finder, uint32_t index, enum convention key)
{
	const struct names *forms = &finder->conventions[key];

	for (size_t i = 0; i < forms->count; i++) {
		struct buffer after = { 0 };

		for (const char *at = forms->items[i]; *at; at++)
			if (*at == '$')
				buffer_puts(&after, text_of(finder, index));
			else
				buffer_add(&after, *at == '_' ? " " : at, 1);
		add(finder, index, buffer_finish(&after, finder->arena));
	}
}

static void swap_token(struct mutation_finder *finder, uint32_t index)
{
	const struct names *swaps = &finder->conventions[CONVENTION_SWAPS];
	const char *token = text_of(finder, index);
	size_t length = strlen(token);

	for (size_t i = 0; i < swaps->count; i++)
		if (text_starts_with(swaps->items[i], token) && swaps->items[i][length] == ',')
			add(finder, index, swaps->items[i] + length + 1);
	/* A leading zero makes a number octal in most languages. */
	if (length <= MOST_DIGITS && strspn(token, "0123456789") == length &&
	    (*token != '0' || length == 1))
		add(finder, index, arena_format(finder->arena, "%ld", strtol(token, NULL, 10) + 1));
}

static void replace_result(struct mutation_finder *finder, uint32_t index)
{
	const struct names *values = &finder->conventions[CONVENTION_RESULT_VALUES];
	uint32_t function = ancestor_with(finder->nodes, index, ROLE(FUNCTION) | ROLE(LAMBDA));
	uint32_t type = function == NO_INDEX
				? NO_INDEX
				: child_with(finder->nodes, function, ROLE(RESULT_TYPE));

	/* From the last, so that a definition overrides the one that it includes. */
	for (size_t i = values->count; i-- > 0;) {
		const char *word = values->items[i], *value = strchr(word, '=');

		if (value && fnmatch(arena_strndup(finder->arena, word, (size_t)(value - word)),
				     type == NO_INDEX ? "" : text_of(finder, type), 0) == 0) {
			add(finder, index, value + 1);
			return;
		}
	}
}

/* Such as a statement that is nothing but a logging call. */
static bool only_reports(const struct syntax_node *node)
{
	return syntax_only_reports(node) ||
	       (node->size > 1 && node[1].size == node->size - 1 && node[1].roles & ROLE(LOGGING));
}

static bool is_swappable(const struct syntax_node *nodes, uint32_t index)
{
	const struct syntax_node *node = &nodes[index];

	if (!(node->roles & ROLE(TOKEN)))
		return false;
	if (node->roles & ROLE(NAMED))
		return node->roles & ROLE(LITERAL);
	/* Strings that are joined cannot be subtracted. */
	return nodes[node->parent].roles & ROLE(OPERATION) &&
	       !(node->roles & ROLE(TEXTUAL) &&
		 child_with(nodes, node->parent, ROLE(STRING)) != NO_INDEX);
}

struct mutations mutations_of(const char *path, const char *text, size_t length,
			      struct arena *arena)
{
	const struct language *language = language_for(path, text, length);
	struct mutations all = { 0 };
	struct syntax_node *nodes = syntax_parse(&all.problem, language, text, length);

	if (!nodes)
		return all;

	struct mutation_finder finder = { .nodes = nodes,
					  .text = text,
					  .conventions = language_conventions(language),
					  .arena = arena };

	for (uint32_t index = 1; index < nodes->size; index++) {
		const struct syntax_node *node = &nodes[index];

		if (only_reports(node) || node->roles & (ROLE(ERROR) | ROLE(IMPORT))) {
			index += node->size - 1;
			continue;
		}
		if (is_swappable(nodes, index))
			swap_token(&finder, index);
		if (node->roles & ROLE(CONDITION))
			add_forms(&finder, index, CONVENTION_NEGATION);
		if (node->roles & ROLE(DROPPABLE))
			add_forms(&finder, index, CONVENTION_NO_STATEMENT);
		/* A literal has been changed already. */
		if (node->roles & ROLE(RESULT) && !(node->roles & ROLE(LITERAL)))
			replace_result(&finder, index);
	}
	all.items = arena_copy(arena, finder.found.items, finder.found.count, sizeof *all.items);
	all.count = finder.found.count;
	free(finder.found.items);
	free(nodes);
	return all;
}
