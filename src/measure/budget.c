/* Reads and prints budgets, such as 20m, 25% or 50tests. */
#include "config.h"

#include "sooner/measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
	const char *unit;
	enum budget_kind kind;
	double scale, most;
} units[] = {
	{ "%", BUDGET_TIME_SHARE, 100, 100 },
	{ "%cov", BUDGET_CHANGES, 100, 100 },
	{ "tests", BUDGET_TESTS, 1, UINT32_MAX },
	{ "test", BUDGET_TESTS, 1, UINT32_MAX },
};

int budget_parse(struct budget *out, const char *text, struct error *err)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double amount = strtod(text, &end);

	*out = (struct budget){ .kind = BUDGET_SECONDS };
	if (duration_parse(&out->amount, text))
		return 0;
	for (size_t i = 0; digits && end == text + digits && i < COUNT_OF(units); i++) {
		if (strcasecmp(end + strspn(end, " "), units[i].unit) == 0 &&
		    amount <= units[i].most &&
		    (units[i].kind != BUDGET_TESTS || amount == floor(amount))) {
			*out = (struct budget){ units[i].kind, amount / units[i].scale };
			return 0;
		}
	}
	return fail(err, ERR_USAGE,
		    "'%s' is no budget; give a time (90s, 20m), a share of the total time (25%%), "
		    "a number of tests (50tests) or a share of the changed code (95%%cov)",
		    text);
}

struct short_text budget_text(struct budget budget)
{
	struct short_text out = { "none" };

	if (budget.kind == BUDGET_SECONDS && budget.amount >= 60 && fmod(budget.amount, 60) == 0)
		snprintf(out.text, sizeof out.text, "%.9gm", budget.amount / 60);
	else if (budget.kind == BUDGET_SECONDS && budget.amount < 1)
		snprintf(out.text, sizeof out.text, "%.6gms", budget.amount * 1000);
	else if (budget.kind == BUDGET_SECONDS)
		snprintf(out.text, sizeof out.text, "%.9gs", budget.amount);
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (units[i].kind == budget.kind) {
			snprintf(out.text, sizeof out.text, "%.10g%s",
				 budget.amount * units[i].scale, units[i].unit);
			break;
		}
	}
	return out;
}

double budget_seconds(struct budget budget, double total_seconds)
{
	if (budget.kind == BUDGET_TIME_SHARE)
		return budget.amount * total_seconds;
	return budget.kind == BUDGET_SECONDS ? budget.amount : INFINITY;
}
