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

/* What a churn keeps, so that churn_weigh can size its edits under any kernel setting. */

/* One place where two trees differ. */
struct diff_site {
	struct tree old, new;
};

/* An edit's size is its weight times 1 - (1 - base) times the product of its sites' similarities.
 */
struct edit_cost {
	enum weight weight; /* WEIGHT_COUNT for 1 */
	double base;
	/* The class whose weight keeps a changed string from fading, if has_string. */
	enum weight string_weight;
	bool has_string;
	const struct diff_site *sites;
	size_t site_count;
	struct whole_unit *whole; /* NULL unless two versions of a unit were compared */
};

/* Both versions of a whole unit, which kernel.scope=whole compares in one go. */
struct whole_unit {
	struct diff_site site;
	size_t edit_count; /* the unit's edits, which are consecutive */
};

struct churn_internals {
	struct arena arena;
	const struct edit_cost *costs; /* by edit */
};

/* What is needed only while churn_new runs. */

struct pending_edit {
	struct churn_edit shown;
	struct edit_cost cost;
	uint32_t old_statement, new_statement; /* or NO_INDEX */
};

/* A changed, deleted or added unit, with its edits. */
struct unit_finding {
	struct churn_unit unit;
	struct pending_edit *edits; /* unit.edit_count of them */
};

/* A unit in one version of a file. Its partner is the same unit in the other version, or NULL. */
struct unit_version {
	struct syntax_unit *unit;
	struct file_side *side;
	struct unit_version *parent, *partner;
	uint32_t outline_index; /* its own, or its first statement's */
	bool is_unchanged;	/* equal to its partner, so not compared */
	bool relocated;
	bool is_kept_import; /* the other version imports all that it does */
};

/* The old or the new version of a file, parsed. */
struct file_side {
	struct source_file source;
	uint32_t file;
	struct syntax_units units;
	struct unit_version *versions;
	uint32_t *line_starts; /* by line, from 1 to one past the last */
	uint32_t line_count;
};

/* The comparison of one file. One thread at a time works on it. */
struct file_work {
	struct file_side old, new;
	struct churn_file *file;
	struct line_move *moves;
	VEC(struct unit_finding) findings;
	VEC(uint64_t) renamed_fields; /* the renamed_key of each */
	struct arena kept, scratch;
};

struct churn_work {
	struct file_work *files;
	size_t file_count;
	enum granularity granularity;
	struct index_map renamed; /* the renamed_key of each function or field with a new name */
	struct progress *progress;
};

struct line_numbers {
	const uint32_t *items;
	size_t count;
};

/* Two versions of a unit while they are compared. Either version may be NULL. */
struct unit_comparison {
	const struct churn_work *work;
	struct file_work *file;
	struct unit_version *old_version, *new_version;
	struct statements old, new;
	struct pairing pairing;
	bool *in_order; /* by old statement */
	bool *old_kept,
		*new_kept; /* by statement: an import of what the other version imports too */
	struct line_numbers body;
	VEC(struct pending_edit) edits;
	struct arena scratch;
};

/* files.c: sorted by path, and with deletions joined to the additions that are much like them. */
struct file_change *pair_files(const struct file_change *changes, size_t *count,
			       struct arena *arena);

/* lines.c */

/* Where each line starts, from line 1 to one past the last. */
uint32_t *line_starts_of(uint32_t *line_count, const struct source_file *source,
			 struct arena *arena);
/* The bytes of a line, without the blanks at its end. */
struct byte_span line_bytes(const char *text, const uint32_t *starts, uint32_t line);
/*
 * Records where an old line is in the new version. A line with several statements is recorded
 * several times: it keeps the first destination, and counts as changed if any call says so.
 */
void move_line(struct file_work *file, uint32_t old_line, struct line_move to);
/* Calls move_line for the lines of each node. The two trees must have the same shape. */
void move_tree(struct file_work *file, const struct syntax_node *old, const struct syntax_node *new,
	       uint32_t new_file);
/*
 * Places the lines that have no tokens, such as comments: each goes right after the last placed
 * line, if the new file has the same text there.
 */
void move_remaining_lines(struct file_work *file, const struct churn_work *work);

/*
 * outline.c: as outline_of, for a parsed file. first_index may be NULL; else it gets each unit's
 * index in the outline, or at statement granularity that of its first statement.
 */
struct outline outline_from(uint32_t *first_index, const struct source_file *file,
			    const struct syntax_units *units, enum granularity granularity,
			    struct arena *arena);
/* The lines that hold a statement's own tokens; for the first, the unit's body. */
struct line_numbers statement_lines(const struct syntax_unit *unit,
				    const struct statements *statements, uint32_t index,
				    struct arena *arena);
const char *statement_name(const struct syntax_unit *unit, const struct statements *statements,
			   uint32_t index, const char *text, struct arena *arena);

/* matching.c */

void match_within_file(struct file_work *file);
void match_across_files(struct churn_work *work);
uint64_t renamed_key(uint64_t old_label, uint64_t new_label);

/*
 * renames.c: gives renamed names their new labels in the old statements, so that these compare as
 * equal. Marks the renamed tokens in edit, and returns whether there are any.
 */
bool undo_renames(struct unit_comparison *pair, struct churn_edit *edit);

/* fields.c: fills in renamed_fields, and matches the units that are such fields. */
void find_renamed_fields(struct file_work *file);

/* imports.c: these set is_kept_import, and old_kept and new_kept. */
void find_kept_import_units(struct file_work *file);
void find_kept_import_statements(struct unit_comparison *pair);

/* align.c */

/* A statement's tree without its messages; the tree itself if it has none. The root stays. */
const struct syntax_node *without_messages(const struct syntax_node *nodes, struct arena *arena);
void align_statements(struct unit_comparison *pair);

/* sites.c */

/* Adds to a cost the places where two statements differ. */
void find_sites(struct edit_cost *cost, const struct syntax_node *old,
		const struct syntax_node *new, struct arena *kept, struct arena *scratch);
struct diff_site whole_site(const struct syntax_node *old, const struct syntax_node *new,
			    struct arena *arena);

/* tokens.c */

/* The tokens in which two trees differ, outside messages. */
struct token_difference {
	enum weight weight; /* their class, or WEIGHT_COUNT if they have several */
	size_t code_strings, plain_strings;
};

/* Fills in the marks and words of an edit. Either tree may be NULL. */
struct token_difference describe_tokens(struct churn_edit *edit, struct unit_comparison *pair,
					const struct syntax_node *old,
					const struct syntax_node *new);
/* A sorted copy of the spans, without empty or overlapping ones. */
struct byte_spans spans_in_order(const struct byte_span *spans, size_t count, struct arena *arena);
/* Adds the words in a stretch of text, up to a limit on their total length. */
void add_words(struct buffer *words, const char *text, struct byte_span span);

/* edits.c */

/* The unit's lines; {0, 0} for NULL. */
struct line_span unit_version_span(const struct unit_version *version);
void find_edits(struct unit_comparison *pair);
/* Adds the edit for a statement that was added or deleted; with NO_INDEX, for a whole unit. */
void add_whole_edit(struct unit_comparison *pair, uint32_t statement);

/* findings.c: adds to a file's findings what became of a unit. old or new may be NULL. */
void compare_unit_versions(const struct churn_work *work, struct file_work *file,
			   struct unit_version *old, struct unit_version *new);

/* hunks.c */
void compare_by_hunks(struct file_work *file);

#endif
