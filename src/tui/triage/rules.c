/* Pins and excludes single tests, as rules that match their name alone. */
#include "config.h"

#include "view.h"

#include "sooner/rules.h"

#include <string.h>

/* Sets a list of rules again, without one pattern. True if it held it. */
static bool drop_rule(struct app *app, const char *key, struct text_list rules, const char *pattern)
{
	if (text_find(pattern, rules.items, rules.count) == NO_INDEX)
		return false;
	app_set(app, key, "");
	for (size_t i = 0; i < rules.count; i++)
		if (strcmp(rules.items[i], pattern) != 0)
			app_set(app, key, rules.items[i]);
	return true;
}

/* The first of the rules that names the test, or NULL. */
static const char *rule_for(struct text_list rules, const char *test)
{
	for (size_t i = 0; i < rules.count; i++)
		if (pattern_matches_test(rules.items[i], test))
			return rules.items[i];
	return NULL;
}

void triage_toggle_rule(struct app *app, const char *name, bool pins)
{
	struct buffer pattern = { 0 };

	for (const char *c = name; *c; c++)
		buffer_printf(&pattern, "%s%c", strchr("*?\\", *c) ? "\\" : "", *c);

	const char *literal = buffer_text(&pattern);
	bool was_pinned = drop_rule(app, "rule.always", app->settings.rule.always, literal);
	bool was_excluded = drop_rule(app, "rule.never", app->settings.rule.never, literal);
	bool undoes = pins ? was_pinned : was_excluded;
	const char *wider = rule_for(app->settings.rule.never, name);

	if (!wider && pins)
		wider = rule_for(app->settings.rule.always, name);
	if (wider)
		app_say(app, "The rule '%s' decides for this test; change it in .sooner.", wider);
	else if (undoes || app_set(app, pins ? "rule.always" : "rule.never", literal))
		app_say(app, "%s %s. %s saves the rules.",
			undoes ? "Released"
			: pins ? "Pinned"
			       : "Excluded",
			name, app_key(app, "save").text);
	buffer_release(&pattern);
}
