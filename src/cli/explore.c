#include "config.h"

#include "sooner/cli.h"

int tui_explore(const struct workspace_options *options, const char *range, struct error *err)
	__attribute__((weak));

static int run_explore(struct call *call, struct error *err)
{
	const char *text = call->operands.count ? call->operands.items[0] : NULL;
	struct range range;

	/* A word that is no revision may be a mistyped command. */
	if (text && workspace_range(&range, call->workspace, text, err) < 0) {
		if (command_nearest(text))
			return fail_command(err, text);
		return -1;
	}
	if (!tui_explore)
		return fail(err, ERR_MISSING, "this build has no explorer");
	return tui_explore(&call->workspace_options, text, err);
}

const struct command command_explore = {
	.name = "",
	.operands = "[RANGE]",
	.most_operands = 1,
	.run = run_explore,
};
