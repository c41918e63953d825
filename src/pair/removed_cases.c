#include "config.h"

#include "removed_cases.h"

#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

/* Several lines of one file, such as the rows of a table of parameters, but no function's body. */
static int has_lost_a_declaration(bool *out, struct load *load, const struct test_file *old,
				  const struct test_file *new, struct error *err)
{
	struct outline outline;
	struct index_map kept = { 0 };
	uint32_t line = 1;

	*out = false;
	if (outline_file(&outline, load, &old->ref, err) < 0)
		return -1;
	for (const char *at = new->source.text; *at; at += *at == '\n') {
		*index_map_slot(&kept, hash_bytes(at, strcspn(at, "\r\n"), 0)) = 0;
		at += strcspn(at, "\n");
	}
	for (const char *at = old->source.text; *at && !*out; at += *at == '\n', line++) {
		const struct sparse_matrix *line_units = &outline.line_units;

		*out = index_map_get(&kept, hash_bytes(at, strcspn(at, "\r\n"), 0)) == NO_INDEX;
		for (size_t i = 0;
		     line < line_units->row_count && i < sparse_row_size(line_units, line); i++)
			*out &= outline.units[sparse_row(line_units, line)[i]].kind !=
				UNIT_FUNCTION;
		at += strcspn(at, "\n");
	}
	index_map_release(&kept);
	return 0;
}

static uint64_t function_key(const struct load *load, uint32_t test)
{
	const char *name = load->catalog.test_names[test];

	return hash_bytes(name, test_name_base_length(name), 0);
}

/* The tests of one file, and what later sightings had of them. */
struct later_run {
	VEC(uint32_t) tests;
	struct index_map functions; /* by function_key */
	uint32_t sighting;	    /* the newest */
};

static struct later_run later_run_of(struct test_locator *locator, const struct file_ref *file,
				     uint32_t after)
{
	const struct load *load = locator->load;
	struct later_run run = { .sighting = NO_INDEX };
	const char *stem = path_stem(file->path, &locator->load->scratch);

	for (uint32_t test = 0; test < load->catalog.test_count; test++) {
		uint32_t last = load->last_sighting[test];

		if (last == NO_INDEX || !strstr(load->catalog.test_names[test], stem) ||
		    locate_test(locator, test)->file != file)
			continue;
		VEC_PUSH(run.tests, test);
		if (last < after &&
		    load->sightings.items[last].commit != load->sightings.items[after].commit) {
			*index_map_slot(&run.functions, function_key(load, test)) = 0;
			run.sighting = MIN(run.sighting, last);
		}
	}
	return run;
}

/* Whether a commit of a later date is from a merged branch that did not have the sighted one. */
static int is_beside(bool *out, struct load *load, const char *later,
		     const struct sighting *sighting, struct error *err)
{
	struct commit_record sighted = { .id = sighting->commit ? sighting->commit->to.stand_in
								: NULL };
	struct commit_place place;

	*out = false;
	if (!later || !sighted.id)
		return 0;
	if (repo_place_commits(&place, load->repo, later, &sighted, 1, &load->scratch,
			       load->progress, err) < 0)
		return -1;
	*out = !place.stand_in;
	return 0;
}

int drop_by_later_run(struct test_locator *locator, struct test_files *files,
		      const struct test_file *old, const struct file_ref *file, uint32_t sighting,
		      struct error *err)
{
	struct load *load = locator->load;
	struct later_run run = later_run_of(locator, file, sighting);
	const char *commit = run.sighting == NO_INDEX
				     ? NULL
				     : load->sightings.items[run.sighting].present_commit;
	const struct stored_commit *then = load->sightings.items[sighting].commit;
	const struct test_file *ran, *present;
	struct file_ref ref = *file;
	bool is_evidence = false, is_unrelated = false;
	int rc = commit ? repo_file_at(&ref, load->repo, commit, file->path, err) : 0;

	if (rc == 0 && run.sighting != NO_INDEX &&
	    (rc = test_file_read(&ran, files, &ref, err)) == 0 && ran->source.path)
		rc = has_lost_a_declaration(&is_evidence, load, old, ran, err);
	for (size_t i = 0; is_evidence && i < run.tests.count; i++)
		is_evidence =
			index_map_get(&run.functions, function_key(load, run.tests.items[i])) !=
				NO_INDEX ||
			!test_file_has(ran, locator->locations[run.tests.items[i]].within.function);
	if (is_evidence)
		rc = is_beside(&is_unrelated, load, commit, &load->sightings.items[sighting], err);
	if (is_evidence && rc == 0)
		rc = test_file_read(&present, files, file, err);
	for (size_t i = 0; rc == 0 && is_evidence && !is_unrelated && i < run.tests.count; i++) {
		const char *function = locator->locations[run.tests.items[i]].within.function;
		uint32_t *last = &load->last_sighting[run.tests.items[i]];

		/* The run could not have had a function that has come back since. */
		if (!test_file_has(ran, function) && test_file_has(present, function))
			continue;
		if (load->sightings.items[*last].commit == then && *last >= sighting)
			*last = NO_INDEX;
	}
	free(run.tests.items);
	index_map_release(&run.functions);
	return rc;
}
