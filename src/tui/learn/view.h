/* What the files of the Learn view share. */
#ifndef SOONER_TUI_LEARN_VIEW_H
#define SOONER_TUI_LEARN_VIEW_H

#include "tui/app/app.h"

#include "sooner/steps.h"

extern const struct view view_learn;

enum learn_mode { MODE_CONTENTS, MODE_EXERCISE, MODE_STEPS };

enum lesson_phase {
	PHASE_NONE,
	PHASE_MAKING,  /* making the demo */
	PHASE_OPENING, /* the demo */
	PHASE_FILLING, /* filling in the placeholders */
	PHASE_PLAYING,
	PHASE_RETURNING, /* to the learner's own project */
};

enum page_outcome { OUTCOME_OPEN, OUTCOME_RIGHT, OUTCOME_WRONG, OUTCOME_DONE, OUTCOME_SKIPPED };

/* The lesson that is under way. */
struct lesson_run {
	enum lesson_phase phase;
	size_t number; /* its index in learn_state's lessons */
	struct lesson_plan plan;
	struct arena arena; /* of the filled plan */
	size_t page;
	enum page_outcome outcome;
	/* Whether the page's lines above its task have been carried out, and those below it. */
	bool is_set_up, is_concluded;
	struct job *job;
	const char *demo_folder;

	/* What the explorer showed before, and shows again afterwards. */
	struct lesson_home {
		struct workspace_options options;
		struct settings settings;
		struct range range;
		bool has_range, was_left;
		const char *test;
		const char **values; /* by control; NULL for those that are not put back */
		size_t focus[VIEW_COUNT];
	} home;
};

struct exercise {
	struct list list; /* of the suite, in its own order */
	VEC(char *) picks;
};

struct stepper {
	struct list list; /* its cursor is the position that is being filled */
	const struct strategy *strategy;
	struct range range;
	/* The step on the screen, and the comparison that it is of. */
	struct step step;
	struct comparison *comparison;
	const struct strategy_result *result;
	struct arena arena;
	struct job *job;
};

struct learn_state {
	enum learn_mode mode;
	struct lesson_list lessons;
	const char *problem; /* why there are no lessons */
	bool *is_finished;   /* by lesson; NULL until the lessons are read */
	struct list contents;
	struct lesson_run run;
	struct exercise exercise;
	struct stepper stepper;
};

/* view.c */

struct learn_state *learn_state(struct app *app);
void learn_show(struct app *app, enum learn_mode mode);

/* lesson.c */
/* False while a menu is open, which needs Space for itself. */
bool lesson_takes_keys(const struct app *app);
void lesson_start(struct app *app, size_t number);
void lesson_next(struct app *app);
void lesson_previous(struct app *app);

/* lesson_box.c */
int lesson_rows(struct app *app, int width);
void lesson_draw(struct app *app, struct rect area);
/* NULL past the last of a page's answers. */
const struct lesson_line *lesson_choice(const struct lesson_page *page, size_t index);
/* Its ask or try line, or NULL. */
const struct lesson_line *lesson_task(const struct lesson_page *page);

/* lesson_controls.c */
struct lesson_control {
	const char *name;
	/* Its value until a lesson sets it. NULL for one that holds for a single page. */
	const char *initial;
	int (*check)(const char *value, struct error *err); /* optional */
	void (*get)(struct buffer *out, struct app *app);
	void (*set)(struct app *app, const char *value);
};

enum { CONTROL_VIEW, CONTROL_PAIR, CONTROL_FRONT };

extern const struct lesson_control control_table[];
extern const size_t control_count;

/* The view that a value of that control shows, or NULL. */
const struct view *control_view(const char *name);

/* lesson_directions.c: a lesson's set, do, point and until lines. */
/* lesson_fill with the keys in force, then a check of what the lesson names. On any thread. */
int lesson_fill_checked(struct lesson_plan *out, const struct lesson_plan *plan,
			struct workspace *workspace, const struct settings *settings,
			struct arena *arena, struct progress *progress, struct error *err);
/* Closes whatever a page or the learner has opened. */
void page_close_all(struct app *app);
/* Asks for the view, pair and settings that the page and those before it give. */
void page_begin_setup(struct app *app, const struct lesson_plan *plan,
		      const struct lesson_page *page);
/* Carries out the rest of the page, if its pair is there by now. */
bool page_finish_setup(struct app *app, const struct lesson_page *page);
bool page_task_is_done(struct app *app, const struct lesson_page *page);
/* Carries out what stands below the task, and the task itself if the learner left it. */
void page_conclude(struct app *app, const struct lesson_page *page, bool was_skipped);
/* Puts other settings in force. */
void lesson_apply_settings(struct app *app, const struct settings *settings);

/* exercise.c */
void exercise_update(struct app *app, unsigned changes);
void exercise_draw_task(struct app *app, const struct panel *panel);
void exercise_draw_tests(struct app *app, const struct panel *panel);
void exercise_draw_chart(struct app *app, const struct panel *panel);
/* Picks the test under the cursor, or puts it back. */
void exercise_toggle(struct app *app);
/* Replaces the picks by the first so many of the strategy in front. */
void exercise_follow(struct app *app, size_t count);
/* How many of the picks fail. */
size_t exercise_found(struct app *app);
/* Picks failing tests until there are so many. */
void exercise_find(struct app *app, size_t count);
void exercise_release(struct exercise *exercise);

/* steps.c */
void steps_update(struct app *app);
/* Starts working out the step at the cursor. */
void steps_refresh(struct app *app);
void steps_draw_formula(struct app *app, const struct panel *panel);
void steps_draw_picked(struct app *app, const struct panel *unopened);
void steps_draw_waiting(struct app *app, const struct panel *panel);
void steps_release(struct stepper *stepper);

#endif
