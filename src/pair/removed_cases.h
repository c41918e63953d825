/* Evidence from a later run that a case is gone, where the source cannot tell. */
#ifndef SOONER_PAIR_REMOVED_CASES_H
#define SOONER_PAIR_REMOVED_CASES_H

#include "test_locations.h"

/*
 * Names that are computed, such as parameter sets, are not in the source. They are gone if their
 * file changed in a way that can remove them, and then every function in it ran without them.
 * old is the file as the sighting saw it, and file is the present one.
 */
int drop_by_later_run(struct test_locator *locator, struct test_files *files,
		      const struct test_file *old, const struct file_ref *file, uint32_t sighting,
		      struct error *err);

#endif
