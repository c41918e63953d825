/*
 * Plays the cycles on one simulated machine. A cycle starts when the one before has ended, or with
 * replay.overlap at its recorded time; it is learnt from when its last test has ended.
 */
#include "config.h"

#include "replay_run.h"

#include <math.h>
#include <stdlib.h>

struct open_cycle {
	size_t number;
	struct posed_cycle posed;
	struct rank_output ranked;
	double *seconds; /* by test: the true duration */
	double total_seconds, used_seconds, arrival;
	double *ended;	 /* by test: seconds after the arrival; 0 if it did not run */
	uint32_t *order; /* the tests that ran; in the end, the others after them */
	size_t ran_count, queued_count;
	struct arena arena;
};

struct simulated_machine {
	struct replay_run *replay_run;
	struct replay_context *context;
	struct ranker *ranker;
	struct schedule *schedule;
	struct open_cycle *cycles; /* beside the history's */
	size_t opened_count, closed_count;
	double clock;
	uint32_t *run_of_test; /* scratch, by test of the history */
};

static void set_durations(struct open_cycle *cycle, const struct test_record *records)
{
	size_t count = cycle->posed.input.test_count;

	cycle->seconds = arena_array(&cycle->arena, count, sizeof *cycle->seconds);
	for (size_t test = 0; test < count; test++) {
		const struct test_run *run = &cycle->posed.runs[test];
		double seconds =
			isnan(run->seconds) ? records[run->test].mean_seconds : run->seconds;

		cycle->seconds[test] = seconds < LEAST_SECONDS ? LEAST_SECONDS : seconds;
	}
	seconds_guess_unknown(cycle->seconds, count);
	for (size_t test = 0; test < count; test++)
		cycle->total_seconds += cycle->seconds[test];
}

/* Puts the tests that did not run after those that did, as if they had run last. */
static void append_left_out(struct open_cycle *cycle, double clock)
{
	double elapsed = clock - cycle->arrival;
	size_t count = cycle->ran_count;

	for (size_t i = 0; i < cycle->posed.input.test_count; i++) {
		uint32_t test = cycle->ranked.order[i];

		if (cycle->ended[test] == 0) {
			cycle->order[count++] = test;
			cycle->ended[test] = elapsed += cycle->seconds[test];
		}
	}
}

static void score_cycle(double *score, const struct open_cycle *cycle)
{
	double count = (double)cycle->posed.input.test_count, elapsed = 0, time_left = 0;
	double failures = 0, found = 0, ranks = 0, found_ranks = 0;

	for (size_t i = 0; i < cycle->posed.input.test_count; i++) {
		uint32_t test = cycle->order[i];

		elapsed += cycle->seconds[test];
		if (cycle->posed.runs[test].verdict != VERDICT_FAIL)
			continue;
		if (failures++ == 0) {
			score[REPLAY_FIRST_SECONDS] = cycle->ended[test];
			score[REPLAY_FIRST_SHARE] = MIN(elapsed / cycle->total_seconds, 1);
		}
		ranks += (double)i + 1;
		time_left += 1 - (elapsed - cycle->seconds[test] / 2) / cycle->total_seconds;
		if (i < cycle->ran_count) {
			found++;
			found_ranks = ranks;
		}
	}

	double recall = found / failures;

	score[REPLAY_APFD] = 1 - ranks / (count * failures) + 1 / (2 * count);
	score[REPLAY_APFDC] = time_left / failures;
	score[REPLAY_NAPFD] = recall - found_ranks / (count * failures) + recall / (2 * count);
	score[REPLAY_RECALL] = recall;
	score[REPLAY_CAUGHT] = found > 0;
	score[REPLAY_TIME_USED] = MIN(cycle->used_seconds / cycle->total_seconds, 1);
}

static void record_scores(struct simulated_machine *machine, const struct open_cycle *cycle)
{
	const size_t *first_failure = machine->context->first_failure + cycle->number;
	double *found_seconds = machine->replay_run->found_seconds + first_failure[0];
	bool has_failure = first_failure[1] > first_failure[0];
	double score[REPLAY_MEASURE_COUNT] = { 0 };

	if (has_failure)
		score_cycle(score, cycle);
	for (size_t measure = 0; measure < REPLAY_MEASURE_COUNT; measure++)
		machine->replay_run->by_cycle[measure][cycle->number] =
			has_failure ? score[measure] : NAN;
	for (size_t test = 0; test < cycle->posed.input.test_count; test++) {
		if (cycle->posed.runs[test].verdict == VERDICT_FAIL)
			*found_seconds++ = cycle->ended[test];
	}
}

static void record_order(struct simulated_machine *machine, const struct open_cycle *cycle)
{
	const struct cycle *stored = &machine->context->history->cycles[cycle->number];
	size_t count = cycle->posed.input.test_count;
	uint32_t *runs = arena_array(&machine->replay_run->arena, count, sizeof *runs);

	for (uint32_t i = 0; i < stored->run_count; i++)
		machine->run_of_test[stored->runs[i].test] = i;
	for (size_t i = 0; i < count; i++)
		runs[i] = machine->run_of_test[cycle->posed.runs[cycle->order[i]].test];
	machine->replay_run->orders[cycle->number] = (struct replay_order){
		.runs = runs, .count = count, .ran_count = cycle->ran_count
	};
}

static void reveal(struct simulated_machine *machine, struct open_cycle *cycle)
{
	size_t count = cycle->posed.input.test_count;
	struct test_run *runs = arena_array(&cycle->arena, count, sizeof *runs);

	for (size_t i = 0; i < count; i++) {
		runs[i] = cycle->posed.runs[cycle->order[i]];
		if (i >= cycle->ran_count &&
		    machine->replay_run->settings.replay.reveal != REVEAL_ALL)
			runs[i] = (struct test_run){ runs[i].test, VERDICT_SKIP, false, NAN };
	}
	ranker_learn(machine->ranker, &(struct cycle_results){ .runs = runs,
							       .count = count,
							       .ran_count = cycle->ran_count,
							       .started = cycle->posed.input.now,
							       .order = cycle->order,
							       .choices = cycle->ranked.choices });
}

static void close_cycle(struct simulated_machine *machine, struct open_cycle *cycle)
{
	append_left_out(cycle, machine->clock);
	record_scores(machine, cycle);
	if (machine->replay_run->keeps_orders)
		record_order(machine, cycle);
	reveal(machine, cycle);
	arena_release(&cycle->arena);
	machine->closed_count++;
	atomic_fetch_add(&machine->context->cycles_done, 1);
}

/*
 * When the next cycle arrives. The clock restarts at 0 whenever the machine is idle, since short
 * durations would be rounded if they were added to a date.
 */
static double arrival_of_next(const struct simulated_machine *machine)
{
	const struct cycle *next = &machine->context->history->cycles[machine->opened_count];
	const struct open_cycle *last = &machine->cycles[machine->opened_count - 1];

	return last->arrival + (next->started - last->posed.input.now);
}

static struct posed_cycle pose_for_change(const struct simulated_machine *machine, size_t number,
					  struct arena *arena)
{
	const struct replay_context *context = machine->context;

	return ranker_pose_by_seed(machine->ranker, &context->history->cycles[number], number,
				   context->options->settings->seed, arena);
}

struct rank_input replay_run_shared_input(const struct replay_run *replay_run, size_t cycle,
					  struct arena *arena)
{
	return pose_for_change(replay_run->machine, cycle, arena).input;
}

static void open_next(struct simulated_machine *machine)
{
	const struct replay_context *context = machine->context;
	size_t number = machine->opened_count;
	struct open_cycle *cycle = &machine->cycles[number];
	struct rank_input *in = &cycle->posed.input;

	if (machine->closed_count == number)
		machine->clock = 0;
	else
		cycle->arrival = MAX(arrival_of_next(machine), cycle[-1].arrival);
	machine->opened_count++;
	cycle->number = number;
	if (machine->replay_run->sees_changes && context->changes[number].handle) {
		cycle->posed = pose_for_change(machine, number, &cycle->arena);
		in->counts = context->changes[number].counts;
		in->change = context->changes[number].change;
	} else {
		cycle->posed = ranker_pose(machine->ranker, &context->history->cycles[number],
					   number, &cycle->arena);
	}
	set_durations(cycle, context->records);
	in->budget_seconds = budget_seconds(context->options->budget, cycle->total_seconds);
	ranker_rank(&cycle->ranked, machine->ranker, in, &cycle->arena);
	machine->replay_run->is_approximate |= cycle->ranked.approximate_after > 0;
	cycle->ended = arena_array(&cycle->arena, in->test_count, sizeof *cycle->ended);
	cycle->order = arena_array(&cycle->arena, in->test_count, sizeof *cycle->order);
	for (size_t i = 0; i < in->test_count; i++) {
		if (cycle->ranked.wanted[cycle->ranked.order[i]])
			cycle->order[cycle->queued_count++] = cycle->ranked.order[i];
	}
	schedule_add(machine->schedule, in, cycle->order, cycle->queued_count);
	if (!cycle->queued_count)
		close_cycle(machine, cycle);
}

static bool next_is_due(const struct simulated_machine *machine)
{
	if (machine->opened_count == machine->context->history->cycle_count)
		return false;
	if (machine->closed_count == machine->opened_count)
		return true;
	return machine->replay_run->settings.replay.overlap &&
	       arrival_of_next(machine) <= machine->clock;
}

static bool fits(const struct open_cycle *cycle, uint32_t test, struct budget budget)
{
	static const double rounding = 1 + 1e-12; /* sums in another order must still fit 100% */

	if (budget.kind == BUDGET_TESTS)
		return (double)cycle->ran_count < budget.amount;
	return cycle->used_seconds + cycle->seconds[test] <=
	       cycle->posed.input.budget_seconds * rounding;
}

static void run_next_test(struct simulated_machine *machine)
{
	uint32_t test = schedule_next(machine->schedule);
	struct open_cycle *cycle = &machine->cycles[schedule_cycle(machine->schedule)];

	if (fits(cycle, test, machine->context->options->budget)) {
		machine->clock += cycle->seconds[test];
		cycle->used_seconds += cycle->seconds[test];
		cycle->ended[test] = MAX(machine->clock - cycle->arrival, LEAST_SECONDS);
		cycle->order[cycle->ran_count++] = test;
		schedule_report(machine->schedule, test, cycle->posed.runs[test].verdict);
	}
	if (--cycle->queued_count == 0)
		close_cycle(machine, cycle);
}

int replay_run_play(struct replay_run *replay_run, size_t until, struct error *err)
{
	enum { STEPS_PER_REPORT = 256 };
	struct simulated_machine *machine = replay_run->machine;
	struct replay_context *context = machine->context;

	for (size_t step = 0; machine->closed_count < context->history->cycle_count; step++) {
		/* One step can be long, so each looks whether the replay is still wanted. */
		if ((step % STEPS_PER_REPORT == 0 || progress_cancelled(context->progress)) &&
		    progress_step(context->progress, "replaying cycles",
				  atomic_load(&context->cycles_done), context->cycles_in_all,
				  err) < 0)
			return -1;
		if (!next_is_due(machine))
			run_next_test(machine);
		else if (machine->opened_count < until)
			open_next(machine);
		else
			break;
	}
	return 0;
}

bool replay_run_is_at(const struct replay_run *replay_run, size_t cycle)
{
	return replay_run->machine->cycles[cycle].queued_count > 0;
}

int replay_run_start(struct replay_run *replay_run, struct replay_context *context,
		     struct error *err)
{
	const struct history *history = context->history;
	size_t count = history->cycle_count;
	struct ranker *ranker;

	if (ranker_new(&ranker, replay_run->strategy, &replay_run->settings, history, err) < 0)
		return -1;
	ranker_watch(ranker, context->progress);
	for (size_t measure = 0; measure < REPLAY_MEASURE_COUNT; measure++)
		replay_run->by_cycle[measure] =
			arena_array(&replay_run->arena, count, sizeof(double));
	replay_run->found_seconds =
		arena_array(&replay_run->arena, context->first_failure[count], sizeof(double));
	if (replay_run->keeps_orders)
		replay_run->orders =
			arena_array(&replay_run->arena, count, sizeof *replay_run->orders);
	replay_run->machine = xcalloc(1, sizeof *replay_run->machine);
	*replay_run->machine = (struct simulated_machine){
		.replay_run = replay_run,
		.context = context,
		.ranker = ranker,
		.schedule = schedule_shared(ranker),
		.cycles = xcalloc(count, sizeof(struct open_cycle)),
		.run_of_test = xcalloc(history->test_count, sizeof(uint32_t)),
	};
	return 0;
}

void replay_run_stop(struct replay_run *replay_run)
{
	struct simulated_machine *machine = replay_run->machine;

	if (!machine)
		return;
	replay_run->false_positive_rate = ranker_false_positive_rate(machine->ranker);
	schedule_free(machine->schedule);
	for (size_t i = 0; i < machine->opened_count; i++)
		arena_release(&machine->cycles[i].arena);
	free(machine->cycles);
	free(machine->run_of_test);
	ranker_free(machine->ranker);
	free(machine);
	replay_run->machine = NULL;
}
