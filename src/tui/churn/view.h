/* What the files of the Churn view share. */
#ifndef SOONER_TUI_CHURN_VIEW_H
#define SOONER_TUI_CHURN_VIEW_H

#include "tui/app/app.h"

#include "sooner/changes.h"
#include "sooner/hotspots.h"

extern const struct view view_churn;

/* The list of changes (units.c). */

struct change_row {
	/* A heading stands above a file's units, and the cursor passes it. A remark has no units.
	 */
	enum { ROW_HEADING, ROW_UNIT, ROW_REMARK } kind;
	uint32_t unit; /* NO_INDEX unless ROW_UNIT */
	const char *path, *remark;
	double diversity; /* of a file, its units' highest; -1 for what was added */
	size_t tests, estimated_tests;
	bool is_known, is_missed; /* the count of tests is known; some edit has no test */
};

struct change_list_pane {
	VEC(struct change_row) rows;
	struct list list;
	size_t settled; /* the cursor before it moved */
	/* The selected unit, which is looked for again in each new pair. */
	char *path, *name;
	char *test; /* if set, only what this test covers is listed */
	bool is_test_estimated, is_flat;
};

/* The tests of the selected unit (tests.c). */

struct test_row {
	uint32_t test, mention; /* either or both; else NO_INDEX */
	uint32_t place;		/* in the leading ranking */
	uint32_t edits;		/* of the unit, that it reaches */
	size_t chain; /* if its reach is estimated, its cell of the references; else SIZE_MAX */
};

struct test_list_pane {
	VEC(struct test_row) rows;
	struct list list;
};

/* The selected unit, laid out in three forms (reading.c, diff_layout.c, source.c). */

enum diff_form { FORM_BESIDE, FORM_STACKED, FORM_TREES, FORM_COUNT };
enum { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

struct diff_row {
	uint32_t at[SIDE_COUNT]; /* a line, or a row of the tree from 1; 0 for none */
	uint32_t place;		 /* the row of the unit_view that it belongs to */
	bool differs;
	bool has_edits; /* the edits of its place are noted beside it */
};

struct diff_layout {
	VEC(struct diff_row) rows;
	struct list list;
};

struct reading {
	struct comparison *comparison;
	uint32_t unit;
	struct unit_view view;
	struct sparse_matrix edits; /* by place */
	struct diff_layout layouts[FORM_COUNT];
	int indent_cols; /* that all its lines have */
	/* The first column shown, unless the drawing is to seek the cursor's first mark. */
	int shift;
	bool seeks_mark;
	struct arena arena;
};

struct hot_pane {
	struct hot_spots spots;
	struct list list;
	uint64_t key; /* of the versions and settings asked for; 0 for none */
	const char *problem;
	struct arena arena;
	struct job *job;
};

struct churn_state {
	struct change_list_pane changes;
	struct test_list_pane tests;
	struct reading *reading; /* may show the previous unit until the new one loads */
	struct job *reading_job;
	struct hot_pane hot;
	bool is_reading, shows_trees, stacks, shows_hot_spots, shows_weights;
	bool came_from_hot_spots;
};

/* view.c */
struct churn_state *churn_state(struct app *app);
/* Brings the tests and the source up to date with the selection. */
void churn_follow(struct app *app);
/* Prose in the bottom border, short of the position in the list. */
void churn_footer(const struct panel *panel, const struct list *list, unsigned style,
		  const char *text);

/* units.c */
void changes_build(struct app *app);
void changes_release(struct change_list_pane *pane);
/* NULL if the list is empty. */
const struct change_row *changes_selected(struct app *app);
/* NO_INDEX if none is selected. */
uint32_t changes_unit(struct app *app);
/* These take effect at the next changes_build. */
void changes_want(struct app *app, const char *path, const char *name);
void changes_filter(struct app *app, const char *test);
void changes_moved(struct app *app);
void changes_next_missed(struct app *app);

/* list.c */
void changes_draw(struct app *app, const struct panel *unopened);
void changes_text(struct buffer *out, struct app *app, size_t index);
void reach_describe(struct buffer *out, enum reach reach, size_t tests);

/* tests.c */
void unit_tests_build(struct app *app);
/* NULL if the list is empty. */
const struct test_row *unit_tests_selected(struct app *app);
void unit_tests_draw(struct app *app, const struct panel *panel);
void unit_tests_text(struct buffer *out, struct app *app, size_t index);
void unit_tests_moved(struct app *app);
void unit_tests_open(struct app *app);

/* diff_layout.c. Safe on any thread. */
void reading_lay_out(struct reading *reading, const struct churn *churn);

/* reading.c */
void reading_refresh(struct app *app);
void reading_free(struct reading *reading);
enum diff_form reading_form(struct app *app);
struct list *reading_list(struct app *app);
void reading_text(struct buffer *out, struct app *app, size_t row);
void reading_moved(struct app *app);
void reading_shift(struct app *app, int steps);
void reading_step_edit(struct app *app, int step);
/* Opens the editor at the cursor's line. */
void reading_edit(struct app *app);

static inline const struct view_side *reading_side(const struct reading *reading, size_t side)
{
	return side == SIDE_OLD ? &reading->view.old : &reading->view.new;
}

/* source.c */
void reading_draw(struct app *app, const struct panel *panel);

/* line.c: one line of source, which may hold any bytes. */

struct source_line {
	const char *text; /* the whole file */
	uint32_t start, end;
	struct byte_spans marks; /* those that touch it */
};

struct source_line source_line_of(const struct view_side *side, uint32_t number);
bool source_lines_equal(struct source_line a, struct source_line b);
/* The column at which a byte of the line is shown. */
int source_line_column(struct source_line line, uint32_t byte);
/* -1 for a blank line. */
int source_line_indent(struct source_line line);
/* From a column on, with a sign at either edge beyond which there is more. */
void source_line_draw(struct pen *pen, struct source_line line, int from_col, unsigned mark_style);

/* hot.c */
void hot_refresh(struct app *app);
void hot_stop(struct app *app);
/* NULL if the list is empty. */
const struct hot_spot *hot_selected(struct app *app);
void hot_draw(struct app *app, const struct panel *panel);
void hot_text(struct buffer *out, struct app *app, size_t row);

#endif
