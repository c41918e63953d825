/* The ways in which two aliases can stand for one test. */
#ifndef SOONER_STORE_KEYS_H
#define SOONER_STORE_KEYS_H

#include "sooner/facts.h"

/*
 * The style of an alias, in the order in which they are preferred for showing. No tool writes
 * one test in two ways, so two different texts of one style are two tests.
 */
enum style {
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

struct label {
	const char *text; /* "scope#name", or the name alone; NULL for a gap */
	size_t scope_length;
	const char *name; /* within text */
	enum style style;
};

struct label label_of(const struct test_alias *alias, struct arena *arena);
/* A label such as a.T.t gets all before its last dot as its scope. Others stay as they are. */
struct label label_scoped(struct label label);
/* The length of the file's path in a node id of pytest's; 0 for any other text. */
size_t node_id_path_length(const char *text);

/* Hashes of texts, and the room in which they are built. */
struct keys {
	VEC(uint64_t) hashes;
	struct buffer text;
};

/* A label finds the labels that offer a key which it seeks. */
struct join_rule {
	void (*seek)(struct keys *out, const struct label *label);
	void (*offer)(struct keys *out, const struct label *label);
	bool single;	 /* the key says less than the label, so finding two is finding none */
	bool cross_kind; /* never joins coverage to coverage, or a result to a result */
};

/* The strictest first. */
extern const struct join_rule join_rules[];
extern const size_t join_rule_count;

#endif
