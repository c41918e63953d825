/* Checks a lesson's directions, carries them out, and notices when the learner has. */
#include "config.h"

#include "tui/app/framework.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

/* Bounds the steps back, since a view that cannot go back yet returns true each time. */
enum { MOST_INNER_SCREENS = 8 };

/* NULL for a setting. A line "do: X" is short for "set: action = X". */
static const struct lesson_control *control_of(const struct lesson_line *line)
{
	const char *name = line->word == LESSON_DO ? "action" : line->subject;

	for (size_t i = 0; name && i < control_count; i++)
		if (strcmp(control_table[i].name, name) == 0)
			return &control_table[i];
	return NULL;
}

static bool is_direction(const struct lesson_line *line)
{
	return line->word == LESSON_SET || line->word == LESSON_DO;
}

static bool names_strategies(const struct lesson_line *line)
{
	return line->subject && strcmp(line->subject, "ui.strategies") == 0;
}

/* The page's ask or try line, or its end if it has none. Later lines wait for the answer. */
static const struct lesson_line *task_of(const struct lesson_page *page)
{
	return page_task(page) ? page_task(page) : page->lines + page->count;
}

static const char *value_on(const struct lesson_plan *plan, const struct lesson_page *page,
			    const struct lesson_control *control)
{
	const char *value = control->initial;

	for (const struct lesson_line *line = plan->lines; line < task_of(page); line++) {
		if (line_gives_value(line) && control_of(line) == control)
			value = line->text;
		else if (control == &control_table[CONTROL_FRONT] && names_strategies(line))
			value = control->initial;
	}
	return value;
}

/* Checking a lesson's directions. */

static int check_pane(const struct view *view, const char *name, struct error *err)
{
	struct buffer names = { 0 };

	if (view_pane(view, name))
		return 0;
	for (size_t i = 0; i < view->pane_count; i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", view->panes[i].name);
	error_set(err, ERR_FORMAT, "the view %s has no pane '%s', but %s", view->name, name,
		  names.data);
	buffer_release(&names);
	return -1;
}

/* A bit for each pane of the view that a list does not name; none for "all". */
static int read_hidden_panes(unsigned *out, const struct view *view, const char *list,
			     struct error *err)
{
	char *names = xstrdup(list), *rest = names;
	int rc = 0;

	*out = strcmp(list, "all") == 0 ? 0 : ~0U;
	for (const char *name; *out && rc == 0 && (name = strtok_r(rest, ", ", &rest));)
		if ((rc = check_pane(view, name, err)) == 0)
			*out &= ~(1U << (view_pane(view, name) - view->panes));
	free(names);
	return rc;
}

/* The last panes line above end, unless the view has changed since; else NULL. */
static const struct lesson_line *panes_before(const struct lesson_plan *plan,
					      const struct lesson_line *end)
{
	const char *view = control_table[CONTROL_VIEW].initial;
	const struct lesson_line *panes = NULL;

	for (const struct lesson_line *line = plan->lines; line < end; line++) {
		if (line->word == LESSON_PANES) {
			panes = line;
		} else if (line_gives_value(line) &&
			   control_of(line) == &control_table[CONTROL_VIEW] &&
			   strcmp(view, line->text) != 0) {
			view = line->text;
			panes = NULL;
		}
	}
	return panes;
}

static int check_direction(const struct lesson_line *line, struct error *err)
{
	const struct lesson_control *control = control_of(line);
	const struct strategy *strategies[MOST_STRATEGIES];
	size_t count;

	if (control)
		return control->check ? control->check(line->text, err) : 0;
	if (!setting_find(line->subject))
		return fail(err, ERR_FORMAT,
			    "'%s' is neither a setting nor a part of the explorer; see "
			    "sooner-lessons(5)",
			    line->subject);
	if (!lesson_may_set(line->subject))
		return fail(err, ERR_FORMAT, "%s is the learner's own; a lesson cannot use it",
			    line->subject);
	if (names_strategies(line))
		return strategies_parse(strategies, &count, line->text, err);
	return 0;
}

static int check_page(const struct lesson_plan *plan, const struct lesson_page *page,
		      struct error *err)
{
	const struct lesson_line *end = page->lines + page->count;

	for (const struct lesson_line *line = page->lines; line < end; line++)
		if ((is_direction(line) || line->word == LESSON_UNTIL) &&
		    check_direction(line, err) < 0)
			return fail_at_line(err, plan, line);

	const struct view *view = control_view(value_on(plan, page, &control_table[CONTROL_VIEW]));

	for (const struct lesson_line *line = page->lines; line < end; line++)
		if ((line->word == LESSON_POINT || line->word == LESSON_SHOW) &&
		    check_pane(view, line->text, err) < 0)
			return fail_at_line(err, plan, line);
	for (const struct lesson_line *line = page->lines; !page->lacks && line < end; line++)
		if (line->word == LESSON_PANES &&
		    read_hidden_panes(&(unsigned){ 0 }, view, line->text, err) < 0)
			return fail_at_line(err, plan, line);
	return 0;
}

static const char *find_key(const void *data, const char *name, struct arena *arena)
{
	struct short_text key = settings_key(data, name);

	return app_has_action(name) ? arena_strdup(arena, key.text) : NULL;
}

int lesson_fill_checked(struct lesson_plan *out, const struct lesson_plan *plan,
			struct lesson_stage stage, const struct settings *settings,
			struct arena *arena, struct error *err)
{
	stage.keys = (struct lesson_keys){ find_key, settings };
	if (lesson_fill(out, plan, &stage, arena, err) < 0)
		return -1;
	for (size_t i = 0; !stage.only_page && i < out->page_count; i++)
		if (check_page(out, &out->pages[i], err) < 0)
			return -1;
	return 0;
}

/* Noticing that the learner has done the task. */

static bool holds(struct app *app, const struct lesson_line *line)
{
	struct buffer value = { 0 };
	uint32_t curve = text_find(line->text, lesson_curve_names, CURVE_KIND_COUNT);
	const struct pair *pair = exercise_pair(app);

	/* A curve that the pair lacks cannot be chosen, so the one that stands in for it will do.
	 */
	if (pair && strcmp(line->subject, "curve") == 0 && line->relation == RELATION_EQUAL)
		return pair_curve_for(pair, curve) == pair_curve_for(pair, app->curve);
	if (control_of(line))
		control_get(&value, app, control_of(line));
	else
		setting_print(&value, setting_find(line->subject), &app->settings);

	bool is_true = relation_holds(buffer_text(&value), line->relation, line->text);

	buffer_release(&value);
	return is_true;
}

bool page_task_is_done(struct app *app, const struct lesson_page *page)
{
	for (size_t i = 0; i < page->count; i++)
		if (page->lines[i].word == LESSON_UNTIL && !holds(app, &page->lines[i]))
			return false;
	return true;
}

/* Carrying out the directions. */

void lesson_apply_settings(struct app *app, const struct settings *settings)
{
	app->settings = *settings;
	app_set(app, "ui.strategies", settings->ui.strategies);
}

void page_close_all(struct app *app)
{
	popup_close(app);
	app_slot(app, app->view)->is_zoomed = false;
	for (size_t i = 0; i < MOST_INNER_SCREENS && app->view != &view_learn; i++)
		if (!app->view->back || !app->view->back(app))
			break;
	app->pointed_pane = NULL;
	for (size_t i = 0; i < VIEW_COUNT; i++)
		app_slot(app, view_table[i])->hidden_panes = 0;
	app_action_set(app, "chart-zoom-in", "0");
	app_action_set(app, "chart-difference", "off");
	app_action_set(app, "history-measure", "auto");
}

static bool sets_pane(const struct lesson_page *page)
{
	for (const struct lesson_line *line = page->lines; line < task_of(page); line++)
		if (line->word == LESSON_SET && strcmp(line->subject, "pane") == 0)
			return true;
	return false;
}

/* The pane that is pointed at always shows. */
static void bring_in_panes(struct app *app, const struct lesson_line *end)
{
	const struct lesson_line *panes = panes_before(&learn_state(app)->run.plan, end);
	unsigned *hidden = &app_slot(app, app->view)->hidden_panes;
	const struct pane *pointed =
		app->pointed_pane ? view_pane(app->view, app->pointed_pane) : NULL;
	struct error other_view;

	if (!panes || read_hidden_panes(hidden, app->view, panes->text, &other_view) < 0)
		*hidden = 0;
	if (pointed)
		*hidden &= ~(1U << (pointed - app->view->panes));
}

static void point(struct app *app, const struct lesson_page *page)
{
	const struct lesson_line *shown = page_find(page, LESSON_SHOW);
	const struct lesson_line *line = shown ? shown : page_find(page, LESSON_POINT);
	const struct pane *pane = line ? view_pane(app->view, line->text) : NULL;

	app->pointed_pane = pane ? pane->name : NULL;
	if (pane && (shown || !(pane->is_passive || sets_pane(page))))
		app_focus(app, pane->name);
	app_slot(app, app->view)->is_zoomed = shown;
	bring_in_panes(app, task_of(page));
}

void page_begin_setup(struct app *app, const struct lesson_plan *plan,
		      const struct lesson_page *page)
{
	struct settings settings = app->settings;

	page_close_all(app);
	if (page->lacks) {
		learn_show(app, MODE_CONTENTS);
		read_hidden_panes(&app_slot(app, &view_learn)->hidden_panes, &view_learn,
				  "contents", &(struct error){ 0 });
		return;
	}
	lesson_reset_settings(&settings);
	lesson_apply_settings(app, &settings);
	for (const struct lesson_line *line = plan->lines; line < task_of(page); line++)
		if (line_gives_value(line) && !control_of(line))
			app_set(app, line->subject, line->text);
	app->lead = 0;
	for (const struct lesson_control *control = control_table;
	     control < control_table + control_count; control++)
		if (control->initial)
			control_set(app, control, value_on(plan, page, control));
	point(app, page);
}

/* Whether the comparison is of the pair, the strategies and the settings that were asked for. */
static bool is_settled(const struct app *app)
{
	const struct comparison *comparison = app->comparison;

	if (app->range_job || !comparison)
		return !app->range_job && app->problem;
	if (!same_range(&comparison->pair->range, &app->range) ||
	    comparison->pair->depth != PAIR_WHOLE ||
	    !comparison->pair->with_verdicts == app->hides_verdicts ||
	    comparison->result_count != app->strategy_count)
		return false;
	for (size_t i = 0; i < comparison->result_count; i++)
		if (comparison->results[i].strategy != app->strategies[i])
			return false;
	for (size_t i = 0; i < setting_count; i++)
		if (!text_starts_with(setting_table[i].key, "ui.") &&
		    setting_differs(&setting_table[i], &comparison->weighted->settings,
				    &app->settings))
			return false;
	return true;
}

static void carry_out(struct app *app, const struct lesson_line *line)
{
	if (control_of(line))
		control_set(app, control_of(line), line->text);
	else
		app_set(app, line->subject, line->text);
	if (names_strategies(line))
		app->lead = 0;
	app_update_view(app);
}

bool page_finish_setup(struct app *app, const struct lesson_page *page)
{
	if (page->lacks)
		return true;
	if (!is_settled(app))
		return false;
	if (app->view == view_table[VIEW_COMPARE] && app_focus(app, "rankings"))
		app_run(app, "first");
	for (const struct lesson_line *line = page->lines; line < task_of(page); line++)
		if (is_direction(line) && control_of(line) && !control_of(line)->initial)
			carry_out(app, line);
	point(app, page);
	app->last_action = "";
	return true;
}

static void demonstrate(struct app *app, const struct lesson_line *line)
{
	if (line_gives_value(line)) {
		carry_out(app, line);
	} else if (line->relation == RELATION_HAS && names_strategies(line)) {
		app_set(app, line->subject,
			arena_format(&app->arena, "%s,%s", app->settings.ui.strategies,
				     line->text));
		app->lead = app->strategy_count - 1;
	}
}

void page_conclude(struct app *app, const struct lesson_page *page, bool was_skipped)
{
	for (const struct lesson_line *line = task_of(page); line < page->lines + page->count;
	     line++) {
		if (is_direction(line))
			carry_out(app, line);
		else if (line->word == LESSON_PANES)
			bring_in_panes(app, line + 1);
		else if (line->word == LESSON_UNTIL && was_skipped && !holds(app, line))
			demonstrate(app, line);
	}
}
