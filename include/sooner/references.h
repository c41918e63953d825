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

struct file_index {
	const struct definition *definitions; /* in the order of the text, the module first */
	size_t definition_count;
	const uint32_t *keys;
	size_t key_count;
	const char *titles;
	size_t title_bytes;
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

/* The graph. Its nodes are the index's definitions, and after them the tests. */

/* Where the code of each test starts. A row for each test, of definitions. */
struct test_roots {
	struct sparse_matrix bodies; /* its own function, or all of its class or file */
	struct sparse_matrix setups; /* what runs around it unasked: set-up, hooks, fixtures */
};

struct test_roots test_roots_of(const struct source_index *index, const char *const *names,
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
