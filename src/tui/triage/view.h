/* What the files of the Triage view share. */
#ifndef SOONER_TUI_TRIAGE_VIEW_H
#define SOONER_TUI_TRIAGE_VIEW_H

#include "tui/app/app.h"

#include "sooner/export.h"

extern const struct view view_triage;

/* A ranking, and what is known of it whatever the budget. */
struct triage_plan {
	struct comparison *comparison; /* held; NULL if there is no plan */
	struct ranking ranking;
	struct candidates candidates;
	struct blind_spots blind;
	struct cover cover;
	double reached[BUDGET_STEPS],
		estimated[BUDGET_STEPS]; /* the share of the reachable changes */
	struct arena arena;
};

/* A row of the tests: the selected ones, then the dividing line, then the rest. */
struct triage_row {
	uint32_t test; /* NO_INDEX for the line */
	double elapsed;
};

struct blind_row {
	enum blind_kind kind;
	const struct blind_spot *spot; /* NULL for the heading of a kind */
};

struct triage_state {
	struct triage_plan plan;
	struct job *plan_job;

	struct backtest backtest;
	const char *backtest_problem;
	struct arena backtest_arena;
	struct job *backtest_job;
	const struct strategy *backtest_strategy;

	/* Made again for each budget. Without a plan only its budget is set. */
	struct triage triage;
	const struct triage_row *rows;
	const struct blind_row *blind_rows;
	struct arena arena;

	struct list tests, blind;
	struct range range; /* that the cursors were placed in */

	struct triage_run *run;	     /* the latest, or NULL */
	struct triage_run *proposal; /* what the user is being asked about */
	struct job *run_job;
	bool shows_run;
};

struct triage_state *triage_state(struct app *app);

/* Keeping the selection up to date (model.c). */

void triage_update(struct app *app, unsigned changes);
void triage_release(struct app *app);
void triage_select_at_cursor(struct app *app);
void triage_set_budget(struct app *app, struct budget budget);
/* Picks the budget once the past runs have been replayed. */
void triage_ask_confidence(struct app *app, double confidence);
/* Whether the selection is that of the pair and settings asked for. If not, says so. */
bool triage_is_settled(struct app *app);
/* The share of the suite's time at which the slider stands. */
double triage_budget_share(const struct triage *triage);

/* The panes (panes.c, budget.c and chart.c). */

void triage_draw_blind(struct app *app, const struct panel *unopened);
void triage_draw_tests(struct app *app, const struct panel *panel);
void triage_draw_budget(struct app *app, const struct panel *panel);
void triage_draw_chart(struct app *app, const struct panel *panel);
/* All the figures, in full sentences. */
void triage_open_figures(struct app *app);
void triage_export_chart(struct app *app);

/* Adds a rule for one test, or removes the rule if it is there (rules.c). */
void triage_toggle_rule(struct app *app, const char *name, bool pins);
/* The menu (export.c). */
void triage_open_exports(struct app *app);

/* Running the selection (run.c). */

void triage_run_ask(struct app *app);
void triage_run_stop(struct app *app);
bool triage_is_running(struct app *app);
void triage_run_draw(struct app *app, const struct panel *panel);
struct list *triage_run_list(struct app *app);
void triage_run_row_text(struct buffer *out, struct app *app, size_t row);
void triage_run_open(struct app *app);
void triage_run_free(struct triage_run *run);

#endif
