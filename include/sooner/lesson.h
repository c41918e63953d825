/* Lesson files, as sooner-lessons(5) describes them: reading one, and filling in its numbers. */
#ifndef SOONER_LESSON_H
#define SOONER_LESSON_H

#include "sooner/ranking.h"

enum { MOST_CHOICES = 4 };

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
	LESSON_WORD_COUNT
};

/* The first three are bits, so that "<=" is their sum. */
enum { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_MORE = 4, RELATION_HAS = 8 };

struct lesson_line {
	enum lesson_word word;
	size_t number; /* in the file */
	const char *text;
	/* For set, until and claim, which read "subject relation text". */
	const char *subject;
	unsigned relation;
};

struct lesson_page {
	const struct lesson_line *lines;
	size_t count;
};

/* The pages are slices of lines. */
struct lesson_plan {
	const char *path, *name, *title, *about;
	const struct lesson_line *lines;
	size_t line_count;
	const struct lesson_page *pages;
	size_t page_count;
};

struct lesson_list {
	const struct lesson_plan *items;
	size_t count;
};

/* The lessons that the command line named. */
struct lesson_request {
	struct lesson_list lessons;
	const struct lesson_plan *first; /* one of them, to start at once; or NULL */
};

/* Reads one file, or a folder's *.lesson files, or with NULL those that come with the program. */
int lessons_read(struct lesson_list *out, const char *path, struct arena *arena, struct error *err);
/* Puts the line's place before an error that is already in err. */
int fail_at_line(struct error *err, const struct lesson_plan *plan, const struct lesson_line *line);
/* The first line that begins with that word, or NULL. */
const struct lesson_line *page_find(const struct lesson_page *page, enum lesson_word word);
/*
 * Whether the line's own text satisfies its relation, as in "seed = 2" or "seed >= 2". Placeholders
 * below the line then use that value. Never true of a claim.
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

/* A copy of the plan, in the arena, with each placeholder replaced by what the workspace gives. */
int lesson_fill(struct lesson_plan *out, const struct lesson_plan *plan,
		struct workspace *workspace, struct lesson_keys keys, struct arena *arena,
		struct progress *progress, struct error *err);
/* Of a filled page: the first claim that does not hold, or NULL. */
const struct lesson_line *page_false_claim(const struct lesson_page *page);

#endif
