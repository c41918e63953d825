/* Lesson files, as sooner-lessons(5) describes them: reading one, and filling in its numbers. */
#ifndef SOONER_LESSON_H
#define SOONER_LESSON_H

#include "sooner/ranking.h"

enum { MOST_CHOICES = 4 };

/* What the answers of a lesson on the demo are filed under. */
#define DEMO_PLACE "demo"

enum lesson_word {
	LESSON_TITLE,
	LESSON_ABOUT,
	LESSON_SET,
	LESSON_DO,
	LESSON_POINT,
	LESSON_SHOW,
	LESSON_SAY,
	LESSON_ASK,
	LESSON_RIGHT,
	LESSON_WRONG,
	LESSON_TRY,
	LESSON_UNTIL,
	LESSON_THEN,
	LESSON_CLAIM,
	LESSON_PANES,
	LESSON_NEEDS,
	LESSON_IF,
	LESSON_WORD_COUNT
};

/* The first three are bits, so that "<=" is their sum. */
enum { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_MORE = 4, RELATION_HAS = 8 };

struct lesson_line {
	enum lesson_word word;
	size_t number; /* in the file */
	const char *text;
	/* For set, until, claim and most lines of if, which read "subject relation text". */
	const char *subject;
	unsigned relation;
};

struct lesson_page {
	const struct lesson_line *lines;
	size_t count;
	size_t number; /* in the file, from 1 */

	/* The rest is of a filled page. */
	/*
	 * What it needs and what would supply that, or NULL. Such a page stands for lacking_count
	 * of the file's, and has only the lines whose values last into later pages.
	 */
	const char *lacks;
	size_t lacking_count;
	const struct lesson_line *false_claim; /* the first, or NULL */
	uint32_t question; /* a hash of the question and its choices as they are written */
	bool asks_order;   /* it shows the exercise */
	bool scores_picks; /* its text depends on the learner's order */
	/* As the page opens. The range is NULL if the project has no pair. */
	const struct range *range;
	enum curve_kind curve;
};

/* The pages are slices of lines. */
struct lesson_plan {
	const char *path, *name, *title, *about;
	const struct lesson_line *lines;
	size_t line_count;
	const struct lesson_page *pages;
	size_t page_count;
	bool suits_any_project; /* it says what it needs; others were written for the demo */
	/* Once it is filled. */
	bool is_on_demo;
	const struct range *range; /* until it sets a pair; NULL if the project has none */
	const char *place;	   /* what its answers are filed under */
};

struct lesson_list {
	const struct lesson_plan *items;
	size_t count;
};

/* What the command line asked of the Learn view. */
struct lesson_request {
	struct lesson_list lessons;
	const struct lesson_plan *first; /* one of them, to start at once; or NULL */
	bool opens_exercise;
	bool stays_here;	  /* no lesson moves to the demo by itself */
	const char *answers_path; /* NULL for the default */
};

/* Reads one file, or a folder's *.lesson files, or with NULL those that come with the program. */
int lessons_read(struct lesson_list *out, const char *path, struct arena *arena, struct error *err);
/* Puts the line's place before an error that is already in err. */
int fail_at_line(struct error *err, const struct lesson_plan *plan, const struct lesson_line *line);
/* The first line that begins with that word, or NULL. */
const struct lesson_line *page_find(const struct lesson_page *page, enum lesson_word word);
/* NULL past the last of a page's answers. */
const struct lesson_line *page_choice(const struct lesson_page *page, size_t index);
/* Its ask or try line, or NULL. */
const struct lesson_line *page_task(const struct lesson_page *page);
/* NULL if the page's lines fit together. */
const char *page_mistake(const struct lesson_page *page);
/* Whether the line is an if that decides on its whole page, and not just on the line above. */
bool page_is_guarded_by(const struct lesson_page *page, const struct lesson_line *line);
/*
 * Whether the line's own text satisfies its relation, as in "seed = 2" or "seed >= 2". Placeholders
 * below the line then use that value. Never true of a claim or an if.
 */
bool line_gives_value(const struct lesson_line *line);
/* Compares numbers of one unit as numbers, and all else as text. "has" looks in a list. */
bool relation_holds(const char *left, unsigned relation, const char *right);

/* False for settings that a lesson must leave alone: runner, database, and personal ones. */
bool lesson_may_set(const char *key);
/* Undoes whatever in the user's settings would change a lesson's numbers. */
void lesson_reset_settings(struct settings *settings);

struct lesson_keys {
	/* The key of one of the explorer's actions; NULL if there is no such action. */
	const char *(*find)(const void *data, const char *action, struct arena *arena);
	const void *data;
};

/* What a lesson is played on. */
struct lesson_stage {
	struct workspace *workspace;
	/* Until the lesson sets a pair; NULL if there is none. The demo has its default pair. */
	const struct range *range;
	struct lesson_keys keys;
	struct text_list picks; /* the learner's order */
	bool hides_verdicts;	/* that order is not to be scored against faults yet */
	size_t only_page;	/* the number of the one page that is wanted, or 0 for all */
	struct progress *progress;
};

/*
 * A copy of the plan, in the arena, with the lines whose conditions hold, and each placeholder
 * replaced. Off the demo, a page that lacks its data or makes a false claim says only that.
 */
int lesson_fill(struct lesson_plan *out, const struct lesson_plan *plan,
		const struct lesson_stage *stage, struct arena *arena, struct error *err);

/* Appends the sentences that stand for a page that lacks something. */
void page_put_lack(struct buffer *out, const struct lesson_page *page);

/* By enum curve_kind, as lessons name them. Ends with NULL. */
extern const char *const lesson_curve_names[];
/* As on the screen, planted faults stand in for real ones where the pair has none. */
enum curve_kind lesson_curve_on(const struct pair *pair, enum curve_kind curve);
/* Names a pair alike in every clone, in a form that workspace_range takes. Accepts NULL. */
const char *place_of_range(const struct range *range, struct arena *arena);

#endif
