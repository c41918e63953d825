/* One whole screen: the top row, the view's panes, a lesson, the status line and the hint bar. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_COLS = 50, LEAST_ROWS = 14, LEAST_BODY_ROWS = 9, MOST_MESSAGE_ROWS = 3 };
enum { TITLED_TABS_COLS = 78, ALL_HELP_COLS = 100, PADDED_TABS_COLS = 130 };

/* Work that ends sooner than this is not worth a flicker of the status line. */
static const double QUIET_SECONDS = 0.12;

static void put_name(struct pen *pen, unsigned style, const char *name, int most_cols)
{
	pen_field(pen, style, name, MIN((int)text_width(name), most_cols), ALIGN_LEFT);
}

static void draw_matrices(const struct pair *pair, struct pen *pen)
{
	pen_put(pen, STYLE_BOLD, "matrices ");
	if (pair && pair->coverage.present)
		pen_count(pen, STYLE_PLAIN, pair->unchanged_count,
			  pair->unchanged_count == 1 ? "item covered" : "items covered");
	if (pair && pair->has_verdicts)
		pen_count(pen, STYLE_BAD, pair->faults.row_count,
			  pair->faults.row_count == 1 ? "fault found" : "faults found");
}

static void draw_pair(struct app *app, struct pen *pen)
{
	const struct pair *pair = app->comparison ? app->comparison->pair : NULL;
	int most_cols = pen_room(pen) / 4;

	if (!app->has_range)
		return;
	if (app_has_matrices(app)) {
		draw_matrices(pair, pen);
		return;
	}
	put_name(pen, STYLE_BOLD, app->range.from.name, most_cols);
	pen_put(pen, STYLE_PLAIN, glyph(" → ", " -> "));
	put_name(pen, STYLE_BOLD, app->range.to.name, most_cols);
	if (!pair || !same_range(&pair->range, &app->range))
		return;
	pen_put(pen, STYLE_PLAIN, " ");
	pen_count(pen, STYLE_WARN, pair->unit_count[UNIT_CHANGED], "changed");
	pen_count(pen, STYLE_BAD, pair->unit_count[UNIT_DELETED], "deleted");
	pen_count(pen, STYLE_GOOD, pair->unit_count[UNIT_ADDED], "added");
	if (pair->depth == PAIR_WHOLE && pair->coverage.present)
		pen_count(pen, STYLE_PLAIN, pair->unchanged_count, "unchanged");
	if (pen_room(pen) >= (int)strlen(" units"))
		pen_put(pen, STYLE_PLAIN, " units");
	if (pair->other_files.count)
		pen_count(pen, STYLE_PLAIN, pair->other_files.count,
			  pair->other_files.count == 1 ? "other file" : "other files");
	if (pen_room(pen) > 30 && !app->range.to.is_work_tree) {
		pen_put(pen, STYLE_PLAIN, "    ");
		pen_prose(pen, STYLE_DIM, app->range.to.subject, pen_room(pen) - 1);
	}
}

static void draw_header(struct app *app, struct pen pen)
{
	pen_put(&pen, STYLE_ACCENT | STYLE_REVERSE | STYLE_BOLD, " sooner ");
	pen_put(&pen, STYLE_PLAIN, " ");
	put_name(&pen, STYLE_PLAIN, app->name, pen_room(&pen) / 5);
	pen_put(&pen, STYLE_PLAIN, "  ");
	if (app->is_open)
		(app->view->header ? app->view->header : draw_pair)(app, &pen);
}

static void draw_age(const struct app *app, struct pen *pen)
{
	const struct pair *pair = app->comparison->pair;
	const struct pair_coverage *coverage = &pair->coverage;
	size_t age = coverage_age(coverage), units = coverage->unmeasured_units;
	struct buffer origin = { 0 };

	if (!coverage->present && pair->estimate.test_count) {
		pen_put(pen, STYLE_WARN, "~ Estimated from the source; no coverage yet.");
		return;
	}
	if (!coverage->present) {
		pen_printf(pen, STYLE_WARN, "No coverage of %s or before.", pair->range.from.name);
		return;
	}
	coverage_describe(&origin, coverage);
	pen_printf(pen, age ? STYLE_WARN : STYLE_PLAIN, "%s from %s",
		   age > (size_t)app->settings.coverage.max_age ? "Stale coverage" : "Coverage",
		   origin.data);
	if (units)
		pen_printf(pen, STYLE_WARN, "; %zu unit%s unmeasured", units, plural(units));
	pen_put(pen, STYLE_PLAIN, ".");
	buffer_release(&origin);
}

static void draw_approximation(const struct comparison *comparison, struct pen *pen)
{
	struct arena arena = { 0 };
	const char *text = NULL;

	for (size_t i = 0; !text && i < comparison->result_count; i++)
		text = ranking_approximation(&comparison->results[i].ranking, &arena);
	if (text)
		pen_printf(pen, STYLE_WARN, "%s.  ", text);
	arena_release(&arena);
}

/* Describes the coverage, most important facts first, since a narrow screen cuts the end off. */
static void draw_coverage(struct app *app, struct pen *pen)
{
	if (!app->comparison || app->comparison->pair->depth == PAIR_CHURN)
		return;

	const struct pair *pair = app->comparison->pair;
	const struct suite *suite = &pair->suite;
	const char *warning = coverage_weight_warning(&pair->coverage, &app->settings);
	size_t unmeasured = 0;

	if (app_has_matrices(app)) {
		draw_approximation(app->comparison, pen);
		pen_printf(pen, STYLE_PLAIN,
			   "%zu test%s. Matrices have no changes and no durations.", suite->count,
			   plural(suite->count));
		return;
	}
	for (size_t test = 0; pair->coverage.present && test < suite->count; test++)
		unmeasured +=
			!(suite->flags[test] & TEST_MEASURED) && !pair->estimate.is_estimated[test];
	if (warning)
		pen_printf(pen, STYLE_WARN | STYLE_BOLD, "Note: %s.  ", warning);
	draw_approximation(app->comparison, pen);
	draw_age(app, pen);
	pen_count(pen, STYLE_PLAIN, suite->count, suite->count == 1 ? "test" : "tests");
	if (pair->faults.row_count)
		pen_count(pen, STYLE_BAD, pair->faults.row_count, "failing");
	if (pair->coverage.present && pair->estimate.test_count)
		pen_count(pen, STYLE_WARN, pair->estimate.test_count, "estimated (~)");
	if (unmeasured)
		pen_count(pen, STYLE_WARN, unmeasured, "without coverage");
	if (suite->guessed_count)
		pen_count(pen, STYLE_WARN, suite->guessed_count, "never timed");
	if (suite->timed_count && pen_room(pen) > 16)
		pen_printf(pen, STYLE_PLAIN, "  %s in all",
			   duration_text(suite->costs.total_seconds).text);
}

static void draw_progress(const struct worker_status *work, struct pen *pen)
{
	char turning = "|/-\\"[(size_t)(clock_seconds() * 10) % 4];

	pen_printf(pen, STYLE_ACCENT | STYLE_BOLD, "%c ", turning);
	pen_printf(pen, STYLE_PLAIN, "%s ", work->what);
	if (work->total) {
		pen_bar(pen, STYLE_ACCENT, (double)work->done / (double)work->total, 12);
		pen_printf(pen, STYLE_PLAIN, " %zu of %zu", work->done, work->total);
	} else if (work->done) {
		pen_printf(pen, STYLE_PLAIN, "%zu", work->done);
	}
}

static void draw_status(struct app *app, struct rect row)
{
	struct worker_status work = worker_status(app->worker);
	struct rect area = rect_inset(row, 0, 1);
	struct pen pen = pen_at(area, 0);

	if (app->prompt) {
		prompt_draw(app, pen);
	} else if (app->message) {
		/* A long message grows upwards, over the panes. */
		area.height = row.height =
			MIN(wrap_rows(app->message, area.width), MOST_MESSAGE_ROWS);
		area.y = row.y -= area.height - 1;
		draw_blank(row);
		draw_paragraph(area, app->message_is_error ? STYLE_BAD | STYLE_BOLD : STYLE_BOLD,
			       app->message);
	} else if (work.what && clock_seconds() - work.oldest > QUIET_SECONDS) {
		draw_progress(&work, &pen);
	} else if (app->is_open) {
		(app->view->status ? app->view->status : draw_coverage)(app, &pen);
	}
}

/* A cramped bar gives only the keys of the other views, and a roomy one pads each tab. */
static void draw_tabs(struct app *app, struct pen *pen, int cols)
{
	const char *edge = glyph("│", "|");

	for (size_t i = 0; i < VIEW_COUNT; i++) {
		const struct view *view = view_table[i];

		if (!app->has_repo && !view->works_without_repo)
			continue;

		char *action = xformat("view-%s", view->name);
		bool is_shown = view == app->view;
		const char *pad = is_shown || cols >= PADDED_TABS_COLS ? " " : "";
		struct pen tab = *pen;

		tab.style = is_shown ? STYLE_REVERSE | STYLE_BOLD : STYLE_PLAIN;
		pen_printf(&tab, STYLE_ACCENT | STYLE_BOLD, "%s%s", pad, app_key(app, action).text);
		if (is_shown || cols >= TITLED_TABS_COLS)
			pen_printf(&tab, STYLE_PLAIN, " %s%s", view->title, pad);
		app->tabs[i] = (struct rect){ pen->y, pen->x, 1, tab.x - pen->x };
		pen->x = tab.x;
		pen_put(pen, STYLE_DIM, edge);
		free(action);
	}
}

static void draw_hint_bar(struct app *app, struct rect row)
{
	const char *always = row.width >= ALL_HELP_COLS ? "action-find terms help" : "terms help";
	int cols = row.width;
	struct pen help = pen_at(rect_take_right(&row, app_draw_hints(app, NULL, always)), 0);
	struct pen pen = pen_at(row, 0);

	if (app->prompt) {
		pen_put(&pen, STYLE_PLAIN, " Enter accepts, Esc cancels");
		return;
	}
	draw_tabs(app, &pen, cols);
	app_draw_hints(app, &pen, app_active_pane(app)->hints);
	if (!app->popup)
		app_draw_hints(app, &pen, "pane-next pane-zoom");
	app_draw_hints(app, &help, always);
}

static void draw_panes(struct app *app)
{
	struct rect frames[MOST_PANES];

	app_layout(app, frames);
	for (size_t i = 0; i < app->view->pane_count; i++) {
		const struct pane *pane = &app->view->panes[i];
		struct panel panel = {
			.frame = frames[i],
			.is_focused = pane == app_active_pane(app),
			.is_pointed_at =
				app->pointed_pane && !strcmp(app->pointed_pane, pane->name),
		};

		if (rect_is_empty(panel.frame))
			continue;
		if (!pane->frames_itself)
			panel_open(&panel);
		pane->draw(app, &panel);

		const struct list *list =
			pane->list && !pane->frames_itself ? pane->list(app) : NULL;

		if (list)
			panel_position(&panel, list);
	}
}

static void draw_screen(struct app *app, struct rect screen)
{
	draw_header(app, pen_at(rect_take_top(&screen, 1), 0));

	struct rect hint_row = rect_take_bottom(&screen, 1);
	struct rect status_row = rect_take_bottom(&screen, 1);
	int lesson_rows = app->lesson_hooks ? app->lesson_hooks->rows(app, screen.width) : 0;
	struct rect lesson =
		rect_take_bottom(&screen, MIN(lesson_rows, screen.height - LEAST_BODY_ROWS));

	app->body = screen;
	/* Until the settings are read, it is not known which characters may be used. */
	if (app->is_open) {
		draw_panes(app);
		popup_draw(app, screen);
		draw_hint_bar(app, hint_row);
	}
	if (app->lesson_hooks)
		app->lesson_hooks->draw(app, lesson);
	draw_status(app, status_row);
}

void frame_paint(struct app *app)
{
	struct rect screen = draw_begin();

	if (screen.width >= LEAST_COLS && screen.height >= LEAST_ROWS) {
		draw_screen(app, screen);
	} else {
		char *text = xformat("sooner needs %dx%d; this window is %dx%d.", LEAST_COLS,
				     LEAST_ROWS, screen.width, screen.height);

		app->body = (struct rect){ 0, 0, LEAST_BODY_ROWS, LEAST_COLS };
		draw_paragraph(screen, STYLE_PLAIN, text);
		free(text);
	}
	draw_end();
}
