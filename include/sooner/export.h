/* A selection as text for other programs and people. Test names stay text in each. */
#ifndef SOONER_EXPORT_H
#define SOONER_EXPORT_H

#include "sooner/confidence.h"

/* One test to a line. */
void export_ids(struct buffer *out, const char *const *tests, size_t count);

/* All that is said of a selection. */
struct triage {
	const struct ranking *ranking;
	struct budget budget;
	struct test_selection selection;
	struct blind_spots blind;
	struct cover cover;
	const struct backtest *backtest; /* NULL if no past runs were replayed */
	struct failures_caught caught;	 /* of the budget in those */
};

/* The names of the selected tests, or of the others, in ranked order. */
struct text_list triage_names(const struct triage *triage, bool selected, struct arena *arena);
/* Those of the cover, in the same order. */
struct text_list triage_cover_names(const struct triage *triage, struct arena *arena);

struct left_out {
	size_t count;
	double seconds;
	size_t reaching; /* of these tests, those that reach a change */
	size_t edits;	 /* that only these tests reach */
};

struct left_out triage_left_out(const struct triage *triage);

/* Never rounds some to none, nor most to all. */
struct short_text percent_text(double part, double whole);

/* The figures in words. */
struct triage_lines {
	const struct triage_line {
		const char *label, *text;
	} * items;
	size_t count;
};

struct triage_lines triage_lines(const struct triage *triage, struct arena *arena);

/* A caveat about a backtest's figures, such as cycles that ran few tests; NULL if there is none. */
const char *backtest_doubts(const struct backtest *backtest, struct arena *arena);

/* A summary for a pull request. */
void export_markdown(struct buffer *out, const struct triage *triage);

#endif
