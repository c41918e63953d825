/* Chooses the least budget that would have caught a given share of the past failing runs. */
#include "config.h"

#include "sooner/confidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double rounding = 1e-9;

const double budget_steps[BUDGET_STEPS] = {
	0,   0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.08,
	0.1, 0.12,  0.15,  0.2,	  0.25, 0.3,  0.35, 0.4,  0.45, 0.5,  0.55,
	0.6, 0.65,  0.7,   0.75,  0.8,	0.85, 0.9,  0.95, 1,
};

struct failures_caught backtest_caught(const struct backtest *backtest, struct budget budget)
{
	struct failures_caught caught = { 0 };

	for (size_t i = 0; i < backtest->count; i++) {
		const struct backtest_case *backtest_case = &backtest->items[i];
		struct arena scratch = { 0 };
		const bool *selected =
			candidates_select(&backtest_case->candidates, budget, &scratch).selected;
		size_t found = 0;

		for (size_t f = 0; f < backtest_case->failing_count; f++)
			found += selected[backtest_case->failing[f]];
		caught.runs += found > 0;
		caught.failures += found;
		caught.all_failures += backtest_case->failure_count;
		arena_release(&scratch);
	}
	return caught;
}

int confidence_parse(double *out, const char *text, struct error *err)
{
	bool is_percent = text_ends_with(text, "%");
	char *number = xstrndup(text, strlen(text) - is_percent);
	bool is_number = number_parse(out, number);

	free(number);
	*out /= is_percent ? 100 : 1;
	if (is_number && *out > 0 && *out <= 0.999 + rounding)
		return 0;
	return fail(err, ERR_USAGE,
		    "'%s' is no confidence; give a share above 0%% and up to 99.9%%, such as 95%%",
		    text);
}

static size_t least_cases(double confidence)
{
	return (size_t)fmax(ceil(confidence / (1 - confidence) - rounding), 1);
}

size_t confidence_usual_cases(double confidence)
{
	return MAX(2 * least_cases(confidence) + 2, USUAL_BACKTEST_CASES);
}

static bool meets_confidence(const struct backtest *backtest, size_t step, double confidence)
{
	double count = (double)backtest->count;

	return backtest->caught[step] * count / (count + 1) + rounding >= confidence;
}

static int least_step(size_t *out, const struct backtest *backtest, double confidence,
		      struct error *err)
{
	size_t needed = least_cases(confidence), step = BUDGET_STEPS;

	if (backtest->count < needed)
		return fail(err, ERR_MISSING,
			    "too little history: a confidence of %g%% needs %zu failing run%s to "
			    "replay, and there %s %zu; choose a budget instead",
			    confidence * 100, needed, plural(needed),
			    backtest->count == 1 ? "is" : "are", backtest->count);
	/* A test that just fits can push others out, so a larger budget may catch less. */
	while (step && meets_confidence(backtest, step - 1, confidence))
		step--;
	if (step == BUDGET_STEPS)
		return fail(err, ERR_MISSING,
			    "no budget gives a confidence of %g%%: even 100%% would have caught "
			    "only %.0f of the last %zu failing runs; in the others, the failing "
			    "tests were excluded, or not in the suite as it was known (see "
			    "history.recent)",
			    confidence * 100, backtest->caught[step - 1] * (double)backtest->count,
			    backtest->count);
	*out = step;
	return 0;
}

int confidence_find(struct budget *budget, struct backtest *backtest, struct workspace *workspace,
		    struct backtest_plan plan, double confidence, struct arena *arena,
		    struct progress *progress, struct error *err)
{
	bool depends = strategy_needs(plan.strategy, plan.settings) & NEEDS_BUDGET;
	size_t step;

	plan.budget = (struct budget){ BUDGET_TIME_SHARE, 1 };
	if (backtest_load(backtest, workspace, &plan, arena, progress, err) < 0 ||
	    least_step(&step, backtest, confidence, err) < 0)
		return -1;
	do {
		plan.budget.amount = budget_steps[step];
		if (depends && backtest_load(backtest, workspace, &plan, arena, progress, err) < 0)
			return -1;
	} while (!meets_confidence(backtest, step, confidence) && ++step < BUDGET_STEPS);
	*budget = plan.budget;
	return 0;
}
