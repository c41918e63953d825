#include "config.h"

#include "sooner/cli.h"

#include <string.h>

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
	if (call->format == FORMAT_JSON) {
		json_t *report = json_report(call->settings);

		json_object_set_new(report, "table", table_json(&table));
		json_print(report);
	} else {
		table_print(&table, call->format);
	}
	return STATUS_OK;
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
