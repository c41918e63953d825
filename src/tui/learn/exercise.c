/* The exercise: the learner orders the tests without seeing their verdicts, and is then scored. */
#include "config.h"

#include "tui/app/chart_export.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

static struct exercise *exercise_of(struct app *app)
{
	return &learn_state(app)->exercise;
}

struct text_list exercise_picks(const struct exercise *exercise)
{
	return (struct text_list){ (const char *const *)exercise->picks.items,
				   exercise->picks.count };
}

size_t exercise_place_of(const struct exercise *exercise, const char *name)
{
	return text_find(name, exercise_picks(exercise).items, exercise->picks.count);
}

struct pair *exercise_pair(struct app *app)
{
	struct pair *held = exercise_of(app)->pair;

	if (app->comparison)
		return app->comparison->pair->with_verdicts ? app->comparison->pair->with_verdicts
							    : app->comparison->pair;
	return held && !app->problem && same_range(&held->range, &app->range) ? held : NULL;
}

static bool has_faults(const struct pair *pair)
{
	return pair->faults.row_count || pair->planted_faults.row_count;
}

/* Tells the other views of the picks, and keeps the verdicts from them until the score. */
static void publish(struct app *app)
{
	struct exercise *exercise = exercise_of(app);
	struct pair *pair = pair_hold(exercise_pair(app));

	pair_free(exercise->pair);
	exercise->pair = pair;
	exercise->edition++;
	app_set_own_order(app, exercise->picks.count ? "you" : NULL, exercise_picks(exercise));
	app_hide_verdicts(app, learn_state(app)->mode == MODE_EXERCISE && !exercise->is_scored);
}

static void drop_picks(struct exercise *exercise)
{
	while (exercise->picks.count)
		free(exercise->picks.items[--exercise->picks.count]);
	exercise->is_scored = false;
}

void exercise_release(struct exercise *exercise)
{
	drop_picks(exercise);
	free(exercise->picks.items);
	pair_free(exercise->pair);
}

/* Filing the picks. */

void exercise_recall(struct app *app, const struct attempt_key *key)
{
	struct exercise *exercise = exercise_of(app);
	const struct attempt_key *held = &exercise->key;

	if (key && held->place && key->page == held->page && !strcmp(key->place, held->place) &&
	    !strcmp(key->lesson, held->lesson))
		return;

	const struct attempt *filed = key ? sheet_find(&learn_state(app)->record.sheet, key) : NULL;

	drop_picks(exercise);
	exercise->key = key ? *key : (struct attempt_key){ 0 };
	exercise->is_scored = filed && filed->is_finished && filed->picks.count;
	exercise->is_practice = filed && filed->is_finished && !filed->picks.count;
	for (size_t i = 0; filed && i < filed->picks.count; i++)
		VEC_PUSH(exercise->picks, xstrdup(filed->picks.items[i]));
	publish(app);
}

static bool extends(const struct exercise *exercise, const struct attempt *filed)
{
	for (size_t i = 0; i < filed->picks.count; i++)
		if (exercise_place_of(exercise, filed->picks.items[i]) != i)
			return false;
	return true;
}

/* What was picked with the verdicts in sight is not filed. */
static void file_picks(struct app *app)
{
	struct exercise *exercise = exercise_of(app);
	struct answer_sheet *sheet = &learn_state(app)->record.sheet;
	struct attempt *filed = exercise->key.place ? record_attempt(app, &exercise->key) : NULL;

	exercise->is_practice = filed && (filed->is_finished ||
					  (exercise->runs_picks && !extends(exercise, filed)));
	if (!filed || exercise->is_practice)
		return;
	filed->picks.count = 0;
	for (size_t i = 0; i < exercise->picks.count; i++)
		VEC_PUSH(filed->picks, arena_strdup(&sheet->arena, exercise->picks.items[i]));
	/* The last order in the file is the one that is marked. */
	struct attempt latest = *filed, *last = &sheet->attempts.items[sheet->attempts.count - 1];

	memmove(filed, filed + 1, (size_t)(last - filed) * sizeof *filed);
	*last = latest;
	record_save(app);
}

/* What the learner does. */

void exercise_toggle(struct app *app)
{
	struct exercise *exercise = exercise_of(app);
	const struct pair *pair = exercise_pair(app);

	if (!pair || exercise->list.cursor >= pair->suite.count)
		return;
	if (exercise->is_scored && has_faults(pair)) {
		app_say(app, "This order has been scored. %s starts another.",
			app_key(app, "exercise-clear").text);
		return;
	}

	const char *name = pair->suite.names[exercise->list.cursor];
	size_t place = exercise_place_of(exercise, name);
	char **picks = exercise->picks.items;

	exercise->is_scored = false;
	if (place == NO_INDEX) {
		VEC_PUSH(exercise->picks, xstrdup(name));
	} else {
		free(picks[place]);
		memmove(picks + place, picks + place + 1,
			(--exercise->picks.count - place) * sizeof *picks);
	}
	file_picks(app);
	publish(app);
}

void exercise_clear(struct app *app)
{
	if (learn_state(app)->mode != MODE_EXERCISE)
		return;
	drop_picks(exercise_of(app));
	file_picks(app);
	publish(app);
}

void exercise_score(struct app *app)
{
	struct exercise *exercise = exercise_of(app);
	const struct pair *pair = exercise_pair(app);

	if (!pair)
		return;
	if (exercise->key.place && has_faults(pair)) {
		record_attempt(app, &exercise->key)->is_finished = true;
		record_save(app);
	}
	exercise->is_scored = true;
	publish(app);
}

static void take_consent(struct app *app, const char *text)
{
	if (answer_is_yes(text))
		exercise_score(app);
}

void exercise_ask_score(struct app *app)
{
	static const struct prompt_ops ops = {
		.label = "Show the verdicts? This order is then the one that counts (y/n): ",
		.accept = take_consent
	};
	const struct exercise *exercise = exercise_of(app);

	if (learn_state(app)->mode != MODE_EXERCISE || exercise->is_scored || !exercise_pair(app))
		return;
	if (!exercise->picks.count)
		app_say(app, "Pick a test first, with %s.", app_key(app, "open").text);
	else if (exercise->is_practice || app->lesson_hooks || !has_faults(exercise_pair(app)))
		exercise_score(app);
	else
		prompt_open(app, &ops, "");
}

/* The whole suite is written, since a name without parameters would stand for all its sets. */
void exercise_export(struct app *app)
{
	const struct exercise *exercise = exercise_of(app);
	const struct pair *pair = exercise_pair(app);
	struct buffer text = { 0 };
	struct arena arena = { 0 };
	struct ranking ranking;

	if (!exercise->picks.count || !pair) {
		app_say(app, "Pick a test first, with %s.", app_key(app, "open").text);
		return;
	}

	const struct suite *suite = &pair->suite;

	ranking_of_picks(&ranking, weighted_pair_of(pair, &app->settings, &arena),
			 exercise_picks(exercise), &arena);
	for (size_t i = 0; i < suite->count; i++) {
		const char *name = suite->names[ranking.order[i]];

		(strpbrk(name, "\r\n") ? text_printable : buffer_puts)(&text, name);
		buffer_putc(&text, '\n');
	}
	text_export(app, "order", ".txt", buffer_text(&text));
	buffer_release(&text);
	arena_release(&arena);
}

static bool offers_goal(const struct pair *pair, enum curve_kind goal)
{
	if (goal == CURVE_FAULTS)
		return pair->faults.row_count;
	if (goal == CURVE_PLANTED)
		return pair->planted_faults.row_count;
	return goal == CURVE_UNITS || sparse_cell_count(&pair->estimate.counts.churned_units);
}

/* The first goal that the pair offers, from the one after that on. */
static enum curve_kind goal_after(const struct pair *pair, enum curve_kind goal)
{
	do
		goal = goal == CURVE_FAULTS    ? CURVE_PLANTED
		       : goal == CURVE_PLANTED ? CURVE_EDITS
		       : goal == CURVE_EDITS   ? CURVE_UNITS
					       : CURVE_FAULTS;
	while (!offers_goal(pair, goal));
	return goal;
}

void exercise_next_goal(struct app *app)
{
	if (learn_state(app)->mode == MODE_EXERCISE && exercise_pair(app))
		app->curve = goal_after(exercise_pair(app), app->curve);
}

/* What a lesson does. None of it is filed as the learner's. */

void exercise_follow(struct app *app, size_t count)
{
	struct exercise *exercise = exercise_of(app);
	const struct strategy_result *lead = app_lead(app);

	exercise->is_practice |= exercise->is_scored;
	drop_picks(exercise);
	for (size_t i = 0;
	     lead && !lead->lacks && i < MIN(count, app->comparison->pair->suite.count); i++)
		VEC_PUSH(exercise->picks,
			 xstrdup(app->comparison->pair->suite.names[lead->ranking.order[i]]));
	publish(app);
}

size_t exercise_found(struct app *app)
{
	const struct pair *pair = exercise_pair(app);
	size_t found = 0;

	for (size_t test = 0; pair && test < pair->suite.count; test++)
		found += pair->suite.flags[test] & TEST_FAILS &&
			 exercise_place_of(exercise_of(app), pair->suite.names[test]) != NO_INDEX;
	return found;
}

void exercise_find(struct app *app, size_t count)
{
	struct exercise *exercise = exercise_of(app);
	const struct pair *pair = exercise_pair(app);

	for (size_t test = 0; pair && test < pair->suite.count; test++) {
		const char *name = pair->suite.names[test];

		if (pair->suite.flags[test] & TEST_FAILS &&
		    exercise_place_of(exercise, name) == NO_INDEX && exercise_found(app) < count) {
			VEC_PUSH(exercise->picks, xstrdup(name));
			exercise->list.cursor = test;
		}
	}
	exercise_score(app);
}

/* Opening and closing. */

void exercise_open(struct app *app)
{
	exercise_of(app)->old_curve = app->curve;
	publish(app);
}

void exercise_close(struct app *app)
{
	app->curve = exercise_of(app)->old_curve;
	app_hide_verdicts(app, false);
	if (!app->lesson_hooks)
		exercise_recall(app, NULL);
}

/* Outside a lesson, each pair has an order of its own. */
static void follow_pair(struct app *app)
{
	const struct pair *pair = exercise_pair(app);
	struct attempt_key key = { true, EXERCISE_NAME, 0, app->name,
				   place_of_range(&pair->range, &app->arena) };
	const char *held = exercise_of(app)->key.place;

	if (held && strcmp(held, key.place) == 0)
		return;
	exercise_of(app)->runs_picks = false;
	app->curve = goal_after(pair, CURVE_UNITS);
	exercise_recall(app, &key);
}

static void drop_unknown_picks(struct app *app)
{
	struct exercise *exercise = exercise_of(app);
	const struct suite *suite = &exercise_pair(app)->suite;
	size_t count = exercise->picks.count;

	exercise->picks.count = 0;
	for (size_t i = 0; i < count; i++) {
		char *pick = exercise->picks.items[i];

		if (text_find(pick, suite->names, suite->count) != NO_INDEX)
			exercise->picks.items[exercise->picks.count++] = pick;
		else
			free(pick);
	}
}

void exercise_update(struct app *app, unsigned changes)
{
	const struct pair *pair = exercise_pair(app);

	list_set_count(&exercise_of(app)->list, pair ? pair->suite.count : 0);
	if (!pair || !pair->suite.count || !same_range(&pair->range, &app->range) ||
	    !(changes & (CHANGED_PAIR | CHANGED_SHOWN)))
		return;
	if (!app->lesson_hooks)
		follow_pair(app);
	/* Until a page is set up, the pair may still be that of the page before. */
	if (!app->lesson_hooks || learn_state(app)->run.is_set_up)
		drop_unknown_picks(app);
}
