/* The RETECS agent that keeps the mean reward of every priority in every state. */
#include "config.h"

#include "retecs.h"

#include <math.h>
#include <stdlib.h>

enum { STATES = RETECS_GROUPS * RETECS_GROUPS << RETECS_VERDICTS, ACTIONS = 100 };

static const double initial_value = 5;
static const double first_exploration = 0.2, least_exploration = 0.1, exploration_decay = 0.99;

struct tableau_row {
	double value[ACTIONS], tries[ACTIONS];
	/* The actions of the highest value; best_count is 0 until they are needed. */
	uint8_t best[ACTIONS];
	size_t best_count;
};

struct tableau {
	struct tableau_row rows[STATES];
	double exploration;
	struct rng rng;
};

struct tableau_choice {
	uint8_t state, action;
};

static void *start_tableau(struct ranker *ranker)
{
	struct tableau *tableau = arena_array(&ranker->arena, 1, sizeof *tableau);

	for (size_t state = 0; state < STATES; state++) {
		for (size_t action = 0; action < ACTIONS; action++)
			tableau->rows[state].value[action] = initial_value;
	}
	tableau->exploration = first_exploration;
	tableau->rng.state = (uint64_t)ranker->settings.seed;
	return tableau;
}

static uint8_t row_of(const struct retecs_state *state)
{
	unsigned groups = retecs_group(state->shortness) * RETECS_GROUPS + retecs_group(state->age);

	return (uint8_t)(groups << RETECS_VERDICTS | state->verdicts);
}

static void find_best(struct tableau_row *row)
{
	double top = -INFINITY;

	for (size_t action = 0; action < ACTIONS; action++) {
		if (row->value[action] > top) {
			top = row->value[action];
			row->best_count = 0;
		}
		if (row->value[action] == top)
			row->best[row->best_count++] = (uint8_t)action;
	}
}

static uint8_t choose_action(struct tableau *tableau, struct tableau_row *row)
{
	if (rng_unit(&tableau->rng) < tableau->exploration)
		return (uint8_t)rng_below(&tableau->rng, ACTIONS);
	if (!row->best_count)
		find_best(row);
	return row->best[rng_below(&tableau->rng, row->best_count)];
}

static void rank_by_tableau(struct rank_output *out, struct ranker *ranker,
			    const struct rank_input *in, struct arena *arena)
{
	const struct retecs_state *states = retecs_observe(ranker, in, arena);
	struct tableau_choice *choices = arena_array(arena, in->test_count, sizeof *choices);
	struct tableau *tableau = ranker->model;

	for (size_t test = 0; test < in->test_count; test++) {
		choices[test].state = row_of(&states[test]);
		choices[test].action = choose_action(tableau, &tableau->rows[choices[test].state]);
		out->score[test] = choices[test].action;
	}
	order_by_score(out->order, out->score, NULL, in->test_count);
	out->choices = choices;
}

static void update_values(struct ranker *ranker, const struct cycle_results *results)
{
	double *rewards = retecs_rewards(results, ranker->settings.retecs.reward, REWARD_RANK);
	const struct tableau_choice *choices = results->choices;
	struct tableau *tableau = ranker->model;

	for (size_t i = 0; i < results->count; i++) {
		struct tableau_choice choice = choices[results->order[i]];
		struct tableau_row *row = &tableau->rows[choice.state];

		row->tries[choice.action]++;
		row->value[choice.action] +=
			(rewards[i] - row->value[choice.action]) / row->tries[choice.action];
		row->best_count = 0;
	}
	tableau->exploration =
		least_exploration + (tableau->exploration - least_exploration) * exploration_decay;
	free(rewards);
}

const struct strategy strategy_retecs_tableau = {
	.name = "retecs-tableau",
	.summary = "a table of priorities that learns from rewards",
	.formula = "the priority, 0 to 99, with the best mean reward in the test's state",
	.needs = NEEDS_HISTORY,
	.is_random = true,
	.settings = SETTING_KEYS("retecs.reward", "seed"),
	.ops = &(const struct strategy_ops){ .start = start_tableau,
					     .learn = update_values,
					     .learns_from_own_order = true,
					     .rank = rank_by_tableau },
};
