/* The actions that work in every view. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_ROWS = INT32_MAX };

static void go_down(struct app *app)
{
	app_move(app, 1);
}

static void go_up(struct app *app)
{
	app_move(app, -1);
}

static void go_first(struct app *app)
{
	app_move(app, -ALL_ROWS);
}

static void go_last(struct app *app)
{
	app_move(app, ALL_ROWS);
}

static long page_rows(struct app *app, int parts)
{
	const struct list *list = app_active_list(app);

	return list ? MAX(list->area.height / parts, 1) : 0;
}

static void page_down(struct app *app)
{
	app_move(app, page_rows(app, 1));
}

static void page_up(struct app *app)
{
	app_move(app, -page_rows(app, 1));
}

static void half_down(struct app *app)
{
	app_move(app, page_rows(app, 2));
}

static void half_up(struct app *app)
{
	app_move(app, -page_rows(app, 2));
}

static void adjust(struct app *app, int steps)
{
	if (app_active_pane(app)->adjust)
		app_active_pane(app)->adjust(app, steps);
}

static void go_left(struct app *app)
{
	adjust(app, -1);
}

static void go_right(struct app *app)
{
	adjust(app, 1);
}

static void open_row(struct app *app)
{
	if (app_active_pane(app)->open)
		app_active_pane(app)->open(app);
}

static void next_pane(struct app *app)
{
	app_cycle_focus(app, 1);
}

static void previous_pane(struct app *app)
{
	app_cycle_focus(app, -1);
}

static void zoom_pane(struct app *app)
{
	struct view_slot *slot = app_slot(app, app->view);

	slot->is_zoomed = !slot->is_zoomed;
}

static void find_next(struct app *app)
{
	search_repeat(app, 1);
}

static void find_previous(struct app *app)
{
	search_repeat(app, -1);
}

static void show_compare(struct app *app)
{
	app_show(app, view_table[VIEW_COMPARE]);
}

static void show_churn(struct app *app)
{
	app_show(app, view_table[VIEW_CHURN]);
}

static void show_triage(struct app *app)
{
	app_show(app, view_table[VIEW_TRIAGE]);
}

static void show_history(struct app *app)
{
	app_show(app, view_table[VIEW_HISTORY]);
}

static void show_learn(struct app *app)
{
	app_show(app, view_table[VIEW_LEARN]);
}

static void next_pair(struct app *app)
{
	versions_step(app, 1);
}

static void previous_pair(struct app *app)
{
	versions_step(app, -1);
}

static void ask_range(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Range (FROM..TO): ",
					       .accept = app_ask_range };

	prompt_open(app, &ops, "");
}

static void next_strategy(struct app *app)
{
	app->lead = (app->lead + 1) % app->strategy_count;
	app_changed(app, CHANGED_LEAD);
}

static void next_granularity(struct app *app)
{
	const struct setting *setting = setting_find("churn.granularity");

	app_nudge(app, setting, 1);
	app_say(app, "A unit is now a %s.", setting->choices[app->settings.granularity]);
}

static void show_changes(struct app *app)
{
	if (app->test)
		app_jump(app, view_table[VIEW_CHURN], app->test, NO_INDEX);
	else
		app_say(app, "No test is selected.");
}

static void take_setting(struct app *app, const char *text)
{
	const char *start = text + strspn(text, " "), *equals = strchr(start, '=');
	char *key = xstrndup(start, strcspn(start, " ="));

	if (!equals && *key)
		app_say(app, "Write KEY=VALUE, such as seed=2.");
	else if (equals && app_set(app, key, equals + 1 + strspn(equals + 1, " ")))
		app_say(app, "Set %s.", start);
	free(key);
}

static void ask_setting(struct app *app)
{
	static const struct prompt_ops ops = { .label = "Set (KEY=VALUE): ",
					       .accept = take_setting };

	prompt_open(app, &ops, "");
}

static void toggle_ascii(struct app *app)
{
	app_nudge(app, setting_find("ui.ascii"), 1);
}

static void toggle_mouse(struct app *app)
{
	app_nudge(app, setting_find("ui.mouse"), 1);
	app_say(app, "The mouse is %s.", app->settings.ui.mouse ? "on" : "off");
}

static void repaint(struct app *app)
{
	(void)app;
	terminal_repaint();
}

/* Undoes the innermost thing that is open. False if there is none. */
static bool step_back(struct app *app)
{
	if (app->lesson_hooks && app->lesson_hooks->back(app))
		return true;
	if (app->popup)
		popup_close(app);
	else if (app_slot(app, app->view)->is_zoomed)
		zoom_pane(app);
	else if (app->view->back && app->view->back(app))
		return true;
	else if (app->came_from)
		app_show(app, app->came_from);
	else
		return false;
	return true;
}

static void cancel(struct app *app)
{
	if (step_back(app) || (app->view->stop && app->view->stop(app)))
		return;
	if (app->has_range)
		job_cancel(app->worker, &app->range_job);
	if (app->comparison && !same_range(&app->range, &app->comparison->pair->range)) {
		app_set_range(app, &app->comparison->pair->range);
		app_say(app, "Stopped loading.");
	} else {
		planting_stop(app);
	}
}

static void quit(struct app *app)
{
	app->is_quitting = true;
}

static void go_back(struct app *app)
{
	if (!step_back(app) && !app_remind_executing(app))
		quit(app);
}

/* Rows are laid out by hand, two lines to an action. */
/* clang-format off */
const struct action common_actions[] = {
	{ .name = "down", .keys = "j Down", .run = go_down, .in_popups = true,
	  .help = "Move down", .hint = "move" },
	{ .name = "up", .keys = "k Up", .run = go_up, .in_popups = true,
	  .help = "Move up" },
	{ .name = "left", .keys = "h Left", .run = go_left,
	  .help = "Lower a value, or move left", .hint = "change" },
	{ .name = "right", .keys = "l Right", .run = go_right,
	  .help = "Raise a value, or move right" },
	{ .name = "page-down", .keys = "PgDn Ctrl-F", .run = page_down, .in_popups = true,
	  .help = "Move a page down" },
	{ .name = "page-up", .keys = "PgUp Ctrl-B", .run = page_up, .in_popups = true,
	  .help = "Move a page up" },
	{ .name = "half-down", .keys = "Ctrl-D", .run = half_down, .in_popups = true,
	  .help = "Move half a page down" },
	{ .name = "half-up", .keys = "Ctrl-U", .run = half_up, .in_popups = true,
	  .help = "Move half a page up" },
	{ .name = "first", .keys = "g Home", .run = go_first, .in_popups = true,
	  .help = "Move to the first row" },
	{ .name = "last", .keys = "G End", .run = go_last, .in_popups = true,
	  .help = "Move to the last row" },
	{ .name = "open", .keys = "Enter", .run = open_row, .in_popups = true,
	  .help = "Open the selected row", .hint = "open" },
	{ .name = "pane-next", .keys = "Tab", .run = next_pane,
	  .help = "Focus the next pane", .hint = "pane" },
	{ .name = "pane-previous", .keys = "Shift-Tab", .run = previous_pane,
	  .help = "Focus the previous pane" },
	{ .name = "pane-zoom", .keys = "z", .run = zoom_pane,
	  .help = "Fill the screen with the pane, or undo that", .hint = "enlarge" },
	{ .name = "find", .keys = "/", .run = search_start, .in_popups = true,
	  .help = "Search the pane; a capital makes case count", .hint = "find" },
	{ .name = "find-next", .keys = "n", .run = find_next, .in_popups = true,
	  .help = "Go to the next match" },
	{ .name = "find-previous", .keys = "N", .run = find_previous, .in_popups = true,
	  .help = "Go to the previous match" },
	{ .name = "view-compare", .keys = "1", .run = show_compare, .in_popups = true,
	  .help = "Compare: curves and rankings" },
	{ .name = "view-churn", .keys = "2", .run = show_churn, .in_popups = true,
	  .help = "Churn: what changed" },
	{ .name = "view-triage", .keys = "3", .run = show_triage, .in_popups = true,
	  .help = "Triage: what to run in the time there is" },
	{ .name = "view-history", .keys = "4", .run = show_history, .in_popups = true,
	  .help = "History: strategies on past test runs" },
	{ .name = "view-learn", .keys = "5", .run = show_learn, .in_popups = true,
	  .help = "Learn: lessons" },
	{ .name = "pair-previous", .keys = "[", .run = previous_pair,
	  .help = "Go to the older pair of versions", .hint = "pair" },
	{ .name = "pair-next", .keys = "]", .run = next_pair,
	  .help = "Go to the newer pair of versions" },
	{ .name = "range", .keys = ":", .run = ask_range,
	  .help = "Type a range, such as v1..v2 or main...HEAD", .hint = "range" },
	{ .name = "strategies", .keys = "s", .run = strategy_menu_open,
	  .help = "Switch strategies on and off", .hint = "strategies" },
	{ .name = "strategy-next", .keys = "f", .run = next_strategy,
	  .help = "Bring the next strategy to the front", .hint = "follow" },
	{ .name = "granularity", .keys = "u", .run = next_granularity,
	  .help = "Count methods, statements or files as units", .hint = "units" },
	{ .name = "test-changes", .keys = "C", .run = show_changes, .in_popups = true,
	  .help = "Show the changes that the selected test covers", .hint = "changes" },
	{ .name = "set", .keys = "o", .run = ask_setting,
	  .help = "Change any setting, as KEY=VALUE", .hint = "set" },
	{ .name = "save", .keys = "S", .run = app_save_settings,
	  .help = "Save the changed settings to .sooner", .hint = "save" },
	{ .name = "reload", .keys = "R", .run = app_reload,
	  .help = "Read the repository and the database again", .hint = "reload" },
	{ .name = "mutate", .keys = "P", .run = planting_ask, .tells_verdicts = true,
	  .help = "Plant faults in the pair, after showing the command", .hint = "plant faults" },
	{ .name = "ascii", .keys = "A", .run = toggle_ascii, .in_popups = true,
	  .help = "Draw with ASCII alone, or undo that" },
	{ .name = "mouse", .keys = "M", .run = toggle_mouse, .in_popups = true,
	  .help = "Take the mouse, or give it back" },
	{ .name = "repaint", .keys = "Ctrl-L", .run = repaint, .in_popups = true,
	  .help = "Paint the screen again" },
	{ .name = "action-find", .keys = "; Ctrl-P", .run = action_finder_open, .in_popups = true,
	  .help = "Find an action by part of its name, and run it", .hint = "actions" },
	{ .name = "terms", .keys = "x", .run = glossary_open, .in_popups = true,
	  .help = "Explain the terms and columns on the screen", .hint = "terms" },
	{ .name = "help", .keys = "?", .run = help_open, .in_popups = true,
	  .help = "List the keys", .hint = "help" },
	{ .name = "cancel", .keys = "Esc", .run = cancel, .in_popups = true,
	  .help = "Go back, or stop loading, replaying or planting", .hint = "back" },
	{ .name = "back", .keys = "q", .run = go_back, .in_popups = true,
	  .help = "Go back, and finally quit", .hint = "back" },
	{ .name = "quit", .keys = "Q", .run = quit, .in_popups = true,
	  .help = "Quit at once", .hint = "quit" },
};
/* clang-format on */

const size_t common_action_count = COUNT_OF(common_actions);
