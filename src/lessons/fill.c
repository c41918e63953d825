/* Fits a lesson to a project, line by line, each under the pair and settings of the lines above. */
#include "config.h"

#include "figures.h"

#include "sooner/demo.h"

#include <string.h>

const char *const lesson_curve_names[] = {
	[CURVE_ALL_LINES] = "lines", [CURVE_CHANGED] = "changed", [CURVE_EDITS] = "edits",
	[CURVE_FAULTS] = "faults",   [CURVE_PLANTED] = "planted", [CURVE_UNITS] = "units",
	[CURVE_KIND_COUNT] = NULL
};

struct lesson_filler {
	struct figure_context context;
	const struct lesson_plan *blank;
	/* What the lines so far have set. */
	const char *view;
	enum curve_kind curve;
	/* With room for all of the blank plan's. */
	struct lesson_line *lines;
	size_t line_count;
	struct arena *arena;
};

enum curve_kind lesson_curve_on(const struct pair *pair, enum curve_kind curve)
{
	return curve == CURVE_FAULTS && !pair->faults.row_count ? CURVE_PLANTED : curve;
}

void page_put_lack(struct buffer *out, const struct lesson_page *page)
{
	if (page->lacking_count == 1)
		buffer_printf(out, "A page here needs %s", page->lacks);
	else
		buffer_printf(out, "%zu pages here need %s", page->lacking_count, page->lacks);
}

const char *place_of_range(const struct range *range, struct arena *arena)
{
	if (!range)
		return "history";
	return arena_format(arena, "%.16s..%.16s", range->from.id,
			    range->to.is_work_tree ? "work" : range->to.id);
}

bool lesson_may_set(const char *key)
{
	static const char *const kept[] = { "runner.", "database.", "ui.ascii", "ui.mouse",
					    "ui.bind" };

	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (text_starts_with(key, kept[i]))
			return false;
	return true;
}

void lesson_reset_settings(struct settings *settings)
{
	struct settings own = *settings;

	settings_init(settings);
	settings->runner = own.runner;
	settings->database = own.database;
	settings->ui.ascii = own.ui.ascii;
	settings->ui.mouse = own.ui.mouse;
	settings->ui.bind = own.ui.bind;
}

static int fill_sides(struct lesson_line *line, struct lesson_filler *filler, struct error *err)
{
	enum figure_form form = !line->relation		  ? FORM_PROSE
				: line->word == LESSON_IF ? FORM_ROUNDED
							  : FORM_EXACT;

	if (line->relation &&
	    placeholders_fill(&line->subject, &filler->context, form, filler->arena, err) < 0)
		return -1;
	return placeholders_fill(&line->text, &filler->context, form, filler->arena, err);
}

/* 1 or 0, and -1 on an error. A comparison with something unknown does not hold. */
static int condition_holds(struct lesson_line line, struct lesson_filler *filler, struct error *err)
{
	static const char negation[] = "not ";

	if (line.relation && fill_sides(&line, filler, err) < 0)
		return err->kind == ERR_MISSING ? 0 : -1;
	if (line.relation)
		return relation_holds(line.subject, line.relation, line.text);

	bool is_negated = text_starts_with(line.text, negation);
	enum need need;

	if (need_find(&need, line.text + (is_negated ? strlen(negation) : 0), err) < 0)
		return -1;

	int is_met = need_is_met(&filler->context, need, err);

	return is_met < 0 ? -1 : is_met != is_negated;
}

/* Whether all the conditions hold that stand in a row from there on. */
static int conditions_hold(const struct lesson_line *line, const struct lesson_page *blank,
			   struct lesson_filler *filler, struct error *err)
{
	int holds = 1;

	for (; holds > 0 && line < blank->lines + blank->count && line->word == LESSON_IF; line++)
		if ((holds = condition_holds(*line, filler, err)) < 0)
			return fail_at_line(err, filler->blank, line);
	return holds;
}

static int require_all(const char *names, struct figure_context *context, struct error *err)
{
	char *rest = arena_strdup(&context->arena, names);
	enum need need;

	for (const char *name; (name = strtok_r(rest, ", ", &rest));)
		if (need_find(&need, name, err) < 0 || need_require(context, need, err) < 0)
			return -1;
	return 0;
}

static int take_value(const struct lesson_line *line, struct lesson_filler *filler,
		      struct error *err)
{
	struct figure_context *context = &filler->context;
	uint32_t curve = text_find(line->text, lesson_curve_names, CURVE_KIND_COUNT);

	if (setting_find(line->subject))
		return settings_set(&context->settings, &context->arena, line->subject, line->text,
				    err);
	if (strcmp(line->subject, "view") == 0)
		filler->view = line->text;
	if (strcmp(line->subject, "curve") == 0 && curve != NO_INDEX)
		filler->curve = (enum curve_kind)curve;
	if (strcmp(line->subject, "pair") != 0)
		return 0;

	struct range *range = arena_array(filler->arena, 1, sizeof *range);

	context->range = range;
	if (workspace_range(range, context->stage->workspace, line->text, err) == 0)
		return 0;
	/* A lesson for another repository is a mistake, not a page that lacks its data. */
	err->kind = ERR_FORMAT;
	return -1;
}

static bool is_prose(enum lesson_word word)
{
	return word == LESSON_SAY || word == LESSON_ASK || word == LESSON_TRY ||
	       word == LESSON_THEN;
}

static int add_line(struct lesson_page *page, struct lesson_line line, struct lesson_filler *filler,
		    struct error *err)
{
	const struct lesson_line *earlier = is_prose(line.word) ? page_find(page, line.word) : NULL;

	if (line.word == LESSON_ASK || line.word == LESSON_RIGHT || line.word == LESSON_WRONG)
		page->question = (uint32_t)hash_combine(page->question, hash_text(line.text));
	if (fill_sides(&line, filler, err) < 0 ||
	    (line_gives_value(&line) && take_value(&line, filler, err) < 0))
		return -1;
	if (line.word == LESSON_CLAIM && !page->false_claim &&
	    !relation_holds(line.subject, line.relation, line.text))
		page->false_claim = arena_copy(filler->arena, &line, 1, sizeof line);
	if (earlier) {
		filler->lines[earlier - filler->lines].text =
			arena_format(filler->arena, "%s %s", earlier->text, line.text);
		return 0;
	}
	filler->lines[filler->line_count++] = line;
	page->count++;
	return 0;
}

/* Off the demo, missing data is no mistake: the page then tells what it lacks. */
static int excuse(struct lesson_page *page, struct lesson_filler *filler, const struct error *err)
{
	if (filler->context.is_demo || err->kind != ERR_MISSING)
		return -1;
	if (!page->lacks && filler->context.lack)
		page->lacks = arena_strdup(filler->arena, filler->context.lack);
	else if (!page->lacks)
		page->lacks = arena_format(filler->arena, "other data: %s.", err->text);
	return 0;
}

/* Takes one line that is no condition. With only_values, one that sets nothing is passed over. */
static int take_line(struct lesson_page *page, const struct lesson_line *line,
		     const struct lesson_page *blank, bool only_values,
		     struct lesson_filler *filler, struct error *err)
{
	struct lesson_line taken = *line;

	if (only_values && !line_gives_value(line) && line->word != LESSON_PANES)
		return 0;

	int holds = line->word == LESSON_NEEDS ? 1 : conditions_hold(line + 1, blank, filler, err);

	if (holds < 0)
		return -1;
	if (line->word == LESSON_RIGHT && (!holds || page_find(page, LESSON_RIGHT)))
		taken.word = LESSON_WRONG;
	else if (!holds)
		return 0;
	filler->context.lack = NULL;
	if ((line->word == LESSON_NEEDS ? require_all(line->text, &filler->context, err)
					: add_line(page, taken, filler, err)) == 0 ||
	    excuse(page, filler, err) == 0)
		return 0;
	return fail_at_line(err, filler->blank, line);
}

/* What the page's view itself needs, and whether what is left of the page can be shown. */
static int judge_page(struct lesson_page *page, const char *view, struct lesson_filler *filler,
		      struct error *err)
{
	struct figure_context *context = &filler->context;
	const char *mistake = page_mistake(page);

	if (context->is_demo)
		return mistake ? fail(err, ERR_FORMAT, "once its conditions are applied, %s",
				      mistake)
			       : 0;
	if (strcmp(view, "learn") != 0 &&
	    need_require(context, strcmp(view, "history") ? NEED_TESTS : NEED_HISTORY, err) < 0)
		return excuse(page, filler, err);
	if (mistake || page->false_claim)
		page->lacks = "other data, as what it tells does not hold here.";
	return 0;
}

/* Leaves a page that cannot be shown with just the values that later pages may count on. */
static void strip_page(struct lesson_page *page, struct lesson_filler *filler)
{
	struct lesson_line *lines = filler->lines + (page->lines - filler->lines);
	size_t count = 0;

	for (size_t i = 0; i < page->count; i++) {
		if (line_gives_value(&lines[i]))
			lines[i].word = LESSON_SET;
		if (lines[i].word == LESSON_SET || lines[i].word == LESSON_PANES)
			lines[count++] = lines[i];
	}
	filler->line_count -= page->count - count;
	*page = (struct lesson_page){ .lines = lines,
				      .count = count,
				      .number = page->number,
				      .lacks = page->lacks,
				      .lacking_count = 1,
				      .false_claim = page->false_claim };
}

/* 1 if the page is kept, 0 if its conditions leave it out, and -1 on an error. */
static int fill_page(struct lesson_page *page, const struct lesson_page *blank, bool is_wanted,
		     struct lesson_filler *filler, struct error *err)
{
	struct figure_context *context = &filler->context;
	const char *view = filler->view;

	*page = (struct lesson_page){ .lines = filler->lines + filler->line_count,
				      .number = blank->number };
	context->has_used_picks = false;
	for (const struct lesson_line *line = blank->lines; line < blank->lines + blank->count;
	     line++) {
		int rc = 1;

		if (line->word != LESSON_IF)
			rc = take_line(page, line, blank, page->lacks || !is_wanted, filler, err) <
					     0
				     ? -1
				     : 1;
		else if (!page->lacks && page_is_guarded_by(blank, line) &&
			 (rc = condition_holds(*line, filler, err)) < 0)
			fail_at_line(err, filler->blank, line);
		if (rc <= 0)
			return rc;
		if (!page_task(page)) {
			view = filler->view;
			page->range = context->range;
			page->curve = filler->curve;
		}
	}
	page->asks_order = strcmp(view, "exercise") == 0;
	page->scores_picks = context->has_used_picks;
	context->lack = NULL;
	if (is_wanted && !page->lacks && judge_page(page, view, filler, err) < 0)
		return fail_at_line(err, filler->blank, blank->lines);
	if (page->lacks)
		strip_page(page, filler);
	return 1;
}

static int fill_pages(struct lesson_plan *out, struct lesson_filler *filler, struct error *err)
{
	const struct lesson_plan *blank = filler->blank;
	struct lesson_page *pages = arena_array(filler->arena, blank->page_count, sizeof *pages);
	size_t only_page = filler->context.stage->only_page, count = 0;

	for (size_t i = 0; i < (only_page ? only_page : blank->page_count); i++) {
		struct lesson_filler before = *filler;
		struct lesson_page *page = &pages[count];
		bool is_wanted = !only_page || i + 1 == only_page;
		int is_kept = fill_page(page, &blank->pages[i], is_wanted, filler, err);

		if (is_kept < 0)
			return -1;
		if (!is_kept) {
			filler->context.settings = before.context.settings;
			filler->context.range = before.context.range;
			filler->view = before.view;
			filler->curve = before.curve;
			filler->line_count = before.line_count;
		} else if (count && page->lacks && page[-1].lacks && !page->false_claim &&
			   strcmp(page->lacks, page[-1].lacks) == 0) {
			page[-1].count += page->count;
			page[-1].lacking_count++;
		} else {
			count += is_wanted;
		}
	}
	if (!count)
		pages[count++] = (struct lesson_page){ .lines = filler->lines + filler->line_count,
						       .number = 1,
						       .lacks = "other data.",
						       .lacking_count = blank->page_count };
	out->pages = pages;
	out->page_count = count;
	return 0;
}

/* The pair that the lesson's first page opens on, even if that page cannot be shown. */
static const struct range *first_range(const struct lesson_plan *plan, struct workspace *workspace,
				       struct range *named)
{
	struct error never;

	for (const struct lesson_line *line = plan->lines;
	     line < plan->pages->lines + plan->pages->count; line++)
		if (line->word == LESSON_SET && strcmp(line->subject, "pair") == 0 &&
		    workspace_range(named, workspace, line->text, &never) == 0)
			return named;
	return plan->range;
}

int lesson_fill(struct lesson_plan *out, const struct lesson_plan *plan,
		const struct lesson_stage *stage, struct arena *arena, struct error *err)
{
	struct lesson_filler filler = {
		.context = { .stage = stage, .is_demo = demo_is_in(stage->workspace) },
		.blank = plan,
		.view = "compare",
		.lines = arena_array(arena, plan->line_count, sizeof *filler.lines),
		.arena = arena,
	};
	struct range *range = arena_array(arena, 1, sizeof *range), named;
	int rc = 0;

	*out = *plan;
	out->is_on_demo = filler.context.is_demo;
	if (out->is_on_demo)
		rc = workspace_range(range, stage->workspace, NULL, err);
	else if (stage->range)
		*range = *stage->range;
	out->range = filler.context.range = out->is_on_demo || stage->range ? range : NULL;
	settings_init(&filler.context.settings);
	if (rc == 0)
		rc = fill_pages(out, &filler, err);
	out->lines = filler.lines;
	out->line_count = filler.line_count;
	if (rc == 0)
		out->place =
			out->is_on_demo
				? DEMO_PLACE
				: place_of_range(first_range(out, stage->workspace, &named), arena);
	figure_context_release(&filler.context);
	return rc;
}
