/* The step-through: the strategy in front picks one test at a time. */
#include "config.h"

#include "view.h"

#include <stdlib.h>
#include <string.h>

enum { WAITING_ROWS = 50 };
enum { LEAST_NAME_COLS = 12, USUAL_NAME_COLS = 20, RESULT_COLS = 18, GAP_COLS = 2 };

struct step_job {
	struct job job;
	struct comparison *comparison;
	const struct strategy_result *result;
	struct step step;
};

static struct stepper *stepper_of(struct app *app)
{
	return &learn_state(app)->stepper;
}

void steps_release(struct stepper *stepper)
{
	comparison_free(stepper->comparison);
	stepper->comparison = NULL;
	arena_release(&stepper->arena);
}

static int step_run(struct job *job, struct error *err)
{
	struct step_job *work = (struct step_job *)job;

	(void)err;
	work->step =
		step_of(&work->result->ranking, work->step.position, WAITING_ROWS, &job->arena);
	return 0;
}

static void step_done(struct app *app, struct job *job, const struct error *err)
{
	struct step_job *work = (struct step_job *)job;
	struct stepper *stepper = stepper_of(app);

	if (err)
		return;
	steps_release(stepper);
	arena_absorb(&stepper->arena, &job->arena);
	stepper->comparison = comparison_hold(work->comparison);
	stepper->result = work->result;
	stepper->step = work->step;
}

static void step_release(struct job *job)
{
	comparison_free(((struct step_job *)job)->comparison);
}

void steps_refresh(struct app *app)
{
	static const struct job_ops ops = { .what = "filling in the formula",
					    .queue = QUEUE_COMPUTE,
					    .run = step_run,
					    .done = step_done,
					    .release = step_release };
	struct stepper *stepper = stepper_of(app);
	const struct strategy_result *lead = app_lead(app);

	if (!stepper->list.count) {
		job_cancel(app->worker, &stepper->job);
		steps_release(stepper);
		return;
	}

	struct step_job *work = job_new(&ops, sizeof *work);
	size_t position = stepper->list.cursor;

	work->comparison = comparison_hold(app->comparison);
	work->result = lead;
	work->step.position = position;
	job_start(app->worker, &stepper->job, &work->job);
	app_select_test(app, app->comparison->pair->suite.names[lead->ranking.order[position]]);
}

void steps_update(struct app *app)
{
	struct stepper *stepper = stepper_of(app);
	const struct strategy_result *lead = app_lead(app);

	list_set_count(&stepper->list,
		       lead && !lead->lacks ? app->comparison->pair->suite.count : 0);
	if (lead && (lead->strategy != stepper->strategy ||
		     !same_range(&stepper->range, &app->comparison->pair->range))) {
		stepper->strategy = lead->strategy;
		stepper->range = app->comparison->pair->range;
		stepper->list.cursor = 0;
	}
	steps_refresh(app);
}

static const char *name_of(const struct stepper *stepper, uint32_t test)
{
	return stepper->comparison->pair->suite.names[test];
}

static void draw_absence(struct app *app, const struct panel *panel)
{
	const struct strategy_result *lead = app_lead(app);

	panel_title(panel, STYLE_PLAIN, "Step through");
	if (app_draw_missing(app, panel->inside) || !lead->lacks)
		return;

	char *why = xformat("%s %s. Press %s for another strategy.", lead->label, lead->lacks,
			    app_key(app, "strategies").text);

	draw_notice(panel->inside, why);
	free(why);
}

void steps_draw_formula(struct app *app, const struct panel *panel)
{
	const struct stepper *stepper = stepper_of(app);
	const struct step *step = &stepper->step;
	struct rect area = rect_inset(panel->inside, 0, 1);

	if (!stepper->comparison) {
		draw_absence(app, panel);
		return;
	}

	const struct strategy *strategy = stepper->result->strategy;
	char *pick = xformat("Pick %zu, %s:  %s", step->position + 1,
			     name_of(stepper, step->rows->test), step->rows->working);
	char *why = xformat("%s %s%s", step->reason, step->facts,
			    strategy->reorders ? " In a run, verdicts then move the rest." : "");

	panel_title(panel, comparison_series(stepper->comparison, stepper->result, false).style,
		    "%s: %s", strategy->name, strategy->summary);
	rect_take_top(&area, draw_paragraph(area, STYLE_ACCENT, strategy->formula));
	rect_take_top(&area, draw_paragraph(area, STYLE_BOLD, pick));
	draw_paragraph(area, STYLE_PLAIN, why);
	if (wrap_rows(why, area.width) > area.height) {
		struct pen footer = panel_footer(panel);

		pen_printf(&footer, STYLE_PLAIN, " %s %s tells the rest ", glyph("…", "..."),
			   app_key(app, "open").text);
	}
	free(pick);
	free(why);
}

enum { PICKED_NUMBER, PICKED_MARK, PICKED_NAME };

static void fill_picked(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct stepper *stepper = data;
	uint32_t test = stepper->result->ranking.order[row];
	bool fails = stepper->comparison->pair->suite.flags[test] & TEST_FAILS;

	if (column == PICKED_NUMBER)
		buffer_printf(&cell->text, "%zu", row + 1);
	else if (column == PICKED_NAME)
		cell_put_test(cell, name_of(stepper, test));
	else if (fails)
		buffer_puts(&cell->text, glyph("✗", "x"));
	if (fails)
		cell->style = STYLE_BAD;
}

/* The list holds the whole order, so that keys and searches run through it; only picks show. */
void steps_draw_picked(struct app *app, const struct panel *unopened)
{
	const struct stepper *stepper = stepper_of(app);
	struct panel panel = *unopened;
	struct list shown = { .count = stepper->step.position + 1,
			      .cursor = stepper->step.position };
	struct grid_column columns[] = {
		[PICKED_NUMBER] = { .width = digits_of(shown.count), .align = ALIGN_RIGHT },
		[PICKED_MARK] = { .width = 1 },
		[PICKED_NAME] = { .width = 8, .grows = true },
	};

	panel_open(&panel);
	panel_title(&panel, STYLE_PLAIN, "Picked");
	if (!stepper->comparison)
		return;
	grid_draw(&(struct grid){ columns, COUNT_OF(columns), false, fill_picked, stepper }, &shown,
		  panel.inside, panel.is_focused);
	shown.count = stepper->comparison->pair->suite.count;
	panel_position(&panel, &shown);
}

enum { WAITING_NAME, WAITING_WORKING };

struct waiting_table {
	const struct stepper *stepper;
	bool has_room; /* for the working, and not just its result */
};

static void fill_waiting(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct waiting_table *table = data;
	const struct step_row *waiting = &table->stepper->step.rows[row];
	const char *result = table->has_room ? NULL : strrchr(waiting->working, '=');

	if (column == WAITING_NAME)
		cell_put_test(cell, name_of(table->stepper, waiting->test));
	else
		buffer_puts(&cell->text, result ? result : waiting->working);
	if (row == 0)
		cell->style = STYLE_BOLD;
}

void steps_draw_waiting(struct app *app, const struct panel *panel)
{
	const struct stepper *stepper = stepper_of(app);
	struct list rows = { .count = stepper->step.row_count, .cursor = SIZE_MAX };
	int name_cols = 0, working_cols = 0, room = panel->inside.width - GAP_COLS;

	panel_title(panel, STYLE_PLAIN, "To choose from");
	if (!stepper->comparison)
		return;
	for (const struct step_row *row = stepper->step.rows; row < stepper->step.rows + rows.count;
	     row++) {
		name_cols = MAX(name_cols, (int)text_width(name_of(stepper, row->test)));
		working_cols = MAX(working_cols, (int)text_width(row->working));
	}

	struct waiting_table table = { stepper, working_cols + LEAST_NAME_COLS <= room };

	working_cols = table.has_room ? working_cols : RESULT_COLS;

	struct grid_column columns[] = {
		[WAITING_NAME] = { .width = MIN(MAX(name_cols, USUAL_NAME_COLS),
						room - working_cols) },
		[WAITING_WORKING] = { .width = working_cols, .grows = true },
	};

	grid_draw(&(struct grid){ columns, COUNT_OF(columns), false, fill_waiting, &table }, &rows,
		  panel->inside, false);
}
