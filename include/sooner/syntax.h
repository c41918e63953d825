/* Source text in; flat trees, units and statements out. Any thread may call any of this. */
#ifndef SOONER_SYNTAX_H
#define SOONER_SYNTAX_H

#include "sooner/settings.h"

/* Languages. */

struct language;

/* NULL without a grammar. The text tells C from C++ in a header. */
const struct language *language_for(const char *path, const char *text, size_t length);
const char *language_name(const struct language *language);
/* Whether the name is that of program source, with a grammar or without. */
bool language_is_source(const char *path);
/* A hash of every definition that a file of this name could be read by. */
uint64_t language_version(const char *path);
/* Loads every definition, and fails at the first word that means nothing to its grammar. */
int languages_check(struct error *err);

/* How a language's tests are written and its faults planted. See share/languages/README. */
/* clang-format off */
#define TEST_CONVENTIONS(X) \
	X(TEST_PATHS) X(TEST_MARKS) X(TEST_FILES) X(CASE_FILES) X(BUNDLED_PATHS) \
	X(TEST_FUNCTIONS) X(CASE_FUNCTIONS) X(SETUP_FUNCTIONS) \
	X(TEST_CLASSES) X(ABSTRACT_CLASSES) X(CASE_BASES) \
	X(TEST_CALLS) X(SUITE_CALLS) X(SETUP_CALLS) X(REGISTERING_CALLS) X(CALL_MODIFIERS) \
	X(TEST_TABLES) X(FOLDER_SETUP) X(SUBFOLDER_SETUP) \
	X(TEST_NAME) X(NAME_JOINTS) X(PACKAGE_KEYWORD) \
	X(MANIFESTS) X(PROJECT_SETTING) X(FILES_SETTING) X(FOLDERS_SETTING) \
	X(TARGETS) X(MODULES) X(MODULE_FILES) \
	X(SWAPS) X(NEGATION) X(NO_STATEMENT) X(RESULT_VALUES)
/* clang-format on */

enum convention {
#define X(name) CONVENTION_##name,
	TEST_CONVENTIONS(X)
#undef X
		CONVENTION_COUNT
};

/* The words of each key, by enum convention. NULL stands for the languages without a grammar. */
const struct names *language_conventions(const struct language *language);
/* Whether a path fits one of the words, as in test-paths, and none that starts with "!". */
bool path_follows(const char *path, const struct names *words);

/* Test code and prose. Paths are from the top of the repository. */

enum code_kind { CODE_UNDECIDED, CODE_TEST, CODE_PRODUCTION };

/* What the setting rule.test-code says of a file, or else the conventions of its language. */
enum code_kind path_code_kind(const char *path, const struct settings *settings);

static inline bool path_is_test_code(const char *path, const struct settings *settings)
{
	return path_code_kind(path, settings) == CODE_TEST;
}

/* Whether it is written for people, or is the settings of sooner or git, so no test reads it. */
bool path_is_prose(const char *path);

/* The test code inside a production file, such as Rust's "#[cfg(test)] mod tests". */
struct inline_tests {
	const struct inline_test {
		uint32_t first_line, last_line;
	} * items; /* in rising order */
	size_t count;
};

/* Whether the file's language has such code at all, so that its text is worth reading. */
bool path_may_have_inline_tests(const char *path);
struct inline_tests inline_tests_of(const char *path, const char *text, size_t length,
				    struct arena *arena);
bool inline_tests_hold(struct inline_tests tests, uint32_t line);

/* What a node means. share/languages/README describes each; the definitions spell them in lower
 * case. */
/* clang-format off */
#define SYNTAX_ROLES(X) \
	X(IGNORED) X(PUNCTUATION) X(SIGNIFICANT) X(DELIMITER) X(TRANSPARENT) X(FAINT) X(ANNOTATION) \
	X(STRING) X(QUOTED) X(INTERPOLATION) X(PROSE) X(RAW) X(LITERAL) X(TYPE) \
	X(FUNCTION) X(LAMBDA) X(BINDER) X(WRAPPER) X(PREFIX) X(MEMBERS) X(HEADER) \
	X(NAME) X(RECEIVER) X(TRAIT) X(PARAMETERS) X(IMPORT) X(ORDERED) X(LOADED) \
	X(ARGUMENTS) X(BARE) X(THROWN) X(ASSERTION) X(STREAM) X(TEXTUAL) X(ASSIGNMENT) X(CODE) \
	X(IMPORTED) X(FIELD) \
	X(BLOCK) X(STATEMENT) X(LOOP) X(BRANCH) X(JUMP) X(UNSEEN) \
	X(VARIABLE) X(MEMBER) X(LOCAL) X(PATTERN) X(EXPOSED) X(GLOBAL) X(LOWERCASE) \
	X(OPERATION) X(CONDITION) X(DROPPABLE) X(RESULT) X(RESULT_TYPE)
/* clang-format on */

enum role {
#define X(name) ROLE_##name,
	SYNTAX_ROLES(X)
#undef X
	/* These come from the grammar, not from a definition. */
	ROLE_TOKEN, /* a leaf labelled by its text */
	ROLE_NAMED, /* no keyword, operator or punctuation */
	ROLE_ERROR,
	/* These are worked out from the other roles. Every node within has them too. */
	ROLE_MESSAGE, /* text that only goes into an exception, a log or a failed assertion */
	ROLE_LOGGING, /* a call that writes to a log */
};

#define ROLE(name) (UINT64_C(1) << ROLE_##name)

/* Trees. */

/* Nodes lie in preorder, so that a subtree is a run of them. Comments and layout are left out. */
struct syntax_node {
	uint64_t label, hash; /* of the node, and of its subtree */
	uint64_t roles;
	uint32_t parent, size; /* NO_INDEX for the root; the nodes of its subtree */
	uint32_t start, end;   /* bytes */
	uint32_t first_line, last_line;
	uint32_t faint; /* a hash of the annotations left out below it */
	uint16_t symbol, field;
};

#define EACH_CHILD(child, nodes, index)                                                            \
	for (uint32_t child = (index) + 1; (child) < (index) + (nodes)[index].size;                \
	     (child) += (nodes)[child].size)

/* Sets sizes and hashes from labels and parents. */
void syntax_seal(struct syntax_node *nodes, size_t count);
/* The class of a token; WEIGHT_COUNT for any other node. */
enum weight syntax_weight(const struct syntax_node *node);
/* Whether a node is, or is within, a message or a logging call. */
static inline bool syntax_only_reports(const struct syntax_node *node)
{
	return node->roles & (ROLE(MESSAGE) | ROLE(LOGGING));
}

/* The grammar's name for a node. */
const char *syntax_kind(const struct language *language, const struct syntax_node *node);
/* At most 60 bytes of a stretch of text, on one line. */
char *syntax_excerpt(const char *text, size_t start, size_t end, struct arena *arena);

/* The caller frees the tree. NULL, with the reason in a literal, if syntax cannot be used. */
struct syntax_node *syntax_parse(const char **problem, const struct language *language,
				 const char *text, size_t length);

/* Units: functions, and the declarations outside them. */

struct syntax_unit {
	const char *name;  /* qualified; for an unnamed unit, its first words */
	const char *title; /* unique in the file, such as "parse(int n)" or "parse #2" */
	uint64_t name_label, parameters_hash; /* 0 if it has none */
	uint64_t hash;			      /* of the tree, with its annotations */
	bool is_function, is_named, is_import, is_ordered;
	uint32_t parent; /* the unit around it, or NO_INDEX */
	uint32_t first_line, last_line;
	const uint32_t *body; /* the lines that a test runs when it runs the unit */
	size_t body_count;
	struct syntax_node *nodes; /* without the units inside it; may be freed and set to NULL */
};

struct syntax_units {
	struct syntax_unit *items; /* in the order of the text */
	size_t count;
	const char *problem; /* why there are none, or NULL */
};

/* All but the nodes lives in the arena. */
struct syntax_units syntax_units_of(const struct language *language, const char *text,
				    size_t length, struct arena *arena);
void syntax_units_release(struct syntax_units *units);
/* Whether a node is the name that something is declared by. */
bool syntax_is_definition(const struct syntax_node *nodes, uint32_t index);

/* Statements. The first of a unit is its signature, or the declaration itself. */

struct statement {
	struct syntax_node *nodes; /* without nested statements and their blocks */
	uint64_t roles;		   /* of all these nodes */
	uint32_t faint;
	uint32_t parent, slot;	 /* the statement around it, and which of its blocks this is in */
	uint32_t previous, next; /* in that block, or NO_INDEX */
	uint32_t first_line, last_line; /* of its own tokens */
};

struct statements {
	struct statement *items; /* in the order of the text */
	size_t count;
};

struct statements statements_of(const struct syntax_unit *unit, struct arena *arena);

/* Mutations: small wrong edits, none of them to logging or a message. */

struct mutation {
	uint32_t start, end, line; /* the bytes to replace, and where they start */
	const char *after;
	/* The lines of the statement and the function around it; 0 outside a function's body. */
	uint32_t statement_first, statement_last, function_first, function_last;
};

struct mutations {
	const struct mutation *items; /* in the order of the text */
	size_t count;
	const char *problem; /* why the text cannot have any, or NULL */
};

struct mutations mutations_of(const char *path, const char *text, size_t length,
			      struct arena *arena);

/* A rough reading without a grammar: words, numbers, strings and single marks, but no comments. */

enum lexeme_kind { LEXEME_WORD, LEXEME_NUMBER, LEXEME_STRING, LEXEME_MARK };

struct lexer {
	const char *text;
	size_t at, end;
	uint32_t line;
	bool hash_comments; /* # starts a comment, and slashes do not */
};

struct lexeme {
	enum lexeme_kind kind;
	size_t start, end;
	uint32_t line;
};

bool is_word_byte(char byte);
/* The language may be NULL. */
struct lexer lexer_for(const struct language *language, const char *text, size_t length);
bool lexer_next(struct lexer *lexer, struct lexeme *out);
bool lexeme_is(const char *text, struct lexeme lexeme, const char *word);

#endif
