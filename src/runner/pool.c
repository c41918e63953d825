/* Deals tests to slots, each on a thread, and hands back their outcomes one at a time. */
#include "config.h"

#include "pool.h"

#include <string.h>
#include <time.h>

bool pool_is_serial(const struct slot_pool *pool, uint32_t test)
{
	const struct harness *harness = pool->harness;

	return names_find(&harness->serial_tests, harness->tests.items[test]) != NO_INDEX;
}

bool pool_is_stopped(const struct slot_pool *pool)
{
	return pool->harness->is_halted || progress_cancelled(pool->harness->options.progress);
}

uint32_t pool_take(struct slot_pool *pool)
{
	uint32_t test =
		pool_is_stopped(pool) ? NO_INDEX : pool->dispatch->next(pool->dispatch->data);

	pool->handed_count += test != NO_INDEX;
	return test;
}

void pool_await_turn(struct slot_pool *pool, bool is_serial)
{
	while (pool->is_reserved)
		pthread_cond_wait(&pool->changed, &pool->lock);
	pool->is_reserved = is_serial;
	while (is_serial && pool->running)
		pthread_cond_wait(&pool->changed, &pool->lock);
	pool->running++;
}

void pool_end_turn(struct slot_pool *pool, bool is_serial)
{
	pool->running--;
	if (is_serial)
		pool->is_reserved = false;
	pthread_cond_broadcast(&pool->changed);
}

/* Halting cancels the other slots, and that is no failure of theirs. */
void pool_fail(struct slot_pool *pool, const struct error *err)
{
	if (!pool->has_failed && err->kind != ERR_CANCELLED) {
		pool->has_failed = true;
		pool->err = *err;
	}
	pool->harness->is_halted = true;
}

/* Called with the lock, which it gives up while the test runs. */
static void run_test(struct slot_pool *pool, size_t index, uint32_t test, uint32_t upcoming)
{
	const struct dispatch *dispatch = pool->dispatch;
	struct harness *harness = pool->harness;
	struct outcome outcome;
	struct slot *slot;
	struct error err;
	struct lap *lap = &harness->slots[index].lap;

	lap_resume(lap);
	if (dispatch->started)
		dispatch->started(dispatch->data, test);
	pthread_mutex_unlock(&pool->lock);

	bool has_run = slot_prepare(&slot, harness, index, &err) == 0 &&
		       harness->runner->ops->run(&outcome, slot, test, upcoming, &err) == 0;

	pthread_mutex_lock(&pool->lock);
	if (!has_run) {
		pool_fail(pool, &err);
		return;
	}
	lap_note_outcome(lap, harness, test, outcome.seconds);
	if (!dispatch->finished(dispatch->data, test, &outcome))
		harness->is_halted = true;
}

static void serve_tests(struct slot_pool *pool, size_t index)
{
	bool looks_ahead = pool->harness->runner->ops->looks_ahead;

	for (uint32_t test = pool_take(pool); test != NO_INDEX && !pool->harness->is_halted;) {
		uint32_t upcoming = looks_ahead ? pool_take(pool) : NO_INDEX;

		pool_await_turn(pool, pool_is_serial(pool, test));
		if (!pool_is_stopped(pool))
			run_test(pool, index, test, upcoming);
		pool_end_turn(pool, pool_is_serial(pool, test));
		test = looks_ahead ? upcoming : pool_take(pool);
	}
}

static void *serve(void *data)
{
	struct slot_pool *pool = data;
	struct harness *harness = pool->harness;
	const struct runner_ops *ops = harness->runner->ops;
	struct error err;

	pthread_mutex_lock(&pool->lock);

	size_t index = pool->slots_taken++;

	if (harness->batching == BATCH_NONE)
		serve_tests(pool, index);
	else
		pool_serve_batches(pool, index);
	pthread_mutex_unlock(&pool->lock);

	bool has_rested = !ops->rest || !harness->slots[index].harness ||
			  ops->rest(&harness->slots[index], &err) == 0;

	pthread_mutex_lock(&pool->lock);
	lap_finish(&harness->slots[index].lap, harness, pool->slot_count);
	if (!has_rested)
		pool_fail(pool, &err);
	pool->slots_ended++;
	pthread_cond_signal(&pool->slot_ended);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static void tick_until_ended(struct slot_pool *pool, size_t slot_count)
{
	const struct dispatch *dispatch = pool->dispatch;

	pthread_mutex_lock(&pool->lock);
	while (pool->slots_ended < slot_count) {
		if (condition_wait(&pool->slot_ended, &pool->lock, dispatch->tick_seconds))
			continue;
		pthread_mutex_unlock(&pool->lock);
		dispatch->tick(dispatch->data);
		pthread_mutex_lock(&pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

int harness_run(struct harness *harness, const struct dispatch *dispatch, size_t jobs,
		struct error *err)
{
	struct slot_pool pool = { .harness = harness,
				  .dispatch = dispatch,
				  .lock = PTHREAD_MUTEX_INITIALIZER,
				  .changed = PTHREAD_COND_INITIALIZER };
	pthread_t threads[MOST_JOBS];
	size_t started = 0;
	int problem = 0;

	condition_init(&pool.slot_ended);
	harness->is_halted = false;
	harness->own_jobs = jobs;
	harness->stopwatch.has_usual_jobs = !jobs || !harness->runs_own_jobs;
	pool.slot_count = harness->runs_own_jobs ? 1 : harness_jobs(harness, jobs);
	while (started < pool.slot_count &&
	       (problem = thread_start(&threads[started], serve, &pool)) == 0)
		started++;
	if (dispatch->tick)
		tick_until_ended(&pool, started);
	for (size_t i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
	harness->stopwatch.is_stopped = true;
	pthread_cond_destroy(&pool.slot_ended);
	if (!started)
		return fail(err, ERR_IO, "cannot start a thread: %s", strerror(problem));
	if (pool.has_failed) {
		*err = pool.err;
		return -1;
	}
	if (progress_cancelled(harness->options.progress))
		return fail(err, ERR_CANCELLED, "cancelled");
	return 0;
}
