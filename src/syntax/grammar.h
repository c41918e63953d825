/* A grammar joined with its definition from share/languages. */
#ifndef SYNTAX_GRAMMAR_H
#define SYNTAX_GRAMMAR_H

#include "sooner/syntax.h"

#include <tree_sitter/api.h>

struct language {
	const char *name;
	const char *definition;		    /* its file in share/languages */
	const char *suffixes;		    /* each followed by a space */
	const TSLanguage *(*grammar)(void); /* NULL if the definition has only conventions */
	bool hash_comments;
	/* Optional. Rewrites in place what the grammar would misread. */
	void (*prepare)(char *text, size_t length);
};

void blank_class_macros(char *text, size_t length);

/* Gives roles to some children of one kind of node. */
struct role_rule {
	uint64_t roles;
	uint32_t child; /* NO_INDEX for every named one */
	uint32_t next;
	TSFieldId field; /* 0 for any */
};

struct node_kind {
	const char *name;
	uint64_t label, roles;
	uint32_t first_rule;
};

enum call_kind {
	CALLS_LOG,
	CALLS_LOGGER,
	CALLS_LOG_METHOD,
	CALLS_MESSAGE,
	CALLS_MESSAGE_FORMAT,
	CALLS_TEXT,
	CALLS_CODE,
	CALLS_COUNT
};

struct callee_patterns {
	struct callee_pattern {
		const char *glob; /* in lower case */
		char last;	  /* the letter that a match ends in, or * for any */
		unsigned first_argument;
	} * items;
	size_t count, capacity;
};

/* The names by which a definition tells what strings are for. */
struct text_rules {
	struct callee_patterns calls[CALLS_COUNT];
	struct names message_keywords, self_names;
};

/* False if the key is none of theirs. */
bool text_rules_add(struct text_rules *rules, const char *key, const char *word);
/* Gives a sealed tree the roles MESSAGE, LOGGING, CODE and FIELD that depend on names. */
void mark_text_roles(struct syntax_node *nodes, const char *text, const struct text_rules *rules);

struct grammar {
	struct text_rules text_rules;
	const TSLanguage *parser;
	/* By symbol. The last two stand for errors, and for any parent in a rule. */
	struct node_kind *kinds;
	uint32_t error_kind;
	uint16_t *field_keys; /* the same for one field name in every grammar */
	VEC(struct role_rule) rules;
	struct names conventions[CONVENTION_COUNT];
	char separator[4]; /* between the parts of a qualified name */
	uint64_t version;
	bool usable;
	struct error fault; /* the first, if its kind is set */
};

/* Loaded on first use, and kept until the program ends. */
const struct grammar *language_grammar(const struct language *language);
void grammar_load(struct grammar *grammar, const struct language *language);
/* The roles that a node has through its place in its parent. */
uint64_t grammar_roles_within(const struct grammar *grammar, uint32_t parent, TSFieldId field,
			      uint32_t child);

/* Where a unit is in its file's tree. */
struct unit_place {
	uint32_t begin, end; /* a run of siblings */
	uint32_t root;	     /* the last of them, after any attributes */
	uint32_t function;   /* NO_INDEX for a declaration */
	uint32_t parent;     /* a place, or NO_INDEX */
	uint32_t depth;
	bool in_function, in_named_function; /* counting itself */
	bool leaves_stub;
};

/* Sets each unit's name and title, and what derives from them. */
void name_units(struct syntax_units *units, const struct unit_place *places,
		const struct syntax_node *nodes, const char *text, const char *separator,
		struct arena *arena);

#endif
