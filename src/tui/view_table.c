/* The table of views, and what the commands can ask of them without a terminal. */
#include "config.h"

#include "tui/app/framework.h"
#include "tui/churn/view.h"
#include "tui/compare/view.h"
#include "tui/history/view.h"
#include "tui/learn/view.h"
#include "tui/triage/view.h"

#include "sooner/tui.h"

#include <stdlib.h>

const struct view *const view_table[VIEW_COUNT] = {
	[VIEW_COMPARE] = &view_compare, [VIEW_CHURN] = &view_churn, [VIEW_TRIAGE] = &view_triage,
	[VIEW_HISTORY] = &view_history, [VIEW_LEARN] = &view_learn,
};

int tui_actions(struct tui_action_list *out, const struct settings *settings, struct arena *arena,
		struct error *err)
{
	VEC(struct tui_action) all = { 0 };

	if (keys_check(settings, err) < 0)
		return -1;
	for (size_t number = 0; number <= VIEW_COUNT; number++) {
		const struct view *view = number ? view_table[number - 1] : NULL;
		struct action_set set = actions_of(view);

		for (size_t i = 0; i < set.count; i++) {
			struct buffer keys = { 0 };

			keys_of(&keys, settings, view, &set.actions[i]);
			VEC_PUSH(all, (struct tui_action){ .view = view ? view->name : NULL,
							   .name = set.actions[i].name,
							   .help = set.actions[i].help,
							   .keys = buffer_finish(&keys, arena) });
		}
	}
	out->items = arena_copy(arena, all.items, all.count, sizeof *all.items);
	out->count = all.count;
	free(all.items);
	return 0;
}

int tui_fill_lesson(struct lesson_plan *out, const struct lesson_plan *plan,
		    struct lesson_stage stage, const struct settings *settings, struct arena *arena,
		    struct error *err)
{
	return lesson_fill_checked(out, plan, stage, settings, arena, err);
}
