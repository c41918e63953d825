/*
 * The greedy orders. They go in rounds, each of which ends when no test adds a unit. A test's gain
 * is the number of units that it would add. Within a round that can only fall, so tests are kept in
 * a list (a level) for their last known gain, and only the highest level is recounted.
 *
 * Every round looks at every test that is left, so dense coverage, whose rounds are short, takes
 * quadratic time. The later rounds of a large suite therefore choose among the largest tests only.
 */
#include "config.h"

#include "ops.h"

#include <stdlib.h>
#include <string.h>

/* Not every x86 processor has an instruction that counts bits, so compilers do not assume it. */
#if (defined(__x86_64__) || defined(__i386__)) && !defined(__POPCNT__)
#define MAY_LACK_POPCNT
#include <cpuid.h>
#endif

/* The order is exact for so many tests, and in the rounds that start within so many places. */
enum { EXACT_TESTS = 5000, EXACT_PLACES = 500 };
/* A later round has so many candidates for each test that the round before it placed. */
enum { CANDIDATES_PER_PLACE = 8, LEAST_CANDIDATES = 256 };

/* The words of each test's bit set of units. Empty words are left out, unless they are few. */
struct packed_units {
	size_t *first; /* by test, into the other two */
	uint64_t *words;
	uint32_t *places; /* of each word in the whole set; not filled in for a set that is whole */
	size_t whole_size;
};

/* How the search stood just before it filled one position of the order. */
struct greedy_snapshot {
	size_t position;
	const struct sparse_matrix *units;
	double *gain; /* by test */
	size_t round, covered_count;
};

struct greedy_search {
	const struct sparse_matrix *units;
	struct packed_units packed;
	size_t (*count_gain)(const struct greedy_search *greedy, uint32_t test);
	/* Of tests with the same units, such as parameter sets, only one can count in a round. */
	uint32_t *next_duplicate;
	uint64_t *is_candidate; /* the first unplaced test of each set of duplicates */
	size_t candidate_count;
	struct heap reserve; /* by size: those that the round leaves out */
	/* Of one round. Levels hold indices into its candidates, which are in the suite's order. */
	uint32_t *candidates;
	uint64_t *covered;		  /* the units so far */
	uint32_t *levels, *next_on_level; /* by gain, a list */
	uint64_t *on_level;
	uint32_t *in_order; /* the candidates of the level at hand */
	struct rank_output *out;
	size_t placed, round;
	struct greedy_snapshot *snapshot; /* NULL unless a step is being described */
};

static bool have_same_units(const struct sparse_matrix *units, uint32_t a, uint32_t b)
{
	size_t size = sparse_row_size(units, a);

	return size == sparse_row_size(units, b) &&
	       memcmp(sparse_row(units, a), sparse_row(units, b), size * sizeof a) == 0;
}

static void add_candidate(struct greedy_search *greedy, uint32_t test)
{
	bits_set(greedy->is_candidate, test);
	greedy->candidate_count++;
}

static void remove_candidate(struct greedy_search *greedy, uint32_t test)
{
	greedy->is_candidate[test / 64] &= ~(UINT64_C(1) << test % 64);
	greedy->candidate_count--;
}

/* Returns how many tests cover any unit. */
static size_t find_candidates(struct greedy_search *greedy)
{
	const struct sparse_matrix *units = greedy->units;
	struct index_map last_with_hash = { 0 };
	size_t covering = 0;

	for (uint32_t test = 0; test < units->row_count; test++) {
		size_t bytes = sparse_row_size(units, test) * sizeof *units->items;

		if (!bytes)
			continue;

		uint32_t *last = index_map_slot(&last_with_hash,
						hash_bytes(sparse_row(units, test), bytes, 0));

		if (*last != NO_INDEX && have_same_units(units, *last, test))
			greedy->next_duplicate[*last] = test;
		else
			add_candidate(greedy, test);
		greedy->next_duplicate[test] = NO_INDEX;
		*last = test;
		covering++;
	}
	index_map_release(&last_with_hash);
	return covering;
}

static size_t packed_size(const struct sparse_matrix *units, uint32_t test, size_t whole_size)
{
	const uint32_t *row = sparse_row(units, test);
	size_t size = 0;

	for (size_t i = 0; i < sparse_row_size(units, test); i++)
		size += i == 0 || row[i] / 64 != row[i - 1] / 64;
	return size * 3 > whole_size * 2 ? whole_size : size;
}

static struct packed_units pack_units(const struct sparse_matrix *units, struct arena *arena)
{
	struct packed_units packed = {
		.first = arena_array(arena, units->row_count + 1, sizeof *packed.first),
		.whole_size = bits_words(units->column_count),
	};

	for (uint32_t test = 0; test < units->row_count; test++)
		packed.first[test + 1] =
			packed.first[test] + packed_size(units, test, packed.whole_size);
	packed.words = arena_array(arena, packed.first[units->row_count], sizeof *packed.words);
	packed.places = arena_array(arena, packed.first[units->row_count], sizeof *packed.places);
	for (uint32_t test = 0; test < units->row_count; test++) {
		const uint32_t *row = sparse_row(units, test);
		size_t at = packed.first[test];
		bool is_whole = packed.first[test + 1] - at == packed.whole_size;

		for (size_t i = 0; i < sparse_row_size(units, test); i++) {
			if (is_whole) {
				bits_set(packed.words + at, row[i]);
				continue;
			}
			at += i > 0 && row[i] / 64 != row[i - 1] / 64;
			packed.places[at] = row[i] / 64;
			bits_set(packed.words + at, row[i] % 64);
		}
	}
	return packed;
}

static inline __attribute__((always_inline)) size_t count_gain(const struct greedy_search *greedy,
							       uint32_t test)
{
	const struct packed_units *packed = &greedy->packed;
	size_t first = packed->first[test], size = packed->first[test + 1] - first, gain = 0;
	const uint64_t *words = packed->words + first;
	const uint32_t *places = packed->places + first;

	if (size == packed->whole_size)
		for (size_t i = 0; i < size; i++)
			gain += (size_t)__builtin_popcountll(words[i] & ~greedy->covered[i]);
	else
		for (size_t i = 0; i < size; i++)
			gain += (size_t)__builtin_popcountll(words[i] &
							     ~greedy->covered[places[i]]);
	return gain;
}

static size_t count_gain_anywhere(const struct greedy_search *greedy, uint32_t test)
{
	return count_gain(greedy, test);
}

#ifdef MAY_LACK_POPCNT
__attribute__((target("popcnt"))) static size_t
count_gain_by_popcnt(const struct greedy_search *greedy, uint32_t test)
{
	return count_gain(greedy, test);
}
#endif

static void choose_counter(struct greedy_search *greedy)
{
	greedy->count_gain = count_gain_anywhere;
#ifdef MAY_LACK_POPCNT
	unsigned unused, features;

	if (__get_cpuid(1, &unused, &unused, &features, &unused) && features & bit_POPCNT)
		greedy->count_gain = count_gain_by_popcnt;
#endif
}

static void cover(struct greedy_search *greedy, uint32_t test)
{
	for (size_t i = 0; i < sparse_row_size(greedy->units, test); i++)
		bits_set(greedy->covered, sparse_row(greedy->units, test)[i]);
}

static void put_on_level(struct greedy_search *greedy, uint32_t candidate, size_t gain)
{
	greedy->next_on_level[candidate] = greedy->levels[gain];
	greedy->levels[gain] = candidate;
}

static void take_snapshot(const struct greedy_search *greedy)
{
	struct greedy_snapshot *snapshot = greedy->snapshot;

	for (uint32_t test = 0; test < greedy->units->row_count; test++)
		snapshot->gain[test] = (double)greedy->count_gain(greedy, test);
	snapshot->round = greedy->round;
	snapshot->covered_count =
		bits_count(greedy->covered, bits_words(greedy->units->column_count));
}

static void place(struct greedy_search *greedy, uint32_t test, size_t gain)
{
	if (greedy->snapshot && greedy->snapshot->position == greedy->placed)
		take_snapshot(greedy);
	greedy->out->order[greedy->placed++] = test;
	greedy->out->score[test] = (double)gain;
	cover(greedy, test);
	remove_candidate(greedy, test);
	if (greedy->next_duplicate[test] != NO_INDEX)
		add_candidate(greedy, greedy->next_duplicate[test]);
}

/* Places the candidate if it still has the level's gain, which none exceeds. */
static void try_candidate(struct greedy_search *greedy, uint32_t candidate, size_t level)
{
	size_t gain = greedy->count_gain(greedy, greedy->candidates[candidate]);

	if (gain == level)
		place(greedy, greedy->candidates[candidate], gain);
	else if (gain)
		put_on_level(greedy, candidate, gain);
}

/* Moves a level's candidates to in_order, and returns how many. Their order settles ties. */
static size_t take_level(struct greedy_search *greedy, size_t level)
{
	uint64_t *members = greedy->on_level;
	size_t first = SIZE_MAX, last = 0, count = 0;

	for (uint32_t i = greedy->levels[level]; i != NO_INDEX; i = greedy->next_on_level[i]) {
		bits_set(members, i);
		first = MIN(first, i / 64);
		last = MAX(last, i / 64);
	}
	greedy->levels[level] = NO_INDEX;
	for (size_t word = first; word <= last; word++)
		for (; members[word]; members[word] &= members[word] - 1)
			greedy->in_order[count++] =
				(uint32_t)(word * 64 + __builtin_ctzll(members[word]));
	return count;
}

/* The sets of a large suite do not fit the processor's cache, so each is asked for ahead of use. */
static void empty_level(struct greedy_search *greedy, size_t level)
{
	enum { AHEAD = 8, LINE_WORDS = 8, MOST_WORDS = 64 };
	const struct packed_units *packed = &greedy->packed;
	size_t count = take_level(greedy, level);

	for (size_t i = 0; i < count; i++) {
		const size_t *first =
			packed->first +
			greedy->candidates[greedy->in_order[MIN(i + AHEAD, count - 1)]];

		for (size_t at = first[0]; at < MIN(first[1], first[0] + MOST_WORDS);
		     at += LINE_WORDS)
			__builtin_prefetch(packed->words + at);
		try_candidate(greedy, greedy->in_order[i], level);
	}
}

/* Places candidates until none adds a unit. Returns how many. */
static size_t run_round(struct greedy_search *greedy)
{
	size_t top = 0, placed_before = greedy->placed;
	uint32_t count = 0;

	greedy->round++;
	memset(greedy->covered, 0,
	       bits_words(greedy->units->column_count) * sizeof *greedy->covered);
	BITS_EACH (test, greedy->is_candidate, bits_words(greedy->units->row_count)) {
		size_t size = sparse_row_size(greedy->units, test);

		greedy->candidates[count] = (uint32_t)test;
		put_on_level(greedy, count++, size);
		top = MAX(top, size);
	}
	for (; top; top--)
		empty_level(greedy, top);
	return greedy->placed - placed_before;
}

static struct heap reserve_for(const struct sparse_matrix *units, struct arena *arena)
{
	double *size = arena_array(arena, units->row_count, sizeof *size);

	for (size_t test = 0; test < units->row_count; test++)
		size[test] = (double)sparse_row_size(units, test);
	return (struct heap){ .items = arena_array(arena, units->row_count, sizeof(uint32_t)),
			      .key = size };
}

/* Leaves only the largest tests as candidates. */
static void limit_candidates(struct greedy_search *greedy, size_t most)
{
	if (greedy->candidate_count + greedy->reserve.count > most &&
	    !greedy->out->approximate_after)
		greedy->out->approximate_after = greedy->placed;
	BITS_EACH (test, greedy->is_candidate, bits_words(greedy->units->row_count)) {
		heap_push(&greedy->reserve, (uint32_t)test);
		remove_candidate(greedy, (uint32_t)test);
	}
	while (greedy->reserve.count && greedy->candidate_count < most)
		add_candidate(greedy, heap_pop(&greedy->reserve));
}

static void run_rounds(struct greedy_search *greedy, struct progress *progress)
{
	bool is_large = find_candidates(greedy) > EXACT_TESTS;
	size_t last_place = greedy->snapshot ? greedy->snapshot->position : SIZE_MAX;

	while (greedy->candidate_count && greedy->placed <= last_place &&
	       !progress_cancelled(progress)) {
		size_t length = run_round(greedy);

		if (is_large && greedy->placed >= EXACT_PLACES)
			limit_candidates(greedy,
					 MAX(CANDIDATES_PER_PLACE * length, LEAST_CANDIDATES));
	}
}

/* Moves the tests that cover any of the units to the front. The others keep their order. */
static void reorder_greedily(struct rank_output *out, size_t count,
			     const struct sparse_matrix *units, struct greedy_snapshot *snapshot,
			     struct progress *progress)
{
	struct arena scratch = { 0 };
	struct greedy_search greedy = {
		.units = units,
		.out = out,
		.snapshot = snapshot,
		.packed = pack_units(units, &scratch),
		.next_duplicate = arena_array(&scratch, count, sizeof *greedy.next_duplicate),
		.is_candidate = arena_array(&scratch, bits_words(count), sizeof(uint64_t)),
		.reserve = reserve_for(units, &scratch),
		.candidates = arena_array(&scratch, count, sizeof *greedy.candidates),
		.covered = arena_array(&scratch, bits_words(units->column_count), sizeof(uint64_t)),
		.levels = arena_array(&scratch, units->column_count + 1, sizeof *greedy.levels),
		.next_on_level = arena_array(&scratch, count, sizeof *greedy.next_on_level),
		.in_order = arena_array(&scratch, count, sizeof *greedy.in_order),
		.on_level = arena_array(&scratch, bits_words(count), sizeof(uint64_t)),
	};
	const uint32_t *before = arena_copy(&scratch, out->order, count, sizeof *before);

	memset(out->score, 0, count * sizeof *out->score);
	for (size_t gain = 0; gain <= units->column_count; gain++)
		greedy.levels[gain] = NO_INDEX;
	choose_counter(&greedy);
	run_rounds(&greedy, progress);
	for (size_t i = 0; i < count; i++) {
		if (out->score[before[i]] == 0)
			out->order[greedy.placed++] = before[i];
	}
	arena_release(&scratch);
}

static void rank_additional(struct rank_output *out, struct ranker *ranker,
			    const struct rank_input *in, struct arena *arena)
{
	(void)arena;
	rank_as_ties(out, in->test_count);
	if (in->counts && in->counts->all_units.row_count)
		reorder_greedily(out, in->test_count, &in->counts->all_units, NULL,
				 ranker->progress);
}

static void rank_additional_churn(struct rank_output *out, struct ranker *ranker,
				  const struct rank_input *in, struct arena *arena)
{
	rank_combined(out, ranker, in, arena);
	if (in->counts && in->counts->churned_units.row_count)
		reorder_greedily(out, in->test_count, &in->counts->churned_units, NULL,
				 ranker->progress);
}

/* Runs the search again up to the step, whose scores are the gains at that moment. */
static void rescore(struct step_state *step, const struct sparse_matrix *units)
{
	size_t count = step->query->input->test_count;
	struct greedy_snapshot *snapshot = arena_array(step->arena, 1, sizeof *snapshot);
	struct rank_output again = {
		.order = arena_copy(step->arena, step->query->order, count, sizeof *again.order),
		.score = arena_array(step->arena, count, sizeof *again.score),
	};

	snapshot->position = step->query->position;
	snapshot->units = units;
	step->score = snapshot->gain = arena_array(step->arena, count, sizeof *snapshot->gain);
	step->model = snapshot;
	reorder_greedily(&again, count, units, snapshot, NULL);
}

static void rescore_over_all(struct step_state *step)
{
	rescore(step, &step->query->input->counts->all_units);
}

static void rescore_over_churn(struct step_state *step)
{
	rescore(step, &step->query->input->counts->churned_units);
}

static void write_gain(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const struct greedy_snapshot *snapshot = step->model;
	size_t size = sparse_row_size(snapshot->units, test);

	buffer_printf(out, "%zu - %zu already covered", size, size - (size_t)step->score[test]);
}

static void write_round(struct buffer *out, const struct step_state *step, uint32_t test)
{
	const struct greedy_snapshot *snapshot = step->model;

	if (!sparse_row_size(snapshot->units, test))
		buffer_puts(out, "No test that is left covers any such unit.");
	else if (snapshot->round > 1 && !snapshot->covered_count)
		buffer_printf(out, "No test could add a unit, so round %zu starts from nothing.",
			      snapshot->round);
	else
		buffer_printf(out, "The earlier picks of round %zu cover %zu unit%s.",
			      snapshot->round, snapshot->covered_count,
			      plural(snapshot->covered_count));
}

const struct strategy strategy_additional = {
	.name = "additional",
	.summary = "most units not yet covered first",
	.formula = "units that no earlier test covers; start again when no test adds any",
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &(const struct strategy_ops){ .rank = rank_additional },
	.step = &(const struct step_ops){ .rescore = rescore_over_all,
					  .working = write_gain,
					  .facts = write_round },
};

const struct strategy strategy_additional_churn = {
	.name = "additional-churn",
	.summary = "most changed units not yet covered first",
	.formula = "changed and deleted units that no earlier test covers; then as combined",
	.needs = NEEDS_CHANGE | NEEDS_ALL_UNITS,
	.ops = &(const struct strategy_ops){ .rank = rank_additional_churn },
	.step = &(const struct step_ops){ .rescore = rescore_over_churn,
					  .working = write_gain,
					  .facts = write_round },
};
