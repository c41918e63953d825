/* Reads a file of share/languages, and resolves its words to the symbols of a grammar. */
#include "config.h"

#include "grammar.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFINITION_LIMIT_BYTES = 1 << 20, INCLUDE_LIMIT = 4 };

static const char *const role_names[] = {
#define X(name) #name,
	SYNTAX_ROLES(X)
#undef X
};

static const char *const convention_names[] = {
#define X(name) #name,
	TEST_CONVENTIONS(X)
#undef X
};

/* The key test-paths has the name TEST_PATHS. */
static bool is_key_of(const char *key, const char *name)
{
	for (; *key && (*key == '-' ? '_' : toupper((unsigned char)*key)) == *name; key++)
		name++;
	return !*key && !*name;
}

/* A pattern is a kind, *suffix, or a "token". */
static bool kind_matches(const struct node_kind *kind, const char *pattern)
{
	size_t length = strlen(pattern);

	if (!(kind->roles & ROLE(NAMED)))
		return pattern[0] == '"' && length > 2 &&
		       strncmp(kind->name, pattern + 1, length - 2) == 0 && !kind->name[length - 2];
	if (pattern[0] == '*')
		return text_ends_with(kind->name, pattern + 1);
	return strcmp(kind->name, pattern) == 0;
}

#define EACH_KIND(symbol, grammar, pattern)                                                        \
	for (uint32_t symbol = 0; (symbol) <= (grammar)->error_kind; (symbol)++)                   \
		if (kind_matches(&(grammar)->kinds[symbol], pattern))

static void add_rule(struct grammar *grammar, uint32_t parent, struct role_rule rule)
{
	rule.next = grammar->kinds[parent].first_rule;
	grammar->kinds[parent].first_rule = (uint32_t)grammar->rules.count;
	VEC_PUSH(grammar->rules, rule);
}

static void add_rules(struct grammar *grammar, uint32_t parent, struct role_rule rule,
		      const char *child)
{
	if (strcmp(child, "*") == 0) {
		add_rule(grammar, parent, rule);
		return;
	}
	EACH_KIND(symbol, grammar, child)
	{
		rule.child = symbol;
		add_rule(grammar, parent, rule);
	}
}

/* Takes KIND, PARENT/KIND, PARENT.FIELD or PARENT.FIELD/KIND. False if nothing matches. */
static bool select_nodes(struct grammar *grammar, char *selector, uint64_t roles)
{
	char *mark = selector[0] == '"' ? NULL : strpbrk(selector, "./");
	size_t rule_count = grammar->rules.count;
	bool found = false;

	if (!mark) {
		EACH_KIND(symbol, grammar, selector)
		{
			grammar->kinds[symbol].roles |= roles;
			found = true;
		}
		return found;
	}

	struct role_rule rule = { .roles = roles, .child = NO_INDEX };
	const char *slash = strchr(mark, '/'), *child = slash ? slash + 1 : "*";

	if (*mark == '.') {
		rule.field = ts_language_field_id_for_name(grammar->parser, mark + 1,
							   (uint32_t)strcspn(mark + 1, "/"));
		if (!rule.field)
			return false;
	}

	char *parent = xstrndup(selector, (size_t)(mark - selector));

	if (!*parent)
		add_rules(grammar, grammar->error_kind + 1, rule, child);
	EACH_KIND(symbol, grammar, parent)
	add_rules(grammar, symbol, rule, child);
	free(parent);
	return grammar->rules.count > rule_count;
}

/* Takes KIND=OTHER. */
static bool equate_kinds(struct grammar *grammar, char *word)
{
	char *other = strchr(word, '=');
	bool found = false;

	if (!other)
		return false;
	*other = '\0';
	EACH_KIND(symbol, grammar, word)
	{
		grammar->kinds[symbol].label = hash_bytes(other + 1, strlen(other + 1), 1);
		found = true;
	}
	*other = '=';
	return found;
}

static bool apply_word(struct grammar *grammar, const char *key, char *word)
{
	if (strcmp(key, "separator") == 0)
		return (size_t)snprintf(grammar->separator, sizeof grammar->separator, "%s", word) <
		       sizeof grammar->separator;
	for (size_t i = 0; i < CONVENTION_COUNT; i++)
		if (is_key_of(key, convention_names[i]))
			return names_add(&grammar->conventions[i], word) != NO_INDEX;
	if (!grammar->parser)
		return false;
	if (strcmp(key, "same") == 0)
		return equate_kinds(grammar, word);
	for (size_t role = 0; role < COUNT_OF(role_names); role++)
		if (is_key_of(key, role_names[role]))
			return select_nodes(grammar, word, UINT64_C(1) << role);
	return text_rules_add(&grammar->text_rules, key, word);
}

/* An included file was written for another grammar, so its words need not all match. */
static int read_definition(struct grammar *grammar, const char *name, int depth)
{
	char *relative = xformat("languages/%s", name), *path = share_path(relative), *lines = NULL;
	struct buffer text = { 0 };
	const char *key = "";
	int rc = file_read(&text, path, DEFINITION_LIMIT_BYTES, &grammar->fault);

	grammar->version = hash_bytes(buffer_text(&text), text.length, grammar->version);
	for (char *line = rc == 0 && text.data ? strtok_r(text.data, "\r\n", &lines) : NULL;
	     line && rc == 0; line = strtok_r(NULL, "\r\n", &lines)) {
		char *words = NULL, *word = strtok_r(line, " \t", &words);

		if (!word || *word == '#')
			continue;
		if (word == line) {
			key = word;
			word = strtok_r(NULL, " \t", &words);
		}
		for (; word && rc == 0; word = strtok_r(NULL, " \t", &words)) {
			if (strcmp(key, "include") == 0 && depth < INCLUDE_LIMIT)
				rc = read_definition(grammar, word, depth + 1);
			else if (!apply_word(grammar, key, word) && !depth && !grammar->fault.kind)
				error_set(&grammar->fault, ERR_FORMAT, "%s: %s %s matches nothing",
					  path, key, word);
		}
	}
	buffer_release(&text);
	free(path);
	free(relative);
	return rc;
}

static void list_kinds(struct grammar *grammar)
{
	const TSLanguage *parser = grammar->parser;
	uint32_t count = grammar->error_kind = ts_language_symbol_count(parser);

	grammar->kinds = xcalloc(count + 2, sizeof *grammar->kinds);
	for (uint32_t symbol = 0; symbol < count + 2; symbol++) {
		struct node_kind *kind = &grammar->kinds[symbol];

		kind->name = "ERROR";
		kind->roles = ROLE(NAMED) | ROLE(ERROR);
		if (symbol < count) {
			bool named = ts_language_symbol_type(parser, (TSSymbol)symbol) ==
				     TSSymbolTypeRegular;

			kind->name = ts_language_symbol_name(parser, (TSSymbol)symbol);
			kind->roles = named ? ROLE(NAMED) : 0;
		}
		/* Seeded, so that no token's text has the label of a kind. */
		kind->label = hash_bytes(kind->name, strlen(kind->name), 1);
		kind->first_rule = NO_INDEX;
	}
}

void grammar_load(struct grammar *grammar, const struct language *language)
{
	if (!language->grammar) {
		grammar->usable = read_definition(grammar, language->definition, 0) == 0;
		return;
	}
	grammar->parser = language->grammar();
	list_kinds(grammar);

	uint32_t field_count = ts_language_field_count(grammar->parser);

	grammar->field_keys = xcalloc(field_count + 1, sizeof *grammar->field_keys);
	for (uint32_t field = 1; field <= field_count; field++)
		grammar->field_keys[field] = (uint16_t)hash_text(
			ts_language_field_name_for_id(grammar->parser, (TSFieldId)field));
	grammar->separator[0] = '.';
	grammar->version = hash_combine(grammar->error_kind, field_count);
	grammar->usable = read_definition(grammar, language->definition, 0) == 0;
}

uint64_t grammar_roles_within(const struct grammar *grammar, uint32_t parent, TSFieldId field,
			      uint32_t child)
{
	const uint32_t parents[] = { parent, grammar->error_kind + 1 };
	bool named = grammar->kinds[child].roles & ROLE(NAMED);
	uint64_t roles = 0;

	for (size_t i = 0; i < COUNT_OF(parents); i++) {
		for (uint32_t at = grammar->kinds[parents[i]].first_rule; at != NO_INDEX;) {
			const struct role_rule *rule = &grammar->rules.items[at];

			if ((!rule->field || rule->field == field) &&
			    (rule->child == child || (rule->child == NO_INDEX && named)))
				roles |= rule->roles;
			at = rule->next;
		}
	}
	return roles;
}
