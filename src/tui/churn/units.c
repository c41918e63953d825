/* The rows of the list of changes: their order, and which is selected. */
#include "config.h"

#include "view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct file_order {
	double highest;
	double measured; /* the summed diversity of the units whose tests are known or estimated */
};

struct sorted_unit {
	struct change_row row;
	struct file_order order;
	uint32_t file;
};

static void replace_text(char **place, const char *text)
{
	char *copy = text ? xstrdup(text) : NULL;

	free(*place);
	*place = copy;
}

void changes_want(struct app *app, const char *path, const char *name)
{
	replace_text(&churn_state(app)->changes.path, path);
	replace_text(&churn_state(app)->changes.name, name);
}

void changes_filter(struct app *app, const char *test)
{
	replace_text(&churn_state(app)->changes.test, test);
}

void changes_release(struct change_list_pane *pane)
{
	free(pane->rows.items);
	free(pane->path);
	free(pane->name);
	free(pane->test);
}

const struct change_row *changes_selected(struct app *app)
{
	const struct change_list_pane *pane = &churn_state(app)->changes;

	return pane->rows.count ? &pane->rows.items[pane->list.cursor] : NULL;
}

uint32_t changes_unit(struct app *app)
{
	return changes_selected(app) ? changes_selected(app)->unit : NO_INDEX;
}

/* Flags the units that a test runs or is estimated to reach, and the declarations whose mentions it
 * runs. */
static void flag_covered(bool *flags, const struct pair *pair, const char *name)
{
	uint32_t test = text_find(name, pair->suite.names, pair->suite.count);

	if (test == NO_INDEX)
		return;
	for (size_t i = 0; i < sparse_row_size(&pair->estimate.test_units, test); i++)
		flags[sparse_row(&pair->estimate.test_units, test)[i]] = true;
	for (size_t i = 0; i < sparse_row_size(&pair->test_units, test); i++)
		flags[sparse_row(&pair->test_units, test)[i]] = true;
	for (size_t m = 0; m < pair->mention_count; m++)
		for (size_t i = 0; i < sparse_row_size(&pair->mention_tests, m); i++)
			flags[pair->mentions[m].unit] |=
				sparse_row(&pair->mention_tests, m)[i] == test;
}

static struct sorted_unit unit_row(const struct comparison *comparison, uint32_t index)
{
	const struct pair *pair = comparison->pair;
	const struct churn_unit *unit = &pair->churn->units[index];
	bool is_added = unit->status == UNIT_ADDED;
	struct change_row row = {
		.kind = ROW_UNIT,
		.unit = index,
		.path = churn_unit_path(pair->churn, unit),
		.diversity = is_added ? -1 : comparison->weighted->weights.unit_diversity[index],
		.estimated_tests = sparse_row_size(&pair->estimate.unit_tests, index),
		.is_known = reach_is_known(pair->unit_reach[index]),
		.is_missed = pair->unit_reach[index] == REACH_NONE,
	};

	row.tests = row.is_known ? sparse_row_size(&pair->unit_tests, index) : 0;
	for (size_t i = 0; i < unit->edit_count; i++)
		row.is_missed |= pair->edit_reach[unit->first_edit + i] == REACH_NONE;
	return (struct sorted_unit){ row, .file = is_added ? unit->new_file : unit->old_file };
}

static int by_diversity(const void *left, const void *right)
{
	const struct change_row *a = left, *b = right;

	if (a->diversity != b->diversity)
		return a->diversity > b->diversity ? -1 : 1;
	return a->unit < b->unit ? -1 : 1;
}

static int by_file(const void *left, const void *right)
{
	const struct sorted_unit *a = left, *b = right;

	/* Many files show 1.00, and of those the code under test matters more than its tests. */
	if (lround(a->order.highest * 100) != lround(b->order.highest * 100))
		return a->order.highest > b->order.highest ? -1 : 1;
	if (a->order.measured != b->order.measured)
		return a->order.measured > b->order.measured ? -1 : 1;
	if (a->file != b->file)
		return a->file < b->file ? -1 : 1;
	return by_diversity(&a->row, &b->row);
}

static size_t sort_units(struct sorted_unit *units, const struct comparison *comparison,
			 const struct change_list_pane *pane, struct arena *scratch)
{
	const struct churn *churn = comparison->pair->churn;
	bool *covered = arena_array(scratch, churn->unit_count, sizeof *covered);
	struct file_order *files = arena_array(scratch, churn->file_count, sizeof *files);
	size_t count = 0;

	if (pane->test)
		flag_covered(covered, comparison->pair, pane->test);
	for (uint32_t i = 0; i < churn->unit_count; i++)
		if (!pane->test || covered[i])
			units[count++] = unit_row(comparison, i);
	for (size_t i = 0; i < churn->file_count; i++)
		files[i].highest = -1;
	for (size_t i = 0; i < count; i++) {
		struct file_order *file = &files[units[i].file];

		file->highest = MAX(file->highest, units[i].row.diversity);
		file->measured +=
			units[i].row.is_known ||
					(units[i].row.estimated_tests &&
					 !comparison->pair->is_test_code[units[i].row.unit])
				? units[i].row.diversity
				: 0;
	}
	for (size_t i = 0; i < count; i++)
		units[i].order = files[units[i].file];
	qsort(units, count, sizeof *units, pane->is_flat ? by_diversity : by_file);
	return count;
}

/* For the file whose units come first. */
static struct change_row heading_row(const struct pair *pair, const struct sorted_unit *units,
				     size_t count)
{
	size_t words = bits_words(pair->suite.count);
	uint64_t *tests = xcalloc(words, sizeof *tests);
	struct change_row row = { .kind = ROW_HEADING,
				  .unit = NO_INDEX,
				  .path = units->row.path,
				  .remark = pair->churn->files[units->file].fallback,
				  .diversity = units->order.highest,
				  .is_known = true };

	for (size_t i = 0; i < count && units[i].file == units->file; i++) {
		row.is_known &= units[i].row.is_known;
		for (size_t t = 0; t < units[i].row.tests; t++)
			bits_set(tests, sparse_row(&pair->unit_tests, units[i].row.unit)[t]);
	}
	row.tests = bits_count(tests, words);
	row.is_known |= row.tests > 0;
	free(tests);
	return row;
}

static void add_remark(struct change_list_pane *pane, const char *path, const char *remark)
{
	struct change_row row = { ROW_REMARK, NO_INDEX, .path = path, .remark = remark };

	VEC_PUSH(pane->rows, row);
}

static void add_remarks(struct change_list_pane *pane, const struct pair *pair,
			struct arena *scratch)
{
	const struct churn *churn = pair->churn;
	bool *has_units = arena_array(scratch, churn->file_count, sizeof *has_units);

	for (size_t i = 0; i < churn->unit_count; i++) {
		if (churn->units[i].old_file != NO_INDEX)
			has_units[churn->units[i].old_file] = true;
		if (churn->units[i].new_file != NO_INDEX)
			has_units[churn->units[i].new_file] = true;
	}
	for (size_t i = 0; i < churn->file_count; i++)
		if (!has_units[i])
			add_remark(pane, churn_file_path(&churn->files[i]),
				   churn->files[i].fallback ? churn->files[i].fallback
							    : "no unit changed");
	for (size_t i = 0; i < pair->other_files.count; i++)
		add_remark(pane, pair->other_files.items[i], "not compared");
}

static void add_rows(struct change_list_pane *pane, const struct comparison *comparison)
{
	struct arena scratch = { 0 };
	struct sorted_unit *units =
		arena_array(&scratch, comparison->pair->churn->unit_count, sizeof *units);
	size_t count = sort_units(units, comparison, pane, &scratch);

	for (size_t i = 0; i < count; i++) {
		if (!pane->is_flat && (i == 0 || units[i].file != units[i - 1].file))
			VEC_PUSH(pane->rows, heading_row(comparison->pair, units + i, count - i));
		VEC_PUSH(pane->rows, units[i].row);
	}
	if (pane->test) {
		const struct pair *pair = comparison->pair;
		uint32_t test = text_find(pane->test, pair->suite.names, pair->suite.count);

		pane->is_test_estimated = test != NO_INDEX && pair->estimate.is_estimated[test];
	} else {
		add_remarks(pane, comparison->pair, &scratch);
	}
	arena_release(&scratch);
}

static const char *name_of(const struct app *app, const struct change_row *row)
{
	return row->kind == ROW_UNIT ? app->comparison->pair->churn->units[row->unit].name : "";
}

/* Units can share a name, and then the one selected before is meant. */
static size_t wanted_row(struct app *app, uint32_t unit_before)
{
	const struct change_list_pane *pane = &churn_state(app)->changes;
	size_t found = 0;

	for (size_t i = pane->rows.count; pane->path && i-- > 0;) {
		const struct change_row *row = &pane->rows.items[i];

		if (strcmp(row->path, pane->path) != 0 ||
		    strcmp(name_of(app, row), pane->name) != 0)
			continue;
		if (row->unit == unit_before)
			return i;
		found = i;
	}
	return found;
}

static void want_selected(struct app *app)
{
	changes_want(app, changes_selected(app)->path, name_of(app, changes_selected(app)));
}

void changes_build(struct app *app)
{
	struct change_list_pane *pane = &churn_state(app)->changes;
	uint32_t unit_before = changes_unit(app);

	pane->rows.count = 0;
	if (app->comparison)
		add_rows(pane, app->comparison);
	pane->list.count = pane->rows.count;
	pane->list.cursor = pane->settled = wanted_row(app, unit_before);
	if (pane->rows.count && changes_selected(app)->kind == ROW_HEADING)
		pane->settled = ++pane->list.cursor;
	/* What is wanted may be in the pair that is still on its way. */
	if (pane->rows.count && same_range(&app->comparison->pair->range, &app->range))
		want_selected(app);
	if (changes_unit(app) != unit_before)
		churn_state(app)->tests.list.cursor = 0;
	churn_follow(app);
}

void changes_moved(struct app *app)
{
	struct change_list_pane *pane = &churn_state(app)->changes;
	size_t cursor = pane->list.cursor;

	if (changes_selected(app)->kind == ROW_HEADING)
		pane->list.cursor =
			cursor > 0 && cursor + 1 == pane->settled ? cursor - 1 : cursor + 1;
	pane->settled = pane->list.cursor;
	want_selected(app);
	churn_state(app)->tests.list.cursor = 0;
	churn_follow(app);
}

void changes_next_missed(struct app *app)
{
	struct change_list_pane *pane = &churn_state(app)->changes;

	for (size_t i = 1; i <= pane->rows.count; i++) {
		size_t row = (pane->list.cursor + i) % pane->rows.count;

		if (pane->rows.items[row].is_missed) {
			pane->list.cursor = row;
			changes_moved(app);
			return;
		}
	}
	app_say(app, "No change here is known to be out of every test's reach.");
}
