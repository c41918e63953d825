/* Turns the options that several commands share into values. */
#include "config.h"

#include "sooner/cli.h"

#include "sooner/order_file.h"

#include <math.h>
#include <string.h>

int call_integer(int *out, const struct call *call, const char *name, int least, int most,
		 struct error *err)
{
	const char *text = call_option(call, name);
	double number;

	if (!text)
		return 0;
	if (!number_parse(&number, text) || number != floor(number) || number < least ||
	    number > most)
		return fail(err, ERR_USAGE, "--%s must be a whole number from %d to %d, not '%s'",
			    name, least, most, text);
	*out = (int)number;
	return 0;
}

int call_budget(struct budget *out, const struct call *call, struct error *err)
{
	const char *text = call_option(call, "budget");

	*out = (struct budget){ BUDGET_NONE };
	return text ? budget_parse(out, text, err) : 0;
}

int call_strategy(const struct strategy **out, const struct call *call, struct error *err)
{
	const char *name = call_option(call, "strategy");

	return strategy_find(out, name ? name : call->settings->strategy, err);
}

int call_strategies(struct strategy_list *out, struct call *call, struct error *err)
{
	struct text_list lists = call_options(call, "strategy");

	*out = (struct strategy_list){
		arena_array(&call->arena, strategy_count + MOST_ORDER_FILES, sizeof *out->items), 0
	};
	for (size_t i = 0; i < lists.count; i++) {
		for (const char *rest = lists.items[i]; *(rest += strspn(rest, ", "));) {
			const char *name =
				arena_strndup(&call->arena, rest, strategy_name_length(rest));
			const struct strategy *strategy;
			size_t place = 0;

			rest += strlen(name);
			if (strategy_find(&strategy, name, err) < 0)
				return -1;
			while (place < out->count && out->items[place] != strategy)
				place++;
			out->items[place] = strategy;
			out->count = MAX(out->count, place + 1);
		}
	}
	return 0;
}

void call_note_unknown_tests(struct call *call, struct text_list tests)
{
	/* A project's .sooner may name any file, whose lines must not end up in a public log. */
	bool quotes = call_flag(call, "strategy");

	for (size_t i = 0; tests.count && order_file_at(i); i++) {
		const char *note =
			order_file_unknown(order_file_at(i), tests, quotes, &call->arena);

		if (note)
			print_note("%s", note);
	}
}
