/* The unit in the source pane: loading it, and moving about in it. */
#include "config.h"

#include "view.h"

#include <stdlib.h>
#include <string.h>

enum { SHIFT_COLS = 8, MOST_FILE_BYTES = 64 << 20 };

struct reading_job {
	struct job job;
	struct reading *reading;
	const struct churn *churn;
};

static struct reading *reading_new(struct app *app, uint32_t unit)
{
	struct reading *reading = xcalloc(1, sizeof *reading);

	*reading = (struct reading){ .comparison = comparison_hold(app->comparison),
				     .unit = unit,
				     .seeks_mark = true };
	return reading;
}

void reading_free(struct reading *reading)
{
	if (!reading)
		return;
	for (size_t form = 0; form < FORM_COUNT; form++)
		free(reading->layouts[form].rows.items);
	comparison_free(reading->comparison);
	arena_release(&reading->arena);
	free(reading);
}

static const struct churn_unit *unit_of(const struct reading *reading)
{
	return &reading->comparison->pair->churn->units[reading->unit];
}

/* A pair that is loaded again, as after an edit, should not lose the reader's place. */
static void keep_place(struct reading *reading, const struct reading *before)
{
	const struct pair *pair = reading->comparison->pair,
			  *pair_before = before->comparison->pair;

	if (pair == pair_before || !same_range(&pair->range, &pair_before->range) ||
	    strcmp(unit_of(reading)->name, unit_of(before)->name) != 0)
		return;
	for (size_t form = 0; form < FORM_COUNT; form++) {
		reading->layouts[form].list = before->layouts[form].list;
		list_set_count(&reading->layouts[form].list, reading->layouts[form].rows.count);
	}
	reading->shift = before->shift;
	reading->seeks_mark = before->seeks_mark;
}

static int reading_run(struct job *job, struct error *err)
{
	struct reading_job *load = (struct reading_job *)job;

	(void)err;
	reading_lay_out(load->reading, load->churn);
	return 0;
}

static void reading_done(struct app *app, struct job *job, const struct error *err)
{
	struct churn_state *state = churn_state(app);
	struct reading *before = state->reading;

	(void)err;
	state->reading = ((struct reading_job *)job)->reading;
	if (before)
		keep_place(state->reading, before);
	((struct reading_job *)job)->reading = before;
}

static void reading_release(struct job *job)
{
	reading_free(((struct reading_job *)job)->reading);
}

/* If the reading already shows this unit, moves it to the newest comparison and its weights. */
static bool adopt(struct reading *reading, struct comparison *comparison, uint32_t unit)
{
	if (!reading || reading->comparison->pair != comparison->pair || reading->unit != unit)
		return false;
	comparison_hold(comparison);
	comparison_free(reading->comparison);
	reading->comparison = comparison;
	return true;
}

void reading_refresh(struct app *app)
{
	static const struct job_ops ops = { .what = "laying out the source",
					    .queue = QUEUE_COMPUTE,
					    .run = reading_run,
					    .done = reading_done,
					    .release = reading_release };
	struct churn_state *state = churn_state(app);
	struct reading_job *load = (struct reading_job *)state->reading_job;
	uint32_t unit = changes_unit(app);

	if (unit == NO_INDEX) {
		reading_free(state->reading);
		state->reading = NULL;
	}
	if (unit == NO_INDEX || adopt(state->reading, app->comparison, unit)) {
		job_cancel(app->worker, &state->reading_job);
	} else if (!load || !adopt(load->reading, app->comparison, unit)) {
		load = job_new(&ops, sizeof *load);
		load->churn = app->comparison->pair->churn;
		load->reading = reading_new(app, unit);
		job_start(app->worker, &state->reading_job, &load->job);
	}
}

enum diff_form reading_form(struct app *app)
{
	const struct churn_state *state = churn_state(app);

	if (state->shows_trees)
		return FORM_TREES;
	return state->stacks || !state->is_reading ? FORM_STACKED : FORM_BESIDE;
}

/* NULL if it has no rows. */
static struct diff_layout *shown_layout(struct app *app)
{
	struct reading *reading = churn_state(app)->reading;
	struct diff_layout *layout = reading ? &reading->layouts[reading_form(app)] : NULL;

	return layout && layout->rows.count ? layout : NULL;
}

struct list *reading_list(struct app *app)
{
	return shown_layout(app) ? &shown_layout(app)->list : NULL;
}

void reading_text(struct buffer *out, struct app *app, size_t row)
{
	for (size_t i = 0; i < SIDE_COUNT; i++) {
		const struct view_side *side = reading_side(churn_state(app)->reading, i);
		uint32_t at = shown_layout(app)->rows.items[row].at[i];

		if (at && reading_form(app) == FORM_TREES) {
			buffer_printf(out, "%s\n", side->tree[at - 1].label);
		} else if (at) {
			struct source_line line = source_line_of(side, at);

			buffer_printf(out, "%.*s\n", (int)(line.end - line.start),
				      line.text + line.start);
		}
	}
}

/* The best row for a place: the one that lists its edits, else its first row, else the nearest. */
static size_t row_of_place(const struct diff_layout *layout, uint32_t place)
{
	size_t best = 0;
	long least = INT32_MAX;

	for (size_t i = 0; i < layout->rows.count; i++) {
		const struct diff_row *row = &layout->rows.items[i];
		long distance = 2 * labs((long)row->place - (long)place) - row->has_edits;

		if (distance < least) {
			least = distance;
			best = i;
		}
	}
	return best;
}

void reading_moved(struct app *app)
{
	struct diff_layout *layouts = churn_state(app)->reading->layouts,
			   *shown = shown_layout(app);

	for (struct diff_layout *layout = layouts; layout < layouts + FORM_COUNT; layout++)
		if (layout != shown)
			layout->list.cursor =
				row_of_place(layout, shown->rows.items[shown->list.cursor].place);
}

void reading_shift(struct app *app, int steps)
{
	struct reading *reading = churn_state(app)->reading;

	if (!reading)
		return;
	reading->shift = MAX(reading->shift + steps * SHIFT_COLS, 0);
}

void reading_step_edit(struct app *app, int step)
{
	struct diff_layout *layout = shown_layout(app);

	if (!layout)
		return;
	churn_state(app)->reading->seeks_mark = true;
	for (size_t row = layout->list.cursor + (size_t)step; row < layout->rows.count;
	     row += (size_t)step) {
		if (layout->rows.items[row].has_edits) {
			layout->list.cursor = row;
			reading_moved(app);
			return;
		}
	}
	app_say(app, "This unit has no %s edit. Key %s goes to the %s unit.",
		step > 0 ? "later" : "earlier",
		app_key(app, step > 0 ? "unit-next" : "unit-previous").text,
		step > 0 ? "next" : "previous");
}

/* The working tree may have moved on: this finds the nearest line there with the same text. */
static uint32_t line_in_working_tree(const char *top, const char *path, struct source_line wanted,
				     uint32_t number)
{
	char *full = xformat("%s/%s", top, path);
	struct buffer file = { 0 };
	struct error err;
	uint32_t best = 0;

	if (file_read(&file, full, MOST_FILE_BYTES, &err) < 0)
		buffer_truncate(&file, 0);
	for (uint32_t start = 0, line = 1; start < file.length; line++) {
		const char *newline = memchr(file.data + start, '\n', file.length - start);
		uint32_t starts[] = { start, (uint32_t)(newline ? (size_t)(newline + 1 - file.data)
								: file.length) };
		struct view_side side = { .text = file.data, .line_starts = starts };

		if (source_lines_equal(wanted, source_line_of(&side, 0)) &&
		    (!best || labs((long)line - number) < labs((long)best - number)))
			best = line;
		start = starts[1];
	}
	buffer_release(&file);
	free(full);
	return best ? best : number;
}

static void edit_at_cursor(struct app *app, const struct reading *reading)
{
	const struct diff_layout *layout = &reading->layouts[FORM_BESIDE];
	const struct churn_file *files = reading->comparison->pair->churn->files;
	const struct churn_unit *unit = unit_of(reading);
	size_t side = reading->view.new.text ? SIDE_NEW : SIDE_OLD;
	const char *path = unit->status == UNIT_DELETED ? files[unit->old_file].old.path
							: files[unit->new_file].new.path;
	uint32_t line = 0;

	/* A line that was removed gives way to the one after it, or at the end to the last. */
	for (size_t row = 0; row < layout->rows.count; row++) {
		uint32_t at = layout->rows.items[row].at[side];

		line = at ? at : line;
		if (at && row >= layout->list.cursor)
			break;
	}
	if (line && app->top)
		line = line_in_working_tree(
			app->top, path, source_line_of(reading_side(reading, side), line), line);
	app_edit(app, path, MAX(line, 1));
}

void reading_edit(struct app *app)
{
	const struct churn_state *state = churn_state(app);

	if (state->reading_job) {
		/* The key came before the unit was laid out. */
		struct reading *early = reading_new(app, changes_unit(app));

		reading_lay_out(early, app->comparison->pair->churn);
		edit_at_cursor(app, early);
		reading_free(early);
	} else {
		edit_at_cursor(app, state->reading);
	}
}
