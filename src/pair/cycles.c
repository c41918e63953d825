/* Sorts the stored cycles into a pair's past and its outcome. */
#include "config.h"

#include "load.h"

#include <string.h>

const struct stored_commit *stored_commit(const struct load *load, const char *id)
{
	return id ? &load->commits[names_find(&load->commit_ids, id)] : NULL;
}

static int place_commits(struct load *load, struct error *err)
{
	const struct catalog *catalog = &load->catalog;
	const struct range *range = &load->pair->range;
	struct names *ids = &load->commit_ids;
	struct arena *scratch = &load->scratch;

	for (size_t i = 0; i < catalog->cycle_count; i++)
		if (catalog->cycles[i].commit)
			names_add(ids, catalog->cycles[i].commit);
	for (size_t i = 0; i < catalog->covered_count; i++)
		names_add(ids, catalog->covered_commits[i]);
	for (size_t i = 0; i < catalog->listing_count; i++)
		names_add(ids, catalog->listings[i].commit);

	struct commit_record *records = arena_array(scratch, ids->count, sizeof *records);
	struct commit_place *from = arena_array(scratch, ids->count, sizeof *from), *to = from;

	if (strcmp(range->from.id, range->to.id) != 0)
		to = arena_array(scratch, ids->count, sizeof *to);
	for (size_t i = 0; i < ids->count; i++)
		records[i] = catalog_commit(catalog, ids->items[i]);
	if (repo_place_commits(from, load->repo, range->from.id, records, ids->count, scratch,
			       load->progress, err) < 0 ||
	    (to != from && repo_place_commits(to, load->repo, range->to.id, records, ids->count,
					      scratch, load->progress, err) < 0))
		return -1;
	load->commits = arena_array(scratch, ids->count, sizeof *load->commits);
	for (size_t i = 0; i < ids->count; i++)
		load->commits[i] = (struct stored_commit){ from[i], to[i] };
	return 0;
}

/*
 * For a cycle of no commit, of another branch, or of a commit that this clone lacks, only dates can
 * tell. One with no date at all is taken as past.
 */
static unsigned role_of(const struct load *load, const struct cycle *cycle)
{
	const struct stored_commit *commit = stored_commit(load, cycle->commit);
	const struct version *to = &load->pair->range.to;

	if (to->is_work_tree)
		return CYCLE_PAST;
	if (commit && (commit->from.is_ancestor || commit->to.is_ancestor))
		return strcmp(cycle->commit, to->id) == 0 ? CYCLE_OUTCOME : CYCLE_PAST;
	if (commit && commit->from.stand_in && commit->from.time <= to->time)
		return CYCLE_PAST;
	if (cycle->started >= (double)to->time || (commit && commit->to.time >= to->time))
		return 0;
	return CYCLE_PAST;
}

static void find_roles(struct load *load)
{
	size_t count = MIN(load->catalog.cycle_count, load->first_unknown_cycle);
	size_t limit = (size_t)load->settings->history.cycles, past_count = 0;

	load->cycle_roles =
		arena_array(&load->scratch, load->catalog.cycle_count, sizeof *load->cycle_roles);
	while (count--) {
		unsigned role = role_of(load, &load->catalog.cycles[count]);

		/* Before a second run of a commit, its first was past. */
		if (role == CYCLE_OUTCOME && load->is_backtest)
			role = CYCLE_PAST;
		if (role == CYCLE_PAST && limit && ++past_count > limit)
			role = CYCLE_TOO_OLD;
		load->cycle_roles[count] = (uint8_t)role;
	}
}

int load_cycles(struct load *load, struct error *err)
{
	struct catalog *catalog = &load->catalog;
	size_t count = catalog->cycle_count, past_count = 0;
	struct cycle *past = arena_array(load->arena, count, sizeof *past);

	if (place_commits(load, err) < 0)
		return -1;
	find_roles(load);
	for (size_t i = 0; i < count; i++) {
		if (load->cycle_roles[i] & (CYCLE_PAST | CYCLE_OUTCOME) &&
		    (progress_step(load->progress, "reading results", i, count, err) < 0 ||
		     store_read_runs(catalog, load->store, i, load->arena, err) < 0))
			return -1;
		if (load->cycle_roles[i] & CYCLE_PAST)
			past[past_count++] = catalog->cycles[i];
	}
	load->pair->past =
		(struct history){ catalog->test_names, catalog->test_count, past, past_count };
	return 0;
}
