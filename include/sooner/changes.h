/* How the commands and the explorer alike speak of a pair's changes. */
#ifndef SOONER_CHANGES_H
#define SOONER_CHANGES_H

#include "sooner/pair.h"

/* For a unit whose weights are coarse. */
#define COARSE_REMARK "too large for kernel.scope=whole, which saw only the top of its tree"

/* Whether the number of tests means anything. */
static inline bool reach_is_known(enum reach reach)
{
	return reach == REACH_TESTED || reach == REACH_NONE;
}

static inline const char *churn_file_path(const struct churn_file *file)
{
	return file->new.path ? file->new.path : file->old.path;
}

/* Fills an empty buffer with a unit's new name, and the first few things that its edits touch. */
void describe_edits(struct buffer *out, const struct churn *churn, const struct churn_unit *unit);

#endif
