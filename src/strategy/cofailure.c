/*
 * Two tests are similar if they failed in the same recent cycles, or if their names sort close
 * together, as those of one file, class or parameter set do. A waiting test's priority is its score
 * times (1 + its similarity to the tests that failed) / (1 + twice that to those that passed).
 * Passes say little against what the change shows of a test, so they leave it half of that part.
 */
#include "config.h"

#include "cofailure.h"

#include "change_score.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Name similarity is 0.5 at HALF_DISTANCE places in sorted order, and 0 past MOST_DISTANCE. */
enum { HALF_DISTANCE = 4, MOST_DISTANCE = 16, PASS_WEIGHT = 2 };

/* A bit for each of the last 64 failing cycles. */
struct failure_pattern {
	uint64_t ran, failed;
};

struct cofailure_model {
	struct failure_pattern *patterns;
	size_t test_count;
};

struct queued_test {
	const char *name; /* NULL if the history does not hold the test */
	uint32_t place;
	struct failure_pattern pattern;
	double score, most_divisor, similarity_to_failed, similarity_to_passed;
};

/* The tests of one cycle. */
struct cofailure_queue {
	struct queued_test *by_name;
	size_t named_count;
	uint32_t *index_of_test;
	uint32_t *failed_before; /* the indices of waiting tests with a failure in their pattern */
	size_t failed_before_count;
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
	const struct queued_test *a = left, *b = right;
	int order = a->name && b->name ? strcmp(a->name, b->name) : !a->name - !b->name;

	return order ? order : (a->place > b->place) - (a->place < b->place);
}

void cofailure_begin(struct scheduled_cycle *scheduled, const struct cofailure_model *cofailure,
		     const char *const *names, const double *score,
		     const struct prediction *predictions)
{
	struct arena *arena = &scheduled->arena;
	struct cofailure_queue *queue = scheduled->model = arena_array(arena, 1, sizeof *queue);

	queue->by_name = arena_array(arena, scheduled->count, sizeof *queue->by_name);
	queue->index_of_test = arena_array(arena, scheduled->in->test_count, sizeof(uint32_t));
	queue->failed_before = arena_array(arena, scheduled->count, sizeof *queue->failed_before);
	for (uint32_t place = 0; place < scheduled->count; place++) {
		uint32_t test = scheduled->order[place],
			 known_as = scheduled->in->history_test[test];
		struct queued_test *queued = &queue->by_name[place];

		queued->place = place;
		queued->score = scheduled->priority[place] = score[test];
		queued->most_divisor =
			2 / MAX(change_score_evidence(&predictions[test]), DBL_EPSILON);
		if (known_as < cofailure->test_count) {
			queued->name = names[known_as];
			queued->pattern = cofailure->patterns[known_as];
			queue->named_count++;
		}
	}
	qsort(queue->by_name, scheduled->count, sizeof *queue->by_name, compare_names);
	for (uint32_t i = 0; i < scheduled->count; i++) {
		queue->index_of_test[scheduled->order[queue->by_name[i].place]] = i;
		if (queue->by_name[i].pattern.failed)
			queue->failed_before[queue->failed_before_count++] = i;
	}
}

/* Jaccard's index, to the fourth power: only tests that nearly always fail together count. */
static double failure_similarity(struct failure_pattern a, struct failure_pattern b)
{
	uint64_t either = (a.failed | b.failed) & a.ran & b.ran;
	double index =
		__builtin_popcountll(a.failed & b.failed) / (__builtin_popcountll(either) + 1.0);

	return index * index * index * index;
}

static double name_similarity(size_t distance)
{
	return HALF_DISTANCE * HALF_DISTANCE /
	       (double)(HALF_DISTANCE * HALF_DISTANCE + distance * distance);
}

static bool is_waiting(const struct scheduled_cycle *scheduled, const struct queued_test *queued)
{
	return scheduled->ready.slot[queued->place] != NO_INDEX;
}

static void adjust_priority(struct scheduled_cycle *scheduled, struct queued_test *queued,
			    double similarity, bool failed)
{
	*(failed ? &queued->similarity_to_failed : &queued->similarity_to_passed) += similarity;
	scheduled->priority[queued->place] =
		queued->score * (1 + queued->similarity_to_failed) /
		MIN(1 + PASS_WEIGHT * queued->similarity_to_passed, queued->most_divisor);
	heap_restore_at(&scheduled->ready, scheduled->ready.slot[queued->place]);
}

static void adjust_cofailing_tests(struct scheduled_cycle *scheduled, struct failure_pattern ended,
				   bool failed)
{
	struct cofailure_queue *queue = scheduled->model;
	size_t kept = 0;

	for (size_t i = 0; i < queue->failed_before_count; i++) {
		struct queued_test *queued = &queue->by_name[queue->failed_before[i]];

		if (!is_waiting(scheduled, queued))
			continue;
		queue->failed_before[kept++] = queue->failed_before[i];
		if (queued->pattern.failed & ended.failed)
			adjust_priority(scheduled, queued,
					failure_similarity(queued->pattern, ended), failed);
	}
	queue->failed_before_count = kept;
}

void cofailure_react(struct scheduled_cycle *scheduled, const struct ranker *ranker, uint32_t test,
		     bool failed)
{
	struct cofailure_queue *queue = scheduled->model;
	size_t ended = queue->index_of_test[test];
	size_t end = MIN(ended + MOST_DISTANCE + 1, queue->named_count);

	(void)ranker;
	if (ended >= queue->named_count)
		return;
	for (size_t i = ended - MIN(ended, MOST_DISTANCE); i < end; i++) {
		if (is_waiting(scheduled, &queue->by_name[i]))
			adjust_priority(scheduled, &queue->by_name[i],
					name_similarity(MAX(i, ended) - MIN(i, ended)), failed);
	}
	if (queue->by_name[ended].pattern.failed)
		adjust_cofailing_tests(scheduled, queue->by_name[ended].pattern, failed);
}

/* Only tests with a failure in their pattern move each other from afar. */
double cofailure_count_moves(const struct settings *settings, const struct history *history)
{
	struct arena scratch = { 0 };
	struct cofailure_model *cofailure = cofailure_new(history->test_count, &scratch);
	double moves = 0;

	(void)settings;
	for (size_t i = 0; i < history->cycle_count; i++) {
		const struct cycle *cycle = &history->cycles[i];
		size_t failed_before = 0;

		for (size_t r = 0; r < cycle->run_count; r++)
			failed_before += cofailure->patterns[cycle->runs[r].test].failed != 0;
		moves += (double)failed_before * (double)failed_before / 2;
		cofailure_learn(cofailure, &(struct cycle_results){ .runs = cycle->runs,
								    .count = cycle->run_count });
	}
	arena_release(&scratch);
	return moves;
}
