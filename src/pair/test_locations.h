/* Which file a test is written in, going by its name, on the side whose suite is wanted. */
#ifndef SOONER_PAIR_TEST_LOCATIONS_H
#define SOONER_PAIR_TEST_LOCATIONS_H

#include "test_files.h"

struct test_location {
	bool is_known; /* the rest has been worked out */
	struct test_name name;
	struct test_name within;     /* the part of the name inside its file */
	const struct file_ref *file; /* NULL if the name leads to none, or to several */
	bool has_file;
};

/* Start it as {.load = load}. */
struct test_locator {
	struct load *load;
	struct file_list present; /* the files of that side; NULL items until they are needed */
	struct names stems;
	struct sparse_matrix stem_files; /* by stem, the present files */
	struct test_location *locations; /* by test of the catalog */
};

/* Fills in present, once. The two functions below need it. */
int list_present_files(struct test_locator *locator, struct error *err);
/* number counts the files that have this stem, from 0. NULL past the last. */
const struct file_ref *present_file_with_stem(const struct test_locator *locator, const char *stem,
					      size_t number);
const struct test_location *locate_test(struct test_locator *locator, uint32_t test);
void test_locator_release(struct test_locator *locator);

#endif
