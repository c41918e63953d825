/*
 * Two tests are akin if they failed in the same recent cycles, or if their names sort close
 * together, as those of one file, class or parameter set do. A waiting test's priority is its score
 * times (1 + its kinship to the tests that failed) / (1 + twice its kinship to those that passed).
 */
#include "config.h"

#include "cofailure.h"

#include <stdlib.h>
#include <string.h>

/* Kinship by name is a half at HALF_DISTANCE places, and ends after MOST_DISTANCE. */
enum { HALF_DISTANCE = 4, MOST_DISTANCE = 16, PASS_WEIGHT = 2 };

/* A bit for each of the last 64 failing cycles. */
struct pattern {
	uint64_t ran, failed;
};

struct cofailure_model {
	struct pattern *patterns;
	size_t test_count;
};

struct relative {
	const char *name; /* NULL if the history does not hold the test */
	uint32_t place;
	struct pattern pattern;
	double score, raised, lowered;
};

/* The tests of one cycle. */
struct family {
	struct relative *by_name;
	size_t named_count;
	uint32_t *index_of_test;
	uint32_t *suspects; /* the indices of waiting tests with a failure in their pattern */
	size_t suspect_count;
};

struct cofailure_model *cofailure_new(size_t test_count, struct arena *arena)
{
	struct cofailure_model *cofailure = arena_array(arena, 1, sizeof *cofailure);

	cofailure->patterns = arena_array(arena, test_count, sizeof *cofailure->patterns);
	cofailure->test_count = test_count;
	return cofailure;
}

void cofailure_learn(struct cofailure_model *cofailure, const struct cycle_results *results)
{
	bool has_failure = false;

	for (size_t i = 0; i < results->count; i++)
		has_failure |= results->runs[i].verdict == VERDICT_FAIL;
	if (!has_failure)
		return;
	for (size_t test = 0; test < cofailure->test_count; test++) {
		cofailure->patterns[test].ran <<= 1;
		cofailure->patterns[test].failed <<= 1;
	}
	for (size_t i = 0; i < results->count; i++) {
		const struct test_run *run = &results->runs[i];

		cofailure->patterns[run->test].ran |= run->verdict != VERDICT_SKIP;
		cofailure->patterns[run->test].failed |= run->verdict == VERDICT_FAIL;
	}
}

static int compare_names(const void *left, const void *right)
{
	const struct relative *a = left, *b = right;
	int order = a->name && b->name ? strcmp(a->name, b->name) : !a->name - !b->name;

	return order ? order : (a->place > b->place) - (a->place < b->place);
}

void cofailure_begin(struct scheduled_cycle *scheduled, const struct cofailure_model *cofailure,
		     const char *const *names, const double *score)
{
	struct arena *arena = &scheduled->arena;
	struct family *family = scheduled->model = arena_array(arena, 1, sizeof *family);

	family->by_name = arena_array(arena, scheduled->count, sizeof *family->by_name);
	family->index_of_test = arena_array(arena, scheduled->in->test_count, sizeof(uint32_t));
	family->suspects = arena_array(arena, scheduled->count, sizeof *family->suspects);
	for (uint32_t place = 0; place < scheduled->count; place++) {
		uint32_t test = scheduled->order[place],
			 known_as = scheduled->in->history_test[test];
		struct relative *relative = &family->by_name[place];

		relative->place = place;
		relative->score = scheduled->priority[place] = score[test];
		if (known_as < cofailure->test_count) {
			relative->name = names[known_as];
			relative->pattern = cofailure->patterns[known_as];
			family->named_count++;
		}
	}
	qsort(family->by_name, scheduled->count, sizeof *family->by_name, compare_names);
	for (uint32_t i = 0; i < scheduled->count; i++) {
		family->index_of_test[scheduled->order[family->by_name[i].place]] = i;
		if (family->by_name[i].pattern.failed)
			family->suspects[family->suspect_count++] = i;
	}
}

/* Jaccard's index, to the fourth power: only tests that nearly always fail together count. */
static double cofailure_by_failures(struct pattern a, struct pattern b)
{
	uint64_t either = (a.failed | b.failed) & a.ran & b.ran;
	double index =
		__builtin_popcountll(a.failed & b.failed) / (__builtin_popcountll(either) + 1.0);

	return index * index * index * index;
}

static double cofailure_by_name(size_t distance)
{
	return HALF_DISTANCE * HALF_DISTANCE /
	       (double)(HALF_DISTANCE * HALF_DISTANCE + distance * distance);
}

static bool is_waiting(const struct scheduled_cycle *scheduled, const struct relative *relative)
{
	return scheduled->ready.slot[relative->place] != NO_INDEX;
}

static void move(struct scheduled_cycle *scheduled, struct relative *relative, double cofailure,
		 bool failed)
{
	*(failed ? &relative->raised : &relative->lowered) += cofailure;
	scheduled->priority[relative->place] =
		relative->score * (1 + relative->raised) / (1 + PASS_WEIGHT * relative->lowered);
	heap_restore_at(&scheduled->ready, scheduled->ready.slot[relative->place]);
}

static void move_suspects(struct scheduled_cycle *scheduled, struct pattern ended, bool failed)
{
	struct family *family = scheduled->model;
	size_t kept = 0;

	for (size_t i = 0; i < family->suspect_count; i++) {
		struct relative *suspect = &family->by_name[family->suspects[i]];

		if (!is_waiting(scheduled, suspect))
			continue;
		family->suspects[kept++] = family->suspects[i];
		if (suspect->pattern.failed & ended.failed)
			move(scheduled, suspect, cofailure_by_failures(suspect->pattern, ended),
			     failed);
	}
	family->suspect_count = kept;
}

void cofailure_react(struct scheduled_cycle *scheduled, const struct ranker *ranker, uint32_t test,
		     bool failed)
{
	struct family *family = scheduled->model;
	size_t ended = family->index_of_test[test];
	size_t end = MIN(ended + MOST_DISTANCE + 1, family->named_count);

	(void)ranker;
	if (ended >= family->named_count)
		return;
	for (size_t i = ended - MIN(ended, MOST_DISTANCE); i < end; i++) {
		if (is_waiting(scheduled, &family->by_name[i]))
			move(scheduled, &family->by_name[i],
			     cofailure_by_name(MAX(i, ended) - MIN(i, ended)), failed);
	}
	if (family->by_name[ended].pattern.failed)
		move_suspects(scheduled, family->by_name[ended].pattern, failed);
}
