/* Sorts the stored cycles into a pair's past and its outcome, and makes its suite from them. */
#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

enum {
	CYCLE_PAST = 1,	    /* strategies may know it */
	CYCLE_OUTCOME = 2,  /* run on the newer side */
	CYCLE_RECORDED = 4, /* run on the commit of the coverage */
	CYCLE_LATER = 8,    /* run after that commit, or there is no coverage */
};

/* For each of the commits, whether it is start or an ancestor of it: not NO_INDEX. */
static int find_ancestors(uint32_t **out, struct load *load, const struct names *commits,
			  const char *start, struct error *err)
{
	*out = arena_array(&load->scratch, commits->count, sizeof **out);
	return repo_distances(*out, load->repo, start, commits, false, load->progress, err);
}

/*
 * For a cycle of no commit, of another branch, or of a commit that this clone lacks, only dates can
 * tell. One with no date at all is taken as past.
 */
static unsigned role_by_date(struct load *load, const struct cycle *cycle)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	const struct version *to = &load->pair->range.to;
	bool is_later = !cycle->commit && cycle->started > (double)coverage->version.time;
	struct version commit;
	struct error absent;

	if (!to->is_work_tree &&
	    (cycle->started >= (double)to->time ||
	     (cycle->commit && repo_resolve(&commit, load->repo, cycle->commit, &absent) == 0 &&
	      commit.time >= to->time)))
		return 0;
	return CYCLE_PAST | (is_later || !coverage->present ? CYCLE_LATER : 0);
}

static int find_roles(uint8_t *roles, struct load *load, struct error *err)
{
	const struct pair *pair = load->pair;
	const struct range *range = &pair->range;
	const char *covered = pair->coverage.present ? pair->coverage.version.id : NULL;
	uint32_t *before_from, *before_to, *before_covered = NULL;
	struct names commits = { 0 };
	int rc = -1;

	for (size_t i = 0; i < load->catalog.cycle_count; i++)
		if (load->catalog.cycles[i].commit)
			names_add(&commits, load->catalog.cycles[i].commit);
	if (find_ancestors(&before_from, load, &commits, range->from.id, err) < 0 ||
	    find_ancestors(&before_to, load, &commits, range->to.id, err) < 0 ||
	    (covered && find_ancestors(&before_covered, load, &commits, covered, err) < 0))
		goto done;
	for (size_t i = 0; i < load->catalog.cycle_count; i++) {
		const struct cycle *cycle = &load->catalog.cycles[i];
		uint32_t commit = cycle->commit ? names_find(&commits, cycle->commit) : NO_INDEX;
		bool related = commit != NO_INDEX &&
			       (before_from[commit] != NO_INDEX || before_to[commit] != NO_INDEX);

		if (!related) {
			roles[i] = (uint8_t)role_by_date(load, cycle);
			continue;
		}
		roles[i] = before_to[commit] == 0 && !range->to.is_work_tree ? CYCLE_OUTCOME
									     : CYCLE_PAST;
		if (!covered || before_covered[commit] == NO_INDEX)
			roles[i] |= CYCLE_LATER;
		else if (before_covered[commit] == 0)
			roles[i] |= CYCLE_RECORDED;
	}
	rc = 0;
done:
	names_release(&commits);
	return rc;
}

/* Leaves a role only to the newest limit cycles that have it. */
static void keep_newest(uint8_t *roles, size_t count, unsigned role, size_t limit)
{
	for (size_t kept = 0; count--;)
		if (roles[count] & role && ++kept > limit)
			roles[count] &= (uint8_t)~role;
}

static int read_cycles(uint8_t *roles, struct load *load, struct error *err)
{
	struct catalog *catalog = &load->catalog;
	size_t count = catalog->cycle_count, past_count = 0;
	struct cycle *past = arena_array(load->arena, count, sizeof *past);

	for (size_t i = 0; i < count; i++) {
		if (!(roles[i] & (CYCLE_PAST | CYCLE_OUTCOME)) || i >= load->first_unknown_cycle)
			roles[i] = 0;
		/* When a commit was run twice, its first run is past for the second. */
		else if (roles[i] & CYCLE_OUTCOME && load->first_unknown_cycle != NO_INDEX)
			roles[i] ^= CYCLE_OUTCOME | CYCLE_PAST;
	}
	keep_newest(roles, count, CYCLE_LATER, (size_t)load->settings->history.recent);
	if (load->settings->history.cycles)
		keep_newest(roles, count, CYCLE_PAST, (size_t)load->settings->history.cycles);
	for (size_t i = 0; i < count; i++) {
		if (roles[i] &&
		    (progress_step(load->progress, "reading results", i, count, err) < 0 ||
		     store_read_runs(catalog, load->store, i, load->arena, err) < 0))
			return -1;
		if (roles[i] & CYCLE_PAST)
			past[past_count++] = catalog->cycles[i];
	}
	load->pair->past =
		(struct history){ catalog->test_names, catalog->test_count, past, past_count };
	return 0;
}

/* The arrays of the suite while they can still be written. */
struct suite_builder {
	uint32_t *history_test, *suite_test;
	uint8_t *flags;
	size_t count;
};

static void add_member(struct suite_builder *members, uint32_t test, uint8_t flags)
{
	if (members->suite_test[test] != NO_INDEX)
		return;
	members->suite_test[test] = (uint32_t)members->count;
	members->flags[members->count] = flags;
	members->history_test[members->count++] = test;
}

/* Oldest first, since later cycles may have run in a strategy's order. */
static void add_cycles(struct suite_builder *members, const struct catalog *catalog,
		       const uint8_t *roles, unsigned role, uint8_t flags)
{
	for (size_t i = 0; i < catalog->cycle_count; i++)
		for (size_t r = 0; roles[i] & role && r < catalog->cycles[i].run_count; r++)
			add_member(members, catalog->cycles[i].runs[r].test, flags);
}

/* A test is a fault if its latest run on the newer side failed. */
static void find_faults(struct load *load, const uint8_t *roles, uint8_t *flags)
{
	struct pair *pair = load->pair;
	struct sparse_builder faults = { 0 };
	uint32_t fault_count = 0;

	for (size_t i = 0; i < load->catalog.cycle_count; i++) {
		const struct cycle *cycle = &load->catalog.cycles[i];

		for (size_t r = 0; roles[i] & CYCLE_OUTCOME && r < cycle->run_count; r++) {
			uint32_t test = load->suite_test[cycle->runs[r].test];

			if (test == NO_INDEX || cycle->runs[r].verdict == VERDICT_SKIP)
				continue;
			pair->has_verdicts = true;
			flags[test] &= (uint8_t)~TEST_FAILS;
			flags[test] |= cycle->runs[r].verdict == VERDICT_FAIL ? TEST_FAILS : 0;
		}
	}
	for (uint32_t test = 0; test < pair->suite.count; test++)
		if (flags[test] & TEST_FAILS)
			sparse_add(&faults, fault_count++, test);
	pair->faults = sparse_finish(&faults, fault_count, pair->suite.count, load->arena);
}

static struct suite_builder find_members(struct load *load, const uint8_t *roles)
{
	const struct catalog *catalog = &load->catalog;
	struct suite_builder members = {
		.history_test = arena_array(load->arena, catalog->test_count, sizeof(uint32_t)),
		.suite_test = arena_array(&load->scratch, catalog->test_count, sizeof(uint32_t)),
		.flags = arena_array(load->arena, catalog->test_count, sizeof(uint8_t)),
	};

	memset(members.suite_test, 0xff, catalog->test_count * sizeof *members.suite_test);
	add_cycles(&members, catalog, roles, CYCLE_RECORDED, 0);
	for (size_t i = 0; i < load->snapshot.test_count; i++)
		add_member(&members, load->snapshot.tests[i], 0);
	add_cycles(&members, catalog, roles, CYCLE_LATER,
		   load->pair->coverage.present ? TEST_NEW : 0);
	return members;
}

int load_suite(struct load *load, struct error *err)
{
	uint8_t *roles = arena_array(&load->scratch, load->catalog.cycle_count, sizeof *roles);

	if (find_roles(roles, load, err) < 0 || read_cycles(roles, load, err) < 0)
		return -1;

	struct suite_builder members = find_members(load, roles);
	const char **names = arena_array(load->arena, members.count, sizeof *names);
	uint32_t *lines = arena_array(load->arena, members.count, sizeof *lines);

	for (size_t test = 0; test < members.count; test++)
		names[test] = load->catalog.test_names[members.history_test[test]];
	for (size_t i = 0; i < load->snapshot.test_count; i++) {
		uint32_t test = members.suite_test[load->snapshot.tests[i]];

		members.flags[test] |= TEST_MEASURED;
		lines[test] = load->snapshot.test_lines[i];
	}
	load->suite_test = members.suite_test;
	load->pair->suite = (struct suite){ .count = members.count,
					    .names = names,
					    .history_test = members.history_test,
					    .lines = lines,
					    .flags = members.flags };
	suite_estimate_seconds(&load->pair->suite, members.flags, &load->pair->past, load->arena);
	find_faults(load, roles, members.flags);
	return 0;
}
