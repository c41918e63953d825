/* The default command, which starts the explorer. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/tui.h"

static int run_explore(struct call *call, struct error *err)
{
	const char *text = call->operands.count ? call->operands.items[0] : NULL;
	struct range range;

	/* A word that is no revision may be a mistyped command. */
	if (text && command_nearest(text) &&
	    workspace_range(&range, call->workspace, text, err) < 0)
		return fail_command(err, text);
	return tui_explore(&call->workspace_options, text, err);
}

const struct command command_explore = {
	.name = "",
	.operands = "[RANGE]",
	.most_operands = 1,
	.run = run_explore,
};
