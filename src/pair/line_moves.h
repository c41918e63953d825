/* Where the lines of some changed files went, for carrying coverage along. */
#ifndef SOONER_PAIR_LINE_MOVES_H
#define SOONER_PAIR_LINE_MOVES_H

#include "load.h"

struct traced_file {
	const char *old_path, *new_path; /* NULL where it does not exist */
	struct line_move *moves;	 /* by old line, to one of the traced files */
	struct line_span *edited;	 /* new lines that were edited or added */
	size_t move_count, edited_count;
	size_t unit_count;	/* changed or added */
	bool is_interdependent; /* lines may have moved between it and another file */
};

struct traced_files {
	struct traced_file *items;
	size_t count;
};

/*
 * Uses up the changes. The result lives in the load's scratch arena, and may be changed. Unless
 * units are to be counted, a file with small changes is not parsed. The caller flushes the cache.
 */
int trace_line_moves(struct traced_files *out, struct load *load, struct change_list changes,
		     bool counts_units, struct error *err);

#endif
