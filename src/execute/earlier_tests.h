/* For runners that take their list from earlier runs, and find the other tests as they go. */
#ifndef EXECUTE_EARLIER_TESTS_H
#define EXECUTE_EARLIER_TESTS_H

#include "results.h"

/*
 * *out is NULL if the run needs a true list: to deal it to shards, to apply rule.never, or to
 * select with nothing known. filter is as in struct listing.
 */
int earlier_tests_find(const struct earlier_tests **out, struct workspace *workspace,
		       const struct execution *execution, const struct runner *runner,
		       const char *filter, struct arena *arena, struct error *err);

#endif
