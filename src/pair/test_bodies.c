/* Finds each test's source from its name alone, since few reports say where a test is. */
#include "config.h"

#include "load.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/*
 * Only the last MOST_NAME_PARTS identifiers of a name count. Of the test files that no test is
 * named after, only the first MOST_OTHER_FILES are searched.
 */
enum { MOST_NAME_PARTS = 12, MOST_OTHER_FILES = 1000 };

/* A name's identifiers, without its parameters; suite__case counts as three. */
struct name_parts {
	uint64_t hashes[MOST_NAME_PARTS], prefixed[MOST_NAME_PARTS]; /* as is, and after test_ */
	size_t count;
};

struct body_candidate {
	struct test_body body;
	struct name_parts place; /* of its path and qualified name */
	uint32_t namesake;	 /* the candidate before with the same last part */
};

struct body_finder {
	struct load *load;
	struct index_map named_parts; /* every part of the names still sought */
	bool *searched;		      /* by file of the older side */
	VEC(struct body_candidate) candidates;
	struct index_map functions, files; /* the newest candidate, by name or stem */
};

static bool in_identifier(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-' || byte & 0x80;
}

static void add_part(struct name_parts *parts, const char *text, size_t length)
{
	if (parts->count == MOST_NAME_PARTS) {
		parts->count--;
		memmove(parts->hashes, parts->hashes + 1, parts->count * sizeof *parts->hashes);
		memmove(parts->prefixed, parts->prefixed + 1, parts->count * sizeof *parts->hashes);
	}

	size_t prefix = length > 5 && text_starts_with(text, "test_") ? 5 : 0;

	parts->hashes[parts->count] = hash_bytes(text, length, 0);
	parts->prefixed[parts->count++] = hash_bytes(text + prefix, length - prefix, 0);
}

static void add_parts(struct name_parts *parts, const char *name)
{
	const char *end = name + strcspn(name, "[(");

	for (const char *at = name; at < end; at++) {
		const char *start = at;

		while (at < end && in_identifier(*at))
			at++;

		const char *joint = memmem(start, (size_t)(at - start), "__", 2);

		if (at > start)
			add_part(parts, start, (size_t)(at - start));
		if (joint && joint > start && joint + 2 < at) {
			add_part(parts, start, (size_t)(joint - start));
			add_part(parts, joint + 2, (size_t)(at - joint - 2));
		}
	}
}

static uint64_t stem_hash(const char *path)
{
	const char *name = path_basename(path);

	return hash_bytes(name, strcspn(name, "."), 0);
}

static void add_candidate(struct body_finder *finder, struct test_body body, const char *function)
{
	struct body_candidate candidate = { .body = body };

	add_parts(&candidate.place, body.path);
	if (function)
		add_parts(&candidate.place, function);
	if (candidate.place.count == 0)
		return;

	uint32_t *newest =
		function ? index_map_slot(&finder->functions,
					  candidate.place.prefixed[candidate.place.count - 1])
			 : index_map_slot(&finder->files, stem_hash(body.path));

	candidate.namesake = *newest;
	*newest = (uint32_t)finder->candidates.count;
	VEC_PUSH(finder->candidates, candidate);
}

static bool looks_like_tests(const char *path)
{
	return strcasestr(path, "test") || strcasestr(path, "spec");
}

/* Takes in the files that tests are named after or, with others, the rest that look like tests. */
static int search_files(struct body_finder *finder, bool others, struct error *err)
{
	struct load *load = finder->load;
	const char **paths = arena_array(&load->scratch, load->old_files.count, sizeof *paths);
	size_t count = 0;

	for (size_t i = 0; i < load->old_files.count && !(others && count == MOST_OTHER_FILES);
	     i++) {
		const char *path = load->old_files.items[i].path;
		bool is_wanted =
			others ? looks_like_tests(path)
			       : index_map_get(&finder->named_parts, stem_hash(path)) != NO_INDEX;

		if (is_wanted && !finder->searched[i] && churn_is_source(path)) {
			finder->searched[i] = true;
			paths[count++] = path;
		}
	}

	struct outline *outlines = arena_array(&load->scratch, count, sizeof *outlines);

	if (outline_files(outlines, load, paths, count, GRANULARITY_METHOD, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		add_candidate(finder, (struct test_body){ paths[i], { 1, LINE_LIMIT } }, NULL);
		for (size_t u = 0; u < outlines[i].unit_count; u++) {
			const struct outline_unit *unit = &outlines[i].units[u];

			if (unit->kind == UNIT_FUNCTION)
				add_candidate(finder, (struct test_body){ paths[i], unit->lines },
					      unit->name);
		}
	}
	return 0;
}

/* Of several functions of one name, the one whose file and class best match the test's name. */
static const struct test_body *best_of(const struct body_finder *finder, uint32_t newest,
				       const struct name_parts *name)
{
	const struct test_body *best = NULL;
	size_t most = 0;

	for (uint32_t i = newest; i < finder->candidates.count;
	     i = finder->candidates.items[i].namesake) {
		const struct body_candidate *candidate = &finder->candidates.items[i];
		size_t shared = 0;

		for (size_t a = 0; a < name->count; a++)
			for (size_t b = 0; b < candidate->place.count; b++)
				shared += name->hashes[a] == candidate->place.hashes[b];
		shared += looks_like_tests(candidate->body.path);
		if (shared >= most) {
			most = shared;
			best = &candidate->body;
		}
	}
	return best;
}

/*
 * Finds a test's body by the last part of its name, which names a function or, if the test is a
 * whole program, a file. A subtest's name has one more part, as in "TestParse/empty".
 */
static const struct test_body *locate(const struct body_finder *finder,
				      const struct name_parts *name)
{
	const struct test_body *body = NULL;

	for (size_t i = name->count; !body && i-- > 0 && name->count - i <= 2;) {
		body = best_of(finder, index_map_get(&finder->functions, name->prefixed[i]), name);
		if (!body && i + 1 == name->count)
			body = best_of(finder, index_map_get(&finder->files, name->hashes[i]),
				       name);
	}
	return body;
}

/* Returns how many are still unknown. */
static size_t locate_all(struct test_body *bodies, const struct body_finder *finder,
			 const struct name_parts *names)
{
	size_t missing = 0;

	for (size_t test = 0; test < finder->load->pair->suite.count; test++) {
		const struct test_body *body =
			bodies[test].path ? NULL : locate(finder, &names[test]);

		if (body)
			bodies[test] = *body;
		missing += !bodies[test].path;
	}
	return missing;
}

int load_test_bodies(struct test_body *bodies, struct load *load, struct error *err)
{
	const struct suite *suite = &load->pair->suite;
	struct name_parts *names = xcalloc(suite->count, sizeof *names);
	struct body_finder finder = { .load = load };
	int rc = load_old_files(load, err);

	finder.searched = arena_array(&load->scratch, load->old_files.count, sizeof(bool));
	for (size_t test = 0; test < suite->count; test++) {
		add_parts(&names[test], suite->names[test]);
		for (size_t i = 0; i < names[test].count; i++)
			*index_map_slot(&finder.named_parts, names[test].hashes[i]) = 0;
	}
	if (rc == 0)
		rc = search_files(&finder, false, err);
	if (rc == 0 && locate_all(bodies, &finder, names) &&
	    (rc = search_files(&finder, true, err)) == 0)
		locate_all(bodies, &finder, names);
	index_map_release(&finder.named_parts);
	index_map_release(&finder.functions);
	index_map_release(&finder.files);
	free(finder.candidates.items);
	free(names);
	return rc;
}
