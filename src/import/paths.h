/* Finding the tracked file that a path in a report stands for. */
#ifndef SOONER_IMPORT_PATHS_H
#define SOONER_IMPORT_PATHS_H

#include "sooner/repo.h"

enum { PATH_UNMATCHED = -1, PATH_AMBIGUOUS = -2 };

/*
 * Sets out[i] to the index in files of reported path i, or to one of the values above.
 * maps holds FROM=TO rules, of which the last that fits is used. top is the work tree, or NULL.
 */
int paths_match(ptrdiff_t *out, const struct names *reported, const struct file_list *files,
		struct text_list maps, const char *top, struct error *err);

#endif
