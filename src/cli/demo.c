/* "sooner demo": makes the demo repository. */
#include "config.h"

#include "sooner/demo.h"

#include "sooner/cli.h"
#include "sooner/tui.h"

static int run_demo(struct call *call, struct error *err)
{
	struct workspace_options options = call->workspace_options;
	const char *folder = call->operands.count ? call->operands.items[0] : NULL;
	struct demo demo;

	if (options.database)
		return fail(err, ERR_USAGE, "the demo has a database of its own; leave out --db");
	if (demo_make(&demo, folder, &call->arena, &call->progress, err) < 0)
		return -1;
	print_line(demo.is_new ? "Made the demo in %s" : "Kept the demo that is in %s",
		   demo.folder);
	if (call_flag(call, "no-ui"))
		return STATUS_OK;
	options.folder = demo.folder;
	return tui_explore(&options, DEMO_RANGE, err);
}

const struct command command_demo = {
	.name = "demo",
	.summary = "make an example repository, and explore it",
	.operands = "[DIR]",
	.description =
		"Makes the repository of a small calculator, with its coverage and CI history, "
		"and opens the explorer on it. DIR must be new, empty or a demo already, which "
		"is then kept as you left it. The default is $XDG_CACHE_HOME/sooner/demo.",
	.most_operands = 1,
	.options =
		(const struct option_spec[]){
			{ .name = "no-ui", .help = "only make the demo" },
			{ 0 },
		},
	.run = run_demo,
};
