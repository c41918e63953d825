/* Deals tests to slots, each on a thread, and hands back their outcomes one at a time. */
#include "config.h"

#include "harness.h"

#include <math.h>
#include <string.h>
#include <time.h>

struct slot_pool {
	struct harness *harness;
	const struct dispatch *dispatch;
	pthread_mutex_t lock; /* over the callbacks and what follows */
	pthread_cond_t changed, slot_ended;
	size_t slots_taken, slots_ended, running;
	bool is_reserved; /* a serial test runs, or waits for the others to end */
	bool has_failed;
	struct error err;
};

static bool is_serial_test(const struct harness *harness, uint32_t test)
{
	return names_find(&harness->serial_tests, harness->tests.items[test]) != NO_INDEX;
}

static uint32_t take(struct slot_pool *pool)
{
	struct harness *harness = pool->harness;

	if (harness->is_halted || progress_cancelled(harness->options.progress))
		return NO_INDEX;
	return pool->dispatch->next(pool->dispatch->data);
}

static void await_turn(struct slot_pool *pool, uint32_t test)
{
	while (pool->is_reserved)
		pthread_cond_wait(&pool->changed, &pool->lock);
	pool->is_reserved = is_serial_test(pool->harness, test);
	while (is_serial_test(pool->harness, test) && pool->running)
		pthread_cond_wait(&pool->changed, &pool->lock);
	pool->running++;
}

static void end_turn(struct slot_pool *pool, uint32_t test)
{
	pool->running--;
	if (is_serial_test(pool->harness, test))
		pool->is_reserved = false;
	pthread_cond_broadcast(&pool->changed);
}

/* Halting cancels the other slots, and that is no failure of theirs. */
static void note_failure(struct slot_pool *pool, const struct error *err)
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

	if (dispatch->started)
		dispatch->started(dispatch->data, test);
	pthread_mutex_unlock(&pool->lock);

	bool has_run = slot_prepare(&slot, harness, index, &err) == 0 &&
		       harness->runner->ops->run(&outcome, slot, test, upcoming, &err) == 0;

	pthread_mutex_lock(&pool->lock);
	if (!has_run)
		note_failure(pool, &err);
	else if (!dispatch->finished(dispatch->data, test, &outcome))
		harness->is_halted = true;
}

static void *serve(void *data)
{
	struct slot_pool *pool = data;
	struct harness *harness = pool->harness;
	const struct runner_ops *ops = harness->runner->ops;
	struct error err;

	pthread_mutex_lock(&pool->lock);

	size_t index = pool->slots_taken++;

	for (uint32_t test = take(pool); test != NO_INDEX && !harness->is_halted;) {
		uint32_t upcoming = ops->looks_ahead ? take(pool) : NO_INDEX;

		await_turn(pool, test);
		if (!harness->is_halted && !progress_cancelled(harness->options.progress))
			run_test(pool, index, test, upcoming);
		end_turn(pool, test);
		test = ops->looks_ahead ? upcoming : take(pool);
	}
	pthread_mutex_unlock(&pool->lock);

	bool has_rested = !ops->rest || !harness->slots[index].harness ||
			  ops->rest(&harness->slots[index], &err) == 0;

	pthread_mutex_lock(&pool->lock);
	if (!has_rested)
		note_failure(pool, &err);
	pool->slots_ended++;
	pthread_cond_signal(&pool->slot_ended);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static struct timespec time_after(double seconds)
{
	double then = clock_seconds() + seconds;

	return (struct timespec){ (time_t)then, (long)((then - floor(then)) * 1e9) };
}

static void tick_until_ended(struct slot_pool *pool, size_t slot_count)
{
	const struct dispatch *dispatch = pool->dispatch;

	pthread_mutex_lock(&pool->lock);
	while (pool->slots_ended < slot_count) {
		struct timespec due = time_after(dispatch->tick_seconds);

		if (pthread_cond_timedwait(&pool->slot_ended, &pool->lock, &due) == 0)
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
	pthread_condattr_t monotonic;
	size_t started = 0;
	int problem = 0;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&pool.slot_ended, &monotonic);
	pthread_condattr_destroy(&monotonic);
	harness->is_halted = false;
	while (started < harness_jobs(harness, jobs) &&
	       (problem = pthread_create(&threads[started], NULL, serve, &pool)) == 0)
		started++;
	if (dispatch->tick)
		tick_until_ended(&pool, started);
	for (size_t i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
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
