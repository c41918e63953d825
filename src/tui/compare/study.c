#include "config.h"

#include "study.h"

#include "tui/app/framework.h"
#include "view.h"

#include <math.h>

enum { MOST_LABEL_COLS = 24, SCORE_COLS = 6 };
enum { AT_STRATEGY, AT_MEAN, AT_DIFFERENCE, AT_INTERVAL, AT_P, AT_HOLM, AT_A12, AT_FINDING };
enum { AT_PAIR, AT_CHANGED, AT_DELETED, AT_UNCHANGED, AT_FAULTS, AT_SCORES };
enum { BY_COVERAGE, BY_FAILURES, BY_FAILURES_AND_TIME, BY_PLANTED, BY_PLANTED_AND_TIME };

static const struct {
	enum score score;
	bool by_planted_faults;
} measures[] = {
	[BY_COVERAGE] = { SCORE_APSC, false },		 [BY_FAILURES] = { SCORE_APFD, false },
	[BY_FAILURES_AND_TIME] = { SCORE_APFDC, false }, [BY_PLANTED] = { SCORE_APFD, true },
	[BY_PLANTED_AND_TIME] = { SCORE_APFDC, true },
};

struct study_job {
	struct job job;
	struct study study;
};

static struct study_state *state_of(struct app *app)
{
	return &compare_state(app)->study;
}

/* Drops the study and any work on one, so that the next refresh starts again. */
static void discard(struct app *app)
{
	struct study_state *state = state_of(app);

	job_cancel(app->worker, &state->job);
	study_state_release(app);
	state->table = (struct study_table){ 0 };
	state->pair_rows.count = state->strategy_rows.count = 0;
	state->is_current = false;
}

static void sum_up(struct study_state *state)
{
	arena_release(&state->table_arena);
	state->table = study_compare(&state->study, measures[state->measure].score, state->baseline,
				     &state->table_arena);
	list_set_count(&state->strategy_rows, state->table.row_count);
}

static int study_run(struct job *job, struct error *err)
{
	return study_add_all(&((struct study_job *)job)->study, job->workspace, &job->progress,
			     err);
}

static void study_done(struct app *app, struct job *job, const struct error *err)
{
	struct study_state *state = state_of(app);
	struct study *study = &state->study;

	if (err) {
		app_complain(app, err);
		return;
	}
	*study = ((struct study_job *)job)->study;
	((struct study_job *)job)->study = (struct study){ 0 };
	state->pair_order = arena_array(&study->arena, study->pairs.count, sizeof(uint32_t));
	for (size_t i = 0, scored = 0, unscored = study->scored_count; i < study->pairs.count; i++)
		state->pair_order[study->pairs.items[i].unscored ? unscored++ : scored++] =
			(uint32_t)i;
	list_set_count(&state->pair_rows, study->pairs.count);
	if (!state->has_measure && state->measure == BY_FAILURES && !study->faulty_count)
		state->measure = BY_COVERAGE;
	state->has_measure = true;
	sum_up(state);
}

static void study_job_release(struct job *job)
{
	study_release(&((struct study_job *)job)->study);
}

static void refresh(struct app *app)
{
	static const struct job_ops ops = { .what = "scoring pairs",
					    .run = study_run,
					    .done = study_done,
					    .release = study_job_release };
	struct study_state *state = state_of(app);

	for (size_t i = 0; state->is_current && i < setting_count; i++)
		state->is_current =
			!setting_differs(&setting_table[i], &state->settings, &app->settings);
	if (state->is_current)
		return;
	discard(app);

	struct study_job *job = job_new(&ops, sizeof *job);
	struct study *study = &job->study;
	struct study_variant variant = { .settings = app->settings };

	study->strategies = arena_copy(&study->arena, app->strategies, app->strategy_count,
				       sizeof *app->strategies);
	study->strategy_count = app->strategy_count;
	study->variants = arena_copy(&study->arena, &variant, 1, sizeof variant);
	study->variant_count = study->seed_count = 1;
	study->by_planted_faults = measures[state->measure].by_planted_faults;
	state->settings = app->settings;
	state->is_current = true;
	job_start(app->worker, &state->job, &job->job);
}

void study_close(struct app *app)
{
	struct study_state *state = state_of(app);

	if (state->job)
		discard(app);
	if (state->is_shown)
		app_focus(app, "rankings");
	state->is_shown = false;
}

void study_toggle(struct app *app)
{
	struct study_state *state = state_of(app);

	if (state->is_shown) {
		study_close(app);
		return;
	}
	state->is_shown = true;
	if (!state->has_measure)
		state->measure = app->comparison && app->comparison->pair->planted_faults.row_count
					 ? BY_PLANTED
					 : BY_FAILURES;
	app_focus(app, "study-pairs");
	refresh(app);
}

void study_update(struct app *app, unsigned changes)
{
	struct study_state *state = state_of(app);

	if (changes & CHANGED_DATA)
		discard(app);
	if (changes & CHANGED_JUMP)
		study_close(app);
	if (state->is_shown)
		refresh(app);
}

void study_state_release(struct app *app)
{
	study_release(&state_of(app)->study);
	arena_release(&state_of(app)->table_arena);
}

void study_step_measure(struct app *app, int steps)
{
	struct study_state *state = state_of(app);
	bool was_planted = measures[state->measure].by_planted_faults;
	long count = COUNT_OF(measures);

	state->measure = (size_t)(((long)state->measure + steps % count + count) % count);
	state->has_measure = true;
	if (measures[state->measure].by_planted_faults != was_planted) {
		discard(app);
	} else if (state->table.rows) {
		sum_up(state);
	}
	refresh(app);
}

void study_layout(struct app *app, struct rect area, struct rect *strategies, struct rect *pairs)
{
	*strategies = rect_take_top(&area, MIN((int)app->strategy_count + 4, area.height - 4));
	*pairs = area;
}

static void put_number(struct grid_cell *cell, const char *sign, double number)
{
	if (isnan(number))
		buffer_puts(&cell->text, "?");
	else
		buffer_printf(&cell->text, "%s%.3f", number >= 0 ? sign : "", number);
}

static void fill_comparison(struct grid_cell *cell, const struct study_row *row, size_t column)
{
	double p = column == AT_P ? row->p : row->p_holm;

	if (column == AT_DIFFERENCE) {
		put_number(cell, "+", row->difference);
	} else if (column == AT_INTERVAL && isnan(row->low)) {
		put_number(cell, "", NAN);
	} else if (column == AT_INTERVAL) {
		buffer_printf(&cell->text, "%+.3f %+.3f", row->low, row->high);
	} else if (column == AT_A12) {
		put_number(cell, "", row->a12);
	} else {
		put_number(cell, p < 0.001 ? "<" : "", p < 0.001 ? 0.001 : p);
	}
}

static void fill_strategy(struct grid_cell *cell, const void *data, size_t index, size_t column)
{
	const struct study_table *table = data;
	const struct study_row *row = &table->rows[index];

	if (column == AT_STRATEGY) {
		cell->style = style_of_series(index) | STYLE_BOLD;
		buffer_printf(&cell->text, "%c %s", 'A' + (int)index, row->label);
	} else if (column == AT_MEAN) {
		put_number(cell, "", row->mean[table->measure]);
	} else if (column == AT_FINDING) {
		buffer_puts(&cell->text, study_finding(table, index));
	} else if (row->baseline != index) {
		fill_comparison(cell, row, column);
	}
}

static const char *measure_name(const struct study_state *state)
{
	struct study asked = { .has_estimates = state->study.has_estimates,
			       .by_planted_faults = measures[state->measure].by_planted_faults };

	return study_measure_name(&asked, measures[state->measure].score);
}

void study_draw_strategies(struct app *app, const struct panel *panel)
{
	struct study_state *state = state_of(app);
	const struct study_table *table = &state->table;
	struct rect area = panel->inside;
	struct pen footer = panel_footer(panel);
	int label_cols = 8;

	pen_printf(&footer, STYLE_ACCENT | STYLE_BOLD, " %s %s", app_key(app, "left").text,
		   app_key(app, "right").text);
	pen_put(&footer, STYLE_PLAIN, " measure ");
	if (!table->rows) {
		panel_title(panel, STYLE_PLAIN, "All pairs: %s", measure_name(state));
		draw_notice(area,
			    state->job ? "Scoring every pair." : "The pairs were not scored.");
		return;
	}
	for (size_t i = 0; i < table->row_count; i++)
		label_cols = MAX(label_cols, 2 + (int)text_width(table->rows[i].label));

	const struct grid_column columns[] = {
		[AT_STRATEGY] = { "strategy", MIN(label_cols, MOST_LABEL_COLS) },
		[AT_MEAN] = { "mean", SCORE_COLS, .align = ALIGN_RIGHT },
		[AT_DIFFERENCE] = { "diff.", SCORE_COLS, .align = ALIGN_RIGHT },
		[AT_INTERVAL] = { "95% interval", 14, .align = ALIGN_RIGHT, .minor = 2 },
		[AT_P] = { "p", SCORE_COLS, .align = ALIGN_RIGHT, .minor = 4 },
		[AT_HOLM] = { "Holm", SCORE_COLS, .align = ALIGN_RIGHT },
		[AT_A12] = { "A12", SCORE_COLS, .align = ALIGN_RIGHT, .minor = 1 },
		[AT_FINDING] = { "", 13, .grows = true, .minor = 3 },
	};
	struct grid grid = { columns, COUNT_OF(columns), true, fill_strategy, table };
	struct pen last = pen_at(rect_inset(rect_take_bottom(&area, 1), 0, 1), 0);
	size_t count = table->rows[0].pair_count;

	panel_title(panel, STYLE_PLAIN, "All pairs: %s, known on %zu pair%s", measure_name(state),
		    count, plural(count));
	if (state->study.approximate) {
		struct pen pen = pen_at(rect_inset(rect_take_bottom(&area, 1), 0, 1), 0);

		pen_printf(&pen, STYLE_WARN, "%s " APPROXIMATE_REMARK ".",
			   state->study.approximate->name);
	}
	grid_draw(&grid, &state->strategy_rows, area, panel->is_focused);
	if (table->caution)
		pen_prose(&last, STYLE_WARN, table->caution, pen_room(&last));
}

struct list *study_strategy_list(struct app *app)
{
	return &state_of(app)->strategy_rows;
}

void study_choose_baseline(struct app *app)
{
	struct study_state *state = state_of(app);

	if (!state->table.rows)
		return;

	const struct strategy *chosen = state->table.rows[state->strategy_rows.cursor].strategy;

	state->baseline = chosen == state->baseline ? NULL : chosen;
	sum_up(state);
	app_say(app, "The baseline is %s.", state->baseline ? chosen->name : "the best strategy");
}

static const struct study_pair *pair_at(const struct study_state *state, size_t row)
{
	return &state->study.pairs.items[state->pair_order[row]];
}

static void fill_pair(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct study_state *state = data;
	const struct study_pair *pair = pair_at(state, row);
	size_t strategy = column - AT_SCORES;

	if (column == AT_PAIR) {
		buffer_printf(&cell->text, "%s..%s", pair->range.from.name, pair->range.to.name);
	} else if (column == AT_CHANGED || column == AT_DELETED) {
		buffer_printf(&cell->text, "%zu",
			      pair->unit_count[column == AT_CHANGED ? UNIT_CHANGED : UNIT_DELETED]);
	} else if ((column == AT_UNCHANGED && !pair->has_coverage) ||
		   (column == AT_FAULTS && !pair->knows_faults)) {
		buffer_puts(&cell->text, "?");
	} else if (column == AT_UNCHANGED) {
		buffer_printf(&cell->text, "%zu", pair->unchanged_count);
	} else if (pair->unscored) {
		buffer_puts(&cell->text, "-");
	} else if (column == AT_FAULTS) {
		buffer_printf(&cell->text, "%zu", pair->fault_count);
	} else {
		cell->style = style_of_series(strategy);
		put_number(cell, "", study_score(pair, strategy, state->table.measure));
	}
}

void study_draw_pairs(struct app *app, const struct panel *panel)
{
	static const char *const letters[MOST_STRATEGIES] = {
		"A", "B", "C", "D", "E", "F", "G", "H"
	};
	struct study_state *state = state_of(app);
	const struct study *study = &state->study;
	struct grid_column columns[AT_SCORES + MOST_STRATEGIES] = {
		[AT_PAIR] = { "pair", 4 },
		[AT_CHANGED] = { "changed", 7, .align = ALIGN_RIGHT, .minor = 2 },
		[AT_DELETED] = { "deleted", 7, .align = ALIGN_RIGHT, .minor = 3 },
		[AT_UNCHANGED] = { "unchanged", 9, .align = ALIGN_RIGHT, .minor = 4 },
		[AT_FAULTS] = { "faults", 6, .align = ALIGN_RIGHT, .minor = 1 },
	};
	struct grid grid = { columns, AT_SCORES + study->strategy_count, true, fill_pair, state };
	struct pen footer = panel_footer(panel);

	if (!study->pairs.count) {
		panel_title(panel, STYLE_PLAIN, "Pairs");
		return;
	}
	for (size_t i = 0; i < study->pairs.count; i++) {
		const struct range *range = &study->pairs.items[i].range;
		int cols = (int)(text_width(range->from.name) + 2 + text_width(range->to.name));

		columns[AT_PAIR].width = CLAMP(cols, columns[AT_PAIR].width, MOST_LABEL_COLS);
	}
	for (size_t i = 0; i < study->strategy_count; i++)
		columns[AT_SCORES + i] =
			(struct grid_column){ letters[i], SCORE_COLS, .align = ALIGN_RIGHT };
	panel_title(panel, STYLE_PLAIN, "Pairs: %zu scored, %zu not", study->scored_count,
		    study->pairs.count - study->scored_count);
	grid_draw(&grid, &state->pair_rows, panel->inside, panel->is_focused);
	if (pair_at(state, state->pair_rows.cursor)->unscored)
		pen_printf(&footer, STYLE_WARN, " Not scored, as %s ",
			   pair_at(state, state->pair_rows.cursor)->unscored);
}

struct list *study_pair_list(struct app *app)
{
	return &state_of(app)->pair_rows;
}

void study_pair_text(struct buffer *out, struct app *app, size_t row)
{
	const struct range *range = &pair_at(state_of(app), row)->range;

	buffer_printf(out, "%s..%s", range->from.name, range->to.name);
}

void study_open_pair(struct app *app)
{
	struct study_state *state = state_of(app);

	if (!state->pair_rows.count)
		return;
	app->versions.has_mark = false;
	app_set_range(app, &pair_at(state, state->pair_rows.cursor)->range);
	study_close(app);
}
