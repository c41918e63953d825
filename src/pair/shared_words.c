/* The words that a change has in common with each test's name and body. */
#include "config.h"

#include "load.h"
#include "sooner/words.h"

#include <stdlib.h>
#include <string.h>

/* How central a word is to an edit, where one in the very tokens that differ counts 1. */
static const float unit_name_centrality = 0.3F, nearby_centrality = 0.15F;

/* The text near an edit, in which a comment or a table's key often says what it is about. */
enum { LINES_BEFORE = 2, LINES_AFTER = 1, MOST_NEARBY_BYTES = 400 };

struct shared_words_builder {
	struct load *load;
	struct lexicon lexicon;
	size_t change_word_count; /* the change is read first, so its words are the first */
	struct index_map word_of_key;
	uint32_t *last_test; /* by word of the change: one more than the last test that has it */
	struct sparse_builder edit_words, word_tests;
	VEC(float) centrality;
	uint32_t *word_count;
};

static void read_text(struct shared_words_builder *sharing, const char *text)
{
	lexicon_read(&sharing->lexicon, text, strlen(text));
}

static void read_nearby(struct shared_words_builder *sharing, const struct source_file *file,
			struct byte_spans marks)
{
	size_t first = marks.items[0].start, last = marks.items[marks.count - 1].end;
	size_t start = first, end = last;

	for (size_t breaks = 0; start && first - start < MOST_NEARBY_BYTES; start--)
		if (file->text[start - 1] == '\n' && breaks++ == LINES_BEFORE)
			break;
	for (size_t breaks = 0; end < file->length && end - last < MOST_NEARBY_BYTES; end++)
		if (file->text[end] == '\n' && breaks++ == LINES_AFTER)
			break;
	lexicon_read(&sharing->lexicon, file->text + start, first - start);
	lexicon_read(&sharing->lexicon, file->text + last, end - last);
}

static void read_change(struct shared_words_builder *sharing)
{
	const struct churn *churn = sharing->load->pair->churn;
	struct lexicon *lexicon = &sharing->lexicon;

	for (uint32_t i = 0; i < churn->edit_count; i++) {
		const struct churn_edit *edit = &churn->edits[i];
		const struct churn_unit *unit = &churn->units[edit->unit];

		lexicon_start(lexicon);
		read_text(sharing, edit->changed_words);

		size_t central_end = lexicon->bag.count;

		if (unit->kind != UNIT_HUNK)
			read_text(sharing, unit->name);

		size_t name_end = lexicon->bag.count;

		read_text(sharing, edit->statement_words);
		if (edit->old_marks.count)
			read_nearby(sharing, &churn->files[unit->old_file].old, edit->old_marks);
		if (edit->new_marks.count)
			read_nearby(sharing, &churn->files[unit->new_file].new, edit->new_marks);
		for (size_t w = 0; w < lexicon->bag.count; w++) {
			sparse_add(&sharing->edit_words, i, lexicon->bag.items[w]);
			VEC_PUSH(sharing->centrality, w < central_end ? 1
						      : w < name_end  ? unit_name_centrality
								      : nearby_centrality);
		}
	}
	sharing->change_word_count = lexicon->words.count;
}

static void note_word(struct shared_words_builder *sharing, uint32_t test, uint32_t word,
		      bool is_in_name)
{
	if (word >= sharing->change_word_count || sharing->last_test[word] == test + 1)
		return;
	sharing->last_test[word] = test + 1;
	sparse_add(&sharing->word_tests, word, test);
	if (is_in_name)
		sparse_add(&sharing->word_tests, word, test);
}

static void read_test(struct shared_words_builder *sharing, uint32_t test)
{
	const struct load *load = sharing->load;
	struct lexicon *lexicon = &sharing->lexicon;
	size_t count = 0, body_count = sparse_row_size(&load->roots.bodies, test);

	lexicon_start(lexicon);
	read_text(sharing, load->pair->suite.names[test]);
	for (size_t w = 0; w < lexicon->bag.count; w++)
		note_word(sharing, test, lexicon->bag.items[w], true);
	for (size_t i = 0; i < body_count; i++) {
		uint32_t body = sparse_row(&load->roots.bodies, test)[i];
		const struct indexed_file *file = source_index_file_of(&load->index, body);
		struct key_span words =
			file->index.definitions[body - file->first_definition].words;

		for (size_t w = 0; w < words.count; w++)
			note_word(sharing, test,
				  index_map_get(&sharing->word_of_key,
						file->index.keys[words.first + w]),
				  false);
		count += words.count;
	}
	sharing->word_count[test] = (uint32_t)(count + lexicon->bag.count);
}

static void read_tests(struct shared_words_builder *sharing)
{
	sharing->last_test = arena_array(&sharing->load->scratch, sharing->change_word_count,
					 sizeof *sharing->last_test);
	for (uint32_t word = 0; word < sharing->change_word_count; word++) {
		const char *text = sharing->lexicon.words.items[word];

		*index_map_slot(&sharing->word_of_key, name_key(text, strlen(text))) = word;
	}
	for (uint32_t test = 0;
	     sharing->change_word_count && test < sharing->load->pair->suite.count; test++)
		read_test(sharing, test);
	index_map_release(&sharing->word_of_key);
}

/* Leaves out the words that no test has. */
static void keep_shared(struct change_features *features, struct shared_words_builder *sharing)
{
	struct load *load = sharing->load;
	size_t word_count = sharing->change_word_count, kept = 0;
	const char **words = arena_array(load->arena, word_count, sizeof *words);
	float *centrality = arena_array(load->arena, sharing->centrality.count, sizeof *centrality);

	features->word_tests = sparse_finish(&sharing->word_tests, word_count,
					     load->pair->suite.count, load->arena);
	for (size_t i = 0; i < sharing->edit_words.cells.count; i++) {
		struct cell *cells = sharing->edit_words.cells.items;
		uint32_t word = cells[i].column;

		if (sparse_row_size(&features->word_tests, word) == 0)
			continue;
		if (!words[word])
			words[word] = arena_strdup(load->arena, sharing->lexicon.words.items[word]);
		centrality[kept] = sharing->centrality.items[i];
		cells[kept++] = cells[i];
	}
	sharing->edit_words.cells.count = kept;
	features->edit_words = sparse_finish(&sharing->edit_words, load->pair->churn->edit_count,
					     word_count, load->arena);
	features->words = words;
	features->centrality = centrality;
	features->word_count = sharing->word_count;
}

static void count_families(struct change_features *features, struct load *load)
{
	const struct sparse_matrix *tests = &features->word_tests;
	uint32_t *counts = arena_array(load->arena, tests->row_count, sizeof *counts);
	uint32_t *counted_for =
		arena_array(&load->scratch, load->pair->suite.count, sizeof *counted_for);

	for (uint32_t word = 0; word < tests->row_count; word++) {
		for (size_t i = 0; i < sparse_row_size(tests, word); i++) {
			uint32_t family = features->family[sparse_row(tests, word)[i]];

			counts[word] += counted_for[family] != word + 1;
			counted_for[family] = word + 1;
		}
	}
	features->word_families = counts;
}

void load_shared_words(struct change_features *features, struct load *load)
{
	struct shared_words_builder sharing = {
		.load = load,
		.word_count = arena_array(load->arena, load->pair->suite.count, sizeof(uint32_t)),
	};

	read_change(&sharing);
	read_tests(&sharing);
	keep_shared(features, &sharing);
	count_families(features, load);
	free(sharing.centrality.items);
	lexicon_release(&sharing.lexicon);
}
