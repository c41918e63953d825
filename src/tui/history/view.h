/* What the files of the History view share. */
#ifndef SOONER_TUI_HISTORY_VIEW_H
#define SOONER_TUI_HISTORY_VIEW_H

#include "tui/app/app.h"

#include "sooner/ranking.h"

extern const struct view view_history;

struct cycle_total {
	size_t runs, failures;
	double seconds; /* of the runs that were timed */
};

/* The CI cycles from the database. Immutable, and freed once the view and its jobs release it. */
struct stored_cycles {
	struct history history;
	const struct test_record *records;
	const struct test_history *test_histories;
	const struct cycle_total *totals;
	size_t entry_count, failing_count, untimed_runs;
	double mean_runs, mean_seconds; /* of a cycle */
	bool may_have_changes;
	size_t holders;
	struct arena arena;
};

/* A strategy that is switched on. It keeps its place, and so its letter and colour. */
struct replayed_strategy {
	const struct strategy *strategy;  /* NULL in a free place */
	uint64_t wanted, replayed;	  /* hashes of what a replay depends on */
	const struct replay_score *score; /* perhaps out of date; NULL before the first */
	const char *problem;		  /* why the replay failed */
	struct replay_lead behind;	  /* how far the best is ahead */
	bool is_judged, is_best;
	bool is_slow;  /* it has no score, since its replay would take long and was not asked for */
	bool is_asked; /* it is replayed however long that takes */
	struct arena arena;
};

enum test_sort { SORT_FAILURES, SORT_FLIPS, SORT_LAST_FAILURE, SORT_TIME, SORT_NAME, SORT_COUNT };

struct history_view {
	struct stored_cycles *past; /* NULL unless there are cycles */
	const char *problem;
	struct job *load_job, *replay_job, *league_job;
	/* The second replay, with the cycles' changes, of all the strategies that can use them. */
	struct {
		struct job *job;
		uint64_t wanted, replayed; /* hashes of what it depends on; 0 for nothing */
		size_t found_count, estimated_count;
		struct arena arena; /* has the scores of those strategies, once replayed */
	} changes;

	struct replayed_strategy strategies[MOST_STRATEGIES], *chosen, *replaying;
	struct replayed_strategy *standings[MOST_STRATEGIES]; /* best first */
	struct list league;
	struct budget budget;
	bool is_stopped;		 /* by the user: no replay starts until one is asked for */
	bool leaves_out;		 /* a budget or a selection is in force */
	const struct strategy **offered; /* those that need no coverage */
	size_t offered_count;
	size_t measure; /* see history_measure */
	bool has_own_measure, is_smoothed, shows_difference;

	const struct setting **settings; /* the sliders below the budget's */
	struct list sliders;

	struct list cycles; /* its cursor is the selected cycle of all panes */
	size_t first_column;
	struct rect columns, plot; /* where the grid and the chart have them */

	enum test_sort sort;
	uint32_t *sorted_tests;
	struct list tests;
	bool has_jumped; /* app->test is to be shown once the cycles are read */
	const struct cofailing_test *cofailing_tests;
	struct list cofailure_list;
	struct arena cofailure_arena;

	struct list order_rows;
	struct rect order_areas[MOST_STRATEGIES];
	const char *orders_came_from; /* a pane's name */
};

/* view.c */
struct history_view *history_state(struct app *app);
void history_select_cycle(struct app *app, long cycle);
/* Shows the test that a jump from another view came for. */
void history_show_jump_target(struct app *app);
/* Selects the first cycle that way with a failure. False if there is none. */
bool history_seek_failing(struct app *app, long from, int step);

/* summary.c */
void history_draw_header(struct app *app, struct pen *pen);
void history_draw_status(struct app *app, struct pen *pen);

/* jobs.c */
void history_load(struct app *app);
/* Starts the replays that the state calls for, stops the others, and sorts the league. */
void history_refresh(struct app *app);
void history_judge(struct app *app);
/* Both are false if there is no replay to stop, or none that waits for the user. */
bool history_stop(struct app *app);
bool history_go_on(struct app *app);
void history_release(struct app *app);
void stored_cycles_let_go(struct stored_cycles *past);
void replayed_strategy_clear(struct replayed_strategy *entry);
bool replayed_strategy_is_stale(const struct replayed_strategy *entry);

/* changes.c: a part of history_refresh. It starts a job only if may_start. */
void history_refresh_changes(struct app *app, bool may_start);

/* league.c */
struct measure_name {
	enum replay_measure measure;
	const char *title;
};

const struct measure_name *history_measure(const struct history_view *state);
struct short_text history_share_text(double share);
struct short_text history_score_text(enum replay_measure measure, double value);
char history_letter(const struct history_view *state, const struct replayed_strategy *entry);
unsigned history_style(const struct history_view *state, const struct replayed_strategy *entry);
/* Why a strategy is not being replayed, and how to ask for it. False if it does not wait. */
bool history_explain_wait(struct buffer *out, struct app *app,
			  const struct replayed_strategy *entry);
void history_next_measure(struct app *app);
void history_default_strategies(struct history_view *state);
void history_choose(struct app *app, struct replayed_strategy *entry);
void history_step_strategy(struct app *app, int steps);
void history_open_strategies(struct app *app);
void history_draw_league(struct app *app, const struct panel *panel);

/* chart.c */
void history_draw_chart(struct app *app, const struct panel *unopened);
void history_export_chart(struct app *app);

/* sliders.c */
void history_list_sliders(struct app *app);
void history_draw_sliders(struct app *app, const struct panel *unopened);
void history_slider_text(struct buffer *out, struct app *app, size_t row);
void history_describe_slider(struct app *app);
void history_move_slider(struct app *app, int steps);
void history_ask_slider(struct app *app);
void history_reset_sliders(struct app *app);
void history_move_budget(struct app *app, int steps);
void history_take_budget(struct app *app, const char *text);
void history_ask_budget(struct app *app);

/* grid.c */
struct outcome_mark {
	const char *text;
	unsigned style;
};

/* The mark for the test's most serious outcome in the cycles from first up to end. */
struct outcome_mark history_mark(const struct test_history *test_history, size_t first, size_t end);
void history_sort_tests(struct history_view *state);
void history_next_sort(struct app *app);
uint32_t history_test(const struct history_view *state);
void history_find_cofailing_tests(struct history_view *state);
void history_take_test(struct app *app);
/* False if the history has no test of that name. */
bool history_show_test(struct app *app, const char *name);
void history_next_failure_of_test(struct app *app);
void history_draw_grid(struct app *app, const struct panel *panel);

/* record.c */
void history_draw_record(struct app *app, const struct panel *panel);

/* orders.c */
/* The test that the chosen strategy has in that row, or NULL. */
const struct test_run *history_run_at(const struct history_view *state, size_t row);
void history_next_failure_in_order(struct app *app);
void history_draw_orders(struct app *app, const struct panel *panel);

#endif
