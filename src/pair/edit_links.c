/* Links each edit with the tests that run it, and with those whose code refers to it. */
#include "config.h"

#include "load.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A word that n families of tests have counts 1 / n to this power. */
static const float rarity_power = 0.75F;

/* A huge change shares these among its edits: the weakest links and commonest words are lost. */
enum { MOST_LINKS = 4000000, MOST_WORD_STEPS = 100000000, LEAST_PER_ROW = 100 };

struct link_builder {
	struct sparse_builder tests;
	VEC(struct edit_link) links;
};

struct edit_linker {
	const struct change_features *features;
	size_t most_word_tests;
	const uint64_t *test_subjects; /* 0 for a test that the source does not show */
	/* Of the edit at hand. */
	uint32_t edit;
	uint64_t subject;
	float *likeness; /* by test */
};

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

static const uint64_t *find_test_subjects(struct load *load)
{
	const struct sparse_matrix *bodies = &load->roots.bodies;
	uint64_t *subjects = arena_array(&load->scratch, load->pair->suite.count, sizeof *subjects);

	for (size_t test = 0; test < load->pair->suite.count; test++)
		if (sparse_row_size(bodies, test))
			subjects[test] = subject_of(
				source_index_file_of(&load->index, *sparse_row(bodies, test))
					->ref.path);
	return subjects;
}

/* Adds the edit's words to the likeness of the tests that have them, or sets that back to 0. */
static void spread_words(struct edit_linker *linker, bool clears)
{
	const struct change_features *features = linker->features;

	for (size_t cell = features->edit_words.start[linker->edit];
	     cell < features->edit_words.start[linker->edit + 1]; cell++) {
		uint32_t word = features->edit_words.items[cell];
		const uint32_t *tests = sparse_row(&features->word_tests, word);
		size_t count = sparse_row_size(&features->word_tests, word);
		float weight = features->centrality[cell] /
			       powf((float)features->word_families[word], rarity_power);

		for (size_t i = 0; count <= linker->most_word_tests && i < count; i++)
			linker->likeness[tests[i]] =
				clears ? 0 : linker->likeness[tests[i]] + weight;
	}
}

/* The tests share the edit by their strengths, or evenly if there are none. */
static void add_links(struct link_builder *builder, const struct edit_linker *linker,
		      const uint32_t *tests, const struct referring_test *strengths, size_t count)
{
	float total = 0;

	for (size_t i = 0; i < count; i++)
		total += strengths ? strengths[i].strength : 1;
	for (size_t i = 0; i < count; i++) {
		sparse_add(&builder->tests, linker->edit, tests[i]);
		VEC_PUSH(builder->links,
			 (struct edit_link){ (strengths ? strengths[i].strength : 1) / total,
					     linker->likeness[tests[i]],
					     linker->test_subjects[tests[i]] == linker->subject });
	}
}

static struct edit_links finish_links(struct link_builder *builder, struct load *load)
{
	struct edit_links links = {
		sparse_finish(&builder->tests, load->pair->churn->edit_count,
			      load->pair->suite.count, load->arena),
		arena_copy(load->arena, builder->links.items, builder->links.count,
			   sizeof *builder->links.items),
	};

	free(builder->links.items);
	return links;
}

void load_edit_links(struct change_features *features, struct load *load)
{
	const struct pair *pair = load->pair;
	const struct churn *churn = pair->churn;
	const struct sparse_matrix *referrers = &pair->references.unit_tests;
	struct sparse_matrix mentioning = tests_by_mention(load);
	bool *by_mention = arena_array(load->arena, churn->edit_count, sizeof *by_mention);
	struct link_builder running = { 0 }, referring = { 0 };
	struct edit_linker linker = {
		.features = features,
		.most_word_tests =
			MAX(MOST_WORD_STEPS / (features->edit_words.start[churn->edit_count] + 1),
			    LEAST_PER_ROW),
		.test_subjects = find_test_subjects(load),
		.likeness = arena_array(&load->scratch, pair->suite.count, sizeof(float)),
	};

	for (; linker.edit < churn->edit_count; linker.edit++) {
		uint32_t edit = linker.edit, unit = churn->edits[edit].unit;

		by_mention[edit] = sparse_row_size(&pair->edit_tests, edit) == 0;

		const struct sparse_matrix *runners =
			by_mention[edit] ? &mentioning : &pair->edit_tests;
		size_t row = by_mention[edit] ? unit : edit;
		size_t referrer_count = MIN(sparse_row_size(referrers, unit),
					    MAX(MOST_LINKS / churn->edit_count, LEAST_PER_ROW));

		if (!referrer_count && !sparse_row_size(runners, row))
			continue;
		linker.subject = subject_of(churn_unit_path(churn, &churn->units[unit]));
		spread_words(&linker, false);
		if (sparse_row_size(runners, row))
			add_links(&running, &linker, sparse_row(runners, row), NULL,
				  sparse_row_size(runners, row));
		if (referrer_count)
			add_links(&referring, &linker, sparse_row(referrers, unit),
				  pair->references.cells + referrers->start[unit], referrer_count);
		spread_words(&linker, true);
	}
	features->running = finish_links(&running, load);
	features->referring = finish_links(&referring, load);
	features->by_mention = by_mention;
}
