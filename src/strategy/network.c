#include "config.h"

#include "network.h"

#include <math.h>

enum { BIAS = NETWORK_INPUTS, OUTPUT_WEIGHT, OUTPUT_BIAS = NETWORK_SIZE - 1 };

/* Kingma and Ba, 2015; but a step ten times theirs, since an agent takes so few. */
static const double step_size = 0.01, mean_decay = 0.9, square_decay = 0.999, epsilon = 1e-8;

void network_init(struct network *network, struct rng *rng)
{
	double bound = sqrt(6.0 / (NETWORK_INPUTS + NETWORK_UNITS)); /* Glorot and Bengio, 2010 */

	*network = (struct network){ 0 };
	for (size_t i = 0; i < NETWORK_SIZE; i++)
		network->weight[i] = (2 * rng_unit(rng) - 1) * bound;
}

static double forward(double *hidden, const struct network *network, const double *input)
{
	double sum = network->weight[OUTPUT_BIAS];

	for (size_t unit = 0; unit < NETWORK_UNITS; unit++) {
		const double *weight = network->weight + unit * NETWORK_UNIT_SIZE;
		double activation = weight[BIAS];

		for (size_t i = 0; i < NETWORK_INPUTS; i++)
			activation += weight[i] * input[i];
		hidden[unit] = MAX(activation, 0);
		sum += weight[OUTPUT_WEIGHT] * hidden[unit];
	}
	return 1 / (1 + exp(-sum));
}

double network_output(const struct network *network, const double *input)
{
	double hidden[NETWORK_UNITS];

	return forward(hidden, network, input);
}

void network_add_gradient(double *gradient, const struct network *network, const double *input,
			  double target)
{
	double hidden[NETWORK_UNITS];
	double output_error = forward(hidden, network, input) - target;

	gradient[OUTPUT_BIAS] += output_error;
	for (size_t unit = 0; unit < NETWORK_UNITS; unit++) {
		double *slope = gradient + unit * NETWORK_UNIT_SIZE;
		double unit_error =
			output_error * network->weight[unit * NETWORK_UNIT_SIZE + OUTPUT_WEIGHT];

		if (hidden[unit] == 0)
			continue;
		for (size_t i = 0; i < NETWORK_INPUTS; i++)
			slope[i] += unit_error * input[i];
		slope[BIAS] += unit_error;
		slope[OUTPUT_WEIGHT] += output_error * hidden[unit];
	}
}

void network_step(struct network *network, const double *gradient)
{
	double steps = (double)++network->steps;
	double size = step_size * sqrt(1 - pow(square_decay, steps)) / (1 - pow(mean_decay, steps));

	for (size_t i = 0; i < NETWORK_SIZE; i++) {
		network->mean[i] += (1 - mean_decay) * (gradient[i] - network->mean[i]);
		network->square[i] +=
			(1 - square_decay) * (gradient[i] * gradient[i] - network->square[i]);
		network->weight[i] -=
			size * network->mean[i] / (sqrt(network->square[i]) + epsilon);
	}
}
