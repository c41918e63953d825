/* The rules by which two aliases are found to name one test. join.c applies them. */
#ifndef SOONER_STORE_KEYS_H
#define SOONER_STORE_KEYS_H

#include "sooner/facts.h"

/*
 * The style of an alias tells which kind of tool wrote it. Of a test's aliases, the one whose style
 * comes first here is shown. No tool writes one test in two ways, so two different texts of one
 * style are two tests.
 */
enum alias_style {
	STYLE_KNOWN = 1, /* a name from a catalog, of whatever kind */
	/* A table of results has names of the runner's kind too, so their shape sets the style. */
	STYLE_NODE_ID = 2,   /* pytest's, with .py:: */
	STYLE_MEMBER = 4,    /* Java's and Go's, with # after a package */
	STYLE_QUALIFIED = 8, /* a coverage label with :: or # */
	STYLE_RUNNER = 16,   /* of any other shape */
	STYLE_LABEL = 32,    /* any other coverage label */
	STYLE_UNSCOPED = 64, /* a result with no class */
	STYLE_SCOPED = 128,
	STYLE_CALL = 256, /* a result whose name is a Java method with its () */

	STYLES_COVERAGE = STYLE_QUALIFIED | STYLE_LABEL,
	STYLES_RESULT = STYLE_UNSCOPED | STYLE_SCOPED | STYLE_CALL,
};

/* An alias in the form that the join rules compare: one text, and its style. */
struct alias_label {
	const char *text; /* "scope#name", or the name alone; NULL for a gap */
	size_t scope_length;
	const char *name; /* within text */
	enum alias_style style;
};

struct alias_label label_of(const struct test_alias *alias, struct arena *arena);
/* A label such as a.T.t gets all before its last dot as its scope. Others stay as they are. */
struct alias_label label_scoped(struct alias_label label);

/* The keys that a rule makes of one label, as hashes, and the buffer in which each is built. */
struct join_keys {
	VEC(uint64_t) hashes;
	struct buffer text;
};

/*
 * One way to match aliases, by rewriting them into keys. seek makes the one key that a label looks
 * for, and offer makes all the keys under which a label can be found. Two labels match if the first
 * one's sought key is among those that the second offers. For example, the first rule turns
 * separators into dots, so that "a.T#t" and "a.T::t" both give "a.T.t".
 */
struct join_rule {
	void (*seek)(struct join_keys *out, const struct alias_label *label);
	void (*offer)(struct join_keys *out, const struct alias_label *label);
	bool single;	 /* the key loses detail, so a label that finds two tests joins neither */
	bool cross_kind; /* never joins coverage to coverage, or a result to a result */
};

/* The strictest first. */
extern const struct join_rule join_rules[];
extern const size_t join_rule_count;

#endif
