/* The parts that all JSON reports share. */
#include "config.h"

#include "sooner/cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();

	json_t *string = json_string(text);

	if (!string) {
		struct buffer replaced = { 0 };

		for (; *text; text++)
			buffer_add(&replaced, *text & 0x80 ? "\xef\xbf\xbd" : text,
				   *text & 0x80 ? 3 : 1);
		string = json_string(buffer_text(&replaced));
		buffer_release(&replaced);
	}
	return string;
}

json_t *json_number(double number)
{
	return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_texts(struct text_list texts)
{
	json_t *array = json_array();

	for (size_t i = 0; i < texts.count; i++)
		json_array_append_new(array, json_text(texts.items[i]));
	return array;
}

static json_t *json_setting(const struct setting *setting, const struct settings *settings)
{
	const void *value = setting_value(setting, settings);
	struct buffer text = { 0 };

	if (setting->type == SETTING_FLAG)
		return json_boolean(*(const bool *)value);
	if (setting->type == SETTING_INTEGER)
		return json_integer(*(const int *)value);
	if (setting->type == SETTING_NUMBER)
		return json_number(*(const double *)value);
	if (setting->type == SETTING_LIST)
		return json_texts(*(const struct text_list *)value);
	setting_print(&text, setting, settings);

	json_t *string = json_text(buffer_text(&text));

	buffer_release(&text);
	return string;
}

json_t *json_report(const struct settings *settings)
{
	json_t *values = json_object();

	for (size_t i = 0; i < setting_count; i++)
		json_object_set_new(values, setting_table[i].key,
				    json_setting(&setting_table[i], settings));
	return json_pack("{s:s, s:o}", "version", PACKAGE_VERSION, "settings", values);
}

void json_print(json_t *report)
{
	progress_bar_clear();
	json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
	putchar('\n');
	json_decref(report);
}
