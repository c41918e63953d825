/* Compare's table over all pairs. Its two panes fill the view while it is shown. */
#ifndef SOONER_TUI_COMPARE_STUDY_H
#define SOONER_TUI_COMPARE_STUDY_H

#include "tui/app/app.h"

#include "sooner/study.h"

struct study_state {
	struct study study; /* without strategies until a job has brought one */
	struct study_table table;
	struct arena table_arena;
	struct settings settings; /* that the study, or the job for it, was asked with */
	bool is_shown, is_current, has_measure;
	size_t measure;			 /* among those that h and l step through */
	const struct strategy *baseline; /* NULL for the best */
	struct list strategy_rows, pair_rows;
	uint32_t *pair_order; /* the scored pairs, then the others */
	struct job *job;
};

void study_toggle(struct app *app);
void study_update(struct app *app, unsigned changes);
void study_close(struct app *app);
void study_state_release(struct app *app);
void study_layout(struct app *app, struct rect area, struct rect *strategies, struct rect *pairs);
void study_step_measure(struct app *app, int steps);

void study_draw_strategies(struct app *app, const struct panel *panel);
struct list *study_strategy_list(struct app *app);
void study_choose_baseline(struct app *app);

void study_draw_pairs(struct app *app, const struct panel *panel);
struct list *study_pair_list(struct app *app);
void study_pair_text(struct buffer *out, struct app *app, size_t row);
void study_open_pair(struct app *app);

#endif
