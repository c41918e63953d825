/* Finds the matrices of a database; sooner/matrix.h says how they are kept. */
#include "config.h"

#include "internal.h"

#include "sooner/matrix.h"

bool store_holds_matrices(const char *path)
{
	struct error left_to_the_command;
	struct store *store = NULL;
	bool holds = false;

	if (file_exists(path) &&
	    store_open(&store, path, STORE_READ, 0, &left_to_the_command) == 0 &&
	    begin_reading(store, &left_to_the_command) == 0) {
		holds = store->has_tables &&
			sql(NULL, store, &left_to_the_command,
			    "SELECT 1 FROM recording WHERE commit_id IN (?, ?)", "tt",
			    COVERAGE_MATRIX_ID, FAULT_MATRIX_ID) > 0;
		store_read_end(store);
	}
	store_close(store);
	return holds;
}

int store_read_matrix_tests(const uint32_t **tests, size_t *count, struct store *store,
			    const struct catalog *catalog, const char *id, struct arena *arena,
			    struct error *err)
{
	*tests = NULL;
	*count = 0;
	for (size_t i = 0; i < catalog->listing_count; i++)
		if (strcmp(catalog->listings[i].commit, id) == 0)
			return store_read_listing(tests, count, store, &catalog->listings[i], arena,
						  err);
	return 0;
}
