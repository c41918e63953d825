/* Tracks the view on the screen, its focused pane, the selected test and the status message. */
#include "config.h"

#include "framework.h"

#include "sooner/matrix.h"

#include <stdlib.h>
#include <string.h>

static size_t view_index(const struct view *view)
{
	size_t index = 0;

	while (view_table[index] != view)
		index++;
	return index;
}

struct view_slot *app_slot(struct app *app, const struct view *view)
{
	return &app->slots[view_index(view)];
}

void *app_state(struct app *app, const struct view *view)
{
	return app_slot(app, view)->state;
}

const struct view *view_find(const char *name)
{
	for (size_t i = 0; i < VIEW_COUNT; i++)
		if (strcmp(view_table[i]->name, name) == 0)
			return view_table[i];
	return NULL;
}

void app_changed(struct app *app, unsigned changes)
{
	for (size_t i = 0; i < VIEW_COUNT; i++)
		app->slots[i].changes |= changes;
}

void app_update_view(struct app *app)
{
	/* An update may itself change settings, or show another view. */
	while (app->is_open && app_slot(app, app->view)->changes) {
		struct view_slot *slot = app_slot(app, app->view);
		unsigned changes = slot->changes;

		slot->changes = 0;
		if (app->view->update)
			app->view->update(app, changes);
	}
}

void app_show(struct app *app, const struct view *view)
{
	if (!app->has_repo && !view->works_without_repo) {
		app_say(app, "%s needs a git repository.", view->title);
		return;
	}
	if (view->tells_verdicts && app_refuses_verdicts(app, view->title))
		return;
	popup_close(app);
	if (app->view != view && app->view->leave)
		app->view->leave(app);
	app->came_from = NULL;
	app->view = view;
	app_slot(app, view)->changes |= CHANGED_SHOWN;
}

void app_jump(struct app *app, const struct view *to, const char *test, uint32_t unit)
{
	const struct view *from = app->view;

	app_show(app, to);
	if (app->view != to)
		return;
	app->came_from = from == to ? NULL : from;
	app_select_test(app, test);
	app->unit = unit;
	app_slot(app, to)->changes |= CHANGED_JUMP;
}

const struct pane *app_focused(const struct app *app)
{
	return &app->view->panes[app->slots[view_index(app->view)].focus];
}

const struct pane *view_pane(const struct view *view, const char *name)
{
	for (size_t i = 0; i < view->pane_count; i++)
		if (strcmp(view->panes[i].name, name) == 0)
			return &view->panes[i];
	return NULL;
}

bool app_focus(struct app *app, const char *pane_name)
{
	struct view_slot *slot = app_slot(app, app->view);
	const struct pane *pane = view_pane(app->view, pane_name);

	if (!pane)
		return false;
	slot->is_zoomed = slot->is_zoomed && pane == app_focused(app);
	slot->focus = (size_t)(pane - app->view->panes);
	return true;
}

static struct rect transposed(struct rect area)
{
	return (struct rect){ area.x, area.y, area.width, area.height };
}

/* The frame, stretched sideways up to its neighbours or the body's edges. */
static struct rect widened(const struct rect *frame, const struct rect *frames, struct rect body)
{
	int left = body.x, right = body.x + body.width;

	for (const struct rect *other = frames; other < frames + MOST_PANES; other++) {
		if (other == frame || rect_is_empty(*other) ||
		    other->y >= frame->y + frame->height || frame->y >= other->y + other->height)
			continue;
		if (other->x < frame->x)
			left = MAX(left, other->x + other->width);
		else
			right = MIN(right, other->x);
	}
	return rect_is_empty(*frame) ? *frame
				     : (struct rect){ frame->y, left, frame->height, right - left };
}

static void transpose_frames(struct rect *frames)
{
	for (size_t i = 0; i < MOST_PANES; i++)
		frames[i] = transposed(frames[i]);
}

/* The other panes widen, move up, and fill what is left below. If there are none, nothing hides. */
static void hide_panes(struct rect *frames, unsigned hidden, struct rect body)
{
	bool is_any_left = false;

	for (size_t i = 0; i < MOST_PANES; i++)
		is_any_left |= !(hidden >> i & 1) && !rect_is_empty(frames[i]);
	for (size_t i = 0; is_any_left && i < MOST_PANES; i++)
		if (hidden >> i & 1)
			frames[i] = (struct rect){ 0 };
	for (size_t i = 0; i < MOST_PANES; i++)
		frames[i] = widened(&frames[i], frames, body);
	transpose_frames(frames);
	for (size_t i = 0; i < MOST_PANES * MOST_PANES; i++)
		frames[i % MOST_PANES].x =
			widened(&frames[i % MOST_PANES], frames, transposed(body)).x;
	for (size_t i = 0; i < MOST_PANES; i++)
		frames[i] = widened(&frames[i], frames, transposed(body));
	transpose_frames(frames);
}

static void place_panes(struct app *app, struct rect *frames)
{
	unsigned hidden = app_slot(app, app->view)->hidden_panes;

	memset(frames, 0, MOST_PANES * sizeof *frames);
	app->view->layout(app, app->body, frames);
	if (hidden)
		hide_panes(frames, hidden, app->body);
}

void app_cycle_focus(struct app *app, int step)
{
	struct view_slot *slot = app_slot(app, app->view);
	size_t count = app->view->pane_count;
	struct rect frames[MOST_PANES];

	/* A layout may show a pane only while it has the focus. */
	for (size_t tried = 0; tried < count; tried++) {
		slot->focus = (slot->focus + (step > 0 ? 1 : count - 1)) % count;
		place_panes(app, frames);
		if (!rect_is_empty(frames[slot->focus]) &&
		    !app->view->panes[slot->focus].is_passive)
			break;
	}
}

void app_layout(struct app *app, struct rect *frames)
{
	struct view_slot *slot = app_slot(app, app->view);

	place_panes(app, frames);
	if (rect_is_empty(frames[slot->focus])) {
		app_cycle_focus(app, 1);
		place_panes(app, frames);
	}
	if (slot->is_zoomed) {
		memset(frames, 0, MOST_PANES * sizeof *frames);
		frames[slot->focus] = app->body;
	}
}

const struct pane *app_active_pane(const struct app *app)
{
	return app->popup ? popup_pane(app) : app_focused(app);
}

struct list *app_active_list(struct app *app)
{
	const struct pane *pane = app_active_pane(app);

	return pane->list ? pane->list(app) : NULL;
}

void app_move(struct app *app, long rows)
{
	struct list *list = app_active_list(app);

	if (!list || !list->count)
		return;
	list_move(list, rows);
	if (app_active_pane(app)->moved)
		app_active_pane(app)->moved(app);
}

void app_select_test(struct app *app, const char *name)
{
	char *copy = name ? xstrdup(name) : NULL;

	free(app->test);
	app->test = copy;
}

uint32_t app_test(const struct app *app)
{
	const struct suite *suite =
		app->comparison && app->test ? &app->comparison->pair->suite : NULL;

	return suite ? text_find(app->test, suite->names, suite->count) : NO_INDEX;
}

bool app_has_matrices(const struct app *app)
{
	return app->has_range && matrix_is_id(app->range.from.id);
}

void app_say(struct app *app, const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	free(app->message);
	app->message = text.data;
	app->message_is_error = false;
}

void app_complain(struct app *app, const struct error *err)
{
	app_say(app, "%s", err->text);
	app->message_is_error = true;
}

void app_wake_at(struct app *app, double time)
{
	app->wake_at = MIN(app->wake_at, time);
}

bool app_draw_missing(const struct app *app, struct rect area)
{
	if (app->comparison && app->comparison->pair->suite.count)
		return false;
	if (!app->comparison) {
		draw_notice(area, app->problem ? app->problem : glyph("Loading…", "Loading..."));
		return true;
	}

	if (app->comparison->pair->depth == PAIR_CHURN) {
		draw_notice(area, glyph("Looking for tests in the source…",
					"Looking for tests in the source..."));
		return true;
	}

	char *advice = xformat("No tests were found in the source. To ask the test runner, type\n"
			       "  sooner collect --at %s\n"
			       "and then press %s here.",
			       app->comparison->pair->range.from.name, app_key(app, "reload").text);

	draw_notice(area, advice);
	free(advice);
	return true;
}
