/* Pairs items by the features that they share. */
#include "config.h"

#include "pairing.h"

#include <stdlib.h>

/* In a larger gap an item is compared only with the few that share most of its rare features. */
enum { ALL_PAIRS_LIMIT = 1024, RARE_LIMIT = 8, SHORTLIST_LENGTH = 4 };

struct candidate_pair {
	double likeness;
	uint32_t old, new, distance;
};

struct likeness_search {
	const struct pairing *pairing;
	struct pairing_gap gap;
	const struct feature_bag *old_bags, *new_bags;
	double least;
	VEC(struct candidate_pair) candidates;
};

/* The new items that have one feature, unless they are too many to tell anything. */
struct feature_holders {
	uint32_t count, items[RARE_LIMIT];
};

struct feature_index {
	struct index_map by_feature;
	VEC(struct feature_holders) holders;
	uint32_t *votes; /* by new item within the gap; all 0 between uses */
	VEC(uint32_t) voted;
};

static int compare_features(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate_pair *a = left, *b = right;

	if (a->likeness != b->likeness)
		return a->likeness > b->likeness ? -1 : 1;
	if (a->distance != b->distance)
		return a->distance < b->distance ? -1 : 1;
	if (a->old != b->old)
		return a->old < b->old ? -1 : 1;
	return (a->new > b->new) - (a->new < b->new);
}

/* Dice's coefficient. */
static double likeness_of(struct feature_bag a, struct feature_bag b)
{
	size_t shared = 0;

	for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
		int order = compare_features(&a.features[i], &b.features[j]);

		shared += order == 0;
		i += order <= 0;
		j += order >= 0;
	}
	return shared ? 2.0 * (double)shared / (double)(a.count + b.count) : 0;
}

static void consider(struct likeness_search *search, uint32_t old, uint32_t new)
{
	if (search->pairing->new_of[old] != NO_INDEX || search->pairing->old_of[new] != NO_INDEX)
		return;

	double likeness = likeness_of(search->old_bags[old], search->new_bags[new]);
	uint32_t a = old - search->gap.old_begin, b = new - search->gap.new_begin;

	if (likeness >= search->least)
		VEC_PUSH(search->candidates,
			 (struct candidate_pair){ likeness, old, new, MAX(a, b) - MIN(a, b) });
}

static void index_bag(struct feature_index *index, struct feature_bag bag, uint32_t item)
{
	for (size_t i = 0; i < bag.count; i++) {
		if (i && bag.features[i] == bag.features[i - 1])
			continue;

		uint32_t *slot = index_map_slot(&index->by_feature, bag.features[i]);

		if (*slot == NO_INDEX) {
			*slot = (uint32_t)index->holders.count;
			VEC_PUSH(index->holders, (struct feature_holders){ 0 });
		}

		struct feature_holders *holders = &index->holders.items[*slot];

		if (holders->count < RARE_LIMIT)
			holders->items[holders->count] = item;
		holders->count++;
	}
}

static void cast_votes(struct feature_index *index, struct feature_bag bag)
{
	for (size_t i = 0; i < bag.count; i++) {
		uint32_t slot = index_map_get(&index->by_feature, bag.features[i]);
		const struct feature_holders *holders =
			slot == NO_INDEX ? NULL : &index->holders.items[slot];

		for (size_t k = 0; holders && holders->count <= RARE_LIMIT && k < holders->count;
		     k++)
			if (!index->votes[holders->items[k]]++)
				VEC_PUSH(index->voted, holders->items[k]);
	}
}

static void consider_shortlist(struct likeness_search *search, struct feature_index *index,
			       uint32_t old)
{
	uint32_t *votes = index->votes;

	cast_votes(index, search->old_bags[old]);
	for (size_t round = 0; round < MIN(index->voted.count, SHORTLIST_LENGTH); round++) {
		uint32_t best = index->voted.items[0];

		for (size_t i = 1; i < index->voted.count; i++)
			if (votes[index->voted.items[i]] > votes[best])
				best = index->voted.items[i];
		votes[best] = 0;
		consider(search, old, search->gap.new_begin + best);
	}
	while (index->voted.count)
		votes[index->voted.items[--index->voted.count]] = 0;
}

static void consider_by_index(struct likeness_search *search)
{
	const struct pairing_gap gap = search->gap;
	uint32_t new_count = gap.new_end - gap.new_begin;
	struct feature_index index = { .votes = xcalloc(new_count, sizeof *index.votes) };

	for (uint32_t j = 0; j < new_count; j++)
		index_bag(&index, search->new_bags[gap.new_begin + j], j);
	for (uint32_t i = 0; i < gap.old_end - gap.old_begin; i++) {
		consider_shortlist(search, &index, gap.old_begin + i);
		/* Items with no rare feature may still have kept their place. */
		if (i < new_count)
			consider(search, gap.old_begin + i, gap.new_begin + i);
	}
	index_map_release(&index.by_feature);
	free(index.holders.items);
	free(index.voted.items);
	free(index.votes);
}

static void sort_bags(struct feature_bag *bags, uint32_t begin, uint32_t end)
{
	for (uint32_t i = begin; i < end; i++)
		if (bags[i].count)
			qsort(bags[i].features, bags[i].count, sizeof(uint64_t), compare_features);
}

void pairing_by_likeness(struct pairing *pairing, struct pairing_gap gap,
			 struct feature_bag *old_bags, struct feature_bag *new_bags, double least)
{
	struct likeness_search search = { pairing, gap, old_bags, new_bags, least, { 0 } };
	uint64_t pair_count =
		(uint64_t)(gap.old_end - gap.old_begin) * (gap.new_end - gap.new_begin);

	if (!pair_count)
		return;
	sort_bags(old_bags, gap.old_begin, gap.old_end);
	sort_bags(new_bags, gap.new_begin, gap.new_end);
	if (pair_count > ALL_PAIRS_LIMIT) {
		consider_by_index(&search);
	} else {
		for (uint32_t old = gap.old_begin; old < gap.old_end; old++)
			for (uint32_t new = gap.new_begin; new < gap.new_end; new += 1)
				consider(&search, old, new);
	}
	if (search.candidates.count)
		qsort(search.candidates.items, search.candidates.count,
		      sizeof(struct candidate_pair), compare_candidates);
	for (size_t i = 0; i < search.candidates.count; i++) {
		const struct candidate_pair *best = &search.candidates.items[i];

		if (pairing->new_of[best->old] == NO_INDEX &&
		    pairing->old_of[best->new] == NO_INDEX)
			pairing_link(pairing, best->old, best->new);
	}
	free(search.candidates.items);
}
