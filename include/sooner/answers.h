/* A student's answers file, as sooner-lessons(5) describes it, and the marks that it earns. */
#ifndef SOONER_ANSWERS_H
#define SOONER_ANSWERS_H

#include "sooner/lesson.h"

/* What an order is filed under if it was made outside any lesson. */
#define EXERCISE_NAME "exercise"

/* The choice of a student who asked to be shown. */
enum { CHOICE_SHOWN = -1 };

struct given_answer {
	size_t page;
	uint32_t question; /* as in struct lesson_page */
	int choice;	   /* from 0 */
};

/* Tells one attempt from the others in a file. */
struct attempt_key {
	bool is_order;
	const char *lesson;
	size_t page;	     /* of an order that a lesson asked for; else 0 */
	const char *project; /* NULL finds any */
	const char *place;   /* as place_of_range gives it */
};

/* A student's way through one lesson, or one order of the tests. */
struct attempt {
	struct attempt_key key;
	size_t reached_page;
	bool is_finished; /* of an order: its verdicts were seen, so it stays as it is */
	VEC(struct given_answer) answers;
	VEC(const char *) picks;
};

/* Start it as {0}. All its texts are in its arena. */
struct answer_sheet {
	const char *student; /* or NULL */
	VEC(struct attempt) attempts;
	struct arena arena;
};

/* Where a student's answers go unless a file is named; NULL without a home folder. */
const char *sheet_default_path(struct arena *arena);
/* ERR_MISSING if there is no such file. Release the sheet after a failure too. */
int sheet_read(struct answer_sheet *out, const char *path, struct error *err);
/* The same for a file that is still being written, which may be absent or empty. */
int sheet_open(struct answer_sheet *out, const char *path, struct error *err);
void sheet_print(struct buffer *out, const struct answer_sheet *sheet);
/* Replaces the file in one step, and makes its folder if need be. */
int sheet_write(const struct answer_sheet *sheet, const char *path, struct error *err);
void sheet_release(struct answer_sheet *sheet);

/* NULL if there is none. Both are valid until the sheet gains an attempt. */
struct attempt *sheet_find(const struct answer_sheet *sheet, const struct attempt_key *key);
struct attempt *sheet_find_or_add(struct answer_sheet *sheet, const struct attempt_key *key);
/* The first answer to the page's question, or NULL. */
const struct given_answer *attempt_answer(const struct attempt *attempt,
					  const struct lesson_page *page);

/* Marks. */

/* What all sheets are marked against. */
struct marking {
	struct workspace *workspace;
	struct lesson_list lessons;	    /* filled */
	const struct range *exercise_range; /* NULL for the pair of each sheet's last order */
	struct progress *progress;
	struct pair *pair; /* the one last loaded; the caller frees it */
};

struct lesson_marks {
	size_t right;
	double *order_areas; /* by page of the filled lesson; NAN without an order */
};

struct marks {
	size_t right, answered, questions, finished;
	struct lesson_marks *lessons;
	/* Of the exercise. Without an order, pair is NULL and the numbers are NAN. */
	const char *pair;
	double picks, areas[CURVE_KIND_COUNT];
	const char *notes; /* on whatever could not be marked; "" if all could */
};

/* The result lives in the arena. Fails only if a pair cannot be loaded. */
int sheet_mark(struct marks *out, const struct answer_sheet *sheet, struct marking *marking,
	       struct arena *arena, struct error *err);

#endif
