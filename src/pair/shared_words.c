/* The words that a change has in common with each test's name and body. */
#include "config.h"

#include "load.h"
#include "sooner/words.h"

#include <stdlib.h>
#include <string.h>

/*
 * The weight of a word elsewhere in a changed statement or in its unit's name, where a word in the
 * very tokens that differ weighs 1.
 */
static const float nearby_centrality = 0.3F;

struct shared_words_builder {
	struct load *load;
	struct lexicon lexicon;
	size_t change_word_count; /* the change is read first, so its words are the first */
	struct sparse_builder edit_words, word_tests;
	VEC(float) centrality;
	uint32_t *word_count;
};

static void read_text(struct shared_words_builder *sharing, const char *text)
{
	lexicon_read(&sharing->lexicon, text, strlen(text));
}

static void read_change(struct shared_words_builder *sharing)
{
	const struct churn *churn = sharing->load->pair->churn;
	struct lexicon *lexicon = &sharing->lexicon;

	for (uint32_t i = 0; i < churn->edit_count; i++) {
		const struct churn_edit *edit = &churn->edits[i];

		lexicon_start(lexicon);
		read_text(sharing, edit->changed_words);

		size_t central_count = lexicon->bag.count;

		read_text(sharing, edit->statement_words);
		if (churn->units[edit->unit].kind != UNIT_HUNK)
			read_text(sharing, churn->units[edit->unit].name);
		for (size_t w = 0; w < lexicon->bag.count; w++) {
			sparse_add(&sharing->edit_words, i, lexicon->bag.items[w]);
			VEC_PUSH(sharing->centrality, w < central_count ? 1 : nearby_centrality);
		}
	}
	sharing->change_word_count = lexicon->words.count;
}

/*
 * Notes a test's words. The lexicon's bag must hold the words of the test's body, and is left that
 * way for the test's other parameter sets.
 */
static void read_test(struct shared_words_builder *sharing, uint32_t test)
{
	struct lexicon *lexicon = &sharing->lexicon;
	size_t body_count = lexicon->bag.count;

	read_text(sharing, sharing->load->pair->suite.names[test]);
	sharing->word_count[test] = (uint32_t)lexicon->bag.count;
	for (size_t w = 0; w < lexicon->bag.count; w++) {
		uint32_t word = lexicon->bag.items[w];

		if (word < sharing->change_word_count)
			sparse_add(&sharing->word_tests, word, test);
		if (w >= body_count)
			lexicon->seen_in.items[word] = 0;
	}
	lexicon->bag.count = body_count;
}

static int compare_bodies(const void *left, const void *right)
{
	const struct test_body *a = *(const struct test_body *const *)left;
	const struct test_body *b = *(const struct test_body *const *)right;
	int order = a->path == b->path ? 0 : strcmp(a->path ? a->path : "", b->path ? b->path : "");

	if (order == 0 && a->lines.first != b->lines.first)
		order = a->lines.first < b->lines.first ? -1 : 1;
	return order ? order : a < b ? -1 : 1;
}

/* A position in a source file, which only moves forward. */
struct source_cursor {
	struct source_file file;
	size_t at;
	uint32_t line;
};

static void seek_line(struct source_cursor *cursor, uint32_t line)
{
	for (; cursor->line < line && cursor->at < cursor->file.length; cursor->at++)
		cursor->line += cursor->file.text[cursor->at] == '\n';
}

static void read_body(struct shared_words_builder *sharing, struct source_cursor *cursor,
		      struct line_span lines)
{
	seek_line(cursor, lines.first);

	struct source_cursor end = *cursor;

	seek_line(&end, lines.last + 1);
	lexicon_start(&sharing->lexicon);
	if (end.at > cursor->at)
		lexicon_read(&sharing->lexicon, cursor->file.text + cursor->at,
			     end.at - cursor->at);
}

/* In the order of their files and lines, so that each file and body is read once. */
static int read_tests(struct shared_words_builder *sharing, const struct test_body *bodies,
		      struct error *err)
{
	struct load *load = sharing->load;
	size_t count = load->pair->suite.count;
	const struct test_body **sorted = arena_array(&load->scratch, count, sizeof *sorted);
	struct source_cursor cursor = { 0 };

	for (size_t test = 0; test < count; test++)
		sorted[test] = &bodies[test];
	qsort(sorted, count, sizeof *sorted, compare_bodies);
	for (size_t i = 0; i < count; i++) {
		const struct test_body *body = sorted[i], *previous = i ? sorted[i - 1] : NULL;
		bool same_file = previous && previous->path == body->path;

		if (!same_file && body->path) {
			cursor = (struct source_cursor){ .line = 1 };
			if (progress_step(load->progress, "reading tests", i, count, err) < 0 ||
			    load_old_source(&cursor.file, load, body->path, err) < 0)
				return -1;
		}
		if (!same_file || memcmp(&previous->lines, &body->lines, sizeof body->lines) != 0)
			read_body(sharing, &cursor, body->lines);
		read_test(sharing, (uint32_t)(body - bodies));
	}
	return 0;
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

int load_shared_words(struct change_features *features, struct load *load,
		      const struct test_body *bodies, struct error *err)
{
	struct shared_words_builder sharing = {
		.load = load,
		.word_count = arena_array(load->arena, load->pair->suite.count, sizeof(uint32_t)),
	};

	read_change(&sharing);

	int rc = sharing.change_word_count ? read_tests(&sharing, bodies, err) : 0;

	keep_shared(features, &sharing);
	free(sharing.centrality.items);
	lexicon_release(&sharing.lexicon);
	return rc;
}
