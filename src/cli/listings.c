/* The commands that print one of the program's own tables. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/tui.h"

static int print_listing(struct call *call, struct table *table, const char *member)
{
	if (call->format == FORMAT_JSON) {
		json_t *report = json_report(call->settings);

		json_object_set_new(report, member, table_json(table));
		json_print(report);
	} else {
		table_print(table, call->format);
	}
	return STATUS_OK;
}

static int run_settings(struct call *call, struct error *err)
{
	static const struct column columns[] = {
		{ "key", "setting", COLUMN_TEXT },
		{ "value", "value", COLUMN_TEXT },
		{ "default", NULL, COLUMN_TEXT },
		{ "help", "meaning", COLUMN_TEXT },
	};
	struct table table = { columns, COUNT_OF(columns), &call->arena, { 0 } };

	(void)err;
	for (size_t i = 0; i < setting_count; i++) {
		struct buffer value = { 0 };

		setting_print(&value, &setting_table[i], call->settings);
		table_text(&table, setting_table[i].key);
		table_text(&table, buffer_finish(&value, &call->arena));
		table_text(&table, setting_table[i].initial);
		table_text(&table, setting_table[i].help);
	}
	return print_listing(call, &table, "table");
}

const struct command command_settings = {
	.name = "settings",
	.summary = "list the settings in force",
	.description =
		"Lists every setting with its value here. Values come from the defaults, then "
		"$XDG_CONFIG_HOME/sooner/config, then .sooner at the top of the repository, "
		"then --set.",
	.reports = true,
	.run = run_settings,
};

/* Strategies that depart in the same way stand together in the table, and share a note. */
static void note_departures(void)
{
	struct buffer names = { 0 };

	for (size_t i = 0; i < strategy_count; i++) {
		const char *departure = strategy_table[i]->departure;

		if (!departure)
			continue;
		buffer_printf(&names, "%s%s", names.length ? ", " : "", strategy_table[i]->name);
		if (i + 1 < strategy_count && strategy_table[i + 1]->departure == departure)
			continue;
		print_note("not as published: %s: %s", buffer_text(&names), departure);
		buffer_truncate(&names, 0);
	}
	buffer_release(&names);
}

static int run_strategies(struct call *call, struct error *err)
{
	static const struct column columns[] = {
		{ "name", "strategy", COLUMN_TEXT }, { "needs", "needs", COLUMN_TEXT },
		{ "summary", "order", COLUMN_TEXT }, { "formula", NULL, COLUMN_TEXT },
		{ "departure", NULL, COLUMN_TEXT },
	};
	struct table table = { columns, COUNT_OF(columns), &call->arena, { 0 } };

	(void)err;
	for (size_t i = 0; i < strategy_count; i++) {
		const struct strategy *strategy = strategy_table[i];
		bool needs_coverage = strategy->needs & (NEEDS_CHANGE | NEEDS_ALL_UNITS);
		const char *others = strategy->needs & NEEDS_HISTORY ? "history" : NULL;

		table_text(&table, strategy->name);
		table_text(&table, needs_coverage ? "coverage" : others);
		table_text(&table, strategy->summary);
		table_text(&table, strategy->formula);
		table_text(&table, strategy->departure);
	}

	int status = print_listing(call, &table, "strategies");

	if (call->format == FORMAT_TEXT)
		note_departures();
	return status;
}

const struct command command_strategies = {
	.name = "strategies",
	.summary = "list the strategies",
	.description =
		"Lists every strategy, with what it needs and where it departs from its paper. "
		"sooner-strategies(7) describes them.",
	.reports = true,
	.run = run_strategies,
};

static int run_keys(struct call *call, struct error *err)
{
	static const struct column columns[] = {
		{ "view", "view", COLUMN_TEXT },
		{ "action", "action", COLUMN_TEXT },
		{ "keys", "keys", COLUMN_TEXT },
		{ "help", "does", COLUMN_TEXT },
	};
	struct table table = { columns, COUNT_OF(columns), &call->arena, { 0 } };
	struct tui_action_list actions;

	if (tui_actions(&actions, call->settings, &call->arena, err) < 0)
		return -1;
	for (size_t i = 0; i < actions.count; i++) {
		table_text(&table, actions.items[i].view);
		table_text(&table, actions.items[i].name);
		table_text(&table, actions.items[i].keys);
		table_text(&table, actions.items[i].help);
	}
	return print_listing(call, &table, "actions");
}

const struct command command_keys = {
	.name = "keys",
	.summary = "list the explorer's keys",
	.description =
		"Lists the explorer's actions with the keys in force. An action without a view "
		"works in all. The setting ui.bind, as ACTION KEY..., changes the keys of one.",
	.reports = true,
	.run = run_keys,
};
