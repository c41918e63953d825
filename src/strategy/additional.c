/*
 * The greedy orders. They go in rounds, each of which ends when no test adds a unit. A test's gain
 * is the number of units that it would add. Within a round that can only fall, so tests are kept in
 * a list (a level) for their last known gain, and only the highest level is recounted.
 */
#include "config.h"

#include "ops.h"

#include <stdlib.h>
#include <string.h>

/* One word of a test's bit set of units. Most words are empty, and are left out. */
struct unit_word {
	uint64_t units;
	uint32_t word;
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
	VEC(struct unit_word) unit_words;
	size_t *first_unit_word; /* by test */
	/* Of tests with the same units, such as parameter sets, only one can count in a round. */
	uint32_t *next_duplicate;
	uint32_t *candidates; /* the first unplaced test of each set of duplicates */
	size_t candidate_count;
	uint64_t *covered;		  /* the units of this round so far */
	uint32_t *levels, *next_on_level; /* by gain, a list of tests */
	uint64_t *on_level;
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

static void find_candidates(struct greedy_search *greedy)
{
	const struct sparse_matrix *units = greedy->units;
	struct index_map last_with_hash = { 0 };

	for (uint32_t test = 0; test < units->row_count; test++) {
		size_t bytes = sparse_row_size(units, test) * sizeof *units->items;

		if (!bytes)
			continue;

		uint32_t *last = index_map_slot(&last_with_hash,
						hash_bytes(sparse_row(units, test), bytes, 0));

		if (*last != NO_INDEX && have_same_units(units, *last, test))
			greedy->next_duplicate[*last] = test;
		else
			greedy->candidates[greedy->candidate_count++] = test;
		greedy->next_duplicate[test] = NO_INDEX;
		*last = test;
	}
	index_map_release(&last_with_hash);
}

static void pack_units(struct greedy_search *greedy)
{
	const struct sparse_matrix *units = greedy->units;

	for (uint32_t test = 0; test < units->row_count; test++) {
		const uint32_t *row = sparse_row(units, test);

		for (size_t i = 0; i < sparse_row_size(units, test); i++) {
			if (i == 0 || row[i] / 64 != row[i - 1] / 64)
				VEC_PUSH(greedy->unit_words,
					 (struct unit_word){ .word = row[i] / 64 });
			bits_set(&greedy->unit_words.items[greedy->unit_words.count - 1].units,
				 row[i] % 64);
		}
		greedy->first_unit_word[test + 1] = greedy->unit_words.count;
	}
}

static size_t count_gain(const struct greedy_search *greedy, uint32_t test)
{
	size_t gain = 0;

	for (size_t i = greedy->first_unit_word[test]; i < greedy->first_unit_word[test + 1]; i++) {
		const struct unit_word *unit_word = &greedy->unit_words.items[i];

		gain += (size_t)__builtin_popcountll(unit_word->units &
						     ~greedy->covered[unit_word->word]);
	}
	return gain;
}

static void cover(struct greedy_search *greedy, uint32_t test)
{
	for (size_t i = greedy->first_unit_word[test]; i < greedy->first_unit_word[test + 1]; i++)
		greedy->covered[greedy->unit_words.items[i].word] |=
			greedy->unit_words.items[i].units;
}

static void put_on_level(struct greedy_search *greedy, uint32_t test, size_t gain)
{
	greedy->next_on_level[test] = greedy->levels[gain];
	greedy->levels[gain] = test;
}

static void take_snapshot(const struct greedy_search *greedy)
{
	struct greedy_snapshot *snapshot = greedy->snapshot;

	for (uint32_t test = 0; test < greedy->units->row_count; test++)
		snapshot->gain[test] = (double)count_gain(greedy, test);
	snapshot->round = greedy->round;
	snapshot->covered_count =
		bits_count(greedy->covered, bits_words(greedy->units->column_count));
}

/* Places the test if it still has the level's gain, which no test exceeds. */
static void try_test(struct greedy_search *greedy, uint32_t test, size_t level)
{
	size_t gain = count_gain(greedy, test);

	if (gain == 0) {
		greedy->candidates[greedy->candidate_count++] = test;
	} else if (gain < level) {
		put_on_level(greedy, test, gain);
	} else {
		if (greedy->snapshot && greedy->snapshot->position == greedy->placed)
			take_snapshot(greedy);
		greedy->out->order[greedy->placed++] = test;
		greedy->out->score[test] = (double)gain;
		cover(greedy, test);
		if (greedy->next_duplicate[test] != NO_INDEX)
			greedy->candidates[greedy->candidate_count++] =
				greedy->next_duplicate[test];
	}
}

/* A bit set puts the level's tests in the suite's order, which settles ties. */
static void empty_level(struct greedy_search *greedy, size_t level)
{
	uint64_t *tests = greedy->on_level;
	size_t first = SIZE_MAX, last = 0;

	for (uint32_t t = greedy->levels[level]; t != NO_INDEX; t = greedy->next_on_level[t]) {
		bits_set(tests, t);
		first = MIN(first, t / 64);
		last = MAX(last, t / 64);
	}
	greedy->levels[level] = NO_INDEX;
	for (size_t word = first; word <= last; word++)
		for (; tests[word]; tests[word] &= tests[word] - 1)
			try_test(greedy, (uint32_t)(word * 64 + __builtin_ctzll(tests[word])),
				 level);
}

/* Places tests until none adds a unit. The rest become the candidates of the next round. */
static void run_round(struct greedy_search *greedy)
{
	size_t top = 0;

	greedy->round++;
	memset(greedy->covered, 0,
	       bits_words(greedy->units->column_count) * sizeof *greedy->covered);
	for (size_t i = 0; i < greedy->candidate_count; i++) {
		size_t size = sparse_row_size(greedy->units, greedy->candidates[i]);

		put_on_level(greedy, greedy->candidates[i], size);
		top = MAX(top, size);
	}
	for (greedy->candidate_count = 0; top; top--)
		empty_level(greedy, top);
}

/* Moves the tests that cover any of the units to the front. The others keep their order. */
static void reorder_greedily(struct rank_output *out, size_t count,
			     const struct sparse_matrix *units, struct greedy_snapshot *snapshot)
{
	struct arena scratch = { 0 };
	struct greedy_search greedy = {
		.units = units,
		.out = out,
		.snapshot = snapshot,
		.first_unit_word = arena_array(&scratch, count + 1, sizeof *greedy.first_unit_word),
		.next_duplicate = arena_array(&scratch, count, sizeof *greedy.next_duplicate),
		.candidates = arena_array(&scratch, count, sizeof *greedy.candidates),
		.covered = arena_array(&scratch, bits_words(units->column_count), sizeof(uint64_t)),
		.levels = arena_array(&scratch, units->column_count + 1, sizeof *greedy.levels),
		.next_on_level = arena_array(&scratch, count, sizeof *greedy.next_on_level),
		.on_level = arena_array(&scratch, bits_words(count), sizeof(uint64_t)),
	};
	const uint32_t *before = arena_copy(&scratch, out->order, count, sizeof *before);

	memset(out->score, 0, count * sizeof *out->score);
	for (size_t gain = 0; gain <= units->column_count; gain++)
		greedy.levels[gain] = NO_INDEX;
	pack_units(&greedy);
	find_candidates(&greedy);
	while (greedy.candidate_count && (!snapshot || greedy.placed <= snapshot->position))
		run_round(&greedy);
	for (size_t i = 0; i < count; i++) {
		if (!sparse_row_size(units, before[i]))
			out->order[greedy.placed++] = before[i];
	}
	free(greedy.unit_words.items);
	arena_release(&scratch);
}

static void rank_additional(struct rank_output *out, struct ranker *ranker,
			    const struct rank_input *in, struct arena *arena)
{
	(void)ranker;
	(void)arena;
	rank_as_ties(out, in->test_count);
	if (in->counts && in->counts->all_units.row_count)
		reorder_greedily(out, in->test_count, &in->counts->all_units, NULL);
}

static void rank_additional_churn(struct rank_output *out, struct ranker *ranker,
				  const struct rank_input *in, struct arena *arena)
{
	rank_combined(out, ranker, in, arena);
	if (in->counts && in->counts->churned_units.row_count)
		reorder_greedily(out, in->test_count, &in->counts->churned_units, NULL);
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
	reorder_greedily(&again, count, units, snapshot);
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
