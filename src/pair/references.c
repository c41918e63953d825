/* Follows the references in the source from each changed unit back to the tests. */
#include "config.h"

#include "load.h"

#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

/* Chains too weak to count as reach still tell tests apart. */
static const float least_strength = 0.004F;

/* All searches of a pair share a number of steps, so that a huge change stays quick. */
enum { SEARCH_STEPS = 2000000, LEAST_STEPS = 500 };

int load_index(struct load *load, struct error *err)
{
	if (load->index.files)
		return 0;
	if (load_old_files(load, err) < 0)
		return -1;
	if (source_index_load(&load->index, load->repo, workspace_cache(load->workspace),
			      &load->old_files, &load->changes, load->settings, &load->scratch,
			      load->progress, err) < 0)
		return -1;
	return written_tests_load(&load->written, &load->index, load->repo, &load->old_files,
				  &load->changes, &load->scratch, err);
}

/* References lead to tests through their code, or to the functions that use a declaration. */
static bool needs_references(const struct load *load)
{
	const struct pair *pair = load->pair;

	if (pair->depth == PAIR_CHURN)
		return false;
	for (size_t i = 0; i < pair->churn->unit_count; i++)
		if (pair->churn->units[i].define_count)
			return true;
	if (!pair->suite.count)
		return false;
	for (size_t i = 0; i < load->old_files.count; i++)
		if (path_is_test_code(load->old_files.items[i].path, load->settings) ||
		    path_may_have_inline_tests(load->old_files.items[i].path))
			return true;
	return load->index.files != NULL;
}

uint32_t definition_of_unit(const struct load *load, const struct churn_unit *unit)
{
	const struct churn *churn = load->pair->churn;
	bool is_old = unit->status != UNIT_ADDED;
	const struct indexed_file *file =
		source_index_find(&load->index, churn_unit_path(churn, unit), is_old);

	return file ? indexed_file_definition_at(file,
						 (is_old ? unit->old_lines : unit->new_lines).first)
		    : NO_INDEX;
}

bool is_only_file_of_test(const struct load *load, uint32_t test, uint32_t definition)
{
	if (source_index_file_of(&load->index, definition)->first_definition != definition)
		return false;
	for (size_t i = 0; i < sparse_row_size(&load->roots.bodies, test); i++)
		if (graph_node_of(load->graph, sparse_row(&load->roots.bodies, test)[i]) ==
		    definition)
			return false;
	return true;
}

struct chain_builder {
	struct load *load;
	struct graph_search search;
	VEC(struct chain_link) links;
	VEC(struct referring_test) cells;
	struct sparse_builder tests;
	VEC(uint32_t) link_of; /* beside the search's results */
	const char **titles;   /* by definition, in the pair's arena */
};

static const char *title_of(struct chain_builder *builder, uint32_t definition)
{
	const struct indexed_file *file = source_index_file_of(&builder->load->index, definition);

	if (!builder->titles[definition])
		builder->titles[definition] = arena_strdup(
			builder->load->arena,
			definition == file->first_definition
				? path_basename(file->ref.path)
				: definition_title(&file->index,
						   definition - file->first_definition));
	return builder->titles[definition];
}

/* Keeps the chain from an entry of the search to the changed unit, and returns its first link. */
static uint32_t keep_chain(struct chain_builder *builder, uint32_t entry)
{
	const struct reached *reached = builder->search.reached.items;
	uint32_t *link_of = builder->link_of.items;

	for (uint32_t at = entry; at != NO_INDEX && link_of[at] == NO_INDEX;
	     at = reached[at].from) {
		uint32_t next = reached[at].from;

		link_of[at] = (uint32_t)builder->links.count;
		VEC_PUSH(builder->links,
			 (struct chain_link){ title_of(builder, reached[at].node),
					      next == NO_INDEX		  ? NO_INDEX
					      : link_of[next] == NO_INDEX ? link_of[at] + 1
									  : link_of[next] });
	}
	return link_of[entry];
}

static void add_tests_of_search(struct chain_builder *builder, uint32_t unit)
{
	const struct graph_search *search = &builder->search;

	VEC_RESERVE(builder->link_of, search->reached.count);
	memset(builder->link_of.items, 0xff, search->reached.count * sizeof(uint32_t));
	for (size_t i = 0; i < search->reached.count; i++) {
		struct reached reached = search->reached.items[i];
		uint32_t test = graph_test(search->graph, reached.node);

		if (test == NO_INDEX)
			continue;
		sparse_add(&builder->tests, unit, test);
		VEC_PUSH(builder->cells,
			 (struct referring_test){
				 reached.strength, keep_chain(builder, reached.from),
				 is_only_file_of_test(builder->load, test,
						      search->reached.items[reached.from].node) });
	}
}

static int search_units(struct chain_builder *builder, struct error *err)
{
	struct load *load = builder->load;
	const struct churn *churn = load->pair->churn;

	for (uint32_t unit = 0; load->graph && unit < churn->unit_count; unit++) {
		uint32_t definition = definition_of_unit(load, &churn->units[unit]);

		if (progress_step(load->progress, "following references", unit, churn->unit_count,
				  err) < 0)
			return -1;
		if (definition == NO_INDEX)
			continue;
		graph_search_users(&builder->search, definition, least_strength,
				   MAX(SEARCH_STEPS / churn->unit_count, LEAST_STEPS));
		add_tests_of_search(builder, unit);
	}
	return 0;
}

int load_references(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct arena *scratch = &load->scratch;

	if (load_old_files(load, err) < 0 || (needs_references(load) && load_index(load, err) < 0))
		return -1;
	load->roots = test_roots_of(&load->index, &load->written, pair->suite.names,
				    pair->suite.count, scratch);
	if (load->index.files)
		load->graph = reference_graph_of(&load->index, &load->roots, scratch);

	struct chain_builder builder = {
		.load = load,
		.search.graph = load->graph,
		.titles =
			arena_array(scratch, load->index.definition_count, sizeof *builder.titles),
	};
	int rc = search_units(&builder, err);

	pair->references = (struct pair_references){
		.unit_tests = sparse_finish(&builder.tests, pair->churn->unit_count,
					    pair->suite.count, load->arena),
		.cells = arena_copy(load->arena, builder.cells.items, builder.cells.count,
				    sizeof *builder.cells.items),
		.links = arena_copy(load->arena, builder.links.items, builder.links.count,
				    sizeof *builder.links.items),
	};
	graph_search_release(&builder.search);
	free(builder.links.items);
	free(builder.cells.items);
	free(builder.link_of.items);
	return rc;
}

void chain_describe(struct buffer *out, const struct pair_references *references, size_t cell,
		    const char *arrow)
{
	const char *between = "";

	for (uint32_t link = references->cells[cell].chain; link != NO_INDEX;
	     link = references->links[link].next) {
		buffer_printf(out, "%s%s", between, references->links[link].title);
		between = arrow;
	}
}
