/*
 * Gathers the change features, which the strategy blend ranks by. They must come out the same for
 * PAIR_CHANGES and PAIR_WHOLE.
 */
#include "config.h"

#include "load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For each unit, the tests that run a line which mentions it. */
static struct sparse_matrix tests_by_mention(struct load *load)
{
	const struct pair *pair = load->pair;
	uint32_t *credited = arena_array(&load->scratch, pair->suite.count, sizeof *credited);
	struct sparse_builder tests = { 0 };

	for (size_t i = 0; i < pair->mention_count; i++) {
		uint32_t unit = pair->mentions[i].unit;

		for (size_t t = 0; t < sparse_row_size(&pair->mention_tests, i); t++) {
			uint32_t test = sparse_row(&pair->mention_tests, i)[t];

			if (credited[test] != unit + 1)
				sparse_add(&tests, unit, test);
			credited[test] = unit + 1;
		}
	}
	return sparse_finish(&tests, pair->churn->unit_count, pair->suite.count, &load->scratch);
}

static void link_edits(struct change_features *features, struct load *load)
{
	const struct pair *pair = load->pair;
	const struct churn *churn = pair->churn;
	struct sparse_matrix mentioning = tests_by_mention(load);
	bool *by_mention = arena_array(load->arena, churn->edit_count, sizeof *by_mention);
	struct sparse_builder tests = { 0 };

	for (uint32_t edit = 0; edit < churn->edit_count; edit++) {
		by_mention[edit] = sparse_row_size(&pair->edit_tests, edit) == 0;

		const struct sparse_matrix *from =
			by_mention[edit] ? &mentioning : &pair->edit_tests;
		size_t row = by_mention[edit] ? churn->edits[edit].unit : edit;

		for (size_t i = 0; i < sparse_row_size(from, row); i++)
			sparse_add(&tests, edit, sparse_row(from, row)[i]);
	}
	features->edit_tests =
		sparse_finish(&tests, churn->edit_count, pair->suite.count, load->arena);
	features->by_mention = by_mention;
}

/* Adds an edit's words to the sums of the tests that have them, or with clear sets those to 0. */
static void spread_words(float *sums, const struct change_features *features, size_t edit,
			 bool clear)
{
	for (size_t cell = features->edit_words.start[edit];
	     cell < features->edit_words.start[edit + 1]; cell++) {
		uint32_t word = features->edit_words.items[cell];
		const uint32_t *tests = sparse_row(&features->word_tests, word);
		size_t count = sparse_row_size(&features->word_tests, word);
		float rarity = features->centrality[cell] / sqrtf((float)count);

		for (size_t i = 0; i < count; i++)
			sums[tests[i]] = clear ? 0 : sums[tests[i]] + rarity;
	}
}

static void find_likeness(struct change_features *features, struct load *load)
{
	const struct sparse_matrix *reach = &features->edit_tests;
	float *likeness =
		arena_array(load->arena, reach->start[reach->row_count], sizeof *likeness);
	float *sums = arena_array(&load->scratch, load->pair->suite.count, sizeof *sums);

	for (size_t edit = 0; edit < reach->row_count; edit++) {
		if (sparse_row_size(reach, edit) == 0)
			continue;
		spread_words(sums, features, edit, false);
		for (size_t cell = reach->start[edit]; cell < reach->start[edit + 1]; cell++)
			likeness[cell] = sums[reach->items[cell]];
		spread_words(sums, features, edit, true);
	}
	features->likeness = likeness;
}

/* Marks the unit's edits that are in the body, and returns whether there is one. */
static bool mark_edits(bool *in_body, const struct churn *churn, const struct churn_unit *unit,
		       struct line_span body)
{
	bool any = false;

	for (size_t i = unit->first_edit; i < unit->first_edit + unit->edit_count; i++) {
		const struct churn_edit *edit = &churn->edits[i];
		uint32_t line = edit->old_lines.first ? edit->old_lines.first
				: edit->probe_count   ? edit->probes[0]
						      : unit->old_lines.first;

		if (line >= body.first && line <= body.last)
			any = in_body[i] = true;
	}
	return any;
}

static void find_edited(struct change_features *features, struct load *load,
			const struct test_body *bodies)
{
	const struct churn *churn = load->pair->churn;
	bool *edited = arena_array(load->arena, load->pair->suite.count, sizeof *edited);
	bool *in_body = arena_array(load->arena, churn->edit_count, sizeof *in_body);
	struct sparse_builder changed = { 0 };
	struct names paths = { 0 };

	for (uint32_t i = 0; i < churn->unit_count; i++)
		if (churn->units[i].status == UNIT_CHANGED)
			sparse_add(&changed,
				   names_add(&paths, churn_unit_path(churn, &churn->units[i])), i);

	struct sparse_matrix units =
		sparse_finish(&changed, paths.count, churn->unit_count, &load->scratch);

	for (size_t test = 0; test < load->pair->suite.count; test++) {
		uint32_t file =
			bodies[test].path ? names_find(&paths, bodies[test].path) : NO_INDEX;

		for (size_t i = 0; file != NO_INDEX && i < sparse_row_size(&units, file); i++)
			edited[test] |= mark_edits(in_body, churn,
						   &churn->units[sparse_row(&units, file)[i]],
						   bodies[test].lines);
	}
	names_release(&paths);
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

int load_change_features(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct change_features *features = arena_array(load->arena, 1, sizeof *features);
	struct test_body *bodies = arena_array(&load->scratch, pair->suite.count, sizeof *bodies);

	if (pair->suite.count && pair->churn->edit_count && load_test_bodies(bodies, load, err) < 0)
		return -1;
	if (load_shared_words(features, load, bodies, err) < 0)
		return -1;
	link_edits(features, load);
	find_likeness(features, load);
	features->lines = pair->suite.lines;
	features->family = find_families(load);
	find_edited(features, load, bodies);
	pair->features = features;
	return 0;
}
