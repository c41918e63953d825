/* The RETECS agent whose priority for a test is the reward that a network expects of it. */
#include "config.h"

#include "network.h"
#include "retecs.h"

#include <math.h>
#include <stdlib.h>

enum {
	MEMORY_SIZE = 10000,
	SAMPLE_SIZE = 1000,
	CYCLES_PER_TRAINING = 5,
	EPOCHS = 4,
	MINIBATCH_SIZE = 50,
};

struct agent_experience {
	double input[NETWORK_INPUTS];
	double reward;
};

struct network_agent {
	struct network network;
	struct rng rng;
	struct agent_experience memory[MEMORY_SIZE]; /* a ring */
	size_t experience_count;		     /* ever */
};

static void *start_agent(struct ranker *ranker)
{
	struct network_agent *agent = arena_array(&ranker->arena, 1, sizeof *agent);

	agent->rng.state = (uint64_t)ranker->settings.seed;
	network_init(&agent->network, &agent->rng);
	return agent;
}

static void encode(double *input, const struct retecs_state *state)
{
	input[0] = state->budget_share;
	input[1] = state->age;
	for (unsigned i = 0; i < RETECS_VERDICTS; i++)
		input[2 + i] = state->verdicts >> i & 1;
}

static void rank_by_network(struct rank_output *out, struct ranker *ranker,
			    const struct rank_input *in, struct arena *arena)
{
	const struct retecs_state *states = retecs_observe(ranker, in, arena);
	const struct network_agent *agent = ranker->model;

	for (size_t test = 0; test < in->test_count; test++) {
		double input[NETWORK_INPUTS];

		encode(input, &states[test]);
		out->score[test] = network_output(&agent->network, input);
	}
	order_by_score(out->order, out->score, NULL, in->test_count);
	out->choices = states;
}

/*
 * Picks a stored experience at random. The square root makes the chance rise linearly with recency.
 */
static const struct agent_experience *sample_experience(struct network_agent *agent)
{
	size_t kept = MIN(agent->experience_count, MEMORY_SIZE);
	size_t newness = (size_t)(sqrt(rng_unit(&agent->rng)) * (double)kept);

	return &agent->memory[(agent->experience_count - kept + newness) % MEMORY_SIZE];
}

static void train(struct network_agent *agent)
{
	const struct agent_experience *sample[SAMPLE_SIZE];
	double top_reward = 1; /* scales the rewards that count failures to the output's range */

	for (size_t i = 0; i < SAMPLE_SIZE; i++) {
		sample[i] = sample_experience(agent);
		top_reward = MAX(top_reward, sample[i]->reward);
	}
	for (size_t step = 0; step < EPOCHS * SAMPLE_SIZE / MINIBATCH_SIZE; step++) {
		const struct agent_experience **minibatch =
			sample + step * MINIBATCH_SIZE % SAMPLE_SIZE;
		double gradient[NETWORK_SIZE] = { 0 };

		for (size_t i = 0; i < MINIBATCH_SIZE; i++)
			network_add_gradient(gradient, &agent->network, minibatch[i]->input,
					     minibatch[i]->reward / top_reward);
		network_step(&agent->network, gradient);
	}
}

static void learn_rewards(struct ranker *ranker, const struct cycle_results *results)
{
	double *rewards = retecs_rewards(results, ranker->settings.retecs.reward, REWARD_TEST);
	const struct retecs_state *states = results->choices;
	size_t cycle = ranker->tracker.newest.cycle + 1;
	struct network_agent *agent = ranker->model;

	/* Stored by test, since in the order run a cycle's last tests would pass for the newest. */
	for (size_t i = 0; i < results->count; i++) {
		size_t test = results->order[i];
		struct agent_experience *experience =
			&agent->memory[(agent->experience_count + test) % MEMORY_SIZE];

		if (results->count - test > MEMORY_SIZE)
			continue;
		encode(experience->input, &states[test]);
		experience->reward = rewards[i];
	}
	agent->experience_count += results->count;
	free(rewards);
	if (agent->experience_count && (cycle == 1 || cycle % CYCLES_PER_TRAINING == 0))
		train(agent);
}

const struct strategy strategy_retecs = {
	.name = "retecs",
	.summary = "a neural network that learns from rewards",
	.formula = "the reward expected from duration, age and the last four verdicts",
	.needs = NEEDS_HISTORY | NEEDS_BUDGET,
	.is_random = true,
	.settings = SETTING_KEYS("retecs.reward", "seed"),
	.ops = &(const struct strategy_ops){ .start = start_agent,
					     .learn = learn_rewards,
					     .learns_from_own_order = true,
					     .rank = rank_by_network },
};
