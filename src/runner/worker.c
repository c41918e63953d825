/*
 * A worker finds two named pipes in the folder $SOONER_CHANNEL, which reach it through any wrapper
 * or build tool. Every field ends with a NUL. To "replies" it first writes the names of its tests
 * and an empty field. Then, until "requests" ends, it reads from there a test, the one after it
 * (or nothing) and a folder for files, and replies with the verdict (pass, flaky, fail, skip or
 * absent), the seconds and the output.
 */
#include "config.h"

#include "harness.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct worker_channel {
	int requests, replies;
	struct buffer received;
	size_t taken;
};

/* The next field, in the slot's arena. NULL if the worker ended or was stopped first. */
static const char *receive(struct slot *slot, double deadline)
{
	struct worker_channel *worker = slot->worker;
	struct buffer *received = &worker->received;

	for (bool may_write = true;;) {
		const char *field = buffer_text(received) + worker->taken;
		size_t length = strlen(field);
		char chunk[65536];

		if (worker->taken + length < received->length) {
			worker->taken += length + 1;
			return arena_strndup(&slot->arena, field, length);
		}
		if (worker->taken == received->length) {
			buffer_truncate(received, 0);
			worker->taken = 0;
		}

		ssize_t count = read(worker->replies, chunk, sizeof chunk);

		if (count > 0)
			buffer_add(received, chunk, (size_t)count);
		else if (may_write)
			may_write = process_wait(&slot->process, worker->replies, deadline);
		else
			return NULL;
	}
}

/* Gives up when the worker has ended, which the reply then shows. */
static void send_fields(struct slot *slot, const char *const *fields, double deadline)
{
	for (; *fields; fields++)
		for (size_t sent = 0, size = strlen(*fields) + 1; sent < size;) {
			struct pollfd room = { .fd = slot->worker->requests, .events = POLLOUT };
			ssize_t count = write(room.fd, *fields + sent, size - sent);

			if (count > 0)
				sent += (size_t)count;
			else if (poll(&room, 1, 100) == 0 &&
				 !process_check(&slot->process, deadline))
				return;
		}
}

int worker_start(struct slot *slot, struct process_spec *spec, struct names *listed,
		 struct error *err)
{
	struct worker_channel *worker = slot->worker = xcalloc(1, sizeof *worker);

	worker->requests = worker->replies = -1;
	WORDS_ADD(&spec->environment, &slot->arena,
		  arena_format(&slot->arena, "SOONER_CHANNEL=%s", slot->folder));
	if (slot_open_pipe(&worker->requests, slot, "requests", err) < 0 ||
	    slot_open_pipe(&worker->replies, slot, "replies", err) < 0 ||
	    process_start(&slot->process, spec, err) < 0)
		return -1;
	for (const char *name; (name = receive(slot, INFINITY));) {
		if (!*name)
			return 0;
		if (listed)
			names_add(listed, name);
	}
	return fail_quoting(err,
			    arena_format(&slot->arena, "get the list of tests from %s",
					 slot->harness->runner->summary),
			    &slot->process);
}

int worker_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
	       struct error *err)
{
	const struct harness *harness = slot->harness;
	const char *const *names = harness->tests.items;
	double started = clock_seconds();
	double deadline = process_deadline(harness->options.settings->timeout_seconds);

	buffer_truncate(&slot->process.output, 0);
	send_fields(slot,
		    TEXTS(names[test], upcoming == NO_INDEX ? "" : names[upcoming], slot->out),
		    deadline);

	const char *verdict = receive(slot, deadline), *seconds = receive(slot, deadline);
	const char *output = receive(slot, deadline);

	/* A test that we stopped may still reply, with the failure that we caused. */
	if (!verdict || !seconds || !output || slot->process.state == PROCESS_CANCELLED ||
	    slot->process.state == PROCESS_TIMED_OUT) {
		worker_end(slot, 0);
		if (slot->process.state == PROCESS_CANCELLED)
			return fail(err, ERR_CANCELLED, "cancelled");
		*out = slot_crash(slot, clock_seconds() - started);
		return 0;
	}
	*out = (struct outcome){ .verdict = VERDICT_SKIP, .output = output };
	out->is_measured = harness->options.coverage && strcmp(verdict, "absent") != 0;
	out->is_flaky = strcmp(verdict, "flaky") == 0;
	if (out->is_flaky || strcmp(verdict, "pass") == 0)
		out->verdict = VERDICT_PASS;
	else if (strcmp(verdict, "fail") == 0)
		out->verdict = VERDICT_FAIL;
	if (!number_parse(&out->seconds, seconds))
		out->seconds = NAN;
	return 0;
}

void worker_end(struct slot *slot, double grace_seconds)
{
	struct worker_channel *worker = slot->worker;

	if (!worker)
		return;
	/* Stopping a run kills only running tests. An idle worker must tear down its fixtures. */
	slot->process.abandoned = NULL;
	if (grace_seconds <= 0)
		process_stop(&slot->process);
	if (worker->requests >= 0)
		close(worker->requests);
	process_wait(&slot->process, -1, process_deadline(grace_seconds));
	if (worker->replies >= 0)
		close(worker->replies);
	buffer_release(&worker->received);
	free(worker);
	slot->worker = NULL;
}
