/* The network of RETECS: one hidden layer of ReLU units and a logistic output, trained by Adam. */
#ifndef STRATEGY_NETWORK_H
#define STRATEGY_NETWORK_H

#include "sooner/base.h"

enum {
	NETWORK_INPUTS = 6,
	NETWORK_UNITS = 12,
	/* Each unit has its input weights, a bias and an output weight; the output's bias is last.
	 */
	NETWORK_UNIT_SIZE = NETWORK_INPUTS + 2,
	NETWORK_SIZE = NETWORK_UNITS * NETWORK_UNIT_SIZE + 1,
};

struct network {
	double weight[NETWORK_SIZE];
	double mean[NETWORK_SIZE], square[NETWORK_SIZE]; /* Adam's moments of the gradient */
	size_t steps;
};

void network_init(struct network *network, struct rng *rng);
/* From 0 to 1. */
double network_output(const struct network *network, const double *input);
/* Adds the gradient of the cross-entropy between the output and a target from 0 to 1. */
void network_add_gradient(double *gradient, const struct network *network, const double *input,
			  double target);
void network_step(struct network *network, const double *gradient);

#endif
