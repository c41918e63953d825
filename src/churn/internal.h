/*
 * How a churn is made. Files are paired (files.c) and parsed, and their units matched (matching.c).
 * Each matched pair that differs has its renames undone (renames.c) and its statements aligned
 * (align.c), which gives edits (edits.c) and the fragments that the kernel will weigh (sites.c).
 */
#ifndef CHURN_INTERNAL_H
#define CHURN_INTERNAL_H

#include "pairing.h"

#include "sooner/churn.h"
#include "sooner/kernel.h"
#include "sooner/syntax.h"

/* What is kept for weighted pair. */

/* One place where two trees differ. */
struct site {
	struct tree old, new;
};

/* An edit's size is its weight times 1 - (1 - base) times the product of its sites' similarities.
 */
struct edit_cost {
	enum weight weight; /* WEIGHT_COUNT for 1 */
	double base;
	const struct site *sites;
	size_t site_count;
	struct whole_unit *whole; /* NULL unless two versions of a unit were compared */
};

struct whole_unit {
	struct site site;
	size_t edit_count; /* they lie side by side */
};

struct churn_internals {
	struct arena arena;
	const struct edit_cost *costs; /* by edit */
};

/* What is needed only on the way. */

struct edit {
	struct churn_edit shown;
	struct edit_cost cost;
	uint32_t old_statement, new_statement; /* or NO_INDEX */
};

struct finding {
	struct churn_unit unit;
	struct edit *edits; /* unit.edit_count of them */
};

/* A unit in one version. */
struct piece {
	struct syntax_unit *unit;
	struct side *side;
	struct piece *parent, *partner;
	uint32_t outline_index; /* its own, or its first statement's */
	bool settled;		/* known to be unchanged */
	bool relocated;
};

struct side {
	struct source_file source;
	uint32_t file;
	struct syntax_units units;
	struct piece *pieces;
	uint32_t *line_starts; /* by line, from 1 to one past the last */
	uint32_t line_count;
};

/* One thread at a time works on a file. */
struct file_work {
	struct side old, new;
	struct churn_file *file;
	struct line_move *moves;
	VEC(struct finding) findings;
	struct arena kept, scratch;
};

struct churn_work {
	struct file_work *files;
	size_t file_count;
	enum granularity granularity;
	struct index_map renamed; /* the renamed_key of each function that has a new name */
	struct progress *progress;
};

struct lines {
	const uint32_t *items;
	size_t count;
};

/* Two versions of a unit while they are compared. One of the pieces may be NULL. */
struct unit_comparison {
	const struct churn_work *work;
	struct file_work *file;
	struct piece *old_piece, *new_piece;
	struct statements old, new;
	struct pairing pairing;
	bool *in_order; /* by old statement */
	struct lines body;
	VEC(struct edit) edits;
	struct arena scratch;
};

/* files.c: sorted by path, and with deletions joined to the additions that are much like them. */
struct file_change *pair_files(const struct file_change *changes, size_t *count,
			       struct arena *arena);

/* lines.c */

/* Where each line starts, from line 1 to one past the last. */
uint32_t *line_starts_of(uint32_t *line_count, const struct source_file *source,
			 struct arena *arena);
/* Without the blanks at its end. */
struct byte_span line_bytes(const char *text, const uint32_t *starts, uint32_t line);
/* The first record of a line holds, except that any change to it does. */
void move_line(struct file_work *file, uint32_t old_line, struct line_move to);
/* For two trees of one shape. */
void move_tree(struct file_work *file, const struct syntax_node *old, const struct syntax_node *new,
	       uint32_t new_file);
/* Lets lines without tokens follow the line before them. */
void move_remaining_lines(struct file_work *file, const struct churn_work *work);

/* outline.c: first_index, if given, gets for each unit its own or its first statement's index. */
struct outline outline_from(uint32_t *first_index, const struct source_file *file,
			    const struct syntax_units *units, enum granularity granularity,
			    struct arena *arena);
/* The lines that hold a statement's own tokens; for the first, the unit's body. */
struct lines statement_lines(const struct syntax_unit *unit, const struct statements *statements,
			     uint32_t index, struct arena *arena);
const char *statement_name(const struct syntax_unit *unit, const struct statements *statements,
			   uint32_t index, const char *text, struct arena *arena);

/* matching.c */

void match_within_file(struct file_work *file);
void match_across_files(struct churn_work *work);
uint64_t renamed_key(uint64_t old_label, uint64_t new_label);

/* renames.c: relabels the old statements. Adds the tokens renamed to the marks of an edit. */
bool undo_renames(struct unit_comparison *pair, struct churn_edit *edit);

/* align.c */
void align_statements(struct unit_comparison *pair);

/* sites.c */

/* Adds to a cost the places where two statements differ. */
void find_sites(struct edit_cost *cost, const struct syntax_node *old,
		const struct syntax_node *new, struct arena *kept, struct arena *scratch);
struct site whole_site(const struct syntax_node *old, const struct syntax_node *new,
		       struct arena *arena);

/* tokens.c */

/* Fills in the marks and words of an edit. Either tree may be NULL. Returns the tokens' class. */
enum weight describe_tokens(struct churn_edit *edit, struct unit_comparison *pair,
			    const struct syntax_node *old, const struct syntax_node *new);
/* Sorted, and without repeats. */
struct byte_spans spans_in_order(const struct byte_span *spans, size_t count, struct arena *arena);
/* Adds the words in a stretch of text, up to a limit on their total length. */
void add_words(struct buffer *words, const char *text, struct byte_span span);

/* edits.c */

/* {0, 0} for NULL. */
struct line_span piece_span(const struct piece *piece);
void find_edits(struct unit_comparison *pair);
/* For a statement, or with NO_INDEX all of a unit, that exists on one side only. */
void add_whole_edit(struct unit_comparison *pair, uint32_t statement);

/* findings.c: adds to a file's findings what became of a unit. Either piece may be NULL. */
void compare_pieces(const struct churn_work *work, struct file_work *file, struct piece *old,
		    struct piece *new);

/* hunks.c */
void compare_by_hunks(struct file_work *file);

#endif
