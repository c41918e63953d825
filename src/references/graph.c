/* Builds the graph: a reference for each mention, and those that a language takes for granted. */
#include "config.h"

#include "graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Weaker references lead nowhere that a search would follow. */
static const float least_weight = 0.02F;
/* Whoever names a class or imports a module may use any member of it, unseen. */
static const float member_weight = 0.3F, operator_weight = 0.6F;
static const float setup_weight = 0.7F, import_weight = 0.3F;

struct graph_edge {
	uint32_t from, to;
	float weight;
};

struct graph_builder {
	const struct source_index *index;
	const uint32_t *node_of;
	VEC(struct graph_edge) edges;
};

static void add_edge(struct graph_builder *builder, uint32_t from, uint32_t to, float weight)
{
	if (weight >= least_weight && from != to)
		VEC_PUSH(builder->edges, (struct graph_edge){ from, to, weight });
}

/* An old definition with the title of a new one in the same file is that one. */
static const uint32_t *join_forms(const struct source_index *index, struct arena *arena)
{
	uint32_t *node_of = arena_array(arena, index->definition_count, sizeof *node_of);

	for (uint32_t definition = 0; definition < index->definition_count; definition++)
		node_of[definition] = definition;
	for (const struct indexed_file *old = index->files + index->new_count;
	     old < index->files + index->file_count; old++) {
		const struct indexed_file *new =
			old->twin == NO_INDEX ? NULL : &index->files[old->twin];
		struct index_map by_title = { 0 };

		for (uint32_t d = 0; new &&d < new->index.definition_count; d++)
			*index_map_slot(&by_title, hash_text(definition_title(&new->index, d))) =
				new->first_definition + d;
		for (uint32_t d = 0; d < old->index.definition_count; d++) {
			uint32_t same = index_map_get(&by_title,
						      hash_text(definition_title(&old->index, d)));

			if (same != NO_INDEX)
				node_of[old->first_definition + d] = same;
		}
		index_map_release(&by_title);
	}
	return node_of;
}

/* Constructors and fields come with every object. Operators such as __eq__ are never named. */
static float weight_as_member(const struct file_index *index, size_t number, size_t sibling_count)
{
	static const char *const constructors[] = { "__init__", "__new__", "__post_init__",
						    "constructor" };
	const struct definition *member = &index->definitions[number];
	const char *title = definition_title(index, number), *name = title + strcspn(title, "(");
	uint32_t key = member->names.count ? index->keys[member->names.first] : 0;
	float dilution = 1 / sqrtf(1 + (float)sibling_count / 10);

	if (member->owner && key == member->owner)
		return 1;
	for (size_t i = 0; i < COUNT_OF(constructors); i++)
		if (key == name_key(constructors[i], strlen(constructors[i])))
			return 1;
	/* A statement with no name runs when its file or class is loaded. */
	if (!member->names.count && member->kind == DEFINITION_VALUE)
		return operator_weight;
	if ((name - title > 2 && name[-1] == '_' && name[-2] == '_') || strstr(title, "operator"))
		return operator_weight;
	return member_weight * dilution;
}

static void add_members(struct graph_builder *builder, const struct indexed_file *file)
{
	const struct file_index *index = &file->index;
	const uint32_t *node_of = builder->node_of + file->first_definition;
	uint32_t *child_counts = xcalloc(index->definition_count, sizeof *child_counts);

	for (size_t d = 1; d < index->definition_count; d++)
		child_counts[index->definitions[d].parent]++;
	for (size_t d = 1; d < index->definition_count; d++) {
		const struct definition *member = &index->definitions[d];
		const struct definition *parent = &index->definitions[member->parent];
		bool is_in_function = parent->kind == DEFINITION_FUNCTION && parent->names.count;

		/* The members of a test file, or of a describe block, are other tests. */
		if (member->kind == DEFINITION_IMPORT ||
		    (file->is_test_code && !is_in_function && parent->kind != DEFINITION_CLASS))
			continue;
		add_edge(builder, node_of[member->parent], node_of[d],
			 is_in_function || parent->kind == DEFINITION_VALUE
				 ? 1
				 : weight_as_member(index, d, child_counts[member->parent]));
	}
	free(child_counts);
}

static void add_mentions(struct graph_builder *builder, struct name_resolver *resolver,
			 const struct indexed_file *file)
{
	const struct file_index *index = &file->index;

	resolver_enter_file(resolver, file);
	for (size_t d = 0; d < index->definition_count; d++) {
		struct key_span mentions = index->definitions[d].mentions;
		uint32_t node = builder->node_of[file->first_definition + d];
		/* A file's imports are loaded, not used; but without a grammar they are all we
		 * have. */
		float scale = d == 0 && index->definition_count > 1 && !file->is_test_code
				      ? import_weight
				      : 1;
		struct references found;

		resolver_enter_definition(resolver, d);
		for (size_t m = 0; m < mentions.count; m++) {
			found = resolve_mention(resolver, index->keys[mentions.first + m]);
			for (size_t i = 0; i < found.count; i++)
				add_edge(builder, node, found.items[i].node,
					 scale * found.items[i].weight);
		}
		found = resolve_overridden(resolver);
		for (size_t i = 0; i < found.count; i++)
			add_edge(builder, found.items[i].node, node, found.items[i].weight);
	}
}

static void add_tests(struct graph_builder *builder, const struct test_roots *roots)
{
	for (size_t test = 0; test < roots->bodies.row_count; test++) {
		uint32_t node = (uint32_t)(builder->index->definition_count + test);
		const uint32_t *bodies = sparse_row(&roots->bodies, test);

		for (size_t i = 0; i < sparse_row_size(&roots->bodies, test); i++)
			add_edge(builder, node, builder->node_of[bodies[i]], 1);
		for (size_t i = 0; i < sparse_row_size(&roots->setups, test); i++)
			add_edge(builder, node,
				 builder->node_of[sparse_row(&roots->setups, test)[i]],
				 setup_weight);
		if (sparse_row_size(&roots->bodies, test))
			add_edge(builder, node,
				 builder->node_of[source_index_file_of(builder->index, bodies[0])
							  ->first_definition],
				 import_weight);
	}
}

static struct reference_lists list_edges(const struct graph_builder *builder, size_t node_count,
					 bool is_reversed, struct arena *arena)
{
	uint32_t *start = arena_array(arena, node_count + 2, sizeof *start);
	struct reference *items = arena_array(arena, builder->edges.count, sizeof *items);
	const struct graph_edge *edges = builder->edges.items;

	for (size_t i = 0; i < builder->edges.count; i++)
		start[(is_reversed ? edges[i].to : edges[i].from) + 2]++;
	for (size_t node = 0; node < node_count; node++)
		start[node + 2] += start[node + 1];
	for (size_t i = 0; i < builder->edges.count; i++)
		items[start[(is_reversed ? edges[i].to : edges[i].from) + 1]++] =
			(struct reference){ is_reversed ? edges[i].from : edges[i].to,
					    edges[i].weight };
	return (struct reference_lists){ start, items };
}

const struct reference_graph *reference_graph_of(const struct source_index *index,
						 const struct test_roots *roots,
						 struct arena *arena)
{
	struct reference_graph *graph = arena_array(arena, 1, sizeof *graph);
	struct graph_builder builder = { .index = index, .node_of = join_forms(index, arena) };
	struct name_resolver *resolver = resolver_new(index, builder.node_of);

	for (size_t f = 0; f < index->file_count; f++) {
		add_members(&builder, &index->files[f]);
		add_mentions(&builder, resolver, &index->files[f]);
	}
	resolver_free(resolver);
	add_tests(&builder, roots);
	graph->definition_count = index->definition_count;
	graph->node_count = index->definition_count + roots->bodies.row_count;
	graph->node_of = builder.node_of;
	graph->uses = list_edges(&builder, graph->node_count, false, arena);
	graph->users = list_edges(&builder, graph->node_count, true, arena);
	free(builder.edges.items);
	return graph;
}

uint32_t graph_test(const struct reference_graph *graph, uint32_t node)
{
	return node < graph->definition_count ? NO_INDEX : node - (uint32_t)graph->definition_count;
}

uint32_t graph_node_of(const struct reference_graph *graph, uint32_t definition)
{
	return graph->node_of[definition];
}
