/* What the files of the Compare view share. */
#ifndef SOONER_TUI_COMPARE_VIEW_H
#define SOONER_TUI_COMPARE_VIEW_H

#include "study.h"
#include "tui/app/app.h"

extern const struct view view_compare;

struct compare_state {
	struct list rows; /* all rankings scroll together; the cursor is in the leading one */
	size_t first_shown, shown_count; /* of the results, where not all fit */
	struct range range;		 /* that the cursor was placed in */
	uint32_t unit;			 /* whose tests are marked, or NO_INDEX */
	struct study_state study;
	bool shows_difference;
	size_t baseline; /* counted from the last curve */
	int zoom;
};

struct compare_state *compare_state(struct app *app);

void compare_draw_versions(struct app *app, const struct panel *unopened);
/* Fills an empty buffer with how soon the curves reach their top, as far as fits in the rows. */
void compare_describe_chart(struct buffer *out, struct app *app, int cols, int rows);
void compare_draw_chart(struct app *app, const struct panel *unopened);
void compare_export_chart(struct app *app);
void compare_draw_rankings(struct app *app, const struct panel *whole);

#endif
