/* The kinds of data that a page may need: whether a project has them, and what would supply them.
 */
#include "config.h"

#include "figures.h"

#include <string.h>

static const char *const need_names[NEED_COUNT] = {
	[NEED_DEMO] = "demo",
	[NEED_MATRICES] = "matrices",
	[NEED_HISTORY] = "history",
	[NEED_TESTS] = "tests",
	[NEED_CHANGE] = "change",
	[NEED_REACH] = "reach",
	[NEED_REACHED_CHANGE] = "reached-change",
	[NEED_COVERAGE] = "coverage",
	[NEED_ESTIMATES] = "estimates",
	[NEED_DURATIONS] = "durations",
	[NEED_PAST] = "past",
	[NEED_FAILURES] = "failures",
	[NEED_PLANTED] = "planted",
	[NEED_FAULTS] = "faults",
};

int need_find(enum need *out, const char *name, struct error *err)
{
	uint32_t found = text_find(name, need_names, NEED_COUNT);
	struct buffer names = { 0 };

	*out = (enum need)found;
	if (found != NO_INDEX)
		return 0;
	for (size_t i = 0; i < NEED_COUNT; i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", need_names[i]);
	error_set(err, ERR_FORMAT, "'%s' is none of %s", name, names.data);
	buffer_release(&names);
	return -1;
}

/* A replay learns from one failure at the earliest when the next one comes. */
static bool has_two_failing_cycles(const struct history *history)
{
	size_t failing = 0;

	for (size_t i = 0; i < history->cycle_count && failing < 2; i++) {
		const struct cycle *cycle = &history->cycles[i];
		size_t run = 0;

		while (run < cycle->run_count && cycle->runs[run].verdict != VERDICT_FAIL)
			run++;
		failing += run < cycle->run_count;
	}
	return failing == 2;
}

static bool pair_has(const struct pair *pair, enum need need)
{
	const struct unit_counts *counts = &pair->estimate.counts;
	const size_t *units = pair->unit_count;

	return (bool[NEED_COUNT]){
		[NEED_TESTS] = pair->suite.count > 0,
		[NEED_CHANGE] = units[UNIT_CHANGED] + units[UNIT_DELETED] > 0,
		[NEED_REACH] = sparse_cell_count(&counts->all_units) > 0,
		[NEED_REACHED_CHANGE] = sparse_cell_count(&counts->churned_units) > 0,
		[NEED_COVERAGE] = pair->coverage.present,
		[NEED_ESTIMATES] = pair->estimate.test_count > 0,
		[NEED_DURATIONS] = pair->suite.timed_count > 0,
		[NEED_PAST] = pair->past.cycle_count > 0,
		[NEED_FAILURES] = pair->faults.row_count > 0,
		[NEED_PLANTED] = pair->planted_faults.row_count > 0,
		[NEED_FAULTS] = pair->faults.row_count + pair->planted_faults.row_count > 0,
	}[need];
}

int need_is_met(struct figure_context *context, enum need need, struct error *err)
{
	if (need == NEED_DEMO)
		return context->is_demo;
	if (need == NEED_MATRICES)
		return workspace_has_matrices(context->stage->workspace);
	if (need == NEED_HISTORY)
		return figure_load_history(context, err) < 0
			       ? -1
			       : has_two_failing_cycles(&context->history);
	if (!context->range)
		return 0;
	return figure_load_pair(context, err) < 0 ? -1 : pair_has(context->pair, need);
}

static const char *lack_without_repository(const struct figure_context *context, enum need need)
{
	bool has_matrices = workspace_has_matrices(context->stage->workspace);

	if (has_matrices && (need == NEED_REACH || need == NEED_COVERAGE))
		return "coverage. 'sooner import --coverage-matrix FILE' would supply it.";
	if (has_matrices && (need == NEED_FAULTS || need == NEED_FAILURES))
		return "faults. 'sooner import --fault-matrix FILE' would supply them.";
	if (has_matrices && (need == NEED_DURATIONS || need == NEED_PAST || need == NEED_HISTORY))
		return "results of past runs, which this database of matrices lacks. 'sooner --db "
		       "OTHER import history.csv' would make one that has them.";
	return has_matrices ? "source code, which matrices lack. A clone of the project has it."
			    : "source code and its tests, and this database holds only results. "
			      "Start sooner in a clone of the project.";
}

static const char *lack_in_pair(struct figure_context *context, enum need need)
{
	struct arena *arena = &context->arena;
	const char *from = context->range->from.name, *pair = range_text(context->range, arena);

	switch (need) {
	case NEED_TESTS:
		return arena_format(
			arena,
			"tests, and none were found in the source. 'sooner collect --at "
			"%s' asks the test runner for them.",
			from);
	case NEED_CHANGE:
	case NEED_REACHED_CHANGE:
		return arena_format(
			arena,
			"a change to code%s, which %s lacks. Start the lesson on another "
			"pair, as with --range FROM..TO.",
			need == NEED_CHANGE ? "" : " that some test reaches", pair);
	case NEED_ESTIMATES:
		return "tests whose reach is estimated. A clone with nothing collected has them.";
	case NEED_FAILURES:
		if (context->range->to.is_work_tree)
			return "a test that fails on a commit. Take a pair of commits, and give "
			       "its "
			       "results with 'sooner import --at COMMIT junit.xml'.";
		return arena_format(
			arena,
			"a test that fails on %s. 'sooner import --at %s junit.xml' would "
			"supply the results of a run.",
			context->range->to.name, context->range->to.name);
	case NEED_PLANTED:
	case NEED_FAULTS:
		return arena_format(arena,
				    "faults that some test finds. 'sooner mutate %s' would plant "
				    "some.",
				    pair);
	default:
		return arena_format(arena, "%s. 'sooner collect --at %s' would supply that.",
				    need == NEED_DURATIONS ? "the tests' durations"
				    : need == NEED_PAST	   ? "results from before the change"
							   : "each test's coverage",
				    from);
	}
}

static const char *lack_of(struct figure_context *context, enum need need)
{
	struct workspace *workspace = context->stage->workspace;

	if (need == NEED_DEMO)
		return "the demo. 'sooner learn' opens it.";
	if (need == NEED_MATRICES)
		return "matrices. 'sooner --db FILE import --coverage-matrix FILE' imports one.";
	if (need == NEED_HISTORY && !workspace_has_matrices(workspace))
		return "past runs, at least two of them with a failure. 'sooner import "
		       "history.csv' "
		       "or your CI's JUnit reports would supply them.";
	if (!workspace_has_repo(workspace))
		return lack_without_repository(context, need);
	return context->range ? lack_in_pair(context, need)
			      : "two versions to compare. Make a first commit.";
}

int need_require(struct figure_context *context, enum need need, struct error *err)
{
	int is_met = need_is_met(context, need, err);

	if (is_met)
		return MIN(is_met, 0);
	/* Nothing else can be had for a pair without tests. */
	if (need > NEED_TESTS && need_is_met(context, NEED_TESTS, err) == 0)
		need = NEED_TESTS;
	context->lack = lack_of(context, need);
	return fail(err, ERR_MISSING, "this is unknown here; it needs %s", context->lack);
}
