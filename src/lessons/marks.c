/* Works out a sheet's marks from its choices and orders, against the marker's own data. */
#include "config.h"

#include "sooner/answers.h"

#include <math.h>
#include <string.h>

struct sheet_marker {
	const struct answer_sheet *sheet;
	struct marking *marking;
	struct settings settings;
	struct buffer notes;
	struct arena *arena;
};

static struct buffer *new_note(struct sheet_marker *marker)
{
	buffer_puts(&marker->notes, marker->notes.length ? "; " : "");
	return &marker->notes;
}

/* A clone may have any name, so the project's name only decides between equals. */
static const struct attempt *find_attempt(struct sheet_marker *marker, struct attempt_key key)
{
	const struct attempt *found = sheet_find(marker->sheet, &key);

	key.project = NULL;
	if (found || (found = sheet_find(marker->sheet, &key)))
		return found;
	for (size_t i = 0; i < marker->sheet->attempts.count; i++) {
		const struct attempt_key *other = &marker->sheet->attempts.items[i].key;

		if (other->is_order == key.is_order && other->page == key.page &&
		    !strcmp(other->lesson, key.lesson)) {
			buffer_printf(new_note(marker), "%s%s was done on %.40s, not on %s",
				      key.page ? "the order of " : "", key.lesson, other->place,
				      key.place);
			break;
		}
	}
	return NULL;
}

static int rank_picks(struct ranking *out, size_t *known, struct sheet_marker *marker,
		      const struct attempt *order, const struct range *range, struct error *err)
{
	struct marking *marking = marker->marking;
	struct text_list picks = { order->picks.items, order->picks.count };

	if (!marking->pair || !same_range(&marking->pair->range, range)) {
		pair_free(marking->pair);
		if (pair_load(&marking->pair, marking->workspace, range, PAIR_WHOLE,
			      &marker->settings, marking->progress, err) < 0)
			return -1;
	}
	*known = ranking_of_picks(out,
				  weighted_pair_of(marking->pair, &marker->settings, marker->arena),
				  picks, marker->arena);
	if (*known < picks.count)
		buffer_printf(new_note(marker), "%s: %zu of %zu picks are repeated or unknown",
			      order->key.lesson, picks.count - *known, picks.count);
	return 0;
}

/* An order without a known pick would earn the marks of the suite's own order. */
static double area_of(const struct ranking *ranking, size_t known, enum curve_kind curve,
		      struct arena *arena)
{
	return known ? weighted_pair_curve(ranking->weighted, ranking->order, curve, arena).area
		     : NAN;
}

static int mark_page_order(double *area, struct sheet_marker *marker,
			   const struct lesson_plan *plan, const struct lesson_page *page,
			   struct error *err)
{
	struct workspace *workspace = marker->marking->workspace;
	struct attempt_key key = { true, plan->name, page->number, workspace_name(workspace),
				   place_of_range(page->range, marker->arena) };
	const struct attempt *order = page->asks_order ? find_attempt(marker, key) : NULL;
	struct ranking ranking;
	size_t known;

	*area = NAN;
	if (!order)
		return 0;
	if (rank_picks(&ranking, &known, marker, order, page->range, err) < 0)
		return -1;
	*area = area_of(&ranking, known, lesson_curve_on(marker->marking->pair, page->curve),
			marker->arena);
	return 0;
}

static int mark_lesson(struct marks *marks, size_t index, struct sheet_marker *marker,
		       struct error *err)
{
	const struct lesson_plan *plan = &marker->marking->lessons.items[index];
	const struct attempt *attempt = find_attempt(
		marker,
		(struct attempt_key){ false, plan->name, 0,
				      workspace_name(marker->marking->workspace), plan->place });
	struct lesson_marks *own = &marks->lessons[index];
	size_t matched = 0;

	own->order_areas = arena_array(marker->arena, plan->page_count, sizeof(double));
	for (size_t i = 0; i < plan->page_count; i++) {
		const struct lesson_page *page = &plan->pages[i];
		const struct given_answer *answer = attempt_answer(attempt, page);

		if (mark_page_order(&own->order_areas[i], marker, plan, page, err) < 0)
			return -1;
		if (!page_find(page, LESSON_ASK))
			continue;
		marks->questions++;
		matched += answer != NULL;
		if (!answer || answer->choice == CHOICE_SHOWN)
			continue;

		const struct lesson_line *choice = page_choice(page, (size_t)answer->choice);

		marks->answered++;
		own->right += choice && choice->word == LESSON_RIGHT;
	}
	marks->right += own->right;
	marks->finished += attempt && attempt->is_finished;
	if (attempt && matched < attempt->answers.count)
		buffer_printf(new_note(marker),
			      "%s: %zu of %zu answers are repeated, or to questions not asked here",
			      plan->name, attempt->answers.count - matched, attempt->answers.count);
	return 0;
}

/* The last order with picks whose pair this project has, or NULL. */
static const struct attempt *last_exercise(struct range *range, struct sheet_marker *marker)
{
	const struct attempt *foreign = NULL;
	struct error none;

	for (size_t i = marker->sheet->attempts.count; i-- > 0;) {
		const struct attempt *order = &marker->sheet->attempts.items[i];

		if (!order->key.is_order || order->key.page || !order->picks.count)
			continue;
		if (workspace_range(range, marker->marking->workspace, order->key.place, &none) ==
		    0)
			return order;
		foreign = order;
	}
	if (foreign)
		buffer_printf(new_note(marker), "%s was done on %.40s, which this project lacks",
			      EXERCISE_NAME, foreign->key.place);
	return NULL;
}

static int mark_exercise(struct marks *marks, struct sheet_marker *marker, struct error *err)
{
	const struct marking *marking = marker->marking;
	const struct range *asked = marking->exercise_range;
	struct attempt_key key = { true, EXERCISE_NAME, 0, workspace_name(marking->workspace),
				   place_of_range(asked, marker->arena) };
	struct ranking ranking;
	struct range range;
	size_t known = 0;
	const struct attempt *order =
		asked ? find_attempt(marker, key) : last_exercise(&range, marker);

	if (order && rank_picks(&ranking, &known, marker, order, asked ? asked : &range, err) < 0)
		return -1;
	if (order && !asked) {
		struct repo *repo;

		if (workspace_repo(&repo, marking->workspace, err) == 0) {
			repo_name_by_tag(&range.from, repo);
			if (!range.to.is_work_tree)
				repo_name_by_tag(&range.to, repo);
		}
		asked = &range;
	}
	marks->pair = order ? range_text(asked, marker->arena) : NULL;
	marks->picks = order ? (double)known : NAN;
	for (int curve = 0; curve < CURVE_KIND_COUNT; curve++)
		marks->areas[curve] = area_of(&ranking, known, curve, marker->arena);
	return 0;
}

int sheet_mark(struct marks *out, const struct answer_sheet *sheet, struct marking *marking,
	       struct arena *arena, struct error *err)
{
	struct sheet_marker marker = { .sheet = sheet, .marking = marking, .arena = arena };
	size_t count = marking->lessons.count;
	int rc = 0;

	settings_init(&marker.settings);
	*out = (struct marks){ .lessons = arena_array(arena, count, sizeof *out->lessons) };
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = mark_lesson(out, i, &marker, err);
	if (rc == 0)
		rc = mark_exercise(out, &marker, err);
	out->notes = buffer_finish(&marker.notes, arena);
	return rc;
}
