/* Which tokens an edit touches, and the words in them. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

enum { WORDS_LIMIT_BYTES = 4096 };

struct token_list {
	const struct syntax_node **items;
	uint64_t *labels;
	size_t count;
	const char *text;
};

struct token_summary {
	struct buffer changed_words, all_words;
	unsigned weights; /* a bit for each class among the tokens that differ */
	size_t code_strings, plain_strings;
};

void add_words(struct buffer *words, const char *text, struct byte_span span)
{
	for (uint32_t at = span.start; at < span.end && words->length < WORDS_LIMIT_BYTES;) {
		uint32_t start = at;

		while (at < span.end && is_word_byte(text[at]))
			at++;
		if (at > start) {
			if (words->length)
				buffer_putc(words, ' ');
			buffer_add(words, text + start, MIN(at - start, WORDS_LIMIT_BYTES));
		}
		/* The n of a \n starts no word. */
		at += at < span.end && text[at] == '\\' ? 2 : 1;
	}
}

static int compare_spans(const void *left, const void *right)
{
	const struct byte_span *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

struct byte_spans spans_in_order(const struct byte_span *spans, size_t count, struct arena *arena)
{
	struct byte_span *sorted = arena_copy(arena, spans, count, sizeof *sorted);
	size_t kept = 0;

	qsort(sorted, count, sizeof *sorted, compare_spans);
	for (size_t i = 0; i < count; i++)
		if (sorted[i].end > sorted[i].start &&
		    (!kept || sorted[i].start >= sorted[kept - 1].end))
			sorted[kept++] = sorted[i];
	return (struct byte_spans){ sorted, kept };
}

static struct token_list tokens_of(const struct syntax_node *nodes,
				   const struct unit_version *version, struct arena *arena)
{
	struct token_list tokens = { 0 };

	if (!nodes)
		return tokens;
	tokens.items = arena_array(arena, nodes->size, sizeof *tokens.items);
	tokens.labels = arena_array(arena, nodes->size, sizeof *tokens.labels);
	tokens.text = version->side->source.text;
	for (const struct syntax_node *node = nodes; node < nodes + nodes->size; node++) {
		if (node->roles & ROLE(TOKEN)) {
			tokens.items[tokens.count] = node;
			tokens.labels[tokens.count++] = node->label;
		}
	}
	return tokens;
}

static struct byte_spans mark_unpaired(struct token_summary *summary, struct token_list tokens,
				       const uint32_t *partners, bool all_words,
				       struct arena *arena)
{
	size_t count = 0;

	for (size_t i = 0; i < tokens.count; i++)
		count += partners[i] == NO_INDEX;

	struct byte_span *marks = arena_array(arena, count, sizeof *marks), *next = marks;

	for (size_t i = 0; i < tokens.count; i++) {
		struct byte_span span = { tokens.items[i]->start, tokens.items[i]->end };
		enum weight weight = syntax_weight(tokens.items[i]);
		bool has_words = weight != WEIGHT_OPERATOR && weight != WEIGHT_LITERAL;
		bool differs = partners[i] == NO_INDEX;

		if (has_words && (differs || all_words))
			add_words(&summary->all_words, tokens.text, span);
		if (has_words && differs)
			add_words(&summary->changed_words, tokens.text, span);
		if (differs)
			*next++ = span;
		if (!differs || tokens.items[i]->roles & ROLE(MESSAGE))
			continue;
		summary->weights |= 1U << weight;
		if (tokens.items[i]->roles & ROLE(CODE))
			summary->code_strings++;
		else if (weight == WEIGHT_STRING)
			summary->plain_strings++;
	}
	return (struct byte_spans){ marks, count };
}

struct token_difference describe_tokens(struct churn_edit *edit, struct unit_comparison *pair,
					const struct syntax_node *old_nodes,
					const struct syntax_node *new_nodes)
{
	struct token_list old = tokens_of(old_nodes, pair->old_version, &pair->scratch);
	struct token_list new = tokens_of(new_nodes, pair->new_version, &pair->scratch);
	struct pairing pairing = pairing_new(old.count, new.count, &pair->scratch);
	struct token_summary summary = { 0 };
	struct arena *kept = &pair->file->kept;

	if (old_nodes && new_nodes && old_nodes->hash != new_nodes->hash)
		pairing_by_key(&pairing, pairing_whole(&pairing), old.labels, new.labels);
	edit->old_marks = mark_unpaired(&summary, old, pairing.new_of, true, kept);
	edit->new_marks = mark_unpaired(&summary, new, pairing.old_of, false, kept);
	edit->changed_words = buffer_finish(&summary.changed_words, kept);
	edit->statement_words = buffer_finish(&summary.all_words, kept);

	struct token_difference difference = { WEIGHT_COUNT, summary.code_strings,
					       summary.plain_strings };

	for (enum weight weight = 0; weight < WEIGHT_COUNT; weight++)
		if (summary.weights == 1U << weight)
			difference.weight = weight;
	return difference;
}
