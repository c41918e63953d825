/* A libFuzzer target for the reader of language definitions, on the grammar of C. See ./run. */
#include "config.h"

#include "syntax/grammar.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const TSLanguage *tree_sitter_c(void);

/* What the parser relies on. */
static void check(const struct grammar *grammar)
{
	assert(grammar->usable || grammar->fault.kind);
	assert(memchr(grammar->separator, '\0', sizeof grammar->separator));
	for (size_t i = 0; i < grammar->rules.count; i++) {
		const struct role_rule *rule = &grammar->rules.items[i];

		assert(rule->next == NO_INDEX || rule->next < i);
		assert(rule->child == NO_INDEX || rule->child <= grammar->error_kind);
	}
}

/* The program itself keeps its grammars until it ends. */
static void release(struct grammar *grammar)
{
	for (size_t kind = 0; kind < CALLS_COUNT; kind++) {
		struct callee_patterns *patterns = &grammar->text_rules.calls[kind];

		for (size_t i = 0; i < patterns->count; i++)
			free((char *)patterns->items[i].glob);
		free(patterns->items);
	}
	names_release(&grammar->text_rules.message_keywords);
	names_release(&grammar->text_rules.self_names);
	for (size_t i = 0; i < CONVENTION_COUNT; i++)
		names_release(&grammar->conventions[i]);
	free(grammar->kinds);
	free(grammar->field_keys);
	free(grammar->rules.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path = share_path("languages/fuzzed");
	struct grammar grammar = { 0 };
	struct error err;

	if (file_write(path, data, size, &err) < 0)
		abort();
	grammar_load(&grammar,
		     &(struct language){ .definition = "fuzzed", .grammar = tree_sitter_c });
	check(&grammar);
	release(&grammar);
	free(path);
	return 0;
}
