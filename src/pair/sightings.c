/*
 * Which tests belong to a pair. Every cycle, snapshot and listing in its past is a sighting of some
 * tests, and a test that was ever sighted stays. Only a listing says something by what it lacks: a
 * test that it leaves out is gone, unless it was sighted again where the listing could not know.
 */
#include "config.h"

#include "load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTINGS = 8 };

/* The newest listing of one runner and filter. */
struct current_listing {
	const struct listing *listing;
	const char *commit;
	const struct commit_place *places; /* beside the sightings, in this commit's history */
	bool is_at_judged_side;
};

struct sighting_survey {
	struct load *load;
	struct current_listing listings[MOST_LISTINGS];
	size_t listing_count;
	/* By test, with a bit for each of those listings. */
	uint8_t *speaks_for; /* the listing would hold the test, if it existed */
	uint8_t *outlives;   /* the test is in the listing, or was sighted beyond its knowledge */
	size_t unsighted_count;
};

static const char *stand_in(const struct stored_commit *commit)
{
	return commit->from.stand_in && !commit->to.is_ancestor ? commit->from.stand_in
								: commit->to.stand_in;
}

/* The commit on the side whose suite is wanted that has this one's files, or NULL. */
static const char *judged_stand_in(const struct load *load, const struct stored_commit *commit)
{
	return load->is_current ? commit->to.stand_in : commit->from.stand_in;
}

static void add_sighting(struct load *load, int kind, size_t index, const char *id, double time)
{
	const struct stored_commit *commit = stored_commit(load, id);
	struct sighting sighting = {
		.kind = kind, .index = (uint32_t)index, .commit = commit, .time = time
	};

	if (commit) {
		sighting.present_commit = commit->to.is_present ? id : stand_in(commit);
		sighting.time = commit->to.time ? (double)commit->to.time : time;
		sighting.depth = commit->to.depth;
	}
	VEC_PUSH(load->sightings, sighting);
}

/* A sighting with no date keeps its place among the cycles around it. */
static void add_cycles(struct load *load)
{
	double previous = -INFINITY;

	for (size_t i = 0; i < load->catalog.cycle_count; i++) {
		const struct cycle *cycle = &load->catalog.cycles[i];

		if (!load->cycle_roles[i])
			continue;
		add_sighting(load, SIGHTING_CYCLE, i, cycle->commit, cycle->started);

		double *time = &load->sightings.items[load->sightings.count - 1].time;

		previous = *time = isnan(*time) ? previous : *time;
	}
}

static int add_snapshots(struct load *load, struct error *err)
{
	const struct range *range = &load->pair->range;
	struct placed_snapshots *placed = &load->snapshots;

	if (snapshots_place(placed, load->repo, load->store, &load->catalog, range->from.id,
			    load->is_current ? INT64_MAX : range->from.time, &load->scratch,
			    load->progress, err) < 0)
		return -1;
	load->measured = arena_array(&load->scratch, placed->count, sizeof *load->measured);

	bool borrows = placed->count && placed->items->origin == SNAPSHOT_BORROWED;

	/* A backtest must know nothing of the future. */
	if (borrows && load->is_backtest)
		placed->count = 0;
	for (size_t i = 0; i < placed->count; i++) {
		const struct placed_snapshot *snapshot = &placed->items[i];
		const struct stored_commit *commit = stored_commit(load, snapshot->commit);

		if (snapshot->origin != SNAPSHOT_BORROWED || (borrows && i == 0) ||
		    (load->is_current && (borrows || commit->to.stand_in)))
			add_sighting(load, SIGHTING_SNAPSHOT, i, snapshot->commit, NAN);
	}
	return 0;
}

static int compare_newest_first(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	if (a->time != b->time)
		return a->time > b->time ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->index > b->index) == (a->kind == SIGHTING_SNAPSHOT) ? 1 : -1;
}

static int list_sightings(struct load *load, struct error *err)
{
	add_cycles(load);
	if (add_snapshots(load, err) < 0)
		return -1;
	for (size_t i = 0; i < load->catalog.listing_count; i++) {
		const char *commit = load->catalog.listings[i].commit;

		if (judged_stand_in(load, stored_commit(load, commit)) || load->is_current)
			add_sighting(load, SIGHTING_LISTING, i, commit, NAN);
	}
	if (load->sightings.count)
		qsort(load->sightings.items, load->sightings.count, sizeof *load->sightings.items,
		      compare_newest_first);
	return 0;
}

static int read_tests(struct sighting *sighting, struct load *load, struct error *err)
{
	struct catalog *catalog = &load->catalog;
	struct arena *scratch = &load->scratch;

	if (sighting->tests)
		return 0;
	if (sighting->kind == SIGHTING_LISTING)
		return store_read_listing(&sighting->tests, &sighting->test_count, load->store,
					  &catalog->listings[sighting->index], scratch, err);
	if (sighting->kind == SIGHTING_SNAPSHOT) {
		const struct coverage_snapshot *measured;

		if (load_measured(&measured, load, sighting->index, err) < 0)
			return -1;
		sighting->tests = measured->tests;
		sighting->test_count = measured->test_count;
		return 0;
	}

	const struct cycle *cycle = &catalog->cycles[sighting->index];
	struct arena runs = { 0 };
	bool is_read = cycle->runs != NULL;
	int rc = is_read ? 0 : store_read_runs(catalog, load->store, sighting->index, &runs, err);
	uint32_t *tests = arena_array(scratch, cycle->run_count, sizeof *tests);

	for (size_t i = 0; rc == 0 && cycle->runs && i < cycle->run_count; i++)
		tests[sighting->test_count++] = cycle->runs[i].test;
	sighting->tests = tests;
	if (!is_read) {
		catalog->cycles[sighting->index].runs = NULL;
		catalog->cycles[sighting->index].session = NULL;
	}
	arena_release(&runs);
	return rc;
}

static bool is_same_kind(const struct listing *a, const struct listing *b)
{
	return strcmp(a->runner, b->runner) == 0 && strcmp(a->filter, b->filter) == 0;
}

/* Finds out which sightings lie in the history of the listing's commit. */
static int place_sightings(struct current_listing *current, struct load *load, struct error *err)
{
	size_t count = load->sightings.count;
	struct commit_record *commits = arena_array(&load->scratch, count, sizeof *commits);
	struct commit_place *places = arena_array(&load->scratch, count, sizeof *places);

	for (size_t i = 0; i < count; i++) {
		const struct stored_commit *commit = load->sightings.items[i].commit;

		commits[i].id = commit && stand_in(commit) ? stand_in(commit) : current->commit;
	}
	current->places = places;
	return repo_place_commits(places, load->repo, current->commit, commits, count,
				  &load->scratch, load->progress, err);
}

/* Whether a listing was made in the knowledge of all that a sighting saw. */
static bool supersedes(const struct load *load, const struct current_listing *current, size_t index)
{
	const struct sighting *sighting = &load->sightings.items[index];
	const struct listing *listing = current->listing;

	if (sighting->commit && stand_in(sighting->commit))
		return current->places[index].is_ancestor;
	if (sighting->commit)
		return current->is_at_judged_side ||
		       sighting->time < (double)stored_commit(load, listing->commit)->to.time;
	return load->catalog.cycle_ids[sighting->index] <= listing->last_cycle_id &&
	       !(load->catalog.cycles[sighting->index].started > listing->until);
}

/*
 * A whole listing speaks for every test, but for those of another runner's listing with which it
 * shares none: that is a second suite. A filtered one speaks only for what its forerunners held.
 */
static int find_scope(struct sighting_survey *survey, size_t number, const struct sighting *own,
		      struct error *err)
{
	struct load *load = survey->load;
	const struct listing *listing = survey->listings[number].listing;
	uint8_t bit = (uint8_t)(1 << number);
	bool is_whole = !*listing->filter;

	for (size_t test = 0; is_whole && test < load->catalog.test_count; test++)
		survey->speaks_for[test] |= bit;
	for (size_t i = 0; i < own->test_count; i++) {
		survey->outlives[own->tests[i]] |= bit;
		load->is_listed[own->tests[i]] = true;
	}
	for (size_t s = 0; s < load->sightings.count; s++) {
		struct sighting *other = &load->sightings.items[s];
		bool is_shared = false;

		if (other->kind != SIGHTING_LISTING || (is_whole && !*listing->runner) ||
		    is_whole == is_same_kind(listing, &load->catalog.listings[other->index]))
			continue;
		if (read_tests(other, load, err) < 0)
			return -1;
		for (size_t i = 0; i < other->test_count; i++)
			is_shared |= survey->outlives[other->tests[i]] & bit;
		for (size_t i = 0; i < other->test_count; i++)
			if (!is_whole)
				survey->speaks_for[other->tests[i]] |= bit;
			else if (!is_shared &&
				 strcmp(listing->runner,
					load->catalog.listings[other->index].runner) != 0)
				survey->speaks_for[other->tests[i]] &= (uint8_t)~bit;
	}
	return 0;
}

static int find_current_listings(struct sighting_survey *survey, struct error *err)
{
	struct load *load = survey->load;
	const char *judged = load->is_current ? load->pair->range.to.id : load->pair->range.from.id;

	for (size_t s = 0; s < load->sightings.count && survey->listing_count < MOST_LISTINGS;
	     s++) {
		struct sighting *sighting = &load->sightings.items[s];
		const char *commit = sighting->kind == SIGHTING_LISTING
					     ? judged_stand_in(load, sighting->commit)
					     : NULL;
		const struct listing *listing =
			commit ? &load->catalog.listings[sighting->index] : NULL;

		for (size_t i = 0; listing && i < survey->listing_count; i++)
			if (is_same_kind(listing, survey->listings[i].listing))
				listing = NULL;
		if (!listing)
			continue;

		struct current_listing *current = &survey->listings[survey->listing_count];

		*current = (struct current_listing){ listing, commit, NULL,
						     strcmp(commit, judged) == 0 };
		if (read_tests(sighting, load, err) < 0 ||
		    place_sightings(current, load, err) < 0 ||
		    find_scope(survey, survey->listing_count++, sighting, err) < 0)
			return -1;
	}
	return 0;
}

/* A bit for each current listing that cannot know of the sighting. */
static uint8_t unknown_to(const struct sighting_survey *survey, size_t index)
{
	uint8_t bits = 0;

	for (size_t i = 0; i < survey->listing_count; i++)
		if (!supersedes(survey->load, &survey->listings[i], index))
			bits |= (uint8_t)(1 << i);
	return bits;
}

static int take_sighting(struct sighting_survey *survey, size_t index, struct error *err)
{
	struct load *load = survey->load;
	struct sighting *sighting = &load->sightings.items[index];
	uint8_t bits = unknown_to(survey, index);

	if (!bits && !survey->unsighted_count)
		return 0;
	if (read_tests(sighting, load, err) < 0)
		return -1;
	for (size_t i = 0; i < sighting->test_count; i++) {
		uint32_t *last = &load->last_sighting[sighting->tests[i]];

		survey->unsighted_count -= *last == NO_INDEX;
		*last = MIN(*last, (uint32_t)index);
		survey->outlives[sighting->tests[i]] |= bits;
	}
	return 0;
}

/* Snapshots have been placed already. */
static bool is_on_another_branch(const struct sighting *sighting)
{
	return sighting->kind != SIGHTING_SNAPSHOT && sighting->commit &&
	       sighting->commit->to.is_present && !stand_in(sighting->commit);
}

/*
 * The tests that only another branch has count if that branch was rewritten into this history.
 * They also do where nothing but recent results says what the suite is.
 */
static int take_other_branch(struct sighting_survey *survey, size_t index, bool is_needed,
			     struct error *err)
{
	struct load *load = survey->load;
	struct sighting *sighting = &load->sightings.items[index];
	uint8_t bits = unknown_to(survey, index);
	bool adds_a_test = false, counts = is_needed;

	if (!bits && !survey->unsighted_count)
		return 0;
	if (read_tests(sighting, load, err) < 0)
		return -1;
	for (size_t i = 0; i < sighting->test_count; i++)
		adds_a_test |= load->last_sighting[sighting->tests[i]] == NO_INDEX ||
			       (bits & ~survey->outlives[sighting->tests[i]]);
	if (adds_a_test && !counts &&
	    repo_was_rewritten(&counts, load->repo, sighting->present_commit,
			       load->pair->range.to.id, err) < 0)
		return -1;
	sighting->is_foreign = adds_a_test && !counts;
	return counts ? take_sighting(survey, index, err) : 0;
}

int load_sightings(struct load *load, struct error *err)
{
	size_t test_count = load->catalog.test_count, cycle_count = 0;
	struct sighting_survey survey = {
		.load = load,
		.speaks_for = arena_array(&load->scratch, test_count, sizeof *survey.speaks_for),
		.outlives = arena_array(&load->scratch, test_count, sizeof *survey.outlives),
		.unsighted_count = test_count,
	};

	load->last_sighting = arena_array(&load->scratch, test_count, sizeof *load->last_sighting);
	load->is_listed = arena_array(&load->scratch, test_count, sizeof *load->is_listed);
	memset(load->last_sighting, 0xff, test_count * sizeof *load->last_sighting);
	if (list_sightings(load, err) < 0 || find_current_listings(&survey, err) < 0)
		return -1;
	for (size_t i = 0; i < load->sightings.count; i++)
		if (!is_on_another_branch(&load->sightings.items[i]) &&
		    take_sighting(&survey, i, err) < 0)
			return -1;

	bool has_only_results = !load->snapshots.count && !survey.listing_count;

	for (size_t i = 0; i < load->sightings.count; i++) {
		const struct sighting *sighting = &load->sightings.items[i];

		cycle_count += sighting->kind == SIGHTING_CYCLE;
		if (is_on_another_branch(sighting) &&
		    take_other_branch(&survey, i,
				      has_only_results &&
					      cycle_count <= (size_t)load->settings->history.recent,
				      err) < 0)
			return -1;
	}
	for (size_t test = 0; test < test_count; test++)
		if (survey.speaks_for[test] & ~survey.outlives[test])
			load->last_sighting[test] = NO_INDEX;
	return 0;
}

int sighted_commit(const char **out, const struct sighting *sighting, struct load *load,
		   struct error *err)
{
	const struct range *range = &load->pair->range;
	struct version then;
	uint32_t steps;

	*out = sighting->present_commit;
	/* A past pair has the older side's tests, and those that came up to the newer side. */
	if (!load->is_current && sighting->commit && sighting->commit->to.stand_in &&
	    !sighting->commit->from.stand_in)
		*out = range->from.id;
	if (*out || !isfinite(sighting->time))
		return 0;
	if (repo_commit_at(&then, &steps, load->repo,
			   load->is_current ? range->to.id : range->from.id,
			   (int64_t)sighting->time, err) < 0)
		return -1;
	*out = arena_strdup(&load->scratch, then.id);
	return 0;
}
