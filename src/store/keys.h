/* The ways in which two spellings can stand for one test. */
#ifndef SOONER_STORE_KEYS_H
#define SOONER_STORE_KEYS_H

#include "sooner/facts.h"

/*
 * The style of a spelling, in the order in which they are preferred for showing. No tool writes
 * one test in two ways, so two different texts of one style are two tests.
 */
enum style {
	STYLE_KNOWN = 1, /* a name from a catalog, of whatever kind */
	STYLE_RUNNER = 2,
	STYLE_QUALIFIED = 4, /* a coverage label with :: or # */
	STYLE_LABEL = 8,     /* any other */
	STYLE_UNSCOPED = 16, /* a result with no class */
	STYLE_SCOPED = 32,
	STYLE_CALL = 64, /* a result whose name is a Java method with its () */

	STYLES_COVERAGE = STYLE_QUALIFIED | STYLE_LABEL,
	STYLES_RESULT = STYLE_UNSCOPED | STYLE_SCOPED | STYLE_CALL,
};

struct label {
	const char *text; /* "scope#name", or the name alone; NULL for a gap */
	size_t scope_length;
	const char *name; /* within text */
	enum style style;
};

struct label label_of(const struct spelling *spelling, struct arena *arena);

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
