/* The demo: a repository and its database, made from share/demo. */
#ifndef SOONER_DEMO_H
#define SOONER_DEMO_H

#include "sooner/workspace.h"

/* The pair to see first: a harmless rename all over the lexer hides one wrong loop condition. */
#define DEMO_RANGE "v2.0..v2.1"

struct demo {
	const char *folder; /* absolute; in the arena */
	bool is_new;	    /* false if it was there already */
};

/*
 * Makes the demo in a new or empty folder, or with NULL in the user's cache. A demo that is there
 * already stays as the user left it, and any other content is refused. A failure leaves no part of
 * a demo behind.
 */
int demo_make(struct demo *out, const char *folder, struct arena *arena, struct progress *progress,
	      struct error *err);
/* Whether the top of a work tree, which may be NULL, is that of a demo. */
bool demo_is_at(const char *top);
/* Whether the workspace is a demo with its own database. */
bool demo_is_in(const struct workspace *workspace);

#endif
