/* The threads of one run, as pool.c and batch.c share them. */
#ifndef RUNNER_POOL_H
#define RUNNER_POOL_H

#include "harness.h"

struct slot_pool {
	struct harness *harness;
	const struct dispatch *dispatch;
	pthread_mutex_t lock; /* over the callbacks and what follows */
	pthread_cond_t changed, slot_ended;
	size_t slot_count, handed_count, slots_taken, slots_ended, running;
	double restart_seconds; /* spent on starting and ending batches */
	bool is_reserved;	/* a serial test runs, or waits for the others to end */
	bool has_failed;
	struct error err;
	bool has_started_runner;
};

/* All of these are called with the lock. */

/* The next test to run; NO_INDEX if there is none, or if the run was stopped. */
uint32_t pool_take(struct slot_pool *pool);
bool pool_is_stopped(const struct slot_pool *pool);
bool pool_is_serial(const struct slot_pool *pool, uint32_t test);
void pool_await_turn(struct slot_pool *pool, bool is_serial);
void pool_end_turn(struct slot_pool *pool, bool is_serial);
void pool_fail(struct slot_pool *pool, const struct error *err);
/* Runs batches in one slot until no test is left. */
void pool_serve_batches(struct slot_pool *pool, size_t index);

#endif
