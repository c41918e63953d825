/* What the database holds for a commit that is to be collected, and the cycles that are added. */
#include "config.h"

#include "collect.h"

#include <math.h>
#include <string.h>
#include <time.h>

static int read_measured(struct stored_tests *out, struct collecting *collecting, struct error *err)
{
	struct coverage_snapshot snapshot = { 0 };
	struct catalog catalog;
	int rc = 0;

	if (store_read_begin(&catalog, collecting->store, collecting->arena, err) < 0)
		return -1;
	for (size_t i = 0; i < catalog.covered_count; i++)
		if (strcmp(catalog.covered_commits[i], collecting->commit.id) == 0)
			rc = store_read_snapshot(&snapshot, collecting->store,
						 collecting->commit.id, collecting->arena, err);
	store_read_end(collecting->store);
	out->listings = catalog.listings;
	out->listing_count = catalog.listing_count;
	out->measured = arena_array(collecting->arena, snapshot.test_count, sizeof *out->measured);
	out->measured_count = rc == 0 ? snapshot.test_count : 0;
	for (size_t i = 0; i < out->measured_count; i++)
		out->measured[i] = catalog.test_names[snapshot.tests[i]];
	return rc;
}

static const char *first_cycle_name(const struct collecting *collecting, const char *commit)
{
	size_t shard_count = collecting->collection->shard.count;

	return shard_count > 1
		       ? arena_format(collecting->arena, COLLECTED_CYCLE_PREFIX "%.10s-of-%zu",
				      commit, shard_count)
		       : arena_format(collecting->arena, COLLECTED_CYCLE_PREFIX "%.10s", commit);
}

/* Whether so many shards as these stored the cycle. */
static bool is_from_shards(const struct cycle *cycle, const struct collecting *collecting)
{
	if (collecting->collection->shard.count <= 1 || !cycle->name || !cycle->commit)
		return false;

	const char *name = first_cycle_name(collecting, cycle->commit);

	return text_starts_with(cycle->name, name) && strcspn(cycle->name, ".") == strlen(name);
}

/* A test's failures that no later run has answered. */
struct open_failures {
	bool is_here, is_elsewhere;
	double started;	   /* of the cycle of the one here */
	uint32_t distance; /* of the nearest one elsewhere; NO_INDEX if that is no ancestor */
};

/*
 * Only a flaky pass answers a failure at the same commit, since it was made knowing of one. A plain
 * pass may seem the later only because of a clock, or of the order in which databases were merged.
 */
static void note_run_here(uint8_t *flags, struct open_failures *open, const struct test_run *run,
			  double started)
{
	*flags |= STORED_HAS_VERDICT;
	if (run->verdict == VERDICT_FAIL) {
		*flags |= STORED_FAILS_HERE;
		open->is_here = true;
		open->started = started;
		return;
	}
	*flags &= (uint8_t)~STORED_FAILS_HERE;
	if (run->flaky && !(started <= open->started))
		open->is_here = false;
}

/* A pass on another branch, or at an older commit than the failure's, says nothing of this one. */
static void note_run_elsewhere(struct open_failures *open, const struct test_run *run,
			       uint32_t distance)
{
	if (run->verdict == VERDICT_FAIL) {
		open->distance = open->is_elsewhere ? MIN(open->distance, distance) : distance;
		open->is_elsewhere = true;
	} else if (run->verdict == VERDICT_PASS && distance != NO_INDEX &&
		   distance <= open->distance) {
		open->is_elsewhere = false;
	}
}

/* By cycle: how far its commit lies behind the collected one, or NO_INDEX. */
static int find_distances(uint32_t *out, const struct history *history,
			  struct collecting *collecting, struct error *err)
{
	struct names commits = { 0 };

	for (size_t i = 0; i < history->cycle_count; i++)
		out[i] = history->cycles[i].commit ? names_add(&commits, history->cycles[i].commit)
						   : NO_INDEX;

	struct arena *arena = collecting->arena;
	struct commit_record *records = arena_array(arena, commits.count, sizeof *records);
	struct commit_place *places = arena_array(arena, commits.count, sizeof *places);

	for (size_t i = 0; i < commits.count; i++)
		records[i].id = commits.items[i];

	int rc = repo_place_commits(places, collecting->repo, collecting->commit.id, records,
				    commits.count, arena, collecting->progress, err);

	for (size_t i = 0; i < history->cycle_count; i++)
		if (out[i] != NO_INDEX)
			out[i] =
				places[out[i]].stand_in ? (uint32_t)places[out[i]].depth : NO_INDEX;
	names_release(&commits);
	return rc;
}

static int find_flags(struct stored_tests *stored, struct collecting *collecting, struct error *err)
{
	const struct history *history = &stored->history;
	struct arena *arena = collecting->arena;
	uint32_t *distances = arena_array(arena, history->cycle_count, sizeof *distances);
	struct open_failures *open = arena_array(arena, history->test_count, sizeof *open);
	uint8_t *flags = stored->flags = arena_array(arena, history->test_count, sizeof *flags);

	if (find_distances(distances, history, collecting, err) < 0)
		return -1;
	for (size_t i = 0; i < history->cycle_count; i++) {
		const struct cycle *cycle = &history->cycles[i];
		bool is_here = cycle->commit && strcmp(cycle->commit, collecting->commit.id) == 0;
		bool is_own = is_here && is_from_shards(cycle, collecting);

		for (size_t r = 0; r < cycle->run_count; r++) {
			const struct test_run *run = &cycle->runs[r];

			flags[run->test] |= is_own ? STORED_IN_SHARDS : 0;
			if (is_here)
				note_run_here(&flags[run->test], &open[run->test], run,
					      cycle->started);
			else
				note_run_elsewhere(&open[run->test], run, distances[i]);
		}
	}
	for (size_t test = 0; test < history->test_count; test++)
		if (flags[test] & STORED_HAS_VERDICT ? open[test].is_here : open[test].is_elsewhere)
			flags[test] |= STORED_MUST_REPEAT;
	return 0;
}

/* By the collections of this commit, else by the last one. No shard can clear another's failure. */
static bool has_suite_failure(const struct history *history, const struct collecting *collecting)
{
	bool is_sharded = collecting->collection->shard.count > 1;
	bool fails = false, is_collected_here = false;

	for (size_t i = 0; i < history->cycle_count; i++) {
		const struct cycle *cycle = &history->cycles[i];
		bool is_here = cycle->commit && strcmp(cycle->commit, collecting->commit.id) == 0;

		if (!cycle->session || !cycle_is_collected(cycle) ||
		    (is_collected_here && !is_here))
			continue;
		fails = cycle->session->failure || (fails && is_sharded && is_collected_here);
		is_collected_here = is_here;
	}
	return fails;
}

int collect_read_stored(struct stored_tests *out, struct collecting *collecting, struct error *err)
{
	if (read_measured(out, collecting, err) < 0 ||
	    workspace_history(&out->history, collecting->workspace, collecting->arena, err) < 0)
		return -1;
	out->has_suite_failure = has_suite_failure(&out->history, collecting);
	return find_flags(out, collecting, err);
}

/* A first collection may leave no listing. It is then taken for one by the usual command. */
bool collect_has_other_command(const struct collecting *collecting,
			       const struct stored_tests *stored, const char *filter)
{
	bool is_known = !*filter;

	for (size_t i = 0; stored->measured_count && i < stored->listing_count; i++) {
		const struct listing *listing = &stored->listings[i];

		if (strcmp(listing->commit, collecting->commit.id) != 0 ||
		    strcmp(listing->runner, collecting->summary->runner->name) != 0)
			continue;
		if (strcmp(listing->filter, filter) != 0)
			return true;
		is_known = true;
	}
	return stored->measured_count && !is_known;
}

static bool is_being_collected(const struct collecting *collecting, const char *commit)
{
	struct version_list versions = collecting->collection->all_versions;

	for (size_t i = 0; i < versions.count; i++)
		if (strcmp(versions.items[i].id, commit) == 0)
			return true;
	return strcmp(collecting->commit.id, commit) == 0;
}

struct history collect_history_to_deal_by(const struct collecting *collecting,
					  const struct history *history)
{
	struct cycle *cycles = arena_array(collecting->arena, history->cycle_count, sizeof *cycles);
	struct history kept = { history->test_names, history->test_count, cycles, 0 };

	for (size_t i = 0; i < history->cycle_count; i++)
		if (!is_from_shards(&history->cycles[i], collecting) ||
		    !is_being_collected(collecting, history->cycles[i].commit))
			cycles[kept.cycle_count++] = history->cycles[i];
	return kept;
}

/*
 * Shards and resumed runs add up to one cycle. A test that runs once more goes into another, so
 * that no verdict replaces an earlier one.
 */
void collect_begin_cycles(struct collecting *collecting, const struct history *history)
{
	const struct version *commit = &collecting->commit;
	const char *name = first_cycle_name(collecting, commit->id);
	/* An old commit's failures are not recent ones. */
	double wanted = collecting->collection->version.is_work_tree ? (double)time(NULL)
								     : (double)commit->time;

	collecting->repeat_cycle =
		cycle_unique_name(arena_format(collecting->arena, "%s.", name), collecting->arena);
	collecting->first_cycle =
		collecting->collection->mode == COLLECT_AGAIN ? collecting->repeat_cycle : name;
	collecting->started =
		cycle_next_start(history->cycles, history->cycle_count, commit->id, wanted);
}
