/* Triage's export menu. */
#include "config.h"

#include "view.h"

#include "tui/app/chart_export.h"

enum { EXPORT_SELECTION, EXPORT_REST, EXPORT_MARKDOWN, EXPORT_CHART, EXPORT_COVER };

static const struct {
	const char *name, *what, *stem, *suffix;
} exports[] = {
	[EXPORT_SELECTION] = { "Selection", "one test to a line", "sooner-selection", ".txt" },
	[EXPORT_REST] = { "Remainder", "the tests left out", "sooner-remainder", ".txt" },
	[EXPORT_MARKDOWN] = { "Summary", "Markdown, for a pull request", "sooner-summary", ".md" },
	[EXPORT_CHART] = { "Chart", "SVG and CSV" },
	[EXPORT_COVER] = { "Least time", "tests that reach all changes", "sooner-least", ".txt" },
};

static void fill_export(struct grid_cell *cell, const void *data, size_t row, size_t column)
{
	(void)data;
	cell->style = column ? STYLE_PLAIN : STYLE_BOLD;
	buffer_puts(&cell->text, column ? exports[row].what : exports[row].name);
}

static void choose_export(struct app *app, size_t row)
{
	const struct triage *triage = &triage_state(app)->triage;
	struct buffer text = { 0 };
	struct arena arena = { 0 };

	if (row == EXPORT_CHART) {
		triage_export_chart(app);
		return;
	}
	if (!triage_is_settled(app))
		return;

	struct text_list names = row == EXPORT_COVER
					 ? triage_cover_names(triage, &arena)
					 : triage_names(triage, row == EXPORT_SELECTION, &arena);

	if (row == EXPORT_MARKDOWN)
		export_markdown(&text, triage);
	else
		export_ids(&text, names.items, names.count);
	if (text.length)
		text_export(app, exports[row].stem, exports[row].suffix, text.data);
	else
		app_say(app,
			"It holds no test, and some runners take an empty list for all tests.");
	arena_release(&arena);
	buffer_release(&text);
}

void triage_open_exports(struct app *app)
{
	static const struct grid_column columns[] = { { .width = 10 },
						      { .width = 10, .grows = true } };

	menu_open(app, &(struct menu){ .title = "Export",
				       .grid = { columns, COUNT_OF(columns), .fill = fill_export },
				       .count = COUNT_OF(exports),
				       .width = 46,
				       .choose = choose_export });
}
