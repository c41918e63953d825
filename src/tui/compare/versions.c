/* Compare's list of versions. */
#include "config.h"

#include "view.h"

#include "tui/app/framework.h"

#include <math.h>
#include <time.h>

enum { COLUMN_NAME, COLUMN_BAR, COLUMN_COVERED, COLUMN_UNITS, COLUMN_DATE, COLUMN_SUBJECT };

/* On a fixed scale, each step about three times the one before, so that bars never shift. */
static const char *churn_bar(uint32_t units)
{
	static const char *const bars[][2] = { { "▁", "_" }, { "▂", "." }, { "▃", ":" },
					       { "▄", "-" }, { "▅", "=" }, { "▆", "+" },
					       { "▇", "#" } };

	if (units == 0)
		return glyph("·", " ");

	size_t level = MIN((size_t)(log(units) / log(2.6)), COUNT_OF(bars) - 1);

	return glyph(bars[level][0], bars[level][1]);
}

static void fill_name(struct grid_cell *cell, const struct app *app, const struct version *version)
{
	const struct version_picker *versions = &app->versions;
	bool is_marked = versions->has_mark && same_version(version, &versions->mark);

	buffer_printf(&cell->text, "%s%s", is_marked ? "*" : "", version->name);
	if (same_version(version, &app->range.from) || same_version(version, &app->range.to))
		cell->style = STYLE_ACCENT | STYLE_BOLD;
}

static void fill_date(struct grid_cell *cell, const struct version *version)
{
	time_t time = (time_t)version->time;
	struct tm parts;

	if (!version->is_work_tree && localtime_r(&time, &parts))
		buffer_printf(&cell->text, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1,
			      parts.tm_mday);
}

static void fill_cell(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	const struct app *app = data;
	const struct timeline *timeline = &app->versions.timeline;
	uint32_t units = versions_churn(app, row);
	bool is_known = units != NO_INDEX && units != CHURN_UNKNOWN;

	if (column == COLUMN_NAME) {
		fill_name(cell, app, &timeline->versions[row]);
	} else if (column == COLUMN_BAR && row > 0 && units != NO_INDEX) {
		cell->style = STYLE_WARN;
		buffer_puts(&cell->text, is_known ? churn_bar(units) : "?");
	} else if (column == COLUMN_COVERED && timeline->covered[row]) {
		cell->style = STYLE_GOOD;
		buffer_puts(&cell->text, glyph("●", "o"));
	} else if (column == COLUMN_UNITS && is_known) {
		buffer_printf(&cell->text, "%u", units);
	} else if (column == COLUMN_DATE) {
		fill_date(cell, &timeline->versions[row]);
	} else if (column == COLUMN_SUBJECT) {
		buffer_puts(&cell->text, timeline->versions[row].subject);
	}
}

static const char *title_of(const struct timeline *timeline)
{
	if (!timeline->count)
		return "Versions";
	if (timeline->kind == VERSIONS_TAGS)
		return timeline->has_older ? "Last tags" : "Tags";
	return timeline->has_older ? "Last commits" : "Commits";
}

void compare_draw_versions(struct app *app, const struct panel *unopened)
{
	struct panel panel = *unopened;
	const struct timeline *timeline = &app->versions.timeline;
	size_t name_cols = 4;

	for (size_t i = 0; i < timeline->count; i++)
		name_cols = MAX(name_cols, text_width(timeline->versions[i].name));
	name_cols += app->versions.has_mark;

	panel_open(&panel);

	int cols = panel.inside.width;
	const struct grid_column columns[] = {
		[COLUMN_NAME] = { .width = MIN((int)name_cols, MIN(cols - 6, 24)),
				  .grows = cols < 36 },
		[COLUMN_BAR] = { .width = 1 },
		[COLUMN_COVERED] = { .width = 1 },
		[COLUMN_UNITS] = { .width = 4, .align = ALIGN_RIGHT, .minor = 1 },
		[COLUMN_DATE] = { .width = 10, .minor = 3 },
		[COLUMN_SUBJECT] = { .width = 20, .grows = true, .minor = 2, .cuts_end = true },
	};
	struct grid grid = { .columns = columns,
			     .column_count = COUNT_OF(columns),
			     .fill = fill_cell,
			     .data = app };
	struct pen footer = panel_footer(&panel);

	panel_title(&panel, STYLE_PLAIN, "%s", title_of(timeline));
	grid_draw(&grid, &app->versions.list, panel.inside, panel.is_focused);
	if (panel.is_focused)
		panel_position(&panel, &app->versions.list);
	else
		app_draw_hints(app, &footer, "pair-previous,pair-next");
}
