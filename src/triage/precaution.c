/* Finds the tests that could fail for a change which coverage cannot see. */
#include "config.h"

#include "sooner/triage.h"

#include "sooner/change_features.h"
#include "sooner/syntax.h"

#include <string.h>

struct file_uses {
	const struct name_use *items;
	size_t count;
	bool are_known;
};

struct precaution_search {
	const struct pair *pair;
	struct arena *scratch;
	bool *tests;
	/* The names that the change brings in, and for each the units that define it. */
	struct names new_names;
	struct sparse_matrix definers;
	struct file_uses *file_uses; /* of those names, by file of the churn */
	/* Those units that changed code uses, directly or through each other, as they were found.
	 */
	bool *is_used;
	uint32_t *used;
	size_t used_count;
};

static void take_row(struct precaution_search *search, const struct sparse_matrix *tests,
		     size_t row)
{
	for (size_t i = 0; i < sparse_row_size(tests, row); i++)
		search->tests[sparse_row(tests, row)[i]] = true;
}

static bool is_import(const struct churn *churn, const struct churn_unit *unit)
{
	return unit->outline_index != NO_INDEX &&
	       churn->files[unit->old_file].outline.units[unit->outline_index].is_import;
}

/* The name that callers use: parse, for "Parser.parse(int n)". */
static uint32_t add_short_name(struct names *names, const char *title)
{
	const char *end = title + strcspn(title, "( "), *start = end;

	while (start > title && is_word_byte(start[-1]))
		start--;
	return names_add_bytes(names, start, (size_t)(end - start));
}

static void gather_new_names(struct precaution_search *search)
{
	const struct churn *churn = search->pair->churn;
	struct sparse_builder definers = { 0 };

	for (uint32_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];

		if (unit->status != UNIT_ADDED && !is_import(churn, unit))
			continue;
		if (unit->kind == UNIT_FUNCTION)
			sparse_add(&definers, add_short_name(&search->new_names, unit->name), i);
		for (size_t d = 0; d < unit->define_count; d++)
			sparse_add(&definers, names_add(&search->new_names, unit->defines[d]), i);
	}
	search->definers = sparse_finish(&definers, search->new_names.count, churn->unit_count,
					 search->scratch);
}

static void note_use(struct precaution_search *search, uint32_t name)
{
	for (size_t i = 0; i < sparse_row_size(&search->definers, name); i++) {
		uint32_t unit = sparse_row(&search->definers, name)[i];

		if (!search->is_used[unit])
			search->used[search->used_count++] = unit;
		search->is_used[unit] = true;
	}
}

/* Notes the new units that some lines of a unit's new file name, and returns whether there is one.
 */
static bool follow_lines(struct precaution_search *search, const struct churn_unit *unit,
			 struct line_span lines)
{
	struct file_uses *uses = &search->file_uses[unit->new_file];
	bool any = false;

	if (!uses->are_known)
		uses->count = churn_find_names(&uses->items,
					       &search->pair->churn->files[unit->new_file].new,
					       &search->new_names, search->scratch);
	uses->are_known = true;
	for (size_t i = 0; i < uses->count && uses->items[i].line <= lines.last; i++) {
		if (uses->items[i].line >= lines.first) {
			note_use(search, uses->items[i].name);
			any = true;
		}
	}
	return any;
}

/* New code runs in the tests of the changed statements that call it. */
static void take_callers(struct precaution_search *search)
{
	const struct pair *pair = search->pair;
	const struct churn *churn = pair->churn;

	if (!search->new_names.count)
		return;
	for (size_t edit = 0; edit < churn->edit_count; edit++) {
		uint32_t index = churn->edits[edit].unit;
		const struct churn_unit *unit = &churn->units[index];

		if (unit->status == UNIT_CHANGED && !pair->is_test_code[index] &&
		    !is_import(churn, unit) &&
		    follow_lines(search, unit, churn->edits[edit].new_lines))
			take_row(search, &pair->edit_tests, edit);
	}
	for (size_t i = 0; i < search->used_count; i++) {
		const struct churn_unit *unit = &churn->units[search->used[i]];

		if (unit->status == UNIT_ADDED)
			follow_lines(search, unit, unit->new_lines);
	}
}

/* Takes the tests that point to an edit which none is seen to run. False if that is not enough. */
static bool take_mentions(struct precaution_search *search, size_t edit)
{
	const struct pair *pair = search->pair;
	const struct change_features *features = pair->features;
	uint32_t unit = pair->churn->edits[edit].unit;

	if (pair->churn->units[unit].status == UNIT_ADDED)
		return search->is_used[unit];
	take_row(search, &features->running.tests, edit);
	/* A test that reads a constant itself shows in no coverage of production code. */
	for (size_t i = 0; i < sparse_row_size(&features->edit_words, edit); i++)
		take_row(search, &features->word_tests, sparse_row(&features->edit_words, edit)[i]);
	return !pair->has_hidden_uses[unit] &&
	       (sparse_row_size(&features->running.tests, edit) || search->is_used[unit]);
}

/* Returns the first changed file that no set of tests short of all can vouch for, or NULL. */
static const char *take_for_changes(struct precaution_search *search, struct text_list data_files,
				    const struct settings *settings)
{
	struct arena *scratch = search->scratch;
	const struct pair *pair = search->pair;
	const struct churn *churn = pair->churn;

	for (size_t i = 0; i < data_files.count; i++)
		if (!rules_raise_for_path(settings, data_files.items[i], scratch))
			return data_files.items[i];
	search->is_used = arena_array(scratch, churn->unit_count, sizeof *search->is_used);
	search->used = arena_array(scratch, churn->unit_count, sizeof *search->used);
	search->file_uses = arena_array(scratch, churn->file_count, sizeof *search->file_uses);
	gather_new_names(search);
	take_callers(search);
	for (size_t edit = 0; edit < churn->edit_count; edit++)
		if (edit_is_blind(pair, edit) && pair->edit_reach[edit] != REACH_NONE &&
		    !take_mentions(search, edit))
			return churn_unit_path(churn, &churn->units[churn->edits[edit].unit]);
	return NULL;
}

struct precaution precaution_of(const struct pair *pair, const struct settings *settings,
				const struct rule_outcomes *rule_outcomes, struct arena *arena)
{
	const struct suite *suite = &pair->suite;
	struct arena scratch = { 0 };
	struct text_list data_files = pair_data_files(pair, &scratch);
	struct precaution_search search = { .pair = pair,
					    .scratch = &scratch,
					    .tests = arena_array(arena, suite->count,
								 sizeof(bool)) };
	bool has_change = pair->change_tests.row_count || data_files.count;
	const char *unmeasurable_path = take_for_changes(&search, data_files, settings);

	for (size_t test = 0; has_change && test < suite->count; test++) {
		/* A test that was seen to run no line may do its work in another process. */
		bool is_unknown = !suite->lines[test] && !(suite->flags[test] & TEST_SKIPS);

		search.tests[test] |= unmeasurable_path || is_unknown ||
				      pair->features->edited[test] ||
				      pair_opens_changed_data(pair, (uint32_t)test) ||
				      rule_outcomes->by_test[test] == RULE_OUTCOME_RAISED;
	}
	names_release(&search.new_names);
	arena_release(&scratch);
	return (struct precaution){ search.tests, unmeasurable_path };
}
