/* Two versions of some files in; the changed units, and the edits within them, out. */
#ifndef SOONER_CHURN_H
#define SOONER_CHURN_H

#include "sooner/facts.h"
#include "sooner/settings.h"

/* path is NULL on the side where a file does not exist. */
struct source_file {
	const char *path, *text;
	size_t length;
};

/* Lines, both ends included; {0, 0} for none. */
struct line_span {
	uint32_t first, last;
};

/* By its name alone: is this program source, with a grammar or without? */
bool churn_is_source(const char *path);

enum unit_kind {
	UNIT_FUNCTION,
	UNIT_DECLARATION, /* code outside functions: constants, tables, macros, fields, imports */
	UNIT_STATEMENT,
	UNIT_FILE,
	UNIT_HUNK,
};

struct outline_unit {
	const char *name; /* qualified, such as Parser.parse; overloads are told apart */
	enum unit_kind kind;
	struct line_span lines;
	bool is_import;
};

/* The units of one file at one granularity. */
struct outline {
	const struct outline_unit *units;
	size_t unit_count;
	/* The units that a test covers by running a line; a row for each line from 0. */
	struct sparse_matrix line_units;
};

/* Safe to call from several threads. A file that cannot be parsed still gets an outline. */
struct outline outline_of(const struct source_file *file, enum granularity granularity,
			  struct arena *arena);
/* For caching. The version follows the definitions of the languages that the file may be in. */
uint64_t outline_version(const char *path);
void outline_pack(struct buffer *out, const struct outline *outline);
/* False if the bytes end early. */
bool outline_unpack(struct outline *out, const struct buffer *packed, struct arena *arena);

struct file_change {
	struct source_file old, new;
};

/* Where a line of an old file is now. line is 0 if it is gone. */
struct line_move {
	uint32_t file, line;
	bool changed; /* its statement was edited on the way */
};

struct churn_file {
	struct source_file old, new;
	const char *language;	       /* NULL without a grammar */
	const char *fallback;	       /* why a cheaper comparison was used, or NULL */
	struct outline outline;	       /* of the old side; equal to what outline_of gives */
	const struct line_move *moves; /* by old line, from 0 */
	size_t move_count;
};

/* Where the lines of one file went, found by comparing lines alone. Every move is to file 0. */
struct line_diff {
	struct line_move *moves;  /* by old line, from 0 */
	struct line_span *edited; /* new lines */
	size_t move_count, edited_count;
};

/*
 * Far quicker than comparing syntax, and as good where only a few lines differ here and there.
 * False if more do, since code may then have been moved or laid out anew.
 */
bool line_diff_of(struct line_diff *out, const struct file_change *change, struct arena *arena);

enum unit_status { UNIT_CHANGED, UNIT_DELETED, UNIT_ADDED };

struct churn_unit {
	const char *name;     /* on the old side, unless added */
	const char *new_name; /* NULL unless renamed */
	enum unit_kind kind;
	enum unit_status status;
	uint32_t old_file, new_file; /* indexes into files, or NO_INDEX */
	uint32_t outline_index; /* in the old file's outline, or NO_INDEX; hunks may share one */
	struct line_span old_lines, new_lines;
	/* The old lines whose tests cover it. */
	const uint32_t *probes;
	size_t probe_count;
	/* For a declaration: the names that it defines. */
	const char *const *defines;
	size_t define_count;
	size_t first_edit, edit_count;
};

/* Bytes of a text, the end excluded. */
struct byte_span {
	uint32_t start, end;
};

/* In rising order. */
struct byte_spans {
	const struct byte_span *items;
	size_t count;
};

/* A changed unit has at least one edit. A deleted or added unit has one, for all of it. */
struct churn_edit {
	uint32_t unit;
	const char *kind; /* a stable word: modified, inserted, removed, moved, renamed, ... */
	const char *what; /* plain words, such as "loop condition" or "string" */
	struct line_span old_lines, new_lines;
	/*
	 * The lines of the unit's old file whose tests reach the edit: its statement's, for an
	 * insertion those beside it, and for a signature the whole function's.
	 */
	const uint32_t *probes;
	size_t probe_count;
	/*
	 * The names and strings in the tokens that differ, and in the whole statements. Each is a
	 * list of words parted by spaces.
	 */
	const char *changed_words, *statement_words;
	/* The tokens that differ, in the old and the new file's text. */
	struct byte_spans old_marks, new_marks;
};

/* Immutable once made, and safe to share between threads. */
struct churn {
	const struct churn_file *files;
	size_t file_count;
	const struct churn_unit *units; /* by path and line; no unchanged ones */
	size_t unit_count;
	const struct churn_edit *edits;
	size_t edit_count;
	struct churn_internals *internals;
};

/*
 * Copies what it keeps. A file that was renamed and edited may come as a deletion and an addition:
 * it is paired here by content, so the result's files need not match the input one to one.
 */
int churn_new(struct churn **out, const struct file_change *changes, size_t count,
	      enum granularity granularity, struct progress *progress, struct error *err);
void churn_free(struct churn *churn);
/* For caching; changes are those that it was made from. Pack it before any thread shares it. */
void churn_pack(struct buffer *out, struct churn *churn, const struct file_change *changes,
		size_t count, enum granularity granularity);
/* NULL unless it was packed from the very same changes. */
struct churn *churn_unpack(const struct buffer *packed, const struct file_change *changes,
			   size_t count, enum granularity granularity);

/* Diversities under one setting of the kernel. Deleted and added units have 1. */
struct churn_weights {
	const double *unit_diversity, *edit_size;
	const bool *is_coarse; /* by unit: too large for the kernel to see whole */
};

/* Fast enough for every key press: it neither parses nor aligns. */
struct churn_weights churn_weigh(const struct churn *churn, const struct kernel_settings *kernel,
				 struct arena *arena);

/* One unit laid out for a reader. Nothing here touches git. */

/* An old line beside a new one; 0 where a side has none. */
struct line_pair {
	uint32_t old, new;
};

struct tree_row {
	const char *label; /* a token's text, which may be unprintable, or the kind of a node */
	uint32_t depth, line;
	bool is_token;
	bool differs; /* it is, or holds, a token that differs */
};

struct view_side {
	const char *text;	     /* the whole file; NULL where the unit does not exist */
	const uint32_t *line_starts; /* line n is from line_starts[n] up to line_starts[n + 1] */
	struct byte_spans marks;     /* the tokens that differ; no two overlap */
	const struct tree_row *tree; /* in preorder; empty if the file has no syntax tree */
	size_t tree_row_count;
};

struct unit_view {
	struct view_side old, new;
	const struct line_pair *rows; /* every line of both sides once, in order */
	size_t row_count;
};

/* Parses the unit's files again, so call it when the unit is opened and not for every frame. */
struct unit_view churn_view(const struct churn *churn, size_t index, struct arena *arena);

/* Adds the words of a text, and the contents of its strings, but nothing from its comments. */
void churn_add_names(struct names *out, const struct source_file *file);

struct name_use {
	uint32_t line, name;
};

/* Where a text has any of the names outside comments and strings, in order. It does not parse. */
size_t churn_find_names(const struct name_use **out, const struct source_file *file,
			const struct names *names, struct arena *arena);

#endif
