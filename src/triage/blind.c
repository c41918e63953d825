/* Finds a pair's blind spots: the changes and tests that no selection can vouch for. */
#include "config.h"

#include "sooner/triage.h"

#include "sooner/change_features.h"
#include "sooner/planted.h"
#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

struct blind_spot_survey {
	const struct pair *pair;
	struct arena *arena;
	VEC(struct blind_spot) spots[BLIND_KIND_COUNT];
	struct names unmeasured_paths;
};

const char *blind_kind_name(enum blind_kind kind)
{
	static const char *const names[] = {
		[BLIND_STALE] = "stale",
		[BLIND_UNCOVERED] = "uncovered",
		[BLIND_NEW] = "new",
		[BLIND_OUTSIDE] = "outside",
		[BLIND_AGED] = "aged",
		[BLIND_UNMEASURED] = "unmeasured",
		[BLIND_UNKNOWN] = "unknown",
		[BLIND_GUESSED] = "guessed",
		[BLIND_UNREACHED] = "unreached",
		[BLIND_SURVIVED] = "survived",
		[BLIND_UNSEEN] = "unseen",
	};

	return names[kind];
}

static void add_file(struct blind_spot_survey *survey, const char *path, const char *what,
		     uint32_t unit)
{
	size_t known = survey->unmeasured_paths.count;

	if (names_add(&survey->unmeasured_paths, path) == known)
		VEC_PUSH(survey->spots[BLIND_UNMEASURED],
			 (struct blind_spot){ path, 0, NULL, what, unit, NO_INDEX });
}

static struct blind_spot spot_at(const struct churn *churn, const struct churn_edit *edit,
				 const char *what)
{
	const struct churn_unit *unit = &churn->units[edit->unit];
	struct blind_spot spot = {
		.name = unit->name, .what = what, .unit = edit->unit, .test = NO_INDEX
	};

	if (unit->status == UNIT_DELETED) {
		spot.path = churn->files[unit->old_file].old.path;
		spot.line = unit->old_lines.first;
	} else {
		spot.path = churn->files[unit->new_file].new.path;
		spot.line = edit->new_lines.first ? edit->new_lines.first : unit->new_lines.first;
	}
	return spot;
}

static void add_code(struct blind_spot_survey *survey, enum reach reach,
		     const struct churn_edit *edit, const char *what)
{
	const struct churn *churn = survey->pair->churn;
	const struct churn_unit *unit = &churn->units[edit->unit];
	struct blind_spot spot = spot_at(churn, edit, what);
	enum blind_kind kind = reach == REACH_NONE	? BLIND_UNCOVERED
			       : reach == REACH_NEW	? BLIND_NEW
			       : reach == REACH_OUTSIDE ? BLIND_OUTSIDE
							: BLIND_UNMEASURED;

	if (kind == BLIND_UNMEASURED) {
		names_add(&survey->unmeasured_paths, spot.path);
		spot.what = "newer than the coverage";
	}
	if (kind == BLIND_OUTSIDE)
		spot.what = arena_format(survey->arena, "%s%s", what,
					 unit->kind == UNIT_DECLARATION ? " declaration"
									: ", run outside tests");
	VEC_PUSH(survey->spots[kind], spot);
}

bool edit_is_blind(const struct pair *pair, size_t edit)
{
	uint32_t unit = pair->churn->edits[edit].unit;
	enum reach reach = pair->edit_reach[edit];

	if (!pair->is_test_code[unit])
		return reach != REACH_TESTED;
	/* Tests need no tests. But a changed helper can break tests that nothing points to. */
	return reach != REACH_TESTED && reach != REACH_NONE &&
	       pair->churn->units[unit].status == UNIT_CHANGED &&
	       !pair->features->in_test_body[edit];
}

/* A document can hold tests, as in "guide.rst::guide.rst". */
static bool names_a_test(const struct suite *suite, const char *path)
{
	size_t length = strlen(path);

	for (size_t test = 0; test < suite->count; test++)
		if (strncmp(suite->names[test], path, length) == 0)
			return true;
	return false;
}

struct text_list pair_data_files(const struct pair *pair, struct arena *arena)
{
	const char **paths = arena_array(arena, pair->other_files.count, sizeof *paths);
	struct names opened = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < pair->changed_data.count; i++)
		names_add(&opened, pair->changed_data.items[i]);
	for (size_t i = 0; i < pair->other_files.count; i++) {
		const char *path = pair->other_files.items[i];

		if (names_find(&opened, path) == NO_INDEX &&
		    (!path_is_prose(path) || names_a_test(&pair->suite, path)))
			paths[count++] = path;
	}
	names_release(&opened);
	return (struct text_list){ paths, count };
}

/* A declaration is one spot however many of its parts changed, and a file without coverage too. */
static void survey_unit(struct blind_spot_survey *survey, uint32_t index)
{
	const struct pair *pair = survey->pair;
	const struct churn_unit *unit = &pair->churn->units[index];
	const char *path = churn_unit_path(pair->churn, unit);

	for (size_t e = unit->first_edit; e < unit->first_edit + unit->edit_count; e++) {
		const struct churn_edit *edit = &pair->churn->edits[e];

		if (!edit_is_blind(pair, e))
			continue;
		if (unit->status != UNIT_ADDED && coverage_index(pair, path) == NO_INDEX) {
			add_file(survey, path, "has no coverage", index);
			return;
		}
		if (unit->status != UNIT_CHANGED || unit->kind == UNIT_DECLARATION) {
			add_code(survey, pair->edit_reach[e], edit, unit_status_name(unit->status));
			return;
		}
		add_code(survey, pair->edit_reach[e], edit, edit->what);
	}
}

static void survey_tests(struct blind_spot_survey *survey)
{
	const struct suite *suite = &survey->pair->suite;

	for (uint32_t test = 0; test < suite->count; test++) {
		struct blind_spot spot = { .name = suite->names[test],
					   .what = "never timed",
					   .unit = NO_INDEX,
					   .test = test };

		if (suite->flags[test] & TEST_UNSEEN)
			VEC_PUSH(survey->spots[BLIND_UNSEEN],
				 (struct blind_spot){ .name = spot.name,
						      .what = "not seen lately",
						      .unit = NO_INDEX,
						      .test = test });
		if (suite->flags[test] & TEST_SKIPS)
			continue;
		if (!(suite->flags[test] & TEST_TIMED))
			VEC_PUSH(survey->spots[BLIND_GUESSED], spot);
		spot.what = suite->flags[test] & TEST_NEW ? "newer than the coverage"
							  : "never measured";
		if (survey->pair->coverage.present && !(suite->flags[test] & TEST_MEASURED))
			VEC_PUSH(survey->spots[BLIND_UNKNOWN], spot);
	}
}

static const char *summary_of(const struct blind_spot_survey *survey, enum blind_kind kind)
{
	static const char *const wordings[BLIND_KIND_COUNT][2] = {
		[BLIND_UNCOVERED] = { "change", "that no test runs" },
		[BLIND_NEW] = { "added unit", "that no coverage has seen" },
		[BLIND_OUTSIDE] = { "change", "that coverage cannot see" },
		[BLIND_UNMEASURED] = { "file", "that coverage cannot speak for" },
		[BLIND_UNKNOWN] = { "test", "whose coverage is unknown" },
		[BLIND_GUESSED] = { "test", "whose duration is a guess" },
		[BLIND_UNSEEN] = { "test", UNSEEN_REMARK },
	};
	size_t count = kind == BLIND_UNMEASURED ? survey->unmeasured_paths.count
						: survey->spots[kind].count;

	return count ? arena_format(survey->arena, "%zu %s%s %s", count, wordings[kind][0],
				    plural(count), wordings[kind][1])
		     : NULL;
}

static void note_age(struct blind_spots *blind, const struct pair *pair,
		     const struct settings *settings, struct arena *arena)
{
	const struct pair_coverage *coverage = &pair->coverage;
	size_t age = coverage_age(coverage), units = coverage->unmeasured_units;
	struct buffer text = { 0 };
	bool is_stale = age > (size_t)settings->coverage.max_age;

	if (!coverage->present)
		blind->groups[BLIND_STALE].summary = arena_format(
			arena, "no coverage of %s or before; 'sooner collect' records it",
			pair->range.from.name);
	if (!age)
		return;
	buffer_puts(&text, is_stale ? "stale coverage from " : "coverage from ");
	coverage_describe(&text, coverage);
	if (coverage->sources->snapshot.age_commits)
		buffer_printf(&text, "; %zu unit%s changed since", units, plural(units));
	blind->groups[is_stale ? BLIND_STALE : BLIND_AGED].summary = buffer_finish(&text, arena);
}

struct blind_spots blind_spots_of(const struct pair *pair, const struct settings *settings,
				  struct arena *arena)
{
	struct blind_spot_survey survey = { .pair = pair, .arena = arena };
	struct text_list data_files = pair_data_files(pair, arena);
	struct blind_spots blind;

	/* Data and lock files come first, since a short report names only the first few. */
	for (size_t i = 0; i < data_files.count; i++)
		add_file(&survey, data_files.items[i], "not compared as code", NO_INDEX);
	/* Declarations come last, since most are imports. */
	for (int declarations = 0; declarations < 2; declarations++)
		for (uint32_t unit = 0; unit < pair->churn->unit_count; unit++)
			if ((pair->churn->units[unit].kind == UNIT_DECLARATION) == declarations)
				survey_unit(&survey, unit);
	survey_tests(&survey);
	for (enum blind_kind kind = 0; kind < BLIND_KIND_COUNT; kind++) {
		size_t count = survey.spots[kind].count;

		blind.groups[kind] =
			(struct blind_group){ summary_of(&survey, kind),
					      arena_copy(arena, survey.spots[kind].items, count,
							 sizeof(struct blind_spot)),
					      count };
		free(survey.spots[kind].items);
	}
	names_release(&survey.unmeasured_paths);
	blind.groups[BLIND_SURVIVED] = survivors_of(pair, arena);
	note_age(&blind, pair, settings, arena);
	return blind;
}

/* The quickest test that reaches a change; NO_INDEX if none does, or one of the given ones. */
static uint32_t missing_test(const struct pair *pair, size_t edit, const bool *given)
{
	bool is_data = edit >= pair->churn->edit_count;
	const struct sparse_matrix *reach =
		is_data ? &pair->change_tests : &pair->features->running.tests;
	uint32_t quickest = NO_INDEX;

	if (!is_data && pair->features->by_mention[edit])
		return NO_INDEX;
	for (size_t i = 0; i < sparse_row_size(reach, edit); i++) {
		uint32_t test = sparse_row(reach, edit)[i];

		if (given[test])
			return NO_INDEX;
		if (quickest == NO_INDEX ||
		    pair->suite.seconds[test] < pair->suite.seconds[quickest])
			quickest = test;
	}
	return quickest;
}

void blind_spots_set_unreached(struct blind_spots *blind, const struct pair *pair,
			       const bool *given, struct arena *arena)
{
	const struct churn *churn = pair->churn;
	struct blind_spot *spots = arena_array(arena, pair->change_tests.row_count, sizeof *spots);
	size_t count = 0;

	for (size_t edit = 0; edit < pair->change_tests.row_count; edit++) {
		uint32_t test = missing_test(pair, edit, given);

		if (test == NO_INDEX)
			continue;

		const char *what = arena_format(arena, "reached by %s", pair->suite.names[test]);

		if (edit < churn->edit_count)
			spots[count] = spot_at(churn, &churn->edits[edit], what);
		else
			spots[count] = (struct blind_spot){
				.path = pair->changed_data.items[edit - churn->edit_count],
				.what = what,
				.unit = NO_INDEX
			};
		spots[count++].test = test;
	}
	blind->groups[BLIND_UNREACHED] = (struct blind_group){
		count ? arena_format(arena, "%zu change%s that only tests left out reach", count,
				     plural(count))
		      : NULL,
		spots, count
	};
}

bool blind_spots_any(const struct blind_spots *blind)
{
	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (blind->groups[kind].summary)
			return true;
	return false;
}

const char *blind_spots_objection(const struct blind_spots *blind, const struct pair *pair,
				  enum blind_kind kind)
{
	bool has_new_code = pair->unit_count[UNIT_CHANGED] || pair->unit_count[UNIT_ADDED];

	if (kind == BLIND_SURVIVED && has_new_code && !pair->mutant_count)
		return "no faults are planted in this change; 'sooner mutate' plants them";
	if ((kind == BLIND_UNCOVERED || kind == BLIND_UNREACHED) && !pair->coverage.present &&
	    (has_new_code || pair->unit_count[UNIT_DELETED]))
		kind = BLIND_STALE;
	if (kind == BLIND_AGED && !blind->groups[kind].summary)
		kind = BLIND_STALE;
	return blind->groups[kind].summary;
}

void blind_spot_label(struct buffer *out, const struct blind_spot *spot)
{
	if (spot->path)
		buffer_puts(out, spot->path);
	if (spot->line)
		buffer_printf(out, ":%u", spot->line);
	if (spot->name)
		buffer_printf(out, "%s%s", spot->path ? " " : "", spot->name);
}
