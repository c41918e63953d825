/* What the source defines, and which definitions mention which. Nothing is built or run. */
#ifndef SOONER_REFERENCES_H
#define SOONER_REFERENCES_H

#include "sooner/churn.h"
#include "sooner/repo.h"
#include "sooner/store.h"

/* The index of one file. It depends only on the file's content and suffix, and is cached by blob.
 */

/* Names and words are kept as keys. The lowest bit is left for KEY_MEMBER. */
uint32_t name_key(const char *text, size_t length);

/* Marks a name that is mentioned after a dot or an arrow, and so may be any type's member. */
enum { KEY_MEMBER = 1 };

enum definition_kind {
	DEFINITION_MODULE, /* the file itself; it mentions what the file imports */
	DEFINITION_CLASS,  /* anything with members: also a namespace, or Rust's impl and mod */
	DEFINITION_FUNCTION,
	DEFINITION_VALUE, /* a constant, table, field, macro or type; or a statement at the top */
	DEFINITION_IMPORT,
};

/* A stretch of a file's keys. */
struct key_span {
	uint32_t first, count;
};

struct definition {
	uint32_t title;	 /* an offset into the file's titles; as in an outline, such as URL.join */
	uint32_t parent; /* the definition around it; NO_INDEX for the module */
	uint32_t owner;	 /* the key of the class that it is a member of; 0 for none */
	struct line_span lines;
	uint32_t body_line; /* the first that runs only when it is called */
	struct key_span names, mentions;
	struct key_span words; /* of a function's whole text; only in files that may hold tests */
	uint8_t kind;	       /* enum definition_kind */
	bool is_local;	       /* inside a named function, so no other file can name it */
};

enum {
	MARK_TEST = 1,
	MARK_CASE_TEST = 2, /* a test only in a class that descends from one of the case-bases */
	MARK_SETUP = 4,
	MARK_GROUP = 8,	      /* a class, a Rust mod or a describe block */
	MARK_COLLECTS = 16,   /* a group whose tests run, whatever its bases */
	MARK_ABSTRACT = 32,   /* a group whose tests run only in its subclasses */
	MARK_MODULE = 64,     /* it brings in another file, as "mod x;" does */
	MARK_FULL_NAME = 128, /* the runner knows it by its own name alone */
	MARK_VALUE = 256,
};

/* Something that bears on a file's tests: a test, set-up, a group, or any member of a class. */
struct test_mark {
	uint32_t name;		     /* an offset into the file's titles */
	uint32_t key;		     /* of that name */
	uint32_t parent;	     /* the group around it, among the marks; or NO_INDEX */
	struct key_span definitions; /* its code: a stretch of definitions, not of keys */
	struct key_span bases;	     /* of a class, or the fixture of a test; in the file's bases */
	uint32_t flags;
};

struct base_class {
	uint32_t name;	 /* a key */
	uint32_t origin; /* the key of the module, package or class it is taken from, or 0 */
	bool is_case;	 /* its name is one of the case-bases */
};

struct file_index {
	const struct definition *definitions; /* in the order of the text, the module first */
	size_t definition_count;
	const uint32_t *keys;
	size_t key_count;
	const char *titles;
	size_t title_bytes;
	const struct test_mark *marks; /* a group comes before its members */
	size_t mark_count;
	const struct base_class *bases;
	size_t base_count;
	uint32_t package; /* an offset into the titles; "" unless the file declares one */
};

static inline const char *definition_title(const struct file_index *index, size_t definition)
{
	return index->titles + index->definitions[definition].title;
}

/* Safe on any thread. A file without a grammar is one module, which mentions all its words. */
struct file_index file_index_of(const struct source_file *file, bool may_hold_tests,
				struct arena *arena);
void file_index_code(struct codec *codec, struct file_index *index);

/* The index of a pair: every source file of its newer side, and the old form of changed ones. */

struct indexed_file {
	struct file_ref ref;
	struct file_index index;
	bool is_test_code;
	bool is_old;   /* as it was on the older side, from which it differs now */
	uint32_t twin; /* the other form of a changed file, or NO_INDEX */
	/* Definitions are numbered through all files. */
	uint32_t first_definition;
};

struct source_index {
	const struct indexed_file *files; /* the newer side's by path, then the old forms by path */
	size_t file_count, new_count;
	size_t definition_count;
};

/* Copies of other projects' code, and what a build has generated. */
bool path_is_vendored(const char *path);
/* old_files are those of the older side, from which the changes lead to the newer. */
int source_index_load(struct source_index *out, struct repo *repo, struct cache *cache,
		      const struct file_list *old_files, const struct change_list *changes,
		      const struct settings *settings, struct arena *arena,
		      struct progress *progress, struct error *err);
/* The file as one side has it; NULL if that side has none, or it is not indexed. */
const struct indexed_file *source_index_find(const struct source_index *index, const char *path,
					     bool on_old_side);
const struct indexed_file *source_index_file_of(const struct source_index *index,
						uint32_t definition);
/* The innermost definition at a line, by its number in the whole index. */
uint32_t indexed_file_definition_at(const struct indexed_file *file, uint32_t line);

/* The tests that are written in the source. */

/* A mark of a file of the index. */
struct mark_ref {
	uint32_t file, mark;
};

/* More set-up than this says little about any one test, and would swell the graph. */
enum { MOST_SETUPS = 64 };

/* Set-up that several tests share. */
struct setup_list {
	struct key_span definitions; /* in written_tests.setups */
	uint32_t outer;		     /* the list of what is around them, or NO_INDEX */
};

struct written_test {
	struct mark_ref own;   /* its mark is NO_INDEX if the test is the whole file */
	struct mark_ref group; /* the class that runs it, which may have inherited it */
	uint32_t setup_list;   /* or NO_INDEX */
};

struct written_tests {
	const struct written_test *items; /* the newer side's, then those that only the older has */
	const char *const *names;	  /* as their runners give them, without parameters */
	size_t count, new_count;
	const struct setup_list *setup_lists;
	const uint32_t *setups;
};

/* old_files and changes are those of the index; manifests such as go.mod are read from them. */
int written_tests_load(struct written_tests *out, const struct source_index *index,
		       struct repo *repo, const struct file_list *old_files,
		       const struct change_list *changes, struct arena *arena, struct error *err);
/* The same for a mark in every form of its file: a hash of its name and its groups' names. */
uint64_t mark_identity(const struct file_index *index, uint32_t mark);
/*
 * Sets out[i] to the written test that names[i] is, or is a parameter set or subtest of; or to
 * NO_INDEX. The names may be a runner's or a report's.
 */
void written_names_match(uint32_t *out, const char *const *names, size_t count,
			 const char *const *written, size_t written_count);

/* The graph. Its nodes are the index's definitions, and after them the tests. */

/* Where the code of each test starts. A row for each test, of definitions. */
struct test_roots {
	struct sparse_matrix bodies; /* its own function, or all of its class or file */
	struct sparse_matrix setups; /* what runs around it unasked: set-up, hooks, fixtures */
};

struct test_roots test_roots_of(const struct source_index *index,
				const struct written_tests *written, const char *const *names,
				size_t count, struct arena *arena);

struct reference_graph;

/* The index must outlive the graph, which lives in the arena. */
const struct reference_graph *reference_graph_of(const struct source_index *index,
						 const struct test_roots *roots,
						 struct arena *arena);

/* A node that a search arrived at. */
struct reached {
	uint32_t node;
	uint32_t from;	/* the entry before it on the strongest chain; NO_INDEX for a start */
	float strength; /* of that chain, from 0 to 1: about the chance that it is really taken */
};

/* Room for searches, one after another. Start it as {.graph = graph}. */
struct graph_search {
	const struct reference_graph *graph;
	VEC(struct reached) reached; /* by the last search, the strongest first */
	struct search_state *state;
};

/* A test is estimated to reach a definition if a chain of at least this strength leads there. */
#define REACH_STRENGTH 0.05F

/* Finds what leads to a definition, down to a strength, and stops after most_nodes. */
void graph_search_users(struct graph_search *search, uint32_t definition, float least_strength,
			size_t most_nodes);
/* Finds what a test leads to, in the same way. A changed definition comes as its new form. */
void graph_search_reach(struct graph_search *search, uint32_t test, float least_strength,
			size_t most_nodes);
void graph_search_release(struct graph_search *search);
/* The test that a node is, or NO_INDEX for a definition. */
uint32_t graph_test(const struct reference_graph *graph, uint32_t node);
/* The node that stands for a definition: its new form, if it has one. */
uint32_t graph_node_of(const struct reference_graph *graph, uint32_t definition);

#endif
