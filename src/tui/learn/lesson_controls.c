/* The parts of the explorer that a lesson can set, and wait for, by name. */
#include "config.h"

#include "tui/app/framework.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

static const char *const mode_names[] = {
	[MODE_CONTENTS] = "learn", [MODE_EXERCISE] = "exercise", [MODE_STEPS] = "steps", NULL
};
static const char *const axis_names[] = { "tests", "time", NULL };
static const char *const popup_names[] = { "closed", "open", NULL };
static const char *const scored_names[] = { "no", "yes", NULL };

/* The name's index in a NULL-terminated list; the index of the NULL if it is not there. */
static size_t index_of(const char *const *names, const char *name)
{
	size_t index = 0;

	while (names[index] && strcmp(names[index], name) != 0)
		index++;
	return index;
}

static int check_choice(const char *const *names, const char *value, struct error *err)
{
	struct buffer list = { 0 };

	if (names[index_of(names, value)])
		return 0;
	for (size_t i = 0; names[i]; i++)
		buffer_printf(&list, "%s%s", i ? ", " : "", names[i]);
	error_set(err, ERR_FORMAT, "'%s' is none of %s", value, list.data);
	buffer_release(&list);
	return -1;
}

const struct view *control_view(const char *name)
{
	return mode_names[index_of(mode_names, name)] ? &view_learn : view_find(name);
}

static int check_view(const char *value, struct error *err)
{
	return control_view(value) ? 0 : fail(err, ERR_FORMAT, "there is no view '%s'", value);
}

static void get_view(struct buffer *out, struct app *app)
{
	buffer_puts(out, app->view == &view_learn ? mode_names[learn_state(app)->mode]
						  : app->view->name);
}

static void set_view(struct app *app, const char *value)
{
	if (control_view(value) == &view_learn) {
		learn_show(app, (enum learn_mode)index_of(mode_names, value));
		return;
	}
	learn_set_mode(app, MODE_CONTENTS);
	if (app->view != control_view(value))
		app_show(app, control_view(value));
}

static void get_pair(struct buffer *out, struct app *app)
{
	if (app->has_range)
		buffer_printf(out, "%s..%s", app->range.from.name, app->range.to.name);
}

static void set_pair(struct app *app, const char *value)
{
	const struct range *first = learn_state(app)->run.plan.range;

	if (*value)
		app_ask_range(app, value);
	else if (first)
		app_set_range(app, first);
}

static int check_curve(const char *value, struct error *err)
{
	return check_choice(lesson_curve_names, value, err);
}

static void get_curve(struct buffer *out, struct app *app)
{
	buffer_puts(out, lesson_curve_names[app->curve]);
}

static void set_curve(struct app *app, const char *value)
{
	app->curve = (enum curve_kind)index_of(lesson_curve_names, value);
}

static int check_axis(const char *value, struct error *err)
{
	return check_choice(axis_names, value, err);
}

static int check_strategy(const char *value, struct error *err)
{
	const struct strategy *strategy;

	return strategy_find(&strategy, value, err);
}

static void get_front(struct buffer *out, struct app *app)
{
	buffer_puts(out, app->strategies[app->lead]->name);
}

static void set_front(struct app *app, const char *value)
{
	for (size_t i = 0; i < app->strategy_count; i++)
		if (strcmp(app->strategies[i]->name, value) == 0)
			app->lead = i;
	app_changed(app, CHANGED_LEAD);
}

static void get_test(struct buffer *out, struct app *app)
{
	buffer_puts(out, app->test ? app->test : "");
}

static void set_test(struct app *app, const char *value)
{
	app_jump(app, app->view, value, NO_INDEX);
}

static void set_unit(struct app *app, const char *value)
{
	const struct churn *churn = app->comparison ? app->comparison->pair->churn : NULL;

	for (uint32_t unit = 0; churn && unit < churn->unit_count; unit++)
		if (strcmp(churn->units[unit].name, value) == 0)
			app_jump(app, app->view, NULL, unit);
}

static int check_budget(const char *value, struct error *err)
{
	struct budget budget;

	return budget_parse(&budget, value, err);
}

static int check_history_strategies(const char *value, struct error *err)
{
	const struct strategy *strategies[MOST_STRATEGIES];
	size_t count;

	if (strategies_parse(strategies, &count, value, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		if (strategies[i]->needs & NEEDS_CHANGE)
			return fail(err, ERR_FORMAT, "%s needs coverage, which a replay lacks",
				    strategies[i]->name);
	return 0;
}

static int check_replay_budget(const char *value, struct error *err)
{
	struct budget budget = { 0 };

	if (strcmp(value, "none") != 0 && budget_parse(&budget, value, err) < 0)
		return -1;
	if (budget.kind == BUDGET_CHANGES)
		return fail(err, ERR_FORMAT, "a replay knows no changed code");
	return 0;
}

static void get_pane(struct buffer *out, struct app *app)
{
	buffer_puts(out, app_focused(app)->name);
}

static void set_pane(struct app *app, const char *value)
{
	app_focus(app, value);
}

static int check_popup(const char *value, struct error *err)
{
	return check_choice(popup_names, value, err);
}

static void get_popup(struct buffer *out, struct app *app)
{
	buffer_puts(out, popup_names[app->popup != NULL]);
}

static void set_popup(struct app *app, const char *value)
{
	if (!index_of(popup_names, value))
		popup_close(app);
}

/* A lesson may come from anyone, so it takes no action that could end in a write or a command. */
static int check_action(const char *value, struct error *err)
{
	static const char *const kept_words[] = { "lesson", "back", "cancel", "quit",
						  "save",   "edit", "export", "run" };

	if (!app_has_action(value))
		return fail(err, ERR_FORMAT, "there is no action '%s'; see 'sooner keys'", value);
	for (size_t i = 0; i < COUNT_OF(kept_words); i++)
		if (strstr(value, kept_words[i]))
			return fail(err, ERR_FORMAT, "only the learner can take the action '%s'",
				    value);
	return 0;
}

static void get_action(struct buffer *out, struct app *app)
{
	buffer_puts(out, app->last_action);
}

static void set_action(struct app *app, const char *value)
{
	app_run(app, value);
}

static int check_count(const char *value, struct error *err)
{
	if (!*value || value[strspn(value, "0123456789")])
		return fail(err, ERR_FORMAT, "'%s' is no count", value);
	return 0;
}

static void get_picks(struct buffer *out, struct app *app)
{
	buffer_printf(out, "%zu", learn_state(app)->exercise.picks.count);
}

static void set_picks(struct app *app, const char *value)
{
	exercise_follow(app, strtoul(value, NULL, 10));
}

static void get_found(struct buffer *out, struct app *app)
{
	buffer_printf(out, "%zu", exercise_found(app));
}

static void set_found(struct app *app, const char *value)
{
	exercise_find(app, strtoul(value, NULL, 10));
}

static int check_scored(const char *value, struct error *err)
{
	return check_choice(scored_names, value, err);
}

static void get_scored(struct buffer *out, struct app *app)
{
	buffer_puts(out, scored_names[learn_state(app)->exercise.is_scored]);
}

static void set_scored(struct app *app, const char *value)
{
	if (index_of(scored_names, value))
		exercise_score(app);
}

static void get_step(struct buffer *out, struct app *app)
{
	buffer_printf(out, "%zu", learn_state(app)->stepper.list.cursor + 1);
}

static void set_step(struct app *app, const char *value)
{
	struct list *list = &learn_state(app)->stepper.list;
	size_t step = strtoul(value, NULL, 10);

	list->cursor = MAX(step, 1) - 1;
	list_set_count(list, list->count);
	app_changed(app, CHANGED_LEAD);
}

const struct lesson_control control_table[] = {
	[CONTROL_VIEW] = { "view", "compare", check_view, get_view, set_view, NULL },
	[CONTROL_PAIR] = { "pair", "", NULL, get_pair, set_pair, NULL },
	[CONTROL_FRONT] = { "front", "", check_strategy, get_front, set_front, NULL },
	{ "curve", "lines", check_curve, get_curve, set_curve, NULL },
	{ "axis", "tests", check_axis, .action = "chart-time" },
	{ "budget", "25%", check_budget, .action = "budget" },
	{ "contenders", "blend,random", check_history_strategies, .action = "history-strategies" },
	{ "replay-budget", "none", check_replay_budget, .action = "history-budget" },
	{ "unit", .set = set_unit, .action = "unit-next" },
	{ "test", .get = get_test, .set = set_test },
	{ "pane", .get = get_pane, .set = set_pane },
	{ "popup", .check = check_popup, .get = get_popup, .set = set_popup },
	{ "action", .check = check_action, .get = get_action, .set = set_action },
	{ "picks", .check = check_count, .get = get_picks, .set = set_picks },
	{ "found", .check = check_count, .get = get_found, .set = set_found },
	{ "scored", .check = check_scored, .get = get_scored, .set = set_scored },
	{ "step", .check = check_count, .get = get_step, .set = set_step },
};

const size_t control_count = COUNT_OF(control_table);

void control_get(struct buffer *out, struct app *app, const struct lesson_control *control)
{
	if (control->get)
		control->get(out, app);
	else
		app_action_get(out, app, control->action);
}

void control_set(struct app *app, const struct lesson_control *control, const char *value)
{
	if (control->set)
		control->set(app, value);
	else
		app_action_set(app, control->action, value);
}
