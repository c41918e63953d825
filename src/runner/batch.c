/* Hands a runner ordered lists of tests, and takes their verdicts as they come. */
#include "config.h"

#include "pool.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The riskiest tests answer early, and thousands still take only a few starts. */
enum { FIRST_BATCH = 10, BATCH_GROWTH = 4 };
enum { NOT_AWAITED, AWAITED, ANNOUNCED };

bool slot_awaits(const struct slot *slot, uint32_t test)
{
	return test < slot->harness->tests.count && slot->batch_state[test] != NOT_AWAITED;
}

void slot_announce_unnamed(struct slot *slot)
{
	pthread_mutex_lock(&slot->pool->lock);
	lap_note_announcement(&slot->lap);
	pthread_mutex_unlock(&slot->pool->lock);
}

void slot_announce(struct slot *slot, uint32_t test)
{
	const struct dispatch *dispatch = slot->pool->dispatch;

	if (!slot_awaits(slot, test) || slot->batch_state[test] == ANNOUNCED)
		return;
	slot->batch_state[test] = ANNOUNCED;
	slot->last_event = clock_seconds();
	pthread_mutex_lock(&slot->pool->lock);
	lap_note_announcement(&slot->lap);
	if (dispatch->started)
		dispatch->started(dispatch->data, test);
	pthread_mutex_unlock(&slot->pool->lock);
}

void slot_report(struct slot *slot, uint32_t test, const struct outcome *outcome)
{
	const struct dispatch *dispatch = slot->pool->dispatch;

	if (!slot_awaits(slot, test))
		return;
	slot_announce(slot, test);
	slot->batch_state[test] = NOT_AWAITED;
	slot->last_event = clock_seconds();
	pthread_mutex_lock(&slot->pool->lock);
	lap_note_outcome(&slot->lap, slot->harness, test, outcome->seconds);
	if (!dispatch->finished(dispatch->data, test, outcome))
		slot->harness->is_halted = true;
	pthread_mutex_unlock(&slot->pool->lock);
}

void slot_report_unasked(struct slot *slot, const char *name, const char *group,
			 const struct outcome *outcome)
{
	const struct dispatch *dispatch = slot->pool->dispatch;

	pthread_mutex_lock(&slot->pool->lock);
	if (group)
		lap_note_unlisted(&slot->lap, slot->harness, name, group, outcome->seconds);
	if (!dispatch->unasked(dispatch->data, name, outcome))
		slot->harness->is_halted = true;
	pthread_mutex_unlock(&slot->pool->lock);
}

void slot_pass_over(struct slot *slot, uint32_t test, enum passed_over reason)
{
	const struct dispatch *dispatch = slot->pool->dispatch;

	if (!slot_awaits(slot, test))
		return;
	slot->batch_state[test] = NOT_AWAITED;
	pthread_mutex_lock(&slot->pool->lock);
	dispatch->passed_over(dispatch->data, test, reason);
	pthread_mutex_unlock(&slot->pool->lock);
}

/* Opened both ways, a pipe neither waits for its other end nor raises SIGPIPE. */
int slot_open_pipe(int *out, struct slot *slot, const char *name, struct error *err)
{
	const char *path = arena_format(&slot->arena, "%s/%s", slot->folder, name);

	unlink(path);
	*out = mkfifo(path, 0600) < 0 ? -1 : open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *out < 0 ? fail(err, ERR_IO, "cannot make %s: %s", path, strerror(errno)) : 0;
}

/* Passes on the whole lines of text, and keeps the rest. */
static int take_lines(struct slot *slot, struct buffer *text, const struct event_stream *stream,
		      struct error *err)
{
	size_t taken = 0;
	int rc = 0;

	for (char *end; rc == 0 && (end = memchr(text->data + taken, '\n', text->length - taken));
	     taken = (size_t)(end - text->data) + 1) {
		*end = '\0';
		rc = stream->take_line(slot, text->data + taken, stream->data, err);
	}
	memmove(text->data, text->data + taken, text->length - taken);
	buffer_truncate(text, text->length - taken);
	return rc;
}

static int follow_process(struct slot *slot, int pipe, const struct event_stream *stream,
			  struct error *err)
{
	double limit = slot->harness->options.settings->timeout_seconds;
	struct buffer text = { 0 };
	char chunk[16384];
	int rc = 0;

	if (stream->limit_seconds > 0 && (limit <= 0 || stream->limit_seconds < limit))
		limit = stream->limit_seconds;
	slot->last_event = stream->starts_slowly ? INFINITY : clock_seconds();
	for (bool is_running = true; rc == 0;) {
		double deadline = limit > 0 ? slot->last_event + limit : process_deadline(0);
		ssize_t count = read(pipe, chunk, sizeof chunk);

		if (count > 0) {
			buffer_add(&text, chunk, (size_t)count);
			rc = memchr(chunk, '\n', (size_t)count)
				     ? take_lines(slot, &text, stream, err)
				     : 0;
			/* A test that never stops printing must meet its limit too. */
			if (limit > 0 && clock_seconds() > slot->last_event + limit)
				process_check(&slot->process, 0);
		} else if (is_running) {
			is_running = process_wait(&slot->process, pipe, deadline);
		} else {
			break;
		}
	}
	if (rc == 0 && text.length)
		rc = stream->take_line(slot, text.data, stream->data, err);
	buffer_release(&text);
	return rc;
}

const char *slot_events_path(struct slot *slot)
{
	return arena_format(&slot->arena, "%s/events", slot->folder);
}

int slot_stream(struct slot *slot, struct process_spec *spec, const struct event_stream *stream,
		struct error *err)
{
	const char *path = slot_events_path(slot);
	int pipe;

	if (stream->is_standard_output)
		spec->output_path = path;
	else
		WORDS_ADD(&spec->environment, &slot->arena,
			  arena_format(&slot->arena, "SOONER_EVENTS=%s", path));
	if (slot_open_pipe(&pipe, slot, "events", err) < 0)
		return -1;

	int rc = process_start(&slot->process, spec, err) < 0
			 ? -1
			 : follow_process(slot, pipe, stream, err);

	process_stop(&slot->process);
	close(pipe);
	if (rc < 0)
		return -1;
	if (slot->process.state == PROCESS_CANCELLED)
		return fail(err, ERR_CANCELLED, "cancelled");

	struct outcome crash = { 0 };

	for (uint32_t test = 0;
	     !stream->judges_crashes && slot->batch_state && test < slot->harness->tests.count;
	     test++) {
		if (slot->batch_state[test] != ANNOUNCED)
			continue;
		if (!crash.has_crashed)
			crash = slot_crash(slot, clock_seconds() - slot->last_event);
		slot_report(slot, test, &crash);
	}
	return 0;
}

/* Leaves in tests those that got no verdict. */
static int start_runner(struct slot_pool *pool, size_t index, uint32_t *tests, size_t *count,
			struct error *err)
{
	struct harness *harness = pool->harness;
	size_t left = 0;
	struct slot *slot;

	if (slot_prepare(&slot, harness, index, err) < 0)
		return -1;
	slot->pool = pool;
	if (!slot->batch_state)
		slot->batch_state = xcalloc(harness->tests.count, sizeof *slot->batch_state);
	for (size_t i = 0; i < *count; i++)
		slot->batch_state[tests[i]] = AWAITED;

	int rc = harness->runner->ops->run_batch(slot, tests, *count, err);

	for (size_t i = 0; i < *count; i++) {
		uint32_t test = tests[i];

		if (slot_awaits(slot, test))
			tests[left++] = test;
		slot->batch_state[test] = NOT_AWAITED;
	}
	if (rc == 0 && left && left == *count && !harness->is_halted)
		return fail_quoting(err,
				    arena_format(&slot->arena, "get a verdict for %.200s from %s",
						 harness->tests.items[tests[0]],
						 harness->runner->summary),
				    &slot->process);
	*count = left;
	return rc;
}

static void run_batch(struct slot_pool *pool, size_t index, uint32_t *tests, size_t count)
{
	bool is_serial = false;
	struct error err;

	for (size_t i = 0; i < count; i++)
		is_serial |= pool_is_serial(pool, tests[i]);
	pool_await_turn(pool, is_serial);
	/* With a list from earlier runs, even an empty batch may find tests. */
	while ((count || (pool->harness->options.earlier && !pool->has_started_runner)) &&
	       !pool_is_stopped(pool)) {
		struct lap *lap = &pool->harness->slots[index].lap;

		pool->has_started_runner = true;
		lap_resume(lap);
		pthread_mutex_unlock(&pool->lock);

		int rc = start_runner(pool, index, tests, &count, &err);

		pthread_mutex_lock(&pool->lock);
		pool->restart_seconds += lap_finish(lap, pool->harness, pool->slot_count);
		if (rc < 0)
			pool_fail(pool, &err);
	}
	pool_end_turn(pool, is_serial);
}

/* Groups go in the order of their first tests. */
static void run_by_group(struct slot_pool *pool, size_t index, const uint32_t *tests, size_t count)
{
	struct sparse_builder builder = { 0 };
	struct index_map rows = { 0 };
	struct arena arena = { 0 };
	uint32_t row_count = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t *row = index_map_slot(&rows, harness_group(pool->harness, tests[i]));

		if (*row == NO_INDEX)
			*row = row_count++;
		sparse_add(&builder, *row, tests[i]);
	}

	struct sparse_matrix groups =
		sparse_finish(&builder, row_count, pool->harness->tests.count, &arena);

	for (size_t row = 0; row < row_count; row++)
		run_batch(pool, index, (uint32_t *)sparse_row(&groups, row),
			  sparse_row_size(&groups, row));
	index_map_release(&rows);
	arena_release(&arena);
}

/* A chance to reorder costs a start of the runner. Once those add up, the rest goes in one batch.
 */
static size_t next_limit(const struct slot_pool *pool, size_t limit, double began)
{
	static const double free_seconds = 0.2, free_share = 0.05;
	size_t all = pool->harness->tests.count;
	bool is_cheap = pool->restart_seconds / (double)pool->slot_count <=
			free_seconds + free_share * (clock_seconds() - began);

	return is_cheap ? MIN(limit * BATCH_GROWTH, all) : all;
}

void pool_serve_batches(struct slot_pool *pool, size_t index)
{
	const struct harness *harness = pool->harness;
	uint32_t *tests = xcalloc(harness->tests.count, sizeof *tests);
	size_t limit = harness->batching == BATCH_WHOLE ? harness->tests.count : FIRST_BATCH;
	double began = clock_seconds();

	for (size_t count = 1; count; limit = next_limit(pool, limit, began)) {
		size_t left = harness->tests.count - MIN(pool->handed_count, harness->tests.count);
		size_t fair_share = MAX((left + pool->slot_count - 1) / pool->slot_count, 1);

		count = 0;
		while (count < MIN(limit, fair_share) &&
		       (tests[count] = pool_take(pool)) != NO_INDEX)
			count++;
		if (harness->batches_by_group)
			run_by_group(pool, index, tests, count);
		else
			run_batch(pool, index, tests, count);
	}
	free(tests);
}
