#include "config.h"

#include "kernel_pane.h"

#include <math.h>

enum { FIRST_TESTS = 10, EFFECT_ROWS = 3 };

static const char *const keys[] = {
	"kernel.type",	  "kernel.scope",  "weight.control",   "weight.operator",
	"weight.literal", "weight.name",   "weight.statement", "weight.type",
	"weight.string",  "weight.rename", "kernel.lambda",    "kernel.mu",
};

static struct sliders *sliders_of(struct app *app)
{
	app->kernel.keys = keys;
	app->kernel.list.count = COUNT_OF(keys);
	return &app->kernel;
}

bool kernel_is_used(const struct app *app)
{
	for (size_t i = 0; i < app->strategy_count; i++)
		if (app->strategies[i]->uses_kernel)
			return true;
	return false;
}

void kernel_reset(struct app *app)
{
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		app_set(app, keys[i], setting_find(keys[i])->initial);
	app_say(app, "The kernel has its default settings again.");
}

struct list *kernel_list(struct app *app)
{
	return &sliders_of(app)->list;
}

void kernel_text(struct buffer *out, struct app *app, size_t row)
{
	(void)app;
	buffer_puts(out, keys[row]);
}

void kernel_describe(struct app *app)
{
	const struct setting *setting = sliders_setting(sliders_of(app));

	app_say(app, "%s: %s", setting->key, setting->help);
}

void kernel_move(struct app *app, int steps)
{
	app_nudge(app, sliders_setting(sliders_of(app)), steps);
	kernel_describe(app);
}

/* The first result, from the leading one on, that the kernel has just ranked again; or NULL. */
static const struct strategy_result *ranked_again(const struct app *app)
{
	const struct comparison *comparison = app->comparison;

	if (!comparison || !comparison->follows_kernel)
		return NULL;
	for (size_t i = 0; i < comparison->result_count; i++) {
		const struct strategy_result *result =
			&comparison->results[(app->lead + i) % comparison->result_count];

		if (result->earlier_position && !result->lacks)
			return result;
	}
	return NULL;
}

static void draw_effect(const struct app *app, const struct strategy_result *result,
			struct rect area)
{
	struct series series = comparison_series(app->comparison, result, app->by_time);
	double before = app->by_time ? result->earlier_time_area : result->earlier_area;
	size_t first = MIN(app->comparison->pair->suite.count, (size_t)FIRST_TESTS), moved = 0;
	struct pen pen = pen_at(area, 0);

	for (size_t row = 0; row < first; row++)
		moved += result->earlier_position[result->ranking.order[row]] != row;
	pen_put(&pen, STYLE_DIM, glyph("─ ", "- "));
	pen_printf(&pen, series.style, "%c %s ", series.letter, series.label);
	pen_repeat(&pen, STYLE_DIM, glyph("─", "-"), pen_room(&pen));
	pen = pen_at(area, 1);
	pen_printf(&pen, STYLE_PLAIN, "%zu of first %zu moved", moved, first);
	if (isnan(before))
		return;
	pen = pen_at(area, 2);
	pen_printf(&pen, STYLE_PLAIN, "%s %.3f %s ",
		   comparison_score_name(app->comparison, app->by_time), before, glyph("→", ">"));
	pen_printf(&pen, STYLE_BOLD, "%.3f", series.summary);
}

void kernel_draw(struct app *app, const struct panel *panel)
{
	const struct strategy_result *result = ranked_again(app);
	struct panel above = *panel;

	panel_title(panel, STYLE_PLAIN, "Kernel");
	if (result && panel->inside.height > EFFECT_ROWS) {
		above.inside.height = MIN(panel->inside.height - EFFECT_ROWS, (int)COUNT_OF(keys));

		struct rect below = panel->inside;

		rect_take_top(&below, above.inside.height);
		draw_effect(app, result, below);
	}
	sliders_draw(sliders_of(app), &app->settings, &above);
}
