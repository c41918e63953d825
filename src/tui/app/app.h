/*
 * What a view is made of, and what it may use. See also widgets.h, draw.h, worker.h and
 * comparison.h, and terminal.h for lending the terminal to another program.
 *
 * A view is one struct view, a row of view_table. It gives
 *  - its panes, and a layout that places them. Frames, focus, zoom, scrolling, search, the mouse,
 *    the position in each list and the glossary key then work with no more code;
 *  - its actions, which feed dispatch, the hint bar, the help screen and the setting ui.bind;
 *  - an update function, which hears what changed and starts jobs for anything slow.
 *
 * Each turn of the main loop (explore.c) handles all waiting keys and delivers finished jobs, then
 * starts the work that the new state calls for, updates the view and paints. So an action only
 * changes state, and drawing only reads it. A view keeps showing its old result until the new one
 * arrives. Painting waits a few milliseconds for young jobs, so quick work shows in one frame.
 *
 * The keys of every view are in actions.c. A view's own keys win over them. Before giving an action
 * a key, see what 'sooner keys' lists for it: a key should mean the same in every view that has it.
 */
#ifndef SOONER_TUI_APP_APP_H
#define SOONER_TUI_APP_APP_H

#include "comparison.h"
#include "tui/widgets/widgets.h"
#include "worker.h"

#include "sooner/lesson.h"

struct action {
	const char *name; /* unique among all views, and kept for ever: users bind keys to it */
	const char *keys; /* by default, parted by spaces; see struct input for their names */
	const char *help;
	const char *hint; /* a word for the hint bar; only for an action that some hints name */
	void (*run)(struct app *app);
	bool in_popups;	     /* also works while a menu or pop-up is open */
	bool tells_verdicts; /* by other means than the pair, and so waits while they are hidden */
	/* Optional. How a lesson reads, and sets without a prompt, the value that it changes. */
	void (*get)(struct buffer *out, struct app *app);
	void (*set)(struct app *app, const char *value);
};

/* Only name and draw are required. */
struct pane {
	const char *name;
	const char *hints; /* actions for the hint bar, parted by spaces; "a,b" share a's word */
	const char *terms; /* the entries of share/glossary that explain it, parted by commas */
	/* Fills panel->inside, and gives a panel_title. */
	void (*draw)(struct app *app, const struct panel *panel);
	bool frames_itself; /* draw then gets an unopened panel, and gives its own position */
	bool is_passive;    /* it only shows something: Tab and the mouse pass it by */

	struct list *(*list)(struct app *app);				   /* what j and k move */
	void (*row_text)(struct buffer *out, struct app *app, size_t row); /* what / searches */
	void (*moved)(struct app *app);		    /* after the user moved the list's cursor */
	void (*open)(struct app *app);		    /* Enter */
	void (*adjust)(struct app *app, int steps); /* h and l */
	/* A click, before its row is taken. True if it selected something, and so opens nothing. */
	bool (*point)(struct app *app, struct rect frame, int x);
};

/* What a view's update is told. Changes made while it is off the screen are saved up for it. */
enum {
	CHANGED_SHOWN = 1,	/* it has come on the screen */
	CHANGED_PAIR = 2,	/* app->comparison holds another pair, or is NULL */
	CHANGED_COMPARISON = 4, /* any new app->comparison: pointers into the old one are void */
	CHANGED_SETTINGS = 8,	/* app->settings; the comparison follows a little later */
	CHANGED_DATA = 16,	/* the workspace was opened or reloaded: load again what you keep */
	CHANGED_JUMP = 32,	/* app_jump led here: show app->test or app->unit */
	CHANGED_VERSIONS = 64,	/* app->versions.timeline */
	CHANGED_LEAD = 128,	/* the user brought another strategy to the front */
};

enum { MOST_PANES = 8 };

/* In the order of their digit keys. */
enum view_id { VIEW_COMPARE, VIEW_CHURN, VIEW_TRIAGE, VIEW_HISTORY, VIEW_LEARN, VIEW_COUNT };

struct view {
	const char *name, *title;
	const struct pane *panes; /* in the order of Tab */
	size_t pane_count, first_focus;
	const struct action *actions;
	size_t action_count;
	bool works_without_repo;
	bool tells_verdicts; /* as for an action */
	size_t state_size;   /* of what app_state returns, which starts zeroed */

	/*
	 * Sets one frame for each pane. A pane whose frame is left empty is hidden, and Tab skips
	 * it.
	 */
	void (*layout)(struct app *app, struct rect area, struct rect *frames);
	/* The rest are optional. changes is never 0, and the workspace is open by then. */
	void (*update)(struct app *app, unsigned changes);
	/* Another view takes the screen: the place to stop work that would delay it. */
	void (*leave)(struct app *app);
	/* For Esc and q: leaves an inner screen or mode. False if there is none. */
	bool (*back)(struct app *app);
	/* For Esc, once there is nothing to leave: stops slow work. False if there is none. */
	bool (*stop)(struct app *app);
	/* Replace the pair in the top row, and the coverage in the status line. */
	void (*header)(struct app *app, struct pen *pen);
	void (*status)(struct app *app, struct pen *pen);
	/* Frees what the state holds. All jobs have ended. */
	void (*release)(struct app *app);
};

/* By enum view_id. tui/view_table.c fills it, so that no code here depends on a view. */
extern const struct view *const view_table[VIEW_COUNT];

/*
 * How a lesson runs on top of whichever view is shown. Set app->lesson_hooks to start one, and set
 * it to NULL to end it.
 */
struct lesson_hooks {
	int (*rows)(struct app *app, int width); /* to reserve above the status line */
	void (*draw)(struct app *app, struct rect area);
	/* Sees each key first, unless a prompt is open. True takes the key. */
	bool (*key)(struct app *app, const char *key);
	/* Sees Esc and q before they close anything. True takes the key. */
	bool (*back)(struct app *app);
	/* Optional. After each key, and before each frame: the place to notice what was done. */
	void (*watch)(struct app *app);
};

/* The version list, which versions.c keeps. */
struct version_picker {
	struct timeline timeline;
	struct list list; /* its cursor is on the newer side of the pair, or near it */
	bool has_mark;	  /* if so, one side of the pair stays at mark */
	struct version mark;
	struct arena arena;
	size_t limit;
	int kind_asked;		/* enum version_kind */
	struct index_map churn; /* units changed, by pair_key */
	struct job *job, *churn_job;
};

struct app {
	/* Views read these, and change them only through the functions below. */
	struct settings settings;
	const char *name; /* of the project */
	const char *top;  /* of the work tree; NULL if there is none */
	bool has_repo, has_range;
	struct range range; /* the pair asked for; the comparison's may still be the one before */
	struct comparison *comparison; /* NULL until a pair is loaded, and after a failure */
	const char *problem;	       /* why there is no comparison; NULL while it is on its way */
	const struct strategy *strategies[MOST_STRATEGIES]; /* those switched on; at least one */
	size_t strategy_count;
	char *test;    /* the name of the selected test, or NULL */
	uint32_t unit; /* of the comparison's churn, given to the last app_jump; or NO_INDEX */
	const struct view *view;
	bool hides_verdicts;
	const char *last_action; /* its name; "" after a key that has none */
	struct version_picker versions;
	struct worker *worker;
	struct workspace_options options;
	const struct lesson_request
		*lesson_request; /* the lessons that the command line named, or NULL */

	/* Views may also write these. */
	size_t lead;	       /* the strategy in front, an index into strategies */
	enum curve_kind curve; /* the one asked for; see comparison.curve */
	bool by_time;	       /* curves and their scores go by time, not by tests */
	const struct lesson_hooks *lesson_hooks;
	const char *pointed_pane; /* the name of a pane to highlight, or NULL */
	struct arena arena;	  /* lives as long as the explorer */

	/* The framework's own. */
	struct view_slot {
		void *state;
		unsigned changes;
		size_t focus;
		bool is_zoomed;
		unsigned hidden_panes; /* a bit for each that a lesson has not brought in */
	} slots[VIEW_COUNT];
	const struct view *came_from;
	struct rect body, tabs[VIEW_COUNT];
	struct pair_cache *pairs;
	struct comparison_updater *comparisons;
	struct sliders kernel;			  /* see kernel_pane.h */
	const struct strategy_switches *switches; /* of the last strategy menu */
	struct popup *popup;
	struct prompt *prompt;
	char *search, *message;
	bool message_is_error, is_open, is_quitting, has_failed;
	struct error failure;
	double wake_at;
	struct job *open_job, *range_job, *save_job, *planting_job;
	bool is_planting;		      /* planting_job is past its question */
	struct workspace *planting_workspace; /* while the question is open */
};

/* Views and panes (views.c). */

void *app_state(struct app *app, const struct view *view);
/* Both give NULL if there is none of that name. */
const struct view *view_find(const char *name);
const struct pane *view_pane(const struct view *view, const char *name);
void app_show(struct app *app, const struct view *view);
/* Shows a view with a test (or NULL) or a unit (or NO_INDEX) selected. q comes back. */
void app_jump(struct app *app, const struct view *to, const char *test, uint32_t unit);
/* The focused pane of the view on the screen. */
const struct pane *app_focused(const struct app *app);
/* Also ends the zoom on another pane. False if the view has no pane of that name. */
bool app_focus(struct app *app, const char *pane_name);
void app_select_test(struct app *app, const char *name);
/* Whether the project is a database of matrices, which has one pair and no versions. */
bool app_has_matrices(const struct app *app);
/* The result of the strategy in front; NULL without a comparison. */
const struct strategy_result *app_lead(const struct app *app);
/* The selected test in the comparison's suite, or NO_INDEX. */
uint32_t app_test(const struct app *app);

/* Shows a message in the status line until the next key. */
void app_say(struct app *app, const char *fmt, ...) PRINTF_LIKE(2, 3);
void app_complain(struct app *app, const struct error *err);
/* Asks for a repaint at that time, by clock_seconds. Each repaint clears the request. */
void app_wake_at(struct app *app, double time);
/* If there is no comparison or no test, draws the reason in the area and returns true. */
bool app_draw_missing(const struct app *app, struct rect area);

/* The project, the pair and the settings (session.c). */

/* Moves to another project, such as the demo, and takes its settings. Copies its arguments. */
void app_open(struct app *app, const struct workspace_options *options, const char *range);
/* Reads the repository and database again, as after a test run. Settings and the pair stay. */
void app_reload(struct app *app);
void app_set_range(struct app *app, const struct range *range);
/* Takes a range as the command line does. A mistake goes to the status line. */
void app_ask_range(struct app *app, const char *text);
/* Any setting; ui.strategies switches strategies. A mistake goes to the status line. */
bool app_set(struct app *app, const char *key, const char *value);
void app_nudge(struct app *app, const struct setting *setting, int steps);
/* If tests are running or faults are being planted, says how to stop that and returns true. */
bool app_remind_executing(struct app *app);
/* Writes the settings that were changed to .sooner. */
void app_save_settings(struct app *app);
/* Opens the editor on a path of the repository. */
void app_edit(struct app *app, const char *path, uint32_t line);
/*
 * Asks for comparison->own, a learner's order: the named tests, then the rest in the suite's order.
 * A NULL label removes it.
 */
void app_set_own_order(struct app *app, const char *label, struct text_list tests);
/* For the exercise: no view may show which tests fail or find planted faults (verdicts.c). */
void app_hide_verdicts(struct app *app, bool hides);

/* Actions (keys.c). */

/* Switches to the action's view first. False if there is none of that name. */
bool app_run(struct app *app, const char *action_name);
/* The action's get and set, which it must have. Its view need not be on the screen. */
void app_action_get(struct buffer *out, struct app *app, const char *action_name);
void app_action_set(struct app *app, const char *action_name, const char *value);
/* The first key of an action, for texts that mention it; "" if it has none. */
struct short_text app_key(const struct app *app, const char *action_name);
/* The same, on any thread. */
struct short_text settings_key(const struct settings *settings, const char *action_name);
bool app_has_action(const char *action_name);
/* Whether the key runs that action in the action's own view. */
bool app_is_key(const struct app *app, const char *action_name, const char *key);
/*
 * Writes hints, named as in struct pane, as far as whole ones fit. Returns the columns that all of
 * them need; pen may be NULL.
 */
int app_draw_hints(const struct app *app, struct pen *pen, const char *hints);

/* Pop-ups, menus (popup.c) and prompts (prompt.c). Opening one closes the one before. */

/* Opens a pop-up of scrolling text. popup_heading, popup_text and popup_item add to it. */
void popup_open(struct app *app, const char *title);
void popup_heading(struct app *app, const char *text);
void popup_text(struct app *app, const char *fmt, ...) PRINTF_LIKE(2, 3);
void popup_item(struct app *app, const char *term, const char *fmt, ...) PRINTF_LIKE(3, 4);
void popup_close(struct app *app);

struct menu {
	const char *title;
	struct grid grid; /* its columns and data must outlive the menu */
	size_t count, cursor;
	int width;
	bool stays_open;      /* for switches, which Space turns too */
	bool is_above_prompt; /* not in the middle of the screen */
	void (*choose)(struct app *app, size_t row);
	/* Optional: rows that the cursor passes by. The last row is none, and no two are
	 * neighbours. */
	bool (*is_heading)(const void *data, size_t row);
};

void menu_open(struct app *app, const struct menu *menu);

/* Some strategies that a view has switched on, each in a place that gives its letter and colour. */
struct strategy_switches {
	const char *title;
	/* MOST_STRATEGIES if it is off. */
	size_t (*place_of)(struct app *app, const struct strategy *strategy);
	void (*toggle)(struct app *app, const struct strategy *strategy);
	/* Optional: what it lacks, such as "needs coverage", or NULL. */
	const char *(*lacks)(struct app *app, const struct strategy *strategy);
	unsigned unmet_needs; /* strategies with any of these needs are not listed */
};

void strategy_menu_show(struct app *app, const struct strategy_switches *switches);
/* The same for app->strategies. */
void strategy_menu_open(struct app *app);
/* The numbers of a test of the comparison's suite, and why it stands where it does. */
void test_details_open(struct app *app, uint32_t test);

struct prompt_ops {
	const char *label;
	void (*accept)(struct app *app, const char *text);
	/* Optional: after each edit, and on Esc. */
	void (*change)(struct app *app, const char *text);
	void (*cancel)(struct app *app);
	bool picks_row; /* Up and Down move in the open menu */
};

void prompt_open(struct app *app, const struct prompt_ops *ops, const char *text);

#endif
