/* What the files of the Learn view share. */
#ifndef SOONER_TUI_LEARN_VIEW_H
#define SOONER_TUI_LEARN_VIEW_H

#include "tui/app/app.h"

#include "sooner/answers.h"
#include "sooner/steps.h"

extern const struct view view_learn;

enum learn_mode { MODE_CONTENTS, MODE_EXERCISE, MODE_STEPS };

enum lesson_phase {
	PHASE_NONE,
	PHASE_MAKING,  /* making the demo */
	PHASE_OPENING, /* the project, which may be the demo */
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
	/* The page filled in again for the learner's order; its page_count is 0 until then. */
	struct lesson_plan scored;
	struct arena scored_arena;
	unsigned scored_edition; /* of the picks; see struct exercise */
	struct job *job;
	const char *demo_folder; /* NULL if the lesson stays in the learner's project */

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
	struct list list;  /* of the suite, in its own order */
	struct pair *pair; /* held, so that keys work while the comparison is being made again */
	VEC(char *) picks;
	unsigned edition;	/* goes up with each change of the picks */
	struct attempt_key key; /* where the picks are filed; its place is NULL if nowhere */
	bool is_scored;		/* the order is complete, and its verdicts show */
	bool is_practice;	/* an earlier order has been scored, and is the one that counts */
	bool runs_picks;	/* a lesson asked for a search: each pick shows its verdict */
	enum curve_kind old_curve; /* to go back to */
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

/* The learner's answers file, and its content. */
struct learner_record {
	const char *path; /* NULL if there is no place for one */
	struct answer_sheet sheet;
	const char *problem; /* why the sheet is only in memory */
	bool is_unreadable;  /* and so must not be replaced */
};

struct learn_state {
	enum learn_mode mode;
	struct lesson_list lessons;
	const char *problem; /* why there are no lessons */
	bool has_started;
	struct learner_record record;
	struct list contents;
	struct lesson_run run;
	struct exercise exercise;
	struct stepper stepper;
};

/* view.c */

struct learn_state *learn_state(struct app *app);
/* The first leaves the view on the screen as it is. */
void learn_set_mode(struct app *app, enum learn_mode mode);
void learn_show(struct app *app, enum learn_mode mode);

/* record.c */
void record_open(struct app *app);
/* The attempt, made if need be, as the file has it now. Change it, and then call record_save. */
struct attempt *record_attempt(struct app *app, const struct attempt_key *key);
void record_save(struct app *app);
/* Of the lesson that is under way. The first also brings back the order that goes with the page. */
void record_page(struct app *app);
void record_answer(struct app *app, const struct lesson_page *page, int choice);
void record_finish(struct app *app);
/* The index of the page that an earlier sitting left off at. */
size_t record_page_to_resume(struct app *app);
/* Asks for the student's name, and writes a copy of the file to hand in. */
void record_export(struct app *app);

/* lesson.c */
/* False while a menu is open, which needs Space for itself. */
bool lesson_takes_keys(const struct app *app);
void lesson_start(struct app *app, size_t number, bool on_demo);
/* The page as it is to be shown; NULL while the learner's order is being worked into it. */
const struct lesson_page *lesson_shown_page(struct app *app);
void lesson_next(struct app *app);
void lesson_previous(struct app *app);

/* lesson_box.c */
int lesson_rows(struct app *app, int width);
void lesson_draw(struct app *app, struct rect area);

/* lesson_controls.c */
struct lesson_control {
	const char *name;
	/* Its value until a lesson sets it. NULL for one that holds for a single page. */
	const char *initial;
	int (*check)(const char *value, struct error *err); /* optional */
	void (*get)(struct buffer *out, struct app *app);
	void (*set)(struct app *app, const char *value);
	const char *action; /* whose get and set stand in for those that are NULL */
};

enum { CONTROL_VIEW, CONTROL_PAIR, CONTROL_FRONT };

extern const struct lesson_control control_table[];
extern const size_t control_count;

void control_get(struct buffer *out, struct app *app, const struct lesson_control *control);
void control_set(struct app *app, const struct lesson_control *control, const char *value);
/* The view that a value of that control shows, or NULL. */
const struct view *control_view(const char *name);

/* lesson_directions.c: a lesson's set, do, point, panes and until lines. */
/* lesson_fill with the keys in force, then a check of what the lesson names. On any thread. */
int lesson_fill_checked(struct lesson_plan *out, const struct lesson_plan *plan,
			struct lesson_stage stage, const struct settings *settings,
			struct arena *arena, struct error *err);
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

/* exercise_panes.c */
void exercise_draw_task(struct app *app, const struct panel *panel);
void exercise_draw_tests(struct app *app, const struct panel *panel);
void exercise_draw_chart(struct app *app, const struct panel *panel);

/* exercise.c */
void exercise_open(struct app *app);
void exercise_close(struct app *app);
void exercise_update(struct app *app, unsigned changes);
/* Takes the picks that are filed under the key, unless it has them. NULL puts all away. */
void exercise_recall(struct app *app, const struct attempt_key *key);
/* The pair with its verdicts, which only the exercise may see; NULL until it is loaded. */
struct pair *exercise_pair(struct app *app);
struct text_list exercise_picks(const struct exercise *exercise);
/* NO_INDEX if the test is not among the picks. */
size_t exercise_place_of(const struct exercise *exercise, const char *name);
void exercise_next_goal(struct app *app);
void exercise_clear(struct app *app);
/* Ends the picking, and shows the verdicts. The first asks before it makes an order final. */
void exercise_ask_score(struct app *app);
void exercise_score(struct app *app);
void exercise_export(struct app *app);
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
