/* What the framework's files share among themselves. Views need only app.h. */
#ifndef SOONER_TUI_APP_FRAMEWORK_H
#define SOONER_TUI_APP_FRAMEWORK_H

#include "app.h"
#include "tui/widgets/terminal.h"

/* views.c */
struct view_slot *app_slot(struct app *app, const struct view *view);
void app_changed(struct app *app, unsigned changes);
void app_update_view(struct app *app);
/* frames has room for MOST_PANES. */
void app_layout(struct app *app, struct rect *frames);
void app_cycle_focus(struct app *app, int step);
/* The pop-up's if one is open, else the focused one. */
const struct pane *app_active_pane(const struct app *app);
/* That pane's list; NULL if it has none. */
struct list *app_active_list(struct app *app);
void app_move(struct app *app, long rows);

/* frame.c */
void frame_paint(struct app *app);

/* actions.c */
extern const struct action common_actions[];
extern const size_t common_action_count;

/* keys.c. A view of NULL stands for the common actions. */
struct action_set {
	const struct view *view;
	const struct action *actions;
	size_t count;
};

struct action_set actions_of(const struct view *view);
void keys_dispatch(struct app *app, const struct input *input);
int keys_check(const struct settings *settings, struct error *err);
void keys_of(struct buffer *out, const struct settings *settings, const struct view *view,
	     const struct action *action);

/* action_finder.c */
void action_finder_open(struct app *app);

/* help.c */
void help_open(struct app *app);
void glossary_open(struct app *app);

/* planting.c. planting_stop does nothing unless faults are being planted. */
void planting_ask(struct app *app);
void planting_stop(struct app *app);

/* popup.c and prompt.c */
const struct pane *popup_pane(const struct app *app);
void popup_draw(struct app *app, struct rect area);
/* True if a menu took the key. */
bool popup_key(struct app *app, const char *key);
void prompt_key(struct app *app, const char *key);
/* What has been typed; "" without a prompt. */
const char *prompt_text(const struct app *app);
void prompt_draw(const struct app *app, struct pen pen);
void prompt_close(struct app *app);
void search_start(struct app *app);
void search_repeat(struct app *app, int step);
bool search_matches(const char *pattern, const char *text);

/* session.c */
/* Reads a value of ui.strategies into room for MOST_STRATEGIES. */
int strategies_parse(const struct strategy **out, size_t *count, const char *names,
		     struct error *err);
struct text_list texts_copy(struct text_list list, struct arena *arena);
bool setting_differs(const struct setting *setting, const struct settings *a,
		     const struct settings *b);

/* pairs.c: the cache of loaded pairs. */
struct pair_cache *pairs_new(void);
void pairs_free(struct pair_cache *pairs);
void pairs_forget(struct app *app);
/* Equal for ranges and settings that load the same pair. */
uint64_t pair_key(const struct range *range, const struct settings *settings);
/* The pair of app->range as far as it is loaded, or NULL. Starts loading what is missing. */
struct pair *pairs_current(struct app *app);
void pairs_prepare_neighbours(struct app *app);

/* comparison.c */
struct comparison_updater *comparisons_new(void);
void comparisons_free(struct comparison_updater *comparisons);
/* Starts work on a new comparison if the one in place is out of date. pair may be NULL. */
void comparison_refresh(struct app *app, struct pair *pair);
void comparison_drop(struct app *app);

/* verdicts.c. While the verdicts are hidden, each says why it will not do, and returns true. */
bool app_refuses_verdicts(struct app *app, const char *what);
bool app_refuses_pair(struct app *app);

/* versions.c */
void versions_reset(struct app *app);
void versions_refresh(struct app *app);
void versions_prepare_churn(struct app *app);
void versions_release(struct version_picker *versions);
/* Puts the cursor on app->range. */
void versions_locate(struct app *app);
/* Takes the pair at the cursor. */
void versions_choose(struct app *app);
void versions_step(struct app *app, int step);
/* The pair that choosing a row gives. False if there is none. */
bool versions_range_at(struct range *out, const struct version_picker *versions, size_t row);
#define CHURN_UNKNOWN (NO_INDEX - 1)
/* The units changed since the row before; NO_INDEX until tried, CHURN_UNKNOWN if that failed. */
uint32_t versions_churn(const struct app *app, size_t row);

#endif
