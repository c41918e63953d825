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

	struct workspace_options options = call->workspace_options;
	const char *strategies = call_option(call, "strategy");

	if (strategies) {
		const char **settings =
			arena_array(&call->arena, options.settings.count + 1, sizeof *settings);

		for (size_t i = 0; i < options.settings.count; i++)
			settings[i] = options.settings.items[i];
		settings[options.settings.count++] =
			arena_format(&call->arena, "ui.strategies=%s", strategies);
		options.settings.items = settings;
	}
	return tui_explore(&options, text, err);
}

const struct command command_explore = {
	.name = "",
	.operands = "[RANGE]",
	.most_operands = 1,
	.options =
		(const struct option_spec[]){
			{ "strategy", 's', "NAME,...",
			  "the strategies or @FILEs that the explorer opens with", false },
			{ NULL },
		},
	.run = run_explore,
};
