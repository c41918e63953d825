/*
 * Gathers the change features, which the strategy blend ranks by. They must come out the same for
 * PAIR_CHANGES and PAIR_WHOLE.
 */
#include "config.h"

#include "load.h"

#include <ctype.h>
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

/* A test is edited if a changed unit is its body, or lies within it. */
static void find_edited(struct change_features *features, struct load *load)
{
	const struct churn *churn = load->pair->churn;
	size_t test_count = load->pair->suite.count;
	bool *edited = arena_array(load->arena, test_count, sizeof *edited);
	bool *in_file = arena_array(load->arena, test_count, sizeof *in_file);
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
	for (size_t test = 0; test < test_count; test++)
		if (sparse_row_size(&load->roots.bodies, test))
			in_file[test] = source_index_file_of(&load->index,
							     *sparse_row(&load->roots.bodies, test))
						->twin != NO_INDEX;
	features->edited = edited;
	features->is_in_edited_file = in_file;
	features->in_test_body = in_body;
}

/* What a file is about: its stem in lower case, without "test", "spec" and underscores. */
static uint64_t subject_of(const char *path)
{
	static const char *const marks[] = { "testcase", "unittest", "tests",
					     "test",	 "spec",     "steps" };
	const char *name = path_basename(path);
	char subject[256];
	size_t length = 0, start = 0;

	for (; *name && *name != '.' && length < sizeof subject - 1; name++)
		if (*name != '_' && *name != '-')
			subject[length++] = (char)tolower((unsigned char)*name);
	subject[length] = '\0';
	for (size_t i = 0; i < COUNT_OF(marks) && !start && !subject[length]; i++) {
		if (length > strlen(marks[i]) && text_ends_with(subject, marks[i]))
			length -= strlen(marks[i]);
		else if (i > 2 && length > strlen(marks[i]) && text_starts_with(subject, marks[i]))
			start = strlen(marks[i]);
	}
	length -= length - start > 3 && subject[length - 1] == 's';
	return hash_bytes(subject + start, length - start, 0);
}

static void find_namesakes(struct change_features *features, struct load *load)
{
	const struct pair *pair = load->pair;
	struct sparse_builder by_subject = { 0 }, by_unit = { 0 };
	struct index_map subjects = { 0 };

	for (uint32_t test = 0; test < pair->suite.count; test++) {
		if (!sparse_row_size(&load->roots.bodies, test))
			continue;

		const char *path =
			source_index_file_of(&load->index, *sparse_row(&load->roots.bodies, test))
				->ref.path;
		uint32_t *row = index_map_slot(&subjects, subject_of(path));

		*row = MIN(*row, (uint32_t)subjects.count - 1);
		sparse_add(&by_subject, *row, test);
	}

	struct sparse_matrix tests =
		sparse_finish(&by_subject, subjects.count, pair->suite.count, &load->scratch);

	for (uint32_t unit = 0; unit < pair->churn->unit_count; unit++) {
		uint32_t row = index_map_get(
			&subjects,
			subject_of(churn_unit_path(pair->churn, &pair->churn->units[unit])));

		for (size_t i = 0; row != NO_INDEX && i < sparse_row_size(&tests, row); i++)
			sparse_add(&by_unit, unit, sparse_row(&tests, row)[i]);
	}
	features->namesakes =
		sparse_finish(&by_unit, pair->churn->unit_count, pair->suite.count, load->arena);
	index_map_release(&subjects);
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
	uint32_t *edit_unit = arena_array(load->arena, pair->churn->edit_count, sizeof *edit_unit);

	for (size_t edit = 0; edit < pair->churn->edit_count; edit++)
		edit_unit[edit] = pair->churn->edits[edit].unit;
	load_shared_words(features, load);
	link_edits(features, load);
	find_likeness(features, load);
	find_edited(features, load);
	find_namesakes(features, load);
	features->references = &pair->references;
	features->edit_unit = edit_unit;
	features->lines = pair->suite.lines;
	features->family = find_families(load);
	pair->features = features;
}
