/* The graph of references, as the code that builds it and the code that searches it share it. */
#ifndef SOONER_REFERENCES_GRAPH_H
#define SOONER_REFERENCES_GRAPH_H

#include "sooner/references.h"

struct reference {
	uint32_t node;
	float weight; /* about the chance that running one end runs or reads the other */
};

/* Node n has the references from items[start[n]] up to items[start[n + 1]]. */
struct reference_lists {
	const uint32_t *start;
	const struct reference *items;
};

struct reference_graph {
	size_t definition_count, node_count;
	const uint32_t *node_of; /* by definition */
	struct reference_lists uses, users;
};

/* Finding the definitions that a name may stand for: resolve.c. */

struct name_resolver;

/* node_of says which old definitions have a new form, and so are no candidates themselves. */
struct name_resolver *resolver_new(const struct source_index *index, const uint32_t *node_of);
void resolver_free(struct name_resolver *resolver);
/* To be called before the mentions of each file, and then of each of its definitions. */
void resolver_enter_file(struct name_resolver *resolver, const struct indexed_file *file);
void resolver_enter_definition(struct name_resolver *resolver, size_t definition);

struct references {
	const struct reference *items;
	size_t count;
};

/* Both results are valid until the next call. */
struct references resolve_mention(struct name_resolver *resolver, uint32_t key);
/* The methods that the present definition overrides, each weighted for the way from it to this. */
struct references resolve_overridden(struct name_resolver *resolver);

#endif
