/* What a strategy implements, and what it is given. */
#ifndef STRATEGY_OPS_H
#define STRATEGY_OPS_H

#include "bloom.h"
#include "order.h"
#include "tracker.h"

#define SETTING_KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct ranker {
	const struct strategy *strategy;
	struct settings settings;
	const char *const *names; /* by test of the history */
	size_t name_count;
	const uint64_t *name_hash;
	struct tracker tracker;
	struct bloom bloom;
	struct ranker *base;	   /* of the strategy that this one starts from, or NULL */
	void *model;		   /* the strategy's own */
	struct progress *progress; /* may be NULL */
	struct arena arena;
};

/* One cycle's tests in a schedule. A place is an index into order. */
struct scheduled_cycle {
	const struct rank_input *in;
	const uint32_t *order;
	size_t count;
	size_t admitted;   /* places that have entered the dispatch queue */
	double *priority;  /* by place; starts at 0 */
	struct heap ready; /* the places in the dispatch queue */
	void *model;	   /* the strategy's own */
	struct arena arena;
};

/* The dispatch queue is refilled to size whenever it holds fewer tests than threshold. */
struct queue_limits {
	size_t size, threshold;
};

/* Only rank is required. */
struct strategy_ops {
	/* The name of a strategy to start from; "" for none. */
	const char *(*base)(const struct settings *settings);
	/* Returns the model, which lives in the ranker's arena. */
	void *(*start)(struct ranker *ranker);
	/* Frees what the model holds outside that arena. */
	void (*release)(struct ranker *ranker);
	/* Called while the tracker still stands as it did before the cycle. */
	void (*learn)(struct ranker *ranker, const struct cycle_results *results);
	/* Learns from its own choices, and so must rank every past cycle too. */
	bool learns_from_own_order;
	/* Fills out->order and out->score, which start as zeros. */
	void (*rank)(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		     struct arena *arena);

	/* For strategies that reorder. Without limits, the queue holds one whole cycle. */
	struct queue_limits (*limits)(const struct settings *settings);
	/* Sets the priorities, just before the first test of a cycle enters the dispatch queue. */
	void (*begin)(struct scheduled_cycle *scheduled, const struct ranker *ranker);
	/* Takes a verdict, moves the priorities of ready tests, and restores their heap. */
	void (*react)(struct scheduled_cycle *scheduled, const struct ranker *ranker, uint32_t test,
		      bool failed);
	/* About how many priorities react would move in a replay of the history. */
	double (*count_moves)(const struct settings *settings, const struct history *history);
};

/* What a strategy has at hand while it describes one step. */
struct step_state {
	const struct strategy *strategy;
	const struct step_query *query;
	const struct ranker *ranker; /* has learnt the past, if the strategy needs it */
	const double *score;	     /* by test, at this step */
	const void *model;	     /* the strategy's own */
	struct arena *arena;
};

/* All are optional. */
struct step_ops {
	/* Replaces the scores, where they depend on the tests that were picked before. */
	void (*rescore)(struct step_state *step);
	/* The formula with the test's numbers in it, such as "1 / 0.25 s". */
	void (*working)(struct buffer *out, const struct step_state *step, uint32_t test);
	/* A sentence on where those numbers come from. */
	void (*facts)(struct buffer *out, const struct step_state *step, uint32_t test);
	const char *tie_break;	 /* what parts equal scores, where it is not the suite's order */
	bool working_has_result; /* otherwise " = SCORE" is added to it */
};

/* A step lists no more of a test's runs than this. */
enum { STEP_SHOWN_RUNS = 8 };

void step_put_number(struct buffer *out, double number);
/* The facts of a strategy that reads verdicts: the test's last runs. */
void step_write_runs(struct buffer *out, const struct step_state *step, uint32_t test);

/* Learns every cycle of past. */
int ranker_study(struct ranker *ranker, const struct history *past, struct progress *progress,
		 struct error *err);

static inline const struct test_track *track_of(const struct ranker *ranker,
						const struct rank_input *in, size_t test)
{
	return tracker_get(&ranker->tracker, in->history_test[test]);
}

/* For a strategy that has no score: 0, 1, and so on. */
void rank_as_ties(struct rank_output *out, size_t count);
/* The order of combined, with which additional-churn ends. */
void rank_combined(struct rank_output *out, struct ranker *ranker, const struct rank_input *in,
		   struct arena *arena);
/* Whether the setting select keeps the test. */
bool selection_wants(const struct ranker *ranker, const struct rank_input *in, size_t test);

extern const struct strategy strategy_blend, strategy_total, strategy_churn, strategy_unchanged,
	strategy_combined, strategy_churn_tk, strategy_unchanged_tk, strategy_combined_tk,
	strategy_additional, strategy_additional_churn, strategy_given, strategy_random,
	strategy_fastest, strategy_recent, strategy_rocket, strategy_rocket_ema, strategy_windows,
	strategy_bloom, strategy_retecs, strategy_retecs_tableau, strategy_sorting,
	strategy_weighting, strategy_codynaq, strategy_codynaq_double, strategy_codynaq_flexi;

#endif
