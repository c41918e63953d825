/*
 * Gathers the change features, which the strategy blend ranks by. They must come out the same for
 * PAIR_CHANGES and PAIR_WHOLE.
 */
#include "config.h"

#include "load.h"

#include <string.h>

/* A test is edited if a changed unit is its body, or lies within it. */
static void find_edited(struct change_features *features, struct load *load)
{
	const struct churn *churn = load->pair->churn;
	size_t test_count = load->pair->suite.count;
	bool *edited = arena_array(load->arena, test_count, sizeof *edited);
	bool *in_body = arena_array(load->arena, churn->edit_count, sizeof *in_body);
	struct sparse_matrix body_tests = sparse_transpose(&load->roots.bodies, &load->scratch);

	for (const struct churn_unit *unit = churn->units; unit < churn->units + churn->unit_count;
	     unit++) {
		uint32_t definition = definition_of_unit(load, unit);
		const struct indexed_file *file =
			definition == NO_INDEX ? NULL
					       : source_index_file_of(&load->index, definition);

		for (uint32_t at = file ? definition - file->first_definition : NO_INDEX;
		     at != NO_INDEX; at = file->index.definitions[at].parent) {
			uint32_t body = graph_node_of(load->graph, file->first_definition + at);

			for (size_t i = 0; i < sparse_row_size(&body_tests, body); i++)
				edited[sparse_row(&body_tests, body)[i]] |=
					unit->status == UNIT_CHANGED;
			if (sparse_row_size(&body_tests, body))
				memset(in_body + unit->first_edit, true, unit->edit_count);
		}
	}
	features->edited = edited;
	features->in_test_body = in_body;
}

static const uint32_t *find_families(struct load *load)
{
	const struct suite *suite = &load->pair->suite;
	uint32_t *family = arena_array(load->arena, suite->count, sizeof *family);
	struct index_map first = { 0 };

	for (uint32_t test = 0; test < suite->count; test++) {
		const char *name = suite->names[test];
		size_t length = test_name_base_length(name);
		uint32_t *head = index_map_slot(&first, hash_bytes(name, length, 0));

		family[test] = *head = MIN(*head, test);
	}
	index_map_release(&first);
	return family;
}

void load_change_features(struct load *load)
{
	struct pair *pair = load->pair;
	struct change_features *features = arena_array(load->arena, 1, sizeof *features);
	uint32_t *body_count = arena_array(load->arena, pair->suite.count, sizeof *body_count);

	for (size_t test = 0; test < pair->suite.count; test++)
		body_count[test] = (uint32_t)sparse_row_size(&load->roots.bodies, test);
	features->body_count = body_count;
	features->lines = pair->suite.lines;
	features->family = find_families(load);
	load_shared_words(features, load);
	load_edit_links(features, load);
	find_edited(features, load);
	pair->features = features;
}
