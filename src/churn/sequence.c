/* Pairs equal items in order: exactly where that is cheap, else from the items that are unique. */
#include "config.h"

#include "pairing.h"

#include <stdlib.h>
#include <string.h>

enum { EXACT_LIMIT_CELLS = 250000 };

struct keyed_lists {
	struct pairing *pairing;
	const uint64_t *old, *new;
};

struct pairing pairing_new(size_t old_count, size_t new_count, struct arena *arena)
{
	uint32_t *partners = arena_array(arena, old_count + new_count, sizeof *partners);

	memset(partners, 0xff, (old_count + new_count) * sizeof *partners);
	return (struct pairing){ partners, partners + old_count, (uint32_t)old_count,
				 (uint32_t)new_count };
}

void pairing_link(struct pairing *pairing, uint32_t old, uint32_t new)
{
	pairing->new_of[old] = new;
	pairing->old_of[new] = old;
}

struct pairing_gap pairing_whole(const struct pairing *pairing)
{
	return (struct pairing_gap){ 0, pairing->old_count, 0, pairing->new_count };
}

static bool next_gap_within(const struct pairing *pairing, struct pairing_gap *gap,
			    struct pairing_gap limit)
{
	uint32_t old = gap->old_end, new = gap->new_end;

	while (old < limit.old_end && pairing->new_of[old] == new) {
		old++;
		new += 1;
	}
	gap->old_begin = old;
	gap->new_begin = new;
	while (old < limit.old_end && pairing->new_of[old] == NO_INDEX)
		old++;
	gap->old_end = old;
	gap->new_end = old < limit.old_end ? pairing->new_of[old] : limit.new_end;
	return gap->old_begin < gap->old_end || gap->new_begin < gap->new_end;
}

bool pairing_next_gap(const struct pairing *pairing, struct pairing_gap *gap)
{
	return next_gap_within(pairing, gap, pairing_whole(pairing));
}

void mark_rising(bool *flags, const uint32_t *values, size_t count)
{
	/* ends[k] is where the rising run of length k + 1 with the lowest last value ends. */
	uint32_t *ends = xcalloc(2 * count, sizeof *ends), *before = ends + count;
	size_t longest = 0;

	for (uint32_t i = 0; i < count; i++) {
		size_t low = 0, high = longest;

		if (values[i] == NO_INDEX)
			continue;
		while (low < high) {
			size_t middle = (low + high) / 2;

			if (values[ends[middle]] < values[i])
				low = middle + 1;
			else
				high = middle;
		}
		before[i] = low ? ends[low - 1] : NO_INDEX;
		ends[low] = i;
		longest = MAX(longest, low + 1);
	}
	for (uint32_t i = longest ? ends[longest - 1] : NO_INDEX; i != NO_INDEX; i = before[i])
		flags[i] = true;
	free(ends);
}

static void trim(const struct keyed_lists *lists, struct pairing_gap *gap)
{
	while (gap->old_begin < gap->old_end && gap->new_begin < gap->new_end &&
	       lists->old[gap->old_begin] == lists->new[gap->new_begin])
		pairing_link(lists->pairing, gap->old_begin++, gap->new_begin++);
	while (gap->old_begin < gap->old_end && gap->new_begin < gap->new_end &&
	       lists->old[gap->old_end - 1] == lists->new[gap->new_end - 1])
		pairing_link(lists->pairing, --gap->old_end, --gap->new_end);
}

/* The longest common subsequence. False if the gap is too large for that. */
static bool pair_exactly(const struct keyed_lists *lists, struct pairing_gap *gap)
{
	trim(lists, gap);

	const uint64_t *old = lists->old + gap->old_begin, *new = lists->new + gap->new_begin;
	size_t rows = gap->old_end - gap->old_begin, columns = gap->new_end - gap->new_begin;
	size_t width = columns + 1;

	if (!rows || !columns)
		return true;
	if (rows > EXACT_LIMIT_CELLS / columns)
		return false;

	uint16_t *length = xcalloc((rows + 1) * width, sizeof *length);

	for (size_t i = rows; i-- > 0;) {
		for (size_t j = columns; j-- > 0;) {
			uint16_t *cell = &length[i * width + j];

			*cell = old[i] == new[j] ? cell[width + 1] + 1 : MAX(cell[1], cell[width]);
		}
	}
	for (uint32_t i = 0, j = 0; i < rows && j < columns;) {
		if (old[i] == new[j])
			pairing_link(lists->pairing, gap->old_begin + i++, gap->new_begin + j++);
		else if (length[(i + 1) * width + j] >= length[i * width + j + 1])
			i++;
		else
			j++;
	}
	free(length);
	return true;
}

/*
 * Matches each old item with the next new one of its key, and links the longest series of these
 * matches that is in order.
 */
static void pair_occurrences(const struct keyed_lists *lists, struct pairing_gap gap,
			     bool unique_only)
{
	size_t rows = gap.old_end - gap.old_begin;
	uint32_t *offers = xcalloc(rows, sizeof *offers);
	uint32_t *later = xcalloc(gap.new_end - gap.new_begin, sizeof *later);
	bool *kept = xcalloc(rows, sizeof *kept);
	struct index_map next = { 0 };

	for (uint32_t j = gap.new_end; j-- > gap.new_begin;) {
		uint32_t *slot = index_map_slot(&next, lists->new[j]);

		later[j - gap.new_begin] = *slot;
		*slot = j;
	}
	for (size_t i = 0; i < rows; i++) {
		uint32_t *slot = index_map_slot(&next, lists->old[gap.old_begin + i]);

		offers[i] = NO_INDEX;
		if (*slot != NO_INDEX &&
		    (!unique_only || later[*slot - gap.new_begin] == NO_INDEX)) {
			offers[i] = *slot;
			*slot = later[*slot - gap.new_begin];
		}
	}
	mark_rising(kept, offers, rows);
	for (uint32_t i = 0; i < rows; i++)
		if (kept[i])
			pairing_link(lists->pairing, gap.old_begin + i, offers[i]);
	index_map_release(&next);
	free(kept);
	free(later);
	free(offers);
}

void pairing_by_key(struct pairing *pairing, struct pairing_gap gap, const uint64_t *old_keys,
		    const uint64_t *new_keys)
{
	const struct keyed_lists lists = { pairing, old_keys, new_keys };

	if (pair_exactly(&lists, &gap))
		return;
	pair_occurrences(&lists, gap, true);
	for (struct pairing_gap part = { .old_end = gap.old_begin, .new_end = gap.new_begin };
	     next_gap_within(pairing, &part, gap);) {
		struct pairing_gap rest = part;

		if (!pair_exactly(&lists, &rest))
			pair_occurrences(&lists, rest, false);
	}
}
