/* Finding the tracked file that a path in a report stands for. */
#ifndef SOONER_IMPORT_PATHS_H
#define SOONER_IMPORT_PATHS_H

#include "sooner/repo.h"

enum { PATH_UNMATCHED = -1, PATH_AMBIGUOUS = -2 };

struct go_module {
	const char *path, *folder; /* the folder is "" or ends with a slash */
	bool is_preferred; /* over another of the same path: go.work uses it, or it is at the top */
};

struct go_modules {
	struct go_module *items;
	size_t count;
};

int go_modules_read(struct go_modules *out, struct repo *repo, const struct file_list *files,
		    struct arena *arena, struct error *err);
/* The index of the file with that import path, or one of the values above. */
ptrdiff_t go_modules_match(struct go_modules modules, const struct file_list *files,
			   const char *path, struct arena *arena);

/*
 * Sets out[i] to the index in files of reported path i, or to one of the values above.
 * maps holds FROM=TO rules, of which the last that fits is used. top is the work tree, or NULL.
 */
int paths_match(ptrdiff_t *out, const struct names *reported, const struct file_list *files,
		struct go_modules modules, struct text_list maps, const char *top,
		struct error *err);

#endif
