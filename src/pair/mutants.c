/* The faults that were planted in a pair, with their killers as tests of its suite. */
#include "config.h"

#include "load.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A work tree has no id, so what its changed files hold stands for one. */
static const char *key_of(const struct load *load)
{
	const struct pair *pair = load->pair;
	uint64_t hash = 0;

	if (!pair->range.to.is_work_tree)
		return arena_strdup(load->arena, pair->range.to.id);
	for (size_t i = 0; i < pair->churn->file_count; i++) {
		const struct source_file *file = &pair->churn->files[i].new;
		const char *path = file->path ? file->path : pair->churn->files[i].old.path;

		hash = hash_combine(hash, hash_text(path));
		if (file->path)
			hash = hash_combine(hash, hash_bytes(file->text, file->length, 0));
	}
	return arena_format(load->arena, MUTANTS_WORK_PREFIX "%016" PRIx64, hash);
}

/* The suite may know a killer as it is, by the entry that it is a case of, or from the source. */
static uint32_t *find_in_suite(struct load *load, const struct catalog *catalog)
{
	const struct suite *suite = &load->pair->suite;
	uint32_t *found = arena_array(&load->scratch, catalog->test_count, sizeof *found);
	uint32_t *written = arena_array(&load->scratch, catalog->test_count, sizeof *written);
	struct names names = { 0 };
	struct index_map by_flat_name = { 0 };
	size_t first = suite->count;

	for (size_t test = 0; test < suite->count; test++) {
		names_add(&names, suite->names[test]);
		*index_map_slot(&by_flat_name,
				hash_text(test_name_flat(suite->names[test], &load->scratch))) =
			(uint32_t)test;
	}
	while (first && suite->flags[first - 1] & TEST_WRITTEN)
		first--;
	written_names_match(written, catalog->test_names, catalog->test_count, suite->names + first,
			    suite->count - first);
	for (size_t known = 0; known < catalog->test_count; known++) {
		char *name = arena_strdup(&load->scratch, catalog->test_names[known]);
		size_t length = strlen(name);

		while ((found[known] = names_find(&names, name)) == NO_INDEX &&
		       (length = test_name_entry_length(name, length)))
			name[length] = '\0';
		if (found[known] == NO_INDEX && written[known] != NO_INDEX)
			found[known] = (uint32_t)first + written[known];
		if (found[known] == NO_INDEX)
			found[known] = index_map_get(
				&by_flat_name, hash_text(test_name_flat(catalog->test_names[known],
									&load->scratch)));
	}
	index_map_release(&by_flat_name);
	names_release(&names);
	return found;
}

static void take_mutants(struct load *load, const struct mutant_set *set,
			 const struct catalog *catalog)
{
	struct pair *pair = load->pair;
	struct mutant *mutants = arena_copy(load->arena, set->mutants, set->count, sizeof *mutants);
	uint32_t *planted = arena_array(load->arena, set->count, sizeof *planted), row_count = 0;
	const uint32_t *suite_test = set->count ? find_in_suite(load, catalog) : NULL;
	size_t *last_killed = arena_array(&load->scratch, pair->suite.count, sizeof *last_killed);
	struct sparse_builder cells = { 0 };

	for (uint32_t m = 0; m < set->count; m++) {
		uint32_t *killers = (uint32_t *)mutants[m].killers;
		size_t count = 0;

		for (size_t i = 0; i < mutants[m].killer_count; i++) {
			uint32_t test = suite_test[killers[i]];

			if (test == NO_INDEX || last_killed[test] == m + 1)
				continue;
			last_killed[test] = m + 1;
			killers[count++] = test;
		}
		mutants[m].killer_count = count;
		/* A timeout ended the run, so not all tests that would find it are known. */
		if (!count || mutants[m].status != MUTANT_KILLED)
			continue;
		for (size_t i = 0; i < count; i++)
			sparse_add(&cells, row_count, killers[i]);
		planted[row_count++] = m;
	}
	pair->mutants = mutants;
	pair->mutant_count = set->count;
	pair->planted_faults = sparse_finish(&cells, row_count, pair->suite.count, load->arena);
	pair->planted_mutant = planted;
}

int load_mutants(struct load *load, struct error *err)
{
	struct mutant_set set = { .from = load->pair->range.from.id, .to = key_of(load) };
	struct catalog catalog = { 0 };
	int rc = load->is_backtest ? 0 : store_has_mutants(load->store, set.to, err);

	load->pair->mutants_key = set.to;
	if (rc > 0 && (rc = store_read_begin(&catalog, load->store, &load->scratch, err)) == 0) {
		rc = store_read_mutants(&set, load->store, load->arena, err);
		if (rc == 0 && !set.count) {
			set.from = "";
			rc = store_read_mutants(&set, load->store, load->arena, err);
		}
		store_read_end(load->store);
	}
	if (rc == 0)
		take_mutants(load, &set, &catalog);
	return rc;
}
