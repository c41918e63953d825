/* The box below the view, which holds a lesson's page. */
#include "config.h"

#include "view.h"

#include <stdlib.h>

enum { PASSAGE_COUNT = 4, MARGIN_COLS = 4, MOST_TEXT_COLS = 116 };

/* A page as the learner sees it. Empty passages take no room. */
struct page_text {
	struct buffer passages[PASSAGE_COUNT];
	unsigned styles[PASSAGE_COUNT];
	size_t count;
};

static struct buffer *add_passage(struct page_text *text, unsigned style)
{
	text->styles[text->count] = style;
	return &text->passages[text->count++];
}

static void add_line(struct page_text *text, const struct lesson_page *page, enum lesson_word word,
		     unsigned style, const char *opening)
{
	const struct lesson_line *line = page_find(page, word);

	if (line)
		buffer_printf(add_passage(text, style), "%s%s", opening, line->text);
}

/* As many to a row as fit whole. */
static void put_choices(struct buffer *out, const struct lesson_page *page, int cols)
{
	int used = 0;

	for (size_t i = 0; page_choice(page, i); i++) {
		const char *choice = page_choice(page, i)->text;
		int width = (int)text_width(choice) + 3;

		if (i)
			buffer_puts(out, used + width > cols ? "\n" : "   ");
		used = (used + width > cols ? 0 : used) + width + 3;
		buffer_printf(out, "%c) %s", 'a' + (int)i, choice);
	}
}

static void add_outcome(struct page_text *text, const struct lesson_page *page,
			enum page_outcome outcome)
{
	const struct lesson_line *right = page_find(page, LESSON_RIGHT);
	const char *tick = glyph("✓ ", "");

	if (outcome == OUTCOME_DONE)
		buffer_printf(add_passage(text, STYLE_GOOD | STYLE_BOLD), "%sDone.", tick);
	else if (outcome == OUTCOME_RIGHT)
		buffer_printf(add_passage(text, STYLE_GOOD | STYLE_BOLD), "%sRight: %s", tick,
			      right->text);
	else if (right)
		buffer_printf(add_passage(text, STYLE_WARN | STYLE_BOLD), "%sThe answer: %s",
			      outcome == OUTCOME_WRONG ? "Not quite. " : "", right->text);
	else
		buffer_puts(add_passage(text, STYLE_BOLD), "Done for you.");
	add_line(text, page, LESSON_THEN, STYLE_PLAIN, "");
}

static struct page_text text_of(struct app *app, const struct lesson_page *page,
				enum page_outcome outcome, int cols)
{
	struct page_text text = { 0 };

	if (page->lacks) {
		page_put_lack(add_passage(&text, STYLE_BOLD), page);
		buffer_printf(add_passage(&text, STYLE_PLAIN),
			      "%s takes the lesson on the demo, which has it all.",
			      app_key(app, "lesson-demo").text);
		return text;
	}
	if (page->false_claim)
		buffer_puts(add_passage(&text, STYLE_BAD | STYLE_BOLD),
			    "The demo's data no longer bears this page out.");
	if (outcome != OUTCOME_OPEN) {
		add_outcome(&text, page, outcome);
		return text;
	}
	add_line(&text, page, LESSON_SAY, STYLE_PLAIN, "");
	add_line(&text, page, LESSON_TRY, STYLE_BOLD, "Try: ");
	add_line(&text, page, LESSON_ASK, STYLE_BOLD, "");
	if (page_choice(page, 0))
		put_choices(add_passage(&text, STYLE_ACCENT | STYLE_BOLD), page, cols);
	return text;
}

static void text_release(struct page_text *text)
{
	for (size_t i = 0; i < text->count; i++)
		buffer_release(&text->passages[i]);
}

static int rows_of(struct app *app, const struct lesson_page *page, enum page_outcome outcome,
		   int cols)
{
	struct page_text text = text_of(app, page, outcome, cols);
	int rows = 0;

	for (size_t i = 0; i < text.count; i++)
		rows += wrap_rows(text.passages[i].data, cols);
	text_release(&text);
	return rows;
}

static int text_cols(int width)
{
	return MIN(width - MARGIN_COLS, MOST_TEXT_COLS);
}

/* The box's height: that of the longest page, so that the view above never changes size. */
int lesson_rows(struct app *app, int width)
{
	const struct lesson_run *run = &learn_state(app)->run;
	int rows = 1, cols = text_cols(width);

	if (run->phase != PHASE_PLAYING)
		return 0;
	for (size_t i = 0; i < run->plan.page_count; i++) {
		const struct lesson_page *page = &run->plan.pages[i];
		int asking = rows_of(app, page, OUTCOME_OPEN, cols);
		int answering = page_task(page) ? rows_of(app, page, OUTCOME_WRONG, cols) : 0;

		rows = MAX(rows, MAX(asking, answering));
	}
	if (run->scored.page_count)
		rows = MAX(rows, rows_of(app, run->scored.pages, run->outcome, cols));
	return rows + 2;
}

static void put_hint(struct pen *pen, const char *key, const char *word)
{
	pen_printf(pen, STYLE_ACCENT | STYLE_BOLD, " %s", key);
	pen_printf(pen, STYLE_PLAIN, " %s ", word);
}

static void draw_footer(struct app *app, const struct panel *panel)
{
	const struct lesson_run *run = &learn_state(app)->run;
	const struct lesson_page *page = &run->plan.pages[run->page];
	bool is_open = run->outcome == OUTCOME_OPEN && page_task(page);
	bool is_last = run->page + 1 == run->plan.page_count;
	struct pen pen = panel_footer(panel);

	if (is_open && page_choice(page, 0))
		put_hint(&pen,
			 page_choice(page, 3)	? "a-d"
			 : page_choice(page, 2) ? "a-c"
						: "a b",
			 "answer");
	put_hint(&pen, app_key(app, "lesson-next").text,
		 is_open   ? "show me"
		 : is_last ? "finish"
			   : "next");
	put_hint(&pen, app_key(app, "lesson-previous").text, "back");
	put_hint(&pen, app_key(app, "back").text, "leave");
	panel_position(panel, &(struct list){ .count = run->plan.page_count, .cursor = run->page });
}

void lesson_draw(struct app *app, struct rect area)
{
	const struct lesson_run *run = &learn_state(app)->run;

	if (run->phase != PHASE_PLAYING || rect_is_empty(area))
		return;

	const struct lesson_page *page = lesson_shown_page(app);
	struct panel panel = { .frame = area, .inside = rect_inset(area, 1, 1) };
	struct rect room = rect_inset(panel.inside, 0, 1);

	room.width = text_cols(area.width);
	draw_border(area, STYLE_WARN, false);
	if (page && rows_of(app, page, run->outcome, room.width) > room.height)
		panel_title(&panel, STYLE_BAD | STYLE_BOLD, "Enlarge the window to read it all");
	else
		panel_title(&panel, STYLE_BOLD, "Lesson %zu: %s", run->number + 1, run->plan.title);

	struct page_text text =
		page ? text_of(app, page, run->outcome, room.width) : (struct page_text){ 0 };

	for (size_t i = 0; i < text.count; i++)
		rect_take_top(&room, draw_paragraph(room, text.styles[i], text.passages[i].data));
	text_release(&text);
	if (lesson_takes_keys(app))
		draw_footer(app, &panel);
}
