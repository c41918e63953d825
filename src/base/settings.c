/* Finds, parses, prints and steps the values of settings. */
#include "config.h"

#include "sooner/settings.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct setting *setting_find(const char *key)
{
	for (size_t i = 0; i < setting_count; i++)
		if (strcasecmp(setting_table[i].key, key) == 0)
			return &setting_table[i];
	return NULL;
}

const void *setting_value(const struct setting *setting, const struct settings *settings)
{
	return (const char *)settings + setting->offset;
}

static void *place_of(const struct setting *setting, struct settings *settings)
{
	return (char *)settings + setting->offset;
}

static int word_index(const char *const *words, const char *word)
{
	for (int i = 0; words[i]; i++)
		if (strcasecmp(words[i], word) == 0)
			return i;
	return -1;
}

static bool parse_flag(bool *out, const char *text)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off",
					     "on",    "0",    "1",  NULL };
	int index = word_index(words, text);

	if (index >= 0)
		*out = index % 2;
	return index >= 0;
}

static bool parse_in_range(double *out, const struct setting *setting, const char *text)
{
	return number_parse(out, text) && *out >= setting->least && *out <= setting->most &&
	       (setting->type == SETTING_NUMBER || *out == floor(*out));
}

static void list_add(struct text_list *list, struct arena *arena, const char *text)
{
	if (!*text) {
		*list = (struct text_list){ 0 };
		return;
	}

	/* A new array, since copies of the settings share the old one. */
	const char **items = arena_array(arena, list->count + 1, sizeof *items);

	for (size_t i = 0; i < list->count; i++)
		items[i] = list->items[i];
	items[list->count++] = arena_strdup(arena, text);
	list->items = items;
}

/* Leaves the value as it was if the text is not one. */
static bool parse_value(void *value, const struct setting *setting, struct arena *arena,
			const char *text)
{
	double number;

	switch (setting->type) {
	case SETTING_FLAG:
		return parse_flag(value, text);
	case SETTING_INTEGER:
		if (!parse_in_range(&number, setting, text))
			return false;
		*(int *)value = (int)number;
		break;
	case SETTING_NUMBER:
		if (!parse_in_range(&number, setting, text))
			return false;
		*(double *)value = number;
		break;
	case SETTING_CHOICE:
		if (word_index(setting->choices, text) < 0)
			return false;
		*(int *)value = word_index(setting->choices, text);
		break;
	case SETTING_DURATION:
		if (!duration_parse(&number, text) && !(number_parse(&number, text) && number >= 0))
			return false;
		*(double *)value = number;
		break;
	case SETTING_WINDOW: {
		bool in_seconds = duration_parse(&number, text);

		if (!in_seconds && !parse_in_range(&number, setting, text))
			return false;
		*(struct window *)value = (struct window){ number, in_seconds };
		break;
	}
	case SETTING_TEXT:
		*(const char **)value = arena ? arena_strdup(arena, text) : text;
		break;
	case SETTING_LIST:
		list_add(value, arena, text);
		break;
	}
	return true;
}

static int fail_value(struct error *err, const struct setting *setting, const char *text)
{
	struct buffer wanted = { 0 };

	if (setting->type == SETTING_FLAG)
		buffer_puts(&wanted, "true or false");
	else if (setting->type == SETTING_DURATION)
		buffer_puts(&wanted, "a time such as 90s or 5m");
	else if (setting->type == SETTING_WINDOW)
		buffer_puts(&wanted, "a number of cycles, or a time such as 12h");
	else if (setting->type == SETTING_CHOICE)
		for (size_t i = 0; setting->choices[i]; i++)
			buffer_printf(&wanted, "%s%s", i ? ", " : "one of ", setting->choices[i]);
	else
		buffer_printf(&wanted, "a %snumber from %.10g to %.10g%s",
			      setting->type == SETTING_INTEGER ? "whole " : "", setting->least,
			      setting->most, strchr(text, ',') ? ", written without a comma" : "");
	error_set(err, ERR_USAGE, "%s must be %s, not '%s'", setting->key, buffer_text(&wanted),
		  text);
	buffer_release(&wanted);
	return -1;
}

static int fail_key(struct error *err, const char *key)
{
	const char **keys = xcalloc(setting_count, sizeof *keys);

	for (size_t i = 0; i < setting_count; i++)
		keys[i] = setting_table[i].key;

	const char *nearest = text_nearest(key, keys, setting_count);

	free(keys);
	if (nearest)
		return fail(err, ERR_USAGE, "unknown setting '%s'; did you mean %s?", key, nearest);
	return fail(err, ERR_USAGE, "unknown setting '%s'; 'sooner settings' lists them", key);
}

int settings_set(struct settings *settings, struct arena *arena, const char *key, const char *value,
		 struct error *err)
{
	const struct setting *setting = setting_find(key);

	if (!setting)
		return fail_key(err, key);
	if (!parse_value(place_of(setting, settings), setting, arena, value))
		return fail_value(err, setting, value);
	return 0;
}

void settings_init(struct settings *settings)
{
	*settings = (struct settings){ 0 };
	for (size_t i = 0; i < setting_count; i++) {
		const struct setting *setting = &setting_table[i];
		bool valid =
			parse_value(place_of(setting, settings), setting, NULL, setting->initial);

		assert(valid);
		(void)valid;
	}
}

void setting_print(struct buffer *out, const struct setting *setting,
		   const struct settings *settings)
{
	const void *value = setting_value(setting, settings);
	const struct window *window = value;
	const struct text_list *list = value;

	switch (setting->type) {
	case SETTING_FLAG:
		buffer_puts(out, *(const bool *)value ? "true" : "false");
		break;
	case SETTING_INTEGER:
		buffer_printf(out, "%d", *(const int *)value);
		break;
	case SETTING_NUMBER:
		buffer_printf(out, "%.10g", *(const double *)value);
		break;
	case SETTING_CHOICE:
		buffer_puts(out, setting->choices[*(const int *)value]);
		break;
	case SETTING_DURATION:
		buffer_printf(out, "%.10gs", *(const double *)value);
		break;
	case SETTING_WINDOW:
		if (window->in_seconds && window->length >= 3600 && fmod(window->length, 3600) == 0)
			buffer_printf(out, "%.10gh", window->length / 3600);
		else
			buffer_printf(out, "%.10g%s", window->length,
				      window->in_seconds ? "s" : "");
		break;
	case SETTING_TEXT:
		buffer_puts(out, *(const char *const *)value);
		break;
	case SETTING_LIST:
		for (size_t i = 0; i < list->count; i++)
			buffer_printf(out, "%s%s", i ? "\n" : "", list->items[i]);
		break;
	}
}

static double moved(const struct setting *setting, double value, double steps)
{
	/* Rounded, so that a step up and a step down give back the very same number. */
	value = round((value + steps * setting->step) * 1e6) / 1e6;
	return CLAMP(value, setting->least, setting->most);
}

void setting_nudge(const struct setting *setting, struct settings *settings, int steps)
{
	void *value = place_of(setting, settings);

	if (setting->type == SETTING_FLAG && steps % 2) {
		*(bool *)value = !*(bool *)value;
	} else if (setting->type == SETTING_INTEGER) {
		*(int *)value = (int)moved(setting, *(int *)value, steps);
	} else if (setting->type == SETTING_NUMBER) {
		*(double *)value = moved(setting, *(double *)value, steps);
	} else if (setting->type == SETTING_WINDOW) {
		struct window *window = value;

		window->length =
			moved(setting, window->length, steps * (window->in_seconds ? 3600.0 : 1));
	} else if (setting->type == SETTING_CHOICE) {
		int count = 1;

		while (setting->choices[count])
			count++;
		*(int *)value = ((*(int *)value + steps) % count + count) % count;
	}
}
